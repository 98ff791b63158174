"""For passes that read something about all the passes, as when the misses are thrown again only if nothing hit, or
each die is held against the best.

That value is guessed with one more die, which has a face for all that it can be. The passes read the guess, and only
the rolls that bear it out are kept. Each real roll has one right guess, so they keep their odds.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ruledsl.compiler.failures import Failed
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.needs import needs
from ruledsl.compiler.nodes import Apply, If, Node, below
from ruledsl.functions.lists import MAX, MIN
from ruledsl.functions.operators import COMPARISONS, NOT
from ruledsl.odds.joining import Entangled
from ruledsl.odds.work import Weights, Work
from ruledsl.terms.operations import Operation, always
from ruledsl.values.types import Value

_WRONG_GUESS = object()
_MOST_TRIED = 4
_MOST_FACES = 128

RIGHT_GUESS = Operation("right guess", lambda value: value, is_safe=always)
# The extreme of no items fails, which is a risk of its own. Such a roll needs one right guess all the same.
_UNLESS_FAILED = Operation("unless failed", lambda held, other: other if type(held) is Failed else held, is_safe=always)


def guessed(graph: Graph, root: Node, fold: Callable[[Node], Node]) -> Node | None:
    """The root by way of a guess that lets it `fold` without being `Entangled`, if there is one."""
    need = needs(graph, [root], lambda node: node.is_figure)
    for node, values in [*dict(_read_in_passes(root)).items()][:_MOST_TRIED]:
        choices = graph.if_(need[node], graph.constant(values), graph.constant(values[:1]))
        guess = graph.throw([choices], node.bounds, None, node.span, _evenly)
        actual = graph.apply(_UNLESS_FAILED, graph.caught(node), graph.constant(values[0])) if node.fails else node
        is_right = graph.if_(need[node], graph.apply(COMPARISONS["="], actual, guess), graph.yes)
        checked = graph.if_(is_right, graph.replaced([root], {node: guess})[0], graph.constant(_WRONG_GUESS))
        with suppress(Entangled):
            return graph.apply(RIGHT_GUESS, fold(checked))
    return None


def _read_in_passes(root: Node) -> Iterator[tuple[Node, Sequence[Value]]]:
    """The tests and the extremes that are worth guessing, with the values that each can have."""
    for reader in below([root], lambda node: node.is_figure):
        for place, node in enumerate(reader.args):
            if not node.dice or node.loops:
                continue
            least, most, whole, _ = node.bounds
            if isinstance(reader, If) and reader.loops and not (place or node.fails):
                yield _core(node), (True, False)
            elif isinstance(node, Apply) and node.operation in (MAX, MIN) and whole and 0 <= most - least < _MOST_FACES:
                yield node, range(int(least), int(most) + 1)


def _core(test: Node) -> Node:
    """The part of a test that dice decide. A request may have no need of it."""
    random = [arg for arg in test.args if arg.dice]
    is_logic = isinstance(test, If) or (isinstance(test, Apply) and test.operation is NOT)
    return _core(random[0]) if is_logic and not random[1:] else test


def _evenly(work: Work, values: Sequence[Value]) -> Weights:
    return dict.fromkeys(values, 1)


def right_guesses(work: Work, weights: Weights) -> Weights:
    return {value: weight for value, weight in weights.items() if value is not _WRONG_GUESS}
