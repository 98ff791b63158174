"""Reads the cells that are not keys."""

import re
from collections import defaultdict
from contextlib import suppress

from ruledsl.checker.report import Report
from ruledsl.checker.table_drafts import Draft, DraftTable
from ruledsl.diagnostics import RuleError, Span
from ruledsl.limits import Limits
from ruledsl.values.numbers import with_decimal_point
from ruledsl.values.tables import SPREADSHEET_HINT, Column, Table, looks_like_date
from ruledsl.values.types import NUMBER, DistanceType, Domain, NumberType, Value, item_type

_NOT_GIVEN = {"", "-", "--", "—", "n/a", "N/A", "N/a"}


def read_cell(domain: Domain, text: str, span: Span, limits: Limits) -> Value:
    try:
        return domain.read(text, limits)
    except RuleError as error:
        if error.code in ("unknown-choice", "unknown-level", "unknown-row", "out-of-range"):
            error.notes = (f"this column takes {domain.describe()}",)
        if looks_like_date(text):
            error.hint = SPREADSHEET_HINT
        elif error.code == "bad-value" and not error.hint:
            error.hint = f"correct this cell: it takes {domain.describe()}"
        raise error.at(span) from None


def fill_cells(drafts: DraftTable, report: Report, limits: Limits) -> None:
    table = drafts.table
    entered = [draft for draft in drafts.rows if draft.rows]
    # An `add to` may name few of many columns, so each column visits only the rows that say something about it.
    by_column: defaultdict[int, list[Draft]] = defaultdict(list)
    for draft in entered:
        for position in draft.header.places.keys() | draft.header.defaults.keys() | draft.edits.keys():
            by_column[position].append(draft)
    first = len(table.keys)
    readers = [_ColumnReader(column, report, limits) for column in table.columns[first:]]
    defaults = [reader.read_default(text) for reader, text in zip(readers, drafts.defaults[first:], strict=True)]
    for draft in entered:
        draft.rows[0].cells[first:] = defaults
    for reader in readers:
        reader.fill(by_column[reader.column.position])
    for draft in entered:
        for alias in draft.rows[1:]:
            alias.cells[first:] = draft.rows[0].cells[first:]


class _ColumnReader:
    """Reads each different text once. So a name that many rows have wrong is one mistake."""

    def __init__(self, column: Column, report: Report, limits: Limits) -> None:
        self.column = column
        self.report = report
        self.limits = limits
        self.kind = item_type(column.domain.type)
        self.values: dict[str, Value] = {}
        self.errors: dict[str, RuleError] = {}
        self.needs_unit = isinstance(self.kind, DistanceType) and not self.kind.declared

    def read_default(self, text: str) -> Value:
        if text not in _NOT_GIVEN:
            with self.report.about(self.column.span):
                return read_cell(self.column.domain, text, self.column.span, self.limits)
        return None

    def fill(self, drafts: list[Draft]) -> None:
        position = self.column.position
        for draft in drafts:
            if len(self.errors) + len(self.report.diagnostics) > self.limits.diagnostics:
                break
            text = draft.text(position)
            try:
                if text in _NOT_GIVEN:
                    text, span = draft.header.defaults.get(position, ("", None))
                    if text in _NOT_GIVEN:
                        continue
                else:
                    text, span = self._usual(draft, text) if draft.has_decimal_commas(position) else text, None
                if text not in self.values and text not in self.errors:
                    self.values[text] = self._read(text, span or draft.span(position))
                draft.rows[0].cells[position] = self.values.get(text)
            except RuleError as error:
                self.errors.setdefault(text, error.at(draft.span(position)))
        for mistake in self._blame(from_sheet=any(draft.header.sheet for draft in drafts[:1])):
            self.report.add(mistake)

    def _usual(self, draft: Draft, text: str) -> str:
        """A cell of a file with decimal commas, as it would be typed in a ruleset."""
        if isinstance(self.kind, NumberType | DistanceType):
            is_list = self.kind is not self.column.domain.type
            return text if is_list and getattr(self.kind, "whole", False) else with_decimal_point(text, is_list)
        is_name = isinstance(self.kind, Table) or self.kind.choices()
        return draft.name(self.column.position) if is_name else text

    def _read(self, text: str, span: Span) -> Value:
        value = read_cell(self.column.domain, text, span, self.limits)
        if self.needs_unit and isinstance(self.kind, DistanceType):
            # The column is shown in the first unit that its cells name.
            with suppress(RuleError):
                amount, self.kind.unit = self.kind.split(text.strip("[]").partition(",")[0], self.limits)
                self.needs_unit = not amount
        return value

    def _blame(self, from_sheet: bool) -> list[RuleError]:
        """If no cell fits a column of numbers, the header is at fault."""
        column, errors = self.column, list(self.errors.values())
        if self.values or not errors or column.domain.type is not NUMBER or errors[0].code != "bad-value":
            return errors
        is_slip = len(errors) == 1 and re.match("[-+][0-9]", next(iter(self.errors)))
        if is_slip or errors[0].hint == SPREADSHEET_HINT:
            return errors
        message = f"the column {column.name} holds numbers unless its header gives a type, and {errors[0].message}"
        hint = f"write `{column.name}: text`, or `dice`, `distance`, `yes/no` or a table's name"
        notes = ["the types can also stand in a header row above the `from` line"] if from_sheet else []
        return [RuleError("bad-value", message, column.span, hint, notes)]
