"""A short cut for a few passes that carry nothing on, and only add up whole numbers until one of them stops.

Several totals are the digits of one number, so that all of them are a single packed distribution.
"""

from collections.abc import Iterator, Sequence
from itertools import compress, product, repeat
from math import prod
from operator import add, itemgetter

from ruledsl.odds.packing import unpack, unpacked_weights, width_for
from ruledsl.odds.weights import tally
from ruledsl.odds.work import Weights, Work

_MOST_BITS = 100_000  # With more, a chain is quicker.
_WHOLE = {int, bool}
_ADDED = itemgetter(1)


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
    reaches = []
    for column in columns:
        if not _WHOLE.issuperset(map(type, column)):
            return None
        reaches.append(range(min(0, min(column)) * len(passes), max(0, max(column)) * len(passes) + 1))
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
