"""Follows passes or rounds that depend on the one before, and merges the possibilities that have come to agree.

A state is what the next pass needs, with what has been gathered so far. One sum is not part of the state: each weight
is a packed distribution of that sum, so it "rides" in the weights and does not multiply the states.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import gcd, lcm, prod
from typing import NamedTuple

from ruledsl.compiler.failures import Failed
from ruledsl.odds.packing import factors, product_steps, unpack, width_for
from ruledsl.odds.weights import compound, mix, reduced
from ruledsl.odds.work import Weights, Work
from ruledsl.values.types import Value

# For an item and what is carried into its pass: the weights of (what is carried on, *what the pass adds). What is
# carried on is a tuple, and anything else ends the passes.
Outcomes = Callable[[Value, tuple[Value, ...]], Weights]
_Sums = dict[Value, int]  # From an offset to the packed weights of the sums from there up.


class Gathering(NamedTuple):
    start: Value
    step: Callable[[Value, Value], Value]


ADDING = Gathering(0, operator.add)
ANY_YES = Gathering(False, operator.or_)


class _CannotRide(Exception):
    """Something that was to be added has failed, and so has no place among the sums."""


class _Row:
    """The ways out of one state: for each next state, by its number, the weights of what is added to the riding sum."""

    __slots__ = ("edges", "longest", "terms", "total")

    def __init__(self, edges: dict[int, Weights]) -> None:
        self.edges = edges
        self.total = sum([sum(part.values()) for part in edges.values()])

    def prepare(self, width: int) -> None:
        self.terms = [(target, *factor) for target, part in self.edges.items() for factor in factors(part, width)]
        self.longest = max([factor for _, _, factor in self.terms]).bit_length()


def follow(
    work: Work,
    items: Iterable[Value],
    outcomes: Outcomes,
    start: tuple[Value, ...],
    gatherings: Sequence[Gathering],
    kept: Callable[[Value], Value] = lambda _: None,
) -> Weights:
    """The weights of (what is `kept` of the last values carried, *what was gathered)."""
    riding = max((place for place, each in enumerate(gatherings) if each is ADDING), default=None)
    try:
        return _Chain(work, gatherings, riding).follow(items, outcomes, start, kept)
    except _CannotRide:
        return _Chain(work, gatherings, None).follow(items, outcomes, start, kept)


class _Chain:
    def __init__(self, work: Work, gatherings: Sequence[Gathering], riding: int | None) -> None:
        self.work = work
        self.riding = riding
        self.in_state = [(place + 1, each) for place, each in enumerate(gatherings) if place != riding]
        self.numbers: dict[tuple[Value, Value], int] = {}
        self.states: list[tuple[Value, Value]] = []  # What is carried (None once stopped), and what is gathered.
        self.rows: dict[object, tuple[_Row, object]] = {}

    def follow(self, items: Iterable[Value], outcomes: Outcomes, start: Value, kept: Callable[..., Value]) -> Weights:
        layers = self._explore(items, outcomes, self._number((start, tuple(each.start for _, each in self.in_state))))
        unit = self._count_in_units() if len(layers) > 2 else None
        scales = [lcm(*[row.total for row in layer.values()]) for layer in layers]
        self.work.make_room(sum(map(int.bit_length, scales)) >> 6)
        width = width_for(prod(scales))
        for row, _ in self.rows.values():
            row.prepare(width)
        sums: dict[int, _Sums] = {0: {0: 1}}
        for layer, scale in zip(layers, scales, strict=True):
            sums = self._step(sums, layer, scale, width)
        return self._results(sums, kept, width, unit)

    # ---- Which states can come up, and the ways between them ----

    def _number(self, state: tuple[Value, Value]) -> int:
        number = self.numbers.setdefault(state, len(self.states))
        if number == len(self.states):
            self.states.append(state)
        return number

    def _explore(self, items: Iterable[Value], outcomes: Outcomes, first: int) -> list[dict[int, _Row]]:
        layers: list[dict[int, _Row]] = []
        reached: dict[int, Value] = {first: None}
        for item in items:
            if all(self.states[number][0] is None for number in reached):
                break
            layers.append(layer := {number: self._row(number, item, outcomes) for number in reached})
            reached = {}
            for row in layer.values():
                reached |= row.edges
            self.work.spend(2 * len(layer) + (sum([len(row.edges) for row in layer.values()]) >> 2))
        return layers

    def _row(self, number: int, item: Value, outcomes: Outcomes) -> _Row:
        carried, gathered = self.states[number]
        weights = None if carried is None else outcomes(item, carried)
        key = number if weights is None else (id(weights), gathered)
        if key not in self.rows:  # It holds on to the weights, so that their identity stays theirs.
            self.rows[key] = _Row({number: {0: 1}} if weights is None else self._edges(weights, gathered)), weights
            self.work.make_room(len(self.states))
        return self.rows[key][0]

    def _edges(self, weights: Weights, gathered: tuple[Value, ...]) -> dict[int, Weights]:
        self.work.spend(3 + len(weights) * (1 + len(gathered)))
        edges: dict[int, Weights] = {}
        steps = [(so_far, place, each.step) for so_far, (place, each) in zip(gathered, self.in_state, strict=True)]
        riding = 0 if self.riding is None else self.riding + 1
        for outcome, weight in reduced(weights).items():
            after, added = outcome[0], outcome[riding] if riding else 0
            if type(added) is Failed:
                raise _CannotRide
            if steps:
                gathered = tuple([_stepped(step, so_far, outcome[place]) for so_far, place, step in steps])
            part = edges.setdefault(self._number((after if type(after) is tuple else None, gathered)), {})
            part[added] = part.get(added, 0) + weight
        return edges

    def _count_in_units(self) -> Weights | None:
        """If every pass adds either nothing or one and the same roll, count those rolls, and add them up at the end."""
        unit: Weights | None = None
        for row, _ in self.rows.values():
            for part in row.edges.values():
                if some := {value: weight for value, weight in part.items() if value}:
                    if len(some) == 1 or reduced(some) != (unit or reduced(some)):
                        return None
                    unit = reduced(some)
        for row, _ in self.rows.values() if unit else ():
            counted = {
                target: (part.get(0, 0), sum(part.values()) - part.get(0, 0)) for target, part in row.edges.items()
            }
            common = gcd(*(weight for pair in counted.values() for weight in pair))
            row.edges = {
                t: {n: weight // common for n, weight in enumerate(pair) if weight} for t, pair in counted.items()
            }
            row.total //= common
        return unit

    # ---- Their weights ----

    def _step(self, sums: dict[int, _Sums], layer: dict[int, _Row], scale: int, width: int) -> dict[int, _Sums]:
        after: dict[int, _Sums] = defaultdict(lambda: defaultdict(int))
        for number, row in layer.items():
            for offset, packed in sums[number].items():
                bits = packed.bit_length()
                extra = product_steps(bits, row.longest) + (bits >> 13) if bits > 3000 else 0
                self.work.spend(1 + (len(row.terms) * (1 + 4 * extra) >> 2))
                packed *= scale // row.total
                for target, added, factor in row.terms:
                    after[target][offset + added] += packed * factor
        for number, offsets in after.items():
            if len(offsets) > 1:
                after[number] = _compacted(offsets, width)
        self.work.make_room(
            sum([1 + (each.bit_length() >> 12) for offsets in after.values() for each in offsets.values()])
        )
        return after

    def _results(self, sums: dict[int, _Sums], kept: Callable[..., Value], width: int, unit: Weights | None) -> Weights:
        merged: dict[tuple[Value, ...], _Sums] = defaultdict(lambda: defaultdict(int))
        for number, offsets in sums.items():
            carried, gathered = self.states[number]
            for offset, packed in offsets.items():
                merged[kept(carried), *gathered][offset] += packed
        if self.riding is None:
            return {key: offsets[0] for key, offsets in merged.items()}
        parts, shares, place = [], [], self.riding + 1
        for key, offsets in merged.items():
            totals: Weights = defaultdict(int)
            for offset, packed in _compacted(offsets, width).items():
                self.work.spend(2 + packed.bit_length() // width)
                for total, weight in unpack(packed, offset, width).items():
                    totals[total] += weight
            shares.append(sum(totals.values()))
            totals = compound(self.work, totals, unit) if unit else totals
            before, behind = key[:place], key[place:]
            parts.append({(*before, total, *behind): weight for total, weight in totals.items()})
        return mix(self.work, parts, shares)


def _stepped(step: Callable[[Value, Value], Value], so_far: Value, more: Value) -> Value:
    """The first failure is the one that counts."""
    return so_far if type(so_far) is Failed else more if type(more) is Failed else step(so_far, more)


def _compacted(offsets: _Sums, width: int) -> _Sums:
    """All under the lowest offset, unless that would be mostly zeros."""
    if {*map(type, offsets)} != {int}:
        return offsets
    low = min(offsets)
    if max(offsets) - low > 64 + 16 * len(offsets) + max(offsets.values()).bit_length() // width:
        return offsets
    return {low: sum([packed << (offset - low) * width for offset, packed in offsets.items()])}
