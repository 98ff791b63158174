"""`share`: a page on which players roll."""

from pathlib import Path

import click

import ruledsl
from ruledsl.cli.common import limits_option, print_text, reports_errors
from ruledsl.cli.outputs import ending_in, force_option
from ruledsl.diagnostics import printable
from ruledsl.players.runtime import SCRIPT_NAME


@click.command("share")
@click.argument("ruleset")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=ending_in(".html", ".htm"),
    help="Where to save it. If left out, the ruleset's name with .html, in this folder.",
)
@click.option(
    "--runtime",
    metavar="DIR",
    help="The folder of the npm package pyodide. It is copied beside the page, which then needs no internet.",
)
@force_option
@limits_option
@reports_errors
def share_command(ruleset: str, output: Path | None, runtime: str | None, force: bool, limits: ruledsl.Limits) -> None:
    """Write one web page on which players read the rules and roll them. They need only a browser.

    \b
    Examples:
      ruledsl share mine.rules -o table.html
      ruledsl share mine.rules -o table.html --runtime node_modules/pyodide
    """
    rules = ruledsl.load(ruleset, limits=limits)
    output = output or Path(f"{rules.name}.html")
    ruledsl.share(rules, output, runtime=runtime, force=force)
    needs = "It needs the internet to start." if runtime is None else f"Keep {SCRIPT_NAME} beside it."
    print_text(printable(f"Saved the players' page as {output}. {needs}"), err=True)
