"""One action as a graph, with the questions that will be asked of it, split into figures and what dice do to them."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ruledsl.api.action import Action
from ruledsl.api.questions import means_in
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.needs import needs
from ruledsl.compiler.nodes import Node, below
from ruledsl.diagnostics import Span
from ruledsl.odds.parts import Part
from ruledsl.odds.planner import Planner
from ruledsl.odds.regrouping import Signed, signed_sum
from ruledsl.odds.slicing import Slicer
from ruledsl.odds.solver import action_lines
from ruledsl.odds.streams import folded
from ruledsl.space.signatures import signature
from ruledsl.terms.dependencies import inputs_read, reachable
from ruledsl.terms.kinds import Cell, ChosenCell, Given, Lookup, Otherwise, Read, Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.tables import Table


class Split(NamedTuple):
    """`build` makes the function from the values of the `figures`, which `slots` stand for, to `node`'s weights.

    Two with one `signature` do the same with the same figures.
    """

    node: Node
    signature: Hashable
    slots: Sequence[Node]
    figures: Sequence[Node]
    build: Callable[[], Part]


class _CarefulSlicer(Slicer):
    """Merges more requests: the risk of a figure needs only its failure, and a sum of figures only its total."""

    def _sum(self, parts: Sequence[Signed], span: Span | None) -> Node:
        if any(not part.is_figure for part, _ in parts):
            return super()._sum(parts, span)
        whole = {self.graph.raised(slot): figure for slot, figure in self.figures.items()}
        return self._figure(*self.graph.replaced([signed_sum(self.graph, parts, span)], whole))

    def _risk(self, node: Node) -> Node:
        return super()._risk(self.graph.then([node], self.graph.zero) if node.is_figure else node)


class _Noting(Lowering):
    """Notes each lookup, since the graph keeps no trace of one that it can work out beforehand."""

    def __init__(self, action: Action, questions: Sequence[Term]) -> None:
        super().__init__(action.scope.inputs(), action.limits, questions)
        self.lookups: list[tuple[Table, Node]] = []

    def watch(self, what: Term | Binding | Scope, node: Node) -> Node:
        if isinstance(what, Lookup):
            self.lookups.append((what.table, node))
        return node


def columns_read(roots: Iterable[Term]) -> set[Span]:
    """By their places."""
    terms = [*reachable(roots)]
    chosen = [column for each in terms if isinstance(each, ChosenCell) for column in each.columns.values()]
    return {column.span for column in (*chosen, *(each.column for each in terms if isinstance(each, Cell)))}


class Lowered:
    """`nodes` has the node of each question, and `means` a slot for each `mean` or `chance` in them, inner first."""

    def __init__(self, action: Action, questions: Sequence[Term] = ()) -> None:
        self.action = action
        self.limits = action.limits
        self.lowering = lowering = _Noting(action, questions)
        self.graph, self.slots = lowering.graph, lowering.slots
        self.means = {mean: self.graph.slot() for term in questions for mean in means_in(term)}
        lowering.known.update(self.means.items())
        self.lines = [line.node for line in action_lines(action.program, lowering)]
        self.nodes = {term: lowering.lower(term) for term in (*questions, *(mean.value for mean in self.means))}
        self.roots = [*self.lines, *self.nodes.values()]
        self._planner = Planner(self.graph)
        self._splits: dict[tuple[Node | None, bool], Split] = {}

    @cached_property
    def _tried(self) -> list[Term]:
        """What `given` or `otherwise` asks about."""
        terms = [*reachable([*self.action.scope.all_lines, *self.nodes])]
        tried = [each.value for each in terms if isinstance(each, Given)]
        return tried + [option for each in terms if isinstance(each, Otherwise) for option in each.options[:-1]]

    @cached_property
    def columns(self) -> set[Span]:
        """The places of the columns that the questions read."""
        return columns_read(self.nodes)

    @cached_property
    def needed(self) -> set[str]:
        """The inputs that most requests must give."""
        optional = {each.binding for each in self._tried if isinstance(each, Read)}
        return {each.name for each in self.slots if each.term is None and each not in optional}

    @cached_property
    def optional(self) -> set[str]:
        """The inputs that the rules might see to be left out."""
        return {each.name for each in inputs_read(self._tried)}

    @cached_property
    def _slicers(self) -> tuple[Slicer, Slicer]:
        return Slicer(self.graph, self.roots, careful=False), _CarefulSlicer(self.graph, self.roots, careful=True)

    def split(self, question: Node | None, careful: bool) -> Split:
        """A question or, with None, whether the action fails. Unless it is `careful`, no figure may fail."""
        if (question, careful) not in self._splits:
            graph, slicer = self.graph, self._slicers[careful]
            if question is None:
                node = slicer.in_order(map(slicer.risk, self.lines))
            else:
                passed: set[Node] = set()
                slicer.distinct(map(slicer.risk, self.lines), passed)
                node = graph.after_checking(slicer.distinct([slicer.risk(question)], passed), slicer.value(question))
            solved = folded(graph, node, self._planner.pool_loops)
            slots = [each for each in below([node]) if each in slicer.figures]
            if careful:
                figures: Sequence[Node] = [graph.caught(slicer.figures[slot], always=True) for slot in slots]
            else:
                need = needs(graph, [solved], lambda each: each.is_figure, stops=False)
                figures = graph.replaced(
                    [graph.if_(need.get(slot, graph.no), slot, graph.none) for slot in slots], slicer.figures
                )
            same = signature([node], {slot: place for place, slot in enumerate(slots)})
            self._splits[question, careful] = Split(
                node, same, slots, figures, self._planner.function(solved, slots, None)
            )
        return self._splits[question, careful]
