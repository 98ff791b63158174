"""Moves the blame for an unknown name to its definition, when it is the definition that is misspelt.

The evidence is in the text: a definition whose spelling stands nowhere else, and a near spelling that is used more.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from math import log
from typing import NamedTuple

from attrs import evolve

from ruledsl.checker.merge import Layer
from ruledsl.diagnostics import Correction, Diagnostic, Pointer, Source, Span, Subject
from ruledsl.syntax import nodes as n
from ruledsl.values.spelling import is_slip
from ruledsl.values.text import listing, quoted

# The kinds of definition that each error can be about.
_KINDS = {
    "unknown-name": ("level", "name"),
    "unknown-function": ("name",),
    "unknown-unit": ("name",),
    "unknown-input": ("name",),
    "unknown-action": ("name",),
    "unknown-level": ("level",),
    "unknown-column": ("column",),
    "unknown-choice": ("choice", "row"),
    "unknown-row": ("row",),
}
_MOST_SEARCHES = 10  # Each one reads every definition.
_MOST_PIECES = 5000
_PIECE = re.compile(r"[^\W_]+")
_STRAY = re.compile(r"[^\W\d_](?:\d|[^\w\s'-])[^\W\d_]")
_COMMENT = re.compile(r'("[^"\n]*")|#.*')


class _Definition(NamedTuple):
    kind: str
    text: str
    span: Span
    table: str = ""


def _definitions(body: Iterable[n.Node], table: str = "") -> Iterator[_Definition]:
    is_header = True
    for node in body:
        if isinstance(node, n.Block) and node.kind == "example":
            continue
        names = [*(getattr(node, "parameters", None) or ()), *filter(None, [getattr(node, "flag", None)])]
        is_only_shown = isinstance(node, n.Show) and node.value is None
        names += [node.name] if isinstance(node, n.Named) and not is_only_shown else []
        kind = "table" if isinstance(node, n.Block) and node.kind == "table" else "name"
        yield from (_Definition(kind, name.name, name.span) for name in names)
        if isinstance(node, n.Scale):
            yield from (_Definition("level", level.name, level.span) for level in node.levels)
        elif isinstance(node, n.Input):
            yield from (_Definition("choice", choice.text, choice.span) for choice in node.type.choices)
        elif isinstance(node, n.Block | n.Change):
            yield from _definitions(node.body, (node.name if isinstance(node, n.Block) else node.path[-1]).name)
        elif isinstance(node, n.Sheet):
            yield from _definitions(node.rows, table)
        elif isinstance(node, n.Row):
            for place, cell in enumerate(node.cells if is_header else node.cells[:1]):
                for text in [re.split("[:=]", cell)[0]] if is_header else cell.split(","):
                    yield _Definition("column" if is_header else "row", text.strip(), node.cell_span(place), table)
                for text in re.findall(r'"([^"]*)"', cell) if is_header else ():
                    yield _Definition("choice", text, node.cell_span(place))
            is_header = False


def _may_be_a_table(diagnostic: Diagnostic, span: Span) -> bool:
    is_a_type = diagnostic.subject is not None and diagnostic.subject.owner == "type"
    return is_a_type or span.source.text.startswith("[", span.end)


def _is_near(written: str, used: str) -> bool:
    """Names that differ in a digit, like two calibers, are more likely two things than a slip."""
    shorter, longer = sorted((written, used), key=len)
    is_longer = len(shorter) >= 3 and bool(re.search(rf"(?<![^\W_]){re.escape(shorter)}(?![^\W_])", longer))
    is_close = (len(used) > 2 and is_slip(written, used)) or (is_longer and written != used)
    return is_close and (not re.search(r"\d", used) or re.sub(r"\D", "", written) == re.sub(r"\D", "", used))


class _Evidence:
    def __init__(self, sources: Iterable[Source]) -> None:
        texts = [source.text for source in sources]
        self.code = "\n".join(_COMMENT.sub(r"\1", text) for text in texts)
        self.words = Counter(re.findall(r"\w+", self.code))
        self.pieces = Counter(_PIECE.findall("\n".join(texts).lower()))

    def uses(self, text: str) -> int:
        return self.words[text] if re.fullmatch(r"\w+", text) else self.code.count(text)

    def familiarity(self, text: str) -> tuple[bool, int, float]:
        """Whether a name has no stray digit or sign inside a word. Then how often its rarest piece is met, in other
        names, descriptions and comments too. Then the same for its runs of three letters, since a slip tends to make
        runs that no word has.
        """
        pieces = _PIECE.findall(text.lower())
        runs = [log(self.runs[run] or 1) for piece in pieces for run in _runs(piece)]
        return not _STRAY.search(text), min((self.pieces[piece] for piece in pieces), default=0), sum(sorted(runs)[:2])

    @cached_property
    def runs(self) -> Counter[str]:
        return Counter(run for piece in islice(self.pieces, _MOST_PIECES) for run in _runs(piece[:40]))


def _runs(piece: str) -> list[str]:
    return [f" {piece} "[start : start + 3] for start in range(len(piece))]


def blame_definitions(diagnostics: Sequence[Diagnostic], layers: Sequence[Layer]) -> list[Diagnostic]:
    """Gives one error for each missing word, and for each name that has the wrong type or is called wrongly.

    A definition is never blamed for what a later file says.
    """
    groups: dict[tuple[str, str, str], list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        if diagnostic.code in _KINDS and diagnostic.span:
            # Two tables that lack the same word are two mistakes.
            word, owner = diagnostic.subject or Subject(diagnostic.span.text.strip("()"))
            groups.setdefault((word, owner, _KINDS[diagnostic.code][-1]), []).append(diagnostic)
        elif diagnostic.code in ("wrong-type", "wrong-call") and diagnostic.span and diagnostic.subject:
            groups.setdefault((*diagnostic.subject, diagnostic.code), []).append(diagnostic)
    if not groups:
        return list(diagnostics)
    defined = {layer.source: list(_definitions(layer.body)) for layer in layers}
    evidence = _Evidence({each.span.source for found in defined.values() for each in found} | set(defined))
    replaced: dict[int, Diagnostic | None] = {}
    for number, ((word, owner, _), (first, *others)) in enumerate(groups.items()):
        assert first.span
        kinds = _KINDS.get(first.code, ())
        if first.code == "unknown-name" and _may_be_a_table(first, first.span):
            kinds = (*kinds, "table")
        own = defined.get(first.span.source, []) if number < _MOST_SEARCHES else []
        if first.code in ("unknown-row", "unknown-column") and owner:
            own = [each for each in own if each.table == owner]
        near = [each for each in own if each.kind in kinds and _is_near(each.text, word)][:20]
        lonely = [each for each in near if evidence.uses(each.text) == 1]
        definition = max(lonely, key=lambda each: is_slip(each.text, word), default=None)
        is_defined = any(each.text == word and each.kind in kinds for each in own)
        kept = _blamed(first, word, definition, is_defined, evidence) if definition else first
        replaced |= {id(first): _with_other_uses(kept, others)} | dict.fromkeys(map(id, others))
    return [new for old in diagnostics if (new := replaced.get(id(old), old))]


def _with_other_uses(kept: Diagnostic, others: list[Diagnostic]) -> Diagnostic:
    """One message stands for all the uses, so its correction mends them all."""
    spans = [other.span for other in others if other.span]
    if not spans:
        return kept
    hint = kept.hint
    if isinstance(hint, Correction) and not hint.places:
        edits = [edit for each in (kept, *others) for edit in each.edits if edit.text == hint.meant]
        hint = Correction(hint, hint.typed, hint.meant, *dict.fromkeys(edit.span for edit in edits))
    note = Pointer(f"it is also used at {listing(dict.fromkeys(span.place(kept.span) for span in spans))}", *spans)
    return evolve(kept, hint=hint, notes=(*kept.notes, note))


def _blamed(use: Diagnostic, word: str, definition: _Definition, is_defined: bool, evidence: _Evidence) -> Diagnostic:
    """With no clear evidence the error stays where it is, and says where the other spelling stands."""
    assert use.span
    used, defined = ((evidence.uses(text), evidence.familiarity(text)) for text in (word, definition.text))
    # A name with a further word in it, such as burst_bonus beside burst, is more likely another thing.
    is_weak = not is_slip(definition.text, word) and (used[0] < 2 or definition.kind == "name")
    # A word that is defined elsewhere may only be out of reach here, unless the other spelling is a lone slip of it.
    is_out_of_reach = is_defined and not (used[0] > 2 and defined[1][1] == 1 and is_slip(definition.text, word))
    if used <= defined or is_weak or is_out_of_reach:
        place = definition.span.place(use.span)
        is_said = definition.span.line == use.span.line or any(
            span.source is definition.span.source and span.line == definition.span.line for _, span in use.related
        )
        note = Pointer(f"{quoted(definition.text)} is at {place}, and nothing uses it", definition.span)
        return use if is_said else evolve(use, notes=(*use.notes, note))
    message = f"this is spelled {quoted(definition.text)} here, but {quoted(word)} where it is used"
    note = Pointer(f"at {use.span.place(definition.span)}, {use.message}", use.span)
    hint = Correction(f"did you mean {quoted(word)}?", definition.text, word)
    return Diagnostic(use.code, message, definition.span, hint, (note,))
