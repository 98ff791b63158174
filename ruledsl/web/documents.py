"""The text that a page edits, and the one file, if any, that it may be saved to."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

from attrs import frozen

from ruledsl import RuleError
from ruledsl.authoring.starters import starting_text
from ruledsl.files.bundled import bundled_paths, find_ruleset
from ruledsl.files.reading import decode, read_bytes
from ruledsl.files.writing import create, encode_like, write_atomically, writing
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.values.text import quoted


class Saved(NamedTuple):
    """A file's text as the editor holds it, and a fingerprint of its bytes."""

    text: str
    fingerprint: str


def _saved(content: bytes, name: str) -> Saved:
    text = decode(content, name).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    return Saved(text, sha256(content).hexdigest())


def _is_bundled(path: Path) -> bool:
    """By whatever path or link it is reached."""
    return any(map(path.samefile, bundled_paths().values()))


@frozen
class Document:
    """With no `path` there is only `content`, and nothing is ever written. `key` names its draft in the browser."""

    key: str
    file_name: str
    path: Path | None = None
    content: bytes = b""
    remark: str = ""

    @classmethod
    def open(cls, ruleset: str) -> Self:
        """Raises `RuleError` if it is not a text file. Mistakes in the text are for the page to show."""
        path = find_ruleset(ruleset)
        content = read_bytes(path, DEFAULT_LIMITS)
        if _is_bundled(path):
            return cls(f"bundled {path.stem}", path.name, None, content, "Bundled: edits here never change it")
        decode(content, str(path))
        return cls(f"file {path.resolve()}", path.name, path.absolute())

    @classmethod
    def house_rule(cls, parent: str) -> Self:
        name = f"my-{parent}.rules"
        text = starting_text(Path(name), parent, DEFAULT_LIMITS)
        return cls(f"house rule {parent}", name, None, text.encode(), "New: download it to keep it")

    @classmethod
    def new_system(cls) -> Self:
        name = "my-system.rules"
        text = starting_text(Path(name), None, DEFAULT_LIMITS)
        return cls("new system", name, None, text.encode(), "New: download it to keep it")

    @classmethod
    def copy_of(cls, file_name: str, stamp: str, content: bytes) -> Self:
        """A file that the browser sent. `stamp` keeps the drafts of two files with one name apart."""
        return cls(f"opened {stamp}/{file_name}", file_name, None, content, "A copy: download it to keep your changes")

    @property
    def name(self) -> str:
        return Path(self.file_name).stem

    def read(self) -> Saved:
        return _saved(read_bytes(self.path, DEFAULT_LIMITS) if self.path else self.content, self.file_name)

    def look(self) -> tuple[Saved, str]:
        """`read`, or else no text and the reason. The page still opens, since a draft may now be the only copy."""
        try:
            return self.read(), ""
        except RuleError as error:
            return Saved("", ""), "the file is gone from disk" if error.code == "missing-file" else error.message

    def stamp(self) -> object:
        """Changes when the file does, and costs next to nothing."""
        with suppress(OSError):
            return self.path and (status := self.path.stat()) and (status.st_mtime_ns, status.st_size, status.st_mode)
        return None

    def save(self, text: str, fingerprint: str) -> Saved:
        """Write the text, unless the file has changed since it was edited from. A file that is gone is made again."""
        assert self.path
        if not os.path.lexists(self.path):
            DEFAULT_LIMITS.require("file_bytes", len(text.encode()))
            create(self.path, text.encode())
            return self.read()
        old = read_bytes(self.path, DEFAULT_LIMITS)
        saved = _saved(old, self.file_name)
        if saved.text == text:
            return saved
        if saved.fingerprint != fingerprint or _is_bundled(self.path):
            raise RuleError("changed-on-disk", f"{quoted(self.file_name)} has changed on disk since you began editing")
        content = encode_like(text, old)
        DEFAULT_LIMITS.require("file_bytes", len(content))
        saved = _saved(content, self.file_name)
        with writing(self.path):
            write_atomically(self.path, content)
        return saved
