"""Real dice are asked for one roll at a time."""

import json

import pytest
from helpers import command

import ruledsl

RULES = ruledsl.loads("""
action attack
  to_hit = roll(4dF)
  show hit = to_hit >= 0
  show damage = if hit then roll(3d6) + 1 else 0
end
action pool
  each turn in 1 to 1
    show sixes = count(rolls(3, d6) = 6)
  end
  show wild = roll(2d4!)
end
""")


def asked(action, answers):
    throw, questions = ruledsl.RealDice(RULES, action, {}), []
    for answer in answers:
        questions.append((str(throw.needed), throw.needed.takes_total))
        throw.answer(answer)
    assert throw.needed is None
    return questions, throw


def test_only_the_rolls_that_happen_are_asked_for():
    assert asked("attack", ["- 0 0 0"])[0] == [("To hit: 4dF", True)]
    questions, throw = asked("attack", ["+,0,0,-", "1 2", "6"])
    assert [text for text, _ in questions] == ["To hit: 4dF", "Damage: 3d6", "Damage: d6"]
    assert throw.result["damage"] == 10


@pytest.mark.parametrize("total", range(3, 19))
def test_a_total_will_do_and_is_shown_as_one(total):
    _, throw = asked("attack", ["+3", str(total)])
    assert throw.result["damage"] == total + 1
    assert f"3d6 [total {total}]" in str(throw.explanation())


def test_a_pool_and_exploding_dice_take_no_total():
    questions, throw = asked("pool", ["6", "6 1", "4 2", "3"])
    assert questions == [("Sixes: 3d6", False), ("Sixes: 2d6", False), ("Wild: 2d4!", False), ("Wild: d4!", False)]
    assert (throw.result["wild"], throw.result.passes["turn"][0]["sixes"]) == (9, 2)


@pytest.mark.parametrize("answer", ["2", "19", "1 2 7", "1 2 3 4", "x"])
def test_an_answer_that_cannot_be_right_is_not_taken(answer):
    throw = ruledsl.RealDice(RULES, "attack", {}, ["0"])
    with pytest.raises(ruledsl.RuleError):
        throw.answer(answer)
    assert str(throw.needed) == "Damage: 3d6"


def test_a_scene_logs_nothing_until_it_has_all_the_dice():
    scene = ruledsl.Scene(RULES)
    with pytest.raises(ruledsl.RuleError, match="too-few-dice"):
        scene.roll(dice=["0"])
    assert scene.log == ()
    assert scene.roll(dice=["0", "12"])["damage"] == 13


def test_the_command_line_asks_again_after_a_slip_and_stops_when_its_input_does(tmp_path):
    (path := tmp_path / "a.rules").write_text(RULES.text)
    done = command("attack", path, "--ask", "--json", input="+ + 0 0\n20\n12\n")
    assert json.loads(done.stdout)["outputs"] == {"hit": True, "damage": 13}
    assert done.stderr.count("Damage: 3d6") == 2
    assert "too-few-dice" in command("attack", path, "--ask", input="0\n").stderr
