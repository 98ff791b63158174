"""Builds tables from their rows: headers first, then keys, and cells last, since a cell can name any table's row."""

import re
from itertools import product

from attrs import define, field

from ruledsl.check.domains import read_domain
from ruledsl.check.model import Model
from ruledsl.check.report import Report, Reported, duplicate
from ruledsl.diagnostics import RuleError, Span
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.syntax.parser import Parser
from ruledsl.values.tables import SPAN, SPREADSHEET_HINT, Column, Exact, Index, Intervals, Row, Table, looks_like_date
from ruledsl.values.text import Names, fold, listing, quoted, suggestion
from ruledsl.values.types import ANYTHING, NUMBER, TEXT, DistanceType, Domain, TextType, Type, Value, item_type

_NOT_GIVEN = {"", "-", "--", "—", "n/a", "N/A"}
_HEADING = re.compile(r'(?P<name>[^:=]*)(?::(?P<type>(?:"[^"]*"|[^="])*))?(?:=(?P<default>.*))?', re.S)


@define(eq=False)
class _Draft:
    """A row as text. `places` says where in `line` each column's cell is, and `edits` holds replaced cells."""

    line: n.Row
    places: dict[int, int]
    decimal_commas: bool
    edits: dict[int, tuple[str, Span]] = field(factory=dict)
    rows: list[Row] = field(factory=list)

    def text(self, column: int) -> str:
        if column in self.edits:
            return self.edits[column][0]
        return self.line.cells[self.places[column]] if column in self.places else ""

    def span(self, column: int) -> Span:
        return self.edits[column][1] if column in self.edits else self.line.cell_span(self.places.get(column, 0))


