"""The one thing that is kept from one request to the next: results, by the figures that decide them."""

from typing import NamedTuple

from ruledsl.values.types import Value

# In outcomes of about 100 bytes each.
_ROOM = 300_000
_OVERHEAD = 10


class Remembered(NamedTuple):
    """It is charged the `steps` that it first cost, so that no limit depends on what was asked before."""

    result: Value
    steps: int


class Memory(dict[object, Remembered]):
    """It starts afresh when it is full."""

    __slots__ = ("_used",)

    def __init__(self) -> None:
        self._used = 0

    def keep(self, key: object, entry: Remembered, size: int) -> None:
        if self._used + size > _ROOM:
            self.forget()
        if size <= _ROOM:
            self._used += size + _OVERHEAD
            self[key] = entry

    def forget(self) -> None:
        self.clear()
        self._used = 0
