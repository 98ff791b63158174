"""Dice as values, such as `1d6+1d8+2`. Nothing here throws them."""

import re
from typing import NamedTuple

from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.values.numbers import Number, bad_value, read_number, show_number, show_signed, simplest

_TERM = re.compile(r"([-+]?)(?:([0-9]*)d([0-9]+|f|%)(!?)|([0-9]+))(?=[-+]|$)")


class Group(NamedTuple):
    """Some dice of one kind. A die shows `lowest`, or one of the whole numbers above it."""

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
        return f"{number}d{'F' if self.is_fudge else self.sides}{'!' if self.explodes else ''}"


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

    def exploding(self) -> "Dice":
        return Dice(tuple(group._replace(explodes=True) for group in self.groups), self.bonus)

    def most(self) -> Number:
        if any(group.explodes and group.sign > 0 for group in self.groups):
            raise RuleError("bad-dice", f"{self} has no greatest total, because it explodes")
        ends = (group.number * (group.highest if group.sign > 0 else -group.lowest) for group in self.groups)
        return self.bonus + sum(ends)

    def least(self) -> Number:
        return -self.negated().most()

    def checked(self, limits: Limits) -> "Dice":
        limits.require("dice", sum(group.number or 1 for group in self.groups))
        for group in self.groups:
            limits.require("sides", group.sides)
            if group.sides < 1:
                raise RuleError("bad-dice", f"a die cannot have {group.sides} sides", hint="it needs at least 1")
            if group.explodes and group.sides == 1:
                raise RuleError("bad-dice", f"{group} always explodes, so it never ends", hint="give it more sides")
        return self

    def __str__(self) -> str:
        if not self.groups:
            return show_number(self.bonus)
        groups = "".join(f"{'+' if group.sign > 0 else '-'}{group}" for group in self.groups)
        return groups.removeprefix("+") + (show_signed(self.bonus) if self.bonus else "")


def read_dice(text: str, limits: Limits) -> Dice:
    """Read `d6`, `2D6+1`, `4dF`, `d%`, `d8!`, `1d6+1d8` or a plain whole number."""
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
        else:
            faces = {"f": 3, "%": 100}.get(sides) or int(read_number(sides, limits))
            number = int(read_number(count or "1", limits))
            groups.append(Group(number, faces, -1 if sides == "f" else 1, bool(explodes), sign))
        position = term.end()
    return Dice(tuple(groups), bonus).checked(limits)
