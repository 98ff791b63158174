"""How terms are said without a roll, and the sentences that authors give their definitions."""

import re

import pytest
from generated import generated_case
from helpers import one_formula, rules

import ruledsl
from ruledsl.terms.dependencies import reachable
from ruledsl.wording import Wording, plural

PREAMBLE = """
    table guns
      | name | damage | loud |
      | Colt | 2      | yes  |
    end
    input gun: guns
    input a: whole
    input b: whole
    input is_hurt: yes/no
    input cover: one of "none", "full"
    option deadly: yes/no = no
    far = 20
    near = a <= far
    beats(mine, theirs) = mine > theirs
    tens(n) = round_down(n / 10)"""


def meaning(ruleset, name="x"):
    return Wording().meaning(ruleset.find_action("attack").scope.find(name))


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ('cover = "none" and not is_hurt', "cover is none and not hurt"),
        ("not (a < 2 or b >= far)", "a is at least 2 and b is less than 20"),
        ("not deadly", "the deadly option is off"),
        ("is_hurt and (a = 1 or not near)", "hurt and (a is 1 or a is more than 20)"),
        ("given(b) and b > 1", "b is more than 1"),
        ("not given(b)", "b is not given"),
        ("a not in [1, 2]", "a is neither 1 nor 2"),
        ("a not in 17 to far", "a is not from 17 to 20"),
        ("not beats(a + 1, b)", "a + 1 is at most b"),
        ("a - (b - 1) * 2", "a − (b − 1) × 2"),
        ("a - (b - 1)", "a − (b − 1)"),
        ("a / (b * 2)", "a ÷ (b × 2)"),
        ("far - 1", "19"),
        ("max(0, a - b) + 1", "(a − b, but at least 0) + 1"),
        ("min(a, b)", "the lower of a and b"),
        ("round_up(a / 2)", "a ÷ 2, rounded up"),
        ("2 * tens(a)", "2 × (tens for a)"),
        ("if gun.loud then roll(2d6) else 0", "a roll of 2d6 if gun is marked “loud”; otherwise 0"),
        ("count(rolls(a, d6) >= 5)", "how many of a rolls of d6 are at least 5"),
        ("not any(rolls(2, d6) = 1)", "none of 2 rolls of d6 is 1"),
        ("guns[cover].damage", "the damage for cover in the guns table"),
        ("gun.damage otherwise 1", "gun’s damage or, failing that, 1"),
        ('"{a} hit(s) in {far}"', "[a] hits in 20"),
    ],
)
def test_formulas_in_words(formula, words):
    assert meaning(one_formula(formula, PREAMBLE.replace("| Colt", "| none | 1 | no |\n| full"))) == words


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("sum(shot.damage)", "the damage of all shots together"),
        ("9 - count(shot.damage)", "9 − the number of shots"),
        ("count(shot.hit)", "the number of shots counted as “hit”"),
        ("not any(shot.damage >= 5)", "there is no shot whose damage is at least 5"),
    ],
)
def test_passes_in_words(formula, words):
    loop = "each shot in 1 to 2\n damage = roll(d6)\n hit = damage > 1\nend"
    assert meaning(rules(f"action attack\n{loop}\nshow x = {formula}\nend")) == words


def test_plurals():
    assert [*map(plural, ["shot", "wild die", "enemy", "volley", "pass"])] == [
        "shots", "wild dice", "enemies", "volleys", "passes"
    ]  # fmt: skip


@pytest.mark.parametrize("seed", range(40))
def test_every_term_has_words_with_no_source_text(seed):
    scope = ruledsl.loads((case := generated_case(seed)).texts[0]).find_action(case.action).scope
    for term in reachable([*scope.refusals, *scope.steps]):
        words = Wording().say(term)
        assert words and not re.search(r"[_<>=*]|[a-z]\(|[a-z]\.[a-z]", words), words


def test_a_sentence_stands_in_for_the_formula_and_braces_in_a_description_stay_letters():
    ruleset = one_formula("steps", 'input a: whole\nsteps = a * 2 "In {b}"\n  as "{a} makes {steps} step(s)"')
    assert meaning(ruleset, "steps") == "[a] makes [steps] steps"
    assert ruleset.find_action("attack").scope.find("steps").description == "In {b}"


def test_a_house_rule_that_replaces_the_formula_replaces_the_sentence(tmp_path):
    (tmp_path / "base.rules").write_text('y = 1 + 1 as "Two"\nz = 1 as "One"\naction attack\n show x = y + z\nend')
    (tmp_path / "house.rules").write_text('extends "base.rules"\nreplace y = 3\nreplace z = 4 as "Four"')
    ruleset = ruledsl.load(tmp_path / "house.rules")
    assert (meaning(ruleset, "y"), meaning(ruleset, "z")) == ("3", "Four")


@pytest.mark.parametrize("hole", ["roll(d6)", "y + 1", "other"])
def test_a_sentence_cannot_work_anything_out(hole):
    with pytest.raises(ruledsl.RuleError) as caught:
        one_formula("y + other", f'other = roll(d6)\ny = 2 as "It is {{{hole}}}"')
    assert caught.value.code == "bad-sentence"


def test_the_length_of_a_named_list():
    assert "the size of pool" in ruledsl.handout(one_formula("count(pool)", "pool = rolls(roll(d4), d6)"))
