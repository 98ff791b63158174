"""Tries parts of a ruleset on values that they could meet: each row of a table, each choice, each total of a roll.

Site    a ladder or a lookup, with the call that gives its parameters their values if it is in a formula
varied  the input or the rolls that take each of their values in turn. Any other input that the site reads has its
        default, and the rest of the request is unknown
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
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

    def _run(self, reads: Iterable[Closure], varied: dict[Binding, Value]) -> list[Value]:
        frame = self._program.layout.blank.copy()
        frame[SOURCE] = self.budget
        for binding, value in varied.items():
            frame[self._program.compiler.input_slots[binding]] = value
        values = []
        for read in reads:
            try:
                values.append(read(frame))
            except LimitError:
                raise
            except RuleError:
                values.append(None)
        return values

    def values(self, varied: dict[Binding, Value]) -> list[Value]:
        """The value of each of `terms`, or None for one that is not given or that fails."""
        self.budget.spend(self._size)
        return self._run(self._reads, varied)

    def value(self, term: Term, varied: dict[Binding, Value]) -> Value:
        """The value of any other term, or None if it cannot be known."""
        if term not in self._closures:
            try:
                self._closures[term] = self._program.compiler.closure(self._standalone(term), self._program.layout)
            except _Unknown:
                self._closures[term] = None
        read = self._closures[term]
        self.budget.spend(len(self._program.layout.blank))
        return self._run([read], varied)[0] if read else None

    def _holds(self, test: Term, varied: dict[Binding, Value]) -> bool | None:
        """Yes, no, or None for unknown. One known part can settle an `and` or an `or`."""
        self.budget.spend(1)
        if test.op == "name" and test.data.kind == "value":
            return self._holds(test.data.term, varied)
        if test.op == "compare" and test.data == "=" and test.args[1].data is False:
            inner = self._holds(test.args[0], varied)
            return None if inner is None else not inner
        if test.op not in ("and", "or"):
            holds: bool | None = self.value(test, varied)
            return holds
        parts = [self._holds(part, varied) for part in test.args]
        decisive = test.op == "or"
        return decisive if decisive in parts else None if None in parts else not decisive

    @cached_property
    def _ways(self) -> set[Term]:
        return self.trials.leading_to(self.site.term)

    def can_happen(self, varied: dict[Binding, Value], catchable: bool = False) -> bool:
        """Whether an action could come to the site with these values.

        If what goes wrong there is `catchable`, a way that leads through `given` or `otherwise` does not count.
        """
        seen: set[Term] = set()
        for action in self.model.actions.values():
            waiting = [term for term in starts(action) if term in self._ways]
            self.budget.spend(1 + len(action.steps))
            if waiting and any(line.op == "refuse" or self._holds(line.args[0], varied) for line in action.refusals):
                continue
            while waiting:
                term = waiting.pop()
                if term is self.site.term:
                    return True
                if term not in seen and term in self._ways:
                    seen.add(term)
                    self.budget.spend(1)
                    waiting += self._parts_run(term, varied, catchable)
        return False

    def _parts_run(self, term: Term, varied: dict[Binding, Value], catchable: bool) -> Iterator[Term]:
        args = term.args
        if term.op in ("cases", "when", "line"):
            width = 3 if term.op == "line" else 2
            for start in range(0, len(args), width):
                test, *results = args[start : start + width]
                holds = bool(results) and self._holds(test, varied)
                yield from (test,) if holds is False else (test, *results)
                if holds:
                    return
        elif term.op in ("and", "or"):
            for test in args:
                yield test
                if self._holds(test, varied) is (term.op == "or"):
                    return
        elif term.op in ("given", "otherwise"):
            for option in args:
                if not catchable or (term.op == "otherwise" and option is args[-1]):
                    yield option
                if self.value(option, varied) is not None:
                    return
        else:
            yield from args
            is_other_call = self.site.call and term.data is self.site.call.data and term is not self.site.call
            if isinstance(term.data, Binding) and not is_other_call:
                yield from own_terms(term.data)
