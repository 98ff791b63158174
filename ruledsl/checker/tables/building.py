"""Builds tables: headers and rows first, then keys, and cells last, since a cell can name any table's row."""

from collections.abc import Iterator
from itertools import groupby

from ruledsl.checker.model import Model
from ruledsl.checker.report import Report, Reported
from ruledsl.checker.tables.cells import fill_cells
from ruledsl.checker.tables.drafts import DraftTable, Header, RowDraft
from ruledsl.checker.tables.headers import Headers, ParseType
from ruledsl.checker.tables.keys import Keys
from ruledsl.checker.tables.layout import in_sections, is_title, require_columns
from ruledsl.checker.tables.sheets import sheet_rows
from ruledsl.diagnostics import Pointer, RuleError
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.syntax.marks import without_marks
from ruledsl.values.tables import Table
from ruledsl.values.text import counted, fold, listing
from ruledsl.values.types import ANYTHING


class Tables:
    def __init__(self, model: Model, parse_type: ParseType, report: Report, limits: Limits) -> None:
        self.model = model
        self.report = report
        self.limits = limits
        self.headers = Headers(model, parse_type, report, limits)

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
        Keys(drafts, self.model.units, self.report, self.limits).enter_all()
        for draft in drafts:
            mistakes = len(self.report.diagnostics)
            fill_cells(draft, self.model.units, self.report, self.limits)
            if any(each.code == "bad-value" for each in self.report.diagnostics[mistakes:]):
                self.report.damaged.add(draft.table)  # The cell may be a row's name, out of its place.

    def _lines(self, draft: DraftTable, lines: tuple[n.Node, ...]) -> None:
        """The lines of a table, or of one `add to`, where a header is optional."""
        table = draft.table
        header: Header | None = None
        added: list[RowDraft] = []
        for is_row, group in groupby(lines, lambda line: isinstance(line, n.Row)):
            if is_row:
                rows = [without_marks(row) for row in group if isinstance(row, n.Row) and any(row.cells)]
                if header is None and rows:
                    header, rows = self._header(draft, rows)
                added += self._rows(draft, rows, header) if header else ()
                continue
            for line in group:
                self._require_patience()
                if isinstance(line, n.Sheet):
                    first, *rows = sheet_rows(table, line, self.limits)
                    _require_same_width(first, rows)
                    added += self._rows(draft, rows, self.headers.read(draft, first, rows, line, above=header))
                elif isinstance(line, n.Change):
                    draft.settle(added, self.model.units)
                    added = []
                    self._change(draft, line)
                else:
                    self.report.damaged.add(table)
                    if not table.columns:
                        raise Reported
        draft.settle(added, self.model.units)

    def _require_patience(self) -> None:
        if len(self.report.diagnostics) > self.limits.diagnostics:
            raise Reported

    def _change(self, draft: DraftTable, change: n.Change) -> None:
        if change.kind == "add":
            self._lines(draft, change.body)
        else:
            with self.report.about(change.span):
                draft.change(change, self.model.merged.clashes)

    def _header(self, draft: DraftTable, rows: list[n.Row]) -> tuple[Header, list[n.Row]]:
        """The header of some rows, and the other rows. A title above it is left out."""
        place = int(is_title(rows))
        if draft.table.columns and not _names_columns(draft.table, rows[place]):
            return Header.of_every_column(draft.table), rows
        others = rows[place + 1 :]
        _require_same_width(rows[place], others)
        require_columns(rows[place], others)
        return self.headers.read(draft, rows[place], others), others

    def _rows(self, draft: DraftTable, lines: list[n.Row], header: Header) -> Iterator[RowDraft]:
        for line, section in in_sections(lines, header):
            if len(line.cells) != len(header.names):
                self.report.damaged.add(draft.table)
                self.report.add(_ragged(line, header))
                self._require_patience()
            elif header.line and all(map(_same_heading, line.cells, header.line.cells)):
                notes = [Pointer(f"the first is at {header.line.span.place(line.span)}", header.line.span)]
                mistake = RuleError("duplicate", "the header is there twice", line.span, "remove this row", notes)
                self.report.add(mistake)
            else:
                draft.add(row := RowDraft(line, header, section))
                yield row


def _require_same_width(header: n.Row, below: list[n.Row]) -> None:
    """If several rows agree with each other and not with their header, the header is the one mistake."""
    widths = [len(line.cells) for line in below]
    if widths[1:] and len(set(widths)) == 1 and widths[0] != len(header.cells):
        message = f"this header has {counted(len(header.cells), 'cell')}, but each row under it has {widths[0]}"
        raise RuleError("ragged-row", message, header.span, "give it one name for each column")


def _same_heading(cell: str, heading: str) -> bool:
    return cell.partition(":")[0].strip().lower() == heading.partition(":")[0].strip().lower()


def _names_columns(table: Table, line: n.Row) -> bool:
    """Whether the first row of an `add to` is a header: it names the key, or most of the other columns."""
    named = {fold(cell.partition(":")[0]) for cell in line.cells} & {fold(column.name) for column in table.columns}
    return fold(table.columns[0].name) in named or (len(named) > 1 and 2 * len(named) > len(line.cells))


def _ragged(line: n.Row, header: Header) -> RuleError:
    if len(line.cells) < len(header.names):
        cure = f"add the missing {'separator' if header.sheet else '`|`'}; a cell may be empty"
    else:
        cure = "remove the extra cell" + (", or put quotes round a cell that holds a separator" if header.sheet else "")
    cells, columns = counted(len(line.cells), "cell"), counted(len(header.names), "column")
    message = f"this row has {cells}, but the table has {columns}"
    return RuleError("ragged-row", message, line.span, cure, [f"the columns are {listing(header.names)}"])
