"""Lowers `given` and `otherwise`. An exception is slow, so where it can, a value that is not given is simply None."""

from collections.abc import Callable

from ruledsl.compiler.failures import IS_MISSING, Missing
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, If, Node, Sum, Then
from ruledsl.terms.bounds import NO_VALUE
from ruledsl.terms.operations import NOT_GIVEN, Operation, always

_OR_NONE = Operation(
    "or none", lambda held: None if type(held) is Missing else held, bounds=lambda x: x, is_safe=always
)


class Optional:
    def __init__(self, graph: Graph, caught: Callable[[Node], Node]) -> None:
        self._graph = graph
        self._caught = caught
        self._known: dict[Node, Node] = {}

    def split(self, node: Node) -> tuple[Node, Node]:
        """A test of whether a node is not given, and its value for when it is."""
        graph = self._graph
        if not node.fails & NOT_GIVEN:
            return graph.then([node], graph.no), node
        if node.is_figure:
            return graph.is_none(self.or_none(node)), self.or_none(node)
        held = self._caught(node)
        return graph.apply(IS_MISSING, held), graph.raised(held, Missing)

    def or_none(self, figure: Node) -> Node:
        if not figure.fails & NOT_GIVEN:
            return figure
        if figure not in self._known:
            self._known[figure] = self._or_none(figure)
        return self._known[figure]

    def missing_together(self, figure: Node, other: Node) -> None:
        """Note that a figure is another but for the words of its error."""
        self._known[figure] = self.or_none(other)

    def _or_none(self, node: Node) -> Node:
        graph = self._graph
        fails_itself = isinstance(node, Apply) and node.can_fail and node.operation.fails & NOT_GIVEN
        if fails_itself and node.bounds is NO_VALUE:
            return graph.none
        if fails_itself or not isinstance(node, Apply | Sum | Then | If):
            return graph.apply(_OR_NONE, graph.caught(node, Missing))
        args = [*map(self.or_none, node.args)]
        needed = node.args[:1] if isinstance(node, If) else node.args
        missing = [self.split(arg)[0] for arg in needed if arg.fails]
        return graph.if_(graph.any(missing), graph.none, graph.rebuilt(node, args))
