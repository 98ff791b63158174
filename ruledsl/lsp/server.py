"""The open documents, their analyses, and the messages that are sent for them."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lsprotocol import types
from pygls import uris
from pygls.lsp.server import LanguageServer

from ruledsl.diagnostics import Diagnostic, RuleError
from ruledsl.editing import Analysis, File, Place
from ruledsl.files.reading import decode, read_bytes
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.lsp.positions import offset_of, range_of
from ruledsl.values.text import line_ending
from ruledsl.version import VERSION

_PAUSE = 0.15  # Seconds without typing before the messages are worked out.
_MOST_NEIGHBOURS = 200
_START = types.Range(types.Position(0, 0), types.Position(0, 0))


def _path(uri: str) -> Path | None:
    name = uris.to_fs_path(uri) if uris.uri_scheme(uri) == "file" else None
    return Path(name) if name else None


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__(name="ruledsl", version=VERSION, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self._analyses: dict[str, Analysis] = {}
        self._publishing: asyncio.Task[None] | None = None

    def analysis(self, uri: str) -> Analysis:
        if uri not in self._analyses:
            text = self.workspace.get_text_document(uri).source
            self._analyses[uri] = Analysis(text, _path(uri), self._unsaved())
        return self._analyses[uri]

    def _unsaved(self) -> dict[Path, str]:
        return {path: each.source for each in self.workspace.text_documents.values() if (path := _path(each.uri))}

    def at(self, document: types.TextDocumentIdentifier, position: types.Position) -> tuple[Analysis, int]:
        analysis = self.analysis(document.uri)
        return analysis, offset_of(position, analysis.file.typed, self.workspace.position_codec)

    def neighbours(self, analysis: Analysis) -> Iterator[Analysis]:
        """The rulesets that may share its names. A parent is in its child's folder or below it."""
        paths = [
            path for layer in analysis.layers if not layer.bundled and (path := analysis.file_of(layer.source).path)
        ]
        roots = [root for folder in self.workspace.folders.values() if (root := _path(folder.uri))]
        roots += [Path(self.workspace.root_path)] if self.workspace.root_path else []
        folders = {path.parent for path in paths}
        folders |= {above for path in paths for above in path.parents if any(map(above.is_relative_to, roots))}
        unsaved = self._unsaved()
        found = dict.fromkeys([*unsaved, *(path for folder in sorted(folders) for path in folder.glob("*.rules"))])
        for path in islice((path for path in found if path != analysis.file.path), _MOST_NEIGHBOURS):
            with suppress(RuleError):
                text = unsaved[path] if path in unsaved else decode(read_bytes(path, DEFAULT_LIMITS), str(path))
                if path.suffix == ".rules":
                    yield Analysis(text, path, unsaved)

    # ---- Places ----

    def range(self, place: Place) -> types.Range:
        return range_of(place.start, place.end, place.file.typed, self.workspace.position_codec)

    def uri(self, file: File, own: str) -> str | None:
        """An open document keeps the editor's spelling of its address. `own` is that of the text analysed."""
        if file is self.analysis(own).file:
            return own
        opened = (each.uri for each in self.workspace.text_documents.values() if _path(each.uri) == file.path)
        return next(opened, uris.from_fs_path(str(file.path))) if file.path else None

    def location(self, place: Place, own: str) -> types.Location | None:
        uri = self.uri(place.file, own)
        return types.Location(uri, self.range(place)) if uri else None

    def workspace_edit(self, edits: Iterable[tuple[Place, str]], own: str) -> types.WorkspaceEdit:
        changes: dict[str, list[types.TextEdit]] = {}
        for place, text in edits:
            if uri := self.uri(place.file, own):
                text = text.replace("\n", line_ending(place.file.typed))
                changes.setdefault(uri, []).append(types.TextEdit(self.range(place), text))
        return types.WorkspaceEdit(changes)

    # ---- Messages ----

    def changed(self, uri: str, in_depth: bool = False) -> None:
        """Any open file may be the parent of another, so all are checked again, this one first.

        `in_depth` adds the slow findings of this one. That is too much work for every pause in typing.
        """
        self._analyses.clear()
        if self._publishing:
            self._publishing.cancel()
        self._publishing = asyncio.get_running_loop().create_task(self._publish(uri, in_depth))

    async def _publish(self, first: str, in_depth: bool) -> None:
        await asyncio.sleep(_PAUSE)
        for uri in sorted((each.uri for each in self.workspace.text_documents.values()), key=first.__ne__):
            self._send(uri, self.analysis(uri).diagnostics)
            await asyncio.sleep(0)
        if in_depth and (findings := await asyncio.to_thread(self.analysis(first).findings)):
            self._send(first, [*self.analysis(first).diagnostics, *findings])

    def _send(self, uri: str, diagnostics: list[Diagnostic]) -> None:
        found, version = (
            [self.diagnostic(each, uri) for each in diagnostics],
            self.workspace.get_text_document(uri).version,
        )
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))

    def diagnostic(self, diagnostic: Diagnostic, uri: str) -> types.Diagnostic:
        """A mistake in another file is shown on the line that names that file, and links to its own place."""
        analysis = self.analysis(uri)
        message, related = diagnostic.message, list(diagnostic.related)
        place = analysis.shown_at(diagnostic)
        if diagnostic.span and diagnostic.span.source.name != analysis.name:
            message = f"{analysis.place(diagnostic.span).file.name}, line {diagnostic.line}: {message}"
            related.insert(0, (diagnostic.message, diagnostic.span))
        locations = ((self.location(analysis.place(span), uri), note) for note, span in related)
        return types.Diagnostic(
            self.range(place) if place else _START,
            "\n".join(filter(None, [message, diagnostic.hint, *diagnostic.notes])),
            types.DiagnosticSeverity.Error if diagnostic.severity == "error" else types.DiagnosticSeverity.Warning,
            diagnostic.code,
            source="ruledsl",
            related_information=[types.DiagnosticRelatedInformation(at, note) for at, note in locations if at],
        )
