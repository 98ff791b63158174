"""The page: it lays out the panels, and passes each change on from the text to the form to the results."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from nicegui import app, html, ui

from ruledsl import Scene
from ruledsl.web import jobs, steps
from ruledsl.web.documents import Document
from ruledsl.web.editor import Editor
from ruledsl.web.form import FormPanel
from ruledsl.web.jobs import Checked, Outline, Problem
from ruledsl.web.messages import Messages
from ruledsl.web.odds import OddsPanel, Settings
from ruledsl.web.parts import Notice
from ruledsl.web.reports import Reports
from ruledsl.web.rolling import Rolling
from ruledsl.web.saving import Saving
from ruledsl.web.stage import Stage
from ruledsl.web.steps import Played
from ruledsl.web.storage import Stored
from ruledsl.web.workers import Lane

_PANES = {"rules": "Rules", "inputs": "Inputs", "results": "Results"}
_STALE = "Stale: these results are from the last text that had no mistakes."
_NOTHING_YET = "The roll and the odds will be here once the text has no mistakes."
_SECONDS_BETWEEN_LOOKS = 2


async def workbench(document: Document) -> None:
    ui.page_title("ruledsl")
    await ui.context.client.connected()
    with suppress(TimeoutError):  # The tab was closed meanwhile.
        scene, pins = [await Stored.fetch(f"{what} of {document.key}") for what in ("scene", "pins")]
        _Workbench(document, scene, pins, app.storage.tab.setdefault(document.key, Settings()))
        ui.page_title(f"{document.file_name} · ruledsl")


class _Workbench:
    def __init__(self, document: Document, scene: Stored, pins: Stored, settings: Settings) -> None:
        self._document = document
        self._stamp = document.stamp()
        self._outline: Outline | None = None
        self._checked = asyncio.Event()
        self._stage = Stage(scene, self._show_scene)
        with html.div().classes("workbench") as self._page:
            self._lay_out(pins, settings)
        self._checks: Lane[Checked] = Lane(self._messages.place, self._show_check)
        ui.on("save", self._saving.save)
        ui.on("roll", self._rolling.roll)
        ui.on("returned", self._look_at_disk)
        ui.timer(_SECONDS_BETWEEN_LOOKS, self._watch_file)
        ui.run_javascript(Path(__file__).with_name("window.js").read_text("utf-8"))

    def _lay_out(self, pins: Stored, settings: Settings) -> None:
        saved, trouble = self._document.look()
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
                self._editor = Editor(self._document, saved, bool(trouble), self._check).classes("editor")
                self._messages = Messages(self._editor, self._try)
            inputs = html.section(**{"aria-label": "Inputs"}).classes("pane inputs")
            with html.div().classes("pane results") as self._results:
                self._stale = Notice()
                self._rolling = Rolling(self._stage, self._catch_up, lambda: self._form.finish_typing())
                self._odds = OddsPanel(settings, pins)
                self._reports = Reports()
        with inputs:
            self._form: FormPanel = FormPanel(self._stage, self._rolling.state_place)
        with top:
            self._saving = Saving(self._document, saved, trouble, self._editor, self._reports.compare_with)

    def _try(self, finding: Problem) -> None:
        def done(outcome: object) -> None:
            self._rolling.notice.show(outcome if isinstance(outcome, Problem) else None)

        self._tabs.set_value("results")
        self._stage.start(partial(steps.try_request, finding.action, finding.request or ()), done)

    def _show_pane(self) -> None:
        self._page.props["data-pane"] = self._tabs.value

    async def _watch_file(self) -> None:
        if self._page.client.has_socket_connection and (stamp := self._document.stamp()) != self._stamp:
            self._stamp = stamp
            await self._look_at_disk()

    async def _look_at_disk(self) -> None:
        """The author is back from another window, and may have changed the file, its parent or a table's CSV there."""
        if self._document.path:
            self._editor.revision = time.time()
            with suppress(TimeoutError):  # The tab was closed meanwhile.
                await self._saving.look_at_disk()
                self._check()

    def _check(self) -> None:
        self._saving.show_status()
        self._checked.clear()
        self._checks.submit(partial(jobs.check, self._editor.draft))

    def _show_check(self, checked: Checked | Problem) -> None:
        self._checked.set()
        problems, outline = Checked((checked,), None) if isinstance(checked, Problem) else checked
        if outline:
            self._follow(outline)
        stale = Problem("stale", _STALE if self._outline else _NOTHING_YET, severity="warning")
        self._stale.show(None if outline else stale)
        self._results.classes(**{"remove" if outline else "add": "stale"})
        self._messages.show(problems, outline.draft if outline else None)

    def _follow(self, outline: Outline) -> None:
        self._outline = outline
        self._title.set_text(outline.title)
        self._stage.draft = outline.draft if outline.has_actions else None
        if not outline.has_actions:
            self._form.follow(None)
            self._odds.follow(outline, None)
            self._reports.follow(None)
            self._rolling.drop_sample()
        else:
            self._stage.start(Scene.follow_example, first=partial(self._odds.follow_edit, outline.draft))

    def _show_scene(self, played: Played | Problem) -> None:
        if isinstance(played, Problem):
            self._rolling.notice.show(played)
        elif self._outline and self._outline.has_actions:
            self._form.follow(played.form)
            self._rolling.follow(played)
            self._odds.follow(self._outline, played)
            self._reports.follow(played)

    async def _catch_up(self) -> None:
        await self._editor.catch_up()
        await self._checked.wait()
