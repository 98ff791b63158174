"""`always`, `check`, `diff` and `balance` as an author meets them."""

import json
import re
import shlex
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import invoke

import ruledsl

GAME = """
table guns
  | name   | damage: dice | reach: distance in m | price: text |
  | Pistol | d6           | 10                   | $5          |
  | Magnum | d8           | 10                   | $9          |
  | Rifle  | d4           | 37                   | $20         |
end
input gun: guns
input range: distance in m, at least 0
input armor: whole, at least 0 = 0
modifiers bonus
  flag aimed +2 "Aimed"
  flag dark -4 "Dark"
  flag mounted -1 "Mounted"
end
action attack
  refuse "Too far" if range > gun.reach
  show hit = roll(d10) + bonus >= 6
  show damage = if hit then max(0, roll(gun.damage) - armor) else 0
  always damage >= 0 "No healing"
  always chance(hit) falls with range
end
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.rules").write_text(GAME, "utf-8")


def house(lines):
    return ruledsl.check_text(f'extends "game.rules"\n{lines}', path="house.rules")


def test_a_broken_promise_comes_with_a_command_that_shows_it():
    Path("my game.rules").write_text(GAME.replace("max(0, ", "("), "utf-8")
    (found,) = json.loads(invoke("check", "--json", "my game.rules").output)["diagnostics"]
    assert (found["severity"], found["action"]) == ("error", "attack")
    assert found["request"] == {"gun": "Pistol", "range": "0m", "armor": "2"}
    shown = invoke(*shlex.split(found["notes"][0])[2:], "--json")
    assert json.loads(shown.output)["outputs"]["damage"] == -1


def test_a_house_rule_inherits_promises_and_can_remove_and_add_them():
    closer = 'add to bonus\n+1 "Steady" if range > 20 m\nend\n'
    (found,) = house(closer)
    assert (found.severity, found.request["range"], found.other_request["range"]) == ("warning", "20m", "37m")
    assert house(closer + 'remove "chance(hit) falls with range" from attack') == []
    (own,) = house('add to attack\nalways damage < 8 "Survivable"\nend')
    assert (own.severity, own.request["gun"]) == ("error", "Magnum")


def test_an_inherited_promise_about_a_removed_name_does_not_stop_a_house_rule():
    assert {each.severity for each in house("remove attack.damage")} == {"warning"}


def test_a_broken_promise_about_a_chance_gives_that_chance():
    (found,) = house('add to attack\nalways chance(hit) > 0.1 "Never hopeless"\nend')
    assert found.request == {"gun": "Pistol", "range": "0m", "dark": "yes"}
    assert "chance(hit) is 10.0%" in found.hint


@pytest.mark.parametrize("test", ["mean(1 / damage) > 0", "damage < 9 + mean(1 / damage)"])
def test_a_promise_about_a_mean_that_fails_is_not_kept(test):
    (found,) = house(f"add to attack\nalways {test}\nend")
    assert "divides by zero" in found.hint


def test_always_is_still_a_name():
    text = 'always = 2\nmodifiers m\nalways "A"\nend\naction attack\nshow x = m + always\nend\n'
    Path("old.rules").write_text(text, "utf-8")
    rules = ruledsl.loads('extends "old.rules"\nadd to m\nalways -1 "B"\nend', path="house.rules")
    assert rules.attack()["x"] == 2 + 1 + 2


@pytest.mark.parametrize(
    "line", ["always damage falls with range", "always damage", "always hti", "always 1 rises with gun"]
)
def test_a_mistake_in_a_promise_is_left_for_check(line):
    text = GAME.replace("always chance(hit) falls with range", line)
    assert [each.severity for each in ruledsl.review(ruledsl.loads(text))] == ["error"]


def test_an_open_number_is_tried_where_the_rules_compare_it():
    (found,) = ruledsl.check_text("input n: whole = 0\naction attack\nshow x = 1 / (3 * n + 1701)\nend")
    assert (found.code, found.request) == ("division-by-zero", {"n": "-567"})


def test_a_search_says_so_and_still_shows_a_simple_request():
    wide = "".join(f"input n{place}: whole, at least 0, at most 250 = 0\n" for place in range(4))
    text = f"{wide}action attack\nshow x = 1 / (n0 * n1 - n2 * n3 + 1/2) + 1 / (n3 - 7)\nend"
    found = ruledsl.findings(ruledsl.loads(text, limits=ruledsl.Limits(odds_steps=1_000_000)))
    assert (found.complete, found.coverage[0].searched) == (False, 100)
    assert [each.request for each in found.diagnostics] == [{"n3": "7"}]


@pytest.mark.parametrize("steps", [10_000, 20_000, 30_000, 40_000, 60_000])
def test_a_search_counts_each_request_once(steps):
    """Every value of `b` that the sample has is tried with all 250 of `a`."""
    inputs = "input a: whole, at least 1, at most 250 = 1\ninput b: whole, at least 1, at most 2 = 1\n"
    total = "a * b * a + b * (a * a - a) + round(a * a * b / 7) + round(a * a * b / 9) + (a ^ 3) * b"
    text = f"{inputs}action attack\nshow x = {total}\nalways x rises with a\nend"
    (coverage,) = ruledsl.findings(ruledsl.loads(text, limits=ruledsl.Limits(odds_steps=steps))).coverage
    assert coverage.requests == 500
    assert coverage.searched in (250, None)


def test_diff_finds_a_change_that_takes_four_inputs():
    line = '+1 "Luck" if aimed and dark and mounted and range > 36 m'
    Path("house.rules").write_text(f'extends "game.rules"\nadd to bonus\n{line}\nend', "utf-8")
    found = json.loads(invoke("diff", "house.rules", "--json").output)
    (swing,) = (each for each in found["swings"] if each["output"] == "hit")
    assert found["changed"] and found["complete"]
    assert swing["request"] == {"gun": "Rifle", "range": "37m", "aimed": "yes", "dark": "yes", "mounted": "yes"}
    assert (swing["old"]["mean"], swing["new"]["mean"]) == ("1/5", "3/10")
    said = invoke("odds", "house.rules", "--vs", "game.rules", "--by", "gun", "range=5").output
    assert "the rules differ" in said and "Held at their defaults: armor, aimed, dark, mounted." in said


def test_a_new_row_does_not_hide_a_new_refusal_and_is_told_once():
    game = GAME + "action inspect\n  show reach = gun.reach\nend\n"
    more = game.replace("end\ninput gun", "| Bow | d4 | 20 | $1 |\nend\ninput gun").replace(
        "> gun.reach", "> gun.reach * 2"
    )
    told = ruledsl.diff(ruledsl.loads(game), ruledsl.loads(more)).text()
    assert told.count('no row "Bow"') == told.count("was refused (Too far), now allowed") == 1


def test_a_broken_trend_names_a_default_and_keeps_its_commands_whole():
    (found,) = house("add to attack\nalways mean(damage) rises with armor\nend")
    assert "at armor=0 to" in found.hint
    assert all(note.partition(": ")[2] in found.text(40) for note in found.notes[:2])


def test_a_promise_is_no_change_to_the_rules_and_is_not_for_players():
    promised = ruledsl.loads('extends "game.rules"\nadd to attack\nalways damage < 99 "Sane"\nend', path="house.rules")
    found = ruledsl.diff(promised)
    assert not (found.changed or found.changes)
    assert ruledsl.handout(promised, full=True).replace("# house", "# game") == ruledsl.handout(
        promised.parent, full=True
    )


def test_a_rewording_moves_nothing():
    text = GAME.replace("Too far", "Out of reach").replace("roll(d10) + bonus >= 6", "roll(d10) > 5 - bonus")
    found = ruledsl.diff(ruledsl.load("game.rules"), ruledsl.loads(text))
    assert found.changes and not found.changed
    assert "No request moves" in found.text()


def test_balance():
    report = ruledsl.balance(ruledsl.load("game.rules"))
    assert report.formula == "damage"
    assert report.best == [("10 m", ("Magnum",), Fraction(9, 4)), ("37 m", ("Rifle",), Fraction(5, 4))]
    assert report.dominated == [("Pistol", "Magnum", False, {"price": ("$5", "$9")})]
    assert [each.input for each in report.modifiers] == ["dark", "aimed", "armor", "mounted"]
    assert report.modifiers[0].change == -Fraction(4, 10) * Fraction(35 + 45 + 25 + 25, 40)
    saved = invoke("balance", "game.rules", "-o", "report.html", "--json")
    assert saved.exit_code == 0 and "beaten by Magnum" in Path("report.html").read_text("utf-8")


def test_the_page_of_a_balance_has_every_score_and_marks_the_best():
    page = ruledsl.balance_page(ruledsl.balance(ruledsl.load("game.rules")))
    scores = ElementTree.fromstring(re.search('<table class="figures scores">.*?</table>', page)[0])
    cells = {row[0].text: [(cell.text, cell.get("class")) for cell in row[1:]] for row in scores[1:]}
    assert cells == {
        "Rifle": [("1.25", None), ("1.25", "best")],
        "Magnum": [("2.25", "best"), (None, None)],
        "Pistol": [("1.75", None), (None, None)],
    }


def test_a_bare_by_goes_by_the_steps_of_the_rules():
    table = ruledsl.sweep(ruledsl.load("game.rules"), by=["gun", "range"])
    assert table.by[1].values[:2] == ("10 m", "37 m")


def test_an_input_that_is_left_out_under_otherwise_meets_the_dice():
    text = "input n: whole, at least 1, at most 2\naction attack\nshow x = roll(d2) + n otherwise 9\nalways x < 9\nend"
    assert [each.request for each in ruledsl.check_text(text)] == [{}]


def test_diff_sees_that_an_input_is_no_longer_needed_in_a_big_space():
    wide = "".join(f"input n{place}: whole, at least 0, at most 99 = 0\n" for place in range(3))
    text = wide + "input aim: whole\naction attack\nshow x = n0 + n1 + n2 + (if roll(d6) > {} then aim * 0 else 0)\nend"
    (swing,) = ruledsl.diff(ruledsl.loads(text.format(5)), ruledsl.loads(text.format("5 + 1"))).swings
    assert (swing.output, swing.request, swing.old.code, swing.new) == ("allowed", {}, "missing-input", None)


def test_a_refusal_that_only_some_rolls_reach_is_found():
    ladder = 'ladder needed on range\nup to gun.reach -> 6\notherwise -> refuse "Too far"\nend\n'
    text = ladder + GAME.replace('refuse "Too far" if range > gun.reach', "show jam = roll(d20) = 1").replace(
        "roll(d10) + bonus >= 6", "not jam and roll(d10) + bonus >= needed"
    )
    (found,) = ruledsl.check_text(text)
    rules = ruledsl.loads(text)
    assert (found.code, found.line) == ("late-refusal", 3)
    assert rules.run("attack", found.request, dice=[1])["jam"]
    with pytest.raises(ruledsl.Refused):
        rules.run("attack", found.request, dice=found.dice)


WIDE = "".join(f"input n{place}: whole, at least 0, at most 250 = 0\n" for place in range(6))
WIDE += "action attack\nshow x = roll(d6) + {}\nshow y = 1 / (roll(d2) + n4 * n5 * (1 + n0 * n1 + n2 * n3))\nend"
RARELY = "n0 = 17 and n1 = 140 and n2 = 3 and n3 = 201"
RARE_REQUEST = {"n0": "17", "n1": "140", "n2": "3", "n3": "201"}


def test_a_search_finds_a_fault_that_takes_four_inputs():
    text = WIDE.format(f"1 / (roll(d2) + n0 * n1 * n4 * n5 - (if {RARELY} then 1 else 0))")
    found = ruledsl.findings(ruledsl.loads(text, limits=ruledsl.Limits(odds_steps=1_000_000)))
    assert not found.complete
    assert [each.request for each in found.diagnostics] == [RARE_REQUEST]


def test_a_search_finds_a_change_that_takes_four_inputs():
    texts = (WIDE.format(f"n4 * n5 * n0 * n1 + {more}") for more in ("0", f"(if {RARELY} then roll(d2) else 0)"))
    found = ruledsl.diff(*(ruledsl.loads(text, limits=ruledsl.Limits(odds_steps=1_000_000)) for text in texts))
    assert not found.complete
    assert [(each.request, each.size) for each in found.swings] == [(RARE_REQUEST, 1.5)]


def test_a_number_is_tried_at_the_ends_of_a_span_in_a_cell():
    table = "table guns\n| name | sweet: span |\n| Colt | 40-45 |\nend\ninput gun: guns\ninput n: whole = 0\n"
    (found,) = ruledsl.check_text(table + "action attack\nshow x = 1 / (if n in gun.sweet then 0 else 1)\nend")
    assert found.request == {"gun": "Colt 40-45", "n": "40"}


def test_two_numbers_that_only_add_up_are_tried_as_one():
    text = "input luck: whole = 0\ninput ruling: whole = 0\naction attack\nshow x = 1 / (luck + ruling - 70)\nend"
    found = ruledsl.findings(ruledsl.loads(text))
    assert [each.request for each in found.diagnostics] == [{"luck": "70"}]
    assert found.coverage[0].tried["ruling"] == "-1 to 2"


@pytest.mark.parametrize(
    ("amount", "falls"),
    [
        ("if roll(d6) > n then 3 else 0", True),
        ("if roll(d6) > n then 0 else 3", False),
        ("if roll(d6) > n then roll(d6) - 5 else 0", False),
        ("round_down((roll(d6) - n) / 2) * 3", True),
        ("round_down((roll(d6) - n) / -2)", False),
        ("(roll(d6) - n) * (roll(d6) - 5)", False),
        ("sum(shot.y)", True),
        ("sum(shot.y) + count(later.z)", False),
        ("sum(if roll(d6) > n then [2] else [1, 1, 1])", False),
        ("roll(d6) + n - 2 * n", True),
        ("roll(d6) + abs(n - 2)", False),
    ],
)
def test_a_trend_is_not_proved_from_a_form_that_can_break_it(amount, falls):
    loops = "each shot in 1 to 2\ny = max(0, roll(d4) - n)\nend\neach later in 1 to 3 * n\nz = roll(d2) > 0\nend\n"
    text = f"input n: whole, at least 0, at most 4 = 0\naction attack\n{loops}show x = {amount}\n"
    found = ruledsl.findings(ruledsl.loads(text + "always mean(x) falls with n\nend")).diagnostics
    assert [each.code for each in found] == ["broken-promise"] * (not falls)


def test_one_function_may_be_given_two_amounts_in_one_place_and_three_in_another():
    (found,) = ruledsl.check_text("""
