"""Keeps what is slow to build in the user's own cache folder. A missing or damaged entry is simply built again.

What comes out is trusted as code is. So the folder is used only if nobody else can write to it.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from importlib import import_module
from pathlib import Path

from platformdirs import user_cache_path

_SEAL_BYTES = 64


@cache
def code_stamp() -> str:
    """Changes whenever Python, this package's code or its grammar does."""
    folders = (import_module(name).__path__[0] for name in ("ruledsl", "ruledsl.grammar"))
    files = (
        f"{top}/{name}"
        for folder in folders
        for top, _, names in os.walk(folder)
        for name in names
        if name.endswith((".py", ".lark"))
    )
    return sys.version + str(sorted((status.st_mtime_ns, status.st_size) for status in map(os.stat, files)))


def cached(name: str, key: str, build: Callable[[], bytes]) -> bytes:
    """`build()`, or its saved result. `key` must cover everything that the result depends on."""

    def sealed(content: bytes) -> bytes:
        return blake2b(key.encode() + content).digest() + content

    path = user_cache_path("ruledsl", appauthor=False) / name
    with suppress(OSError):
        saved = _read(path)
        if saved == sealed(saved[_SEAL_BYTES:]):
            return saved[_SEAL_BYTES:]
    built = build()
    with suppress(OSError):
        _write(path, sealed(built))
    return built


def _require_own(status: os.stat_result, forbidden: int) -> None:
    """Windows has no such bits. There the folder is inside the user's profile, which is private."""
    if sys.platform != "win32" and (status.st_uid != os.geteuid() or status.st_mode & forbidden):
        raise PermissionError


def _read(path: Path) -> bytes:
    _require_own(path.parent.stat(), 0o022)
    with path.open("rb") as file:
        # The open file is asked too, since the folder could have been swapped a moment ago.
        _require_own(os.fstat(file.fileno()), 0o077)
        return file.read()


def _write(path: Path, content: bytes) -> None:
    from tempfile import mkstemp  # Most commands write nothing.

    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _require_own(path.parent.stat(), 0o022)
    descriptor, draft = mkstemp(dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
