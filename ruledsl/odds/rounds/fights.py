"""Follows rounds until a goal is met.

A position is a state or a fork, with all the totals but one. That one rides in the weights, as in chains.py: each
position has a packed distribution of it. Weights are exact until they fill their width, and are then rounded down to
half of it.
"""

from collections import defaultdict
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from ruledsl.compiler.failures import Failed
from ruledsl.diagnostics import LimitError
from ruledsl.limits import Limits
from ruledsl.odds.chains import Fork
from ruledsl.odds.dice import CUT_OFF
from ruledsl.odds.packing import packable, unpack
from ruledsl.odds.rounds.absorption import chance_of_never, is_hopeless
from ruledsl.odds.rounds.outlooks import MET, Fate, Outlook, Totals, added
from ruledsl.odds.rounds.turns import State
from ruledsl.odds.work import OutOfWork, Weights
from ruledsl.values.types import Value

_LEFT = 4e-13  # Rounds are followed until less than this is left. Two sides of a duel leave less than 1e-12.
_WIDTH = 192
_HALF = _WIDTH // 2
_SLOT = (1 << _WIDTH) - 1
_PATIENCE = 200  # The fewest rounds after which a fight that gets nowhere is given up.
_LOOK_AHEAD = 16  # After each so many rounds, it asks whether the goal is too far for the work that is left.

Cause = tuple[Failed, str | None]


class Length(NamedTuple):
    """The `weights` of the number of rounds, out of a `total` that also counts the fights that never end.

    `never` has the chance of those by the refusal that stops them, or None if it is the goal that is out of reach.
    `lost` has the mean number of rounds that each refusal and its remedy take. `cut_off` is the chance of the fights
    that were not followed to their end.
    """

    weights: Weights
    total: int
    never: dict[Failed | None, Fraction]
    lost: dict[Cause, Fraction]
    cut_off: Fraction


class _Position:
    """`stays` masks the values of the riding total at which the fight is known to go on from here as it is.

    `leads` says what becomes of the others. `terms` are the ways on: a weight out of `total`, with the positions that
    it goes to and how far it shifts the packed weights.
    """

    __slots__ = ("leads", "lost", "state", "stays", "terms", "total", "totals")

    def __init__(self, state: Value, totals: Totals) -> None:
        self.state = state
        self.totals = totals
        self.stays = self.total = 0
        self.leads: dict[int, Fate | tuple[_Position, int]] = {}
        self.terms: dict[int, list[tuple[_Position, int]]] = {}
        self.lost: list[tuple[Cause, int]] = []


def length(outlook: Outlook) -> Length:
    return _Fight(outlook).follow()


def too_long(limits: Limits, limit: str, note: str) -> LimitError:
    error = limits.exceeded(limit)
    if limit == "passes":
        error.message = f"this takes more than {limits.passes:,} rounds"
    error.hint = f"try a nearer goal, or raise the limit named {limit}"
    error.notes = (note, *error.notes)
    return error


