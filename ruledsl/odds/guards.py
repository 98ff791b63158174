"""Where dice lead to a figure that can fail, makes their test also say what it takes of the request.

Say `worn = if on_chest then plate else 0`. Then `on_chest and worn > 0` takes `plate > 0`, so stage one need not try a
`plate - 1` under that test unless there is a plate.
"""

from collections.abc import Sequence

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.needs import Outcome, settled_by
from ruledsl.compiler.nodes import Apply, Constant, If, Node
from ruledsl.functions.operators import COMPARISONS, NOT

_MOST_PARTS = 6


def with_guards(graph: Graph, roots: Sequence[Node]) -> Sequence[Node]:
    def rewrite(_: Node, node: Node) -> Node:
        if not (isinstance(node, If) and node.args[0].dice and node.args[1].is_figure and node.args[1].fails):
            return node
        parts = [each for each in settled_by(graph, node.args[0], True, lambda each: each.is_figure) if each.test.dice]
        guards = []
        for test, holds in parts if 1 < len(parts) <= _MOST_PARTS else ():
            (given,) = graph.replaced([test], dict(_known_from(graph, each) for each in parts if each.test is not test))
            guards += [given if holds else graph.apply(NOT, given)] * (given.is_figure and not given.fails)
        return graph.if_(graph.all([node.args[0], *guards]), *node.args[1:])

    return graph.rewritten(roots, rewrite, lambda node: node.is_figure or not node.fails)


def _known_from(graph: Graph, outcome: Outcome) -> tuple[Node, Node]:
    """A node, and its value."""
    test, holds = outcome
    if holds and isinstance(test, Apply) and test.operation is COMPARISONS["="] and type(test.args[1]) is Constant:
        return test.args[0], test.args[1]
    return test, graph.constant(holds)
