"""`odds`: the exact odds of an action, swept over inputs or set against another ruleset's."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import ruledsl
from ruledsl.cli.common import json_option, limits_option, print_json, reports_errors
from ruledsl.cli.outputs import ending_in, force_option
from ruledsl.diagnostics import printable
from ruledsl.values.assignments import read_assignments

if TYPE_CHECKING:
    from ruledsl import Comparison, Odds, Sweep


@click.command("odds")
@click.argument("ruleset")
@click.argument("words", nargs=-1, metavar="[ACTION] [KEY=VALUE]...")
@click.option("--of", metavar="FORMULA", multiple=True, help="Any formula over the results. Can be repeated.")
@click.option(
    "--by",
    metavar="INPUT[=VALUES]",
    multiple=True,
    help="Sweep an input: weapon, weapon=UZI,PSG1, range=5m..80m or range=5m..80m:5m. Twice for a grid.",
)
@click.option("--vs", "other", metavar="RULESET", help="Compare with another ruleset.")
@click.option(
    "--with",
    "changes",
    metavar="KEY=VALUE",
    multiple=True,
    help="An input for the other side only. With no --vs, that side has the same rules.",
)
@click.option(
    "--repeat", type=click.IntRange(1), default=1, metavar="N", help="Totals over N rounds, with state carried."
)
@click.option("--chart", metavar="FILE", callback=ending_in(".svg", ".png"), help="Also draw a chart: .svg or .png.")
@force_option
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a spreadsheet.")
@json_option
@limits_option
@reports_errors
def odds_command(
    ruleset: str,
    words: tuple[str, ...],
    by: tuple[str, ...],
    other: str | None,
    changes: tuple[str, ...],
    chart: Path | None,
    force: bool,
    as_csv: bool,
    as_json: bool,
    limits: ruledsl.Limits,
    **asked: Any,
) -> None:
    """Work out the exact odds of an action, which is `attack` unless you name another.

    \b
    Examples:
      ruledsl odds fudge-factor weapon=UZI range=15m skill=Good mode=auto
      ruledsl odds fudge-factor weapon=Colt Cobra range=15m shots=2 --repeat 4 --of "damage >= 9"
      ruledsl odds fudge-factor weapon=UZI --by range=5m..80m --chart uzi.svg
      ruledsl odds fudge-factor --by weapon --by range=10m,25m,50m --csv
      ruledsl odds mine.rules weapon=UZI --by range --vs fudge-factor
      ruledsl odds fudge-factor weapon=UZI --by range --with mode=auto
    """
    if as_csv and as_json:
        raise click.UsageError("use --csv or --json, not both")
    if len(by) > 2:
        raise click.UsageError("use --by once or twice, no more")
    sides = [ruledsl.load(name, limits=limits) for name in (ruleset, other) if name is not None]
    action, words = split_action(sides, words)

    def is_flag(word: str) -> bool:
        return any(rules.find_action(action).reader.is_flag(word) for rules in sides)

    request = read_assignments(words, is_flag)
    result: Odds | Sweep | Comparison
    if by or other is not None or changes:
        from ruledsl.cli.progress import progress_bar

        with progress_bar() as progress:
            asked |= {"by": by, "progress": progress}
            if other is None and not changes:
                result = ruledsl.sweep(sides[0], action, request, **asked)
            else:
                other_request = read_assignments(changes, is_flag)
                result = ruledsl.compare(sides[0], sides[-1], action, request, other_request=other_request, **asked)
    else:
        result = sides[0].odds(action, request, **asked)
    if chart:
        _save_chart(result, request, chart, sides, force)
    if as_json:
        print_json(result.to_json())
    elif as_csv:
        click.echo(ruledsl.to_csv(result).encode(), nl=False)
    else:
        click.echo(str(result) if isinstance(result, ruledsl.Odds) else result.text(_width()))
    if chart:
        click.echo(printable(f"Saved the chart as {chart}"), err=True)
    if isinstance(result, ruledsl.Odds) and result.within_limits()[1]:
        raise SystemExit(1)


def _width() -> int | None:
    from shutil import get_terminal_size

    return get_terminal_size().columns if sys.stdout.isatty() else None


def _save_chart(
    result: "Odds | Sweep | Comparison", request: dict[str, str], path: Path, sides: list[ruledsl.Ruleset], force: bool
) -> None:
    from ruledsl.analysis.charts import describe_request
    from ruledsl.publish.saving import save

    if isinstance(result, ruledsl.Odds):
        about = describe_request(result.action, request, result.repeat)
        chart = ruledsl.chart(result, title=sides[0].title, subtitle=about)
    else:
        chart = ruledsl.chart(result)
    save(path, ruledsl.draw(chart, path.suffix[1:].lower()), sides, force)


def split_action(sides: list[ruledsl.Ruleset], words: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """A first word with no `=` is the action, unless it is an input of `attack`."""
    if not words or "=" in words[0] or words[1:2] == ("=",):
        return "attack", words
    attacks = [rules.find_action("attack") for rules in sides if "attack" in rules.model.actions]
    is_flag = any(attack.reader.is_flag(words[0]) for attack in attacks)
    return ("attack", words) if is_flag and words[0] not in sides[0].model.actions else (words[0], words[1:])
