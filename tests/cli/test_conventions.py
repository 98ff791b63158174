"""What holds for every command: width, colour, and output that other programs read rightly."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import invoke, one_formula

import ruledsl
from ruledsl.cli.commands import COMMANDS

CALIBERS = """
table calibers
  | name  | power |
  | .38   | 5     |
  | .380  | 9     |
  | 30-06 | 12    |
  | 12    | 24    |
  | Наган | 48    |
end
action attack
  input caliber: calibers
  show share = caliber.power / 24
end
"""


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("game.rules").write_text(CALIBERS, "utf-8")


@pytest.mark.parametrize(
    "line",
    [
        "list",
        "show cypher",
        "show villains-vigilantes weapons",
        "show fudge-factor weapon",
        "attack fudge-factor weapon=zzz",
        "attack cypher colour=red",
        "attack fudge-factor weapon=UZI range=15m mode=auto hurt cover=partial --seed 7",
        "attack fudge-factor weapon=UZI range=15m mode=auto hurt --until hit --seed 7",
        *(f"{name} --help" for name in COMMANDS),
        "odds fudge-factor --by weapon --by range",
        "odds unknown-armies --by skill=20,50",
        "check wrong.rules",
    ],
)
def test_output_fits_the_terminal(line, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    Path("wrong.rules").write_text("$oops\na_rather_long_name_for_a_roll = roll(2d8ro1)\n")
    output = invoke(*line.split()).output.partition("like this:")[0]  # What follows is to be copied, so it is whole.
    assert 40 < max(map(len, output.splitlines())) <= 80


def test_the_list_of_commands_cuts_no_sentence_short():
    assert "..." not in invoke("--help").output.partition("Commands:")[2]


def test_wrapping_loses_nothing_and_keeps_a_name_on_one_line(monkeypatch):
    whole = invoke("attack", "fudge-factor", "weapon=zzz").output
    monkeypatch.setenv("COLUMNS", "50")
    narrow = invoke("attack", "fudge-factor", "weapon=zzz").output
    assert narrow.split() == whole.split()
    assert all(line.count('"') % 2 == 0 for line in narrow.splitlines())


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a terminal")
@pytest.mark.parametrize(("setting", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)])
def test_colour_can_be_turned_off(setting, coloured):
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | setting
    subprocess.run([sys.executable, "-m", "ruledsl", "show", "nothing"], stderr=terminal, env=environment, check=False)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"error[" in shown
    assert (b"\x1b" in shown) == coloured


def test_a_saved_table_is_read_rightly_by_a_spreadsheet():
    assert invoke("odds", "game.rules", "--by", "caliber", "-o", "odds.csv").exit_code == 0
    saved = Path("odds.csv").read_bytes()
    assert saved.startswith(b"\xef\xbb\xbf")
    names = [row[0] for row in csv.reader(saved.decode("utf-8-sig").splitlines())]
    assert names == ["caliber", "'.38", "'.380", "'30-06", "12", "Наган"]


def test_a_saved_table_replaces_another_only_by_force_and_never_the_rulesets_own():
    Path("notes.csv").write_text("name,power\nColt,1\n")
    Path("own.rules").write_text('extends "game.rules"\nadd to calibers\n  from "notes.csv"\nend\n')
    assert invoke("odds", "game.rules", "caliber=12", "-o", "notes.csv").exit_code == 1
    assert "file of a ruleset" in invoke("odds", "own.rules", "caliber=12", "-o", "notes.csv", "--force").output
    assert "Colt" in Path("notes.csv").read_text()
    assert invoke("odds", "game.rules", "caliber=12", "-o", "notes.csv", "--force").exit_code == 0
    assert "share" in Path("notes.csv").read_text("utf-8")


def test_a_column_does_not_mix_fractions_with_decimals():
    rows = invoke("odds", "game.rules", "--by", "caliber").output.splitlines()[2:]
    assert [row.split()[1] for row in rows] == ["0.208", "0.375", "0.5", "1", "2"]


@pytest.mark.parametrize(("seed", "written"), [(2**53 - 1, 2**53 - 1), (2**64 - 1, "18446744073709551615")])
def test_a_seed_survives_javascript_and_replays_from_a_file(seed, written):
    first = json.loads(invoke("attack", "fudge-factor", "weapon=UZI", "range=5", "--seed", seed, "--json").output)
    assert first["seed"] == written
    Path("lines.jsonl").write_text(json.dumps({"request": "weapon=UZI range=5", "seed": written, "explain": True}))
    assert json.loads(invoke("batch", "fudge-factor", "lines.jsonl").output)["dice"] == first["dice"]


@pytest.mark.parametrize("before", ["range=5", "range=5 m", "weapon=UZI", "shots=2", "skill=Good"])
def test_a_misspelt_flag_after_a_value(before):
    assert 'did you mean "fatigued"?' in invoke("attack", "fudge-factor", *before.split(), "fatiged").output


@pytest.mark.parametrize(
    ("shorthand", "mean"), [("2d8ro1", 79 / 8), ("2d20kh1", 13.825), ("2d20kl", 7.175), ("4d6dl1", 15869 / 1296)]
)
def test_the_shorthand_of_dice_rollers_gets_a_formula_that_works(shorthand, mean):
    with pytest.raises(ruledsl.RulesetError, match="dice take no letters") as raised:
        one_formula(f"roll({shorthand})")
    hint = raised.value.hint
    formula = hint[hint.rfind(" ", 0, hint.index("(")) :]
    assert float(one_formula(formula).odds()["x"].mean) == pytest.approx(mean)


def test_a_folder_that_may_not_be_read_is_not_called_missing(monkeypatch):
    def forbidden(path, **options):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", forbidden)
        (found,) = ruledsl.check("locked/game.rules")
    assert "Permission denied" in found.message
