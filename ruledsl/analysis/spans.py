"""Lets the odds choose the points of a span: where it should end, and where two rulesets differ unseen."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from math import prod

from ruledsl.analysis.axes import Swept, combinations, find_targets, needs_values, read_axes
from ruledsl.analysis.points import Point, Question
from ruledsl.values.numbers import Number, simplest


def settled(axes: tuple[Swept, ...], questions: Sequence[Question]) -> tuple[Swept, ...]:
    for question in questions:
        question.leave_open(axes)
    for place, axis in enumerate(axes):
        if axis.open:
            axes = (*axes[:place], _closed(axis, _lines(axis, axes), questions), *axes[place + 1 :])
    questions[0].rules.limits.require("sweep_points", prod(len(axis.values) for axis in axes))
    for place, axis in enumerate(axes):
        if questions[1:] and axis.automatic and axis.amounts[1:] and axis.amounts == tuple(sorted(axis.amounts)):
            axes = (*axes[:place], _with_hidden_changes(axis, _lines(axis, axes), questions), *axes[place + 1 :])
    return axes


def _lines(axis: Swept, axes: tuple[Swept, ...]) -> list[dict[str, str]]:
    return combinations([each for each in axes if each is not axis])


def _closed(axis: Swept, lines: list[dict[str, str]], questions: Sequence[Question]) -> Swept:
    """A span up to the first round value past which the odds stay as they are."""
    actions = [question.action for question in questions]
    trials: list[list[Point]] = []
    with questions[0].budget.on_the_side():
        for value in axis.values:
            trials.append(
                [
                    question.point_within_limits(others | {axis.name: value})
                    for question in questions
                    for others in lines
                ]
            )
    changes = [place for place, pair in enumerate(pairwise(trials), 1) if any(map(Point.differs, *pair))]
    if not changes and trials and all(point.error for point in trials[0]):
        return axis  # The sweep will say what is wrong with the request.
    if not changes or changes[-1] == len(trials) - 1:
        raise needs_values(next(filter(None, find_targets(actions, axis.name))))
    return read_axes(actions, {axis.name: f"{axis.values[0]}..{axis.values[changes[-1]]}"})[0]


def _with_hidden_changes(axis: Swept, lines: list[dict[str, str]], questions: Sequence[Question]) -> Swept:
    """Add a point wherever the two sides differ only between the points that were picked.

    Otherwise a house rule that moves an edge from 11 m to 12 m would read as no change, at 10 m and at 15 m.
    """
    amounts = set(axis.amounts)
    with questions[0].budget.on_the_side():
        for others in lines:
            edges = sorted({edge for question in questions for edge in question.edges(axis, others) or ()})
            between = [] if axis.whole else [Fraction(low + high, 2) for low, high in pairwise(edges)]
            differs: dict[Number, bool] = {
                amount: Point.differs(
                    *(each.point_within_limits(others | {axis.name: axis.at(amount)}) for each in questions)
                )
                for amount in sorted({*edges, *between, *amounts})
            }
            runs = [list(run) for changed, run in groupby(differs, differs.get) if changed]
            amounts |= {simplest(run[-1]) for run in runs if amounts.isdisjoint(run)}
    if len(amounts) * len(lines) > questions[0].rules.limits.sweep_points:
        return axis
    return axis._replace(amounts=(*sorted(amounts),), values=(*map(axis.at, sorted(amounts)),))
