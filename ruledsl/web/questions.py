"""The job behind the odds panel."""

from typing import NamedTuple

import ruledsl
from ruledsl import LimitError, RuleError, Ruleset, Scene
from ruledsl.analysis.figures import Panel
from ruledsl.analysis.grids import Grid
from ruledsl.analysis.measures import Measure, measures_of
from ruledsl.analysis.points import Point
from ruledsl.analysis.sweeps import distinct
from ruledsl.api.distribution import gathered, percent
from ruledsl.values.types import WHOLE
from ruledsl.web.jobs import Draft, Problem, loaded, parent_of
from ruledsl.web.steps import SavedScene, form_problem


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


def ask(draft: Draft, saved: SavedScene, question: Question) -> Answer | Problem:
    scene = Scene.from_json(loaded(draft), saved)
    try:
        return _answer(scene, parent_of(draft), question)
    except RuleError as error:
        form = scene.form()
        # A sweep fills in its own input, so that one may be blank.
        is_swept = any(each.info.name == question.across and (each.needed or each.problem) for each in form.fields)
        if not is_swept and not isinstance(error, LimitError) and (problem := form_problem(form)):
            return problem
        raise


def _answer(scene: Scene, parent: Ruleset | None, question: Question) -> Answer:
    if not (question.compare and parent and scene.action in parent.actions):
        return _ask_of(scene, None, question)
    try:
        answer = _ask_of(scene, parent, question)
        notes = [
            f"In {parent.name}, {name} starts at another value, so that side starts afresh."
            for name in scene.request
            if name not in scene.request_at(parent, {})
        ]
    except LimitError:
        raise
    except RuleError as error:  # As for a gun that only the house rule has.
        answer, notes = _ask_of(scene, None, question), [f"Not compared with {parent.name}: {error.message}"]
    return answer._replace(notes=(*notes, *answer.notes))


def _ask_of(scene: Scene, parent: Ruleset | None, question: Question) -> Answer:
    rules, action = scene.rules, scene.action
    span = question.span.strip().removeprefix(f"{question.across}=")  # Hints spell it as the command line does.
    by = {question.across: span or None} if question.across else {}
    of = [question.formula] if question.formula.strip() else []
    repeat = WHOLE.read(question.rounds.strip() or 1, rules.limits)
    if parent:
        comparison = ruledsl.compare(rules, parent, action, by=by, of=of, repeat=repeat, request_at=scene.request_at)
        pair = next(iter(comparison))
        figures = () if by else _figures(comparison.shown, *pair)
        return Answer(figures, _panels(comparison, bool(by)), (*comparison.grids(),), (*comparison.notes(),))
    if by:
        sweep = ruledsl.sweep(rules, action, by=by, of=of, repeat=repeat, request_at=scene.request_at)
        if all(point.error for point in sweep):
            raise next(point.error for point in sweep if point.error)
        return Answer((), _panels(sweep, True), (*sweep.grids(),), (*sweep.notes(),))
    odds = rules.odds(action, scene.request, of=of, repeat=repeat)
    if odds.refusal:
        raise ruledsl.Refused("refused", odds.refusal)
    solved, too_hard = odds.within_limits()
    point = Point({}, solved)
    figures = _figures(distinct(measures_of([point], ()), [point]), point)
    notes = [f"Totals over {repeat} rounds."] if repeat > 1 else []
    if odds.cut_off:
        notes.append(f"Exploding dice are cut off with a chance of at most {float(odds.cut_off):.0e}.")
    notes += [f"{name} is left out: {error.message}." for name, error in too_hard.items()]
    panels = _panels(odds, False) if odds else {}
    return Answer(figures, panels, tuple(_grid(each) for each in solved.values() if len(each) > 1), (*notes,))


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
