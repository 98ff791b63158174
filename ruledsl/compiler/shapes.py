"""Compiles for the shape of a request: which of the inputs that have no default it gives.

Nearly every formula reads such an input, and could fail for the lack of it. Once the shape is known, most cannot.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.nodes import Node, below
from ruledsl.values.types import Value

T = TypeVar("T")
Shape = tuple[bool, ...]
_MOST_INPUTS = 6  # Each one can double the number of shapes.


class ByShape(dict[Shape, T]):
    """`by_shape[by_shape.of(values)]` is what `build` makes of some roots, as they are for a request's values."""

    def __init__(self, lowering: Lowering, roots: Sequence[Node], build: Callable[[Sequence[Node]], T]) -> None:
        self._graph = graph = lowering.graph
        self._roots = roots
        self._build = build
        used, values = set(below(roots)), graph.slot()
        slots = enumerate(lowering.slots.items())
        tests = [(place, graph.is_none(slot)) for place, (binding, slot) in slots if binding.term is None]
        self._tests = dict([(place, test) for place, test in tests if test in used][:_MOST_INPUTS])
        shape = graph.list(graph.is_none(graph.part(values, place)) for place in self._tests)
        self.of: Callable[[Sequence[Value]], Shape] = partial(compiled(graph, shape, [values]), None)

    def __missing__(self, shape: Shape) -> T:
        graph = self._graph
        with graph.lock:
            known = dict(zip(self._tests.values(), map(graph.constant, shape), strict=True))
            return self.setdefault(shape, graph.within_depth(self._build, graph.replaced(self._roots, known)))
