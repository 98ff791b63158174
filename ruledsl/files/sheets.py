"""Table rows from CSV and TSV files, as spreadsheets save them."""

import csv
import re
from collections import Counter

from attrs import evolve

from ruledsl.diagnostics import RuleError, Source, Span
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.syntax import nodes as n
from ruledsl.values.text import plain

_SEPARATOR_LINE = regex(r"sep=([^\w\s\"]|\t)\n")
_QUOTED = regex(r'(?<![^\n,;\t]) *+"(?:[^"]|"")*+"')
_TITLE_ROWS = 20


def read_sheet(sheet: n.Sheet, name: str, text: str, limits: Limits) -> n.Sheet:
    """Empty rows are left out. The checker finds the header, since it knows the columns."""
    # Curly quotes in a cell are not CSV quoting, so the cells are cleaned only after they have been cut apart.
    source = Source(name, re.sub("\r\n?", "\n", text).removeprefix("\ufeff"))
    declared = _SEPARATOR_LINE.match(source.text)
    separator = declared[1] if declared else _separator(source.text)
    lines = source.text.split("\n")
    # Spaces after a closing quote would be an error to a strict reader.
    padded_quote = re.compile(rf'" ++(?={re.escape(separator)}|$)')
    fed = (padded_quote.sub('"', line) + "\n" if '" ' in line else line + "\n" for line in lines)
    reader = csv.reader(fed, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[n.Row] = []
    first = 0

    def line_span(number: int) -> Span:
        return Span(source, source.line_starts[number], source.line_starts[number] + len(lines[number]))

    try:
        for cells in reader:
            number, first = first, reader.line_num
            if plain("".join(cells)).strip() and not (declared and number == 0):
                rows.append(_row(line_span(number), cells, limits))
                limits.require("table_rows", len(rows) - _TITLE_ROWS, rows[-1].span)
    except csv.Error as error:
        span = line_span(first)
        if "field limit" in str(error):
            message = f"a cell of this row is longer than {csv.field_size_limit():,} characters"
            raise RuleError("unclosed-quote", message, span, "look for a quote that is never closed") from None
        hint = 'close the quote, and write a quote inside a cell as ""'
        raise RuleError("unclosed-quote", "a quoted cell in this row does not end properly", span, hint) from None
    return evolve(sheet, rows=tuple(rows), decimal_commas=separator == ";")


def _separator(text: str) -> str:
    """The separator that cuts the most lines into the same number of cells.

    A tie goes to the rarer character, since commas stand in lists and numbers too.
    """
    lines = _QUOTED.sub("", text[:50_000]).split("\n")

    def agreement(separator: str) -> int:
        return max(Counter(line.count(separator) for line in lines if separator in line).values(), default=0)

    return max("\t;,", key=agreement) if any(map(agreement, "\t;,")) else ","


def _row(span: Span, cells: list[str], limits: Limits) -> n.Row:
    limits.require("table_columns", len(cells) - cells.count(""), span)
    line = span.text
    starts = []
    position = 0
    for cell in map(str.strip, cells):
        start = max(line.find(cell, position), position)
        starts.append(min(start, len(line)))
        position = start + len(cell) + 1
    return n.Row(span, tuple(cell and " ".join(plain(cell).split()) for cell in cells), tuple(starts))
