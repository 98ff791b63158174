"""The general way to a distribution: take the dice one at a time, and merge the possibilities that have come to agree.

A state is one row of values for the unknowns that later steps still need, with a weight. When the result is a sum of
whole numbers, the total is not part of the state: each weight is then itself a packed distribution of the total so far.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, repeat
from math import prod
from typing import NamedTuple

from ruledsl.odds.graph import Column, Die, Draw, Node, Unknown, Value, Weights, Work, place_of
from ruledsl.odds.weights import as_part, pack, packable, product_steps, tally, to_common_total, unpack, width_for


class Addend(NamedTuple):
    """One term of a sum. `weights_for` gives its distribution once the `inputs` are known, or it is `inputs[0]`."""

    inputs: tuple[Unknown, ...]
    weights_for: Callable[[tuple[Value, ...]], Weights] | None


class NotPackable(Exception):
    """A term of the sum is not a small whole number."""


class _TooNarrow(Exception):
    """The weights outgrew their packing. Only a `Draw` can do that, since its weights are not known beforehand."""


def in_order(roots: Iterable[Unknown], stop: Callable[[Unknown], bool] = lambda _: False) -> list[Unknown]:
    """Each unknown once, after its arguments. The argument with the most dice comes first, which keeps fewest alive."""
    order: list[Unknown] = []
    seen: set[Unknown] = set()
    waiting = [(root, False) for root in roots][::-1]
    while waiting:
        value, ready = waiting.pop()
        if ready:
            order.append(value)
        elif value not in seen:
            seen.add(value)
            waiting.append((value, True))
            if isinstance(value, Node) and not stop(value):
                for arg in sorted(value.inputs, key=_dice_count) if len(value.inputs) > 1 else value.inputs:
                    waiting.append((arg, False))
    return order


def _dice_count(value: Unknown) -> int:
    return value.mask.bit_count()


def sweep_value(order: list[Unknown]) -> Weights:
    """The weights of the last of some unknowns, which are as `in_order` gives them."""
    target = order[-1]
    states = _States(target.work, _schedule(order, []), 0)
    states.uses[target] += 1
    states.run()
    return tally(states.columns[target], states.weights)


def sweep_sum(addends: list[Addend], beside: Node | None, below: Iterable[Unknown], work: Work) -> dict[Value, Weights]:
    """The weights of a sum, for each value of an unknown `beside` it, or under the key None if there is none.

    `below` are all the unknowns that these depend on, from which the size of the weights is known.
    """
    wanted = [beside] if beside else []
    steps = _schedule(in_order([*(arg for addend in addends for arg in addend.inputs), *wanted]), addends)
    width = width_for(prod(sum(die.weights) for die in {value.die for value in below if isinstance(value, Column)}))
    while True:
        states = _States(work, steps, width)
        states.uses.update(wanted)
        try:
            states.run()
        except _TooNarrow:
            width *= 2
        else:
            totals = tally(states.columns[beside] if beside else repeat(None), states.weights)
            work.spend(len(totals) * states.span)
            return {value: unpack(packed, states.low, width) for value, packed in totals.items()}


def _schedule(order: list[Unknown], addends: list[Addend]) -> list[Node | Addend]:
    """Finish with the dice of one pass before starting on the next.

    Addends that wait on the same dice go last first. For the passes of `1 to hits` that is Horner's rule: each addend
    then multiplies a single state.
    """
    places = sorted({place_of(value) for value in order if isinstance(value, Column | Draw)})
    bits = {place: 1 << rank for rank, place in enumerate(places)}
    waits: dict[Unknown, int] = {}

    def wait(step: Node | Addend) -> int:
        total = 0
        for arg in step.inputs:
            total |= waits[arg]
        return total

    for value in order:
        own = bits[place_of(value)] if isinstance(value, Column | Draw) else 0
        waits[value] = own | wait(value) if isinstance(value, Node) else own
    steps: list[Node | Addend] = [*(value for value in order if isinstance(value, Node)), *addends[::-1]]
    return sorted(steps, key=lambda step: waits[step] if isinstance(step, Node) else wait(step))


def _merged(columns: dict[Unknown, list[Value]], weights: list[int]) -> tuple[dict[Unknown, list[Value]], list[int]]:
    """The same rows, with those that agree in every column taken together."""
    if len(columns) == 1:
        ((key, column),) = columns.items()
        merged = tally(column, weights)
        return {key: [*merged]}, [*merged.values()]
    merged = tally(zip(*columns.values(), strict=True), weights)
    return dict(zip(columns, map(list, zip(*merged, strict=True)), strict=True)), [*merged.values()]


class _States:
    def __init__(self, work: Work, steps: list[Node | Addend], width: int) -> None:
        self.work = work
        self.steps = steps
        self.width = width
        self.room = work.limits.states * 64  # In words of memory.
        self.low = self.span = 0
        self.total = 1
        self.weights = [1]
        self.columns: dict[Unknown, list[Value]] = {}
        self.can_merge = False
        self.uses = Counter(arg for step in steps for arg in step.inputs)
        self.wanted: dict[Die, list[Column]] = {}
        for value in self.uses:
            if isinstance(value, Column):
                self.wanted.setdefault(value.die, []).append(value)

    def run(self) -> None:
        for step in self.steps:
            needed = step.inputs
            for arg in needed:
                if isinstance(arg, Column) and arg not in self.columns:
                    self._join(arg.die)
            if isinstance(step, Addend):
                self._add(step)
            elif isinstance(step, Draw):
                self._draw(step)
            else:
                args = [self.columns[arg] if isinstance(arg, Unknown) else repeat(arg) for arg in step.args]
                self.columns[step] = self.work.over(step.function, args, len(self.weights))
            for arg in needed:
                self.uses[arg] -= 1
                if not self.uses[arg]:
                    del self.columns[arg]
                    self.can_merge = True

    def _pay(self, rows: int, more_bits: int = 0) -> None:
        """Rows outnumber states for a moment, between the coming of a die and the next merge."""
        bits = self.total.bit_length() + self.span * self.width + more_bits
        cells = 8 + len(self.columns)
        if rows * (cells + (bits >> 6)) > self.room:
            raise self.work.limits.exceeded("states")
        self.work.spend(4 + (rows * (cells + (bits >> 9)) >> 4))

    def _scale(self, total: int) -> None:
        self.total *= total
        if self.width and self.total.bit_length() > self.width:
            raise _TooNarrow

    def _merge(self) -> None:
        if not self.can_merge:
            return
        self.can_merge = False
        self._pay(len(self.weights))
        if not self.columns:
            self.weights = [sum(self.weights)]
            return
        self.columns, self.weights = _merged(self.columns, self.weights)
        self.work.limits.require("states", len(self.weights))

    def _join(self, die: Die) -> None:
        """Bring in a die, with the faces that no later step tells apart taken together."""
        self._merge()
        faces, shares = _merged({column: column.values for column in self.wanted[die]}, die.weights)
        rows = len(self.weights)
        self._scale(sum(shares))
        self._pay(rows * len(shares), 64 * len(faces))
        if rows > 1:
            faces = {key: [*chain.from_iterable(map(repeat, values, repeat(rows)))] for key, values in faces.items()}
        self.columns = {value: column * len(shares) for value, column in self.columns.items()} | faces
        self.weights = [weight * share for share in shares for weight in self.weights]

    def _outcomes(self, keys: Sequence[Value], weights_for: Callable[[Value], Weights]) -> dict[Value, Weights]:
        """The distribution for each distinct key, all with one total."""
        distinct = dict.fromkeys(keys)
        parts, total = to_common_total([weights_for(key) for key in distinct])
        self._scale(total)
        return dict(zip(distinct, parts, strict=True))

    def _draw(self, draw: Draw) -> None:
        self._merge()
        causes = self.columns[draw.args[0]]
        outcomes = self._outcomes(causes, draw.weights_for)
        parts = [outcomes[cause] for cause in causes]
        sizes = [*map(len, parts)]
        self._pay(sum(sizes))
        self.columns = {key: [*chain.from_iterable(map(repeat, column, sizes))] for key, column in self.columns.items()}
        self.columns[draw] = [*chain.from_iterable(parts)]
        self.weights = [
            weight * share for weight, part in zip(self.weights, parts, strict=True) for share in part.values()
        ]

    def _add(self, addend: Addend) -> None:
        width = self.width
        if addend.weights_for is None:
            values = self.columns[addend.inputs[0]]
            low = self._make_room(values)
            self.weights = [weight << (value - low) * width for weight, value in zip(self.weights, values, strict=True)]
            return
        self._merge()
        keys = [*zip(*[self.columns[arg] for arg in addend.inputs], strict=True)] or [()] * len(self.weights)
        outcomes = self._outcomes(keys, addend.weights_for)
        low = self._make_room([*chain.from_iterable(outcomes.values())])
        # Each factor is packed from its own lowest value, and shifted afterwards, so that no zeros are multiplied.
        factors = {
            key: (pack(as_part(part), min(part), width), (min(part) - low) * width) for key, part in outcomes.items()
        }
        longest = max([factor.bit_length() for factor, _ in factors.values()])
        self.work.spend(product_steps(sum(map(int.bit_length, self.weights)) + longest, longest))
        rows = zip(self.weights, map(factors.__getitem__, keys), strict=True)
        self.weights = [weight * factor << shift for weight, (factor, shift) in rows]

    def _make_room(self, values: list[Value]) -> int:
        """Get ready to add one of these values to each total, and give the lowest of them."""
        if not packable(values):
            raise NotPackable
        low: int = min(values)
        high = max(values)
        self.low += low
        self.span += high - low
        self._pay(len(self.weights))
        return low
