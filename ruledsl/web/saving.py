"""Save, Download, Share and Format, and what happens when the file changes on disk."""

from collections.abc import Callable
from difflib import unified_diff
from functools import partial
from itertools import islice
from time import time

from nicegui import html, ui

from ruledsl import RuleError, format_text
from ruledsl.web.documents import Document, Saved
from ruledsl.web.editor import Editor
from ruledsl.web.jobs import Problem, players_page
from ruledsl.web.parts import button
from ruledsl.web.workers import in_worker

_SIDES = {"-": "On disk", "+": "Mine"}
_MOST_COMPARED = 200


class Saving:
    """The buttons, and the line that says whether the text is saved. `trouble` is why the file cannot be read."""

    def __init__(
        self, document: Document, saved: Saved, trouble: str, editor: Editor, tell: Callable[[str], None]
    ) -> None:
        self._tell = tell  # It is kept told of the saved text.
        self._trouble = trouble
        self._document = document
        self._saved = saved
        self._compared: Saved | None = None
        self._editor = editor
        self._status = ui.label().classes("status").props("role=status")
        with html.div().classes("tools"):
            button("Format", "format_align_left", self._format).props("color=white")
            self._revert_button = button("Revert", "history", self._revert).props("color=white")
            button("Share", "share", self._share).props('color=white title="A page on which players roll these rules"')
            button("Download", "download", self._download, main=not document.path).props(
                "color=white" if document.path else ""
            )
            if document.path:
                button("Save", "save", self.save, main=True).props('title="Ctrl+S"')
        with ui.dialog() as self._dialog, ui.card().classes("conflict"):
            html.h2("Not saved")
            self._reason = ui.label()
            ui.label("Your text is still in the editor. Download it to keep both versions.")
            self._difference = html.div(**{"aria-label": "How the two differ"}).classes("difference")
            with html.div().classes("bar"):
                button("Download my text", "download", self._download, main=True).props("autofocus")
                button("Load the file instead", None, self._revert)
                self._overwrite_button = button("Save mine over it", None, self._overwrite)
                button("Keep editing", None, self._dialog.close)

    def show_status(self) -> None:
        edited = self._editor.text != self._saved.text
        if not (edited or self._trouble) and self._editor.fingerprint != self._saved.fingerprint:
            self._editor.rebase(self._saved)
        if not self._document.path:
            status = "Edited: download it to keep it" if edited else self._document.remark
        elif self._trouble:
            status = f"Not saved: {self._trouble}"
        elif self._editor.fingerprint != self._saved.fingerprint:
            status = "Not saved, and the file has changed on disk"
        else:
            status = "Not saved" if edited else "Saved"
        self._tell(self._saved.text)
        self._status.set_text(status)
        self._status.classes(replace="status edited" if edited or self._trouble else "status")
        self._revert_button.set_enabled(edited and not self._trouble)

    async def save(self) -> None:
        await self._save(None)

    async def _overwrite(self) -> None:
        self._dialog.close()
        await self._save(self._compared and self._compared.fingerprint)

    def _compare(self, on_disk: Saved | None) -> None:
        self._compared = on_disk
        self._overwrite_button.set_visibility(on_disk is not None)
        lines = unified_diff(on_disk.text.split("\n"), self._editor.text.split("\n"), n=0) if on_disk else ()
        with self._difference.clear():
            for line in islice((line for line in islice(lines, 2, None) if line[0] in _SIDES), _MOST_COMPARED):
                with html.p().classes("mine" if line[0] == "+" else "theirs"):
                    html.span(_SIDES[line[0]]).classes("where")
                    html.code(line[1:300])

    async def _save(self, fingerprint: str | None) -> None:
        """`fingerprint` is of a state of the file that the author has seen, and is willing to lose."""
        if not self._document.path:
            await self._download()
            return
        await self._editor.catch_up()
        try:
            self._saved = self._document.save(self._editor.text, fingerprint or self._editor.fingerprint)
        except RuleError as error:
            self._reason.set_text(error.message)
            self._compare(self._document.look()[0] if error.code == "changed-on-disk" else None)
            self._dialog.open()
        else:
            self._editor.rebase(self._saved)
            self._trouble = ""
        self.show_status()

    async def look_at_disk(self) -> None:
        """Follow the file if the text has no edits. With edits, only the status changes."""
        version = await self._editor.catch_up()
        unedited = self._editor.text == self._saved.text
        saved, self._trouble = self._document.look()
        if not self._trouble:
            self._saved = saved
            if unedited and self._editor.text != saved.text:
                self._editor.replace(version, saved.text, saved)
        self._editor.file_is(None if self._trouble else saved)

    async def _revert(self) -> None:
        version = await self._editor.catch_up()
        self._dialog.close()
        try:
            self._saved = self._document.read()
        except RuleError as error:
            ui.notify(error.message, type="negative")
            return
        self._editor.revert(version, self._saved)

    async def _download(self) -> None:
        await self._editor.catch_up()
        ui.download.content(self._editor.text.encode(), self._document.file_name, "application/octet-stream")

    async def _share(self) -> None:
        await self._editor.catch_up()
        document = self._document
        page = await in_worker(partial(players_page, self._editor.draft._replace(revision=time())))
        if isinstance(page, Problem):
            ui.notify(f"Not shared: {page.message}", type="negative")
        else:
            ui.download.content(page, f"{document.name}.html", "application/octet-stream")
            ui.notify("Send this file to your players, or put it on a web site. It needs the internet to start.")

    async def _format(self) -> None:
        version = await self._editor.catch_up()
        text = await in_worker(partial(format_text, self._editor.text, name=self._document.file_name))
        if isinstance(text, Problem):
            ui.notify(f"Not formatted. {text.where}: {text.message}", type="negative")
        elif text == self._editor.text:
            ui.notify("The text is already tidy.")
        else:
            self._editor.replace(version, text)
        self._editor.focus()
