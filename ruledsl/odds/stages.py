"""Splits an action in two: stage one takes a request to its figures, and stage two takes figures to weights."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import compress
from operator import itemgetter
from typing import NamedTuple

from ruledsl.compiler.failures import Failed, Untried
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.needs import needs
from ruledsl.compiler.nodes import Node, Run, below
from ruledsl.compiler.shapes import ByShape
from ruledsl.diagnostics import Span
from ruledsl.odds.folding import folded
from ruledsl.odds.guards import with_guards
from ruledsl.odds.parts import Part
from ruledsl.odds.planner import Planner
from ruledsl.odds.slicing import Slicer
from ruledsl.odds.trusting import trials, trusted
from ruledsl.terms.scopes import Binding
from ruledsl.values.types import Value

Figures = tuple[Value, ...]


class Inputs(NamedTuple):
    """The slots for a request's values: those of the action's `own` inputs, and then any `more`."""

    own: Mapping[Binding, Node]
    more: Sequence[Node]


class Line(NamedTuple):
    """A step of an action, or a question about it. A step that shows an output has its `name`."""

    node: Node
    span: Span | None
    name: str = ""


class Root:
    """Something to solve. `pick` takes the figures that it needs, and `build` gives the function of those."""

    __slots__ = ("build", "line", "may_fail", "pick")

    def __init__(self, build: Callable[[], Part], places: Sequence[int], may_fail: bool, line: Line) -> None:
        self.build = build
        self.may_fail = may_fail
        self.line = line
        few = slice(places[0], places[0] + 1) if places else slice(0)
        self.pick: Callable[[Figures], Figures] = itemgetter(*places) if places[1:] else itemgetter(few)


class Stages:
    """`figures` is stage one. `risks` are those of the steps, and each question has its `own_risks` and its `answers`.

    Usually nothing fails without dice, and stage one only works out the figures that the request needs, raising any
    error. The dice may or may not come to that error, so `failing` then says what is `doubtful` for such a request.
    With None for that, stage one works out every figure there is, and holds their errors.
    """

    def __init__(
        self,
        planner: Planner,
        steps: Sequence[Line],
        questions: Sequence[Line],
        inputs: Inputs,
        doubtful: frozenset[Node] | None,
    ) -> None:
        self._planner = planner
        self._inputs = inputs
        graph, is_careful = planner.graph, doubtful is None
        nodes: Sequence[Node] = [line.node for line in (*steps, *questions)]
        self._trials = {} if doubtful is None else trials(graph, nodes, doubtful)
        self._lines = nodes = trusted(
            graph, with_guards(graph, nodes), self._trials
        )  # This can turn a whole loop into a figure.
        lines = [line._replace(node=node) for line, node in zip((*steps, *questions), nodes, strict=True)]
        steps, questions = lines[: len(steps)], lines[len(steps) :]
        self._questions = questions
        may_fail = {each for each in below(doubtful or ()) if each.is_figure and each.fails}
        self._slicer = slicer = Slicer(graph, nodes, is_careful, may_fail)
        self._places: dict[Node, int] = {}
        self._solved: list[Node] = []
        self._wholes: dict[tuple[int | None, bool], Root] = {}
        passed: set[Node] = set()

        def risks(line: Line, passed: set[Node]) -> list[Root]:
            return [self._root(risk, line) for risk in slicer.distinct([slicer.risk(line.node)], passed)]

        self.risks = [root for line in steps for root in risks(line, passed)]
        self._steps_risk = slicer.in_order(slicer.risk(line.node) for line in steps)
        self.own_risks = [risks(line, set(passed)) for line in questions]
        self.answers = [self._root(slicer.value(line.node), line) for line in questions]
        first = self._all_figures(graph) if is_careful else self._needed_figures(graph, may_fail)
        self.figures = ByShape(graph, first, *inputs)

    def _root(self, node: Node, line: Line) -> Root:
        self._solved.append(node := folded(self._planner.graph, node, self._planner.pool_loops, self._slicer.figures))
        slots = [each for each in below([node]) if each in self._slicer.figures]
        places = [self._places.setdefault(slot, len(self._places)) for slot in slots]
        return Root(self._planner.function(node, slots), places, bool(node.fails), line)

    def _all_figures(self, graph: Graph) -> Node:
        for slot in self._slicer.figures:
            self._places.setdefault(slot, len(self._places))
        return graph.list(map(self._slicer.held().__getitem__, self._places))

    def _fallible(self, graph: Graph, may_raise: bool) -> dict[Node, Node]:
        """For all that could fail without dice, the figure that tries it."""
        reached = needs(graph, self._lines, lambda node: node.is_figure, may_raise=may_raise).items()
        figures = {
            node: graph.if_(need, node, graph.none)
            for node, need in reached
            if node.is_figure and (node.fails or isinstance(node, Run))
        }
        for node, trial in self._trials.items():
            figures[node] = graph.raised(graph.caught(trial, Untried), Untried)
        return figures

    def _needed_figures(self, graph: Graph, doubtful: set[Node]) -> Node:
        """First whatever could fail, and then the figures. One that this request cannot come to is None."""
        effects = [trial for node, trial in self._fallible(graph, not doubtful).items() if node not in doubtful]
        need = needs(graph, self._solved, lambda node: node.is_figure, stops=False)
        wanted = [graph.if_(need[slot], slot, graph.none) for slot in self._places]
        return graph.then(effects, graph.list(graph.replaced(wanted, self._slicer.held())))

    @cached_property
    def failing(self) -> Callable[..., frozenset[Node]]:
        """It takes what stage one takes."""
        graph = self._planner.graph
        with graph.lock:
            fallible = self._fallible(graph, may_raise=False)
            results = graph.list(graph.caught(each, always=True) for each in fallible.values())
            tried = ByShape(graph, results, *self._inputs)[None]
        return lambda *args: frozenset(compress(fallible, [type(each) is Failed for each in tried(*args)]))

    def whole(self, question: int | None, with_value: bool) -> Root:
        """If all is doubtful: the first failure of a roll and then of a question, or else 0 or its value."""
        slicer, graph = self._slicer, self._planner.graph
        with graph.lock:
            if (question, with_value) not in self._wholes:
                line = Line(graph.zero, None) if question is None else self._questions[question]
                risk = slicer.in_order([self._steps_risk, slicer.risk(line.node)])
                node = graph.after_checking([risk], slicer.value(line.node) if with_value else graph.zero)
                self._wholes[question, with_value] = self._root(node, line)
            return self._wholes[question, with_value]
