"""Tells from the nodes that read a list of dice whether there is a quicker way to its odds."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeGuard

from ruledsl.compiler.graph import LIST
from ruledsl.compiler.nodes import Apply, Column, Constant, If, Node, Run, Throw
from ruledsl.functions.operators import COMPARISONS, ITEM, ITEM_AT_PLACE, TO
from ruledsl.terms.operations import OddsRule

Readers = dict[Node, list[Node]]

_MANY_ROLLS = 5
_FEW_THROWS = 400
BEST = (OddsRule.HIGHEST, OddsRule.LOWEST)
_BLIND_TO_ORDER = (
    *BEST,
    OddsRule.SUM,
    OddsRule.COUNT,
    OddsRule.LENGTH,
    OddsRule.ANY,
    OddsRule.ALL,
    OddsRule.MAX,
    OddsRule.MIN,
)


def is_pool(node: Node) -> TypeGuard[Throw]:
    return isinstance(node, Throw) and len(node.args) == 2 and not node.weights


def is_mixed_pool(readers: Readers, node: Node) -> bool:
    """Whether a node is a long list of single rolls that nothing else reads, like `[roll(d6), roll(d8), ...]`."""
    if not (isinstance(node, Apply) and node.operation is LIST and len(node.args) >= _MANY_ROLLS):
        return False
    rolls = [each for each in node.args if isinstance(each, Throw) and len(each.args) == len(readers[each]) == 1]
    is_plain = all(each.args[0].is_figure and not each.fails for each in rolls)
    return is_plain and len(rolls) == len(node.args) and len({each.loop for each in rolls}) == 1


def is_tiny_and_picked_from(readers: Readers, pool: Node) -> bool:
    """Whether a pool is read by position, and has so few throws that trying them all is the quickest."""
    if not (is_pool(pool) and isinstance(size := pool.args[0], Constant)):
        return False
    is_picked_from = any(isinstance(each, Apply) and each.operation is ITEM for each in readers[pool])
    return is_picked_from and bool((pool.bounds.most - pool.bounds.least + 1) ** min(size.value, 9) <= _FEW_THROWS)


def is_only_pool_of(readers: Readers, run: Run) -> bool:
    """Whether a loop goes through a pool that nothing else reads."""
    return is_pool(run.items) and all(isinstance(each, Run) and each.loop is run.loop for each in readers[run.items])


def picks(readers: Readers, run: Run) -> list[Apply]:
    """Where a loop that counts through the places of some lists reads their items."""
    found = [each for each in readers[run.item] if isinstance(each, Apply) and each.operation is ITEM_AT_PLACE]
    return [each for each in found if not each.args[0].loops & run.loop.bit]


def pools_in_step(readers: Readers, are_equal: Callable[[Node, Node], bool]) -> dict[Node, Node]:
    """For pools that are read side by side, as in `filter(harm, aim >= 4)`: the one whose passes each goes with."""
    leaders: dict[Node, Node] = {}
    for node in [*readers]:
        lists: Sequence[Node] = ()
        if isinstance(node, Run):
            lists = [pick.args[0] for pick in picks(readers, node)]
        elif isinstance(node, Apply) and (node.lists or node.operation.odds is OddsRule.FILTER):
            lists = _lists_of(node)
        pools = [leaders.get(pool, pool) for pool in map(_pool_under, lists) if pool]
        for pool in pools[1:]:
            if pool is not pools[0] and pool.loops == pools[0].loops and are_equal(pool, pools[0]):
                leaders = {each: pools[0] if own is pool else own for each, own in leaders.items()} | {pool: pools[0]}
    return leaders


def _pool_under(items: Node) -> Node | None:
    """The pool that a list has one item for each die of."""
    if isinstance(items, Apply) and items.lists:
        return _pool_under(_lists_of(items)[0])
    if isinstance(items, Column) and isinstance(run := items.args[0], Run):
        return _pool_under(run.items) if run.never_stops and not run.carried else None
    return items if is_pool(items) else None


def in_any_order(readers: Readers, pool: Node) -> bool:
    """Whether the order of a pool's dice makes no difference to anything."""

    def is_in_step(node: Node) -> bool:
        return node is pool or (isinstance(node, Apply) and bool(node.lists) and all(map(is_in_step, _lists_of(node))))

    def is_blind(reader: Node, node: Node) -> bool:
        if isinstance(reader, Run):
            is_plain = reader.items is node and not reader.carried and reader.never_stops
            return is_plain and all(map(is_free, readers[reader]))
        if not isinstance(reader, Apply):
            return isinstance(reader, If) and is_free(reader)
        if reader.lists or reader.operation.odds is OddsRule.FILTER:
            lists = _lists_of(reader)
            return (len(lists) == 1 or all(map(is_in_step, lists))) and is_free(reader)
        return reader.operation.odds in _BLIND_TO_ORDER or (reader.operation.odds is OddsRule.JOIN and is_free(reader))

    def is_free(node: Node) -> bool:
        return bool(readers[node]) and all(is_blind(reader, node) for reader in readers[node])

    return is_free(pool)


def _lists_of(node: Apply) -> Sequence[Node]:
    return [arg for arg, is_list in zip(node.args, node.lists, strict=True) if is_list] if node.lists else node.args


def _compared_with(reader: Node, node: Node) -> Node | None:
    if not (isinstance(reader, Apply) and COMPARISONS.get(reader.operation.name) is reader.operation):
        return None
    is_of_items = not reader.lists or _lists_of(reader) == [node]
    return reader.args[reader.args[0] is node] if is_of_items else None


def marks(readers: Readers, items: Node) -> list[Node]:
    """The figures that the items of a list are compared with, if nothing else is done with them."""
    found: list[Node | None] = []
    for reader in readers[items]:
        if isinstance(reader, Run) and reader.items is items:
            found += [_compared_with(each, reader.item) for each in readers[reader.item]]
        else:
            found.append(_compared_with(reader, items) if isinstance(reader, Apply) and reader.lists else None)
    return _if_figures(found)


def marks_of_number(readers: Readers, number: Node) -> list[Node]:
    return _if_figures([_compared_with(reader, number) for reader in readers[number]])


def _if_figures(found: Sequence[Node | None]) -> list[Node]:
    figures = [each for each in found if each and each.is_figure and not each.fails]
    return [*dict.fromkeys(figures)] if len(figures) == len(found) else []


def counted_by_face(readers: Readers, runs: Mapping[Node, Run], tests: Node) -> tuple[Sequence[Throw], Run] | None:
    """For `pool = face`: the throws of a pool that nothing else reads, and the loop that counts through its faces."""
    if not (isinstance(tests, Apply) and tests.operation is COMPARISONS["="] and sum(tests.lists) == 1):
        return None
    pool, face = tests.args if tests.lists[0] else tests.args[::-1]
    run = runs.get(face)
    if not (run and isinstance(run.items, Apply) and run.items.operation is TO):
        return None
    is_listed = isinstance(pool, Apply) and pool.operation is LIST
    parts = pool.args if is_listed else [pool]
    throws = [each for each in parts if isinstance(each, Throw) and each.loop is run.loop.parent]
    is_alone = all(len(readers[each]) == 1 for each in (tests, pool, *throws))
    return (throws, run) if is_alone and throws and len(throws) == len(parts) else None
