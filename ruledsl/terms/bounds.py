"""What is known of a value before anything is run. It lets the compiler leave out checks that could never fail."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import repeat
from math import ceil, floor, inf
from typing import NamedTuple

from ruledsl.values.dice import Dice
from ruledsl.values.types import Domain, NumberType, Value, item_type

End = int | float  # The only floats are the two infinities.
# More than any number that a request, a cell or an exploding die gives.
VAST = 10**70
_UNTOLD = 10**150


class Bounds(NamedTuple):
    """They may be wider than the truth, but never narrower. Those of dice hold for every total, and those of a list
    for every item. `whole` promises an `int`. A list has at least `shortest` items.
    """

    least: End = -inf
    most: End = inf
    whole: bool = False
    shortest: int = 0

    @property
    def item(self) -> "Bounds":
        return Bounds(self.least, self.most, self.whole)

    @property
    def is_count(self) -> bool:
        return self.whole and self.least >= 0

    @property
    def is_never_zero(self) -> bool:
        return self.least > 0 or self.most < 0

    def listed(self, shortest: int = 0) -> "Bounds":
        return Bounds(self.least, self.most, self.whole, shortest)


ANY = Bounds()
YES_OR_NO = Bounds(0, 1, True)
LENGTHS = Bounds(0, 10**9, True)  # Of any list, and so of a count of its items.
NO_VALUE = Bounds(inf, -inf, True, VAST)  # Of what always fails or is left out. It adds nothing to `either`.


def between(least: End, most: End, whole: bool) -> Bounds:
    """Very large ends count as infinite, since Python cannot add them to infinity."""
    return Bounds(least if abs(least) < _UNTOLD else -inf, most if abs(most) < _UNTOLD else inf, whole)


def either(options: Iterable[Bounds]) -> Bounds:
    least, most, whole, shortest = NO_VALUE
    for low, high, is_whole, items in options:
        least, most = low if low < least else least, high if high > most else most
        whole, shortest = whole and is_whole, items if items < shortest else shortest
    return Bounds(least, most, whole, shortest)


def total(parts: Iterable[Bounds], signs: Iterable[int]) -> Bounds:
    least: End = 0
    most: End = 0
    whole = True
    for part, sign in zip(parts, signs, strict=False):
        least += part.least if sign > 0 else -part.most
        most += part.most if sign > 0 else -part.least
        whole = whole and part.whole
    return between(least, most, whole)


def product(a: Bounds, b: Bounds) -> Bounds:
    corners = [x * y if x and y else 0 for x in (a.least, a.most) for y in (b.least, b.most)]
    return between(min(corners), max(corners), a.whole and b.whole)


def of_value(value: Value) -> Bounds:
    if isinstance(value, int | Fraction):
        return between(floor(value), ceil(value), isinstance(value, int))
    if type(value) is tuple:
        return either(map(of_value, value)).listed(len(value))
    if not isinstance(value, Dice):
        return NO_VALUE if value is None else ANY
    parts = [
        Bounds(-VAST if group.is_fudge else group.number, VAST, True)
        if group.explodes
        else Bounds(group.number * group.lowest, group.number * group.highest, True)
        for group in value.groups
    ]
    counted = [product(part, of_value(group.sign)) for part, group in zip(parts, value.groups, strict=True)]
    return total([of_value(value.bonus), *counted], repeat(1))


def of_domain(domain: Domain, is_typed: bool) -> Bounds:
    """Dice and levels are whole if someone typed them, but a formula can give them a fraction."""
    kind = item_type(domain.type)
    whole = kind.whole if isinstance(kind, NumberType) else is_typed and kind.kind in ("dice", "level")
    least = -VAST if domain.least is None else floor(domain.least)
    most = VAST if domain.most is None else ceil(domain.most)
    return YES_OR_NO if kind.kind == "yes/no" else between(least, most, whole)
