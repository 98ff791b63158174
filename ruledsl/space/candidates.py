"""The values that each input is tried at, and the order in which a diagram asks about the inputs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise, product
from math import ceil, floor
from typing import NamedTuple

from ruledsl.compiler.nodes import If, Node, Sum, Then, below
from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.space.lowered import Lowered
from ruledsl.space.thresholds import Thresholds, thinned
from ruledsl.terms import kinds as t
from ruledsl.terms.bounds import YES_OR_NO
from ruledsl.terms.scopes import Binding
from ruledsl.values.numbers import Number, simplest
from ruledsl.values.tables import Table
from ruledsl.values.types import Domain, ListType, NumberType, Scale, Value, item_type

_EVERY_WHOLE = 256  # Bounds that are no further apart get every whole number between them.
_WIDEST_GAP = 12  # And so do two thresholds.
_MOST_NUMBERS = 1500
_BIG_TABLE = 6


class Candidates(NamedTuple):
    """`texts` are as a request gives them, the plainest first, and None leaves the input out.

    If they are not all the values that it can have, `tried` says which they are.
    """

    name: str
    texts: tuple[str | None, ...]
    tried: str = ""


def domain_of(binding: Binding) -> Domain:
    assert binding.domain
    return binding.domain


def written_default(binding: Binding) -> Value:
    return binding.term.value if isinstance(binding.term, t.Constant) else None


def _unit(domain: Domain) -> Number:
    return item_type(domain.type).unit_size


def _named(domain: Domain, limits: Limits) -> list[Value] | None:
    """All the values of a type that names them."""
    kind = domain.type
    if isinstance(kind, Table):
        return [*kind.rows]
    return [kind.read(name, limits) for name in kind.choices()] or None


def _seeds(binding: Binding, limits: Limits) -> list[Value]:
    """A few values, for finding the thresholds of the other inputs."""
    domain = domain_of(binding)
    kind, default = item_type(domain.type), written_default(binding)
    values = _named(Domain(kind), limits)
    if values is None and kind.kind in ("number", "distance"):
        usual = 10 * _unit(domain) if kind.kind == "distance" else 1
        values = [each for each in (domain.least, domain.most) if each is not None]
        values += [usual] if _fits(domain, usual) and (default is None or not values) else []
    values = values or ([kind.read("d6", limits)] if kind.kind == "dice" else [])
    values = [(each,) for each in values] if kind is not domain.type else values
    return values if default is None else [default, *values]


def _fits(domain: Domain, number: Number) -> bool:
    return (domain.least is None or number >= domain.least) and (domain.most is None or number <= domain.most)


def _wholes(domain: Domain, marks: Iterable[Number]) -> list[Number]:
    if domain.least is not None and domain.most is not None and domain.most - domain.least <= _EVERY_WHOLE:
        return [*range(ceil(domain.least), floor(domain.most) + 1)]
    near = sorted({each for mark in marks for each in range(floor(mark) - 1, ceil(mark) + 2) if _fits(domain, each)})
    between = [each for low, high in pairwise(near) if high - low <= _WIDEST_GAP for each in range(low + 1, high)]
    return sorted([*near, *between])


def _amounts(domain: Domain, marks: dict[Number, bool]) -> list[Number]:
    """Each threshold stands for the stretch below it too, unless the rules tell them apart."""
    unit, is_distance = _unit(domain), item_type(domain.type).kind == "distance"
    usual: list[Number] = [0, unit] if is_distance else [0, Fraction(1, 2), 1, 2]
    places = sorted({*usual, *(mark for mark in marks if mark >= 0 or not is_distance or domain.least is not None)})
    between = [roundest(low, high, unit) for low, high in pairwise(places) if marks.get(high)]
    ends = (ceil(Fraction(places[0], unit)) - 1) * unit, (places[-1] // unit + 1) * unit
    return sorted(each for each in {*places, *between, *ends} if _fits(domain, each))


def roundest(low: Number, high: Number, unit: Number) -> Number:
    """The last whole number of units between two amounts, or else the amount halfway."""
    whole = (ceil(Fraction(high, unit)) - 1) * unit
    return simplest(whole if whole > low else Fraction(low + high, 2))


def _numbers(domain: Domain, default: Value, marks: dict[Number, bool]) -> list[Number]:
    """In order of plainness."""
    kind, unit = item_type(domain.type), _unit(domain)
    known = [each for each in (domain.least, domain.most, default) if isinstance(each, Number)]
    marks = dict.fromkeys(known, False) | marks
    is_whole = isinstance(kind, NumberType) and kind.whole
    numbers = _wholes(domain, [0, 1, *marks]) if is_whole else _amounts(domain, marks)
    return sorted(thinned(numbers, _MOST_NUMBERS), key=lambda each: (each < 0, each % unit != 0, abs(each)))


def _lists(items: Sequence[Value]) -> list[Value]:
    few = [*dict.fromkeys([*items[:2], items[len(items) // 2], items[-1]])] if items else []
    longer = [(item,) * length for length in (3, 4) for item in few]
    return [*((item,) for item in thinned(items, 30)), *product(few, repeat=2), *longer, ()]


def _values(binding: Binding, slot: Node, thresholds: Thresholds, limits: Limits) -> tuple[list[Value], bool]:
    """Some values, and whether they are all that there are."""
    domain = domain_of(binding)
    kind = item_type(domain.type)
    values, is_all = _named(Domain(kind), limits), True
    if isinstance(kind, Scale):
        values = [each for each in values or () if _fits(domain, each)]
    elif kind.kind in ("number", "distance"):
        values = _numbers(domain, written_default(binding), thresholds.of(slot))
        values = thresholds.fewer(values, written_default(binding)) if None in domain[1:] else values
        is_closed = domain.least is not None and domain.most is not None
        is_all = is_closed and getattr(kind, "whole", False) and len(values) > domain.most - domain.least
    elif values is None:
        values, is_key = thresholds.names(slot)
        usual = ["d6", "2d6+1"] if kind.kind == "dice" else [] if is_key else ["other"]
        values = [each for each in values if not isinstance(each, Number | None)]
        values, is_all = [*values, *(kind.read(each, limits) for each in usual)], False
    return (_lists(values), False) if isinstance(domain.type, ListType) else (values, is_all)


def _doubles(side: Lowered) -> Iterator[Binding]:
    """Whole numbers that only add to the same sums as an earlier one with no bounds, which can stand for both."""
    uses: dict[Node, set[object]] = defaultdict(set, {root: {None} for root in side.roots})
    for node in below(side.roots):
        for place, arg in enumerate(node.args):
            uses[arg].add((node, node.args.count(arg), node.signs[place]) if isinstance(node, Sum) else None)
    seen = set()
    for binding, slot in side.slots.items():
        kind, least, most = domain_of(binding)
        sums = frozenset(uses[slot])
        if isinstance(kind, NumberType) and kind.whole and least is most is None and None not in sums:
            if sums in seen:
                yield binding
            seen.add(sums)


def readable(binding: Binding, text: str, limits: Limits) -> Value:
    """None if the input cannot have that value."""
    with suppress(RuleError):
        return domain_of(binding).read(text, limits)
    return None


def value_of(side: Lowered, binding: Binding, text: str | None) -> Value:
    """Of a candidate. Each is read only once."""
    if (binding, text) not in side.readings:
        side.readings[binding, text] = (
            written_default(binding) if text is None else readable(binding, text, side.limits)
        )
    return side.readings[binding, text]


def _text(domain: Domain, value: Value) -> str:
    text = domain.type.show(value)
    return text.replace(" ", "", 1) if domain.type.kind == "distance" else text or "[]"


def candidates(sides: Sequence[Lowered], sparse: bool) -> list[Candidates]:
    """For every input of any side, in the order for a diagram. An input that nothing reads is only left out."""
    texts: dict[str, dict[str, None]] = {}
    holders: dict[str, list[tuple[Lowered, Binding]]] = {}
    open_ended: dict[str, tuple[Domain, list[Value]]] = {}
    for side in sides:
        read, doubles = set(below(side.roots)), set(_doubles(side))
        seeds: dict[Node, list[Value]] = {
            slot: _seeds(each, side.limits) for each, slot in side.slots.items() if slot in read
        }
        thresholds = Thresholds(side.graph, side.roots, seeds, sparse)
        for binding, slot in side.slots.items():
            domain, values, is_all = domain_of(binding), list[Value](), True
            if slot in read or len(sides) > 1:
                values, is_all = _values(binding, slot, thresholds, side.limits)
                values = _numbers(domain, written_default(binding), {}) if binding in doubles else values
            if slot not in read and not is_all:
                values, is_all = [], True
            holders.setdefault(binding.name, []).append((side, binding))
            texts.setdefault(binding.name, {}).update((_text(domain, value), None) for value in values)
            if not is_all:
                open_ended.setdefault(binding.name, (domain, []))[1].extend(values)
    found = []
    for name in _in_order(sides, texts):
        kept: dict[tuple[Value, ...], str | None] = {}
        for text in (None, *texts[name]):
            readings = tuple([value_of(side, each, text) for side, each in holders[name]])
            if text is None or readings.count(None) < len(readings):
                kept.setdefault(readings, text)
        tried = _tried(*open_ended[name], len(kept)) if name in open_ended else ""
        found.append(Candidates(name, tuple(kept.values()), tried))
    return found


def _tried(domain: Domain, values: list[Value], count: int) -> str:
    if domain.type.kind in ("number", "distance") and (numbers := [v for v in values if isinstance(v, Number)]):
        return f"{domain.type.show(min(numbers))} to {domain.type.show(max(numbers))}"
    return f"{count} {'lists' if domain.type.kind == 'list' else 'values'}"


def _in_order(sides: Sequence[Lowered], texts: dict[str, dict[str, None]]) -> list[str]:
    """A diagram stays small if inputs that meet early in the rules stand together, below the big tables.

    Numbers that are added to a roll go last: they make many totals, and all below them would be copied for each.
    """
    meetings: list[tuple[str, ...]] = []
    rows = {each.name: None for side in sides for each in side.slots if domain_of(each).type.kind == "row"}
    first = [name for name in rows if len(texts[name]) > _BIG_TABLE]
    for side in sides:
        reads: dict[Node, tuple[str, ...]] = {slot: (each.name,) for each, slot in side.slots.items()}
        for node in below(side.roots):
            if node not in reads:
                reads[node] = tuple(dict.fromkeys(name for arg in node.args for name in reads[arg]))
        meetings += reads.values()
    uses = Counter(name for names in meetings for name in names)
    groups = {name: [name] for name in texts if name not in first}
    for names in [*sorted(dict.fromkeys(meetings), key=len), tuple(texts)]:
        met = {id(groups[name]): groups[name] for name in names if name in groups}
        joined = [name for group in sorted(met.values(), key=len, reverse=True) for name in group]
        groups |= dict.fromkeys(joined, joined)
    last = {name for side in sides for name in _added_to_dice(side)}
    return [
        *sorted(first, key=lambda name: -uses[name]),
        *sorted(next(iter(groups.values()), ()), key=last.__contains__),
    ]


def _added_to_dice(side: Lowered) -> set[str]:
    added: dict[Node, set[str]] = {slot: {each.name} for each, slot in side.slots.items() if each.kind != "state"}
    found: set[str] = set()
    for node in below(side.roots):
        if isinstance(node, Sum | If | Then):
            parts = node.args if isinstance(node, Sum) else node.args[1:] if isinstance(node, If) else node.args[-1:]
            added[node] = set().union(*(added.get(part, ()) for part in parts))
        if node.dice and (isinstance(node, Sum) or node.bounds == YES_OR_NO) and not isinstance(node, If | Then):
            found.update(*(added.get(part, ()) for part in node.args))
    return {each.name for each in side.slots if each.name in found and domain_of(each).type.kind == "number"}
