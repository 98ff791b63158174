"""Reads a whole file: nests its lines into blocks, and carries on after a mistake."""

import re
from typing import NamedTuple

from attrs import define, evolve, field

from ruledsl.diagnostics import Diagnostic, RuleError, Source, Span
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.syntax.lines import ACTION_KEYWORDS, FILE_KEYWORDS, Line, last_of_formula, split_lines, split_row
from ruledsl.syntax.parser import Parser

BLOCK_KEYWORDS = ("table", "ladder", "modifiers", "cases", "action", "each", "example", "add")
_OWN_LINES = {"table": "row", "ladder": "step", "modifiers": "modifier", "cases": "case", "example": "expectation"}
_RULE_OF_DASHES = re.compile(r"[|:+ \t]*+[-=][-|:+= \t]*+")
_RAW_COMMENT = re.compile(r'\s#(?:\s|$)(?=[^"]*(?:"[^"]*"[^"]*)*$)')


class ParsedFile(NamedTuple):
    """`layout` gives each line with how many blocks hold it, and whether it carries on from the line before."""

    body: tuple[n.Node, ...]
    diagnostics: list[Diagnostic]
    layout: list[tuple[Line, int, bool]]


def parse_file(source: Source, parser: Parser, limits: Limits) -> ParsedFile:
    """Indents mean nothing in a correct file. In one whose `end` lines do not add up, they show which is missing."""
    lines = list(split_lines(source))
    parsed = _Reader(lines, parser, limits, trust_indents=False).read()
    if any(mistake.code == "missing-end" for mistake in parsed.diagnostics):
        second = _Reader(lines, parser, limits, trust_indents=True).read()
        return min(second, parsed, key=lambda attempt: len(attempt.diagnostics))
    return parsed


@define
class _Open:
    """A block whose `end` has not been reached."""

    kind: str
    indent: int
    node: n.Node
    body: list[n.Node] = field(factory=list)


