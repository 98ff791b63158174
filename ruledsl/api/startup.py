"""Loading for a command that rolls once and exits, where checking the ruleset would take most of the time."""

import sys
from pathlib import Path
from zlib import crc32

from ruledsl.api.loading import load_with
from ruledsl.api.ruleset import Ruleset
from ruledsl.checker.model import Model
from ruledsl.diagnostics import RuleError
from ruledsl.files.bundled import find_ruleset
from ruledsl.files.cache import cached, code_stamp
from ruledsl.files.loader import Loader
from ruledsl.files.reading import read_bytes
from ruledsl.limits import Limits

_ENTRIES = 32  # Rulesets share this many files in the cache, so it cannot grow without end.
_Entry = tuple[str, Model, dict[Path, tuple[Path, bytes]]]


def load_to_roll(ruleset: str, limits: Limits) -> Ruleset:
    """`load`, from the cache if no file behind the ruleset has changed.

    Unpickling makes copies of the checker's shared types, so the result is for rolling, not for checking more formulas.
    """

    def build() -> _Entry:
        loader = Loader(limits)
        rules = load_with(loader, lambda: loader.load(ruleset))
        return rules.name, rules.model, {path: (path.resolve(), content) for path, content in loader.contents.items()}

    def is_current(entry: _Entry) -> bool:
        try:
            return all((path.resolve(), read_bytes(path, limits)) == was for path, was in entry[2].items())
        except RuleError:
            return False

    path = find_ruleset(ruleset)
    key = ascii((path, path.absolute(), limits, sys.version))
    name, model, _ = cached(f"ruleset-{crc32(key.encode()) % _ENTRIES}", key + code_stamp(), build, is_current)
    return Ruleset(name, model, limits)
