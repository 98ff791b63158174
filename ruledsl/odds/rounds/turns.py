"""What one move does in each state that the rounds of a request come to."""

from functools import cached_property

from ruledsl.compiler.failures import Failed
from ruledsl.diagnostics import Refused, RuleError
from ruledsl.engine.requests import Values
from ruledsl.odds.chains import Fork, Ways
from ruledsl.odds.rounds.draws import Draws
from ruledsl.odds.rounds.moves import Move, or_else
from ruledsl.odds.solver import RollsFail
from ruledsl.odds.weights import tally
from ruledsl.odds.work import Budget, Weights, Work
from ruledsl.values.types import Value

State = tuple[Value, ...]


class Turn:
    """One round, with the `ways` that it can go. `refused` has the weight of each refusal among those.

    `refusal` is why the action is refused however the dice fall. If the round went on another, `remedy` names that.
    """

    def __init__(self, ways: Ways, refused: dict[Failed, int], remedy: str | None = None) -> None:
        self.ways = ways
        self.total = ways.total
        self.refused = refused
        self.refusal = next(iter(refused)) if refused and sum(refused.values()) == ways.total else None
        self.remedy = remedy

    @cached_property
    def weights(self) -> Weights:
        """Those of (the state after it, *what it adds to the totals), which sum to `total`."""
        weights, ends, _ = self.ways
        if ends is None:
            return weights
        if type(ends[0]) is not Fork:
            return tally([(ends[outcome[0]], *outcome[1:]) for outcome in weights], weights.values())
        outcomes = [(end, *adds) for place, *adds in weights for end in ends[place].ends()]
        shares = [weight * share for outcome, weight in weights.items() for _, share in ends[outcome[0]].choices]
        return tally(outcomes, shares)


class Turns:
    """The turns of a move for one question. `most_exploding` counts the exploding dice in any one of them."""

    def __init__(self, move: Move, question: int, work: Work, budget: Budget) -> None:
        self.most_exploding = 0
        self._move = move
        self._question = question
        self._work = work
        self._budget = budget
        self._nothing = move.questions[question].nothing
        self._idle = {(0, *self._nothing): 1}
        self._draws: dict[object, Draws | None] = {}  # By their readings. None if some rolls fail.

    def of(self, state: State, values: Values) -> Turn:
        """A roll that is refused changes and adds nothing, and any other error is raised."""
        readings = self._move.readings(self._work, *values)
        if type(readings) is Failed:
            return self._refused(state, readings)
        if readings not in self._draws:
            try:
                self._draws[readings] = self._solved(values)
            except Refused as refusal:
                return self._refused(state, Failed(refusal))
        if draws := self._draws[readings]:
            try:
                ends, adds = self._move.applied(self._question)(self._work, state, draws.each, draws.added, *values)
            except RuleError:
                return self._with_failures(state, values)
            return Turn(draws.ways(ends, adds), {})
        return self._with_failures(state, values)

    def _refused(self, state: State, failed: Failed) -> Turn:
        if not isinstance(failed.error, Refused):
            failed.raise_again()
        return Turn(Ways(self._idle, [state], 1), {failed: 1})

    def _solved(self, values: Values) -> Draws | None:
        solver = self._move.draws_solver
        try:
            outcomes, exploding = solver.answer(solver.begin(values, self._budget), self._question, self._budget)
        except RollsFail:
            return None
        self.most_exploding = max(self.most_exploding, exploding)
        return Draws(self._work, outcomes)

    def _with_failures(self, state: State, values: Values) -> Turn:
        weights, exploding = self._move.whole_solver.with_failures(values, self._question, self._budget)
        self.most_exploding = max(self.most_exploding, exploding)
        self._work.spend(len(weights))
        outcomes, refused = [], {}
        for result, weight in weights.items():
            if type(result) is not Failed:
                outcomes.append((tuple(map(or_else, result[0], state)), *map(or_else, result[1], self._nothing)))
            elif isinstance(result.error, Refused):
                outcomes.append((state, *self._nothing))
                refused[result] = weight
            else:
                result.raise_again()
        return Turn(Ways(tally(outcomes, weights.values()), None, sum(weights.values())), refused)
