"""Runs in the players' page. It takes each step on the scene, and answers with what to draw, as JSON."""

import json
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from attrs import evolve

from ruledsl.api.checking import from_layers
from ruledsl.api.ruleset import Ruleset
from ruledsl.checker.merge import Layer
from ruledsl.collector import collect_seldom
from ruledsl.diagnostics import LimitError, RuleError
from ruledsl.limits import Limits
from ruledsl.scene.form import Field, Form
from ruledsl.scene.real_dice import DiceNeeded, RealDice
from ruledsl.scene.records import LogEntry
from ruledsl.scene.scene import Scene
from ruledsl.syntax import nodes as n
from ruledsl.values.text import label

_LOGGED = 30
_UP_FRONT = 4  # Boxes, unless the action needs more.
_FIGURES = 3
_ODDS_STEPS = 300_000  # A roll waits for the odds before it, so they get about a second.


class Parsed(NamedTuple):
    """A ruleset that needs no parser. `types` has each type that is written in a table's header."""

    layers: list[Layer]
    types: dict[str, n.TypeName]
    limits: Limits


def start(folder: str) -> Callable[[str], str]:
    """`folder` holds the unpacked archive, which is part of the page and trusted as its code is."""
    collect_seldom()
    layers, types, limits = pickle.loads(Path(folder, "rules.pickle").read_bytes())
    limits = evolve(limits, odds_steps=min(limits.odds_steps, _ODDS_STEPS))
    return Session(from_layers(layers, [], limits, lambda span, _: types[span.text])).answer


class Session:
    def __init__(self, rules: Ruleset) -> None:
        self._rules = rules
        self._scene = Scene(rules)
        self._usual = self._scene.action
        self._asking: tuple[str, list[str], DiceNeeded] | None = None  # An action, its real dice so far, the next.
        self._needs = cache(self._needed_for)

    def answer(self, message: str) -> str:
        """A message is a list: "odds", or the name of a step and its arguments."""
        name, *arguments = json.loads(message)
        if name == "odds":
            return json.dumps({"figures": self._figures()})
        steps: dict[str, Callable[..., object]] = {
            "open": self._open,
            "choose": self._scene.choose,
            "rename": self._scene.rename,
            "remove": self._scene.remove,
            "enter": self._scene.enter,
            "reset": self._scene.reset,
            "forget": self._scene.forget_misfits,
            "undo": self._scene.undo,
            "roll": self._roll,
            "dice": self._take_dice,
            "cancel": lambda: None,
        }
        log, error = self._scene.log, ""
        self._asking = self._asking if name == "dice" else None
        try:
            steps[name](*arguments)
        except RuleError as mistake:
            error = (
                f"{mistake.message}: {mistake.hint}" if RealDice.is_mistyped(mistake) else self._scene.worded(mistake)
            )
        rolled = name in ("roll", "dice") and self._scene.log != log
        return json.dumps(self._view() | {"step": name, "error": error[:1].upper() + error[1:], "rolled": rolled})

    # ---- Steps ----

    def _open(self, saved: str | None) -> None:
        with suppress(ValueError):  # `from_json` says that it is damaged.
            saved = saved and json.loads(saved)
        self._scene = Scene(self._rules) if saved is None else Scene.from_json(self._rules, saved)

    def _roll(self, action: str, has_real_dice: bool, seed: str) -> None:
        """A chore that lacks nothing is done at once. Any other action that is not in hand is only taken up."""
        scene = self._scene
        with scene.doing(action):
            form = scene.form()
        if action != scene.action and (form.is_unfinished or action not in form.chores):
            scene.choose(action=action)
        elif form.is_unfinished:
            raise RuleError("bad-value", form.problem)
        elif seed.strip() and not (seed.strip().isdecimal() and len(seed) < 30):
            raise RuleError("bad-value", "a seed is a whole number, such as 7")
        else:
            self._throw(action, [] if has_real_dice else None, int(seed) if seed.strip() else None)

    def _take_dice(self, answer: str) -> None:
        if self._asking and answer.strip():
            action, answers, _ = self._asking
            self._throw(action, [*answers, answer], None)

    def _throw(self, action: str, answers: list[str] | None, seed: int | None) -> None:
        with self._scene.doing(action):
            if answers is not None and (needed := self._scene.real_dice(answers).needed):
                self._asking = action, answers, needed
            else:
                self._scene.roll(seed if answers is None else None, answers)
                self._asking = None

    # ---- What to draw ----

    def _view(self) -> dict[str, Any]:
        form = self._scene.form()
        needed = self._asking and self._asking[2]
        front = self._up_front(form)
        return form._asdict() | {
            "fields": [_field(each, each.info.name in front) for each in form.fields],
            "actions": [{"name": each, "label": label(each)} for each in form.actions],
            "is_usual": form.action == self._usual,
            "is_unfinished": form.is_unfinished,
            "asking": needed and {"question": f"Throw {needed}", "hint": label(needed.hint)},
            "log": [*map(_entry, self._scene.log[::-1][:_LOGGED])],
            "saved": json.dumps(self._scene.to_json()),
        }

    def _up_front(self, form: Form) -> set[str]:
        """The inputs in sight: what the action needs, the first few that are declared, and the states in use."""
        names = {each.info.name for each in form.fields if each.needed} | self._needs(form.action, form.holding)
        boxes = [each.info.name for each in form.fields if each.info.kind == "input" and not each.is_flag]
        for name in boxes:
            if len(names) < _UP_FRONT or len(boxes) == _UP_FRONT + 1:  # One box is not worth hiding.
                names.add(name)
        states = (each for each in form.fields if each.info.kind == "state")
        return names | {each.info.name for each in states if each.value or each.default}

    def _needed_for(self, action: str, holding: str) -> set[str]:
        """The gun, and what a new shooter who holds it would have to fill in."""
        scene = Scene(self._rules)
        scene.choose(action=action)
        holder = scene.form().holder
        if holder:
            scene.enter(holder, holding)
        return {each.info.name for each in scene.form().fields if each.needed or each.info.name == holder}

    def _figures(self) -> list[tuple[str, str]]:
        from ruledsl.analysis.measures import headline  # The form does not wait for these imports.
        from ruledsl.analysis.points import point_at

        try:
            point = point_at({}, self._rules.odds(self._scene.action, self._scene.request).within_limits()[0])
        except LimitError:
            return [("odds", "too much work for this page")]
        except RuleError:  # The form says why.
            return []
        return [(each.title, each.cell(point)) for each in headline(point)[:_FIGURES]]


def _field(field: Field, is_up_front: bool) -> dict[str, Any]:
    return field.to_json() | {"is_up_front": is_up_front, "is_flag": field.is_flag, "amount": field.amount_and_unit}


def _entry(entry: LogEntry) -> dict[str, Any]:
    return {"who": entry.who, "headline": entry.headline, "rows": entry.rows, "given": entry.given}
