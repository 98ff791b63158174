"""Spans of numbers or distances, such as `4-10`, `21+` and `up to 6 m`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from contextlib import suppress
from math import inf
from operator import itemgetter
from typing import NamedTuple

from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.values.numbers import Number, bad_value
from ruledsl.values.types import NUMBER, DistanceType, Type, Value
from ruledsl.values.units import find_unit

_SPAN = regex(
    r"""(?:up\ to|within|<=|≤)(?P<most>.+) | (?:>=|≥)(?P<least>.+)
      | (?P<low>[-+—]?[^-+—]+?)
        (?: (?:[-—]|\.\.|\ to\ )(?P<high>.+) | (?P<more>\+|\ or\ more) | (?P<less>\ or\ less) )?""",
    re.VERBOSE,
)
_OVER = regex(r"^(?:over|beyond|past|more than|>(?!=))", re.IGNORECASE)
_TOP_OF_A_D100 = regex("(?<![0-9])9[0-9](?![0-9])|-00$")
_HIGH = itemgetter(1)
_UNIT = regex(r"""(?<=[0-9¼½¾+]) ?(?!to\b|or\b)([^\W\d_¼½¾]+\.?|['"])""")


class Interval(NamedTuple):
    """The numbers from `low` to `high`, both included. An open end is infinite.

    Where 5-12 follows 0-4 in a row of bands, it also takes what lies between them: its `reach` below `low` is 1.
    """

    low: Number | float
    high: Number | float
    reach: Number = 0

    def covers(self, number: Number) -> bool:
        return number <= self.high and (number >= self.low or number > self.low - self.reach)


class SpanType(Type):
    """`ends` is the type of a span's two ends: a number or a distance."""

    kind = "span"

    def __init__(self, ends: Type = NUMBER) -> None:
        self.ends = ends
        self.noun = "a span, like 4-10 or 21+" if ends.kind == "number" else "a span of distances, like 4-10 m"

    def parse(self, text: str, limits: Limits) -> Value:
        words, unit = text.lower(), ""
        if self.ends.kind == "distance" and (named := _UNIT.findall(words[:200])):  # `50+ m` is `50 m+`.
            words, unit = re.sub(r"\+ ?[^\d\s]+$", "+", words), named[-1]
        found = _SPAN.fullmatch(words) if len(text) < 200 else None
        parts = found.groupdict() if found else {"low": text}
        try:
            low = self._end(parts["low"] or parts["most"] or parts["least"], unit, limits)
            high = self._end(parts["high"], unit, limits) if parts.get("high") else low
        except RuleError as error:
            raise (bad_value(text, self.noun) if error.code == "bad-value" else error) from None
        if parts.get("high") and parts["high"].strip() == "00" and self.ends is NUMBER and low > 0:
            high = 100  # As on a d100.
        if high < low:
            raise bad_value(text, "a span", "put the lower number first")
        is_least, is_most = parts.get("more") or parts.get("least"), parts.get("less") or parts.get("most")
        return Interval(-inf if is_most else low, inf if is_least else high)

    def band(self, name: str, limits: Limits) -> Interval:
        """The span of a key or a heading. Among distances, that may be `over 50 m`."""
        span: Interval = self.parse(_OVER.sub("≥", name) if self.ends.kind == "distance" else name, limits)
        return span

    @property
    def step(self) -> Number:
        """The smallest gap that a book prints between two spans: 1, or one of their unit."""
        return self.ends.units[self.ends.unit] if isinstance(self.ends, DistanceType) else 1

    def _end(self, text: str, unit: str, limits: Limits) -> Value:
        """In `7-12 m`, the one unit stands for both ends."""
        return self.ends.parse(text.strip() + (unit if unit and not _UNIT.search(text) else ""), limits)

    def show(self, value: Value) -> str:
        low, high, _ = value
        if high == inf or low == -inf:
            return f"{self.ends.show(low)}+" if high == inf else f"{self.ends.show(high)} or less"
        return self.ends.show(low) if low == high else f"{self.ends.show(low).partition(' ')[0]}-{self.ends.show(high)}"


SPAN = SpanType()


class Intervals:
    """Finds a thing by a number inside its interval. Intervals may share an end, which belongs to the lower one."""

    def __init__(self, kind: SpanType = SPAN) -> None:
        self.kind = kind
        self.intervals: list[Interval] = []
        self.things: list[Value] = []

    def overlapping(self, interval: Interval) -> Interval | None:
        place = bisect_right(self.intervals, (interval.high, inf)) - 1
        return self.intervals[place] if place >= 0 and self.intervals[place].high >= interval.low else None

    def add(self, interval: Interval, thing: Value) -> None:
        place = bisect_right(self.intervals, interval)
        self.intervals.insert(place, interval)
        self.things.insert(place, thing)

    def add_hundred(self, thing: Value) -> None:
        """The thing is keyed 00. Where the other keys stop at 99, it is also for the 100 that a d100 gives."""
        if self.intervals[-1].high == 99:
            self.add(Interval(100, 100), thing)

    def find(self, number: Number | float) -> Value:
        place = bisect_left(self.intervals, number, key=_HIGH)
        return self.things[place] if place < len(self.things) and self.intervals[place].low <= number else None


def counts_to_hundred(texts: Iterable[str]) -> bool:
    """Whether a lone 00 among these spans is a d100's hundred: one of them is near the top, and none starts at 00."""
    others = [text.replace(" ", "") for text in texts]
    return any(map(_TOP_OF_A_D100.search, others)) and not any(text.startswith("00-") for text in others)


def distance_spans(texts: Iterable[str], units: Mapping[str, Number]) -> SpanType | None:
    """The type of some spans, if they name a unit of distance."""
    for text in texts:
        for word in _UNIT.findall(text[:200].lower()):
            with suppress(RuleError):
                return SpanType(DistanceType(units, find_unit(word, units), declared=False))
    return None


def bands(kind: SpanType, named: Mapping[str, Value], limits: Limits) -> Intervals:
    """Finds things by the spans that their names give.

    Distances have no gaps: each band starts where the one before it ends, so 6.5 m is in `7-12 m`.
    """
    is_gapless = kind.ends.kind == "distance"
    spans = {name: kind.band(name, limits) for name in named}
    index = Intervals(kind)
    before = None
    for name in sorted(spans, key=lambda name: (spans[name].high, spans[name].low)):
        low, high, _ = spans[name]
        if before is not None:
            end = spans[before].high
            if high == end or (-inf < low < end if is_gapless else low <= end):
                message = f"{before} and {name} cover some of the same {kind.ends.kind}s"
                raise RuleError("overlap", message, hint="change one of them, so that each has its own")
            low = end if is_gapless else low
        elif is_gapless and low == high:
            low = -inf
        index.add(Interval(low, high), named[name])
        before = name
    if [*named][-1:] == ["00"] and not is_gapless:
        index.add_hundred(named["00"])
    return index
