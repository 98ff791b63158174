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


def implied_by(graph: Graph, test: Node, holds: bool) -> Sequence[tuple[Node, bool]]:
    """How the tests just inside one must have come out, such as both sides of an `and`. Together they say as much."""
    if isinstance(test, If) and (other := graph.no if holds else graph.yes) in test.args[1:]:
        is_first = test.args[2] is other  # The one branch that can give the outcome.
        return (test.args[0], is_first), (test.args[1 if is_first else 2], holds)
    if isinstance(test, Apply) and test.operation is NOT:
        return ((test.args[0], not holds),)
    return ((test.args[-1], holds),) if isinstance(test, Then) else ()


def settled_by(graph: Graph, test: Node, holds: bool, is_known: Callable[[Node], bool]) -> Iterator[Outcome]:
    """The same for the smallest parts of a test. A known part is not taken apart."""
    parts = () if is_known(test) else implied_by(graph, test, holds)
    if not parts:
        yield Outcome(test, holds)
    for part, outcome in parts:
        yield from settled_by(graph, part, outcome, is_known)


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
