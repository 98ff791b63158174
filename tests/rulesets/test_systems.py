"""The bundled systems: their actions, examples, assumptions and house rules, and agreement with separate models."""

import re
from fractions import Fraction

import pytest
from helpers import ROOT, bundled, invoke, rules
from system_models import MODELS, Table

import ruledsl

REQUESTS = {
    "fudge-factor": {
        "attack": "weapon=UZI range=15m",
        "spray": "weapon=UZI range=15m bursts=3",
        "reload": "weapon=UZI ammo=0",
    },
    "fudge-bonar": {
        "attack": "weapon=pistol caliber=9mm range=10m",
        "blow": "force=4 armor=light",
        "reload": "magazine=15",
    },
    "villains-vigilantes": {
        "attack": "weapon=Rifle range=10 agility=15 base=6",
        "clear": "jammed",
        "reload": "weapon=Uzi ammo=0",
        "bayonet": "weapon=Rifle base=8 dagger_to_hit=1 dagger_damage=d4",
        "convert": "range=1000m class=rifle caliber=7.62",
        "cost": "weapon=Dragunov sight=x6",
        "gunsmith": "job=invent",
    },
    "unknown-armies": {
        "attack": "skill=50 max_damage=60",
        "suppress": "shots=6,8 targets=3",
        "clear": "skill=50 jammed",
        "reload": "magazine=15",
    },
    "cypher": {
        "attack": "weapon=rifle range=50 level=3",
        "conceal": "weapon=rifle level=3",
        "silence": "weapon=smg silencer=1",
        "reload": "weapon=revolver ammo=0",
        "repair": "scope_broken",
    },
}
ACTIONS = [(name, action) for name, actions in REQUESTS.items() for action in actions]


def odds(ruleset, words, action="attack", **options):
    return ruleset.odds(action, ruleset.read_request(action, words), **options)


def test_every_action_of_every_system_is_tried():
    assert {(name, action) for name in ruledsl.bundled() for action in bundled(name).actions} == set(ACTIONS)


@pytest.mark.parametrize(("name", "action"), ACTIONS)
def test_an_action_works_under_run_and_odds(name, action):
    words = REQUESTS[name][action]
    for command in ("run", "odds"):
        assert invoke(command, name, action, *words.split()).exit_code == 0
    ruleset = bundled(name)
    chances = odds(ruleset, words, action)
    for seed in range(20):
        for output, value in ruleset.run(action, ruleset.read_request(action, words), seed=seed).items():
            assert chances[output].chance(value) > 0


@pytest.mark.parametrize("name", REQUESTS)
def test_the_examples_pass_and_reach_every_rule(name):
    report = ruledsl.run_examples(bundled(name))
    assert [example.name for example in report.examples if not example.passed] == []
    assert report.examples
    assert report.unreached == ()


@pytest.mark.parametrize(("name", "action"), MODELS)
def test_random_requests_agree_with_a_separate_model(name, action):
    ruleset, rolled = bundled(name), 0
    for seed in range(600):
        table = Table(seed)
        request, expected = MODELS[name, action](table)
        if expected is None:
            with pytest.raises(ruledsl.Refused):
                ruleset.run(action, request, seed=seed)
            continue
        result = ruleset.run(action, request, dice=table.faces)
        found = {**result, **result.state}
        assert {key: found.get(key) for key in expected} == expected, (request, table.faces)
        rolled += 1
    assert rolled > 200


