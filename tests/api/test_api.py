"""The Python API, as its page describes it."""

import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from hashlib import blake2b

import attrs
import pytest
from helpers import bundled, one_formula

import ruledsl

BURST = {"weapon": "UZI", "range": "15 m", "mode": "auto"}


def test_a_seed_is_reported_and_replays():
    first = bundled("fudge-factor").attack(**BURST)
    again = ruledsl.load("fudge-factor").run("attack", BURST, seed=first.seed)
    assert (dict(again), again.state, again.explain()) == (dict(first), first.state, first.explain())


def test_a_seed_means_the_same_dice_on_every_python():
    pool = int.from_bytes(blake2b(b"7 1").digest())
    assert one_formula("rolls(3, d100)").attack(seed=7)["x"] == tuple(pool // 100**n % 100 + 1 for n in range(3))


def random_request(chance):
    optional = {
        "hurt": True,
        "skill": "Great",
        "dodge": "Good",
        "ammo": 1,
        "mode": "auto",
        "max_range": 300,
        "shots": 2,
    }
    request = {"weapon": chance.choice(["UZI", "SSG2000", "FN Riot"]), "range": chance.choice([1, 30, 170])}
    return request | dict(chance.sample(sorted(optional.items()), chance.choice([0, 0, 1, 2])))


def outcome(rules, request, seed):
    try:
        result = rules.attack(seed=seed, **request)
    except ruledsl.Refused as refusal:
        return refusal.message
    return dict(result), result.state, result.explain(), rules.odds(**request)["damage"].mean


def test_earlier_requests_and_other_threads_change_nothing():
    chance = random.Random(1)
    work = [
        (request, seed)
        for _ in range(30)
        for request in [random_request(chance)]
        for seed in range(chance.choice([1, 7]))
    ]
    shared = ruledsl.load("fudge-factor")
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda job: outcome(shared, *job), work))
    # A copy shares the checked model, but has run nothing.
    assert together == [outcome(attrs.evolve(shared), *job) for job in work]


def test_a_request_that_only_looks_the_same_is_read_again():
    rules = one_formula("[n, sum(parts)]", "input n: whole\ninput parts: list of whole = 0")
    assert rules.attack(n=1)["x"] == (1, 0)
    with pytest.raises(ruledsl.RuleError, match="not a number"):
        rules.attack(n=True)
    parts = [1]
    rules.attack(n=1, parts=parts)
    parts.append(2)
    assert rules.attack(n=1, parts=parts)["x"] == (1, 3)


def test_a_ruleset_is_immutable():
    with pytest.raises(attrs.exceptions.FrozenError):
        bundled("fudge-factor").name = "other"


def test_state_carries_into_the_next_request():
    rules = bundled("fudge-factor")
    first = rules.attack(**BURST)
    assert (first.state, rules.attack(**BURST, **first.state).state) == ({"ammo": 20}, {"ammo": 0})


def test_a_cell_can_be_overridden_for_one_request():
    rules = bundled("fudge-factor")
    request = {"weapon": "uzi", "Range": 20, "weapon.magazine": 50, "weapon.caliber.damage": 10}
    result = rules.run("attack", request, dice="0 0 0 0")
    assert (result["damage"], result.state) == (10, {"ammo": 49})
    assert rules.attack(weapon="UZI", range=20, dice="0 0 0 0")["damage"] == 3


def test_a_float_means_its_decimal():
    assert one_formula("n", "input n: number").attack(n=0.1)["x"] == Fraction(1, 10)


@pytest.mark.parametrize(
    ("changes", "code", "words"),
    [
        ({"range": None}, "missing-input", "a distance in m"),
        ({"rnage": 3}, "unknown-input", 'did you mean "range"'),
        ({"weapon": "Colt Cobar"}, "unknown-row", 'did you mean "Colt Cobra"'),
        ({"cover": "partail"}, "unknown-choice", '"none", "partial", "full"'),
        ({"range": -1}, "out-of-range", "at least 0 m"),
        ({"bursts": 1.5}, "bad-value", "whole number"),
        ({"weapon.colour": 1}, "unknown-column", "magazine"),
        ({"Weapon": "UZI"}, "repeated-input", "twice"),
        ({"range": "1 km"}, "refused", "160 m"),
    ],
)
def test_a_wrong_request_names_its_cause(changes, code, words):
    for method in (bundled("fudge-factor").run, bundled("fudge-factor").odds):
        with pytest.raises(ruledsl.RuleError, match=words) as caught:
            method("attack", BURST | changes)
        assert caught.value.code == code


def test_an_action_lists_only_the_inputs_that_it_can_use():
    actions = bundled("fudge-factor").actions
    assert {each.name for each in actions["reload"].inputs} == {"weapon", "magazine", "ammo", "cycling"}
    ammo = next(each for each in actions["attack"].inputs if each.name == "ammo")
    assert (ammo.kind, ammo.default_formula, ammo.default_reads) == ("state", "max(weapon.magazine)", ("weapon",))
    assert bundled("fudge-factor").prepare("attack", BURST).inputs["ammo"] == "40"
    assert bundled("fudge-factor").sample_requests("attack")[0] == {"weapon": "Colt Cobra", "range": "10 m"}


def test_results_read_well_in_a_repl():
    rules = bundled("fudge-factor")
    assert repr(rules) == '<Ruleset "Fudge Factor firearms": attack, spray, reload>'
    assert repr(rules.attack(weapon="UZI", range=20, dice="0 0 0 0")).startswith("1 hit, 3 damage\n")
    assert "hit: 61.7% chance (50/81)" in repr(rules.odds(weapon="UZI", range=20))


@pytest.mark.parametrize(
    ("name", "given", "hint"),
    [
        ("fudge-factor", {"weapon": "UZI", "base_range": 15}, "it is a column: write weapon.base_range=..."),
        ("unknown-armies", {"split": "30,-1"}, ""),
    ],
)
def test_a_hint_about_a_request_points_the_right_way(name, given, hint):
    with pytest.raises(ruledsl.RuleError) as raised:
        ruledsl.load(name).run("attack", given)
    assert raised.value.hint == hint
