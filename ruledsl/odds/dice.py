"""The distributions of dice: of one roll, of the best few of a pool, and of how many of a pool show a face."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import accumulate
from math import comb
from operator import sub

from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.odds.packing import packable, unpack, width_for
from ruledsl.odds.weights import add_all, add_copies, reduced, tally
from ruledsl.odds.work import Weights, Work
from ruledsl.recent import Recent
from ruledsl.values.dice import Dice, Group
from ruledsl.values.types import Value

# An exploding die is followed until the chance of going on is below this. With at most 1,000 of them in a result,
# less than 1e-12 is cut off in all. That remainder is counted as the lowest total that it could still reach.
CUT_OFF = Fraction(1, 10**15 + 1)


def _die_weights(group: Group) -> Weights:
    faces = range(group.lowest, group.highest + 1)
    if not group.explodes:
        return {face * group.sign: 1 for face in faces}
    depth = next(depth for depth in range(1, 64) if group.sides**depth >= CUT_OFF.denominator)
    totals = [turn * group.highest + face for turn in range(depth) for face in faces[:-1]]
    shares = [group.sides ** (depth - 1 - turn) for turn in range(depth) for _ in faces[:-1]]
    return tally([total * group.sign for total in (*totals, depth * group.highest + group.lowest)], [*shares, 1])


def _totals(work: Work, dice: Dice) -> tuple[Weights, int]:
    """The weights, and how many of the dice explode."""
    work.spend(sum(group.sides * (20 if group.explodes else 1) for group in dice.groups))
    parts = [add_copies(work, _die_weights(group), group.number) for group in dice.groups]
    return add_all(work, [*parts, {dice.bonus: 1}]), sum(group.number for group in dice.groups if group.explodes)


def _everyday_totals(dice: Dice) -> tuple[Weights, int] | None:
    """Small dice are a fixed table, which costs no steps."""
    if sum(group.number * group.sides * (4 if group.explodes else 1) for group in dice.groups) > 200:
        return None
    return _totals(Work(DEFAULT_LIMITS, DEFAULT_LIMITS.odds_steps), dice)


EVERYDAY = Recent(_everyday_totals)


def roll_weights(work: Work, throw: tuple[int, int], dice: Dice) -> Weights:
    """`throw` is the bit and the loops of the roll."""
    weights, exploding = EVERYDAY[dice] or work.once(dice, partial(_totals, work, dice))
    if exploding:
        work.note_exploding(throw, exploding)
    return weights


# ---- The best few of some dice that are all alike ----


def _placings(die: Weights, count: int, keep: int, highest: bool) -> Iterator[tuple[Value, int, int, int]]:
    """From the best face down: a face, how many better dice are kept, how many more show it, and in how many ways."""
    worse = sum(die.values())
    for face in sorted(die, reverse=highest):
        weight = die[face]
        worse -= weight
        for placed in reversed(range(keep)):
            left, wanted = count - placed, keep - placed
            enough = (weight + worse) ** left - worse**left
            for showing in range(1, wanted):
                ways = comb(left, showing) * weight**showing
                enough -= ways * worse ** (left - showing)
                yield face, placed, showing, ways
            yield face, placed, wanted, enough


def best_of_alike(work: Work, die: Weights, count: int, keep: int, highest: bool, summed: bool) -> Weights:
    """The `keep` best of `count` dice, as lists or as their sums. It goes face by face, and not through every order."""
    keep, bits = min(keep, count), sum(die.values()).bit_length() * count
    work.spend(len(die) * keep**2 * (2 + (bits >> 8)))
    if keep == 1:
        faces = sorted(die, reverse=not highest)
        no_better = [ways**count for ways in accumulate(map(die.__getitem__, faces), initial=0)]
        return dict(zip(faces if summed else zip(faces), map(sub, no_better[1:], no_better), strict=True))
    if summed and keep and packable(die):
        return _sum_of_best(work, die, count, keep, highest)
    size = comb(len(die) + keep, keep)
    work.make_room(size)
    work.spend(size * (1 + (keep >> 3)))
    lists: list[Weights] = [{(): 1}, *({} for _ in range(keep))]
    for face, placed, showing, ways in _placings(die, count, keep, highest):
        more = (face,) * showing
        lists[placed + showing] |= {kept + more: weight * ways for kept, weight in lists[placed].items()}
    return tally(map(sum, lists[keep]), lists[keep].values()) if summed else lists[keep]


def _sum_of_best(work: Work, die: Weights, count: int, keep: int, highest: bool) -> Weights:
    """For each number of dice that are kept so far, it packs by how much in all they are better than the last face."""
    width, last = width_for(sum(die.values()) ** count), max(die) if highest else min(die)
    work.spend(len(die) * keep**3 * (max(die) - min(die)) * width // 40_000)
    sums = [1] + [0] * keep
    for face, placed, showing, ways in _placings(die, count, keep, highest):
        if face != last:
            sums, last = [packed << kept * abs(face - last) * width for kept, packed in enumerate(sums)], face
        sums[placed + showing] += sums[placed] * ways
    if highest:
        return unpack(sums[keep], last * keep, width)
    return {last * keep - better: weight for better, weight in unpack(sums[keep], 0, width).items()}


def coarsened(value: Value, *marks: Value) -> Value:
    """A stand-in that compares with each of the marks as the value does. Stand-ins keep the order of their values."""
    if value in marks:
        return value
    below = [mark for mark in marks if mark < value]
    return min(value, max(below) + 1) if below else max(value, min(marks) - 1)


# ---- Counting a pool face by face ----

# The dice that have not shown any face counted so far: each kind, as its other faces' weights, with how many there are.
Undealt = frozenset[tuple[frozenset[tuple[Value, int]], int]]


def undealt(work: Work, throw: tuple[int, int], counts: Sequence[int], dice: Sequence[Dice]) -> Undealt:
    kinds = [frozenset(roll_weights(work, throw, each).items()) for each in dice]
    if throw in work.exploding:
        work.note_exploding(throw, work.exploding[throw] * sum(counts))
    return frozenset(tally(kinds, counts).items())


def deal(work: Work, left: Undealt, face: Value) -> Weights:
    """How many of the dice show a face, together with those that are then left."""
    return work.once((deal, left, face), partial(_deal, work, left, face))


def _deal(work: Work, left: Undealt, face: Value) -> Weights:
    hands: Weights = {(0, ()): 1}
    for kind, count in left:
        others = dict(kind)
        yes, no = others.pop(face, 0), sum(others.values())
        rest = frozenset(reduced(others).items())
        odds = [(some, comb(count, some) * yes**some * no ** (count - some)) for some in range(count + 1)]
        hands = {
            (showing + some, (*kept, (rest, count - some))): weight * ways
            for (showing, kept), weight in hands.items()
            for some, ways in odds
            if ways
        }
        work.hold(hands)
    work.spend(sum(len(kind) + count * (1 + (count >> 6)) for kind, count in left) + 4 * len(hands))
    return tally([(showing, _gathered(kept)) for showing, kept in hands], hands.values())


def _gathered(kinds: Sequence[tuple[Value, int]]) -> Undealt:
    """Dice whose remaining faces are the same are of one kind, as a d8 and a d6 are once 8 and 7 are counted."""
    counts = tally([kind for kind, _ in kinds], [count for _, count in kinds])
    return frozenset((kind, count) for kind, count in counts.items() if count)
