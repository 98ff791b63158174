"""The odds panel."""

from functools import partial
from typing import Any

from attrs import define, field
from nicegui import html, ui

from ruledsl.analysis.grids import Grid
from ruledsl.values.text import label
from ruledsl.web import charts
from ruledsl.web.jobs import Outline, Problem
from ruledsl.web.parts import Notice, list_field, shot_name, text_field
from ruledsl.web.questions import Answer, Question, ask
from ruledsl.web.steps import Played
from ruledsl.web.workers import Lane

_MOST_ROWS = 200
_NO_ANSWER = Answer((), {}, (), ())


@define
class Settings:
    """`panel` is the title of the chart that was last picked."""

    question: Question = field(factory=Question)
    panel: str = ""


class OddsPanel:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._subject: Played | None = None
        self._answer = _NO_ANSWER
        self._shape: object = None
        question = settings.question
        with html.section(**{"aria-label": "Odds"}).classes("card odds") as self._card:
            with html.div().classes("heading"):
                html.h2("Exact odds")
                self._shot = ui.label().classes("help")
                html.span("Working…").classes("working")
                self._compare = ui.checkbox(value=question.compare).props("dense").set_visibility(False)
                self._compare.on_value_change(lambda event: self._change(compare=event.value))
            with html.div().classes("question"):
                options = {"": "Nothing", question.across: label(question.across) or "Nothing"}
                self._across = list_field("Sweep over", options, question.across, self._sweep)
                self._span = text_field("Values", question.span, lambda span: self._change(span=span), "All, or 1..9")
                text_field("Odds of", question.formula, lambda formula: self._change(formula=formula), "Any formula")
                text_field("Rounds", question.rounds, lambda rounds: self._change(rounds=rounds), "1").classes("short")
            self._notice = Notice()
            with html.div().classes("result") as self._result:
                self._figures = html.div().classes("figures")
                self._picker = ui.toggle([], on_change=self._pick).props("dense no-caps unelevated")
                self._chart_place = html.div().classes("chart")
                self._notes = html.div().classes("help notes")
            self._numbers = ui.expansion("The numbers", on_value_change=self._show_numbers).props("dense")
            self._numbers.classes("numbers result")
        self._span.set_visibility(bool(question.across))
        self._lane: Lane[Answer | Problem] = Lane(self._card, self._show)

    def follow(self, outline: Outline, played: Played | None) -> None:
        """With nothing `played`, the ruleset has no action."""
        before, self._subject = self._subject, played
        self._card.set_visibility(played is not None)
        if played is None:
            self._lane.drop()
            return
        form = played.form
        if before and before.form.action != form.action:
            self._show_answer(_NO_ANSWER)
        self._compare.set_visibility(form.action in outline.inherited)
        self._compare.set_text(f"Against {outline.parent}")
        options = {"": "Nothing"} | {each.info.name: each.label for each in form.fields}
        if options != self._across.options:
            self._across.set_options(options, value=self._across.value if self._across.value in options else "")
        self._change()

    def _sweep(self, across: str) -> None:
        self._span.set_visibility(bool(across))
        self._span.value = ""
        self._change(across=across)

    def _change(self, **changes: Any) -> None:
        question = self._settings.question = self._settings.question._replace(**changes)
        if self._subject:
            self._lane.submit(partial(ask, self._subject.draft, self._subject.saved, question))

    def _show(self, answer: Answer | Problem) -> None:
        if isinstance(answer, Problem):
            stale = ("Stale: below are the last odds that could be worked out.",) if self._answer.panels else ()
            self._notice.show(answer._replace(notes=(*answer.notes, *stale)))
            self._card.classes("stale")
            return
        self._notice.show(None)
        self._card.classes(remove="stale")
        if self._subject:
            form, across = self._subject.form, self._settings.question.across
            is_swept = any(each.info.name == across and form.holding in each.choices for each in form.fields)
            self._shot.set_text(shot_name(form._replace(holding="") if is_swept else form))
        if answer != self._answer:
            self._show_answer(answer)

    def _show_answer(self, answer: Answer) -> None:
        self._answer = answer
        with self._figures.clear():
            for title, value, change in answer.figures:
                with html.div().classes("figure"):
                    html.div(title).classes("name")
                    html.div(value).classes("value")
                    if change:
                        html.div(change).classes("change")
        with self._notes.clear():
            for note in answer.notes:
                html.div(note)
        self._picker.set_options([*self._answer.panels], value=self._shown_title())
        self._picker.set_visibility(len(answer.panels) > 1)
        self._draw()
        self._show_numbers()

    def _shown_title(self) -> str | None:
        """The one that was picked or else the first of those with the most to show."""
        panels = self._answer.panels
        fullest = max(panels, key=lambda title: len(panels[title].x.categories), default=None)
        return self._settings.panel if self._settings.panel in panels else fullest

    def _pick(self) -> None:
        if self._picker.value not in (None, self._shown_title()):
            self._settings.panel = self._picker.value
            self._draw()

    def _draw(self) -> None:
        panel = self._answer.panels.get(self._shown_title() or "")
        shape = panel and charts.shape(panel)
        if shape != self._shape:
            self._shape = shape
            with self._chart_place.clear():
                if panel:
                    self._chart = ui.echart({}, renderer="svg")
        if panel:
            self._chart.options.update(charts.options(panel))
            self._chart.style(f"height: {charts.height(panel)}px")

    def _show_numbers(self) -> None:
        with self._numbers.clear():
            for grid in self._answer.grids if self._numbers.value else ():
                _table(grid)


def _table(grid: Grid) -> None:
    columns = [
        {"name": str(place), "field": str(place), "label": title, "align": "right" if place else "left"}
        for place, title in enumerate(grid.header)
    ]
    rows = [{str(place): cell for place, cell in enumerate(row)} for row in grid.rows]
    pages = _MOST_ROWS if len(rows) > _MOST_ROWS else None
    ui.table(columns=columns, rows=rows, row_key="0", title=grid.title or None, pagination=pages).props("dense flat")
