"""What an explanation says of each kind of rule."""

import re

import pytest
from helpers import one_formula, rules

from ruledsl import RuleError


def said(ruleset, **request):
    """The lines under the headline, with their spacing taken out."""
    return [" ".join(line.split()) for line in ruleset.attack(**request).explain().splitlines()[2:]]


@pytest.mark.parametrize(
    ("formula", "dice", "line"),
    [
        ("skill + roll(2d6) - 1", "2 3", "X Skill 10, 2d6 [2 3] +5, -1 14"),
        ("max(0, roll(d6) - skill)", "4", "X d6 [4], Skill -10, making -6, but at least 0 0"),
        ("max(0, skill - roll(d6))", "4", "X Skill 10, d6 [4] -4 6"),
        ("roll(d6) - max(0, 3 - skill)", "4", "X d6 [4] 4"),
        ("roll(d6) + min(2, skill)", "4", "X d6 [4], +2 (skill 10, but at most 2) 6"),
        ("roll(d20) <= skill", "4", "X d20 [4] 4 is at most skill 10, yes"),
        ("roll(d20) > skill", "11", "X d20 [11] 11 against skill 10, yes"),
        ("round_up(roll(d6) / 2) * skill", "3", "X (d6 [3] ÷ 2, rounded up) × skill 10 20"),
        ("count(rolls(3, d6) >= 5)", "5 1 6", "X how many of 3d6 [5 1 6] are at least 5 2"),
        (
            "filter([1, 2], rolls(2, d6) > 3)",
            "5 1",
            "X 1, 2 where 2d6 [5 1] is more than 3 1",
        ),
        ("sum(rolls(2, d6)) + 1", "5 1", "X 2d6 [5 1] +6, +1 7"),
        ("reroll(roll(2d6), 1)", "1 4 6", "X 2d6 [1 4] with each 1 thrown again as d6 [6] 10"),
        ("if roll(d6) >= 4 then roll(d8) else 0", "5 3", "X d6 [5] is at least 4, so d8 [3] 3"),
    ],
)
def test_a_working_has_the_dice_and_the_figures(formula, dice, line):
    assert said(one_formula(formula, "input skill: whole = 10"), dice=dice) == [line]


@pytest.mark.parametrize(
    ("ending", "distance", "step", "penalty"),
    [
        ("otherwise -> 9", 2, "within 2 m", "0"),
        ("otherwise -> 9", 6, "beyond 5 m", "9"),
        ("each times 2 add 1", 11, "within 20 m (5 m doubled twice)", "3 (1, then +1 each time)"),
        ("each further 3 m add 1", 9, "within 11 m (5 m and 2 further steps of 3 m)", "3 (1, then +1 each time)"),
        ("repeat times 10 add 2", 11, "within 20 m (2 m × 10)", "2 (0, then +2)"),
    ],
)
def test_a_ladder_names_the_step_that_was_used(ending, distance, step, penalty):
    ladder = f'ladder band on range "The penalty"\n up to 2 m -> 0\n up to 5 m -> 1\n {ending}\nend'
    result = one_formula("band", f"input range: distance in m\n{ladder}").attack(range=distance)
    (line,) = result.explanation().lines
    assert line.result == f"Range {distance} m is {step}, so the penalty is {penalty}."


def test_cases_say_why_and_an_assumption_is_flagged_only_where_it_is_used():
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
    assert hit == ["Outcome d20 [11] 11 against 11, hit", "Assumed: a hit is worth 7"]
    assert miss == ["Outcome d20 [3] 3 against 11, miss"]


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
    assert said(one_formula("roll(d6) * TB", preamble), dice="4") == ["X d6 [4] × TB 2 8"]


def test_bounds_inside_bounds_are_each_explained_once():
    """Going through each level twice would never end."""
    formula = "roll(d6)"
    for level in range(1, 31):
        formula = f"1 + max({100 * level}, {formula})"
    text = " ".join(said(one_formula(formula), dice="3"))
    assert (text.count("at least"), text.count("d6 [3]")) == (30, 1)
    assert "3001" in text


