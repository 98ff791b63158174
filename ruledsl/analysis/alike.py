"""Finds the points of a sweep whose requests come to the same figures, and so have the same odds."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, product, repeat

from ruledsl.analysis.axes import Swept, combinations
from ruledsl.analysis.points import Point, Question
from ruledsl.api.distribution import Distribution
from ruledsl.api.questions import OneRoll
from ruledsl.api.routine import Routine
from ruledsl.diagnostics import RuleError
from ruledsl.odds.stages import Figures


def points_of(question: Question, by: Sequence[Swept]) -> Iterator[Point]:
    """In the order of `combinations`."""
    solved: dict[Figures | None, dict[str, Distribution]] = {}
    try:
        every = _figures(question, by)
    except RuleError:  # Each point then says what is wrong with it.
        every = None
    for inputs, figures in zip(combinations(by), every or repeat(None), strict=False):
        if odds := solved.get(figures):
            yield Point(inputs, odds)
            continue
        yield (point := question.point(inputs))
        if figures is not None and not (point.error or point.too_hard):
            solved[figures] = point._odds


def _figures(question: Question, by: Sequence[Swept]) -> Iterable[Figures | None] | None:
    """Each swept value is read only once. None unless the requests differ in just those values."""
    action = question.action
    if not by or question.request_at or isinstance(action, Routine):
        return None
    first = question.request | {axis.name: axis.values[0] for axis in by}
    values, shape = action.reader.with_shape(first)
    asked, swept = action.questions(question.formulas), []
    if shape is None or not isinstance(asked, OneRoll) or asked.means:
        return None
    for axis in by:
        slot = action.reader.slots[action.reader.find(axis.name)]
        read = [action.reader.with_shape({axis.name: text}) for text in axis.values]
        if any(own != 1 << slot for _, own in read):
            return None
        swept.append((slot, [each[slot] for each, _ in read]))
    *outer, (last, innermost) = swept

    def along_the_last(others: Sequence[object]) -> Iterable[Sequence[object]]:
        chosen = {slot: [value] for (slot, _), value in zip(outer, others, strict=True)} | {last: innermost}
        return product(*[chosen.get(slot) or (value,) for slot, value in enumerate(values)])

    requests = chain.from_iterable(map(along_the_last, product(*(each for _, each in outer))))
    return asked.solver.starts.figures_of(shape, requests)
