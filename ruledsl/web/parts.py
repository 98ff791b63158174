"""Small pieces that the panels share. Each puts text into the page as text, never as markup."""

from collections.abc import Callable
from typing import Any, TypeVar

from nicegui import html, ui

from ruledsl import Form
from ruledsl.analysis.grids import Grid
from ruledsl.values.text import label
from ruledsl.web.jobs import Problem

Field = TypeVar("Field", ui.input, ui.select)

_LONG_LIST = 12
# So that typing part of a name and pressing Enter picks it.
_AIM_AT_FIRST_MATCH = """(typed) => setTimeout(() => {
  const list = getElement(%d)?.$refs.qRef;
  if (typed && list) { list.setOptionIndex(-1); list.moveOptionSelection(1, true); }
}, 50)"""


def button(text: str, icon: str | None, on_click: Callable[[], Any] | None, main: bool = False) -> ui.button:
    return ui.button(text, icon=icon, on_click=on_click).props(f"no-caps no-wrap {'unelevated' if main else 'flat'}")


def styled(field: Field) -> Field:
    return field.props("dense outlined stack-label hide-bottom-space no-error-icon")


def text_field(label: str, value: str, on_change: Callable[[str], None], placeholder: str = "") -> ui.input:
    field = ui.input(label, value=value, placeholder=placeholder, on_change=lambda event: on_change(event.value or ""))
    return styled(field).props("autocomplete=off autocapitalize=off spellcheck=false")


def list_field(
    label: str | None, options: dict[str, str], value: str | None, on_change: Callable[[str], None], adds: bool = False
) -> ui.select:
    """Only the first line of an option is shown, but all of it is searched. If it `adds`, a new one can be typed."""
    field = ui.select(
        options,
        label=label,
        value=value if value in options else None,
        with_input=adds or len(options) > _LONG_LIST,
        new_value_mode="add-unique" if adds else None,
        key_generator=(lambda text: text) if adds else None,
        on_change=lambda event: on_change(event.value or ""),
    )
    field.props[":option-label"] = r"(option) => option?.label?.split('\n')[0] ?? option"
    if not adds:
        field.on("input-value", js_handler=_AIM_AT_FIRST_MATCH % field.id)
    return styled(field).props("options-dense behavior=menu")


def set_choices(field: ui.select, options: dict[str, str], value: str) -> None:
    if [*options.items()] != [*dict(field.options).items()] or value != field.value:
        field.set_options(options, value=value)


def set_props(element: ui.element, props: dict[str, object]) -> None:
    """Sends nothing unless something has changed, so that a box that is being typed in is left alone."""
    if any(element.props.get(key) != value for key, value in props.items()):
        element.props.update(props)


def shot_name(form: Form) -> str:
    """Who does what, with which gun. A lone shooter needs no naming."""
    return " · ".join(filter(None, [form.shooter if form.shooters[1:] else "", label(form.action), form.holding]))


def plain_table(grid: Grid) -> None:
    with html.div().classes("plain-table"), html.table():
        for number, row in enumerate((grid.header, *grid.rows)):
            with html.tr():
                for cell in row:
                    (html.td if number else html.th)(cell)


def describe(problem: Problem) -> None:
    if problem.where:
        html.span(problem.where).classes("where")
    html.span(("Refused: " if problem.severity == "refusal" else "") + problem.message).classes("what")
    for more in filter(None, (problem.hint, *problem.notes)):
        html.span(more).classes("more")


class Notice(ui.element):
    """Holds the reason why there is no fresh result, when there is one."""

    def __init__(self) -> None:
        super().__init__()
        self.props["role"] = "status"
        self.classes("notices")
        self._problem: Problem | None = None

    def show(self, problem: Problem | None) -> None:
        if problem != self._problem:
            self._problem = problem
            with self.clear():
                if problem:
                    with html.div().classes(f"notice {problem.severity}"):
                        describe(problem)
