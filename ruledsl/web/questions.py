"""The job behind the odds panel."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from math import ceil
from typing import NamedTuple

import ruledsl
from ruledsl import LimitError, RuleError, Ruleset, Scene
from ruledsl.analysis.charts import Charted
from ruledsl.analysis.fights import Asked
from ruledsl.analysis.figures import Panel
from ruledsl.analysis.grids import Grid
from ruledsl.analysis.lineups import Lineup, Shot
from ruledsl.analysis.measures import Measure, headline
from ruledsl.analysis.points import Point, point_at
from ruledsl.api.distribution import gathered, percent
from ruledsl.api.duel import LEFT_OUT
from ruledsl.values.types import WHOLE
from ruledsl.web.jobs import Draft, Problem, loaded, parent_of
from ruledsl.web.shots import named
from ruledsl.web.steps import SavedScene, form_problem


class Question(NamedTuple):
    """As typed. `across` is the input to sweep, and `span` its values. Each of the `pins` is a scene, as JSON."""

    across: str = ""
    span: str = ""
    formula: str = ""
    rounds: str = ""
    until: str = ""
    compare: bool = True
    pins: tuple[str, ...] = ()


class Statistic(NamedTuple):
    title: str
    value: str
    change: str = ""


class Answer(NamedTuple):
    """`caption` says which shot it is for. The `summary` of several shots stands in the place of `figures`.

    `gap` is the word for a bar that is missing, and `sample` a test that the author might ask about.
    """

    caption: str = ""
    figures: tuple[Statistic, ...] = ()
    summary: Grid | None = None
    duels: tuple[str, ...] = ()
    panels: tuple[Panel, ...] = ()
    grids: tuple[Grid, ...] = ()
    notes: tuple[str, ...] = ()
    pins: tuple[str, ...] = ()
    is_swept: bool = False
    is_fight: bool = False
    gap: str = ""
    sample: str = ""


def ask(draft: Draft, saved: SavedScene, question: Question) -> Answer | Problem:
    rules = loaded(draft)
    scene = Scene.from_json(rules, saved)
    scenes = [*(Scene.from_json(rules, json.loads(pin)) for pin in question.pins), scene]
    caption, names = named(scenes, question.across)
    try:
        shots = dict(zip(names, scenes, strict=True))
        answer = _of_several(shots, question) if len(shots) > 1 else _of_one(scene, parent_of(draft), question)
    except RuleError as error:
        form = scene.form()
        # A sweep fills in its own input, so that one may be blank.
        is_swept = any(each.info.name == question.across and (each.needed or each.problem) for each in form.fields)
        if not is_swept and not isinstance(error, LimitError) and (problem := form_problem(form)):
            return problem
        error.message = scene.worded(error)
        raise
    is_swept, is_fight = bool(question.across), bool(question.until.strip())
    return answer._replace(caption=caption, pins=(*names[:-1],), is_swept=is_swept, is_fight=is_fight)


def _asked(question: Question, rules: Ruleset) -> Asked:
    if until := question.until.strip():
        return Asked((), 1, until, None, None)
    formulas = (question.formula,) if question.formula.strip() else ()
    return Asked(formulas, WHOLE.read(question.rounds.strip() or 1, rules.limits), None, None, None)


def _by(question: Question) -> dict[str, object]:
    span = question.span.strip().removeprefix(f"{question.across}=")  # As it is written on the command line.
    return {question.across: span or None} if question.across else {}


def _of_one(scene: Scene, parent: Ruleset | None, question: Question) -> Answer:
    notes = []
    if question.compare and parent and scene.action in parent.actions:
        try:
            return _against(scene, parent, question)
        except LimitError:
            raise
        except RuleError as error:  # As for a gun that only the house rule has.
            notes = [f"Not compared with {parent.name}: {error.message}"]
    is_plain = not (question.across or question.until.strip())
    answer = _alone(scene, question) if is_plain else _of_several({"": scene}, question)
    return answer._replace(notes=(*notes, *answer.notes))


def _alone(scene: Scene, question: Question) -> Answer:
    asked = _asked(question, scene.rules)
    odds = scene.rules.odds(scene.action, scene.request, of=[*asked.formulas], repeat=asked.repeat)
    if odds.refusal:
        raise ruledsl.Refused("refused", odds.refusal)
    solved, too_hard = odds.within_limits()
    point = point_at({}, solved)
    notes = [f"Totals over {asked.repeat} rounds.", *map(str, odds.lost)] if asked.repeat > 1 else []
    if odds.cut_off:
        notes.append(f"Exploding dice are cut off with a chance of at most {float(odds.cut_off):.0e}.")
    notes += [f"{name} is left out: {error.message}." for name, error in too_hard.items()]
    return Answer(
        figures=tuple(Statistic(each.title, each.cell(point)) for each in headline(point)),
        panels=_panels(odds) if odds else (),
        grids=tuple(_grid(each) for each in solved.values() if len(each) > 1),
        notes=(*notes,),
        sample=_sample(point),
    )


def _against(scene: Scene, parent: Ruleset, question: Question) -> Answer:
    of, repeat, until, _, _ = _asked(question, scene.rules)
    comparison = ruledsl.compare(
        scene.rules,
        parent,
        scene.action,
        by=_by(question),
        of=of,
        repeat=repeat,
        until=until,
        request_at=scene.request_at,
    )
    ours, theirs = next(iter(comparison))
    afresh = (name for name in scene.request if name not in scene.request_at(parent, {}))
    notes = [f"In {parent.name}, {name} starts at another value, so that side starts afresh." for name in afresh]
    usual = headline(ours)
    telling = [
        each for each in comparison.shown if each in usual or (each.outcome is None and each.differs(ours, theirs))
    ]
    figures = [Statistic(each.title, each.cell(ours), _change(each, ours, theirs, parent.name)) for each in telling]
    return Answer(
        figures=() if comparison.by else (*figures,),
        panels=_panels(comparison),
        grids=(*comparison.grids(),),
        notes=(*notes, *comparison.notes()),
        gap=_gap([*comparison.sides[0], *comparison.sides[1]]),
        sample=_sample(ours),
    )


def _of_several(shots: dict[str, Scene], question: Question) -> Answer:
    rules = next(iter(shots.values())).rules
    asked = _asked(question, rules)
    lineup = Lineup(
        rules, {name: Shot(each.action, each.request_at) for name, each in shots.items()}, _by(question), asked
    )
    points = [point for side in lineup.sides for point in side]
    answer = Answer(
        panels=_panels(lineup),
        notes=lineup.notes,
        gap=_gap(points),
        sample=_sample(next(filter(None, points), points[0])),
    )
    if lineup.by:
        return answer._replace(grids=(*lineup.grids(),))
    if len(shots) == 1:
        figures = tuple(Statistic(each.title, each.cell(points[0])) for each in lineup.shown)
        return answer._replace(figures=figures, grids=(_grid(points[0]["rounds"]),))
    working = {name: scene for (name, scene), point in zip(shots.items(), points, strict=True) if not point.error}
    duels = (*_duels(working, question.until),) if asked.until else ()
    return answer._replace(summary=lineup.grids()[0], duels=duels, notes=(*answer.notes, *[LEFT_OUT] * bool(duels)))


def _duels(shots: dict[str, Scene], until: str) -> Iterator[str]:
    for (first, ours), (second, theirs) in combinations(shots.items(), 2):
        if ours.action == theirs.action:
            duel = ours.rules.duel(ours.request, theirs.request, ours.action, until=until)
            ends = [f"{name} first {percent(chance)}" for name, chance in zip((first, second), duel.first, strict=True)]
            ends += [f"same round {percent(duel.together)}", *[f"neither {percent(duel.never)}"] * bool(duel.never)]
            yield f"Duel: {' · '.join(ends)}"


def _panels(result: Charted) -> tuple[Panel, ...]:
    with suppress(RuleError):  # There is nothing to draw, and the notes say why.
        return ruledsl.chart(result).panels
    return ()


def _gap(points: list[Point]) -> str:
    return "refused" if all(point.refused for point in points if point.error) else "no odds"


def _sample(point: Point) -> str:
    """A test on the amount that has the most outcomes, which takes about two rounds to meet."""
    amounts = [each for name, each in point.items() if each.kind == "number" and each.mean and name.isidentifier()]
    fullest = max(amounts, key=len, default=None)
    if fullest is None or point.fight:
        return ""
    return f"{fullest.name} >= {max(1, ceil(2 * (fullest.mean or 0)))}"


def _change(measure: Measure, ours: Point, theirs: Point, parent: str) -> str:
    if not measure.differs(ours, theirs):
        return f"as in {parent}"
    difference = f", so {measure.change(ours, theirs)}" if measure.difference(ours, theirs) else ""
    return f"{measure.cell(theirs)} in {parent}{difference}"


def _grid(odds: ruledsl.Distribution) -> Grid:
    rows = gathered(odds.rows(), odds.kind == "number" and all(type(value) is int for value in odds))
    cells = tuple((text, percent(chance), percent(more) if more else "") for text, chance, more in rows)
    return Grid("", (odds.name, "chance", "at least" if odds.is_ordered else ""), cells)