@pytest.mark.parametrize(
    ("name", "words", "assumed"),
    [
        ("fudge-bonar", "attack weapon=pistol caliber=9mm range=10", []),
        ("fudge-bonar", "attack weapon=pistol caliber=9mm range=10 dodge=Fair", ["dodges once"]),
        ("villains-vigilantes", "attack weapon=Rifle range=9 agility=9 base=9", ["d20"]),
        ("villains-vigilantes", "attack weapon=M16 range=9 agility=9 base=9", ["generic", "d20"]),
        ("villains-vigilantes", "cost weapon=Rifle", []),
        ("villains-vigilantes", "cost weapon=Uzi", ["generic"]),
        ("villains-vigilantes", "reload weapon=Revolver", ["six rounds"]),
        ("villains-vigilantes", "convert weapon=SPAS shot_size=1", []),
        ("villains-vigilantes", "convert weapon=Stakeout shot_size=1", ["12 gauge"]),
        ("unknown-armies", "attack skill=99 max_damage=50", []),
        ("unknown-armies", "reload magazine=6", []),
        ("cypher", "attack weapon=rifle range=400 level=0", []),
        ("cypher", "attack weapon=heavy handgun range=100 level=0", []),
        ("cypher", "attack weapon=heavy handgun range=101 level=0", ["two steps"]),
        ("cypher", "attack weapon=rifle range=50 level=0 load=hollow-point", ["slashing"]),
        ("cypher", "attack weapon=rifle range=50 level=9 load=hollow-point", []),
        ("cypher", "conceal weapon=S-Heavy level=1", ["as hard to hide"]),
    ],
)
def test_an_assumption_is_flagged_only_where_it_is_used(name, words, assumed):
    ruleset, (action, request) = bundled(name), words.split(maxsplit=1)
    lines = ruleset.run(action, ruleset.read_request(action, request), seed=1).explanation().lines
    flags = [line.result for line in lines if line.kind == "assumption"]
    assert len(flags) == len(assumed)
    assert all(any(words in flag for flag in flags) for words in assumed)


@pytest.mark.parametrize(
    ("name", "words", "rounds"),
    [
        ("fudge-factor", "weapon=SSG2000 range=40", 2),
        ("fudge-bonar", "weapon=smg caliber=9mm range=9 burst=3 ammo=7", 6),
        ("cypher", "weapon=smg range=50 level=3 ammo=7", 6),
        # A jam ends the firing, or with auto_clear costs the next round.
        ("villains-vigilantes", "weapon=Rifle range=9 agility=9 base=9", 1 + Fraction(19, 20) + Fraction(19, 20) ** 2),
        ("villains-vigilantes", "weapon=Rifle range=9 agility=9 base=9 auto_clear", 3 - Fraction(39, 400)),
        ("unknown-armies", "skill=50 max_damage=9", 1 + Fraction(99, 100) + Fraction(99, 100) ** 2),
        ("unknown-armies", "skill=50 max_damage=9 auto_clear", 3 - Fraction(100 + 50 + 99, 10_000)),
        ("unknown-armies", "skill=50 max_damage=9 weapon=revolver ammo=2", 2),
    ],
)
def test_ammunition_and_jams_carry_over_three_rounds(name, words, rounds):
    assert odds(bundled(name), words, repeat=3, of="rounds")["rounds"].mean == rounds


