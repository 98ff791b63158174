"""Guesses what a house rule meant to change, when nothing has the name that it gives."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ruledsl.diagnostics import Correction
from ruledsl.values.spelling import is_slip
from ruledsl.values.text import fold, suggestion


class Target(NamedTuple):
    """`written` is how a house rule picks it. `name` is its name, or the words that a roll shows for it."""

    written: str
    name: str
    description: str = ""


def guess(typed: str, targets: Iterable[Target]) -> str:
    """A slip comes first, and then the shortest name whose own words and description have all the words typed."""
    targets = [each for each in targets if each.written != typed]
    fits = [each for each in targets if fold(each.name) == fold(typed)]
    fits = fits or [each for each in targets if is_slip(each.name, typed)]
    if not fits and len(words := _words(typed)) > 1:
        fits = [each for each in targets if words <= _words(f"{each.name} {each.description}")]
        fits.sort(key=lambda each: (-len(words & _words(each.name)), len(each.description)))
    if not fits:
        return suggestion(typed, sorted(each.name for each in targets if each.name == each.written))
    meant = fits[0].written
    shown = f"`{meant}`" if '"' in meant else f'"{meant}"'
    return Correction(f"did you mean {shown}?", typed, meant)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))
