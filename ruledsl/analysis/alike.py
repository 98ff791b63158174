"""Finds the points of a sweep whose requests come to the same figures, and so have the same odds."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ruledsl.analysis.axes import Swept, combinations
from ruledsl.analysis.points import Point, Question
from ruledsl.api.routine import Routine
from ruledsl.diagnostics import RuleError
from ruledsl.engine.requests import Values
from ruledsl.odds.stages import Figures
from ruledsl.odds.work import Meter, OutOfWork
from ruledsl.values.types import Value

_FREE_STEPS = 100  # For each point. Past those, a point is asked by itself, and pays as any request does.


class _Requests(NamedTuple):
    """The `values` of the first request, and those that are `swept` through one or two of its slots."""

    values: Values
    swept: dict[int, list[Value]]
    shape: int
    stage_one: Callable[[Meter, Sequence[Value]], Figures]


def points_of(question: Question, by: Sequence[Swept]) -> Iterator[Point]:
    """In the order of `combinations`."""
    try:
        requests = _requests(question, by)
    except RuleError:  # Each point then says what is wrong with it.
        requests = None
    return _sharing(question, combinations(by), requests) if requests else map(question.point, combinations(by))


def _sharing(question: Question, every: Sequence[dict[str, str]], requests: _Requests) -> Iterator[Point]:
    solved: dict[Figures | None, Point] = {}
    values, swept, shape, stage_one = requests
    first, last, meter = next(iter(swept)), next(reversed(swept)), Meter(_FREE_STEPS * len(every))
    for inputs, chosen in zip(every, product(*swept.values()), strict=True):
        values[first], values[last] = chosen[0], chosen[-1]
        try:
            figures: Figures | None = stage_one(meter, values)
        except (RuleError, OutOfWork):
            figures = None
        if alike := solved.get(figures):
            point = Point(alike)
            point.inputs = inputs
        else:
            point = question.point_of_values(inputs, values.copy(), shape)
            if figures is not None and not point.too_hard:
                solved[figures] = point
        yield point


def _requests(question: Question, by: Sequence[Swept]) -> _Requests | None:
    """Each swept value is read only once. None unless the requests differ in just those values."""
    action, reader = question.action, question.action.reader
    if not by or question.request_at or isinstance(action, Routine):
        return None
    values, shape = reader.with_shape(question.request | {axis.name: axis.values[0] for axis in by})
    if shape is None or (asked := action.questions(question.formulas, True)).means:
        return None
    swept = {}
    for axis in by:
        slot = reader.slots[reader.find(axis.name)]
        read = [reader.with_shape({axis.name: text}) for text in axis.values]
        if any(own != 1 << slot for _, own in read):
            return None
        swept[slot] = [each[slot] for each, _ in read]
    return _Requests(values, swept, shape, asked.solver.starts.stage_one(shape))
