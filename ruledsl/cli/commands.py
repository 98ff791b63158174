"""The list of commands. Each one lives in a module that is imported only when it is used."""

import os
from importlib import import_module

import click

from ruledsl.version import VERSION

# Each command's module. The command is the function of the same name, with `_command` after it.
COMMANDS = {
    "list": "browse",
    "show": "browse",
    "attack": "roll",
    "run": "roll",
    "odds": "odds",
    "duel": "duel",
    "check": "validate",
    "diff": "design",
    "balance": "design",
    "test": "validate",
    "fmt": "author",
    "new": "author",
    "batch": "batch",
    "handout": "handout",
    "share": "share",
    "serve": "serve",
    "lsp": "lsp",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"ruledsl.cli.{COMMANDS[cmd_name]}"), f"{cmd_name}_command")
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(VERSION, prog_name="ruledsl", message="%(prog)s %(version)s")
def cli() -> None:
    """Gun rules for tabletop games: roll them, explain them and get their exact odds.

    RULESET is the name of a bundled ruleset or the path of a .rules file.

    \b
    Examples:
      ruledsl list
      ruledsl show fudge-factor
      ruledsl attack fudge-factor weapon=UZI range=15m skill=Good mode=auto
      ruledsl odds fudge-factor weapon=UZI range=15m skill=Good mode=auto
      ruledsl check mine.rules
    """
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        click.get_current_context().color = False
