"""Typed and pasted text: cleaning it, matching names in it, and suggesting the name that was meant."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from typing import Generic, TypeVar

from ruledsl.diagnostics import Correction, RuleError
from ruledsl.patterns import regex
from ruledsl.values.spelling import is_slip

T = TypeVar("T")

INVISIBLE = "\u200b\u2060\ufeff\u00ad\u200e\u200f\u202a\u202c"
LINE_BREAK = regex("\r\n|[\r\n\v\u2028\u2029]")  # Word and Pages have breaks of their own.
_PLAIN = str.maketrans(
    dict.fromkeys("“”„‟″", '"')
    | dict.fromkeys("‘’‚′", "'")
    | dict.fromkeys("−–‐‑‒", "-")
    | dict.fromkeys([*map(chr, range(0x2000, 0x200B)), *"\u00a0\u202f\u205f\u3000"], " ")
    | dict.fromkeys(INVISIBLE, "")
)
# Normalizing takes quadratic time on an endless run of accents, so it is done in pieces.
_ACCENTED = regex(r"[\x00-\x7f]?[^\x00-\x7f]{1,500}")
_PUNCTUATION_AWAY_FROM_DIGITS = regex(r"(?<!\d)[-_.,'\"&/()](?!\d)")
_SIGN_OUTSIDE_NUMBERS = regex(
    r"""[#*†‡™®%$?!:⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠ\[\]] | (?<=[^\d])[-.,/] | [-.,/](?!\d) | (?<!\d)['"()&] | ['"()&](?!\d)""", re.VERBOSE
)
_MOST_LISTED = 40
_MOST_COMPARED = 4000


def plain(text: str) -> str:
    """Undo what word processors do to quotes, dashes and spaces. NFC, because NFKC would turn 1½ into 11/2."""
    if text.isascii() and "\r" not in text and "\v" not in text:
        return text
    text = LINE_BREAK.sub("\n", text)
    return _ACCENTED.sub(lambda piece: unicodedata.normalize("NFC", piece[0].translate(_PLAIN)), text)


def line_ending(text: str) -> str:
    """The one that most of the text's lines have."""
    pairs = text.count("\r\n")
    counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)


def fold(name: str) -> str:
    """The form in which two spellings of one name are equal."""
    return _PUNCTUATION_AWAY_FROM_DIGITS.sub("", "".join(plain(name).casefold().replace("_", " ").split()))


def quoted(text: str) -> str:
    return f'"{text[:77]}..."' if len(text) > 80 else f'"{text}"'


def counted(number: int, noun: str) -> str:
    """Such as "1 cell" or "2 cells"."""
    return f"{number} {noun}{'s' * (number != 1)}"


def listing(words: Iterable[str]) -> str:
    """The words with commas between them, cut short if there are very many."""
    shown = list(islice(words, _MOST_LISTED + 1))
    return ", ".join(shown[:_MOST_LISTED]) + (", ..." if len(shown) > _MOST_LISTED else "")


def label(name: str) -> str:
    """A name as it reads at the start of a sentence: `close_range` is "Close range"."""
    return name[:1].upper() + name[1:].replace("_", " ")


def closest(word: str, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches  # Only a run that has already failed pays for this import.

    target, pairs = _outline(word[:80])
    outlines = [(*_outline(name[:80]), name) for name in islice(known, _MOST_COMPARED)]
    folded = {short: name for short, _, name in outlines}
    # difflib is slow, so it sees only the names that share the most pairs of letters with the word.
    likely = sorted(outlines, key=lambda each: len(each[1] ^ pairs))[:_MOST_LISTED]
    near = get_close_matches(target, [short for short, _, _ in likely], n=1, cutoff=0.7)
    if not near and len(target) > 2 and target.isalpha():  # One slip is a large part of a short word, as in "hti".
        near = [short for short in folded if is_slip(target, short)]
    near = near or [short for short in folded if target in short]
    return folded[near[0]] if near and len(target) > 1 else None


@lru_cache(_MOST_COMPARED + 1000)
def _outline(name: str) -> tuple[str, frozenset[str]]:
    folded = fold(name)
    return folded, frozenset(map(str.__add__, f" {folded}", f"{folded} "))


def suggestion(word: str, known: Iterable[str]) -> str:
    near = closest(word, known)
    return Correction(f"did you mean {quoted(near)}?", word, near) if near else ""


class Names(Generic[T]):
    """Finds a thing by its exact name, or else ignoring case, spacing and then signs, if only one thing fits."""

    def __init__(self, entries: Iterable[tuple[str, T]] = ()) -> None:
        self.exact: dict[str, T] = dict(entries)
        # The names by each looser spelling. Most are never asked for a loose match.
        self._loose: dict[Callable[[str], str], dict[str, list[str]]] = {}

    @property
    def things(self) -> list[T]:
        return [*self.exact.values()]

    def add(self, name: str, thing: T) -> None:
        if self._loose and name not in self.exact:
            for spell, names in self._loose.items():
                names.setdefault(spell(name), []).append(name)
        self.exact[name] = thing

    def find(self, name: str, ignoring_signs: bool = True) -> T | None:
        if name in self.exact:
            return self.exact[name]
        fits = self._spelled(fold, name) or (self._spelled(_without_signs, name) if ignoring_signs else [])
        if any(self.exact[fit] != self.exact[fits[0]] for fit in fits):
            raise _ambiguous(name, fits)
        return self.exact[fits[0]] if fits else None

    def starting_with(self, words: str, identity: Callable[[T], object]) -> str | None:
        """The name whose first words these are. Several names may fit only if their things have one `identity`."""
        if self.find(words) is not None or not (wanted := _without_signs(words)):
            return None
        fits = [
            name
            for name in self.exact
            if _without_signs(name).startswith(wanted)
            and any(_without_signs(name[: gap.start()]) == wanted for gap in re.finditer(r"[ (]", name[:200]))
        ]
        if len({identity(self.exact[fit]) for fit in fits}) > 1:
            raise _ambiguous(words, fits)
        return fits[0] if fits else None

    def _spelled(self, spell: Callable[[str], str], name: str) -> list[str]:
        if spell not in self._loose:
            names: dict[str, list[str]] = {}
            for each in self.exact:
                names.setdefault(spell(each), []).append(each)
            self._loose[spell] = names
        return self._loose[spell].get(spell(name), [])


def _without_signs(name: str) -> str:
    """`AK-47` is ak47 and `#Shots` is shots. A sign that is part of a number stays, so 7.62 is not 762."""
    folded = fold(name)
    return _SIGN_OUTSIDE_NUMBERS.sub("", folded) or folded


def _ambiguous(name: str, fits: list[str]) -> RuleError:
    message = f"{quoted(name)} could mean {' or '.join(map(quoted, fits[:8]))}"
    return RuleError("ambiguous-name", message, hint="write one of them exactly")