# A house rule, what it adds to the system's request above, and the chance to hit and the most damage that follow.
# 4dF reaches 0 in 50 ways of 81, and +1 in 31.
HOUSE_RULES = {
    "fudge-factor": [
        (
            "add to weapons\n| name | class | magazine | rate | caliber |\n| Sten | SMG | 32 | 1 | .45 |\nend",
            "weapon=Sten", Fraction(50, 81), 9,
        ),
        ('add to to_hit\nflag drunk -1 "Drunk"\nend', "drunk", Fraction(31, 81), 6),
        ('replace calibers["9mm"].damage = 4', "", Fraction(50, 81), 8),
    ],
    "fudge-bonar": [
        (
            "add to weapons\n| name | base_range | caliber |\n| Derringer | 5 m | 38 |\nend",
            "weapon=Derringer caliber=", Fraction(31, 81), 5,
        ),
        ('add to task_modifiers\nflag drunk +1 "Drunk"\nend', "drunk", Fraction(31, 81), 5),
        ('add to to_hit\nflag drunk -1 "Drunk"\nend', "drunk", Fraction(31, 81), 5),
        ("replace long_burst = 2", "burst=2", Fraction(50, 81), 7),
    ],
    "villains-vigilantes": [
        (
            "add to weapons\n| name | class | to_hit | range | ammo | caliber |\n"
            "| Barrett | rifle | +5 | 900 | 10 | .50 |\nend",
            "weapon=Barrett", Fraction(11, 20), 12,
        ),
        ('add to hit_modifiers\nflag drunk -2 "Drunk"\nend', "drunk", Fraction(8, 20), 8),
        ('replace hit_modifiers["Laser sight"] = 2', "laser", Fraction(12, 20), 8),
    ],
    "unknown-armies": [
        (
            "add to weapons\n| name | max_damage | magazine |\n| Glock | 45 | 17 |\nend",
            "weapon=Glock max_damage=", Fraction(50, 100), 45,
        ),
        ('add to shifts\nflag drunk -20 "Drunk"\nend', "drunk", Fraction(30, 100), 60),
        ('replace called_shots["leg"].minimum_roll = 21', "called=leg", Fraction(31, 100), 60),
    ],
    "cypher": [
        (
            "add to weapons\n| name | class | damage | range | grip |\n"
            "| Shotgun | heavy | 6 | 50 | two-handed gun |\nend",
            "weapon=Shotgun", Fraction(12, 20), 10,
        ),
        ('add to attack_steps\nflag drunk +1 "Drunk"\nend', "drunk", Fraction(9, 20), 8),
        ("replace effort_damage = 4", "damage_effort=1", Fraction(12, 20), 12),
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("name", "change", "words", "chance", "most"), [(name, *row) for name, rows in HOUSE_RULES.items() for row in rows]
)
def test_a_house_rule_takes_at_most_five_lines(name, change, words, chance, most):
    text = f'extends "{name}"\n{change}\n'
    assert len(text.splitlines()) <= 5
    house = rules(text)
    request = house.read_request("attack", REQUESTS[name]["attack"]) | house.read_request("attack", words)
    chances = house.odds("attack", {key: value for key, value in request.items() if value})
    assert (chances["hit"].chance(True), max(chances["damage"])) == (chance, most)


@pytest.mark.parametrize("name", REQUESTS)
def test_a_page_names_only_what_its_ruleset_has(name):
    source = "".join((ROOT / f"rulesets/{each}.rules").read_text("utf-8") for each in (name, "fudge-base"))
    rows = re.findall(r"^\|.*", (ROOT / f"docs/systems/{name}.md").read_text("utf-8"), re.M)
    named = {word for row in rows for code in re.findall(r"`(.+?)`", row) for word in re.findall(r"\w+", code)}
    assert named
    assert named - set(re.findall(r"\w+", source)) == set()


def test_the_changelog_s_steps_for_house_rules_that_meet_the_new_refusals():
    shell = """extends "fudge-bonar"
        add to calibers
          | name          | damage |
          | 20 gauge slug | +4     |
        end
        replace is_shell(cartridge) = cartridge in ["buckshot", "12 gauge slug", "20 gauge slug"]
        replace input ruling: whole = 1
    """
    shot = ruledsl.loads(shell).attack(weapon="shotgun", caliber="20 gauge slug", range=40, dice="0 0 0 0")
    assert shot["damage"] == 4 + 1


@pytest.mark.parametrize("name", REQUESTS)
def test_a_house_rule_can_remove_any_flag(name):
    flags = [part.path for part in bundled(name).outline if part.kind == "flag"]
    house = ruledsl.loads("\n".join([f'extends "{name}"', *(f"remove {flag}" for flag in flags)]))
    request = house.read_request("attack", REQUESTS[name]["attack"])
    assert house.run("attack", request, seed=1) == bundled(name).run("attack", request, seed=1)
