"""Odds are the sum of all rolls, also where a roll meets an empty cell, an error or a refusal."""

from fractions import Fraction as F

import pytest
from helpers import one_formula, rules

import ruledsl

PLATES = """
table plates
  | spot: span | steel |
  | 1          | 5     |
  | 2          |       |
  | 3          | 7     |
end
"""


def error_of(ruleset, output, **request):
    with pytest.raises(ruledsl.RuleError) as caught:
        ruleset.odds(**request)[output]
    return caught.value


def test_an_error_in_a_next_line_has_its_chance_and_dice():
    ruleset = rules("""
        state health: whole, at least 0 = 4
        action attack
          show harm = roll(d6)
          next health = health - harm
        end
    """)
    error = error_of(ruleset, "harm")
    assert (error.code, error.chance) == ("out-of-range", F(1, 3))
    assert [str(face) for face in error.dice] in (["5"], ["6"])
    with pytest.raises(ruledsl.RuleError) as rolled:
        ruleset.attack(dice=error.dice)
    assert (rolled.value.code, rolled.value.message, rolled.value.span) == (error.code, error.message, error.span)


def test_the_highest_of_a_list_that_is_never_given():
    ruleset = one_formula("(highest(found, 1)[1] + 1) otherwise 0", PLATES + "found = plates[[roll(d3), 2]].steel")
    assert dict(ruleset.odds()["x"]) == {0: 1}


def test_one_empty_cell_makes_every_item_of_a_list_not_given():
    ruleset = one_formula("found[1] otherwise 0", PLATES + "found = plates[rolls(2, d3)].steel")
    assert dict(ruleset.odds()["x"]) == {0: F(5, 9), 5: F(2, 9), 7: F(2, 9)}


def test_an_argument_is_needed_even_if_the_formula_does_not_read_it():
    ruleset = rules("""
        table vests
          | spot: span | stops |
          | 1-3        | 2     |
        end
        through(stops, spot) = if spot = 6 then 10 else 5 - stops
        action attack
          spot = roll(d6)
          show harm = through(vests[spot].stops, spot) otherwise 0
        end
    """)
    assert dict(ruleset.odds()["harm"]) == {0: F(1, 2), 3: F(1, 2)}


def test_an_item_is_needed_even_if_it_is_filtered_out():
    ruleset = rules("""
        table lucky
          | face: span | gain |
          | 5-6        | 1    |
        end
        action attack
          faces = rolls(2, d6)
          show gain = sum(filter(lucky[faces].gain, faces >= 5)) otherwise 0
        end
    """)
    assert dict(ruleset.odds()["gain"]) == {0: F(8, 9), 2: F(1, 9)}


def test_a_refusal_in_a_pass_refuses_the_odds():
    ruleset = rules("""
        input range: distance in m
        ladder drop on range
          up to 50 m -> 0
          otherwise  -> refuse "Too far"
        end
        action attack
          each round in 1 to 2
            show drop
            show harm = roll(d6)
          end
          show harm = sum(round.harm)
        end
    """)
    error = error_of(ruleset, "harm", range=99)
    assert isinstance(error, ruledsl.Refused) and error.message == "Too far"
    assert ruleset.odds(range=50)["harm"].mean == 7


def test_a_round_that_its_next_line_refuses_adds_nothing():
    ruleset = rules("""
        state shells: whole = 6
        cases burst
          shells < 3 -> refuse "Too few shells"
          otherwise  -> 3
        end
        action attack
          show harm = roll(d6)
          next shells = shells - burst
        end
    """)
    odds = ruleset.odds(repeat=10)
    assert (odds["harm"].mean, max(odds["harm"]), dict(odds["shells"])) == (7, 12, {0: 1})


def test_a_state_with_no_value_is_still_not_given_after_several_rounds():
    ruleset = one_formula("roll(d2)", "state grudge: whole")
    assert dict(ruleset.odds(of="grudge otherwise -1", repeat=2)["grudge otherwise -1"]) == {-1: 1}


def test_the_same_list_on_both_sides_of_an_if_counts_once():
    ruleset = rules("""
        table lucky
          | face: span | gain |
          | 6          | 1    |
        end
        input braced: yes/no = no
        action attack
          fortune = roll(d6)
          show gain = lucky[fortune].gain otherwise 0
          faces = rolls(2, d6)
          raised = if braced then faces + 1 else faces
          show harm = sum(if fortune >= 5 then raised else faces)
        end
    """)
    assert dict(ruleset.odds()["harm"]) == {total: F(6 - abs(total - 7), 36) for total in range(2, 13)}


def test_a_sum_throws_the_dice_that_come_before_what_is_not_given():
    ruleset = one_formula("(roll(d2) + wind + aim) otherwise 0", "input wind: whole\ninput aim: whole = 1")
    result = ruleset.attack(dice=[2])
    assert result["x"] == 0 and "d2 [2]" in result.explain()


@pytest.mark.parametrize(
    "lines",
    [
        "steel_at(shift) = plates[roll(d3) + shift].steel\n steel = steel_at(0)",
        "steel = sum(shot.found)\n each shot in 1 to 1\n found = plates[roll(d3)].steel\n end",
    ],
)
def test_a_name_that_is_not_given_is_not_rolled_again(lines):
    ruleset = rules(f"{PLATES}action attack\n {lines}\n show known = given(steel)\n show x = steel otherwise 0\n end")
    assert dict(ruleset.attack(dice=[2])) == {"known": False, "x": 0}


def test_an_each_that_fails_is_not_rolled_again():
    ruleset = rules(f"""{PLATES}
        action attack
          show steel = sum(shot.steel) otherwise 0
          each shot in 1 to 1
            show steel = plates[roll(d3)].steel
          end
        end
    """)
    with pytest.raises(ruledsl.RuleError) as caught:
        ruleset.attack(dice=[2])
    assert caught.value.code == "empty-cell"


def test_a_formula_in_a_pass_can_read_only_the_request():
    ruleset = rules("""
        input split: list of whole = [2, 1]
        input least: whole = 2
        action attack
          each shot in 1 to 2
            shares(unused) = split
            show enough = count(shares(least) >= least)
          end
          show x = sum(shot.enough)
        end
    """)
    assert [ruleset.attack(seed=seed)["x"] for seed in range(8)] == [2] * 8
