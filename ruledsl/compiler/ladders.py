"""Lowers a ladder."""

from collections.abc import Callable, Sequence

from ruledsl.compiler.failures import Failed
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Constant, Node
from ruledsl.diagnostics import RuleError
from ruledsl.functions.operators import COMPARISONS, DIVIDE, POWER, TIMES
from ruledsl.limits import Limits
from ruledsl.terms import kinds as t
from ruledsl.terms.bounds import VAST, Bounds
from ruledsl.terms.growths import Growth
from ruledsl.terms.operations import Operation, ThresholdRule
from ruledsl.values.numbers import Number, bounded, divide, show_number
from ruledsl.values.types import Value


def strides(limits: Limits, growth: Growth, value: Number, last: Number, stride: Number) -> int:
    """How many times a ladder's last limit has to grow before it reaches a value."""
    if stride <= growth.standstill or (last <= 0 and not growth.adds):
        message = f"`{growth.words} {show_number(stride)}` never gets any further from this ladder's last limit"
        raise RuleError("endless-ladder", message, hint="the last limit must be above zero, and must grow")
    if growth.adds:
        return max(0, -((last - value) // stride))
    count = 0
    while last < value:
        last, count = bounded(limits, last * stride), count + 1
    return count


_STRIDES = Operation(
    "strides",
    strides,
    bounds=lambda *_: Bounds(0, VAST, True),
    is_safe=lambda growth, value, last, stride: last.least > 0 and stride.least > 1,
    needs_limits=True,
    thresholds=ThresholdRule.COUNTS_STRIDES,
)
_ADDED_STRIDES = _STRIDES._replace(is_safe=lambda growth, value, last, stride: stride.least > 0)


def ladder(
    graph: Graph, term: t.Ladder, subject: Node, limits: Sequence[Node], lower: Callable[[t.Term], Node]
) -> Node:
    results, ending, span = [*map(lower, term.results)], term.ending, term.span

    def climb(value: Node, beyond: Node) -> Node:
        return graph.cases([graph.apply(COMPARISONS["<="], value, limit) for limit in limits], results, beyond)

    if isinstance(ending, t.Arm):
        return climb(subject, lower(ending))
    stride, start = lower(ending.stride), results[-1]
    operation = _ADDED_STRIDES if ending.growth.adds else _STRIDES
    count = graph.apply(operation, graph.constant(ending.growth), subject, limits[-1], stride, span=span)
    if ending.growth.restarts:
        start = climb(graph.apply(DIVIDE, subject, graph.apply(POWER, stride, count, span=span), span=span), start)
    added = graph.apply(TIMES, count, lower(ending.amount), span=span)
    return climb(subject, graph.then([count], graph.sum([start, added], [1, 1], span)))


def _as_multiple(node: Node) -> tuple[Node, Number]:
    if isinstance(node, Apply) and not node.lists and (node.operation is TIMES or node.operation is DIVIDE):
        base, factor = node.args[::-1] if node.operation is TIMES and type(node.args[0]) is Constant else node.args
        if isinstance(factor, Constant) and factor.value:
            return base, factor.value if node.operation is TIMES else divide(1, factor.value)
    return node, 1


def are_rising_multiples(limits: Sequence[Node]) -> bool:
    """Such as `reach / 2`, `reach` and `2 * reach`, which are in order for any `reach` that is not negative."""
    bases, factors = zip(*map(_as_multiple, limits), strict=True)
    return len({*bases}) == 1 and bases[0].bounds.least >= 0 and [*factors] == sorted(factors)


def order_check(term: t.Ladder, limits: Sequence[t.Term]) -> Operation:
    """Holds limits that come from a request to rising order. One that fails is left for a value that gets so far."""

    def check(*values: Value) -> bool:
        lower = None
        for place, upper in enumerate(values):
            if upper is None or type(upper) is Failed:
                continue
            if lower is not None and upper < lower:
                show = term.subject.type.show
                message = f"a ladder's limits must rise, but here {show(upper)} comes after {show(lower)}"
                hint = "change the figures that these limits come from"
                raise RuleError("ladder-order", message, limits[place].span, hint)
            lower = upper
        return True

    return Operation("rising", check, made_for=term, thresholds=ThresholdRule.IGNORES)
