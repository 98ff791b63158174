"""Typed and pasted text: cleaning it, matching names in it, and suggesting the name that was meant."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice
from typing import Generic, TypeVar

from ruledsl.diagnostics import RuleError

T = TypeVar("T")

INVISIBLE = "\u200b\u2060\ufeff\u00ad\u200e\u200f"
_PLAIN = str.maketrans(
    dict.fromkeys("“”„‟″", '"')
    | dict.fromkeys("‘’‚′", "'")
    | dict.fromkeys("−–‐‑‒", "-")
    | dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys(INVISIBLE, "")
    | {"\r": "\n"}
)
_PUNCTUATION_AWAY_FROM_DIGITS = re.compile(r"(?<!\d)[-_.,'\"&/()](?!\d)")
_MOST_LISTED = 40


def plain(text: str) -> str:
    """Undo what word processors do to quotes, dashes and spaces. NFC, because NFKC would turn 1½ into 11/2."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").translate(_PLAIN))


def fold(name: str) -> str:
    """The form in which two spellings of one name are equal."""
    return _PUNCTUATION_AWAY_FROM_DIGITS.sub("", "".join(plain(name).casefold().replace("_", " ").split()))


def quoted(text: str) -> str:
    return f'"{text[:77]}..."' if len(text) > 80 else f'"{text}"'


def listing(words: Iterable[str]) -> str:
    """The words with commas between them, cut short if there are very many."""
    shown = list(islice(words, _MOST_LISTED + 1))
    return ", ".join(shown[:_MOST_LISTED]) + (", ..." if len(shown) > _MOST_LISTED else "")


def label(name: str) -> str:
    """A name as it reads at the start of a sentence: `close_range` is "Close range"."""
    return name[:1].upper() + name[1:].replace("_", " ")


def closest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches  # Only a run that has already failed pays for this import.

    folded = {fold(name): name for name in islice(known, 2000)}
    target = fold(word)[:80]
    near = get_close_matches(target, folded, n=1, cutoff=0.7) or [name for name in folded if target in name]
    return folded[near[0]] if near and len(target) > 1 else None


def suggestion(word: str, known: Iterable[str]) -> str:
    near = closest(word, known)
    return f"did you mean {quoted(near)}?" if near else ""


class Names(Generic[T]):
    """Finds a thing by its exact name, or else ignoring case and spacing if only one thing fits."""

    def __init__(self, entries: Iterable[tuple[str, T]] = ()) -> None:
        self.exact: dict[str, T] = {}
        self._loose: dict[str, list[str]] = {}
        for name, thing in entries:
            self.add(name, thing)

    def add(self, name: str, thing: T) -> None:
        self.exact[name] = thing
        self._loose.setdefault(fold(name), []).append(name)

    def find(self, name: str) -> T | None:
        if name in self.exact:
            return self.exact[name]
        fits = self._loose.get(fold(name), [])
        if any(self.exact[fit] != self.exact[fits[0]] for fit in fits):
            message = f"{quoted(name)} could mean {' or '.join(map(quoted, fits))}"
            raise RuleError("ambiguous-name", message, hint="write one of them exactly")
        return self.exact[fits[0]] if fits else None
