"""Closures for the terms that find a row of a table, or read a cell."""

from functools import lru_cache

from ruledsl.checker.model import Term
from ruledsl.diagnostics import NotGiven
from ruledsl.engine.compiler import Compiler, Operation
from ruledsl.engine.frames import Closure, Frame, Layout, Value
from ruledsl.engine.items import each_item
from ruledsl.engine.operations import lifted
from ruledsl.odds.graph import Function, Unknown, apply
from ruledsl.values.spans import Intervals
from ruledsl.values.tables import Column, Exact, Row
from ruledsl.values.text import quoted


def _cell_reader(column: Column, term: Term) -> Function:
    target = term.args[0]

    def cell(row: Row) -> Value:
        value = row.cells[column.position]
        if value is None:
            is_input = target.op == "name" and target.data.domain
            hint = f"add {target.data.name}.{column.name}=..." if is_input else "fill in that cell, or use `otherwise`"
            notes = [f"{column.name} is {column.domain.describe()}", f"the row is at {row.span.place(None)}"]
            message = f"this needs the {column.name} of {quoted(row.name)}, which the table leaves empty"
            notes += ['a ruleset can turn such a request away: `refuse "..." if not given(...)`'] if is_input else []
            raise NotGiven("empty-cell", message, None if is_input else term.span, hint, notes)
        return value

    return cell


def _column(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    cells = Intervals() if term.args[1].type.kind == "number" else Exact()
    for key, column in term.data.items():
        cells.add(key, _cell_reader(column, term))

    def cell(row: Row, key: Value) -> Value:
        read = cells.find(key)
        if read is None:
            raise NotGiven("unknown-column", f"the table has no column for {term.args[1].type.show(key)}")
        return read(row)

    return lifted(cell, compiler.operands(term, layout), term.span)


def _field(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    (target,), position, cell = term.args, term.data.position, _cell_reader(term.data, term)
    if target.type.kind == "list":
        return each_item(cell, compiler, term, layout)
    slot, read = compiler.operand(target, term, layout)

    def run(frame: Frame) -> Value:
        if (row := frame[slot]) is None:
            row = frame[slot] = read(frame)
        if isinstance(row, Unknown):
            return apply(cell, row)
        value = row.cells[position]
        return cell(row) if value is None else value

    return run


def _lookup(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    return lifted(lru_cache(128)(term.data.find), compiler.operands(term, layout), term.span)


CELLS: dict[str, Operation] = {
    "field": _field,
    "column": _column,
    "lookup": _lookup,
}
