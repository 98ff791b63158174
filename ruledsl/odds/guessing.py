"""For passes that read a test on all the passes, as when the misses are thrown again only if nothing hit.

The test is guessed, once each way. Each guess is solved as if it were known, and keeps the rolls that bear it out.
"""

from collections.abc import Callable
from contextlib import suppress

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.needs import needs
from ruledsl.compiler.nodes import If, Node
from ruledsl.odds.joining import Entangled
from ruledsl.odds.weights import mix
from ruledsl.odds.work import Weights, Work
from ruledsl.terms.operations import Operation, always

_WRONG_GUESS = object()
_MOST_TRIED = 4

RIGHT_GUESS = Operation("right guess", lambda yes, no: no if yes is _WRONG_GUESS else yes, is_safe=always)


def guessed(graph: Graph, root: Node, fold: Callable[[Node], Node]) -> Node | None:
    """The root by way of a guess that lets it `fold` without being `Entangled`, if there is one."""
    need, wrong = needs(graph, [root], lambda node: node.is_figure), graph.constant(_WRONG_GUESS)
    read_in_passes = dict.fromkeys(node.args[0] for node in need if isinstance(node, If) and node.loops)
    tests = [test for test in read_in_passes if test.dice and not (test.loops or test.fails)]
    for test in tests[:_MOST_TRIED]:
        holds = graph.all([need[test], test])
        yes, no = (graph.replaced([root], {test: guess})[0] for guess in (graph.yes, graph.no))
        with suppress(Entangled):
            return graph.apply(RIGHT_GUESS, fold(graph.if_(holds, yes, wrong)), fold(graph.if_(holds, wrong, no)))
    return None


def right_guesses(work: Work, *guesses: Weights) -> Weights:
    weights = mix(work, guesses, [1] * len(guesses))
    return {value: weight for value, weight in weights.items() if value is not _WRONG_GUESS}
