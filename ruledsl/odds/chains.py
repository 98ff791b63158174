"""Follows passes or rounds that depend on the one before, and merges the possibilities that have come to agree.

A state is what the next pass needs, with what has been gathered so far. One sum is not part of the state: each weight
is a packed distribution of that sum, so it "rides" in the weights and does not multiply the states.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from math import lcm, prod
from typing import NamedTuple

from ruledsl.compiler.failures import Failed
from ruledsl.odds.packing import product_steps, unpack, width_for
from ruledsl.odds.spreads import Spread, count_in_units, make_whole
from ruledsl.odds.weights import compound, mix
from ruledsl.odds.work import Weights, Work
from ruledsl.values.numbers import divide
from ruledsl.values.types import Value


class Ways(NamedTuple):
    """The ways out of a state: the `weights` of (what is carried on, *what the pass adds).

    What is carried on is a tuple or a `Fork`, and anything else ends the passes. With `ends`, the weights only give its
    place among those, so that states with the same dice can share their weights. Those need a `total`.
    """

    weights: Weights
    ends: Sequence[Value] | None = None
    total: int = 0


class Fork(NamedTuple):
    """What is carried on, with one value still to be chosen. The weight of each choice multiplies that of the fork.

    When two sides each lose one of 12 amounts, there are 144 ways out of a state, but only 12 to a fork and 12 from it.
    """

    before: tuple[Value, ...]
    choices: tuple[tuple[Value, int], ...]
    behind: tuple[Value, ...]

    def ends(self) -> list[tuple[tuple[Value, ...], int]]:
        return [((*self.before, value, *self.behind), weight) for value, weight in self.choices]


class Gathering(NamedTuple):
    start: Value
    step: Callable[[Value, Value], Value]


ADDING = Gathering(0, operator.add)
ANY_YES = Gathering(False, operator.or_)
_NUMBERS = {int, bool, Fraction}
_LONG = 1 << 3000  # Packed weights from this size up are paid for by their length.

WaysOut = Callable[[Value, tuple[Value, ...]], Ways]  # For an item, and what is carried into its pass.
# Packed weights of the riding sum. The key is the lowest sum in them times the number of states, plus a state's number.
_Sums = dict[int, int]


class _CannotRide(Exception):
    """Something that was to be added has failed, and so has no place among the sums."""


def follow(
    work: Work,
    items: Iterable[Value],
    ways_out: WaysOut,
    start: tuple[Value, ...],
    gatherings: Sequence[Gathering],
    kept: Callable[[Value], Value] = lambda _: None,
) -> Weights:
    """The weights of (what is `kept` of the last values carried, *what was gathered)."""
    riding = max((place for place, each in enumerate(gatherings) if each is ADDING), default=None)
    try:
        return Chain(work, items, ways_out, start, gatherings, riding).last(kept)
    except _CannotRide:
        return Chain(work, items, ways_out, start, gatherings).last(kept)


class _Numbers(dict[tuple[Value, Value], int]):
    """Numbers the `states`. Each is what is carried (None once stopped), and what is gathered."""

    def __init__(self) -> None:
        self.states: list[tuple[Value, Value]] = []

    def __missing__(self, state: tuple[Value, Value]) -> int:
        self[state] = number = len(self.states)
        self.states.append(state)
        return number


class _Row:
    """A spread, with the number of the state that each of its parts leads to."""

    __slots__ = ("spread", "targets", "terms", "ways")

    def __init__(self, spread: Spread, targets: list[int], ways: Ways | None = None) -> None:
        self.ways = ways  # It holds on to them, so that their identities stay theirs.
        self.spread = spread
        self.targets = targets
        self.terms: list[tuple[int, int]] = []  # What is added to a sum's offset, as in a key, and a factor.


_Layer = dict[int, _Row]  # By a state's number.


class Chain:
    """Every state that can come up in each pass. `riding` is the place of the gathering that rides in the weights."""

    def __init__(
        self,
        work: Work,
        items: Iterable[Value],
        ways_out: WaysOut,
        start: tuple[Value, ...],
        gatherings: Sequence[Gathering] = (),
        riding: int | None = None,
    ) -> None:
        self._work = work
        self._ways_out = ways_out
        self._riding = riding
        self._in_state = [(place + 1, each) for place, each in enumerate(gatherings) if place != riding]
        self._numbers = _Numbers()
        self._states = self._numbers.states
        self._still = Spread([{0: 1}], 1)
        self._forks: dict[tuple[int, ...], Spread] = {}  # By the weights of the choices.
        self._spreads: dict[object, tuple[Spread, list[tuple[Value, Value]]]] = {}
        self._rows: dict[object, _Row] = {}
        self._passes = [*self._explore(items, self._numbers[start, tuple(each.start for _, each in self._in_state)])]
        self._in_use = dict.fromkeys([row.spread for row in self._rows.values()])

    # ---- Which states can come up, and the ways between them ----

    def _explore(self, items: Iterable[Value], first: int) -> Iterator[list[_Layer]]:
        """The layers of each pass: one for its states, and one more if they lead to forks."""
        reached, before, last_item = {first}, None, object()
        rows: _Layer = {}
        layers: list[_Layer] = []
        for item in items:
            if item is not last_item:
                rows, before, last_item = {}, None, item
            if reached != before:  # Otherwise this pass is just like the last.
                if all(self._states[number][0] is None for number in reached):
                    return
                before, layers = reached, []
                while not layers or any(type(self._states[number][0]) is Fork for number in reached):
                    layers.append(self._layer(reached, item, rows, at_forks=bool(layers)))
                    reached = set().union(*[row.targets for row in layers[-1].values()])
            self._work.spend(sum(map(len, layers)))
            yield layers

    def _layer(self, numbers: set[int], item: Value, known: _Layer, at_forks: bool) -> _Layer:
        layer = {}
        for number in numbers:
            carried, gathered = self._states[number]
            if carried is None or (at_forks and type(carried) is not Fork):
                layer[number] = self._staying(number)
            elif number in known:
                layer[number] = known[number]
            elif at_forks:
                layer[number] = known[number] = self._forking(carried, gathered)
            else:
                layer[number] = known[number] = self._row(self._ways_out(item, carried), gathered)
        self._work.make_room(len(self._states))
        return layer

    def _staying(self, number: int) -> _Row:
        return self._rows.get(number) or self._rows.setdefault(number, _Row(self._still, [number]))

    def _forking(self, fork: Fork, gathered: Value) -> _Row:
        shares = tuple([weight for _, weight in fork.choices])
        if shares not in self._forks:
            self._forks[shares] = Spread([{0: weight} for weight in shares], 1)
        self._work.spend(3 + len(shares))
        row = _Row(self._forks[shares], [self._numbers[end, gathered] for end, _ in fork.ends()])
        return self._rows.setdefault((fork, gathered), row)

    def _row(self, ways: Ways, gathered: tuple[Value, ...]) -> _Row:
        weights, ends, _ = ways
        key = id(weights), gathered
        if found := self._rows.get((id(ends), key)):
            return found
        spread, states = self._spreads.get(key) or self._spreads.setdefault(key, self._spread(ways, gathered))
        numbers = self._numbers
        targets = [numbers[each] for each in states] if ends is None else [numbers[ends[n], now] for n, now in states]
        self._work.spend(2 + (len(targets) >> 1))
        self._work.make_room(len(self._states))
        if len({*targets}) < len(targets):
            places = {target: place for place, target in enumerate(dict.fromkeys(targets))}
            spread, targets = spread.merged(self._work, tuple(map(places.__getitem__, targets))), [*places]
        return self._rows.setdefault((id(ends), key), _Row(spread, targets, ways))

    def _spread(self, ways: Ways, gathered: tuple[Value, ...]) -> tuple[Spread, list[tuple[Value, Value]]]:
        """Also the state that each part leads to, which has a place among the `ends` if there are any."""
        self._work.spend(3 + len(ways.weights) * (1 + len(gathered)))
        parts: dict[tuple[Value, Value], Weights] = defaultdict(dict)
        steps = [(so_far, place, each.step) for so_far, (place, each) in zip(gathered, self._in_state, strict=True)]
        riding, is_plain = 0 if self._riding is None else self._riding + 1, ways.ends is None
        for outcome, weight in ways.weights.items():
            after, added = outcome[0], outcome[riding] if riding else 0
            if type(added) not in _NUMBERS:
                raise _CannotRide
            if steps:
                gathered = tuple([_stepped(step, so_far, outcome[place]) for so_far, place, step in steps])
            part = parts[None if is_plain and type(after) is not tuple else after, gathered]
            part[added] = part[added] + weight if added in part else weight
        return Spread([*parts.values()], ways.total or sum(ways.weights.values())), [*parts]

    # ---- Their weights ----

    def last(self, kept: Callable[[Value], Value]) -> Weights:
        """As for `follow`."""
        spreads, size = self._in_use, len(self._states)
        unit = count_in_units(spreads) if len(self._passes) > 2 and self._riding is not None else None
        denominator = make_whole(spreads)
        scales, width = self._prepare()
        sums = {0: 1}
        for layers, scale in zip(self._passes, scales, strict=True):
            sums = self._after(sums, layers, scale, width)
        merged: dict[tuple[Value, ...], _Sums] = defaultdict(lambda: defaultdict(int))
        for key, packed in sums.items():
            carried, gathered = self._states[key % size]
            merged[kept(carried), *gathered][key // size] += packed
        if self._riding is None:
            return {key: offsets[0] for key, offsets in merged.items()}
        parts, shares, place = [], [], self._riding + 1
        for end, offsets in merged.items():
            totals: Weights = defaultdict(int)
            for offset, packed in _compacted(offsets, 1, width).items():
                self._work.spend(2 + packed.bit_length() // width)
                for total, weight in unpack(packed, offset, width).items():
                    totals[total if denominator == 1 else divide(total, denominator)] += weight
            shares.append(sum(totals.values()))
            totals = compound(self._work, totals, unit) if unit else totals
            before, behind = end[:place], end[place:]
            parts.append({(*before, total, *behind): weight for total, weight in totals.items()})
        return mix(self._work, parts, shares)

    def visits(self) -> tuple[Weights, int]:
        """With nothing gathered: the mean number of passes that start with each thing carried, out of a total."""
        scales, width = self._prepare()
        sums, visits = {0: 1}, Weights()
        for layers, scale in zip(self._passes, scales, strict=True):
            visits = {number: (visits.get(number, 0) + sums.get(number, 0)) * scale for number in visits | sums}
            self._work.spend(len(visits) * (1 + (visits[0].bit_length() >> 11)) >> 2)
            sums = self._after(sums, layers, scale, width)
        return {self._states[number][0]: weight for number, weight in visits.items()}, prod(scales)

    def _prepare(self) -> tuple[list[int], int]:
        """Gives the rows their terms. Returns what each pass's weights are out of, and the width of a packed one."""
        for spread in self._in_use:
            spread.reduce()
        scales = [lcm(*{row.spread.total for row in layers[0].values()}) for layers in self._passes]
        self._work.make_room(sum(map(int.bit_length, scales)) >> 6)
        width, size = width_for(prod(scales)), len(self._states)
        for spread in self._in_use:
            spread.pack(width)
        for row in self._rows.values():
            row.terms = [(offset * size + row.targets[place], factor) for place, offset, factor in row.spread.terms]
        return scales, width

    def _after(self, sums: _Sums, layers: Sequence[_Layer], scale: int, width: int) -> _Sums:
        size = len(self._states)
        for layer in layers:
            sums, scale = self._step(sums, layer, scale), 1
        if self._riding is not None:
            sums = _compacted(sums, size, width)
        self._work.make_room(len(sums) + (sum(map(int.bit_length, sums.values())) >> 12))
        return sums

    def _step(self, sums: _Sums, layer: _Layer, scale: int) -> _Sums:
        after: _Sums = defaultdict(int)
        work, size = self._work, len(self._states)
        work.spend(len(sums) + (sum([len(layer[key % size].terms) for key in sums]) >> 2))
        for key, packed in sums.items():
            row = layer[number := key % size]
            key -= number
            if packed >= _LONG:
                bits = packed.bit_length()
                work.spend(len(row.terms) * (product_steps(bits, row.spread.longest) + (bits >> 13)))
            if row.spread.total != scale:
                packed *= scale // row.spread.total
            for move, factor in row.terms:
                after[key + move] += packed * factor
        return after


def _stepped(step: Callable[[Value, Value], Value], so_far: Value, more: Value) -> Value:
    """The first failure is the one that counts."""
    return so_far if type(so_far) is Failed else more if type(more) is Failed else step(so_far, more)


def _compacted(sums: _Sums, size: int, width: int) -> _Sums:
    """Each of so many states has its sums under the lowest offset, unless that would be mostly zeros."""
    compact: _Sums = {}
    lowest: dict[int, int] = {}
    for key in sorted(sums):
        low = lowest.setdefault(key % size, key)
        if low != key and (shift := (key - low) // size * width) <= compact[low].bit_length() + 32 * width:
            compact[low] += sums[key] << shift
        else:
            compact[key], lowest[key % size] = sums[key], key
    return compact
