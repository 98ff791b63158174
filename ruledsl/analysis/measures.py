"""The figures that a table or a chart takes from the odds at each point."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from ruledsl.analysis.points import MEDIAN, Point
from ruledsl.api.distribution import Distribution, decimal, percent
from ruledsl.api.lost import few_places
from ruledsl.terms.fitting import AMOUNTS
from ruledsl.values.numbers import show_number

_MOST_OUTCOMES = 12
_ALWAYS_SHOWN = 2


class Measure(NamedTuple):
    """One column of a table: something about the output or formula `name`.

    `kind` is "chance" (of yes, or of one `outcome`), "mean" (in `unit`, for a distance) or "text" (in a few words).
    It is "figure" for one of a point's `figures`, which has no odds.
    A mean is `fixed` if dice have no part in it at any point, and then it reads as a plain figure.
    """

    name: str
    kind: str
    unit: str | None = None
    outcome: str | None = None
    fixed: bool = False

    @property
    def title(self) -> str:
        name = self.name.replace("_", " ") if self.name.isidentifier() else self.name
        if self.outcome is not None:
            return f"{name}: {self.outcome}"
        if self.kind == "chance":
            return f"{name} chance" if self.name.isidentifier() else f"chance of {name}"
        return (name if self.kind in ("text", "figure") or self.fixed else f"mean {name}") + (
            f" ({self.unit})" if self.unit else ""
        )

    def odds(self, point: Point) -> Distribution | None:
        """None if the point has no such thing, as when the other side of a comparison means another by the name."""
        odds = None if point.error else point.get(self.name)
        if odds is None or self.outcome is not None or self.kind == "text":
            return odds if odds is None or odds.mean is None else None
        return odds if _of_amount(odds)[:3] == self[:3] else None

    def value(self, point: Point) -> Fraction | str | None:
        if self.kind == "figure":
            is_known = not point.error and (self.name in point.figures or self.name != MEDIAN)
            return point.figures.get(self.name, Fraction(0)) if is_known else None
        odds = self.odds(point)
        if odds is None:
            return None
        if self.outcome is not None:
            return sum((chance for text, chance, _ in odds.rows() if text == self.outcome), Fraction(0))
        return odds.summary().removeprefix("always ") if self.kind == "text" else odds.mean

    def cell(self, point: Point) -> str:
        value = self.value(point)
        if value is None:
            return "refused" if point.refused else "n/a" if point.error or self.name in point.too_hard else "-"
        return value if isinstance(value, str) else self._figure(value)

    def _figure(self, value: Fraction) -> str:
        if self.kind == "figure":
            return few_places(value)
        if self.fixed:  # A fraction among decimals would be hard to compare with them.
            return decimal(value, 3) if "/" in show_number(value) else show_number(value)
        return percent(value) if self.kind == "chance" else decimal(value)

    def differs(self, point: Point, other: Point) -> bool:
        """Whether any of the odds differ, even if the means do not."""
        if self.kind == "figure":
            return self.value(point) != self.value(other)
        ours, theirs = self.odds(point), self.odds(other)
        if ours is None or theirs is None:
            return self.cell(point) != self.cell(other)
        return ours != theirs if self.outcome is None else self.value(point) != self.value(other)

    def difference(self, point: Point, other: Point) -> Fraction | None:
        ours, theirs = self.value(point), self.value(other)
        return ours - theirs if isinstance(ours, Fraction) and isinstance(theirs, Fraction) else None

    def change(self, point: Point, other: Point) -> str:
        """The difference as text, which is "=" only if nothing changed. Chances differ by percentage points."""
        difference = self.difference(point, other)
        if not self.differs(point, other):
            return "="
        if difference is None:
            return "changed"
        if not difference:
            return "same mean"
        size = self._figure(abs(difference))
        return ("+" if difference > 0 else "-") + ("<0.01" if size == "0.00" else size)


def _of_amount(odds: Distribution) -> Measure:
    return Measure(odds.name, "chance" if odds.kind == "yes/no" else "mean", odds.unit)


def measures_of(points: Sequence[Point], names: Sequence[str]) -> tuple[Measure, ...]:
    """A chance for yes/no and a mean for amounts. Anything else has a chance for each outcome, if dice decide it."""
    measures: list[Measure] = []
    for name in names or dict.fromkeys(name for point in points for name in point):
        every = [point[name] for point in points if name in point]
        measures += dict.fromkeys(_of_amount(odds) for odds in every if odds.kind in AMOUNTS)
        named = [odds for odds in every if odds.kind not in AMOUNTS]
        outcomes = outcomes_of(named)
        if any(len(odds) > 1 for odds in named) and len(outcomes) <= _MOST_OUTCOMES:
            measures += [Measure(name, "chance", None, outcome) for outcome in outcomes]
        elif named or not every:
            measures.append(Measure(name, "text"))
    figures = {name for point in points if not point.error for name in point.figures}
    return (*measures, *(Measure(name, "figure") for name in sorted(figures)))


class Selection(NamedTuple):
    shown: tuple[Measure, ...]
    notes: list[str]


def select(measures: Sequence[Measure], points: Sequence[Point], chosen: bool, swept: bool) -> Selection:
    """What is worth a column. Unless the measures were `chosen`, those that add nothing give way to the others."""
    found = {measure: [odds for odds in map(measure.odds, points) if odds is not None] for measure in measures}
    values = {measure: [*map(measure.value, points)] for measure in measures}
    chances = [values[measure] for measure in measures if measure.kind == "chance"]
    shown: list[Measure] = []
    steady = []
    for measure, every in found.items():
        is_fixed = measure.kind == "mean" and all(len(odds) <= 1 for odds in every)
        column = measure._replace(fixed=is_fixed)
        never_shown = every and all(list(odds) == [None] for odds in every)
        # The mean hits of a single shot are its chance to hit over again.
        repeats = measure.kind == "mean" and not is_fixed and values[measure] in chances
        if not chosen and (never_shown or repeats):
            continue
        worked = [point for point in points if not point.error]
        is_steady = swept and worked[1:] and not any(measure.differs(worked[0], point) for point in worked)
        if is_steady and not chosen and len(shown) >= _ALWAYS_SHOWN:
            steady.append(f"{column.title} {column.cell(worked[0])}")
        else:
            shown.append(column)
    return Selection(tuple(shown), [f"The same at every point: {', '.join(steady)}."] if steady else [])


def headline(point: Point) -> tuple[Measure, ...]:
    """The chances and means that sum up one request: those that dice decide, or else all of them."""
    shown = select(measures_of([point], ()), [point], False, False).shown
    return tuple(each for each in shown if each.outcome is None and len(each.odds(point) or ()) > 1) or shown


def outcomes_of(every: Sequence[Distribution]) -> list[str]:
    """The outcomes of several distributions as text, each once, in their order."""
    if not every:
        return []
    first = every[0]
    present = dict.fromkeys(text for odds in every for text, _, _ in odds.rows())
    weights = {value: 1 for odds in every if odds._type.matches(first._type) for value in odds._weights}
    in_order = [text for text, _, _ in Distribution("", first._type, weights, 0).rows()]
    return list(dict.fromkeys([*(text for text in in_order if text in present), *present]))
