"""What formulas and blocks mean. Each expected value is worked out by hand from the language reference."""

from fractions import Fraction

import pytest
from helpers import one_formula, rules

import ruledsl

PREAMBLE = """
scale Trait from -3: Terrible, Poor, Mediocre, Fair, Good, Great, Superb
unit hex = 2 m
table calibers
  | name     | damage: dice | loud: yes/no = yes | weight |
  | .32, .38 | 1d8+1        |                    | 1½     |
  | 30-06    | 2d6          | no                 |        |
end
table shot
  | gauge: span | size: span | pellets |
  | 10-12       | 1-2        | 9       |
  | 10-12       | 3+         | 27      |
  | 16 or more  | 0 or less  | 1       |
end
input absent: whole
input caliber: calibers = ".38"
double(x) = x * 2
"""


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("1 + 2 * 3 - 4 / 8", Fraction(13, 2)),
        ("0.1 + 0.2 = 0.3", True),
        ("-2 ^ 2", -4),
        ("2 ^ -2", Fraction(1, 4)),
        ("[round(5/2), round(-5/2), round(7/3), round_up(-5/2), round_down(-5/2)]", (3, -3, 2, -2, -3)),
        ("[remainder(7, 3), remainder(-7, 3), abs(-4)]", (1, 2, 4)),
        ("Superb + 1", "Superb+1"),
        ("Terrible - 2", "Terrible-2"),
        ("Great - Poor", 4),
        ('max(Trait.Fair, "Good")', "Good"),
        ("1 yd = 3 ft and 1 km = 1000 metres and 12 inches = 1 ft", True),
        ("50 ft / 1 m", Fraction(381, 25)),
        ("3 hexes + 1 m", ruledsl.Distance(Fraction(7, 2), "hex")),
        ("[1, 2, 3] * 2 + [10, 20, 30]", (12, 24, 36)),
        ("count([1, 5, 6] >= 5) + count([1, 5, 6]) * 10", 32),
        ("join(highest([3, 9, 1, 7], 2), lowest([3, 9, 1, 7], 1), 5)", (9, 7, 1, 5)),
        ("filter(1 to 6, (1 to 6) > 4)", (5, 6)),
        ("[any([] = 1), all([2, 3] > 1), 3 in 1 to 3, 4 not in [4]]", (False, True, True, False)),
        ("(Poor to Fair)[2]", "Mediocre"),
        ("[min(2d6 - d4), max(d6 + d8 + 1), max(dice(2, d8 + 1)), max(dice(3, 5))]", (-2, 15, 18, 15)),
        ("caliber.damage", "d8+1"),
        ('caliber = ".32" and caliber.loud and not calibers["30-06"].loud', True),
        ("caliber.weight", Fraction(3, 2)),
        ("[shot[12, 2].pellets, shot[10, 8].pellets, shot[20, -1].pellets]", (9, 27, 1)),
        ("shot[13, double(1)].pellets otherwise absent otherwise 4", 4),
        ('[given(absent), given(caliber), given(calibers["30-06"].weight)]', (False, True, False)),
        ("no and absent > 0 or (yes or absent > 0)", True),
        ("if yes then 1 else 1 / 0", 1),
        ("double(2 m)", ruledsl.Distance(4, "m")),
        ('"{1} hit(s), {2} miss(es) {{x}} \\"{Good}\\" {[1, 2.5]}"', '1 hit, 2 misses {x} "Good" 1, 2.5'),
        ("MAX(1, 2) == 2 AND 1 <> 2", True),
        (" + ".join(["1"] * 500), 500),
    ],
    ids=lambda value: str(value)[:30],
)
def test_formula(formula, expected):
    ruleset = one_formula(formula, PREAMBLE)
    assert ruleset.attack()["x"] == expected
    assert dict(ruleset.odds(of="x")["x"]) == {expected: 1}


@pytest.mark.parametrize(
    ("ending", "results"),
    [
        ("otherwise -> 9", {2: 0, 2.01: 1, 5: 1, 5.01: 9}),
        ("each times 2 add +1", {5: 1, 6: 2, 10: 2, 10.5: 3, 40: 4}),
        ("each further 3 m add -2", {5: 1, 5.5: -1, 8: -1, 9: -3}),
        ("repeat times 10 add +2", {6: 2, 20: 2, 21: 3, 50: 3, 51: 4, 500: 5}),
    ],
)
def test_ladder_endings(ending, results):
    ladder = f"input range: distance in m\nladder band on range\n up to 2 m -> 0\n up to 5 m -> 1\n {ending}\nend"
    ruleset = one_formula("band", ladder)
    assert {distance: ruleset.attack(range=distance)["x"] for distance in results} == results


