"""The exact odds of one result."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from operator import mul
from typing import Any

from ruledsl.compiler.failures import ABSENT
from ruledsl.diagnostics import printable
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.odds.work import Weights
from ruledsl.terms.fitting import AMOUNTS
from ruledsl.values.numbers import Number, divide, show_fraction
from ruledsl.values.types import DistanceType, Type, Value, item_type, to_json

_BAR = 30
_ORDERED = ("number", "level", "distance")


def percent(chance: Fraction) -> str:
    """A chance to one decimal place. Only the impossible reads 0%, and only the certain 100%."""
    if chance.denominator == 1:
        return f"{chance * 100}%"
    text = f"{float(chance):.1%}"
    return {"0.0%": "<0.1%", "100.0%": ">99.9%"}.get(text, text)


def decimal(number: Fraction, places: int = 2) -> str:
    whole, rest = divmod(round(abs(number) * 10**places), 10**places)
    return f"{'-' if number < 0 else ''}{whole}.{rest:0{places}}"


class Distribution(Mapping[Value, Fraction]):
    """Maps each possible value, in order, to its chance. None stands for a `show` whose `if` did not hold.

    `kind` is "number", "yes/no", "level", "distance", "text", "row", "dice" or "list". `cut_off` is at most the chance
    that some die exploded more often than was followed; such a die counts as the least that it could still total.
    """

    def __init__(self, name: str, kind: Type, weights: Weights, cut_off: Fraction | int) -> None:
        self.name = name
        self.kind = kind.kind
        self.cut_off = cut_off
        self._type = kind
        self._weights = weights
        self._total = sum(weights.values())
        self._mean: Fraction | None = None

    @property
    def unit(self) -> str | None:
        return self._type.unit if isinstance(self._type, DistanceType) else None

    @property
    def is_ordered(self) -> bool:
        return self.kind in _ORDERED

    @property
    def is_ever_shown(self) -> bool:
        return len(self._weights) > 1 or ABSENT not in self._weights

    @property
    def mean(self) -> Fraction | None:
        """For yes/no, the chance of yes; for a distance, in its `unit`. None if the values are not amounts."""
        mean = self._mean
        if mean is None and self.kind in AMOUNTS:
            weights = self._weights if ABSENT not in self._weights else self._present()
            total = self._total * self._type.unit_size if self.kind == "distance" else self._total
            self._mean = mean = Fraction(sum(map(mul, weights, weights.values())), total)
        return mean

    @property
    def bare_mean(self) -> Number:
        """The mean as a formula has it."""
        return divide(sum(map(mul, self._weights, self._weights.values())), self._total)

    def _present(self) -> Weights:
        return {value: weight for value, weight in self._weights.items() if value is not ABSENT}

    @cached_property
    def _in_order(self) -> list[Value]:
        order = {name: place for place, name in enumerate(self._type.choices())}

        def by_name(value: Value) -> tuple[int, str]:
            return order.get(self._type.show(value), 0), self._type.show(value)

        present = sorted(self._present(), key=None if item_type(self._type).kind in _ORDERED else by_name)
        return [ABSENT, *present] if ABSENT in self._weights else present

    @cached_property
    def _chances(self) -> dict[Value, Fraction]:
        chances: dict[Value, Fraction] = {}
        for value in self._in_order:
            key = None if value is ABSENT else self._type.export(value)
            chance = Fraction(self._weights[value], self._total)
            chances[key] = chances[key] + chance if key in chances else chance
        return chances

    def __getitem__(self, value: Value) -> Fraction:
        return self._chances[value]

    def __iter__(self) -> Iterator[Value]:
        return iter(self._chances)

    def __len__(self) -> int:
        return len(self._chances)

    def chance(self, value: Value) -> Fraction:
        """The chance of exactly this value, which is 0 if it cannot come up."""
        return self.get(value, Fraction(0))

    def at_least(self, value: Value) -> Fraction:
        mark = self._type.read(value, DEFAULT_LIMITS)
        return Fraction(sum(weight for each, weight in self._present().items() if each >= mark), self._total)

    def rows(self) -> list[tuple[str, Fraction, Fraction | None]]:
        """Each value as text, with its chance and, if the values have an order, the chance of at least that."""
        rows = []
        remaining = self._total
        for value in self._in_order:
            at_least = Fraction(remaining, self._total) if self.is_ordered and value is not ABSENT else None
            text = "(not shown)" if value is ABSENT else self._type.show(value)
            rows.append((text, Fraction(self._weights[value], self._total), at_least))
            remaining -= self._weights[value]
        return rows

    def to_json(self) -> dict[str, Any]:
        return {
            "mean": None if self.mean is None else show_fraction(self.mean),
            "outcomes": [{"value": to_json(value), "p": show_fraction(chance)} for value, chance in self.items()],
            "cut_off": float(self.cut_off),
        }

    def summary(self) -> str:
        """The odds in a few words."""
        if len(self._weights) == 1:
            text = self.rows()[0][0]
            if self.kind == "number" and self.mean and ("/" in text or len(text) > 12) and self.mean.denominator > 1:
                about = f"about {decimal(self.mean, 3)}"
                text = f"{text} ({about})" if len(text) <= 24 and not self.cut_off else about
            return f"always {text}"
        if self.mean is None:
            return f"{len(self)} outcomes"
        exact = show_fraction(self.mean)
        rounded = (
            f"{percent(self.mean)} chance" if self.kind == "yes/no" else f"mean {decimal(self.mean)} {self.unit or ''}"
        )
        return rounded.rstrip() + (f" ({exact})" if len(exact) <= 24 and "/" in exact and not self.cut_off else "")

    def __str__(self) -> str:
        """The summary and a histogram. A long run of values is gathered into equal spans."""
        lines = [f"{self.name}: {self.summary()}"]
        if len(self._weights) > 1 and self.kind != "yes/no":
            rows = gathered(self.rows(), self.kind == "number" and all(type(value) is int for value in self))
            width = max(len(printable(text)) for text, _, _ in rows)
            tallest = max(chance for _, chance, _ in rows)
            lines.append(f"  {'':>{width}}  {'chance':>6}  {'at least' if self.is_ordered else ''}")
            for text, chance, at_least in rows:
                more = f"{percent(at_least) if at_least else '':>8}  " if self.is_ordered else ""
                lines.append(
                    f"  {printable(text):>{width}}  {percent(chance):>6}  {more}{'#' * round(_BAR * chance / tallest)}"
                )
        return "\n".join(printable(line.rstrip()) for line in lines)

    __repr__ = __str__


_Row = tuple[str, Fraction, Fraction | None]
_MOST_ROWS = 40


def gathered(rows: list[_Row], whole_numbers: bool) -> list[_Row]:
    """At most about `_MOST_ROWS` rows: a tail below 0.05% becomes one row, and the rest go in spans if need be."""
    if len(rows) <= _MOST_ROWS // 2 or not whole_numbers:
        return rows
    tail = next((place for place, row in enumerate(rows) if row[2] and row[2] < Fraction(1, 2000)), len(rows))
    body = rows[:tail]
    low = int(body[0][0])
    spread = (int(body[-1][0]) - low) // _MOST_ROWS + 1
    stride = next(
        size * 10**power for power in range(len(str(spread)) + 1) for size in (1, 2, 5) if size * 10**power >= spread
    )
    spans: dict[int, list[_Row]] = {}
    for row in body:
        spans.setdefault(-(-int(row[0]) // stride), []).append(row)
    groups = [*spans.values(), *filter(None, [rows[tail:]])]
    return [
        (
            group[0][0] + (f" to {group[-1][0]}" if group[1:] else ""),
            sum((row[1] for row in group), Fraction(0)),
            group[0][2],
        )
        for group in groups
    ]
