"""Builds tables: headers and rows first, then keys, and cells last, since a cell can name any table's row."""

from collections.abc import Iterable
from itertools import islice

from ruledsl.checker.model import Model
from ruledsl.checker.report import Report, Reported
from ruledsl.checker.table_cells import fill_cells
from ruledsl.checker.table_drafts import Draft, DraftTable, Header
from ruledsl.checker.table_headers import Headers
from ruledsl.checker.table_keys import Keys
from ruledsl.checker.table_sheets import sheet_rows
from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.syntax.parser import Parser
from ruledsl.values.tables import Table
from ruledsl.values.text import fold, listing
from ruledsl.values.types import ANYTHING


class Tables:
    def __init__(self, model: Model, parser: Parser, report: Report, limits: Limits) -> None:
        self.model = model
        self.report = report
        self.limits = limits
        self.headers = Headers(model, parser, report, limits)

    def build(self, blocks: list[n.Block]) -> None:
        drafts = [DraftTable(Table(block.name.name, block.description, block.span), self.limits) for block in blocks]
        self.model.tables.update((draft.table.name, draft.table) for draft in drafts)
        for draft, block in zip(drafts, blocks, strict=True):
            table, complete = draft.table, False
            mistakes = len(self.report.diagnostics)
            with self.report.about(block.span):
                self._lines(draft, block.body)
                if not table.columns and table not in self.report.damaged:
                    raise RuleError("bad-table", "this table has no header", hint="start it with `| name | ... |`")
                complete = True
            untyped = any(column.domain.type is ANYTHING for column in table.columns)
            if len(self.report.diagnostics) > mistakes or untyped or not (complete and table.columns):
                self.report.damaged.add(table)
        Keys(drafts, self.report, self.limits).enter_all()
        for draft in drafts:
            fill_cells(draft, self.report, self.limits)

    def _lines(self, draft: DraftTable, lines: tuple[n.Node, ...]) -> None:
        """The lines of a table, or of one `add to`, where a header is optional."""
        table = draft.table
        header: Header | None = None
        for place, line in enumerate(lines):
            if len(self.report.diagnostics) > self.limits.diagnostics:
                raise Reported
            if isinstance(line, n.Row):
                if header is None and (not table.columns or _names_the_key(table, line)):
                    _require_same_width(line, islice(lines, place + 1, None))
                    header = self.headers.read(draft, line)
                else:
                    header = header or Header.of_every_column(table)
                    self._row(draft, line, header)
            elif isinstance(line, n.Sheet):
                first, *rows = sheet_rows(table, line, self.limits)
                _require_same_width(first, rows)
                own = self.headers.read(draft, first, line, above=header)
                for row in rows:
                    self._row(draft, row, own)
            elif isinstance(line, n.Change) and line.kind == "add":
                self._lines(draft, line.body)
            elif isinstance(line, n.Change):
                with self.report.about(line.span):
                    draft.change(line)
            else:
                self.report.damaged.add(table)
                if not table.columns:
                    raise Reported

    def _row(self, draft: DraftTable, line: n.Row, header: Header) -> None:
        if len(line.cells) != len(header.names):
            self.report.damaged.add(draft.table)
            self.report.add(_ragged(line, header))
        elif header.line and all(_same_heading(*pair) for pair in zip(line.cells, header.line.cells, strict=True)):
            notes = [f"the first is at {header.line.span.place(line.span)}"]
            self.report.add(RuleError("duplicate", "the header is there twice", line.span, "remove this row", notes))
        elif any(line.cells):
            draft.add(Draft(line, header))


def _require_same_width(header: n.Row, below: Iterable[n.Node]) -> None:
    """If several rows agree with each other and not with their header, the header is the one mistake."""
    widths = [len(line.cells) for line in below if isinstance(line, n.Row)]
    if widths[1:] and len(set(widths)) == 1 and widths[0] != len(header.cells):
        message = f"this header has {_counted(len(header.cells), 'cell')}, but each row under it has {widths[0]}"
        raise RuleError("ragged-row", message, header.span, "give it one name for each column")


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _same_heading(cell: str, heading: str) -> bool:
    return cell.partition(":")[0].strip().lower() == heading.partition(":")[0].strip().lower()


def _names_the_key(table: Table, line: n.Row) -> bool:
    return any(fold(cell.partition(":")[0]) == fold(table.columns[0].name) for cell in line.cells)


def _ragged(line: n.Row, header: Header) -> RuleError:
    if len(line.cells) < len(header.names):
        cure = f"add the missing {'separator' if header.sheet else '`|`'}; a cell may be empty"
    else:
        cure = "remove the extra cell" + (", or put quotes round a cell that holds a separator" if header.sheet else "")
    cells, columns = _counted(len(line.cells), "cell"), _counted(len(header.names), "column")
    message = f"this row has {cells}, but the table has {columns}"
    return RuleError("ragged-row", message, line.span, cure, [f"the columns are {listing(header.names)}"])
