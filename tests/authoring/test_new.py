"""`ruledsl new`."""

import re
import shlex
from pathlib import Path

import pytest
from abilities import needs_links
from helpers import ROOT, invoke

import ruledsl

PARENTS = sorted(path.stem for path in ROOT.glob("rulesets/*.rules"))


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def start(file, *options):
    """Make a file, and run every command that should work on it, those in its comments too."""
    assert invoke("new", file, *options).exit_code == 0
    suggested = [shlex.split(line) for line in re.findall(r"#   ruledsl (.*)", Path(file).read_text("utf-8"))]
    for words in [["check", "--strict", file], ["test", file], ["fmt", "--check", file], *suggested]:
        result = invoke(*words)
        assert result.exit_code == 0, result.output
    return ruledsl.load(file)


def test_a_plain_start():
    rules = start("my street-guns.rules")
    assert rules.title == "My street guns"
    assert rules.odds(weapon="Pistol", range=15)["hit"].mean * 20 == 11


@pytest.mark.parametrize("parent", PARENTS)
def test_every_bundled_parent(parent):
    rules = start("house.rules", "--extends", parent)
    assert len(ruledsl.run_examples(rules).examples) == bool(rules.actions)


@pytest.mark.parametrize("parent", ruledsl.bundled())
def test_each_suggested_change_works_once_its_marks_are_off(parent):
    start("house.rules", "--extends", parent)
    text = Path("house.rules").read_text("utf-8")
    changes = re.findall(r"(?m)^# (?:add to .*\n(?:#  .*\n)+# end|replace .*)$", text)
    assert len(changes) == 3
    for change in changes:
        text = text.replace(change, re.sub("(?m)^# ", "", change))
        assert ruledsl.run_examples(ruledsl.loads(text)).passed
    assert ruledsl.check_text(text) == []


@pytest.mark.parametrize(
    ("text", "examples"),
    [
        ("", []),
        ("action duel\n show x = 1\nend\n", []),
        (
            'action duel\n show x = 1\nend\nexample "no"\n run duel\n expect x = 2\nend\n'
            'example "yes $file"\n run duel\n expect x =\n   1\nend\n',
            ["yes $file"],
        ),
    ],
)
def test_a_parent_of_your_own(text, examples):
    Path("games/base").mkdir(parents=True)
    Path("games/base/old.rules").write_text(text)
    rules = start("games/new.rules", "--extends", "games/base/old.rules")
    assert 'extends "base/old.rules"' in Path("games/new.rules").read_text()
    assert [example.name for example in ruledsl.run_examples(rules).examples] == examples


def test_the_ending_is_added():
    invoke("new", "mine")
    assert Path("mine.rules").is_file()


@needs_links
def test_it_never_overwrites():
    Path("mine.rules").write_text("precious")
    Path("link.rules").symlink_to("elsewhere")
    for name in ("mine.rules", "mine", "link.rules"):
        result = invoke("new", name)
        assert result.exit_code == 1
        assert "already there" in result.stderr
    assert Path("mine.rules").read_text() == "precious"
    assert not Path("elsewhere").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a.rules", "--extends", "fudge-facter"], 'did you mean "fudge-factor"'),
        (["a.rules", "--extends", "broken.rules"], "broken.rules:1"),
        (["sub/a.rules", "--extends", "good.rules"], "outside this ruleset's folder"),
        (["nowhere/a.rules"], "no such folder"),
    ],
)
def test_nothing_is_written_after_a_mistake(words, message):
    Path("broken.rules").write_text("x = y")
    Path("good.rules").write_text("x = 1")
    Path("sub").mkdir()
    result = invoke("new", *words)
    assert result.exit_code == 1
    assert message in result.stderr
    assert not Path(words[0]).exists()
