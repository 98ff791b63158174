"""`duel`: which of two shooters meets a goal first."""

from typing import Any

import click

from ruledsl.cli.asking import Asking, asking_options, split_action
from ruledsl.cli.common import reports_errors, seed_option
from ruledsl.cli.roll import tell
from ruledsl.values.assignments import split_words


@click.command("duel")
@click.argument("ruleset")
@click.argument("first")
@click.argument("second")
@click.argument("words", nargs=-1, metavar="[ACTION] [KEY=VALUE]...")
@click.option("--until", metavar="TEST", multiple=True, required=True, help="The goal. Give it twice for one each.")
@click.option("--roll", "is_rolled", is_flag=True, help="Roll one duel, and tell it round by round.")
@seed_option
@asking_options
@reports_errors
def duel_command(
    first: str,
    second: str,
    words: tuple[str, ...],
    until: tuple[str, ...],
    otherwise: str | None,
    is_rolled: bool,
    seed: int | None,
    **options: Any,
) -> None:
    """Work out which of two sides meets its goal first.

    FIRST and SECOND are each side's own inputs, in quotes. The inputs after them are for both.

    \b
    Examples:
      ruledsl duel fudge-factor "weapon=UZI hurt" weapon=G3 range=40 --until hit
      ruledsl duel fudge-factor weapon=UZI weapon=G3 --by range --until hit
      ruledsl duel fudge-factor weapon=UZI weapon=G3 range=40 --until hit --roll
    """
    asking = Asking(**options)
    rules = asking.rulesets[0]
    if first in rules.model.actions and words:
        first, second, words = second, words[0], (first, *words[1:])
    action, words = split_action(asking.rulesets, words)
    request = asking.read(action, words)
    sides = [asking.read(action, split_words(side)) for side in (first, second)]
    is_rolled = is_rolled or seed is not None
    if is_rolled and (asking.is_table or asking.chart or asking.output or asking.as_csv):
        raise click.UsageError("a duel that is rolled takes no --by, --vs, --with, --chart, -o or --csv")
    if asking.is_table:
        asking.show(asking.table(action, request, sides=sides, until=until, otherwise=otherwise), request)
        return
    duel = rules.duel(sides[0], sides[1], action, request, until=until, otherwise=otherwise)
    if is_rolled:
        tell(duel.roll(seed), asking.as_json)
    else:
        asking.show(duel, request)
