"""Takes a result apart into its draw, which dice decide, and what is then done with that in one state.

In `next ammo = ammo - min(ammo, roll(d6))`, the draw is the d6. It is solved once, and not once for each `ammo`.
"""

from collections.abc import Iterable, Sequence

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, If, Node, Sum, Then, below
from ruledsl.limits import within_depth
from ruledsl.terms.bounds import YES_OR_NO
from ruledsl.terms.operations import OddsRule


class Parting:
    """For the nodes of a graph, which may read the slots of some `states`."""

    def __init__(self, graph: Graph, states: Iterable[Node]) -> None:
        self._graph = graph
        self._moves = dict.fromkeys(states, True)
        self._known: dict[tuple[Node, Node, int], tuple[Node, Node]] = {}
        self._anywhere = graph.slot()

    def _is_moving(self, node: Node) -> bool:
        """Whether it reads a state."""
        for each in below([node], self._moves.__contains__):
            if each not in self._moves:
                self._moves[each] = any(self._moves[arg] for arg in each.args)
        return self._moves[node]

    def draw(self, node: Node) -> Node:
        return within_depth(self._both, node, self._anywhere, 0)[0]

    def given(self, node: Node, values: Node, place: int) -> Node:
        """The node as it is once its draw is at a `place` among some `values`."""
        return within_depth(self._both, node, values, place)[1]

    def _both(self, node: Node, values: Node, place: int) -> tuple[Node, Node]:
        if (node, values, place) not in self._known:
            found = self._parted(node, values, place) if node.dice else (self._graph.none, node)
            self._known[node, values, place] = found or (node, self._graph.part(values, place, node.bounds))
        return self._known[node, values, place]

    def _parted(self, node: Node, values: Node, place: int) -> tuple[Node, Node] | None:
        """None if the node is its own draw. A test is, and so is what reads a list: those have far fewer values."""
        graph, random = self._graph, [arg for arg in node.args if arg.dice]
        if not self._is_moving(node) or node.bounds == YES_OR_NO:
            return None
        if isinstance(node, Apply) and (node.lists or node.operation.odds is not OddsRule.PLAIN):
            return None
        if isinstance(node, If) and any(map(self._is_moving, node.args[1:])):
            pair = graph.part(values, place)  # Which way the test went, and the draw on that side.
            (draw, yes), (other_draw, no) = (self._both(each, pair, 1) for each in node.args[1:])
            draws = graph.list([graph.yes, draw]), graph.list([graph.no, other_draw])
            return graph.if_(node.args[0], *draws), graph.if_(graph.part(pair, 0), yes, no)
        if isinstance(node, Then):
            draw, rest = self._both(node.args[-1], values, place)
            return graph.then(node.args[:-1], draw, node.check), rest
        if isinstance(node, Sum | Apply) and not random[1:]:
            draw, rest = self._both(random[0], values, place)
            return draw, graph.rebuilt(node, [rest if arg.dice else arg for arg in node.args])
        if isinstance(node, Sum):
            signs = [sign for arg, sign in zip(node.args, node.signs, strict=True) if arg.dice]
            draw = graph.sum(random, signs, node.span)
            steady = [graph.zero if arg.dice else arg for arg in node.args]
            return draw, graph.sum([*steady, graph.part(values, place, draw.bounds)], [*node.signs, 1], node.span)
        return None

    def readings(self, checked: Sequence[Node], wanted: Sequence[Node]) -> list[Node]:
        """Figures that decide, for one request, whether the `checked` nodes fail and how the `wanted` ones come out.

        Two states with the same readings have the same draws. With `refuse "Empty" if ammo = 0`, that is most of them.
        """
        graph, roots = self._graph, [*checked, *wanted]
        matters, readings = set(wanted), []  # Of the other nodes, it only matters whether they fail.
        for node in reversed([*below(roots, lambda node: node.is_figure)]):
            if not self._is_moving(node) or not (node.fails or node in matters):
                continue
            if node.is_figure:
                readings.append(graph.caught(node if node in matters else graph.after_checking([node]), always=True))
                continue
            if isinstance(node, Then):
                matters.update(node.args[-1:] if node in matters else ())
            elif node in matters or not (isinstance(node, If | Sum) or (isinstance(node, Apply) and not node.can_fail)):
                matters.update(node.args)
            elif isinstance(node, If):
                matters.add(node.args[0])
        return readings
