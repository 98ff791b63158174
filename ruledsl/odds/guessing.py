"""For passes that read something about all the passes, as when the misses are thrown again only if nothing hit, or
each die is held against the best, or each 1 costs one of the dice that are kept.

That value is guessed with one more die, which has a face for all that it can be. The passes read the guess, and only
the rolls that bear it out are kept. Each real roll has one right guess, so they keep their odds.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ruledsl.compiler.failures import Failed
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.needs import needs
from ruledsl.compiler.nodes import Apply, Column, If, Node, below
from ruledsl.functions.lists import COUNT, LENGTH, MAX, MIN
from ruledsl.functions.operators import COMPARISONS, NOT
from ruledsl.odds.joining import Entangled
from ruledsl.odds.readers import is_pool
from ruledsl.odds.work import Weights, Work
from ruledsl.terms.operations import OddsRule, Operation, always
from ruledsl.values.types import Value

_WRONG_GUESS = object()
_MOST_TRIED = 4
_MOST_FACES = 128
_FEW_FACES = 4

RIGHT_GUESS = Operation("right guess", lambda value: value, is_safe=always)
# The extreme of no items fails, which is a risk of its own. Such a roll needs one right guess all the same.
_UNLESS_FAILED = Operation("unless failed", lambda held, other: other if type(held) is Failed else held, is_safe=always)
_UP_TO = Operation("up to", lambda most: range(most + 1), is_safe=always)


class _Values(NamedTuple):
    """Figures for what a node can be: the `first` of its values, and a list of them all."""

    first: Node
    every: Node


def guessed(graph: Graph, root: Node, fold: Callable[[Node], Node]) -> Node | None:
    """The root by way of a guess that lets it `fold` without being `Entangled`, if there is one."""
    need = needs(graph, [root], lambda node: node.is_figure)
    worth_guessing = dict(_read_in_passes(graph, root)) | dict(_counts(graph, root))
    for node, (first, values) in [*worth_guessing.items()][:_MOST_TRIED]:
        choices = graph.if_(need[node], values, graph.list([first]))
        guess = graph.throw([choices], node.bounds, None, node.span, _evenly)
        actual = graph.apply(_UNLESS_FAILED, graph.caught(node), first) if node.fails else node
        is_right = graph.if_(need[node], graph.apply(COMPARISONS["="], actual, guess), graph.yes)
        checked = graph.if_(is_right, graph.replaced([root], {node: guess})[0], graph.constant(_WRONG_GUESS))
        with suppress(Entangled):
            return graph.apply(RIGHT_GUESS, fold(checked))
    return None


def _read_in_passes(graph: Graph, root: Node) -> Iterator[tuple[Node, _Values]]:
    """The tests and the extremes that are worth guessing."""
    for reader in below([root], lambda node: node.is_figure):
        for place, node in enumerate(reader.args):
            if not node.dice or node.loops:
                continue
            least, most, whole, _ = node.bounds
            if isinstance(reader, If) and reader.loops and not (place or node.fails):
                yield _core(node), _Values(graph.yes, graph.constant((True, False)))
            elif isinstance(node, Apply) and node.operation in (MAX, MIN) and whole and 0 <= most - least < _MOST_FACES:
                yield node, _Values(graph.constant(int(least)), graph.constant(range(int(least), int(most) + 1)))


def _counts(graph: Graph, root: Node) -> Iterator[tuple[Node, _Values]]:
    for node in below([root], lambda node: node.is_figure):
        is_count = isinstance(node, Apply) and node.operation in (COUNT, LENGTH) and node.dice and not node.loops
        if is_count and (most := _most_items(graph, node.args[0])) and most.is_figure and not most.fails:
            yield node, _Values(graph.zero, graph.apply(_UP_TO, most))


def _most_items(graph: Graph, items: Node) -> Node | None:
    """A number that the length of a list cannot pass. None for a pool that is quicker to take whole."""
    if items.is_figure:
        return graph.apply(LENGTH, items)
    if is_pool(items):
        return items.args[0] if items.bounds.most - items.bounds.least >= _FEW_FACES else None
    if isinstance(items, If):
        yes, no = (_most_items(graph, side) for side in items.args[1:])
        return yes if yes is no else None
    if isinstance(items, Column):
        return _most_items(graph, items.args[0].args[0])
    if isinstance(items, Apply) and (items.lists or items.operation.odds is OddsRule.FILTER):
        return _most_items(graph, items.args[items.lists.index(True) if items.lists else 0])
    return None


def _core(test: Node) -> Node:
    """The part of a test that dice decide. A request may have no need of it."""
    random = [arg for arg in test.args if arg.dice]
    is_logic = isinstance(test, If) or (isinstance(test, Apply) and test.operation is NOT)
    return _core(random[0]) if is_logic and not random[1:] else test


def _evenly(work: Work, values: Sequence[Value]) -> Weights:
    return dict.fromkeys(values, 1)


def right_guesses(work: Work, weights: Weights) -> Weights:
    return {value: weight for value, weight in weights.items() if value is not _WRONG_GUESS}
