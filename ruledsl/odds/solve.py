"""Finds the distribution of an unknown.

A part of the graph is *closed* if its dice reach the result only through it. Closed parts are solved first, from the
inside out, and each is replaced by a single die. What is left of each goes to the quickest rule that fits it.
"""

import operator
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial, reduce
from typing import TypeGuard

from ruledsl.odds.best import Best
from ruledsl.odds.elimination import Addend, NotPackable, in_order, sweep_sum, sweep_value
from ruledsl.odds.graph import (
    Column,
    Die,
    Failed,
    Node,
    Unknown,
    Value,
    Weights,
    apply,
    larger,
    pick,
    place_of,
    select,
    smaller,
    together,
    total,
    whole,
)
from ruledsl.odds.pools import Pool, PoolSum, by_faces
from ruledsl.odds.weights import add_independent, as_part, extreme, mixture, reduced, tally

# A term of a sum that is tied to the others through more unknowns than this goes through the sweep like any node.
_MOST_LINKS = 4
_SUMS = (operator.add, total)
_Part = Unknown | Die | Pool


def distribution(value: Value) -> Weights:
    """The weights may hold a `Failed`, for the cases in which the value cannot be worked out."""
    value = whole(value)
    if type(value) is Column:
        return tally(value.values, value.die.weights)
    if not isinstance(value, Node):
        return {value: 1}
    if value.solved is None:
        if (weights := _independent_parts(value)) is not None:
            return weights
        _close_parts(value)
    return distribution(value.solved)


def _independent_parts(node: Node) -> Weights | None:
    """The distribution of a sum or an extreme of independent values, or of a choice whose test has its own dice."""
    if type(node) is PoolSum:
        return node.weights()
    if node.function in _SUMS:
        terms = _terms(node, lambda _: True)
        if not _shared(terms):
            parts = [(t.values, t.die.weights) if type(t) is Column else as_part(distribution(t)) for t in terms]
            return add_independent(parts, node.work)
    elif node.function is select:
        test, *sides = node.args
        if type(test) is Column and not any(isinstance(side, Node) or _shared([test, side]) for side in sides):
            tests = distribution(test)
            taken = [distribution(sides[not holds]) if type(holds) is bool else {holds: 1} for holds in tests]
            return mixture(taken, [*tests.values()])
    elif node.function in (larger, smaller) and not (node.work.has_failures or _shared(node.inputs)):
        if any(isinstance(side, Node) for side in node.inputs):
            return None
        a, b = map(distribution, node.args)
        node.work.spend(len(a) + len(b))
        return extreme(a, b, node.function is larger)
    return None


def _terms(node: Node, opens: Callable[[Node], bool]) -> list[Value]:
    """The terms of a sum, in order, with the sums inside it opened up."""
    terms = []
    opened: set[Node] = set()
    waiting = [*node.args[::-1]]
    while waiting:
        term = waiting.pop()
        if _is_sum(term) and term not in opened and opens(term):
            opened.add(term)
            waiting += term.args[::-1]
        else:
            terms.append(term)
    return terms


def _shared(values: Sequence[Value]) -> int:
    """The mask of the dice that more than one of the values depends on."""
    seen = shared = 0
    for value in values:
        if isinstance(value, Unknown):
            shared |= seen & value.mask
            seen |= value.mask
    return shared


def _find_closed(root: Node) -> tuple[list[Node], set[Node]]:
    """The nodes from the inside out, and those to solve by themselves.

    This is Dutuit and Rauzy's search for modules: a node is closed if a depth-first walk is with its descendants only
    between entering and leaving it.
    """
    first: dict[_Part, int] = {}
    last: dict[_Part, int] = {}
    left: dict[Node, tuple[int, list[_Part]]] = {}
    waiting: list[_Part | tuple[Node, list[_Part]]] = [root]
    clock = 0
    while waiting:
        part = waiting.pop()
        clock += 1
        if isinstance(part, tuple):
            left[part[0]] = clock, part[1]
            continue
        last[part] = clock
        if first.setdefault(part, clock) == clock and isinstance(part, Node):
            below = _below(part)
            waiting += ((part, below), *below)
    root.work.spend(clock)
    closed: set[Node] = set()
    for node, (end, below) in left.items():
        low, high = min(map(first.__getitem__, below)), max(map(last.__getitem__, below))
        if first[node] < low and high < end:
            closed.add(node)
            # A partial sum that only this sum reads is better added up along with it.
            if node.function in _SUMS:
                closed -= {p for p in below if _is_sum(p) and first[p] == last[p]}
        else:
            first[node], last[node] = min(first[node], low), max(last[node], high)
    return [*left], closed


def _below(node: Node) -> list[_Part]:
    if type(node) is PoolSum and node.pool.dice is None:
        return [node.pool]
    return [arg.die if isinstance(arg, Column) else arg for arg in node.inputs]


def _close_parts(root: Node) -> None:
    order, closed = _find_closed(root)
    stand_ins = by_faces([node for node in order if type(node) is PoolSum and node not in closed])
    for node in order:
        if node in stand_ins:
            continue
        if node in closed:
            if node.solved is None:
                node.solved = _closed_part(node if type(node) is PoolSum else _with_stand_ins(node, stand_ins))
            stand_ins[node] = node.solved
        elif (value := _in_small_steps(_with_stand_ins(node, stand_ins))) is not node:
            stand_ins[node] = value


def _closed_part(value: Value) -> Value:
    """A single die with the distribution of a value that has no closed parts left inside it."""
    if not isinstance(value, Node):
        return value
    weights = _independent_parts(value)
    if weights is None and isinstance(value.function, Best):
        weights = value.function.of_identical(value.args, value.work)
    return value.work.column(reduced(weights or _sweep(value)), place_of(value))


