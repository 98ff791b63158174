"""Whether an action can come to a site, or a refusal, `given`, `otherwise` or a test keeps it away.

A test may read inputs that the trial does not vary, as `refuse "..." if shots > gun.rate` reads `shots`. Those inputs
are then tried on likely values, in search of one request that gets past every test.
"""

from collections.abc import Iterator
from itertools import islice

from ruledsl.checker.model import Binding, Scope, Term, ladder_limits, own_terms, reachable
from ruledsl.diagnostics import NotGiven, Refused, RuleError
from ruledsl.lint.row_values import Trial, Varied, starts
from ruledsl.values.tables import Table
from ruledsl.values.types import WHOLE, Value

_MOST_REQUESTS = 200
_MEASURED = ("number", "distance")
_NEEDING_EVERY_PART = ("apply", "arm", "column", "compare", "field", "lookup", "roll", "rolls", "sum")


def can_happen(trial: Trial, varied: Varied, catchable: bool = False) -> bool:
    """Whether some request with these values comes to the trial's site.

    If what goes wrong there is `catchable`, a way that leads through `given` or `otherwise` does not count.
    """
    return any(
        any(islice(_requests(_Walk(trial, varied, catchable), action, set(varied)), _MOST_REQUESTS))
        for action in trial.model.actions.values()
    )


def _inputs(term: Term) -> list[Binding]:
    return [part.data for part in reachable([term]) if part.op == "name" and part.data.domain]


def _requests(walk: "_Walk", action: Scope, subjects: set[Binding]) -> Iterator[bool]:
    """For each request tried, whether it comes to the site. Only a test that reads one of `subjects` is looked into."""
    if not walk.arrives(action):
        yield False
        return
    for test in walk.undecided:
        inputs = _inputs(test)
        walk.trial.budget.spend(len(inputs))
        for binding in inputs if subjects.intersection(inputs) else ():
            values = [] if binding in walk.varied else _likely_values(binding, walk)
            if values and (wider := walk.trial.with_input(binding)).terms:
                for value in values:
                    yield from _requests(
                        _Walk(wider, {**walk.varied, binding: value}, walk.catchable), action, subjects
                    )
                return
    yield True


def _likely_values(binding: Binding, walk: "_Walk") -> list[Value]:
    """The default comes first. A number is tried on each side of the numbers in the tests that read it."""
    assert binding.domain
    kind, least, most = binding.domain
    values: list[Value] = []
    if kind.kind == "yes/no":
        return [False, True]
    if isinstance(kind, Table):
        values = [*kind.rows]
    elif kind.kind == "text":
        values = [*kind.choices()]
    elif kind.kind in (*_MEASURED, "level"):
        tests = [test for test in walk.undecided if binding in _inputs(test)]
        marks = [walk.trial.value(part, walk.varied) for part in reachable(tests) if part.type.kind == kind.kind]
        near = [mark + step for mark in [0, least, most, *marks] if mark is not None for step in (1, 0, -1)]
        values = [
            number
            for number in dict.fromkeys(near)
            if (least is None or number >= least)
            and (most is None or number <= most)
            and (kind is not WHOLE or number.denominator == 1)
            and (kind.kind != "distance" or number >= 0)
        ]
    default = walk.trial.value(binding.term, walk.varied) if binding.term else None
    return values if default is None or not values else [*dict.fromkeys([default, *values])]


