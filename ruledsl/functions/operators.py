"""What the operators do. checker/operators.py has their types."""

import operator
from functools import partial

from ruledsl.diagnostics import RuleError
from ruledsl.limits import DEFAULT_LIMITS, Limits
from ruledsl.terms.bounds import ANY, LENGTHS, YES_OR_NO, Bounds, product, total
from ruledsl.terms.operations import OddsRule, Operation, ThresholdRule, always
from ruledsl.values.numbers import Number, divide, whole
from ruledsl.values.spans import SpanType
from ruledsl.values.types import Value

Items = tuple[Value, ...]


def _test(name: str, value: Value, words: str, *trend: int) -> Operation:
    rule = ThresholdRule.COMPARES
    return Operation(name, value, words, bounds=lambda *_: YES_OR_NO, is_safe=always, thresholds=rule, trend=trend)


COMPARISONS = {
    each.name: each
    for each in (
        _test("=", operator.eq, "{0} is {1}"),
        _test("!=", operator.ne, "{0} is not {1}"),
        _test("<", operator.lt, "{0} is less than {1}", -1, 1),
        _test("<=", operator.le, "{0} is at most {1}", -1, 1),
        _test(">", operator.gt, "{0} is more than {1}", 1, -1),
        _test(">=", operator.ge, "{0} is at least {1}", 1, -1),
    )
}
NOT = _test("not", operator.not_, "not {0}", -1)
BETWEEN = _test("between", lambda value, low, high: low <= value <= high, "{0} is from {1} to {2}")
AMONG = _test("in", lambda value, items: value in items, "{0} is one of {1}")
IN_SPAN = _test("in span", lambda value, span: span.covers(value), "{0} is within {1}")
# These two are for lists. Between single values, `and` and `or` skip what they do not need.
LOGIC = {"and": _test("and", operator.and_, "{0} and {1}", 1, 1), "or": _test("or", operator.or_, "{0} or {1}", 1, 1)}


def _key_covers(kind: SpanType, value: Number, text: str) -> bool:
    return kind.band(text, DEFAULT_LIMITS).covers(value)


def in_key(kind: SpanType) -> Operation:
    """`IN_SPAN` for a key's cell, which holds its span as text."""
    return IN_SPAN._replace(value=partial(_key_covers, kind), made_for=kind)


def _power(limits: Limits, base: Number, exponent: Number) -> Number:
    times = whole(exponent, "a power")
    size = max(abs(base.numerator), base.denominator)
    limits.require("value_digits", (size.bit_length() - 1) * abs(times) * 3 // 10)
    result: Number = base**times if times >= 0 else divide(1, base**-times)
    return result


def quotient_bounds(top: Bounds, bottom: Bounds) -> Bounds:
    """Dividing by 1 or more takes a number toward 0."""
    return Bounds(min(top.least, 0), max(top.most, 0)) if bottom.least >= 1 else ANY


def rounded_bounds(number: Bounds) -> Bounds:
    return Bounds(number.least, number.most, True)


def divides_safely(top: Bounds, bottom: Bounds) -> bool:
    return bottom.is_never_zero


ADD = Operation("+", operator.add, "{0} + {1}", bounds=lambda *parts: total(parts, (1, 1)), is_safe=always, grows=True)
SUBTRACT = ADD._replace(name="-", value=operator.sub, words="{0} − {1}", bounds=lambda *parts: total(parts, (1, -1)))
TIMES = Operation(
    "*", operator.mul, "{0} × {1}", bounds=product, is_safe=always, grows=True, thresholds=ThresholdRule.MULTIPLIES
)
DIVIDE = Operation(
    "/",
    divide,
    "{0} ÷ {1}",
    bounds=quotient_bounds,
    is_safe=divides_safely,
    grows=True,
    thresholds=ThresholdRule.DIVIDES,
)
POWER = Operation("^", _power, "{0} to the power of {1}", needs_limits=True, grows=True)
ARITHMETIC = {each.name: each for each in (ADD, SUBTRACT, TIMES, DIVIDE, POWER)}


_FROM_ONE = [tuple(range(1, last + 1)) for last in range(33)]


def _count(limits: Limits, first: Number, last: Number) -> Items:
    if type(first) is not int or type(last) is not int:
        first, last = whole(first, "the start of `to`"), whole(last, "the end of `to`")
    if last - first >= limits.passes:
        raise limits.exceeded("passes")
    return _FROM_ONE[last] if first == 1 and 0 <= last < 33 else tuple(range(first, last + 1))


def _how_many_from(limits: Limits, first: int, last: int) -> int:
    if last - first >= limits.passes:
        raise limits.exceeded("passes")
    return last - first + 1 if last >= first else 0


def _item(items: Items, position: Number) -> Value:
    place = position if type(position) is int else whole(position, "a position in a list")
    if not 1 <= place <= len(items):
        message = f"there is no item {position} in a list of {len(items)}"
        hint = "the first item is 1, and the last is count(list)" if items else "test `if count(list) > 0` first"
        raise RuleError("no-item", message, hint=hint)
    return items[place - 1]


TO = Operation(
    "to",
    _count,
    "{0} to {1}",
    bounds=lambda first, last: Bounds(first.least, last.most, True, int(max(0, last.least - first.most + 1))),
    is_safe=lambda first, last: first.whole and last.whole,
    needs_limits=True,
)
LENGTH_OF_TO = Operation("length of to", _how_many_from, bounds=lambda *_: LENGTHS, is_safe=always, needs_limits=True)
ITEM = Operation(
    "item",
    _item,
    "number {1} of {0}",
    OddsRule.ITEM,
    lambda items, _: items.item,
    lambda items, place: place.whole and place.least >= 1 and place.most <= items.shortest,
)
# For a place that is sure to be in the list.
ITEM_AT_PLACE = ITEM._replace(is_safe=always, on_wholes=lambda items, place: items[place - 1])
# Rows are compared by their key, so that an alias, or a row with an overridden cell, is still that row.
ROW_KEY = Operation("key", operator.attrgetter("key"), "{0}", is_safe=always)
ROW_NAME = Operation("name", operator.attrgetter("name"), "{0}", is_safe=always)
