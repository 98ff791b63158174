"""The odds of how long a fight takes."""

from bisect import bisect_left
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import ceil
from operator import mul
from typing import Any

from ruledsl.api.distribution import Distribution, decimal, percent
from ruledsl.odds.work import Weights
from ruledsl.values.types import NUMBER

_BAR = 30
_MOST_ROWS = 25
_SHOWN = Fraction(995, 1000)


class Lengths(Distribution):
    """Maps each number of rounds to its chance. What those fall short of 1 is the chance that it `never` ends.

    The `mean` is that of the fights that do end. The `median` is None unless half of all fights end.
    """

    def __init__(self, weights: Weights, total: int, cut_off: Fraction) -> None:
        super().__init__("rounds", NUMBER, weights, cut_off)
        self._ending = self._total
        self._total = total
        self.never = 1 - Fraction(self._ending, total)

    @cached_property
    def mean(self) -> Fraction | None:
        return Fraction(sum(map(mul, self._weights, self._weights.values())), self._ending) if self._ending else None

    @cached_property
    def _by_round(self) -> list[int]:
        return [*accumulate(self._weights.get(count, 0) for count in range(max(self._weights, default=0) + 1))]

    def by(self, rounds: int) -> Fraction:
        """The chance that it is over after so many rounds."""
        return Fraction(self._by_round[min(rounds, len(self._by_round) - 1)] if rounds >= 0 else 0, self._total)

    @property
    def median(self) -> int | None:
        return bisect_left(self._by_round, -(-self._total // 2)) if 2 * self._ending >= self._total else None

    @property
    def last_likely(self) -> int:
        """The round by which nearly all the fights that end have ended."""
        return bisect_left(self._by_round, self._ending * _SHOWN)

    def to_json(self) -> dict[str, Any]:
        document = super().to_json()
        for outcome in document["outcomes"]:
            outcome["by_then"] = float(self.by(outcome["value"]))
        return document | {"median": self.median}

    def summary(self) -> str:
        if self.mean is None:
            return "never"
        if len(self._weights) == 1 and not self.never:
            return f"always {self.mean}"
        median = "" if self.median is None else f", median {self.median}"
        return f"mean {decimal(self.mean)}{' if it ends' if self.never else ''}{median}"

    def table(self) -> list[str]:
        """The chance of each round and by each round. Many rounds are gathered into equal spans."""
        if len(self._weights) + bool(self.never) < 2:
            return []
        ends = round_numbers([self])
        starts = [min(self._weights), *(end + 1 for end in ends)]
        rows = [
            (f"{start} to {end}" if start < end else f"{end}", self.by(end) - self.by(start - 1), percent(self.by(end)))
            for start, end in zip(starts, ends, strict=False)
        ]
        rest = [(f"over {ends[-1]}", 1 - self.never - self.by(ends[-1]), ""), ("never", self.never, "")]
        rows += [row for row in rest if row[1]]
        width, tallest = max(6, *(len(text) for text, _, _ in rows)), max(chance for _, chance, _ in rows)
        lines = [
            f"  {text:>{width}}  {percent(chance):>6}  {by_then:>7}  {'#' * round(_BAR * chance / tallest)}".rstrip()
            for text, chance, by_then in rows
        ]
        return [f"  {'rounds':>{width}}  chance  by then", *lines]

    def __str__(self) -> str:
        return "\n".join([f"{self.name}: {self.summary()}", *self.table()])

    __repr__ = __str__


def round_numbers(every: Iterable[Lengths]) -> list[int]:
    """A few evenly spaced rounds, which take in nearly all the fights that end."""
    spans = [(min(each._weights), each.last_likely) for each in every if each._weights]
    if not spans:
        return []
    first, last = min(first for first, _ in spans), max(last for _, last in spans)
    strides = (size * 10**power for power in range(9) for size in (1, 2, 5))
    stride = next(stride for stride in strides if stride * _MOST_ROWS > last - first)
    return [step * stride for step in range(ceil(first / stride), ceil(last / stride) + 1)]
