"""The form, made from the inputs of one action."""

from collections.abc import Callable
from functools import partial

from attrs import define, field
from nicegui import html, ui

from ruledsl import ActionInfo, InputInfo, RuleError
from ruledsl.values.text import label
from ruledsl.values.units import find_unit
from ruledsl.web.jobs import Outline, Reading, Request
from ruledsl.web.parts import button, list_field, text_field
from ruledsl.web.starting import still_fits

_FITS_HALF = 13


@define
class Entries:
    """What has been entered, by name, for all the actions. An input that is left to its default has ""."""

    action: str = "attack"
    values: dict[str, str] = field(factory=dict)
    extra: str = ""
    # The states that were put by when an input that they belong to changed, such as a gun's rounds.
    put_by: dict[tuple[str, ...], dict[str, str]] = field(factory=dict)


class Form:
    """`state_place` is where the fields of the states go. After `on_action`, it waits for that action's outline."""

    def __init__(
        self, entries: Entries, state_place: ui.element, on_change: Callable[[], None], on_action: Callable[[], None]
    ) -> None:
        self.entries = entries
        self._state_place = state_place
        self._on_change = on_change
        self._on_action = on_action
        self._action: ActionInfo | None = None
        self._states: tuple[InputInfo, ...] = ()
        self._fields: dict[str, tuple[InputInfo, ui.input | ui.select]] = {}
        with html.div().classes("actions"):
            self._actions = list_field("Action", {}, None, self._choose)
            self._about = ui.label().classes("help")
        self._inputs = html.div()
        with state_place.set_visibility(False):
            self._state_fields = html.div().classes("fields")
            button("Reset", "restart_alt", self._reset)

    @property
    def request(self) -> Request | None:
        if self._action is None:
            return None
        values = {each.name: value for each in self._action.inputs if (value := self.entries.values[each.name])}
        return Request(self._action.name, values, self.entries.extra)

    def follow(self, outline: Outline) -> None:
        action, values = outline.action, self.entries.values
        self.entries.action = action.name if action else "attack"
        options = {name: label(name) for name in outline.actions}
        if options != self._actions.options:
            self._actions.set_options(options, value=self.entries.action)
        self._about.set_text(action.description if action else "There is no action yet, so there is nothing to roll.")
        inputs = action.inputs if action else ()
        before = dict(values)
        for info in inputs:
            if not values.get(info.name) or not still_fits(info, values[info.name]):
                values[info.name] = outline.starting.get(info.name, "")
        drawn = self._action.inputs if self._action else ()
        self._action, self._states = action, outline.states
        if inputs != drawn or values != before:
            self._draw(inputs)

    def _choose(self, action: str) -> None:
        if action and action != self.entries.action:
            self.entries.action = action
            self._on_action()

    def _draw(self, inputs: tuple[InputInfo, ...]) -> None:
        self._fields = {}
        with self._inputs.clear():
            self._group("", [each for each in inputs if each.kind == "input"])
            self._group("Optional rules", [each for each in inputs if each.kind == "option"])
            if row := next((each.name for each in inputs if each.type == "row"), None):
                with html.div().classes("field extra"):
                    cell = text_field("Change a cell", self.entries.extra, self._set_extra, f"{row}.column=value")
                    self._help(cell, "Try another figure in a table, without editing it")
            else:
                self.entries.extra = ""
        states = [each for each in inputs if each.kind == "state"]
        self._state_place.set_visibility(bool(states))
        with self._state_fields.clear():
            for info in states:
                self._field(info)

    def _group(self, heading: str, inputs: list[InputInfo]) -> None:
        if heading and inputs:
            html.h3(heading)
        flags = [each for each in inputs if each.type == "yes/no" and each.default]
        with html.div().classes("fields"):
            for info in inputs:
                if info not in flags:
                    self._field(info)
        with html.div().classes("flags"):
            for info in flags:
                self._flag(info)

    def _flag(self, info: InputInfo) -> None:
        def toggle(checked: bool) -> None:
            self._pick(info, "yes" if checked else "no")

        name, checked = label(info.name), (self.entries.values[info.name] or info.default) == "yes"
        with html.div().classes("flag"):
            box = ui.checkbox(name, value=checked, on_change=lambda event: toggle(bool(event.value))).props("dense")
            if info.description.casefold() != name.casefold():
                self._help(box, info.description)

    def _field(self, info: InputInfo) -> None:
        name, value, change = label(info.name), self.entries.values[info.name], partial(self._set, info.name)
        control: ui.input | ui.select
        with html.div().classes("field wide" if any(len(each) > _FITS_HALF for each in info.choices) else "field"):
            if info.choices:
                control = list_field(
                    name, _options(info, value), value or info.default or "", partial(self._pick, info)
                )
            elif info.units:
                control = self._distance(info, value)
            else:
                control = text_field(name, value, change, info.default or "")
            self._fields[info.name] = info, control
            self._help(control, info.description or ("" if info.choices else info.takes))

    def _distance(self, info: InputInfo, value: str) -> ui.input:
        """A number and a unit. A unit that is typed after the number wins over the list."""

        def change(_: object) -> None:
            typed = (control.value or "").strip()
            self._set(info.name, f"{typed} {units.value}" if typed[-1:].isnumeric() else typed)

        amount, _, word = value.rpartition(" ")
        try:
            unit = find_unit(word, dict.fromkeys(info.units))
        except RuleError:
            amount, unit = value, info.unit or ""
        with html.div().classes("distance"):
            control = text_field(label(info.name), amount, change, info.default or "")
            units = list_field(None, {each: each for each in info.units}, unit, change)
            units.props["aria-label"] = f"Unit of {info.name}"
        return control

    def _help(self, control: ui.element, text: str) -> None:
        if text:
            control.props["aria-describedby"] = ui.label(text).classes("help").html_id

    def _set_extra(self, extra: str) -> None:
        self.entries.extra = extra
        self._on_change()

    def _pick(self, info: InputInfo, value: str) -> None:
        """An input that is put back to its default follows that default again when the text changes it."""
        self._set(info.name, "" if value == info.default else value)

    @property
    def holder(self) -> tuple[str, ...]:
        """What the states now belong to: the values of the inputs that their defaults are worked out from."""
        read = {name for state in self._states for name in state.default_reads}
        return tuple(self.entries.values.get(name, "") for name in sorted(read - {each.name for each in self._states}))

    def _set(self, name: str, value: str) -> None:
        before, values = self.holder, self.entries.values
        values[name] = value
        if self.holder == before:
            self._on_change()
            return
        held = self.entries.put_by[before] = {state.name: values.get(state.name, "") for state in self._states}
        self.carry(dict.fromkeys(held, "") | self.entries.put_by.pop(self.holder, {}), self.holder)

    def carry(self, state: dict[str, str], holder: tuple[str, ...]) -> None:
        if holder != self.holder:  # The form moved on while the roll was being made.
            self.entries.put_by.setdefault(holder, {}).update(state)
            return
        self.entries.values.update(state)
        for name in state.keys() & self._fields.keys():
            info, control = self._fields[name]
            if isinstance(control, ui.select):
                control.set_options(_options(info, state[name]), value=state[name] or info.default or "")
            else:
                control.value = state[name]
        self._on_change()

    def _reset(self) -> None:
        self.entries.put_by.clear()
        self.carry({state.name: "" for state in self._states}, self.holder)

    def annotate(self, reading: Reading) -> None:
        for name, (info, control) in self._fields.items():
            mistake, default = reading.mistakes.get(name), reading.defaults.get(name)
            props: dict[str, object] = {"error": mistake is not None, "error-message": mistake}
            if info.default_formula and isinstance(control, ui.input):
                props["placeholder"] = default or ""
            elif info.default_formula:
                props["display-value"] = None if self.entries.values[name] else default
            if any(control.props.get(key) != value for key, value in props.items()):
                control.props.update(props)


def _options(info: InputInfo, value: str) -> dict[str, str]:
    options = {each: each for each in (*info.choices, value, info.default) if each}
    return options if info.default else {"": "—"} | options
