"""The distribution of what a fold gathers, given those of its passes. The compiled parts call this."""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, repeat

from ruledsl.compiler.failures import Failed
from ruledsl.odds.chains import ADDING, ANY_YES, Gathering, Ways, follow
from ruledsl.odds.folds import Gather, Gathered, Passes
from ruledsl.odds.parts import Part
from ruledsl.odds.ranks import Best, best_of, ends_of, suits_ends
from ruledsl.odds.totals import as_polynomials, totals_of
from ruledsl.odds.weights import add_all, add_in_order, can_fail, compound, mix, reduced, tally
from ruledsl.odds.work import Weights, Work
from ruledsl.values.types import Value

_FEW_PASSES = 24
_LISTS = {Gather.LIST, Gather.UNDEALT}


def sum_of_each(work: Work, loop: int, may_fail: bool, parts: Sequence[Weights]) -> Weights:
    if work.exploding:
        work.note_passes(loop, len(parts))
    return add_in_order(work, parts) if may_fail else add_all(work, parts)


def sum_of_alike(work: Work, loop: int, may_fail: bool, counts: Weights, part: Weights) -> Weights:
    if may_fail and (can_fail(counts) or can_fail(part)):
        each = [{n: 1} if type(n) is Failed else sum_of_each(work, loop, True, [part] * n) for n in counts]
        return mix(work, each, counts.values())
    if work.exploding:
        work.note_passes(loop, max(counts))
    return compound(work, counts, part)


