"""The commands that roll, list and show, and the contract that all commands share."""

import json

import pytest
from helpers import bundled, invoke

from ruledsl.cli.commands import COMMANDS

SHOT = ["fudge-factor", "weapon=UZI", "range=15m", "skill=Good"]


def test_an_attack_gives_the_answer_and_then_every_reason():
    result = invoke("attack", *SHOT, "mode=auto", "bursts=2", "hurt", "--dice", "+,0,+,-, 0,-,0,0")
    assert result.output == (
        "1 hit, 6 damage\n"
        "\n"
        "Range 15 m is within 20 m (SMG Fair), so the range band is Fair.\n"
        "Shot 1   Skill Good, 4dF [+ 0 + -] +1, Hurt -1                 Good against difficulty Fair, hit by 1\n"
        "         9mm +3, Burst +2, Margin +1                           6 damage, Very Hurt (wounds table)\n"
        "Shot 2   Skill Good, 4dF [0 - 0 0] -1, Hurt -1, Follow-up -1   Poor against difficulty Fair, miss\n"
        "ammo 40 -> 34\n"
    )


def test_json_for_a_roll():
    document = json.loads(invoke("attack", *SHOT, "--dice", "0,0,0,+", "--json").stdout)
    expected = {"band": "Fair", "difficulty": "Fair", "hit": True, "hits": 1, "damage": 5, "rounds": 1}
    assert document["passes"] == {"shot": [{"result": "Great", "hit": True, "damage": 5, "wound": "Very Hurt"}]}
    assert (document["outputs"], document["state"], document["seed"]) == (expected, {"ammo": 39}, None)


def test_a_seed_gives_the_same_roll_as_in_python():
    document = json.loads(invoke("attack", *SHOT, "mode=auto", "--json").stdout)
    result = bundled("fudge-factor").attack(weapon="UZI", range=15, skill="Good", mode="auto", seed=document["seed"])
    assert (document["outputs"], document["dice"]) == (dict(result), result.dice)


def test_json_for_odds():
    document = json.loads(invoke("odds", "fudge-factor", "weapon=Colt", "Cobra", "range=10", "m", "--json").stdout)
    damage = document["outputs"]["damage"]
    assert damage["mean"] == "202/81"
    assert damage["outcomes"][:2] == [{"value": 0, "p": "31/81"}, {"value": 3, "p": "19/81"}]


def test_odds_draw_a_histogram_with_an_at_least_column():
    lines = [line.split() for line in invoke("odds", *SHOT, "--of", "damage").output.splitlines()]
    assert ["chance", "at", "least"] in lines
    assert ["3", "19.8%", "81.5%"] in [line[:3] for line in lines]


@pytest.mark.parametrize(
    ("args", "code"),
    [
        (["attack", "fudge-factor", "weapon=UZI"], "missing-input"),
        (["attack", *SHOT, "shots=9"], "refused"),
        (["attack", "fudge-facter"], "unknown-ruleset"),
        (["attack", "nowhere.rules"], "missing-file"),
        (["run", "fudge-factor", "relaod"], "unknown-action"),
        (["odds", *SHOT, "--of", "damag > 1"], "unknown-name"),
        (["odds", *SHOT, "mode=auto", "--of", "damage", "--limit", "odds_steps=10"], "limit"),
        (["show", "fudge-factor", "nothing"], "unknown-name"),
    ],
)
def test_a_wrong_request_exits_with_1(args, code):
    plain, as_json = invoke(*args), invoke(*args, "--json")
    assert (plain.exit_code, as_json.exit_code, plain.stdout) == (1, 1, "")
    error = json.loads(as_json.stdout)["error"]
    assert error["code"] == code
    assert error["message"] in plain.stderr


@pytest.mark.parametrize("args", [["attack"], ["nonsense"], ["attack", *SHOT, "--seed", "1", "--dice", "0"]])
def test_wrong_usage_exits_with_2(args):
    assert invoke(*args).exit_code == 2


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples(name):
    assert f"ruledsl {name}" in invoke(name, "--help").output.partition("Example")[2]


def test_show_lists_inputs_tables_and_the_names_to_change():
    overview = invoke("show", "fudge-factor").output
    assert all(word in overview for word in ("max_range", "31 rows", "burst_bonus", "attack.shot.hit"))
    assert "Kalishnikov AK-47" in invoke("show", "fudge-factor", "weapons").output
    assert 'remove "Hurt" from to_hit' in invoke("show", "fudge-factor", "to_hit").output
    assert "fudge-factor" in [each["name"] for each in json.loads(invoke("list", "--json").stdout)["rulesets"]]


def test_one_hard_output_does_not_lose_the_others(tmp_path):
    path = tmp_path / "x.rules"
    path.write_text("action attack\n show hard = roll(d9000) * roll(d9000)\n show easy = roll(d6)\nend")
    plain, as_json = invoke("odds", path), invoke("odds", path, "--json")
    assert (plain.exit_code, as_json.exit_code) == (1, 1)
    assert "easy: mean 3.50" in plain.stdout and "hard is left out" in plain.stdout and "x.rules:2:" in plain.stdout
    document = json.loads(as_json.stdout)
    assert (document["outputs"]["easy"]["mean"], document["too_hard"]) == ("7/2", ["hard"])
    assert document["error"]["code"] == "limit"


def test_show_and_check_and_new_read_plainly(tmp_path):
    file = tmp_path / "my guns.rules"
    assert f'ruledsl serve "{file}"' in invoke("new", str(file)).output
    table = "table guns\n| name | Short (m) | top_damage |\n| Colt | 5 | 1 |\n| Bow | 9 | |\nend"
    file.write_text(f"{table}\ninput gun: guns\naction attack\nshow x = gun.top_damage\nend")
    assert "name Short (m) top_damage" in " ".join(invoke("show", str(file), "guns").output.split())
    assert "this can fail: it needs the top_damage" in invoke("check", str(file)).output