def attack(lines, preamble=""):
    return rules(f"{preamble}\naction attack\n{lines}\nend")


@pytest.mark.parametrize(
    ("test", "die", "line"),
    [
        ("natural = 20 or natural + 4 >= 15", 9, "Hit d20 [9], +4 13 against 15, miss"),
        ("natural = 20 or natural + 4 >= 15", 20, "Hit d20 [20] 20 exactly, hit"),
        ("not misfire and (natural = 20 or total >= 15)", 9, "Hit d20 [9], +4 13 against 15, miss"),
        ("not misfire and (natural = 20 or total >= 15)", 11, "Hit d20 [11], +4 15 against 15, hit"),
        ("not misfire and (natural = 20 or total >= 15)", 2, "Hit d20 [2] 2 is at most 2, miss"),
        ("natural < 20 and natural <= skill", 7, "Hit d20 [7] 7 is at most skill 25, hit"),
        ("total > 13", 9, "Hit d20 [9], +4 13 is not more than 13, miss"),
        ("total >= 10 and total < 20", 9, "Hit d20 [9], +4 13 is at least 10 and less than 20, hit"),
        ("beats(total, skill)", 9, "Hit d20 [9], +4 13 against skill 25, miss"),
    ],
)
def test_the_comparison_that_decided_is_given_and_ordinary_ones_are_not(test, die, line):
    names = "natural = roll(d20)\ntotal = natural + 4\nmisfire = natural <= 2\nbeats(a, b) = a >= b"
    ruleset = attack(f'show hit = {test} as "hit" else "miss"', f"input skill: whole = 25\n{names}")
    assert said(ruleset, dice=[die]) == [line]


def test_a_die_that_is_read_twice_is_thrown_once_on_the_page():
    ruleset = one_formula("12 + finish(roll(d10))", "finish(die) = if die = 10 then die + roll(d10) else die")
    assert said(ruleset, dice="10 4") == ["Roll d10 [10] 10", "X 12, Roll +10, d10 [4] +4 (since roll is 10) 26"]
    assert said(ruleset, dice="7") == ["X 12, d10 [7] +7 19"]


def test_dice_stay_in_the_order_in_which_they_were_thrown():
    ruleset = one_formula("again(roll(d6)) + again(roll(d6))", "again(x) = if x = 1 then roll(d6) else x")
    assert said(ruleset, dice="1 2 5") == ["Roll d6 [1] 1", "X d6 [2] (since roll is 1), d6 [5] +5 7"]
    opposed = one_formula("roll(d20) + 5 >= roll(d20) + 3")
    assert said(opposed, dice="9 4") == [
        "Total d20 [9], +5 14",
        "Number needed d20 [4], +3 7",
        "X Total 14 against 7 yes",
    ]


def test_a_bound_that_was_not_reached_does_not_hide_the_working():
    inputs = "input shots: whole = 8\ninput margin: whole = 3\ninput kick: number = 2"
    ruleset = one_formula("min(shots, 1 + round_down(margin / kick))", inputs)
    assert said(ruleset) == ["X 1, +1 (margin 3 ÷ kick 2, rounded down) 2"]


def test_a_formula_with_parameters_says_what_it_was_given():
    ruleset = one_formula("half(45) - half(roll(d100))", "half(n) = round_down(n / 2)")
    assert " ".join(said(ruleset, dice="13")) == (
        "X Half 22 (45 ÷ 2, rounded down), Half -6 (d100 [13] ÷ 2, rounded down) 16"
    )


def test_a_die_that_changed_nothing_still_says_what_it_was_for():
    ruleset = attack('show damage = 3 as "3 damage"\nshow stunned = roll(d6) = 6 as "stunned"')
    assert said(ruleset, dice="2") == ["Stunned d6 [2] 2 is not 6, no"]


