"""`fmt` and `new`: the two commands that write rulesets."""

import sys
from pathlib import Path

import click

from ruledsl import Limits, RuleError, RulesetError
from ruledsl.authoring.formatting import format_text
from ruledsl.authoring.starters import as_argument, starting_text
from ruledsl.cli.common import limits_option, print_diagnostics, print_text, reports_errors
from ruledsl.diagnostics import printable
from ruledsl.files.bundled import find_ruleset, is_bundled
from ruledsl.files.reading import decode, read_bytes
from ruledsl.files.writing import create, encode_like, write_atomically, writing
from ruledsl.values.text import quoted


@click.command("fmt")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--check", is_flag=True, help="Change nothing, and fail if a file is not tidy.")
@limits_option
@reports_errors
def fmt_command(files: tuple[str, ...], check: bool, limits: Limits) -> None:
    """Tidy the layout of some rulesets.

    It indents blocks, and lines up tables and arrows. Comments, spelling and meaning stay as they are.
    A file with a line that cannot be read is left alone.

    \b
    Examples:
      ruledsl fmt mine.rules
      ruledsl fmt --check mine.rules house.rules
    """
    failed = False
    for name in files:
        try:
            changed = _tidy(_own_file(name), not check, limits)
        except RuleError as error:
            print_diagnostics(error.diagnostics if isinstance(error, RulesetError) else [error.diagnostic], err=True)
            click.echo(f"\n{printable(name)}: not changed", err=True)
            failed = True
        else:
            click.echo(f"{printable(name)}: {('not tidy' if check else 'tidied') if changed else 'already tidy'}")
            failed |= check and changed
    sys.exit(int(failed))


def _own_file(name: str) -> Path:
    path = find_ruleset(name)
    if path != Path(name) and is_bundled(path):
        hint = f"to change its rules, start a file of your own: ruledsl new mine.rules --extends {path.stem}"
        raise RuleError("not-a-file", f"{quoted(name)} is a bundled ruleset, not a file of yours", hint=hint)
    return path


def _tidy(path: Path, write: bool, limits: Limits) -> bool:
    """Whether the file needed it."""
    content = read_bytes(path, limits)
    text = decode(content, str(path))
    tidy = format_text(text, name=str(path), limits=limits)
    if tidy == text:
        return False
    tidy_content = encode_like(tidy, content)
    limits.require("file_bytes", len(tidy_content))
    if write:
        with writing(path):
            write_atomically(path, tidy_content)
    return True


@click.command("new")
@click.argument("file")
@click.option("--extends", "parent", metavar="RULESET", help="Start from this ruleset, and change only what differs.")
@limits_option
@reports_errors
def new_command(file: str, parent: str | None, limits: Limits) -> None:
    """Start a ruleset of your own, with comments that say what to change. No file is ever overwritten.

    \b
    Examples:
      ruledsl new mine.rules
      ruledsl new house.rules --extends fudge-factor
    """
    if not Path(file).name.strip(". ") or file.endswith(("/", "\\")):
        raise click.UsageError("give the new file a name, like mine.rules")
    path = Path(file if Path(file).suffix else f"{file}.rules")
    create(path, starting_text(path, parent, limits).encode())
    print_text(printable(f"Wrote {path}. Its comments say what to try."))
    print_text(printable(f"Open it in a text editor, or in your browser with: ruledsl serve {as_argument(path)}"))
