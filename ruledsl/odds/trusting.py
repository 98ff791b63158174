"""Finds what could fail in a pass without any die having a say, so that stage one can try it for every pass."""

from collections.abc import Collection, Sequence

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.needs import Outcome, settled_by
from ruledsl.compiler.nodes import Apply, Caught, Constant, If, Node, Run, Slot, below
from ruledsl.functions.operators import COMPARISONS, NOT
from ruledsl.terms.bounds import NO_VALUE
from ruledsl.terms.operations import always

_MOST_TRIALS = 16
_MOST_PARTS = 6


def trials(graph: Graph, roots: Sequence[Node], doubtful: Collection[Node]) -> dict[Apply, Node]:
    """For each such operation that is not `doubtful`, a figure that works it out for every item of its loop."""
    nodes = [*below(roots, lambda node: node.is_figure)]
    runs = {node.loop.within: node for node in nodes if isinstance(node, Run) and node.items.is_figure}
    may_fail = {*doubtful, *below(node for node in nodes if isinstance(node, Caught))}  # As under `otherwise`.
    found: dict[Apply, Node] = {}
    for node in nodes:
        if isinstance(node, Apply) and node.can_fail and node.bounds is not NO_VALUE and len(found) < _MOST_TRIALS:
            run = runs.get(node.loops)
            if run and not (run.loop.parent or node.dice or node.lists or node in may_fail) and _reads_only(run, node):
                found[node] = graph.run(run.loop, run.item, (), 1, [run.items, node, graph.no])
    return found


def _reads_only(run: Run, node: Node) -> bool:
    inside = below([node], lambda each: each.is_figure)
    return all(each is run.item or each.is_figure for each in inside if isinstance(each, Slot | Run))


def trusted(graph: Graph, roots: Sequence[Node], operations: Collection[Node]) -> Sequence[Node]:
    """The roots, for requests in which these operations never fail."""

    def rewrite(old: Node, node: Node) -> Node:
        if old in operations and isinstance(node, Apply) and node.can_fail:
            return graph.apply(node.operation._replace(is_safe=always), *node.args, span=node.span)
        return node

    return graph.rewritten(roots, rewrite) if operations else roots


def with_guards(graph: Graph, roots: Sequence[Node]) -> Sequence[Node]:
    """The same roots. Where dice lead to a figure that can fail, their test also says what it takes of the request.

    Say `worn = if on_chest then plate else 0`. Then `on_chest and worn > 0` takes `plate > 0`, so stage one need not
    try a `plate - 1` under that test unless there is a plate.
    """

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
    is_equal = holds and isinstance(test, Apply) and test.operation is COMPARISONS["="] and not test.lists
    return (
        (test.args[0], test.args[1]) if is_equal and type(test.args[1]) is Constant else (test, graph.constant(holds))
    )
