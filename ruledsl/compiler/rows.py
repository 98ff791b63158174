"""Works out beforehand, for every row of a table, all that only the choice of that row decides."""

from collections.abc import Mapping
from itertools import cycle, islice
from typing import NoReturn

from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.failures import Failed, Untried
from ruledsl.compiler.graph import PART, Graph
from ruledsl.compiler.nodes import Node, Run, Slot, below
from ruledsl.diagnostics import LimitError
from ruledsl.terms.bounds import either, of_value
from ruledsl.values.tables import Row, Table
from ruledsl.values.types import Value

_MOST_WORK = 100_000  # In nodes times rows.


class _NoSteps:
    """A source for work that costs nothing. The rest is left to each request, which then pays as it always does."""

    def charged(self, items: tuple[Value, ...]) -> NoReturn:
        raise LimitError("limit", "this list has to be paid for")


def by_rows(graph: Graph, root: Node, tables: Mapping[Node, Table]) -> Node:
    """The same root for slots that each hold a row of their table, as that row is listed."""
    order = [*below([root])]
    rows = {slot: [*table.names.exact.values()] for slot, table in tables.items()}
    rows = {slot: each for slot, each in rows.items() if 0 < len(each) * len(order) <= _MOST_WORK}
    owners: dict[Node, Node | None] = {}  # The one slot that decides a node, or None if it needs none.
    for node in order:
        slots = {owners.get(arg, node) for arg in node.args} - {None} if type(node) is not Slot else {node}
        if node.is_figure and type(node) is not Run and len(slots) < 2 and rows.keys() >= slots:
            owners[node] = next(iter(slots), None)
    wanted = [node for node in below([root], owners.__contains__) if node in owners and node.args]
    if not wanted:
        return root
    each = compiled(graph, graph.list(graph.caught(node, Untried, always=True) for node in wanted), [*rows], False)
    count = max(map(len, rows.values()), default=1)
    chosen = [[*islice(cycle(listed), count)] for listed in rows.values()]
    results = [each(_NoSteps(), *(listed[place] for listed in chosen)) for place in range(count)]
    stand_ins = {}
    for node, values in zip(wanted, zip(*results, strict=True), strict=True):
        slot = owners[node]
        if stand_in := _looked_up(graph, slot, dict(zip(rows[slot] if slot else [None], values, strict=False))):
            stand_ins[node] = stand_in
    return graph.replaced([root], stand_ins)[0]


class _ByRow(dict[Row | None, Value]):
    def __init__(self, values: Mapping[Row | None, Value], failures: Mapping[Row | None, Failed]) -> None:
        super().__init__(values)
        self._failures = failures

    def __missing__(self, row: Row) -> NoReturn:
        self._failures[row].raise_again()


def _looked_up(graph: Graph, slot: Node | None, results: Mapping[Row | None, Value]) -> Node | None:
    failures = {row: each for row, each in results.items() if type(each) is Untried}
    values = {row: each for row, each in results.items() if row not in failures}
    if not values or any(isinstance(each.error, LimitError) for each in failures.values()):
        return None
    first, *others = values.values()
    if slot is None or not (failures or any(each is not first for each in others)):
        return graph.constant(first)
    bounds = either(map(of_value, values.values()))
    look_up = PART._replace(bounds=lambda *_: bounds, is_safe=lambda *_: not failures, fails=Failed.fails)
    return graph.apply(look_up, graph.constant(_ByRow(values, failures) if failures else values), slot)
