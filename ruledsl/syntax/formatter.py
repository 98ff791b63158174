"""Lays a file out: indents its lines, and lines up its tables and arrows.

The parser sees the text after `plain`, which straightens quotes and drops invisible characters. So the parsed file
only says where things go, and what is written out is cut from the lines as the author typed them.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import zip_longest

from rich.cells import cell_len

from ruledsl.diagnostics import RuleError, RulesetError, Source, Span
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.syntax.blocks import ParsedFile, parse_file
from ruledsl.syntax.lines import split_row
from ruledsl.syntax.parser import Parser
from ruledsl.values.text import INVISIBLE, LINE_BREAK, line_ending, plain

_INDENT = 2
_FURTHEST_ARROW = 80  # One very long test should not push the results of all the others off the screen.
_MARGIN = re.compile(rf"[\s{INVISIBLE}]*")
_ARROW = re.compile(r"--?>|=>|[→\uf0e0]")
_DASHES = re.compile(r"(:?)([-=])\2*(:?)")


def format_source(text: str, name: str, parser: Parser, limits: Limits) -> str:
    limits.require("file_bytes", len(text))
    parsed = parse_file(Source(name, plain(text)), parser, limits)
    if parsed.diagnostics:
        raise RulesetError(parsed.diagnostics)
    typed = [_trimmed(line) for line in LINE_BREAK.split(text)]
    layout = _Layout(typed, parsed, limits)
    for body in _bodies(parsed.body):
        layout.line_up_rows([line for line in body if isinstance(line, n.Row)])
        layout.line_up_arrows([line for line in body if isinstance(line, n.Arm)])
    ending = line_ending(text)
    formatted = ("\ufeff" if text.startswith("\ufeff") else "") + "".join(line + ending for line in layout.lines())
    if formatted != text and _reading(parse_file(Source(name, plain(formatted)), parser, limits)) != _reading(parsed):
        hint = "look for a line that reads as if it went on to the next one, and put its formula in brackets"
        raise RuleError("syntax", f"{name} would read differently if it were laid out", hint=hint)
    return formatted


def _trimmed(line: str) -> str:
    return _MARGIN.sub("", line, count=1).rstrip()


def _bodies(body: tuple[n.Node, ...]) -> Iterator[tuple[n.Node, ...]]:
    """The lines of each block."""
    yield body
    for node in body:
        block = node.value if isinstance(node, n.Change) and isinstance(node.value, n.Block) else node
        if isinstance(block, n.Block | n.Change):
            yield from _bodies(block.body)


def _reading(parsed: ParsedFile) -> object:
    """All that a change of layout could disturb: which lines belong together, and where cells are cut."""
    cells = [line.cells for body in _bodies(parsed.body) for line in body if isinstance(line, n.Row)]
    return parsed.diagnostics, [place[1:] for place in parsed.layout], cells


def _cut(text: str) -> tuple[list[str], str]:
    """A row's cells, ready to go between bars, and the comment after them."""
    row = split_row(Span(Source("", text), 0, len(text)))
    cells = [cell.strip().replace("|", "\\|") for cell in row.cells]
    rest = text[row.starts[-1] + len(cells[-1]) :] if cells else text
    return cells, rest.lstrip().removeprefix("|").strip()


class _Layout:
    """`typed` holds each line without its margins. Lines are numbered from 0 here."""

    def __init__(self, typed: list[str], parsed: ParsedFile, limits: Limits) -> None:
        self.typed = typed
        self.limits = limits
        self.places = {line.span.line - 1: (line, depth, carries_on) for line, depth, carries_on in parsed.layout}

    def line_up_rows(self, rows: list[n.Row]) -> None:
        cut = {row.span.line - 1: self._cells(row) for row in rows}
        widths = [max(map(cell_len, column)) for column in zip_longest(*(c for c, _ in cut.values()), fillvalue="")]
        self.limits.require("file_bytes", sum(sum(widths[: len(cells)]) for cells, _ in cut.values()))
        for number, (cells, comment) in cut.items():
            padded = "".join(f" {c}{' ' * (width - cell_len(c))} |" for c, width in zip(cells, widths, strict=False))
            self.typed[number] = f"|{padded}  {comment}".rstrip()
            if number + 1 not in cut and number + 1 in self.places and self.typed[number + 1].startswith("|"):
                self._stretch_dashes(number + 1, widths)

    def _cells(self, row: n.Row) -> tuple[list[str], str]:
        cells, comment = _cut(self.typed[row.span.line - 1])
        cells += [""] * (len(row.cells) - len(cells))  # Empty cells at the end of a row with tabs.
        if [plain(cell).strip().replace("\\|", "|") for cell in cells] == [cell.strip() for cell in row.cells]:
            return cells, comment
        # An invisible character changed where the row is cut, so go by what the parser saw.
        return [cell.strip().replace("|", "\\|") for cell in row.cells], _cut(row.span.text)[1]

    def _stretch_dashes(self, number: int, widths: list[int]) -> None:
        """The rule under a Markdown table's header."""
        cells, rest = _cut(self.typed[number])
        rules = [found for cell in cells if (found := _DASHES.fullmatch(cell))]
        if len(rules) == len(cells) == len(widths) and not rest:
            bars = (
                f"{r[1]}{r[2] * max(1, w + 2 - len(r[1] + r[3]))}{r[3]}|" for r, w in zip(rules, widths, strict=True)
            )
            self.typed[number] = "|" + "".join(bars)

    def line_up_arrows(self, arms: list[n.Arm]) -> None:
        parts = {arm.span.line - 1: found for arm in arms if (found := self._around_arrow(arm))}
        width = max((w for test, _, _ in parts.values() if (w := cell_len(test)) <= _FURTHEST_ARROW), default=0)
        for number, (test, arrow, result) in parts.items():
            self.typed[number] = f"{test}{' ' * (width - cell_len(test))} {arrow} {result}".rstrip()

    def _around_arrow(self, arm: n.Arm) -> tuple[str, str, str] | None:
        """The test, the arrow and the result, if the arrow is on the first line."""
        typed, code = self.typed[arm.span.line - 1], self.places[arm.span.line - 1][0].code
        arrow = _ARROW.search(code.text, arm.test.span.end - code.start if arm.test else 0)
        if not arrow:
            return None
        # The first place in the typed line by which the plain text has grown to each of these lengths.
        start, end = (
            bisect_left(range(len(typed)), length, key=lambda place: len(plain(typed[:place])))
            for length in (arrow.start() + 1, arrow.end())
        )
        return typed[: start - 1].rstrip(), typed[start - 1 : end], typed[end:].lstrip()

    def lines(self) -> Iterator[str]:
        """Blank lines stay, except at the two ends. A comment is indented like the code that it stands above."""
        written = [number for number, line in enumerate(self.typed) if line]
        indents = self._indents()
        above = 0
        for number in reversed(written):
            if number in self.places:
                above = indents[number] + (_INDENT if self.places[number][0].shape == "end" else 0)
            else:
                indents[number] = above
        self.limits.require("file_bytes", sum(indents[number] + len(self.typed[number]) for number in written))
        for number in range(written[0], written[-1] + 1) if written else ():
            yield " " * indents.get(number, 0) + self.typed[number]

    def _indents(self) -> dict[int, int]:
        """A formula's further lines keep their distance from its first, since authors line them up by hand."""
        indents = {}
        first = 0
        for number, (line, depth, carries_on) in self.places.items():
            first = first if carries_on else line.indent
            indents[number] = depth * _INDENT + (max(_INDENT, line.indent - first) if carries_on else 0)
        return indents
