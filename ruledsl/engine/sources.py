"""The sources of dice: seeded, thrown at the table, and exact odds. They also count the work of a run."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import blake2b
from itertools import product

from ruledsl.diagnostics import RuleError
from ruledsl.engine.frames import Value
from ruledsl.limits import Limits
from ruledsl.odds import dice as unknown_dice
from ruledsl.odds.graph import Place, Work
from ruledsl.values.dice import Dice, Group
from ruledsl.values.numbers import Number
from ruledsl.values.text import plain, quoted

Throw = tuple[Group, list[int]]
CountTo = Callable[[Value, Dice], tuple[int, ...]]

_SMALL = 1296  # A group with no more ways to fall than this is thrown with one draw.
_RUNNING_LOW = 1 << 80
_FUDGE_FACES = {"+": 1, "+1": 1, "1": 1, "0": 0, "o": 0, "_": 0, "-": -1, "-1": -1}


class Source:
    """`thrown` collects the faces of every die, if it is a list. `work` is set only for exact odds."""

    __slots__ = ("limits", "passes", "record", "steps", "thrown")
    work: Work | None = None

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.steps = limits.roll_steps
        self.passes = limits.passes
        self.thrown: list[Throw] | None = None
        self.record: Value = None

    def spend(self, steps: int, passes: int = 0) -> None:
        self.steps -= steps
        self.passes -= passes
        if self.steps < 0 or self.passes < 0:
            raise self.limits.exceeded("passes" if self.passes < 0 else "roll_steps")

    def face(self, group: Group) -> int:
        raise NotImplementedError

    def faces(self, group: Group) -> list[int]:
        """One face for each physical die. An exploding die's further throws follow it."""
        faces, again = [], group.highest if group.explodes else None
        for _ in range(group.number):
            faces.append(self.face(group))
            while faces[-1] == again:
                faces.append(self.face(group))
        return faces

    def roll(self, dice: Value, place: Place) -> Value:
        total = dice.bonus
        for group in dice.groups:
            faces = self.faces(group)
            self.spend(1 + len(faces))
            total += group.sign * sum(faces)
            if self.thrown is not None:
                self.thrown.append((group, faces))
        return total

    def rolls(self, count_to: CountTo, count: Value, dice: Value, place: Place, summed: bool) -> Value:
        totals = [self.roll(dice, place) for _ in count_to(count, dice)]
        return sum(totals) if summed else tuple(totals)

    def finish(self) -> None:
        """Called when the action has run."""


@lru_cache(256)
def _ways_to_fall(group: Group) -> list[tuple[int, ...]] | None:
    if group.explodes or group.number > 10 or group.sides**group.number > _SMALL:
        return None
    return list(product(range(group.lowest, group.highest + 1), repeat=group.number))


@lru_cache(256)
def _totals(dice: Dice) -> list[Number] | None:
    ways = _ways_to_fall(dice.groups[0]) if len(dice.groups) == 1 else None
    return [dice.bonus + dice.groups[0].sign * sum(faces) for faces in ways] if ways else None


class Seeded(Source):
    """Dice from BLAKE2 hashes of the seed. Unlike `random`, that is cheap to start and fixed for every Python."""

    __slots__ = ("_blocks", "_pool", "_seed")

    def __init__(self, limits: Limits, seed: int) -> None:
        self.limits = limits  # As `Source` does, but without the call.
        self.steps, self.passes = limits.roll_steps, limits.passes
        self.thrown = None
        self._seed = seed
        self._blocks = self._pool = 0

    def _draw(self, ways: int) -> int:
        if self._pool < _RUNNING_LOW:
            self._blocks += 1
            self._pool = int.from_bytes(blake2b(b"%d %d" % (self._seed, self._blocks)).digest())
        self._pool, drawn = divmod(self._pool, ways)
        return drawn

    def face(self, group: Group) -> int:
        return group.lowest + self._draw(group.sides)

    def faces(self, group: Group) -> list[int]:
        ways = _ways_to_fall(group)
        return list(ways[self._draw(len(ways))]) if ways else super().faces(group)

    def roll(self, dice: Value, place: Place) -> Value:
        totals = _totals(dice)
        return totals[self._draw(len(totals))] if totals and self.thrown is None else super().roll(dice, place)

    def rolls(self, count_to: CountTo, count: Value, dice: Value, place: Place, summed: bool) -> Value:
        totals = _totals(dice)
        if not totals or self.thrown is not None:
            return super().rolls(count_to, count, dice, place, summed)
        draw, ways = self._draw, len(totals)
        thrown = [totals[draw(ways)] for _ in count_to(count, dice)]
        return sum(thrown) if summed else tuple(thrown)


