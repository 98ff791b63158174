"""A distribution over whole numbers is a polynomial, and adding independent values multiplies their polynomials.

Packed into one big `int`, with `width` bits for each weight, that product is a single multiplication that runs in C.
"""

from collections.abc import Collection
from sys import byteorder

from ruledsl.odds.work import Weights
from ruledsl.values.types import Value

_WHOLE = {int}
# With more bits to a weight than this, a packed factor is nearly all zeros, and is quicker to take term by term.
_WIDE = 120


def packable(values: Collection[Value]) -> bool:
    """Whether these are whole numbers that lie close enough together to be worth packing."""
    return {*map(type, values)} == _WHOLE and max(values) - min(values) <= 64 + 16 * len(values)


def width_for(total: int) -> int:
    return 64 if total >> 64 == 0 else (total.bit_length() + 7) & ~7


def pack(weights: Weights, low: int, width: int) -> int:
    if len(weights) < 24:
        return sum([weight << (value - low) * width for value, weight in weights.items()])
    size, get = width >> 3, weights.get
    data = b"".join([get(value, 0).to_bytes(size, "little") for value in range(low, max(weights) + 1)])
    return int.from_bytes(data, "little")


def unpack(packed: int, low: Value, width: int) -> Weights:
    size = width >> 3
    data = packed.to_bytes(-(-packed.bit_length() // width) * size, "little")
    if size == 8 and byteorder == "little":
        weights = memoryview(data).cast("Q").tolist()
    else:
        weights = [int.from_bytes(data[start : start + size], "little") for start in range(0, len(data), size)]
    return {low + place: weight for place, weight in enumerate(weights) if weight}


def factors(weights: Weights, width: int) -> list[tuple[Value, int]]:
    """Weights as offsets and packed factors to multiply by: all in one, or one for each value if that is quicker."""
    if len(weights) < 3 or (width > _WIDE and max(weights.values()) >> width // 4 == 0) or not packable(weights):
        return [*weights.items()]
    low = min(weights)
    return [(low, pack(weights, low, width))]


def product_steps(larger_bits: int, smaller_bits: int) -> int:
    """About how many microseconds Python takes to multiply two big ints."""
    return int((larger_bits // 30) * (smaller_bits // 30 + 1) ** 0.585) // 120
