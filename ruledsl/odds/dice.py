"""The distributions of dice: of one roll, and of how many of a pool show a face."""

from collections.abc import Sequence
from fractions import Fraction
from math import comb

from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.odds.parts import remembering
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


def _totals(work: Work, dice: Dice) -> Weights:
    work.spend(sum(group.sides * (20 if group.explodes else 1) for group in dice.groups))
    parts = [add_copies(work, _die_weights(group), group.number) for group in dice.groups]
    return add_all(work, [*parts, {dice.bonus: 1}])


def _exploding(dice: Dice) -> int:
    return sum(group.number for group in dice.groups if group.explodes)


def _everyday_totals(dice: Dice) -> tuple[Weights, int] | None:
    """Small dice are a fixed table, which costs no steps. It also says how many of them explode."""
    if sum(group.number * group.sides * (4 if group.explodes else 1) for group in dice.groups) > 200:
        return None
    return _totals(Work(DEFAULT_LIMITS, DEFAULT_LIMITS.odds_steps), dice), _exploding(dice)


EVERYDAY = Recent(_everyday_totals)
_large_totals = remembering(lambda: _totals, _totals)


def roll_weights(work: Work, throw: tuple[int, int], dice: Dice) -> Weights:
    """`throw` is the bit and the loops of the roll."""
    weights, exploding = EVERYDAY[dice] or (_large_totals(work, dice), _exploding(dice))
    if exploding:
        work.note_exploding(throw, exploding)
    return weights


# ---- Counting a pool face by face ----

# The dice that have not shown any face counted so far: each kind, as its other faces' weights, with how many there are.
Undealt = frozenset[tuple[frozenset[tuple[Value, int]], int]]


def undealt(work: Work, throw: tuple[int, int], counts: Sequence[int], dice: Sequence[Dice]) -> Undealt:
    kinds = [frozenset(roll_weights(work, throw, each).items()) for each in dice]
    if throw in work.exploding:
        work.note_exploding(throw, work.exploding[throw] * sum(counts))
    return frozenset(tally(kinds, counts).items())


def _deal(work: Work, left: Undealt, face: Value) -> Weights:
    """How many of the dice show a face, together with those that are then left."""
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


deal = remembering(lambda: _deal, _deal)


def _gathered(kinds: Sequence[tuple[Value, int]]) -> Undealt:
    """Dice whose remaining faces are the same are of one kind, as a d8 and a d6 are once 8 and 7 are counted."""
    counts = tally([kind for kind, _ in kinds], [count for _, count in kinds])
    return frozenset((kind, count) for kind, count in counts.items() if count)
