"""What changed between two rulesets, and which requests that moves."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ruledsl.analysis.changes import Change, changes
from ruledsl.api.distribution import Distribution, decimal, percent
from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import Refused, RuleError, printable
from ruledsl.space.outputs import formulas
from ruledsl.space.showing import request_words
from ruledsl.space.surveys import Coverage, Progress, coverage_words
from ruledsl.space.swings import ALLOWED, Swing, swings
from ruledsl.space.views import Cases

_MOST_SWINGS = 12


class Diff(NamedTuple):
    """`changes` are those of the rules, and `swings` the requests that they move, the biggest first.

    `unmatched` names the actions and outputs that only one of the rulesets has.
    """

    changes: list[Change]
    swings: list[Swing]
    unmatched: list[str]
    coverage: list[Coverage]

    @property
    def changed(self) -> bool:
        """Whether any odds differ. A rewording changes none."""
        return bool(self.swings or self.unmatched)

    @property
    def complete(self) -> bool:
        return all(each.complete for each in self.coverage)

    def to_json(self) -> dict[str, Any]:
        lists = {name: [each.to_json() for each in getattr(self, name)] for name in ("swings", "changes", "coverage")}
        return {"changed": self.changed, "complete": self.complete, **lists, "unmatched": self.unmatched}

    def text(self) -> str:
        lines = ["Rules that changed:", *(f"  {each.words}" for each in self.changes), ""] if self.changes else []
        if self.swings:
            lines.append("Requests that move, the biggest swings first:")
            by_request: dict[str, list[Swing]] = {}
            for swing in _told_once(self.swings):
                by_request.setdefault(f"{swing.action} {request_words(swing.request)}", []).append(swing)
            for request, group in [*by_request.items()][:_MOST_SWINGS]:
                lines += [f"  {request}", *(f"    {swing_words(swing)}" for swing in group)]
            if len(by_request) > _MOST_SWINGS:
                lines.append(f"  and {len(by_request) - _MOST_SWINGS} more, which --json lists")
            lines.append("")
        elif self.complete:
            lines.append("No request moves: the odds are the same in both.")
        else:
            lines.append("No request that was searched moves.")
        lines += [f"Only one of them has {', '.join(self.unmatched)}."] if self.unmatched else []
        return "\n".join(map(printable, [*lines, *coverage_words(self.coverage)]))

    def __repr__(self) -> str:
        return self.text()


def _told_once(swings: list[Swing]) -> Iterator[Swing]:
    """A new row or choice is allowed in every action, and one of them says enough."""
    told = set()
    for swing in swings:
        if swing.output != ALLOWED or swing_words(swing) not in told:
            yield swing
        told.add(swing_words(swing))


def _state(result: Distribution | RuleError | None, other: Distribution | RuleError | None) -> str:
    """Outcomes that have no mean are named, but for those that have the same chance in the `other`."""
    if isinstance(result, RuleError):
        return f"{'refused' if isinstance(result, Refused) else 'an error'} ({result.message})"
    if result is None:
        return ALLOWED
    if result.mean is None or (len(result) == 1 and result.kind != "yes/no"):
        same = {row[:2] for row in other.rows()} if isinstance(other, Distribution) else ()
        rows = [row[:2] for row in result.rows() if row[:2] not in same]
        return ", ".join(text + f" {percent(chance)}" * (chance != 1) for text, chance in rows[:6])
    return percent(result.mean) if result.kind == "yes/no" else f"{decimal(result.mean)} on average"


def swing_words(swing: Swing) -> str:
    old, new = _state(swing.old, swing.new), _state(swing.new, swing.old)
    if old == new:
        return f"{swing.output}: still about {new}, but with other odds"
    return f"{swing.output}: " * (swing.output != ALLOWED) + f"was {old}, now {new}"


def diff(old: Ruleset, new: Ruleset | None = None, *, progress: Progress | None = None) -> Diff:
    """Compare two rulesets over every legal request. With only one, it is compared with its parent."""
    if new is None:
        new, parent = old, old.parent
        if parent is None:
            raise RuleError("bad-value", f"{old.name} extends no ruleset", hint="name the old and the new ruleset")
        old = parent
    shared = [name for name in new.model.actions if name in old.model.actions]
    unmatched = [f"the action {name}" for name in (*old.model.actions, *new.model.actions) if name not in shared]
    found, coverage, cases = list[Swing](), list[Coverage](), Cases()

    def advance(done: int, outputs: int) -> None:
        if progress:
            progress(100 * len(coverage) + 100 * done // outputs, 100 * len(shared))

    for name in shared:
        advance(0, 1)
        actions = old.find_action(name), new.find_action(name)
        moved, covered = swings(*actions, cases, advance)
        found += moved
        coverage.append(covered)
        states = {state.name for action in actions for state in action.scope.after}
        outputs = set(formulas(actions[0].scope)) ^ set(formulas(actions[1].scope))
        unmatched += [f"{output} in {name}" for output in sorted(outputs - states)]
    return Diff(changes(old, new), sorted(found, key=lambda swing: -swing.size), unmatched, coverage)
