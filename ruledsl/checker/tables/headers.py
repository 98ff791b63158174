"""Reads a table's header rows, which declare its columns and say where they stand in the rows below."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from ruledsl.checker.domains import read_domain
from ruledsl.checker.model import Model
from ruledsl.checker.report import Report, duplicate
from ruledsl.checker.tables.drafts import DraftTable, Header
from ruledsl.checker.tables.layout import key_place
from ruledsl.diagnostics import Pointer, RuleError, Source, Span
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.syntax import nodes as n
from ruledsl.values.numbers import Number
from ruledsl.values.spans import SPAN
from ruledsl.values.tables import Column, Table
from ruledsl.values.text import closest, fold, quoted
from ruledsl.values.types import ANYTHING, NUMBER, TEXT, DistanceType, Domain, item_type
from ruledsl.values.units import find_unit

# Parses the type in a column's heading. It is all that the checker needs of a parser.
ParseType = Callable[[Span, Limits], n.TypeName]

_HEADING = regex(r'(?P<name>[^:=]*+)(?::(?P<type>(?:"[^"]*+"|[^="])*+))?(?:=(?P<default>.*))?', re.S)
_FIGURE = regex(r"[-+]?(?:[0-9.½]+|[0-9]*d[0-9]+)(?![\w.]|/[0-9][a-z])", re.I)

# It can head a grid's column.
_WIDE_SPAN = regex(r"[0-9]+ ?[a-z.']*(?:\+| ?(?:-|to) ?[0-9]+) ?[a-z.']*$")


class _Heading(NamedTuple):
    """One cell of a header: `name: type = default`."""

    span: Span
    name: str
    type: Span
    default: str

    @property
    def word(self) -> str:
        return self.type.text.strip().lower()


class Headers:
    def __init__(self, model: Model, parse_type: ParseType, report: Report, limits: Limits) -> None:
        self.model = model
        self.parse_type = parse_type
        self.parsed = dict(pair for layer in model.merged.layers for pair in layer.types)
        self.report = report
        self.limits = limits

    def read(
        self,
        draft: DraftTable,
        line: n.Row,
        rows: list[n.Row],
        sheet: n.Sheet | None = None,
        above: Header | None = None,
    ) -> Header:
        """Declare the columns that are new. `rows` stand under the header, and `above` over its `from` line."""
        self.limits.require("table_columns", len(line.cells), line.span)
        table = draft.table
        is_first = not table.columns
        headings = [_heading(line, place) for place in range(len(line.cells))]
        wanted = above.places if above else range(len(table.columns))
        has_all = _name_all(headings, table, wanted)
        headings = [_without_unit(each, table, self.model.units, has_all) for each in headings]
        if headings[1:] and not (headings[0].name or headings[0].word):  # Books leave the corner empty.
            headings[0] = headings[0]._replace(name=table.columns[0].name if table.columns else "name")
        is_marked = any(each.word for each in headings) or any(map(_WIDE_SPAN.match, line.cells[2:]))
        if is_first and not is_marked and any(map(_FIGURE.match, line.cells[1:])):
            hint = "add a row above this one that names the columns"
            notes = ["if this is the header, give any column its type, like `name: text`"]
            raise RuleError("bad-table", "this table has no header", line.span, hint, notes)
        # A spreadsheet often holds more than the rules need. But while a column is missing, a stranger may be a typo.
        picky = sheet is None or not _name_all(headings, table, wanted)
        header = Header(line, sheet, tuple(each.name for each in headings), {}, dict(above.defaults if above else {}))
        if picky and table.columns:
            _require_no_near_miss(table, headings, wanted, sheet)
        # Several columns of spans are bands of a row, so the first of them is no key.
        has_bands = any(each.word == "span" for each in headings[2:])
        key = key_place(line, rows) if is_first and not any(each.word for each in headings[:2]) else 0
        for place, heading in sorted(enumerate(headings), key=lambda pair: pair[0] != key):
            position = _position(table, heading.name, is_new=is_first or bool(heading.word))
            if position is None and not (sheet or is_first or heading.word):
                position = table.position(heading.name)
            if position in header.places:
                raise duplicate(f"the column {heading.name}", heading.span, line.cell_span(header.places[position]))
            if not (heading.name or heading.word or is_first or picky):
                continue
            if position is None and (is_first or heading.word):
                position = self._declare(draft, heading, has_bands)
            elif position is not None:
                self._require_same_type(table.columns[position], heading, draft, sheet)
            elif picky:
                raise _unknown_column(table, heading, sheet)
            else:
                continue
            header.places[position] = place
            self.report.refer(heading.span, (table, table.columns[position]))
            if heading.default:
                header.defaults[position] = heading.default, heading.span
        return header

    def _domain(self, heading: _Heading, position: int) -> Domain:
        if heading.word == "key" and position > 1:
            raise RuleError("bad-table", "only the first two columns can be keys", hint="move it, or use `text`")
        if heading.word in ("span", "key", ""):
            return Domain(SPAN if heading.word == "span" else TEXT if heading.word or not position else NUMBER)
        written = self.parsed.get(heading.type) or self.parse_type(heading.type, self.limits)
        domain = read_domain(self.model, written, self.report)
        if domain.type.kind == "list" and not position:
            raise RuleError("bad-table", "a key cannot be a list", hint="commas in a key already give aliases")
        return domain

    def _declare(self, draft: DraftTable, heading: _Heading, has_bands: bool) -> int:
        table = draft.table
        position = len(table.columns)
        if not heading.name:
            raise _nameless(heading.span)
        self.limits.require("table_columns", position + 1, heading.span)
        domain = Domain(ANYTHING)
        with self.report.about(heading.span):
            domain = self._domain(heading, position)
        is_second_key = heading.word == "key" or (heading.word == "span" and not has_bands)
        if not position or (position == 1 and is_second_key):
            key = SPAN if domain.type.kind == "number" else domain.type
            table.keys = (*table.keys[:position], key)
            domain = Domain(TEXT) if key is SPAN else domain
        elif not heading.word:
            draft.untyped[position] = []
        table.columns.append(Column(heading.name, position, domain, heading.span))
        table.column_names.add(heading.name, position)
        draft.defaults.append(heading.default)
        return position

    def _require_same_type(self, column: Column, heading: _Heading, draft: DraftTable, sheet: n.Sheet | None) -> None:
        """If another type were passed over, a 50 under `distance in ft` could be read as 50 m."""
        if not heading.word or column.position < len(draft.table.keys):
            return
        with self.report.about(heading.span):
            domain = self._domain(heading, column.position)
            if sheet and column.position in draft.untyped and not draft.rows:  # Its table left the type to it.
                del draft.untyped[column.position]
                draft.table.columns[column.position] = column._replace(domain=domain)
                return
            old, new = draft.column_type(column.position, self.model.units), domain.type
            was, now = item_type(old), item_type(new)
            if new.kind == "number" and column.position in draft.untyped and column.named_unit(self.model.units):
                return  # `Range (m): number` is a number of metres either way.
            has_unit = isinstance(now, DistanceType) and now.declared
            if not old.matches(new) or (has_unit and was.describe() != now.describe() and was is not ANYTHING):
                message = f"the column {column.name} already holds {old.describe()}"
                notes = [Pointer(f"it is declared at {column.span.place(heading.span)}", column.span)]
                raise RuleError("wrong-type", message, hint="leave the type out here", notes=notes)


def heading_types(body: Iterable[n.Node], parse: Callable[[Span], n.TypeName]) -> Iterator[tuple[Span, n.TypeName]]:
    """Each typed heading in the first two rows of a table: where its type is written, and what that parses to."""
    rows = (line for node in body for line in getattr(node, "body", ())[:2] if isinstance(line, n.Row))
    for row in rows:
        for place in range(len(row.cells)):
            with suppress(RuleError):
                if (heading := _heading(row, place)).word:
                    yield heading.type, parse(heading.type)


def _heading(line: n.Row, place: int) -> _Heading:
    cell, span = line.cells[place], line.cell_span(place)
    found = _HEADING.fullmatch(cell)
    if not found:
        raise RuleError("unclosed-quote", "a quote in this header is never closed", span, "add the closing quote")
    written = span
    if span.text != cell:  # CSV quoting or `\|` has been undone, so the file's own text would not parse.
        lines_above = "\n" * (span.line - 1)
        written = Span(Source(span.source.name, lines_above + cell), len(lines_above), len(lines_above + cell))
    default = (found["default"] or "").strip()
    default = default[1:-1] if len(default) > 1 and default[0] == default[-1] == '"' else default
    kind = written.part(*found.span("type")) if found["type"] else written.part(0, 0)
    return _Heading(span, "_".join(found["name"].split()), kind, default)


def _name_all(headings: list[_Heading], table: Table, wanted: Iterable[int]) -> bool:
    return {table.column_names.find(each.name) for each in headings}.issuperset(wanted)


def _without_unit(heading: _Heading, table: Table, units: Mapping[str, Number], has_all: bool) -> _Heading:
    """A spreadsheet's `Range (m)` is the column `range`, if that holds distances in that very unit."""
    # A new column, or one that a sheet has to spare, can be `Range (m)` beside the table's `Range (yd)`.
    may_differ = heading.word or has_all
    name, bracket, unit = heading.name.removesuffix(")").partition("(")
    position = (table.column_names.find if may_differ else table.position)(name) if bracket else None
    column = None if position is None else table.columns[position]
    kind = column and (column.named_unit(units) or item_type(column.domain.type))
    if not isinstance(kind, DistanceType) or not kind.declared or table.column_names.find(heading.name) is not None:
        return heading
    try:
        named = find_unit(unit.strip("_"), kind.units)
    except RuleError:
        return heading
    if kind.units[named] != kind.unit_size:
        message = f"this column is in {named}, but {table.name} holds {name.strip('_')} in {kind.unit}"
        hint = f"take the unit out of this heading, and write it in each cell, like 30 {named}"
        raise RuleError("bad-table", message, heading.span, hint)
    return heading._replace(name=column.name if column and column.remark else name.strip("_"))


