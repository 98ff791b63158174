"""Draws an answer of the odds panel: its figures, its chart and its tables."""

from nicegui import html, ui

from ruledsl.analysis.figures import Panel
from ruledsl.analysis.grids import Grid
from ruledsl.analysis.lineups import leads
from ruledsl.web import charts
from ruledsl.web.parts import plain_table
from ruledsl.web.questions import Answer

_MOST_ROWS = 200
_MOST_LEADS = 16


class AnswerView:
    def __init__(self) -> None:
        self.answer = Answer()
        self._picked = ""
        self._shape: object = None
        with html.div().classes("result"):
            self._caption = ui.label().classes("for-shot")
            self._figures = html.div().classes("figures")
            self._picker = ui.toggle([], on_change=self._pick).props("dense no-caps unelevated")
            self._legend = html.div().classes("legend")
            self._chart_place = html.div().classes("chart")
            self._leads = ui.label().classes("leads")
            self._notes = html.div().classes("help notes")
        self._numbers = ui.expansion("The numbers", on_value_change=self._show_numbers).props("dense")
        self._numbers.classes("numbers result")

    def show(self, answer: Answer) -> None:
        if answer == self.answer:
            return
        self.answer = answer
        self._caption.set_text(answer.caption)
        with self._figures.clear():
            for title, value, change in answer.figures:
                with html.div().classes("figure"):
                    html.div(title).classes("name")
                    html.div(value).classes("value")
                    if change:
                        html.div(change).classes("change")
            if answer.summary:
                plain_table(answer.summary)
            for duel in answer.duels:
                html.div(duel).classes("duel")
        with self._notes.clear():
            for note in answer.notes:
                if "--" not in note and "`ruledsl " not in note:  # Such advice is for the command line.
                    html.div(note)
        self._picker.set_options([*self._panels], value=self._shown_title())
        self._picker.set_visibility(len(answer.panels) > 1)
        self._numbers.set_visibility(bool(answer.grids))
        self._draw()
        self._show_numbers()

    @property
    def _panels(self) -> dict[str, Panel]:
        """By the axis that tells them apart."""
        by_height = self.answer.is_swept
        return {(each.y if by_height or each.kind == "lines" else each.x).label: each for each in self.answer.panels}

    def _shown_title(self) -> str | None:
        """The one that was picked or else the first of those with the most to show. A flat line shows least."""
        panels = self._panels
        fullest = max(panels, key=lambda title: _interest(panels[title], self.answer.is_swept), default=None)
        return self._picked if self._picked in panels else fullest

    def _pick(self) -> None:
        if self._picker.value not in (None, self._shown_title()):
            self._picked = self._picker.value
            self._draw()

    def _draw(self) -> None:
        panel = self._panels.get(self._shown_title() or "")
        gap = self.answer.gap if self.answer.is_swept else ""
        shape = panel and (charts.shape(panel), gap)
        if shape != self._shape:
            self._shape = shape
            with self._chart_place.clear():
                if panel:
                    self._chart = ui.echart({}, renderer="svg")
            with self._legend.clear():
                for series in panel.series if panel else ():
                    if panel and series.name:
                        with html.span():
                            line = f"3px {series.dash}" if panel.kind == "lines" else "10px solid"
                            html.i().style(f"border-top: {line} {series.colour}")
                            html.span(series.name)
        self._leads.set_text(_leads(panel, self.answer.is_fight) if panel and self.answer.is_swept else "")
        if panel:
            self._chart.options.update(charts.options(panel, gap))
            self._chart.style(f"height: {charts.height(panel)}px")

    def _show_numbers(self) -> None:
        with self._numbers.clear():
            for grid in self.answer.grids if self._numbers.value else ():
                _table(grid)


def _interest(panel: Panel, is_swept: bool) -> tuple[bool, int]:
    varies = is_swept and any(len({height for _, height in each.points}) > 1 for each in panel.series)
    return varies, len(panel.series[0].points)


def _leads(panel: Panel, lowest: bool) -> str:
    """Where the lines cross, in words. In a fight, fewer rounds are better."""
    if panel.kind != "lines" or len(panel.series) < 2 or panel.x.categories or panel.y.categories:
        return ""
    every = leads(panel, lowest)
    if not every or len(every) > _MOST_LEADS:
        return ""
    unit = panel.x.label.removesuffix(")").partition(" (")[2]
    stretches: dict[str, list[str]] = {}
    for start, end, names in every:
        who = "A tie" if len(names) == len(panel.series) else " and ".join(names)
        stretches.setdefault(who, []).append(f"{round(start, 2):g}–{round(end, 2):g}")
    lines = (f"{who}: {', '.join(spans)} {unit}".strip() for who, spans in stretches.items())
    return "\n".join([f"Where each is {'lowest' if lowest else 'highest'}", *lines])


def _table(grid: Grid) -> None:
    columns = [
        {"name": str(place), "field": str(place), "label": title, "align": "right" if place else "left"}
        for place, title in enumerate(grid.header)
    ]
    rows = [{str(place): cell for place, cell in enumerate(row)} for row in grid.rows]
    pages = _MOST_ROWS if len(rows) > _MOST_ROWS else None
    ui.table(columns=columns, rows=rows, row_key="0", title=grid.title or None, pagination=pages).props("dense flat")
