"""Short cuts for passes that carry nothing on, and only add up whole numbers until one of them stops.

Several totals are the digits of one number, so that all of them are a single packed distribution.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate, chain, compress, product, repeat
from math import prod
from operator import add, itemgetter, mul
from typing import NamedTuple

from ruledsl.odds.packing import packable, unpack, unpacked_weights, width_for
from ruledsl.odds.weights import can_fail, compound, tally
from ruledsl.odds.work import Weights, Work
from ruledsl.values.types import Value

_MOST_BITS = 100_000  # With more, a chain is quicker.
_MOST_TOTALS = 20_000
_WHOLE = {int, bool}
_ADDED = itemgetter(1)


def _reaches(columns: Sequence[Sequence[Value]], passes: int) -> list[range]:
    """What each total can come to in so many passes, if all that they add is whole."""
    if not _WHOLE.issuperset(map(type, chain(*columns))):
        return []
    return [range(min(0, min(column)) * passes, max(0, max(column)) * passes + 1) for column in columns]


def totals_of_alike(work: Work, loop: int, counts: Weights, one_pass: Weights) -> Weights | None:
    """For passes that all add the same lists, where their number is a matter of chance. None if they do not suit."""
    if can_fail(counts) or can_fail(one_pass) or not (reaches := _reaches([*zip(*one_pass, strict=True)], max(counts))):
        return None
    *strides, size = accumulate([reach.stop - reach.start for reach in reversed(reaches)], mul, initial=1)

    def as_digits(totals: Iterable[int]) -> int:
        return sum(map(mul, totals, reversed(strides)))

    part = tally(map(as_digits, one_pass), one_pass.values())
    if size > _MOST_TOTALS or not packable([0, *part]):
        return None
    work.spend(size >> 3)
    work.note_passes(loop, max(counts))
    lists, lowest = [*product(*reaches)], as_digits(reach.start for reach in reaches)
    return {lists[digits - lowest]: weight for digits, weight in compound(work, counts, part).items()}


class Polynomials(NamedTuple):
    """For each outcome of a pass, one number for its weight and what it adds. Those of several passes multiply."""

    weights: list[int]
    totals: list[tuple[int, ...]]  # All that can come up, in the order of their places in a product.
    width: int

    def unpacked(self, packed: int) -> Iterator[tuple[tuple[int, ...], int]]:
        weights = unpacked_weights(packed, self.width)
        return zip(compress(self.totals, weights), filter(None, weights), strict=True)


def as_polynomials(added: Sequence[Sequence[Value]], weights: Collection[int], passes: int) -> Polynomials | None:
    """None if what is `added` does not suit."""
    reaches, width = _reaches([*zip(*added, strict=True)], passes), width_for(sum(weights) ** passes)
    if not reaches or prod([reach.stop - reach.start for reach in reaches]) * width > _MOST_BITS:
        return None
    strides = [*accumulate(map(len, reaches[:0:-1]), mul, initial=width)][::-1]
    zero = -sum([reach.start // passes * stride for reach, stride in zip(reaches, strides, strict=True)])
    shifted = [weight << zero + sum(map(mul, each, strides)) for each, weight in zip(added, weights, strict=True)]
    return Polynomials(shifted, [*product(*reaches)], width)


def totals_of(work: Work, passes: Sequence[Weights], count: int) -> Weights | None:
    """The weights of `count` totals, from each pass's of (() if it goes on, *what it adds). None if they do not suit.

    A single total is given bare, and several as a list.
    """
    if count == len(passes) == 1:
        added = [*map(_ADDED, passes[0])]
        return tally(added, passes[0].values()) if _WHOLE.issuperset(map(type, added)) else None
    kinds = dict(zip(map(id, passes), passes, strict=True))
    outcomes = [outcome for each in kinds.values() for outcome in each]
    _, *columns = zip(*outcomes, strict=True)
    if not (reaches := _reaches(columns, len(passes))):
        return None
    width = stride = width_for(prod(map(sum, map(dict.values, passes))))
    size = prod([reach.stop - reach.start for reach in reaches])
    if size * width > _MOST_BITS:
        return None
    work.spend(4 + (len(outcomes) >> 2) + (len(passes) * size * width >> 12) + (size >> 3))
    shifts: Iterator[int] = repeat(0)  # Where each outcome lies, from where one that adds nothing does.
    zero = 0
    for column, reach in zip(columns[::-1], reaches[::-1], strict=True):
        shifts = map(add, shifts, map(stride.__mul__, column))
        zero, stride = zero - reach.start // len(passes) * stride, stride * len(reach)
    sides = {}
    for key, each in kinds.items():
        going = stopping = 0
        for (outcome, weight), shift in zip(each.items(), shifts, strict=False):
            if outcome[0] == ():
                going += weight << shift + zero
            else:
                stopping += weight << shift + zero
        sides[key] = going, stopping, sum(each.values())
    rest = skipped = 1  # What the later passes add, and what they add if they never come.
    for each in reversed(passes):
        going, stopping, ways = sides[id(each)]
        rest, skipped = going * rest + stopping * skipped, skipped * ways << zero
    if count == 1:
        return unpack(rest, reaches[0].start, width)
    weights = unpacked_weights(rest, width)
    return dict(zip(compress(product(*reaches), weights), filter(None, weights), strict=True))
