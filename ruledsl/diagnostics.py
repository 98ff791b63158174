"""Places in a user's text, and the one way in which a mistake is reported."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Self

from attrs import field, frozen

from ruledsl.patterns import regex

_CONTROL = regex("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_TO_COPY = regex(r'`[^`]{1,200}`|(?<!\S)"[^"]{1,50}"|(?<=: )ruledsl .*')
_WIDEST_EXCERPT = 160


def printable(text: str) -> str:
    """Spell out escape codes and other control characters, so that one line of a user's text stays text."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def wrapped(line: str, width: int | None, indent: str = "") -> str:
    """A `printable` line, broken to fit `width`. Commands, quotes and backticks stay whole, so they can be copied."""
    line = printable(line)
    if not width or len(line) <= width:
        return line
    from textwrap import fill

    glued = _TO_COPY.sub(lambda found: found[0].replace(" ", "\0"), line)
    text = fill(glued, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return text.replace("\0", " ")


@frozen(eq=False, slots=False)
class Source:
    """The text of one file, or of one formula typed on a command line."""

    name: str
    text: str = field(repr=False)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]


class Span(NamedTuple):
    """A stretch of a source, in characters from its start."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return bisect_right(self.source.line_starts, self.start)

    @property
    def column(self) -> int:
        return self.start - self.source.line_starts[self.line - 1] + 1

    def through(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)

    def part(self, start: int, end: int) -> "Span":
        """The stretch between two offsets that count from the start of this one."""
        return Span(self.source, self.start + start, self.start + end)

    def place(self, seen_from: "Span | None") -> str:
        """Where this is, for a message about another place: the file is named only if it differs."""
        if seen_from is not None and seen_from.source is self.source:
            return f"line {self.line}"
        return f"{self.source.name}, line {self.line}"


class Edit(NamedTuple):
    """Write `text` in place of what is at `span`."""

    span: Span
    text: str

    @property
    def title(self) -> str:
        old, new = self.span.text.strip(), " ".join(self.text.split())
        return f"Change to {new}" if old and new else f"Add {new}" if new else f"Remove {old}"


class Correction(str):
    """A hint that an editor can carry out: write `meant` for `typed`.

    Code that reads a value often does not know where it stands, so with no `places` the word is looked for in the
    place of the mistake.
    """

    typed: str
    meant: str
    places: tuple[Span, ...]

    def __new__(cls, words: str, typed: str = "", meant: str = "", *places: Span) -> Self:
        hint = super().__new__(cls, words)
        hint.typed, hint.meant, hint.places = typed, meant, places
        return hint

    def places_in(self, span: Span | None) -> tuple[Span, ...]:
        if self.places or span is None:
            return self.places
        found = list(re.finditer(rf"(?<![^\W\d]){re.escape(self.typed)}(?!\w)", span.text))
        return (span.part(*found[0].span()),) if len(found) == 1 else ()


class Pointer(str):
    """A note that speaks of other places, which an editor can link to."""

    places: tuple[Span, ...]

    def __new__(cls, words: str, *places: Span) -> Self:
        note = super().__new__(cls, words)
        note.places = places
        return note


class Subject(NamedTuple):
    """The word that a mistake is about. `owner` is the table or scale that lacks it, or the type that it has."""

    word: str
    owner: str = ""


@frozen
class Diagnostic:
    """One mistake or warning. `hint` is the way out, and `notes` give background.

    Programs read `edits`, `related` and `subject`, and never the words. A finding about some request has its `action`,
    that `request` and, if they matter, the `dice` that show it. A broken trend has an `other_request` too.
    """

    code: str
    message: str
    span: Span | None = None
    hint: str = ""
    notes: tuple[str, ...] = ()
    severity: str = "error"
    action: str | None = None
    request: dict[str, str] | None = field(default=None, hash=False)
    dice: tuple[str, ...] | None = None
    other_request: dict[str, str] | None = field(default=None, hash=False)
    subject: Subject | None = field(default=None, kw_only=True)

    @property
    def edits(self) -> tuple[Edit, ...]:
        """Together they carry out the hint. Most hints need the author's judgement, and have none."""
        hint = self.hint
        return tuple(Edit(at, hint.meant) for at in hint.places_in(self.span)) if isinstance(hint, Correction) else ()

    @property
    def related(self) -> tuple[tuple[str, Span], ...]:
        """The other places that play a part, each with the note that speaks of it."""
        return tuple((str(note), at) for note in self.notes if isinstance(note, Pointer) for at in note.places)

    @property
    def file(self) -> str | None:
        return self.span.source.name if self.span else None

    @property
    def line(self) -> int | None:
        return self.span.line if self.span else None

    @property
    def column(self) -> int | None:
        return self.span.column if self.span else None

    def to_json(self) -> dict[str, Any]:
        shown_by = {
            "action": self.action,
            "request": self.request,
            "dice": self.dice and [*self.dice],
            "other_request": self.other_request,
        }
        return {
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            **_place_json(self.span),
            "hint": str(self.hint),
            "notes": list(map(str, self.notes)),
            "related": [{"note": note, **_place_json(span)} for note, span in self.related],
            "edits": [{"text": text, **_place_json(span)} for span, text in self.edits],
        } | {key: value for key, value in shown_by.items() if value is not None}

    def __str__(self) -> str:
        return self.text()

    def text(self, width: int | None = None) -> str:
        """With a `width`, the words are wrapped to fit it. The line of the ruleset stays whole."""
        lines = [wrapped(f"{self.severity}[{self.code}]: {self.message}", width, "  ")]
        margin = " " * len(str(self.line or ""))
        notes = [*self.notes]
        if self.span:
            excerpt, carets = _excerpt(self.span)
            lines += [printable(f"{margin}--> {self.file}:{self.line}:{self.column}"), f"{margin} |"]
            lines += [f"{self.line} | {excerpt}", f"{margin} | {carets} {printable(self.hint)}".rstrip()]
            if width and self.hint and len(lines[-1]) > width:
                lines[-1:] = [f"{margin} | {carets}", wrapped(f"{margin} | {self.hint}", width, f"{margin} | ")]
        elif self.hint:
            notes.insert(0, self.hint)
        lines += [wrapped(f"{margin} = {note}", width, f"{margin}   ") for note in notes]
        return "\n".join(lines)


