"""Lowers `given` and `otherwise`. An exception is slow, so where it can, it tests for what is missing beforehand."""

from collections.abc import Callable
from typing import NamedTuple

from ruledsl.compiler.failures import IS_MISSING, Missing
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, If, Node, Sum, Then
from ruledsl.terms.bounds import NO_VALUE
from ruledsl.terms.operations import NOT_GIVEN


class Split(NamedTuple):
    """A test of whether a node is not given, which raises any other error, and its value for when it is given."""

    is_missing: Node
    value: Node


class Optional:
    def __init__(self, graph: Graph, caught: Callable[[Node], Node]) -> None:
        self._graph = graph
        self._caught = caught
        self._known: dict[Node, Split] = {}

    def split(self, node: Node) -> Split:
        """The value is safe to work out even where it is missing, as exact odds may do. With no dice, it is None."""
        is_missing, value = self._split(node)
        return Split(is_missing, self._graph.if_(is_missing, self._graph.none, value) if not node.dice else value)

    def missing_together(self, figure: Node, other: Node) -> None:
        """Note that a figure is another but for the words of its error."""
        self._known[figure] = self._split(other)

    def _split(self, node: Node) -> Split:
        if not node.fails & NOT_GIVEN:
            return Split(self._graph.then([node], self._graph.no), node)
        if node not in self._known:
            self._known[node] = self._taken_apart(node)
        return self._known[node]

    def _taken_apart(self, node: Node) -> Split:
        graph = self._graph
        fails_itself = isinstance(node, Apply) and node.can_fail and node.operation.fails & NOT_GIVEN
        if node.is_figure and fails_itself and node.bounds is NO_VALUE:
            return Split(graph.yes, graph.none)
        if node.dice or fails_itself or not isinstance(node, Apply | Sum | Then | If):
            held = self._caught(node)
            return Split(graph.apply(IS_MISSING, held), graph.raised(held, Missing))
        # Odds may work out a figure apart from the pass that reads it, so it must be safe by itself.
        tests, args = zip(*map(self._split if node.is_figure else self.split, node.args), strict=True)
        if isinstance(node, If):
            value = args[2] if args[1] is graph.none else graph.if_(*args)
            return Split(graph.any([tests[0], graph.if_(args[0], *tests[1:])]), value)
        value = graph.rebuilt(node, args)
        can_fail = isinstance(node, Apply) and node.can_fail
        return Split(graph.any([*tests, graph.then([value] if can_fail else [], graph.no)]), value)
