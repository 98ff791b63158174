"""Table rows from CSV and TSV files, as spreadsheets save them."""

import csv
import re
from collections import Counter

from attrs import evolve

from ruledsl.diagnostics import RuleError, Source, Span
from ruledsl.syntax import nodes as n
from ruledsl.values.text import plain

_SEPARATOR_LINE = re.compile(r"sep=(.)$", re.M)


def read_sheet(sheet: n.Sheet, name: str, text: str) -> n.Sheet:
    # Curly quotes in a cell are not CSV quoting, so the cells are cleaned only after they have been cut apart.
    source = Source(name, re.sub("\r\n?", "\n", text).removeprefix("\ufeff"))
    separator = _separator(source.text)
    lines = source.text.split("\n")
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[n.Row] = []
    first = 0
    try:
        for cells in reader:
            span = Span(source, source.line_starts[first], source.line_starts[first] + len(lines[first]))
            first = reader.line_num
            if any(map(str.strip, cells)):
                cleaned = tuple(" ".join(plain(cell).split()) for cell in cells)
                rows.append(n.Row(span, cleaned, _starts(span.text, cells)))
    except csv.Error:
        span = Span(source, source.line_starts[first], source.line_starts[first] + len(lines[first]))
        hint = 'close the quote, and write a quote inside a cell as ""'
        raise RuleError("unclosed-quote", "a quoted cell in this row does not end properly", span, hint) from None
    return evolve(sheet, rows=tuple(rows), decimal_commas=separator == ";")


def _separator(text: str) -> str:
    """The separator that cuts the most lines into the same number of cells. A tie goes to the rarer character."""
    if declared := _SEPARATOR_LINE.match(text):
        return declared[1]
    lines = re.sub(r'(?<![^\n,;\t])"[^"]*"', "", text[:50_000]).split("\n")

    def agreement(separator: str) -> int:
        return max(Counter(line.count(separator) for line in lines if separator in line).values(), default=0)

    return max("\t;,", key=agreement) if any(map(agreement, "\t;,")) else ","


def _starts(line: str, cells: list[str]) -> tuple[int, ...]:
    starts = []
    position = 0
    for cell in cells:
        start = max(line.find(cell.strip(), position), position)
        starts.append(min(start, len(line)))
        position = start + len(cell.strip()) + 1
    return tuple(starts)
