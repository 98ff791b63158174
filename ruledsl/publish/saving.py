"""Saving a chart or a handout, which must never take the place of the rules that it was made from."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import RuleError
from ruledsl.files.writing import write_atomically, writing
from ruledsl.values.text import quoted


def save(path: Path, content: bytes, made_from: Iterable[Ruleset]) -> None:
    with writing(path):
        sources = [layer.source.name for rules in made_from for layer in rules.model.merged.layers]
        is_data = Path(os.path.realpath(path)).suffix.lower() in (".rules", ".csv", ".tsv")
        if is_data or any(_is_same(path, source) for source in sources):
            message = f"{quoted(str(path))} is a file of a ruleset, or a link to one"
            raise RuleError("unwritable-file", message, hint="pick another name")
        write_atomically(path, content)


def _is_same(path: Path, other: str) -> bool:
    with suppress(OSError):
        return path.samefile(other)
    return False
