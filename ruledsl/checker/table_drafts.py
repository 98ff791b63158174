"""A table's rows while they are still text, and the changes that house rules make to them."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from attrs import define, field

from ruledsl.diagnostics import RuleError, Span
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.values.numbers import split_numbers, with_decimal_point
from ruledsl.values.tables import Row, Table
from ruledsl.values.text import fold, quoted, suggestion

_BETWEEN_NAMES = re.compile("(?<![0-9]),|,(?![0-9])")  # 7,62mm is one name.
_ONE_DECIMAL = re.compile("[0-9]+,[0-9]+")


class Header(NamedTuple):
    """How to read the rows under a header. `places` says which of their cells holds each column."""

    line: n.Row | None
    sheet: n.Sheet | None
    names: tuple[str, ...]
    places: dict[int, int]
    defaults: dict[int, tuple[str, Span]]

    @classmethod
    def of_every_column(cls, table: Table) -> "Header":
        places = {column.position: column.position for column in table.columns}
        return cls(None, None, tuple(column.name for column in table.columns), places, {})


@define(eq=False)
class Draft:
    """One row as text. `edits` holds its replaced cells, and `rows` what it becomes: one row for each alias."""

    line: n.Row
    header: Header
    edits: dict[int, tuple[str, Span]] = field(factory=dict)
    rows: list[Row] = field(factory=list)

    def text(self, column: int) -> str:
        if column in self.edits:
            return self.edits[column][0]
        place = self.header.places.get(column)
        return "" if place is None else self.line.cells[place]

    def span(self, column: int) -> Span:
        if column in self.edits:
            return self.edits[column][1]
        return self.line.cell_span(self.header.places.get(column, 0))

    def has_decimal_commas(self, column: int) -> bool:
        return self.header.sheet is not None and self.header.sheet.decimal_commas and column not in self.edits

    def name(self, column: int) -> str:
        """A cell that holds a name. A spreadsheet with decimal commas takes the name 7.62 for a number."""
        text = self.text(column)
        return text.replace(",", ".") if self.has_decimal_commas(column) and _ONE_DECIMAL.fullmatch(text) else text

    def aliases(self, column: int, of_numbers: bool) -> list[str]:
        text = self.text(column)
        if not of_numbers:
            parts = _BETWEEN_NAMES.split(self.name(column))
        else:
            parts = split_numbers(with_decimal_point(text, False) if self.has_decimal_commas(column) else text)
        return [alias for alias in map(str.strip, parts) if alias]


class DraftTable:
    """`rows` is a set that keeps its order. `defaults` holds the text that fills each column's empty cells."""

    def __init__(self, table: Table, limits: Limits) -> None:
        self.table = table
        self.limits = limits
        self.rows: dict[Draft, None] = {}
        self.defaults: list[str] = []
        # Rows by their folded keys. It is kept only once a house rule has asked for a row.
        self._by_key: dict[tuple[str, ...], dict[Draft, None]] = {}
        self._unlisted: list[Draft] = []
        self._listed = 0

    def add(self, draft: Draft) -> None:
        self.rows[draft] = None
        self._unlisted.append(draft)
        if len(self.rows) > self.limits.table_rows:
            self.rows.clear()  # The table is refused, so no more work goes into it.
            raise self.limits.exceeded("table_rows", draft.line.span)

    def change(self, change: n.Change) -> None:
        table, draft = self.table, self._find(change.keys)
        if change.kind == "remove":
            self._unlist(draft)
            del self.rows[draft]
        elif change.column and change.value:
            position = table.column(change.column.name).position
            if position < len(table.keys):
                self._unlist(draft)
                self._unlisted.append(draft)
            text = change.value.text if isinstance(change.value, n.Text) else change.value.span.text
            draft.edits[position] = (text, change.value.span)
        else:
            sample = f'{table.name}["{change.keys[0].text}"].{table.columns[-1].name}'
            hint = f"name the column too: `replace {sample} = ...`"
            raise RuleError("bad-change", "`replace` changes one cell of a row", hint=hint)

    def _spellings(self, draft: Draft, position: int) -> list[str]:
        """What a house rule can call a row: its whole key, or any alias."""
        text = draft.name(position)
        return [*dict.fromkeys([text, *map(str.strip, text.split(","))])] if "," in text else [text]

    def _folded_keys(self, draft: Draft) -> Iterator[tuple[str, ...]]:
        keys = ({*map(fold, self._spellings(draft, position))} for position in range(len(self.table.keys)))
        return product(*keys)

    def _unlist(self, draft: Draft) -> None:
        for key in self._folded_keys(draft):
            self._by_key[key].pop(draft)
            self._listed -= 1

    def _find(self, keys: tuple[n.Text, ...]) -> Draft:
        table = self.table
        if len(keys) != len(table.keys):
            wanted = " and its ".join(column.name for column in table.columns[: len(table.keys)])
            message = f"a row of {table.name} is picked by its {wanted}"
            raise RuleError("bad-change", message, hint="give each, in quotes")
        while self._unlisted:
            for folded in self._folded_keys(draft := self._unlisted[-1]):
                self._listed += 1
                self.limits.require("table_rows", self._listed // 4)  # Whole keys add up to 3 to each pair of aliases.
                self._by_key.setdefault(folded, {})[draft] = None
            self._unlisted.pop()
        found = list(self._by_key.get(tuple(fold(key.text) for key in keys), ()))
        for position, key in enumerate(keys if found[1:] else ()):
            found = [draft for draft in found if key.text in self._spellings(draft, position)] or found
        if found[1:]:
            raise RuleError("ambiguous-name", "more than one row fits this name", hint="write the name exactly")
        if not found:
            raise self._missing(keys)
        return found[0]

    def _missing(self, keys: tuple[n.Text, ...]) -> RuleError:
        """Blames the second key if the first one is there."""
        first = fold(keys[0].text)
        under_first = [draft for key, drafts in self._by_key.items() if key[0] == first for draft in drafts]
        position, drafts = (len(keys) - 1, under_first) if under_first else (0, list(self.rows))
        key = keys[position]
        hint = suggestion(key.text, (name for draft in drafts for name in self._spellings(draft, position)))
        return RuleError("unknown-row", f"the table {self.table.name} has no row {quoted(key.text)}", key.span, hint)
