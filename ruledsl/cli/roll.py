"""`attack` and `run`: roll an action and explain the result."""

from typing import Any

import click

import ruledsl
from ruledsl.cli.common import Command, json_option, limits_option, print_json, reports_errors


def _roll_options(command: Command) -> Command:
    seed = click.option(
        "--seed", type=click.IntRange(0, 2**64 - 1), metavar="N", help="Replay the roll that reported this seed."
    )
    dice = click.option("--dice", metavar="FACES", help='Use dice thrown at the table, one value a die: "+,0,0,-".')
    words = click.argument("words", nargs=-1, metavar="[KEY=VALUE]...")
    return words(seed(dice(json_option(limits_option(reports_errors(command))))))


def _roll(
    ruleset: str,
    action: str,
    words: tuple[str, ...],
    seed: int | None,
    dice: str | None,
    as_json: bool,
    limits: ruledsl.Limits,
) -> None:
    if seed is not None and dice is not None:
        raise click.UsageError("use --seed or --dice, not both")
    rules = ruledsl.load(ruleset, limits=limits)
    result = rules.run(action, rules.read_request(action, words), seed=seed, dice=dice)
    if as_json:
        print_json(result.to_json())
    else:
        headline, newline, rest = result.explain().partition("\n")
        click.echo(click.style(headline, bold=True) + newline + rest)


@click.command("attack")
@click.argument("ruleset")
@_roll_options
def attack_command(**options: Any) -> None:
    """Roll an attack and explain it.

    A yes/no input is `hurt=yes`, or just `hurt`. `ruledsl show RULESET` lists the inputs.

    \b
    Examples:
      ruledsl attack fudge-factor weapon=UZI range=15m skill=Good mode=auto
      ruledsl attack fudge-factor weapon=Colt Cobra range=30ft hurt --dice "+,0,0,-"
    """
    _roll(action="attack", **options)


@click.command("run")
@click.argument("ruleset")
@click.argument("action")
@_roll_options
def run_command(**options: Any) -> None:
    """Roll any action of a ruleset and explain it.

    \b
    Examples:
      ruledsl run fudge-factor spray weapon=UZI range=10m bursts=5
      ruledsl run fudge-factor reload weapon=UZI ammo=3
    """
    _roll(**options)
