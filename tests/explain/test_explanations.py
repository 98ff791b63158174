"""What an explanation says. The generated rulesets of test_agreement.py check that it has every die."""

import pytest
from helpers import one_formula, rules


def said(ruleset, **request):
    """The lines under the headline, with their spacing taken out."""
    return [" ".join(line.split()) for line in ruleset.attack(**request).explain().splitlines()[2:]]


@pytest.mark.parametrize(
    ("formula", "dice", "line"),
    [
        ("skill + roll(2d6) - 1", "2 3", "X Skill 10, 2d6 [2 3] +5, -1 14"),
        ("max(0, roll(d6) - skill)", "4", "X d6 [4], Skill -10, at least 0 0"),
        ("roll(d6) - max(0, 3 - skill)", "4", "X d6 [4], -(3, Skill -10, at least 0) = +0 4"),
        ("roll(d6) + min(2, skill)", "4", "X d6 [4], (Skill 10, at most 2) = +2 6"),
        ("roll(d20) <= skill", "14", "X d20 [14], against Skill 10 no"),
        ("round_up(roll(d6) / 2) * skill", "3", "X round_up(d6 [3] / 2) * skill 10 20"),
        ("count(rolls(3, d6) >= 5)", "5 1 6", "X count(3 x d6 [5 1 6] >= 5) 2"),
    ],
)
def test_a_working_has_the_dice_and_the_figures(formula, dice, line):
    assert said(one_formula(formula, "input skill: whole = 10"), dice=dice) == [line]


@pytest.mark.parametrize(
    ("ending", "distance", "words"),
    [
        ("otherwise -> 9", 2, "Range 2 m is within 2 m, so the penalty is 0."),
        ("otherwise -> 9", 6, "Range 6 m is beyond 5 m, so the penalty is 9."),
        ("each times 2 add 1", 11, "Range 11 m is within 20 m, so the penalty is 3."),
        ("each further 3 m add 1", 9, "Range 9 m is within 11 m, so the penalty is 3."),
        ("repeat times 10 add 2", 11, "Range 11 m is within 20 m, so the penalty is 2."),
    ],
)
def test_a_ladder_names_the_step_that_was_used(ending, distance, words):
    ladder = f'ladder band on range "The penalty"\n up to 2 m -> 0\n up to 5 m -> 1\n {ending}\nend'
    assert said(one_formula("band", f"input range: distance in m\n{ladder}"), range=distance, seed=1) == [words]


def test_described_cases_say_why_and_an_assumption_is_flagged_only_where_it_is_used():
    ruleset = rules("""
        natural = roll(d20)
        assume reward = 7 "a hit is worth 7"
        cases outcome "The outcome"
          natural >= 11 -> "hit"
          otherwise     -> "miss"
        end
        action attack
          show outcome as "{outcome}"
          show prize = if outcome = "hit" then reward else 0 as ""
        end
    """)
    hit, miss = said(ruleset, dice="11"), said(ruleset, dice="3")
    assert hit[1:] == ["The outcome is hit, because natural 11 >= 11.", "Assumed: a hit is worth 7"]
    assert miss == ["Natural d20 [3] 3", "The outcome is miss, because natural 3 < 11."]


def test_an_if_after_the_words_keeps_the_output_and_one_before_drops_it():
    ruleset = rules("""
        input loud: yes/no = no
        action attack
          show first = 1 as "one" if loud
          show second = 2 if loud as "two"
          show third = 3 as "three"
        end
    """)
    quiet, loud = ruleset.attack(dice=""), ruleset.attack(loud=True, dice="")
    assert (dict(quiet), quiet.explain()) == ({"first": 1, "third": 3}, "three")
    assert (len(loud), loud.explain()) == (3, "one, two, three")


def test_a_cell_is_named_by_its_row_and_column_and_a_name_keeps_its_capitals():
    preamble = 'table guns\n| name | AP |\n| Gauss | 5 |\nend\ninput gun: guns = "Gauss"\ninput TB: whole = 2'
    assert said(one_formula("roll(d6) + gun.AP", preamble), dice="4") == ["X d6 [4], Gauss AP +5 9"]
    assert said(one_formula("roll(d6) * TB", preamble), dice="4") == ["X d6 [4] * TB 2 8"]


def test_bounds_inside_bounds_are_each_explained_once():
    """Going through each level twice would never end."""
    formula = "roll(d6)"
    for level in range(1, 31):
        formula = f"1 + max({100 * level}, {formula})"
    text = " ".join(said(one_formula(formula), dice="3"))
    assert (text.count("at least"), text.count("d6 [3]")) == (30, 1)
    assert "3001" in text
