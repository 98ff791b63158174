"""Keeps what is slow to build in the user's own cache folder. A missing or damaged entry is simply built again."""

import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from hashlib import blake2b
from importlib import import_module
from pathlib import Path
from typing import TypeVar

from platformdirs import user_cache_path

from ruledsl.diagnostics import RuleError
from ruledsl.files.writing import write_atomically

T = TypeVar("T")


def code_stamp() -> str:
    """Changes whenever this package's code or grammar does."""
    folders = (import_module(name).__path__[0] for name in ("ruledsl", "ruledsl.grammar"))
    files = (
        Path(top, name)
        for folder in folders
        for top, _, names in os.walk(folder)
        for name in names
        if name.endswith((".py", ".lark"))
    )
    return str(sorted((status.st_mtime_ns, status.st_size) for status in map(Path.stat, files)))


def cached(name: str, key: str, build: Callable[[], T], is_current: Callable[[T], bool] = lambda _: True) -> T:
    """`build()`, or its saved result. `key` and `is_current` must cover everything that the result depends on."""
    path = user_cache_path("ruledsl", appauthor=False) / name

    def seal(content: bytes) -> bytes:
        return blake2b(key.encode() + content).digest()

    with suppress(Exception):
        saved = path.read_bytes()
        if saved[:64] == seal(saved[64:]):
            loaded: T = pickle.loads(saved[64:])
            if is_current(loaded):
                return loaded
    built = build()
    with suppress(OSError, RecursionError, RuleError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        content = pickle.dumps(built)
        write_atomically(path, seal(content) + content)
    return built
