"""The job behind the odds panel."""

from functools import partial
from typing import NamedTuple

import ruledsl
from ruledsl import LimitError, RuleError, Ruleset
from ruledsl.analysis.figures import Panel
from ruledsl.analysis.grids import Grid
from ruledsl.analysis.measures import Measure, measures_of
from ruledsl.analysis.points import Point
from ruledsl.analysis.sweeps import distinct
from ruledsl.api.distribution import gathered, percent
from ruledsl.values.types import WHOLE
from ruledsl.web.jobs import Draft, Problem, Reading, Request, attempt, loaded, parent_of, read_form


class Question(NamedTuple):
    """As typed. `across` is the input to sweep, `span` its values, and `formula` as for `odds --of`."""

    across: str = ""
    span: str = ""
    formula: str = ""
    rounds: str = ""
    compare: bool = True


class Figure(NamedTuple):
    title: str
    value: str
    change: str = ""


class Answer(NamedTuple):
    figures: tuple[Figure, ...]
    panels: dict[str, Panel]
    grids: tuple[Grid, ...]
    notes: tuple[str, ...]


class Reply(NamedTuple):
    reading: Reading
    answer: Answer | Problem


def ask(draft: Draft, request: Request, question: Question) -> Reply:
    return Reply(read_form(draft, request), attempt(partial(_answer, draft, request, question)))


def _answer(draft: Draft, request: Request, question: Question) -> Answer:
    rules, parent = loaded(draft), parent_of(draft)
    if not (question.compare and parent and request.action in parent.actions):
        return _ask_of(rules, None, request, question)
    try:
        return _ask_of(rules, parent, request, question)
    except LimitError:
        raise
    except RuleError as error:  # As for a gun that only the house rule has.
        alone = _ask_of(rules, None, request, question)
        return alone._replace(notes=(f"Not compared with {parent.name}: {error.message}", *alone.notes))


def _ask_of(rules: Ruleset, parent: Ruleset | None, request: Request, question: Question) -> Answer:
    action, values = request.action, request.read(rules)
    span = question.span.strip().removeprefix(f"{question.across}=")  # Hints spell it as the command line does.
    by = {question.across: span or None} if question.across else {}
    of = [question.formula] if question.formula.strip() else []
    repeat = WHOLE.read(question.rounds.strip() or 1, rules.limits)
    if parent:
        comparison = ruledsl.compare(rules, parent, action, values, by=by, of=of, repeat=repeat)
        pair = next(iter(comparison))
        figures = () if by else _figures(comparison.shown, *pair)
        return Answer(figures, _panels(comparison, bool(by)), (*comparison.grids(),), (*comparison.notes(),))
    if by:
        sweep = ruledsl.sweep(rules, action, values, by=by, of=of, repeat=repeat)
        if all(point.error for point in sweep):
            raise next(point.error for point in sweep if point.error)
        return Answer((), _panels(sweep, True), (*sweep.grids(),), (*sweep.notes(),))
    odds = rules.odds(action, values, of=of, repeat=repeat)
    if odds.refusal:
        raise ruledsl.Refused("refused", odds.refusal)
    point = Point({}, dict(odds))
    figures = _figures(distinct(measures_of([point], ()), [point]), point)
    notes = [f"Totals over {repeat} rounds."] if repeat > 1 else []
    if odds.cut_off:
        notes.append(f"Exploding dice are cut off with a chance of at most {float(odds.cut_off):.0e}.")
    panels = _panels(odds, False) if odds else {}
    return Answer(figures, panels, tuple(_grid(each) for each in odds.values() if len(each) > 1), (*notes,))


def _panels(result: ruledsl.Odds | ruledsl.Sweep | ruledsl.Comparison, swept: bool) -> dict[str, Panel]:
    """By the axis that tells them apart."""
    return {(panel.y if swept else panel.x).label: panel for panel in ruledsl.chart(result).panels}


def _figures(measures: tuple[Measure, ...], ours: Point, theirs: Point | None = None) -> tuple[Figure, ...]:
    """The chances and means that dice decide or that changed, or else everything."""
    telling = [
        each
        for each in measures
        if each.outcome is None
        and (len(each.odds(ours) or ()) > 1 or (theirs is not None and each.differs(ours, theirs)))
    ]
    return tuple(
        Figure(each.title, each.cell(ours), "" if theirs is None else _change(each, ours, theirs))
        for each in telling or measures
    )


def _change(measure: Measure, ours: Point, theirs: Point) -> str:
    return f"was {measure.cell(theirs)}" if measure.differs(ours, theirs) else "unchanged"


def _grid(odds: ruledsl.Distribution) -> Grid:
    rows = gathered(odds.rows(), odds.kind == "number" and all(type(value) is int for value in odds))
    cells = tuple((text, percent(chance), percent(more) if more else "") for text, chance, more in rows)
    return Grid("", (odds.name, "chance", "at least" if odds.is_ordered else ""), cells)
