"""Fights and duels through the command line, sweeps, comparisons, files and `batch`."""

import csv
import io
import json
from fractions import Fraction

import pytest
from fight_models import FRONTIER, frontier, until
from helpers import bundled, invoke

import ruledsl

GOAL = ("--until", "damage >= 8")
DUEL = ("duel", FRONTIER, "gun=Revolver skill=3", "gun=Musket", *GOAL)


def mean_rounds(gun, skill=0):
    chances, _ = until(frontier(gun, skill), lambda total, _: total >= 8)
    return pytest.approx(sum(count * chance for count, chance in chances.items()))


def rows(*args):
    return list(csv.DictReader(io.StringIO(invoke(*args, "--csv").stdout)))


def test_a_fight_as_text_json_and_csv():
    command = ("odds", FRONTIER, "gun=Musket", *GOAL)
    document = json.loads(invoke(*command, "--json").stdout)
    assert (float(Fraction(document["rounds"]["mean"])), document["never"]) == (mean_rounds("Musket"), "0")
    first = Fraction(12, 20) * Fraction(79, 100)
    assert document["rounds"]["outcomes"][0] == {"value": 1, "p": str(first), "by_then": float(first)}
    assert rows(*command)[0] == {"rounds": "1", "chance": "0.474", "by then": "0.474"}
    assert "rounds on reload, on average: The gun is empty" in invoke(*command).stdout


def test_a_sweep_of_fights():
    table = rows("odds", FRONTIER, "--by", "gun=Pepperbox,Musket", "--by", "range=10,60", *GOAL)
    assert [float(row["mean rounds"]) for row in table[::2]] == [mean_rounds("Pepperbox"), mean_rounds("Musket")]
    assert {row["note"] for row in table[1::2]} == {"refused: Out of range"}
    assert float(table[2]["rounds on reload"]) > float(table[0]["rounds on reload"]) > 0


def test_a_sweep_can_go_through_the_input_of_a_reload():
    request = {"weapon": "pistol", "caliber": "9mm", "range": 10, "ammo": 0}
    one, two = ruledsl.sweep(bundled("fudge-bonar"), by="magazine=1,2", until="rounds >= 2", **request)
    assert (dict(one["rounds"]), dict(two["rounds"])) == ({4: 1}, {3: 1})


def test_a_comparison_of_fights():
    (row,) = rows("odds", FRONTIER, "gun=Revolver", "--with", "skill=3", *GOAL)
    assert float(row["mean rounds (with skill=3)"]) == mean_rounds("Revolver", 3)
    assert float(row["mean rounds (frontier)"]) == mean_rounds("Revolver")


def test_a_sweep_of_repeats_counts_refused_rounds():
    command = ("odds", FRONTIER, "--by", "gun=Musket,Carbine", "--repeat", 2)
    assert [row["rounds refused"] for row in rows(*command)] == ["1", "0.05"]
    assert (
        "Rounds refused, as in: The gun is empty\nRounds refused, as in: The gun is jammed" in invoke(*command).stdout
    )
    assert [row["rounds on reload"] for row in rows(*command, "--else", "any")] == ["0.9", "0"]


def test_a_duel_and_a_sweep_of_its_second_side():
    document = json.loads(invoke(*DUEL, "--json").stdout)
    chances = [*map(Fraction, (*document["first"], document["together"], document["never"]))]
    assert sum(chances) == 1
    assert [float(cell) for cell in [*rows(*DUEL)[0].values()][1:5]] == pytest.approx(chances)
    swept = json.loads(invoke(*DUEL[:3], "skill=0", "--by", "gun=Musket,Carbine", *GOAL, "--json").stdout)
    assert swept["points"][0]["first"] == document["first"] != swept["points"][1]["first"]
    assert "do not affect each other" in invoke(*DUEL).stdout


def test_a_duel_under_a_house_rule_that_adds_an_input():
    house = ruledsl.loads('extends "fudge-factor"\nadd to to_hit\n  flag laser +1 "Laser"\nend')
    asked = {"weapon": "UZI", "range": 20, "until": "hit"}
    ((new, old),) = ruledsl.compare(house, house.parent, sides=[{"laser": True}, {}], **asked)
    assert new.fight.first[0] > old.fight.first[0] == old.fight.first[1]
    with pytest.raises(ruledsl.RuleError, match="no input called"):
        ruledsl.compare(house, house.parent, sides=[{"lazer": True}, {}], **asked)


@pytest.mark.parametrize("command", [("odds", FRONTIER, "gun=Musket", *GOAL), DUEL])
@pytest.mark.parametrize("more", [(), ("--with", "armor=1"), ("--by", "range=10..60:25")])
def test_charts(command, more, tmp_path):
    assert invoke(*command, *more, "--chart", tmp_path / "a.svg").exit_code == 0
    drawn = (tmp_path / "a.svg").read_text("utf-8")
    assert "until damage &gt;= 8" in drawn
    assert ("Mean rounds" if "--by" in more else "Goal met by then") in drawn


def test_a_fight_is_told_from_a_seed():
    command = ("attack", FRONTIER, "gun=Musket", "--until", "hits >= 2", "--seed", 5)
    text = invoke(*command).stdout
    assert "The gun is empty, so reload" in text
    assert text.endswith("seed 5\n")
    told = json.loads(invoke(*command, "--json").stdout)["told"]
    assert sum(each["result"]["outputs"].get("hits", 0) for each in told) == 2 == told[-1]["totals"]["hits"]
    assert invoke(*DUEL, "--seed", 5).stdout.startswith("Round 1, gun=Revolver skill=3\n")


def test_batch():
    goal = {"until": "damage >= 8"}
    lines = [
        {"request": "gun=Musket", **goal, "else": "none"},
        {"duel": ["gun=Revolver skill=3", {"gun": "Musket"}], **goal},
        {"request": "gun=Musket", **goal, "seed": 5},
        {"request": "gun=Musket", "odds": True, "repeat": 2, "else": ["reload"]},
        {"duel": ["gun=Musket"], **goal},
        {"request": "gun=Musket", **goal, "repeat": 2},
        {"request": "gun=Musket", "until": [1]},
    ]
    dry, duel, rolled, repeated, *wrong = ruledsl.batch(bundled(FRONTIER), lines)
    assert dry["never"] == "263/500"
    assert duel == json.loads(invoke(*DUEL, "--json").stdout)
    assert (rolled["seed"], rolled["met"]) == (5, [True])
    assert [(each["action"], each["rounds"]) for each in repeated["lost"]] == [("reload", "9/10"), (None, "1/10")]
    assert [each["error"]["code"] for each in wrong] == ["bad-line", "bad-line", "bad-value"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (("odds", FRONTIER, "gun=Musket", *GOAL, "--repeat", 2), "takes no --of or --repeat"),
        (("odds", FRONTIER, "gun=Musket", "--else", "reload"), "needs --until or --repeat"),
        (("odds", FRONTIER, "gun=Musket", *GOAL, *GOAL), "a fight takes one goal"),
        (("odds", FRONTIER, "gun=Musket", *GOAL, "--else", "relod"), 'did you mean "reload"'),
        ((*DUEL, "--by", "gun"), "both sides have their own gun"),
        (("duel", FRONTIER, "gun=Musket", "skill=1", *GOAL), 'this is for the side "skill=1"'),
    ],
)
def test_mistakes(command, words):
    result = invoke(*command)
    assert result.exit_code
    assert words in result.stderr
