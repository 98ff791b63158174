"""Tables and their rows. A table is also a type: its values are its rows."""

import re
from bisect import bisect_right
from math import inf
from typing import NamedTuple

from attrs import evolve, field, frozen

from ruledsl.diagnostics import NotGiven, RuleError, Span
from ruledsl.limits import Limits
from ruledsl.values.numbers import Number, bad_value, read_number, show_number
from ruledsl.values.text import Names, listing, quoted, suggestion
from ruledsl.values.types import NUMBER, TEXT, Domain, NamedType, Type, Value

_SPAN = re.compile(
    r"(?P<low>[-+]?[^-+]+?)(?: ?(?:-|\.\.| to ) ?(?P<high>.+)|(?P<more> ?\+| or more)|(?P<less> or less))?"
)
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE = re.compile(
    rf"[0-9]{{1,2}}[-. ]+({_MONTH})|({_MONTH})[- ][0-9]{{1,4}}|[0-9]+([-/.])[0-9]{{1,2}}\3[0-9]{{2,4}}", re.I
)
SPREADSHEET_HINT = "a spreadsheet may have changed it: format the column as text and type the cell again"


def looks_like_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


class Interval(NamedTuple):
    """The numbers from `low` to `high`, both included. An open end is infinite."""

    low: Number | float
    high: Number | float


class SpanType(Type):
    """The type of a key such as `4-10` or `21+`, which is looked up by any number that it covers."""

    kind = "span"
    noun = "a span, like 4-10 or 21+"

    def parse(self, text: str, limits: Limits) -> Value:
        found = _SPAN.fullmatch(text.lower()[:200])
        try:
            low = read_number(found["low"] if found else text, limits)
            high = read_number(found["high"], limits) if found and found["high"] else low
        except RuleError as error:
            if error.code != "bad-value":
                raise
            raise bad_value(text, self.noun, SPREADSHEET_HINT if looks_like_date(text) else "") from None
        if high < low:
            raise bad_value(text, "a span", "put the lower number first")
        return Interval(-inf if found and found["less"] else low, inf if found and found["more"] else high)

    def show(self, value: Value) -> str:
        low, high = value
        if high == inf:
            return f"{show_number(low)}+"
        if low == -inf:
            return f"{show_number(high)} or less"
        return show_number(low) if low == high else f"{show_number(low)}-{show_number(high)}"


SPAN = SpanType()


@frozen(eq=False)
class Row:
    """`cells` holds a value for each column, or None for an empty cell.

    A row with aliases is one `Row` for each `name`, so that it reads as it was asked for. They share their `key`.
    """

    name: str
    key: str
    cells: list[Value] = field(repr=False)
    span: Span = field(repr=False)

    def changed(self, position: int, value: Value) -> "Row":
        return evolve(self, cells=[*self.cells[:position], value, *self.cells[position + 1 :]])


class Column(NamedTuple):
    name: str
    position: int
    domain: Domain
    span: Span


class Exact:
    """Finds a thing by a level, a row or another value that needs no loose matching."""

    def __init__(self) -> None:
        self.exact: dict[Value, Value] = {}

    def add(self, key: Value, thing: Value) -> None:
        self.exact[key.key if type(key) is Row else key] = thing

    def find(self, key: Value) -> Value:
        return self.exact.get(key.key if type(key) is Row else key)


class Intervals:
    """Finds a thing by a number inside its interval. The intervals do not overlap."""

    def __init__(self) -> None:
        self.intervals: list[Interval] = []
        self.things: list[Value] = []

    def overlapping(self, interval: Interval) -> int | None:
        place = bisect_right(self.intervals, (interval.high, inf)) - 1
        return place if place >= 0 and self.intervals[place].high >= interval.low else None

    def add(self, interval: Interval, thing: Value) -> None:
        place = bisect_right(self.intervals, interval)
        self.intervals.insert(place, interval)
        self.things.insert(place, thing)

    def find(self, number: Number) -> Value:
        place = self.overlapping(Interval(number, number))
        return None if place is None else self.things[place]


Index = Names[Value] | Exact | Intervals


class Table(NamedType):
    """Filled in by the checker, and never changed after that.

    `keys` holds the declared types of the one or two key columns. `index` leads from the first key to a row or,
    with two keys, to another index. `rows` has each row once, under its first name.
    """

    kind = "row"

    def __init__(self, name: str, description: str, span: Span) -> None:
        self.name = name
        self.noun = f"a row of {name}"
        self.description = description
        self.span = span
        self.columns: list[Column] = []
        self.column_names: Names[int] = Names()
        self.keys: tuple[Type, ...] = (TEXT,)
        self.rows: list[Row] = []
        self.names = Names()
        self.index: Index = Names()

    @property
    def lookup_types(self) -> tuple[Type, ...]:
        """What goes between the brackets of `table[...]`."""
        return tuple(NUMBER if key.kind == "span" else key for key in self.keys)

    def column(self, name: str) -> Column:
        position = self.column_names.find(name)
        if position is None:
            known = self.column_names.exact
            message = f"the table {self.name} has no column {quoted(name)}"
            notes = [f"its columns are {listing(known)}"]
            raise RuleError("unknown-column", message, hint=suggestion(name, known), notes=notes)
        return self.columns[position]

    def find(self, *keys: Value) -> Row:
        found: Value = self.index
        for key in keys:
            found = found.find(key)
            if found is None:
                shown = ", ".join(quoted(kind.show(key)) for kind, key in zip(self.lookup_types, keys, strict=True))
                raise UnknownRow(self, f"for {shown}", "add that row, or say what to use with `otherwise`")
        row: Row = found
        return row

    def parse(self, text: str, limits: Limits) -> Value:
        row = self.names.find(text)
        if row is None:
            changed = looks_like_date(text) or (text.startswith("0.") and text[1:] in self.names.exact)
            hint = SPREADSHEET_HINT if changed else suggestion(text, self.names.exact)
            raise UnknownRow(self, quoted(text), hint)
        return row

    def show(self, value: Value) -> str:
        return str(value.name)


class UnknownRow(NotGiven):
    def __init__(self, table: Table, key: str, hint: str) -> None:
        super().__init__("unknown-row", f"the table {table.name} has no row {key}", hint=hint)
        self.table = table
