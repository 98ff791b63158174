"""How one line refers to what another works out."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from attrs import define, field

from ruledsl.engine.recording import Entry
from ruledsl.explain.trace import THROWS, shown, source, term_of
from ruledsl.wording.phrases import Grip, Phrase, filled

_LONGEST_LIST = 20


class Mention(NamedTuple):
    """One that `needs_line` is in a place where its working could not be written."""

    subject: Entry
    name: str
    needs_line: bool = False


@define
class Plan:
    """What earlier drafts of an explanation found out. `uses` counts the mentions of each subject.

    A roll that is `apart`, and a subject that is `closed`, has a line of its own, so that the dice stay in order. So
    has a name that is `decided` by dice which nothing else shows, such as the 0 hits of a miss.
    """

    curious: set[Entry] = field(factory=set)
    uses: Counter[Entry] = field(factory=Counter)
    closed: set[Entry] = field(factory=set)
    apart: set[Entry] = field(factory=set)
    decided: list[Mention] = field(factory=list)


class Figure(NamedTuple):
    """A value as a line gives it: its name before it, and where it came from after it."""

    name: str
    entry: Entry
    note: Phrase | None = None
    mentions: tuple[Hashable, ...] = ()

    def worded(self, value: str = "") -> Phrase:
        value = value or shown(self.entry)
        if term_of(self.entry).type.kind == "list" and self.name:
            is_in_view = self.mentions and isinstance(source(self.entry).what, THROWS)  # Its own line has the dice.
            value = "" if is_in_view or len(self.entry.value) > _LONGEST_LIST else f"({value})"
        return noted(Phrase(f"{self.name} {value}".strip(), Grip.TIGHT, self.mentions), self.note)


def noted(phrase: Phrase, note: Phrase | None) -> Phrase:
    return filled("{0} ({1})", phrase.held(Grip.SUM), note, grip=max(phrase.grip, Grip.SUM)) if note else phrase


def needing_lines(mentions: Iterable[Hashable]) -> tuple[Mention, ...]:
    """What to keep of a phrase that is not printed."""
    return tuple(each._replace(needs_line=True) for each in mentions if isinstance(each, Mention))


def set_apart(entry: Entry, name: str) -> Figure:
    """A part that gets a line of its own, under a name that is made up for it."""
    return Figure(name, entry, None, (Mention(entry, name, True),))
