"""A ruleset's tables, with their cells as they were printed."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from ruledsl.analysis.changes import Change
from ruledsl.api.info import table_info
from ruledsl.publish.handout.document import Block, PrintedLine, PrintedTable, Section, printed_table
from ruledsl.publish.handout.lines import headed
from ruledsl.values.tables import Column, Table
from ruledsl.wording import capital, joined, spaced


def table_section(table: Table, changes: Iterable[Change], hidden: set[str], read: Sequence[Column]) -> Section:
    """An empty column is left out, with a word about it if the rules `read` it."""
    own = [change for change in changes if change.path == (table.name,) and change.how != "removed"]
    title, cells = headed(capital(spaced(table.name)), table.description), table_grid(table, own, hidden)

    blocks: list[Block] = [cells] if cells.rows else []
    if empty := [c for c in table.columns if c in read and not any(row.printed(c.position) for row in table.rows)]:
        blocks.append(PrintedLine(f"None has a figure for {joined([spaced(column.name) for column in empty], 'or')}."))
    return Section(title, blocks, any(change.kind == "table" for change in own))


def table_grid(table: Table, changes: Iterable[Change], hidden: set[str]) -> PrintedTable:
    marked = {(change.kind, change.line, change.column) for change in changes}
    columns = [column for column in table.columns if f"{table.name}.{column.name}" not in hidden]
    signed = _signed_columns(table)
    rows = []
    for row, printed in zip(table.rows, table_info(table).rows, strict=True):
        cells = []
        for column in columns:
            text = printed[column.position]
            text = f"+{text}" if column.position in signed and text[:1].isdigit() and text != "0" else text
            is_changed = (
                ("cell", row.key, column.name) in marked
                or (bool(text) and ("column", column.name, "") in marked)
                or (column is columns[0] and ("row", row.key, "") in marked)
            )
            cells.append(PrintedLine(text, marked=is_changed))
        rows.append(cells)
    return printed_table([capital(spaced(column.name)) for column in columns], rows, _headings(table))


def _signed_columns(table: Table) -> set[int]:
    """The columns of numbers in which the author wrote a plus sign, as one does for a bonus."""
    signed = {position for row in table.rows for position, text in row.texts.items() if text[:1] == "+"}
    return {position for position in signed if table.columns[position].domain.type.kind == "number"}


def _headings(table: Table) -> dict[int, str]:
    """Rows that a house rule adds after the last section do not belong to it."""
    sections = ["", *(row.section for row in table.rows)]
    return {at: now or "Other" for at, (before, now) in enumerate(pairwise(sections)) if now != before}
