"""A ruleset after checking: what the engine runs.

Term      a formula whose names and types are resolved
Binding   a name in a scope, with the term that gives its value
Scope     the file, an action, one pass of an `each`, or one call of a formula that takes parameters
level     how deep a scope's frame lies. A file and its action share level 0; a pass or a call is one below its parent
random    a term that may differ between two rolls of one request
"""

from collections.abc import Iterable, Iterator
from typing import Any

from attrs import define, field, frozen

from ruledsl.checker.merge import Merged
from ruledsl.diagnostics import Span
from ruledsl.syntax import nodes as n
from ruledsl.values.numbers import Number
from ruledsl.values.tables import Table
from ruledsl.values.types import Domain, Scale, Type

INPUT_KINDS = ("input", "option", "state")


@frozen(eq=False)
class Term:
    """One operation. docs/architecture.md lists each `op` with its `args` and `data`.

    `level` is that of the deepest scope that the term reads, and `depth` counts nesting through names as well.
    """

    op: str
    type: Type
    span: Span = field(repr=False)
    args: tuple["Term", ...] = ()
    data: Any = None
    random: bool = False
    level: int = 0
    depth: int = 0


@define(eq=False)
class Binding:
    """`kind` is one of `INPUT_KINDS`, "value", "formula" (with parameters), "parameter", "loop" or "item".

    `term` is the value, an input's default, or the list that a loop goes through. A loop's passes, and the body of a
    formula once it is called, have `inner` as their scope. A binding with no name is a part that the checker set aside.
    """

    name: str
    kind: str
    scope: "Scope" = field(repr=False)
    node: n.Node = field(repr=False)
    description: str = ""
    term: Term | None = field(default=None, repr=False)
    domain: Domain | None = field(default=None, repr=False)
    inner: "Scope | None" = field(default=None, repr=False)

    @property
    def span(self) -> Span:
        return self.node.name.span if isinstance(self.node, n.Named) else self.node.span


@define(eq=False, repr=False)
class Scope:
    """`kind` is "file", "action", "each", "call" or "query".

    `steps` run in order. An action's `outputs` and `after` (the new value of each state that it changes) only read
    what the steps have worked out. A loop's `kept` names are read from outside a pass, and its `carried` ones by the
    next pass. `size` counts terms, as a measure of the work in one pass or call.
    """

    kind: str
    name: str
    parent: "Scope | None"
    level: int
    body: tuple[n.Node, ...] = ()
    description: str = ""
    names: dict[str, Binding] = field(factory=dict)
    refusals: list[Term] = field(factory=list)
    steps: list[Term] = field(factory=list)
    stops: list[Term] = field(factory=list)
    outputs: dict[str, Term] = field(factory=dict)
    after: dict[Binding, Term] = field(factory=dict)
    kept: set[Binding] = field(factory=set)
    carried: set[Binding] = field(factory=set)
    size: int = 0

    def outwards(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def find(self, name: str) -> Binding | None:
        binding = self.names.get(name)
        return binding or (self.parent.find(name) if self.parent else None)

    def inputs(self) -> list[Binding]:
        """Everything that a request to this action may hold, the file's first."""
        scopes = reversed(list(self.outwards()))
        return [binding for scope in scopes for binding in scope.names.values() if binding.kind in INPUT_KINDS]


@define(eq=False, repr=False)
class Model:
    """Never changed once the checker has returned it."""

    merged: Merged
    file: Scope
    units: dict[str, Number] = field(factory=dict)
    scales: dict[str, Scale] = field(factory=dict)
    levels: dict[str, list[Scale]] = field(factory=dict)
    tables: dict[str, Table] = field(factory=dict)
    actions: dict[str, Scope] = field(factory=dict)


def ladder_limits(ladder: Term) -> tuple[Term, ...]:
    """Its args are the subject, each step's limit and result, and then the one or two parts of its ending."""
    return ladder.args[1 : -1 if ladder.data == "otherwise" else -2 : 2]


def own_terms(binding: Binding) -> list[Term]:
    """The terms that are run to work out a binding."""
    inner = binding.inner
    passes = [*inner.steps, *inner.stops] if inner else []
    return [binding.term, *passes] if binding.term else passes


def reachable(terms: Iterable[Term]) -> Iterator[Term]:
    """Every term that running these could run, following names, each once."""
    seen: set[Term] = set()
    waiting = list(terms)[::-1]
    while waiting:
        term = waiting.pop()
        if term not in seen:
            seen.add(term)
            yield term
            waiting += term.args[::-1]
            if isinstance(term.data, Binding):
                waiting += own_terms(term.data)[::-1]
