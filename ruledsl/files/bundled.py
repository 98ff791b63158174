"""The rulesets that come with the package, and how a name is told from a path."""

import os
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path

from ruledsl.diagnostics import RuleError
from ruledsl.values.text import fold, listing, quoted, suggestion


@cache
def bundled_paths() -> dict[str, Path]:
    folder = Path(import_module("ruledsl.rulesets").__path__[0])
    return {path.stem: path for path in sorted(folder.glob("*.rules"))}


def bundled_path(name: str) -> Path | None:
    return next((path for known, path in bundled_paths().items() if fold(known) == fold(name)), None)


def is_bundled(path: Path) -> bool:
    return bundled_paths().get(path.stem) == path


def find_ruleset(ruleset: str | os.PathLike[str], locate: Callable[[str], Path] = Path) -> Path:
    """A name with no dot or slash is a bundled ruleset if there is one. Anything else is a path, for `locate`."""
    name = os.fspath(ruleset)
    if not isinstance(ruleset, str) or any(mark in name for mark in "./\\"):
        return locate(name)
    if path := bundled_path(name):
        return path
    if os.path.lexists(name) and locate is Path:
        return Path(name)
    hint = suggestion(name, bundled_paths()) or f"for a file of your own, write its whole name, like {name}.rules"
    notes = [f"the bundled rulesets are {listing(bundled_paths())}"]
    raise RuleError("unknown-ruleset", f"there is no bundled ruleset {quoted(name)}", hint=hint, notes=notes)
