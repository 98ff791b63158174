"""Odds, seeded dice and given dice are one meaning. These tests hold them to it on generated rulesets."""

import math
import os
import re
from collections import Counter, defaultdict
from fractions import Fraction

import pytest
from generated import generated_ruleset
from helpers import TooManyRolls, brute_force, every_roll

import ruledsl

# For a longer run by hand, set RULEDSL_SEEDS=5000.
SEEDS = range(int(os.environ.get("RULEDSL_SEEDS", "150")))


def small_enough(seeds, enumerate_rolls):
    """The generated rulesets whose rolls can all be listed, with that list."""
    listed = 0
    for seed in seeds:
        text = generated_ruleset(seed)
        rules = ruledsl.loads(text)
        try:
            yield text, rules, enumerate_rolls(rules)
        except TooManyRolls:
            continue
        listed += 1
    assert listed > len(seeds) / 4


def test_odds_equal_brute_force():
    for text, rules, expected in small_enough(SEEDS, lambda rules: brute_force(rules, most=1500)):
        odds = rules.odds(of=list(expected))
        for name, chances in expected.items():
            if name != "maybe":
                assert dict(odds[name]) == chances, f"{name} in\n{text}"
        plain = rules.odds()
        for name in plain:
            assert dict(plain[name]) == expected[name], f"{name} in\n{text}"


def three_rounds(rules):
    """The joint odds of the total and the last state, by playing every roll from every state."""
    rolls = {}
    reached = {(0, 2): Fraction(1)}
    for _ in range(3):
        following = defaultdict(Fraction)
        for (total, charge), chance in reached.items():
            if charge not in rolls:
                rolls[charge] = Counter()
                try:
                    for result, share in every_roll(rules, request={"charge": charge}, most=300):
                        rolls[charge][result["total"], result.state["charge"]] += share
                except ruledsl.Refused:
                    rolls[charge][0, charge] = 1
            for (more, after), share in rolls[charge].items():
                following[total + more, after] += chance * share
        reached = following
    return reached


def test_repeated_rounds_equal_brute_force():
    for text, rules, expected in small_enough(SEEDS[::2], three_rounds):
        odds = rules.odds(of=["[total, charge]", "total"], repeat=3)
        assert dict(odds["[total, charge]"]) == expected, text
        assert odds["total"].mean == sum(total * chance for (total, _), chance in expected.items()), text


def test_a_sweep_equals_its_single_requests():
    """Points that look alike to the dice are solved once, and nothing that an earlier point left may show."""
    merged = 0
    for seed in SEEDS[::3]:
        text = generated_ruleset(seed)
        rules, limits = ruledsl.loads(text), ruledsl.Limits(odds_steps=20_000)
        try:
            ruledsl.loads(text, limits=limits).odds()["total"]
        except ruledsl.LimitError:
            continue
        points = ruledsl.sweep(rules, by={"bonus": [0, 1, 2], "charge": [1, 2]}, of="total").points
        for point in points:
            assert point["total"] == ruledsl.loads(text).odds("attack", point.inputs)["total"], text
        merged += len({id(point["total"]) for point in points}) < len(points)
    assert merged > 5


def test_seeded_rolls_fit_the_odds():
    rolls = 1500
    for seed in SEEDS[:25]:
        rules = ruledsl.loads(generated_ruleset(seed))
        prepared = rules.prepare("attack")
        seen = Counter(prepared.roll(seed=number)["total"] for number in range(rolls))
        odds = rules.odds()["total"]
        assert set(seen) <= set(odds)
        for value, chance in odds.items():
            assert abs(seen[value] - rolls * chance) <= 5 * math.sqrt(rolls * chance * (1 - chance)) + 2


@pytest.mark.parametrize("start", range(3))
def test_a_roll_is_the_same_by_every_route_and_its_explanation_has_every_die(start):
    for seed in SEEDS[start::3]:
        text = generated_ruleset(seed)
        rules = ruledsl.loads(text)
        prepared = rules.prepare("attack")
        first, *_, steadied = (prepared.roll(seed=seed) for _ in range(8))
        given = rules.attack(dice=first.dice)
        assert (dict(first), first.state) == (dict(steadied), steadied.state) == (dict(given), given.state), text
        assert first.explanation().lines == given.explanation().lines, text
        reasons = [reason for _, reasons, _ in first.explanation().rows() for reason in reasons or ()]
        faces = [
            face
            for reason in reasons
            for inside in re.findall(r"d\S+ \[([-+\d ]*)\]", reason)
            for face in inside.split()
        ]
        assert sorted(faces) == sorted(first.dice), text + first.explain()