def _position(table: Table, name: str, is_new: bool) -> int | None:
    """A heading that may declare a column is not matched loosely: `Hit` and `Hit %` are two columns."""
    return table.column_names.find(name, ignoring_signs=not is_new)


def _require_no_near_miss(table: Table, headings: list[_Heading], wanted: Iterable[int], sheet: n.Sheet | None) -> None:
    """A column that a sheet lacks is the mistake, if one of the sheet's other columns has nearly its name."""
    found = {each.name: table.column_names.find(each.name) for each in headings if not each.word}
    strangers = {each.name: each for each in headings if found.get(each.name, 0) is None}
    for position in set(wanted) - set(found.values()) if sheet else ():
        name = table.columns[position].name
        near = closest(name, strangers)
        if sheet and near and fold(name) in fold(near):
            hint = f"did you mean {quoted(near)}? Give the column one name in both places"
            message = f"{quoted(sheet.path.text)} has no column {quoted(name)}"
            raise RuleError("unknown-column", message, table.columns[position].span, hint).about(name)


def _nameless(span: Span) -> RuleError:
    return RuleError("bad-table", "this column needs a name", span, "write `name` or `name: type`")


def _unknown_column(table: Table, heading: _Heading, sheet: n.Sheet | None) -> RuleError:
    if not heading.name:
        return _nameless(heading.span)
    error = table.unknown_column(heading.name)
    where = "in the header above the `from` line" if sheet else "here"
    error.hint = error.hint or f"to add a column, give its type {where}: `{heading.name}: text`"
    return error.at(heading.span)
