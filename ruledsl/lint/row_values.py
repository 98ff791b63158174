"""Tries parts of a ruleset on values that they could meet: each row of a table, each choice, each total of a roll.

Site    a ladder or a lookup, with the call that gives its parameters their values if it is in a formula
varied  the input or the rolls that take each of their values in turn. Any other input that the site reads has its
        default, and the rest of the request is unknown
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from attrs import evolve

from ruledsl.checker.model import Binding, Model, Scope, Term, own_terms, reachable
from ruledsl.checker.terms import reference
from ruledsl.diagnostics import LimitError, RuleError
from ruledsl.engine.frames import SOURCE, Closure
from ruledsl.engine.program import Program
from ruledsl.engine.sources import Source
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.values.types import NUMBER, Domain, Value

Varied = dict[Binding, Value]


class Site(NamedTuple):
    term: Term
    call: Term | None = None


def starts(action: Scope) -> list[Term]:
    return [*action.refusals, *action.steps]


def within(term: Term) -> Iterator[Term]:
    """A term and its parts, without following names."""
    waiting = [term]
    while waiting:
        yield (term := waiting.pop())
        waiting += term.args[::-1]


class Trials:
    """What the trials of one ruleset share. Their work is charged to `budget`, which raises a `LimitError`."""

    def __init__(self, model: Model, limits: Limits) -> None:
        self.model = model
        self.budget = Source(limits)
        self.terms = list(reachable(term for action in model.actions.values() for term in starts(action)))

    def sites(self, op: str) -> Iterator[Site]:
        """Each term of one kind that an action can run, and again for each call of the formula that holds it."""
        held: dict[Binding, list[Term]] = {}
        for term in self.terms:
            if term.op == op:
                yield Site(term)
            elif term.op == "call":
                if term.data not in held:
                    held[term.data] = [part for part in within(term.data.term) if part.op == op]
                yield from (Site(part, term) for part in held[term.data])

    @cached_property
    def _users(self) -> dict[Term, list[Term]]:
        users = defaultdict(list)
        for term in self.terms:
            for part in (*term.args, *(own_terms(term.data) if isinstance(term.data, Binding) else ())):
                users[part].append(term)
        return users

    def leading_to(self, term: Term) -> set[Term]:
        """A term, and all those that could run it."""
        found, waiting = {term}, [term]
        while waiting:
            users = self._users[waiting.pop()]
            self.budget.spend(len(users))
            waiting += set(users) - found
            found.update(users)
        return found


class _Unknown(Exception):
    """A term depends on something that the trial has no value for."""


class Trial:
    """Works out `terms`, which are parts of a site. If that cannot be done before a run, `terms` is left empty."""

    def __init__(self, trials: Trials, site: Site, terms: Sequence[Term]) -> None:
        self.trials = trials
        self.model = trials.model
        self.site = site
        self.budget = budget = trials.budget
        self.inputs: list[Binding] = []
        self.rolls: dict[Term, Binding] = {}
        self._arguments: dict[Binding, Term] = {}
        self._names: dict[Binding, Binding | None] = {}
        self._closures: dict[Term, Closure | None] = {}
        self._asked = terms
        self._wider: dict[Binding, Trial] = {}
        self._is_open = True
        if site.call:
            self._arguments = dict(zip(site.call.data.inner.names.values(), site.call.args, strict=True))
        steps = budget.steps
        try:
            self.terms = [self._standalone(term) for term in terms]
        except _Unknown:
            self.terms = []
        self._size = steps - budget.steps
        self._is_open = False
        names = {str(place): binding for place, binding in enumerate([*self.inputs, *self.rolls.values()])}
        self._program = Program(Scope("action", "", None, 0, names=names), budget.limits)
        self._reads = [self._program.compiler.closure(term, self._program.layout) for term in self.terms]

    def _standalone(self, term: Term) -> Term:
        """A copy that needs no pass, call or dice: it reads only `inputs`, and a stand-in for each of `rolls`."""
        self.budget.spend(1)
        if term.op == "roll" and self._is_open and term not in self.rolls:
            self.rolls[term] = Binding("", "input", self.model.file, n.Node(term.span), domain=Domain(NUMBER))
        if term in self.rolls:
            return reference(self.rolls[term], term.span)
        if term.op == "name":
            return reference(self._name(term.data), term.span)
        if term.op in ("roll", "rolls", "item", "loop", "previous"):
            raise _Unknown
        if term.op == "call":
            if term.random or term.data.scope.level:
                raise _Unknown
            for part in reachable([term.data.term]):
                self.budget.spend(1)
                if part.op == "name" and part.data.domain:
                    self._name(part.data)
        return Term(term.op, term.type, term.span, tuple(map(self._standalone, term.args)), term.data)

    def _name(self, binding: Binding) -> Binding:
        if binding not in self._names:
            self._names[binding] = None
            term = self._arguments.get(binding, binding.term)
            if binding.domain and self._is_open:
                if term:
                    self._standalone(term)
                self.inputs.append(binding)
                self._names[binding] = binding
            elif term and not binding.domain:
                self._names[binding] = evolve(binding, kind="value", scope=self.model.file, term=self._standalone(term))
        found = self._names[binding]
        if found is None:
            raise _Unknown
        return found

    def _run(self, read: Closure, varied: Varied) -> Value | RuleError:
        frame = self._program.layout.blank.copy()
        frame[SOURCE] = self.budget
        for binding, value in varied.items():
            frame[self._program.compiler.input_slots[binding]] = value
        try:
            return read(frame)
        except LimitError:
            raise
        except RuleError as error:
            return error

    def values(self, varied: Varied) -> list[Value]:
        """The value of each of `terms`, or None for one that is not given or that fails."""
        self.budget.spend(self._size)
        outcomes = (self._run(read, varied) for read in self._reads)
        return [None if isinstance(outcome, RuleError) else outcome for outcome in outcomes]

    def outcome(self, term: Term, varied: Varied) -> Value | RuleError:
        """The value of any other term, or the error that it ends in, or None if that cannot be known."""
        if term not in self._closures:
            try:
                self._closures[term] = self._program.compiler.closure(self._standalone(term), self._program.layout)
            except _Unknown:
                self._closures[term] = None
        read = self._closures[term]
        self.budget.spend(len(self._program.layout.blank))
        return self._run(read, varied) if read else None

    def value(self, term: Term, varied: Varied) -> Value:
        """The value of any other term, or None if it fails or cannot be known."""
        outcome = self.outcome(term, varied)
        return None if isinstance(outcome, RuleError) else outcome

    def with_input(self, binding: Binding) -> "Trial":
        """The same trial, able to vary one more input."""
        if binding not in self._wider:
            self._wider[binding] = Trial(self.trials, self.site, [*self._asked, reference(binding, binding.span)])
        return self._wider[binding]

    @cached_property
    def ways(self) -> set[Term]:
        """The site, and all the terms that could run it."""
        return self.trials.leading_to(self.site.term)
