"""One fight or duel that is rolled, and told round by round."""

from collections.abc import Sequence
from contextlib import ExitStack
from hashlib import blake2b
from typing import Any, NamedTuple

from ruledsl.api.action import Action
from ruledsl.api.over_rounds import OverRounds
from ruledsl.api.result import Result, checked_seed, roll, seed_json
from ruledsl.compiler.failures import ABSENT
from ruledsl.diagnostics import Refused, printable
from ruledsl.engine.requests import Values
from ruledsl.explain.tree import WIDEST
from ruledsl.odds.rounds.courses import course
from ruledsl.odds.rounds.fights import too_long
from ruledsl.odds.rounds.outlooks import MET, Fate, Outlook, added
from ruledsl.terms.dependencies import inputs_read
from ruledsl.values.numbers import show_number
from ruledsl.values.text import counted
from ruledsl.values.types import Value, to_json


class Round(NamedTuple):
    """What a `side` did in the round of this `number`. Sides count from 0, and rounds from 1.

    If the action met a `refusal`, the `result` is that of the action that was done instead, or None. `totals` has the
    totals so far that the goal reads.
    """

    number: int
    side: int
    refusal: str | None
    result: Result | None
    totals: dict[str, Value]

    def to_json(self) -> dict[str, Any]:
        totals = {name: to_json(value) for name, value in self.totals.items()}
        result = None if self.result is None else self.result.to_json()
        return {"round": self.number, "side": self.side, "refusal": self.refusal, "result": result, "totals": totals}


class Story:
    """The `rounds` of all sides in order. `met` says for each side whether it met its goal in round `length`.

    `seed` replays it.
    """

    def __init__(self, seed: int, fighters: Sequence["_Fighter"], rounds: Sequence[Round]) -> None:
        self.seed = seed
        self.rounds = tuple(rounds)
        self.length = rounds[-1].number if rounds else 0
        self.met = tuple(each.has_met for each in fighters)
        self._names = [each.name for each in fighters]
        self._last_lines = [each.closing_words(self.length) for each in fighters if each.has_met or not any(self.met)]

    def _told(self, round_: Round, width: int) -> str:
        name, result = self._names[round_.side], round_.result
        heading = f"Round {round_.number}{f', {name}' if name else ''}"
        if round_.refusal:
            heading += f": {round_.refusal}" + ("" if result is None else f", so {result.action}")
        lines = [] if result is None else result.explanation()._replace(seed=None).text(width - 2).splitlines()
        if round_.totals and not round_.refusal:
            totals = (f"{name} {_shown(value)}" for name, value in round_.totals.items())
            lines.append(f"So far: {', '.join(totals)}")
        return "\n".join([printable(heading), *(f"  {line}" for line in lines if line)])

    def to_json(self) -> dict[str, Any]:
        rounds = [each.to_json() for each in self.rounds]
        return {"seed": seed_json(self.seed), "length": self.length, "met": [*self.met], "told": rounds}

    def __repr__(self) -> str:
        return self.text()

    def text(self, width: int = WIDEST + 2) -> str:
        closing = "\n".join([*map(printable, self._last_lines), f"seed {self.seed}"])
        return "\n\n".join([*(self._told(each, width) for each in self.rounds), closing])


def _shown(total: Value) -> str:
    return ("yes" if total else "no") if type(total) is bool else show_number(total)


def _only_read(remedy: Action, values: Values) -> Values:
    """The other inputs were given for the attack, so a reload need not say that they played no part."""
    read = inputs_read(remedy.scope.all_lines)
    given = zip(remedy.reader.slots, values, strict=True)
    return [value if binding in read or binding.kind == "state" else None for binding, value in given]


class _Fighter:
    """One side as the fight goes on. It makes the same choices as the odds do."""

    def __init__(self, name: str, questions: OverRounds, outlook: Outlook) -> None:
        self.name = name
        self._questions = questions
        self.outlook = outlook
        self._course = outlook.course
        self._values = self._course.values.copy()
        self._totals = self._course.nothing
        self._look()

    def _look(self) -> None:
        found = self.outlook.of(self._course.state_in(self._values), self._totals)
        self.fate = found if isinstance(found, Fate) else None
        self.has_met = self.fate == MET

    def play(self, number: int, side: int, seed: int) -> Round:
        routine, outputs = self._questions.action, self._course.outputs
        turn = self._course.turn(self._course.state_in(self._values))
        action = routine.actions[turn.remedy or routine.scope.name]
        refusal = turn.refusal.error.message if turn.refusal else None
        result, values = None, routine.values_for(action, self._values)
        try:
            result = roll(action, _only_read(action, values) if turn.remedy else values, None, seed, None)
        except Refused as error:
            refusal = refusal or error.message
        if result is not None:
            steps, program = result._steps, action.program
            for state, place in program.changes.items():
                if steps[place] is not ABSENT:
                    self._values[routine.bindings.index(state)] = steps[place]
            if not turn.remedy:
                shown = zip((steps[program.outputs[name]] for name in outputs), self._course.nothing, strict=True)
                self._totals = added(self._totals, tuple(none if new is ABSENT else new for new, none in shown))
        self._look()
        return Round(number, side, refusal, result, dict(zip(outputs, self._totals, strict=True)))

    def closing_words(self, length: int) -> str:
        who, (goal,) = f"{self.name}: " if self.name else "", self._questions.numbers
        if self.has_met:
            return f"{who}{goal} after {counted(length, 'round')}."
        if not self.fate:
            return f"{who}{goal} is still not met after {length:,} rounds."
        refusal = self.fate.refusal
        return f"{who}{goal} can never be met{f': {refusal.error.message}' if refusal else '.'}"


def told(sides: Sequence[tuple[str, OverRounds, Values]], seed: int | None) -> Story:
    """Each side is its name, its goal and the values that it starts with."""
    seed = checked_seed(seed)
    rounds: list[Round] = []
    with ExitStack() as stack:
        fighters = [
            _Fighter(name, goal, Outlook(stack.enter_context(course(goal.rounds, 0, first, None)), goal.formula(0)))
            for name, goal, first in sides
        ]
        limits = sides[0][1].action.limits
        if all(not each.fate and each.outlook.outlasts(limits.passes) for each in fighters):
            raise too_long(limits, "passes", f"every fight is still going after {limits.passes:,} rounds")
        for number in range(1, limits.passes + 1):
            if any(each.has_met for each in fighters) or all(each.fate for each in fighters):
                break
            going = [(side, each) for side, each in enumerate(fighters) if not each.fate]
            rounds += [each.play(number, side, _seed_for(seed, number, side)) for side, each in going]
    return Story(seed, fighters, rounds)


def _seed_for(seed: int, number: int, side: int) -> int:
    return int.from_bytes(blake2b(f"{seed} {number} {side}".encode(), digest_size=8).digest(), "little") >> 16
