"""Values and errors. Numbers are `int` or `Fraction`, yes/no is `bool`, text is `str` and a list is a `tuple`."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cache


class Failure(Exception):
    """What ends a roll. Only a refusal has `words`."""

    def __init__(self, code, words=None):
        super().__init__(code, words)
        self.code, self.words = code, words


class NotGiven(Failure):
    """The failures that `given` and `otherwise` catch."""


@dataclass(frozen=True, order=True)
class Level:
    number: int
    names: dict = field(compare=False)  # The scale's names, by number.

    def __add__(self, steps):
        return replace(self, number=self.number + steps)

    __radd__ = __add__

    def __sub__(self, other):
        return self.number - other.number if isinstance(other, Level) else self + -other

    def __str__(self):
        nearest = min(max(self.number, min(self.names)), max(self.names))
        return self.names[nearest] + signed(self.number - nearest)


@dataclass(frozen=True, order=True)
class Distance:
    metres: Fraction
    unit: str = field(compare=False)
    unit_metres: Fraction = field(compare=False)

    def __add__(self, other):
        return replace(self, metres=self.metres + other.metres)

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __mul__(self, times):
        return replace(self, metres=self.metres * times)

    __rmul__ = __mul__

    def __abs__(self):
        return replace(self, metres=abs(self.metres))

    def __str__(self):
        return f"{show(self.metres / self.unit_metres)} {self.unit}"


@dataclass(frozen=True)
class Row:
    """Under an alias, or with a cell overridden, it is still the same row. An empty cell is None."""

    key: str
    name: str = field(compare=False)
    cells: dict = field(compare=False)

    def __str__(self):
        return self.name


@dataclass(frozen=True)
class Group:
    """Dice of one kind. `sides` is a number, "F" or "66"."""

    count: int
    sides: int | str
    explodes: bool = False
    sign: int = 1

    @property
    def faces(self):
        return (-1, 0, 1) if self.sides == "F" else tuple(range(1, self.sides + 1))

    def __str__(self):
        return f"{'+' if self.sign > 0 else '-'}{'' if self.count == 1 else self.count}d{self.sides}" + (
            "!" * self.explodes
        )


@dataclass(frozen=True)
class Dice:
    groups: tuple = ()
    bonus: int = 0

    def __add__(self, other):
        other = as_dice(other)
        return Dice(self.groups + other.groups, self.bonus + other.bonus)

    def __radd__(self, number):
        return as_dice(number) + self

    def __neg__(self):
        return Dice(tuple(replace(group, sign=-group.sign) for group in self.groups), -self.bonus)

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, number):
        return number + -self

    def __str__(self):
        if not self.groups:
            return show(self.bonus)
        return "".join(map(str, self.groups)).removeprefix("+") + signed(self.bonus)


@dataclass(frozen=True)
class Fallen:
    """A roll as it lies: the sign, the kind and the face of each die. A list has no bonus."""

    dice: tuple
    bonus: int | None = None

    @property
    def value(self):
        if self.bonus is None:
            return tuple(face for _, _, face in self.dice)
        return self.bonus + sum(sign * face for sign, _, face in self.dice)


def as_dice(value):
    return value if isinstance(value, Dice) else Dice((), value)


@cache
def read_dice(text):
    dice = Dice()
    for minus, count, sides, explodes, flat in re.findall(r"(-?)(?:(\d*)d(\d+|F|%)(!?)|(\d+))", text):
        if flat:
            part = int(flat)
        else:
            part = Dice(
                (Group(int(count or 1), {"F": "F", "%": 100, "66": "66"}.get(sides) or int(sides), bool(explodes)),)
            )
        dice = dice - part if minus else dice + part
    return dice


def is_list(value):
    return isinstance(value, tuple)


def is_number(value):
    return isinstance(value, int | Fraction) and not isinstance(value, bool)


def show(value):
    """A value as a request would give it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if is_list(value):
        return ", ".join(map(show, value))
    if isinstance(value, Fraction) and value.denominator > 1 and (value * 10_000).denominator == 1:
        return str(Decimal(value.numerator) / value.denominator)
    return str(value)


def say(value):
    """A value as it reads in text, where a distance with no short decimal is rounded, but not to a whole number."""
    if is_list(value):
        return ", ".join(map(say, value))
    if not isinstance(value, Distance) or "/" not in str(value):
        return show(value)
    for places in (1, 2, 3, 4):
        if (amount := round(Fraction(value.metres) / value.unit_metres, places)) % 1:
            break
    return f"about {show(amount)} {value.unit}"


def signed(number):
    return "" if number == 0 else "+" * (number > 0) + show(number)