def test_a_definition_is_said_in_its_own_sentence():
    preamble = """
        input range: distance in ft
        steps = round_down(range / 50 ft) as "Range {range} is {steps} increment(s)."
        doubles(die) = tens(die) = units(die) as "{die} is a double."
    """
    ruleset = attack("natural = roll(d100)\nshow x = if doubles(natural) then 9 else steps + 1", preamble)
    assert said(ruleset, range=60, dice="12")[0] == "Range 60 ft is 1 increment."
    assert "double." not in " ".join(said(ruleset, range=60, dice="12"))
    assert said(ruleset, range=60, dice="22")[:2] == ["Natural d100 [22] 22", "22 is a double."]


def test_a_modifier_that_displaces_others_names_them():
    group = 'modifiers sight, only lowest\nflag dark -2 "Darkness"\nflag smoke -4 "Smoke"\nend'
    ruleset = one_formula("roll(d6) + sight", group)
    assert said(ruleset, dark=True, smoke=True, dice="5") == ["X d6 [5], Smoke -4 (in place of Darkness -2) 1"]


@pytest.mark.parametrize(
    ("loop", "labels"),
    [
        ("[4, 9]", ["Target 1", "Target 2"]),
        ("[4, 9, 2] if target < 9", ["Target 1", "Target 3"]),
        ('["Ann", "Bo"]', ["Ann", "Bo"]),
        ('[4, 9] as "Armor {target}"', ["Armor 4", "Armor 9"]),
    ],
)
def test_a_pass_goes_by_its_label_or_name_or_position(loop, labels):
    ruleset = attack(f"each target in {loop}\nshow damage = roll(d6)\nend")
    assert [line.label for line in ruleset.attack(seed=1).explanation().lines] == labels


def test_an_input_that_played_no_part_is_named_and_no_dice_means_no_seed():
    ruleset = one_formula("if near then 1 else scope", "input near: yes/no = yes\ninput scope: whole = 0")
    explanation = ruleset.attack(scope=2, seed=1).explanation()
    assert (explanation.lines[-1].result, explanation.seed) == ("Scope played no part.", None)


def test_what_is_read_twice_at_every_level_is_gone_through_once():
    """Otherwise these would never end."""
    zeros = "\n".join(["input a0: whole = 0", *(f"a{n + 1} = a{n} + a{n}" for n in range(40))])
    assert said(one_formula("a40 + roll(d6)", zeros), dice="3") == ["X d6 [3] 3"]
    lookups = one_formula("w[" * 30 + "roll(d6)" + "].v" * 30, "table w\n| k: span | v |\n| 1+ | 2 |\nend")
    assert " ".join(said(lookups, dice="3")).count("d6 [3]") == 1


def test_the_parts_of_a_name_from_outside_a_pass_stay_with_it():
    ruleset = rules("""
        ladder level on reroll(roll(2d2 + 1), rolls(2, d2))
          up to 1 -> 1
          otherwise -> 2
        end
        action attack
          each shot in 1 to 1
            note "Level {level * level}"
          end
        end
    """)
    assert re.findall(r"\[(.*?)\]", " ".join(said(ruleset, dice="2 2 2 1 1 1"))) == ["2 2", "2 1", "1 1"]


IN_YARDS = """
table bands
  | reach: span | needed |
  | 0-25 yd     | 3      |
end
input range: distance in yd, at most 100 yd
action attack
  refuse "{range} is too near" if range < 2 yd
  show hit = roll(d6) >= bands[range].needed + round_down(range / 1 yd) - 20
end
"""


@pytest.mark.parametrize(
    ("given", "words"), [("19m", "about 20.8 yd"), ("18.29m", "about 20.002 yd"), ("61.5ft", "20.5 yd")]
)
def test_a_distance_that_is_not_neat_in_its_unit_is_rounded_in_words(given, words):
    text = " ".join(said(rules(IN_YARDS), range=given, dice="4"))
    assert f"range {words}" in text and "/" not in text


