"""Reads the cells that are not keys."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from math import inf

from ruledsl.checker.report import Report
from ruledsl.checker.tables.drafts import DraftTable, RowDraft
from ruledsl.checker.tables.types import BARE_NUMBER, usual_measure
from ruledsl.diagnostics import RuleError, Span
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.values.numbers import Number, with_decimal_point
from ruledsl.values.printed import (
    SIDELESS_DICE,
    has_no_figure,
    has_pair,
    is_blank,
    read_printed,
    split_amount,
    without_asides,
    without_grouping,
)
from ruledsl.values.spans import SPAN, SpanType, counts_to_hundred, distance_spans
from ruledsl.values.tables import SPREADSHEET_HINT, Column, OddCell, Table, looks_like_date
from ruledsl.values.text import quoted
from ruledsl.values.types import DICE, NUMBER, YES_NO, DistanceType, Domain, ListType, NumberType, Value, item_type

_NOT_GIVEN = {"", "-", "--", "—", "n/a", "N/A", "N/a"}
_FIGURES = ("number", "distance", "dice", "span")
_WITH_POINTS = regex(r"[1-9][0-9]{0,2}\.[0-9]{2}0")
_JOINED_FIGURES = regex(r"[0-9.]+(?: ?[+×x/] ?[0-9.]+)+")
_SIDES = regex("d[0-9]+", re.IGNORECASE)
_NO_SIDES = regex(r"(?<=[0-9])d(?![^\W_]|%| [0-9])", re.IGNORECASE)
_AS_A_SPREADSHEET_SAVES = regex(r"-?[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?")

_Cell = tuple[Value, str]  # A value, and its printed form if that is not how the type shows it.


def explained(error: RuleError, domain: Domain, text: str) -> RuleError:
    """The error for a cell that cannot be read, with what its column takes."""
    if error.code in ("unknown-choice", "unknown-level", "unknown-row", "out-of-range"):
        error.notes = (f"this column takes {domain.describe()}",)
    if looks_like_date(text) and not (error.code == "ambiguous-number" and not re.search("[0-9]{4}", text)):
        error.hint = SPREADSHEET_HINT
    elif error.code == "bad-value" and not error.hint:
        error.hint = f"correct this cell: it takes {domain.describe()}"
    return error


def fill_cells(drafts: DraftTable, units: Mapping[str, Number], report: Report, limits: Limits) -> None:
    table = drafts.table
    entered = [draft for draft in drafts.rows if draft.rows]
    # An `add to` may name few of many columns, so each column visits only the rows that say something about it.
    by_column: defaultdict[int, list[RowDraft]] = defaultdict(list)
    for draft in entered:
        for position in draft.header.places.keys() | draft.header.defaults.keys() | draft.edits.keys():
            by_column[position].append(draft)
    first = len(table.keys)
    for column in table.columns[first:]:
        table.columns[column.position] = _typed(column, drafts, by_column[column.position], units)
    readers = [_ColumnReader(each, by_column[each.position], report, limits) for each in table.columns[first:]]
    defaults = [reader.read_default(drafts) for reader in readers]
    values = [value for value, _ in defaults]
    texts = {position: text for position, (_, text) in enumerate(defaults, first) if text}
    for draft in entered:
        draft.rows[0].cells[first:] = values
        draft.rows[0].texts.update(texts)
    for reader in readers:
        reader.fill()
        table.columns[reader.column.position] = reader.with_mistakes_reported(drafts)
    spans = {each.position: kind for each in table.columns[first:] if isinstance(kind := each.domain.type, SpanType)}
    for draft in entered:
        if len(spans) > 1:
            _close_gaps(draft.rows[0].cells, spans)
        for alias in draft.rows[1:]:
            alias.cells[first:] = draft.rows[0].cells[first:]


def _typed(column: Column, table: DraftTable, drafts: list[RowDraft], units: Mapping[str, Number]) -> Column:
    """The column with what its header leaves open, a type or a unit, taken from its cells and its name."""
    kind, named = column.domain.type, column.named_unit(units)
    if column.position in table.untyped:
        kind = table.column_type(column.position, units)
        ends = kind.ends if isinstance(kind, SpanType) else item_type(kind)
        return column._replace(domain=Domain(kind), unit=named if ends.kind == "distance" else None)
    if kind is SPAN:
        in_units = distance_spans((draft.text(column.position) for draft in drafts), units)
        return column._replace(domain=Domain(SpanType(named) if named else in_units or SPAN))
    if named and isinstance(item := item_type(kind), DistanceType) and not item.declared:
        item.unit, item.declared = named.unit, True
    return column


def _close_gaps(cells: list[Value], spans: Mapping[int, SpanType]) -> None:
    """In a row with the bands 0-4 and 5-12, the second also takes 4.5."""
    ends = {cells[position].high for position in spans if cells[position]}
    for position, kind in spans.items():
        if cells[position] and cells[position].low - kind.step in ends and cells[position].low > -inf:
            cells[position] = cells[position]._replace(reach=kind.step)


class _ColumnReader:
    """Reads each different text once. So a name that many rows have wrong is one mistake."""

    def __init__(self, column: Column, drafts: list[RowDraft], report: Report, limits: Limits) -> None:
        self.column = column
        self.drafts = drafts
        self.report = report
        self.limits = limits
        self.kind = item_type(column.domain.type)
        self.cells: dict[str, _Cell] = {}
        self.errors: dict[str, tuple[RuleError, RowDraft]] = {}
        self.needs_unit = isinstance(self.kind, DistanceType) and not self.kind.declared

    def read_default(self, table: DraftTable) -> _Cell:
        text = table.defaults[self.column.position]
        if text not in _NOT_GIVEN:
            with self.report.about(self.column.span):
                return self._read(text) or (None, "")
        # Where the cells are ticks, no tick means no.
        are_ticks = self.kind is YES_NO and self.column.position in table.untyped
        return False if are_ticks and {*map(str.lower, self._texts)} <= {"x", "✓", "✔", "✅"} else None, ""

    def fill(self) -> None:
        position = self.column.position
        for draft in self.drafts:
            text = draft.text(position)
            if text in _NOT_GIVEN:
                text = draft.header.defaults.get(position, ("",))[0]
                if text in _NOT_GIVEN:
                    continue
            try:
                if draft.has_decimal_commas(position) and text == draft.text(position):
                    text = self._usual(draft, text)
                cell = self.cells.get(text) or ((None, text) if text in self.errors else self._read(text))
            except RuleError as error:
                self.errors.setdefault(text, (error.at(self._span(draft)), draft))
                if len(self.errors) > self.limits.diagnostics and self.kind.kind not in _FIGURES:
                    break  # Looking for the name that was meant is slow.
                cell = None, text
            if cell:
                row = draft.rows[0]
                row.cells[position] = cell[0]
                if cell[1] or position in row.texts:
                    row.texts[position] = cell[1]

    def _span(self, draft: RowDraft) -> Span:
        position = self.column.position
        return draft.header.defaults[position][1] if draft.text(position) in _NOT_GIVEN else draft.span(position)

    def _usual(self, draft: RowDraft, text: str) -> str:
        """A cell of a file with decimal commas, as it would be typed in a ruleset."""
        if isinstance(self.kind, NumberType | DistanceType):
            is_list = self.kind is not self.column.domain.type
            return text if is_list and getattr(self.kind, "whole", False) else with_decimal_point(text, is_list)
        is_name = isinstance(self.kind, Table) or self.kind.choices()
        return draft.name(self.column.position) if is_name else text

    def _read(self, text: str) -> _Cell | None:
        """None for a cell that stands for an empty one."""
        domain, kind = self.column.domain, self.kind
        holds_figures = kind.kind in _FIGURES
        is_bare = holds_figures and BARE_NUMBER.fullmatch(text)
        figures = text
        if text == "00" and kind.kind == "span" and counts_to_hundred(self._texts):
            figures = "100"
        elif kind is DICE and _SIDES.fullmatch(self.column.remark):
            figures = _NO_SIDES.sub(self.column.remark, text)
        if is_bare and (figures == "00" or text[-4:-3] == "."):
            self._require_one_meaning(text)
        if not is_bare and (holds_figures or kind is YES_NO):
            if is_blank(text):
                return None
            if has_no_figure(text):
                return None, text
        try:
            if is_bare:
                value = domain.type.parse(figures, self.limits)
            else:
                value = read_printed(domain.type, self._unambiguous(figures) if holds_figures else text, self.limits)
            if domain.least is not None or domain.most is not None:
                domain.checked(value)
        except RuleError as error:
            raise explained(error, domain, text) from None
        if self.needs_unit and isinstance(kind, DistanceType):
            # The column is shown in the first unit that its cells name.
            with suppress(RuleError):
                item = re.split("/|, ", without_asides(text).strip("[]"))[-1 if "/" in text else 0]
                amount, kind.unit = kind.split(without_grouping(item), self.limits)
                self.needs_unit = not amount
        self.cells[text] = value, self._printed(text) if holds_figures else ""
        return self.cells[text]

    def _printed(self, text: str) -> str:
        """A cell reads as it was typed, except that bare distances get their unit, and 1.50E+00 is 1.5."""
        if self.column.unit and "e" not in text.lower():  # The heading has the unit.
            return text
        if _AS_A_SPREADSHEET_SAVES.fullmatch(text):
            return text if (text[0], self.kind.kind) in ((".", "number"), ("0", "span")) else ""
        if isinstance(self.kind, DistanceType) and not re.search(r"[^-+\d\s.,/½¼¾]", text):
            return f"{text} {self.kind.show(2 * self.kind.units[self.kind.unit]).partition(' ')[2]}"
        is_plain_list = self.kind is not self.column.domain.type and re.fullmatch(r"\[.*\]|[-0-9., ]*", text)
        return "" if is_plain_list else text

    # ---- What the rest of the column says about a cell ----

    def _unambiguous(self, text: str) -> str:
        kind = self.column.domain.type
        if "," in text and self._commas_group_thousands:
            text = without_grouping(text)
        if isinstance(kind, ListType):
            if "/" in text and kind.item.kind != "dice" and "," not in text and self._slashes_part_items:
                return ", ".join(kind.between_slashes(without_asides(text)))
        elif kind.kind == "number" and (amount := split_amount(text)) and amount.label:
            if looks_like_date(text) or (amount.is_joined and not self._letters_are_usual):
                raise RuleError("bad-value", f"{quoted(text)} is not a number")
            if amount.measure and self._measure not in ("", amount.measure):
                message = f"{quoted(text)} is in {amount.measure}, but other cells of its column are in {self._measure}"
                raise RuleError("ambiguous-number", message, hint=f"write this one in {self._measure} too")
        return text

    def _require_one_meaning(self, text: str) -> None:
        """00 among the nineties may be a hundred, and 1.250 among whole hundreds may be 1250."""
        hint = ""
        if text == "00" and any(re.fullmatch("9[0-9]|100", other) for other in self._texts):
            hint = "write 100 for a d100's 00, or 0"
        elif _WITH_POINTS.fullmatch(text) and self._points_may_group_thousands:
            hint = f"write {text.replace('.', '')} or {text.rstrip('0').rstrip('.')}, whichever you mean"
        if hint:
            raise RuleError("ambiguous-number", f"{quoted(text)} could mean two things", hint=hint)

    @cached_property
    def _points_may_group_thousands(self) -> bool:
        others = [text for text in self._texts if not _WITH_POINTS.fullmatch(text)]
        return all(map(str.isdigit, others)) and any(len(text) == 3 for text in others)

    @cached_property
    def _texts(self) -> list[str]:
        return [text for draft in self.drafts if (text := draft.text(self.column.position)) not in _NOT_GIVEN]

    @cached_property
    def _commas_group_thousands(self) -> bool:
        """1,200 is no decimal and no list, if it stands among hundreds and no other comma is either."""
        texts = list(map(without_asides, self._texts))
        if any("," in without_grouping(text) for text in texts):
            return False
        hundreds = re.compile(r"(?<![0-9.,])[1-9][0-9]{2,}(?![0-9.,])|,[0-9]{3}[,./]|/[0-9]+,")
        is_list = isinstance(self.column.domain.type, ListType)
        return any(map(hundreds.search, texts)) and (not is_list or self._slashes_part_items)

    @cached_property
    def _slashes_part_items(self) -> bool:
        """Beside 30/120, even 1/2 is two figures."""
        return any(map(has_pair, self._texts)) or (len(self._texts) > 1 and all("/" in text for text in self._texts))

    @cached_property
    def _letters_are_usual(self) -> bool:
        joined = sum(bool(re.search(r"[0-9]/?[^\W\d]", text)) for text in self._texts)
        return joined > 1 and 2 * joined >= len(self._texts)

    @cached_property
    def _measure(self) -> str:
        return usual_measure(self._texts)

    # ---- Cells that do not fit ----

    def with_mistakes_reported(self, table: DraftTable) -> Column:
        """A cell that does not fit a declared type is a mistake, and so is the one odd cell among bare numbers.

        Other odd cells are the book's own notation. They are kept with the column, in case a formula reads it.
        """
        column = self.column
        own = set(table.untyped.get(column.position, ())) if self.errors else set()
        is_slip = bool(self.errors) and self._is_a_slip(table)
        odd = []
        sideless = dict.fromkeys(filter(SIDELESS_DICE.match, self.errors) if self.kind is DICE else ())
        first = next(iter(sideless), None)
        for text, (error, draft) in self.errors.items():
            if text in sideless and text != first:  # It is the book's way, and one cure serves them all.
                continue
            if text == first and not column.remark:
                heading = f"{column.name.replace('_', ' ')} (d6)"
                error.notes = (*error.notes, f"or give the sides once for the whole column: head it `{heading}`")
            if draft in own and error.code != "limit":
                error.notes = (*error.notes, f"or, to keep this column as words, head it `{column.name}: text`")
            if is_slip or draft not in own or column.position in draft.edits or error.code == "limit":
                self.report.add(error)
            else:
                odd.append(OddCell(error.diagnostic, any(map(str.isdigit, text))))
        return column._replace(odd_cells=tuple(odd)) if odd else column

    def _is_a_slip(self, table: DraftTable) -> bool:
        """In a table that is plainly a book's, with more than numbers in untyped columns, `5+3` is no slip."""
        kind = self.column.domain.type
        is_of_numbers = kind is NUMBER or (self.column.unit and kind.kind == "distance")
        if not is_of_numbers or not all(map(BARE_NUMBER.fullmatch, self.cells)):
            return False
        is_a_book_s = any(table.table.columns[position].domain.type is not NUMBER for position in table.untyped)
        is_notation = is_a_book_s and all(map(_JOINED_FIGURES.fullmatch, self.errors))
        return not is_notation and sum(text in self.errors for text in self._texts) <= 1