def _place_json(span: Span | None) -> dict[str, str | int | None]:
    end = span and span._replace(start=span.end)
    start = {"file": span and span.source.name, "line": span and span.line, "column": span and span.column}
    return start | {"end_line": end and end.line, "end_column": end and end.column}


def warning(code: str, message: str, span: Span | None, hint: str, *notes: str) -> Diagnostic:
    return Diagnostic(code, message, span, hint, notes, "warning")


def _excerpt(span: Span) -> tuple[str, str]:
    """The span's first line, cut down if it is very long, and the carets that go under it."""
    from rich.cells import cell_len  # Slow to import, and a run that goes well never gets here.

    start = span.column - 1
    line = span.source.text[span.start - start : span.start + _WIDEST_EXCERPT].partition("\n")[0]
    before, rest = line[:start], line[start:]
    if len(before) > _WIDEST_EXCERPT:
        before = "..." + before[-_WIDEST_EXCERPT // 2 :]
    before, marked, rest = (printable(part.replace("\t", "  ")) for part in (before, rest[: len(span.text)], rest))
    return (before + rest).rstrip(), " " * cell_len(before) + "^" * max(1, cell_len(marked))


class RuleError(Exception):
    """Something is wrong with a ruleset or a request. `str()` gives the message as the command line prints it.

    An error from exact odds has the `chance` that a roll ends in it, and `dice` for one such roll, if known.
    """

    chance: Fraction | None = None
    dice: tuple[str, ...] | None = None
    subject: Subject | None = None

    def __init__(
        self, code: str, message: str, span: Span | None = None, hint: str = "", notes: Iterable[str] = ()
    ) -> None:
        self.code = code
        self.message = message
        self.span = span
        self.hint = hint
        self.notes = tuple(notes)

    def at(self, span: Span | None) -> Self:
        """Give the error a place, unless it has a closer one already."""
        self.span = self.span or span
        return self

    def about(self, word: str, owner: str = "") -> Self:
        """Say which word is wrong, if it is not all that the error's place holds."""
        self.subject = Subject(word, owner)
        return self

    @property
    def diagnostic(self) -> Diagnostic:
        return Diagnostic(self.code, self.message, self.span, self.hint, self.notes, subject=self.subject)

    def to_json(self) -> dict[str, Any]:
        odds = {"chance": str(self.chance), "dice": self.dice and [*self.dice]} if self.chance else {}
        return self.diagnostic.to_json() | odds

    def __str__(self) -> str:
        return str(self.diagnostic)


class Refused(RuleError):
    """The rules themselves forbid what was asked, through a `refuse`."""

    def __str__(self) -> str:
        return "\n".join(map(printable, [f"refused: {self.message}", *(f" = {note}" for note in self.notes)]))


class NotGiven(RuleError):
    """An omitted input, an empty cell or a missing row was needed. `given` and `otherwise` catch this."""


class LimitError(RuleError):
    """The work would pass one of the `Limits`."""


class RulesetError(RuleError):
    """A ruleset has mistakes. `diagnostics` lists them all; the other attributes describe the first."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        first = self.diagnostics[0]
        super().__init__(first.code, first.message, first.span, first.hint, first.notes)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"diagnostics": [each.to_json() for each in self.diagnostics]}

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.diagnostics))