class Gatherer:
    """For any fold. What it can `build` takes the work, some known values, an item and what is carried, to outcomes."""

    def __init__(self, passes: Passes, build: Callable[[], Part]) -> None:
        self._passes = passes
        self._build = build
        kinds = [each.kind for each in passes.gathered]
        self._tests = [place for place, kind in enumerate(kinds) if kind is Gather.ANY]
        self._bests = [place for place, kind in enumerate(kinds) if kind in (Gather.HIGHEST, Gather.LOWEST)]
        self._added = [place for place in range(len(kinds)) if place not in self._bests]
        self._undealt = [place for place, kind in enumerate(kinds) if kind is Gather.UNDEALT]
        self._has_short_cuts = not passes.carried and _LISTS.isdisjoint(kinds)

    def weights(
        self,
        work: Work,
        known: Sequence[Value],
        items: Sequence[Value],
        starts: tuple[Value, ...],
        keeps: Sequence[Value],
    ) -> Weights:
        """Items that make no difference are None."""
        one_pass, weights = self._build(), None
        if items and self._has_short_cuts:
            unlike, copies = (items[:1], len(items)) if items.count(None) == len(items) else (items, 1)
            if not self._bests and len(items) <= _FEW_PASSES:
                weights = self._totals(work, [one_pass(work, *known, item) for item in unlike] * copies)
            elif self._bests and (len(unlike) == 1 or [keeps[place] for place in self._bests] == [1]):
                weights = self._best(work, [reduced(one_pass(work, *known, item)) for item in unlike], copies, keeps)
        weights = weights or self._by_chain(work, partial(one_pass, work, *known), items, starts, keeps)
        if work.exploding:
            work.note_passes(self._passes.loop.bit, len(items))
        return weights

    def _totals(self, work: Work, each: Sequence[Weights]) -> Weights | None:
        totals = totals_of(work, each, len(self._passes.gathered))
        return self._with_tests(totals) if totals and self._tests else totals

    def _with_tests(self, totals: Weights) -> Weights:
        """Whether any pass says yes was gathered as the number that do."""
        if not self._passes.gathered[1:]:
            return tally(map(bool, totals), totals.values())
        columns: list[Iterable[Value]] = [*zip(*totals, strict=True)]
        for place in self._tests:
            columns[place] = map(bool, columns[place])
        return tally(zip(*columns, strict=True), totals.values())

    def _best(self, work: Work, each: Sequence[Weights], copies: int, keeps: Sequence[Value]) -> Weights | None:
        """For so many `copies` of each pass. None unless they all go on. What else they add rides in the weights."""
        gathered, packed = self._passes.gathered, None
        bests = [_best(gathered[place], keeps[place]) for place in self._bests]
        if self._added:
            _, *columns = zip(*chain(*each), strict=True)
            packed = as_polynomials([columns[place] for place in self._added], [*each] * copies)
            if not (packed and bests[0].keep):
                return None
        if not (dice := self._dice(each, packed.shifts if packed else repeat(0), bests[0].no_item)):
            return None
        if bests[1:] and not suits_ends(dice[0], copies, bests):
            return None
        kept = ends_of(work, dice[0], copies, bests) if bests[1:] else best_of(work, dice, copies, bests[0])
        if not packed:
            return kept
        work.spend(len(kept) * packed.digits.size >> 2)
        work.make_room(len(kept) * packed.digits.size >> 2)
        in_order = operator.itemgetter(*map((self._bests + self._added).index, range(len(gathered))))
        together = {
            in_order(results + totals): weight
            for results, polynomial in zip(kept if bests[1:] else zip(kept), kept.values(), strict=True)
            for totals, weight in packed.digits.unpacked(polynomial, packed.width)
        }
        return self._with_tests(together) if self._tests else together

    def _dice(self, each: Sequence[Weights], shifts: Iterator[int], no_item: float) -> list[Weights]:
        """The faces of each pass, with their weights shifted. Empty unless all the bests are of the same items."""
        dice, (place, *others) = [], self._bests
        for one_pass in each:
            if others and any(outcome[other + 1] != outcome[place + 1] for outcome in one_pass for other in others):
                return []
            die: Weights = {}
            for (outcome, weight), shift in zip(one_pass.items(), shifts, strict=False):
                if outcome[0] != () or type(items := outcome[place + 1]) is not tuple:
                    return []
                face = items[0] if items else no_item
                die[face] = die[face] + (weight << shift) if face in die else weight << shift
            dice.append(die)
        return dice

    def _by_chain(
        self, work: Work, one_pass: Part, items: Sequence[Value], starts: tuple[Value, ...], keeps: Sequence[Value]
    ) -> Weights:
        @cache
        def ways_out(item: Value, carried: tuple[Value, ...]) -> Ways:
            weights = one_pass(item, *carried)
            for place in self._undealt:
                weights = {outcome: weight for outcome, weight in weights.items() if outcome[place + 1] is not None}
            return Ways(weights)

        gatherings = [*map(_gathering, self._passes.gathered, keeps)]
        # From the highest face down, dice of different sizes become alike, and there are fewer states.
        items = items[::-1] if self._passes.any_order and starts else items
        ends = follow(work, items, ways_out, starts, gatherings)
        return tally(map(self._finished, ends), ends.values())

    def _finished(self, end: tuple[Value, ...]) -> Value:
        gathered = self._passes.gathered
        if len(end) == 2 and not gathered[0].summed:
            return end[1]
        pairs = zip(gathered, end[1:], strict=True)
        results = [sum(value) if each.summed and type(value) is tuple else value for each, value in pairs]
        return tuple(results) if results[1:] else results[0]


def _best(gathered: Gathered, keep: Value) -> Best:
    """A number to `keep` that cannot be a count is an error wherever the list is read."""
    return Best(gathered.kind is Gather.HIGHEST, 0 if type(keep) is Failed else max(0, int(keep)), gathered.summed)


def _gathering(gathered: Gathered, keep: Value) -> Gathering:
    if gathered.kind is Gather.SUM or gathered.kind is Gather.ANY:
        return ADDING if gathered.kind is Gather.SUM else ANY_YES
    if gathered.kind in _LISTS:
        return Gathering((), operator.add)
    highest, count, _ = _best(gathered, keep)
    return Gathering((), lambda kept, more: tuple(sorted(kept + more, reverse=highest)[:count]))
