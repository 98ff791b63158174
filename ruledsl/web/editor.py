"""The server's side of editor.js."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

# NiceGUI serves its copy of CodeMirror only once this is imported.
import nicegui.elements.codemirror  # noqa: F401
from nicegui import ui
from nicegui.events import GenericEventArguments

from ruledsl.diagnostics import Source
from ruledsl.editing import File
from ruledsl.files.loader import shared_parser
from ruledsl.syntax.colouring import token_patterns
from ruledsl.values.text import plain
from ruledsl.web.assisting import QUESTIONS
from ruledsl.web.documents import Document, Saved
from ruledsl.web.jobs import Draft, Problem
from ruledsl.web.workers import in_worker
from ruledsl.wording import capital


class Editor(ui.element, component="editor.js", dependencies=["assist.js", "drafts.js", "parents.js"]):
    """`text` is what the browser last sent, and `fingerprint` tells which state of the file it was edited from."""

    def __init__(self, document: Document, saved: Saved, is_only_copy: bool, on_text: Callable[[], None]) -> None:
        super().__init__()
        self.text, self.fingerprint = saved
        self.revision = time.time()
        self._document = document
        self._version = -1
        self._parts: dict[tuple[int, int], str] = {}
        self._on_text = on_text
        self.props.update({"patterns": token_patterns(shared_parser()), "document-key": document.key})
        self.props.update({"saved": saved._asdict(), "has-file": bool(document.path), "file-lost": is_only_copy})
        self.on("part", self._receive_part)
        self.on("text", self._receive)
        self.on("ask", self._answer)

    @property
    def draft(self) -> Draft:
        return Draft(self.text, self._document.name, self._document.path, self.revision)

    def _receive_part(self, event: GenericEventArguments) -> None:
        self._parts[event.args["version"], event.args["place"]] = event.args["part"]

    def _receive(self, event: GenericEventArguments) -> None:
        version, parts, self._parts = event.args["version"], self._parts, {}
        with suppress(KeyError):  # The connection dropped part of the way. `catch_up` will ask again.
            self.text = "".join(parts[version, place] for place in range(event.args["count"]))
            self._version, self.fingerprint = version, event.args["fingerprint"]
        self._on_text()

    async def catch_up(self) -> int:
        """Fetch what was typed since the last pause. Gives the version of the text."""
        await self.run_method("catchUp", self._version, timeout=30)
        return self._version

    def replace(self, version: int, text: str, saved: Saved | None = None) -> None:
        """One step that can be undone. It does nothing if the author has typed since that version."""
        self.run_method("replace", version, text, saved and saved._asdict())

    def revert(self, version: int, saved: Saved) -> None:
        """`replace` with the saved text. The author's is set aside among the drafts."""
        self.run_method("revert", version, saved._asdict())

    def file_is(self, saved: Saved | None) -> None:
        """While the file cannot be read, the browser keeps the text as a draft even if it has no edits."""
        self.run_method("fileIs", saved and saved._asdict())

    def rebase(self, saved: Saved) -> None:
        self.fingerprint = saved.fingerprint
        self.run_method("rebase", saved._asdict())

    def focus(self) -> None:
        self.run_method("focus")

    # ---- Places. A problem's are in the cleaned text that the checker sees. ----

    def _offsets(self) -> Callable[[tuple[int, int]], int]:
        file = File(Source("", plain(self.text)), self.text, None, True)
        starts = file.source.line_starts
        return lambda place: file.typed_offset(starts[min(place[0], len(starts)) - 1] + place[1] - 1)

    def underline(self, problems: Iterable[Problem]) -> None:
        offset = self._offsets()
        places = [
            {
                "start": offset(problem.start),
                "end": offset(problem.end),
                "severity": problem.severity,
                "title": f"{problem.message}\n{problem.hint}".strip(),
            }
            for problem in problems
            if problem.start and problem.end
        ]
        self.run_method("mark", self._version, places)

    def go_to(self, line: int, column: int) -> None:
        self.run_method("goTo", self._offsets()((line, column)))

    def mend(self, problem: Problem, text: str) -> None:
        """Make its edits, unless the author has typed since it was found in `text`."""
        offset = self._offsets()
        edits = [(offset(start), offset(end), text) for start, end, text in problem.edits]
        if text == self.text:
            self.run_method("edit", self._version, edits)

    async def _answer(self, event: GenericEventArguments) -> None:
        answer = await in_worker(partial(QUESTIONS[event.args["question"]], self.draft, *event.args["values"]))
        if isinstance(answer, Problem):
            answer = {"problem": f"{capital(answer.message)}. {capital(answer.hint)}."}
        if not self.client.is_deleted:
            self.run_method("answer", event.args["number"], answer)
