"""Reads a user's text file, or says why it cannot be read."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.values.text import quoted, suggestion

_NOT_TEXT = {
    b"PK\x03\x04": "a Word document or a workbook",
    b"\xd0\xcf\x11\xe0": "a Word document or a workbook",
    b"{\\rtf": "a Rich Text (RTF) document",
    b"%PDF": "a PDF document",
}
# ftfy copies the rest of the file at each of these, which no editor writes, so a file full of them would take minutes.
_SLOW_TO_DECODE = re.compile(rb"\xc0\x80|\xed[\xa0-\xbf][\x80-\xbf]")
_SAVE_AS_TEXT = 'use "Save as" and pick plain text, or CSV for a table'


def read_bytes(path: Path, limits: Limits) -> bytes:
    try:
        with suppress(FileNotFoundError, NotADirectoryError):
            path.stat()  # From Python 3.14, `is_file` says no even when it is only forbidden to look.
        if not path.is_file():
            raise _not_a_file(path)
        with path.open("rb") as file:
            content = file.read(limits.file_bytes + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise RuleError("unreadable-file", f"{quoted(str(path))} cannot be read: {reason}") from None
    if len(content) > limits.file_bytes:
        refusal = limits.exceeded("file_bytes")
        refusal.notes = (f"the file is {quoted(str(path))}",)
        raise refusal
    return content


def decode(content: bytes, name: str) -> str:
    return decode_with_encoding(content, name)[0]


def decode_with_encoding(content: bytes, name: str) -> tuple[str, str]:
    for signature, kind in _NOT_TEXT.items():
        if content.startswith(signature):
            raise RuleError("not-text", f"{quoted(name)} is {kind}, not plain text", hint=_SAVE_AS_TEXT)
    not_text = RuleError("not-text", f"{quoted(name)} is not plain text", hint=_SAVE_AS_TEXT)
    if next(islice(_SLOW_TO_DECODE.finditer(content), 500, None), None):
        raise not_text
    try:
        text, encoding = _decoded(content)
    except UnicodeError:
        raise not_text from None
    if "\0" in text:
        raise not_text
    return text, encoding


def _decoded(content: bytes) -> tuple[str, str]:
    """ftfy knows only Unicode and Western code pages. Libraries that know more take "Fusil à pompe" for Cyrillic."""
    with suppress(UnicodeError):
        return content.decode(), "utf-8"  # What ftfy would give, without the time that it takes to import.
    import ftfy

    return ftfy.guess_bytes(content)


def _not_a_file(path: Path) -> RuleError:
    name = quoted(str(path))
    if path.exists():
        kind = "a folder" if path.is_dir() else "a pipe or a device"
        return RuleError("not-a-file", f"{name} is {kind}, not a file", hint="give the path of a saved file")
    for ending in (".txt", ".rules.txt", ".rtf", ".docx"):
        if Path(f"{path}{ending}").is_file():
            cure = 'the editor added ".txt", so rename the file without it' if ".txt" in ending else _SAVE_AS_TEXT
            hint = f"{quoted(path.name + ending)} is there: {cure}"
            return RuleError("missing-file", f"there is no file {name}", hint=hint)
    beside = (other.name for other in path.parent.glob("*") if other.suffix.lower() == (path.suffix or ".rules"))
    return RuleError("missing-file", f"there is no file {name}", hint=suggestion(path.name, beside))
