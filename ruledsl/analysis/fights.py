"""Fights and duels as the points of a sweep."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from ruledsl.analysis.axes import Swept, find_targets
from ruledsl.analysis.points import MEDIAN, Point, Question, lost_figures, point_at
from ruledsl.api.distribution import Distribution
from ruledsl.api.duel import LEFT_OUT, Duel, goals_of, names_of
from ruledsl.api.fight import Fight, about_goals
from ruledsl.api.ruleset import Otherwise, Request, Ruleset
from ruledsl.diagnostics import Refused, RuleError
from ruledsl.engine.requests import Values
from ruledsl.odds.work import Budget
from ruledsl.values.types import YES_NO


class Asked(NamedTuple):
    """What a sweep or a comparison asks at each point. With `sides` it is a duel, and with only `until` a fight."""

    formulas: tuple[str, ...]
    repeat: int
    until: str | Sequence[str] | None
    otherwise: Otherwise
    sides: Sequence[Request] | None

    def questions(self, rulesets: Sequence[Ruleset], action: str, request: Request) -> list[Question]:
        """One for each ruleset, with one budget. Each input of a duel's side must be known to at least one."""
        budget = Budget(rulesets[0].limits)
        if self.until is None and self.sides is None:
            return [
                Question(each, action, request, self.formulas, self.repeat, budget, self.otherwise) for each in rulesets
            ]
        if self.formulas or self.repeat != 1:
            raise RuleError("bad-value", "a fight goes on until its goal is met, so it takes no `of` or `repeat`")
        if self.sides is not None and len(self.sides) != 2:
            raise RuleError("bad-value", "a duel has two sides")
        questions: list[Question] = [FightQuestion(each, action, request, budget, self) for each in rulesets]
        for key in (key for side in self.sides or () for key in side):
            find_targets([question.action for question in questions], key)
        return questions


class FightQuestion(Question):
    """A swept input goes to each side of a duel that does not give that input itself."""

    def __init__(self, rules: Ruleset, action: str, request: Request, budget: Budget, asked: Asked) -> None:
        super().__init__(rules, action, request, (), 1, budget)
        self.action = self._routine = rules.routine(action, asked.otherwise)
        self.sides = asked.sides or ({},)
        self.goals = goals_of(asked.until or (), len(self.sides))
        self.about = about_goals(self.goals)

    def usual_names(self) -> list[str]:
        return []

    def notes(self, points: Sequence[Point]) -> list[str]:
        stopped = [point.fight.stopped for point in points if isinstance(point.fight, Fight) and not point.error]
        reasons = [refusal for causes in stopped for refusal, _ in causes if refusal]
        return [
            f"Rounds {self.about}. A mean is that of the fights that end.",
            *[LEFT_OUT] * (len(self.sides) > 1),
            *super().notes(points),
            *([f"Never, after a refusal that nothing lifts, such as: {reasons[0]}"] if reasons else []),
        ]

    def leave_open(self, axes: tuple[Swept, ...]) -> None:
        super().leave_open(axes)
        for axis in axes:
            if self.target(axis.name) and not any(self._takes(side, axis.name) for side in self.sides):
                hint = "leave it out of the side that it should change"
                raise RuleError("bad-sweep", f"both sides have their own {axis.name}", hint=hint)

    def _solved(self, inputs: dict[str, str], read: Callable[[Request], Values]) -> Point:
        values = [read({key: value for key, value in side.items() if self.target(key)}) for side in self.sides]
        if len(values) == 1:
            return point_of(Fight(self._routine, values[0], self.goals[0], self.budget), inputs)
        return point_of(Duel(self._routine, values, self.goals, names_of(self.sides), self.budget), inputs)


def point_of(fight: Fight | Duel, inputs: dict[str, str]) -> Point:
    rounds = fight.rounds
    figures = {} if rounds.median is None else {MEDIAN: Fraction(rounds.median)}
    if isinstance(fight, Duel):
        odds = {words: _chance(words, chance) for words, chance in fight.chances.items()} | {"rounds": rounds}
        point = point_at(inputs, odds)
    else:
        error = None if fight.refusal is None or not fight.never else Refused("refused", fight.refusal)
        point = point_at(inputs, {"rounds": rounds, "never": _chance("never", fight.never)}, error)
        point.lost = fight.lost
    point.fight, point.figures = fight, figures | lost_figures(point.lost)
    return point


def _chance(name: str, chance: Fraction) -> Distribution:
    weights = {True: chance.numerator, False: chance.denominator - chance.numerator}
    return Distribution(name, YES_NO, {value: weight for value, weight in weights.items() if weight}, 0)
