"""Finds what could fail in a pass without any die having a say, so that stage one can try it for every pass."""

from collections.abc import Collection, Sequence

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Caught, Node, Run, Slot, below
from ruledsl.terms.bounds import NO_VALUE
from ruledsl.terms.operations import always

_MOST_TRIALS = 16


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
