"""Closures for the terms that always run all their parts: arithmetic, tables, lists, rolls and text.

Each takes a frame and gives a value. For exact odds the value may be an `Unknown`, which adds and compares like a
number; any other function of one goes through `apply`.
"""

import operator
import re
from functools import lru_cache
from itertools import accumulate, repeat
from math import inf

from ruledsl.checker.model import Term
from ruledsl.checker.terms import make
from ruledsl.diagnostics import NotGiven, Refused, RuleError, Span
from ruledsl.engine.compiler import Compiler, Operation
from ruledsl.engine.frames import PLACE, SOURCE, Closure, Frame, Layout, Operand, Value, reader
from ruledsl.engine.functions import COMPARISONS, same_length
from ruledsl.odds import lists
from ruledsl.odds.graph import Function, Placed, Unknown, apply, work_of
from ruledsl.odds.solve import distribution
from ruledsl.values.numbers import divide
from ruledsl.values.tables import Column, Exact, Intervals, Row, Table
from ruledsl.values.text import quoted
from ruledsl.values.types import ListType, item_type

_NEVER_FAIL = {*COMPARISONS, "and", "or", "min", "max", "abs", "round", "round_up", "round_down", "between", "key"}
_PLURAL = re.compile(r"(?<=\w)\((e?s)\)")


def lifted(function: Function, operands: list[Operand], span: Span | None, otherwise: Function = apply) -> Closure:
    """A closure for a function of known values. `otherwise(function, *args)` takes over if one of them is unknown."""
    careful = Placed(function, span) if span else function
    if len(operands) == 1:
        ((slot, first),) = operands

        def one(frame: Frame) -> Value:
            if (a := frame[slot]) is None:
                a = frame[slot] = first(frame)
            if isinstance(a, Unknown):
                return otherwise(careful, a)
            try:
                return function(a)
            except RuleError as error:
                raise error.at(span) from None

        return one
    if len(operands) == 2:
        (slot, first), (other_slot, second) = operands

        def two(frame: Frame) -> Value:
            if (a := frame[slot]) is None:
                a = frame[slot] = first(frame)
            if (b := frame[other_slot]) is None:
                b = frame[other_slot] = second(frame)
            if isinstance(a, Unknown) or isinstance(b, Unknown):
                return otherwise(careful, a, b)
            try:
                return function(a, b)
            except RuleError as error:
                raise error.at(span) from None

        return two

    def many(frame: Frame) -> Value:
        args = []
        for slot, compute in operands:
            if (arg := frame[slot]) is None:
                arg = frame[slot] = compute(frame)
            args.append(arg)
        return otherwise(careful, *args) if frame[SOURCE].work and work_of(args) else careful(*args)

    return many


