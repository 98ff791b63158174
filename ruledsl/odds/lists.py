"""The list functions on lists that dice have not settled.

Each keeps the items apart where it can, which is what lets a count over twenty dice be twenty small steps. Where it
cannot, it falls back on `known`, the same function for ordinary lists, applied to every list that could come up.
"""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import repeat

from ruledsl.diagnostics import RuleError
from ruledsl.odds.best import Best, Ranked
from ruledsl.odds.graph import (
    Failed,
    Function,
    Node,
    Unknown,
    UnknownList,
    Value,
    Work,
    add_up,
    apply,
    as_list,
    pick,
    whole,
)
from ruledsl.odds.pools import PoolList, PoolSum
from ruledsl.odds.solve import distribution


def make_list(work: Work, items: Sequence[Value], guards: Sequence[Value] | None = None) -> Value:
    if guards is not None and any(guard is not True for guard in guards):
        return UnknownList(work, items, guards)
    for item in items:
        if isinstance(item, Unknown):
            return UnknownList(work, items)
    return tuple(items)


def possible(value: Value) -> list[Value]:
    return [outcome for outcome in distribution(value) if type(outcome) is not Failed]


def spread(items: Value, work: Work) -> UnknownList:
    """Any list, item by item. Where the list is one unknown, its guards are true up to some item and then false."""
    if isinstance(items, UnknownList | tuple):
        return as_list(items, work)
    length = apply(len, items)
    places = range(max([1, *possible(length)]))
    return UnknownList(work, [apply(_item_at, items, place) for place in places], [length > p for p in places], False)


def _item_at(items: tuple[Value, ...], place: int) -> Value:
    if place >= len(items):
        raise RuleError("no-item", "the list is too short")  # Never seen: the item's guard is false here.
    return items[place]


def counting(known: Function, first: Value, last: Value, work: Work) -> Value:
    """`first to last`. With a known start, the items are known and only the length is not."""
    if isinstance(first, Unknown):
        return apply(known, first, last)
    length = apply(lambda end: len(known(first, end)), last)
    items = known(first, first + max([1, *possible(length)]) - 1)
    return UnknownList(work, items, [length > place for place in range(len(items))], False)


def _aligned(lists: Sequence[Value]) -> UnknownList | None:
    """One of the lists, if they are all item by item and sure to be equally long."""
    if not all(isinstance(each, UnknownList) or type(each) is tuple for each in lists):
        return None
    model = next((each for each in lists if isinstance(each, UnknownList)), None)
    others = [as_list(each, model.work) for each in lists] if model else []
    return (
        model if model and all(o.guards is model.guards and len(o.items) == len(model.items) for o in others) else None
    )


def map_items(known: Function, function: Function, args: Sequence[Value], is_list: Sequence[bool], work: Work) -> Value:
    lists = [arg for arg, listed in zip(args, is_list, strict=True) if listed]
    if type(pooled := lists[0]) is PoolList and sum(isinstance(arg, Unknown) for arg in args) == len(lists) == 1:
        faces = [pooled.values if arg is pooled else repeat(arg) for arg in args]
        return PoolList(pooled.pool, work.over(function, faces, len(pooled.values)))
    model = spread(lists[0], work) if len(lists) == 1 else _aligned(lists)
    if model is None:
        return apply(known, *args)
    columns = [
        repeat(arg) if not listed else as_list(arg, work).items if lists[1:] else model.items
        for arg, listed in zip(args, is_list, strict=True)
    ]
    items = [_on_item(function, row, work) for row in zip(*columns, strict=False)]
    return UnknownList(work, items, model.guards, model.has_gaps)


def _on_item(function: Function, args: tuple[Value, ...], work: Work) -> Value:
    if function in _OVERLOADED and Ranked in map(type, args) and Failed not in map(type, args):
        return function(*args)
    return work.apply(function, *args)


_OVERLOADED = {operator.lt, operator.le, operator.gt, operator.ge}


def _total(items: UnknownList) -> Value:
    if type(items) is PoolList:
        return PoolSum(items)
    terms = items.items if items.guards is None else [pick(guard, item, 0) for guard, item in items.guarded()]
    return add_up(terms, items.work)


def reduce_list(name: str, known: Function, items: Value, pair: Function | None) -> Value:
    """sum, count, length, any, all, min or max. `pair` is min or max for two values."""
    if not isinstance(items, UnknownList):
        return apply(known, items)
    work = items.work
    if name in ("sum", "any", "all") and type(items) is UnknownList and len(items.items) == 1 and not items.guards:
        result = items.items[0]
    elif name in ("sum", "count"):
        result = _total(items) if items.total is None else items.total
    elif name == "length":
        result = _total(UnknownList(work, [1] * len(items.items), items.guards))
    elif name == "any":
        result = work.apply(operator.gt, _total(items), 0)
    elif name == "all":
        misses = UnknownList(work, [work.apply(operator.not_, item) for item in items.items], items.guards)
        result = work.apply(operator.eq, _total(misses), 0)
    elif items.guards is None and items.items and pair:
        result = reduce(lambda a, b: work.apply(pair, a, b), items.items)
    else:
        result = work.apply(known, items.fold(Best(1, name == "max", False).extend))
    return raised(result)


def raised(value: Value) -> Value:
    """Raise an error that turned out not to depend on the dice."""
    if type(value) is Failed:
        raise value.error
    return value


def _keep(highest: bool, known: Function, work: Work, items: Value, count: Value) -> Value:
    if not isinstance(items, UnknownList) or isinstance(count, Unknown):
        return apply(known, items, count)
    keep = len(known((0,) * len(items.items), count))
    if items.guards is not None or not any(isinstance(item, Unknown) for item in items.items):
        return raised(items.fold(Best(keep, highest, False).extend))
    ranked = UnknownList(work, [Ranked(Best(rank, highest, False), items.items) for rank in range(1, keep + 1)])
    ranked.total = Node(Best(keep, highest, True), items.items)
    return ranked if keep else ()


def _filter(known: Function, work: Work, items: Value, tests: Value) -> Value:
    model = _aligned([items, tests])
    if model is None:
        return apply(known, items, tests)
    guards = [pick(guard, test, False) for guard, test in as_list(tests, work).guarded()]
    return UnknownList(work, as_list(items, work).items, guards)


def _join(known: Function, work: Work, *lists: Value) -> Value:
    guarded = [pair for each in lists for pair in spread(each, work).guarded()]
    work.limits.require("passes", len(guarded))
    return make_list(work, [item for _, item in guarded], [guard for guard, _ in guarded])


def _item(known: Function, work: Work, items: Value, position: Value) -> Value:
    if not isinstance(items, UnknownList) or items.guards is not None:
        return apply(known, whole(items), position)
    place = apply(known, tuple(range(len(items.items))), position)
    result = items.items[-1] if items.items else place
    for number in reversed(range(len(items.items))):
        result = pick(place == number, items.items[number], result)
    return raised(result)


REARRANGE: dict[str, Callable[..., Value]] = {
    "highest": lambda *args: _keep(True, *args),
    "lowest": lambda *args: _keep(False, *args),
    "filter": _filter,
    "join": _join,
    "item": _item,
}
