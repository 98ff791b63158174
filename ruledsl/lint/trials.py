"""Tries parts of a ruleset on values that they could meet: each row of a table, and each choice.

Site    a ladder or a lookup, with the call that gives its parameters their values if it is in a formula
varied  the input that takes each of its values in turn. Any other input that the site reads has its default, and the
        rest of the request is unknown
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from ruledsl.checker.model import Model
from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.failures import Failed
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.nodes import Node, below
from ruledsl.compiler.python import Function
from ruledsl.diagnostics import RuleError
from ruledsl.engine.sources import DiceSource
from ruledsl.limits import Limits
from ruledsl.terms import kinds as t
from ruledsl.terms.bounds import ANY
from ruledsl.terms.dependencies import binding_of, reachable
from ruledsl.terms.fitting import reference
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.types import Value

Varied = dict[Binding, Value]
Kind = TypeVar("Kind", t.Ladder, t.Lookup)


class Site(NamedTuple):
    term: Term
    call: t.Call | None = None

    @property
    def arguments(self) -> dict[Binding, Term]:
        """What the call gives for each parameter."""
        return dict(zip(_parameters(self.call), self.call.args, strict=True)) if self.call else {}


def _parameters(call: t.Call) -> Iterable[Binding]:
    assert call.binding.inner
    return call.binding.inner.names.values()


def _run_by(term: Term) -> tuple[Term, ...]:
    binding = binding_of(term)
    return (*term.parts, *binding.own_terms) if binding else term.parts


class Testbed:
    """What the trials of one ruleset share. Their work is charged to `budget`, which raises a `LimitError`."""

    def __init__(self, model: Model, limits: Limits) -> None:
        self.model = model
        self.budget = DiceSource(limits)
        self.terms = list(reachable(term for action in model.actions.values() for term in action.all_lines))

    def sites(self, kind: type[Kind]) -> Iterator[tuple[Kind, Site]]:
        """Each term of one kind that an action can run, and again for each call of the formula that holds it."""
        held: dict[Binding, list[Kind]] = {}
        for term in self.terms:
            if isinstance(term, kind):
                yield term, Site(term)
            elif isinstance(term, t.Call):
                if term.binding not in held:
                    parts = reachable(term.binding.own_terms, through_names=False)
                    held[term.binding] = [part for part in parts if isinstance(part, kind)]
                yield from ((part, Site(part, term)) for part in held[term.binding])

    @cached_property
    def _users(self) -> dict[Term, list[Term]]:
        users = defaultdict(list)
        for term in self.terms:
            for part in _run_by(term):
                users[part].append(term)
        return users

    @cached_property
    def uncaught(self) -> set[Term]:
        """The terms that an action can run other than under `given`, or before an `otherwise`."""
        found: set[Term] = set()
        newest = {line for action in self.model.actions.values() for line in action.all_lines}
        while newest := newest - found:
            found |= newest
            lasts = {term.options[-1] for term in newest if isinstance(term, t.Otherwise)}
            newest = lasts.union(*(_run_by(term) for term in newest if not isinstance(term, t.Given | t.Otherwise)))
        return found

    def leading_to(self, term: Term) -> set[Term]:
        """A term, and all those that could run it."""
        found, waiting = {term}, [term]
        while waiting:
            users = self._users[waiting.pop()]
            self.budget.spend(len(users))
            waiting += set(users) - found
            found.update(users)
        return found


class _Unknowable(Exception):
    """Only a run could tell the value of a trial's own terms."""


