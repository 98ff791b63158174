"""Lists of whole numbers as single numbers, with a digit for each item. Adding those numbers adds the lists.

So several totals at once are one distribution over whole numbers, which can be packed like any other.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import compress, product
from operator import add

from ruledsl.odds.packing import unpacked_weights

Columns = Sequence[Sequence[int]]  # Some lists, by place: all their first items, all their second items, and so on.


class Digits:
    """`reaches` has what each item can come to, once all is added. That makes `size` numbers, from the `lowest` up."""

    __slots__ = ("_strides", "lowest", "reaches", "size")

    def __init__(self, reaches: Sequence[range]) -> None:
        strides, lowest, size = list[int](), 0, 1
        for reach in reversed(reaches):
            strides.insert(0, size)
            lowest += reach.start * size
            size *= reach.stop - reach.start
        self.reaches, self._strides, self.lowest, self.size = reaches, strides, lowest, size

    def numbers(self, columns: Columns) -> Iterable[int]:
        numbers: Iterable[int] = columns[-1]
        for column, stride in zip(columns[:-1], self._strides, strict=False):
            numbers = map(add, numbers, map(stride.__mul__, column))
        return numbers

    def columns(self, numbers: Collection[int]) -> list[Sequence[int]]:
        lowest = self.lowest
        places = [(stride, each.start, each.stop - each.start) for stride, each in zip(self._strides, self.reaches)]  # noqa: B905
        return [[(number - lowest) // stride % size + start for number in numbers] for stride, start, size in places]

    def unpacked(self, packed: int, width: int) -> Iterator[tuple[tuple[int, ...], int]]:
        """Each list with its weight, from the packed weights of the numbers."""
        weights = unpacked_weights(packed, width)
        return zip(compress(product(*self.reaches), weights), filter(None, weights), strict=True)
