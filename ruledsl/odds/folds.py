"""What a fold gathers, and the distribution of that, given those of its passes."""

import operator
from collections.abc import Callable, Sequence
from enum import IntEnum, auto
from functools import cache
from itertools import chain, islice, repeat
from typing import NamedTuple

from ruledsl.compiler.failures import Failed
from ruledsl.compiler.nodes import Fold, Loop, Node, Slot
from ruledsl.odds.chains import ADDING, ANY_YES, Gathering, Ways, follow
from ruledsl.odds.ranks import Best, best_of
from ruledsl.odds.totals import as_polynomials, totals_of
from ruledsl.odds.weights import add_all, add_in_order, can_fail, compound, mix, reduced, tally
from ruledsl.odds.work import Weights, Work
from ruledsl.values.types import Value


class Gather(IntEnum):
    """For all but the first two, each pass gives a list of one item, or of none."""

    SUM = auto()
    ANY = auto()
    LIST = auto()
    HIGHEST = auto()
    LOWEST = auto()


_ADDED, _BEST = {Gather.SUM, Gather.ANY}, {Gather.HIGHEST, Gather.LOWEST}
_FEW_PASSES = 24
_KIND = operator.attrgetter("kind")


class Gathered(NamedTuple):
    """The best few can be `summed`."""

    kind: Gather
    summed: bool = False

    @property
    def nothing(self) -> Value:
        """What a pass gives that adds nothing."""
        return 0 if self.kind is Gather.SUM else False if self.kind is Gather.ANY else ()

    def gathering(self, keep: Value) -> Gathering:
        if self.kind is Gather.SUM or self.kind is Gather.ANY:
            return ADDING if self.kind is Gather.SUM else ANY_YES
        if self.kind is Gather.LIST:
            return Gathering((), operator.add)
        highest, count = self.kind is Gather.HIGHEST, _count(keep)
        return Gathering((), lambda kept, more: tuple(sorted(kept + more, reverse=highest)[:count]))


def _count(keep: Value) -> int:
    """One that cannot be a count is an error wherever the list is read."""
    return 0 if type(keep) is Failed else max(0, int(keep))


class Passes(NamedTuple):
    """The `details` of a fold. Its passes can be taken in `any_order` if that makes no difference to it."""

    loop: Loop
    item: Slot
    carried: tuple[Slot, ...]
    gathered: tuple[Gathered, ...]
    any_order: bool

    @property
    def only_adds(self) -> bool:
        return _ADDED.issuperset(map(_KIND, self.gathered))

    @property
    def only_best(self) -> int | None:
        """The place of the best few among what is gathered, if all the rest only adds."""
        others = [place for place, each in enumerate(self.gathered) if each.kind not in _ADDED]
        return others[0] if len(others) == 1 and self.gathered[others[0]].kind in _BEST else None

    @property
    def is_one_sum(self) -> bool:
        return [each.kind for each in self.gathered] == [Gather.SUM]

    @property
    def is_plain_sum(self) -> bool:
        return self.is_one_sum and not self.carried


class FoldParts(NamedTuple):
    """The arguments of a fold by name. Each pass gives one of the `values` to each thing that is gathered."""

    items: Node
    stop: Node
    starts: Sequence[Node]
    next_values: Sequence[Node]
    values: Sequence[Node]
    keeps: Sequence[Node]

    @property
    def args(self) -> list[Node]:
        return [self.items, self.stop, *self.starts, *self.next_values, *self.values, *self.keeps]


def opened(fold: Fold) -> tuple[Passes, FoldParts]:
    passes: Passes = fold.details
    carried, gathered = len(passes.carried), len(passes.gathered)
    items, stop, *rest = fold.args
    values = rest[2 * carried :]
    return passes, FoldParts(
        items, stop, rest[:carried], rest[carried : 2 * carried], values[:gathered], values[gathered:]
    )


# ---- What the compiled parts call ----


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


