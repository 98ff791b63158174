"""Tables of plain text, for the terminal and the workbench."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest
from textwrap import wrap
from typing import NamedTuple

from rich.cells import cell_len

from ruledsl.analysis.axes import Swept
from ruledsl.analysis.points import Point
from ruledsl.diagnostics import printable


class Grid(NamedTuple):
    """The first cell of each row names it, and the rest are figures or words. The text is not escaped in any way."""

    title: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    has_figures: bool = True

    def text(self, width: int | None = None) -> str:
        """Columns that do not fit in `width` go on in another block below. Figures line up on the right."""
        lines = [[printable(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        header = lines[:1]
        if width and widths[0] + 2 + max(widths[1:], default=0) > width:
            first = min(widths[0], width // 2 - 1)
            header, *rows = (_folded(row, first, width - first - 2) for row in lines)
            lines = [*header, *chain.from_iterable(rows)]
            widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
        blocks = [[0]]
        for place in range(1, len(widths)):
            if width and blocks[-1][1:] and sum(widths[each] + 2 for each in blocks[-1]) + widths[place] > width:
                blocks.append([0])
            blocks[-1].append(place)
        lines.insert(len(header), ["-" * size for size in widths])

        def padded(cell: str, place: int) -> str:
            gap = " " * (widths[place] - cell_len(cell))
            return gap + cell if place and self.has_figures else cell + gap

        drawn = (
            "\n".join("  ".join(padded(line[at], at) for at in block).rstrip() for line in lines) for block in blocks
        )
        return (f"{printable(self.title)}\n" if self.title else "") + "\n\n".join(drawn)


def _folded(row: list[str], first: int, others: int) -> list[list[str]]:
    """The lines that a row takes when its long cells are wrapped to these widths."""
    cells = (wrap(cell, others if place else max(first, 1)) or [""] for place, cell in enumerate(row))
    return [[*line] for line in zip_longest(*cells, fillvalue="")]


def crossed(title: str, axes: Sequence[Swept], cell: Callable[[int], str]) -> Grid:
    """A grid over two inputs, turned so that it is narrow. `cell` gives the text for a point's number."""
    down, across = axes
    rows = [[cell(r * len(across.values) + c) for c in range(len(across.values))] for r in range(len(down.values))]
    sizes = [sum(max(len(value), 7) + 2 for value in axis.values) for axis in axes]
    if sizes[1] > max(60, sizes[0]):
        down, across, rows = across, down, [list(column) for column in zip(*rows, strict=True)]
    named = tuple((value, *row) for value, row in zip(down.values, rows, strict=True))
    return Grid(f"{title}, by {down.name} and {across.name}", (down.name, *across.values), named)


def reasons(points: Iterable[Point], side: str = "") -> list[str]:
    """Why some points have no odds: a line for each rule that refused, and for each kind of mistake."""
    alike: dict[object, dict[str, None]] = {}
    for point in points:
        if error := point.error or point.limit_error:
            line = f"{'refused' if point.refused else 'n/a'}{f' in {side}' if side else ''}: {error.message}"
            alike.setdefault((error.code, error.span), {})[line] = None
    return [first + (f" (and {len(rest)} more like it)" if rest else "") for first, *rest in alike.values()]


def as_text(grids: Iterable[Grid], notes: Iterable[str], width: int | None) -> str:
    parts = [*(grid.text(width) for grid in grids), "\n".join(map(printable, notes))]
    return "\n\n".join(filter(None, parts))
