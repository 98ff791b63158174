"""`odds`: the exact odds of an action, swept over inputs or set against another ruleset's."""

from typing import Any

import click

from ruledsl.cli.asking import Asking, asking_options, split_action
from ruledsl.cli.common import print_text, reports_errors


@click.command("odds")
@click.argument("ruleset")
@click.argument("words", nargs=-1, metavar="[ACTION] [KEY=VALUE]...")
@click.option("--of", metavar="FORMULA", multiple=True, help="Any formula over the results. Can be repeated.")
@click.option(
    "--repeat", type=click.IntRange(1), default=1, metavar="N", help="Totals over N rounds, with state carried."
)
@click.option("--until", metavar="TEST", multiple=True, help="How many rounds until a test on the totals holds.")
@asking_options
@reports_errors
def odds_command(
    words: tuple[str, ...],
    of: tuple[str, ...],
    repeat: int,
    until: tuple[str, ...],
    otherwise: str | None,
    **options: Any,
) -> None:
    """Work out the exact odds of an action.

    That is `attack`, unless you name another.

    \b
    Examples:
      ruledsl odds fudge-factor weapon=UZI range=15m skill=Good mode=auto
      ruledsl odds fudge-factor weapon=UZI range=15m --repeat 4 --of "hits > 1"
      ruledsl odds fudge-factor weapon=UZI range=15m --until "damage >= 9"
      ruledsl odds fudge-factor weapon=UZI --by range=5m..80m --chart uzi.svg
      ruledsl odds fudge-factor --by weapon --by range=10m,25m,50m -o guns.csv
      ruledsl odds mine.rules weapon=UZI --by range --vs fudge-factor
      ruledsl odds fudge-factor weapon=UZI --by range --with mode=auto
    """
    if until and (of or repeat > 1):
        raise click.UsageError("--until gives the number of rounds, so it takes no --of or --repeat")
    if otherwise is not None and not until and repeat == 1:
        raise click.UsageError("--else is for several rounds, so it needs --until or --repeat")
    asking = Asking(**options)
    action, words = split_action(asking.rulesets, words)
    rules, request = asking.rulesets[0], asking.read(action, words)
    if asking.is_table:
        table = asking.table(action, request, of=of, repeat=repeat, until=until or None, otherwise=otherwise)
        asking.show(table, request)
    elif until:
        asking.show(rules.fight(action, request, until=until, otherwise=otherwise), request)
    else:
        asking.show(odds := rules.odds(action, request, of=of, repeat=repeat, otherwise=otherwise), request)
        for lost in odds.lost if asking.as_csv else ():
            print_text(str(lost), err=True)
        if odds.within_limits()[1]:
            raise SystemExit(1)
