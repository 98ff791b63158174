"""Looks for dice that show something, such as an error that only some rolls meet."""

from collections.abc import Iterator
from random import Random

from ruledsl.engine.sources import GivenDice
from ruledsl.limits import Limits
from ruledsl.values.dice import Group

_MOST_DICE = 300_000
# How the faces lean in a roll, as the odds of a die's lowest face, its highest, the face before again, and any face.
_LEANINGS = [
    (0, 0, 0, 1),
    (1, 1, 0, 4),
    (8, 0, 0, 1),
    (0, 8, 0, 1),
    (1, 1, 0, 0),
    (0, 0, 8, 1),
    (60, 0, 0, 1),
    (0, 60, 0, 1),
]


class Leaning(GivenDice):
    """Some given dice, and then made-up ones that lean to the extremes, where the rare rolls are."""

    __slots__ = ("_chance", "_last", "_leaning")

    def __init__(self, limits: Limits, start: tuple[str, ...], chance: Random) -> None:
        super().__init__(limits, start)
        self._chance = chance
        self._leaning = chance.choice(_LEANINGS)
        self._last = 0

    def face(self, group: Group) -> int:
        if self._used < len(self._faces):
            return super().face(group)
        any_face = self._chance.randint(group.lowest, group.highest)
        again = self._last if group.lowest <= self._last <= group.highest else any_face
        (self._last,) = self._chance.choices((group.lowest, group.highest, again, any_face), self._leaning)
        return self._last


def throws(limits: Limits, start: tuple[str, ...] = ()) -> Iterator[GivenDice]:
    """Sources to roll with, one after another and always the same, until about a second has gone."""
    chance, dice = Random(0), 0
    while dice < _MOST_DICE:
        yield (source := Leaning(limits, start, chance))
        thrown = sum(len(faces) for _, faces in source.thrown or ())
        if thrown <= len(start):  # Nothing was made up, so every try would be the same.
            return
        dice += 5 + thrown + (limits.roll_steps - source.steps >> 4)
