"""A function of one small value, as a dict that fills itself."""

from collections.abc import Callable
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")
_ROOM = 512


class Recent(dict[K, V]):
    """`recent[key]` is `function(key)`. It takes half as long as `lru_cache`, and starts afresh when it is full."""

    __slots__ = ("_function",)

    def __init__(self, function: Callable[[K], V]) -> None:
        self._function = function

    def __missing__(self, key: K) -> V:
        if len(self) >= _ROOM:
            self.clear()
        self[key] = value = self._function(key)
        return value
