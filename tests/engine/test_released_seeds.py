"""A seed gives the roll that it gave in 0.1.0, which wrote the data: for each seed, the dice and then the outputs."""

import json

import pytest
from helpers import ROOT

import ruledsl

LINES = [json.loads(line) for line in (ROOT / "tests/data/released-seeds.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("name", dict.fromkeys(line["ruleset"] for line in LINES))
def test_a_released_seed_gives_the_same_roll(name, however_often):
    paths = (ROOT / folder / f"{name}.rules" for folder in ("examples", "tests/benchmarks/rules"))
    rules = ruledsl.load(next((path for path in paths if path.exists()), name))
    for line in (line for line in LINES if line["ruleset"] == name):
        for seed, released in line["rolls"].items():
            result = rules.run("attack", line["request"], seed=int(seed))
            assert [" ".join(result.dice), *(result[output] for output in line["outputs"])] == released, (seed, line)
