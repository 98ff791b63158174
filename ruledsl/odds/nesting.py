"""Takes a function of nested passes one level at a time: `sum(target.shot.damage)` is a sum of each target's sum."""

from collections.abc import Callable

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Column, If, Node, Run, below
from ruledsl.functions.lists import ALL, ANY, COUNT, FILTER_IN_STEP, FLATTEN, LENGTH, MAX, MIN, SUM
from ruledsl.functions.operators import COMPARISONS

# For each function, the one that puts the passes' own results together.
_TOGETHER = {SUM: SUM, COUNT: SUM, LENGTH: SUM, ANY: ANY, ALL: ALL, MAX: MAX, MIN: MIN}
OfList = Callable[[Node], Node]


def unnested(graph: Graph, root: Node) -> Node:
    if not any(isinstance(node, Apply) and node.operation is FLATTEN for node in below([root])):
        return root
    return graph.rewritten([root], lambda _, node: _by_levels(graph, node))[0]


def _by_levels(graph: Graph, node: Node) -> Node:
    if not (isinstance(node, Apply) and node.operation in _TOGETHER and not node.args[0].fails):
        return node
    operation, (items,) = node.operation, node.args

    def own(items: Node) -> Node:
        return _by_levels(graph, graph.apply(operation, items, span=node.span))

    def has_some(items: Node) -> Node:
        return graph.apply(COMPARISONS[">"], _by_levels(graph, graph.apply(LENGTH, items)), graph.zero)

    if operation not in (MAX, MIN):
        results = _in_each_pass(graph, items, own)
    else:  # A pass with no items has no highest one.
        results = _in_each_pass(graph, items, lambda each: graph.if_(has_some(each), own(each), graph.none))
        tests = _in_each_pass(graph, items, has_some)
        results = results and tests and graph.apply(FILTER_IN_STEP, results, tests)
    return graph.apply(_TOGETHER[operation], results, span=node.span) if results else node


def _in_each_pass(graph: Graph, items: Node, function: OfList) -> Node | None:
    """A list of what a function gives for each pass's share of some items. None if they are not from nested passes."""
    if not isinstance(items, Apply):
        return None
    if items.operation is FLATTEN:
        return _mapped(graph, items.args[0], function)
    if sum(items.lists) != 1:
        return None
    args, place = items.args, items.lists.index(True)
    if any(isinstance(each, Run) for each in below([*args[:place], *args[place + 1 :]])):
        return None  # What comes from all the passes cannot be moved into one of them.
    return _in_each_pass(
        graph, args[place], lambda each: function(graph.rebuilt(items, [*args[:place], each, *args[place + 1 :]]))
    )


def _mapped(graph: Graph, lists: Node, function: OfList) -> Node | None:
    if isinstance(lists, Apply) and lists.operation is FILTER_IN_STEP:
        inner = _mapped(graph, lists.args[0], function)
        return inner and graph.apply(FILTER_IN_STEP, inner, lists.args[1])
    if not (isinstance(lists, Column) and isinstance(run := lists.args[0], Run)):
        return None
    value = run.columns[lists.position]
    if isinstance(value, If) and graph.none in value.args:  # A pass that is skipped has no list.
        test, *sides = value.args
        value = graph.if_(test, *(side if side is graph.none else function(side) for side in sides))
    elif value.dice:
        value = function(value)
    elif value is not graph.none:  # The test may be inside a figure.
        value = graph.if_(graph.is_none(value), graph.none, function(value))
    return graph.column(graph.rebuilt(run, [*run.args[: -len(run.columns)], value]), 0)
