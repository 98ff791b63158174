"""Requests to the bundled rulesets with their exact answers, which a separate model worked out from the texts."""

import json
from fractions import Fraction

import pytest
from helpers import ROOT, bundled

import ruledsl

CASES = [json.loads(line) for line in (ROOT / "tests/data/cases.jsonl").read_text("utf-8").splitlines()]
CASES = [case for case in CASES if case["ruleset"] in ruledsl.bundled()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['ruleset']}-{CASES.index(case) + 1}")
def test_case(case):
    rules, action, request = bundled(case["ruleset"]), case["action"], case["request"]
    if case.get("refused"):
        with pytest.raises(ruledsl.Refused):
            rules.odds(action, request)
        with pytest.raises(ruledsl.Refused):
            rules.run(action, request, seed=1)
        return
    odds = rules.odds(action, request)
    assert odds["hit"].chance(True) == 1 - odds["hits"].chance(0) == Fraction(case["chance_of_hit"])
    assert odds["hits"].mean == Fraction(case["mean_hits"])
    assert odds["damage"].mean == Fraction(case["mean_damage"])
    assert max(odds["damage"]) == case["max_damage"]
    assert rules.run(action, request, seed=1)["damage"] in odds["damage"]
