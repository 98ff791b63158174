"""Arithmetic on distributions: mixtures, sums and extremes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial, reduce
from itertools import chain, repeat
from math import gcd, lcm, prod
from operator import mul

from ruledsl.compiler.failures import Failed
from ruledsl.odds.packing import WHOLE, factors, multiplied, pack, packable, product_steps, unpack, width_for
from ruledsl.odds.work import Weights, Work
from ruledsl.values.numbers import divide
from ruledsl.values.types import Value

ZERO: Weights = {0: 1}
_FEW_PAIRS = 50  # So few are quicker to add one by one than to pack.
_VERY_FEW_PAIRS = 16  # And so few are quicker to add than to look for.
_FEW_PARTS = 12
_SMALL_SUM = 300
_SMALL_DENOMINATOR = 100  # Halves, percentages and the like are added as whole numbers.


def tally(values: Iterable[Value], weights: Iterable[int]) -> Weights:
    merged: Weights = {}
    for value, weight in zip(values, weights, strict=False):
        merged[value] = merged[value] + weight if value in merged else weight
    return merged


def reduced(weights: Weights) -> Weights:
    common = gcd(*weights.values())
    return weights if common == 1 else {value: weight // common for value, weight in weights.items()}


def mix(work: Work, parts: Sequence[Weights], shares: Iterable[int], certain: Weights | None = None) -> Weights:
    """One of the parts, each as likely as its share. There may also be `certain` values, each with its own share."""
    if not parts:
        return certain or {}
    if len(parts) > 3:
        by_identity = dict(zip(map(id, parts), parts, strict=True))
        if len(by_identity) < len(parts):
            parts, shares = [*by_identity.values()], tally(map(id, parts), shares).values()
    if len(parts) == 1:
        if not certain:
            return parts[0]
        totals = [common := sum(parts[0].values())]
    else:
        common = lcm(*(totals := [*map(sum, map(dict.values, parts))]))
    merged: Weights = {}
    size = sum(map(len, parts))
    work.spend(2 + (size * (1000 + common.bit_length()) >> 12))
    for value, share in certain.items() if certain else ():
        merged[value] = share * common
    for part, total, share in zip(parts, totals, shares):  # noqa: B905
        share *= common // total
        if len(part) > len(merged) + _FEW_PARTS:  # It is quicker to take a part whole than to add it in.
            part, merged, share = merged, dict(zip(part, map(mul, part.values(), repeat(share)), strict=True)), 1
        for value, weight in part.items():
            merged[value] = merged[value] + weight * share if value in merged else weight * share
    if size > _FEW_PAIRS:
        work.hold(merged)
    return merged


def extreme(work: Work, highest: bool, a: Weights, b: Weights) -> Weights:
    """The greater, or the lesser, of two independent values."""
    work.spend(len(a) + len(b) >> 1)
    weights: Weights = {}
    a_so_far = b_so_far = before = 0
    for value in sorted({*a, *b}, reverse=not highest):
        a_so_far += a.get(value, 0)
        b_so_far += b.get(value, 0)
        if (both := a_so_far * b_so_far) > before:
            weights[value], before = both - before, both
    return weights


# ---- Sums of independent values ----


def add_all(work: Work, parts: Sequence[Weights]) -> Weights:
    if len(parts) < 2:
        return parts[0] if parts else ZERO
    if len(parts) <= _FEW_PARTS:
        pairs = prod(map(len, parts))
        if pairs <= _VERY_FEW_PAIRS:
            work.spend(len(parts))
            return reduce(_add_pairs, parts)
        if sum(map(len, parts)) <= _SMALL_SUM and (small := work.recalled(_add_small, *parts)):
            return small
    if len(parts) > 4:
        certain = sum([value for part in parts if len(part) == 1 for value in part])
        parts = [part for part in parts if len(part) > 1]
        counts, by_identity = Counter(map(id, parts)), dict(zip(map(id, parts), parts, strict=True))
        parts = [add_copies(work, by_identity[identity], count) for identity, count in counts.items()]
        parts += [{certain: 1}] if certain != 0 or not parts else []
    while len(parts) > 4:  # Neighbours first, so that the big multiplications are between equals.
        parts = [add_all(work, parts[start : start + 2]) for start in range(0, len(parts), 2)]
    return reduce(partial(work.recalled, _add), parts)


def _add_small(work: Work, *parts: Weights) -> Weights:
    """All at once, if there are few pairs or the weights of the sum fit in machine words. Otherwise it is empty."""
    if prod(map(len, parts)) <= _FEW_PAIRS:
        work.spend(4 + len(parts))
        return reduce(_add_pairs, parts)
    width = width_for(prod(map(sum, map(dict.values, parts))))
    if width > 64 or not WHOLE.issuperset(map(type, chain(*parts))):
        return {}
    lows = [*map(min, parts)]
    size = sum(map(max, parts)) - sum(lows)
    if size > _SMALL_SUM:
        return {}
    work.spend(2 * len(parts) + (size >> 2))
    return unpack(prod(map(pack, parts, lows, repeat(width))), sum(lows), width)


def _add(work: Work, a: Weights, b: Weights) -> Weights:
    if len(b) == 1 and 0 in b:
        return a
    if len(a) * len(b) > _FEW_PAIRS and min(len(a), len(b)) > 2:
        if packable(a) and packable(b):
            return _add_packed(work, a, b)
        bottoms = {value.denominator for value in chain(a, b)}
        if 1 < max(bottoms) <= _SMALL_DENOMINATOR:
            parts = lcm(*bottoms)
            work.spend(3 * (len(a) + len(b)))
            wholes = ({int(value * parts): weight for value, weight in each.items()} for each in (a, b))
            return {divide(value, parts): weight for value, weight in _add(work, *wholes).items()}
    return _add_many_pairs(work, a, b)


def _add_many_pairs(work: Work, a: Weights, b: Weights) -> Weights:
    work.visit(0 if type(next(iter(b))) is int else 30, a, b)
    work.hold(sums := _add_pairs(a, b, work.limits.states))
    return sums


def _add_pairs(a: Weights, b: Weights, most: int = _FEW_PAIRS) -> Weights:
    """It gives up once it has more than the `most` sums."""
    sums: Weights = {}
    pairs = b.items()
    for x, p in a.items():
        for y, q in pairs:
            total = x + y
            sums[total] = sums[total] + p * q if total in sums else p * q
        if len(sums) > most:
            break
    return sums


def _add_packed(work: Work, a: Weights, b: Weights) -> Weights:
    width = width_for(sum(a.values()) * sum(b.values()))
    sizes = max(a) - min(a) + 1, max(b) - min(b) + 1
    _pay_for_packing(work, sum(sizes), width, product_steps(max(sizes) * width, min(sizes) * width))
    return multiplied(a, b, width)


def _pay_for_packing(work: Work, size: int, width: int, steps: int) -> None:
    work.make_room(size * (1 + (width >> 12)))
    work.spend(4 + (size >> 1) + steps)


def add_copies(work: Work, part: Weights, times: int) -> Weights:
    """The sum of some values that all have the same distribution."""
    if times < 2 or len(part) == 1:
        return part if times == 1 else {next(iter(part)) * times: 1}
    if len(part) == 2:
        return _binomial(work, reduced(part), times)
    if not packable(part):
        half = add_copies(work, part, times // 2)
        return add_all(work, [half, half, *[part] * (times % 2)])
    part = reduced(part)
    low, total = min(part), sum(part.values())
    size = (max(part) - low) * times
    work.make_room(size * (1 + (total.bit_length() * times >> 12)))
    width = width_for(total**times)
    by_squaring = product_steps(size * width, size * width // 2)
    by_recurrence = size * (len(part) + 2) * (1000 + width) // 5000
    _pay_for_packing(work, size, width, min(by_squaring, by_recurrence))
    if by_recurrence < by_squaring:
        return _power(part, times)
    return unpack(pack(part, low, width) ** times, low * times, width)


def _binomial(work: Work, part: Weights, times: int) -> Weights:
    (one, one_ways), (other, other_ways) = part.items()
    bits = (one_ways + other_ways).bit_length()
    work.make_room(times * (1 + (bits * times >> 12)))
    work.spend(2 + (times * (1 + (bits * times * (1 + (bits >> 5)) >> 10)) >> 1))
    weights, value, weight, step = {}, one * times, one_ways**times, other - one
    for others in range(1, times + 2):
        weights[value] = weight
        value, weight = value + step, weight * ((times + 1 - others) * other_ways) // (others * one_ways)
    return weights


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


def compound(work: Work, counts: Weights, part: Weights) -> Weights:
    """The sum of values that all have the same distribution, where their number is a matter of chance too."""
    most = max(counts)
    if len(counts) == 1:
        return add_copies(work, part, most)
    if len(counts) * 4 <= most or most == 1 or not packable([0, *part]):
        return mix(work, [add_copies(work, part, count) for count in counts], counts.values())
    return work.recalled(_compound, counts, part)


def _compound(work: Work, counts: Weights, part: Weights) -> Weights:
    most, part = max(counts), reduced(part)
    low, total = min(0, *part), sum(part.values())
    size = (max(0, *part) - low) * most
    work.make_room(size * (1 + (total.bit_length() * most >> 12)))
    shares = reduced({count: weight * total ** (most - count) for count, weight in counts.items()})
    width = width_for(sum([share * total**count for count, share in shares.items()]))
    terms = sorted([(factor, (offset - low) * width) for offset, factor in factors(part, width)])
    each = sum(product_steps(size * width // 2, factor.bit_length()) + (size * width >> 14) for factor, _ in terms)
    _pay_for_packing(work, size, width, most * (1 + each))
    packed = shares[most]
    for count in reversed(range(most)):  # Horner's rule.
        before, packed = packed, shares.get(count, 0) << -low * width * (most - count)
        multiple, last = before, 1
        for factor, shift in terms:  # Dice have many equal weights, which need only one multiplication.
            if factor != last:
                multiple, last = before * factor, factor
            packed += multiple << shift
    return unpack(packed, low * most, width)


def can_fail(weights: Weights) -> bool:
    return Failed in map(type, weights)


def add_in_order(work: Work, parts: Sequence[Weights]) -> Weights:
    """`add_all` for parts that may fail. The first that does is the one that counts."""
    if Failed not in map(type, chain(*parts)):
        return add_all(work, parts)
    failures: Weights = {}
    working, ways, rest = [], 1, prod([sum(part.values()) for part in parts])
    work.spend(sum(map(len, parts)) * (1 + (rest.bit_length() >> 9)))
    for part in parts:
        rest //= sum(part.values())
        for value, weight in part.items():
            if type(value) is Failed:
                failures[value] = failures.get(value, 0) + ways * weight * rest
        working.append({value: weight for value, weight in part.items() if type(value) is not Failed})
        ways *= sum(working[-1].values())
        if not ways:
            return failures
    return mix(work, [failures, add_all(work, working)], [sum(failures.values()), ways])
