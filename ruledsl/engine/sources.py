"""The sources of dice: seeded, and thrown at the table. They also count the work of a roll."""

import re
from collections.abc import Iterable
from hashlib import blake2b
from itertools import product

from ruledsl.compiler.operations import SHORT_LIST
from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.recent import Recent
from ruledsl.values.dice import Dice, Group
from ruledsl.values.numbers import Number
from ruledsl.values.text import plain, quoted
from ruledsl.values.types import Value

Throw = tuple[Group, list[int]]

_SMALL = 1296  # A group with no more ways to fall than this is thrown with one draw.
_HANDFUL = 4
_RUNNING_LOW = 1 << 80
_PLENTY = _RUNNING_LOW * _SMALL
_whole_number = int.from_bytes
_FUDGE_FACES = {"+": 1, "+1": 1, "1": 1, "0": 0, "o": 0, "_": 0, "-": -1, "-1": -1}


class DiceSource:
    """What compiled functions call on. `thrown` collects the faces of every die, if it is a list."""

    __slots__ = ("limits", "passes", "steps", "thrown")

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.steps = limits.roll_steps
        self.passes = limits.passes
        self.thrown: list[Throw] | None = None

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise self.limits.exceeded("roll_steps")

    def begin_pass(self, steps: int) -> None:
        self.steps -= steps
        self.passes -= 1
        if self.steps < 0 or self.passes < 0:
            raise self.limits.exceeded("passes" if self.passes < 0 else "roll_steps")

    def charged(self, items: tuple[Value, ...]) -> tuple[Value, ...]:
        """A long list that is gone through."""
        self.spend(len(items))
        return items

    def faces(self, group: Group) -> list[int]:
        """One face for each physical die. An exploding die's further throws follow it."""
        raise NotImplementedError

    def roll(self, dice: Dice) -> Number:
        total = dice.bonus
        for group in dice.groups:
            faces = self.faces(group)
            self.spend(1 + len(faces))
            total += group.sign * sum(faces)
            if self.thrown is not None:
                self.thrown.append((group, faces))
        return total

    def pool(self, count: int, dice: Dice) -> tuple[Number, ...]:
        return tuple([self.roll(dice) for _ in range(count)])

    def faces_thrown(self) -> list[str]:
        """As they would be typed."""
        return [group.show_face(face) for group, faces in self.thrown or () for face in faces]


def _ways_to_fall(group: Group) -> list[tuple[int, ...]] | None:
    if group.explodes or group.number > 10 or group.sides**group.number > _SMALL:
        return None
    return list(product(range(group.lowest, group.highest + 1), repeat=group.number))


def _totals(dice: Dice) -> list[Number] | None:
    ways = _WAYS_TO_FALL[dice.groups[0]] if len(dice.groups) == 1 else None
    return [dice.bonus + dice.groups[0].sign * sum(faces) for faces in ways] if ways else None


def _handfuls(dice: Dice) -> list[tuple[Number, ...]]:
    """The totals of `_HANDFUL` throws, in the order in which one draw picks them just as so many draws would."""
    totals = _TOTALS[dice] or []
    return [each[::-1] for each in product(totals, repeat=_HANDFUL)] if len(totals) ** _HANDFUL <= _SMALL else []


_WAYS_TO_FALL, _TOTALS, _HANDFULS = Recent(_ways_to_fall), Recent(_totals), Recent(_handfuls)


class SeededDice(DiceSource):
    """Dice from BLAKE2 hashes of the seed. Unlike `random`, that is cheap to start and fixed for every Python."""

    __slots__ = ("_blocks", "_pool", "_seed")

    def __init__(self, limits: Limits, seed: int) -> None:
        self.limits = limits  # As `DiceSource` does, but without the call.
        self.steps = limits.roll_steps
        self.passes = limits.passes
        self.thrown = None
        self._seed = seed
        self._blocks = 1
        self._pool = _whole_number(blake2b(b"%d 1" % seed).digest())

    def _refilled(self) -> int:
        self._blocks += 1
        return _whole_number(blake2b(b"%d %d" % (self._seed, self._blocks)).digest())

    def faces(self, group: Group) -> list[int]:
        pool = self._pool
        if ways := _WAYS_TO_FALL[group]:
            self._pool, drawn = divmod(pool if pool >= _RUNNING_LOW else self._refilled(), len(ways))
            return [*ways[drawn]]
        left, sides, lowest, explodes, _ = group
        faces = []
        while left:
            pool, drawn = divmod(pool if pool >= _RUNNING_LOW else self._refilled(), sides)
            faces.append(lowest + drawn)
            if not explodes or drawn + 1 < sides:
                left -= 1
        self._pool = pool
        return faces

    def roll(self, dice: Dice) -> Number:
        totals = _TOTALS[dice]
        if not totals or self.thrown is not None:
            return super().roll(dice)
        self._pool, drawn = divmod(self._pool if self._pool >= _RUNNING_LOW else self._refilled(), len(totals))
        return totals[drawn]

    def pool(self, count: int, dice: Dice) -> tuple[Number, ...]:
        totals = _TOTALS[dice]
        if not totals or self.thrown is not None:
            return super().pool(count, dice)
        pool, ways, left = self._pool, len(totals), count
        thrown: list[Number] = []
        handfuls = _HANDFULS[dice] if count >= _HANDFUL else None
        while left:
            if handfuls and left >= _HANDFUL and pool >= _PLENTY:
                pool, drawn = divmod(pool, len(handfuls))
                thrown += handfuls[drawn]
                left -= _HANDFUL
            else:
                pool, drawn = divmod(pool if pool >= _RUNNING_LOW else self._refilled(), ways)
                thrown.append(totals[drawn])
                left -= 1
        self._pool = pool
        if count > SHORT_LIST:
            self.spend(count)
        return tuple(thrown)


def read_faces(dice: str | Iterable[object]) -> tuple[str, ...]:
    """Dice as typed: `+,0,0,-`, `3 5 1`, or a list."""
    if isinstance(dice, str):
        return tuple(re.findall(r"[^\s,;\[\]\"']+", plain(dice)))
    return tuple(plain(str(face)).strip() for face in dice)


class TooFewDice(RuleError):
    """`needed` is the dice to throw next, such as "3d6". If they are `pooled`, each counts alone and not in a total."""

    needed = ""
    pooled = False


class GivenDice(DiceSource):
    """Dice that were thrown at the table."""

    __slots__ = ("_faces", "_used")

    def __init__(self, limits: Limits, faces: tuple[str, ...]) -> None:
        super().__init__(limits)
        self.thrown = []
        self._faces = faces
        self._used = 0

    def face(self, group: Group) -> int:
        if self._used == len(self._faces):
            message = f"the dice that were given ran out after {self._used}, at a roll of {group}"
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

    def pool(self, count: int, dice: Dice) -> tuple[Number, ...]:
        start = self._used
        try:
            return super().pool(count, dice)
        except TooFewDice as error:
            group, *others = dice.groups
            if group.number == 1 and not (others or group.explodes):  # Such a pool can be thrown in one handful.
                error.needed, error.pooled = str(group._replace(number=count - (self._used - start))), True
            raise

    def finish(self) -> None:
        """To be called when the action has run."""
        if self._used < len(self._faces):
            rolled = ", ".join(str(group) for group, _ in (self.thrown or [])[:20]) or "nothing"
            message = f"this needed only {self._used} of the {len(self._faces)} dice given: it rolled {rolled}"
            raise RuleError("too-many-dice", message, hint=f"leave out the last {len(self._faces) - self._used}")
