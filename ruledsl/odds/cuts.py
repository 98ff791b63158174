"""Chooses what to take as known, so that the rest of a node falls into parts that share no dice."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Fold, If, Node, Run, Sum, Throw, below
from ruledsl.functions.operators import COMPARISONS
from ruledsl.odds.regrouping import addends, parted, signed, sum_by_groups
from ruledsl.terms.bounds import YES_OR_NO

_SMALL = 150  # The search for a lone test takes the square of so many nodes.
_FEW_NODES = 12
_FEW_TESTS = 2  # Each one doubles the work.


def hidden_loops(node: Node) -> int:
    """The loops that run inside a node. What depends on one of them has no value outside it."""
    hidden = 0
    for each in below([node]):
        hidden |= each.own_loops if isinstance(each, Fold) else each.loop.bit if isinstance(each, Run) else 0
    return hidden


def random_inputs(args: Sequence[Node], hidden: int) -> list[Node]:
    """The outermost nodes among and under `args` that depend on dice, and on no hidden loop."""
    found = below(args, lambda each: not each.dice or not each.loops & hidden)
    return [each for each in found if each.dice and not each.loops & hidden]


def throws_in(node: Node, hidden: int) -> list[Node]:
    """The sources of chance under a node, each after those that it depends on."""
    found = below([node], lambda each: not each.dice)
    return [each for each in found if isinstance(each, Throw | Fold) and not each.loops & hidden]


def essential(cut: Sequence[Node]) -> Sequence[Node]:
    """Without the nodes that follow from the others."""
    kept = [*cut]
    for node in cut if 1 < len(cut) <= _FEW_NODES else ():
        if _follows_from(node, {*kept} - {node}):
            kept.remove(node)
    return kept


def _follows_from(node: Node, others: set[Node]) -> bool:
    inside = below([node], lambda each: each in others or not each.dice)
    return not any(isinstance(each, Throw | Fold | Run) and each.dice and each not in others for each in inside)


def shared_dice(masks: Sequence[int]) -> int:
    seen = shared = 0
    for mask in masks:
        shared |= seen & mask
        seen |= mask
    return shared


def independent_groups(nodes: Sequence[Node]) -> list[list[Node]]:
    groups: dict[int, list[Node]] = {}  # By the dice in each.
    for node in nodes:
        dice, group = node.dice, []
        for other in [other for other in groups if other & node.dice]:
            dice |= other
            group += groups.pop(other)
        groups[dice] = [*group, node]
    return [*groups.values()]


def test_for_dice(node: Node) -> Node | None:
    """A known test that a node is sure to come to, and on one side of which it has no dice at all."""
    while not isinstance(node, Throw | Fold | Run) and len(random := {arg for arg in node.args if arg.dice}) == 1:
        if isinstance(node, If) and not node.args[0].dice:
            return None if node.args[0].fails else node.args[0]
        (node,) = random
    return None


def by_cases(graph: Graph, node: If) -> tuple[Node, Node] | None:
    """For nested `if`s whose tests share dice, but not with their results: the same by the number of the result, and
    that number. Then the results are mixed only once.
    """
    numbers: dict[Node, Node] = {}
    tested = 0

    @cache
    def number(each: Node) -> Node:
        nonlocal tested
        if not (isinstance(each, If) and (each is node or each.dice & tested)):
            return numbers.setdefault(each, graph.constant(len(numbers)))
        tested |= each.args[0].dice
        return graph.if_(each.args[0], *map(number, each.args[1:]))

    chosen, (*results, last) = number(node), numbers
    if (
        len(numbers) > _FEW_NODES
        or any(each.dice & tested for each in numbers)
        or not any(each.dice for each in numbers)
    ):
        return None
    return graph.cases(
        [graph.apply(COMPARISONS["="], chosen, numbers[each]) for each in results], results, last
    ), chosen


def lone_test(node: Node, hidden: int) -> Node | None:
    """A test whose dice reach a node only through it. Trying both its outcomes is a cheap way to be rid of them."""
    if sum(1 for _ in below([node], lambda each: not each.dice)) > _SMALL:
        return None

    @cache
    def is_alone(part: Node) -> bool:
        if part is node or not part.dice or part.loops & hidden:
            return False
        others = below([node], lambda each: each is part or not each.dice)
        return not any(isinstance(each, Throw | Fold) and each.bit & part.dice for each in others if each is not part)

    alone = filter(is_alone, below([node], lambda each: not each.dice or is_alone(each)))
    tests = [each for each in alone if each.bounds == YES_OR_NO]
    return tests[0] if 0 < len(tests) <= _FEW_TESTS else None


def shared_cut(graph: Graph, node: Node, sides: Sequence[Sequence[Node]], hidden: int) -> tuple[Node, list[Node]]:
    """For a node whose `sides` share dice: the same node, perhaps with its sums regrouped, and a cut for it."""
    masks = [0] * len(sides)
    for place, side in enumerate(sides):
        for each in side:
            masks[place] |= each.dice
    dice = shared_dice(masks)
    if dice == node.dice:
        readers = Counter(each for side in sides for each in below(side, lambda each: not each.dice))
        found = below([node], lambda each: not each.dice or (readers[each] > 1 and not each.loops & hidden))
        shared = [each for each in found if each.dice and readers[each] > 1 and not each.loops & hidden]
        if len(shared) <= 2 or not shared_dice([each.dice for each in shared]):
            return node, _lifted(node, shared, hidden)
        # A long chain of names. Take all but its last die as known, and so go through it from the start.
        last = throws_in(node, hidden)[-1]
        assert isinstance(last, Throw | Fold)
        dice &= ~last.bit

    def is_inside(each: Node) -> bool:
        return not each.dice & ~dice and not each.loops & hidden

    def rewrite(_: Node, each: Node) -> Node:
        return _gathered(graph, each, dice, hidden) if isinstance(each, Sum) and not is_inside(each) else each

    (node,) = graph.rewritten([node], rewrite, is_inside)
    return node, [each for each in below([node], is_inside) if each.dice and is_inside(each)]


def _lifted(node: Node, cut: Sequence[Node], hidden: int) -> list[Node]:
    """Where the rest only reads one thing about a node of the cut, such as a test, that has fewer values to try."""
    owners: dict[Node, Node] = {each: each for each in cut}  # The one node of the cut that decides each.
    for each in below([node], lambda each: each in cut or not each.dice):
        owner, *others = {owners.get(arg) for arg in each.args if arg.dice} or [None]
        if owner and not (others or each is node or each.loops & hidden or isinstance(each, Throw | Fold | Run)):
            owners.setdefault(each, owner)
    read = [each for each in below([node], lambda each: each in owners or not each.dice) if each in owners]
    readings = Counter(map(owners.get, read))
    return [*dict.fromkeys(each if readings[owners[each]] == 1 else owners[each] for each in read)]


def _gathered(graph: Graph, node: Sum, dice: int, hidden: int) -> Node:
    """A sum with all its parts that depend only on some dice added first."""
    parts = addends(signed(node), lambda each: each.dice & dice and each.dice & ~dice)
    inside, outside = parted(parts, lambda each: each.dice and not each.dice & ~dice and not each.loops & hidden)
    return sum_by_groups(graph, [inside, outside], node.span) if inside[1:] else node
