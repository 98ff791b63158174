"""When each node of a graph is needed, as far as that can be told before any die is thrown."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, If, Node, Then, below
from ruledsl.functions.operators import COMPARISONS, NOT


class Outcome(NamedTuple):
    test: Node
    holds: bool


def settled_by(graph: Graph, test: Node, holds: bool, is_known: Callable[[Node], bool]) -> Iterator[Outcome]:
    """How the parts of a test must have come out, such as both sides of an `and`. A known part is not taken apart."""
    if is_known(test):
        yield Outcome(test, holds)
    elif isinstance(test, Apply) and test.operation is NOT:
        yield from settled_by(graph, test.args[0], not holds, is_known)
    elif isinstance(test, Then):
        yield from settled_by(graph, test.args[-1], holds, is_known)
    elif isinstance(test, If) and graph.constant(not holds) in test.args[1:]:
        is_first = test.args[2] is graph.constant(not holds)  # The one branch that can give the outcome.
        yield from settled_by(graph, test.args[0], is_first, is_known)
        yield from settled_by(graph, test.args[1 if is_first else 2], holds, is_known)
    else:
        yield Outcome(test, holds)


def needs(
    graph: Graph, roots: Sequence[Node], is_known: Callable[[Node], bool], stops: bool = True, may_raise: bool = False
) -> dict[Node, Node]:
    """For each node, in the order of `below`, a test that holds if the roots could come to it.

    It goes by the tests that are known. If it `stops`, it does not look inside known nodes. A test that fails leads
    to neither branch, unless it `may_raise` its error.
    """

    def implied(whole: Node, outcome: bool) -> Iterator[Node]:
        for test, holds in settled_by(graph, whole, outcome, is_known):
            if is_known(test) and test.fails and not may_raise:
                yield graph.apply(COMPARISONS["="], graph.caught(test), graph.constant(holds))
            elif is_known(test):
                yield test if holds else graph.apply(NOT, test)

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
