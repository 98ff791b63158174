"""Everything that `check` reports: what stops a ruleset from loading, and then what is doubtful in one that loads."""

from collections.abc import Callable
from itertools import islice

from ruledsl.api.loading import Location, in_order, load, loads
from ruledsl.api.ruleset import Ruleset
from ruledsl.authoring.examples import example_mistakes
from ruledsl.diagnostics import Diagnostic, RulesetError
from ruledsl.limits import DEFAULT_LIMITS, Limits


def check(ruleset: Location, *, limits: Limits = DEFAULT_LIMITS) -> list[Diagnostic]:
    """The errors and warnings of a bundled ruleset or a file, in order. It never raises on a bad file."""
    return _check(lambda: load(ruleset, limits=limits))


def check_text(
    text: str, *, name: str = "ruleset", path: Location | None = None, limits: Limits = DEFAULT_LIMITS
) -> list[Diagnostic]:
    """`check` for text, which is read as `loads` reads it."""
    return _check(lambda: loads(text, name=name, path=path, limits=limits))


def _check(load_it: Callable[[], Ruleset]) -> list[Diagnostic]:
    try:
        return review(load_it())
    except RulesetError as error:
        return list(error.diagnostics)


def review(rules: Ruleset) -> list[Diagnostic]:
    """What `check` says about a ruleset that has loaded."""
    # Only `check` needs these, and a roll has to start fast.
    from ruledsl.checker.misspellings import blame_definitions
    from ruledsl.lint.review import lint

    found = [*islice(example_mistakes(rules), rules.limits.diagnostics + 1), *lint(rules.model, rules.limits)]
    return in_order(blame_definitions(found, rules.model.merged.layers), rules.limits)
