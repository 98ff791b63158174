"""Tables for the terminal. Users' text goes in as plain text, never as markup."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ruledsl.diagnostics import printable


def print_table(header: Sequence[str] | None, rows: Iterable[Sequence[str]], right: Iterable[int] = ()) -> None:
    """`right` lists the columns to align to the right. In a pipe or a file, no line is wrapped."""
    table = Table(box=box.SIMPLE_HEAD if header else None, show_header=bool(header), show_edge=False)
    cells = [[Text(printable(cell)) for cell in row] for row in rows]
    right = set(right)
    for position in range(len(header or (cells[0] if cells else ()))):
        title = Text(printable(header[position])) if header else ""
        table.add_column(title, justify="right" if position in right else "left", overflow="fold")
    for row in cells:
        table.add_row(*row)
    console = Console(width=None if sys.stdout.isatty() else 100_000, highlight=False)
    with console.capture() as captured:
        console.print(table)
    for line in captured.get().splitlines():
        print(line.rstrip())
