"""The functions of lists."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import chain, compress

from ruledsl.diagnostics import RuleError, Span
from ruledsl.functions.dice import GREATEST_TOTAL, LEAST_TOTAL
from ruledsl.functions.entries import MANY, BuiltIn
from ruledsl.functions.operators import Items
from ruledsl.limits import Limits
from ruledsl.terms.bounds import LENGTHS, YES_OR_NO, Bounds, either, product
from ruledsl.terms.fitting import ORDERED, fit, unify, wrong_type
from ruledsl.terms.kinds import Apply, ListOf, Term
from ruledsl.terms.operations import OddsRule, Operation, ThresholdRule, always
from ruledsl.values.numbers import Number, bounded, how_many
from ruledsl.values.types import NUMBER, YES_NO, ListType, Type, Value


def same_length(a: Items, b: Items) -> None:
    if len(a) != len(b):
        raise RuleError("list-lengths", f"these lists must be equally long, but they have {len(a)} and {len(b)} items")


def _sum(limits: Limits, items: Items) -> Value:
    if len(items) > 8 and Fraction in map(type, items):  # Denominators can grow with every item.
        parts = [bounded(limits, sum(items[start : start + 8])) for start in range(0, len(items), 8)]
        return _sum(limits, tuple(parts))
    return sum(items)


def _of_some(extreme: Callable[[Items], Value]) -> Callable[[Items], Value]:
    def value(items: Items) -> Value:
        if items:
            return extreme(items)
        name = extreme.__name__
        raise RuleError("no-item", f"an empty list has no {name}", hint=f"give a value for that case: {name}(list, 0)")

    return value


def _best(highest: bool, items: Items, count: Number) -> Items:
    return tuple(sorted(items, reverse=highest)[: how_many(count)])


def _filter(items: Items, tests: Items) -> Items:
    same_length(items, tests)
    return tuple(compress(items, tests))


def _join(limits: Limits, *lists: Items) -> Items:
    limits.require("passes", sum(map(len, lists)))
    return tuple(chain(*lists))


SUM = Operation(
    "sum",
    _sum,
    "the total of {0}",
    OddsRule.SUM,
    partial(product, LENGTHS),
    always,
    needs_limits=True,
    on_wholes=sum,
    grows=True,
    thresholds=ThresholdRule.GIVES_ON,
    trend=(1,),
)
COUNT = Operation("count", sum, "the number of {0}", OddsRule.COUNT, lambda _: LENGTHS, always, trend=(1,))
LENGTH = Operation(
    "length", len, "the size of {0}", OddsRule.LENGTH, lambda _: LENGTHS, always, thresholds=ThresholdRule.IGNORES
)
ANY = Operation("any", any, "any of {0}", OddsRule.ANY, lambda _: YES_OR_NO, always, trend=(1,))
ALL = Operation("all", all, "all of {0}", OddsRule.ALL, lambda _: YES_OR_NO, always, trend=(1,))
MAX = Operation(
    "max",
    _of_some(max),
    "the highest of {0}",
    OddsRule.MAX,
    lambda x: x.item,
    lambda x: x.shortest > 0,
    thresholds=ThresholdRule.GIVES_ON,
    trend=(1,),
)
MIN = MAX._replace(name="min", value=_of_some(min), words="the lowest of {0}", odds=OddsRule.MIN)
LARGER = Operation(
    "larger",
    lambda a, b: b if b > a else a,
    "the higher of {0} and {1}",
    bounds=lambda a, b: Bounds(max(a.least, b.least), max(a.most, b.most), a.whole and b.whole),
    is_safe=always,
    thresholds=ThresholdRule.PICKS,
    trend=(1, 1),
)
SMALLER = Operation(
    "smaller",
    lambda a, b: b if b < a else a,
    "the lower of {0} and {1}",
    bounds=lambda a, b: Bounds(min(a.least, b.least), min(a.most, b.most), a.whole and b.whole),
    is_safe=always,
    thresholds=ThresholdRule.PICKS,
    trend=(1, 1),
)
HIGHEST = Operation(
    "highest",
    partial(_best, True),
    "the highest {1} of {0}",
    OddsRule.HIGHEST,
    lambda items, count: items.listed(int(min(items.shortest, max(0, count.least)))),
    lambda _, count: count.is_count,
)
LOWEST = HIGHEST._replace(
    name="lowest", value=partial(_best, False), words="the lowest {1} of {0}", odds=OddsRule.LOWEST
)
FILTER = Operation(
    "filter",
    _filter,
    "{0} where {1}",
    OddsRule.FILTER,
    lambda items, _: items.listed(),
    thresholds=ThresholdRule.GIVES_ON,
)
FILTER_IN_STEP = FILTER._replace(is_safe=always)  # For lists that are sure to be equally long.
JOIN = Operation(
    "join",
    _join,
    "",  # Its lists are named one after another.
    OddsRule.JOIN,
    lambda *lists: either(lists).listed(sum(each.shortest for each in lists)),
    always,
    needs_limits=True,
    thresholds=ThresholdRule.GIVES_ON,
)
FLATTEN = Operation(
    "flatten",
    lambda limits, lists: _join(limits, *lists),
    "{0}",
    bounds=lambda lists: lists.listed(),
    is_safe=always,
    needs_limits=True,
)


def _one_line(pick: Callable[..., Value]) -> Operation:
    """Of some modifiers, each given as its amount and whether it applies."""
    return Operation(
        f"{pick.__name__} line",
        lambda *lines: pick(compress(lines[::2], lines[1::2]), default=0),
        bounds=lambda *lines: either([Bounds(0, 0, True), *lines[::2]]),
        is_safe=always,
    )


ONLY = {"highest": _one_line(max), "lowest": _one_line(min)}


def _item_type(term: Term, *kinds: str) -> Type:
    """The type of the items of a term that must be a list, and of one of these kinds if any are named."""
    if not isinstance(term.type, ListType):
        raise wrong_type(term, "a list")
    if kinds and term.type.item.kind not in (*kinds, "anything"):
        cure = "`count` says how many are yes" if term.type.item.kind == "yes/no" else ""
        raise wrong_type(term, f"a list of {' or '.join(kinds[:3])} values", cure=cure)
    return term.type.item


def _joined(args: list[Term], span: Span) -> Term:
    lists = [arg if arg.type.kind == "list" else ListOf(ListType(arg.type), arg.span, (arg,)) for arg in args]
    lists, kind = unify(lists, "it is joined to")
    return Apply(kind, span, JOIN, tuple(lists))


def _one_list(args: list[Term], span: Span) -> Term:
    return args[0] if len(args) == 1 else _joined(args, span)


def _check_extreme(of_list: Operation, of_two: Operation, of_dice: Operation, args: list[Term], span: Span) -> Term:
    if len(args) == 1 and args[0].type.kind == "dice":
        return Apply(NUMBER, span, of_dice, tuple(args))
    if len(args) == 1 or any(arg.type.kind == "list" for arg in args):
        items = _one_list(args, span)
        return Apply(_item_type(items, *ORDERED), span, of_list, (items,))
    for arg in args:
        if arg.type.kind == "dice":
            raise wrong_type(arg, NUMBER)
    args, kind = unify(args, "it is compared with")
    if kind.kind not in ORDERED:
        raise wrong_type(args[0], NUMBER)
    if len(args) == 2:
        return Apply(kind, span, of_two, tuple(args))
    return Apply(kind, span, of_list, (ListOf(ListType(kind), span, tuple(args)),))


def _check_sum(args: list[Term], span: Span) -> Term:
    items = _one_list(args, span)
    kind = _item_type(items, "number", "distance")
    return Apply(kind if kind.kind == "distance" else NUMBER, span, SUM, (items,))


def _check_count(args: list[Term], span: Span) -> Term:
    items = _joined(args, span) if args[0].type.kind == "yes/no" else _one_list(args, span)
    return Apply(NUMBER, span, COUNT if _item_type(items).kind == "yes/no" else LENGTH, (items,))


def _check_tests(operation: Operation, args: list[Term], span: Span) -> Term:
    items = _one_list(args, span)
    _item_type(items, "yes/no")
    return Apply(YES_NO, span, operation, (items,))


def _check_best(operation: Operation, args: list[Term], span: Span) -> Term:
    _item_type(args[0], *ORDERED)
    return Apply(args[0].type, span, operation, (args[0], fit(args[1], NUMBER)))


def _check_filter(args: list[Term], span: Span) -> Term:
    _item_type(args[0])
    _item_type(args[1], "yes/no")
    return Apply(args[0].type, span, FILTER, tuple(args))


ENTRIES = [
    BuiltIn(
        "min(a, b) or min(list)",
        "The lowest of some values or of a list, or the least total of dice.",
        partial(_check_extreme, MIN, SMALLER, LEAST_TOTAL),
        most=MANY,
    ),
    BuiltIn(
        "max(a, b) or max(list)",
        "The highest of some values or of a list, or the greatest total of dice.",
        partial(_check_extreme, MAX, LARGER, GREATEST_TOTAL),
        most=MANY,
    ),
    BuiltIn("sum(list)", "The total of a list.", _check_sum, most=MANY),
    BuiltIn(
        "count(list >= 5) or count(list)",
        "How many are yes in a yes/no list, or how many items any other list has.",
        _check_count,
        most=MANY,
    ),
    BuiltIn("any(list = 1)", "Whether at least one is yes.", partial(_check_tests, ANY), most=MANY),
    BuiltIn("all(list = 1)", "Whether every one is yes.", partial(_check_tests, ALL), most=MANY),
    BuiltIn(
        "highest(list, 3), or max(list) for just one",
        "A list of that many of the highest items, the highest first.",
        partial(_check_best, HIGHEST),
        2,
        2,
    ),
    BuiltIn(
        "lowest(list, 3), or min(list) for just one",
        "A list of that many of the lowest items, the lowest first.",
        partial(_check_best, LOWEST),
        2,
        2,
    ),
    BuiltIn("filter(list, list >= 5)", "The items whose test is yes.", _check_filter, 2, 2),
    BuiltIn("join(list, other)", "One list from lists and single values.", _joined, most=MANY),
]
