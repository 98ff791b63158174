"""Keeps what is slow to build in the user's own cache folder. A missing or damaged entry is simply built again.

What comes out is trusted as code is. So the folder is used only if nobody else can write to it.
"""

import os
import sys
from collections.abc import Callable, Iterator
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
    return sys.version + str(sorted(stamp for folder in folders for stamp in _stamps(folder)))


def _stamps(folder: str) -> Iterator[tuple[int, int]]:
    for entry in os.scandir(folder):
        if entry.name.endswith((".py", ".lark")):
            yield entry.stat().st_mtime_ns, entry.stat().st_size
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _stamps(entry.path)


def cached(name: str, key: str, build: Callable[[], bytes]) -> bytes:
    """`build()`, or its saved result. `key` must cover everything that the result depends on."""
    if (content := saved(name, key)) is None:
        save(name, key, content := build())
    return content


def saved(name: str, key: str) -> bytes | None:
    with suppress(OSError):
        found = _read(_path(name))
        if found == _sealed(key, content := found[_SEAL_BYTES:]):
            return content
    return None


def save(name: str, key: str, content: bytes) -> None:
    with suppress(OSError):
        _write(_path(name), _sealed(key, content))


def _path(name: str) -> Path:
    return user_cache_path("ruledsl", appauthor=False) / name


def _sealed(key: str, content: bytes) -> bytes:
    return blake2b(key.encode() + content).digest() + content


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
