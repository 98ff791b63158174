"""A pool of identical dice, kept as one die and a count for as long as nothing tells its dice apart."""

from functools import partial
from math import comb
from operator import mul

from ruledsl.odds.graph import Column, Die, Draw, Node, Place, Unknown, UnknownList, Value, Weights, Work, total
from ruledsl.odds.weights import add_copies, tally


class Pool:
    """`dice` stays None until something needs them one by one."""

    __slots__ = ("_first", "count", "dice", "mask", "place", "weights", "work")

    def __init__(self, work: Work, weights: list[int], count: int, place: Place) -> None:
        self.work = work
        self.weights = weights
        self.count = count
        self.place = place
        self.dice: list[Die] | None = None
        self._first = len(work.places)
        self.mask = (1 << count) - 1 << self._first
        work.spend(count * (1 + (self._first + count >> 8)))
        work.places += [(*place, number) for number in range(count)]

    def columns(self, values: list[Value]) -> tuple[Column, ...]:
        if self.dice is None:
            self.dice = [Die(self.work, 1 << self._first + number, self.weights) for number in range(self.count)]
        self.work.spend(self.count)
        return tuple([Column(die, values) for die in self.dice])


class PoolList(UnknownList):
    """The same function of each die of a pool: `values` has its result for each face."""

    __slots__ = ("pool", "values")

    def __init__(self, pool: Pool, values: list[Value]) -> None:
        self.work, self.guards, self.has_gaps, self.total = pool.work, None, False, None
        self.pool = pool
        self.values = values

    def __getattr__(self, name: str) -> Value:
        """Only `items` gets here, the first time that it is read."""
        if name != "items":
            raise AttributeError(name)
        self.items = self.pool.columns(self.values)
        return self.items


class PoolSum(Node):
    """The sum of a `PoolList`. It has `args` only if it has to be solved together with others that read its pool."""

    __slots__ = ("listed",)

    def __init__(self, listed: PoolList) -> None:
        self.work, self.mask, self.function, self.solved = listed.work, listed.pool.mask, total, None
        self.listed = listed

    def __getattr__(self, name: str) -> Value:
        if name not in ("args", "inputs"):
            raise AttributeError(name)
        self.args, self.inputs = tuple(self.listed.items), [*self.listed.items]
        return getattr(self, name)

    @property
    def pool(self) -> Pool:
        return self.listed.pool

    def weights(self) -> Weights:
        return add_copies(tally(self.listed.values, self.pool.weights), self.pool.count, self.work)


def by_faces(sums: list[PoolSum]) -> dict[Unknown, Value]:
    """Stand-ins for sums that share a pool, where it is quicker to go face by face than die by die.

    How many dice show the first kind of face is one die, how many of the rest show the second is the next, and so on.
    Faces are of one kind if none of the sums tells them apart.
    """
    by_pool: dict[Pool, list[PoolSum]] = {}
    for each in sums:
        if each.pool.dice is None and not each.work.has_failures:
            by_pool.setdefault(each.pool, []).append(each)
    stand_ins: dict[Unknown, Value] = {}
    for pool, readers in by_pool.items():
        kinds = tally(zip(*[each.listed.values for each in readers], strict=True), pool.weights)
        if len(kinds) > len(readers) + 1:
            continue
        work, rest = pool.work, sum(kinds.values())
        left: Value = pool.count
        totals: list[Value] = [0] * len(readers)
        for number, (values, weight) in enumerate(kinds.items()):
            rest -= weight
            odds, place = partial(_binomial, work, weight, rest), (*pool.place, number)
            if isinstance(left, Unknown):
                showing = Draw(odds, left, work.new_bit(place)) if rest else left
            else:
                showing = work.column(odds(left), place)
            left = left - showing
            totals = [t + work.apply(mul, showing, v) if v else t for t, v in zip(totals, values, strict=True)]
        stand_ins |= dict(zip(readers, totals, strict=True))
    return stand_ins


def _binomial(work: Work, yes: int, no: int, count: int) -> Weights:
    work.spend(count * (1 + count // 100))
    weights = {some: comb(count, some) * yes**some * no ** (count - some) for some in range(count + 1)}
    return weights if no else {count: 1}
