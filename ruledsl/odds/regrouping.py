"""Puts a calculation in another order, which gives the same values and is quicker to solve."""

from collections.abc import Sequence
from functools import cache

from ruledsl.compiler.graph import LIST, Graph
from ruledsl.compiler.nodes import Apply, Constant, If, Node, Sum
from ruledsl.compiler.tallies import is_choice
from ruledsl.diagnostics import Span
from ruledsl.functions.operators import COMPARISONS

_MOST_CASES = 3  # In depth.
Signed = tuple[Node, int]
ORDERS = [COMPARISONS[sign] for sign in ("<", "<=", ">", ">=")]


def signed_sum(graph: Graph, parts: Sequence[Signed], span: Span | None) -> Node:
    return graph.sum([part for part, _ in parts], [sign for _, sign in parts], span)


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
    def split(node: Node) -> tuple[list[Signed], list[Signed]]:
        """The parts of a sum that are not known, and those that are."""
        if is_known(node):
            return [], [(node, 1)]
        sides: tuple[list[Signed], list[Signed]] = [], []
        for arg, sign in zip(node.args, node.signs, strict=True) if isinstance(node, Sum) else ():
            for side, parts in zip(sides, split(arg), strict=True):
                side += [(part, sign * own) for part, own in parts]
        return sides if sides[1] else ([(node, 1)], [])

    def of_sum(node: Node) -> Node:
        rest, known = split(node)
        if not known[1:]:
            return node
        return graph.sum([signed_sum(graph, each, node.span) for each in (rest, known)], [1, 1], node.span)

    def of_order(node: Apply) -> Node:
        (rest, known), (other, limit) = map(split, node.args)
        if other or not known:
            return node
        sides = rest, [*limit, *((part, -sign) for part, sign in known)]
        return graph.apply(node.operation, *(signed_sum(graph, each, node.span) for each in sides))

    def rewrite(_: Node, node: Node) -> Node:
        if isinstance(node, Apply) and node.operation in ORDERS and not (node.lists or is_known(node)):
            return of_order(node)
        return of_sum(node) if isinstance(node, Sum) and not is_known(node) else node

    return graph.rewritten([root], rewrite, is_known)[0]
