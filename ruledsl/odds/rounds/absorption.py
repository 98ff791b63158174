"""The exact chance that a fight never meets its goal, though it may go round in circles for any number of rounds."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from ruledsl.odds.rounds.outlooks import MET, Fate, Outlook, added
from ruledsl.odds.weights import mix, reduced, tally
from ruledsl.odds.work import OutOfWork, Weights, Work
from ruledsl.values.types import Value

_SHARE = 30  # Of the work that is left, this gets one part in so many.
_MET, _NEVER = "met", "never"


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

    The moments of a fight are taken away one by one, last first. Whatever leads to one leads to where it led instead.
    """
    if outlook.is_endless:
        return None
    work = Work(outlook.course.work.limits, outlook.course.work.steps // _SHARE)
    gone: dict[Value, Weights] = {}
    try:
        for moment, ways in _moments(outlook, work):
            while not gone.keys().isdisjoint(ways):
                ways = mix(work, [gone.get(end) or {end: 1} for end in ways], ways.values())
            # Coming back to the same moment only puts off one of the other ways.
            gone[moment] = ways = reduced({end: ways[end] for end in ways if end != moment} or {_NEVER: 1})
            work.spend(len(ways) * (sum(ways.values()).bit_length() >> 7))
    except OutOfWork:
        return None
    return Fraction(ways.get(_NEVER, 0), sum(ways.values()))


def _moments(outlook: Outlook, work: Work) -> Iterator[tuple[Value, Weights]]:
    """Each state and totals at which the fight goes on, with the weights of the next, of `_MET` and of `_NEVER`.

    Circles apart, each comes after those that it leads to.
    """

    @cache
    def lead(state: Value, totals: Value) -> Value:
        found = outlook.of(state, totals)
        return (state, found) if not isinstance(found, Fate) else _MET if found.met else _NEVER

    seen: set[Value] = {_MET, _NEVER}
    waiting: list[tuple[Value, Weights | None]] = [((outlook.course.first, outlook.course.nothing), None)]
    while waiting:
        moment, ways = waiting.pop()
        if ways:
            yield moment, ways
        elif moment not in seen:
            seen.add(moment)
            weights = outlook.course.turn(moment[0]).weights
            work.spend(5 + 2 * len(weights))
            ways = tally([lead(outcome[0], added(moment[1], outcome[1:])) for outcome in weights], weights.values())
            waiting += [(moment, ways), *((end, None) for end in ways if end not in seen)]
