"""The types of the language.

A value at run time is a bare Python object: a level and a distance are both just numbers. Its type, which the
checker knows, says how to read it from a request or a cell, how to show it, and how to hand it to a program.
"""

import re
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral
from typing import Any, NamedTuple

from ruledsl.diagnostics import NotGiven, RuleError
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.values.dice import read_dice
from ruledsl.values.numbers import (
    Number,
    bad_value,
    divide,
    is_plain_fraction,
    read_number,
    rounded,
    show_number,
    show_signed,
    simplest,
    split_numbers,
)
from ruledsl.values.text import Names, listing, plain, quoted, suggestion
from ruledsl.values.units import Distance, find_unit

Value = Any

_LARGEST_SAID_DENOMINATOR = 100


class Type:
    """The base class is the type of a formula that has a mistake, or that never gives a value: it fits anywhere."""

    kind = "anything"
    noun = "anything"

    @property
    def unit_size(self) -> Number:
        """The value that is shown as 1. For a distance that is its unit, in metres."""
        return 1

    def read(self, given: object, limits: Limits) -> Value:
        """The value for some typed text, or for a Python object."""
        return self.parse(plain(_as_text(given, limits)).strip(), limits)

    def parse(self, text: str, limits: Limits) -> Value:
        return text

    def whole_names(self, parts: list[str]) -> list[str]:
        """The items of a list that was cut at its commas, with any name like `Rifle, hunting` in one piece again."""
        return parts

    def completed(self, given: object) -> object:
        """What a request gives, with any name that it cuts short written out."""
        return given

    def show(self, value: Value) -> str:
        return str(value)

    def say(self, value: Value) -> str:
        """The value in a sentence. Unlike `show`, it need not read back exactly."""
        return self.show(value)

    def export(self, value: Value) -> Value:
        """The value as the Python API gives it out. `read` takes it back."""
        return self.show(value)

    def choices(self) -> tuple[str, ...]:
        """Every value by name, if they can be listed."""
        return ()

    def describe(self) -> str:
        """What to type for a value of this type."""
        return f"one of {listing(map(quoted, self.choices()))}" if self.choices() else self.noun

    def matches(self, other: "Type") -> bool:
        return "anything" in (self.kind, other.kind) or (self.kind, self.noun) == (other.kind, other.noun)


