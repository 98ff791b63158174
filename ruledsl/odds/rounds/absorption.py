"""The exact chance that a fight never meets its goal, though it may go round in circles for any number of rounds."""

from collections import defaultdict
from fractions import Fraction

from ruledsl.odds.rounds.outlooks import MET, Fate, Outlook, added
from ruledsl.odds.work import OutOfWork, Work
from ruledsl.values.types import Value

_SHARE = 30  # Of the work that is left, this gets one part in so many.
_NEVER = "never"

_Ways = dict[Value, Fraction]  # The chance of each next moment, or of `_NEVER`. The rest meets the goal.


def is_hopeless(outlook: Outlook) -> bool:
    """Whether every moment that can come up has been tried, and none meets the goal."""
    waiting = [(outlook.course.first, outlook.course.nothing)]
    seen, steps = set(waiting), outlook.course.work.steps // _SHARE
    while waiting and steps > 0:
        state, totals = waiting.pop()
        for end, *more in outlook.course.turn(state).weights:
            found, steps = outlook.of(end, added(totals, tuple(more))), steps - 30
            if found is MET:
                return False
            if not isinstance(found, Fate) and (end, found) not in seen:
                seen.add((end, found))
                waiting.append((end, found))
    return not waiting


def chance_of_never(outlook: Outlook) -> Fraction | None:
    """None if that is too much work.

    The moments of a fight are taken away one by one, last first. Whatever led to one leads to where it led instead.
    """
    if outlook.is_endless:
        return None
    work = Work(outlook.course.work.limits, outlook.course.work.steps // _SHARE)
    try:
        moments = _moments(outlook, work)
        sources: dict[Value, set[Value]] = defaultdict(set)
        for moment, ways in moments.items():
            for end in ways:
                sources[end].add(moment)
        for moment in [*moments]:
            ways = moments.pop(moment)
            if again := ways.pop(moment, 0):
                ways = (
                    {end: chance / (1 - again) for end, chance in ways.items()} if again < 1 else {_NEVER: Fraction(1)}
                )
            for source in moments.keys() & sources[moment]:
                share = moments[source].pop(moment)
                for end, chance in ways.items():
                    work.spend(5 + (chance.denominator.bit_length() >> 6))
                    moments[source][end] = moments[source].get(end, 0) + share * chance
                    sources[end].add(source)
    except OutOfWork:
        return None
    return ways.get(_NEVER, Fraction(0))


def _moments(outlook: Outlook, work: Work) -> dict[Value, _Ways]:
    """Each state and totals at which the fight goes on. Circles apart, each comes after those that it leads to."""
    seen: dict[Value, _Ways] = {}
    done: dict[Value, _Ways] = {}
    waiting: list[tuple[Value, bool]] = [((outlook.course.first, outlook.course.nothing), False)]
    while waiting:
        moment, is_ready = waiting.pop()
        if is_ready:
            done[moment] = seen[moment]
        elif moment not in seen:
            ways = seen[moment] = {}
            turn = outlook.course.turn(moment[0])
            work.spend(8 * len(turn.weights))
            for outcome, weight in turn.weights.items():
                found = outlook.of(outcome[0], added(moment[1], outcome[1:]))
                if found is not MET:
                    end = _NEVER if isinstance(found, Fate) else (outcome[0], found)
                    ways[end] = ways.get(end, 0) + Fraction(weight, turn.total)
            waiting += [(moment, True), *((end, False) for end in ways if end != _NEVER)]
    return done
