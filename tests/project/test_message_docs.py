"""docs/messages.md lists every code, and its wrong and right samples are just that."""

import ast
import re
from pathlib import Path

import pytest
from helpers import ROOT, invoke

import ruledsl

PAGE = (ROOT / "docs" / "messages.md").read_text("utf-8")
PAIRS = re.findall(r"^### (\S+)\n.*?^```wrong\n(.*?)^```\n\n```rules\n(.*?)^```", PAGE, re.M | re.S)
COMMANDS = re.findall(r"^\| `([a-z-]+)` \| [^|]+ \| `([^`]+)` \| `([^`]+)` \|$", PAGE, re.M)
LISTED = {code for code, _, _ in PAIRS} | set(re.findall(r"^\| `([a-z]+(?:-[a-z]+)*)` \|", PAGE, re.M))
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
    "__init__",
}


def block(opening):
    return PAGE.partition(opening)[2].partition("```")[0]


def test_the_page_lists_the_codes_of_the_source_and_no_others():
    codes = {
        node.args[0].value
        for path in (ROOT / "ruledsl").rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", getattr(node.func, "attr", "")) in TAKE_A_CODE
        and len(node.args) > 1
        and isinstance(node.args[0], ast.Constant)
    }
    assert codes == LISTED
    assert len(PAIRS) == PAGE.count("\n### ")


@pytest.mark.parametrize(("code", "wrong", "right"), PAIRS, ids=[pair[0] for pair in PAIRS])
def test_a_pair_of_samples(code, wrong, right):
    (found,) = ruledsl.check_text(wrong)
    is_warning = PAGE.index(f"### {code}\n") > PAGE.index("## Warnings")
    assert (found.code, found.severity) == (code, "warning" if is_warning else "error")
    assert found.hint
    assert ruledsl.check_text(right) == []


@pytest.mark.parametrize(("code", "wrong", "right"), COMMANDS, ids=[row[0] for row in COMMANDS])
def test_a_pair_of_commands(code, wrong, right, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("trouble.rules").write_text(block("# trouble.rules\n"), "utf-8")
    failed = invoke(*wrong.split())
    assert failed.exit_code == 1
    assert failed.output.startswith("refused:" if code == "refused" else f"error[{code}]")
    assert invoke(*right.split()).exit_code == 0


def test_the_opening_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.rules").write_text(block('title="mine.rules"\n'), "utf-8")
    assert invoke("check", "mine.rules").output == block('title="what check prints"\n')
