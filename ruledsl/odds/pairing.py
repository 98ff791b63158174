"""Sums a function of two independent lists, item against item, without trying every pair of whole lists.

Lists that have begun differently but can go on in the same ways are in one state, and sorted pools have few of those.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from math import gcd
from typing import NamedTuple

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Fold, Node, Sum, below
from ruledsl.functions.operators import ITEM
from ruledsl.odds.folds import opened
from ruledsl.odds.work import Weights, Work
from ruledsl.terms.operations import OddsRule
from ruledsl.values.types import Value

_FEW_PAIRS = 2000  # So few are quicker to try.
_State = tuple[tuple[Value, int, int], ...]  # For each item that can come next: it, the state after it, and its share.


class Pairing(NamedTuple):
    """`added` is what one pair adds, given its `slots`: its place, and the items of the two `lists` there.

    `places` are those that count, or None for all.
    """

    lists: list[Node]
    slots: list[Node]
    added: Node
    places: Node


def pairing(graph: Graph, node: Node) -> Pairing | None:
    """For such as `count(ours > theirs)`, a sum of those, or the same written as an `each` with `ours[place]`."""
    items: dict[Node, Node] = {}
    place, places = graph.slot(), graph.none

    def item_of(each: Node) -> Node:
        if isinstance(each, Apply) and each.lists:
            args = [item_of(arg) if is_list else arg for arg, is_list in zip(each.args, each.lists, strict=True)]
            return graph.apply(each.operation, *args, span=each.span)
        return items.setdefault(each, graph.slot(each.bounds.item))

    def added_by(each: Node) -> Node:
        rule = each.operation.odds if isinstance(each, Apply) and not each.lists else None
        if rule is OddsRule.SUM or rule is OddsRule.COUNT:
            item = item_of(each.args[0])
            return item if rule is OddsRule.SUM else graph.if_(item, graph.constant(1), graph.zero)
        if isinstance(each, Sum) and all(arg.dice for arg in each.args):
            return graph.sum([*map(added_by, each.args)], each.signs, each.span)
        return each

    if isinstance(node, Fold):
        passes, parts = opened(node)
        if not passes.is_plain_sum or parts.stop is not graph.no or parts.items.dice or parts.items.fails:
            return None
        picks = [each for each in below(parts.values) if isinstance(each, Apply) and each.operation is ITEM]
        own = {each: item_of(each.args[0]) for each in picks if each.dice and each.args[1] is passes.item}
        (added,), places = graph.replaced(parts.values, own | {passes.item: place}), parts.items
        if any(each.loops & node.own_loops for each in (added, *items)):
            return None
    else:
        added = added_by(node)
    lists = [*items]
    if len(lists) != 2 or added.dice or added.fails or not all(each.dice for each in lists):
        return None
    return None if lists[0].dice & lists[1].dice else Pairing(lists, [place, *items.values()], added, places)


def is_worth_pairing(places: Sequence[Value] | None, ours: Weights, theirs: Weights) -> bool:
    """Whether the lists are many and all equally long, and the `places` are the first few."""
    if len(ours) * len(theirs) <= _FEW_PAIRS or {*map(type, ours), *map(type, theirs)} != {tuple}:
        return False
    length, *others = {*map(len, ours), *map(len, theirs)}
    return not others and (places is None or places == tuple(range(1, length + 1))[: len(places)])


def sum_of_pairs(
    work: Work,
    build: Callable[[], Callable[..., Weights]],
    known: Sequence[Value],
    places: Sequence[Value] | None,
    ours: Weights,
    theirs: Weights,
) -> Weights:
    """What it can `build` takes the work, the `known` values, a place and two items, to what they are sure to add."""

    @cache
    def added(place: int, item: Value, other: Value) -> Value:
        return next(iter(build()(work, *known, place, item, other))) if places is None or place in places else 0

    sums: dict[tuple[int, int], Weights] = {(0, 0): {0: 1}}  # By the states of both lists.
    for place, (our_states, their_states) in enumerate(zip(_layers(work, ours), _layers(work, theirs), strict=True), 1):
        halfway: dict[tuple[Value, int, int], Weights] = defaultdict(dict)
        for (our, their), totals in sums.items():
            work.spend(1 + (len(our_states[our]) * (2 + len(totals)) >> 2))
            for item, after, share in our_states[our]:
                _add_to(halfway[item, after, their], totals, 0, share)
        sums = defaultdict(dict)
        for (item, our, their), totals in halfway.items():
            work.spend(1 + (len(their_states[their]) * (2 + len(totals)) >> 2))
            for other, after, share in their_states[their]:
                _add_to(sums[our, after], totals, added(place, item, other), share)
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
