"""Finds exactly where the odds change as a number or a distance goes through a span.

The action is run with a `Moving` in place of that input. A `Moving` is a number that also knows how fast it changes
with the input, so each comparison or rounding of it can say at which input it would come out differently. The nearest
of those on either side bound a stretch in which the rules take the same path for every roll. The rest of the span is
then searched in the same way. Ladders, tables of spans, `if` and `round` are all found without knowing about any of
them, and however narrow their steps are.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from math import floor
from typing import Any

from ruledsl.values.numbers import Number


class Stretch:
    """The inputs between `low` and `high`, which `here` is one of. Both equal `here` if it is an edge itself."""

    def __init__(self, low: Fraction, high: Fraction) -> None:
        self.low = low
        self.high = high
        self.here = (low + high) / 2

    def cut(self, edge: Fraction) -> None:
        if edge <= self.here:
            self.low = max(self.low, edge)
        if edge >= self.here:
            self.high = min(self.high, edge)


def _comparison(compare: Callable[[Any, Any], bool]) -> Callable[["Moving", object], Any]:
    def method(self: "Moving", other: object) -> Any:
        if isinstance(other, float):  # The open end of a span.
            return compare(0, other)
        if not isinstance(other, Moving | Number):
            return NotImplemented
        gap = self - other
        return compare(gap.measured_against(0) if isinstance(gap, Moving) else gap, 0)

    return method


class Moving:
    """`value + slope * (input - here)`. The engine takes it for a number, and keeps it as its own numerator.

    What would not give a straight line, such as a square, is left out, and so raises TypeError or AttributeError.
    """

    __slots__ = ("slope", "stretch", "value")
    denominator = 1

    def __init__(self, value: Number, slope: Number, stretch: Stretch) -> None:
        self.value = value
        self.slope = slope
        self.stretch = stretch

    def _with(self, value: Number, slope: Number) -> Any:
        return Moving(value, slope, self.stretch) if slope else int(value) if value.denominator == 1 else value

    def measured_against(self, *marks: Number) -> Number:
        """The value, for a decision that changes where it passes any of these marks."""
        for mark in marks:
            self.stretch.cut(self.stretch.here + Fraction(mark - self.value) / self.slope)
        return self.value

    @property
    def numerator(self) -> "Moving":
        return self

    def __add__(self, other: object) -> Any:
        if isinstance(other, Moving):
            return self._with(self.value + other.value, self.slope + other.slope)
        return self._with(self.value + other, self.slope) if isinstance(other, Number) else NotImplemented

    def __mul__(self, other: object) -> Any:
        return self._with(self.value * other, self.slope * other) if isinstance(other, Number) else NotImplemented

    def __neg__(self) -> Any:
        return self * -1

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: object) -> Any:
        return -self + other

    def __abs__(self) -> Any:
        return -self if self < 0 else self

    def __floor__(self) -> int:
        below = floor(self.value)
        self.measured_against(below, below + 1)
        return below

    def __ceil__(self) -> Any:
        return -(-self // 1)

    def __divmod__(self, other: Number) -> tuple[Any, int]:
        """The engine divides with `divmod`, and takes the quotient if nothing is left over."""
        return self * Fraction(1, other), 0

    def __floordiv__(self, other: Number) -> Any:
        return floor(self * Fraction(1, other))

    def __mod__(self, other: Number) -> Any:
        return self - other * (self // other)

    def __hash__(self) -> int:
        return hash((self.value, self.slope, self.stretch))

    __radd__ = __add__
    __rmul__ = __mul__
    __eq__ = _comparison(operator.eq)
    __ne__ = _comparison(operator.ne)
    __lt__ = _comparison(operator.lt)
    __le__ = _comparison(operator.le)
    __gt__ = _comparison(operator.gt)
    __ge__ = _comparison(operator.ge)


def find_edges(run: Callable[[Moving], object], low: Number, high: Number, most: int) -> list[Fraction] | None:
    """`low`, `high` and every input between them at which `run` decides something differently, in order.

    None if `run` does not treat its input in straight lines, or if more than `most` runs would be needed.
    """
    edges = {Fraction(low), Fraction(high)}
    waiting = [(Fraction(low), Fraction(high))]
    for _ in range(most):
        if not waiting:
            return sorted(edges)
        start, end = waiting.pop()
        stretch = Stretch(start, end)
        try:
            run(Moving(stretch.here, 1, stretch))
        except (TypeError, AttributeError):
            return None
        edges |= {stretch.low, stretch.high}
        waiting += [(a, b) for a, b in ((start, stretch.low), (stretch.high, end)) if a < b]
    return None
