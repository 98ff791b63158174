"""Loading and checking rulesets."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from ruledsl.api.checking import from_layers
from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import Diagnostic, RuleError, RulesetError
from ruledsl.files.bundled import bundled_paths
from ruledsl.files.loader import Loader
from ruledsl.limits import DEFAULT_LIMITS, Limits, too_deep

Location = str | PathLike[str]


def bundled() -> list[str]:
    """The names of the bundled rulesets. A `-base` file, which only exists to be extended, is left out."""
    return [name for name in bundled_paths() if not name.endswith("-base")]


def load(ruleset: Location, *, limits: Limits = DEFAULT_LIMITS) -> Ruleset:
    """Load a bundled ruleset by name, or a file by path. Raises `RulesetError`, with every mistake, if it has any."""
    loader = Loader(limits)
    return load_with(loader, lambda: loader.load(ruleset))


def loads(
    text: str, *, name: str = "ruleset", path: Location | None = None, limits: Limits = DEFAULT_LIMITS
) -> Ruleset:
    """Load a ruleset from text. It can extend a bundled ruleset, but it reads no files of yours.

    An editor passes the `path` of the file that the text stands for, and the text may then name files beside it.
    """
    loader = Loader(limits)
    return load_with(loader, lambda: loader.load_text(text, str(path or name), Path(path) if path else None))


def load_with(loader: Loader, read: Callable[[], None]) -> Ruleset:
    """Have a loader `read` its files, and check them. Whatever goes wrong comes out as one `RulesetError`."""
    limits = loader.limits
    try:
        read()
        return from_layers(loader.layers, loader.diagnostics, limits)
    except RulesetError as error:
        diagnostics = [*error.diagnostics]
    except RuleError as error:
        diagnostics = [*loader.diagnostics, error.diagnostic]
    except RecursionError:  # Only if the caller raised the limit on depth past what Python allows.
        diagnostics = [*loader.diagnostics, too_deep().diagnostic]
    raise RulesetError(in_order(diagnostics, limits))


def in_order(diagnostics: list[Diagnostic], limits: Limits) -> list[Diagnostic]:
    """By file and line, and no more than the limit."""
    files = {file: place for place, file in enumerate(dict.fromkeys(each.file for each in diagnostics))}
    ordered = sorted(diagnostics, key=lambda each: (files[each.file], each.span.start if each.span else 0))
    if len(ordered) <= limits.diagnostics:
        return ordered
    message = f"only the first {limits.diagnostics} messages are listed (the limit named diagnostics)"
    severity = "error" if any(each.severity == "error" for each in ordered) else "warning"
    return [
        *ordered[: limits.diagnostics],
        Diagnostic("limit", message, None, "mend these, and check again", (), severity),
    ]