input a: whole, at least 0, at most 4 = 1
input b: whole, at least 0, at most 4 = 1
input c: whole, at least 0, at most 4 = 1
action attack
  refuse "Too much" if max(a, b) > 3
  show share = roll(d6) + 12 / max(a, b, c)
end
""")
    assert (found.code, found.request) == ("division-by-zero", {"a": "0", "b": "0", "c": "0"})


def test_a_value_that_only_one_row_allows_is_still_followed_to_its_fault():
    (found,) = ruledsl.check_text("""
table guns
  | name   | rate |
  | Pistol | 2    |
  | SMG    | 5    |
end
input gun: guns
input shots: whole, at least 1, at most 9 = 1
state ammo: whole, at least 0, at most 4 = 4
cases fired
  shots > gun.rate -> refuse "Too many"
  otherwise -> shots
end
action attack
  refuse "Reload first" if ammo < 4
  show hit = roll(d6) > 3
  next ammo = ammo - fired
end
""")
    assert (found.code, found.request) == ("out-of-range", {"gun": "SMG", "shots": "5"})


def test_a_trend_need_not_hold_for_requests_that_are_refused():
    text = """
input level: whole, at least 0, at most 9 = 0
action attack
  refuse "Too high" if level > 5
  show total = roll(d6) + (if level > 5 then 0 else level)
  always mean(total) rises with level
end
"""
    assert ruledsl.check_text(text) == []
    (found,) = ruledsl.check_text(text.replace('high" if level > 5', 'high" if level > 6'))
    assert (found.request, found.other_request) == ({"level": "5"}, {"level": "6"})
