"""A pool of identical dice, kept as one die and a count for as long as nothing tells its dice apart."""

from ruledsl.odds.graph import Column, Die, Node, Place, UnknownList, Value, Weights, Work, total
from ruledsl.odds.weights import add_copies, tally


class Pool:
    """`dice` stays None until something needs them one by one."""

    __slots__ = ("_first", "count", "dice", "mask", "weights", "work")

    def __init__(self, work: Work, weights: list[int], count: int, place: Place) -> None:
        self.work = work
        self.weights = weights
        self.count = count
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

    __slots__ = ("_listed",)

    def __init__(self, listed: PoolList) -> None:
        self.work, self.mask, self.function, self.solved = listed.work, listed.pool.mask, total, None
        self._listed = listed

    def __getattr__(self, name: str) -> Value:
        if name not in ("args", "inputs"):
            raise AttributeError(name)
        self.args, self.inputs = tuple(self._listed.items), [*self._listed.items]
        return getattr(self, name)

    @property
    def pool(self) -> Pool:
        return self._listed.pool

    def weights(self) -> Weights:
        return add_copies(tally(self._listed.values, self.pool.weights), self.pool.count, self.work)
