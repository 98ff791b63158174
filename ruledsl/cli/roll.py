"""`attack` and `run`: roll an action and explain the result."""

import sys
from typing import Any

import click

import ruledsl
from ruledsl.cli.common import (
    Command,
    else_option,
    json_option,
    limits_option,
    load_to_play,
    print_json,
    print_text,
    reports_errors,
    seed_option,
    terminal_width,
)
from ruledsl.diagnostics import printable


def _roll_options(command: Command) -> Command:
    until = click.option(
        "--until", metavar="TEST", multiple=True, help="Roll round after round, until a test on the totals holds."
    )
    dice = click.option("--dice", metavar="FACES", help='Use dice thrown at the table, one value a die: "+,0,0,-".')
    ask = click.option("--ask", is_flag=True, help="Ask for dice thrown at the table, one roll at a time.")
    words = click.argument("words", nargs=-1, metavar="[KEY=VALUE]...")
    return words(seed_option(dice(ask(until(else_option(json_option(limits_option(reports_errors(command)))))))))


def _asked(throw: "ruledsl.RealDice") -> "ruledsl.RealDice":
    while needed := throw.needed:
        click.echo(f"{needed} ({needed.hint})? ", nl=False, err=True)
        if not (answer := sys.stdin.readline()):
            break  # The input has ended, and the result will say that the dice ran out.
        try:
            throw.answer(answer)
        except ruledsl.RuleError as error:
            if not throw.is_mistyped(error):
                raise
            click.echo(printable(f"{error.message}: {error.hint}"), err=True)
    return throw


def tell(story: "ruledsl.Story", as_json: bool) -> None:
    if as_json:
        print_json(story.to_json())
    else:
        print_text(story.text(terminal_width()))


def _roll(
    ruleset: str,
    action: str,
    words: tuple[str, ...],
    seed: int | None,
    dice: str | None,
    ask: bool,
    until: tuple[str, ...],
    otherwise: str | None,
    as_json: bool,
    limits: ruledsl.Limits,
) -> None:
    if seed is not None and (dice is not None or ask):
        raise click.UsageError(f"use --seed or {'--ask' if ask else '--dice'}, not both")
    if until and (dice is not None or ask):
        raise click.UsageError("--until throws its own dice, so it takes no --dice or --ask")
    if not until and otherwise is not None:
        raise click.UsageError("--else is for several rounds, so it needs --until")
    rules = load_to_play(ruleset, limits)
    request = rules.read_request(action, words)
    if until:
        tell(rules.fight(action, request, until=until, otherwise=otherwise).roll(seed), as_json)
        return
    throw = _asked(ruledsl.RealDice(rules, action, request, [dice] if dice else [])) if ask else None
    result = throw.result if throw else rules.run(action, request, seed=seed, dice=dice)
    if as_json:
        print_json(result.to_json())
    else:
        headline, newline, rest = (throw or result).explanation().text(terminal_width()).partition("\n")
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
      ruledsl attack fudge-factor weapon=UZI range=30ft hurt --dice "+,0,0,-"
      ruledsl attack fudge-factor weapon=Colt Cobra range=15m --until hit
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
