"""Takes a function of nested passes one level at a time: `sum(target.shot.damage)` is a sum of each target's sum."""

from collections.abc import Callable, Sequence
from itertools import chain, compress
from operator import not_

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Column, Node, Run, below
from ruledsl.functions.lists import ALL, ANY, COUNT, FILTER_IN_STEP, FLATTEN, JOIN, LENGTH, MAX, MIN, SUM
from ruledsl.functions.operators import COMPARISONS
from ruledsl.odds.streams import when_run
from ruledsl.terms.operations import OddsRule

# For each function, the one that puts the passes' own results together.
_TOGETHER = {SUM: SUM, COUNT: SUM, LENGTH: SUM, ANY: ANY, ALL: ALL, MAX: MAX, MIN: MIN}
OfList = Callable[[Node], Node]


def unnested(graph: Graph, root: Node) -> Node:
    if not any(isinstance(node, Apply) and node.operation is FLATTEN for node in below([root])):
        return root
    return graph.rewritten([root], lambda _, node: _by_levels(graph, node))[0]


def _by_levels(graph: Graph, node: Node) -> Node:
    """Whether the items fail makes no difference here, since their risks come first."""
    if not (isinstance(node, Apply) and node.operation in _TOGETHER):
        return node
    operation, (items,) = node.operation, node.args

    def own(items: Node) -> Node:
        return _by_levels(graph, graph.apply(operation, items, span=node.span))

    def has_some(items: Node) -> Node:
        return graph.apply(COMPARISONS[">"], _by_levels(graph, graph.apply(LENGTH, items)), graph.zero)

    def results(items: Node) -> Node | None:
        if operation not in (MAX, MIN):
            return _in_each_pass(graph, items, own)
        # A pass with no items has no highest one.
        found = _in_each_pass(graph, items, lambda each: graph.if_(has_some(each), own(each), graph.none))
        tests = _in_each_pass(graph, items, has_some)
        return found and tests and graph.apply(FILTER_IN_STEP, found, tests)

    lists = items.args if isinstance(items, Apply) and items.operation is JOIN else [items]
    if not any(found := [*map(results, lists)]):
        return node
    parts = [
        each or (rest if operation in (MAX, MIN) else graph.list([own(rest)]))
        for each, rest in zip(found, lists, strict=True)
    ]
    together = graph.apply(JOIN, *parts, span=items.span) if parts[1:] else parts[0]
    return graph.apply(_TOGETHER[operation], together, span=node.span)


def _in_each_pass(graph: Graph, items: Node, function: OfList) -> Node | None:
    """A list of what a function gives for each pass's share of some items. None if they are not from nested passes."""
    columns = {each: _column_of(each.args[0]) for each in _flattened(items)}
    loops = {column and _run_of(column).loop for column in columns.values()}
    if len(loops) != 1 or None in loops:
        return None
    values = {each: _run_of(column).columns[column.position] for each, column in columns.items() if column}
    (first, value), *_ = values.items()
    shares = {each: when_run(graph, own) for each, own in values.items()}
    result = function(graph.replaced([items], shares)[0])
    if shares[first] is not value:  # A pass that is skipped has no list.
        test, *sides = value.args
        result = graph.if_(test, *(side if side is graph.none else result for side in sides))
    elif not value.dice:  # The test may be inside a figure.
        result = graph.if_(graph.is_none(value), graph.none, result)
    return _with_column(graph, first.args[0], result)


def _flattened(items: Node) -> Sequence[Node]:
    """The lists of nested passes that some items are made from, each from the one in its place. Empty if from more."""
    if not isinstance(items, Apply):
        return ()
    if items.operation is FLATTEN:
        return [items]
    is_list = items.lists or [items.operation.odds is OddsRule.FILTER] * len(items.args)
    found = [*map(_flattened, compress(items.args, is_list))]
    # What comes from all the passes cannot be moved into one of them, nor can the item of some later loop.
    others = below(compress(items.args, map(not_, is_list)))
    if not all(found) or any(isinstance(each, Run) for each in others):
        return ()
    return [*chain(*found)] if all(each.loops == items.loops for each in chain(*found)) else ()


def _column_of(lists: Node) -> Column | None:
    if isinstance(lists, Apply) and lists.operation is FILTER_IN_STEP:
        return _column_of(lists.args[0])
    return lists if isinstance(lists, Column) else None


def _run_of(column: Column) -> Run:
    (run,) = column.args
    assert isinstance(run, Run)
    return run


def _with_column(graph: Graph, lists: Node, value: Node) -> Node:
    if not isinstance(lists, Column):
        return graph.apply(FILTER_IN_STEP, _with_column(graph, lists.args[0], value), lists.args[1])
    run = _run_of(lists)
    return graph.column(graph.rebuilt(run, [*run.args[: -len(run.columns)], value]), 0)
