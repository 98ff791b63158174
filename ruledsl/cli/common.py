"""What the commands share: their options, and how they print results and errors."""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click
from attrs import fields_dict

from ruledsl import Diagnostic, Limits, Refused, RuleError, RulesetError
from ruledsl.diagnostics import wrapped

if TYPE_CHECKING:
    from ruledsl import Ruleset

Command = Callable[..., None]
_COLOURS = {"error": "red", "warning": "yellow"}


def _read_limits(context: click.Context, parameter: click.Parameter, settings: tuple[str, ...]) -> Limits:
    limits = {}
    for setting in settings:
        name, _, value = setting.partition("=")
        if name not in fields_dict(Limits) or not (value.isascii() and value.isdigit() and len(value) < 13):
            raise click.BadParameter(f"write NAME=NUMBER, where NAME is one of {', '.join(fields_dict(Limits))}")
        limits[name] = int(value)
    return Limits(**limits)


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**64 - 1), metavar="N", help="Replay the roll that reported this seed."
)
else_option = click.option(
    "--else",
    "otherwise",
    metavar="ACTION,...",
    multiple=True,
    callback=lambda _context, _parameter, given: ",".join(given) if given else None,
    help="What to do instead when a round is refused: actions, any or none. With --until the default is any.",
)
limits_option = click.option(
    "--limit", "limits", metavar="NAME=N", multiple=True, callback=_read_limits, help="Raise or lower a limit."
)


def load_to_play(ruleset: str, limits: Limits) -> "Ruleset":
    """`load`, for a command that is run again and again on one file."""
    from ruledsl.api.playing import load_to_play

    return load_to_play(ruleset, limits)


def reports_errors(command: Command) -> Command:
    """Print a `RuleError` as a message, or as JSON if the command was given --json, and exit with status 1."""

    @wraps(command)
    def run(**options: Any) -> None:
        try:
            command(**options)
            return
        except RuleError as raised:
            error = raised
        except (RecursionError, MemoryError):
            error = RuleError(
                "limit", "this is more than Python can hold", hint="use the default limits, or make it smaller"
            )
        if options.get("as_json"):
            print_json({"error": error.to_json()})
        elif isinstance(error, Refused):
            print_text(str(error), err=True)
        else:
            print_diagnostics(error.diagnostics if isinstance(error, RulesetError) else [error.diagnostic], err=True)
        sys.exit(1)

    return run


def print_json(document: object) -> None:
    import json

    click.echo(json.dumps(document, indent=2))


def terminal_width() -> int:
    """COLUMNS if it is set, and 80 for a pipe or a file."""
    from shutil import get_terminal_size

    return max(40, get_terminal_size().columns)


def print_text(text: str, err: bool = False) -> None:
    """A line that is too long for the terminal goes on below, a little further in."""
    width = terminal_width()
    lines = (wrapped(line, width, " " * (len(line) - len(line.lstrip()) + 2)) for line in text.split("\n"))
    click.echo("\n".join(lines), err=err)


def print_diagnostics(diagnostics: Iterable[Diagnostic], err: bool = False) -> None:
    for number, diagnostic in enumerate(diagnostics):
        kind, _, rest = diagnostic.text(terminal_width()).partition(":")
        heading = click.style(kind, fg=_COLOURS[diagnostic.severity], bold=True)
        click.echo(("\n" if number else "") + f"{heading}:{rest}", err=err)