class Tables:
    def __init__(self, model: Model, parser: Parser, report: Report, limits: Limits) -> None:
        self.model = model
        self.parser = parser
        self.report = report
        self.limits = limits
        self._drafts: dict[Table, dict[_Draft, None]] = {}
        self._defaults: dict[tuple[Table, int], str] = {}
        self._indexed: set[Table] = set()

    def build(self, blocks: list[n.Block]) -> None:
        tables = [Table(block.name.name, block.description, block.span) for block in blocks]
        self.model.tables.update((table.name, table) for table in tables)
        for table, block in zip(tables, blocks, strict=True):
            self._drafts[table] = {}
            mistakes = len(self.report.diagnostics)
            with self.report.about(block.span):
                self._lines(table, block.body)
                if not table.columns and table not in self.report.damaged:
                    raise RuleError("bad-table", "this table has no header", hint="start it with `| name | ... |`")
            if len(self.report.diagnostics) > mistakes or not table.columns:
                self.report.damaged.add(table)
        for table in tables:
            self._index(table, 0)
        for table in tables:
            for column in table.columns[len(table.keys) :]:
                self._fill(table, column)

    # ---- Headers and rows ----

    def _lines(self, table: Table, lines: tuple[n.Node, ...]) -> None:
        places: dict[int, int] | None = None
        for line in lines:
            if isinstance(line, n.Row):
                if places is None and (not table.columns or self._is_header(table, line)):
                    places = self._header(table, line)
                else:
                    places = places or {column.position: column.position for column in table.columns}
                    self._row(table, line, places, decimal_commas=False)
            elif isinstance(line, n.Sheet):
                self._sheet(table, line)
            elif isinstance(line, n.Change) and line.kind == "add":
                self._lines(table, line.body)
            elif isinstance(line, n.Change):
                with self.report.about(line.span):
                    self._edit(table, line)
            else:
                self.report.damaged.add(table)
                if not table.columns:
                    raise Reported

    def _is_header(self, table: Table, line: n.Row) -> bool:
        return any(fold(cell.partition(":")[0]) == fold(table.columns[0].name) for cell in line.cells)

    def _header(self, table: Table, line: n.Row) -> dict[int, int]:
        """Declare the columns that are new, and give the place of each column in the rows that follow."""
        self.limits.require("table_columns", len(line.cells), line.span)
        is_first = not table.columns
        places: dict[int, int] = {}
        for place, cell in enumerate(line.cells):
            span = line.cell_span(place)
            heading = _HEADING.fullmatch(cell)
            if not heading or not heading["name"].strip():
                raise RuleError("bad-table", "this column needs a name", span, "write `name` or `name: type`")
            name = "_".join(heading["name"].split())
            position = table.column_names.find(name)
            if position in places:
                raise duplicate(f"the column {name}", span, line.cell_span(places[position]))
            if position is None and (is_first or heading["type"]):
                position = self._column(table, name, heading, span)
            try:
                places[table.column(name).position if position is None else position] = place
            except RuleError as error:
                error.hint = error.hint or f"to add a column, give its type: `{name}: text`"
                raise error.at(span) from None
        return places

    def _column(self, table: Table, name: str, heading: re.Match[str], span: Span) -> int:
        position = len(table.columns)
        self.limits.require("table_columns", position + 1, span)
        word = (heading["type"] or "").strip().lower()
        domain = Domain(ANYTHING)
        with self.report.about(span):
            if word in ("span", "key") and position > 1:
                raise RuleError("bad-table", "only the first two columns can be keys", hint="move it, or use `text`")
            if word in ("span", "key", ""):
                domain = Domain(SPAN if word == "span" else TEXT if word or not position else NUMBER)
            else:
                kind = self.parser.parse(span.part(*heading.span("type")), "type", self.limits)
                domain = read_domain(self.model, kind, self.report)
                if domain.type.kind == "list" and not position:
                    raise RuleError("bad-table", "a key cannot be a list", hint="commas in a key already give aliases")
        if not position or (position == 1 and word in ("span", "key")):
            key = SPAN if domain.type.kind == "number" else domain.type
            table.keys = (*table.keys[:position], key)
            domain = Domain(TEXT) if key is SPAN else domain
        self._defaults[table, position] = _unquoted((heading["default"] or "").strip())
        table.columns.append(Column(name, position, domain, span))
        table.column_names.add(name, position)
        return position

    def _row(self, table: Table, line: n.Row, places: dict[int, int], decimal_commas: bool) -> None:
        if len(line.cells) != len(places):
            self.report.damaged.add(table)
            cure = "add the missing `|`" if len(line.cells) < len(places) else "remove the extra cell"
            message = f"this row has {len(line.cells)} cells, but the table has {len(places)} columns"
            notes = [f"the columns are {listing(table.columns[position].name for position in places)}"]
            self.report.add(RuleError("ragged-row", message, line.span, f"{cure}; a cell may be empty", notes))
        elif any(line.cells):
            self._drafts[table][_Draft(line, places, decimal_commas)] = None
            self.limits.require("table_rows", len(self._drafts[table]), line.span)

    def _sheet(self, table: Table, sheet: n.Sheet) -> None:
        """A spreadsheet may put a title above the header, and empty columns round it."""
        rows = sheet.rows
        widest = max((sum(map(bool, row.cells)) for row in rows[:20]), default=0)
        headers = (
            place
            for place, row in enumerate(rows)
            if sum(map(bool, row.cells)) >= min(2, widest) and (not table.columns or self._is_header(table, row))
        )
        first = next(headers, None)
        if first is None:
            wanted = listing(column.name for column in table.columns) or "its columns"
            message = f"{quoted(sheet.path.text)} has no header row"
            raise RuleError("bad-table", message, sheet.path.span, f"give it a first row that names {wanted}")
        width = len(rows[first].cells)
        used = [
            place
            for place in range(width)
            if any(row.cells[place : place + 1] not in ((), ("",)) for row in rows[first:])
        ]

        def trimmed(row: n.Row) -> n.Row:
            kept = [place for place in used if place < len(row.cells)]
            kept += [place for place in range(width, len(row.cells)) if row.cells[place]]
            return n.Row(row.span, tuple(row.cells[p] for p in kept), tuple(row.starts[p] for p in kept))

        places = self._header(table, trimmed(rows[first]))
        for row in rows[first + 1 :]:
            self._row(table, trimmed(row), places, sheet.decimal_commas)

    def _edit(self, table: Table, change: n.Change) -> None:
        drafts = self._drafts[table]
        found = list(drafts)
        if len(change.keys) != len(table.keys):
            wanted = " and its ".join(column.name for column in table.columns[: len(table.keys)])
            raise RuleError(
                "bad-change", f"a row of {table.name} is picked by its {wanted}", hint="give each, in quotes"
            )
        for position, key in enumerate(change.keys):
            spellings = [(draft, {draft.text(position), *_aliases(draft.text(position))}) for draft in found]
            found = [draft for draft, names in spellings if key.text in names] or [
                draft for draft, names in spellings if fold(key.text) in map(fold, names)
            ]
            if not found:
                hint = suggestion(key.text, (name for _, names in spellings for name in names))
                raise RuleError("unknown-row", f"the table {table.name} has no row {quoted(key.text)}", key.span, hint)
        if len(found) > 1:
            raise RuleError("ambiguous-name", "more than one row fits this name", hint="write the name exactly")
        if change.kind == "remove":
            del drafts[found[0]]
        elif change.column and change.value:
            text = change.value.text if isinstance(change.value, n.Text) else change.value.span.text
            found[0].edits[table.column(change.column.name).position] = (text, change.value.span)
        else:
            hint = (
                f'name the column too: `replace {table.name}["{change.keys[0].text}"].{table.columns[-1].name} = ...`'
            )
            raise RuleError("bad-change", "`replace` changes one cell of a row", hint=hint)

    # ---- Keys ----

    def _index(self, table: Table, depth: int) -> None:
        if table in self._indexed or not table.columns:
            return
        self._indexed.add(table)
        if isinstance(table.keys[0], Table) and depth < self.limits.depth:
            self._index(table.keys[0], depth + 1)
        table.index = _new_index(table.keys[0])
        for draft in self._drafts[table]:
            with self.report.about(draft.span(0)):
                try:
                    self._enter(table, draft)
                except RuleError:
                    self.report.damaged.add(table)
                    raise
        if table.keys == (TEXT,):
            table.columns[0] = table.columns[0]._replace(domain=Domain(TextType(table.choices())))

    def _enter(self, table: Table, draft: _Draft) -> None:
        keys = [self._keys(kind, draft, position) for position, kind in enumerate(table.keys)]
        self.limits.require("table_rows", len(keys[0]) * len(keys[-1]) if keys[1:] else len(keys[0]))
        for combination in product(*keys):
            name = " ".join(text for text, _ in combination)
            cells = [text if kind is SPAN else key for (text, key), kind in zip(combination, table.keys, strict=True)]
            cells += [None] * (len(table.columns) - len(cells))
            row = Row(name, draft.rows[0].key if draft.rows else name, cells, draft.line.span)
            index = table.index
            for _, key in combination[:-1]:
                inner = _entry(index, key)
                if inner is None or (isinstance(index, Intervals) and key not in index.intervals):
                    inner = _new_index(table.keys[1])
                    _add(index, key, inner, draft.span(0))
                index = inner
            _add(index, combination[-1][1], row, draft.span(len(keys) - 1))
            table.names.add(name, row)
            draft.rows.append(row)
        table.rows.append(draft.rows[0])

    def _keys(self, kind: Type, draft: _Draft, position: int) -> list[tuple[str, Value]]:
        """Each alias in a key cell, with its value."""
        aliases = {fold(alias): alias for alias in _aliases(draft.text(position))}.values()
        if not aliases:
            raise RuleError("bad-table", "this row has no name", draft.span(position), "fill in this cell")
        for alias in aliases:
            if kind is TEXT and (looks_like_date(alias) or re.fullmatch(r"0\.[0-9]+", alias)):
                message = f"{quoted(alias)} looks like a date or a number, not a name"
                raise RuleError("bad-value", message, draft.span(position), SPREADSHEET_HINT)
        return [(alias, self._read(Domain(kind), alias, draft.span(position))) for alias in aliases]

    # ---- Cells ----

    def _read(self, domain: Domain, text: str, span: Span) -> Value:
        try:
            return domain.read(text, self.limits)
        except RuleError as error:
            if error.code in ("unknown-choice", "unknown-level", "unknown-row", "out-of-range"):
                error.notes = (f"this column takes {domain.describe()}",)
            raise error.at(span) from None

    def _fill(self, table: Table, column: Column) -> None:
        position, domain = column.position, column.domain
        kind = item_type(domain.type)
        drafts = [draft for draft in self._drafts[table] if draft.rows]
        default = None
        with self.report.about(column.span):
            if self._defaults[table, position] not in _NOT_GIVEN:
                default = self._read(domain, self._defaults[table, position], column.span)
        values: dict[str, Value] = dict.fromkeys(_NOT_GIVEN, default)
        errors: list[RuleError] = []
        for draft in drafts:
            text = draft.text(position)
            if draft.decimal_commas and domain.type.kind in ("number", "distance"):
                text = text.replace(",", ".") if re.fullmatch(r"[^,.]*[0-9],[0-9][^,.]*", text) else text
            if text not in values:
                try:
                    value = self._read(domain, text, draft.span(position))
                except RuleError as error:
                    errors.append(error)
                    continue
                if isinstance(kind, DistanceType) and not kind.declared and len(values) == len(_NOT_GIVEN):
                    kind.unit = kind.split(text.partition(",")[0].lstrip("["), self.limits).unit
                values[text] = value
            for row in draft.rows:
                row.cells[position] = values[text]
        for mistake in _blame(column, errors, any_good=len(values) > len(_NOT_GIVEN))[: self.limits.diagnostics + 1]:
            self.report.add(mistake)