class _Reader:
    def __init__(self, lines: list[Line], parser: Parser, limits: Limits, trust_indents: bool) -> None:
        self.lines = lines
        self.parser = parser
        self.limits = limits
        self.trust_indents = trust_indents
        self.position = 0
        self.top: list[n.Node] = []
        self.open: list[_Open] = []
        self.diagnostics: list[Diagnostic] = []
        self.layout: list[tuple[Line, int, bool]] = []

    def read(self) -> ParsedFile:
        while self.position < len(self.lines) and len(self.diagnostics) <= self.limits.diagnostics:
            line = self.lines[self.position]
            while self.open and self._is_past(self.open[-1], line):
                self._close_unended(line)
            if line.shape == "end":
                self._end(line)
            else:
                self._line(line)
        while self.open:
            self._close_unended(None)
        return ParsedFile(tuple(self.top), self.diagnostics, self.layout)

    def _add(self, node: n.Node) -> None:
        (self.open[-1].body if self.open else self.top).append(node)

    def _take(self, last: int) -> Span:
        """Move past the lines up to `last`, and give their span."""
        taken = self.lines[self.position : last + 1]
        self.layout += [(line, len(self.open), line is not taken[0]) for line in taken]
        self.position = last + 1
        return taken[0].code.through(taken[-1].code)

    def _is_past(self, block: _Open, line: Line) -> bool:
        """Whether a line shows that a block's `end` is missing."""
        if self.trust_indents and line.indent < block.indent + (line.shape != "end"):
            return True
        if block.kind in ("action", "each", "add"):
            return line.shape == "statement" and line.word in FILE_KEYWORDS
        if line.shape == "definition":
            return line.indent <= block.indent and block.kind != "cases"
        return line.shape == "statement" and not (block.kind == "table" and "|" in line.bare)

    def _close(self) -> None:
        block = self.open.pop()
        node, body = block.node, tuple(block.body)
        if isinstance(node, n.Change) and isinstance(node.value, n.Block):
            self._add(evolve(node, value=evolve(node.value, body=body)))
        elif isinstance(node, n.Block | n.Change):
            self._add(evolve(node, body=body))
        else:
            self._add(n.Broken(node.span.through(self.lines[self.position - 1].span)))

    def _close_unended(self, line: Line | None) -> None:
        opener = self.open[-1].node
        if not isinstance(opener, n.Broken) and len(self.diagnostics) <= self.limits.diagnostics:
            name = " ".join(opener.span.text.split()[: 3 if isinstance(opener, n.Change) else 2])
            hint = f"add a line that says `end` {f'before line {line.span.line}' if line else 'after its last line'}"
            self.diagnostics.append(Diagnostic("missing-end", f"`{name}` is never closed", opener.span, hint))
        self._close()

    def _end(self, line: Line) -> None:
        if self.open:
            self._close()
        else:
            hint = "remove it, or put back the line that opened its block"
            self.diagnostics.append(Diagnostic("extra-end", "this `end` has no block to close", line.code, hint))
        self._take(self.position)

    def _line(self, line: Line) -> None:
        container = self.open[-1].kind if self.open else "file"
        start = _start_rule(container, line)
        if start == "row":
            self._take(self.position)
            if not _RULE_OF_DASHES.fullmatch(line.span.text):
                self._add(split_row(line.span))
        elif start == "raw":
            self._take(self.position)
            text = _RAW_COMMENT.split(line.span.text, maxsplit=1)[0].rstrip()
            self._add(n.Raw(line.span.part(0, len(text)), line.word, text[len(line.word) :].strip()))
        else:
            span = self._take(last_of_formula(self.lines, self.position))
            try:
                node = self.parser.parse(span, start, self.limits)
                _check_place(container, line)
                self.limits.require("depth", len(self.open), span)
            except RuleError as error:
                self.diagnostics.append(error.at(span).diagnostic)
                node = n.Broken(span)
            self._enter(line, start, node)

    def _enter(self, line: Line, start: str, node: n.Node) -> None:
        """Add a line to its block, or open the block that it starts."""
        inner = node.value if isinstance(node, n.Change) and isinstance(node.value, n.Block) else node
        if isinstance(inner, n.Block) or (isinstance(inner, n.Change) and inner.kind == "add"):
            self.open.append(_Open(inner.kind, line.indent, node))
        elif isinstance(node, n.Broken) and start == "statement" and line.word in BLOCK_KEYWORDS:
            self.open.append(_Open(line.word, line.indent, node))
        elif isinstance(node, n.Broken):
            self._add(n.Broken(node.span.through(self._skip_block(line))))
        else:
            self._add(node)

    def _skip_block(self, line: Line) -> Span:
        """After a broken line that seems to open a block, such as `tabel guns`, pass over that block."""
        last = self.position - 1
        while last + 1 < len(self.lines) and self.lines[last + 1].indent > line.indent:
            last += 1
        if last >= self.position:
            ended = last + 1 < len(self.lines) and self.lines[last + 1][3:] == (line.indent, "end")
            self._take(last + ended)
        return self.lines[self.position - 1].span


def _start_rule(container: str, line: Line) -> str:
    """How to read a line. Only `add to`, which may be adding to any kind of block, has to go by the line's shape."""
    if (container, line.shape) in (("table", "sheet"), ("example", "raw")):
        return line.shape
    if container in _OWN_LINES:
        return _OWN_LINES[container]
    if container == "add" and line.shape not in ("statement", "expectation", "raw"):
        return line.shape or "modifier"
    return "definition" if line.shape == "definition" else "statement"


def _check_place(container: str, line: Line) -> None:
    if container == "file" and line.shape == "statement" and line.word in ACTION_KEYWORDS:
        hint = "move it between an `action` line and its `end`"
        raise RuleError("misplaced", f"`{line.word}` only works inside an action", line.code, hint)