@pytest.mark.parametrize(
    ("given", "words"), [("1m", "1.1 yd is too"), ("30m", '32.8 yd"'), ("100m", "109.4 yd is more")]
)
def test_a_message_rounds_such_a_distance_too(given, words):
    with pytest.raises(RuleError, match=f"about {words}"):
        rules(IN_YARDS).attack(range=given)


def test_such_a_distance_stays_exact_as_a_request():
    assert rules(IN_YARDS).prepare("attack", {"range": "19m"}).inputs == {"range": "23750/1143 yd"}


@pytest.mark.parametrize(("dice", "headline"), [("6", "x: yes"), ("1", "x: no")])
def test_a_yes_or_no_with_no_words_is_answered_in_the_headline(dice, headline):
    ruleset = rules("action attack\nshow x = roll(d6) > 3\nshow never = yes if no\nend")
    assert ruleset.attack(dice=dice).explanation().headline == headline


@pytest.mark.parametrize(("place", "reason"), [("2", ""), ("band", ", for band 2")])
def test_an_item_of_a_cell_is_shown_among_the_others(place, reason):
    guns = "table guns\n| name | reach: list of distance |\n| Colt | 20/45/90 yd |\nend"
    ruleset = one_formula(f"roll(d6) * 10 yd < gun.reach[{place}]", f"{guns}\ninput gun: guns\ninput band: whole = 2")
    assert f"Colt reach (the 2nd of 20 yd, 45 yd, 90 yd{reason}) 45 yd" in " ".join(said(ruleset, gun="Colt", dice="4"))


BURST = """
action attack
  throw = roll(3d6)
  hits = if throw <= 10 then 2 else 0
  dodge = roll(3d6)
  dodged = if hits > 0 and dodge <= 9 then 1 else 0
  show landed = max(0, hits - dodged)
end
"""


@pytest.mark.parametrize(
    ("dice", "line"),
    [
        ("6 5 4", "Hits 3d6 [6 5 4] 15 is more than 10, 0"),
        ("1 2 3 6 6 6", "Dodge 3d6 [6 6 6] 18 is more than 9, dodged 0"),
    ],
)
def test_a_failed_roll_has_its_comparison_though_it_only_adds_nothing(dice, line):
    assert line in said(rules(BURST), dice=dice)


def test_a_miss_has_its_reason_though_its_die_is_shown_for_another():
    shot = "nat = roll(d20)\nraw = if nat + 3 >= 13 then roll(d6) else 0\nshow harm = max(0, raw - 1)"
    lines = said(rules(f"action attack\n{shot}\nshow high = nat > 3\nend"), dice="5")
    assert "Raw Nat 5, +3 8 against 13, 0" in lines


def test_a_comparison_after_the_authors_words_is_a_clause_of_its_own():
    shot = 'show who = roll(d6) as "goes to {who}"\nshow harm = if who <= 3 then roll(d8) else 0'
    lines = said(rules(f"action attack\neach shot in 1 to 1\n{shot}\nend\nend"), dice="5")
    assert lines == ["Shot 1 d6 [5] goes to 5, which is more than 3, harm 0"]


def test_a_die_in_a_ladders_limit_is_shown_once():
    text = """
steady = roll(d6) + 1 < 5
ladder band on 1
  up to 1 + (if steady then 2 else 1) -> 1
  otherwise -> 0
end
action attack
  show band
  show kick = if steady then 1 else 2
end
"""
    assert " ".join(said(rules(text), dice="2")).count("d6 [2]") == 1


def test_any_of_a_loops_own_items_is_explained():
    text = "action attack\neach shot in rolls(2, d6) >= 5\nend\nshow bonus = if any(shot.shot) then 3 else 0\nend"
    *_, last = lines = said(rules(text), dice="2 6")
    assert "2d6 [2 6] is at least 5" in lines[0]
    assert last.startswith("Bonus") and last.endswith(" 3")
