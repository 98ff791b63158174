"""The steps of a sweep lie at their true edges, however the rules make them."""

import random
from fractions import Fraction as F
from itertools import pairwise

import pytest
from generated import generated_ruleset
from helpers import bundled, one_formula

import ruledsl

PREAMBLE = """
input range: distance in m
table zones
  | metres: span | shift |
  | 6 or less    | 1     |
  | 7-9          | 2     |
  | 11+          | 3     |
end
ladder doubling on range
  up to 3 m -> 0
  each times 2 add +1
end
ladder further(r) on r
  up to 50 ft -> 0
  each further 2 m add -1
end
ladder decades on range
  up to 1 m -> 0
  up to 1.5 m -> 1
  repeat times 10 add 2
end
"""


def steps_of(ruleset, by, **request):
    table = ruledsl.sweep(ruleset, by=by, **request)
    return table.steps(table.by[0], {})


def jumps(steps, name="x"):
    def seen(point):
        return point.error.code if point.error else point[name]

    return [b.low for a, b in pairwise(steps) if seen(a.late) != seen(b.early)]


@pytest.mark.parametrize(
    ("formula", "edges"),
    [
        ("doubling", [3, 6, 12]),
        ("further(range)", [F("15.24"), F("17.24"), F("19.24")]),
        ("decades", [1, F(3, 2), 10, 15]),
        ("range > 7.001 m and range < 7.002 m", [F("7.001"), F("7.002")]),
        ("round(range / 7 m)", [F(7, 2), F(21, 2), F(35, 2)]),
        ("round(-range / 9 m)", [F(9, 2), F(27, 2)]),
        ("round_up(range * 3 / 20 m)", [F(20, 3), F(40, 3)]),
        ("round_down((range + 1 m) / 8 m)", [7, 15]),
        ("remainder(range / 1 m, 8) < 2", [2, 8, 10, 16, 18]),
        ("abs(range - 10 m) <= 1 m", [9, 11]),
        ("max(range, 30 m - range) > 18 m", [12, 18]),
        ("range / 1 m in 4 to 5", [4, 5]),
        ("zones[range / 1 m].shift otherwise 0", [6, 7, 9, 11]),
        ("roll(d4) * 4 m >= range", [4, 8, 12, 16]),
        ("roll(d2) + roll(d2) - range / 5 m >= 0", [10, 15]),
        ("count(rolls(3, d3) >= range / 6 m)", [6, 12, 18]),
    ],
)
def test_edges(formula, edges):
    assert jumps(steps_of(one_formula(formula, PREAMBLE), "range=0,20")) == edges


@pytest.mark.parametrize(
    "formula", ["(range / 1 m) ^ 2", "100 m / range", "range / 1 m * (range / 1 m)", "round(range / 0.001 m)"]
)
def test_curves_and_countless_steps_are_given_up(formula):
    assert steps_of(one_formula(formula, PREAMBLE), "range=1,20") is None


def test_the_class_chart_of_fudge_factor_over_several_rounds():
    steps = steps_of(bundled("fudge-factor"), "range=0,400", weapon="PSG1", repeat=2)
    assert jumps(steps, "damage") == [5, 10, 20, 40, 75, 150, 300]


def test_a_swept_cell():
    steps = steps_of(bundled("fudge-factor"), "weapon.base_range=1,100", weapon="UZI", range=24)
    assert jumps(steps, "hit") == [3, 6, 12, 24, 48, 96]


def test_any_point_of_a_random_ruleset_lies_on_its_step():
    chooser = random.Random(1)
    compared = with_edges = 0
    for seed in range(130):
        text = generated_ruleset(seed).replace("input bonus: whole", "input bonus: number")
        ruleset = ruledsl.loads(text, limits=ruledsl.Limits(sweep_points=60, odds_steps=300_000))
        try:
            steps = steps_of(ruleset, "bonus=-1/3,7/3") or []
        except ruledsl.RuleError:
            continue
        with_edges += len(steps) > 1
        for low, high, early, late in steps:
            share = F(chooser.randrange(1, 1000), 1000)
            for name in (name for name in early if early[name].mean is not None):
                expected = early[name].mean + (late[name].mean - early[name].mean) * (3 * share - 1)
                assert ruleset.odds(bonus=low + (high - low) * share)[name].mean == expected, text
                compared += 1
    assert compared > 200 and with_edges > 15
