"""The jobs behind the form and the Roll button. Each takes a saved scene one step on."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from ruledsl import DiceNeeded, Form, LogEntry, RealDice, RuleError, Scene
from ruledsl.web.jobs import Draft, Problem, attempt, loaded

SavedScene = dict[str, Any]
Step = Callable[[Scene], object]

_LOGGED = 11
_TESTER = "Tester"


class Played(NamedTuple):
    """The scene after a step, and what the step gave. The `log` has the last few entries, the newest first.

    `outputs` are those of the action in hand, and `first_dice` what it throws first.
    """

    draft: Draft
    saved: SavedScene
    form: Form
    log: tuple[LogEntry, ...]
    outputs: tuple[str, ...]
    first_dice: DiceNeeded | None
    outcome: object


def play(draft: Draft, saved: SavedScene | None, step: Step) -> Played:
    rules = loaded(draft)
    try:
        scene = Scene.from_json(rules, saved)
    except RuleError:  # A first visit, or the browser holds something that is not a scene.
        scene = Scene(rules)
        scene.load_example()
    outcome = attempt(partial(step, scene))
    form, outputs = scene.form(), (*rules.model.actions[scene.action].outputs,)
    first_dice = None
    with suppress(RuleError):
        first_dice = scene.real_dice().needed
    return Played(draft, scene.to_json(), form, scene.log[::-1][:_LOGGED], outputs, first_dice, outcome)


def sample(draft: Draft, saved: SavedScene, seed: int) -> LogEntry:
    """A roll to show until the author's first. It spends nothing, since the scene that it leaves is not kept."""
    scene = Scene.from_json(loaded(draft), saved)
    scene.roll(seed)
    return scene.log[-1]


def try_request(action: str, request: tuple[tuple[str, str], ...], scene: Scene) -> None:
    """A shooter of its own takes it, so that nobody's sheet or ammunition is lost."""
    scene.choose(_TESTER, action)
    scene.set(dict(request))
    scene.set(dict.fromkeys(scene.request.keys() - dict(request).keys()))


def change_cells(text: str, scene: Scene) -> None:
    """Put these in the place of the changed cells of the chosen rows."""
    scene.set(dict.fromkeys(key for key in scene.request if "." in key))
    cells = scene.rules.read_request(scene.action, text)
    if any("." not in key for key in cells):
        raise RuleError("bad-value", "write the input, a dot, the column, = and the value")
    scene.set(cells)


def roll(answers: tuple[str, ...], scene: Scene) -> DiceNeeded | Problem | None:
    """With no `answers` the dice are thrown here. With too few, nothing happens but to say which are needed next."""
    try:
        if answers and (needed := scene.real_dice(answers).needed):
            return needed
        scene.roll(dice=answers or None)
    except RuleError as error:
        if RealDice.is_mistyped(error):  # The line of the ruleset has nothing to do with it.
            return Problem(error.code, error.message, error.hint)
        if problem := form_problem(scene.form()):
            return problem
        error.message = scene.worded(error)
        raise
    return None


def do_chore(action: str, answers: tuple[str, ...], scene: Scene) -> DiceNeeded | Problem | None:
    """The shot in hand stays as it is, unless the chore lacks something: then its form is opened."""
    with scene.doing(action):
        if not scene.form().is_unfinished:
            return roll(answers, scene)
    scene.choose(action=action)
    return form_problem(scene.form())


def form_problem(form: Form) -> Problem | None:
    """What is blank or wrong, in the words of the form and not those of the command line."""
    return Problem("form", form.problem) if form.is_unfinished else None
