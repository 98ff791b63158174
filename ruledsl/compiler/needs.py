"""When each node of a graph is needed, as far as that can be told before any die is thrown."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, If, Node, Then, below
from ruledsl.functions.operators import COMPARISONS, NOT


def needs(
    graph: Graph, roots: Sequence[Node], is_known: Callable[[Node], bool], stops: bool = True, may_raise: bool = False
) -> dict[Node, Node]:
    """For each node, in the order of `below`, a test that holds if the roots could come to it.

    It goes by the tests that are known. If it `stops`, it does not look inside known nodes. A test that fails leads
    to neither branch, unless it `may_raise` its error.
    """

    def implied(test: Node, outcome: bool) -> Iterator[Node]:
        if is_known(test) and test.fails and not may_raise:
            yield graph.apply(COMPARISONS["="], graph.caught(test), graph.constant(outcome))
        elif is_known(test):
            yield test if outcome else graph.apply(NOT, test)
        elif isinstance(test, Apply) and test.operation is NOT:
            yield from implied(test.args[0], not outcome)
        elif isinstance(test, Then):
            yield from implied(test.args[-1], outcome)
        elif isinstance(test, If) and graph.constant(not outcome) in test.args[1:]:
            is_first = test.args[2] is graph.constant(not outcome)  # The one branch that can give the outcome.
            yield from implied(test.args[0], is_first)
            yield from implied(test.args[1 if is_first else 2], outcome)

    order = [*below(roots, lambda node: stops and is_known(node))]
    reasons: dict[Node, dict[Node, None]] = defaultdict(dict, {root: {graph.yes: None} for root in roots})
    found = {}
    for node in reversed(order):
        found[node] = need = graph.yes if graph.yes in reasons[node] else graph.any([*reasons[node]])
        if stops and is_known(node):
            continue
        for place, arg in enumerate(node.args):
            tests = [*implied(node.args[0], place == 1)] if place and isinstance(node, If) else []
            reasons[arg][graph.all([need, *tests]) if tests else need] = None
    return {node: found[node] for node in order}
