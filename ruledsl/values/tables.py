"""Tables and their rows. A table is also a type: its values are its rows."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from typing import NamedTuple

from attrs import evolve, field, frozen

from ruledsl.diagnostics import Diagnostic, NotGiven, RuleError, Span
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.values.numbers import Number
from ruledsl.values.spans import Intervals, SpanType, bands
from ruledsl.values.text import Names, fold, listing, quoted, suggestion
from ruledsl.values.types import TEXT, DistanceType, Domain, NamedType, Type, Value
from ruledsl.values.units import find_unit

_REMARK = regex(r"(?:[(\[]|_[-+]).*")
_IN_BRACKETS = regex(r"[(\[](?:in_)?([^()\[\]]+)[)\]][\W⁰¹²³⁴-⁹]*$")
_MONTH = "(?:jan|feb|mar|mrz|apr|may|mai|jun|jul|aug|sep|oct|okt|nov|dec|dez)"
_DAY = "(?:[0-2]?[0-9]|3[01])"  # Strict, because 45-70-405 is a cartridge.
_DATE = regex(
    rf"""{_DAY}[-.\ ]+{_MONTH}(?:[-.\ ]+[0-9]{{2,4}})? | {_MONTH}[-\ ][0-9]{{1,4}}
      | (?:{_DAY}([-/.]){_DAY}\1(?:19|20)?[0-9]{{2}} | (?:19|20)[0-9]{{2}}([-/.]){_DAY}\2{_DAY})
        (?:\ 0?0:00(?::00)?)?""",
    re.IGNORECASE | re.VERBOSE,
)
SPREADSHEET_HINT = "a spreadsheet may have changed it: format the column as text and type the cell again"


def as_heading(name: str) -> str:
    """A column's name with its spaces back, as in `Short (m)`, unless a formula can write it as it is."""
    return name if name.isidentifier() else name.replace("_", " ")


def looks_like_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


@frozen(eq=False)
class Row:
    """`cells` holds a value for each column, or None for an empty cell.

    A row with aliases is one `Row` for each `name`, so that it reads as it was asked for. They share their `key`.
    `cell_span(position)` is where a column's cell was written, which may be in a CSV file or a house rule.
    `section` is the heading that the row stands under, if its table has any.
    """

    name: str
    key: str
    cells: list[Value] = field(repr=False)
    span: Span = field(repr=False)
    cell_span: Callable[[int], Span] = field(repr=False)
    columns: Sequence["Column"] = field(repr=False)
    texts: dict[int, str] = field(repr=False)  # By column, where a cell does not read as its type would show it.
    section: str = field(default="", repr=False)

    def printed(self, position: int) -> str:
        """A cell as players read it, such as "1d8 piercing". An empty cell is ""."""
        value = self.cells[position]
        return self.texts.get(position) or ("" if value is None else self.columns[position].domain.type.show(value))

    def changed(self, position: int, value: Value) -> "Row":
        cells = [*self.cells[:position], value, *self.cells[position + 1 :]]
        return evolve(self, cells=cells, texts=self.texts | {position: ""})


class Column(NamedTuple):
    """`odd_cells` says what is wrong with each cell that does not fit a type which was taken from the other cells.

    `unit` is set where only a heading such as `Range (yd)` makes the column's numbers distances.
    """

    name: str
    position: int
    domain: Domain
    span: Span
    odd_cells: tuple["OddCell", ...] = ()
    unit: DistanceType | None = None

    @property
    def word(self) -> str:
        """The name as a formula can write it: `#Shots` is Shots, and `Damage/Round` is Damage_Round."""
        return self.name if self.name.isidentifier() else "_".join(re.findall(r"[^\W_⁰¹²³⁴-⁹]+", self.title))

    @property
    def title(self) -> str:
        """The name without a unit that its values carry themselves: `Range (yd)` is Range."""
        return (self.unit and _REMARK.sub("", self.name).rstrip("_")) or self.name

    @property
    def remark(self) -> str:
        """What the heading ends with in brackets: the yd of `Range (yd)`."""
        found = _IN_BRACKETS.search(self.name[:200])
        return found[1].strip("_") if found else ""

    def named_unit(self, units: Mapping[str, Number]) -> DistanceType | None:
        """The type of distances in the unit that the heading names, if it names one."""
        if self.remark:
            with suppress(RuleError):
                return DistanceType(units, find_unit(self.remark, units))
        return None


class OddCell(NamedTuple):
    """It has no value. If it `has_figure`, that may be meant as one, so no formula may read its column."""

    mistake: Diagnostic
    has_figure: bool