def _apply(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    first = term.args[0]
    if (
        compiler.takes_shortcuts
        and first.op == "apply"
        and (fused := compiler.functions.fused.get((term.data, first.data)))
    ):
        return lifted(fused, compiler.operands(first, layout), first.span)
    operands = compiler.operands(term, layout)
    if term.data == "in":  # Its list is constant, so the order of the two does not matter.
        return lifted(operator.contains, operands[::-1], None)
    function = compiler.functions.values[term.data]
    if term.data != "to":
        return lifted(function, operands, None if term.data in _NEVER_FAIL else term.span)
    return _charged(
        lifted(function, operands, term.span, lambda known, a, b: lists.counting(known, a, b, work_of((a, b))))
    )


def _charged(make_list: Closure) -> Closure:
    """Count a step for each item of a long list that a closure makes."""

    def run(frame: Frame) -> Value:
        items = make_list(frame)
        if type(items) is tuple and len(items) > 8:
            frame[SOURCE].spend(len(items))
        return items

    return run


def _compare(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    (slot, first), (other_slot, second) = compiler.operands(term, layout)
    compare = COMPARISONS[term.data]

    def run(frame: Frame) -> Value:
        if (a := frame[slot]) is None:
            a = frame[slot] = first(frame)
        if (b := frame[other_slot]) is None:
            b = frame[other_slot] = second(frame)
        return compare(a, b)

    return run


def regrouped(term: Term, layout: Layout, parts: list[tuple[Term, int]]) -> list[tuple[Term, int]]:
    """Gather the parts of a sum that change less often than the sum does, so that they are added just once."""
    level = layout.level if term.random else layout.level - 1
    steady = [(part, sign) for part, sign in parts if not part.random and part.level <= level]
    if not 1 < len(steady) < len(parts):
        return parts
    gathered = make(term.op, term.type, term.span, [part for part, _ in steady], tuple(sign for _, sign in steady))
    return [(gathered, 1), *((part, sign) for part, sign in parts if part.random or part.level > level)]


def _sum(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    parts = list(zip(term.args, term.data, strict=True))
    parts = regrouped(term, layout, parts) if compiler.takes_shortcuts else parts
    operands = [(*compiler.operand(part, term, layout), sign > 0) for part, sign in parts]
    (first_slot, first, first_adds), *rest = operands
    bounded, too_big = Placed(compiler.functions.bounded, term.span), compiler.functions.too_big
    too_small = -too_big
    if len(rest) == 1 and first_adds:
        ((second_slot, second, second_adds),) = rest

        def pair(frame: Frame) -> Value:
            if (a := frame[first_slot]) is None:
                a = frame[first_slot] = first(frame)
            if (b := frame[second_slot]) is None:
                b = frame[second_slot] = second(frame)
            total = a + b if second_adds else a - b
            fits = too_small < total < too_big if type(total) is int else isinstance(total, Unknown)
            return total if fits else bounded(total)

        return pair

    def run(frame: Frame) -> Value:
        if (total := frame[first_slot]) is None:
            total = frame[first_slot] = first(frame)
        if not first_adds:
            total = -total
        for slot, closure, adds in rest:
            if (value := frame[slot]) is None:
                value = frame[slot] = closure(frame)
            total = total + value if adds else total - value
            if not (too_small < total < too_big if type(total) is int else isinstance(total, Unknown)):
                total = bounded(total)
        return total

    return run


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
        return _each_item(cell, compiler, term, layout)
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


def _map(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    function = lru_cache(128)(term.data.find) if isinstance(term.data, Table) else compiler.functions.values[term.data]
    return _each_item(function, compiler, term, layout)


def _each_item(function: Function, compiler: Compiler, term: Term, layout: Layout) -> Closure:
    is_list = [arg.type.kind == "list" for arg in term.args]
    careful = function if function in COMPARISONS.values() else Placed(function, term.span)

    def both(a: Value, b: Value) -> Value:
        same_length(a, b)
        return tuple(map(function, a, b))

    by_shape: dict[tuple[bool, ...], Function] = {
        (True,): lambda items: tuple(map(function, items)),
        (True, False): lambda items, b: tuple(map(function, items, repeat(b))),
        (False, True): lambda a, items: tuple(map(function, repeat(a), items)),
        (True, True): both,
    }
    known = by_shape[tuple(is_list)]

    def unknown(known: Function, *args: Value) -> Value:
        return lists.map_items(known, careful, args, is_list, work_of(args))

    return _charged(lifted(known, compiler.operands(term, layout), term.span, unknown))


def _list(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    if compiler.takes_shortcuts and all(arg.op == "const" for arg in term.args):
        items = tuple(arg.data for arg in term.args)
        return lambda _: items
    reads = compiler.readers(term, layout)

    def run(frame: Frame) -> Value:
        items = [read(frame) for read in reads]
        return lists.make_list(work, items) if (work := frame[SOURCE].work) else tuple(items)

    return run


def _reduce(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    name, functions = term.data, compiler.functions
    if name == "sum" and item_type(term.args[0].type).kind == "yes/no":
        name = "count"
    known, pair = functions.reductions[name], functions.values.get(name)
    careful = Placed(known, term.span)
    if name == "sum" and term.args[0].op == "rolls" and compiler.takes_shortcuts:
        return _rolls(compiler, term.args[0], layout, summed=True)
    ((slot, read),) = compiler.operands(term, layout)

    def run(frame: Frame) -> Value:
        if (items := frame[slot]) is None:
            items = frame[slot] = read(frame)
        if type(items) is not tuple:
            return lists.reduce_list(name, careful, items, pair)
        try:
            if len(items) > 8:
                frame[SOURCE].spend(len(items))
            return known(items)
        except RuleError as error:
            raise error.at(term.span) from None

    return run


def _rearrange(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    unknown = lists.REARRANGE[term.data]
    known = compiler.functions.rearrangements[term.data]
    operands = compiler.operands(term, layout)
    if term.data == "join" and len(operands) == 1:
        return reader(operands[0])
    if term.data != "item":  # The others go through the whole of their lists.
        operands = [(layout.new_slot(), _charged(reader(operand))) for operand in operands]
    return lifted(known, operands, term.span, lambda known, *args: unknown(known, work_of(args), *args))


def _roll(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    ((slot, read),) = compiler.operands(term, layout)

    def run(frame: Frame) -> Value:
        if (dice := frame[slot]) is None:
            dice = frame[slot] = read(frame)
        try:
            return frame[SOURCE].roll(dice, frame[PLACE])
        except RuleError as error:
            raise error.at(term.span) from None

    return run


def _rolls(compiler: Compiler, term: Term, layout: Layout, summed: bool = False) -> Closure:
    (count_slot, read_count), (dice_slot, read_dice) = compiler.operands(term, layout)
    count_to = Placed(compiler.functions.count_rolls, term.span)

    def run(frame: Frame) -> Value:
        if (count := frame[count_slot]) is None:
            count = frame[count_slot] = read_count(frame)
        if (dice := frame[dice_slot]) is None:
            dice = frame[dice_slot] = read_dice(frame)
        try:
            return frame[SOURCE].rolls(count_to, count, dice, frame[PLACE], summed)
        except RuleError as error:
            raise error.at(term.span) from None

    return run


def _text(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    kinds = [hole.type for hole in term.args]
    pieces = [
        (_PLURAL.sub("", piece), _PLURAL.sub(r"\1", piece))
        if kind.kind == "number" and "s)" in piece
        else (piece, piece)
        for kind, piece in zip(kinds, term.data[1:], strict=True)
    ]

    def fill(*values: Value) -> str:
        text: str = term.data[0]
        for kind, value, (singular, plural) in zip(kinds, values, pieces, strict=True):
            if isinstance(kind, ListType):  # Item by item, so that a long list of long texts is never joined.
                for letters in accumulate(map(len, map(kind.item.show, value))):
                    compiler.limits.require("text_letters", letters)
            text += kind.show(value) + (singular if singular is plural or value == 1 else plural)
            compiler.limits.require("text_letters", len(text))
        return text

    return lifted(fill, compiler.operands(term, layout), term.span)


def _refuse(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    def refuse(message: str) -> None:
        raise Refused("refused", message, term.span)

    return lifted(refuse, compiler.operands(term, layout), None)


def _within(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    domain, name = term.data
    least, most = (-inf if domain.least is None else domain.least), (inf if domain.most is None else domain.most)

    def check(value: Value) -> Value:
        try:
            return value if type(value) in (int, bool) and least <= value <= most else domain.checked(value)
        except RuleError as error:
            raise RuleError(
                error.code, f"{name}: {error.message}", term.span, f"{name} must be {domain.describe()}"
            ) from None

    return lifted(check, compiler.operands(term, layout), None)


def _mean(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    (read,) = compiler.readers(term, layout)

    def run(frame: Frame) -> Value:
        averaged = read(frame)
        weights = distribution(averaged)
        if isinstance(averaged, Unknown):
            averaged.work.averaged |= averaged.mask
        return divide(sum(lists.raised(value) * weight for value, weight in weights.items()), sum(weights.values()))

    return run


def _inner(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    return compiler.readers(term, layout)[0]


OPERATIONS: dict[str, Operation] = {
    "apply": _apply,
    "compare": _compare,
    "sum": _sum,
    "field": _field,
    "column": _column,
    "lookup": _lookup,
    "list": _list,
    "map": _map,
    "reduce": _reduce,
    "rearrange": _rearrange,
    "roll": _roll,
    "rolls": _rolls,
    "text": _text,
    "refuse": _refuse,
    "within": _within,
    "mean": _mean,
    "arm": _inner,
    "assume": _inner,
    "next": _inner,
}
