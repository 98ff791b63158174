"""Finds the points of a sweep whose requests come to the same figures, and so have the same odds."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

from ruledsl.analysis.axes import Swept, combinations
from ruledsl.analysis.points import Point, Question, failed_at
from ruledsl.api.distribution import Distribution
from ruledsl.api.questions import OneRoll
from ruledsl.api.routine import Routine
from ruledsl.diagnostics import RuleError
from ruledsl.engine.requests import Values
from ruledsl.odds.stages import Figures
from ruledsl.odds.work import Meter, OutOfWork
from ruledsl.values.types import Value

_FREE_STEPS = 100  # For each point. Past those, a point is asked by itself, and pays as any request does.


class _Axis(NamedTuple):
    """A swept input, with each of its values as it is written and as it is read."""

    name: str
    slot: int
    choices: list[tuple[str, Value]]


class _Requests(NamedTuple):
    """The `values` of the request in hand, and the one or two `axes` along which the others differ from it."""

    values: Values
    axes: list[_Axis]
    shape: int
    asked: OneRoll


def points_of(question: Question, by: Sequence[Swept]) -> Iterator[Point]:
    """In the order of `combinations`."""
    try:
        requests = _requests(question, by)
    except RuleError:  # Each point then says what is wrong with it.
        requests = None
    return _sharing(question, requests) if requests else map(question.point, combinations(by))


def _sharing(question: Question, requests: _Requests) -> Iterator[Point]:
    solved: dict[Figures, dict[str, Distribution]] = {}  # A plain dict is the quickest to copy.
    values, axes, shape, asked = requests
    (first, first_slot, rows), (last, last_slot, columns) = axes[0], axes[-1]
    meter = Meter(_FREE_STEPS * prod(len(axis.choices) for axis in axes))
    for row, values[first_slot] in rows if axes[1:] else rows[:1]:  # A lone axis makes one row.
        stage_one = asked.solver.starts.stage_one(shape)  # It gives a quicker one once a shape keeps coming.
        for column, values[last_slot] in columns:
            inputs = {first: row, last: column}
            try:
                figures = stage_one(meter, values)
            except (RuleError, OutOfWork):
                yield _point(question, inputs, requests, ())
                continue
            if alike := solved.get(figures):
                point = Point(alike)
                point.inputs = inputs
            elif not (point := _point(question, inputs, requests, figures)).too_hard:
                solved[figures] = {**point}
            yield point


def _point(question: Question, inputs: dict[str, str], requests: _Requests, figures: Figures) -> Point:
    values, _, shape, asked = requests
    try:
        return question.point_of_odds(inputs, asked.ask(values.copy(), question.budget, shape, figures))
    except RuleError as error:
        return failed_at(inputs, error)


def _requests(question: Question, by: Sequence[Swept]) -> _Requests | None:
    """Each swept value is read only once. None unless the requests differ in just those values."""
    action, reader = question.action, question.action.reader
    if not by or question.request_at or isinstance(action, Routine):
        return None
    values, shape = reader.with_shape(question.request | {axis.name: axis.values[0] for axis in by})
    if shape is None or (asked := action.questions(question.formulas, True)).means:
        return None
    axes = []
    for axis in by:
        slot = reader.slots[reader.find(axis.name)]
        read = [reader.with_shape({axis.name: text}) for text in axis.values]
        if any(own != 1 << slot for _, own in read):
            return None
        axes.append(_Axis(axis.name, slot, [*zip(axis.values, [each[slot] for each, _ in read], strict=True)]))
    return _Requests(values, axes, shape, asked)
