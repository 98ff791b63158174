"""What is offered at the cursor, which each text marks with ‸."""

import pytest
from helpers import quick_messages

from ruledsl.editing import Analysis, complete
from ruledsl.editing.choices import lines
from ruledsl.editing.places import edited

HOUSE = 'extends "fudge-factor"\n'


def completed(marked):
    """The text as each choice would leave it."""
    analysis = Analysis(HOUSE + marked.replace("‸", ""))
    place, choices = complete(analysis, len(HOUSE) + marked.index("‸"))
    return [edited(analysis.file, [(place, each.offer.text)]).removeprefix(HOUSE) for each in choices]


@pytest.mark.parametrize(
    ("marked", "added"),
    [
        ("x = burst_bo‸", "nus"),
        ("x = (1 + burst_bo‸\ny = 2", "nus"),
        ("x = weapon.cal‸", "iber"),
        ("x = weapon.caliber.sl‸", "ug"),
        ('x = weapons["UZI"].mag‸', "azine"),
        ('x = weapons["Walt‸"]', "her PPK"),
        ('x = mode = "a‸"', "uto"),
        ('x = weapon.class in ["rifle", "sn‸', "iper rifle"),
        ("x = Trait.Su‸", "perb"),
        ("x = 3 y‸", "d"),
        ("f(amount) = amo‸", "unt"),
        ("input x: Tr‸", "ait"),
        ('input x: one of "near", "far" = "f‸', "ar"),
        ("replace attack.shot.hit = marg‸", "in"),
        ("add to attack\n  show x = sum(shot.dam‸\nend", "age"),
        ("add to attack\n  next am‸\nend", "mo"),
        ('add to shot\n  note "🎯 by {marg‸}"\nend', "in"),
        ('add to sequence\n  numb‸ "More"\nend', "er"),
        ("add to weapons\n  | name | cal‸\nend", "iber"),
        ("add to weapons\n  | name | caliber |\n  | Sten | 9‸ |\nend", "mm"),
        ("add to weapons\n  | Sten | sni‸\nend", "per rifle"),
        ('example "a"\n  run rel‸\nend', "oad"),
        ('example "a"\n  run attack weapon=UZI ran‸\nend', "ge="),
        ('example "a"\n  run attack weapon=UZI fati‸\nend', "gued"),
        ('example "a"\n  run attack weapon.cal‸\nend', "iber"),
        ('example "a"\n  run attack skill=Sup‸\nend', "erb"),
        ('example "a"\n  run reload\n  expect loade‸\nend', "d"),
        ('replace weapons["UZI"].ra‸', "te = 2"),
    ],
)
def test_the_first_choice(marked, added):
    assert completed(marked)[0] == marked.replace("‸", added)


@pytest.mark.parametrize(
    ("marked", "whole"),
    [
        ("replace Follow-up‸", "replace follow_up = -1"),
        ("replace burst damage‸", "replace burst_bonus = +2"),
        ("replace low light‸", 'replace to_hit["Low light"] = -1'),
        ("replace uzi magazine‸", 'replace weapons["UZI"].magazine = "25, 32, 40"'),
        ('replace to_hit["Hu‸"]', 'replace to_hit["Hurt"] = -1'),
        ('remove "Long‸"', 'remove "Long range" from punch'),
    ],
)
def test_a_house_rule_is_found_by_its_words(marked, whole):
    assert whole in completed(marked)[:2]


@pytest.mark.parametrize("marked", ["# ran‸", 'title "ran‸"', "input ran‸", "x = marg‸"])
def test_nothing_that_cannot_stand_there(marked):
    assert not [each for each in completed(marked) if each.rstrip('"').endswith(("range", "margin"))]


def test_a_missing_parent_leaves_the_own_names():
    text = 'extends "nowhere"\nbonus = 1\nx = bo'
    assert complete(Analysis(text), len(text)).choices[0].label == "bonus"


@pytest.mark.parametrize(("block", "around"), [("file", "{}"), ("action", "action a\nshow b = 1\n{}\nend")])
def test_whole_blocks_have_no_mistakes(block, around):
    for choice in lines(block):
        if choice.offer.chosen and choice.label != "example":
            found = quick_messages(around.format(choice.offer.text))
            assert [each for each in found if each.severity == "error"] == [], choice.label
