"""For several sums that the same dice add to, as when each die of a few pools shows both hits and luck.

Each pool gives a list with its share of every sum. Those lists are independent, so they can be added like numbers.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ruledsl.compiler.graph import PART, Graph
from ruledsl.compiler.nodes import Apply, Fold, Node, Sum, Throw, below
from ruledsl.odds.cuts import independent_groups
from ruledsl.odds.digits import Digits
from ruledsl.odds.regrouping import Signed, addends, signed_sum
from ruledsl.odds.weights import add_all, tally
from ruledsl.odds.work import Weights, Work
from ruledsl.values.types import Value


class Vectors(NamedTuple):
    """All the dice of a node reach it through its `entries`. Each of the `shares` has an item for every entry.

    An entry that is not a sum has an owner: the one share that gives its value.
    """

    entries: list[Node]
    shares: list[Node]
    owners: tuple[int | None, ...]


def vectors(graph: Graph, node: Node, hidden: int, need: Mapping[Node, Node]) -> Vectors | None:
    """Only if each of two or more independent groups of dice adds to several entries. `need` is as from `needs`."""

    def is_entry(each: Node) -> bool:
        is_part = isinstance(each, Apply) and each.operation.value is PART.value and isinstance(each.args[0], Fold)
        return bool(each.dice) and each is not node and (is_part or isinstance(each, Throw | Fold) or _is_mixed(each))

    entries = [*filter(is_entry, below([node], lambda each: not each.dice or is_entry(each)))]
    if sum(map(_is_mixed, entries)) < 2 or any(each.fails or each.loops & hidden for each in entries):
        return None
    sums = [_opened(each) if _is_mixed(each) else [(each, 1)] for each in entries]
    groups = independent_groups([*dict.fromkeys(part for own in sums for part, _ in own if part.dice)])
    split = [[[pair for pair in own if pair[0] in group] for own in sums] for group in groups]
    if len(groups) < 2 or any(sum(map(bool, share)) < 2 for share in split):
        return None
    split[0] = [
        [*own, *(pair for pair in every if not pair[0].dice)] for own, every in zip(split[0], sums, strict=True)
    ]
    shares = [
        graph.list(
            graph.if_(need[entry], signed_sum(graph, own, node.span), graph.zero)
            for entry, own in zip(entries, share, strict=True)
        )
        for share in split
    ]
    owners = (None if _is_mixed(each) else [each in group for group in groups].index(True) for each in entries)
    return Vectors(entries, shares, tuple(owners))


def _opened(node: Node) -> list[Signed]:
    return addends([(node, 1)], lambda each: each.dice)


def _is_mixed(node: Node) -> bool:
    """Whether a node is a sum of whole numbers, from dice that are not all tied together."""
    if not (isinstance(node, Sum) and node.bounds.whole):
        return False
    return len(independent_groups([part for part, _ in _opened(node) if part.dice])) > 1


def add_vectors(work: Work, owners: Sequence[int | None], shares: Sequence[Weights]) -> Weights:
    """An entry with an owner may be any value, so its digit is the place of that value among those it can have."""
    work.spend(sum(map(len, shares)) * len(owners) >> 1)
    added: list[list[Sequence[Value]]] = [[*zip(*share, strict=True)] for share in shares]
    meanings: dict[int, list[Value]] = {}
    for at, owner in enumerate(owners):
        if owner is not None:
            places = {value: place for place, value in enumerate(dict.fromkeys(added[owner][at]))}
            meanings[at], added[owner][at] = [*places], [*map(places.__getitem__, added[owner][at])]
    digits = Digits([range(sum(map(min, each)), sum(map(max, each)) + 1) for each in zip(*added, strict=True)])
    sums = add_all(work, [*map(tally, map(digits.numbers, added), map(dict.values, shares))])
    work.spend(len(sums) * len(owners) >> 2)
    entries = digits.columns(sums)
    for at, values in meanings.items():
        entries[at] = [*map(values.__getitem__, entries[at])]
    return dict(zip(zip(*entries, strict=True), sums.values(), strict=True))
