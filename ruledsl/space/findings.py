"""What `check` finds by going through every legal request."""

from collections.abc import Sequence
from typing import NamedTuple

from ruledsl.api.action import Action
from ruledsl.api.loading import in_order
from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import Diagnostic, LimitError, warning
from ruledsl.limits import too_deep
from ruledsl.space.broken import broken
from ruledsl.space.faults import faults, negative_distances
from ruledsl.space.idle import idle_inputs, idle_rows
from ruledsl.space.lowered import Lowered
from ruledsl.space.promises import Promise, read_promises
from ruledsl.space.surveys import Allowance, Coverage, Progress, Survey

_ALLOWANCE = Allowance(diagrams=5_000_000, odds=1_000_000, samples=1_000)


class Findings(NamedTuple):
    """`coverage` says, for each action, how many requests the `diagnostics` hold for."""

    diagnostics: list[Diagnostic]
    coverage: list[Coverage]

    @property
    def complete(self) -> bool:
        return all(each.complete for each in self.coverage)


def findings(rules: Ruleset, *, known: Sequence[Diagnostic] = (), progress: Progress | None = None) -> Findings:
    """Requests that end in an error or break a promise, inputs with no effect, and rows that can never be used.

    This is the slow half of `check`, and `review` is the quick half. What is `known` from that is not said again.
    Idle inputs and rows, and negative distances, count only in the ruleset's own file. `progress` counts the actions.
    """
    found: list[Diagnostic] = []
    surveys, coverage = [], []
    for done, name in enumerate(rules.model.actions):
        if progress:
            progress(done, len(rules.model.actions))
        try:
            surveys.append(_survey(rules.find_action(name), found))
            coverage.append(surveys[-1].coverage)
        except (LimitError, RecursionError) as raised:
            error = raised if isinstance(raised, LimitError) else too_deep()
            found.append(warning("limit", f"no request to {name} was tried: {error.message}", error.span, error.hint))
            coverage.append(Coverage(name, 0, searched=0))
    if len(surveys) == len(coverage):
        found += [*idle_inputs(surveys), *idle_rows(surveys, rules.model)]
    places: dict[object, Diagnostic] = {}
    for each in found:
        if not any(_repeats(each, earlier) for earlier in known):
            places.setdefault((each.code, each.span or each.message), each)
    return Findings(in_order([*places.values()], rules.limits), coverage)


def _repeats(finding: Diagnostic, earlier: Diagnostic) -> bool:
    """The quick messages point at the cell that is wrong, where a finding points at the formula that meets it."""
    if earlier.code == "gap":
        return earlier.subject == finding.subject
    if earlier.code != finding.code or not (at := finding.span):
        return False
    return any(each.source is at.source and at.start <= each.start < at.end for _, each in earlier.related)


def _survey(action: Action, found: list[Diagnostic]) -> Survey:
    """Adds to what has been `found`."""
    promises = [each for each in read_promises(action) if isinstance(each, Promise)]
    survey = Survey([Lowered(action, [each.term for each in promises])], _ALLOWANCE)
    found += faults(survey)
    found += filter(None, (broken(survey, promise) for promise in promises))
    found += negative_distances(survey)
    return survey
