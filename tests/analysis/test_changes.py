"""How two rulesets' rules differ."""

import re

import pytest
from helpers import bundled, rules

import ruledsl
from ruledsl.analysis.changes import changes


def listed(house_rule, parent="fudge-factor"):
    return changes(bundled(parent), rules(f'extends "{parent}"\n{house_rule}\n'))


def test_adding_a_gun_lists_only_that_gun():
    [change] = listed("""
        add to weapons
          | name | class | magazine | rate | caliber | base_range |
          | Derringer | handgun | 2 | 1 | .38 | 2 m |
        end""")
    assert change[:4] == ("added", "row", ("weapons",), "Derringer")
    assert change.to_json()["words"] == "Weapons: adds Derringer."


@pytest.mark.parametrize(
    ("house_rule", "words"),
    [
        ("replace burst_bonus = +1", ["Burst bonus: now +1, was +2."]),
        ("replace burst_bonus = 2", []),
        ('replace calibers["9mm"].damage = +4', ["Calibers, 9mm, damage: now +4, was +3."]),
        ('replace calibers["9mm"].damage = 3', []),
        ('remove "UZI" from weapons', ["Weapons: drops UZI."]),
        (
            "add to weapons\n| name | kg: number |\n| Bow | 1 |\nend",
            ["Weapons: adds the column “kg”.", "Weapons: adds Bow."],
        ),
        ('add to to_hit\nflag drunk -2 "Drunk"\nend', ["To hit: adds “Drunk”, −2."]),
        ("replace hurt = -2", ["To hit, “Hurt”: now −2, was −1."]),
        ('remove "Long range" from punch', ["Punch: drops “Long range”."]),
        ("replace shot_spread[2] = 0", ["Shot spread, the step “up to Good”: now 0, was 1."]),
        ("add to shot_spread\nup to Poor -> -1\nend", ["Shot spread: adds the step “up to Poor”, −1."]),
        ("replace skill = Good", ["Skill, the usual value: now Good, was Fair."]),
        ("input wind: whole = 0", ["Wind: a new input."]),
        ("remove reload", ["Reload: this action is dropped."]),
        ('add to attack\nrefuse "No" if armor > 9\nend', ["Attack: adds the refusal “No”, if armor is more than 9."]),
        ("replace attack.shot.margin = 0", ["Margin (in attack): now 0, was result − difficulty."]),
    ],
)
def test_each_change_is_listed_once(house_rule, words):
    assert [change.words for change in listed(house_rule)] == words


def test_a_formula_with_parameters_is_compared():
    [change] = listed('replace wound_from(damage) = "Hurt"')
    assert change[:3] == ("changed", "definition", ("wound_from",))


@pytest.mark.parametrize("name", ["fudge-factor", "fudge-bonar", "cypher", "unknown-armies", "villains-vigilantes"])
def test_a_new_layout_is_no_change(name):
    text = re.sub(r" +", " ", bundled(name).text).replace("\n\n", "\n# A comment\n\n")
    assert changes(bundled(name), ruledsl.loads(text)) == []


GAME = """
table guns
  | name | reach: distance | damage |
  | Colt | 1 km | 1d6 |
  | Bow | 10 m | 1d8 piercing |
end
input gun: guns
input range: distance in m
bonus = 1 + 2
cases needed
  range > 20 m -> 15
  range > 10 m -> 12
  otherwise -> 9
end
action attack
  refuse "Too far" if range > gun.reach
  show hit = roll(d20) + bonus >= needed
end
"""


def edited(*swaps):
    text = GAME
    for old, new in swaps:
        assert old in text
        text = text.replace(old, new)
    return changes(rules(GAME), rules(text))


def test_spelling_order_and_place_do_not_count():
    colt = "  | Colt | 1 km | 1d6 |\n"
    assert not edited(
        (colt, ""),
        ("piercing |\n", "piercing |\n  | Colt | 1000 m | d6 |\n"),
        ("bonus = 1 + 2\n", ""),
        ("  show hit", '  bonus = (1) + 2 "The bonus"\n  show hit'),
        ("Too far", "Out of range"),
    )


def test_the_order_of_cases_counts():
    far = "  range > 20 m -> 15\n"
    [change] = edited((far, ""), ("  otherwise", f"{far}  otherwise"))
    assert change[:3] == ("changed", "definition", ("needed",))


def test_a_moved_limit_is_one_change():
    [change] = edited(("20 m", "25 m"))
    assert (change.old, change.new) == ("if range is more than 20 m", "if range is more than 25 m")


def test_words_in_a_cell_count():
    assert [c.words for c in edited(("piercing", "fire"))] == ["Guns, Bow, damage: now 1d8 fire, was 1d8 piercing."]
