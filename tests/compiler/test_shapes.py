"""A shape of request that keeps coming gets functions of its own, which must give what the rules say."""

from fractions import Fraction

import pytest

import ruledsl

RULES = """
table guns
  | name          | harm | reach | scope |
  | Colt, Sixgun  | 3    | 10    |       |
  | Rifle         | 5    | 40    | 2     |
  | Broken        |      | 10    |       |
end
input gun: guns
input range: whole = 1
input aimed: yes/no = no
input bonus: whole
action attack
  refuse "The {gun} reaches only {gun.reach}" if range > gun.reach
  show needed = 4 - (bonus otherwise 0) - (if aimed and given(gun.scope) then gun.scope - 1 else 0)
  show damage = if roll(d6) >= needed then gun.harm * 2 else 0
end
"""
OFTEN = range(200)


@pytest.fixture(scope="module")
def rules():
    return ruledsl.loads(RULES)


@pytest.mark.parametrize(
    ("request_", "needed", "damage"),
    [
        ({"gun": "Colt"}, 4, 6),
        ({"gun": "Rifle"}, 4, 10),
        ({"gun": "Colt, Sixgun"}, 4, 6),
        ({"gun": "Rifle", "aimed": True}, 3, 10),
        ({"gun": "Sixgun", "aimed": True}, 4, 6),
        ({"gun": "Rifle", "bonus": 2}, 2, 10),
        ({"gun": "Rifle", "bonus": None}, 4, 10),
        ({"gun": "Rifle", "gun.harm": 7}, 4, 14),
    ],
)
def test_rolls_and_odds_stay_right(rules, request_, needed, damage):
    for _ in OFTEN:
        assert dict(rules.run("attack", request_, dice=[6])) == {"needed": needed, "damage": damage}
        assert rules.odds("attack", request_)["damage"].mean == Fraction(7 - needed, 6) * damage


def test_a_refusal_names_the_row_as_it_was_asked_for(rules):
    for _ in OFTEN:
        assert rules.attack(gun="Rifle", range=20)["needed"] == 4
        for name in ("Colt", "Sixgun"):
            with pytest.raises(ruledsl.Refused, match=f"The {name} reaches only 10"):
                rules.attack(gun=name, range=20)


def test_an_empty_cell_fails_only_the_rolls_that_read_it_and_always_in_the_same_words(rules):
    messages = set()
    for _ in OFTEN:
        assert rules.attack(gun="Broken", dice=[1])["damage"] == 0
        with pytest.raises(ruledsl.RuleError, match="harm") as rolled:
            rules.attack(gun="Broken", dice=[6])
        with pytest.raises(ruledsl.RuleError, match="harm") as solved:
            rules.odds(gun="Broken")
        assert solved.value.chance == Fraction(1, 2)
        messages.add((str(rolled.value), str(solved.value)))
        rolled.value.notes += ("a caller's own note",)
    assert len(messages) == 1


def test_a_shape_that_keeps_coming_is_compiled_and_a_rare_one_is_not():
    rules = ruledsl.loads(RULES)
    rules.attack(gun="Colt", bonus=1)
    for _ in OFTEN:
        rules.attack(gun="Colt", aimed=True)
    assert {*rules.find_action("attack").program.rolls} == {None, 0b101}
