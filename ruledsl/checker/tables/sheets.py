"""Finds the table in a spreadsheet, which may have a title above it and empty columns round it."""

from collections import Counter
from contextlib import suppress
from itertools import compress, count

from ruledsl.checker.tables.layout import has_numbers
from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.values.numbers import read_number
from ruledsl.values.tables import Table
from ruledsl.values.text import fold, listing, quoted

_ROWS_SEARCHED = 20


def sheet_rows(table: Table, sheet: n.Sheet, limits: Limits) -> list[n.Row]:
    """The header, and then the other rows."""
    top = sheet.rows[:_ROWS_SEARCHED]
    first = _naming_most_columns(table, top) if table.columns else _first_full_row(top)
    if first is None:
        wanted = listing(column.name for column in table.columns) or "its columns"
        lacks = f"has no header row with a column called {table.columns[0].name}" if top else "is empty"
        message = f"{quoted(sheet.path.text)} {lacks}"
        raise RuleError("bad-table", message, sheet.path.span, f"give it a first row that names {wanted}")
    rows = sheet.rows[first:]
    if _is_sum(rows[-1], rows[1:-1], limits):
        hint = "delete it or, if it is a real row, move it up"
        raise RuleError("bad-table", "this last row adds up the ones above it", rows[-1].span, hint)
    width = len(rows[0].cells)
    used = sorted({place for row in rows for place in compress(count(), row.cells) if place < width})
    limits.require("table_columns", len(used), rows[0].span)
    # Some programs end every row with a separator. On one row alone, it is a sign that its cells have shifted.
    all_padded = len({len(row.cells) for row in rows[1:]}) == 1

    def trimmed(row: n.Row) -> n.Row:
        if len(row.cells) == len(used) == width:
            return row
        kept = [place for place in used if place < len(row.cells)]
        kept += [place for place in range(width, len(row.cells)) if row.cells[place] or not all_padded]
        return n.Row(row.span, tuple(row.cells[p] for p in kept), tuple(row.starts[p] for p in kept))

    return list(map(trimmed, rows))


def _is_sum(last: n.Row, above: tuple[n.Row, ...], limits: Limits) -> bool:
    """The name is not enough to go by: Total is also a kind of cover."""
    if fold(next(filter(None, last.cells), "")).rstrip("s:") not in ("total", "sum") or len(above) < 2:
        return False
    sums = 0
    for place in compress(count(), last.cells):
        with suppress(RuleError):
            cells = ("".join(row.cells[place : place + 1]) for row in (last, *above))
            total, *parts = (read_number(cell.replace(",", "."), limits) for cell in cells if cell)
            sums += total == sum(parts) and sum(map(bool, parts)) > 1
    return sums > 1 or (sums == 1 and "" in last.cells)


def _naming_most_columns(table: Table, rows: tuple[n.Row, ...]) -> int | None:
    key, columns = fold(table.columns[0].name), {fold(column.name) for column in table.columns}
    named = [{fold(cell.partition(":")[0]) for cell in row.cells if cell} & columns for row in rows]
    places = [place for place, names in enumerate(named) if key in names]
    return max(places, key=lambda place: len(named[place]), default=None)


def _first_full_row(rows: tuple[n.Row, ...]) -> int | None:
    """A title fills fewer cells than the rows under it. A row with a number in it is past the header."""
    filled = [len(row.cells) - row.cells.count("") for row in rows]
    wide = [place for place, cells in enumerate(filled) if cells >= min(2, max(filled))]
    if not wide:
        return None
    usual = Counter(filled[place] for place in reversed(wide)).most_common(1)[0][0]
    first = next(place for place in wide if filled[place] >= usual)
    return wide[max(0, wide.index(first) - 1)] if has_numbers(rows[first]) else first
