"""Inputs, passes and modifiers that count only sometimes."""

from fractions import Fraction

import pytest
from helpers import bundled, rules

import ruledsl

GUNS = """
input gun: one of "pistol", "shotgun" = "pistol"
input choke: whole = 0
input armor: whole = 0
input range: whole = 1
input scope: whole = 0
input shells: whole = range + 1
refuse choke "A {gun} has no choke" if gun != "shotgun"
action attack
  refuse shells "Only shotguns take shells" if gun = "pistol"
  show hit = roll(d6) + choke + (if range > 10 then scope else 0) > 3
  show damage = if hit then 5 + shells - armor else 0
end
action throw like attack
  refuse scope "A thrown gun is not aimed"
end
action wait
  note "Nothing happens."
end
"""


def test_an_input_that_does_not_apply_is_refused_unless_it_is_at_its_default():
    guns = rules(GUNS)
    for request, words in ({"choke": 1}, "A pistol has no choke"), ({"shells": 3}, "Only shotguns"):
        with pytest.raises(ruledsl.Refused, match=words):
            guns.attack(**request)
        assert guns.attack(gun="shotgun", **request, dice=[4])["hit"]
    assert guns.attack(choke=0, shells=2, dice=[4])["damage"] == 7
    assert guns.run("wait", {"choke": 1}).unused == ["choke"]


def test_an_action_does_not_offer_an_input_that_it_always_refuses():
    assert "scope" not in [each.name for each in rules(GUNS).actions["throw"].inputs]


def test_a_form_leaves_out_what_does_not_apply_and_keeps_its_value():
    scene = ruledsl.Scene(rules(GUNS))
    scene.set(gun="shotgun", choke=2)
    scene.set(gun="pistol")
    assert [field.info.name for field in scene.form().fields] == ["gun", "armor", "range", "scope"]
    assert not scene.roll(dice=["3"])["hit"]
    with pytest.raises(ruledsl.Refused, match="no choke"):
        scene.set(choke=1)
    scene.set(gun="shotgun")
    assert scene.request == {"gun": "shotgun", "choke": "2"}


def test_a_house_rule_can_remove_a_refusal_that_stands_outside_the_actions():
    house = rules('extends "fudge-factor"\nremove "A target who is unaware of the attack cannot dodge it" from dodge')
    assert house.attack(weapon="UZI", range=20, unaware=True, dodge="Good")["difficulty"] == "Good"


def test_an_input_is_unused_only_if_no_dice_could_lead_to_it():
    guns = rules(GUNS)
    miss = guns.attack(scope=2, armor=1, dice=[1])
    assert miss.unused == miss.to_json()["unused"] == ["scope"]
    assert guns.attack(scope=2, range=11, dice=[1]).unused == []
    assert guns.attack(scope=0, dice=[1]).unused == []
    assert bundled("cypher").attack(weapon="rifle", range=50, level=3, might_defense="trained").unused == [
        "might_defense"
    ]


def test_looking_for_unused_inputs_does_not_trip_over_a_missing_row():
    request = {"weapon": "pistol", "simplified": True, "damage_class": "Heavy Pistol", "range": 8}
    assert bundled("fudge-bonar").attack(**request, seed=0).unused == []


TARGETS = """
input armors: list of whole = [1, 9, 2]
input shots: whole = 2
action attack
  each target in armors if target < 5
    each shot in 1 to shots
      show damage = roll(d6) - target
    end
    total = previous(total, 0) + sum(shot.damage)
  end
  show damages = target.shot.damage
  show totals = target.total
end
"""


def test_skipped_items_have_no_pass_and_nested_passes_give_one_list():
    result = rules(TARGETS).attack(dice="3 4 5 6")
    assert dict(result) == {"damages": (2, 3, 3, 4), "totals": (5, 12)}
    assert len(result.passes["target"]) == 2


def test_the_odds_of_many_nested_passes():
    questions = ["sum(target.shot.damage)", "count(target.shot.damage >= 5)", "max(target.shot.damage)"]
    total, fives, best = rules(TARGETS).odds(armors=[1, 1, 9, 1, 1], shots=5, of=questions).values()
    assert (total.mean, fives.mean) == (20 * Fraction(5, 2), Fraction(20, 6))
    assert best.chance(5) == 1 - Fraction(5, 6) ** 20


def test_nested_passes_can_be_compared_with_a_figure_from_them_all():
    question = "count(target.shot.damage = max(target.shot.damage))"
    assert rules(TARGETS).odds(armors=[1], of=question)[question].chance(2) == Fraction(1, 6)


COVER = """
modifiers cover, only lowest
  flag smoke -1 "Smoke"
  flag wall  -4 "Wall"
  flag dark  -2 "Darkness"
end
modifiers aim, only highest, at most 2
  flag hurried -1 "Hurried"
  flag laser   +3 "Laser"
end
action attack
  show total = roll(d6) + cover + aim
end
"""


@pytest.mark.parametrize(
    ("flags", "total"), [("", 6), ("smoke dark", 4), ("smoke wall dark", 2), ("hurried", 5), ("hurried laser", 8)]
)
def test_only_one_line_of_a_group_counts(flags, total):
    assert rules(COVER).attack(**dict.fromkeys(flags.split(), True), dice=[6])["total"] == total


def test_levels_with_spaces_and_a_next_under_like():
    ruleset = rules("""
        scale Wound: Unhurt, Hurt, Very Hurt, "Dead, or nearly"
        state wound: Wound, at most "Dead, or nearly" = "Very Hurt"
        action attack
          show bad = wound >= Very_Hurt and wound = Wound.Very_Hurt
          next wound = wound + 1
        end
        action heal like attack
          next wound = wound - 1
        end
    """)
    assert ruleset.attack(wound="very hurt")["bad"]
    assert (ruleset.attack().state, ruleset.run("heal").state) == ({"wound": "Dead, or nearly"}, {"wound": "Hurt"})
