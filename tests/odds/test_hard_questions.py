"""Questions with far too many throws to list. Each is held to a calculation of its own, in plain Python."""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import product
from math import comb, prod

import pytest
from helpers import ROOT

import ruledsl

TWO_D6 = [first + second for first in range(1, 7) for second in range(1, 7)]


def odds(name, action="attack", **request):
    return ruledsl.load(ROOT / f"tests/benchmarks/rules/hard/{name}.rules").odds(action, **request)


def after(start, step, rounds):
    """The chance of each state. `step(state)` counts the ways to each next state, and is empty at an end."""
    weights, total = {start: 1}, 1
    ways = sum(step(start).values())
    for _ in range(rounds):
        following = defaultdict(int)
        for state, weight in weights.items():
            for new, count in (step(state) or {state: ways}).items():
                following[new] += weight * count
        weights, total = following, total * ways
    return {state: Fraction(weight, total) for state, weight in weights.items()}


def marginal(chances, part):
    found = defaultdict(Fraction)
    for state, chance in chances.items():
        found[part(state)] += chance
    return found


@pytest.mark.parametrize("size", [30, 60])
def test_a_chain_of_pools(size):
    # A die ends on each of 2 to 6 in 7 ways of 36. A 6 wounds, and so do half the 4s and 5s. Two in three get through.
    through = Fraction(14, 36) * Fraction(2, 3)
    expected = after(0, lambda total: {total: 60, total + 1: 7, total + 2: 7, total + 3: 7}, size)
    damage = odds("chain", size=size)["damage"]
    assert dict(damage) == expected
    assert damage.mean == size * through * 2


def test_a_hundred_rounds_with_stoppages():
    def step(state):
        loaded, stuck, hits = state
        if stuck:
            return {(loaded or 30, True, hits): 10, (loaded or 30, False, hits): 10}
        if not loaded:
            return {(30, False, hits): 20}
        return {(loaded - 1, True, hits): 1, (loaded - 1, False, hits): 9, (loaded - 1, False, hits + 1): 10}

    hits = marginal(after((30, False, 0), step, 100), lambda state: state[2])
    damage = odds("stoppages", repeat=100)["damage"]
    assert damage.mean == 7 * sum(count * chance for count, chance in hits.items())
    assert (damage[0], damage[4]) == (hits[0], hits[1] * Fraction(3, 36) + hits[2] / 6**4)
    assert float(damage.mean) == pytest.approx(311.305286228, abs=1e-9)


def test_three_mixed_dice_a_side():
    hands = Counter(tuple(sorted(faces)) for faces in product(range(6), range(8), range(10)))
    ways = Counter()
    for ours, theirs in product(hands, repeat=2):
        ways[(Counter(ours) - Counter(theirs)).total()] += hands[ours] * hands[theirs]
    hits = odds("mixed", "three")["hits"]
    assert dict(hits) == {count: Fraction(each, 480**2) for count, each in ways.items()}
    assert hits.mean == Fraction(41621, 19200)


def test_six_mixed_dice_a_side():
    sides, mean = [6, 6, 8, 8, 10, 10], 0
    for number in range(1, 11):
        showing = defaultdict(Fraction)
        for shown in product([0, 1], repeat=6):
            chances = (Fraction(number <= each, each) for each in sides)
            showing[sum(shown)] += prod(p if shows else 1 - p for p, shows in zip(chances, shown, strict=True))
        mean += sum(max(0, ours - theirs) * showing[ours] * showing[theirs] for ours in showing for theirs in showing)
    assert odds("mixed", "six")["hits"].mean == mean


def test_opposed_sorted_pools():
    def at_least(place, face):
        """The chance that the die in this place, from the top, shows this face or more."""
        high = Fraction(11 - face, 10)
        return sum(comb(5, count) * high**count * (1 - high) ** (5 - count) for count in range(place, 6))

    mean = sum(
        (at_least(place, face) - at_least(place, face + 1)) * at_least(place, face + 1)
        for place in (1, 2, 3)
        for face in range(1, 11)
    )
    assert odds("opposed", size=5, kept=3)["won"].mean == mean == Fraction(2429492763, 2000000000)


def test_the_greatest_of_a_running_total():
    def step(total):
        return None if total in (-1, 30) else Counter([-1, *(min(30, total + face) for face in range(2, 21))])

    felled = odds("running-total", enough=30)["felled"]
    assert felled[True] == after(0, step, 30)[30] == Fraction(5540065359322088317, 6553600000000000000)


def test_how_many_turns_it_takes():
    def step(state):
        total, turns = state
        blows = [0] * 36 + [each + 1 for each in TWO_D6]
        return None if total == 100 else Counter((min(100, total + blow), turns + 1) for blow in blows)

    taken = odds("turns", longest=100)["taken"]
    assert dict(taken) == marginal(after((0, 0), step, 100), lambda state: state[1])
    assert float(taken.mean) == pytest.approx(25.9661458078, abs=1e-9)


def test_twenty_rounds_of_a_duel():
    blows, replies = Counter([0] * 24 + TWO_D6), Counter([0] * 10 + [*range(3, 13)])

    @cache
    def step(state):
        """The second's health falls below 0 here, so that it also tells the damage done."""
        (first, second), following = state, Counter()
        for blow, reply in product(blows, replies) if min(state) > 0 else ():
            following[max(0, first - reply * (second > blow)), second - blow] += blows[blow] * replies[reply]
        return following

    ends, found = after((30, 30), step, 20), odds("duel", health=30, repeat=20)
    assert dict(found["done"]) == marginal(ends, lambda state: 30 - state[1])
    assert dict(found["first"]) == marginal(ends, lambda state: state[0])
    assert dict(found["second"]) == marginal(ends, lambda state: max(0, state[1]))
