"""The shot in hand, described so that a page only has to draw it."""

import re
from typing import Any, NamedTuple

from ruledsl.api.info import InputInfo
from ruledsl.diagnostics import Refused, RuleError
from ruledsl.scene.ownership import Ownership
from ruledsl.values.text import label
from ruledsl.values.units import find_unit

# An input may be needed only after some dice, so several rolls are tried.
_SEEDS = range(12)


class Field(NamedTuple):
    """One input. `value` is what was entered or what a roll left, and with none the input comes to its `default`.

    `choices` has each row once, with its other names. `holder` is the input whose rows each keep their own value of
    this one. `needed` marks a blank that the action cannot do without, and `problem` says what is wrong with a value.
    """

    info: InputInfo
    label: str
    choices: dict[str, tuple[str, ...]]
    holder: str
    value: str
    default: str
    from_example: bool
    needed: bool
    problem: str

    @property
    def is_flag(self) -> bool:
        """Whether a tick box can stand for it. A yes or no with no plain default can also be left unsaid."""
        return self.info.type == "yes/no" and bool(self.info.default)

    @property
    def amount_and_unit(self) -> tuple[str, str]:
        """The value of a distance in two parts, for a box and a list of units."""
        amount, _, word = self.value.rpartition(" ")
        try:
            return amount, find_unit(word, dict.fromkeys(self.info.units))
        except RuleError:
            return self.value, self.info.unit or ""

    def to_json(self) -> dict[str, Any]:
        own = {key: value for key, value in self._asdict().items() if key != "info"}
        return self.info._asdict() | own | {"choices": [[name, *others] for name, others in self.choices.items()]}


class Form(NamedTuple):
    """`holding` is the shooter's gun, and `holder` its input. `cells` has the changed cells of the chosen rows.

    `problem` says why the shot cannot be rolled, if that is so. `misfits` are as in `Scene.misfits`, without those
    that a field reports. `chores` are as in `Scene.chores`.
    """

    shooters: tuple[str, ...]
    shooter: str
    actions: tuple[str, ...]
    action: str
    description: str
    holding: str
    fields: tuple[Field, ...]
    cells: dict[str, str]
    problem: str
    misfits: tuple[str, ...]
    holder: str
    chores: tuple[str, ...]

    @property
    def is_unfinished(self) -> bool:
        """Whether its `problem` is a blank or a mistake in a field, and not a refusal by the rules."""
        return any(each.needed or each.problem for each in self.fields)

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"fields": [each.to_json() for each in self.fields]}


def describe(ownership: Ownership, request: dict[str, str], from_example: set[str]) -> tuple[tuple[Field, ...], str]:
    """The fields, and why they cannot be rolled."""
    problems = {key: mistake for key, text in request.items() if (mistake := ownership.mistake(key, text))}
    needed, obstacle = ([], "") if problems else _try_out(ownership, request)
    fields, excluded = [], ownership.excluded(request)
    for name, each in ownership.used.items():
        if name in excluded:
            continue
        default = each.info.default or ""
        if each.info.default_formula:
            others = {key: text for key, text in request.items() if key.partition(".")[0] != name}
            default = ownership.values(others).get(name, "")
        if default and each.info.type == "row":
            default = ownership.spelled(name, default)
        value, problem = request.get(name, ""), problems.get(name, "")
        if value and each.info.choices and not problem:
            value = ownership.spelled(name, value)
        marks = name in from_example, name in needed, problem
        fields.append(Field(each.info, label(name), each.choices(), each.holder, value, default, *marks))
    if blanks := [each.label for each in fields if each.needed]:
        obstacle = f"Fill in {', '.join(blanks[:-1])}{' and ' if blanks[1:] else ''}{blanks[-1]}."
    return (*fields,), next((f"{label(key)}: {mistake}" for key, mistake in problems.items()), obstacle)


def _try_out(ownership: Ownership, request: dict[str, str]) -> tuple[list[str], str]:
    """The inputs that are still needed or, if there are none, what else stops a roll.

    A roll stops at the first input that it lacks. To find the others, that one gets a stand-in, which goes no further.
    """
    stand_ins: dict[str, str] = {}
    while error := _first_error(ownership, request | stand_ins):
        name = getattr(error, "input", None)
        if name not in ownership.used or name in stand_ins:
            break
        stand_ins[name] = _stand_in(ownership.used[name].info)
    # What one gun lacks says nothing about the gun that will be picked.
    needed = [name for name in stand_ins if ownership.used[name].holder not in stand_ins]
    return needed, in_form_words(error, ownership) if error and not needed else ""


def in_form_words(error: RuleError, ownership: Ownership) -> str:
    """Authors word refusals for the command line, as in "Bursts need mode=auto". In a form that is "Mode: auto"."""
    if not isinstance(error, Refused) or not ownership.inputs:
        return error.message
    names = "|".join(map(re.escape, ownership.inputs))
    return re.sub(rf"(?<![\w.])({names})=(?=\w)", lambda found: f"{label(found[1])}: ", error.message)


def _first_error(ownership: Ownership, request: dict[str, str]) -> RuleError | None:
    try:
        prepared = ownership.rules.prepare(ownership.action, request)
        for seed in _SEEDS:
            dict(prepared.roll(seed))
    except RuleError as error:
        return error
    return None


def _stand_in(info: InputInfo) -> str:
    return info.least or info.most or next(iter(info.choices), f"1 {info.unit}" if info.unit else "1")
