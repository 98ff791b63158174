"""Names, and the scopes that hold them.

binding   a name in a scope, with the term that gives its value
scope     the file, an action, one pass of an `each`, or one call of a formula that takes parameters
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from attrs import define, field

from ruledsl.diagnostics import Span
from ruledsl.syntax import nodes as n
from ruledsl.values.types import Domain, Value

if TYPE_CHECKING:
    from ruledsl.terms.kinds import Term

INPUT_KINDS = ("input", "option", "state")


@define(eq=False, repr=False)
class Binding:
    """`kind` is one of `INPUT_KINDS`, "value", "formula" (with parameters), "parameter", "loop" or "item".

    `term` is the value, an input's default, or the list that a loop goes through. A loop's passes, and the body of a
    formula once it is called, have `inner` as their scope. A binding with no name is a part that the checker set aside.
    `sentence` is the author's own wording of a definition, in which its name is a binding of the kind "result".
    """

    name: str
    kind: str
    scope: "Scope"
    node: n.Node
    description: str = ""
    term: "Term | None" = None
    domain: Domain | None = None
    inner: "Scope | None" = None
    sentence: "Term | None" = None
    is_taken_apart: bool = False  # It names a roll whose dice are read one by one.
    is_asked_about: bool = False  # It is an input of which the rules ask whether the request gives it.

    @property
    def span(self) -> Span:
        return self.node.name.span if isinstance(self.node, n.Named) else self.node.span

    @property
    def written_default(self) -> Value:
        """An input's default, if it is written out and not a formula."""
        return self.term.fixed if self.term else None

    @property
    def preset(self) -> Value:
        """What stands for an input in a request that leaves it out. With None, its default is worked out."""
        return None if self.is_asked_about else self.written_default

    @property
    def own_terms(self) -> "list[Term]":
        """The terms that are run to work it out."""
        inner = self.inner
        passes = [*filter(None, (inner.only_if, inner.label)), *inner.steps, *inner.stops] if inner else []
        return [self.term, *passes] if self.term else passes


class Exclusion(NamedTuple):
    """The `inputs` do not apply while the `test` holds. `refusal` is the line that turns them away."""

    inputs: tuple[Binding, ...]
    test: "Term"
    refusal: "Term"


@define(eq=False, repr=False)
class Scope:
    """`kind` is "file", "action", "each", "call" or "query". `level` counts the passes and calls that it is inside.

    `steps` run in order. An action's `outputs` and `after` (the new value of each state that it changes) only read
    what the steps have worked out. A loop's `kept` names are read from outside a pass, and its `carried` ones by the
    next pass. It skips an item that fails `only_if`, and `label` is what a pass is called.
    `size` counts terms, as a measure of the work in one pass or call.
    """

    kind: str
    name: str
    parent: "Scope | None"
    level: int
    body: tuple[n.Node, ...] = ()
    description: str = ""
    names: dict[str, Binding] = field(factory=dict)
    refusals: "list[Term]" = field(factory=list)
    steps: "list[Term]" = field(factory=list)
    stops: "list[Term]" = field(factory=list)
    exclusions: list[Exclusion] = field(factory=list)
    only_if: "Term | None" = None
    label: "Term | None" = None
    outputs: "dict[str, Term]" = field(factory=dict)
    after: "dict[Binding, Term]" = field(factory=dict)
    kept: set[Binding] = field(factory=set)
    carried: set[Binding] = field(factory=set)
    size: int = 0

    @property
    def all_lines(self) -> "list[Term]":
        """Its refusals and steps, in the order in which they are run."""
        return [*self.refusals, *self.steps]

    @property
    def lines(self) -> "list[Term]":
        """The same, but for the refusals that read an input only to turn it away."""
        of_inputs = {each.refusal for each in self.exclusions}
        return [line for line in self.all_lines if line not in of_inputs]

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
