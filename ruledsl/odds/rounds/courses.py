"""An action that is repeated, with its state carried from each round to the next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from ruledsl.compiler.failures import ABSENT, Failed
from ruledsl.diagnostics import Refused
from ruledsl.engine.requests import Values
from ruledsl.odds.chains import ADDING, ANY_YES, follow
from ruledsl.odds.rounds.moves import Move
from ruledsl.odds.rounds.remedies import Remedies, State, Turn
from ruledsl.odds.solver import too_hard
from ruledsl.odds.work import Budget, OutOfWork, Weights, Work
from ruledsl.terms.scopes import Binding


class Wanted(NamedTuple):
    """The `outputs` to total, and the `states` whose last values are wanted."""

    outputs: Sequence[str]
    states: Sequence[Binding]


class Rounds:
    """The first of the `moves` is repeated, and the others are the remedies for its refusals.

    Each of `wanted` is a question, and `carried` has the states that matter to each. One more, the `bare` question,
    wants nothing, and so follows only what decides whether a round is refused. A request's values are those of
    `inputs`.
    """

    def __init__(self, moves: Sequence[Move], inputs: Sequence[Binding], wanted: Sequence[Wanted]) -> None:
        self.main, *self.remedies = moves
        self.limits = self.main.program.limits
        self.places = {binding: place for place, binding in enumerate(inputs)}
        self.wanted = [*wanted, Wanted((), ())]
        self.bare = len(wanted)
        self.carried = [self._states_that_matter(moves, each) for each in self.wanted]
        for each, carried in zip(self.wanted, self.carried, strict=True):
            for move in moves:
                move.add_question(carried, each.outputs if move is self.main else ())

    def _states_that_matter(self, moves: Sequence[Move], wanted: Wanted) -> list[Binding]:
        """Of the states that change, those that are wanted or that the results depend on, in this round or later."""
        changing = dict.fromkeys(state for move in moves for state in move.changes)
        states = {*wanted.states, *self.main.states_in([*map(self.main.outputs.__getitem__, wanted.outputs)])}
        states |= self.main.states_in(self.main.fallible)
        while True:
            more: set[Binding] = set()
            for move in moves:
                if changes := [node for state, node in move.changes.items() if state in states]:
                    more |= move.states_in([*changes, *move.fallible])
            if more <= states:
                return [state for state in changing if state in states]
            states |= more


class Course:
    """The rounds of one request, as one question sees them. `nothing` is what a round adds if it does nothing."""

    def __init__(self, rounds: Rounds, question: int, values: Values, budget: Budget, work: Work) -> None:
        self.rounds = rounds
        self.values = values
        self.work = work
        self.wanted = rounds.wanted[question]
        self.carried = rounds.carried[question]
        self.first = self.state_in(values)
        outputs = rounds.main.program.action.outputs
        self.nothing = tuple(False if outputs[name].type.kind == "yes/no" else 0 for name in self.wanted.outputs)
        self.most_exploding = 0
        self._question = question
        self._budget = budget
        self._turns: dict[State, Turn] = {}
        if question == rounds.bare:
            self._remedies = Remedies(rounds.main, rounds.remedies, self.carried, self._played)
        elif rounds.remedies:
            self._remedies = Course(rounds, rounds.bare, values, budget, work)._remedies

    def state_in(self, values: Values) -> State:
        return tuple(values[self.rounds.places[state]] for state in self.carried)

    def kept(self, state: State) -> State:
        """The values of the wanted states."""
        carried, places = self.carried, self.rounds.places
        return tuple(
            state[carried.index(each)] if each in carried else self.values[places[each]] for each in self.wanted.states
        )

    def _played(self, move: Move, state: State) -> Turn:
        """What one action does. A roll that is refused changes and adds nothing, and any other error is raised."""
        now, places, count = self.values.copy(), self.rounds.places, len(state)
        for binding, value in zip(self.carried, state, strict=True):
            now[places[binding]] = value
        own = now[: len(move.inputs)] if move is self.rounds.main else [now[places[each]] for each in move.inputs]
        weights, exploding = move.results(self._question, own, self._budget)
        self.work.spend(10 + len(now) + len(weights))
        self.most_exploding = max(self.most_exploding, exploding)
        before, merged, refused = state + self.nothing, Weights(), {}
        for results, weight in weights.items():
            if type(results) is Failed:
                refused[results] = weight
                results = before if isinstance(results.error, Refused) else results.raise_again()
            elif move is not self.rounds.main or ABSENT in results:
                results += before[len(results) :]
                results = tuple([old if new is ABSENT else new for old, new in zip(before, results, strict=True)])
            outcome = results[:count], *results[count:]
            merged[outcome] = merged.get(outcome, 0) + weight
        return Turn(merged, sum(weights.values()), refused, None)

    def turn(self, state: State) -> Turn:
        """The round that starts in this state: the action, or else the remedy for its refusal."""
        turn = self._turns.get(state)
        if turn is None:
            turn = self._played(self.rounds.main, state)
            if self.rounds.remedies and turn.refusal:
                bare = tuple(state[self.carried.index(each)] for each in self.rounds.carried[self.rounds.bare])
                if remedy := self._remedies.best(bare):
                    weights, total, _, _ = self._played(remedy, state)
                    turn = Turn(weights, total, {turn.refusal: total}, remedy.name)
            self._turns[state] = turn
        return turn

    def totals(self, count: int) -> Weights:
        """The weights of (the last values of the wanted states, *each output's total), after so many rounds.

        For yes/no, the total is whether it was ever yes.
        """
        gatherings = [ANY_YES if each is False else ADDING for each in self.nothing]
        return follow(
            self.work, [None] * count, lambda _, now: self.turn(now).weights, self.first, gatherings, self.kept
        )

    def lost(self, count: int) -> dict[tuple[Failed, str | None], Fraction]:
        """For each refusal and its remedy, the mean number of rounds that it takes, out of so many."""
        lost: dict[tuple[Failed, str | None], int] = {}
        shares, whole = {self.first: 1}, 1
        for _ in range(count):
            turns = [(self.turn(state), share) for state, share in shares.items()]
            scale = lcm(*[turn.total for turn, _ in turns if len(turn.weights) + len(turn.refused) > 1])
            shares, whole = defaultdict(int), whole * scale
            lost = {cause: weight * scale for cause, weight in lost.items()}
            for turn, share in turns:
                self.work.spend(len(turn.weights) * (1 + (whole.bit_length() >> 12)))
                for (after, *_), weight in turn.weights.items():
                    shares[after] += share * (weight * scale // turn.total)
                for refusal, weight in turn.refused.items():
                    cause = refusal, turn.remedy
                    lost[cause] = lost.get(cause, 0) + share * (weight * scale // turn.total)
        return {cause: Fraction(weight, whole) for cause, weight in lost.items()}


@contextmanager
def course(rounds: Rounds, question: int, values: Values, budget: Budget | None) -> Iterator[Course]:
    """The work that is done on it is paid for from the budget."""
    budget = budget or Budget(rounds.limits)
    work = Work(rounds.limits, allowance := budget.allowance)
    try:
        yield Course(rounds, question, values, budget, work)
    except OutOfWork as error:
        raise too_hard(rounds.limits, error) from None
    finally:
        budget.steps -= allowance - max(0, work.steps)
