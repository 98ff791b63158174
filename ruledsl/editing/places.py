"""Between a file as it was typed and the cleaned text that the checker sees.

Cleaning drops invisible characters, joins accents to their letters and makes every line break one character.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from attrs import field, frozen

from ruledsl.diagnostics import Source
from ruledsl.values.text import LINE_BREAK, plain


@frozen(eq=False, slots=False)
class File:
    """It has no `path` if it is only in an editor, or is a workbook's sheet. Only an author's own `is_editable`."""

    source: Source
    typed: str = field(repr=False)
    path: Path | None
    is_editable: bool

    @property
    def name(self) -> str:
        return Path(self.source.name).name

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in LINE_BREAK.finditer(self.typed))]

    def typed_offset(self, offset: int) -> int:
        if self.typed == self.source.text:
            return min(offset, len(self.typed))
        number = min(bisect_right(self.source.line_starts, offset), len(self._line_starts)) - 1
        start, column = self._line_starts[number], offset - self.source.line_starts[number]
        end = LINE_BREAK.search(self.typed, start)
        line = self.typed[start : end.start() if end else None]
        if self.source.text.startswith(line, self.source.line_starts[number]):
            return start + min(column, len(line))
        return start + bisect_left(range(1, len(line) + 1), column + 1, key=lambda length: len(plain(line[:length])))

    def checked_offset(self, typed_offset: int) -> int:
        return len(plain(self.typed[:typed_offset]))


class Place(NamedTuple):
    file: File
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.file.typed[self.start : self.end]


def edited(file: File, edits: Iterable[tuple[Place, str]]) -> str:
    """The file's text once those of the edits that are in it have been made."""
    pieces, position = [], 0
    for start, end, text in sorted((place.start, place.end, text) for place, text in edits if place.file is file):
        pieces += [file.typed[position:start], text]
        position = end
    return "".join([*pieces, file.typed[position:]])
