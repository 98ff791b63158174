"""One text with its parents, checked as far as it can be. Each part is worked out when it is first asked for."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from ruledsl.api.loading import load_with
from ruledsl.api.ruleset import Ruleset
from ruledsl.authoring.validation import review
from ruledsl.checker.merge import Layer
from ruledsl.checker.model import Model
from ruledsl.diagnostics import Diagnostic, RuleError, RulesetError, Source, Span
from ruledsl.editing.lenient import Checked, check_leniently
from ruledsl.editing.places import File, Place
from ruledsl.editing.references import References, Symbol
from ruledsl.files.loader import Loader, shared_parser
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.space.findings import findings
from ruledsl.syntax import nodes as n
from ruledsl.syntax.blocks import parse_file
from ruledsl.values.text import plain


class _EditorLoader(Loader):
    """Prefers an editor's unsaved text to the file on disk, and keeps each text as it was typed."""

    def __init__(self, unsaved: Mapping[Path, str]) -> None:
        super().__init__(DEFAULT_LIMITS)
        self.unsaved = {path.resolve(): text for path, text in unsaved.items()}
        self.read: dict[str, tuple[str, Path, bool]] = {}

    def _read(self, path: Path, bundled: bool = False) -> str:
        text = None if bundled else self.unsaved.get(path.resolve())
        if text is None:
            text = super()._read(path, bundled)
        else:
            self._count(len(text))
        self.read[path.name if bundled else str(path)] = text, path, not bundled
        return text


class Analysis:
    """`path` is the file that the text stands for, and `unsaved` has the text of other files that are being edited."""

    def __init__(
        self, text: str, path: Path | None = None, unsaved: Mapping[Path, str] | None = None, name: str = "ruleset"
    ) -> None:
        self.name = str(path or name)
        self.unsaved = unsaved or {}
        self._loader = _EditorLoader(self.unsaved)
        self._failure: RuleError | None = None
        try:
            self._loader.load_text(text, self.name, path)
            self.layers: Sequence[Layer] = self._loader.layers
        except RuleError as error:  # Such as a parent that is not there. The text's own names are still of use.
            self._failure, self.layers = error, [_alone(Source(self.name, plain(text)))]
        self.file = File(self.layers[-1].source, text, path, True)
        self._files = {self.name: self.file}

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        """The quick half of `check`."""

        return list(self._loaded.diagnostics) if isinstance(self._loaded, RulesetError) else review(self._loaded)

    def findings(self) -> list[Diagnostic]:
        """The slow half, which goes through every legal request."""
        if isinstance(self._loaded, RulesetError):
            return []
        return findings(self._loaded, known=self.diagnostics).diagnostics

    @cached_property
    def _loaded(self) -> Ruleset | RulesetError:
        def read() -> None:
            if self._failure:
                raise self._failure

        try:
            return load_with(self._loader, read)
        except RulesetError as error:
            return error

    @cached_property
    def checked(self) -> Checked:
        return check_leniently(self.layers)

    @property
    def model(self) -> Model:
        """With mistakes it is not fit to run, and a name whose formula has one has no term."""
        return self.checked.model

    @cached_property
    def references(self) -> References:
        """The parents are checked alone too, since lines of theirs may have been replaced or removed."""
        parents = [check_leniently(self.layers[:count]) for count in range(1, len(self.layers))]
        return References([*parents, self.checked])

    def file_of(self, source: Source) -> File:
        if source.name not in self._files:
            self._files[source.name] = File(source, *self._loader.read.get(source.name, (source.text, None, False)))
        return self._files[source.name]

    def place(self, span: Span) -> Place:
        file = self.file_of(span.source)
        return Place(file, file.typed_offset(span.start), file.typed_offset(span.end))

    def shown_at(self, diagnostic: Diagnostic) -> Place | None:
        """Its place in this text or, if it is in another file, the first line here that names a file."""
        if diagnostic.span is None or diagnostic.span.source.name == self.name:
            return diagnostic.span and self.place(diagnostic.span)
        body = self.layers[-1].body
        lines = [*body, *(line for node in body for line in getattr(node, "body", ()))]
        naming = [line.span for line in lines if isinstance(line, n.Extends | n.Sheet)]
        own = [span for span in naming if self.file_of(diagnostic.span.source).name in span.text]
        return self.place((own or naming)[0]) if naming else None

    def edits(self, diagnostic: Diagnostic) -> list[tuple[Place, str]]:
        """Its edits, if the author can make them all."""
        edits = [(self.place(span), text) for span, text in diagnostic.edits]
        return edits if all(place.file.is_editable for place, _ in edits) else []

    def symbol_at(self, offset: int) -> tuple[Symbol, Place] | None:
        """What is named at an offset of the text as typed, and the place of that name."""
        found = self.references.at(self.file.source, self.file.checked_offset(offset))
        return found and (found[0], self.place(found[1]))

    def definition(self, offset: int) -> Place | None:
        """Where the name was first defined. From there, or from any `replace` of it, that is the one before."""
        found = self.symbol_at(offset)
        places = [self.place(span) for span in found[0].definitions] if found else []
        if found and found[1] in places:
            return places[max(0, places.index(found[1]) - 1)]
        return self.place(found[0].definition) if found and found[0].definition else None

    def uses(self, offset: int, others: Iterable["Analysis"] = ()) -> list[Place]:
        """Every place that names the same thing, here and in `others`. Places in one file share one `File`."""
        found = self.symbol_at(offset)
        places = {(at.file.path, at.start): at for at in map(self.place, found[0].spans if found else ())}
        files = {file.path: file for file in self._files.values()}
        for other in others:
            shares_a_file = any(
                other.file_of(layer.source).path in files for layer in other.layers if not layer.bundled
            )
            for symbol in other.references.symbols if shares_a_file else ():
                theirs = {(at.file.path, at.start): at for at in map(other.place, symbol.spans)}
                if any(at.file.is_editable and spot in places for spot, at in theirs.items()):
                    places |= {
                        spot: at._replace(file=files.setdefault(spot[0], at.file)) for spot, at in theirs.items()
                    }
        return list(places.values())


def _alone(source: Source) -> Layer:
    body: tuple[n.Node, ...] = ()
    with suppress(RuleError):
        DEFAULT_LIMITS.require("file_bytes", len(source.text))
        body = parse_file(source, shared_parser(), DEFAULT_LIMITS).body
    return Layer(source, body, False)
