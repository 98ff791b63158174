"""Saving a chart, a handout or a players' page, which must not take the place of anybody's own work."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import RuleError, Source
from ruledsl.files.writing import write_atomically, writing
from ruledsl.publish.stamps import is_untouched, stamped
from ruledsl.values.text import quoted

_LARGEST_READ = 100_000_000  # In bytes. A larger file is taken to be somebody else's.


def save(path: Path, content: bytes, made_from: Iterable[Ruleset], force: bool = False) -> None:
    require_replaceable(path, content, made_from, force)
    with writing(path):
        # A CSV file has nowhere to hide a stamp.
        write_atomically(path, content if path.suffix.lower() == ".csv" else stamped(content))


def require_replaceable(path: Path, content: bytes, made_from: Iterable[Ruleset], force: bool) -> None:
    """`force` allows replacing a file that ruledsl did not write, but never a file of a ruleset."""
    with writing(path):
        if _is_of_a_ruleset(path, [layer.source for rules in made_from for layer in rules.model.merged.layers]):
            message = f"{quoted(str(path))} is a file of a ruleset, or a link to one"
            raise RuleError("unwritable-file", message, hint="pick another name")
        if not force and path.is_file() and not _is_ours(path, content):
            message = f"{quoted(str(path))} is already there, and ruledsl did not write it or it has been edited since"
            raise RuleError("unwritable-file", message, hint="pick another name, or add --force to replace it")


def _is_of_a_ruleset(path: Path, sources: list[Source]) -> bool:
    """Any .csv file may hold a table, but one that is asked for by its own name does only if a source mentions it."""
    target = Path(os.path.realpath(path))
    if path.suffix.lower() == target.suffix.lower() == ".csv":
        return target.exists() and any(target.name.casefold() in source.text.casefold() for source in sources)
    return target.suffix.lower() in (".rules", ".csv", ".tsv") or any(_is_same(path, each.name) for each in sources)


def _is_ours(path: Path, content: bytes) -> bool:
    """A file that holds just what is being saved counts too, as one made with `>` may."""
    if path.stat().st_size > _LARGEST_READ:
        return False
    old = path.read_bytes()
    return old == content or is_untouched(old)


def _is_same(path: Path, other: str) -> bool:
    with suppress(OSError):
        return path.samefile(other)
    return False
