"""An action that is repeated, with its state carried from each round to the next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from ruledsl.compiler.failures import Failed
from ruledsl.engine.requests import Values
from ruledsl.odds.chains import ADDING, ANY_YES, Chain, Ways, follow
from ruledsl.odds.rounds.moves import Move, Question
from ruledsl.odds.rounds.remedies import Remedies
from ruledsl.odds.rounds.turns import State, Turn, Turns
from ruledsl.odds.work import Budget, OutOfWork, Weights, Work, too_hard
from ruledsl.terms.scopes import Binding


class Wanted(NamedTuple):
    """The `outputs` to total, and the `states` whose last values are wanted."""

    outputs: Sequence[str]
    states: Sequence[Binding]


class Rounds:
    """The first of the `moves` is repeated, and the others are the remedies for its refusals.

    All that is `wanted` is put to a few `questions`: `numbers` says which, and `kept` has the states that are wanted of
    each. One of them, the `bare` question, follows only what decides whether a round is refused. A request's values are
    those of `inputs`.
    """

    def __init__(self, moves: Sequence[Move], inputs: Sequence[Binding], wanted: Sequence[Wanted]) -> None:
        self.main, *self.remedies = moves
        self.limits = self.main.program.limits
        self.places = {binding: place for place, binding in enumerate(inputs)}
        asked = [self._question(moves, each) for each in (*wanted, Wanted((), ()))]
        self.questions = [*dict.fromkeys(asked)]
        *self.numbers, self.bare = map(self.questions.index, asked)
        self.kept: list[list[Binding]] = [[] for _ in self.questions]
        for number, each in zip(self.numbers, wanted, strict=True):
            self.kept[number] += [state for state in each.states if state not in self.kept[number]]
        self.main.questions = self.questions
        for move in self.remedies:
            move.questions = [each._replace(outputs=()) for each in self.questions]

    def _question(self, moves: Sequence[Move], wanted: Wanted) -> Question:
        outputs = self.main.program.action.outputs
        nothing = tuple(False if outputs[name].type.kind == "yes/no" else 0 for name in wanted.outputs)
        return Question(tuple(self._states_that_matter(moves, wanted)), tuple(wanted.outputs), nothing)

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
    """The rounds of one request, as one question sees them. Its totals come with the last `wanted_states`."""

    def __init__(self, rounds: Rounds, question: int, values: Values, budget: Budget, work: Work) -> None:
        self.rounds = rounds
        self.values = values
        self.work = work
        self.carried, self.outputs, self.nothing = rounds.questions[question]
        self.wanted_states = rounds.kept[question]
        self._places = [rounds.places[state] for state in self.carried]
        self.first = self.state_in(values)
        self._moves = {move: Turns(move, question, work, budget) for move in (rounds.main, *rounds.remedies)}
        self._question = question
        self._budget = budget
        self._turns: dict[State, Turn] = {}

    @property
    def most_exploding(self) -> int:
        return max(turns.most_exploding for turns in self._moves.values())

    @cached_property
    def _remedies(self) -> Remedies:
        rounds = self.rounds
        if self._question == rounds.bare:
            return Remedies(rounds.main, rounds.remedies, self.carried, self._played)
        return Course(rounds, rounds.bare, self.values, self._budget, self.work)._remedies

    def state_in(self, values: Values) -> State:
        return tuple([values[place] for place in self._places])

    def kept(self, state: State) -> State:
        """The values of the wanted states."""
        if not self.wanted_states:
            return ()
        values = self._values_in(state)
        return tuple([values[self.rounds.places[each]] for each in self.wanted_states])

    def _values_in(self, state: State) -> Values:
        now = self.values.copy()
        for place, value in zip(self._places, state, strict=True):
            now[place] = value
        return now

    def _played(self, move: Move, state: State) -> Turn:
        now, places = self._values_in(state), self.rounds.places
        own = now[: len(move.inputs)] if move is self.rounds.main else [now[places[each]] for each in move.inputs]
        self.work.spend(10 + len(now))
        return self._moves[move].of(state, own)

    def turn(self, state: State) -> Turn:
        """The round that starts in this state: the action, or else the remedy for its refusal."""
        turn = self._turns.get(state)
        if turn is None:
            rounds = self.rounds
            turn = self._played(rounds.main, state)
            if rounds.remedies and turn.refusal:
                bare = tuple(state[self.carried.index(each)] for each in rounds.questions[rounds.bare].carried)
                if remedy := self._remedies.best(bare):
                    instead = self._played(remedy, state)
                    turn = Turn(instead.ways, {turn.refusal: instead.total}, remedy.name)
            self._turns[state] = turn
        return turn

    def _hold_counters(self, count: int, wanted: Sequence[Binding]) -> None:
        if not self.rounds.remedies:
            self._moves[self.rounds.main].hold_counters(self.values, count, wanted)

    def totals(self, count: int) -> Weights:
        """The weights of (the last values of the wanted states, *each output's total), after so many rounds.

        For yes/no, the total is whether it was ever yes.
        """
        gatherings = [ANY_YES if each is False else ADDING for each in self.nothing]
        self._hold_counters(count, self.wanted_states)
        stop = Ways({(None, *self.nothing): 1})

        def ways_out(_: None, state: State) -> Ways:
            turn = self.turn(state)
            return stop if turn.refusal and not (turn.remedy or self.wanted_states) else turn.ways

        return follow(self.work, [None] * count, ways_out, self.first, gatherings, self.kept)

    def lost(self, count: int) -> dict[tuple[Failed, str | None], Fraction]:
        """For each refusal and its remedy, the mean number of rounds that it takes, out of so many."""
        self._hold_counters(count, ())
        chain = Chain(self.work, [None] * count, lambda _, state: self.turn(state).ways, self.first)
        lost: dict[tuple[Failed, str | None], Fraction] = defaultdict(Fraction)
        visits, whole = chain.visits() if any(turn.refused for turn in self._turns.values()) else ({}, 1)
        for state, share in visits.items():
            turn = self.turn(state)
            for refusal, weight in turn.refused.items():
                lost[refusal, turn.remedy] += Fraction(share * weight, turn.total)
        return {cause: share / whole for cause, share in lost.items()}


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
