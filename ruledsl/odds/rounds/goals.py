"""A formula about the totals of several rounds, and what can be foreseen of it when it is the goal of a fight."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import inf

from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Constant, If, Node, Sum, Then, below
from ruledsl.compiler.python import Function
from ruledsl.functions.operators import AMONG, BETWEEN, COMPARISONS, NOT, TIMES
from ruledsl.terms.bounds import ANY, YES_OR_NO, Bounds, either, of_value, total
from ruledsl.terms.operations import Operation
from ruledsl.values.types import Value

YES, NO = of_value(1), of_value(0)

# What a node can still come to, and all that its later values depend on besides what is added from now on.
Prospect = tuple[Bounds, object]
_Sum = dict[Node, Value]  # How many times each total, or each part that reads none, is counted.


def _verdict(surely: bool, surely_not: bool) -> Bounds:
    return YES if surely else NO if surely_not else YES_OR_NO


def _less(a: Bounds, b: Bounds) -> Bounds:
    return _verdict(a.most < b.least, a.least >= b.most)


def _apart(a: Bounds, b: Bounds) -> bool:
    return a.most < b.least or b.most < a.least


def _equal(a: Bounds, b: Bounds) -> Bounds:
    return _verdict(a.least == a.most == b.least == b.most, _apart(a, b))


def _not(test: Bounds) -> Bounds:
    return _verdict(test == NO, test == YES)


_TESTS: dict[Operation, Callable[..., Bounds]] = {
    COMPARISONS["<"]: _less,
    COMPARISONS[">"]: lambda a, b: _less(b, a),
    COMPARISONS[">="]: lambda a, b: _not(_less(a, b)),
    COMPARISONS["<="]: lambda a, b: _not(_less(b, a)),
    COMPARISONS["="]: _equal,
    COMPARISONS["!="]: lambda a, b: _not(_equal(a, b)),
    NOT: _not,
    AMONG: lambda value, items: _verdict(False, _apart(value, items)),
    BETWEEN: lambda value, low, high: _verdict(
        low.most <= value.least and value.most <= high.least, value.most < low.least or high.most < value.least
    ),
}


class Formula:
    """Its functions take a source, and then values for the `inputs` and the `totals`, which are slots.

    It `is_total` if it is just the name of one.
    """

    def __init__(self, graph: Graph, root: Node, inputs: Sequence[Node], totals: Sequence[Node]) -> None:
        self.value = compiled(graph, root, [*inputs, *totals])
        self.is_total = [root] == totals
        self._graph = graph
        self._root = root
        self._inputs = inputs
        self._totals = totals
        moving = dict.fromkeys(totals)
        for node in below([root]):
            if any(arg in moving for arg in node.args):
                moving[node] = None
        self._moving = [*moving][len(totals) :]
        parts = (root, *(arg for node in self._moving for arg in node.args))
        self._steady = [node for node in dict.fromkeys(parts) if node not in moving]
        sums: dict[Node, _Sum] = {node: {node: 1} for node in (*totals, *self._steady)}
        self._gaps: dict[Node, _Sum] = {}
        for node in self._moving:
            if found := _as_sum(node, sums):
                is_test = isinstance(node, Apply) and node.operation in _TESTS
                if not is_test:
                    sums[node] = found
                elif len(found.keys() & {*totals}) > 1:
                    self._gaps[node] = found

    def with_gaps(self, adds: Sequence[Value]) -> tuple[Value, ...]:
        """What a round adds to each total, and then to the gap in each test such as `hits > shots`."""
        gaps = (
            sum(gap.get(slot, 0) * add for slot, add in zip(self._totals, adds, strict=True))
            for gap in self._gaps.values()
        )
        return (*adds, *gaps)

    @property
    def gaps(self) -> int:
        return len(self._gaps)

    @cached_property
    def steady_parts(self) -> Function:
        """Takes only the inputs, and gives the values of the parts that read no total."""
        graph = self._graph
        return compiled(graph, graph.list(graph.caught(node, always=True) for node in self._steady), self._inputs)

    def prospect(self, steady: Sequence[Value], totals: Sequence[Value], ways: Sequence[tuple[bool, bool]]) -> Prospect:
        """From now on, given the `steady_parts`, and whether each total and each gap can fall, and can rise.

        Once damage has passed 12 and cannot fall, `damage >= 12` is settled, and damage drops out of the prospect.
        So totals with the same prospect can be merged.
        """
        found: dict[Node, Prospect] = {
            node: (of_value(value), None) for node, value in zip(self._steady, steady, strict=True)
        }
        now = dict(zip((*self._steady, *self._totals), (*steady, *totals), strict=True))
        way = dict(zip((*self._totals, *self._gaps), ways, strict=True))
        found |= {slot: (_from_here(now[slot], *way[slot]), now[slot]) for slot in self._totals}
        for node in self._moving:
            gap = self._gaps.get(node)
            if gap and all(type(now[part]) in (int, Fraction) for part in gap):
                size = sum(now[part] * times for part, times in gap.items())
                found[node] = _prospect(node, [(_from_here(size, *way[node]), size), (of_value(0), None)])
            else:
                found[node] = _prospect(node, [found[arg] for arg in node.args])
        bounds, key = found[self._root]
        return _verdict(bounds.least > 0, bounds.most < 1), key

    def may_hold(self, steady: Sequence[Value], totals: Sequence[Bounds]) -> bool:
        """For any totals within these bounds."""
        bounds = zip((*self._steady, *self._totals), (*map(of_value, steady), *totals), strict=True)
        found: dict[Node, Prospect] = {node: (each, None) for node, each in bounds}
        for node in self._moving:
            found[node] = _prospect(node, [found[arg] for arg in node.args])
        return found[self._root][0].most >= 1


def _from_here(value: Value, falls: bool, rises: bool) -> Bounds:
    least, most, _, _ = of_value(value)
    is_test = type(value) is bool
    return Bounds(-inf if falls else least, (1 if is_test else inf) if rises else most, is_test)


def _as_sum(node: Node, sums: Mapping[Node, _Sum]) -> _Sum | None:
    """A node as a sum of its arguments' parts, if it is one. For a comparison, that is one side less the other."""
    factors: Sequence[Value] = ()
    if isinstance(node, Sum):
        factors = node.signs
    elif isinstance(node, Apply) and not node.lists and node.operation in COMPARISONS.values():
        factors = 1, -1
    elif isinstance(node, Apply) and not node.lists and node.operation is TIMES:
        fixed = [arg.value if isinstance(arg, Constant) else 0 for arg in node.args]
        factors = fixed[::-1] if any(fixed) else ()
    if not factors or not all(arg in sums for arg in node.args):
        return None
    found: _Sum = {}
    for arg, factor in zip(node.args, factors, strict=True):
        for part, times in sums[arg].items():
            found[part] = found.get(part, 0) + times * factor
    return found


def _prospect(node: Node, args: Sequence[Prospect]) -> Prospect:
    parts = [bounds if bounds.least <= bounds.most else ANY for bounds, _ in args]
    key = tuple([key for _, key in args])
    if isinstance(node, If):
        if parts[0].least == parts[0].most:
            bounds, inner = args[1 if parts[0].least else 2]
            return bounds, (parts[0].least, inner)
        bounds = either(parts[1:])
        return bounds, bounds.least if bounds in (YES, NO) else key
    if isinstance(node, Sum):
        return total(parts, node.signs), key
    if isinstance(node, Apply) and not node.lists:
        if node.operation not in _TESTS:
            return node.operation.bounds(*parts), key
        bounds = _TESTS[node.operation](*parts)
        return bounds, key if bounds == YES_OR_NO else bounds.least
    return parts[-1] if isinstance(node, Then) else ANY, key
