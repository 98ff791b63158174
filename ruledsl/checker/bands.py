"""Spans in formulas: a key or a grid that is read by a number or a distance, and `roll in gun.critical`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from itertools import pairwise
from typing import NoReturn

from ruledsl.diagnostics import RuleError
from ruledsl.functions.numbers import ROUND_UP
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.terms import kinds as t
from ruledsl.terms.fitting import wrong_type
from ruledsl.terms.kinds import Term
from ruledsl.values.spans import SPAN, Interval, Intervals, SpanType, bands, distance_spans
from ruledsl.values.tables import Index, Table
from ruledsl.values.text import quoted
from ruledsl.values.types import NUMBER, TEXT, DistanceType, Type, Value


def _spans_for(key: Type, names: Iterable[str]) -> SpanType | None:
    """How names must be read, for a key of this type to pick one. A distance needs names that give their unit."""
    if isinstance(key, DistanceType):
        return distance_spans(names, key.units)
    return SPAN if key.kind == "number" else None


def banded_columns(table: Table, key: Type) -> dict[Value, str]:
    """The columns that are named like 3-5, 6+ or `up to 6 m`, by the spans that they cover."""
    columns = {column.name.replace("_", " "): column for column in table.columns[len(table.keys) :]}
    kind = _spans_for(key, columns)
    if kind is None:
        return {}
    named = {words: column.name for words, column in columns.items() if _is_a_span(kind, words)}
    try:
        index = bands(kind, named, DEFAULT_LIMITS)
    except RuleError as error:
        hint = f"change one of them so that each {key.kind} has one column"
        raise RuleError(error.code, f"the columns {error.message}", table.columns[-1].span, hint) from None
    return dict(zip(index.intervals, index.things, strict=True))


def _is_a_span(kind: SpanType, words: str) -> bool:
    with suppress(RuleError):
        return bool(kind.band(words, DEFAULT_LIMITS))
    return False


def as_looked_up_by(table: Table, keys: list[Term]) -> Table:
    """A key with no type holds names. If they are all spans, a number or a distance can pick one too."""
    for position, key in enumerate(keys):
        if table.keys[position] is TEXT and key.type.kind in ("number", "distance"):
            names = [*dict.fromkeys(row.cells[position] for row in table.names.exact.values())]
            unit = table.columns[position].named_unit(key.type.units) if isinstance(key.type, DistanceType) else None
            kind = SpanType(unit) if unit else _spans_for(key.type, names)
            # Bare decimals are names: a caliber of .38 is not looked up by 0.38.
            are_decimals = not unit and all(map(_is_a_number, names)) and any("." in name for name in names)
            if kind and all(_is_a_span(kind, name) for name in names) and not are_decimals:
                table = table.with_span_key(position, kind, DEFAULT_LIMITS)
            else:
                table = _by_its_spans(table, key) or _refuse_key(table, position, key, names, kind or SPAN)
    return table


def _is_a_number(name: str) -> bool:
    return name.replace(".", "").isdigit()


def _by_its_spans(table: Table, key: Term) -> Table | None:
    """A table like `| Band | Range | Modifier |` is looked up by its one column of spans, if that has no empty cell."""
    columns = [
        (column.position, kind)
        for column in table.columns[1:]
        if isinstance(kind := column.domain.type, SpanType) and kind.ends.kind == key.type.kind
    ]
    if len(columns) != 1 or len(table.keys) > 1:
        return None
    ((position, kind),) = columns
    named = {kind.show(row.cells[position]): row for row in table.rows if row.cells[position]}
    if len(named) < len(table.rows):
        return None
    view = copy(table)
    view.keys, view.index = (kind,), bands(kind, named, DEFAULT_LIMITS)
    return view


def _refuse_key(table: Table, position: int, key: Term, names: list[str], kind: SpanType) -> NoReturn:
    """Says what keeps the names from being read as spans."""
    error = wrong_type(key, TEXT, f"{table.name} is looked up by")
    heading = table.columns[position].name.replace("_", " ")
    odd = [name for name in names if not _is_a_span(kind, name)]
    if odd:
        like = "`up to 6 m`, `7-12 m` or `over 12 m`" if key.type.kind == "distance" else "`3`, `4-10` or `21+`"
        error.hint = f"give every row a {heading} like {like}; {quoted(odd[0])} is not one"
    elif isinstance(key.type, DistanceType):
        error.hint = f"put the column's unit in its heading, like `{heading} ({key.type.unit})`"
    else:
        error.hint = f"to look rows up by a number, head the column `{heading}: span`"
    raise error


def spans_of_key(index: Index, position: int) -> Iterator[list[Interval]]:
    """The spans of a table's first key, or those of its second under each first one."""
    if position:
        for inner in index.things:
            yield from spans_of_key(inner, position - 1)
    elif isinstance(index, Intervals):
        yield index.intervals


def without_gaps(key: Term, runs: Iterable[list[Interval]]) -> Term:
    """`range / 1 m` is a distance still. Among bands like 0-6 and 7-12, it is rounded up, so that 6.1 has one."""
    if not _is_in_units(key):
        return key
    joins = [pair for run in runs for pair in pairwise(run)]
    are_bands = all(before.high % 1 == 0 and after.low == before.high + 1 for before, after in joins)
    if are_bands and any(span.low < span.high for pair in joins for span in pair):
        return t.Apply(NUMBER, key.span, ROUND_UP, (key,))
    return key


def _is_in_units(term: Term) -> bool:
    while isinstance(term, t.Read) and term.binding.kind == "value" and term.binding.term:
        term = term.binding.term
    is_division = isinstance(term, t.Apply) and term.operation.name == "/"
    return is_division and [arg.type.kind for arg in term.parts] == ["distance", "distance"]


def span_type(term: Term) -> SpanType | None:
    """The type of a span, or of a cell in a key of spans, which is text otherwise."""
    kind = term.type
    if (
        isinstance(term, t.Cell)
        and isinstance(table := term.row.type, Table)
        and term.column.position < len(table.keys)
    ):
        kind = table.keys[term.column.position]
    return kind if isinstance(kind, SpanType) else None
