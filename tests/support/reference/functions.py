"""The operators and functions that need all their values, and nothing else."""

import math
import operator
from dataclasses import replace
from fractions import Fraction
from functools import reduce

from reference.values import Dice, Distance, Failure, Group, Level, as_dice, is_list


def whole(number):
    if number != int(number):
        raise Failure("not-whole")
    return int(number)


def how_many(number):
    if number < 0:
        raise Failure("bad-value")
    return whole(number)


def on_each_item(function):
    """A single value goes with each item of a list, and two lists go item by item."""

    def run(*values):
        lengths = {len(value) for value in values if is_list(value)}
        if not lengths:
            return function(*values)
        if len(lengths) > 1:
            raise Failure("list-lengths")
        return tuple(
            function(*(value[place] if is_list(value) else value for value in values)) for place in range(*lengths)
        )

    return run


def divide(top, bottom):
    if isinstance(bottom, Distance):
        top, bottom = top.metres, bottom.metres
    if bottom == 0:
        raise Failure("division-by-zero")
    return top * (1 / Fraction(bottom))


def power(base, exponent):
    return base ** whole(exponent) if whole(exponent) >= 0 else divide(1, base ** -whole(exponent))


def same(a, b):
    """Quoted text can name a row or a level."""
    if isinstance(a, str) != isinstance(b, str):
        text, named = (a, b) if isinstance(a, str) else (b, a)
        return text in (str(named), getattr(named, "key", None))
    return a == b


def equal(a, b):
    return a == b if is_list(a) and is_list(b) else on_each_item(same)(a, b)


def negate(test):
    return on_each_item(operator.not_)(test)


def counting(first, last):
    if isinstance(first, Level):
        return tuple(first + steps for steps in range(last - first + 1))
    return tuple(range(whole(first), whole(last) + 1))


def join(*values):
    return tuple(item for value in values for item in (value if is_list(value) else [value]))


def extreme(pick):
    def run(*values):
        if isinstance(values[0], Dice):
            ends = (
                group.count * pick(group.sign * face for face in ((11, 66) if group.sides == "66" else group.faces))
                for group in values[0].groups
            )
            return values[0].bonus + sum(ends)
        if not join(*values):
            raise Failure("no-item")
        return pick(join(*values))

    return run


def item(items, position):
    if not 1 <= whole(position) <= len(items):
        raise Failure("no-item")
    return items[whole(position) - 1]


def keep(items, tests):
    if len(items) != len(tests):
        raise Failure("list-lengths")
    return tuple(each for each, test in zip(items, tests, strict=True) if test)


def several_dice(count, die):
    if not isinstance(die, Dice):
        if whole(die) < 1:
            raise Failure("bad-dice")
        die = Dice((Group(1, whole(die)),))
    times = how_many(count)
    return Dice(tuple(replace(group, count=group.count * times) for group in die.groups), die.bonus * times)


def more_dice(dice, more):
    if not dice.groups or dice.groups[0].count + whole(more) < 0:
        raise Failure("bad-dice")
    return replace(dice, groups=(replace(dice.groups[0], count=dice.groups[0].count + whole(more)), *dice.groups[1:]))


def explode(dice):
    if any(group.sides in (1, "66") for group in as_dice(dice).groups):
        raise Failure("bad-dice")
    return replace(dice, groups=tuple(replace(group, explodes=True) for group in dice.groups))


OPERATORS = {
    "+": on_each_item(operator.add),
    "-": on_each_item(operator.sub),
    "*": on_each_item(operator.mul),
    "/": on_each_item(divide),
    "^": on_each_item(power),
    "<": on_each_item(operator.lt),
    "<=": on_each_item(operator.le),
    ">": on_each_item(operator.gt),
    ">=": on_each_item(operator.ge),
    "=": equal,
    "!=": lambda a, b: negate(equal(a, b)),
    "and": on_each_item(operator.and_),
    "or": on_each_item(operator.or_),
    "in": lambda value, items: any(same(value, each) for each in items),
    "not in": lambda value, items: not any(same(value, each) for each in items),
    "to": counting,
}

PREFIXES = {"not": negate, "-": on_each_item(operator.neg), "+": lambda value: value}

FUNCTIONS = {
    "dice": several_dice,
    "explode": explode,
    "more_dice": more_dice,
    "tens": on_each_item(lambda x: int(f"{abs(whole(x)):02}"[-2])),
    "units": on_each_item(lambda x: int(str(whole(x))[-1])),
    "round": on_each_item(lambda x: math.floor(abs(x) + Fraction(1, 2)) * (1 if x > 0 else -1)),
    "round_up": on_each_item(math.ceil),
    "round_down": on_each_item(math.floor),
    "abs": on_each_item(abs),
    "remainder": on_each_item(lambda x, y: x - y * math.floor(divide(x, y))),
    "min": extreme(min),
    "max": extreme(max),
    "sum": lambda *values: reduce(operator.add, join(*values) or [0]),
    "any": lambda *values: any(join(*values)),
    "all": lambda *values: all(join(*values)),
    "count": lambda *values: sum(each is not False for each in join(*values)),
    "highest": lambda items, count: tuple(sorted(items, reverse=True)[: how_many(count)]),
    "lowest": lambda items, count: tuple(sorted(items)[: how_many(count)]),
    "filter": keep,
    "join": join,
}
