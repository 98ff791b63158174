"""Tells when two lists are sure to be equally long, as in `filter(pool, pool > 1)`."""

from ruledsl.compiler.nodes import Apply, Column, Constant, Node, Run, Throw
from ruledsl.functions.dice import PLACES, POOL_SIZE
from ruledsl.functions.lists import LENGTH
from ruledsl.functions.operators import TO
from ruledsl.terms.operations import OddsRule


def counts_from_one(items: Node) -> bool:
    if not (isinstance(items, Apply) and items.operation in (TO, PLACES)):
        return False
    return items.operation is PLACES or (isinstance(first := items.args[0], Constant) and first.value == 1)


def _length(items: Node) -> tuple[str, Node]:
    """What decides how long a list is: a "count", the tests that items are "kept" by, or the first "list" of all."""
    if isinstance(items, Column) and isinstance(run := items.args[0], Run):
        return _length(run.items) if run.never_stops else ("list", run)
    if isinstance(items, Apply) and items.lists:
        return _length(items.args[items.lists.index(True)])
    if isinstance(items, Apply) and items.operation.odds is OddsRule.FILTER:
        return "kept", items.args[1]
    if counts_from_one(items):
        return _counted(items.args[-1])
    if isinstance(items, Throw) and items.args[1:]:
        return _counted(items.args[0])
    return "list", items


def _counted(count: Node) -> tuple[str, Node]:
    if isinstance(count, Apply) and count.operation is POOL_SIZE:
        return _counted(count.args[0])
    return _length(count.args[0]) if isinstance(count, Apply) and count.operation is LENGTH else ("count", count)


def are_equally_long(items: Node, others: Node) -> bool:
    return _length(items) == _length(others)


def are_places_of(places: Node, items: Node) -> bool:
    """Whether one list is sure to be 1, 2, 3 and so on, for as long as another is."""
    return counts_from_one(places) and are_equally_long(places, items)
