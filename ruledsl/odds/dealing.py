"""For a loop that picks its share out of the passes of an earlier one, as when each hit location adds up its shots.

The shots are not thrown beforehand. Each location throws those that have not landed yet, given that they missed the
locations before it, and hands on the ones that miss it too. So a state is only which shots are left.
"""

import operator
from collections.abc import Sequence
from itertools import permutations

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.needs import needs
from ruledsl.compiler.nodes import Apply, Constant, Fold, Loop, Node, Slot, below
from ruledsl.functions.operators import COMPARISONS, LOGIC, TO
from ruledsl.odds.folds import BLANKED, Gather, Gathered, opened
from ruledsl.odds.joining import Entangled
from ruledsl.terms.bounds import ANY, YES_OR_NO
from ruledsl.terms.operations import Operation, always

_HAS = Operation("has", operator.contains, bounds=lambda *_: YES_OR_NO, is_safe=always)
_ALL_DIFFER = Operation("all differ", lambda items: len({*items}) == len(items), is_safe=always)
_APPENDED = Operation("appended", lambda items, item: (*items, item), is_safe=always)


def dealt(graph: Graph, root: Node, shots: Loop) -> tuple[Node, Node]:
    """The same value, if each pass of one other loop picks among the passes of `shots`. Or else it is `Entangled`.

    That only holds where the other loop's items all differ, so it also gives the figure that tests this.
    """
    folds = [node for node in below([root]) if isinstance(node, Fold)]
    picks = [fold for fold in folds if fold.details.loop is shots]
    outer = next((fold for fold in folds if picks and _can_deal(fold, picks)), None)
    if not outer or not (picking := _picking(graph, picks, outer.details.item)):
        raise Entangled(shots)
    loop, (test, place, location) = outer.details.loop, picking
    if not (proviso := _all_differ(graph, root, opened(outer)[1].items, location)):
        raise Entangled(shots)
    left, missed = graph.slot(ANY, loop), graph.slot(ANY, loop)
    passes, parts = opened(picks[0])
    own_loops = 0
    for pick in picks:
        own_loops |= pick.own_loops
    landed_before = graph.apply(_HAS, missed, place)
    handed_on = graph.cases([landed_before, test], [graph.none, graph.constant(())], graph.list([passes.item]))
    args = parts._replace(items=left, values=[handed_on], keeps=[graph.zero]).args
    still_left = graph.fold(args, ANY, picks[0].span, own_loops, passes._replace(gathered=(Gathered(Gather.UNDEALT),)))
    are_alike = passes.item not in below(arg for pick in picks for arg in pick.args[1:])
    carried = {
        left: (graph.apply(BLANKED, parts.items) if are_alike else parts.items, still_left),
        missed: (graph.constant(()), graph.apply(_APPENDED, missed, location)),
    }

    def rewrite(old: Node, node: Node) -> Node:
        if old in picks:
            return graph.rebuilt(node, [left, *node.args[1:]])
        if isinstance(node, Fold) and node.details.loop is loop and left in below([node]):
            return _carrying(graph, node, carried, own_loops)
        return node

    return graph.rewritten([root], rewrite)[0], proviso


def _all_differ(graph: Graph, root: Node, items: Node, location: Node) -> Node | None:
    if isinstance(items, Apply) and items.operation is TO and isinstance(location, Slot):
        return graph.yes
    if items.fails or not items.is_figure:
        return None
    is_needed = needs(graph, [root], lambda node: node.is_figure, stops=False)[items]
    locations = graph.apply(location.operation, items, lists=(True,)) if isinstance(location, Apply) else items
    return graph.if_(is_needed, graph.apply(_ALL_DIFFER, locations), graph.yes)


def _can_deal(outer: Fold, picks: Sequence[Fold]) -> bool:
    """Whether the shots are independent, and only a loop beside theirs reads them."""
    loop, shots = outer.details.loop, picks[0].details.loop
    if loop is shots or outer.own_loops != loop.bit or loop.within & ~loop.bit != shots.within & ~shots.bit:
        return False
    for pick in picks:
        passes, parts = opened(pick)
        stops = not isinstance(parts.stop, Constant) or parts.stop.value
        if stops or passes.carried or pick.fails or pick.loops != loop.within:
            return False
    return True


def _picking(graph: Graph, picks: Sequence[Fold], item: Slot) -> tuple[Node, Node, Node] | None:
    """A test like `shot.place = location`, without which a shot gives nothing to any of the picks, and its two sides.

    The location is the `item`, or one thing about it, such as a row's key.
    """
    values = [opened(pick)[1].values[0] for pick in picks]
    nothing = [graph.constant(pick.details.gathered[0].nothing) for pick in picks]
    for test in below(values[:1], lambda node: isinstance(node, Fold)):
        is_equality = isinstance(test, Apply) and test.operation is COMPARISONS["="] and not test.lists
        for place, location in permutations(test.args) if is_equality else ():
            is_about = isinstance(location, Apply) and location.args == (item,) and not location.lists
            is_own = place.loops & picks[0].own_loops and not place.loops & item.home
            if (location is item or is_about) and is_own and _unless(graph, values, test) == nothing:
                return test, place, location
    return None


def _unless(graph: Graph, values: Sequence[Node], test: Node) -> Sequence[Node]:
    """What some values are if a test says no."""

    def rewrite(old: Node, node: Node) -> Node:
        is_both = isinstance(node, Apply) and node.operation is LOGIC["and"] and not node.lists
        return graph.no if old is test or (is_both and graph.no in node.args) else node

    return graph.rewritten(values, rewrite)


def _carrying(graph: Graph, fold: Fold, more: dict[Slot, tuple[Node, Node]], inner_loops: int) -> Fold:
    """A fold that also carries some slots, each with its first value and its next."""
    passes, parts = opened(fold)
    starts, next_values = zip(*more.values(), strict=True)
    parts = parts._replace(starts=[*parts.starts, *starts], next_values=[*parts.next_values, *next_values])
    passes = passes._replace(carried=(*passes.carried, *more))
    return graph.fold(parts.args, fold.bounds, fold.span, fold.own_loops | inner_loops, passes, fold.bit)
