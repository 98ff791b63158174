"""What the operators and built-in functions do to known values. checker/functions.py has their types."""

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import chain, compress
from math import ceil, floor

from ruledsl.diagnostics import RuleError
from ruledsl.engine.frames import Value
from ruledsl.limits import Limits
from ruledsl.odds.graph import larger, smaller
from ruledsl.values.dice import Dice, Group
from ruledsl.values.numbers import Number, divide, show_number, simplest, whole

Items = tuple[Value, ...]

COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ROUNDINGS = ("round", "round_up", "round_down")
_TABLED = [
    (4096, ["+", "-", "*", "/", "^", "remainder"]),
    (256, ["die", "dice", "explode", "dice +", "dice -", "flat_dice"]),
]


def _round(number: Number) -> int:
    """Halves go away from zero."""
    size = (2 * abs(number.numerator) + number.denominator) // (2 * number.denominator)
    return size if number.numerator >= 0 else -size


def _of_quotient(function: Callable[[Number], Value], quotient: Callable[..., Number]) -> Callable[..., Value]:
    return lru_cache(4096)(lambda top, bottom: function(quotient(top, bottom)))


def _remainder(top: Number, bottom: Number) -> Number:
    return simplest(top % bottom) if bottom else divide(top, bottom)


def same_length(a: Items, b: Items) -> None:
    if len(a) != len(b):
        raise RuleError("list-lengths", f"these lists must be equally long, but they have {len(a)} and {len(b)} items")


def _filter(items: Items, tests: Items) -> Items:
    same_length(items, tests)
    return tuple(compress(items, tests))


def _how_many(count: Number) -> int:
    if count < 0:
        raise RuleError("bad-value", f"a count cannot be {show_number(count)}", hint="use max(0, ...) to stop at none")
    return whole(count, "a count")


def _item(items: Items, position: Number) -> Value:
    place = position if type(position) is int else whole(position, "a position in a list")
    if not 1 <= place <= len(items):
        message = f"there is no item {position} in a list of {len(items)}"
        raise RuleError("no-item", message, hint="the first item is 1, and the last is count(list)")
    return items[place - 1]


def _not_empty(extreme: Callable[[Items], Value]) -> Callable[[Items], Value]:
    def run(items: Items) -> Value:
        if not items:
            name = extreme.__name__
            raise RuleError(
                "no-item", f"an empty list has no {name}", hint=f"give a value for that case: {name}(list, 0)"
            )
        return extreme(items)

    return run


class Functions:
    """`values` holds the functions of single values by name, `reductions` and `rearrangements` those of lists."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.too_big = 10**limits.value_digits
        self.too_small = -self.too_big
        bounded = self.bounded
        self.values: dict[str, Callable[..., Value]] = {
            **COMPARISONS,
            "+": lambda a, b: bounded(a + b),
            "-": lambda a, b: bounded(a - b),
            "*": lambda a, b: bounded(a * b),
            "/": lambda a, b: bounded(divide(a, b)),
            "^": self.power,
            "and": operator.and_,
            "or": operator.or_,
            "min": smaller,
            "max": larger,
            "abs": abs,
            "round": _round,
            "round_up": ceil,
            "round_down": floor,
            "remainder": _remainder,
            "between": lambda value, low, high: low <= value <= high,
            "to": self.count,
            "key": operator.attrgetter("key"),
            "name": operator.attrgetter("name"),
            "flat_dice": lambda number: Dice((), number),
            "die": lambda sides: Dice((Group(1, whole(sides, "a die's sides")),)).checked(limits),
            "dice": lambda count, dice: dice.repeated(_how_many(count)).checked(limits),
            "explode": lambda dice: dice.exploding().checked(limits),
            "dice +": lambda a, b: a.plus(b).checked(limits),
            "dice -": lambda a, b: a.plus(b.negated()).checked(limits),
            "dice min": Dice.least,
            "dice max": Dice.most,
        }
        # Dice bring the same few numbers up again and again, and looking one up is quicker than any Python function.
        self.values |= {name: lru_cache(size)(self.values[name]) for size, names in _TABLED for name in names}
        # Rounding a quotient is common, and the fraction between the two steps is slow to make and to look up.
        self.fused = {(name, "/"): _of_quotient(self.values[name], self.values["/"]) for name in _ROUNDINGS}
        self.count_rolls = lru_cache(128)(self._count_rolls)
        self.reductions: dict[str, Callable[[Items], Value]] = {
            "sum": self.total,
            "count": sum,
            "length": len,
            "any": any,
            "all": all,
            "min": _not_empty(min),
            "max": _not_empty(max),
        }
        self.rearrangements: dict[str, Callable[..., Value]] = {
            "highest": lambda items, count: tuple(sorted(items, reverse=True)[: _how_many(count)]),
            "lowest": lambda items, count: tuple(sorted(items)[: _how_many(count)]),
            "filter": _filter,
            "join": self.join,
            "item": _item,
        }

    def bounded(self, number: Value) -> Value:
        """The number in its simplest form, if it is within the limit on digits. An unknown passes through."""
        if type(number) is int:
            if self.too_small < number < self.too_big:
                return number
        elif type(number) is not Fraction:
            return number
        elif abs(number.numerator) < self.too_big > number.denominator:
            return simplest(number)
        raise self.limits.exceeded("value_digits")

    def power(self, base: Number, exponent: Number) -> Value:
        times = whole(exponent, "a power")
        size = max(abs(base.numerator), base.denominator)
        self.limits.require("value_digits", (size.bit_length() - 1) * abs(times) * 3 // 10)
        return self.bounded(base**times if times >= 0 else divide(1, base**-times))

    def total(self, items: Items) -> Value:
        if len(items) > 8 and Fraction in map(type, items):  # Denominators can grow with every item.
            return self.total(tuple(self.total(items[start : start + 8]) for start in range(0, len(items), 8)))
        total = sum(items)
        return total if type(total) is int and self.too_small < total < self.too_big else self.bounded(total)

    def count(self, first: Number, last: Number) -> Items:
        if type(first) is not int or type(last) is not int:
            first, last = whole(first, "the start of `to`"), whole(last, "the end of `to`")
        if last - first >= self.limits.passes:
            raise self.limits.exceeded("passes")
        return tuple(range(first, last + 1))

    def _count_rolls(self, count: Number, dice: Dice) -> Items:
        self.limits.require("dice", _how_many(count) * max(1, sum(group.number for group in dice.groups)))
        return tuple(range(int(count)))

    def join(self, *lists: Items) -> Items:
        self.limits.require("passes", sum(map(len, lists)))
        return tuple(chain(*lists))

    def strides(self, kind: str, value: Number, last: Number, stride: Number) -> int:
        """How many times a ladder's last limit has to grow before it reaches a value."""
        adds = kind == "each further"
        if stride <= (0 if adds else 1) or (last <= 0 and not adds):
            message = f"`{kind} {show_number(stride)}` never gets any further from this ladder's last limit"
            raise RuleError("endless-ladder", message, hint="the last limit must be above zero, and must grow")
        if adds:
            return max(0, -((last - value) // stride))
        count = 0
        while last < value:
            last, count = self.bounded(last * stride), count + 1
        return count


functions_for = lru_cache(8)(Functions)
