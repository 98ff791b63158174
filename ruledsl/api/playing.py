"""Loading for a command that is run again and again on one ruleset, where checking would take longer than playing."""

import pickle
from contextlib import suppress
from zlib import crc32

from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import RuleError
from ruledsl.files.cache import code_stamp, save, saved
from ruledsl.files.pickling import pickled
from ruledsl.files.reading import read_bytes
from ruledsl.limits import Limits

_ENTRIES = 32  # All rulesets share so many, so the cache cannot grow without end.
_LARGEST = 500_000


def load_to_play(ruleset: str, limits: Limits) -> Ruleset:
    """`load`, from the cache if no file behind the ruleset has changed."""
    asked = ascii((ruleset, limits))
    entry, key = f"ruleset-{crc32(asked.encode()) % _ENTRIES}", asked + code_stamp()
    if content := saved(entry, key):
        files, name, model = pickle.loads(content)
        with suppress(RuleError):
            if all(file == (read_bytes(path, limits), path.resolve()) for path, file in files.items()):
                return Ruleset(name, model, limits)

    from ruledsl.api.loading import load_with  # A cached ruleset does without the checker.
    from ruledsl.files.loader import Loader

    loader = Loader(limits)
    rules = load_with(loader, lambda: loader.load(ruleset))
    if loader.size <= _LARGEST:
        files = {path: (content, path.resolve()) for path, content in loader.contents.items()}
        with suppress(RecursionError, pickle.PicklingError, AttributeError):  # It is then checked each time.
            save(entry, key, pickled((files, rules.name, rules.model)))
    return rules
