"""A table of outcomes for a request that is rolled again and again.

Once a request is fixed, its result follows from the totals that its dice show. Where those are few, the finished frame
for each is kept the first time that it comes up. The dice are still thrown in every roll, so a seed means the same.
"""

from math import prod
from typing import Any

from ruledsl.engine.frames import SOURCE, Frame, Value
from ruledsl.engine.program import HeadStart
from ruledsl.engine.sources import Seeded, Source
from ruledsl.limits import Limits
from ruledsl.odds.graph import Place
from ruledsl.values.dice import Dice

_MOST_OUTCOMES = 1000


class _Logged(Seeded):
    __slots__ = ("log",)
    log: list[tuple[Dice, Value]]

    def roll(self, dice: Value, place: Place) -> Value:
        total = super().roll(dice, place)
        self.log.append((dice, total))
        return total

    rolls = Source.rolls  # One by one, so that each is logged.


class Outcomes:
    """A tree: a branch is the next dice to roll, with a dict from their total to what follows. A leaf is a frame."""

    __slots__ = ("_head", "_limits", "_root")

    def __init__(self, head: HeadStart, limits: Limits) -> None:
        self._head = head
        self._limits = limits
        self._root: dict[None, Any] | None = {}

    def roll(self, seed: int) -> Frame:
        source, root = Seeded(self._limits, seed), self._root
        if root is None:
            return self._head.run(source, {})
        node = root.get(None)
        while type(node) is tuple:
            node = node[1].get(source.roll(node[0], ()))
        return node or self._learn(root, seed)

    def _learn(self, branches: dict[Any, Any], seed: int) -> Frame:
        source = _Logged(self._limits, seed)
        source.log = []
        frame = self._head.run(source, {})
        if (
            prod(1 + sum(group.number * (group.sides - 1) for group in dice.groups) for dice, _ in source.log)
            > _MOST_OUTCOMES
        ):
            self._root = None
            return frame
        frame[SOURCE].steps = 1 << 62  # Many results will read this frame, and they must not use up one budget.
        key = None
        for dice, total in source.log:
            branches, key = branches.setdefault(key, (dice, {}))[1], total
        branches[key] = frame
        return frame
