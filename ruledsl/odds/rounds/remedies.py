"""Chooses what a round is spent on when the rules refuse the action, such as reloading or clearing a jam."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from math import inf

from ruledsl.compiler.failures import Failed
from ruledsl.diagnostics import LimitError, RuleError
from ruledsl.odds.rounds.moves import Move
from ruledsl.odds.rounds.turns import State, Turn
from ruledsl.odds.work import Weights
from ruledsl.terms.scopes import Binding

# An action may count something up for ever, so the search for a way out of a refusal has to stop somewhere.
_MOST_SEARCHED = 1000


class Remedies:
    """`played` gives what a move does in a state, which has a value for each of `carried`."""

    def __init__(
        self, main: Move, moves: Sequence[Move], carried: Sequence[Binding], played: Callable[[Move, State], Turn]
    ) -> None:
        self._main = main
        self._moves = [move for move in moves if not move.changes.keys().isdisjoint(carried)]
        self._played = played
        self._known: dict[tuple[Move, State], Turn | RuleError] = {}
        self._hopeless: set[State] = set()
        self._steps_away = cache(self._search)

    def best(self, state: State) -> Move | None:
        """The move with the best chance of lifting the refusal, and the first of those in a tie.

        If none can lift it at once, it is the one with the best chance of a step along the shortest way out. None if
        there is no way out.
        """
        away = self._steps_away(state)
        if away == inf:
            self._raise_what_is_in_the_way(state)
            return None

        def chance(move: Move, is_good: Callable[[State], bool]) -> Fraction:
            weights = self._ways(move, state)
            return Fraction(sum(weight for (end,), weight in weights.items() if is_good(end)), sum(weights.values()))

        chances = {move: chance(move, lambda end: self._lifts(state, end)) for move in self._moves}
        if not any(chances.values()):
            chances = {move: chance(move, lambda end: self._steps_away(end) < away) for move in self._moves}
        return max(chances, key=chances.__getitem__)

    def _tried(self, move: Move, state: State) -> Turn | RuleError:
        if (move, state) not in self._known:
            try:
                self._known[move, state] = self._played(move, state)
            except LimitError:
                raise
            except RuleError as error:
                self._known[move, state] = error.with_traceback(None)
        return self._known[move, state]

    def _ways(self, move: Move, state: State) -> Weights:
        """A move that cannot be made changes nothing."""
        turn = self._tried(move, state)
        return turn.weights if isinstance(turn, Turn) else {(state,): 1}

    def _refusal(self, state: State) -> Failed | None:
        turn = self._tried(self._main, state)
        return turn.refusal if isinstance(turn, Turn) else None

    def _passes(self, state: State) -> float:
        """How many refusals the action gets past."""
        refusal = self._refusal(state)
        return [*self._main.refusals, refusal.error.span].index(refusal.error.span) if refusal else inf

    def _lifts(self, state: State, end: State) -> bool:
        """It does not count if it is a step back, like closing a gun that was opened to load it.

        An earlier refusal may hide this one at the end, so each change of state is also tried by itself.
        """
        if self._refusal(end) == self._refusal(state) or self._steps_away(end) > self._steps_away(state):
            return False
        singly = ((*state[:place], value, *state[place + 1 :]) for place, value in enumerate(end))
        return any(self._passes(each) > self._passes(state) for each in (end, *singly))

    def _search(self, state: State) -> float:
        """The fewest moves after which the action may be allowed."""
        if self._refusal(state) is None:
            return 0
        seen, latest, steps = {state}, [state], 0
        while latest and len(seen) < _MOST_SEARCHED:
            steps += 1
            open_ = [each for each in latest if each not in self._hopeless and self._causes(each)]
            ends = (end for each in open_ for move in self._moves for (end,) in self._ways(move, each))
            latest = [end for end in dict.fromkeys(ends) if end not in seen]
            if any(self._refusal(end) is None for end in latest):
                return steps
            seen.update(latest)
        self._hopeless |= seen
        return inf

    def _causes(self, state: State) -> set[Binding]:
        """The states that lead to the refusal. One with none, such as a target out of range, can never be lifted."""
        refusal = self._refusal(state)
        return self._main.refusals.get(refusal.error.span, set()) if refusal else set()

    def _raise_what_is_in_the_way(self, state: State) -> None:
        """A reload that lacks an input is a mistake in the request. Another way to attack that lacks one is not."""
        rolled = {name for name, node in self._main.outputs.items() if node.dice}
        for move in self._moves:
            if rolled.isdisjoint(move.outputs) and not self._causes(state).isdisjoint(move.changes):
                error, refusal = self._tried(move, state), self._refusal(state)
                if isinstance(error, RuleError) and refusal:
                    note = f"{move.name} is tried when {self._main.name} is refused: {refusal.error.message}"
                    raise RuleError(error.code, error.message, error.span, error.hint, [*error.notes, note])