def test_a_name_is_one_roll_and_a_call_rolls_afresh():
    ruleset = one_formula("[a, a, b(0), b(0)]", "a = roll(d6)\nb(n) = roll(d6) + n\nnever = roll(d6)")
    assert ruleset.attack(dice="1 2 3")["x"] == (1, 1, 2, 3)


def test_a_pass_finishes_before_the_next_and_stop_counts_its_pass():
    ruleset = rules("""
        action attack
          each shot in 1 to 5
            show aim = roll(d20)
            harm = roll(d6)
            running = previous(running, 100) + harm
            stop if aim = 1
          end
          show harms = shot.harm
          show totals = shot.running
        end
    """)
    assert dict(ruleset.attack(dice="20 3 1 4")) == {"harms": (3, 4), "totals": (103, 107)}


def test_states_change_together():
    ruleset = rules("""
        state left: whole = 1
        state right: whole, at least 0 = 2
        action swap
          next left = right
          next right = left
          show seen = left
        end
    """)
    result = ruleset.run("swap")
    assert (result["seen"], result.state) == (1, {"left": 2, "right": 1})
    with pytest.raises(ruledsl.RuleError, match="right: -1 is less than 0"):
        ruleset.run("swap", {"left": -1})


def test_keywords_can_be_names_and_formulas_can_span_lines():
    ruleset = rules("""
        scale = 2
        end = 3
        d20_bonus = scale +
          end * 1
        action attack
          show x = if d20_bonus = 5   # a comment
            and (scale <
              end)
            then 2D6
            else d4
        End
    """)
    assert ruleset.attack()["x"] == "2d6"


def test_modifiers_are_capped_and_a_flag_is_an_input():
    ruleset = one_formula(
        "aid", 'modifiers aid, at most 2\n flag a +1 "A"\n flag b +2 "B"\n -5 "C" if a and not b\nend'
    )
    assert [ruleset.attack(a=a, b=b)["x"] for a in (False, True) for b in (False, True)] == [0, 2, -4, 2]


def test_redefining_a_unit_moves_the_units_built_on_it():
    assert one_formula("1 km / 1 inch", "unit inch = 5 ft\nunit m = 3 ft").attack()["x"] == 600


def test_an_action_like_another_keeps_its_lines_and_replaces_those_it_names():
    ruleset = rules("""
        action attack
          bonus = 1
          show total = 10 + bonus
          show twice = total * 2
        end
        action aimed like attack
          bonus = 5
          show extra = bonus
        end
    """)
    assert dict(ruleset.run("aimed")) == {"total": 15, "twice": 30, "extra": 5}
    assert dict(ruleset.attack()) == {"total": 11, "twice": 22}


@pytest.mark.parametrize(
    ("formula", "dice", "expected"),
    [
        ("roll(4dF)", "+, 0, −, +1", 1),
        ("roll(d%)", "00", 100),
        ("roll(d10)", "0", 10),
        ("roll(2d6! - d4)", "6 6 1 2 3", 12),
        ("rolls(2, 2d6)", [1, 2, 3, 4], (3, 7)),
    ],
)
def test_given_dice(formula, dice, expected):
    assert one_formula(formula).attack(dice=dice)["x"] == expected


@pytest.mark.parametrize(
    ("dice", "code"), [("1", "too-few-dice"), ("1 2 3", "too-many-dice"), ("1 7", "impossible-die")]
)
def test_wrong_dice_name_the_roll(dice, code):
    with pytest.raises(ruledsl.RuleError, match="2d6") as caught:
        one_formula("roll(2d6)").attack(dice=dice)
    assert caught.value.code == code


def test_limits_from_a_request_must_rise_but_later_ones_may_be_missing():
    ladder = "input a: whole\ninput b: whole\nladder band on 5\n up to a -> 1\n up to b -> 2\n otherwise -> 3\nend"
    ruleset = one_formula("band", ladder)
    assert [ruleset.attack(a=9)["x"], ruleset.attack(a=1, b=5)["x"]] == [1, 2]
    for _ in range(6):  # Often enough that it is worked out ahead too.
        with pytest.raises(ruledsl.RuleError, match="6 comes after 9"):
            ruleset.attack(a=9, b=6)


def test_a_default_from_an_empty_cell_asks_for_the_input_itself():
    ruleset = one_formula("load", PREAMBLE + "input load: number = caliber.weight")
    with pytest.raises(ruledsl.NotGiven, match="add load="):
        ruleset.attack(caliber="30-06")
