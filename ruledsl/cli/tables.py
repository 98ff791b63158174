"""Tables and lists that fit the terminal."""

from collections.abc import Iterable, Sequence

import click

from ruledsl.analysis.grids import Grid
from ruledsl.cli.common import print_text, terminal_width
from ruledsl.diagnostics import printable


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Columns that do not fit go on in another block below."""
    print_text(Grid("", tuple(header), tuple(map(tuple, rows)), has_figures=False).text(terminal_width()))


def print_entries(entries: Iterable[Sequence[str]]) -> None:
    """Each is a name and what there is to say about it, laid out like the options in a command's help."""
    lines = click.HelpFormatter(width=terminal_width())
    rows = [(printable(name), printable("; ".join(filter(None, about)))) for name, *about in entries]
    if rows:
        with lines.indentation():
            lines.write_dl(rows, col_max=22)
        click.echo(lines.getvalue(), nl=False)
