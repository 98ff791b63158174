"""`handout`: the rules for players."""

from pathlib import Path

import click

import ruledsl
from ruledsl.cli.common import limits_option, reports_errors
from ruledsl.cli.outputs import ending_in, force_option
from ruledsl.diagnostics import printable
from ruledsl.publish.saving import save


@click.command("handout")
@click.argument("ruleset")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=ending_in(".html", ".htm", ".md"),
    help="Save it: .html for a page to print, or .md for Markdown.",
)
@force_option
@limits_option
@reports_errors
def handout_command(ruleset: str, output: Path | None, force: bool, limits: ruledsl.Limits) -> None:
    """Write the rules for players, with house rules merged in and marked. It prints Markdown unless you save it.

    \b
    Examples:
      ruledsl handout fudge-factor
      ruledsl handout mine.rules -o guns.html
    """
    rules = ruledsl.load(ruleset, limits=limits)
    is_page = output is not None and output.suffix.lower() != ".md"
    content = ruledsl.handout(rules, "html" if is_page else "markdown").encode()
    if output is None:
        click.echo(content, nl=False)
    else:
        save(output, content, [rules], force)
        click.echo(printable(f"Saved the handout as {output}"), err=True)