class _Walk:
    """Follows one partly known request through an action. `undecided` gathers the tests that it could not settle."""

    def __init__(self, trial: Trial, varied: Varied, catchable: bool) -> None:
        self.trial = trial
        self.varied = varied
        self.catchable = catchable
        self.undecided: list[Term] = []
        self._failures: dict[Term, RuleError | None] = {}
        self._truths: dict[Term, bool | None] = {}

    def arrives(self, action: Scope) -> bool:
        trial, seen = self.trial, set()
        trial.budget.spend(1 + len(action.steps))
        if not trial.ways.intersection(starts(action)):
            return False
        if any(line.op == "refuse" or self._holds(line.args[0]) for line in action.refusals):
            return False
        for start in starts(action):
            waiting = [start]
            while waiting:
                term = waiting.pop()
                if term is trial.site.term:
                    return True
                if term not in seen and term in trial.ways:
                    seen.add(term)
                    trial.budget.spend(1)
                    waiting += self._parts_run(term)
            if isinstance(self._failure(start), Refused):
                break
        return False

    def _failure(self, term: Term) -> RuleError | None:
        """The error that a term is sure to end in, even if some of its parts are unknown."""
        if term not in self._failures:
            outcome = self.trial.outcome(term, self.varied)
            if outcome is None:
                outcome = next(filter(None, map(self._failure, self._parts_needed(term))), None)
            self._failures[term] = outcome if isinstance(outcome, RuleError) else None
        return self._failures[term]

    def _parts_needed(self, term: Term) -> Iterator[Term]:
        if term.op == "name" and term.data.kind == "value":
            yield term.data.term
        elif term.op in _NEEDING_EVERY_PART:
            yield from term.args
        elif term.op in ("show", "ladder"):
            yield term.args[0]
        elif term.op in ("cases", "when"):
            for start in range(0, len(term.args), 2):
                test, *results = term.args[start : start + 2]
                yield test
                if not results or (holds := self._holds(test)) is not False:
                    yield from results if results and holds else ()
                    return

    def _holds(self, test: Term) -> bool | None:
        """Yes, no, or None for unknown."""
        if test not in self._truths:
            self.trial.budget.spend(1)
            known = len(self.undecided)
            self._truths[test] = self._work_out(test)
            if self._truths[test] is not None:
                del self.undecided[known:]
            elif not test.random:
                self.undecided.append(test)
        return self._truths[test]

    def _work_out(self, test: Term) -> bool | None:
        """One known part can settle an `and`, an `or` or a `given`."""
        if test.op == "name" and test.data.kind == "value":
            return self._holds(test.data.term)
        if test.op == "compare" and test.data == "=" and test.args[1].data is False:
            inner = self._holds(test.args[0])
            return None if inner is None else not inner
        if test.op == "given" and isinstance(self._failure(test.args[0]), NotGiven):
            return False
        if test.op not in ("and", "or"):
            holds: bool | None = self.trial.value(test, self.varied)
            return holds
        parts = [self._holds(part) for part in test.args]
        decisive = test.op == "or"
        return decisive if decisive in parts else None if None in parts else not decisive

    def _parts_run(self, term: Term) -> Iterator[Term]:
        args, call = term.args, self.trial.site.call
        if term.op in ("cases", "when", "line"):
            width = 3 if term.op == "line" else 2
            for start in range(0, len(args), width):
                test, *results = args[start : start + width]
                holds = bool(results) and self._holds(test)
                yield from (test,) if holds is False else (test, *results)
                if holds:
                    return
        elif term.op in ("and", "or"):
            for test in args:
                yield test
                if self._holds(test) is (term.op == "or"):
                    return
        elif term.op in ("given", "otherwise"):
            for option in args:
                if not self.catchable or (term.op == "otherwise" and option is args[-1]):
                    yield option
                if self.trial.value(option, self.varied) is not None:
                    return
        elif term.op == "ladder" and term.data == "otherwise":
            yield from self._steps_run(term)
        else:
            yield from args
            if isinstance(term.data, Binding) and not (call and term.data is call.data and term is not call):
                yield from own_terms(term.data)

    def _steps_run(self, ladder: Term) -> Iterator[Term]:
        subject, limits, results = ladder.args[0], ladder_limits(ladder), (*ladder.args[2:-1:2], ladder.args[-1])
        yield from (subject, *limits)
        value, *ends = (self.trial.value(part, self.varied) for part in (subject, *limits))
        if value is None or None in ends:
            yield from results
        else:
            yield results[next((place for place, end in enumerate(ends) if value <= end), -1)]
