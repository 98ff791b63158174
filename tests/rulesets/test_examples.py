"""Everything in examples/ loads cleanly, passes its own examples, and does what its comments say."""

import re
import runpy
import shlex
import subprocess
import sys

import pytest
from helpers import ROOT, brute_force, invoke

import ruledsl

EXAMPLES = ROOT / "examples"
each_ruleset = pytest.mark.parametrize("path", sorted(EXAMPLES.rglob("*.rules")), ids=lambda path: path.stem)


def suggested_command(path):
    return shlex.split(re.search(r"^#\s+ruledsl (.*)", path.read_text("utf-8"), re.MULTILINE)[1])


@each_ruleset
def test_it_is_clean_and_its_examples_pass(path):
    assert ruledsl.check(path) == []
    examples = ruledsl.run_examples(ruledsl.load(path)).examples
    assert examples
    assert [str(failure) for example in examples for failure in example.failures] == []


@each_ruleset
def test_the_command_in_its_comment_runs(path, monkeypatch):
    monkeypatch.chdir(ROOT)
    words = suggested_command(path)
    assert ROOT / words[1] == path
    result = invoke(*words)
    assert result.exit_code == 0, result.output


@each_ruleset
def test_every_attack_gives_hit_hits_and_damage(path):
    rules = ruledsl.load(path)
    request = rules.read_request("attack", suggested_command(path)[2:])
    odds = rules.odds("attack", request)
    assert odds["hit"].chance(False) == odds["hits"].chance(0) <= odds["damage"].chance(0)
    for seed in range(40):
        result = rules.run("attack", request, seed=seed)
        assert result["hit"] == (result["hits"] > 0)
        assert result["damage"] in odds["damage"]
        assert rules.run("attack", request, dice=result.dice) == result
        assert not result["hit"] or f"{result['damage']} damage" in result.explain().splitlines()[0]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("misfire", "weapon=Pistol weapon.damage=1d2 range=90ft bonus=3 armor_class=14"),
        ("rapid-fire", "skill=12 range=5yd shots=2 bullet=1d2"),
        ("volleys", "skill=30 rounds=3 bullet=1d2 bonus_dice=1"),
        ("autofire", "gun=Holdout range=10m skill=13 armor=7 darkness"),
        ("pushed-dice", "gun=Sidearm attribute=d6 skill=d2 ammo_dice=1 armor=1 push=always"),
    ],
)
def test_odds_equal_every_way_that_the_dice_can_fall(name, words):
    rules = ruledsl.load(EXAMPLES / f"{name}.rules")
    request = rules.read_request("attack", words)
    assert {output: dict(odds) for output, odds in rules.odds("attack", request).items()} == brute_force(
        rules, "attack", request
    )


def test_the_readme_lists_every_ruleset():
    listed = re.findall(r"\]\((.*?\.rules)\)", (EXAMPLES / "README.md").read_text("utf-8"))
    assert {EXAMPLES / name for name in listed} == set(EXAMPLES.rglob("*.rules"))


def test_the_gunfight_carries_ammunition_and_jams():
    gunfight = runpy.run_path(str(EXAMPLES / "gunfight.py"))["gunfight"]
    seen = set()
    for seed in range(20):
        story = list(gunfight(seed))
        assert story[-1].endswith("wins.")
        for name, magazine in ("Sheriff", 6), ("Outlaw", 8):
            ammo, jammed = magazine, False
            for line in (line for line in story if line.startswith(f"  {name} ")):
                verb = line.split()[1].rstrip(",")
                assert verb in (["clears"] if jammed else ["hits", "misses"] if ammo else ["reloads"])
                ammo, jammed = {"clears": ammo, "reloads": magazine}.get(verb, ammo - 1), "jams" in line
                assert line.endswith(f"(ammo {ammo})")
                seen.add(verb)
    assert seen == {"hits", "misses", "clears", "reloads"}


def test_the_gunfight_runs_as_a_script_and_a_seed_repeats_it():
    line = [sys.executable, EXAMPLES / "gunfight.py", "3"]
    first, second = (subprocess.run(line, capture_output=True, text=True, timeout=60, check=True) for _ in range(2))
    assert first.stdout == second.stdout
    assert first.stdout.startswith("Round 1\n")
