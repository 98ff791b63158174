"""One action as a graph, with the questions that will be asked of it, split into figures and what dice do to them."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from ruledsl.api.action import Action
from ruledsl.api.questions import means_in
from ruledsl.compiler.failures import RAISING, Missing
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.needs import needs
from ruledsl.compiler.nodes import Apply, Column, Node, Run, below
from ruledsl.diagnostics import Span
from ruledsl.functions.lists import LENGTH
from ruledsl.functions.operators import COMPARISONS, ITEM
from ruledsl.odds.folding import folded
from ruledsl.odds.parts import Part
from ruledsl.odds.planner import Planner
from ruledsl.odds.regrouping import Signed, signed_sum
from ruledsl.odds.slicing import Slicer
from ruledsl.odds.solver import action_lines
from ruledsl.space.signatures import signature
from ruledsl.terms.dependencies import inputs_read, reachable
from ruledsl.terms.kinds import Cell, ChosenCell, Given, Lookup, Otherwise, Read, Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.tables import Table
from ruledsl.values.types import Value


class Staged(NamedTuple):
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


def _cut_short(graph: Graph, question: Node) -> Node:
    """A question about the first pass of a loop, with the later passes left out. Far more requests then agree."""
    one = graph.constant(1)
    if not (isinstance(question, Apply) and question.operation is ITEM and question.args[1] is one):
        return question
    column = question.args[0]
    if isinstance(column, Apply) and column.operation is RAISING[Missing]:
        column = column.args[0]
    if not (isinstance(column, Column) and isinstance(run := column.args[0], Run) and run.items.is_figure):
        return question
    has_any = graph.apply(COMPARISONS[">="], graph.apply(LENGTH, run.items), one)
    first = graph.if_(has_any, graph.list([graph.apply(ITEM, run.items, one)]), graph.list([]))
    return graph.replaced([question], {run: graph.rebuilt(run, [first, *run.args[1:]])})[0]


class Lowered:
    """`nodes` has the node of each question, and `means` a slot for each `mean` or `chance` in them, inner first.

    If it `cuts_short`, a question about a loop's first pass does not run the others.
    """

    def __init__(self, action: Action, questions: Sequence[Term] = (), cuts_short: bool = False) -> None:
        self.action = action
        self.limits = action.limits
        self.lowering = lowering = _Noting(action, questions)
        self.graph, self.slots = lowering.graph, lowering.slots
        self.means = {mean: self.graph.slot() for term in questions for mean in means_in(term)}
        lowering.known.update(self.means.items())
        self.lines = [line.node for line in action_lines(action.program, lowering)]
        asked = (*questions, *(mean.value for mean in self.means))
        self.nodes = {term: lowering.lower(term) for term in asked}
        self.roots = [*self.lines, *self.nodes.values()]
        if cuts_short:
            self.nodes = {term: _cut_short(self.graph, node) for term, node in self.nodes.items()}
        self.readings: dict[tuple[Binding, str | None], Value] = {}
        self._planner = Planner(self.graph)
        self._splits: dict[tuple[Node | None, bool], Staged] = {}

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

    def split(self, question: Node | None, careful: bool) -> Staged:
        """A question or, with None, whether the action fails. Unless it is `careful`, no figure may fail."""
        if (question, careful) not in self._splits:
            graph, slicer = self.graph, self._slicers[careful]
            if question is None:
                node = slicer.in_order(map(slicer.risk, self.lines))
            else:
                passed: set[Node] = set()
                slicer.distinct(map(slicer.risk, self.lines), passed)
                node = graph.after_checking(slicer.distinct([slicer.risk(question)], passed), slicer.value(question))
            solved = folded(graph, node, self._planner.pool_loops, slicer.figures)
            slots = [each for each in below([node]) if each in slicer.figures]
            if careful:
                figures: Sequence[Node] = [graph.caught(slicer.figures[slot], always=True) for slot in slots]
            else:
                need = needs(graph, [solved], lambda each: each.is_figure, stops=False)
                figures = graph.replaced(
                    [graph.if_(need.get(slot, graph.no), slot, graph.none) for slot in slots], slicer.figures
                )
            same = signature([node], {slot: place for place, slot in enumerate(slots)})
            self._splits[question, careful] = Staged(node, same, slots, figures, self._planner.function(solved, slots))
        return self._splits[question, careful]
