"""An explanation can be checked from its text alone, for generated rulesets and for the rolls kept in rolls/.

After a change of wording or of a ruleset, run with RULEDSL_REWRITE=1 to rewrite those rolls, and read the difference.
"""

import os
import re
from pathlib import Path

import explained
import pytest
from generated import generated_case
from helpers import ROOT, bundled, one_formula

import ruledsl
from ruledsl.explain.tree import Line

KEPT = sorted((Path(__file__).parent / "rolls").glob("*.txt"))
COMMAND = re.compile(r"^\$ ruledsl run (\S+) (\w+) ?(.*) --seed (\d+)$", re.M)


def test_generated_rulesets_have_each_die_once_right_sums_true_comparisons_and_no_source_text():
    sums = comparisons = 0
    for seed in range(120):
        case = generated_case(seed)
        ruleset = ruledsl.loads(case.texts[0])
        for dice in range(3):
            try:
                result = ruleset.prepare(case.action, case.request).roll(seed=dice)
            except ruledsl.RuleError:
                continue
            assert not explained.faults(result), f"case {seed}, seed {dice}"
            sums += len([*explained.sums(result.explanation())])
            comparisons += len([*explained.comparisons(result.explanation())])
    assert sums > 150 and comparisons > 50


def test_the_checks_see_a_wrong_explanation():
    lines = (Line("working", "9 is at least 10, hit", "Hit", ("d20 [4]", "to_hit +2")),)
    wrong = one_formula("1").attack().explanation()._replace(lines=lines)
    assert [(total, said) for _, total, said in explained.sums(wrong)] == [(6, 9)]
    assert [*explained.comparisons(wrong)] == [("9 is at least 10", False)]
    assert (explained.source_text(wrong), explained.dice_shown(wrong)) == (["to_hit +2"], ["4"])


@pytest.mark.parametrize("path", KEPT, ids=lambda path: path.stem)
def test_kept_rolls(path):
    kept, now = path.read_text("utf-8"), []
    for command in COMMAND.finditer(kept):
        name, action, request, seed = command.groups()
        ruleset = bundled(ROOT / name if name.endswith(".rules") else name)
        result = ruleset.run(action, ruleset.read_request(action, request), seed=int(seed))
        assert not explained.faults(result), command[0]
        now.append(f"{command[0]}\n{result.explain()}\n")
    if os.environ.get("RULEDSL_REWRITE"):
        path.write_text("\n".join(now), "utf-8")
    else:
        assert (len(now), "\n".join(now)) == (10, kept)
