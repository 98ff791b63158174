"""What `balance` finds, as data, as text and as charts."""

from fractions import Fraction
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from ruledsl.analysis.figures import COLOURS, DASHES, XY, Axis, Chart, Panel, Series
from ruledsl.analysis.grids import Grid, as_text
from ruledsl.api.distribution import decimal, percent
from ruledsl.space.showing import request_words
from ruledsl.space.surveys import Coverage, coverage_words
from ruledsl.space.thresholds import thinned
from ruledsl.values.numbers import show_fraction
from ruledsl.wording import spaced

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


def _cell(text: str) -> str:
    return "none" if not text else f"“{text}”" if " " in text else text


def _signed(amount: Fraction) -> str:
    return "+" * (amount > 0) + decimal(amount)


def _steps(points: tuple[XY, ...]) -> tuple[tuple[XY, ...], ...]:
    """A score holds back to the distance before it. There is a gap where the rules refuse."""
    runs = groupby(enumerate(points), lambda each: each[1][0] - each[0])
    return tuple(tuple(corner for _, (x, y) in run for corner in ((max(0, x - 1), y), (x, y))) for _, run in runs)


class Balance(NamedTuple):
    """`scores` has the mean of `formula` for each row at each of the `distances`, or None where that is refused.

    With `until`, that is the mean rounds of the fights that end, and `never` has the chance of the others. There is
    then no `coverage`, since only the rows and the distances vary.
    """

    title: str
    action: str
    formula: str
    until: str | None
    table: str
    distance: str | None
    fixed: dict[str, str]
    distances: list[str]
    scores: dict[str, list[Fraction | None]]
    never: dict[str, list[Fraction | None]]
    best: list[Lead]
    dominated: list[Dominated]
    modifiers: list[Worth]
    coverage: Coverage | None

    @property
    def lead_changes(self) -> list[tuple[Lead, Lead]]:
        """The first and last of each run of distances with the same best rows."""
        runs = [[*run] for _, run in groupby(self.best, lambda lead: lead.rows)]
        return [(run[0], run[-1]) for run in runs]

    @property
    def subtitle(self) -> str:
        held = f"{request_words(self.fixed)}, and the other" if self.fixed else "the other"
        span = f"until {self.until}" if self.until else f"in one {self.action}"
        return f"Each {self.table} by its mean {self.formula} {span}, with {held} inputs at their defaults."

    def _score_words(self, lead: Lead) -> str:
        never = self.never[lead.rows[0]][self.best.index(lead)] if self.until else None
        return decimal(lead.score) + (f" (never {percent(never)})" if never else "")

    def _strength(self, row: str) -> tuple[int, Fraction, Fraction]:
        """Over all distances. Where less is better, a refusal would add nothing, so there reach comes first."""
        never, score = (sum(filter(None, each.get(row, ())), Fraction(0)) for each in (self.never, self.scores))
        return (-self.scores[row].count(None), -never, -score) if self.until else (0, -never, score)

    def grids(self) -> list[Grid]:
        return [grid for grid in (self.lead_grid(), self.dominated_grid(), self.modifier_grid()) if grid.rows]

    def lead_grid(self) -> Grid:
        leads = []
        for first, last in self.lead_changes:
            scores = dict.fromkeys(self._score_words(lead) for lead in (first, last))
            leads.append((f"up to {last.distance}" if last.distance else "", _named(last.rows), " to ".join(scores)))
        header, skip = (self.distance or "", self.table, self.formula), not self.distance
        return Grid(f"The best {self.table}", header[skip:], tuple(lead[skip:] for lead in leads))

    def dominated_grid(self) -> Grid:
        """Each row is set against the weakest of those that beat or equal it."""
        beaten = []
        for row, group in groupby(self.dominated, lambda each: each.row):
            nearest, *others = sorted(group, key=lambda each: self._strength(each.by))
            by = f"{'equal to' if nearest.equal else 'beaten by'} {nearest.by}"
            by += f" (and {len(others)} more)" * bool(others)
            cells = [f"{spaced(key)}: {_cell(a)} against {_cell(b)}" for key, (a, b) in nearest.differs.items()]
            beaten.append((row, "; ".join([by, *cells])))
        searched = "" if not self.coverage or self.coverage.complete else " that was searched"
        title = f"Never the better choice, {'with these inputs' if self.until else 'in any request'}{searched}"
        return Grid(title, (self.table, "against which, and what else differs"), (*beaten,), has_figures=False)

    def modifier_grid(self) -> Grid:
        worths = [(f"{each.input}={each.value}", *map(_signed, each[2:])) for each in self.modifiers]
        return Grid(f"What each modifier adds to {self.formula}", ("", "mean", "least", "most"), (*worths,))

    def ranked(self) -> list[str]:
        """The rows, with the strongest over all distances first."""
        return sorted(self.scores, key=self._strength, reverse=True)

    def notes(self) -> list[str]:
        none = [] if self.dominated else [f"No {self.table} is beaten or equalled everywhere by another."]
        fights = "A mean is that of the fights that end. A lower chance of never ranks first, and then fewer rounds."
        return [self.subtitle, *none, *(coverage_words([self.coverage]) if self.coverage else [fights])]

    def text(self, width: int | None = None) -> str:
        return as_text(self.grids(), self.notes(), width)

    def chart(self) -> Chart:
        """The rows that ever lead, with others from the strongest to the weakest. Then the modifiers."""
        leaders = [*dict.fromkeys(lead.rows[0] for lead in self.best)]
        unlike = {tuple(self.scores[row]): row for row in reversed([*leaders, *self.ranked()])}
        others = [row for row in self.ranked() if row in unlike.values() and row not in leaders]
        series = []
        for number, row in enumerate([*leaders, *thinned(others, max(2, len(COLOURS) - len(leaders)))]):
            points = tuple((float(x), float(y)) for x, y in enumerate(self.scores[row]) if y is not None)
            colour, dash = COLOURS[number % len(COLOURS)], DASHES[number // len(COLOURS) % len(DASHES)]
            series.append(Series(row, colour, dash, points, _steps(points)))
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
        covered = self.coverage
        more = {
            "lead_changes": changes,
            "complete": bool(covered and covered.complete),
            "coverage": covered and covered.to_json(),
        }
        document: dict[str, Any] = plain(self._asdict() | more)
        return document

    def __repr__(self) -> str:
        return self.text()