def read_faces(dice: str | Iterable[object]) -> tuple[str, ...]:
    """Dice as typed: `+,0,0,-`, `3 5 1`, or a list."""
    if isinstance(dice, str):
        return tuple(re.findall(r"[^\s,;\[\]\"']+", plain(dice)))
    return tuple(plain(str(face)).strip() for face in dice)


class TooFewDice(RuleError):
    """`needed` is the dice to throw next, such as "3d6". If they are `pooled`, each counts alone and not in a total."""

    needed = ""
    pooled = False


class Given(Source):
    """Dice that were thrown at the table."""

    __slots__ = ("_faces", "_used")

    def __init__(self, limits: Limits, faces: tuple[str, ...]) -> None:
        super().__init__(limits)
        self._faces = faces
        self._used = 0

    def face(self, group: Group) -> int:
        if self._used == len(self._faces):
            message = f"the {len(self._faces)} dice that were given ran out at a roll of {group}"
            raise TooFewDice("too-few-dice", message, hint="give one value for each die, in the order they are rolled")
        text = self._faces[self._used]
        self._used += 1
        face = _FUDGE_FACES.get(text) if group.is_fudge else int(text) if re.fullmatch("[0-9]{1,9}", text) else None
        if face == 0 and group.sides in (10, 100):
            face = group.sides  # Such dice are marked 0 or 00 for their highest face.
        if face is None or not group.lowest <= face <= group.highest:
            faces = "+, 0 or -" if group.is_fudge else f"1 to {group.sides}"
            message = f"die {self._used} is {quoted(text)}, which cannot come up in a roll of {group}"
            raise RuleError("impossible-die", message, hint=f"each of these dice shows {faces}")
        return face

    def faces(self, group: Group) -> list[int]:
        faces: list[int] = []
        left = group.number
        try:
            while left:
                faces.append(self.face(group))
                left -= not (group.explodes and faces[-1] == group.highest)
        except TooFewDice as error:
            error.needed = str(group._replace(number=left))
            raise
        return faces

    def rolls(self, count_to: CountTo, count: Value, dice: Value, place: Place, summed: bool) -> Value:
        start = self._used
        try:
            return super().rolls(count_to, count, dice, place, summed)
        except TooFewDice as error:
            group, *others = dice.groups
            if group.number == 1 and not (others or group.explodes):  # Such a pool can be thrown in one handful.
                error.needed, error.pooled = str(group._replace(number=count - (self._used - start))), True
            raise

    def finish(self) -> None:
        if self._used < len(self._faces):
            rolled = ", ".join(str(group) for group, _ in (self.thrown or [])[:20]) or "nothing"
            message = f"{len(self._faces)} dice were given, but only {self._used} were needed: this rolled {rolled}"
            raise RuleError("too-many-dice", message, hint=f"leave out the last {len(self._faces) - self._used}")


class Exact(Source):
    __slots__ = ("work",)
    work: Work

    def __init__(self, work: Work) -> None:
        super().__init__(work.limits)
        self.work = work

    def spend(self, steps: int, passes: int = 0) -> None:
        self.steps -= steps  # Only counted, since the work has the budget.
        self.passes -= passes
        if self.passes < 0:
            raise self.limits.exceeded("passes")
        self.work.spend(steps)

    def roll(self, dice: Value, place: Place) -> Value:
        return unknown_dice.roll(self.work, dice, place)

    def rolls(self, count_to: CountTo, count: Value, dice: Value, place: Place, summed: bool) -> Value:
        return (unknown_dice.sum_of_rolls if summed else unknown_dice.rolls)(self.work, count_to, count, dice, place)
