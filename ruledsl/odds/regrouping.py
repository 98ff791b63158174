"""Puts a calculation in another order, which gives the same values and is quicker to solve."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from ruledsl.compiler.graph import LIST, Graph
from ruledsl.compiler.nodes import Apply, Constant, If, Node, Sum
from ruledsl.compiler.tallies import is_choice
from ruledsl.diagnostics import Span
from ruledsl.functions.operators import COMPARISONS

_MOST_CASES = 3  # In depth.
Signed = tuple[Node, int]
ORDERS = [COMPARISONS[sign] for sign in ("<", "<=", ">", ">=")]


# ---- Taking sums apart, and putting them together ----


def signed(node: Sum) -> list[Signed]:
    return [*zip(node.args, node.signs, strict=True)]


def negated(parts: Iterable[Signed]) -> list[Signed]:
    return [(part, -sign) for part, sign in parts]


def addends(parts: Sequence[Signed], opens: Callable[[Sum], object]) -> list[Signed]:
    """The parts in order. Each sum that it `opens` gives way to its own parts, however deep it lies."""
    found, waiting = [], [*reversed(parts)]
    while waiting:
        part, sign = waiting.pop()
        if isinstance(part, Sum) and opens(part):
            waiting += [(arg, sign * own) for arg, own in reversed(signed(part))]
        else:
            found.append((part, sign))
    return found


def parted(parts: Sequence[Signed], test: Callable[[Node], object]) -> tuple[list[Signed], list[Signed]]:
    """The parts that pass a test, and the others."""
    return [each for each in parts if test(each[0])], [each for each in parts if not test(each[0])]


def signed_sum(graph: Graph, parts: Sequence[Signed], span: Span | None) -> Node:
    return graph.sum([part for part, _ in parts], [sign for _, sign in parts], span)


def sum_by_groups(graph: Graph, groups: Sequence[Sequence[Signed]], span: Span | None) -> Node:
    """Each group is added up first."""
    return graph.sum([signed_sum(graph, each, span) for each in groups], [1] * len(groups), span)


# ---- For the parts of stage two ----


def as_cases(graph: Graph, items: Node, depth: int = _MOST_CASES) -> Node:
    """A list of choices as a choice of lists, since those that are constant are quicker to count."""
    if not (isinstance(items, Apply) and items.operation is LIST) or items.fails:
        return items
    if len(values := [arg.value for arg in items.args if isinstance(arg, Constant)]) == len(items.args):
        return graph.constant(tuple(values))
    tests = (arg.args[0] if type(arg) is If else arg for arg in items.args if is_choice(arg))
    if not (depth and (test := next(tests, None))):
        return items
    lists = (graph.replaced([items], {test: outcome})[0] for outcome in (graph.yes, graph.no))
    return graph.if_(test, *(as_cases(graph, each, depth - 1) for each in lists))


def regrouped(graph: Graph, root: Node, hidden: int) -> Node:
    """With the known parts of each sum and comparison added up first, so that a part depends on fewer values.

    What depends on the `hidden` loops is not known.
    """

    def is_known(node: Node) -> bool:
        return not (node.dice or node.loops & hidden or node.fails)

    @cache
    def has_known(node: Node) -> bool:
        return is_known(node) or (isinstance(node, Sum) and any(map(has_known, node.args)))

    def split(node: Node) -> tuple[list[Signed], list[Signed]]:
        """The parts of a sum that are known, and those that are not."""
        return parted(addends([(node, 1)], lambda each: has_known(each) and not is_known(each)), is_known)

    def of_sum(node: Node) -> Node:
        known, rest = split(node)
        return sum_by_groups(graph, [rest, known], node.span) if known[1:] else node

    def of_order(node: Apply) -> Node:
        (known, rest), (limit, other) = map(split, node.args)
        if other or not known:
            return node
        sides = rest, limit + negated(known)
        return graph.apply(node.operation, *(signed_sum(graph, each, node.span) for each in sides))

    def rewrite(_: Node, node: Node) -> Node:
        if isinstance(node, Apply) and node.operation in ORDERS and not (node.lists or is_known(node)):
            return of_order(node)
        return of_sum(node) if isinstance(node, Sum) and not is_known(node) else node

    return graph.rewritten([root], rewrite, is_known)[0]
