"""Sweeps and comparisons, against single calls of `odds`, brute force and figures worked out by hand."""

import csv
import io
import json
import os
import subprocess
import sys
from collections import defaultdict
from fractions import Fraction
from itertools import count

import pytest
from helpers import bundled, every_roll, invoke, rules
from small_game import GUNS, game

import ruledsl


def changed(old, new):
    assert old in GUNS
    return rules(GUNS.replace(old, new), name="house")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "game.rules"
    path.write_text(GUNS, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("by", "values"),
    [
        ("range=5m..80m", [f"{n} m" for n in range(5, 81, 5)]),
        ("range=3..48", ["3 m", *(f"{n} m" for n in range(5, 46, 5)), "48 m"]),
        ("range = 5 m .. 20 m : 6 m", ["5 m", "11 m", "17 m"]),
        ("range=10..30ft step 10", ["10 ft", "20 ft", "30 ft"]),
        ("Range=1…3:0.5", ["1 m", "1.5 m", "2 m", "2.5 m", "3 m"]),
        ("range=5m,1km,5", ["5 m", "1000 m"]),
        ("range", ["10 m", "11 m"]),
        ("gun", ["Short", "Long", "S&W <b>[x]</b>", "=1+1"]),
        ("gun=longer, short", ["Longer", "Short"]),
        ("gun==1+1,Short", ["=1+1", "Short"]),
        ("gun.power=1..3,10", ["1", "2", "3", "10"]),
        ("rank", ["Low", "Mid", "High"]),
        ("rank=Mid..High+1", ["Mid", "High", "High+1"]),
        ("luck", ["-1", "0", "1"]),
        ("cover", ["none", "half"]),
        ("aimed", ["no", "yes"]),
        ({"range": range(2, 4)}, ["2 m", "3 m"]),
        ({"wind": [0.1, Fraction(1, 3)]}, ["0.1", "1/3"]),
        ({"cover": None}, ["none", "half"]),
    ],
)
def test_the_forms_of_by(by, values):
    assert list(ruledsl.sweep(game, by=by).by[0].values) == values


@pytest.mark.parametrize(
    ("by", "code"),
    [
        ("colour", "unknown-input"),
        ("gun.colour=1", "unknown-column"),
        ("range.far=1", "unknown-input"),
        ("gun=Short,Shrot", "unknown-row"),
        ("range=80..5", "bad-sweep"),
        ("range=5..80:0", "bad-sweep"),
        ("range=", "bad-sweep"),
        ("range=5..", "bad-value"),
        ("range=5-80", "bad-value"),
        ("range=-5..5", "out-of-range"),
        ("range=500,1,000", "ambiguous-number"),
        ("luck=-1..1:0.5", "bad-value"),
        ("wind", "bad-sweep"),
        ("range=0..1000000000000:0.001", "limit"),
        (["range=1..100:1", "wind=1..11"], "limit"),
        (["gun", "Gun"], "repeated-input"),
        (["gun", "rank", "cover"], "bad-sweep"),
        ([], "bad-sweep"),
        ({"wind": count()}, "limit"),
    ],
)
def test_a_wrong_by_is_named(by, code):
    with pytest.raises(ruledsl.RuleError) as raised:
        ruledsl.sweep(game, by=by)
    assert raised.value.code == code


@pytest.mark.parametrize(
    ("name", "by", "given", "repeat"),
    [
        ("fudge-factor", ["weapon", "range=5m..100m:5m"], {}, 1),
        ("fudge-factor", ["weapon", "skill=Fair,Great"], {"range": 20, "mode": "auto"}, 2),
        ("fudge-bonar", ["weapon", "range=10m..200m:38m"], {"caliber": "9mm"}, 1),
        ("unknown-armies", ["skill=20..80:20", "mode"], {"max_damage": 50, "weapon": "full-auto"}, 1),
        ("villains-vigilantes", ["weapon", "range=5,50"], {"agility": 12, "base": 8}, 3),
        ("cypher", ["weapon", "level=2..4"], {"range": 120}, 1),
    ],
)
def test_every_point_equals_the_single_call(name, by, given, repeat):
    compared = 0
    for point in ruledsl.sweep(bundled(name), by=by, repeat=repeat, **given):
        try:
            odds = bundled(name).odds(**given, **point.inputs, repeat=repeat)
            expected = {output: dict(odds[output]) for output in point or odds}
        except ruledsl.RuleError as error:
            assert (point.error.code, point.error.message) == (error.code, error.message)
        else:
            assert {"hit", "damage"} <= set(point)
            assert {output: dict(each) for output, each in point.items()} == expected
            assert point.refused == (odds.refusal is not None)
            compared += 1
    assert compared > 5


