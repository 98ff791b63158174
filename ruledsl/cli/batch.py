"""`batch`: JSON Lines in, JSON Lines out."""

import json
import sys
from collections.abc import Iterator
from typing import IO

import click

import ruledsl
from ruledsl.cli.common import limits_option, reports_errors
from ruledsl.publish.batches import batch, read_lines


@click.command("batch")
@click.argument("ruleset")
@click.argument("file", type=click.File("rb"), required=False)
@limits_option
@reports_errors
def batch_command(ruleset: str, file: IO[bytes] | None, limits: ruledsl.Limits) -> None:
    """Answer requests from a bot or a program, in JSON Lines.

    Each line gets one line in answer. A line that is wrong or refused is answered with an "error",
    and the rest go on.

    \b
    Example:
      ruledsl batch fudge-factor requests.jsonl

    \b
    Lines for the FILE, or with no FILE for standard input:
      {"request": {"weapon": "UZI", "range": 15}, "seed": 7}
      {"id": 2, "action": "reload", "request": "weapon=UZI", "explain": true}
      {"request": {"weapon": "UZI", "range": 15}, "of": "damage >= 5"}
    """
    rules = ruledsl.load(ruleset, limits=limits)
    file = file or (sys.stdin.buffer if sys.stdin else None)
    if file is None:
        return
    if file.isatty():
        click.echo("Type one JSON request on each line. `ruledsl batch --help` has examples.", err=True)
    for answer in batch(rules, _requests(file, limits)):
        sys.stdout.write(json.dumps(answer) + "\n")
        sys.stdout.flush()


def _requests(file: IO[bytes], limits: ruledsl.Limits) -> Iterator[bytes]:
    try:
        yield from read_lines(file, limits.file_bytes)
    except OSError as error:
        raise ruledsl.RuleError("unreadable-file", f"the requests cannot be read: {error.strerror}") from None
