"""What `balance` finds, as data, as text and as charts."""

from fractions import Fraction
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from ruledsl.analysis.figures import COLOURS, DASHES, Axis, Chart, Panel, Series
from ruledsl.analysis.grids import Grid, as_text
from ruledsl.api.distribution import decimal
from ruledsl.space.showing import request_words
from ruledsl.space.surveys import Coverage, coverage_words
from ruledsl.values.numbers import show_fraction

_MOST_NAMED = 3


class Lead(NamedTuple):
    """The best `rows` at a distance, and back to the one before it."""

    distance: str | None
    rows: tuple[str, ...]
    score: Fraction


class Dominated(NamedTuple):
    """No request makes `row` better than `by`. `differs` has their cells in columns that the score ignores."""

    row: str
    by: str
    equal: bool
    differs: dict[str, tuple[str, str]]


class Worth(NamedTuple):
    """What setting an input adds to the score: its mean `change` over the rows and distances, and its extremes."""

    input: str
    value: str
    change: Fraction
    least: Fraction
    most: Fraction


def _named(rows: tuple[str, ...]) -> str:
    more = len(rows) - _MOST_NAMED
    return ", ".join(rows[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _signed(amount: Fraction) -> str:
    return "+" * (amount > 0) + decimal(amount)


class Balance(NamedTuple):
    """`scores` has the mean of `formula` for each row at each of the `distances`, or None where that is refused."""

    title: str
    action: str
    formula: str
    table: str
    distance: str | None
    fixed: dict[str, str]
    distances: list[str]
    scores: dict[str, list[Fraction | None]]
    best: list[Lead]
    dominated: list[Dominated]
    modifiers: list[Worth]
    coverage: Coverage

    @property
    def lead_changes(self) -> list[tuple[Lead, Lead]]:
        """The first and last of each run of distances with the same best rows."""
        runs = [[*run] for _, run in groupby(self.best, lambda lead: lead.rows)]
        return [(run[0], run[-1]) for run in runs]

    @property
    def subtitle(self) -> str:
        held = f"{request_words(self.fixed)}, and the other" if self.fixed else "the other"
        return (
            f"Each {self.table} by its mean {self.formula} in one {self.action}, with {held} inputs at their defaults."
        )

    def grids(self) -> list[Grid]:
        leads = []
        for first, last in self.lead_changes:
            scores = dict.fromkeys(decimal(lead.score) for lead in (first, last))
            leads.append((f"up to {last.distance}" if last.distance else "", _named(last.rows), " to ".join(scores)))
        grids = [Grid(f"The best {self.table}", (self.distance or "", self.table, self.formula), tuple(leads))]
        beaten = []
        for row, group in groupby(self.dominated, lambda each: each.row):
            nearest, *others = sorted(group, key=lambda each: sum(filter(None, self.scores[each.by])))
            differs = "; ".join(f"{key} {a or '-'} against {b or '-'}" for key, (a, b) in nearest.differs.items())
            by = f"{'equal to' if nearest.equal else 'beaten by'} {nearest.by}" + f" (and {len(others)} more)" * bool(
                others
            )
            beaten.append((row, by, differs))
        if beaten:
            grids.append(
                Grid(
                    f"Never the better choice, in any request{' that was searched' * (not self.coverage.complete)}",
                    (self.table, "", "what else differs"),
                    (*beaten,),
                )
            )
        worths = [(f"{each.input}={each.value}", *map(_signed, each[2:])) for each in self.modifiers]
        if worths:
            grids.append(Grid(f"What each modifier adds to {self.formula}", ("", "mean", "least", "most"), (*worths,)))
        return grids

    def notes(self) -> list[str]:
        none = [] if self.dominated else [f"No {self.table} is beaten or equalled everywhere by another."]
        return [self.subtitle, *none, *coverage_words([self.coverage])]

    def text(self, width: int | None = None) -> str:
        return as_text(self.grids(), self.notes(), width)

    def chart(self) -> Chart:
        """The rows that ever lead, and the modifiers."""
        leaders = [*dict.fromkeys(lead.rows[0] for lead in self.best)]
        rows = [*dict.fromkeys([*leaders, *self.scores])][: max(len(leaders), len(COLOURS))]
        series = []
        for number, row in enumerate(rows):
            points = tuple((float(x), float(y)) for x, y in enumerate(self.scores[row]) if y is not None)
            colour, dash = COLOURS[number % len(COLOURS)], DASHES[number // len(COLOURS) % len(DASHES)]
            series.append(Series(row, colour, dash, points, (points,)))
        steps = Axis(f"{self.distance}, up to" if self.distance else "", tuple(self.distances) or ("",))
        panels = [Panel("lines" if self.distances[1:] else "bars", steps, Axis(f"mean {self.formula}"), (*series,))]
        if top := self.modifiers[:20]:
            bars = Series("", COLOURS[0], "solid", tuple((float(x), float(each.change)) for x, each in enumerate(top)))
            names = Axis("modifier", tuple(f"{each.input}={each.value}" for each in top))
            panels.append(Panel("bars", names, Axis(f"change in mean {self.formula}"), (bars,)))
        return Chart(self.title, self.subtitle, tuple(panels))

    def to_json(self) -> dict[str, Any]:
        def plain(value: Any) -> Any:
            if isinstance(value, dict) or hasattr(value, "_asdict"):
                return {
                    key: plain(each) for key, each in (value if isinstance(value, dict) else value._asdict()).items()
                }
            if isinstance(value, list | tuple):
                return [*map(plain, value)]
            return show_fraction(value) if isinstance(value, Fraction) else value

        changes = [
            {"after": a.distance, "from": a.rows, "to": b.rows} for (_, a), (b, _) in pairwise(self.lead_changes)
        ]
        more = {"lead_changes": changes, "complete": self.coverage.complete, "coverage": self.coverage.to_json()}
        document: dict[str, Any] = plain(self._asdict() | more)
        return document

    def __repr__(self) -> str:
        return self.text()
