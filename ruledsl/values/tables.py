"""Tables and their rows. A table is also a type: its values are its rows."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from math import inf
from typing import NamedTuple

from attrs import evolve, field, frozen

from ruledsl.diagnostics import NotGiven, RuleError, Span
from ruledsl.limits import Limits
from ruledsl.values.numbers import Number, bad_value, read_number, show_number
from ruledsl.values.text import Names, listing, quoted, suggestion
from ruledsl.values.types import NUMBER, TEXT, Domain, NamedType, Type, Value

_SPAN = re.compile(
    r"""(?:up\ to|<=|≤)(?P<most>.+) | (?:>=|≥)(?P<least>.+)
      | (?P<low>[-+—]?[^-+—]+?)
        (?: (?:[-—]|\.\.|\ to\ )(?P<high>.+) | (?P<more>\+|\ or\ more) | (?P<less>\ or\ less) )?""",
    re.VERBOSE,
)
_MONTH = "(?:jan|feb|mar|mrz|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez)"
_DAY = "(?:[0-2]?[0-9]|3[01])"  # Strict, because 45-70-405 is a cartridge.
_DATE = re.compile(
    rf"""{_DAY}[-.\ ]+{_MONTH}(?:[-.\ ]+[0-9]{{2,4}})? | {_MONTH}[-\ ][0-9]{{1,4}}
      | (?:{_DAY}([-/.]){_DAY}\1(?:19|20)?[0-9]{{2}} | (?:19|20)[0-9]{{2}}([-/.]){_DAY}\2{_DAY})
        (?:\ 0?0:00(?::00)?)?""",
    re.IGNORECASE | re.VERBOSE,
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
        found = _SPAN.fullmatch(text.lower()) if len(text) < 200 else None
        parts = found.groupdict() if found else {"low": text}
        try:
            low = read_number(parts["low"] or parts["most"] or parts["least"], limits)
            high = read_number(parts["high"], limits) if parts.get("high") else low
        except RuleError as error:
            raise (bad_value(text, self.noun) if error.code == "bad-value" else error) from None
        if high < low:
            raise bad_value(text, "a span", "put the lower number first, and write 100 for a d100's 00")
        is_least, is_most = parts.get("more") or parts.get("least"), parts.get("less") or parts.get("most")
        return Interval(-inf if is_most else low, inf if is_least else high)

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
    `cell_span(position)` is where a column's cell was written, which may be in a CSV file or a house rule.
    """

    name: str
    key: str
    cells: list[Value] = field(repr=False)
    span: Span = field(repr=False)
    cell_span: Callable[[int], Span] = field(repr=False)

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

    def _place(self, low: Number | float, high: Number | float) -> int | None:
        place = bisect_right(self.intervals, (high, inf)) - 1
        return place if place >= 0 and self.intervals[place].high >= low else None

    def overlapping(self, interval: Interval) -> Interval | None:
        place = self._place(*interval)
        return None if place is None else self.intervals[place]

    def add(self, interval: Interval, thing: Value) -> None:
        place = bisect_right(self.intervals, interval)
        self.intervals.insert(place, interval)
        self.things.insert(place, thing)

    def find(self, number: Number | float) -> Value:
        place = self._place(number, number)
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
            raise self.unknown_column(name)
        return self.columns[position]

    def unknown_column(self, name: str) -> RuleError:
        known = self.column_names.exact
        message = f"the table {self.name} has no column {quoted(name)}"
        notes = [f"its columns are {listing(known)}"]
        return RuleError("unknown-column", message, hint=suggestion(name, known), notes=notes)

    def find(self, *keys: Value) -> Row:
        found: Value = self.index
        for position, key in enumerate(keys):
            index, found = found, found.find(key)
            if found is None:
                shown = [kind.show(key) for kind, key in zip(self.lookup_types, keys, strict=True)]
                raise UnknownRow(self, f"for {', '.join(map(quoted, shown))}", shown[: position + 1], index)
        row: Row = found
        return row

    def parse(self, text: str, limits: Limits) -> Value:
        row = self.names.find(text)
        if row is None:
            raise UnknownRow(self, quoted(text), [text], self.names)
        return row

    def show(self, value: Value) -> str:
        return str(value.name)


class UnknownRow(NotGiven):
    """The last of `keys` is the one that `index` lacks.

    The hint and notes are worked out only if they are read, since `otherwise` may catch this on every roll.
    """

    def __init__(self, table: Table, wanted: str, keys: list[str], index: Index) -> None:
        super().__init__("unknown-row", f"the table {table.name} has no row {wanted}")
        del self.hint, self.notes
        self.table = table
        self._keys = keys
        self._index = index

    def _known(self) -> Iterable[str]:
        if isinstance(self._index, Intervals):
            return map(SPAN.show, self._index.intervals)
        return (key if isinstance(key, str) else self.table.keys[0].show(key) for key in self._index.exact)

    @cached_property
    def hint(self) -> str:  # type: ignore[override]
        text = self._keys[-1]
        if isinstance(self._index, Intervals):
            return "no row covers that number"
        lost_its_zero = text.startswith("0.") and text[1:] in (name.rstrip("0") for name in self._known())
        return SPREADSHEET_HINT if lost_its_zero or looks_like_date(text) else suggestion(text, self._known())

    @cached_property
    def notes(self) -> tuple[str, ...]:  # type: ignore[override]
        if self._index is self.table.names:
            return ()
        under = f"for {quoted(self._keys[0])} " if self._keys[1:] else ""
        cure = "a ruleset can add the row, or say what to use in its place with `otherwise`"
        return f"{under}it has {listing(self._known()) or 'no rows'}", cure


def with_column(kinds: Mapping[str, Type], column: str) -> list[str]:
    """The names that stand for a row of a table that has this column."""
    return [name for name, kind in kinds.items() if isinstance(kind, Table) and column in kind.column_names.exact]
