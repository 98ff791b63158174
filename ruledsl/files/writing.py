"""Writing a user's file so that nothing is lost."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copystat

from ruledsl.diagnostics import RuleError
from ruledsl.files.reading import decode, decode_with_encoding
from ruledsl.values.text import line_ending, quoted


def encode_like(text: str, original: bytes) -> bytes:
    """The text with the encoding, byte order mark and line endings of the file that it replaces.

    If that encoding cannot hold the text it becomes UTF-8, so that no character is lost.
    """
    old, encoding = decode_with_encoding(original, "the file")
    text = re.sub("\r\n?|\n", line_ending(old), text.removeprefix("\ufeff"))
    if original.startswith(b"\xfe\xff"):  # Python would write UTF-16 in this machine's byte order.
        return f"\ufeff{text}".encode("utf-16-be", "replace")
    text = f"\ufeff{text}" if old.startswith("\ufeff") else text
    content = text.encode(encoding, "replace")
    return content if decode(content, "the file") == text else text.encode(errors="replace")


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file's content in one step. It keeps its links, owner and permissions. Raises `OSError`."""
    target = Path(os.path.realpath(path))
    old = target.stat() if target.exists() else None
    if old and not target.is_file():
        raise OSError(errno.EINVAL, "it is not a regular file")
    if old and not (old.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "it is read-only")
    draft = target.with_name(f".ruledsl-{os.urandom(4).hex()}.tmp")
    _write_new(draft, content, 0o600 if old else 0o666)
    if old and (old.st_nlink > 1 or not _take_on_attributes(draft, target)):
        # A new file would cut off the other hard links, or change the owner. If this fails the draft is the rescue.
        with target.open("r+b") as file:
            file.write(content)
            file.truncate()
            os.fsync(file.fileno())
        draft.unlink()
        return
    try:
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def create(path: Path, content: bytes) -> None:
    """Write a file that is not there yet."""
    with writing(path):
        try:
            _write_new(path, content, 0o666)
        except FileExistsError:
            hint = "pick another name, or move that file away first"
            raise RuleError("unwritable-file", f"{quoted(str(path))} is already there", hint=hint) from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns a failure to write into a message."""
    try:
        yield
    except (OSError, ValueError) as error:
        reason = (
            "there is no such folder" if isinstance(error, FileNotFoundError) else getattr(error, "strerror", error)
        )
        raise RuleError("unwritable-file", f"{quoted(str(path))} cannot be written: {reason}") from None


def _write_new(path: Path, content: bytes, mode: int) -> None:
    file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    try:
        with file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        path.unlink()
        raise


def _take_on_attributes(draft: Path, target: Path) -> bool:
    with suppress(OSError):
        old, new = target.stat(), draft.stat()
        if (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid):
            os.chown(draft, old.st_uid, old.st_gid)
        copystat(target, draft)
        os.utime(draft)
        return True
    return False
