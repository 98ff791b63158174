"""Between places and the protocol's positions, whose columns count the units that the editor chose."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec

# pygls splits lines as Python does, but the protocol has only these three breaks.
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|\Z)")


@lru_cache(8)
def _lines(text: str) -> tuple[list[str], list[int]]:
    lines = _LINE.findall(text)
    lines = lines[:-1] if lines[1:] and not lines[-2].endswith(("\r", "\n")) else lines
    return lines, [0, *accumulate(map(len, lines[:-1]))]


def offset_of(position: types.Position, text: str, codec: PositionCodec) -> int:
    lines, starts = _lines(text)
    if position.line >= len(lines):
        return len(text)
    units = list(accumulate(map(codec.client_num_units, lines[position.line].rstrip("\r\n"))))
    return starts[position.line] + bisect_right(units, position.character)


def range_of(start: int, end: int, text: str, codec: PositionCodec) -> types.Range:
    starts = _lines(text)[1]

    def position(offset: int) -> types.Position:
        line = bisect_right(starts, offset) - 1
        return types.Position(line, codec.client_num_units(text[starts[line] : offset]))

    return types.Range(position(start), position(end))
