"""Everything that `check` reports: what stops a ruleset from loading, and then what is doubtful in one that loads."""

from collections.abc import Callable
from itertools import islice
from typing import TYPE_CHECKING

from ruledsl.api.loading import Location, in_order, load, loads
from ruledsl.api.ruleset import Ruleset
from ruledsl.authoring.examples import example_mistakes
from ruledsl.diagnostics import Diagnostic, RulesetError
from ruledsl.limits import DEFAULT_LIMITS, Limits

if TYPE_CHECKING:
    from ruledsl.space.findings import Findings


def check(ruleset: Location, *, limits: Limits = DEFAULT_LIMITS) -> list[Diagnostic]:
    """The errors and warnings of a bundled ruleset or a file, in order. It never raises on a bad file."""
    return checked(lambda: load(ruleset, limits=limits)).diagnostics


def check_text(
    text: str, *, name: str = "ruleset", path: Location | None = None, limits: Limits = DEFAULT_LIMITS
) -> list[Diagnostic]:
    """`check` for text, which is read as `loads` reads it."""
    return checked(lambda: loads(text, name=name, path=path, limits=limits)).diagnostics


def checked(load_it: Callable[[], Ruleset], progress: Callable[[int, int], None] | None = None) -> "Findings":
    """Both halves of `check`, with how many requests they hold for."""
    from ruledsl.space.findings import Findings, findings

    try:
        rules = load_it()
    except RulesetError as error:
        return Findings([*error.diagnostics], [])
    quick = review(rules)
    slow = findings(rules, known=quick, progress=progress)
    return Findings(in_order([*quick, *slow.diagnostics], rules.limits), slow.coverage)


def review(rules: Ruleset) -> list[Diagnostic]:
    """The quick half of `check`, for a ruleset that has loaded. `findings` is the other."""
    # Only `check` needs these, and a roll has to start fast.
    from ruledsl.checker.misspellings import blame_definitions
    from ruledsl.lint.review import lint
    from ruledsl.space.promises import promise_mistakes

    found = [*islice(example_mistakes(rules), rules.limits.diagnostics + 1), *lint(rules.model, rules.limits)]
    found += promise_mistakes(rules)
    return in_order(blame_definitions(found, rules.model.merged.layers), rules.limits)
