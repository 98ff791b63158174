"""Draws the scene's form, and hands what is entered back to the scene."""

from collections.abc import Callable
from functools import partial
from operator import methodcaller

from nicegui import html, ui
from nicegui.events import GenericEventArguments

from ruledsl import Field, Form, Scene
from ruledsl.values.text import label
from ruledsl.web import steps
from ruledsl.web.jobs import Problem
from ruledsl.web.parts import button, list_field, set_choices, set_props, text_field
from ruledsl.web.stage import Stage

_FITS_HALF = 13


class FormPanel:
    """`state_place` is where the fields of the states go."""

    def __init__(self, stage: Stage, state_place: ui.element) -> None:
        self._cell_problem: Problem | None = None
        self._searches: dict[str, tuple[str, str]] = {}  # By input, what is typed in its list and what was chosen.
        self._stage = stage
        self._state_place = state_place
        self._form: Form | None = None
        self._shape: object = None
        self._is_following = False
        self._updates: dict[str, Callable[[Field], None]] = {}
        self._cells: ui.input | None = None
        self._cells_typed = False
        with html.div().classes("actions") as self._top:
            with html.div().classes("fields"):
                with html.div().classes("field"):
                    self._actions = list_field("Action", {}, None, lambda action: self._choose(action=action))
                    self._about = ui.label().classes("help")
                with html.div().classes("field"):
                    self._shooters = list_field("Shooter", {}, None, lambda name: self._choose(shooter=name), adds=True)
                    _help(self._shooters, "Type a name to add one")
            self._remove = button("Remove this shooter", None, self._remove_shooter).classes("small")
        self._misfits = html.div()
        self._inputs = html.div()
        with state_place:
            self._state_fields = html.div().classes("fields")
            button("Reset", "restart_alt", partial(stage.start, Scene.reset))
        self._idle = ui.label("There is no action yet, so there is nothing to roll.").classes("help")
        for part in (self._top, state_place, self._idle):
            part.set_visibility(False)

    def follow(self, form: Form | None) -> None:
        """With no form, the ruleset has no action."""
        self._idle.set_visibility(form is None)
        self._top.set_visibility(form is not None)
        self._is_following = True  # What is put into a control from here is not the author's doing.
        try:
            self._draw(form.fields if form else ())
            if form:
                self._fill(form)
        finally:
            self._is_following = False
        self._form = form

    def _fill(self, form: Form) -> None:
        set_choices(self._actions, {name: label(name) for name in form.actions}, form.action)
        set_choices(self._shooters, {name: name for name in form.shooters}, form.shooter)
        self._about.set_text(form.description)
        self._remove.set_visibility(len(form.shooters) > 1)
        if not self._form or form.misfits != self._form.misfits:
            self._list_misfits(form.misfits)
        for field in form.fields:
            self._updates[field.info.name](field)
        is_same = self._form and _cell_owners(self._form) == _cell_owners(form)
        if self._cells and not (self._cells_typed and is_same):
            self._cells.value = " ".join(f"{key}={text}" for key, text in form.cells.items())
            self._cells_typed = False
            self._mark_cells(None)

    def _list_misfits(self, misfits: tuple[str, ...]) -> None:
        self._misfits.clear()
        if misfits:
            with self._misfits, html.div().classes("notice warning misfits"):
                html.span("These no longer fit the rules, and are not in use:").classes("what")
                for sentence in misfits:
                    html.span(sentence).classes("more")
                button("Forget them", None, partial(self._step, Scene.forget_misfits)).classes("small")

    def _step(self, step: steps.Step) -> None:
        if not self._is_following:
            self._stage.start(step)

    def _choose(self, **choice: str) -> None:
        self._step(methodcaller("choose", **choice))

    def _remove_shooter(self) -> None:
        self._step(methodcaller("remove", self._shooters.value))

    def _enter(self, field: Field, text: str) -> None:
        self._step(methodcaller("enter", field.info.name, text))

    def _pick(self, field: Field, value: str) -> None:
        """An input that is put back to a plain default follows that default again when the text changes it."""
        if not self._is_following:
            self._searches.pop(field.info.name, None)
        self._enter(field, "" if value == field.info.default else value)

    async def finish_typing(self) -> Problem | None:
        """Enter each search that was not ended with a choice, so that the old choice is not taken for it.

        It gives what is wrong with "Change a cell", which the scene does not know.
        """
        while self._searches:
            name, (typed, chosen) = self._searches.popitem()
            if typed.strip().casefold() not in chosen.casefold():
                await self._stage.take(methodcaller("enter", name, typed))
        return self._cell_problem

    def _change_cells(self, text: str) -> None:
        if not self._is_following:
            self._cells_typed = True
            self._stage.start(partial(steps.change_cells, text), self._mark_cells)

    def _mark_cells(self, problem: Problem | None) -> None:
        self._cell_problem = problem and problem._replace(message=f"Change a cell: {problem.message}", notes=())
        if self._cells:
            set_props(self._cells, {"error": bool(problem), "error-message": problem and problem.message})

    def _draw(self, fields: tuple[Field, ...]) -> None:
        """Only if the inputs themselves have changed, since a control that is drawn anew loses the cursor."""
        shape = [field.info for field in fields]
        if shape == self._shape:
            return
        self._shape, self._updates = shape, {}
        self._cells, self._cells_typed, self._cell_problem = None, False, None
        with self._inputs.clear():
            self._group("", [each for each in fields if each.info.kind == "input"])
            self._group("Optional rules", [each for each in fields if each.info.kind == "option"])
            if row := next((each.info.name for each in fields if each.info.type == "row"), None):
                with html.div().classes("field extra"):
                    self._cells = text_field("Change a cell", "", self._change_cells, f"{row}.column=value")
                    _help(self._cells, "Try another figure in a table, without editing it. It stays with its row.")
        states = [each for each in fields if each.info.kind == "state"]
        self._state_place.set_visibility(bool(states))
        with self._state_fields.clear():
            for field in states:
                self._field(field)

    def _group(self, heading: str, fields: list[Field]) -> None:
        if heading and fields:
            html.h3(heading)
        flags = [each for each in fields if each.is_flag]
        with html.div().classes("fields"):
            for field in fields:
                if field not in flags:
                    self._field(field)
        with html.div().classes("flags"):
            for field in flags:
                self._flag(field)

    def _flag(self, field: Field) -> None:
        with html.div().classes("flag"):
            box = ui.checkbox(field.label, on_change=lambda event: self._pick(field, "yes" if event.value else "no"))
            box.props("dense")
            origin = _origin_mark()
            if field.info.description.casefold() != field.label.casefold():
                _help(box, field.info.description)

        def update(now: Field) -> None:
            box.value = (now.value or now.default) == "yes"
            origin.set_visibility(now.from_example)

        self._updates[field.info.name] = update

    def _field(self, field: Field) -> None:
        with html.div().classes("field wide" if any(len(each) > _FITS_HALF for each in field.choices) else "field"):
            make = self._list if field.choices else self._distance if field.info.units else self._text
            control, fill = make(field)
            origin = _origin_mark()
            _help(control, field.info.description or ("" if field.choices else field.info.takes))

        def update(now: Field) -> None:
            fill(now)
            mistake = now.problem or ("Needed" if now.needed else None)
            set_props(control, {"error": bool(mistake), "error-message": mistake})
            if not now.choices:
                set_props(control, {"placeholder": now.default})
            origin.set_visibility(now.from_example)

        self._updates[field.info.name] = update

    def _list(self, field: Field) -> tuple[ui.element, Callable[[Field], None]]:
        control = list_field(field.label, _options(field), None, partial(self._pick, field))

        def search(event: GenericEventArguments) -> None:
            self._searches[field.info.name] = str(event.args), dict(control.options).get(control.value, "")

        control.on("input", search, js_handler="(event) => emit(event.target.value)")
        control.on("blur", self.finish_typing, [])
        return control, lambda now: set_choices(control, _options(now), _chosen(now))

    def _text(self, field: Field) -> tuple[ui.element, Callable[[Field], None]]:
        control = text_field(field.label, field.value, partial(self._enter, field))

        def fill(now: Field) -> None:
            if (control.value or "").strip() != now.value.strip():
                control.value = now.value

        return control, fill

    def _distance(self, field: Field) -> tuple[ui.element, Callable[[Field], None]]:
        """A number and a unit. A unit that is typed after the number wins over the list."""

        def entered() -> str:
            typed = (control.value or "").strip()
            return f"{typed} {units.value}" if typed[-1:].isnumeric() else typed

        def fill(now: Field) -> None:
            if entered() != now.value:
                control.value, units.value = now.amount_and_unit

        amount, unit = field.amount_and_unit
        with html.div().classes("distance"):
            control = text_field(field.label, amount, lambda _: self._enter(field, entered()))
            options = {each: each for each in field.info.units}
            units = list_field(None, options, unit, lambda _: self._enter(field, entered()))
            units.props["aria-label"] = f"Unit of {field.info.name}"
        return control, fill


def _chosen(field: Field) -> str:
    return field.value or (field.default if field.info.default else "")


def _options(field: Field) -> dict[str, str]:
    """A row's other names follow on further lines of its label, where a search finds them."""
    options = {name: "\n".join((name, *others)) for name, others in field.choices.items()}
    if chosen := _chosen(field):
        options.setdefault(chosen, chosen)  # Such as a level past the end of its scale.
    return options if field.info.default else {"": f"{field.default} (default)" if field.default else "—"} | options


def _cell_owners(form: Form) -> object:
    """What decides which changed cells are in force."""
    return form.shooter, form.action, [each.value or each.default for each in form.fields if each.info.type == "row"]


def _origin_mark() -> ui.label:
    return ui.label("From an example").classes("help origin")


def _help(control: ui.element, text: str) -> None:
    if text:
        control.props["aria-describedby"] = ui.label(text).classes("help").html_id
