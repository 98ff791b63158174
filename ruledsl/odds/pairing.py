"""Sums a function of two independent lists, item against item, without trying every pair of whole lists.

Lists that have begun differently but can go on in the same ways are in one state, and sorted pools have few of those.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import gcd
from typing import NamedTuple

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Node, Slot
from ruledsl.odds.work import Weights, Work
from ruledsl.terms.operations import OddsRule
from ruledsl.values.types import Value

_FEW_PAIRS = 2000  # So few are quicker to try.
_State = tuple[tuple[Value, int, int], ...]  # For each item that can come next: it, the state after it, and its share.


class Pairing(NamedTuple):
    """`added` is what one pair adds, given the `items` of the two `lists`."""

    lists: list[Node]
    items: list[Slot]
    added: Node


def pairing(graph: Graph, node: Node) -> Pairing | None:
    """For such as `count(ours > theirs)`."""
    if not (isinstance(node, Apply) and node.operation.odds in (OddsRule.SUM, OddsRule.COUNT) and not node.lists):
        return None
    items: dict[Node, Slot] = {}

    def one_item(each: Node) -> Node:
        if isinstance(each, Apply) and each.lists:
            args = [one_item(arg) if is_list else arg for arg, is_list in zip(each.args, each.lists, strict=True)]
            return graph.apply(each.operation, *args, span=each.span)
        return items.setdefault(each, graph.slot(each.bounds.item))

    added, lists = one_item(node.args[0]), [*items]
    if len(lists) != 2 or added.dice or added.fails or not all(each.dice for each in lists):
        return None
    if node.operation.odds is OddsRule.COUNT:
        added = graph.if_(added, graph.constant(1), graph.zero)
    return None if lists[0].dice & lists[1].dice else Pairing(lists, [*items.values()], added)


def is_worth_pairing(ours: Weights, theirs: Weights) -> bool:
    if len(ours) * len(theirs) <= _FEW_PAIRS or {*map(type, ours), *map(type, theirs)} != {tuple}:
        return False
    return len({*map(len, ours), *map(len, theirs)}) == 1


def sum_of_pairs(
    work: Work, build: Callable[[], Callable[..., Weights]], known: Sequence[Value], ours: Weights, theirs: Weights
) -> Weights:
    """What it can `build` takes the work, the `known` values and two items, to what they are certain to add."""
    one_pair, adds = build(), dict[tuple[Value, Value], Value]()
    sums: dict[tuple[int, int], Weights] = {(0, 0): {0: 1}}  # By the states of both lists.
    for our_states, their_states in zip(_layers(work, ours), _layers(work, theirs), strict=True):
        halfway: dict[tuple[Value, int, int], Weights] = defaultdict(dict)
        for (our, their), totals in sums.items():
            work.spend(1 + (len(our_states[our]) * (2 + len(totals)) >> 2))
            for item, after, share in our_states[our]:
                _add_to(halfway[item, after, their], totals, 0, share)
        sums = defaultdict(dict)
        for (item, our, their), totals in halfway.items():
            work.spend(1 + (len(their_states[their]) * (2 + len(totals)) >> 2))
            for other, after, share in their_states[their]:
                if (item, other) not in adds:
                    (adds[item, other],) = one_pair(work, *known, item, other)
                _add_to(sums[our, after], totals, adds[item, other], share)
        work.make_room(sum(map(len, sums.values())))
    return sums[0, 0]


def _add_to(merged: Weights, totals: Weights, added: Value, share: int) -> None:
    for total, weight in totals.items():
        merged[total + added] = merged.get(total + added, 0) + weight * share


def _layers(work: Work, lists: Weights) -> list[list[_State]]:
    """The states before each item. The shares along a list multiply to its weight, but for a factor common to all."""
    layers = []
    starts = {items: (0, weight) for items, weight in lists.items()}  # For each beginning, its state and its factor.
    for _ in next(iter(lists)):
        work.spend(2 * len(starts))
        ways = defaultdict(list)
        for items, (after, weight) in starts.items():
            ways[items[:-1]].append((items[-1], after, weight))
        numbers: dict[frozenset[tuple[Value, int, int]], int] = {}
        starts = {}
        for items, onward in ways.items():
            common = gcd(*[weight for _, _, weight in onward])
            state = frozenset([(item, after, weight // common) for item, after, weight in onward])
            starts[items] = numbers.setdefault(state, len(numbers)), common
        layers.append([*map(tuple, numbers)])
    return layers[::-1]
