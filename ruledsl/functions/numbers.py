"""The functions of numbers. Given a list, each works on every item."""

import operator
from collections.abc import Callable
from math import ceil, floor

from ruledsl.diagnostics import Span
from ruledsl.functions.entries import BuiltIn
from ruledsl.functions.operators import divides_safely, quotient_bounds, rounded_bounds
from ruledsl.terms.bounds import Bounds
from ruledsl.terms.fitting import fit
from ruledsl.terms.kinds import Apply, Term
from ruledsl.terms.operations import Operation, ThresholdRule, always
from ruledsl.values.numbers import Number, divide, simplest, whole
from ruledsl.values.types import NUMBER, ListType, item_type


def numeric(usage: str, help: str, operation: Operation, count: int = 1, of_distances: bool = False) -> BuiltIn:
    def check(args: list[Term], span: Span) -> Term:
        first = item_type(args[0].type)
        kind = first if of_distances and first.kind == "distance" else NUMBER
        fitted = tuple(fit(arg, ListType(kind) if arg.type.kind == "list" else kind) for arg in args)
        each_item = any(arg.type.kind == "list" for arg in fitted)
        return Apply(ListType(kind) if each_item else kind, span, operation, fitted, each_item)

    return BuiltIn(usage, help, check, count, count)


def _round(top: Number, bottom: Number = 1) -> int:
    if bottom < 0:
        top, bottom = -top, -bottom
    return (2 * top + bottom) // (2 * bottom) if top >= 0 else -((bottom - 2 * top) // (2 * bottom))


def _remainder(top: Number, bottom: Number) -> Number:
    return simplest(top % bottom) if bottom else divide(top, bottom)


def _rounding(name: str, value: Callable[..., int], words: str, rule: ThresholdRule) -> Operation:
    return Operation(name, value, words, bounds=rounded_bounds, is_safe=always, thresholds=rule, trend=(1,))


ROUND = _rounding("round", _round, "{0}, rounded", ThresholdRule.ROUNDS_AT_HALVES)
ROUND_UP = _rounding("round_up", ceil, "{0}, rounded up", ThresholdRule.ROUNDS_AT_WHOLES)
ROUND_DOWN = _rounding("round_down", floor, "{0}, rounded down", ThresholdRule.ROUNDS_AT_WHOLES)
ABS = Operation(
    "abs",
    abs,
    "{0}, without its sign",
    bounds=lambda x: Bounds(0, max(-x.least, x.most), x.whole),
    is_safe=always,
    thresholds=ThresholdRule.DROPS_SIGN,
)
REMAINDER = Operation(
    "remainder",
    _remainder,
    "the remainder of {0} ÷ {1}",
    bounds=lambda top, bottom: Bounds(min(0, bottom.least), max(0, bottom.most), top.whole and bottom.whole),
    is_safe=divides_safely,
    on_wholes=operator.mod,
    thresholds=ThresholdRule.REPEATS,
)


def _digit(name: str, place: int) -> Operation:
    return Operation(
        name,
        lambda number: abs(whole(number, f"a number with {name}")) // place % 10,
        f"the {name} of {{0}}",
        bounds=lambda _: Bounds(0, 9, True),
        is_safe=lambda number: number.whole,
        on_wholes=lambda number: abs(number) // place % 10,
    )


TENS, UNITS = _digit("tens", 10), _digit("units", 1)


def _of_quotient(rounding: Operation, quotient: Callable[[Number, Number], int]) -> Operation:
    return rounding._replace(
        value=lambda top, bottom: quotient(top, bottom) if bottom else divide(top, bottom),
        bounds=lambda top, bottom: rounded_bounds(quotient_bounds(top, bottom)),
        is_safe=divides_safely,
        on_wholes=quotient,
        trend=(),
    )


# Rounding a quotient is common, and is many times quicker without the fraction between the two steps.
ROUNDED_QUOTIENTS = {
    ROUND.name: _of_quotient(ROUND, _round),
    ROUND_UP.name: _of_quotient(ROUND_UP, lambda top, bottom: -(-top // bottom)),
    ROUND_DOWN.name: _of_quotient(ROUND_DOWN, operator.floordiv),
}

ENTRIES = [
    numeric("round(7 / 2)", "The nearest whole number. Halves go away from zero.", ROUND),
    numeric("round_up(7 / 2)", "The next whole number toward plus.", ROUND_UP),
    numeric("round_down(7 / 2)", "The next whole number toward minus.", ROUND_DOWN),
    numeric("abs(-3)", "A number or a distance without its sign.", ABS, of_distances=True),
    numeric("remainder(7, 2)", "What is left after dividing. It has the sign of the second number.", REMAINDER, 2),
    numeric("tens(47)", "The tens digit, from 0 to 9. That of 100 is 0, as on a d100.", TENS),
    numeric("units(47)", "The last digit, from 0 to 9.", UNITS),
]
