"""Whether an action can come to a site, or a refusal, `given`, `otherwise` or a test keeps it away.

A test may read inputs that the trial does not vary, as `refuse "..." if shots > gun.rate` reads `shots`. Those inputs
are then tried on likely values, in search of one request that gets past every test.
"""

from collections.abc import Iterator
from itertools import islice, zip_longest

from ruledsl.diagnostics import NotGiven, Refused, RuleError
from ruledsl.functions.operators import COMPARISONS, NOT
from ruledsl.lint.trials import Trial, Varied
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import binding_of, inputs_read, reachable
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.tables import Table
from ruledsl.values.types import WHOLE, Value

_MOST_REQUESTS = 200
_MEASURED = ("number", "distance")


def can_happen(trial: Trial, varied: Varied, catchable: bool = False) -> bool:
    """Whether some request with these values comes to the trial's site.

    If what goes wrong there is `catchable`, a way that leads through `given` or `otherwise` does not count.
    """
    return any(
        any(islice(_requests(_Walk(trial, varied, catchable), action, set(varied)), _MOST_REQUESTS))
        for action in trial.testbed.model.actions.values()
    )


def _requests(walk: "_Walk", action: Scope, subjects: set[Binding]) -> Iterator[bool]:
    """For each request tried, whether it comes to the site. Only a test that reads one of `subjects` is looked into."""
    if not walk.arrives(action):
        yield False
        return
    for test in walk.undecided:
        inputs = inputs_read([test])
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
        tests = [test for test in walk.undecided if binding in inputs_read([test])]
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
        if not trial.ways.intersection(action.all_lines):
            return False
        if any(not isinstance(line, t.When) or self._holds(line.test) for line in action.refusals):
            return False
        for start in action.all_lines:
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
        if not self.trial.may_fail(term):
            return None
        if term not in self._failures:
            outcome = self.trial.outcome(term, self.varied)
            if outcome is None:
                outcome = next(filter(None, map(self._failure, self._parts_needed(term))), None)
            self._failures[term] = outcome if isinstance(outcome, RuleError) else None
        return self._failures[term]

    def _parts_needed(self, term: Term) -> Iterator[Term]:
        match term:
            case t.Read(binding=Binding(kind="value")):
                yield from term.binding.own_terms
            case t.Apply() | t.Arm() | t.Cell() | t.ChosenCell() | t.Lookup() | t.Roll() | t.Pool() | t.Sum():
                yield from term.parts
            case t.Show(value=first) | t.Ladder(subject=first):
                yield first
            case t.Cases() | t.When():
                for test, results in _branches(term):
                    holds = self._holds(test) if test else True
                    yield from [test] if test else ()
                    if holds is not False:
                        yield from results if holds else ()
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
        match test:
            case t.Read(binding=Binding(kind="value", term=inner)) if inner:
                return self._holds(inner)
            case t.Apply(args=(inner,) | (inner, t.Constant(value=False))) if test.operation in (NOT, COMPARISONS["="]):
                opposite = self._holds(inner)
                return None if opposite is None else not opposite
            case t.Given() if isinstance(self._failure(test.value), NotGiven):
                return False
            case t.Logic():
                parts = [self._holds(part) for part in test.tests]
                decisive = test.word == "or"
                return decisive if decisive in parts else None if None in parts else not decisive
        holds: bool | None = self.trial.value(test, self.varied)
        return holds

    def _parts_run(self, term: Term) -> Iterator[Term]:
        match term:
            case t.Cases() | t.When() | t.Modifier():
                for test, results in _branches(term):
                    holds = self._holds(test) if test else True
                    yield from [test] if test else ()
                    yield from () if holds is False else results
                    if holds:
                        return
            case t.Logic():
                for test in term.tests:
                    yield test
                    if self._holds(test) is (term.word == "or"):
                        return
            case t.Given() | t.Otherwise():
                for option in term.parts:
                    if not self.catchable or (isinstance(term, t.Otherwise) and option is term.options[-1]):
                        yield option
                    if self.trial.value(option, self.varied) is not None:
                        return
            case t.Loop(binding=Binding(inner=Scope(only_if=test))) if test and self._holds(test) is False:
                yield from term.binding.own_terms[:2]  # Its list, and the test.
            case t.Ladder(ending=t.Arm()):
                yield from self._steps_run(term)
            case _:
                yield from term.parts
                binding, call = binding_of(term), self.trial.site.call
                if binding and not (call and binding is call.binding and term is not call):
                    yield from binding.own_terms

    def _steps_run(self, ladder: t.Ladder) -> Iterator[Term]:
        measures, results = (ladder.subject, *ladder.limits), (*ladder.results, ladder.ending)
        yield from measures
        value, *ends = (self.trial.value(part, self.varied) for part in measures)
        if value is None or None in ends:
            yield from results
        else:
            yield results[next((place for place, end in enumerate(ends) if value <= end), -1)]


def _branches(term: t.Cases | t.When | t.Modifier) -> list[tuple[Term | None, tuple[Term, ...]]]:
    """Each test in turn, with what is run if it holds. A default has no test."""
    if isinstance(term, t.Cases):
        return [(test, (result,)) for test, result in zip_longest(term.tests, (*term.results, term.default))]
    return [(term.test, term.parts[1:])]
