"""The page: it lays out the panels, and passes each change on from the text to the form to the results."""

import asyncio
import time
from functools import partial
from pathlib import Path

from attrs import define, field
from nicegui import app, background_tasks, html, ui

from ruledsl import RuleError
from ruledsl.web import jobs
from ruledsl.web.documents import Document, Saved
from ruledsl.web.editor import Editor
from ruledsl.web.form import Entries, Form
from ruledsl.web.jobs import Checked, Draft, Outline, Problem, Reading, Roll
from ruledsl.web.messages import Messages
from ruledsl.web.odds import OddsPanel, Settings
from ruledsl.web.parts import Notice
from ruledsl.web.rolling import Rolling, SetUp
from ruledsl.web.saving import Saving
from ruledsl.web.workers import Lane

_PANES = {"rules": "Rules", "inputs": "Inputs", "results": "Results"}
_STALE = "Stale: these results are from the last text that had no mistakes."
_NOTHING_YET = "The roll and the odds will be here once the text has no mistakes."


@define
class _Visit:
    """What a tab keeps over a reload, besides its text."""

    entries: Entries = field(factory=Entries)
    log: list[Roll] = field(factory=list)
    odds: Settings = field(factory=Settings)


async def workbench(document: Document) -> None:
    ui.page_title("ruledsl")
    await ui.context.client.connected()
    try:
        saved = document.read()
    except RuleError as error:
        # The editor still opens, since the browser may hold a draft that is now the only copy.
        saved = Saved("", "")
        ui.notify(error.message, type="negative", timeout=0, close_button=True)
    _Workbench(document, saved, app.storage.tab.setdefault(document.key, _Visit()))
    ui.page_title(f"{document.file_name} · ruledsl")


class _Workbench:
    def __init__(self, document: Document, saved: Saved, visit: _Visit) -> None:
        self._document = document
        self._revision = time.time()
        self._outline: Outline | None = None
        self._checked = asyncio.Event()
        self._wants_sample = not visit.log
        with html.div().classes("workbench") as self._page:
            self._lay_out(saved, visit)
        self._checks: Lane[Checked] = Lane(self._messages.place, self._show_check)
        ui.on("save", self._saving.save)
        ui.on("roll", self._rolling.roll)
        ui.on("returned", self._look_at_disk)
        ui.run_javascript(Path(__file__).with_name("window.js").read_text("utf-8"))

    def _lay_out(self, saved: Saved, visit: _Visit) -> None:
        with html.header().classes("top") as top:
            html.a("ruledsl", href="/rulesets", title="The bundled rulesets").classes("brand")
            with html.h1():
                self._title = ui.label().classes("title")
                ui.label(self._document.file_name).classes("file")
        with ui.tabs(on_change=self._show_pane).classes("panes").props("dense no-caps") as self._tabs:
            for name, text in _PANES.items():
                ui.tab(name, text)
        self._tabs.set_value("results")
        with html.main():
            with html.div().classes("pane rules"):
                self._editor = Editor(self._document.key, saved, self._check).classes("editor")
                self._messages = Messages(self._editor)
            inputs = html.section(**{"aria-label": "Inputs"}).classes("pane inputs")
            with html.div().classes("pane results") as self._results:
                self._stale = Notice()
                self._rolling = Rolling(visit.log, self._set_up_roll)
                self._odds = OddsPanel(visit.odds, self._annotate)
        with inputs:
            self._form = Form(visit.entries, self._rolling.state_place, self._refresh, self._check)
        with top:
            self._saving = Saving(self._document, saved, self._editor)

    def _show_pane(self) -> None:
        self._page.props["data-pane"] = self._tabs.value

    async def _look_at_disk(self) -> None:
        """The author is back from another window, and may have changed the file, its parent or a table's CSV there."""
        if self._document.path:
            self._revision = time.time()
            await self._saving.look_at_disk()
            self._check()

    def _check(self) -> None:
        self._saving.show_status()
        self._checked.clear()
        draft = Draft(self._editor.text, self._document.name, self._document.path, self._revision)
        entries, shown = self._form.entries, self._outline
        switched_in = shown.draft if shown and shown.action and shown.action.name != entries.action else None
        self._checks.submit(partial(jobs.check, draft, entries.action, dict(entries.values), switched_in))

    def _show_check(self, checked: Checked | Problem) -> None:
        self._checked.set()
        problems, outline, loads = Checked((checked,), None) if isinstance(checked, Problem) else checked
        if outline:
            self._outline = outline
            self._title.set_text(outline.title)
            self._form.follow(outline)
            self._refresh()
        stale = Problem("stale", _STALE if self._outline else _NOTHING_YET, severity="warning")
        self._stale.show(None if loads else stale)
        self._results.classes(**{"remove" if loads else "add": "stale"})
        self._messages.show(problems, outline.draft if outline and loads else None)

    def _refresh(self) -> None:
        if not self._outline:
            return
        self._rolling.forget_problem()
        request = self._form.request
        self._odds.follow(self._outline, request)
        if request and self._wants_sample:
            self._wants_sample = False
            background_tasks.create(self._rolling.sample(self._outline.draft, request))

    def _annotate(self, reading: Reading) -> None:
        self._form.annotate(reading)

    async def _set_up_roll(self) -> SetUp | None:
        await self._editor.catch_up()
        await self._checked.wait()
        if not (self._outline and (request := self._form.request)):
            return None
        return SetUp(self._outline.draft, request, partial(self._form.carry, holder=self._form.holder))
