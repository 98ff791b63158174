"""A distribution over whole numbers is a polynomial, and adding independent values multiplies their polynomials.

Packed into one big `int`, with `width` bits for each weight, that product is a single multiplication that runs in C.
"""

from collections.abc import Collection
from itertools import chain, count, repeat, starmap, zip_longest
from struct import iter_unpack
from sys import byteorder
from typing import Literal

from ruledsl.odds.work import Weights
from ruledsl.values.types import Value

WHOLE = {int}
_MACHINE_WORDS: dict[int, Literal["H", "I", "Q"]] = {2: "H", 4: "I", 8: "Q"}
# With more bits to a weight than this, a packed factor is nearly all zeros, and is quicker to take term by term.
_WIDE = 120
_LONG = 15_000  # In bits.


def packable(values: Collection[Value]) -> bool:
    """Whether these are whole numbers that lie close enough together to be worth packing."""
    return {*map(type, values)} == WHOLE and max(values) - min(values) <= 64 + 16 * len(values)


def width_for(total: int) -> int:
    bits = total.bit_length()
    return 16 if bits <= 16 else 32 if bits <= 32 else 64 if bits <= 64 else (bits + 7) & ~7


def pack(weights: Weights, low: int, width: int) -> int:
    if len(weights) * width < 2000:
        packed = 0
        for value, weight in weights.items():
            packed += weight << (value - low) * width
        return packed
    in_order = map(weights.get, range(max(weights), low - 1, -1), repeat(0))
    return int.from_bytes(b"".join(map(int.to_bytes, in_order, repeat(width >> 3))))


def unpacked_weights(packed: int, width: int) -> list[int]:
    size = width >> 3
    length = -(-packed.bit_length() // width) * size
    if size in _MACHINE_WORDS and byteorder == "little":
        return memoryview(packed.to_bytes(length, "little")).cast(_MACHINE_WORDS[size]).tolist()
    return [*starmap(int.from_bytes, iter_unpack(f"{size}s", packed.to_bytes(length)))][::-1]


def unpack(packed: int, low: Value, width: int) -> Weights:
    weights = unpacked_weights(packed, width)
    return {value: weight for value, weight in zip(count(low), weights) if weight}


def multiplied(a: Weights, b: Weights, width: int) -> Weights:
    """The sum of two independent values.

    A long product is found at both x and -x, from numbers half as long: Harvey's two-point Kronecker substitution.
    """
    lows = min(a), min(b)
    if min(len(a), len(b)) * width < _LONG:
        return unpack(pack(a, lows[0], width) * pack(b, lows[1], width), sum(lows), width)
    half, at_plus, at_minus = width >> 1, 1, 1
    for weights, low in zip((a, b), lows, strict=True):
        even, odd = (pack(_every_other(weights, start), 0, width) for start in (low, low + 1))
        at_plus, at_minus = at_plus * (even + (odd << half)), at_minus * (even - (odd << half))
    evens, odds = (at_plus + at_minus) >> 1, (at_plus - at_minus) >> half + 1
    in_order = chain.from_iterable(zip_longest(unpacked_weights(evens, width), unpacked_weights(odds, width)))
    return {value: weight for value, weight in zip(count(sum(lows)), in_order) if weight}


def _every_other(weights: Weights, start: int) -> Weights:
    return {value - start >> 1: weight for value, weight in weights.items() if not value - start & 1}


def factors(weights: Weights, width: int) -> list[tuple[Value, int]]:
    """Weights as offsets and packed factors to multiply by: all in one, or one for each value if that is quicker."""
    if len(weights) < 3 or (width > _WIDE and max(weights.values()) >> width // 4 == 0) or not packable(weights):
        return [*weights.items()]
    low = min(weights)
    return [(low, pack(weights, low, width))]


def product_steps(larger_bits: int, smaller_bits: int) -> int:
    """About how many microseconds Python takes to multiply two big ints."""
    return int((larger_bits // 30) * (smaller_bits // 30 + 1) ** 0.585) // 120
