"""Finds the values of an input at which the rules decide something.

Each node gets the values that it can have, over all rows and dice, and whatever tests lead to it. A node that reads
the input also gets the lines that it can follow, as `slope * input + offset`. Where a line meets a value that it is
compared with, there is a threshold. Too many only cost time. One behind a curve, such as a square, may be missed.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from math import ceil, floor, inf, lcm, prod
from typing import assert_never

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Column, Constant, If, Node, Run, Sum, Then, Throw, below
from ruledsl.diagnostics import RuleError
from ruledsl.space.applying import OUT_OF_PLACE
from ruledsl.terms import kinds as t
from ruledsl.terms.bounds import ANY, of_value
from ruledsl.terms.operations import OddsRule, Operation
from ruledsl.terms.operations import ThresholdRule as Rule
from ruledsl.values.dice import Dice
from ruledsl.values.numbers import Number, divide, simplest
from ruledsl.values.spans import Interval, Intervals, SpanType
from ruledsl.values.tables import Index, Row
from ruledsl.values.types import Value

Lines = dict[Number, set[Number]]  # The offsets for each slope.

_NUMERIC = bool, int, Fraction
_MOST_VALUES = 1500
_MOST_TRIES = 1500
_MOST_PAIRS = 30_000
_LONG_RUN = 24
_REPEATS = 4  # How far to follow what goes on for ever: a rounding, or a ladder's ending.


def thinned(values: Sequence[Value], most: int) -> Sequence[Value]:
    """At most so many, evenly spread, with both ends."""
    if len(values) <= most:
        return values
    return [values[place * (len(values) - 1) // (most - 1)] for place in range(most)]


def _items(values: Iterable[Value]) -> list[Value]:
    return [item for value in values for item in (value if type(value) is tuple else (value,))]


def _numbers(values: Iterable[Value]) -> list[Number]:
    return sorted({int(each) if type(each) is bool else each for each in _items(values) if type(each) in _NUMERIC})


def _sums(a: Collection[Number], b: Collection[Number], sign: int, divisor: Number = 1) -> list[Number]:
    """Each `(x + sign * y) / divisor`, in order of the sums. They are added as whole numbers, which is far quicker."""
    if len(a) * len(b) > _MOST_PAIRS:
        a, b = (thinned(sorted(each), 170) for each in (a, b))
    scale = lcm(*[each.denominator for each in (*a, *b)])
    if scale > 1:
        a, b = ([each.numerator * scale // each.denominator for each in side] for side in (a, b))
    sums = sorted({x + sign * y for y in b for x in a})
    top, bottom = divisor.denominator, divisor.numerator * scale
    return sums if top == bottom else [divide(each * top, bottom) for each in sums]


def _merged(*parts: Lines) -> Lines:
    lines: Lines = {}
    for part in parts:
        for slope, offsets in part.items():
            lines[slope] = lines[slope] | offsets if slope in lines else offsets
    return lines


def _scaled(lines: Lines, factors: Sequence[Number]) -> Lines:
    factors = thinned(factors, max(2, min(40, _MOST_TRIES // (1 + sum(map(len, lines.values()))))))
    pairs = [(slope, factor) for slope in thinned(sorted(lines), 12) for factor in factors if factor]
    return _merged(*({simplest(slope * by): {simplest(each * by) for each in lines[slope]}} for slope, by in pairs))


def _keys(index: Index, position: int) -> list[Value]:
    if position:
        return [key for each in index.things for key in _keys(each, position - 1)]
    return [*index.intervals] if isinstance(index, Intervals) else [*index.exact]


def keys_of(node: Apply, position: int) -> list[Value]:
    """What a lookup's argument is looked for among. Spans give their ends."""
    term = node.operation.made_for
    if isinstance(term, t.Lookup):
        keys = _keys(term.table.index, position)
    else:
        keys = [*term.columns] if isinstance(term, t.ChosenCell) and position else []
    return _ends(keys)


def _ends(keys: Iterable[Value]) -> list[Value]:
    ends = [end for key in keys for end in (key[:2] if isinstance(key, Interval) else (key,))]
    return [end for end in ends if end not in (inf, -inf)]


def _tells_apart(operation: Operation, step: int) -> bool:
    """Whether a comparison can come out one way at its mark, and another a `step` away. One with no trend may."""
    if operation.thresholds is Rule.PICKS:
        return False
    return len(operation.trend) != 2 or bool(operation.value(0, 0) != operation.value(step, 0))


