"""Reads the key cells of tables, and builds the indexes that find a row by them."""

import re
from collections.abc import Mapping
from itertools import product
from math import inf, prod

from ruledsl.checker.report import Report, duplicate
from ruledsl.checker.tables.cells import explained
from ruledsl.checker.tables.drafts import DraftTable, RowDraft
from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.values.numbers import Number
from ruledsl.values.spans import SPAN, Intervals, SpanType, distance_spans
from ruledsl.values.tables import SPREADSHEET_HINT, Exact, Index, Row, Table, looks_like_date
from ruledsl.values.text import Names, fold, quoted
from ruledsl.values.types import ANYTHING, NUMBER, TEXT, DistanceType, Domain, TextType, Type, Value

_IS_A_SPAN = regex(r"^[a-z≤≥<>]|[^e][-+—]| to | or ", re.IGNORECASE)
_FRACTION = regex(r"0\.[0-9]+")


class Keys:
    def __init__(self, drafts: list[DraftTable], units: Mapping[str, Number], report: Report, limits: Limits) -> None:
        self.units = units
        self.report = report
        self.limits = limits
        self._waiting = {draft.table: draft for draft in drafts if draft.table.columns}
        self._total_rows = 0

    def enter_all(self) -> None:
        """A table whose key is a row of another comes after that one."""
        for table in list(self._waiting):
            chain: list[DraftTable] = []
            kind: Type = table
            while isinstance(kind, Table) and kind in self._waiting:
                chain.append(self._waiting.pop(kind))
                kind = kind.keys[0]
            for draft in reversed(chain):
                self._enter_table(draft)

    def _enter_table(self, drafts: DraftTable) -> None:
        table = drafts.table
        # Bands of distance depend on their neighbours, so they are entered as names and read when all are there.
        banded = {at: kind for at in range(len(table.keys)) if (kind := self._distance_bands(drafts, at))}
        table.keys = tuple(TEXT if at in banded else kind for at, kind in enumerate(table.keys))
        table.index = _new_index(table.keys[0])
        # While one of these has a mistake in its type, there is no telling what the key is.
        keys_known = all(column.domain.type is not ANYTHING for column in table.columns[:2])
        for draft in drafts.rows:
            if len(self.report.diagnostics) > self.limits.diagnostics:
                self.report.damaged.add(table)
                break
            try:
                self._enter(table, draft)
            except RuleError as error:
                if keys_known or error.code not in ("duplicate", "overlap"):
                    self.report.add(error.at(draft.span(0)))
                self.report.damaged.add(table)
                if error.code == "limit":
                    break
        if table.keys == (SPAN,) and isinstance(table.index, Intervals) and table.rows and table.rows[-1].name == "00":
            table.index.add_hundred(table.rows[-1])
        for position, kind in banded.items():
            table.columns[position] = table.columns[position]._replace(domain=Domain(TEXT))
            try:
                view = table.with_span_key(position, kind, self.limits)
                table.keys, table.index = view.keys, view.index
            except RuleError as error:
                self.report.add(error.at(table.columns[position].span))
                self.report.damaged.add(table)
        if table.keys == (TEXT,):
            table.columns[0] = table.columns[0]._replace(domain=Domain(TextType(table.choices())))

    def _distance_bands(self, drafts: DraftTable, position: int) -> SpanType | None:
        """The type of a key that is declared as a span and names units, or as a distance and holds spans."""
        kind = drafts.table.keys[position]
        texts = (draft.text(position) for draft in drafts.rows)
        if isinstance(kind, DistanceType):
            return SpanType(kind) if any(map(_IS_A_SPAN.search, texts)) else None
        return distance_spans(texts, self.units) if kind is SPAN else None

    def _enter(self, table: Table, draft: RowDraft) -> None:
        keys = [self._keys(kind, draft, position) for position, kind in enumerate(table.keys)]
        rows = prod(map(len, keys))
        self.limits.require("table_rows", len(table.names.exact) + rows)
        self._total_rows += rows
        self.limits.require("total_rows", self._total_rows)
        for combination in product(*keys):
            name = " ".join(text for text, _ in combination)
            cells = [text if kind is SPAN else key for (text, key), kind in zip(combination, table.keys, strict=True)]
            cells += [None] * (len(table.columns) - len(cells))
            key, texts = (draft.rows[0].key, draft.rows[0].texts) if draft.rows else (name, {})
            row = Row(name, key, cells, draft.line.span, draft.span, table.columns, texts, draft.section)
            index = _inner_index(table, combination[0][1], draft) if combination[1:] else table.index
            _add(index, combination[-1][1], row, draft, len(keys) - 1)
            table.names.add(name, row)
            draft.rows.append(row)
        table.rows.append(draft.rows[0])

    def _keys(self, kind: Type, draft: RowDraft, position: int) -> list[tuple[str, Value]]:
        """Each alias in a key cell, with its value."""
        try:
            aliases = draft.aliases(position, of_numbers=kind.kind in ("span", "distance"))
            if len(aliases) > 1:
                self.limits.require("table_rows", len(aliases))
                distinct: dict[str, str] = {}
                for alias in aliases:
                    distinct.setdefault(fold(alias), alias)
                aliases = list(distinct.values())
            elif not aliases:
                raise RuleError("bad-table", "this row has no name", hint="fill in this cell")
            return [(alias, self._key(kind, alias)) for alias in aliases]
        except RuleError as error:
            raise error.at(draft.span(position)) from None

    def _key(self, kind: Type, text: str) -> Value:
        if kind is TEXT and (looks_like_date(text) or _FRACTION.fullmatch(text)):
            message = f"{quoted(text)} looks like a date or a number, not a name"
            raise RuleError("bad-value", message, hint=SPREADSHEET_HINT)
        try:
            return kind.parse(text, self.limits) if kind is TEXT else kind.read(text, self.limits)
        except RuleError as error:
            raise explained(error, Domain(kind), text) from None


def _new_index(kind: Type) -> Index:
    return Intervals() if kind is SPAN else Names() if kind.kind == "text" else Exact()


def _inner_index(table: Table, first_key: Value, draft: RowDraft) -> Index:
    """The index of second keys under a first one."""
    outer = table.index
    inner: Index | None = _entry(outer, first_key)
    if inner is None or (isinstance(outer, Intervals) and outer.overlapping(first_key) != first_key):
        inner = _new_index(table.keys[1])
        _add(outer, first_key, inner, draft, 0)
    return inner


def _entry(index: Index, key: Value) -> Value:
    """What is already where this key would go."""
    if isinstance(index, Intervals):
        theirs = index.overlapping(key)
        return theirs and index.find(theirs.low)
    return index.exact.get(key) if isinstance(index, Names) else index.find(key)


def _add(index: Index, key: Value, thing: Value, draft: RowDraft, position: int) -> None:
    if isinstance(index, Intervals) and (theirs := index.overlapping(key)):
        low, high = max(key.low, theirs.low), min(key.high, theirs.high)
        message = f"{SPAN.show(key)} and {SPAN.show(theirs)} both cover {NUMBER.show(high if low == -inf else low)}"
        hint = "change one of them so that each number has one row"
        raise RuleError("overlap", message, draft.span(position), hint)
    if (other := _entry(index, key)) is not None:
        raise duplicate(f"the row {quoted(thing.name)}", draft.span(position), other.span)
    index.add(key, thing)
