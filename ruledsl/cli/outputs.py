"""The options for a file that a command is to write."""

from collections.abc import Callable
from pathlib import Path

import click

from ruledsl.diagnostics import printable

force_option = click.option("--force", is_flag=True, help="Replace the file even if ruledsl did not write it.")


def ending_in(*endings: str) -> Callable[[click.Context, click.Parameter, str | None], Path | None]:
    """The ending says what to write. Insisting on one also keeps a slip from overwriting a ruleset."""

    def check(context: click.Context, parameter: click.Parameter, name: str | None) -> Path | None:
        if name is not None and Path(name).suffix.lower() not in endings:
            raise click.BadParameter(printable(f"{name} must end in {' or '.join(endings)}"))
        return None if name is None else Path(name)

    return check
