"""The solved draws of a round, which are the same for many states, and the ways out of one state that they give."""

from collections import defaultdict
from collections.abc import Sequence
from math import gcd

from ruledsl.odds.chains import Fork, Ways
from ruledsl.odds.weights import tally
from ruledsl.odds.work import Weights, Work
from ruledsl.values.types import Value

_FEW = 24  # So few ways out of a state are not worth a fork.


class Draws:
    """`outcomes` has the weights of (a draw for each state, a draw for each output).

    To find the `ways` out of a state, apply `each` of the former to it, and the `added` of the latter. If it pays, the
    draw at one of some `places` is left until `late`, behind a fork.
    """

    def __init__(self, work: Work, outcomes: Weights, places: Sequence[int]) -> None:
        work.spend(len(outcomes))
        self._work = work
        self._total = sum(outcomes.values())
        each, added = map(dict.fromkeys, zip(*outcomes, strict=True))
        self.each, self.added = [*each], (*added,)
        self.late: int | None = None
        if len(each) > _FEW:
            work.spend(len(outcomes) * len(places))
            self._forking = best = min((_Forking(outcomes, late) for late in places), key=lambda it: len(it.each))
            if 3 * len(best.each) < 2 * len(each):
                self.late, self.each, outcomes = best.late, best.each, best.weights
        if self.late is None:
            numbers = {draws: number for number, draws in enumerate(each)}
            outcomes = {(numbers[draws], adds): weight for (draws, adds), weight in outcomes.items()}
        self._outcomes = outcomes
        self._weights: dict[object, Weights] = {}  # By what is added.

    def ways(self, ends: Sequence[tuple[Value, ...]], adds: tuple[tuple[Value, ...], ...]) -> Ways:
        key = None if adds is self.added else adds
        if key not in self._weights:
            self._work.spend(len(self._outcomes) >> 1)
            given = dict(zip(self.added, adds, strict=True))
            outcomes = [(place, *given[draws]) for place, draws in self._outcomes]
            self._weights[key] = tally(outcomes, self._outcomes.values())
        return Ways(self._weights[key], ends if self.late is None else self._forking.forks(ends), self._total)


class _Forking:
    """Outcomes in two steps: all but the draw of one `late` state, and then that draw, given the others.

    That is quicker if the others make little difference to it, so that there are few `tails`.
    """

    def __init__(self, outcomes: Weights, late: int) -> None:
        self.late = late
        given: dict[tuple[Value, ...], Weights] = defaultdict(dict)
        for (draws, adds), weight in outcomes.items():
            given[draws[:late] + draws[late + 1 :], adds][draws] = weight
        self.each: list[tuple[Value, ...]] = []
        self.weights: Weights = {}
        self._tails: list[tuple[slice, list[int]]] = []  # Where its draws are in `each`, and their weights.
        self._heads: list[tuple[int, int]] = []  # Where its draws are in `each`, and the number of its tail.
        tails: dict[object, int] = {}
        heads: dict[object, int] = {}
        for (others, adds), weights in given.items():
            common = gcd(*weights.values())
            tail = {draws[late]: weight // common for draws, weight in weights.items()}
            number = tails.setdefault(frozenset(tail.items()), len(tails))
            if number == len(self._tails):
                self._tails.append((slice(len(self.each), len(self.each) + len(tail)), [*tail.values()]))
                self.each += weights
            head = heads.setdefault((others, number), len(heads))
            if head == len(self._heads):
                self._heads.append((len(self.each), number))
                self.each.append(next(iter(weights)))
            self.weights[head, adds] = common

    def forks(self, ends: Sequence[tuple[Value, ...]]) -> list[Fork]:
        late = self.late
        choices = [(*tally([end[late] for end in ends[where]], shares).items(),) for where, shares in self._tails]
        return [Fork(ends[place][:late], choices[tail], ends[place][late + 1 :]) for place, tail in self._heads]
