"""Arithmetic on distributions: tallies, mixtures and sums.

A distribution over whole numbers is a polynomial, and adding independent values multiplies their polynomials. Packed
into one big `int`, with `width` bits for each weight, that product is a single multiplication that runs in C.
"""

import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, starmap
from math import gcd, lcm, prod
from sys import byteorder

from ruledsl.odds.graph import Value, Weights, Work

# Values and their weights, side by side. A value may be there more than once.
Part = tuple[Sequence[Value], Sequence[int]]
# A sum of more terms than this is searched for terms with the same distribution.
_MANY = 8


def tally(values: Iterable[Value], weights: Iterable[int]) -> Weights:
    merged: Weights = {}
    for value, weight in zip(values, weights, strict=False):
        if value in merged:
            merged[value] += weight
        else:
            merged[value] = weight
    return merged


def reduced(weights: Weights) -> Weights:
    common = gcd(*weights.values())
    return weights if common == 1 else {value: weight // common for value, weight in weights.items()}


def to_common_total(parts: Sequence[Weights]) -> tuple[list[Weights], int]:
    totals = [sum(part.values()) for part in parts]
    common = lcm(*totals)
    scaled = [
        part if total == common else {value: weight * (common // total) for value, weight in part.items()}
        for part, total in zip(parts, totals, strict=True)
    ]
    return scaled, common


def mixture(parts: Sequence[Weights], shares: Sequence[int]) -> Weights:
    scaled, _ = to_common_total(parts)
    weights = [weight * share for part, share in zip(scaled, shares, strict=True) for weight in part.values()]
    return tally(chain.from_iterable(scaled), weights)


def extreme(a: Weights, b: Weights, highest: bool) -> Weights:
    """The distribution of the greater, or the lesser, of two independent values."""
    weights: Weights = {}
    a_so_far = b_so_far = before = 0
    for value in sorted({*a, *b}, reverse=not highest):
        a_so_far += a.get(value, 0)
        b_so_far += b.get(value, 0)
        if (both := a_so_far * b_so_far) > before:
            weights[value], before = both - before, both
    return weights


def packable(values: Iterable[Value]) -> bool:
    """Whether these are whole numbers that lie close enough together to be worth packing."""
    distinct = set(values)
    return set(map(type, distinct)) <= {int, bool} and max(distinct) - min(distinct) <= _widest(len(distinct))


def _widest(count: int) -> int:
    return 64 + 16 * count


def width_for(total: int) -> int:
    return max(64, -(-total.bit_length() // 8) * 8)


def pack(part: Part, low: int, width: int) -> int:
    values, weights = part
    if len(values) < 32:
        return sum([weight << (value - low) * width for value, weight in zip(values, weights, strict=False)])
    merged, size = tally(values, weights), width // 8
    return int.from_bytes(
        b"".join([merged.get(v, 0).to_bytes(size, "little") for v in range(low, max(merged) + 1)]), "little"
    )


def unpack(packed: int, low: int, width: int) -> Weights:
    size = width // 8
    data = packed.to_bytes(-(-packed.bit_length() // width) * size, "little")
    if size == 8 and byteorder == "little":
        weights: Iterable[int] = memoryview(data).cast("Q")
    else:
        weights = [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]
    return {value: weight for value, weight in enumerate(weights, low) if weight}


def product_steps(larger_bits: int, smaller_bits: int) -> int:
    """About how many microseconds Python takes to multiply two big ints."""
    return int((larger_bits // 30) * (smaller_bits // 30 + 1) ** 0.585) // 120


def as_part(weights: Weights) -> Part:
    return [*weights], [*weights.values()]


def add_independent(parts: Sequence[Part], work: Work) -> Weights:
    """The distribution of the sum of independent values."""
    if not {*map(type, chain.from_iterable([values for values, _ in parts]))} <= {int, bool}:
        return _add_sparse(parts, work)
    if len(parts) > _MANY:
        parts = _with_repeats_added(parts, work)
    low = size = 0
    ways = 1
    lows = []
    for values, weights in parts:
        least = min(values)
        lows.append(least)
        span = max(values) - least
        if span > _widest(len(values)):
            return _add_sparse(parts, work)
        low, size, ways = low + least, size + span, ways * sum(weights)
    if len(parts) == 1:
        return tally(map(int, parts[0][0]), parts[0][1])
    width = width_for(ways)
    work.limits.require("states", size)
    work.spend(size + product_steps(size * width, size * width // 2))
    packed = [pack(part, least, width) for part, least in zip(parts, lows, strict=True)]
    while len(packed) > 8:  # Neighbours first, so that the big multiplications are between equals.
        packed = [prod(packed[start : start + 2]) for start in range(0, len(packed), 2)]
    return unpack(prod(packed), low, width)


def _with_repeats_added(parts: Sequence[Part], work: Work) -> list[Part]:
    counts = Counter((tuple(values), tuple(weights)) for values, weights in parts)
    return [as_part(add_copies(tally(*part), count, work)) if count > 1 else part for part, count in counts.items()]


def add_copies(part: Weights, times: int, work: Work) -> Weights:
    """The distribution of the sum of some independent values that all have the same one."""
    if times == 1 and type(next(iter(part))) is int:
        return part
    if not packable(part):
        return _add_sparse([as_part(part)] * times, work)
    part = reduced(part)
    low, width = min(part), width_for(sum(part.values()) ** times)
    size = (max(part) - low) * times
    work.limits.require("states", size)
    by_squaring = size + product_steps(size * width, size * width // 2)
    by_recurrence = size * (len(part) + 2) * (1000 + width) // 5000
    work.spend(min(by_squaring, by_recurrence))
    if by_recurrence < by_squaring and size > 100:
        return _power(part, times)
    return unpack(pack(as_part(part), low, width) ** times, low * times, width)


def _power(part: Weights, times: int) -> Weights:
    """J. C. P. Miller's recurrence for the powers of a polynomial, which never multiplies two big numbers."""
    low = min(part)
    span = max(part) - low
    first = part[low]
    terms = sorted((value - low, weight) for value, weight in part.items() if value != low)
    powers = [first**times] + [0] * (span * times + span)  # The zeros past the end stand for negative places too.
    for place in range(1, span * times + 1):
        total = sum([(step * (times + 1) - place) * weight * powers[place - step] for step, weight in terms])
        powers[place] = total // (place * first)
    return {value: weight for value, weight in enumerate(powers, low * times) if weight}


def _add_sparse(parts: Sequence[Part], work: Work) -> Weights:
    total: Weights = {0: 1}
    for part in starmap(tally, parts):
        work.spend(len(total) * len(part) * (4 + next(iter(total.values())).bit_length() // 2000))
        values = work.over(
            operator.add, [[a for a in total for _ in part], [*part] * len(total)], len(total) * len(part)
        )
        total = tally(values, (a * b for a in total.values() for b in part.values()))
        work.limits.require("states", len(total))
    return total
