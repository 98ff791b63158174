"""What one move does in each state that the rounds of a request come to."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from ruledsl.compiler.failures import Failed
from ruledsl.diagnostics import Refused, RuleError
from ruledsl.engine.requests import Values
from ruledsl.odds.chains import Fork, Ways
from ruledsl.odds.rounds.draws import Draws
from ruledsl.odds.rounds.moves import Move
from ruledsl.odds.solver import RollsFail
from ruledsl.odds.weights import tally
from ruledsl.odds.work import Budget, Weights, Work
from ruledsl.terms.scopes import Binding
from ruledsl.values.types import Value

State = tuple[Value, ...]


class Turn:
    """One round: the `ways` that it can go, whose weights are out of `total`.

    `refused` has the weight of each refusal among those, and `refusal` is one that is met however the dice fall. If the
    round went on another action, `remedy` names it.
    """

    def __init__(self, ways: Ways, refused: dict[Failed, int], remedy: str | None = None) -> None:
        assert ways.ends
        self.ways = ways
        self._ends = ways.ends
        self.total = ways.total
        self.refused = refused
        self.refusal = next(iter(refused)) if refused and sum(refused.values()) == ways.total else None
        self.remedy = remedy

    @cached_property
    def outcomes(self) -> Weights:
        """The weights of (the state or the fork after it, *what it adds)."""
        weights = self.ways.weights
        return tally([(self._ends[outcome[0]], *outcome[1:]) for outcome in weights], weights.values())

    @cached_property
    def weights(self) -> Weights:
        """The same, with each fork followed to its ends."""
        if type(self._ends[0]) is not Fork:
            return self.outcomes
        weights: Weights = defaultdict(int)
        for (fork, *adds), weight in self.outcomes.items():
            for state, share in fork.ends():
                weights[state, *adds] += weight * share
        return weights


class Turns:
    """The turns of a move for one question. `most_exploding` counts the exploding dice in any one of them."""

    def __init__(self, move: Move, question: int, work: Work, budget: Budget) -> None:
        self.most_exploding = 0
        self._move = move
        self._question = question
        self._work = work
        self._budget = budget
        self._nothing = move.questions[question].nothing
        self._states, self._adds = move.results[question]
        self._late = [*range(len(self._states))]
        self._nothing_done = {(0, *self._nothing): 1}
        self._draws: dict[object, Draws | None] = {}  # By their readings. None if some rolls fail.

    def hold_counters(self, values: Values, rounds: int, wanted: Collection[Binding]) -> None:
        """Keeps each counter still that is not `wanted` and that makes no difference in so many rounds.

        Ten shots from a magazine of 30 then have one state for each way to jam, and not ten.
        """
        move = self._move
        held = [
            move.slots[state] if state not in wanted and self._is_idle(state, values.copy(), rounds) else result
            for state, result in zip(move.questions[self._question].carried, self._states, strict=True)
        ]
        self._states = tuple(held)

    def _is_idle(self, state: Binding, values: Values, rounds: int) -> bool:
        if not (count := self._move.counters.get(state)):
            return False
        place, seen = self._move.inputs.index(state), set()
        for _ in range(rounds):
            self._work.spend(2)
            if type(found := count(self._work, *values)) is Failed:
                return False
            values[place], readings = found
            seen.add(readings)
            if len(seen) > 1:
                return False
        return True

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
                ends = self._move.applied(self._states)(self._work, draws.each, *values)
                adds = self._move.applied(self._adds)(self._work, draws.added, *values)
            except RuleError:
                return self._with_failures(state, values)
            return Turn(draws.ways(ends, adds), {})
        return self._with_failures(state, values)

    def _refused(self, state: State, failed: Failed) -> Turn:
        if not isinstance(failed.error, Refused):
            failed.raise_again()
        return Turn(Ways(self._nothing_done, [state], 1), {failed: 1})

    def _solved(self, values: Values) -> Draws | None:
        solver = self._move.draws_solver
        try:
            outcomes, exploding = solver.answer(solver.begin(values, self._budget), self._question, self._budget)
        except RollsFail:
            return None
        self.most_exploding = max(self.most_exploding, exploding)
        draws = Draws(self._work, outcomes, self._late)
        if draws.late is not None:  # States can only share their forks if they all leave the same draw until late.
            self._late = [draws.late]
        return draws

    def _with_failures(self, state: State, values: Values) -> Turn:
        weights, exploding = self._move.whole_solver.with_failures(values, self._question, self._budget)
        self.most_exploding = max(self.most_exploding, exploding)
        self._work.spend(len(weights))
        ends, outcomes, refused = [state], [], {}
        for result, weight in weights.items():
            if type(result) is not Failed:
                outcomes.append((len(ends), *result[1]))
                ends.append(result[0])
            elif isinstance(result.error, Refused):
                outcomes.append((0, *self._nothing))
                refused[result] = weight
            else:
                result.raise_again()
        return Turn(Ways(tally(outcomes, weights.values()), ends, sum(weights.values())), refused)
