"""Closures for the terms that make lists, and for those that go through their items."""

from functools import lru_cache
from itertools import repeat

from ruledsl.checker.model import Term
from ruledsl.diagnostics import RuleError
from ruledsl.engine.compiler import Compiler, Operation
from ruledsl.engine.frames import PLACE, SOURCE, Closure, Frame, Layout, Value, reader
from ruledsl.engine.functions import COMPARISONS, same_length
from ruledsl.engine.operations import lifted
from ruledsl.odds import lists
from ruledsl.odds.graph import Function, Placed, work_of
from ruledsl.values.tables import Table
from ruledsl.values.types import item_type


def _charged(make_list: Closure) -> Closure:
    """Count a step for each item of a long list that a closure makes."""

    def run(frame: Frame) -> Value:
        items = make_list(frame)
        if type(items) is tuple and len(items) > 8:
            frame[SOURCE].spend(len(items))
        return items

    return run


def _counting(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    def unknown(known: Function, first: Value, last: Value) -> Value:
        return lists.counting(known, first, last, work_of((first, last)))

    return _charged(lifted(compiler.functions.values["to"], compiler.operands(term, layout), term.span, unknown))


def _map(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    function = lru_cache(128)(term.data.find) if isinstance(term.data, Table) else compiler.functions.values[term.data]
    return each_item(function, compiler, term, layout)


def each_item(function: Function, compiler: Compiler, term: Term, layout: Layout) -> Closure:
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


ITEMS: dict[str, Operation] = {
    "to": _counting,
    "list": _list,
    "map": _map,
    "reduce": _reduce,
    "rearrange": _rearrange,
    "rolls": _rolls,
}