def rounds_by_brute_force(ruleset, request, rounds):
    totals = defaultdict(Fraction)

    def play(left, state, damage, chance):
        try:
            rolls = list(every_roll(ruleset, request=request | state)) if left else []
        except ruledsl.Refused:
            rolls = []
        for result, share in rolls:
            play(left - 1, result.state, damage + result["damage"], chance * share)
        if not rolls:
            totals[damage] += chance

    play(rounds, {}, 0, Fraction(1))
    return totals


def test_rounds_in_a_comparison_equal_brute_force():
    house = changed("next jammed = die = 1", "next jammed = die <= 2")
    for pair in ruledsl.compare(house, game, by="range=10,20,40", gun="Long", ammo=3, repeat=4):
        for ruleset, point in zip((house, game), pair, strict=True):
            request = {"gun": "Long", "ammo": 3, **point.inputs}
            assert dict(point["damage"]) == rounds_by_brute_force(ruleset, request, 4)
            assert point.refused == (point.inputs["range"] == "40 m")


def test_a_table_with_refused_and_impossible_points(file):
    result = invoke("odds", file, "range=15m", "--by", "gun")
    assert result.output.splitlines() == [
        "gun             hit chance  mean damage",
        "--------------  ----------  -----------",
        "Short              refused      refused",
        "Long                 33.3%         1.33",
        "S&W <b>[x]</b>       33.3%         2.00",
        "=1+1                   n/a          n/a",
        "",
        "refused: Too far for Short",
        'n/a: this needs the power of "=1+1", which the table leaves empty',
    ]
    assert result.exit_code == 0


def test_a_request_that_is_wrong_everywhere_is_an_error():
    for by in ("weapon", "armor"):
        result = invoke("odds", "fudge-factor", "--by", by)
        assert result.exit_code == 1 and "error[missing-input]" in result.output
    assert "error[unknown-name]" in invoke("odds", "fudge-factor", "range=5", "--by=weapon", "--of=damge").output


def test_a_grid_is_turned_and_split_to_fit():
    table = ruledsl.sweep(bundled("fudge-factor"), by=["range=5m..100m:5m", "weapon"], of="hit")
    (grid,) = table.grids()
    assert grid.header[:3] == ("weapon", "5 m", "10 m") and grid.rows[0][:3] == ("Colt Cobra", "81.5%", "61.7%")
    lines = table.text(80).split("\n")
    assert max(map(len, lines[:-1])) <= 80
    assert sum(len(line.split()) - 1 for line in lines if line.startswith("UZI")) == 20


def test_results_that_are_not_amounts():
    ruleset = rules("""
        input need: whole
        action attack
          show outcome = if roll(d4) >= need then "hit" else "miss"
        end""")
    (grid,) = ruledsl.sweep(ruleset, by="need=1,4").grids()
    assert grid.header == ("need", "outcome: hit", "outcome: miss")
    assert grid.rows == (("1", "100%", "0%"), ("4", "25.0%", "75.0%"))
    assert ruledsl.sweep(game, by="luck=1", of="rank + luck").grids()[0].rows == (("1", "Mid"),)


def test_the_sweep_replaces_the_input_in_the_request():
    (point,) = ruledsl.sweep(game, "attack", {"Range": 100}, by="range=10")
    assert point["hit"].mean == Fraction(2, 3)


def test_the_points_share_one_budget():
    text = "input n: whole\naction attack\nshow x = sum(rolls(40, d20)) + n\nend"
    ruleset = ruledsl.loads(text, limits=ruledsl.Limits(odds_steps=20_000))
    assert [point["x"].mean for point in ruledsl.sweep(ruleset, by="n=1,2")] == [421, 422]
    *_, last = points = ruledsl.sweep(ruleset, by="n=1..200:1").points
    assert points[0]["x"].mean == 421 and isinstance(last.error, ruledsl.LimitError)


def test_one_hard_point_does_not_lose_the_others():
    text = "input n: whole\naction attack\nshow x = roll(dice(1, n)) * roll(dice(1, n))\nend"
    sweep = ruledsl.sweep(ruledsl.loads(text, limits=ruledsl.Limits(odds_steps=20_000)), by="n=2,900,3")
    small, hard, larger = sweep.points
    assert (small["x"].mean, larger["x"].mean) == (Fraction(9, 4), 4)
    assert isinstance(hard.error, ruledsl.LimitError) and hard.error.span.line == 3
    assert str(sweep).endswith("n/a: this takes more than 20,000 steps of work for exact odds")