class _Fight:
    def __init__(self, outlook: Outlook) -> None:
        self.outlook = outlook
        self.course = outlook.course
        self.work = outlook.course.work
        self.riding, self.fall = self._choose_rider()
        self.low = 0  # The value of the riding total that the first packed weight is for.
        self.positions: dict[tuple[State, Totals], _Position] = {}
        self.whole = 1  # What the weights are out of.
        self.last_exact = 0  # What they were out of when they were first rounded.
        self.ended: list[tuple[dict[Fate, int], int]] = []  # For each round, with `whole` as it then was.
        self.lost: list[tuple[Cause, int, int]] = []
        self.costs: list[int] = []  # The work of each round.

    def _choose_rider(self) -> tuple[int | None, int]:
        """The place of the total with the most values that can be packed, and the most that it falls in a round."""
        outcomes = {outcome[1:] for state in self.outlook.states for outcome in self.course.turn(state).outcomes}
        columns = {place: {*adds} for place, adds in enumerate(zip(*outcomes, strict=True))}
        fit = [place for place, adds in columns.items() if self.course.nothing[place] is not False]
        fit = [place for place in fit if packable([0, *columns[place]])]
        riding = max(fit, key=lambda place: len(columns[place]), default=None)
        return riding, 0 if riding is None else -min(0, *columns[riding])

    def _position(self, state: State, totals: Totals) -> tuple[_Position, int]:
        """Also the riding total."""
        value, key = 0 if self.riding is None else totals[self.riding], (state, self._with_rider(totals, 0))
        if key not in self.positions:
            self.positions[key] = _Position(*key)
            self.work.make_room(len(self.positions))
        return self.positions[key], value

    def _with_rider(self, totals: Totals, value: int) -> Totals:
        return totals if self.riding is None else (*totals[: self.riding], value, *totals[self.riding + 1 :])

    def _prepare(self, position: _Position) -> None:
        turn = self.course.turn(position.state)
        weights = turn.outcomes
        self.work.spend(3 * len(weights))
        common = gcd(*weights.values(), *turn.refused.values())
        position.total = turn.total // common
        position.lost = [((refusal, turn.remedy), weight // common) for refusal, weight in turn.refused.items()]
        for outcome, weight in weights.items():
            target, value = self._position(outcome[0], added(position.totals, outcome[1:]))
            position.terms.setdefault(weight // common, []).append((target, (value + self.fall) * _WIDTH))

    def _past_forks(self, arrived: dict[_Position, int]) -> int:
        """Moves the weights that are at a fork on to its ends. Gives the work that this took, as `_step` counts it."""
        steps = 0
        for position in [each for each in arrived if type(each.state) is Fork]:
            if not position.terms:
                self.work.spend(3 * len(position.state.choices))
                for end, weight in position.state.ends():
                    position.terms.setdefault(weight, []).append((self._position(end, position.totals)[0], 0))
            packed = arrived.pop(position)
            for weight, targets in position.terms.items():
                product = packed * weight
                steps += (2 + (packed.bit_length() >> 11)) * (1 + len(targets))
                for target, _ in targets:
                    arrived[target] += product
        return steps

    def follow(self) -> Length:
        going = self._sorted_out({self._position(self.course.first, self.course.nothing)[0]: 1})
        met = [float(self.ended[0][0].get(MET, 0))]
        left = 1.0
        try:
            while going and left > _LEFT:
                if self._has_stalled(met):
                    return self._length(is_over=False, has_stalled=True)
                going = self._sorted_out(self._step(going))
                if len(met) == _PATIENCE and not met[-1] and is_hopeless(self.outlook):
                    self.ended[-1][0][Fate(False)] += sum(going.values()) % _SLOT
                    going = {}
                fates, whole = self.ended[-1]
                met.append(met[-1] + fates.get(MET, 0) / whole)
                left -= sum(fates.values()) / whole
                if left == 1 and len(met) % _LOOK_AHEAD == 0:
                    self._look_ahead()
        except OutOfWork as error:
            share = f"{left:.2%}" if left >= 0.0001 else "less than 0.01%"
            note = f"after {len(self.ended) - 1:,} rounds, {share} of fights are still going"
            raise too_long(self.work.limits, error.limit, note) from None
        return self._length(is_over=not going, has_stalled=False)

    def _has_stalled(self, met: list[float]) -> bool:
        """Some fights met the goal early on, and those that are left have only wandered further from it since."""
        if len(met) < _PATIENCE or not self.outlook.is_endless:
            return False
        if len(met) > self.work.limits.passes:
            raise OutOfWork("passes")
        return met[-1] == met[len(met) // 2] > 0

    def _look_ahead(self) -> None:
        """While no fight has ended, the totals only spread, so rounds get no cheaper."""
        affordable = len(self.costs) + self.work.steps // min(self.costs[-_LOOK_AHEAD:])
        if self.outlook.outlasts(affordable):
            raise too_long(self.work.limits, "odds_steps", f"every fight is still going after {affordable:,} rounds")

    def _step(self, going: dict[_Position, int]) -> dict[_Position, int]:
        for position in going:
            if not position.total:
                self._prepare(position)
        scale = min(lcm(*{position.total for position in going}), 1 << _HALF)
        self._make_room(going, scale)
        self.whole *= scale
        after: dict[_Position, int] = defaultdict(int)
        lost: dict[Cause, int] = defaultdict(int)
        steps = 0
        for position, packed in going.items():
            for cause, weight in position.lost:
                lost[cause] += packed * (weight * scale // position.total)
            cost = 2 + (packed.bit_length() >> 11)
            for weight, targets in position.terms.items():
                product = packed * (weight * scale // position.total)
                steps += cost * (1 + len(targets))
                for target, shift in targets:
                    after[target] += product << shift
        self.costs.append(10 + (steps + self._past_forks(after) >> 2))
        self.work.spend(self.costs[-1])
        # The remainder is the sum of the packed weights, as that by nine is the sum of a number's digits.
        self.lost += [(cause, packed % _SLOT, self.whole) for cause, packed in lost.items()]
        return {position: packed >> self.fall * _WIDTH for position, packed in after.items()} if self.fall else after

    def _make_room(self, going: dict[_Position, int], scale: int) -> None:
        """In each weight for multiplying by `scale`, and below them all for the riding total to fall."""
        if self.whole * scale >= _SLOT:
            self.last_exact = self.last_exact or self.whole
            drop = self.whole.bit_length() - _HALF + 1
            slots = max(going.values()).bit_length() // _WIDTH + 1
            mask = int.from_bytes((_SLOT >> drop).to_bytes(_WIDTH // 8, "little") * slots, "little")
            going.update({position: packed >> drop & mask for position, packed in going.items()})
            self.whole = (self.whole >> drop) + 1
        bottom = (1 << self.fall * _WIDTH) - 1
        if bottom and any(packed & bottom for packed in going.values()):
            self.low -= self.fall
            going.update({position: packed << self.fall * _WIDTH for position, packed in going.items()})
            for position in self.positions.values():
                position.stays <<= self.fall * _WIDTH

    def _sorted_out(self, arrived: dict[_Position, int]) -> dict[_Position, int]:
        """Takes out the fights that end, and merges the others where the goal cannot tell them apart."""
        going: dict[_Position, int] = defaultdict(int)
        fates: dict[Fate, int] = defaultdict(int)
        for position, packed in arrived.items():
            if staying := packed & position.stays:
                going[position] += staying
            if packed == staying:
                continue
            packed ^= staying
            skipped = 0 if packed & _SLOT else ((packed & -packed).bit_length() - 1) // _WIDTH
            weights = unpack(packed >> skipped * _WIDTH, self.low + skipped, _WIDTH)
            self.work.spend(3 + len(weights))
            for value, weight in weights.items():
                lead = position.leads.get(value) or self._lead(position, value)
                if isinstance(lead, Fate):
                    fates[lead] += weight
                else:
                    going[lead[0]] += weight << (lead[1] - self.low) * _WIDTH
        self.ended.append((fates, self.whole))
        return going

    def _lead(self, position: _Position, value: int) -> Fate | tuple[_Position, int]:
        self.work.spend(5)
        found = self.outlook.of(position.state, self._with_rider(position.totals, value))
        lead = found if isinstance(found, Fate) else self._position(position.state, found)
        if isinstance(lead, Fate) or (lead != (position, value) and lead[1] >= self.low):
            return position.leads.setdefault(value, lead)
        position.stays |= _SLOT << (value - self.low) * _WIDTH
        return position, value

    def _length(self, is_over: bool, has_stalled: bool) -> Length:
        """What was not followed counts as one round more, unless it has stalled."""
        total = self.last_exact or self.whole
        weights: Weights = {}
        stopped: dict[Failed | None, int] = defaultdict(int)
        for count, (fates, whole) in enumerate(self.ended):
            for fate, weight in fates.items():
                if not fate.met:
                    stopped[fate.refusal] += weight * total // whole
                elif share := weight * total // whole:
                    weights[count] = share
        lost: dict[Cause, int] = defaultdict(int)
        for cause, weight, whole in self.lost:
            lost[cause] += weight * total // whole
        left = total - sum(weights.values()) - sum(stopped.values())
        means = {cause: Fraction(weight, total) for cause, weight in lost.items()}
        cut_off = Fraction(left, total) + self.course.most_exploding * CUT_OFF * _mean_rounds(weights, total)
        if has_stalled or not weights:
            stopped[None if has_stalled else next(iter(stopped), None)] += left
        elif left:
            exact = chance_of_never(self.outlook) if stopped else None
            if exact is not None:
                weights = {count: weight * exact.denominator for count, weight in weights.items()}
                stopped = defaultdict(int, {each: weight * exact.denominator for each, weight in stopped.items()})
                stopped[max(stopped, key=stopped.__getitem__)] += exact.numerator * total - sum(stopped.values())
                total *= exact.denominator
            if left := total - sum(weights.values()) - sum(stopped.values()):
                last = max(weights) if is_over else len(self.ended)
                weights[last] = weights.get(last, 0) + left
        return Length(
            weights, total, {each: Fraction(weight, total) for each, weight in stopped.items()}, means, cut_off
        )


def _mean_rounds(weights: Weights, total: int) -> int:
    return 1 + sum(count * weight for count, weight in weights.items()) // total
