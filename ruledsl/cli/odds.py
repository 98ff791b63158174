"""`odds`: the exact odds of an action."""

import click

import ruledsl
from ruledsl.cli.common import json_option, limits_option, print_json, reports_errors


@click.command("odds")
@click.argument("ruleset")
@click.argument("words", nargs=-1, metavar="[ACTION] [KEY=VALUE]...")
@click.option(
    "--of", "formulas", metavar="FORMULA", multiple=True, help="Any formula over the results. Can be repeated."
)
@click.option(
    "--repeat", type=click.IntRange(1), default=1, metavar="N", help="Totals over N rounds, with state carried."
)
@json_option
@limits_option
@reports_errors
def odds_command(
    ruleset: str, words: tuple[str, ...], formulas: tuple[str, ...], repeat: int, as_json: bool, limits: ruledsl.Limits
) -> None:
    """Work out the exact odds of an action, which is `attack` unless you name another.

    \b
    Examples:
      ruledsl odds fudge-factor weapon=UZI range=15m skill=Good mode=auto
      ruledsl odds fudge-factor weapon=UZI range=15m mode=auto --of "damage >= 9"
      ruledsl odds fudge-factor weapon=Colt Cobra range=15m shots=2 --repeat 4 --of "damage >= 9"
    """
    rules = ruledsl.load(ruleset, limits=limits)
    action, words = split_action(rules, words)
    odds = rules.odds(action, rules.read_request(action, words), of=formulas, repeat=repeat)
    if as_json:
        print_json(odds.to_json())
    else:
        click.echo(str(odds))


def split_action(rules: ruledsl.Ruleset, words: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """A first word with no `=` is the action, unless it is an input of `attack`."""
    if not words or "=" in words[0] or words[1:2] == ("=",):
        return "attack", words
    is_flag = "attack" in rules.model.actions and rules.find_action("attack").program.reader.is_flag(words[0])
    return ("attack", words) if is_flag and words[0] not in rules.model.actions else (words[0], words[1:])
