"""The source of dice for exact odds: a roll gives an unknown."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache

from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.odds.graph import Column, Die, Draw, Place, Unknown, UnknownList, Value, Weights, Work, apply
from ruledsl.odds.lists import counting, raised
from ruledsl.odds.pools import Pool, PoolList
from ruledsl.odds.solve import distribution
from ruledsl.odds.weights import add_copies, add_independent, as_part, reduced, tally
from ruledsl.values.dice import Dice, Group

# An exploding die is followed until the chance of going on is below this. With at most 1,000 of them in a result,
# less than 1e-12 is cut off in all. That remainder is counted as the lowest total that it could still reach.
CUT_OFF = Fraction(1, 10**15 + 1)


def die_weights(group: Group) -> Weights:
    faces = range(group.lowest, group.highest + 1)
    if not group.explodes:
        return {face * group.sign: 1 for face in faces}
    depth = next(depth for depth in range(1, 64) if group.sides**depth >= CUT_OFF.denominator)
    totals = [turn * group.highest + face for turn in range(depth) for face in faces[:-1]]
    shares = [group.sides ** (depth - 1 - turn) for turn in range(depth) for _ in faces[:-1]]
    return tally([total * group.sign for total in (*totals, depth * group.highest + group.lowest)], [*shares, 1])


def _dice_weights(dice: Dice, work: Work) -> Weights:
    work.spend(sum(group.sides * (20 if group.explodes else 1) for group in dice.groups))
    parts = [add_copies(die_weights(group), group.number, work) for group in dice.groups]
    weights = add_independent([*map(as_part, parts)], work) if len(parts) > 1 else parts[0] if parts else {0: 1}
    return {value + dice.bonus: weight for value, weight in weights.items()} if dice.bonus else weights


@lru_cache(256)
def _everyday_weights(dice: Dice) -> Weights | None:
    if sum(group.number * group.sides * (4 if group.explodes else 1) for group in dice.groups) > 200:
        return None
    return _dice_weights(dice, Work(DEFAULT_LIMITS))


def roll(work: Work, dice: Value, place: Place) -> Value:
    if isinstance(dice, Unknown):
        return draw(work, lambda known: outcomes_of(work, roll(work, known, place)), dice, place)
    value = work.column(_everyday_weights(dice) or _dice_weights(dice, work), place)
    _note_exploding(work, value, dice, 1)
    return value


def _note_exploding(work: Work, rolled: Unknown | Pool, dice: Dice, times: int) -> None:
    for group in dice.groups:
        if group.explodes and group.number:
            work.exploding[rolled.mask] = work.exploding.get(rolled.mask, 0) + group.number * times


def rolls(work: Work, count_to: Callable[..., tuple[int, ...]], count: Value, dice: Value, place: Place) -> Value:
    """`count_to(count, dice)` checks the count, and gives that many numbers."""
    if isinstance(count, Unknown) or isinstance(dice, Unknown):
        count = apply(lambda *known: len(count_to(*known)), count, dice)
        numbers = counting(lambda first, last: tuple(range(first, last + 1)), 1, count, work)
        return UnknownList(
            work, [roll(work, dice, (*place, number)) for number in numbers.items], numbers.guards, False
        )
    count = len(count_to(count, dice))
    weights = _everyday_weights(dice) or _dice_weights(dice, work)
    if not count or len(weights) == 1:
        return tuple(weights) * count
    pool = Pool(work, [*weights.values()], count, place)
    _note_exploding(work, pool, dice, count)
    return PoolList(pool, [*weights])


def sum_of_rolls(
    work: Work, count_to: Callable[..., tuple[int, ...]], count: Value, dice: Value, place: Place
) -> Value:
    """`sum(rolls(count, dice))`. Since nothing else can read those rolls, they need not be told apart."""
    return roll(work, apply(cache(lambda count, dice: dice.repeated(len(count_to(count, dice)))), count, dice), place)


def draw(work: Work, outcomes: Callable[[Value], tuple[Weights, int]], cause: Value, place: Place) -> Value:
    """A die whose weights depend on another value. `outcomes` gives them, and how many exploding dice they hold."""
    bit = work.new_bit(place)

    @cache
    def weights_for(known: Value) -> Weights:
        weights, exploding = outcomes(known)
        if exploding:
            work.exploding[bit] = max(work.exploding.get(bit, 0), exploding)
        return reduced(weights)

    if isinstance(cause, Unknown):
        return Draw(weights_for, cause, bit)
    weights = weights_for(cause)
    if len(weights) == 1 and bit not in work.exploding:
        return raised(next(iter(weights)))
    return Column(Die(work, bit, [*weights.values()]), [*weights])


def outcomes_of(work: Work, value: Value) -> tuple[Weights, int]:
    return distribution(value), work.exploding_in(value)