class Trial(Lowering):
    """Works out `terms`, which are parts of a site. If that cannot be done before a run, `terms` is left empty.

    The `inputs` that they read can be varied. In other terms, what only a run could tell is lowered as a
    throw of dice, so a node can be worked out just when it is a figure.
    """

    def __init__(self, testbed: Testbed, site: Site, terms: Sequence[Term]) -> None:
        super().__init__((), testbed.budget.limits)
        self.testbed = testbed
        self.site = site
        self.budget = testbed.budget
        self.inputs: list[Binding] = []
        self._arguments = site.arguments
        self._throw_of_dice = self.graph.throw([], ANY, None, None)
        self._nodes: dict[Term, Node] = {}
        self._functions: dict[Node, tuple[Function, int]] = {}
        self._wider: dict[Binding, Trial] = {}
        self._is_open = True
        self._wanted = terms
        try:
            self._all = self.graph.list(self.graph.caught(node) for node in self.all(terms))
        except _Unknowable:
            terms = ()
        self._is_open = False
        self.terms = terms

    def _unknown(self) -> Node:
        if self._is_open:
            raise _Unknowable
        return self._throw_of_dice

    def lower(self, term: Term) -> Node:
        self.budget.spend(1)
        if self._calls:  # The terms of a formula have another value at each call.
            return self._lower_if_known(term)
        if term not in self._nodes:
            self._nodes[term] = self._lower_if_known(term)
        return self._nodes[term]

    def _lower_if_known(self, term: Term) -> Node:
        match term:
            case _ if term.random and self._is_open and not self._calls:
                raise _Unknowable
            case t.Roll() | t.Pool() | t.Faces() | t.Reroll() | t.Call(random=True):
                return self._unknown()
            case t.Loop() | t.Passes() | t.Previous() | t.StandIn():
                return self._unknown()
            case t.Requested() if not self.name(term.input.binding).is_figure:
                return self._unknown()
            case t.Call():
                node = super().lower(term)
                for parameter in _parameters(term):
                    del self.known[parameter]
                return node
        return super().lower(term)

    def _define(self, binding: Binding) -> Node:
        if binding.kind in ("parameter", "item"):
            return self.lower(self._arguments[binding]) if binding in self._arguments else self._unknown()
        if not binding.domain:
            return super()._define(binding)
        if not self._is_open:
            return self._unknown()
        self.slots[binding] = self.graph.slot()
        node = super()._define(binding)
        self.inputs.append(binding)
        return node

    def _run(self, node: Node, varied: Varied) -> Value:
        if node not in self._functions:
            slots = [self.slots[each] for each in self.inputs]
            self._functions[node] = compiled(self.graph, node, slots), sum(1 for _ in below([node]))
        function, size = self._functions[node]
        self.budget.spend(size)
        defaults = (each.preset for each in self.inputs)
        return function(self.budget, *map(varied.get, self.inputs, defaults))

    def values(self, varied: Varied) -> list[Value]:
        """The value of each of `terms`, or None for one that is not given or that fails."""
        return [None if isinstance(value, Failed) else value for value in self._run(self._all, varied)]

    def outcome(self, term: Term, varied: Varied) -> Value | RuleError:
        """The value of any other term, or the error that it ends in, or None if that cannot be known."""
        if isinstance(term, t.Constant):
            return term.value
        node = self._nodes.get(term) or self.lower(term)
        outcome = self._run(self.graph.caught(node), varied) if node.is_figure else None
        return outcome.error if isinstance(outcome, Failed) else outcome

    def may_fail(self, term: Term) -> bool:
        return bool((self._nodes.get(term) or self.lower(term)).fails)

    def value(self, term: Term, varied: Varied) -> Value:
        """The value of any other term, or None if it fails or cannot be known."""
        outcome = self.outcome(term, varied)
        return None if isinstance(outcome, RuleError) else outcome

    def reached(self, terms: Iterable[Term]) -> Iterator[Term]:
        """Every term that these could run, with the site's arguments in place of its parameters."""
        for term in reachable(terms):
            argument = self._arguments.get(term.binding) if isinstance(term, t.Read) else None
            yield from reachable([argument]) if argument else [term]

    def with_input(self, binding: Binding) -> "Trial":
        """The same trial, able to vary one more input."""
        if binding not in self._wider:
            self._wider[binding] = Trial(self.testbed, self.site, [*self._wanted, reference(binding, binding.span)])
        return self._wider[binding]

    @cached_property
    def ways(self) -> set[Term]:
        """The site, and all the terms that could run it."""
        return self.testbed.leading_to(self.site.term)