@pytest.mark.parametrize("more", [[], ["--with=bonus=1"]])
def test_a_hard_output_is_left_out_of_its_point_as_it_is_of_plain_odds(tmp_path, more):
    shows = "show hard = roll(dice(1, n)) * roll(dice(1, n))\nshow easy = roll(d6) + n + bonus"
    (file := tmp_path / "hard.rules").write_text(f"input n: whole\ninput bonus: whole = 0\naction attack\n{shows}\nend")
    command = ["odds", str(file), "--limit=odds_steps=20000", *more]
    assert invoke(*command, "--by=n=2,3").exit_code == 0
    result = invoke(*command, "--by=n=2,900")
    row = " ".join(line for line in result.stdout.splitlines() if line.split()[:1] == ["900"])
    assert result.exit_code == 1 and "n/a" in row and "903.50" in row
    assert "n/a: this takes more than 20,000 steps" in result.stdout
    point = json.loads(invoke(*command, "--by=n=2,900", "--json").stdout)["points"][1]
    point = point["sides"][0] if more else point
    assert (point["too_hard"], [*point["outputs"]]) == (["hard"], ["easy"])


def test_what_is_not_shown_is_not_worked_out():
    text = "input n: whole\naction attack\nshow a = roll(d6) + n\nshow b = roll(900d900) * roll(900d900)\nend"
    assert [point["a"].mean for point in ruledsl.sweep(ruledsl.loads(text), by="n=0,1", of="a")] == [3.5, 4.5]


def test_csv_has_numbers_and_no_formulas(file):
    rows = list(csv.reader(io.StringIO(invoke("odds", file, "--by=gun", "--by=luck=-1", "--of=hit", "--csv").output)))
    assert rows[0] == ["gun", "luck", "hit chance", "note"]
    no_power = 'n/a: this needs the power of "=1+1", which the table leaves empty'
    assert rows[3:] == [["S&W <b>[x]</b>", "-1", "0.5", ""], ["'=1+1", "-1", "", no_power]]
    single = invoke("odds", file, "--of=-damage", "--csv").output.splitlines()
    assert single[1:] == ["'-damage,-2,0.666666666666667,1", "'-damage,0,0.333333333333333,0.333333333333333"]


def test_json(file):
    document = json.loads(invoke("odds", file, "--by", "range=10,11", "--json").output)
    assert document["by"] == {"range": ["10 m", "11 m"]}
    near, far = document["points"]
    assert (near["inputs"], near["outputs"]["damage"]["mean"]) == ({"range": "10 m"}, "4/3")
    assert far["error"]["code"] == "refused"


def test_escape_codes_stay_text():
    ruleset = rules(GUNS.replace("| Long, ", "| Lo\x1b[31mng, "))
    table = ruledsl.sweep(ruleset, by="gun", range=40)
    assert "\x1b" not in str(table) + ruledsl.to_csv(table) and "x1b" in str(table)


def test_a_comparison_shows_where_the_game_changed():
    both = ruledsl.compare(changed("range <= 10 m", "range <= 20 m"), game, by="range=10,20,30,40", gun="Long")
    assert both.changed == [False, True, False, False]
    assert both.grids()[0].rows == (
        ("10 m", "66.7%", "66.7%", "="),
        ("20 m", "66.7%", "33.3%", "+33.3%"),
        ("30 m", "33.3%", "33.3%", "="),
        ("40 m", "refused", "refused", "="),
    )
    assert both.to_json()["points"][1]["differences"] == {"hit": "1/3", "damage": "4/3"}
    assert ruledsl.to_csv(both).splitlines()[2].startswith("20,0.666666666666667,0.333333333333333,0.333333333333333,")


@pytest.mark.parametrize(
    ("test", "found"), [("range <= 12.5 m", "12.5 m"), ("range <= 10 m or range = 101 m", "101 m")]
)
def test_a_change_between_round_points_is_found(test, found):
    both = ruledsl.compare(changed("range <= 10 m", test), game, "attack", {"gun.reach": 200}, by="range=0..200")
    assert [ours.inputs["range"] for ours, theirs in both if ours.differs(theirs)] == [found]