def _blame(column: Column, errors: list[RuleError], any_good: bool) -> list[RuleError]:
    """If no cell fits its column the header is at fault, and a name that many rows lack is one mistake."""
    if errors and column.domain.type is NUMBER and not any_good and errors[0].code == "bad-value":
        message = f"the column {column.name} holds numbers unless its header gives a type, and {errors[0].message}"
        hint = f"write `{column.name}: text`, or `dice`, `distance`, `yes/no` or a table's name"
        return [RuleError("bad-value", message, column.span, hint)]
    return list({error.message: error for error in reversed(errors)}.values())[::-1]


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text


def _aliases(key: str) -> list[str]:
    return [alias.strip() for alias in key.split(",") if alias.strip()]


def _new_index(kind: Type) -> Index:
    return Intervals() if kind is SPAN else Names() if kind.kind == "text" else Exact()


def _entry(index: Index, key: Value) -> Value:
    if isinstance(index, Intervals):
        place = index.overlapping(key)
        return None if place is None else index.things[place]
    return index.exact.get(key) if isinstance(index, Names) else index.find(key)


def _add(index: Index, key: Value, thing: Value, span: Span) -> None:
    other = _entry(index, key)
    if other is None:
        index.add(key, thing)
    elif isinstance(index, Intervals):
        theirs = index.intervals[index.things.index(other)]
        shared = max(key.low, theirs.low) if max(key.low, theirs.low) > -float("inf") else min(key.high, theirs.high)
        message = f"{SPAN.show(key)} and {SPAN.show(theirs)} both cover {NUMBER.show(shared)}"
        raise RuleError("overlap", message, span, "change one of them so that each number has one row")
    else:
        raise duplicate(f"the row {quoted(thing.name)}", span, other.span)
