"""Reads a whole file: nests its lines into blocks, and carries on after a mistake."""

import re
from functools import cached_property
from typing import NamedTuple

from attrs import define, evolve, field

from ruledsl.diagnostics import Correction, Diagnostic, RuleError, Source, Span
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.syntax import places
from ruledsl.syntax.lines import FILE_KEYWORDS, Line, Lines, last_of_formula, split_row
from ruledsl.syntax.parser import Parser

_RULE_OF_DASHES = re.compile(r"[|:+ \t]*+[-=][-|:+= \t]*+")
_RAW_PART = re.compile(r'"[^"]*"|(?P<comment>\s#(?:\s|$))')
_ABOUT_NESTING = ("missing-end", "missing-start", "extra-end", "misplaced")


class ParsedFile(NamedTuple):
    """`layout` gives each line with how many blocks hold it, and whether it carries on from the line before."""

    body: tuple[n.Node, ...]
    diagnostics: list[Diagnostic]
    layout: list[tuple[Line, int, bool]]


def parse_file(source: Source, parser: Parser, limits: Limits) -> ParsedFile:
    """Indents mean nothing in a correct file. In one whose blocks do not add up, they show which line is missing."""
    lines = Lines(source)
    reader = _Reader(lines, parser, limits, trust_indents=False)
    parsed = reader.read()
    if reader.skipped_an_end or any(mistake.code in _ABOUT_NESTING for mistake in parsed.diagnostics):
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
    def __init__(self, lines: Lines, parser: Parser, limits: Limits, trust_indents: bool) -> None:
        self.lines = lines
        self.parser = parser
        self.limits = limits
        self.trust_indents = trust_indents
        self.position = 0
        self.skipped_an_end = False
        self.top: list[n.Node] = []
        self.open: list[_Open] = []
        self.diagnostics: list[Diagnostic] = []
        self.layout: list[tuple[Line, int, bool]] = []

    def read(self) -> ParsedFile:
        while (line := self.lines.get(self.position)) and len(self.diagnostics) <= self.limits.diagnostics:
            if self._is_mistyped_end(line):
                hint = Correction("write `end`", line.code.text, "end") if places.is_like_end(line) else "write `end`"
                self._report("syntax", f"`{line.code.text}` does not close a block", line.code, hint)
                self._end(line)
            elif self.open and self._is_past(self.open[-1], line):
                self._close_unended()
            elif line.shape == "end":
                self._end(line)
            elif self.trust_indents and (end := self._end_with_no_opener()):
                self.diagnostics.append(places.missing_start(line, self.lines[end]))
                self._add(n.Broken(self._take(end), "name"))
            else:
                self._line(line)
        while self.open:
            self._close_unended()
        return ParsedFile(tuple(self.top), self.diagnostics, self.layout)

    @property
    def _container(self) -> str:
        return self.open[-1].kind if self.open else "file"

    def _report(self, code: str, message: str, span: Span, hint: str) -> None:
        self.diagnostics.append(Diagnostic(code, message, span, hint))

    def _add(self, node: n.Node) -> None:
        (self.open[-1].body if self.open else self.top).append(node)

    def _take(self, last: int) -> Span:
        """Move past the lines up to `last`, and give their span."""
        line = first = self.lines[self.position]
        self.layout.append((first, len(self.open), False))
        for position in range(self.position + 1, last + 1):
            self.layout.append((line := self.lines[position], len(self.open), True))
        self.position = last + 1
        return first.code if line is first else first.code.through(line.code)

    # ---- Closing blocks ----

    def _is_mistyped_end(self, line: Line) -> bool:
        if not self.open or line.shape == "end":
            return False
        if self.trust_indents:
            is_short = line.bare.isidentifier() or (line.shape in ("", "row", "raw") and len(line.bare) <= 12)
            is_like = is_short or line.bare.lower().endswith(" end")
            return is_like and line.indent == self.open[-1].indent and not self._opens_something()
        return self._container != "table" and places.is_like_end(line)

    def _is_pasted_row(self, line: Line) -> bool:
        """Whether a line with no bar at its start is a table's row, though it may begin like a line of another kind."""
        if line.shape in ("row", "end", "sheet") or self._container not in ("table", "add"):
            return False
        body = self.open[-1].body
        follows_a_row = bool(body) and isinstance(body[-1], n.Row)
        if "\t" not in line.span.text and "|" not in line.bare:
            return not line.shape and (follows_a_row or ("  " in line.bare and '"' not in line.bare))
        if line.shape in ("statement", "definition"):
            return self.parser.stops_at(line.code.text, "statement") is not None
        return follows_a_row or not (line.shape or '"' in line.bare)

    def _is_past(self, block: _Open, line: Line) -> bool:
        """Whether a line shows that a block's `end` is missing."""
        if self.trust_indents:
            return line.indent < block.indent + (line.shape != "end")
        if self._is_pasted_row(line):
            return False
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
            self._add(evolve(node, span=node.span.through(self.lines[self.position - 1].span)))

    def _close_unended(self) -> None:
        block = self.open[-1]
        if not isinstance(block.node, n.Broken) and len(self.diagnostics) <= self.limits.diagnostics:
            last = self.lines[self.position - 1].span
            self.diagnostics.append(places.missing_end(block.node.span, last))
        if not block.body:
            block.node = n.Broken(block.node.span)
        self._close()

    def _end(self, line: Line) -> None:
        if self.open and not (self.trust_indents and line.indent > self.open[-1].indent):
            self._close()
        else:
            hint = "remove it, or put back the line that opened its block"
            self._report("extra-end", "this `end` has no block to close", line.code, hint)
        self._take(self.position)

    @cached_property
    def _next_shallower(self) -> list[int]:
        """For each line, the position of the first later line with less indent, or 0 if there is none."""
        found = [0 for _ in self.lines]
        waiting: list[int] = []
        for position, line in enumerate(self.lines):
            while waiting and self.lines[waiting[-1]].indent > line.indent:
                found[waiting.pop()] = position
            waiting.append(position)
        return found

    def _end_with_no_opener(self) -> int:
        """The position of an `end` that closes the lines from here on although no block is open for it, or else 0."""
        end = self._next_shallower[self.position]
        is_spare = not self.open or self.lines[end].indent > self.open[-1].indent
        return end if is_spare and self.lines[end].shape == "end" else 0

    # ---- Reading lines ----

    def _line(self, line: Line) -> None:
        start = "row" if self._is_pasted_row(line) else self._start_rule(line)
        if start == "row":
            self._take(self.position)
            if not _RULE_OF_DASHES.fullmatch(line.span.text):
                # The checker counts rows exactly. This only saves reading far too many of them.
                self.limits.require("table_rows", len(self.open[-1].body) // 2, line.span)
                self._add(split_row(line.span))
        elif start == "raw":
            self._take(self.position)
            comments = (part.start() for part in _RAW_PART.finditer(line.span.text) if part["comment"])
            text = line.span.text[: next(comments, None)].rstrip()
            self._add(n.Raw(line.span.part(0, len(text)), line.word, text[len(line.word) :].strip()))
        else:
            last = last_of_formula(self.lines, self.position)
            if self.trust_indents and self.position < (shallower := self._next_shallower[self.position]) <= last:
                last = shallower - 1
            span = self._take(last)
            try:
                node = self.parser.parse(span, start, self.limits)
                places.check_place(self._container, line)
                self.limits.require("depth", len(self.open), span)
            except RuleError as error:
                self._recover(line, start, error.at(span), span)
            else:
                self._enter(line, node)

    def _start_rule(self, line: Line) -> str:
        """`always` can be a name too, so under `add to` it starts a promise only if the line is no modifier."""
        start = places.start_rule(self._container, line)
        if (self._container, start, line.word) == ("add", "modifier", "always"):
            text = line.code.through(self.lines[last_of_formula(self.lines, self.position)].code).text
            return start if self.parser.stops_at(text, start) is None else "statement"
        return start

    def _enter(self, line: Line, node: n.Node) -> None:
        """Add a line to its block, or open the block that it starts."""
        inner = node.value if isinstance(node, n.Change) and isinstance(node.value, n.Block) else node
        if isinstance(inner, n.Block) or (isinstance(inner, n.Change) and inner.kind == "add"):
            self.open.append(_Open(inner.kind, line.indent, node))
        else:
            self._add(node)

    def _opens_something(self) -> bool:
        following = self.lines.get(self.position + 1)
        return following is not None and following.indent > self.lines[self.position].indent

    def _recover(self, line: Line, start: str, error: RuleError, span: Span) -> None:
        """Report a line, and pass over the lines that only it could have made sense of."""
        stray = places.stray_line(self._container, line, span, self.parser)
        self.diagnostics.append((stray or error).diagnostic)
        broken = n.Broken(span, places.hidden_by(line, start) or ("name" if stray else ""))
        following = self.lines.get(self.position)
        kind = places.block_opened(line, following) if following and start == "statement" else None
        if kind and not stray:
            self.open.append(_Open(kind, line.indent, broken))
            return
        last = self.position - 1
        while (after := self.lines.get(last + 1)) and places.goes_with(line, after, self._container):
            last += 1
        if after and after.shape == "end":
            is_deeper = bool(self.open) and after.indent > self.open[-1].indent
            if is_deeper or (not self.open and (last >= self.position or stray or after.indent < line.indent)):
                last, self.skipped_an_end = last + 1, True
        self._add(evolve(broken, span=span.through(self._take(last))) if last >= self.position else broken)
