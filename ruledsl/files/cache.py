"""Keeps what is slow to build in the user's own cache folder. A missing or damaged entry is simply built again."""

import pickle
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b
from typing import TypeVar

from platformdirs import user_cache_path

from ruledsl.files.writing import write_atomically

T = TypeVar("T")


def cached(name: str, key: str, build: Callable[[], T]) -> T:
    """`build()`, or its saved result. `key` must hold everything that the result depends on."""
    path = user_cache_path("ruledsl", appauthor=False) / name

    def seal(content: bytes) -> bytes:
        return blake2b(key.encode() + content).digest()

    with suppress(Exception):
        saved = path.read_bytes()
        if saved[:64] == seal(saved[64:]):
            loaded: T = pickle.loads(saved[64:])
            return loaded
    built = build()
    with suppress(OSError, RecursionError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        content = pickle.dumps(built)
        write_atomically(path, seal(content) + content)
    return built