def gather(
    work: Work,
    passes: Passes,
    build: Callable[[], Callable[..., Weights]],
    known: Sequence[Value],
    items: Sequence[Value],
    starts: tuple[Value, ...],
    keeps: Sequence[Value],
) -> Weights:
    """Any fold. What it can `build` takes the work, the `known` values, an item and what is carried, to outcomes."""
    one_pass, weights = build(), None
    if items and not starts:
        unlike, copies = (items[:1], len(items)) if items.count(None) == len(items) else (items, 1)
        if passes.only_adds and len(items) <= _FEW_PASSES:
            weights = _added(work, passes, [one_pass(work, *known, item) for item in unlike] * copies)
        elif (place := passes.only_best) is not None and (len(unlike) == 1 or keeps[place] == 1):
            weights = _best(
                work, passes, place, [one_pass(work, *known, item) for item in unlike], copies, keeps[place]
            )
    if weights is None:
        gatherings = [each.gathering(keep) for each, keep in zip(passes.gathered, keeps, strict=True)]
        # From the highest face down, dice of different sizes become alike, and there are fewer states.
        items = items[::-1] if passes.any_order and starts else items
        ways_out = cache(lambda item, now: Ways(one_pass(work, *known, item, *now)))
        ends = follow(work, items, ways_out, starts, gatherings)
        weights = tally([_finished(passes, end) for end in ends], ends.values())
    if work.exploding:
        work.note_passes(passes.loop.bit, len(items))
    return weights


def _added(work: Work, passes: Passes, each: Sequence[Weights]) -> Weights | None:
    totals = totals_of(work, each, len(passes.gathered))
    return totals and _with_tests(passes, totals)


def _with_tests(passes: Passes, totals: Weights) -> Weights:
    """Whether any pass says yes was gathered as the number that do."""
    if Gather.ANY not in map(_KIND, passes.gathered):
        return totals
    if not passes.gathered[1:]:
        return tally(map(bool, totals), totals.values())
    columns = zip(map(_KIND, passes.gathered), zip(*totals, strict=True), strict=True)
    flagged = [map(bool, column) if kind is Gather.ANY else column for kind, column in columns]
    return tally(zip(*flagged, strict=True), totals.values())


def _best(work: Work, passes: Passes, place: int, each: Sequence[Weights], copies: int, keep: Value) -> Weights | None:
    """For so many `copies` of each pass. None unless they all go on. What else they add rides in the faces' weights."""
    gathered, each = passes.gathered[place], [*map(reduced, each)]
    best = Best(gathered.kind is Gather.HIGHEST, _count(keep), gathered.summed)
    going_on, *added = zip(*chain(*each), strict=True)
    faces = added.pop(place)
    if {*going_on} != {()} or {*map(type, faces)} != {tuple}:
        return None
    packed = as_polynomials(added, each * copies) if added and best.keep else None
    if added and not packed:
        return None
    in_turn, shifts = iter(faces), packed.shifts if packed else repeat(0)
    dice = [tally(islice(in_turn, len(own)), map(operator.lshift, own.values(), shifts)) for own in each]
    kept = best_of(work, dice, copies, best)
    if not packed:
        return kept
    work.spend(len(kept) * packed.digits.size >> 2)
    work.make_room(len(kept) * packed.digits.size >> 2)
    together = {
        (*totals[:place], value, *totals[place:]): weight
        for value, polynomial in kept.items()
        for totals, weight in packed.digits.unpacked(polynomial, packed.width)
    }
    return _with_tests(passes, together)


def _finished(passes: Passes, end: tuple[Value, ...]) -> Value:
    if len(end) == 2 and not passes.gathered[0].summed:
        return end[1]
    pairs = zip(passes.gathered, end[1:], strict=True)
    results = [sum(value) if each.summed and type(value) is tuple else value for each, value in pairs]
    return tuple(results) if results[1:] else results[0]
