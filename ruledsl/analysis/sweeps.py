"""The exact odds of a request as one or two of its inputs go through their values."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from math import prod
from typing import Any

from ruledsl.analysis.alike import points_of
from ruledsl.analysis.axes import By, Swept, read_axes
from ruledsl.analysis.fights import Asked
from ruledsl.analysis.grids import Grid, as_text, crossed, reasons
from ruledsl.analysis.measures import Measure, Selection, measures_of, select
from ruledsl.analysis.points import Point, Question, RequestAt, Step
from ruledsl.analysis.spans import settled
from ruledsl.api.action import as_formulas
from ruledsl.api.ruleset import Otherwise, Request, Ruleset
from ruledsl.diagnostics import RuleError

Progress = Callable[[int, int], object]


class Sweep:
    """`points` has one `Point` for each combination of the values of `by`. The last input changes fastest."""

    def __init__(self, question: Question, by: tuple[Swept, ...], points: Sequence[Point], chosen: bool) -> None:
        self.rules = question.rules
        self.action = question.action.scope.name
        self.request = question.request
        self.repeat = question.repeat
        self.about = question.about
        self.by = by
        self.points = tuple(points)
        self._question = question
        self._chosen = chosen
        self._steps: dict[tuple[str, ...], list[Step] | None] = {}

    def __iter__(self) -> Iterator[Point]:
        return iter(self.points)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def measures(self) -> tuple[Measure, ...]:
        return measures_of(self.points, self._question.names)

    @cached_property
    def _selection(self) -> Selection:
        return select(self.measures, self.points, self._chosen, True)

    @property
    def shown(self) -> tuple[Measure, ...]:
        """The measures for tables and charts."""
        return self._selection.shown

    def steps(self, axis: Swept, others: dict[str, str]) -> list[Step] | None:
        """The steps along a swept number or distance, at their true edges, with any other input as in `others`.

        None if the rules do not go in steps and straight lines there, or if the steps are too many to work out.
        """
        key = (axis.name, *others.values())
        if key not in self._steps:
            self._steps[key] = self._question.steps(axis, others)
        return self._steps[key]

    def grids(self) -> list[Grid]:
        """One table for one input. For two, a grid for each measure."""
        if len(self.by) == 2:
            return [crossed(each.title, self.by, self._cells(each).__getitem__) for each in self.shown]
        rows = zip(self.by[0].values, *map(self._cells, self.shown), strict=True)
        return [Grid("", (self.by[0].name, *(measure.title for measure in self.shown)), tuple(rows))]

    def _cells(self, measure: Measure) -> list[str]:
        return [measure.cell(point) for point in self.points]

    def notes(self) -> list[str]:
        """What belongs under the tables."""
        return [*self._selection.notes, *self._question.notes(self.points), *reasons(self.points)]

    def text(self, width: int | None = None) -> str:
        return as_text(self.grids(), self.notes(), width)

    def to_json(self) -> dict[str, Any]:
        by = {axis.name: list(axis.values) for axis in self.by}
        return {"action": self.action, "repeat": self.repeat, "by": by, "points": [p.to_json() for p in self.points]}

    def __repr__(self) -> str:
        return self.text()


def distinct(measures: Sequence[Measure], points: Sequence[Point]) -> tuple[Measure, ...]:
    """The measures that are worth showing for one request."""
    return select(measures, points, False, False).shown


def work_out(
    questions: Sequence[Question], by: tuple[Swept, ...], progress: Progress | None = None
) -> list[list[Point]]:
    """Each question's points."""
    total = prod(len(axis.values) for axis in by)
    rows: Iterable[Sequence[Point]] = zip(*(points_of(question, by) for question in questions), strict=True)
    points = [*chain.from_iterable(_reported(rows, total, progress) if progress else rows)]
    return [points[place :: len(questions)] for place in range(len(questions))]


def _reported(rows: Iterable[Sequence[Point]], total: int, progress: Progress) -> Iterator[Sequence[Point]]:
    for done, row in enumerate(rows, 1):
        progress(done, total)
        yield row


def common_mistake(points: Sequence[Point]) -> RuleError | None:
    """The error of a request that is wrong wherever the rules do not refuse it, such as one that lacks an input."""
    if all(point.error for point in points):
        return next((point.error for point in points if not point.refused), None)
    return None


def sweep(
    rules: Ruleset,
    action: str = "attack",
    request: Request | None = None,
    /,
    *,
    by: By,
    of: str | Iterable[str] = (),
    repeat: int = 1,
    until: str | Sequence[str] | None = None,
    otherwise: Otherwise = None,
    sides: Sequence[Request] | None = None,
    progress: Progress | None = None,
    request_at: RequestAt | None = None,
    **inputs: object,
) -> Sweep:
    """`rules.odds` for every value of one or two inputs. A point that is refused does not stop the others.

    `by` is text such as "range=5m..80m", "range=5m..80m:5m", "weapon=UZI,PSG1" or "weapon", a list of two such, or a
    mapping from inputs to their values, with None for all. `progress` is called with the points done and their number.
    `request_at` is called with the ruleset and a point's swept values, and gives more inputs for that point alone.
    With `until` each point is a `rules.fight`, and with the inputs of two `sides` as well it is a `rules.duel`.
    """
    asked = Asked(as_formulas(of), repeat, until, otherwise, sides)
    (question,) = asked.questions([rules], action, {**(request or {}), **inputs})
    question.request_at = request_at
    axes = read_axes([question.action], by)
    if not axes:
        raise RuleError("bad-sweep", "a sweep needs an input to go through", hint='give one, like by="weapon"')
    question.names = question.formulas or tuple(question.usual_names())
    axes = settled(axes, [question])
    (points,) = work_out([question], axes, progress)
    if mistake := common_mistake(points):
        raise mistake
    return Sweep(question, axes, points, bool(question.formulas))
