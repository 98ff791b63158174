"""Applies a function of values to diagrams."""

from collections.abc import Callable, Hashable, Sequence
from itertools import repeat

from ruledsl.compiler.failures import Failed
from ruledsl.diagnostics import RuleError, Span
from ruledsl.limits import Limits
from ruledsl.recent import Recent
from ruledsl.space.diagrams import Diagram, Diagrams
from ruledsl.values.numbers import bounded
from ruledsl.values.types import Value

# A figure is worked out even for the requests whose tests keep them away from it, where it may meet None.
OUT_OF_PLACE = (TypeError, AttributeError, LookupError)


def _is_simple(leaf: Diagram) -> bool:
    return type(leaf.value) in (int, str) and not leaf.stops


def _later_values(fork: Diagram) -> tuple[Value, ...] | None:
    """What the candidates after the first give, if those are whole numbers or text and the first gives a leaf."""
    later = fork.branches[1:]
    if later and not fork.branches[0].branches and all(map(_is_simple, later)):
        return tuple([each.value for each in later])
    return None


class Applied:
    """Its errors are put at the `span`. With `limits`, its results are held to the one on digits."""

    def __init__(
        self, diagrams: Diagrams, function: Callable[..., Value], span: Span | None = None, limits: Limits | None = None
    ) -> None:
        self._diagrams = diagrams
        self._function = function
        self._span = span
        self._limits = limits
        self._leaves = Recent(self._new_leaf)
        self._branches: dict[object, tuple[Diagram, ...]] = {}
        self._later_values = Recent(_later_values)

    def to(self, args: Sequence[Diagram], key: Hashable = None) -> Diagram:
        """Those with one `key` share their work. They must be one function, which can only fail at a limit."""
        if len(args) == 1:
            return self._diagrams.map(self._to_leaves, *args)
        shortcut = self._to_a_fork if key and len(args) == 2 else None
        return self._diagrams.combine(self._to_leaves, args, shortcut, key and (key, len(args)))

    def _new_leaf(self, result: Value) -> Diagram:
        self._diagrams.spend(4)
        return self._diagrams.leaf(bounded(self._limits, result) if self._limits else result)

    def _to_leaves(self, *leaves: Diagram) -> Diagram:
        values = []
        for leaf in leaves:
            if leaf.stops:
                return leaf
            values.append(leaf.value)
        try:
            result = self._function(*values)
            return self._diagrams.leaf(bounded(self._limits, result) if self._limits else result)
        except RuleError as error:
            return self._diagrams.stop(Failed(error.at(self._span)))
        except OUT_OF_PLACE:
            return self._diagrams.void

    def _to_a_fork(self, a: Diagram, b: Diagram) -> Diagram | None:
        """A simple value and a fork of them go in one sweep. The first candidate leaves an input out, so goes alone."""
        leaf, fork = (b, a) if a.branches else (a, b)
        if not _is_simple(leaf) or not (values := self._later_values[fork]):
            return None
        self._diagrams.spend(6 + (len(values) >> 1))
        pair = (a.value, values) if leaf is a else (values, b.value)
        if (rest := self._branches.get(pair)) is None:
            results = map(self._function, *(each if each is values else repeat(each) for each in pair))
            try:
                rest = self._branches[pair] = tuple(map(self._leaves.__getitem__, results))
            except (RuleError, *OUT_OF_PLACE):
                return None
        first = self._to_leaves(a, b.branches[0]) if leaf is a else self._to_leaves(a.branches[0], b)
        return self._diagrams.fork(fork.level, (first, *rest))
