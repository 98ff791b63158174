"""Rolls, explanations, odds, rounds and sweeps are one meaning: that of the reference interpreter in tests/support.

To see a seed that fails, cut down: python tests/support/agreement.py --show SEED --only CHECK
"""

from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache

import pytest
import reference
from agreement import verdicts
from generated import generated_case
from generated.nests import nest_case
from generated.places import place_case
from generated.pools import pool_case
from generated.retries import retry_case
from generated.tangles import tangled_case
from trials import CHECKS, MOST_THROWS, Trial

RARE_FORMS = [907, 1261, 1420, 2680, 3040, 3397, 3467, 3769, 4090, 4407, 4472, 4626, 4961, 6157, 8166, 8971, 9008]
RARE_FORMS += [10076, 10338, 14323, 32559, 34358, 38952]
SEEDS = [*range(200), *RARE_FORMS]


@cache
def verdicts_by_seed():
    return {seed: verdicts(generated_case(seed)) for seed in SEEDS}


@pytest.mark.parametrize("check", CHECKS)
def test_generated_rulesets_agree_with_the_reference(check):
    made = {seed: found[check] for seed, found in verdicts_by_seed().items() if check in found}
    assert {seed: problem for seed, problem in made.items() if problem} == {}
    assert len(made) > 0.9 * len(SEEDS)


@pytest.mark.parametrize("case", [tangled_case, retry_case, pool_case, nest_case, place_case])
def test_dice_that_are_read_again_and_again_agree_with_the_reference(case):
    found = {seed: verdicts(case(seed), ["odds"]) for seed in range(200)}
    assert {seed: each["odds"] for seed, each in found.items() if each.get("odds")} == {}
    assert sum(map(len, found.values())) > 180


@pytest.mark.parametrize("seed", range(12))
def test_seeded_rolls_fit_the_chances(seed):
    Trial(generated_case(seed)).check_frequencies()


def test_errors_and_refusals_are_common_but_most_rulesets_have_odds():
    ends, codes = Counter(), set()
    for case in map(generated_case, SEEDS):
        with suppress(reference.TooManyThrows):
            throws = reference.every_throw(reference.Ruleset(*case.texts), case.action, case.request, most=MOST_THROWS)
            assert sum(throw.chance for throw in throws) == 1
            failing = sum(throw.chance for throw in throws if throw.failure)
            ends[{0: "never", 1: "always"}.get(failing, "sometimes")] += 1
            codes |= {throw.failure.code for throw in throws if throw.failure}
    assert ends["never"] > len(SEEDS) / 2 and min(ends["always"], ends["sometimes"]) > len(SEEDS) / 20
    assert codes >= {"refused", "missing-input", "empty-cell", "unknown-row", "division-by-zero", "out-of-range"}


def test_the_reference_gives_odds_that_can_be_counted_on_paper():
    text = """
        action attack
          each shot in 1 to 2
            show hit = roll(d3) = 3
            stop if hit
          end
          show damage = if any(shot.hit) then 6 / roll(dF) else 0
        end
    """
    chances = Counter()
    for throw in reference.every_throw(reference.Ruleset(text), "attack", {}):
        chances[throw.failure.code if throw.failure else throw.outputs["damage"]] += throw.chance
    third_of_hits = Fraction(5, 9) / 3
    assert chances == {0: Fraction(4, 9), 6: third_of_hits, -6: third_of_hits, "division-by-zero": third_of_hits}
