"""Collects the checker's diagnostics, so that one mistake gives one of them."""

import re
from collections.abc import Callable
from itertools import pairwise
from types import TracebackType

from attrs import evolve

from ruledsl.diagnostics import Correction, Diagnostic, Pointer, RuleError, Span, Subject
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.values.spelling import is_slip
from ruledsl.values.tables import Table, UnknownRow

_ONCE_EACH = ("unknown-column", "limit")
# For when nothing is close enough to suggest.
_WAYS_OUT = {
    "unknown-row": "correct this, or add that row",
    "unknown-column": "correct this, or add that column",
    "unknown-choice": "correct this, or add it to the choices",
    "unknown-level": "correct this, or add it to the scale",
    "unknown-unit": "use one of the units below",
    "unknown-line": "use one of the lines below",
    "out-of-range": "change this, or the bounds",
}


class Reported(Exception):
    """Abandons a formula or a line whose mistake has already been reported."""


class TooManyMistakes(Exception):
    """Abandons the whole check. Looking for what was meant is slow, and no more messages would be listed."""


class Report:
    """`with report.about(span):` records a `RuleError` raised inside it, and goes on after the block.

    `damaged` holds the tables that have a reported mistake. A row or column that one of them lacks is excused.
    For an editor, `references` is a list, which gets each place that the checker finds the meaning of.
    """

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        self.diagnostics = diagnostics
        self.most = DEFAULT_LIMITS.diagnostics
        self.damaged: set[Table] = set()
        self.references: list[tuple[Span, object]] | None = None
        self.clashing_names = 0  # Each was perhaps meant to be a name that is now missing.
        self._seen: set[object] = set()
        self._repeats = 0
        self._excused: set[str] = set()
        self._mistyped: set[str] = set()
        self._hidden_names = 0
        self._hides_parent = False

    def add(self, error: RuleError) -> None:
        # A thing that is missing is one mistake however often it is used, and so is a limit however often it is passed.
        identity = error.message if error.code in _ONCE_EACH else error.span
        if identity in self._seen or (isinstance(error, UnknownRow) and error.table in self.damaged):
            self._repeats += error.code in _ONCE_EACH
            if error.subject and error.span:
                self.also_at(error.subject, error.span)
        else:
            self._seen.add(identity)
            error.hint = error.hint or _WAYS_OUT.get(error.code, "")
            self.diagnostics.append(error.diagnostic)
        if len(self.diagnostics) > self.most or self._repeats > 5 * self.most + 500:
            raise TooManyMistakes

    def also_at(self, subject: Subject, span: Span) -> None:
        """A word that has been reported gets no second message, but the correction for it mends this place too."""
        for number, each in enumerate(self.diagnostics):
            hint = each.hint
            if each.subject == subject and isinstance(hint, Correction) and hint.typed == span.text:
                places = [*dict.fromkeys((*hint.places_in(each.span), span))][: self.most]
                self.diagnostics[number] = evolve(each, hint=Correction(hint, hint.typed, hint.meant, *places))

    def add_note(self, first: int, code: str, words: str, span: Span) -> None:
        """Point to another place from each error of one kind, starting with error number `first`."""
        self.diagnostics[first:] = [
            evolve(each, notes=(*each.notes, Pointer(f"{words} {span.place(each.span)}", span)))
            if each.code == code
            else each
            for each in self.diagnostics[first:]
        ]

    def refer(self, span: Span, meaning: object) -> None:
        """Note what the text at a place means. editing/links.py lists the kinds of meaning."""
        if self.references is not None:
            self.references.append((span, meaning))

    def about(self, span: Span | None) -> "_Guard":
        return _Guard(self, span)

    def excuse(self, span: Span, hides: str = "") -> None:
        """Any word of a broken line may be a name that it would have defined, or most of one, or half of one."""
        self._excused.update(re.findall(r"\w+", span.text))
        words = re.findall(r"\w+", span.text[:200].partition("\n")[0].partition('"')[0])
        self._mistyped.update(words, map("".join, pairwise(words)))
        self._hidden_names += hides == "name"
        self._hides_parent |= hides == "parent"

    def unknown(self, name: str, error: Callable[[], RuleError]) -> Exception:
        """What to raise for a name that is not defined. Only its first use is a mistake."""
        is_new = name not in self._excused
        self._excused.add(name)
        if not is_new or self._hides_parent:
            return Reported()
        if len(name) > 2 and any(is_slip(word, name) or word.endswith(name) for word in self._mistyped):
            return Reported()
        if self._hidden_names:
            self._hidden_names -= 1
            return Reported()
        mistake = error()
        if self.clashing_names and not (isinstance(mistake.hint, Correction) and is_slip(name, mistake.hint.meant)):
            self.clashing_names -= 1
            return Reported()
        return mistake


class _Guard:
    def __init__(self, report: Report, span: Span | None) -> None:
        self.report = report
        self.span = span

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> bool:
        if isinstance(error, RuleError):
            self.report.add(error.at(self.span))
        return isinstance(error, RuleError | Reported)


def one_to_a_line(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Later errors on a line become notes of its first, since one slip can split a word or move several cells."""
    kept: dict[object, Diagnostic] = {}
    for each in diagnostics:
        can_follow = each.code.startswith(("unknown-", "bad-value", "wrong-type"))
        earlier = kept.setdefault((each.span.source, each.span.line) if each.span and can_follow else id(each), each)
        if earlier.subject and each.subject and earlier.subject.word == each.subject.word and earlier is not each:
            kept[id(each)] = each  # No one slip leaves two things lacking the same word.
        elif earlier is not each and each.span:
            note = Pointer(f"also on this line, {each.message}", each.span)
            kept[each.span.source, each.span.line] = evolve(earlier, notes=(*earlier.notes, note))
    return [*kept.values()]


def duplicate(what: str, span: Span, earlier: Span) -> RuleError:
    inherited = earlier.source is not span.source
    hint = "to change what is inherited, use `replace`" if inherited else "rename or remove one of them"
    note = Pointer(f"the other is at {earlier.place(span)}", earlier)
    return RuleError("duplicate", f"{what} is there twice", span, hint, [note])
