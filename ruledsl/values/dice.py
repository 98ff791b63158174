"""Dice as values, such as `1d6+1d8+2`. Nothing here throws them."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.values.numbers import Number, bad_value, read_number, show_number, show_signed, simplest

_TERM = regex(r"([-+]?)(?:([0-9]*)d([0-9]+|f|%)(!?)|([0-9]+))(?=[-+]|$)")
_DIGIT_DICE = ("66", "666")  # A d6 for each digit. A die that really has 66 sides is d066.


class Group(NamedTuple):
    """Some dice of one kind. A die shows `lowest`, or one of the whole numbers above it.

    In a total, each face is multiplied by `sign`: -1 for dice that are taken away, and 10 for the tens of a d66.
    """

    number: int
    sides: int
    lowest: int = 1
    explodes: bool = False
    sign: int = 1

    @property
    def highest(self) -> int:
        return self.lowest + self.sides - 1

    @property
    def is_fudge(self) -> bool:
        return self.lowest == -1

    def show_face(self, face: int) -> str:
        return "-0+"[face + 1] if self.is_fudge else str(face)

    def __str__(self) -> str:
        number = "" if self.number == 1 else self.number
        sides = "F" if self.is_fudge else f"0{self.sides}" if str(self.sides) in _DIGIT_DICE else self.sides
        return f"{number}d{sides}{'!' if self.explodes else ''}"


class Dice(NamedTuple):
    groups: tuple[Group, ...]
    bonus: Number = 0

    def plus(self, other: "Dice") -> "Dice":
        return Dice(self.groups + other.groups, simplest(self.bonus + other.bonus))

    def negated(self) -> "Dice":
        return Dice(tuple(group._replace(sign=-group.sign) for group in self.groups), -self.bonus)

    def repeated(self, times: int) -> "Dice":
        if times < 0:
            raise RuleError("bad-dice", f"there cannot be {times} dice", hint="use max(0, ...) to stop at none")
        return Dice(tuple(group._replace(number=group.number * times) for group in self.groups), self.bonus * times)

    def _as_written(self) -> list[tuple[Group, ...]]:
        """Each group by itself, but for the digits of a d66, which stay together."""
        ends = [end for end, group in enumerate(self.groups, 1) if abs(group.sign) == 1]
        return [self.groups[start:end] for start, end in pairwise([0, *ends])]

    def with_more(self, more: int) -> "Dice":
        """More dice of the first kind, or fewer."""
        if not self.groups:
            raise RuleError("bad-dice", f"{self} has no dice to add to", hint="write it with 0 dice, like 0d6+1")
        first = self._as_written()[0]
        if (number := first[0].number + more) < 0:
            raise RuleError("bad-dice", f"{self} has no {-more} dice to take away", hint="take away fewer")
        return Dice((*(group._replace(number=number) for group in first), *self.groups[len(first) :]), self.bonus)

    def kinds(self) -> list[Group]:
        """The groups, with neighbours of one kind put together: d6+d6+d8 has 2d6 and d8."""
        alike = groupby(self.groups, lambda group: group._replace(number=0))
        return [kind._replace(number=sum(group.number for group in groups)) for kind, groups in alike]

    def exploding(self) -> "Dice":
        return Dice(tuple(group._replace(explodes=True) for group in self.groups), self.bonus)

    def most(self) -> Number:
        if any(group.explodes and group.sign > 0 for group in self.groups):
            raise RuleError("bad-dice", f"{self} has no greatest total, because it explodes")
        ends = (
            group.number * group.sign * (group.highest if group.sign > 0 else group.lowest) for group in self.groups
        )
        return self.bonus + sum(ends)

    def least(self) -> Number:
        return -self.negated().most()

    def checked(self, limits: Limits) -> "Dice":
        count = 0
        for number, sides, _, explodes, sign in self.groups:
            count += number or 1
            if sides > limits.sides:
                raise limits.exceeded("sides")
            if sides < 1:
                raise RuleError("bad-dice", f"a die cannot have {sides} sides", hint="it needs at least 1")
            if explodes and abs(sign) > 1:
                raise RuleError("bad-dice", "dice that are read as digits cannot explode", hint="use plain dice")
            if explodes and sides == 1:
                group = Group(number, sides, explodes=True)
                raise RuleError("bad-dice", f"{group} always explodes, so it never ends", hint="give it more sides")
        if count > limits.dice:
            raise limits.exceeded("dice")
        return self

    def __str__(self) -> str:
        if not self.groups:
            return show_number(self.bonus)
        groups = "".join(
            f"{'+' if last.sign > 0 else '-'}{last}{'6' * len(digits)}" for *digits, last in self._as_written()
        )
        return groups.removeprefix("+") + (show_signed(self.bonus) if self.bonus else "")


def read_dice(text: str, limits: Limits) -> Dice:
    """Read `d6`, `2D6+1`, `4dF`, `d%`, `d8!`, `d66`, `1d6+1d8` or a plain whole number."""
    if len(text) > limits.dice:
        limits.require("dice", sum(map(text.count, "+-—")))
    compact = re.sub(r" ?([-+d]) ?", r"\1", " ".join(text.lower().replace("—", "-").split()))
    groups: list[Group] = []
    bonus: Number = 0
    position = 0
    while position < len(compact) or not position:
        term = _TERM.match(compact, position)
        if not term:
            sided = re.sub(r"(?<=[0-9][dD])(?![\w%]| [0-9])", "6", text[:80])
            hint = "write dice like d6, 2d6+1, 4dF or d8!" if sided == text[:80] else f"give their sides, like {sided}"
            raise bad_value(text, "dice", hint)
        minus, count, sides, explodes, flat = term.groups()
        sign = -1 if minus == "-" else 1
        if flat:
            bonus += sign * read_number(flat, limits)
        elif sides in _DIGIT_DICE:
            number = int(read_number(count or "1", limits))
            groups += [Group(number, 6, 1, bool(explodes), sign * 10**place) for place in reversed(range(len(sides)))]
        else:
            faces = {"f": 3, "%": 100}.get(sides) or int(read_number(sides, limits))
            number = int(read_number(count or "1", limits))
            groups.append(Group(number, faces, -1 if sides == "f" else 1, bool(explodes), sign))
        position = term.end()
    return Dice(tuple(groups), bonus).checked(limits)
