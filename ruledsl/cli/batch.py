"""`batch`: JSON Lines in, JSON Lines out."""

import json
import sys
from collections.abc import Iterator

import click

import ruledsl
from ruledsl.cli.common import limits_option, reports_errors
from ruledsl.publish.batches import batch, read_lines


@click.command("batch")
@click.argument("ruleset")
@limits_option
@reports_errors
def batch_command(ruleset: str, limits: ruledsl.Limits) -> None:
    """Answer requests from a bot or a program: one line of JSON in, one line of JSON out.

    A line that is wrong or refused is answered with an "error", and the rest go on.

    \b
    Example:
      ruledsl batch fudge-factor < requests.jsonl

    \b
    Lines to send on standard input:
      {"request": {"weapon": "UZI", "range": 15}, "seed": 7}
      {"id": 2, "action": "reload", "request": "weapon=UZI ammo=3", "explain": true}
      {"request": {"weapon": "UZI", "range": 15}, "odds": true, "of": "damage >= 5"}
    """
    rules = ruledsl.load(ruleset, limits=limits)
    if sys.stdin is None:
        return
    if sys.stdin.isatty():
        click.echo("Type one JSON request on each line. `ruledsl batch --help` has examples.", err=True)
    for answer in batch(rules, _requests(limits)):
        sys.stdout.write(json.dumps(answer) + "\n")
        sys.stdout.flush()


def _requests(limits: ruledsl.Limits) -> Iterator[bytes]:
    try:
        yield from read_lines(sys.stdin.buffer, limits.file_bytes)
    except OSError as error:
        raise ruledsl.RuleError("unreadable-file", f"the requests cannot be read: {error.strerror}") from None