class Exact:
    """Finds a thing by a level, a row or another value that needs no loose matching."""

    def __init__(self) -> None:
        self.exact: dict[Value, Value] = {}

    @property
    def things(self) -> list[Value]:
        return [*self.exact.values()]

    def add(self, key: Value, thing: Value) -> None:
        self.exact[key.key if type(key) is Row else key] = thing

    def find(self, key: Value) -> Value:
        return self.exact.get(key.key if type(key) is Row else key)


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
        return tuple(key.ends if isinstance(key, SpanType) else key for key in self.keys)

    def with_span_key(self, position: int, kind: SpanType, limits: Limits) -> "Table":
        """The same rows, with a key of names such as `up to 6 m` read as spans."""

        def banded(index: Index, depth: int) -> Index:
            if depth == position:
                assert not isinstance(index, Intervals)
                return bands(kind, index.exact, limits)
            outer = copy(index)
            if isinstance(outer, Intervals):
                outer.things = [banded(inner, depth + 1) for inner in outer.things]
            else:
                outer.exact = {key: banded(inner, depth + 1) for key, inner in outer.exact.items()}
            return outer

        view = copy(self)
        view.keys = (*self.keys[:position], kind, *self.keys[position + 1 :])
        view.index = banded(self.index, 0)
        return view

    def column(self, name: str) -> Column:
        position = self.position(name)
        if position is None:
            raise self.unknown_column(name)
        return self.columns[position]

    def position(self, name: str) -> int | None:
        """`Weight (kg)` is also just weight, and `Long -3` is long."""
        position = self.column_names.find(name)
        if position is not None:
            return position
        fits = [each for each in self.columns if fold(name) in map(fold, (each.word, _REMARK.sub("", each.name)))]
        return fits[0].position if len(fits) == 1 else None

    def unknown_column(self, name: str) -> RuleError:
        known = [column.word if column.word[:1].isalpha() else column.name for column in self.columns]
        message = f"the table {self.name} has no column {quoted(name)}"
        notes = [f"its columns are {listing(known)}"]
        return RuleError("unknown-column", message, hint=suggestion(name, known), notes=notes).about(name, self.name)

    def find(self, *keys: Value) -> Row:
        found: Value = self.index
        for position, key in enumerate(keys):
            index, found = found, found.find(key)
            if found is None:
                shown = [kind.say(key) for kind, key in zip(self.lookup_types, keys, strict=True)]
                raise UnknownRow(self, f"for {', '.join(map(quoted, shown))}", shown[: position + 1], index)
        row: Row = found
        return row

    def parse(self, text: str, limits: Limits) -> Value:
        row = self.names.find(text)
        if row is None and "," in text:  # A key with aliases, or `Crossbow, light`, as it is printed.
            first, *others = (self.names.find(part.strip()) for part in text.split(","))
            if first and all(other and other.key == first.key for other in others):
                return evolve(first, name=", ".join(each.name for each in (first, *others) if each))
        if row is None:
            raise UnknownRow(self, quoted(text), [text], self.names)
        return row

    def whole_names(self, parts: list[str]) -> list[str]:
        joined: list[str] = []
        for part in parts:
            with suppress(RuleError):
                if joined and (row := self.names.find(f"{joined[-1]},{part}")) and "," in row.name:
                    part = f"{joined.pop()},{part}"
            joined.append(part)
        return joined

    def completed(self, given: object) -> object:
        return self.names.starting_with(given, lambda row: row.key) or given if isinstance(given, str) else given

    def show(self, value: Value) -> str:
        return str(value.name)


class UnknownRow(NotGiven):
    """The last of `keys` is the one that `index` lacks.

    The hint and notes are worked out only if they are read, since `otherwise` may catch this on every roll.
    """

    def __init__(self, table: Table, wanted: str, keys: list[str], index: Index) -> None:
        super().__init__("unknown-row", f"the table {table.name} has no row {wanted}")
        del self.hint, self.notes
        self.about(keys[-1], table.name)
        self.table = table
        self._keys = keys
        self._index = index

    def _known(self) -> Iterable[str]:
        if isinstance(self._index, Intervals):
            return map(self._index.kind.show, self._index.intervals)
        return (key if isinstance(key, str) else self.table.keys[0].show(key) for key in self._index.exact)

    @cached_property
    def hint(self) -> str:  # type: ignore[override]
        text = self._keys[-1]
        if isinstance(self._index, Intervals):
            return f"no row covers that {self._index.kind.ends.kind}"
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
