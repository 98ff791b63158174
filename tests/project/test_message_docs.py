"""docs/messages.md lists every code, and the wrong and right samples of each code are just that."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from helpers import ROOT, invoke

import ruledsl

PAGE = (ROOT / "docs" / "messages.md").read_text("utf-8")
SAMPLES = tomllib.loads(Path(__file__).with_name("message_samples.toml").read_text("utf-8"))
PAIRS = [(severity, code) for severity in ("error", "warning") for code in SAMPLES[severity]]
TAKE_A_CODE = {
    "RuleError",
    "TooFewDice",
    "NotGiven",
    "EmptyCell",
    "LimitError",
    "Refused",
    "Diagnostic",
    "warning",
    "_report",
}


def listed(text):
    """The codes in the first column of some tables."""
    return {code for cell in re.findall(r"^\|([^|]+)\|", text, re.M) for code in re.findall(r"`(.+?)`", cell)}


def block(opening):
    return PAGE.partition(opening)[2].partition("```")[0]


def codes_in(tree, takers):
    return {
        node.args[0].value
        for node in ast.walk(tree)
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", getattr(node.func, "attr", "")) in takers
        and len(node.args) > 1
        and isinstance(node.args[0], ast.Constant)
    }


def test_the_page_lists_the_codes_of_the_source_and_no_others():
    codes = set()
    for path in (ROOT / "ruledsl").rglob("*.py"):
        for statement in ast.parse(path.read_text("utf-8")).body:
            is_error = TAKE_A_CODE & {ast.unparse(base) for base in getattr(statement, "bases", ())}
            codes |= codes_in(statement, TAKE_A_CODE | {"__init__"} if is_error else TAKE_A_CODE)
    assert codes == listed(PAGE)


@pytest.mark.parametrize(("severity", "heading"), [("error", "Errors in a ruleset"), ("warning", "Warnings")])
def test_each_message_about_a_ruleset_has_samples(severity, heading):
    assert set(SAMPLES[severity]) == listed(PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0])


@pytest.mark.parametrize(("severity", "code"), PAIRS)
def test_a_pair_of_samples(severity, code):
    sample = SAMPLES[severity][code]
    (found,) = ruledsl.check_text(sample["wrong"])
    assert (found.code, found.severity) == (code, severity)
    assert found.hint
    assert ruledsl.check_text(sample["right"]) == []


@pytest.mark.parametrize("code", SAMPLES["command"])
def test_a_pair_of_commands(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("trouble.rules").write_text(SAMPLES["trouble"]["rules"], "utf-8")
    sample = SAMPLES["command"][code]
    failed = invoke(*sample["wrong"].split())
    assert failed.exit_code == 1
    assert failed.output.startswith("refused:" if code == "refused" else f"error[{code}]")
    assert invoke(*sample["right"].split()).exit_code == 0


def test_the_opening_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.rules").write_text(block('title="mine.rules"\n'), "utf-8")
    assert invoke("check", "mine.rules").output == block('title="what check prints"\n')
