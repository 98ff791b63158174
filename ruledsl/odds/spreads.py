"""What one pass of a chain adds to the sum that rides in its weights. States with the same dice share a spread."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from math import gcd, lcm

from ruledsl.odds.packing import factors
from ruledsl.odds.weights import reduced, tally
from ruledsl.odds.work import Weights, Work


class Spread:
    """For each way that a pass can go, a part: the weights of what it adds, out of `total`.

    Once packed, its `terms` are a part's place, an offset and a factor, and the `longest` factor has so many bits.
    """

    __slots__ = ("_merged", "longest", "parts", "terms", "total")

    def __init__(self, parts: Sequence[Weights], total: int) -> None:
        self.parts = parts
        self.total = total
        self._merged: dict[tuple[int, ...], Spread] = {}

    def merged(self, work: Work, places: tuple[int, ...]) -> "Spread":
        """With each part moved to one of fewer `places`."""
        if places not in self._merged:
            work.spend(sum(map(len, self.parts)) >> 1)
            parts: list[Weights] = [{} for _ in range(max(places) + 1)]
            for place, part in zip(places, self.parts, strict=True):
                for value, weight in part.items():
                    parts[place][value] = parts[place].get(value, 0) + weight
            self._merged[places] = Spread(parts, self.total)
        return self._merged[places]

    def reduce(self) -> None:
        common = gcd(self.total, *[weight for part in self.parts for weight in part.values()])
        if common > 1:
            self.parts = [{value: weight // common for value, weight in part.items()} for part in self.parts]
            self.total //= common

    def pack(self, width: int) -> None:
        self.terms = [(place, *each) for place, part in enumerate(self.parts) for each in factors(part, width)]
        self.longest = max([factor for _, _, factor in self.terms]).bit_length()


def count_in_units(spreads: Collection[Spread]) -> Weights | None:
    """If every pass adds either nothing or one and the same roll, this gives that roll, and the spreads count it."""
    unit: Weights | None = None
    for spread in spreads:
        for part in spread.parts:
            if len(part) > 1 or 0 not in part:
                some = reduced({value: weight for value, weight in part.items() if value})
                if len(some) == 1 or some != (unit or some):
                    return None
                unit = some
    for spread in spreads if unit else ():
        spread.parts = [tally([1 if value else 0 for value in part], part.values()) for part in spread.parts]
    return unit


def make_whole(spreads: Collection[Spread]) -> int:
    """Multiplies all that is added by the least number that makes it whole, and returns that number."""
    fractions = [value for spread in spreads for part in spread.parts for value in part if type(value) is Fraction]
    times = lcm(*{value.denominator for value in fractions})
    for spread in spreads if fractions else ():
        spread.parts = [{int(value * times): weight for value, weight in part.items()} for part in spread.parts]
    return times
