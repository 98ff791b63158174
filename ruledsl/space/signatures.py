"""Tells when two rulesets' nodes are the same calculation, so that no request need be tried."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from itertools import filterfalse

from ruledsl.compiler.nodes import Apply, Caught, Column, Constant, Node, Run, Sum, Throw, below
from ruledsl.compiler.words import REFUSE
from ruledsl.terms import kinds as t
from ruledsl.terms.scopes import Binding
from ruledsl.values.spans import Intervals
from ruledsl.values.tables import Exact, Row, Table
from ruledsl.values.text import Names
from ruledsl.values.types import DistanceType, Domain, Scale, Type, Value, item_type


def plain_value(value: Value) -> object:
    """A row goes by its name, since every reading of a cell has the whole column in its signature."""
    if isinstance(value, Row | Binding):
        return value.name
    if isinstance(value, Intervals):
        return tuple(zip(value.intervals, map(plain_value, value.things), strict=True))
    if isinstance(value, Names | Exact):
        return frozenset((key, plain_value(each)) for key, each in value.exact.items())
    if type(value) is tuple:
        return tuple(map(plain_value, value))
    return type(value).__name__, value


def plain_type(kind: Type) -> object:
    item = item_type(kind)
    first = item.first if isinstance(item, Scale) else None
    unit = (item.unit, item.unit_size) if isinstance(item, DistanceType) else None
    return kind.kind, item.kind, item.choices(), first, unit, getattr(item, "whole", None)


def plain_domain(domain: Domain) -> object:
    return plain_type(domain.type), domain.least, domain.most


def _cells(row: t.Term, position: int) -> object:
    table = item_type(row.type)
    assert isinstance(table, Table)
    return frozenset((each.key, plain_value(each.cells[position])) for each in table.rows)


def _meaning(node: Apply) -> object:
    match term := node.operation.made_for:
        case t.Lookup():
            return plain_value(term.table.index)
        case t.Cell():
            return _cells(term.row, term.column.position)
        case t.ChosenCell():
            return tuple((plain_value(key), _cells(term.row, each.position)) for key, each in term.columns.items())
        case t.Within():
            return plain_domain(term.domain)
        case t.Text():
            return term.pieces, tuple(plain_type(hole.type) for hole in term.holes)
        case t.Ladder():
            return None
    return node.operation.value


def signature(roots: Sequence[Node], slots: Mapping[Node, object]) -> Hashable:
    """Equal only for the same calculations on the same `slots`. The words of refusals are left out."""
    return _described(roots, slots, lambda _: False)[0]


def shape(root: Node, slots: Collection[Node]) -> tuple[Hashable, list[Node]]:
    """A signature with a hole wherever a constant or one of the slots is read, and what fills each hole."""
    return _described([root], {}, lambda node: node in slots or isinstance(node, Constant))


def _described(
    roots: Sequence[Node], slots: Mapping[Node, object], is_hole: Callable[[Node], bool]
) -> tuple[Hashable, list[Node]]:
    places: dict[Node, int] = {}
    holes: list[Node] = []
    marks: dict[object, int] = {}  # Dice and loops are numbered as they are met.
    found: list[object] = []

    def is_plain_refusal(node: Node) -> bool:
        return isinstance(node, Apply) and node.operation is REFUSE and not node.args[0].dice

    def mark(thing: object) -> int:
        return marks.setdefault(thing, len(marks))

    def own(node: Node) -> object:
        match node:
            case Constant():
                return plain_value(node.value)
            case Apply():
                return node.operation.name, _meaning(node), node.lists
            case Sum():
                return node.signs
            case Throw():
                return mark(node.bit), mark(node.loop)
            case Run():
                return mark(node.loop), mark(node.item), tuple(map(mark, node.carried))
            case Column():
                return node.position
            case Caught():
                return node.kind.__name__
        return None if node.args else ("slot", slots[node]) if node in slots else mark(node)

    def read(nodes: Sequence[Node]) -> tuple[int | None, ...]:
        holes.extend(filter(is_hole, nodes))
        return tuple(map(places.get, nodes))

    for node in filterfalse(is_hole, below(roots, is_plain_refusal)):
        places[node] = len(places)
        found.append((type(node).__name__, own(node), () if is_plain_refusal(node) else read(node.args)))
    return (tuple(found), read(roots)), holes
