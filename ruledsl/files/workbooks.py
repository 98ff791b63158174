"""Table rows from a sheet of an Excel or OpenDocument workbook."""

from datetime import date, time, timedelta
from decimal import Decimal
from io import BytesIO

from attrs import evolve
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from ruledsl.diagnostics import RuleError, Source, Span
from ruledsl.files.workbook_survey import WorkbookSurvey, unreadable
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.values.text import Names, listing, plain, quoted, suggestion

_TITLE_ROWS = 20
_BETWEEN_CELLS = " | "


def read_workbook(sheet: n.Sheet, name: str, content: bytes, limits: Limits) -> tuple[n.Sheet, int]:
    """The sheet with its rows, and the workbook's size in bytes when it is unpacked.

    Messages quote a row as one line with bars between its cells. Its line number is its number in the sheet.
    """
    survey = WorkbookSurvey(content, name, limits)
    try:
        tab, grid = _chosen(CalamineWorkbook.from_filelike(BytesIO(content)), sheet)
    except CalamineError:
        raise unreadable(name) from None
    lines = [
        [_text(cell, (row, column), survey) for column, cell in enumerate(cells)] for row, cells in enumerate(grid)
    ]
    source = Source(f"{name} ({tab})", "\n".join(_BETWEEN_CELLS.join(cells).rstrip("| ") for cells in lines))
    rows = []
    for start, line, cells in zip(source.line_starts, source.text.split("\n"), lines, strict=False):
        if any(cells):
            span, starts, position = Span(source, start, start + len(line)), [], 0
            limits.require("table_columns", len(cells) - cells.count(""), span)
            for cell in cells:
                starts.append(min(position, len(line)))
                position += len(cell) + len(_BETWEEN_CELLS)
            rows.append(n.Row(span, tuple(cells), tuple(starts)))
            limits.require("table_rows", len(rows) - _TITLE_ROWS, span)
    return evolve(sheet, rows=tuple(rows)), survey.size


def _chosen(workbook: CalamineWorkbook, sheet: n.Sheet) -> tuple[str, list[list[object]]]:
    """The sheet that is named, or else the only one with a table on it. A sheet of notes has none."""

    def cells(tab: str) -> list[list[object]]:
        found = workbook.get_sheet_by_name(tab, load_merged_cells=False)
        return [*map(list, found.to_python(skip_empty_area=False, preserve_errors=True))] if found.end else []

    tabs = [each for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names = [each.name for each in tabs]
    notes = [f"its sheets are {listing(map(quoted, names))}"]
    if sheet.tab:
        tab = Names((plain(name), name) for name in names).find(sheet.tab.text)
        if tab is None:
            message = f"{quoted(sheet.path.text)} has no sheet {quoted(sheet.tab.text)}"
            hint = suggestion(sheet.tab.text, names) or "use one of the sheets below"
            raise RuleError("bad-table", message, sheet.tab.span, hint, notes)
        return tab, cells(tab)
    shown = (each.name for each in tabs if each.visible == SheetVisibleEnum.Visible)
    filled = [(tab, grid) for tab in shown if (grid := cells(tab))]
    tables = [each for each in filled if sum(len(row) - row.count("") > 1 for row in each[1]) > 1]
    first, *others = tables or filled or [("", [])]
    if others:
        hint = f"say which: `from {quoted(sheet.path.text)} sheet {quoted(first[0])}`"
        raise RuleError("bad-table", f"{quoted(sheet.path.text)} has a table on more than one sheet", None, hint, notes)
    return first


def _text(cell: object, place: tuple[int, int], survey: WorkbookSurvey) -> str:
    """A cell as the spreadsheet shows it, near enough: to 15 digits, and with 0.1 as 10% if it is marked so."""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int | float):
        is_percentage = (*place, cell) in survey.percentages
        return f"{Decimal(f'{cell * 100 if is_percentage else cell:.15g}'):f}{'%' * is_percentage}"
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, date | time | timedelta):
        return str(cell)
    return " ".join(plain(str(cell)).split()) if cell else ""
