"""The highest or lowest few of a list of unknowns, without going through every order that they could come in."""

import operator
from collections.abc import Sequence
from math import comb

from attrs import frozen

from ruledsl.odds.graph import Column, Node, Unknown, UnknownList, Value, Weights, Work, apply
from ruledsl.odds.weights import packable, tally, unpack, width_for


@frozen
class Best:
    """A function of any number of values: the sum of the `keep` best, or only the last of those."""

    keep: int
    highest: bool
    summed: bool

    def __call__(self, *values: Value) -> Value:
        return self.finish(self.extend(values[1:], values[0]))

    def extend(self, kept: tuple[Value, ...], value: Value) -> tuple[Value, ...]:
        return tuple(sorted((*kept, value), reverse=self.highest)[: self.keep])

    def finish(self, kept: tuple[Value, ...]) -> Value:
        return sum(kept) if self.summed else kept[-1]

    def one_by_one(self, values: Sequence[Value], work: Work) -> Value:
        """The same result from a chain of small nodes, which a sweep can take one die at a time."""
        return work.apply(self.finish, UnknownList(work, values).fold(self.extend))

    def of_identical(self, values: Sequence[Value], work: Work) -> Weights | None:
        """The distribution of the sum, if the values are independent and all have the same whole-number odds."""
        if not self.summed or any(type(value) is not Column for value in values):
            return None
        die, *others = (tally(value.values, value.die.weights) for value in values)
        if len({value.mask for value in values}) < len(values) or others.count(die) < len(others) or not packable(die):
            return None
        count, low, worse = len(values), min(die), sum(die.values())
        width = width_for(worse**count)
        work.spend(len(die) * self.keep**2 * (1 + self.keep * (max(die) - low) * width // 20_000))
        # From the best face down: `partial[n]` is the packed odds of the sum so far, when n dice have been placed.
        partial, finished = [1] + [0] * (self.keep - 1), 0
        for face in sorted(die, reverse=self.highest):
            weight, shift = die[face], (face - low) * width
            worse -= weight
            for placed in reversed(range(self.keep)):
                left, wanted, odds = count - placed, self.keep - placed, partial[placed]
                enough = (weight + worse) ** left - worse**left
                for showing in range(1, wanted):
                    ways = comb(left, showing) * weight**showing
                    partial[placed + showing] += odds * ways << shift * showing
                    enough -= ways * worse ** (left - showing)
                finished += odds * enough << shift * wanted
        return unpack(finished, low * self.keep, width)


class Ranked(Node):
    """The nth best of some values. It passes a mark just when n of the values do, which is far cheaper to count."""

    __slots__ = ()
    function: Best

    def __add__(self, other: Value) -> Value:
        return (
            super().__add__(other)
            if isinstance(other, Unknown)
            else Ranked(self.function, [a + other for a in self.args])
        )

    __radd__ = __add__

    def _reaches(self, passes: Sequence[Value]) -> Value:
        best = self.function
        return sum(passes) >= (best.keep if best.highest else len(passes) - best.keep + 1)

    def __ge__(self, mark: Value) -> Value:
        return self._reaches([arg >= mark for arg in self.args])

    def __gt__(self, mark: Value) -> Value:
        return self._reaches([arg > mark for arg in self.args])

    def __le__(self, mark: Value) -> Value:
        return apply(operator.not_, self > mark)

    def __lt__(self, mark: Value) -> Value:
        return apply(operator.not_, self >= mark)
