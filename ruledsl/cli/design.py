"""`diff` and `balance`: what a change does to every request, and how a table's rows compare."""

from pathlib import Path

import click

import ruledsl
from ruledsl.cli.asking import split_action
from ruledsl.cli.common import (
    else_option,
    json_option,
    limits_option,
    print_json,
    print_text,
    reports_errors,
    terminal_width,
)
from ruledsl.cli.outputs import ending_in, force_option
from ruledsl.cli.progress import progress_bar
from ruledsl.diagnostics import printable
from ruledsl.publish.saving import save


@click.command("diff")
@click.argument("old")
@click.argument("new", required=False)
@json_option
@limits_option
@reports_errors
def diff_command(old: str, new: str | None, as_json: bool, limits: ruledsl.Limits) -> None:
    """Say which rules changed, and which requests that moves.

    One ruleset is compared with its parent.

    \b
    Examples:
      ruledsl diff house.rules
      ruledsl diff old.rules new.rules
    """
    sides = ruledsl.load(old, limits=limits), ruledsl.load(new, limits=limits) if new else None
    with progress_bar() as progress:
        found = ruledsl.diff(*sides, progress=progress)
    if as_json:
        print_json(found.to_json())
    else:
        print_text(found.text())


@click.command("balance")
@click.argument("ruleset")
@click.argument("words", nargs=-1, metavar="[ACTION] [KEY=VALUE]...")
@click.option("--of", metavar="FORMULA", help="What to compare by its mean, where more is better.")
@click.option("--until", metavar="TEST", help="Compare by the rounds until this holds instead.")
@else_option
@click.option("-o", "--output", metavar="FILE", callback=ending_in(".html", ".htm"), help="Save a page with charts.")
@force_option
@json_option
@limits_option
@reports_errors
def balance_command(
    ruleset: str,
    words: tuple[str, ...],
    of: str | None,
    until: str | None,
    otherwise: str | None,
    output: Path | None,
    force: bool,
    as_json: bool,
    limits: ruledsl.Limits,
) -> None:
    """Report how the guns and the modifiers compare.

    It gives the best gun at each range, the guns that are never the better choice, and what modifiers are worth.

    \b
    Examples:
      ruledsl balance fudge-factor skill=Good
      ruledsl balance mine.rules --of hit -o balance.html
      ruledsl balance fudge-factor --until "damage >= 9"
    """
    if until and of:
        raise click.UsageError("--until compares the number of rounds, so it takes no --of")
    if otherwise is not None and not until:
        raise click.UsageError("--else is for several rounds, so it needs --until")
    rules = ruledsl.load(ruleset, limits=limits)
    action, words = split_action([rules], words)
    with progress_bar() as progress:
        request = rules.read_request(action, words)
        report = ruledsl.balance(rules, action, request, of=of, until=until, otherwise=otherwise, progress=progress)
    if output:
        save(output, ruledsl.balance_page(report).encode(), [rules], force)
        click.echo(printable(f"Saved the report as {output}"), err=True)
    if as_json:
        print_json(report.to_json())
    else:
        print_text(report.text(terminal_width()))
