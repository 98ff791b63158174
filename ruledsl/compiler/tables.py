"""Lowers the terms that find a row of a table, or read a cell."""

from collections.abc import Callable, Sequence
from math import floor, inf
from typing import NoReturn

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Node
from ruledsl.diagnostics import NotGiven, Span
from ruledsl.recent import Recent
from ruledsl.terms import kinds as t
from ruledsl.terms.bounds import NO_VALUE, Bounds, either, of_domain, of_value
from ruledsl.terms.operations import EMPTY_CELL, MISSING, NOT_GIVEN, Operation, always
from ruledsl.values.spans import Intervals
from ruledsl.values.tables import Column, Exact, Row, Table
from ruledsl.values.text import quoted
from ruledsl.values.types import Value, item_type


class EmptyCell(NotGiven):
    cell: Span


def cell_at(row: Row, position: int) -> Value:
    return row.cells[position]


def _empty_cell(term: t.Cell | t.ChosenCell, column: Column, row: Row) -> NoReturn:
    printed = row.printed(column.position)
    instead = f"gives as {quoted(printed)}" if printed else "leaves empty"
    message = f"this needs the {column.name} of {quoted(row.name)}, which the table {instead}"
    notes = [f"{column.name} is {column.domain.describe()}", f"the row is at {row.span.place(None)}"]
    if column.domain.type.kind == "number" and not printed:
        notes.append("if an empty cell or a dash means 0 in this column, end its heading with `= 0`")
    if isinstance(term.row, t.Read) and term.row.binding.domain:
        notes.append('a ruleset can turn such a request away: `refuse "..." if not given(...)`')
        error = EmptyCell("empty-cell", message, None, f"add {term.row.binding.name}.{column.word}=...", notes)
    else:
        error = EmptyCell("empty-cell", message, term.span, "fill in that cell, or use `otherwise`", notes)
    error.cell = row.cell_span(column.position)
    raise error


def _cell_reader(term: t.Cell | t.ChosenCell, column: Column) -> Callable[[Row], Value]:
    position = column.position
    return lambda row: _empty_cell(term, column, row) if row.cells[position] is None else row.cells[position]


def _covers(table: Table, key: Bounds) -> bool:
    """Whether every value within the bounds has a row."""
    if len(table.keys) > 1 or not isinstance(table.index, Intervals) or not key.whole:
        return False
    reached = key.least
    for low, high, _ in table.index.intervals:
        if low <= reached <= high:
            reached = inf if high == inf else floor(high) + 1
    return reached == inf or reached > key.most


class Tables:
    def __init__(self, graph: Graph, as_listed: bool) -> None:
        self._graph = graph
        self._as_listed = as_listed
        self._lookups: dict[tuple[Table, Bounds], Operation] = {}
        self._columns: dict[tuple[Table, int, bool], tuple[Operation, bool]] = {}

    def lookup(self, term: t.Lookup, keys: Sequence[Node]) -> Node:
        table, bounds = term.table, keys[0].bounds.item
        if (table, bounds) not in self._lookups:
            find: Callable[..., Row] = table.find if keys[1:] else Recent(table.find).__getitem__
            is_safe = _covers(table, bounds)
            self._lookups[table, bounds] = Operation(
                "lookup", find, is_safe=lambda *_: is_safe, fails=MISSING, made_for=term
            )
        lists = tuple(key.type.kind == "list" for key in term.keys)
        return self._graph.apply(self._lookups[table, bounds], *keys, span=term.span, lists=lists * any(lists))

    def _column(self, term: t.Cell | t.ChosenCell, column: Column, row: Node) -> tuple[Operation, bool]:
        """The operation that gives a cell or None, and whether every row has one.

        A request can override the cells of a row that it chooses, but not those of a row that is looked up.
        """
        table = item_type(term.row.type)
        assert isinstance(table, Table)
        key = table, column.position, self._as_listed or (isinstance(row, Apply) and row.operation.name == "lookup")
        if key not in self._columns:
            cells = [each.cells[column.position] for each in table.rows]
            bounds = either(map(of_value, cells)) if key[2] else of_domain(column.domain, is_typed=True)
            operation = Operation("cell", cell_at, bounds=lambda *_: bounds, is_safe=always, made_for=term)
            self._columns[key] = operation, all(cell is not None for cell in cells)
        return self._columns[key]

    def cell(self, term: t.Cell, row: Node) -> Node:
        graph, column = self._graph, term.column
        operation, is_full = self._column(term, column, row)
        if term.row.type.kind == "list":
            read = operation._replace(value=_cell_reader(term, column), is_safe=lambda _: is_full, fails=EMPTY_CELL)
            return graph.apply(read, row, lists=(True,))
        cell = graph.apply(operation, row, graph.constant(column.position))
        if is_full:
            return cell
        fail = Operation(
            "empty", _cell_reader(term, column), bounds=lambda _: NO_VALUE, fails=EMPTY_CELL, made_for=term
        )
        return graph.if_(graph.is_none(cell), graph.apply(fail, row), cell)

    def chosen_cell(self, term: t.ChosenCell, row: Node, key: Node) -> Node:
        readers = Intervals() if term.key.type.kind in ("number", "distance") else Exact()
        for value, column in term.columns.items():
            readers.add(value, _cell_reader(term, column))

        found = Recent(readers.find)

        def cell(row: Row, key: Value) -> Value:
            if (read := found[key]) is None:
                raise NotGiven("unknown-column", f"the table has no column for {term.key.type.show(key)}")
            return read(row)

        columns = [self._column(term, column, row) for column in term.columns.values()]
        bounds = either(operation.bounds() for operation, _ in columns)
        is_safe = term.key.type.kind in ("text", "row") and all(is_full for _, is_full in columns)
        operation = Operation(
            "chosen cell", cell, bounds=lambda *_: bounds, is_safe=lambda *_: is_safe, fails=NOT_GIVEN, made_for=term
        )
        return self._graph.apply(operation, row, key, span=term.span)
