"""Compiles for the shape of a request: which inputs it gives.

Most requests leave most inputs to their defaults. With those put in, much of a ruleset is worked out once and for all.
"""

from collections.abc import Mapping, Sequence

from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.failures import RAISING, Missing
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Caught, Node, below
from ruledsl.compiler.operations import few_lists
from ruledsl.compiler.python import Function
from ruledsl.compiler.rows import by_rows
from ruledsl.limits import within_depth
from ruledsl.recent import Recent
from ruledsl.terms.scopes import Binding
from ruledsl.values.tables import Table

# A bit for the place of each input that is given. None for a request that could be any, or has a row of its own making.
Shape = int | None

_FIRST_USES, _MOST_USES = 40, 2500  # The most lose about as much time as compiling takes.
_MOST_SHAPES = 64


class ByShape(dict[Shape, Function]):
    """`by_shape[shape]` is a function for the requests of that shape. It takes a source, and the values of the `inputs`
    and of any `more` slots.

    A shape gets one of its own once it keeps coming, and each has to come more often than the last. All give the same
    results, for the same steps.
    """

    def __init__(self, graph: Graph, root: Node, inputs: Mapping[Binding, Node], more: Sequence[Node] = ()) -> None:
        self._graph = graph
        self._root = root
        self._inputs = inputs
        self._slots = [*inputs.values(), *more]
        self._uses = Recent[int, int](lambda _: 0)

    def __missing__(self, shape: Shape) -> Function:
        if shape is not None:
            self._uses[shape] += 1
            if self._uses[shape] < min(_MOST_USES, _FIRST_USES << len(self) >> 1) or len(self) > _MOST_SHAPES:
                return self[None]
        graph = self._graph
        with graph.lock:
            root = self._root if shape is None else self._fitted(shape)
            function = within_depth(compiled, graph, root, [self._slots], few_lists(self._root))
            return self.setdefault(shape, function)

    def _fitted(self, shape: int) -> Node:
        graph = self._graph
        known: dict[Node, Node] = {}
        tables: dict[Node, Table] = {}
        for place, (binding, slot) in enumerate(self._inputs.items()):
            if not shape >> place & 1:
                known[slot] = graph.constant(binding.preset)
                continue
            known[graph.is_none(slot)] = graph.no
            if binding.domain and isinstance(binding.domain.type, Table):
                tables[slot] = binding.domain.type
        (root,) = graph.rewritten(graph.replaced([self._root], known), _unless_idle)
        return by_rows(graph, root, tables)


def _unless_idle(_: Node, node: Node) -> Node:
    """There is no need to look through a list for what is missing, once nothing can be."""
    if isinstance(node, Apply) and node.lists and node.operation is RAISING[Missing]:
        return node if any(isinstance(each, Caught) for each in below(node.args)) else node.args[0]
    return node
