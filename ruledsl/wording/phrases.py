"""Pieces of a sentence, which know when they need brackets inside a longer one."""

import re
from collections.abc import Hashable, Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from ruledsl.patterns import regex

_BLANK = regex(r"\{(\d+)\}")


class Grip(IntEnum):
    """How tightly a phrase holds together. `WORDS` is for the likes of "the lower of a and b"."""

    CLAUSES = 0
    OR = 1
    AND = 2
    TEST = 3
    WORDS = 4
    SUM = 5
    PRODUCT = 6
    TIGHT = 7


class Phrase(NamedTuple):
    """`mentions` are whatever its maker wants to find again, such as the rolls in it. They stay in reading order."""

    text: str
    grip: Grip = Grip.TIGHT
    mentions: tuple[Hashable, ...] = ()

    def held(self, grip: Grip) -> "Phrase":
        """In brackets, if it is looser than this."""
        return self if self.grip >= grip else Phrase(f"({self.text})", Grip.TIGHT, self.mentions)


def filled(template: str, *parts: Phrase | str, grip: Grip = Grip.TIGHT) -> Phrase:
    """Put parts in the blanks `{0}`, `{1}` and so on. A ruleset's own words go in as parts, never as the template."""
    phrases = [Phrase(part) if isinstance(part, str) else part for part in parts]
    mentions = [each for place in _BLANK.findall(template) for each in phrases[int(place)].mentions]
    return Phrase(_BLANK.sub(lambda blank: phrases[int(blank[1])].text, template), grip, tuple(mentions))


def strung(parts: Iterable[Phrase], between: str, grip: Grip) -> Phrase:
    """One after another. A single part stays as it is."""
    first, *others = phrases = [*parts]
    mentions = tuple(each for part in phrases for each in part.mentions)
    return Phrase(between.join(part.text for part in phrases), grip, mentions) if others else first


def listed(parts: Sequence[Phrase], last: str) -> Phrase:
    """Such as "a, b and c"."""
    if len(parts) < 2:
        return parts[0] if parts else Phrase("none")
    held = [part.held(Grip.SUM) for part in parts]
    return filled("{0} {1} {2}", strung(held[:-1], ", ", Grip.WORDS), last, held[-1], grip=Grip.WORDS)


def joined(words: Sequence[str], last: str) -> str:
    """The same for plain words."""
    return listed([*map(Phrase, words)], last).text if words else ""


def spaced(name: str) -> str:
    return " ".join(name.replace("_", " ").split())


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def plural(noun: str) -> str:
    if noun.rpartition(" ")[2] == "die":
        return f"{noun[:-1]}ce"
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("ss", "x", "ch", "sh")) else "" if noun.endswith("s") else "s")


def singular(nouns: str) -> str:
    """Only a plain "s" is taken off, so "bonus" and "pass" stay as they are."""
    return re.sub("(?<=[a-z]{2}[^sui])(?<!ie)(?<!se)s$", "", nouns)


def unstuttered(text: str) -> str:
    """For a limit with a name such as `least_roll`."""
    return text.replace("at least least", "no less than least").replace("at most most", "no more than most")
