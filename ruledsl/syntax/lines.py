"""Cuts a file into lines, and tells from a line's shape what kind it is."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice
from operator import sub
from typing import NamedTuple

from ruledsl.diagnostics import Source, Span
from ruledsl.syntax import nodes as n

FILE_KEYWORDS = (
    "title",
    "credit",
    "handout",
    "extends",
    "unit",
    "scale",
    "table",
    "action",
    "example",
    "add",
    "remove",
    "replace",
)
ACTION_KEYWORDS = ("each", "show", "note", "refuse", "next", "stop")
SHARED_KEYWORDS = ("input", "option", "state", "assume", "ladder", "modifiers", "cases")
KEYWORDS = FILE_KEYWORDS + ACTION_KEYWORDS + SHARED_KEYWORDS

_CODE = re.compile(r'(?:"(?:[^"\\]|\\.)*+"|[^"#])*+')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"|(?P<unclosed>".*)')
_WORD = re.compile(r"\w*")
_CELL = re.compile(r"\s*+((?:\\\||[^|])*+)(\||$)")
_TABBED_CELL = re.compile(r" *+([^\t]*+)(\t|$)")
_SPACED_CELL = re.compile(r" *+((?:[^ ]| (?! ))*+)(  |$)")
_MARGIN = re.compile(r"[ \t]*")
_UNFINISHED = re.compile(r"(?:[-+*/^,=<>×÷→≤≥≠]|(?<![\w.])(?:and|or|not|if|then|else|otherwise|in|to))$", re.I)
_CARRIES_ON = re.compile(r'(?:and|or|then|else|as)\b(?!\s*(?:=|--?>|:))|""$', re.I)
_CONDITION = re.compile(r"if\b(?!\s*=)", re.I)
_TAKE_CONDITIONS = ("show", "note", "refuse", "next", "stop", "always", "replace", "each")

# In order: the first that fits wins. They see the line with its quoted text emptied and its comment cut off.
_SHAPES = {
    "row": r"\|",
    "end": r"end(?:\s+\w+)?$",
    "step": r"(?:up\s+to|each\s+times|each\s+further|repeat\s+times)\s(?!\s*in\b)",
    "case": r".*(?:->|=>|[→\uf0e0])",
    "definition": r"[^\s=(),:\"]+\s*(?:\([^()]*\)\s*)?=",
    # `handout "..."` may be a modifier whose amount has that name, so only its place can tell.
    "statement": rf"(?!handout\s+(?:\"|otherwise\b))(?:{'|'.join(KEYWORDS)})\s+[\w\"]",
    "sheet": r'from\s*"',
    "expectation": r"expect\b",
    "raw": r"(?:run|dice)(?:\s|$)",
    "modifier": r'flag\s|.*[\w)\]]\s*""\s*(?:$|if\b)',
}
_SHAPE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _SHAPES.items()), re.I)


class Line(NamedTuple):
    """A line that is not blank or only a comment.

    `span` leaves out the indent and `code` the comment too. `bare` is the code with its quoted text emptied.
    """

    span: Span
    code: Span
    bare: str
    indent: int
    shape: str

    @property
    def word(self) -> str:
        """The first word, in lower case."""
        found = _WORD.match(self.bare)
        return found[0].lower() if found else ""


class Lines:
    """A file's lines by position. They are cut as they are asked for, so a hopeless file is given up on early."""

    def __init__(self, source: Source) -> None:
        self._cut: list[Line] = []
        self._rest = _split_lines(source)

    def get(self, position: int) -> Line | None:
        if position >= len(self._cut):
            self._cut += islice(self._rest, position + 100 - len(self._cut))
        return self._cut[position] if position < len(self._cut) else None

    def __getitem__(self, position: int) -> Line:
        return self.get(position) or self._cut[position]

    def __iter__(self) -> Iterator[Line]:
        self._cut += self._rest
        return iter(self._cut)


def _split_lines(source: Source) -> Iterator[Line]:
    for start, whole in zip(source.line_starts, source.text.split("\n"), strict=True):
        text = whole.strip()
        if not text or text[0] == "#":
            continue
        margin = whole[: whole.index(text[0])]
        span = Span(source, start + len(margin), start + len(margin) + len(text))
        found = None if text[0] == "|" else _CODE.match(text)
        code = found[0].rstrip() if found and text.startswith("#", found.end()) else text
        bare = _STRING.sub(lambda string: string["unclosed"] or '""', code) if found and '"' in code else code
        shape = _SHAPE.match(bare)
        yield Line(
            span,
            span if code is text else span.part(0, len(code)),
            bare,
            len(margin.expandtabs(4)),
            (shape and shape.lastgroup) or "",
        )


def last_of_formula(lines: Lines, first: int) -> int:
    """The position of the last line of whatever starts at `first`.

    A formula goes on inside brackets, after an operator, and before words such as `then`. A line that is no deeper
    and looks like the start of something else is never swallowed, so an unclosed bracket costs only its own line.
    """
    last = first
    brackets = 0
    takes_condition = lines[first].shape in ("", "modifier") or lines[first].word in _TAKE_CONDITIONS
    while following := lines.get(last + 1):
        bare = lines[last].bare
        brackets += bare.count("(") + bare.count("[") - bare.count(")") - bare.count("]")
        fresh = following.shape in ("end", "row") or (following.shape and following.indent <= lines[first].indent)
        carries_on = _CARRIES_ON.match(following.bare) or (takes_condition and _CONDITION.match(following.bare))
        if not (carries_on or (not fresh and (brackets > 0 or _UNFINISHED.search(bare[-12:])))):
            break
        last += 1
    return last


def split_row(span: Span) -> n.Row:
    """Cut a table row into cells at its bars or, if it was pasted and has none, at its tabs or its wide gaps."""
    text = span.text
    if text[0] == text[-1] == "|" and "\\" not in text:  # Nearly every row, and far quicker.
        parts = text[1:].split("|")[:-1]
        ends = accumulate(len(part) + 1 for part in parts)
        return n.Row(span, tuple(map(str.strip, parts)), tuple(map(sub, ends, map(len, map(str.lstrip, parts)))))
    pattern = _CELL if "|" in text else _TABBED_CELL if "\t" in text or "  " not in text else _SPACED_CELL
    cells: list[str] = []
    starts: list[int] = []
    for found in pattern.finditer(text, int(text[0] == "|")):
        cell = found[1].rstrip()
        is_comment = not found[2] and cell.startswith("#") and (text[0] == "|" or cell[1:2] == " ")
        if found[2] or (cell and not is_comment):
            cells.append(cell.replace("\\|", "|"))
            starts.append(found.start(1))
    if pattern is _TABBED_CELL:  # The span stops short of the tabs of any empty cells at the end.
        margin = _MARGIN.match(span.source.text, span.end)
        empty = margin[0].count("\t") if margin else 0
        cells += [""] * empty
        starts += [len(text)] * empty
    return n.Row(span, tuple(cells), tuple(starts))
