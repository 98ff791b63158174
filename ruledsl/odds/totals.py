"""A short cut for a few passes that carry nothing on, and only add up whole numbers until one of them stops.

Several totals are the digits of one number, so that all of them are a single packed distribution.
"""

from collections.abc import Sequence
from math import prod

from ruledsl.odds.packing import unpack, width_for
from ruledsl.odds.work import Weights, Work

_MOST_BITS = 100_000  # With more, a chain is quicker.
_WHOLE = {int, bool}


def totals_of(work: Work, passes: Sequence[Weights], count: int) -> Weights | None:
    """The weights of `count` totals, from each pass's of (() if it goes on, *what it adds). None if they do not suit.

    A single total is given bare, and several as a list.
    """
    kinds = {id(each): each for each in passes}
    lows, strides, size = [], [], 1
    for place in range(1, count + 1):
        added = {outcome[place] for each in kinds.values() for outcome in each}
        if not {*map(type, added)} <= _WHOLE:
            return None
        lows.append(low := min(0, *added))
        strides.append(size)
        size *= (max(0, *added) - low) * len(passes) + 1
    ways = {key: sum(each.values()) for key, each in kinds.items()}
    width = width_for(prod([ways[id(each)] for each in passes]))
    if size * width > _MOST_BITS:
        return None
    work.spend(4 + sum(map(len, kinds.values())) + (len(passes) * size * width >> 12) + (size >> 2))
    zero = -sum(map(int.__mul__, lows, strides)) * width  # Where a pass that adds nothing lies.
    sides = {key: _packed_sides(each, [stride * width for stride in strides], zero) for key, each in kinds.items()}
    rest = skipped = 1  # What the later passes add, and what they add if they never come.
    for each in reversed(passes):
        going, stopping = sides[id(each)]
        rest, skipped = going * rest + stopping * skipped, skipped * ways[id(each)] << zero
    if count == 1:
        return unpack(rest, lows[0] * len(passes), width)
    weights = unpack(rest, 0, width)
    digits = zip(lows, strides, [*strides[1:], size], strict=True)
    columns = [[each % top // stride + low * len(passes) for each in weights] for low, stride, top in digits]
    return dict(zip(zip(*columns, strict=True), weights.values(), strict=True))


def _packed_sides(one_pass: Weights, shifts: Sequence[int], zero: int) -> tuple[int, int]:
    """What a pass adds when it goes on, and when it stops."""
    going = stopping = 0
    for (after, *added), weight in one_pass.items():
        packed = weight << sum(map(int.__mul__, shifts, added), zero)
        if after == ():
            going += packed
        else:
            stopping += packed
    return going, stopping
