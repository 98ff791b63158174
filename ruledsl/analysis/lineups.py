"""Any number of shots under one ruleset, side by side, and which of them leads where."""

from collections.abc import Iterator, Mapping
from itertools import combinations, groupby, pairwise
from typing import NamedTuple

from ruledsl.analysis.axes import By, read_axes
from ruledsl.analysis.fights import Asked
from ruledsl.analysis.figures import Panel, Series
from ruledsl.analysis.grids import Grid, reasons
from ruledsl.analysis.measures import measures_of, select
from ruledsl.analysis.points import RequestAt
from ruledsl.analysis.spans import settled
from ruledsl.analysis.sweeps import Sweep, common_mistake, work_out
from ruledsl.api.ruleset import Ruleset


class Shot(NamedTuple):
    action: str
    request_at: RequestAt


class Lineup:
    """`sides` holds a `Sweep` for each shot, with one point each if nothing is swept, and `names` names them."""

    def __init__(self, rules: Ruleset, shots: Mapping[str, Shot], by: By, asked: Asked) -> None:
        questions = [asked.questions([rules], shot.action, {})[0] for shot in shots.values()]
        axes = read_axes([question.action for question in questions], by)
        names = asked.formulas or tuple(dict.fromkeys(name for each in questions for name in each.usual_names()))
        for question, shot in zip(questions, shots.values(), strict=True):
            question.names, question.request_at = names, shot.request_at
        self.by = settled(axes, questions)
        answers = zip(questions, work_out(questions, self.by), strict=True)
        self.sides = tuple(Sweep(question, self.by, points, bool(asked.formulas)) for question, points in answers)
        self.names = tuple(shots)
        self.action = self.sides[0].action
        points = [point for side in self.sides for point in side]
        if all(point.error for point in points):
            raise common_mistake(points) or next(point.error for point in points if point.error)
        self.shown, steady = select(measures_of(points, names), points, bool(asked.formulas), bool(self.by))
        why = (line for name, side in zip(self.names, self.sides, strict=True) for line in reasons(side, name))
        self.notes = (*steady, *questions[0].notes(points), *why)

    def grids(self) -> list[Grid]:
        """A row for each shot or, in a sweep, a table for each measure with a column for each shot."""
        if not self.by:
            rows = zip(
                self.names, *([each.cell(side.points[0]) for side in self.sides] for each in self.shown), strict=True
            )
            return [Grid("", ("", *(each.title for each in self.shown)), tuple(rows))]
        if len(self.sides) == 1:
            return self.sides[0].grids()
        (axis,) = self.by
        columns = {each: [[*map(each.cell, side)] for side in self.sides] for each in self.shown}
        return [
            Grid(measure.title, (axis.name, *self.names), tuple(zip(axis.values, *cells, strict=True)))
            for measure, cells in columns.items()
        ]


class Lead(NamedTuple):
    """A stretch of a chart, and the lines that are on top in it."""

    start: float
    end: float
    names: tuple[str, ...]


def leads(panel: Panel, lowest: bool = False) -> list[Lead]:
    """Which lines are highest, or `lowest`, from left to right. Each stretch ends where two of them cross."""
    corners = sorted({x for series in panel.series for run in series.runs for x, _ in run})
    edges = sorted({*corners, *(x for low, high in pairwise(corners) for x in _crossings(panel, low, high))})
    stretches = []
    for low, high in pairwise(edges):
        heights = {each.name: y for each in panel.series if (y := _height(each, (low + high) / 2)) is not None}
        best = (min if lowest else max)(heights.values(), default=0)
        stretches.append(Lead(low, high, tuple(name for name, y in heights.items() if abs(y - best) < 1e-9)))
    joined = ([*same] for _, same in groupby(stretches, lambda each: each.names))
    return [same[0]._replace(end=same[-1].end) for same in joined if same[0].names]


def _height(series: Series, x: float) -> float | None:
    for run in series.runs:
        for (left, start), (right, end) in pairwise(run):
            if left <= x <= right and left < right:
                return start + (end - start) * (x - left) / (right - left)
    return None


def _crossings(panel: Panel, low: float, high: float) -> Iterator[float]:
    """Every line is straight between these two corners, so two places on it give all of it."""
    early, late = (2 * low + high) / 3, (low + 2 * high) / 3
    heights = ((_height(series, early), _height(series, late)) for series in panel.series)
    lines = [(first, second) for first, second in heights if first is not None and second is not None]
    for ours, theirs in combinations(lines, 2):
        gap, later_gap = ours[0] - theirs[0], ours[1] - theirs[1]
        if (
            abs(gap - later_gap) > 1e-9
            and low + 1e-6 < (x := early + (late - early) * gap / (gap - later_gap)) < high - 1e-6
        ):
            yield x