class Thresholds:
    """`seeds` has some values of each slot."""

    def __init__(
        self, graph: Graph, roots: Sequence[Node], seeds: Mapping[Node, Sequence[Value]], sparse: bool
    ) -> None:
        self._sparse = sparse
        self._without_dice: set[Number] = set()
        self._graph = graph
        self._nodes = [*below(roots)]
        self._seeds = seeds
        self._values: dict[Node, Sequence[Value]] = {}
        self._sorted: dict[Node, list[Number]] = {}
        runs = [node for node in self._nodes if isinstance(node, Run)]
        self._lists: dict[Node, Node] = {run.item: run.items for run in runs}
        self._has_dice = False
        self._found: dict[Number, bool] = {}
        for node in self._nodes:
            self._values[node] = thinned([*dict.fromkeys(self._possible(node))], _MOST_VALUES)

    def numbers(self, node: Node) -> list[Number]:
        if node not in self._sorted:
            self._sorted[node] = _numbers(self._values[node])
        return self._sorted[node]

    def _possible(self, node: Node) -> Iterable[Value]:
        args = [self._values[arg] for arg in node.args]
        match node:
            case Constant():
                return [node.value]
            case If() | Then():
                return [*args[1], *args[2]] if isinstance(node, If) else args[-1]
            case Sum():
                totals: list[Number] = [0]
                for arg, sign in zip(node.args, node.signs, strict=True):
                    totals = _sums(totals, self.numbers(arg), sign)
                return totals
            case Throw():
                ends = [of_value(each) for each in args[-1] if isinstance(each, Dice)]
                low = int(max(-200, min((each.least for each in ends), default=0)))
                high = max((each.most for each in ends), default=0)
                faces = thinned(range(low, int(high if high < 10**9 else low + 30) + 1), 300)
                return self._as_lists(faces, args[0]) if args[1:] else faces
            case Column(args=(Run() as run,)):
                lengths = [len(each) for each in self._values[run.items] if type(each) is tuple]
                return self._as_lists(self._values[run.columns[node.position]], lengths)
            case Apply():
                return self._results(node, args)
        if node in self._lists:
            return _items(self._values.get(self._lists[node], ()))
        return self._seeds.get(node, args[0] if args else [0])

    def _as_lists(self, items: Sequence[Value], lengths: Sequence[Value]) -> list[Value]:
        longest = int(min(20, max(_numbers(lengths), default=1)))
        return [(item,) * length for length in (1, longest) for item in items]

    def _results(self, node: Apply, args: list[Sequence[Value]]) -> list[Value]:
        rule, term = node.operation.thresholds, node.operation.made_for
        if rule is Rule.COMPARES or (rule is Rule.IGNORES and node.bounds == ANY):
            return [(False,), (True,), (True,) * 10] if node.lists else [False, True]
        if rule is Rule.COUNTS_STRIDES:
            return [*range(_REPEATS + 1)]
        if isinstance(term, t.Lookup):
            return [(row,) for row in term.table.rows] if node.lists else [*term.table.rows]
        args = [_items(arg) for arg in args] if node.lists else args
        while prod(map(len, args)) > _MOST_TRIES and max(map(len, args)) > 3:
            longest = max(args, key=len)
            args = [thinned(arg, len(arg) // 2) if arg is longest else arg for arg in args]
        function, results = self._graph.function(node.operation), []
        fails = suppress(RuleError, *OUT_OF_PLACE)
        for values in islice(product(*args), _MOST_TRIES):
            with fails:
                results.append(function(*values))
        return [(each,) for each in results] if node.lists else results

    # ---- One input ----

    def names(self, slot: Node) -> tuple[list[Value], bool]:
        """The values that a slot of text or dice is compared with or looked up among, and whether it is looked up."""
        holders, found, is_key = {slot}, [], False
        for node in self._nodes:
            for place in [place for place, arg in enumerate(node.args) if arg in holders]:
                if not isinstance(node, Apply) or node.operation.thresholds is Rule.GIVES_ON:
                    holders.add(node)
                elif node.operation.thresholds is Rule.COMPARES:
                    found += _items(self._values[node.args[1 - place]]) if len(node.args) == 2 else []
                elif keys := keys_of(node, place):
                    found, is_key = found + keys, True
        return [each for each in dict.fromkeys(found) if not isinstance(each, Row)], is_key

    def of(self, slot: Node) -> dict[Number, bool]:
        """The thresholds of a slot, each with whether the rules tell it from the values just below it."""
        self._found, self._without_dice = {}, set()
        lines: dict[Node, Lines] = {slot: {1: {0}}}
        for node in self._nodes:
            if self._lists.get(node) in lines:
                lines[node] = lines[self._lists[node]]
            elif not lines.keys().isdisjoint(node.args):
                self._has_dice = bool(node.dice)
                lines[node] = self._lines(node, [lines.get(arg, {}) for arg in node.args], lines)
        return self._found

    def fewer(self, values: list[Value], default: Value) -> list[Value]:
        """If sparse, a long run of whole numbers that only meet dice, in the slot last asked about, is thinned.

        Away from the default it goes in strides no wider than the dice, so some roll still reaches every total.
        """
        spreads = [
            numbers[-1] - numbers[0]
            for node in self._nodes
            if isinstance(node, Throw) and (numbers := self.numbers(node))
        ]
        stride = min([int(spread) for spread in spreads if spread] or [1])
        if not self._sparse or len(values) <= _LONG_RUN or type(default) is not int or stride < 2:
            return values
        near = {each + step for mark in self._without_dice for each in (floor(mark), ceil(mark)) for step in (-1, 0, 1)}
        return [each for each in values if each in near or abs(each - default) <= 3 or (each - default) % stride == 0]

    def _lines(self, node: Node, args: list[Lines], lines: dict[Node, Lines]) -> Lines:
        match node:
            case If() | Then():
                return _merged(*args[1:]) if isinstance(node, If) else args[-1]
            case Sum():
                return self._added(node.args, args, node.signs)
            case Column(args=(Run() as run,)):
                return lines.get(run.columns[node.position], {})
            case Apply():
                return self._applied(node, args)
        return _merged(*args)

    def _added(self, nodes: Sequence[Node], args: Sequence[Lines], signs: Sequence[int]) -> Lines:
        total: Lines = {0: {0}}
        for node, lines, sign in zip(nodes, args, signs, strict=True):
            parts = {**lines, 0: set(self.numbers(node) or [0])}
            pairs = product(thinned(sorted(total), 8), thinned(sorted(parts), 8 if total.keys() - {0} else 40))
            total = _merged(*({a + sign * b: {*_sums(total[a], parts[b], sign)}} for a, b in pairs))
        return {slope: offsets for slope, offsets in total.items() if slope}

    def _meets(self, lines: Lines, marks: Collection[Number], below: bool = True, above: bool = True) -> None:
        """A decision tells each mark from what is `below` it, or from what is `above` it, or both."""
        for slope, offsets in lines.items():
            places = thinned(_sums(marks, offsets, -1, slope), _MOST_VALUES)
            if not self._has_dice:
                self._without_dice.update(places)
            is_apart = below if slope > 0 else above
            self._found |= {place: is_apart for place in places if is_apart or place not in self._found}

    def _applied(self, node: Apply, args: list[Lines]) -> Lines:
        term = node.operation.made_for
        if isinstance(term, t.Lookup | t.ChosenCell):
            for place, lines in enumerate(args):
                self._meets(lines, _numbers(keys_of(node, place)))
            return {}
        if isinstance(term, t.Within):
            self._meets(args[0], _numbers(term.domain[1:]))
        return self._by_rule(node, args)

    def _by_rule(self, node: Apply, args: list[Lines]) -> Lines:
        operation, first, last = node.operation, node.args[0], node.args[-1]
        match rule := operation.thresholds:
            case Rule.IGNORES:
                return {}
            case Rule.COMPARES | Rule.PICKS:
                below, above = _tells_apart(operation, -1), _tells_apart(operation, 1)
                for other in range(1, len(args)):
                    self._meets(args[0], self._marks(node, other), below, above)
                    self._meets(args[other], self.numbers(first), above, below)
                return {} if rule is Rule.COMPARES else _merged(*args)
            case Rule.MULTIPLIES:
                return _merged(_scaled(args[0], self.numbers(last)), _scaled(args[1], self.numbers(first)))
            case Rule.DIVIDES:
                return self._divided(node, args)
            case Rule.ROUNDS_AT_WHOLES | Rule.ROUNDS_AT_HALVES:
                lines = self._divided(node, args) if args[1:] else args[0]
                shift = 1 if rule is Rule.ROUNDS_AT_WHOLES else Fraction(1, 2)
                self._meets(lines, [shift + step for step in range(-1, _REPEATS)])
                return {slope: {*_sums(offsets, [-shift, 0, shift], 1)} for slope, offsets in lines.items()}
            case Rule.COUNTS_STRIDES:
                self._meets(args[1], self._strides(node), below=False)
                return {}
            case Rule.DROPS_SIGN:
                self._meets(args[0], [0])
                return _scaled(args[0], [-1, 1])
            case Rule.REPEATS:
                self._meets(args[0], range(ceil(min(60, max(self.numbers(last), default=0))) + 1))
                self._meets(args[1], [0, 1])
            case Rule.PLAIN:
                lists = self._values[node.args[0]] if operation.odds is OddsRule.ITEM else ()
                self._meets(
                    _merged(*args), [0, 1, max((len(each) for each in lists if type(each) is tuple), default=1)]
                )
            case Rule.GIVES_ON:
                pass
            case _:
                assert_never(rule)
        return _merged(*args)

    def _marks(self, node: Apply, place: int) -> list[Number]:
        """What a comparison's argument stands for. A span, which a key's cell holds as text, gives its ends."""
        values, kind = self._values[node.args[place]], node.operation.made_for
        if isinstance(kind, SpanType):
            values = [kind.band(text, self._graph.limits) for text in values if text]
        return _numbers(_ends(values))

    def _divided(self, node: Apply, args: list[Lines]) -> Lines:
        self._meets(args[1], [0])
        return _scaled(args[0], [divide(1, each) for each in self.numbers(node.args[1]) if each])

    def _strides(self, node: Apply) -> list[Number]:
        (growth,), lasts, strides = self._values[node.args[0]], *map(self.numbers, node.args[2:])
        steps = product(lasts, thinned(strides, max(2, 100 // (1 + len(lasts)))), range(1, _REPEATS + 1))
        return [growth.grown(last, stride, count) for last, stride, count in steps]
