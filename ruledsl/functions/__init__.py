"""The operators and built-in functions. Each has one entry, with its signature, value, odds rule, wording and help."""

from ruledsl.functions import dice, lists, numbers, special
from ruledsl.functions.entries import BuiltIn

BUILT_INS: dict[str, BuiltIn] = {
    entry.name: entry for entry in (*dice.ENTRIES, *numbers.ENTRIES, *lists.ENTRIES, *special.ENTRIES)
}
