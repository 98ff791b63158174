"""The endings with which a ladder goes on for ever. Each has one entry, with its arithmetic, wording and help."""

from typing import NamedTuple

from ruledsl.values.numbers import Number


class Growth(NamedTuple):
    """`words` start its line. The last limit is multiplied by a stride again and again, unless it `adds` the stride.
    If it `restarts`, all the steps come round again, and not only the last.

    `meaning` says it to a player, and `doubling` does so if a stride of 2 has better words. An editor offers it with
    its `help` and a `sample` stride.
    """

    words: str
    adds: bool
    restarts: bool
    sample: str
    help: str
    meaning: str
    doubling: str = ""

    @property
    def standstill(self) -> int:
        """A stride must be more than this to get anywhere."""
        return 0 if self.adds else 1

    def grown(self, limit: Number, stride: Number, count: int = 1) -> Number:
        """Where a limit stands after `count` strides."""
        return limit + stride * count if self.adds else limit * stride**count


_ENTRIES = [
    Growth(
        "each further",
        adds=True,
        restarts=False,
        sample="10 m",
        help="Go on in equal steps",
        meaning="{amount} for each further {stride}, or part of it",
    ),
    Growth(
        "each times",
        adds=False,
        restarts=False,
        sample="2",
        help="Go on in growing steps",
        meaning="{amount} each time that the last limit is multiplied by {stride}",
        doubling="{amount} each time that the last limit doubles",
    ),
    Growth(
        "repeat times",
        adds=False,
        restarts=True,
        sample="10",
        help="Go through all the steps again, further out",
        meaning="the steps repeat at {stride} times their limits, with {amount} each time round",
    ),
]
GROWTHS = {growth.words: growth for growth in _ENTRIES}
