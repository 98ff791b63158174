"""The distributions of the highest or the lowest few of some independent dice. None goes through every order."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import accumulate, product
from math import comb, inf
from operator import add, mul, sub
from typing import NamedTuple

from ruledsl.odds.packing import packable, unpack, width_for
from ruledsl.odds.weights import extreme, tally
from ruledsl.odds.work import Weights, Work
from ruledsl.values.types import Value


class Best(NamedTuple):
    """So many of the `highest` dice, or else of the lowest, as a list from the best down or `summed`."""

    highest: bool
    keep: int
    summed: bool

    @property
    def no_item(self) -> float:
        """The face of a die that is not there. It is the worst of all, and is left out in the end."""
        return -inf if self.highest else inf


def best_of(work: Work, dice: Sequence[Weights], copies: int, best: Best) -> Weights:
    """Of so many `copies` of each die. Of dice that differ, only one can be kept."""
    die = reduce(partial(extreme, work, best.highest), dice) if dice[1:] else dice[0]
    no_item = best.no_item
    is_full = no_item not in die
    kept = _best_of_alike(work, die, copies, best.keep, best.highest, best.summed and is_full)
    if is_full:
        return kept
    lists = [tuple(item for item in items if item != no_item) for items in kept]
    return tally(map(sum, lists) if best.summed else lists, kept.values())


def _placings(die: Weights, count: int, keep: int, highest: bool) -> Iterator[tuple[Value, int, int, int]]:
    """From the best face down: a face, how many better dice are kept, how many more show it, and in how many ways."""
    worse = sum(die.values())
    for face in sorted(die, reverse=highest):
        weight = die[face]
        worse -= weight
        for placed in reversed(range(keep)):
            left, wanted = count - placed, keep - placed
            enough = (weight + worse) ** left - worse**left
            for showing in range(1, wanted):
                ways = comb(left, showing) * weight**showing
                enough -= ways * worse ** (left - showing)
                yield face, placed, showing, ways
            yield face, placed, wanted, enough


def _best_of_alike(work: Work, die: Weights, count: int, keep: int, highest: bool, summed: bool) -> Weights:
    keep, bits = min(keep, count), sum(die.values()).bit_length() * count
    work.spend(len(die) * keep**2 * (2 + (bits >> 8)))
    if keep == 1:
        faces = sorted(die, reverse=not highest)
        no_better = [ways**count for ways in accumulate(map(die.__getitem__, faces), initial=0)]
        return dict(zip(faces if summed else zip(faces), map(sub, no_better[1:], no_better), strict=True))
    if summed and keep and packable(die):
        return _sum_of_best(work, die, count, keep, highest)
    size = comb(len(die) + keep, keep)
    work.make_room(size)
    work.spend(size * (1 + (keep >> 3)))
    lists: list[Weights] = [{(): 1}, *({} for _ in range(keep))]
    for face, placed, showing, ways in _placings(die, count, keep, highest):
        more = (face,) * showing
        lists[placed + showing] |= {kept + more: weight * ways for kept, weight in lists[placed].items()}
    return tally(map(sum, lists[keep]), lists[keep].values()) if summed else lists[keep]


def _sum_of_best(work: Work, die: Weights, count: int, keep: int, highest: bool) -> Weights:
    """For each number of dice that are kept so far, it packs by how much in all they are better than the last face."""
    width, last = width_for(sum(die.values()) ** count), max(die) if highest else min(die)
    work.spend(len(die) * keep**3 * (max(die) - min(die)) * width // 40_000)
    sums = [1] + [0] * keep
    for face, placed, showing, ways in _placings(die, count, keep, highest):
        if face != last:
            sums, last = [packed << kept * abs(face - last) * width for kept, packed in enumerate(sums)], face
        sums[placed + showing] += sums[placed] * ways
    if highest:
        return unpack(sums[keep], last * keep, width)
    return {last * keep - better: weight for better, weight in unpack(sums[keep], 0, width).items()}


def ends_of(work: Work, die: Weights, count: int, bests: Sequence[Best]) -> Weights:
    """A list of several results for the same `count` dice, such as the highest three and the lowest three.

    It goes from the highest face down, with what is `kept` so far for each number of dice that have been placed.
    """
    ranks = [range(each.keep) if each.highest else range(count - each.keep, count) for each in bests]
    kept: list[Weights] = [{tuple(0 if each.summed else () for each in bests): 1}, *({} for _ in range(count))]
    faces, bits = sorted(die, reverse=True), sum(die.values()).bit_length() * count
    for face, placed in product(faces, reversed(range(count))):
        left, items = count - placed, [face if each.summed else (face,) for each in bests]
        for showing in range(left if face == faces[-1] else 1, left + 1) if kept[placed] else ():
            work.spend(2 + (len(kept[placed]) * (1 + (bits >> 9)) >> 1))
            shown = [len(range(max(placed, own.start), min(placed + showing, own.stop))) for own in ranks]
            more = [*map(mul, items, shown)]
            ways, after = comb(left, showing) * die[face] ** showing, kept[placed + showing]
            for so_far, weight in kept[placed].items():
                now = tuple(map(add, so_far, more))
                after[now] = after.get(now, 0) + weight * ways
        work.make_room(sum(map(len, kept)))
    columns = zip(bests, zip(*kept[count], strict=True), strict=True)
    from_the_best = [own if each.highest or each.summed else [items[::-1] for items in own] for each, own in columns]
    return dict(zip(zip(*from_the_best, strict=True), kept[count].values(), strict=True))


def suits_ends(die: Weights, count: int, bests: Sequence[Best]) -> bool:
    """With more dice than one end has hands, it is quicker to go die by die."""
    keep = min(each.keep for each in bests)
    return bests[0].no_item not in die and count <= comb(len(die) + min(keep, count), len(die))


def coarsened(value: Value, *marks: Value) -> Value:
    """A stand-in that compares with each of the marks as the value does. Stand-ins keep the order of their values."""
    if value in marks:
        return value
    below = [mark for mark in marks if mark < value]
    return min(value, max(below) + 1) if below else max(value, min(marks) - 1)