def _as_text(given: object, limits: Limits) -> str:
    if isinstance(given, str):
        limits.require("file_bytes", len(given))
        return given
    if isinstance(given, bool):
        return "yes" if given else "no"
    if isinstance(given, int | Fraction):
        limits.require("literal_digits", max(given.numerator.bit_length(), given.denominator.bit_length()) * 3 // 10)
        return str(given)
    if isinstance(given, float | Decimal):
        exact = Decimal(str(given))  # 0.1 means a tenth, not the nearest float.
        limits.require("literal_digits", abs(exact.adjusted()))
        return f"{exact:f}"
    if isinstance(given, Distance):
        return str(given)
    if isinstance(given, Integral):  # Such as NumPy's.
        return _as_text(int(given), limits)
    raise RuleError("bad-value", f"a {type(given).__name__} cannot be used here", hint="give text or a number")


class NumberType(Type):
    kind = "number"
    noun = "a number"

    def __init__(self, whole: bool = False) -> None:
        self.whole = whole

    def read(self, given: object, limits: Limits) -> Value:
        return given if type(given) is int and -1_000_000 < given < 1_000_000 else super().read(given, limits)

    def parse(self, text: str, limits: Limits) -> Value:
        number = read_number(text, limits)
        if self.whole and number.denominator != 1:
            raise bad_value(text, "a whole number")
        return number

    def show(self, value: Value) -> str:
        return show_number(value)

    def say(self, value: Value) -> str:
        text = self.show(value)
        is_unwieldy = "/" in text and value.denominator > _LARGEST_SAID_DENOMINATOR
        return f"about {self.show(rounded(value))}" if is_unwieldy else text

    def export(self, value: Value) -> Value:
        return value if type(value) is int else simplest(value)

    def describe(self) -> str:
        return "a whole number" if self.whole else "a number"


_YES_NO = dict.fromkeys(["yes", "y", "true", "on", "1", "x", "✓", "✔", "✅"], True) | dict.fromkeys(
    ["no", "n", "false", "off", "0", "✗", "✘", "❌"], False
)


class YesNoType(Type):
    kind = "yes/no"
    noun = "yes or no"

    def read(self, given: object, limits: Limits) -> Value:
        return given if type(given) is bool else super().read(given, limits)

    def parse(self, text: str, limits: Limits) -> Value:
        if text.lower() not in _YES_NO:
            raise bad_value(text, "yes or no")
        return _YES_NO[text.lower()]

    def show(self, value: Value) -> str:
        return "yes" if value else "no"

    def export(self, value: Value) -> Value:
        return bool(value)  # Odds may share their working with a count, and so hold 0 or 1.

    def choices(self) -> tuple[str, ...]:
        return ("no", "yes")

    def describe(self) -> str:
        return self.noun


class NamedType(Type):
    """A type whose values are picked by name."""

    names: Names[Value]

    def read(self, given: object, limits: Limits) -> Value:
        value = self.names.exact.get(given) if type(given) is str else None
        return super().read(given, limits) if value is None else value

    def choices(self) -> tuple[str, ...]:
        return tuple(self.names.exact)


class TextType(NamedType):
    """Any text, or, if there are `options`, only those."""

    kind = "text"
    noun = "text"

    def __init__(self, options: tuple[str, ...] = ()) -> None:
        self.names = Names((option, option) for option in options)

    def parse(self, text: str, limits: Limits) -> Value:
        limits.require("text_letters", len(text))
        choice = self.names.find(text) if self.names.exact else text
        if choice is None:
            hint = suggestion(text, self.choices())
            raise RuleError("unknown-choice", f"{quoted(text)} is not one of the choices", hint=hint).about(text)
        return choice


class Scale(NamedType):
    """Names for a run of whole numbers. A value is a level."""

    kind = "level"

    def __init__(self, name: str, first: int, levels: tuple[str, ...]) -> None:
        self.name = name
        self.noun = f"a level of {name}"
        self.first = first
        self.levels = levels
        self.names = Names((level, first + step) for step, level in enumerate(levels))

    def parse(self, text: str, limits: Limits) -> Value:
        name, *beyond = re.split(r"(?=[-+] ?[0-9])", text, maxsplit=1)
        level = self.names.find(name)
        if level is None:
            hint = suggestion(name, self.levels)
            raise RuleError("unknown-level", f"{quoted(text)} is not {self.noun}", hint=hint).about(text, self.name)
        return level + sum(WHOLE.parse(steps, limits) for steps in beyond)

    def show(self, value: Value) -> str:
        step = min(max(int(value - self.first), 0), len(self.levels) - 1)
        beyond = value - self.first - step
        return self.levels[step] + (show_signed(beyond) if beyond else "")


_DISTANCE = regex(r"(.*[0-9¼½¾⅐-⅞])(.*)", re.DOTALL)


class DistanceType(Type):
    """A distance shown in `unit`. A bare number is read in that unit only if the author named it (`declared`)."""

    kind = "distance"
    noun = "a distance"

    def __init__(self, units: Mapping[str, Number], unit: str, declared: bool = True) -> None:
        self.units = units
        self.unit = unit
        self.declared = declared

    @property
    def unit_size(self) -> Number:
        return self.units[self.unit]

    def read(self, given: object, limits: Limits) -> Value:
        if type(given) is int and self.declared and 0 <= given < 1_000_000:
            return given * self.unit_size
        return super().read(given, limits)

    def split(self, text: str, limits: Limits) -> Distance:
        found = _DISTANCE.match(text)
        if not found:
            raise bad_value(text, "a distance", f"write it like 15 {self.unit}")
        amount, word = read_number(found[1], limits), found[2].strip()
        if not word and not self.declared and amount:
            raise bad_value(text, "a distance", f"give its unit, like {text} {self.unit}")
        return Distance(amount, find_unit(word, self.units) if word else self.unit)

    def parse(self, text: str, limits: Limits) -> Value:
        amount, unit = self.split(text, limits)
        return simplest(amount * self.units[unit])

    def show(self, value: Value) -> str:
        return str(self.export(value))

    def say(self, value: Value) -> str:
        amount, unit = self.export(value)
        return f"about {Distance(rounded(amount), unit)}" if "/" in show_number(amount) else self.show(value)

    def export(self, value: Value) -> Value:
        return Distance(divide(value, self.unit_size), self.unit)

    def describe(self) -> str:
        return f"a distance in {self.unit}" if self.declared else f"a distance, like 15 {self.unit}"


class DiceType(Type):
    kind = "dice"
    noun = "dice"

    def parse(self, text: str, limits: Limits) -> Value:
        return read_dice(text, limits)

    def describe(self) -> str:
        return "dice, like 2d6+1"


class ListType(Type):
    kind = "list"

    def __init__(self, item: Type) -> None:
        self.item = item
        self.noun = "a list" if item.kind == "anything" else f"a list (each item {item.noun})"

    def read(self, given: object, limits: Limits) -> Value:
        if not isinstance(given, list | tuple) or isinstance(given, Distance):
            return super().read(given, limits)
        limits.require("passes", len(given))
        return tuple(self.item.read(item, limits) for item in given)

    def parse(self, text: str, limits: Limits) -> Value:
        return self.read(self.items(text), limits)

    def items(self, text: str) -> list[str]:
        """Commas stand between items. So do slashes between figures, unless they plainly make a fraction."""
        items = text[1:-1] if text.startswith("[") and text.endswith("]") else text
        if self.item.kind in ("number", "distance", "dice") and "/" in items and not self._has_fractions(items):
            return self.between_slashes(items)
        is_of_figures = self.item.kind in ("number", "distance")
        parts = split_numbers(items) if is_of_figures else self.item.whole_names(items.split(","))
        return [part.strip() for part in parts] if items.strip() else []

    def between_slashes(self, text: str) -> list[str]:
        """In `30/120 ft`, the one unit serves all the items."""
        parts = [part.strip() for part in text.split("/")]
        unit = _DISTANCE.match(parts[-1]) if self.item.kind == "distance" else None
        return [part + unit[2] if unit and part[-1:].isdigit() else part for part in parts]

    def _has_fractions(self, text: str) -> bool:
        if self.item.kind == "dice":
            return not all("d" in part for part in text.lower().split("/"))  # 1d6/2 is no list, but half a die.
        found = re.fullmatch(r"(?:[0-9]+ )?([0-9]+) ?/ ?([0-9]+)[^/0-9]*", text)
        return "," in text or (self.item is not WHOLE and found is not None and is_plain_fraction(*found.groups()))

    def completed(self, given: object) -> object:
        items = self.items(given) if isinstance(given, str) else given
        return list(map(self.item.completed, items)) if isinstance(items, list | tuple) else given

    def show(self, value: Value) -> str:
        return ", ".join(map(self.item.show, value))

    def say(self, value: Value) -> str:
        return ", ".join(map(self.item.say, value))

    def export(self, value: Value) -> Value:
        return tuple(map(self.item.export, value))

    def describe(self) -> str:
        return f"a list with commas between, each item {self.item.describe()}"

    def matches(self, other: Type) -> bool:
        return self.item.matches(other.item) if isinstance(other, ListType) else other.kind == "anything"


ANYTHING = Type()
NUMBER = NumberType()
WHOLE = NumberType(whole=True)
YES_NO = YesNoType()
TEXT = TextType()
DICE = DiceType()


def item_type(kind: Type) -> Type:
    """The type of a list's items, or the type itself if it is not a list."""
    return kind.item if isinstance(kind, ListType) else kind


class Domain(NamedTuple):
    """What an input or a column may hold: a type, and perhaps bounds. A list's bounds hold for each item."""

    type: Type
    least: Value = None
    most: Value = None

    def read(self, given: object, limits: Limits) -> Value:
        """The value that a request gives. There, and only there, the first words of a row's name are enough."""
        try:
            value = self.type.read(given, limits)
        except NotGiven:
            value = self.type.read(self.type.completed(given), limits)
        return value if self.least is None and self.most is None else self.checked(value)

    def checked(self, value: Value) -> Value:
        kind = item_type(self.type)
        for item in (value,) if kind is self.type else value:
            if self.least is not None and item < self.least:
                raise RuleError("out-of-range", f"{kind.say(item)} is less than {kind.say(self.least)}")
            if self.most is not None and item > self.most:
                raise RuleError("out-of-range", f"{kind.say(item)} is more than {kind.say(self.most)}")
            if type(item) is Fraction and item.denominator != 1 and isinstance(kind, NumberType) and kind.whole:
                raise bad_value(kind.show(item), "a whole number")
        return value

    def describe(self) -> str:
        bounds = [("at least", self.least), ("at most", self.most)]
        shown = [f"{word} {item_type(self.type).show(bound)}" for word, bound in bounds if bound is not None]
        return ", ".join([self.type.describe(), *shown])


def to_json(exported: Value) -> Any:
    """An exported value in JSON's terms. A fraction becomes text, so that it stays exact."""
    if isinstance(exported, Fraction | Distance):
        return str(exported)
    return [to_json(item) for item in exported] if isinstance(exported, tuple) else exported
