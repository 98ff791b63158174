"""Exact numbers: whole ones are `int`, the rest `Fraction`. There are no floats."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from math import gcd

from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.values.text import quoted

Number = int | Fraction

_NUMBER = regex(
    r"""(?P<sign>[-+—]?)\s*
    (?: (?P<decimal>[0-9]*\.[0-9]+|[0-9]+|[1-9][0-9]{0,2}(?:\ [0-9]{3})+)(?:[eE](?P<exponent>[-+]?[0-9]+))?
      | (?P<whole>[0-9]*)\s*(?P<glyph>[¼½¾⅐-⅞])
      | (?:(?P<mixed>[0-9]+)\s+)?(?P<over>[0-9]+)\s*[/⁄]\s*(?P<under>0*[1-9][0-9]*) )""",
    re.VERBOSE,
)
_COMMA_IN_NUMBER = regex(r"[-+]?[0-9]+(,[0-9]+)+")
# Where commas stand between items, these could as well be one number: 1,500 or 20,000, but not 20,100.
_THOUSANDS = regex(r"(?<![0-9.,])(?:[1-9],[0-9]{3}|[0-9]{1,3},0[0-9]{2})(?![0-9])|[0-9],000")


def simplest(number: Number) -> Number:
    return number.numerator if number.denominator == 1 else number


def divide(top: Number, bottom: Number) -> Number:
    if not bottom:
        raise RuleError("division-by-zero", "this divides by zero", hint="use `if` to say what happens at 0")
    whole, rest = divmod(top, bottom)
    return Fraction(top, bottom) if rest else whole


def whole(number: Number, what: str) -> int:
    if number.denominator != 1:
        message = f"{what} must be a whole number, but it is {show_number(number)}"
        raise RuleError("not-whole", message, hint="use round, round_up or round_down")
    return number.numerator


def how_many(count: Number) -> int:
    if count < 0:
        raise RuleError("bad-value", f"a count cannot be {show_number(count)}", hint="use max(0, ...) to stop at none")
    return count if type(count) is int else whole(count, "a count")


def bounded(limits: Limits, number: Number) -> Number:
    """A number that was worked out, in its simplest form, if it is within the limit on digits."""
    if type(number) is int:
        size = abs(number)
    elif type(number) is Fraction:
        size, number = max(abs(number.numerator), number.denominator), simplest(number)
    else:
        return number  # A stand-in from the search for breakpoints.
    if size.bit_length() > 3 * limits.value_digits and size >= 10**limits.value_digits:
        raise limits.exceeded("value_digits")
    return number


def read_number(text: str, limits: Limits) -> Number:
    """Read `3`, `+3`, `2.5`, `7/3`, `1 1/2` or `1½`, and a spreadsheet's `1 500` or `1.5E+03`."""
    if len(text) > limits.literal_digits:
        limits.require("literal_digits", sum(map(str.isdigit, text)))
    if text.isascii() and text.isdigit():
        return int(text)
    found = _NUMBER.fullmatch(" ".join(text.split()))
    if not found:
        raise comma_in_number(text) if _COMMA_IN_NUMBER.fullmatch(text) else bad_value(text, "a number")
    if found["decimal"]:
        exponent = int(found["exponent"] or 0)
        limits.require("literal_digits", abs(exponent))
        size = Fraction(found["decimal"].replace(" ", "")) * Fraction(10) ** exponent
    elif found["glyph"]:
        size = int(found["whole"] or 0) + Fraction(unicodedata.numeric(found["glyph"])).limit_denominator(10)
    else:
        size = int(found["mixed"] or 0) + Fraction(int(found["over"]), int(found["under"]))
    return simplest(-size if found["sign"] in ("-", "—") else size)


def is_plain_fraction(top: str, bottom: str) -> bool:
    """Whether a slash between two whole numbers makes a fraction, as in 1/10 and 7/3, but not 4/8 or 30/120."""
    is_small = len(top) == len(bottom) == 1 and gcd(int(top), int(bottom)) == 1
    return bottom.strip("0") != "" and bottom != "1" and (top == "1" or is_small)


def comma_in_number(text: str, hint: str = "") -> RuleError:
    ways = [text.replace(",", ""), text.replace(",", ".", 1)]
    hint = hint or (
        f"write {ways[1]}" if text.lstrip("+-")[:2] == "0," else f"write {' or '.join(ways)}, whichever you mean"
    )
    return RuleError("ambiguous-number", f"the comma in {quoted(text)} could mean two things", hint=hint)


def split_numbers(text: str) -> list[str]:
    """Cut a list of numbers at its commas."""
    if found := _THOUSANDS.search(text):
        hint = f"write {found[0].replace(',', '')} for one number, or {found[0].replace(',', ', ')} for two"
        raise comma_in_number(found[0], hint)
    return text.split(",")


def with_decimal_point(text: str, is_list: bool) -> str:
    """The numbers of a cell in a file that has decimal commas, as the language writes them."""
    if found := re.search(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:\.[0-9]{3}|,[0-9]{2}0)(?![0-9])", text):
        ways = re.sub("[.,]", "", found[0]), found[0].replace(".", ",").rstrip("0").rstrip(",")
        message = f"{quoted(found[0])} could mean two things in a file with semicolons"
        raise RuleError("ambiguous-number", message, hint=f"write {ways[0]} or {ways[1]}, whichever you mean")
    if is_list and ", " not in text and (found := re.search("[0-9]{1,30},[0-9]{1,30}", text)):
        hint = f"write {found[0].replace(',', '.')} for one number, or {found[0].replace(',', ', ')} for two"
        raise comma_in_number(found[0], hint)
    return re.sub("(?<=[0-9]),(?=[0-9])", ".", text)


def bad_value(value: object, wanted: str, hint: str = "") -> RuleError:
    return RuleError("bad-value", f"{quoted(str(value))} is not {wanted}", hint=hint)


def show_number(number: Number) -> str:
    """Write a number so that it reads back exactly: as a short decimal if it has one, else as a fraction."""
    if number.denominator == 1 or 10_000 % number.denominator:
        return str(number + 0)  # Odds may share their working with a yes/no, and so hold True for 1.
    units, rest = divmod(abs(number.numerator) * 10_000 // number.denominator, 10_000)
    return f"{'-' if number < 0 else ''}{units}.{rest:04}".rstrip("0")


def rounded(number: Number) -> Number:
    """To one decimal place, or as many more as keep it from looking whole: 20.004 is past a limit of 20."""
    near = (round(Fraction(number), places) for places in range(1, 5))
    return next((each for each in near if each.denominator != 1), round(number))


def show_signed(number: Number) -> str:
    return ("+" if number >= 0 else "") + show_number(number)


def show_fraction(number: Number) -> str:
    """`str(number)`, but also past Python's 4,300-digit limit on printing, which exact chances can pass."""
    top = f"{Decimal(number.numerator):f}"
    return top if number.denominator == 1 else f"{top}/{Decimal(number.denominator):f}"
