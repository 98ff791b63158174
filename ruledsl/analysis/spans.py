"""Lets the odds choose the points of a span: where it should end, and where two rulesets differ unseen."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby, pairwise
from math import prod

from ruledsl.analysis.axes import Swept, combinations, find_targets, needs_values, read_axes
from ruledsl.analysis.points import Point, Question
from ruledsl.space.candidates import roundest
from ruledsl.values.numbers import Number, simplest

_MOST_STEPS = 100


def settled(axes: tuple[Swept, ...], questions: Sequence[Question]) -> tuple[Swept, ...]:
    for question in questions:
        question.leave_open(axes)
    for place, axis in enumerate(axes):
        if axis.open:
            axes = (*axes[:place], _closed(axis, _lines(axis, axes), questions), *axes[place + 1 :])
    questions[0].rules.limits.require("sweep_points", prod(len(axis.values) for axis in axes))
    for place, axis in enumerate(axes):
        if len(questions) == 2 and axis.automatic and axis.amounts[1:] and axis.amounts == tuple(sorted(axis.amounts)):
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
        error = needs_values(next(filter(None, find_targets(actions, axis.name))))
        error.notes = ("these odds take too much work to try every value",) * (len(trials) < len(axis.values))
        raise error
    even = read_axes(actions, {axis.name: f"{axis.values[0]}..{axis.values[changes[-1]]}"})[0]
    return _by_own_steps(even, lines, questions) if even.unit else even


def _by_own_steps(axis: Swept, lines: list[dict[str, str]], questions: Sequence[Question]) -> Swept:
    """The far end of each step that the rules have, and a point past the last. Without steps, the axis as it is."""
    with questions[0].budget.on_the_side():
        found = [question.edges(axis, others) for question in questions for others in lines]
        edges = sorted({simplest(edge) for each in found for edge in each or ()})
        amounts = sorted({*edges, *(roundest(low, high, 1) for low, high in pairwise(edges))})
        asked = [(question, others) for question in questions for others in lines]
        columns = [
            [each.point_within_limits(others | {axis.name: axis.at(at)}) for each, others in asked] for at in amounts
        ]
        ends = [at for at, pair in zip(amounts, pairwise(columns), strict=False) if any(map(Point.differs, *pair))]
        # Odds that change within a step follow a slope, and even points show that better.
        slopes = any(
            low not in edges and high in edges and low in ends and high in ends for low, high in pairwise(amounts)
        )
        if (
            ends
            and None not in found
            and not slopes
            and len(ends) < min(_MOST_STEPS, questions[0].rules.limits.sweep_points // len(lines))
        ):
            ends.append(next(at for at in axis.amounts if at > ends[-1]))
            return axis._replace(amounts=(*ends,), values=(*map(axis.at, ends),), automatic=False)
    return axis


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
