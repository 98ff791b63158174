"""An action that is repeated until a goal is met."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from ruledsl.api.distribution import percent
from ruledsl.api.lengths import Lengths
from ruledsl.api.lost import Lost, lost_rounds
from ruledsl.api.routine import Routine
from ruledsl.api.story import Story, told
from ruledsl.diagnostics import printable
from ruledsl.engine.requests import Values
from ruledsl.odds.rounds.courses import course
from ruledsl.odds.rounds.fights import Length, length
from ruledsl.odds.rounds.outlooks import Outlook
from ruledsl.odds.work import Budget
from ruledsl.values.numbers import show_fraction


def about_goals(goals: Sequence[str]) -> str:
    return f"until {' and, for the second side, '.join(dict.fromkeys(goals))}"


class Fight:
    """How many `rounds` it takes until `goal` holds. The odds are worked out when they are first read.

    `refusal` says why not even the first round happens.
    """

    def __init__(self, routine: Routine, values: Values, goal: str, budget: Budget | None = None) -> None:
        self.action = routine.scope.name
        self.goal = goal.strip()
        self.about = about_goals([self.goal])
        self._questions = routine.over_rounds((self.goal,), is_goal=True)
        self._first = routine.start(values)
        self._budget = budget
        self.refusal = self._questions.refusal(self._first, budget)

    @cached_property
    def _length(self) -> Length:
        with course(self._questions.rounds, 0, self._first, self._budget) as rounds:
            return length(Outlook(rounds, self._questions.formula(0)))

    @cached_property
    def rounds(self) -> Lengths:
        return Lengths(self._length.weights, self._length.total, self._length.cut_off)

    @property
    def never(self) -> Fraction:
        """The chance that the goal is never met."""
        return self.rounds.never

    @property
    def stopped(self) -> list[tuple[str | None, Fraction]]:
        """That chance by the refusal that nothing lifts, with None for a goal that is out of reach without one."""
        causes = sorted(self._length.never.items(), key=lambda cause: -cause[1])
        return [(refusal.error.message if refusal else None, chance) for refusal, chance in causes if chance]

    @property
    def lost(self) -> tuple[Lost, ...]:
        """The rounds of a fight that go on other actions, such as reloading."""
        return lost_rounds(self._length.lost)

    def roll(self, seed: int | None = None) -> Story:
        """Roll one fight, with a new seed or with this one."""
        return told([("", self._questions, self._first)], seed)

    def notes(self) -> list[str]:
        """What the rounds go on, and why the goal may never be met."""
        lines = [*map(str, self.lost)]
        for refusal, chance in self.stopped:
            share = "" if chance == 1 else f", in {percent(chance)} of fights"
            why = f"{self.action} is refused for good: {refusal}" if refusal else "no roll can meet the goal"
            lines.append(printable(f"Never{share}: {why}{'' if refusal or chance == 1 else ' any more'}"))
        if self.rounds.chance(0):
            lines.append("The goal is met before the first round.")
        if self.rounds.cut_off > 1e-9:
            cut = f"{percent(Fraction(self.rounds.cut_off))} of fights"
            lines.append(f"That counts {cut} that only got further from the goal for as long as they were followed.")
        return lines

    def to_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "until": self.goal,
            "rounds": self.rounds.to_json(),
            "never": show_fraction(self.never),
            "stopped": [{"refusal": refusal, "p": show_fraction(chance)} for refusal, chance in self.stopped],
            "lost": [each.to_json() for each in self.lost],
            "refusal": self.refusal,
        }

    def __repr__(self) -> str:
        heading = printable(f"Rounds until {self.goal}: {self.rounds.summary()}")
        return "\n\n".join("\n".join(lines) for lines in ([heading, *self.rounds.table()], self.notes()) if lines)
