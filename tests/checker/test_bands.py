"""Spans as values, and grids and keys that are read by distance."""

from fractions import Fraction

import pytest
from helpers import brute_force, one_formula, rules

import ruledsl

RANGE = "input range: distance in m\n"
# 20 ft is 6.096 m.
BANDS = {"0 m": 15, "6 m": 15, "20 ft": 13, "6.00001 m": 13, "12 m": 13, "12.5 m": 20, "25 m": 20, "26 m": None}


def found(formula, table, ranges=BANDS):
    ruleset = one_formula(f"{formula} if given({formula})", RANGE + table)
    return {each: ruleset.attack(range=each).get("x") for each in ranges}


@pytest.mark.parametrize(
    ("header", "key"),
    [
        ("up to 6 m | up to 12 m | up to 25 m", "range"),
        ("0-6 m | 7-12 m | 13-25 m", "range"),
        ("0–6m | 6m–12m | 12 to 25 metres", "range"),
        ("0-6 | 7-12 | 13-25", "range / 1 m"),
    ],
)
def test_a_grid_has_no_gaps(header, key):
    assert found(f't["Gnat"][{key}]', f"table t\n| gun | {header} |\n| Gnat | 15 | 13 | 20 |\nend") == BANDS


@pytest.mark.parametrize(
    ("heading", "keys", "key"),
    [
        *[
            (each, ("up to 6 m", "up to 12 m", "up to 25 m"), "range")
            for each in ("band", "band: span", "band: distance")
        ],
        ("band: span", ("0-6 m", "7-12 m", "13-25 m"), "range"),
        ("band: distance in m", ("0-6", "7-12", "13-25"), "range"),
        *[(each, ("0-6", "7-12", "13-25"), "range / 1 m") for each in ("band", "band: span")],
    ],
)
def test_a_key_has_no_gaps(heading, keys, key):
    rows = "".join(f"| {band} | {needed} |\n" for band, needed in zip(keys, (15, 13, 20), strict=True))
    assert found(f"t[{key}].needed", f"table t\n| {heading} | needed |\n{rows}end") == BANDS


@pytest.mark.parametrize("last", ["over 6 m", "7+ m", "7 m+", "7 m or more"])
def test_a_second_key_with_an_open_end(last):
    table = f"table t\n| gun | band: span | needed |\n| Gnat | up to 6 m | 15 |\n| Gnat | {last} | 13 |\nend"
    assert found('t["Gnat", range].needed', table, ["6 m", "20 ft", "9 km"]) == {"6 m": 15, "20 ft": 13, "9 km": 13}


def test_the_changelog_s_step_takes_the_nearer_band():
    table = "table t\n| gun | 0-6 | 7-12 |\n| Gnat | 15 | 13 |\nend"
    assert found('t["Gnat"][round_down(range / 1 m)]', table, ["20 ft"]) == {"20 ft": 15}


def test_a_number_that_is_no_distance_still_falls_between_spans():
    table = "table t\n| n: span | v |\n| 1-2 | 1 |\n| 3-4 | 2 |\nend"
    assert one_formula("given(t[n])", "input n: number\n" + table).attack(n=2.5)["x"] is False


@pytest.mark.parametrize(
    ("lines", "formula", "words"),
    [
        ("| band: span | v |\n| 0-8 m | 1 |\n| 7-12 m | 2 |", "t[range].v", "0-8 m and 7-12 m cover some of the same"),
        ("| gun | 0-6 | 7-12 |\n| Gnat | 1 | 2 |", 't["Gnat"][range]', "up to 6 m"),
        ("| gun | crit |\n| Gnat | 19-20 |", 'roll(d20) >= t["Gnat"].crit', "`in`"),
    ],
)
def test_messages(lines, formula, words):
    with pytest.raises(ruledsl.RulesetError) as caught:
        one_formula(formula, f"{RANGE}table t\n{lines}\nend")
    (only,) = caught.value.diagnostics
    assert words in str(only)


@pytest.mark.parametrize(
    ("header", "cells", "value"),
    [
        ("near: span | middle: span | far: span", "0-4 | 5-12 | 13-30", "range / 1 m"),
        ("near | middle | far", "0-4 | 5-12 | 13-30", "range / 1 m"),
        ("near | middle | far", "0-4 m | 5-12 m | 13-30 m", "range"),
        ("near: span | middle: span | far: span", "0-4 m | 5-12 m | 13-30 m", "range"),
    ],
)
def test_bands_in_cells_have_no_gaps(header, cells, value):
    table = f'table t\n| name | {header} |\n| Gnat | {cells} |\nend\ninput gun: t = "Gnat"'
    ruleset = one_formula(f"[{value} in gun.near, {value} in gun.middle, {value} not in gun.far]", RANGE + table)
    assert [ruleset.attack(range=each)["x"] for each in (4, 4.5, 12, 12.1)] == [
        (True, False, True),
        (False, True, True),
        (False, True, True),
        (False, False, False),
    ]


@pytest.mark.parametrize("heading", ["crit", "crit: span"])
@pytest.mark.parametrize(("gun", "faces"), [("Gnat", 2), ("Heron", 1), ("Mole", 4)])
def test_a_roll_in_a_span(heading, gun, faces):
    ruleset = rules(f"""
        table t
          | name  | {heading} |
          | Gnat  | 19-20 |
          | Heron | 20    |
          | Mole  | 17+   |
        end
        input gun: t
        action attack
          show critical = roll(d20) in gun.crit
          show on = gun.crit
        end
    """)
    assert ruleset.odds(gun=gun)["critical"].chance(True) == Fraction(faces, 20)
    assert brute_force(ruleset, request={"gun": gun})["critical"][True] == Fraction(faces, 20)
    assert ruleset.attack(gun=gun)["on"] == {2: "19-20", 1: "20", 4: "17+"}[faces]