def test_equal_means_are_not_called_unchanged():
    sides = [ruledsl.loads(f"action attack\nshow x = {x}\nend") for x in ("roll(2d6)", "roll(d13)")]
    both = ruledsl.compare(*sides)
    assert both.changed == [True] and both.grids()[0].rows == (("mean x", "7.00", "7.00", "same mean"),)


def test_inputs_and_rows_that_only_one_side_has(file, tmp_path):
    house = tmp_path / "house.rules"
    house.write_text("""extends "game.rules"
        input laser: yes/no = no
        replace needed = if laser then 2 else 3
        add to guns
          | name | reach | power |
          | New  | 50    | 6     |
        end""")
    for first, second, sign in ((house, file, "+"), (file, house, "-")):
        assert f"{sign}16.7%" in invoke("odds", first, "laser", "--vs", second).output
        assert f"{sign}16.7%" in invoke("odds", first, "--by", "laser", "--vs", second).output
        assert "New" in invoke("odds", first, "--by", "gun", "--vs", second).output
    result = invoke("odds", house, "lazer=yes", "--vs", file)
    assert result.exit_code == 1 and 'did you mean "laser"' in result.output
    result = invoke("odds", house, "gun=New", "--vs", file)
    assert result.exit_code == 1 and "on the side of game" in result.output


def test_with_shows_what_an_input_is_worth(file):
    document = json.loads(invoke("odds", file, "Luck=-1", "--with", "luck=1", "--json").output)
    assert document["rulesets"] == ["with luck=1", "game"]
    assert document["points"][0]["differences"]["hit"] == "1/3"


def test_a_bare_distance_cannot_mean_two_things():
    in_feet = changed("input range: distance in m", "input range: distance in ft")
    with pytest.raises(ruledsl.RuleError, match="give its unit"):
        ruledsl.compare(in_feet, game, range=8)
    assert not any(ruledsl.compare(in_feet, game, by="range=20,40").changed)


@pytest.mark.parametrize("words", [["--csv", "--json"], ["--by=a", "--by=b", "--by=c"], ["--chart", "game.rules"]])
def test_wrong_usage(file, words):
    assert invoke("odds", file, *words).exit_code == 2


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
def test_the_progress_bar_is_for_a_terminal_only(file):
    code = "import ruledsl.cli.progress as p, ruledsl.cli as c; p.PATIENCE = 0; c.main()"
    line = [sys.executable, "-c", code, "odds", file, "--by", "rank"]
    piped = subprocess.run(line, capture_output=True, timeout=60, check=True)
    screen, terminal = os.openpty()
    try:
        environment = os.environ | {"TERM": "xterm"}
        shown = subprocess.run(line, stdout=subprocess.PIPE, stderr=terminal, env=environment, timeout=60, check=True)
        os.write(terminal, b"\n")
        assert b"Working out" in os.read(screen, 4096)
    finally:
        os.close(screen)
        os.close(terminal)
    assert (piped.stderr, piped.stdout) == (b"", shown.stdout)


def test_every_export_is_there_and_a_roll_imports_none_of_the_lazy_ones():
    assert all(getattr(ruledsl, name) and name in dir(ruledsl) for name in ruledsl.__all__)
    assert callable(ruledsl.check) and not hasattr(ruledsl, "nothing")
    code = "import sys, ruledsl; ruledsl.load('fudge-factor').attack(weapon='UZI', range=5); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pygal", "rich", "ruledsl.publish", "ruledsl.analysis", "ruledsl.authoring"} & set(loaded)


def test_an_output_that_is_never_shown_gets_no_column():
    ruleset = changed("  next ammo", "  show extra = roll(d4) if aimed\n  next ammo")
    assert ruledsl.sweep(ruleset, by="rank").grids()[0].header == ("rank", "hit chance", "mean damage")
    assert ruledsl.sweep(ruleset, by="aimed").grids()[0].header[-1] == "mean extra"


def test_steady_columns_become_a_note_and_fixed_figures_are_plain():
    table = ruledsl.sweep(changed("  next ammo", "  show jam = die = 1\n  next ammo"), by="rank")
    assert table.grids()[0].header == ("rank", "hit chance", "mean damage")
    assert table.notes() == ["The same at every point: jam chance 16.7%."]
    assert ruledsl.to_csv(table).startswith("rank,hit chance,mean damage,jam chance,")
    (grid,) = ruledsl.sweep(game, by="range=5,20", gun="Long", of="needed").grids()
    assert (grid.header, grid.rows) == (("range", "needed"), (("5 m", "3"), ("20 m", "5")))
