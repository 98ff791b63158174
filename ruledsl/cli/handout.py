"""`handout`: the rules for players."""

from pathlib import Path

import click

import ruledsl
from ruledsl.cli.common import limits_option, reports_errors
from ruledsl.cli.outputs import ending_in, force_option
from ruledsl.diagnostics import printable
from ruledsl.publish.saving import save

_FORMATS = {".html": "html", ".htm": "html", ".md": "markdown"}


@click.command("handout")
@click.argument("ruleset")
@click.argument("words", nargs=-1, metavar="[KEY=VALUE]...")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    callback=ending_in(*_FORMATS),
    help="Save it: .html for a page to print, or .md for Markdown.",
)
@click.option("--bbcode", is_flag=True, help="Print it as BBCode, to paste into a forum.")
@click.option("--full", is_flag=True, help="Give every rule, and not only what a player needs.")
@click.option("--without", metavar="NAME,...", multiple=True, help="Leave out parts, actions, tables or other names.")
@click.option("--cards", is_flag=True, help="Add a card for each gun, for the shooter that KEY=VALUE describes.")
@click.option("--of", metavar="TEST", default="", help="What a card gives the chance of, if not of a hit.")
@force_option
@limits_option
@reports_errors
def handout_command(
    ruleset: str,
    words: tuple[str, ...],
    output: Path | None,
    bbcode: bool,
    full: bool,
    without: tuple[str, ...],
    cards: bool,
    of: str,
    force: bool,
    limits: ruledsl.Limits,
) -> None:
    """Write the rules for players, with house rules merged in and marked. It prints Markdown unless you save it.

    \b
    Examples:
      ruledsl handout fudge-factor
      ruledsl handout mine.rules -o guns.html
      ruledsl handout fudge-factor --cards skill=Good --without spray,credits
    """
    if (words or of) and not cards:
        raise click.UsageError("KEY=VALUE and --of are for the cards, so add --cards")
    if bbcode and output:
        raise click.UsageError("use --bbcode or -o, not both: BBCode is printed, to be pasted")
    rules = ruledsl.load(ruleset, limits=limits)
    format = _FORMATS[output.suffix.lower()] if output else "bbcode" if bbcode else "markdown"
    names = [name.strip() for listed in without for name in listed.split(",") if name.strip()]
    action = rules.model.usual_action
    shooter = rules.read_request(action, words) if cards else None
    content = ruledsl.handout(rules, format, full=full, without=names, cards=shooter, of=of).encode()
    if output is None:
        click.echo(content, nl=False)
    else:
        save(output, content, [rules], force)
        click.echo(printable(f"Saved the handout as {output}"), err=True)
