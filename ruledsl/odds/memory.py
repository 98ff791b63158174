"""What is kept from one request to the next: solved parts, by the figures that decide them, and sums."""

from ruledsl.values.types import Value

_ROOM = 300_000  # In outcomes, of about 100 bytes each.


class Memory(dict[object, tuple[Value, int]]):
    """Each entry is a result and the steps that it first cost. It is charged those again whenever it is used, so that
    no limit depends on what was asked before. The memory starts afresh when it is full.
    """

    __slots__ = ("_used",)

    def __init__(self) -> None:
        self._used = 0

    def grow(self, outcomes: int) -> None:
        self._used += outcomes
        if self._used > _ROOM:
            self.forget()

    def forget(self) -> None:
        self.clear()
        self._used = 0
