"""Picking from a table or a list: a row by its keys, a cell by its column, an item by its place."""

from attrs import evolve

from ruledsl.checker.bands import as_looked_up_by, banded_columns, spans_of_key, without_gaps
from ruledsl.checker.report import Report, Reported
from ruledsl.diagnostics import Pointer, RuleError, Span
from ruledsl.functions.operators import ARITHMETIC, ITEM, ROW_NAME
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.fitting import fit, unify, written, wrong_type
from ruledsl.terms.kinds import Term
from ruledsl.values.tables import Column, Table
from ruledsl.values.types import ANYTHING, NUMBER, TEXT, DistanceType, ListType, Scale, Type, Value, item_type

_MEASURED = ("number", "distance")


def _column(table: Table, name: str, span: Span, report: Report) -> Column:
    try:
        column = table.column(name)
    except RuleError as error:
        raise (Reported() if table in report.damaged else error.at(span)) from None
    if column.domain.type is ANYTHING:
        raise Reported
    for odd in column.odd_cells:
        if odd.has_figure:
            notes = [Pointer(f"the column is read at {span.place(odd.mistake.span)}", span), *odd.mistake.notes]
            report.add(RuleError(odd.mistake.code, odd.mistake.message, odd.mistake.span, odd.mistake.hint, notes))
    return column


def cell(target: Term, name: n.Name, span: Span, report: Report) -> Term:
    """`weapon.damage`, for one row or for each of a list of rows."""
    table = item_type(target.type)
    if not isinstance(table, Table):
        message = f"{written(target)} is {table.noun}, which has no columns"
        raise RuleError("wrong-type", message, hint=f"remove `.{name.name}`, or start from a table's row")
    column = _column(table, name.name, name.span, report)
    report.refer(name.span, (table, column))
    kind = column.domain.type
    if target.type.kind == kind.kind == "list":
        raise wrong_type(target, table)
    found = t.Cell(ListType(kind) if target.type.kind == "list" else kind, span, target, column)
    return _as_named(found, table, column, name.name)


def _as_named(found: Term, table: Table, column: Column, name: str) -> Term:
    """Under `Range (yd)`, `gun.range` is a distance, and `gun.range_yd`, which says the unit, is its number."""
    says_unit = column.unit and table.column_names.find(name) is not None and item_type(found.type).kind == "distance"
    return _counted_in(column.unit, found) if column.unit and says_unit else found


def _counted_in(unit: DistanceType, distance: Term) -> Term:
    """`distance / 1 yd`, for one distance or each of a list."""
    one, is_list = t.Constant(unit, distance.span, unit.unit_size), distance.type.kind == "list"
    return t.Apply(ListType(NUMBER) if is_list else NUMBER, distance.span, ARITHMETIC["/"], (distance, one), is_list)


def _names(kind: Type) -> dict[Value, str]:
    """The name of each value of a type, by what the engine knows that value as."""
    if isinstance(kind, Table):
        return {row.key: row.name for row in kind.rows}
    if isinstance(kind, Scale):
        return {number: name for name, number in kind.names.exact.items()}
    return {choice: choice for choice in kind.choices()} if kind.kind == "text" else {}


def names_columns(key: Term, table: Table) -> bool:
    if key.type.kind in _MEASURED:
        return [kind.kind for kind in table.lookup_types] != [key.type.kind] and bool(banded_columns(table, key.type))
    names = _names(key.type).values()
    return bool(names) and all(table.column_names.find(name) is not None for name in names)


def chosen_cell(row: Term, key: Term, span: Span, report: Report) -> Term:
    """`armor[part]`: the cell in the column that a choice, a level or a row names, or whose span holds a number."""
    assert isinstance(row.type, Table)
    names = banded_columns(row.type, key.type) if key.type.kind in _MEASURED else _names(key.type)
    if not names:
        error = wrong_type(key, "a choice, a level or a row that names a column", "a row's [...] needs")
        if key.type.kind == "number":
            error.hint = "to pick a column by a number, head the columns like 1, 2-3 and 4+"
        elif key.type.kind == "distance":
            error.hint = (
                f"head the columns like `up to 6 m` or `7-12 m`, or divide by their unit: {key.span.text} / 1 m"
            )
        raise error
    columns = {value: _column(row.type, name, key.span, report) for value, name in names.items()}
    first, *others = columns.values()
    for other in others:
        if not other.domain.type.matches(first.domain.type):
            message = f"{written(key)} can pick {first.name} or {other.name}, and those columns have different types"
            raise RuleError("wrong-type", message, key.span, "give the columns one type")
    _, kind = unify([t.StandIn(column.domain.type, span) for column in columns.values()], "")
    if key.type.kind == "number":
        key = without_gaps(key, [list(names)])
    return _as_named(t.ChosenCell(kind, span, row, key, columns), row.type, first, next(iter(names.values())))


def item(items: Term, positions: list[Term], span: Span) -> Term:
    if not isinstance(items.type, ListType) or len(positions) > 1:
        raise wrong_type(items, "a table, a row and one column, or a list and one position", "[...] needs")
    return t.Apply(items.type.item, span, ITEM, (items, fit(positions[0], NUMBER)))


def row(table: Table, keys: list[Term], span: Span, report: Report) -> Term:
    if table in report.damaged:
        raise Reported
    if len(keys) != len(table.keys):
        usage = ", ".join(column.name for column in table.columns[: len(table.keys)])
        message = f"{table.name} has {'one key' if len(table.keys) == 1 else 'two keys'}"
        second = table.columns[1 : len(table.keys)]
        why = [f"{each.name} is a key, since its heading says `: span` or `: key`" for each in second]
        raise RuleError("wrong-call", message, hint=f"write {table.name}[{usage}]", notes=why)
    if any(key.type.kind == "list" for key in keys):
        for key, kind in zip(keys, table.lookup_types, strict=True):
            if not item_type(key.type).matches(kind):
                message = f"each item of {written(key)} is {item_type(key.type).noun}, but {table.name} is looked up by"
                raise RuleError("wrong-type", f"{message} {kind.noun}", key.span, "change the list, or the table's key")
        return t.Lookup(ListType(table), span, table, tuple(keys))
    banded = as_looked_up_by(table, keys)
    for position, kind in enumerate(banded.lookup_types):
        if kind is NUMBER:
            given = keys[position].type
            if isinstance(given, DistanceType) and (unit := table.columns[position].named_unit(given.units)):
                keys[position] = _counted_in(unit, keys[position])
            keys[position] = without_gaps(keys[position], spans_of_key(banded.index, position))
        if kind.kind == "text" and keys[position].type.kind == "row":
            keys[position] = t.Apply(TEXT, keys[position].span, ROW_NAME, (keys[position],))
        if kind.kind != "text" or keys[position].type.kind != "text":
            keys[position] = fit(keys[position], kind, f"{table.name} is looked up by")
    fixed = [key.value for key in keys if isinstance(key, t.Constant)]
    if len(fixed) == len(keys):
        if banded.keys == (TEXT,):
            return evolve(fit(keys[0], table), span=span)
        return t.Constant(table, span, banded.find(*fixed))
    return t.Lookup(table, span, banded, tuple(keys))
