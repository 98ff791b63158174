"""Two fights side by side, to see which ends first."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from ruledsl.api.distribution import percent
from ruledsl.api.fight import Fight, about_goals
from ruledsl.api.lengths import Lengths
from ruledsl.api.routine import Routine
from ruledsl.api.story import Story, told
from ruledsl.diagnostics import NotGiven, RuleError, printable
from ruledsl.engine.requests import Values
from ruledsl.odds.work import Budget
from ruledsl.values.numbers import show_fraction
from ruledsl.values.text import Names

Request = Mapping[str, object]

LEFT_OUT = "Left out: the sides do not affect each other. Wounds slow nobody, nobody moves, and both act at once."


def goals_of(until: str | Sequence[str], sides: int) -> tuple[str, ...]:
    """A goal for each side."""
    goals = (until,) if isinstance(until, str) else tuple(until)
    if len(goals) not in (1, sides) or not all(isinstance(goal, str) for goal in goals):
        wanted = "a duel takes one goal, or one for each side" if sides > 1 else "a fight takes one goal"
        raise RuleError("bad-value", wanted, hint='join tests into one, like "damage >= 12 or hits >= 3"')
    return goals * (sides // len(goals))


def names_of(sides: Sequence[Request]) -> tuple[str, str]:
    """Each side goes by its own inputs."""
    first, second = (" ".join(f"{key}={value}" for key, value in side.items() if value is not None) for side in sides)
    return (
        (first or "side 1", second or "side 2")
        if first != second
        else (f"1: {first}".strip(": "), f"2: {second}".strip(": "))
    )


def for_side(shared: Request, own: Request) -> dict[str, object]:
    """A side's own inputs replace those that both have, however they are spelled."""
    if not own:
        return dict(shared)
    taken = Names((str(key), True) for key in own)
    return {key: value for key, value in shared.items() if not taken.find(str(key))} | dict(own)


class Duel:
    """`sides` are the two `Fight`s, and `names` names them. The odds are worked out when they are first read.

    `first` has each side's chance of meeting its goal in an earlier round than the other, and `together` that of both
    in the same round. `rounds` is the length of the duel.
    """

    def __init__(
        self,
        routine: Routine,
        values: Sequence[Values],
        goals: Sequence[str],
        names: tuple[str, str],
        budget: Budget | None = None,
    ) -> None:
        self.action = routine.scope.name
        self.names = names
        self.about = about_goals(goals)
        self.sides: tuple[Fight, ...] = ()
        for name, own, goal in zip(names, values, goals, strict=True):
            try:
                self.sides += (Fight(routine, own, goal, budget),)
            except NotGiven as error:
                raise NotGiven(
                    error.code, error.message, error.span, error.hint, [*error.notes, f'this is for the side "{name}"']
                ) from None

    @cached_property
    def _race(self) -> tuple[dict[int, tuple[int, int, int]], int]:
        """The weights of `by_round`, and what they are out of."""
        ours, theirs = (side.rounds for side in self.sides)
        ours_left, theirs_left, weights = ours._total, theirs._total, {}
        for count in sorted({*ours._weights, *theirs._weights}):
            we, they = ours._weights.get(count, 0), theirs._weights.get(count, 0)
            ours_left, theirs_left = ours_left - we, theirs_left - they
            if any(wins := (we * theirs_left, they * ours_left, we * they)):
                weights[count] = wins
        return weights, ours._total * theirs._total

    def _chance(self, winner: int) -> Fraction:
        weights, total = self._race
        return Fraction(sum(each[winner] for each in weights.values()), total)

    def by_round(self) -> dict[int, list[Fraction]]:
        """For each round, the chances that it ends the duel for the first side, for the second, and for both."""
        weights, total = self._race
        return {count: [Fraction(weight, total) for weight in wins] for count, wins in weights.items()}

    @property
    def first(self) -> tuple[Fraction, Fraction]:
        return self._chance(0), self._chance(1)

    @property
    def together(self) -> Fraction:
        return self._chance(2)

    @cached_property
    def rounds(self) -> Lengths:
        weights, total = self._race
        cut_off = Fraction(sum(side.rounds.cut_off for side in self.sides))
        return Lengths({count: sum(wins) for count, wins in weights.items()}, total, cut_off)

    @property
    def never(self) -> Fraction:
        """The chance that neither side meets its goal."""
        return self.rounds.never

    @property
    def chances(self) -> dict[str, Fraction]:
        """Each way that it can end, in words."""
        firsts = {f"{name} first": chance for name, chance in zip(self.names, self.first, strict=True)}
        return firsts | {"both in the same round": self.together, "neither": self.never}

    def roll(self, seed: int | None = None) -> Story:
        """Roll one duel, with a new seed or with this one."""
        return told(
            [(name, side._questions, side._first) for name, side in zip(self.names, self.sides, strict=True)], seed
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "names": [*self.names],
            "first": [*map(show_fraction, self.first)],
            "together": show_fraction(self.together),
            "never": show_fraction(self.never),
            "rounds": self.rounds.to_json(),
            "sides": [side.to_json() for side in self.sides],
            "left_out": LEFT_OUT,
        }

    def __repr__(self) -> str:
        chances = [(words, chance) for words, chance in self.chances.items() if chance or words != "neither"]
        parts = [[f"{percent(chance):>6}  {words}" for words, chance in chances]]
        parts.append([f"Rounds in the duel: {self.rounds.summary()}", *self.rounds.table()])
        for name, side in zip(self.names, self.sides, strict=True):
            alone = f"{name}, alone, until {side.goal}: {side.rounds.summary()}"
            parts.append([alone, *(f"  {note}" for note in side.notes())])
        return "\n\n".join("\n".join(map(printable, lines)) for lines in (*parts, [LEFT_OUT]))
