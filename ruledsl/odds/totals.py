"""Short cuts for passes that carry nothing on, and only add up whole numbers until one of them stops."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import prod
from operator import itemgetter
from typing import NamedTuple

from ruledsl.odds.digits import Digits
from ruledsl.odds.packing import packable, unpack, width_for
from ruledsl.odds.weights import can_fail, compound, tally
from ruledsl.odds.work import Weights, Work
from ruledsl.values.types import Value

_MOST_BITS = 100_000  # With more, a chain is quicker.
_MOST_TOTALS = 20_000
_WHOLE = {int, bool}
_ADDED = itemgetter(1)


def _digits_for(columns: Sequence[Sequence[Value]], passes: int) -> Digits | None:
    """For the totals of up to so many passes, if all that they add is whole."""
    if not _WHOLE.issuperset(map(type, chain(*columns))):
        return None
    return Digits([range(min(0, *column) * passes, max(0, *column) * passes + 1) for column in columns])


def totals_of_alike(work: Work, loop: int, counts: Weights, one_pass: Weights) -> Weights | None:
    """For passes that all add the same lists, where their number is a matter of chance. None if they do not suit."""
    if can_fail(counts) or can_fail(one_pass):
        return None
    columns = [*zip(*one_pass, strict=True)]
    if not (digits := _digits_for(columns, max(counts))) or digits.size > _MOST_TOTALS:
        return None
    part = tally(digits.numbers(columns), one_pass.values())
    if not packable([0, *part]):
        return None
    work.spend(digits.size >> 3)
    work.note_passes(loop, max(counts))
    totals = compound(work, counts, part)
    return dict(zip(zip(*digits.columns(totals), strict=True), totals.values(), strict=True))


class Polynomials(NamedTuple):
    """One number for each outcome of a pass, with both its weight and what it adds. Those of several passes multiply.

    It is the weight, moved up by the outcome's `shifts`. One that adds nothing has a shift of `zero`.
    """

    shifts: Iterator[int]
    zero: int
    digits: Digits
    width: int


def as_polynomials(added: Sequence[Sequence[Value]], passes: Sequence[Weights]) -> Polynomials | None:
    """`added` has a column for each total, with an item for each outcome. None if they do not suit."""
    digits, width = _digits_for(added, len(passes)), width_for(prod(map(sum, map(dict.values, passes))))
    if not digits or digits.size * width > _MOST_BITS:
        return None
    zero = -digits.lowest // len(passes) * width
    return Polynomials(iter([number * width + zero for number in digits.numbers(added)]), zero, digits, width)


def totals_of(work: Work, passes: Sequence[Weights], count: int) -> Weights | None:
    """The weights of `count` totals, from each pass's of (() if it goes on, *what it adds). None if they do not suit.

    A single total is given bare, and several as a list.
    """
    if count == len(passes) == 1:
        added = [*map(_ADDED, passes[0])]
        return tally(added, passes[0].values()) if _WHOLE.issuperset(map(type, added)) else None
    kinds = dict(zip(map(id, passes), passes, strict=True))
    going_on, *columns = zip(*chain(*kinds.values()), strict=True)
    if not (polynomials := as_polynomials(columns, passes)):
        return None
    shifts, zero, digits, width = polynomials
    work.spend(4 + (len(going_on) >> 2) + (len(passes) * digits.size * width >> 12) + (digits.size >> 3))
    sides = {}
    for key, each in kinds.items():
        going = stopping = 0
        for (outcome, weight), shift in zip(each.items(), shifts, strict=False):
            if outcome[0] == ():
                going += weight << shift
            else:
                stopping += weight << shift
        sides[key] = going, stopping, sum(each.values())
    rest = skipped = 1  # What the later passes add, and what they add if they never come.
    for each in reversed(passes):
        going, stopping, ways = sides[id(each)]
        rest, skipped = going * rest + stopping * skipped, skipped * ways << zero
    return unpack(rest, digits.lowest, width) if count == 1 else dict(digits.unpacked(rest, width))
