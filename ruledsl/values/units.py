"""Units of distance.

Inside the engine a distance is a plain number of tenths of a millimetre. That makes every usual distance, metric or
not, an `int`, which is far quicker than a `Fraction`. The unit that it is shown in belongs to its type.
"""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from ruledsl.diagnostics import RuleError
from ruledsl.values.numbers import Number, show_number
from ruledsl.values.text import listing, quoted, suggestion

# Each is so many of another unit, or of the engine's own, so redefining `m` moves `km` with it.
BUILT_IN_UNITS: dict[str, tuple[Number, str | None]] = {
    "m": (10_000, None),
    "km": (1000, "m"),
    "ft": (3048, None),
    "yd": (3, "ft"),
    "inch": (Fraction(1, 12), "ft"),
}
_SPELLINGS = {
    **dict.fromkeys(["meter", "metre"], "m"),
    **dict.fromkeys(["kilometer", "kilometre"], "km"),
    **dict.fromkeys(["'", "foot", "feet"], "ft"),
    **dict.fromkeys(['"', "''", "in"], "inch"),
    "yard": "yd",
}


class Distance(NamedTuple):
    """A distance as the Python API gives it out."""

    amount: Number
    unit: str

    def __str__(self) -> str:
        return (
            f"{show_number(self.amount)} {self.unit if self.amount and -1 <= self.amount <= 1 else _plural(self.unit)}"
        )


@lru_cache(64)
def _plural(unit: str) -> str:
    """Only a word takes an ending: 3 hexes, but 3 km. `find_unit` reads it back."""
    if not re.fullmatch("(?=.*[aeiou])[a-z]{3,}", unit) or unit.endswith(("s", "feet", "foot")):
        return unit
    return unit + ("es" if unit.endswith(("x", "ch", "sh")) else "s")


def find_unit(word: str, units: Mapping[str, object]) -> str:
    """The name of the unit that a word such as `M`, `yards` or `'` means."""
    lower = word.lower().removesuffix(".")
    for stem in (word, lower, lower.removesuffix("s") if lower != "ms" else lower, lower.removesuffix("es")):
        for name in (stem, _SPELLINGS.get(stem, stem)):
            if name in units:
                return name
    notes = [f"the units are {listing(units)}; a ruleset adds one with a line like `unit hex = 2 m`"]
    raise RuleError("unknown-unit", f"{quoted(word)} is not a unit", None, suggestion(word, units), notes).about(word)
