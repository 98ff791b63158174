"""Puts a draft's notes in order, groups them by pass, and adds the ruleset's own words."""

import re
from collections import defaultdict
from functools import cache
from itertools import takewhile

from ruledsl.engine.recording import Entry
from ruledsl.explain.drafts import Draft, Note
from ruledsl.explain.trace import ancestors, body, faces, show_of, shown, source, subject_of, term_of
from ruledsl.explain.tree import Line
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import reachable
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Scope
from ruledsl.values.types import item_type
from ruledsl.wording.phrases import capital, spaced

_FIGURES = ("number", "level", "distance")


class Arrangement:
    """`rolls` are those whose dice the `lines` show, in reading order."""

    def __init__(self, draft: Draft) -> None:
        self._trace = trace = draft.trace
        self._notes = {entry: note for entry, note in draft.notes.items() if note.sentence or note.working.reasons}
        self._varies = cache(_varies)
        self._within: dict[Entry, list[Entry]] = defaultdict(list)
        lines = [entry for entry in trace.entries if isinstance(entry.what, Scope | t.Note) and entry.time]
        for entry in (*self._notes, *lines, *(show for show, words in trace.words.items() if words)):
            self._within[self._home(entry)].append(entry)
        self.rolls: list[Entry] = []
        self.lines = self._lines(trace.root)

    def is_explained(self, show: Entry) -> bool:
        return subject_of(show.children[0]) in self._notes

    def _home(self, entry: Entry) -> Entry:
        """The pass, or else the action, among whose lines an entry goes.

        A name from outside a pass goes outside it too, with all its parts, unless that would put its dice before
        earlier ones. So does what is the same in every pass.
        """
        is_random = entry not in self._notes or term_of(entry).random
        if not (is_random or entry in self._trace.shows or self._varies(term_of(entry))):
            return self._trace.root
        passes = (each for each in ancestors(entry) if isinstance(each.what, Scope))
        for scope in passes:
            if scope is entry.inside or isinstance(entry.what, Scope):
                return scope
            whole = [entry, *takewhile(lambda each: each.inside is entry.inside, ancestors(entry))][-1]
            before = (each for each in scope.walk() if 0 < each.time < entry.time and faces(each))
            if is_random and any(whole not in (each, *ancestors(each)) for each in before):
                return scope
        return self._trace.root

    def _lines(self, scope: Entry) -> list[Line]:
        """What the request settles comes first, and the rest in the order in which it was worked out."""
        is_top = scope is self._trace.root
        lines: list[Line] = []
        last: Entry | None = None

        def order(entry: Entry) -> tuple[bool, int]:
            return not (entry in self._notes and not term_of(entry).random), entry.time

        for entry in sorted(self._within[scope], key=order):
            if isinstance(entry.what, Scope):
                if children := self._lines(entry):
                    lines.append(Line("pass", "", _pass_label(entry, entry.what), (), (*children,)))
            elif isinstance(entry.what, t.Note):
                lines.append(Line("note", entry.children[-1].value))
            elif isinstance(entry.what, t.Show):
                if not is_top:
                    self._add_words(entry, lines)
                continue
            else:
                note = self._notes[entry]
                self.rolls += [each for each in note.mentions() if isinstance(each, Entry)]
                if not self._goes_on(note, last, lines):
                    line = self._line(note, is_top)
                    lines += [line] if term_of(entry).random or line not in lines[-20:] else []
            last = entry
        return lines

    def _add_words(self, show: Entry, lines: list[Line]) -> None:
        """The words of a `show` in a pass, if its subject has no working there to put them beside."""
        words, subject = self._trace.words[show], subject_of(show.children[0])
        note = self._notes.get(subject) if subject and subject.inside is show.inside else None
        if note and (not note.sentence or words == shown(note.entry)):
            return
        if lines and lines[-1].kind == "working":
            lines[-1] = lines[-1]._replace(result=_both(lines[-1].result, words))
        elif not (lines and lines[-1].result.endswith(f" {words}.")):
            lines.append(Line("note", words))

    def _goes_on(self, note: Note, last: Entry | None, lines: list[Line]) -> bool:
        """Adds a comparison to the line that has just worked out its first side."""
        lead = note.working.lead
        if not (lead and last and lead.subject is last and lines and lines[-1].kind == "working"):
            return False
        before, outcome = lines[-1].result, self._outcome(note, is_labelled=False)
        marks = lead.finding.text.split()
        if re.search(rf"(?<![\w.-]){re.escape(lead.value)} against {re.escape(marks[-1])}$", before):
            result = _both(before, outcome)  # The author's words have both sides.
        elif lead.is_lookup:
            result = _both(before, f"{outcome} ({lead.finding.text.removeprefix('on the ')})")
        elif f" {before}".endswith(f" {lead.value}"):
            show = self._trace.shows.get(last)
            is_clause = show and show_of(show).words and before != lead.value and lead.finding.text.startswith("is ")
            result = _both(f"{before}{', which' if is_clause else ''} {lead.finding.text}", outcome)
        else:
            return False
        lines[-1] = lines[-1]._replace(result=result)
        return True

    def _line(self, note: Note, is_top: bool) -> Line:
        if note.sentence:
            return Line("rule", note.sentence.text)
        lead, reasons = note.working.lead, tuple(reason.text for reason in note.working.reasons)
        result = self._outcome(note, is_top)
        if lead and not lead.subject:
            result = _both(f"{lead.value} {lead.finding.text}", result)
        return Line("working", result, self._label(note) if is_top else "", reasons)

    def _label(self, note: Note) -> str:
        """A name that the ruleset's words write in capitals, such as CP, keeps them."""
        is_short_form = note.name.upper() in self._trace.said(note.entry).split()
        return note.name.upper() if is_short_form else capital(note.name)

    def _outcome(self, note: Note, is_labelled: bool) -> str:
        entry, kind = note.entry, term_of(note.entry).type.kind
        words = self._trace.said(entry)
        if not note.name:
            return _effect(entry)
        if words and not is_labelled and kind in _FIGURES and not note.working.is_verdict and shown(entry) not in words:
            return f"{note.name} {shown(entry)}, {words}"  # The reasons need their total.
        if words and (not is_labelled or (note.working.is_verdict and show_of(self._trace.shows[entry]).words)):
            return words
        if kind == "yes/no":
            return shown(entry) if is_labelled else ("" if entry.value else "not ") + note.name.removeprefix("is ")
        value = shown(entry)
        is_pool = isinstance(source(body(entry)).what, t.Pool)
        if is_pool and note.working.reasons[-1].text.endswith(f"[{value.replace(',', '')}]"):
            value = ""  # A pool of single dice has just been spelled out.
        return value if is_labelled else f"{note.name} {value}".strip()


def _varies(term: Term) -> bool:
    """Whether a dice-free term can differ from one pass or call to the next."""

    def reads(kind: str, through_names: bool) -> bool:
        return any(isinstance(part, t.Read) and part.binding.kind == kind for part in reachable([term], through_names))

    return reads("item", True) or reads("parameter", False)


def _pass_label(entry: Entry, scope: Scope) -> str:
    """The author's label, or else the item if that is a name, or else the position."""
    if label := next((part.value for part in entry.children if part.what is scope.label), ""):
        return capital(label)
    assert entry.parent
    items = entry.parent.children[0]
    kind = item_type(term_of(items).type)
    if kind.kind in ("text", "row", "level") and (name := kind.show(items.value[entry.number - 1])):
        return capital(name)
    return f"{capital(spaced(scope.name))} {entry.number}"


def _effect(test: Entry) -> str:
    """What the `if` of an `each`, or a `stop`, did."""
    scope = test.inside.what
    assert isinstance(scope, Scope)
    if test.what is scope.only_if:
        return "" if test.value else "skipped"
    return "no more follow" if test.value and test.what in scope.stops else ""


def _both(first: str, second: str) -> str:
    return ", ".join(filter(None, [first, second]))
