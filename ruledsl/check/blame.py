"""Moves the blame for an unknown name to its definition, when it is the definition that is misspelt.

The evidence is in the text: a definition whose spelling stands nowhere else, and a near spelling that is used more.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from ruledsl.check.merge import Layer
from ruledsl.diagnostics import Diagnostic, Source, Span
from ruledsl.syntax import nodes as n
from ruledsl.syntax.spelling import is_slip
from ruledsl.values.text import quoted

# The kinds of definition that each error can be about.
_KINDS = {
    "unknown-name": ("name", "level"),
    "unknown-function": ("name",),
    "unknown-unit": ("name",),
    "unknown-input": ("name",),
    "unknown-action": ("name",),
    "unknown-level": ("level",),
    "unknown-column": ("column",),
    "unknown-choice": ("choice", "row"),
    "unknown-row": ("row",),
}
_COMMENT = re.compile(r'("[^"\n]*")|#.*')


class _Definition(NamedTuple):
    kind: str
    text: str
    span: Span


def _definitions(body: Iterable[n.Node]) -> Iterator[_Definition]:
    is_header = True
    for node in body:
        names = [*getattr(node, "parameters", ()), *filter(None, [getattr(node, "flag", None)])]
        is_only_shown = isinstance(node, n.Show) and node.value is None
        names += [node.name] if isinstance(node, n.Named) and not is_only_shown else []
        yield from (_Definition("name", name.name, name.span) for name in names)
        if isinstance(node, n.Scale):
            yield from (_Definition("level", level.name, level.span) for level in node.levels)
        elif isinstance(node, n.Input):
            yield from (_Definition("choice", choice.text, choice.span) for choice in node.type.choices)
        elif isinstance(node, n.Block | n.Change):
            yield from _definitions(node.body)
        elif isinstance(node, n.Sheet):
            yield from _definitions(node.rows)
        elif isinstance(node, n.Row):
            for place, cell in enumerate(node.cells if is_header else node.cells[:1]):
                for text in [re.split("[:=]", cell)[0]] if is_header else cell.split(","):
                    yield _Definition("column" if is_header else "row", text.strip(), node.cell_span(place))
                for text in re.findall(r'"([^"]*)"', cell) if is_header else ():
                    yield _Definition("choice", text, node.cell_span(place))
            is_header = False


def _missing_word(diagnostic: Diagnostic) -> str:
    """A message quotes the word that it is about, unless that word is just what it points at."""
    found = re.search(r'"(.*?)"(?![^\s,:])', diagnostic.message)
    return found[1] if found else diagnostic.span.text.strip("()") if diagnostic.span else ""


def _is_near(written: str, used: str) -> bool:
    """Names that differ in a digit, like two calibers, are more likely two things than a slip."""
    digits = [re.sub(r"\D", "", text) for text in (written, used)]
    is_longer = min(len(written), len(used)) >= 4 and (written in used or used in written)
    return digits[0] == digits[1] and written != used and (is_slip(written, used) or is_longer)


class _Evidence:
    def __init__(self, sources: Iterable[Source]) -> None:
        texts = [source.text for source in sources]
        self.code = "\n".join(_COMMENT.sub(r"\1", text) for text in texts)
        self.words = Counter(re.findall(r"\w+", self.code))
        self.pieces = Counter(re.findall(r"[^\W_]+", "\n".join(texts).lower()))

    def uses(self, text: str) -> int:
        return self.words[text] if re.fullmatch(r"\w+", text) else self.code.count(text)

    def familiarity(self, text: str) -> int:
        """How often the rarest piece of a name is met, in other names, descriptions and comments too."""
        return min((self.pieces[piece] for piece in re.findall(r"[^\W_]+", text.lower())), default=0)


def blame_definitions(diagnostics: Sequence[Diagnostic], layers: Sequence[Layer]) -> list[Diagnostic]:
    """An inherited definition is never blamed for what a later file says, since that file came second."""
    groups: dict[str, list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        if diagnostic.code in _KINDS and diagnostic.span:
            groups.setdefault(_missing_word(diagnostic), []).append(diagnostic)
    if not groups:
        return list(diagnostics)
    defined: dict[Source, list[_Definition]] = {layer.source: list(_definitions(layer.body)) for layer in layers}
    evidence = _Evidence({each.span.source for found in defined.values() for each in found} | set(defined))
    replaced: dict[int, Diagnostic | None] = {}
    for word, (first, *others) in list(groups.items())[:10]:
        assert first.span
        kinds = _KINDS[first.code]
        own = defined.get(first.span.source, ())
        near = [each for each in own if each.kind in kinds and _is_near(each.text, word)][:20]
        lonely = [each for each in near if evidence.uses(each.text) == 1]
        if lonely:
            definition = max(lonely, key=lambda each: is_slip(each.text, word))
            replaced[id(first)] = moved = _blamed(first, word, definition, evidence)
            replaced |= {id(other): None for other in others if moved.span != first.span}
    return [new for old in diagnostics if (new := replaced.get(id(old), old))]


def _blamed(use: Diagnostic, word: str, definition: _Definition, evidence: _Evidence) -> Diagnostic:
    assert use.span
    scores = [(evidence.uses(text), evidence.familiarity(text)) for text in (word, definition.text)]
    is_ordinary = definition.kind == "row" and scores[0][0] == 1  # Most rows are named only once.
    if scores[0] <= scores[1] or is_ordinary or (not is_slip(definition.text, word) and scores[0][0] < 2):
        note = f"{quoted(definition.text)} is at {definition.span.place(use.span)}, and nothing uses it"
        return evolve(use, notes=(*use.notes, note))
    message = f"this is spelled {quoted(definition.text)} here, but {quoted(word)} where it is used"
    note = f"at {use.span.place(definition.span)}, {use.message}"
    return Diagnostic(use.code, message, definition.span, f"did you mean {quoted(word)}?", (note,))
