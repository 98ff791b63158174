"""The form, made from the inputs of one action."""

from collections.abc import Callable
from functools import partial

from attrs import define, field
from nicegui import html, ui

from ruledsl import ActionInfo, InputInfo
from ruledsl.values.text import label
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
    """`state_place` is where the fields of the states go."""

    def __init__(self, entries: Entries, state_place: ui.element, on_change: Callable[[], None]) -> None:
        self.entries = entries
        self._state_place = state_place
        self._on_change = on_change
        self._outline: Outline | None = None
        self._drawn: object = None
        self._fields: dict[str, tuple[InputInfo, ui.input | ui.select]] = {}
        self._actions = html.div().classes("actions")
        self._inputs = html.div()
        self._drawn_actions: object = None
        with state_place.set_visibility(False):
            self._state_fields = html.div().classes("fields")
            button("Reset", "restart_alt", self._reset)

    @property
    def action(self) -> ActionInfo | None:
        return self._outline.actions.get(self.entries.action) if self._outline else None

    @property
    def request(self) -> Request | None:
        if self.action is None:
            return None
        values = {each.name: value for each in self.action.inputs if (value := self.entries.values.get(each.name))}
        return Request(self.action.name, values, self.entries.extra)

    def follow(self, outline: Outline) -> None:
        self._outline = outline
        if self.entries.action not in outline.actions:
            self.entries.action = next(iter(outline.actions), "attack")
        listed = {name: each.description for name, each in outline.actions.items()}
        if listed != self._drawn_actions:
            self._drawn_actions = listed
            with self._actions.clear():
                if listed:
                    list_field("Action", {name: label(name) for name in listed}, self.entries.action, self._choose)
                self._about = ui.label().classes("help")
        self._draw()

    def _choose(self, action: str) -> None:
        self.entries.action = action
        self._draw()
        self._on_change()

    def _draw(self) -> None:
        action, values = self.action, self.entries.values
        self._about.set_text(action.description if action else "There is no action yet, so there is nothing to roll.")
        inputs = action.inputs if action else ()
        starting = self._outline.starting[action.name] if self._outline and action else {}
        for info in inputs:
            if info.name not in values or not still_fits(info, values[info.name]):
                values[info.name] = starting.get(info.name, "")
        if inputs == self._drawn:
            return
        self._drawn, self._fields = inputs, {}
        with self._inputs.clear():
            self._group("", [each for each in inputs if each.kind == "input"])
            self._group("Optional rules", [each for each in inputs if each.kind == "option"])
            if row := next((each.name for each in inputs if each.type == "row"), None):
                with html.div().classes("field extra"):
                    text_field("Change a cell", self.entries.extra, self._set_extra, f"{row}.column=value")
                    ui.label("Try another figure from a table without editing it").classes("help")
            else:
                self.entries.extra = ""
        self._draw_state()

    def _states(self) -> list[InputInfo]:
        return [each for each in self.action.inputs if each.kind == "state"] if self.action else []

    def _draw_state(self) -> None:
        with self._state_fields.clear():
            for info in self._states():
                self._field(info)
        self._state_place.set_visibility(bool(self._states()))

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
            value = "yes" if checked else "no"
            self._set(info.name, "" if value == info.default else value)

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
                shown = value or info.default
                options = {each: each for each in (*info.choices, shown) if each}
                control = list_field(name, options if info.default else {"": "—"} | options, shown or "", change)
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

        amount, _, unit = value.rpartition(" ")
        amount, unit = (amount, unit) if unit in info.units else (value, info.unit or "")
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

    def _set(self, name: str, value: str) -> None:
        values = self.entries.values
        states = self._all_states()
        owners = sorted({owner for state in states.values() for owner in state.default_reads} - states.keys())
        before = tuple(values.get(owner, "") for owner in owners)
        values[name] = value
        if name in owners:
            self.entries.put_by[before] = {state: values.get(state, "") for state in states}
            after = tuple(values.get(owner, "") for owner in owners)
            restored = dict.fromkeys(states, "") | self.entries.put_by.pop(after, {})
            if restored != self.entries.put_by.get(before):
                values.update(restored)
                self._draw_state()
        self._on_change()

    def _all_states(self) -> dict[str, InputInfo]:
        actions = self._outline.actions.values() if self._outline else ()
        return {each.name: each for action in actions for each in action.inputs if each.kind == "state"}

    def carry(self, state: dict[str, str]) -> None:
        self.entries.values.update(state)
        self._draw_state()
        self._on_change()

    def _reset(self) -> None:
        self.entries.put_by.clear()
        self.carry(dict.fromkeys(self._all_states(), ""))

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