def _in_small_steps(value: Value) -> Value:
    """A function of a whole list as a chain of nodes, so that a sweep never holds all the items at once."""
    if isinstance(value, Node) and isinstance(value.function, Best):
        return value.function.one_by_one(value.args, value.work)
    if type(value) is PoolSum:
        return Node(total, value.args)
    return value


def _with_stand_ins(node: Node, stand_ins: dict[Unknown, Value]) -> Value:
    if stand_ins.keys().isdisjoint(node.inputs):
        return node
    return node.rebuilt([stand_ins.get(arg, arg) if isinstance(arg, Unknown) else arg for arg in node.args])


def _sweep(value: Node) -> Weights:
    """Sweep with the biggest sum held in the weights, if there is one to speak of."""
    order = in_order([_in_small_steps(value)])
    if any(map(_is_sum, order[:-1])):
        order = in_order([_with_running_totals(order)])
    last = order[-1]
    biggest = max(filter(_is_sum, reversed(order)), key=lambda node: node.mask.bit_count(), default=None)
    with suppress(NotPackable):
        if biggest is last:
            return _sweep_sum(biggest, None, order)[None]
        if biggest and biggest.mask.bit_count() > 3 and (weights := _through_sum(biggest, order)):
            return weights
    if _is_sum(last):
        order = in_order([_with_running_totals(order)])
    return sweep_value(order) if isinstance(order[-1], Node) else distribution(order[-1])


def _is_sum(value: Value) -> TypeGuard[Node]:
    return type(value) is Node and value.function in _SUMS


def _readers(order: list[Unknown]) -> Counter[Unknown]:
    """How many times each unknown is an argument."""
    return Counter(arg for each in order if isinstance(each, Node) for arg in each.inputs)


def _with_running_totals(order: list[Unknown]) -> Value:
    """The last of some unknowns, with each sum of sums made one running total that takes its terms as their dice come.

    Added as written, each partial sum would be a part of the state until the last was finished.
    """
    readers = _readers(order)
    sums = set(filter(_is_sum, order))
    partial_sums = {arg for node in sums for arg in node.inputs if arg in sums and readers[arg] == 1}
    stand_ins: dict[Unknown, Value] = {}
    for node in order:
        if not isinstance(node, Node) or node in partial_sums:
            continue
        if _is_sum(node):
            terms = _terms(node, partial_sums.__contains__)
            terms = [stand_ins.get(term, term) if isinstance(term, Unknown) else term for term in terms]
            terms.sort(key=lambda term: place_of(term) if isinstance(term, Unknown) else ())
            stand_ins[node] = reduce(partial(node.work.apply, operator.add), terms, 0)
        elif (value := _with_stand_ins(node, stand_ins)) is not node:
            stand_ins[node] = value
    return stand_ins.get(order[-1], order[-1])


def _sweep_sum(node: Node, beside: Node | None, order: list[Unknown]) -> dict[Value, Weights]:
    readers = _readers(order)
    terms = _terms(node, lambda part: readers[part] == 1)
    shared = _shared([*terms, beside])
    return sweep_sum([_addend(term, shared) for term in terms], beside, order, node.work)


def _through_sum(inner: Node, order: list[Unknown]) -> Weights | None:
    """For a result such as `hits > 1 and damage > 20`: find the odds of the sum together with the rest, then finish."""
    above: dict[Unknown, None] = {inner: None}
    for value in order:
        if isinstance(value, Node) and not above.keys().isdisjoint(value.inputs):
            above[value] = None
    finishing = [node for node in above if isinstance(node, Node) and node is not inner]
    others = list({arg: None for node in finishing for arg in node.inputs if arg not in above})
    if not 0 < len(others) <= _MOST_LINKS:
        return None
    parts = _sweep_sum(inner, Node(together, others), order)
    if any(type(values) is Failed for values in parts):
        return None
    joint = {(value, *values): weight for values, part in parts.items() for value, weight in part.items()}
    inner.work.limits.require("states", len(joint))
    column = inner.work.column(joint, place_of(inner))
    stand_ins = {value: apply(operator.itemgetter(place), column) for place, value in enumerate([inner, *others])}
    for node in finishing:
        stand_ins[node] = _with_stand_ins(node, stand_ins)
    return distribution(stand_ins[order[-1]])


def _addend(term: Value, shared: int) -> Addend:
    """Split a term into its links, which depend only on dice that other terms read too, and the rest."""
    if not isinstance(term, Unknown) or not term.mask & shared:
        return Addend((), cache(lambda _: distribution(term)))

    def is_link(value: Unknown) -> bool:
        return not value.mask & ~shared

    if is_link(term):
        return Addend((term,), None)
    if isinstance(term, Node) and term.function is select and is_link(test := term.args[0]):
        sides = term.args[1:]
        if not any(isinstance(side, Unknown) and side.mask & shared for side in sides):
            return Addend((test,), lambda known: distribution(pick(known[0], *sides)))
    order = in_order([term], stop=is_link)
    links = tuple(value for value in order if is_link(value))
    if len(links) > _MOST_LINKS:
        return Addend((term,), None)

    @cache
    def weights_for(known: tuple[Value, ...]) -> Weights:
        stand_ins = dict(zip(links, known, strict=True))
        for value in order:
            if isinstance(value, Node) and not is_link(value):
                stand_ins[value] = _with_stand_ins(value, stand_ins)
        return distribution(stand_ins[term])

    return Addend(links, weights_for)
