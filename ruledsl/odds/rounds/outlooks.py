"""Says of any moment in a fight whether the goal is met, can never be met, or is still open."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from ruledsl.compiler.failures import Failed
from ruledsl.diagnostics import LimitError, RuleError
from ruledsl.engine.sources import DiceSource
from ruledsl.odds.rounds.courses import Course
from ruledsl.odds.rounds.goals import NO, Formula, Prospect
from ruledsl.odds.rounds.turns import State
from ruledsl.terms.bounds import YES_OR_NO, Bounds
from ruledsl.values.types import Value

Totals = tuple[Value, ...]

# With more states than this, one of them is probably a counter that has no end.
_MOST_SURVEYED = 3000


class Fate(NamedTuple):
    """How a fight ends. If the goal is not `met` it never can be, perhaps because of a `refusal` that nothing lifts."""

    met: bool
    refusal: Failed | None = None


MET = Fate(True)


class _Future(NamedTuple):
    """What can still happen from some state on.

    `ways` says for each total and gap whether it can fall and whether it can rise. `kept` has all the values that
    the goal's states can take, or is None if that is not known.
    """

    ways: tuple[tuple[bool, bool], ...]
    kept: tuple[State, ...] | None


def _plus(old: Value, new: Value) -> Value:
    return old | bool(new) if type(old) is bool else old + new


def added(totals: Totals, more: Totals) -> Totals:
    return tuple(map(_plus, totals, more))


class Outlook:
    """`states` has every state that can come up, or is empty if they are too many to survey."""

    def __init__(self, course: Course, goal: Formula) -> None:
        self.course = course
        self._goal = goal
        self.states = self._survey()
        self._futures = dict(self._foresee())
        bounds = [course.rounds.main.outputs[name].bounds for name in course.outputs]
        ways = tuple((each.least < 0, each.most > 0) for each in bounds) + ((True, True),) * goal.gaps
        self._any_future = _Future(ways, None if course.wanted_states else ((),))
        self._standing_for: dict[object, Totals] = {}
        self._holds = cache(self._holds_now)
        self._prospect = cache(self._prospect_now)
        self._merged = cache(self._merged_now)

    @property
    def is_endless(self) -> bool:
        """Whether a fight may wander for ever without coming back to where it was."""
        return not self.states or (True, True) in self._futures[self.course.first].ways

    @cached_property
    def _adds(self) -> list[tuple[Value, Value]]:
        """The least and the most that a round adds to each total."""
        outcomes = {outcome[1:] for state in self.states for outcome in self.course.turn(state).outcomes}
        return [(min(0, *adds), max(0, *adds)) for adds in zip(*outcomes, strict=True)]

    def outlasts(self, rounds: int) -> bool:
        """Whether the goal is too far for the best rolls in so many rounds, and no state is a dead end on the way."""
        if self.is_endless or len({*self._futures.values()}) > 1:
            return False
        totals = [
            YES_OR_NO if nothing is False else Bounds(least * rounds, most * rounds)
            for nothing, (least, most) in zip(self.course.nothing, self._adds, strict=True)
        ]
        return not any(
            self._goal.may_hold(self._steady(kept), totals) for kept in self._futures[self.course.first].kept or ()
        )

    def _steady(self, kept: State) -> Totals:
        parts: Totals = self._goal.steady_parts(DiceSource(self.course.rounds.limits), *self.course.values, *kept)
        return parts

    def _survey(self) -> list[State]:
        states = [self.course.first]
        seen = set(states)
        for state in states:
            try:
                ends = dict.fromkeys([outcome[0] for outcome in self.course.turn(state).weights])
            except LimitError:
                raise
            except RuleError:
                return []  # The fight may be over before it comes to this.
            self.course.work.spend(len(ends) >> 1)
            states += [end for end in ends if end not in seen]
            seen.update(ends)
            if len(states) > _MOST_SURVEYED:
                return []
        return states

    def _foresee(self) -> Iterator[tuple[State, _Future]]:
        """Each thing that can happen is a bit, which is passed back to all the states that lead to it."""
        course, count = self.course, len(self.course.nothing) + self._goal.gaps
        kept = {each: 1 << place for place, each in enumerate({*map(course.kept, self.states)}, 2 * count)}
        bits: dict[State, int] = {}
        sources: dict[State, list[State]] = defaultdict(list)
        for state in self.states:
            ends, *columns = zip(*course.turn(state).weights, strict=True)
            if self._goal.gaps:
                columns = [*zip(*map(self._goal.with_gaps, zip(*columns, strict=True)), strict=True)]
            signs = (((min(adds) < 0) + 2 * (max(adds) > 0)) << 2 * place for place, adds in enumerate(columns))
            bits[state] = kept[course.kept(state)] + sum(signs)
            for end in set(ends):
                sources[end].append(state)
        waiting = self.states[::-1]
        while waiting:
            changed: dict[State, None] = {}
            for end in waiting:
                course.work.spend(len(sources[end]) >> 3)
                for state in sources[end]:
                    if (both := bits[state] | bits[end]) != bits[state]:
                        bits[state], changed[state] = both, None
            waiting = [*changed]

        @cache
        def future(mask: int) -> _Future:
            course.work.spend(len(kept) >> 3)
            ways = tuple((bool(mask >> 2 * place & 1), bool(mask >> 2 * place & 2)) for place in range(count))
            return _Future(ways, tuple(each for each, bit in kept.items() if mask & bit))

        return ((state, future(mask)) for state, mask in bits.items())

    def _holds_now(self, kept: State, totals: Totals) -> bool:
        self.course.work.spend(3)
        return bool(self._goal.value(DiceSource(self.course.rounds.limits), *self.course.values, *kept, *totals))

    def _prospect_now(self, kept: State, totals: Totals, ways: tuple[tuple[bool, bool], ...]) -> Prospect:
        self.course.work.spend(20)
        return self._goal.prospect(self._steady(kept), totals, ways)

    def _merged_now(self, future: _Future, totals: Totals) -> Totals | None:
        """The first totals that were seen with the same prospects. None if there is no hope."""
        if future.kept is None:
            return totals
        self.course.work.spend(len(future.kept))
        prospects = tuple([self._prospect(kept, totals, future.ways) for kept in future.kept])
        if all(verdict == NO for verdict, _ in prospects):
            return None
        return self._standing_for.setdefault((future, prospects), totals)

    def of(self, state: State, totals: Totals) -> Fate | Totals:
        """How the fight ends here. If it goes on, the totals that stand for all that the goal cannot tell apart."""
        if self._holds(self.course.kept(state), totals):
            return MET
        turn = self.course.turn(state)
        is_still = len(turn.outcomes) == 1 and (state, *self.course.nothing) in turn.outcomes
        merged = None if is_still else self._merged(self._futures.get(state, self._any_future), totals)
        if merged is not None:
            return merged
        return Fate(False, None if turn.remedy else max(turn.refused, key=turn.refused.__getitem__, default=None))
