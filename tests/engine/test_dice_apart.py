"""`faces`, `reroll`, `more_dice`, digits, `d66`, and formulas with no parameters."""

from fractions import Fraction

import pytest
from helpers import brute_force, one_formula, rules

import ruledsl

NAMES = """
input damage: dice = 2d4+1
first = roll(damage)
pool = rolls(3, d4)
check() = roll(d4)
"""


@pytest.mark.parametrize(
    ("formula", "dice", "value"),
    [
        ("join(first, faces(first), first)", "4 2", (7, 4, 2, 7)),
        ("faces(roll(d4 + d4 - d6))", "1 2 6", (1, 2, 6)),
        ("join(reroll(first, 1 to 2), first)", "2 3 1", (5, 6)),
        ("reroll(roll(d6 - d4), 1)", "1 1 5 2", 3),
        ("reroll(pool, [1, 4])", "1 2 4 3 4", (3, 2, 4)),
        ("faces(reroll(reroll(first, 1), 1))", "1 1 1 3 2", (2, 3)),
        ("count(pool in 2 to 3)", "1 2 3", 2),
        ("check() * 10 + check()", "1 2", 12),
        ("roll(d66)", "3 5", 35),
        ("faces(roll(d66))", "3 5", (3, 5)),
        ("roll(more_dice(damage, 1))", "1 2 3", 7),
        ("join(tens([47, 100, 5]), units([47, 100, 5]))", "", (4, 0, 0, 7, 0, 5)),
    ],
)
def test_given_dice_and_exact_odds(formula, dice, value):
    ruleset = one_formula(formula, NAMES)
    assert ruleset.attack(dice=dice)["x"] == value
    assert dict(ruleset.odds(of="x")["x"]) == brute_force(ruleset)["x"]


def test_a_request_can_give_mixed_dice_to_take_apart():
    ruleset = one_formula("join(first, faces(first))", NAMES)
    assert ruleset.attack(damage="d6+2d8-1", dice="6 7 8")["x"] == (20, 6, 7, 8)
    with pytest.raises(ruledsl.RuleError, match="more than 3 kinds"):
        ruleset.attack(damage="d4+d6+d8+d10")


def test_a_question_can_take_apart_a_roll_that_the_rules_do_not():
    odds = one_formula("first", NAMES).odds(of="x = 7 and max(faces(first)) = 4")
    assert next(iter(odds.values())).chance(True) == Fraction(2, 16)


def test_the_new_functions_leave_their_names_free():
    ruleset = one_formula("tens(faces) + reroll + only", "tens(n) = n * 10\nfaces = 2\nreroll = 3\nonly = 4")
    assert ruleset.attack()["x"] == 27


D66 = """
table wounds
  | roll: span | grave: yes/no |
  | 11-16      | no            |
  | 21-36      | no            |
  | 41-66      | yes           |
end
action attack
  show result = roll(d66)
  show grave = wounds[result].grave
end
"""


def test_a_d66_is_tens_and_units():
    odds = rules(D66).odds()
    assert (odds["result"].mean, odds["grave"].chance(True)) == (Fraction(77, 2), Fraction(1, 2))


def test_a_d66_table_has_gaps_only_where_the_dice_can_land():
    assert ruledsl.check_text(D66) == []
    (gap,) = ruledsl.check_text(D66.replace("21-36", "22-36"))
    assert gap.message.endswith("no row for 21")


def test_the_changelog_s_step_keeps_a_die_of_66_sides():
    ruleset = one_formula("roll(die)", "input die: dice = d066")
    assert dict(ruleset.odds()["x"]) == dict.fromkeys(range(1, 67), Fraction(1, 66))
    assert ruleset.prepare("attack").inputs == {"die": "d066"}
