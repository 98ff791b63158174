"""The built-in functions: how each is called, and the type of its result. engine/functions.py has what they do."""

from collections.abc import Callable
from typing import NamedTuple

from attrs import evolve

from ruledsl.checker.model import Term
from ruledsl.checker.operators import ORDERED
from ruledsl.checker.terms import apply, fit, make, unify, wrong_type
from ruledsl.diagnostics import RuleError, Span
from ruledsl.values.types import DICE, NUMBER, YES_NO, ListType, Type, item_type

MANY = 1_000_000


class Function(NamedTuple):
    usage: str
    fewest: int
    most: int
    check: Callable[[str, list[Term], Span], Term]


def _items(term: Term, *kinds: str) -> Type:
    """The type of the items of a term that must be a list, and of one of these kinds if any are named."""
    if not isinstance(term.type, ListType):
        raise wrong_type(term, "a list")
    if kinds and term.type.item.kind not in (*kinds, "anything"):
        raise wrong_type(term, f"a list of {' or '.join(kinds[:3])} values")
    return term.type.item


def _dice(term: Term) -> Term:
    if term.type.kind == "number":
        hint = f"for one die write d{term.span.text}" if term.op == "const" else "for dice of N sides write dice(1, N)"
        raise RuleError("wrong-type", "this is a number, but this place needs dice", term.span, hint)
    return fit(term, DICE)


def _roll(name: str, args: list[Term], span: Span) -> Term:
    checked = [*(fit(count, NUMBER) for count in args[:-1]), _dice(args[-1])]
    return evolve(make(name, NUMBER if name == "roll" else ListType(NUMBER), span, checked), random=True)


def _make_dice(name: str, args: list[Term], span: Span) -> Term:
    die = apply("die", DICE, args[1].span, args[1]) if args[1].type.kind == "number" else _dice(args[1])
    return apply(name, DICE, span, fit(args[0], NUMBER), die)


def _numeric(name: str, args: list[Term], span: Span) -> Term:
    first = item_type(args[0].type)
    kind = first if name == "abs" and first.kind == "distance" else NUMBER
    args = [fit(arg, ListType(kind) if arg.type.kind == "list" else kind) for arg in args]
    if any(arg.type.kind == "list" for arg in args):
        return make("map", ListType(kind), span, args, name)
    return apply(name, kind, span, *args)


def _extreme(name: str, args: list[Term], span: Span) -> Term:
    if len(args) == 1 and args[0].type.kind == "dice":
        return apply(f"dice {name}", NUMBER, span, *args)
    if len(args) == 1 or any(arg.type.kind == "list" for arg in args):
        items = args[0] if len(args) == 1 else _join("join", args, span)
        return make("reduce", _items(items, *ORDERED), span, [items], name)
    for arg in args:
        if arg.type.kind == "dice":
            raise wrong_type(arg, NUMBER)
    args, kind = unify(args, "it is compared with")
    if kind.kind not in ORDERED:
        raise wrong_type(args[0], NUMBER)
    if len(args) == 2:
        return apply(name, kind, span, *args)
    return make("reduce", kind, span, [make("list", ListType(kind), span, args)], name)


def _total(name: str, args: list[Term], span: Span) -> Term:
    is_one_test = name == "count" and args[0].type.kind == "yes/no"
    items = args[0] if len(args) == 1 and not is_one_test else _join("join", args, span)
    if name == "sum":
        kind = _items(items, "number", "distance")
        return make("reduce", kind if kind.kind == "distance" else NUMBER, span, [items], name)
    if name == "count":
        return make("reduce", NUMBER, span, [items], "sum" if _items(items).kind == "yes/no" else "length")
    _items(items, "yes/no")
    return make("reduce", YES_NO, span, [items], name)


def _keep(name: str, args: list[Term], span: Span) -> Term:
    _items(args[0], *ORDERED)
    return make("rearrange", args[0].type, span, [args[0], fit(args[1], NUMBER)], name)


def _filter(name: str, args: list[Term], span: Span) -> Term:
    _items(args[0])
    _items(args[1], "yes/no")
    return make("rearrange", args[0].type, span, args, name)


def _join(name: str, args: list[Term], span: Span) -> Term:
    lists = [arg if arg.type.kind == "list" else make("list", ListType(arg.type), arg.span, [arg]) for arg in args]
    lists, kind = unify(lists, "it is joined to")
    return make("rearrange", kind, span, lists, name)


def _statistic(name: str, args: list[Term], span: Span) -> Term:
    if name == "mean" and item_type(args[0].type) is args[0].type and args[0].type.kind in ("number", "distance"):
        return make("mean", args[0].type, span, args)
    return make("mean", NUMBER, span, [fit(args[0], YES_NO if name == "chance" else NUMBER)])


FUNCTIONS = {
    "roll": Function("roll(2d6)", 1, 1, _roll),
    "rolls": Function("rolls(5, d6)", 2, 2, _roll),
    "dice": Function("dice(count, d6) or dice(count, sides)", 2, 2, _make_dice),
    "explode": Function("explode(d6)", 1, 1, lambda name, args, span: apply(name, DICE, span, _dice(args[0]))),
    "round": Function("round(7 / 2)", 1, 1, _numeric),
    "round_up": Function("round_up(7 / 2)", 1, 1, _numeric),
    "round_down": Function("round_down(7 / 2)", 1, 1, _numeric),
    "abs": Function("abs(-3)", 1, 1, _numeric),
    "remainder": Function("remainder(7, 2)", 2, 2, _numeric),
    "min": Function("min(a, b) or min(list)", 1, MANY, _extreme),
    "max": Function("max(a, b) or max(list)", 1, MANY, _extreme),
    "sum": Function("sum(list)", 1, MANY, _total),
    "count": Function("count(list >= 5) or count(list)", 1, MANY, _total),
    "any": Function("any(list = 1)", 1, MANY, _total),
    "all": Function("all(list = 1)", 1, MANY, _total),
    "highest": Function("highest(list, 3), or max(list) for just one", 2, 2, _keep),
    "lowest": Function("lowest(list, 3), or min(list) for just one", 2, 2, _keep),
    "filter": Function("filter(list, list >= 5)", 2, 2, _filter),
    "join": Function("join(list, other)", 1, MANY, _join),
    "given": Function("given(name)", 1, 1, lambda name, args, span: make(name, YES_NO, span, args)),
    # Its first argument is a name and not a value, so the checker reads the call itself.
    "previous": Function("previous(name, first_value)", 2, 2, lambda name, args, span: args[1]),
    "chance": Function("chance(hits > 0)", 1, 1, _statistic),
    "mean": Function("mean(damage)", 1, 1, _statistic),
}
