"""The rulesets that are timed, and the requests that are put to them. Every side gets the very same requests."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from harness import ROOT
from peers import mechanics, systems

import ruledsl

load = cache(ruledsl.load)

TRAITS = ["Mediocre", "Fair", "Good", "Great", "Superb"]
BULLETS = ["1d8", "1d10", "1d10+2", "2d6", "2d6+1", "2d6+2", "2d8", "3d6"]


class Game(NamedTuple):
    """`peer` names the function that each peer has for it. `batch` is how many requests make a round of odds."""

    ruleset: object
    peer: str
    request: Callable
    batch: int


def fudge_situation(random):
    return {
        "skill": random.choice(TRAITS),
        "light": random.choice(["normal", "low", "bright"]),
        "cover": random.choice(["none", "partial", "full"]),
        "hurt": random.random() < 0.3,
        "armor": random.randint(0, 3),
    }


def fudge_factor(random):
    name, gun = random.choice(list(systems.FACTOR_GUNS.items()))
    shots = random.randint(1, gun.rate)
    return {"weapon": name, "range": random.randint(1, 60), "shots": shots, **fudge_situation(random)}


def seven_bursts(random):
    name = random.choice([name for name, gun in systems.FACTOR_GUNS.items() if gun.auto == 20])
    return {"weapon": name, "range": random.randint(1, 40), "mode": "auto", **fudge_situation(random)}


def bursts(count):
    return lambda random: seven_bursts(random) | {"weapon.auto": 3 * count, "ammo": 3 * count}


def fudge_bonar(random):
    name, base_range = random.choice(list(systems.BONAR_GUNS.items()))
    return {
        "weapon": name,
        "caliber": random.choice(list(systems.BONAR_CALIBERS)),
        "range": random.randint(1, base_range * 4),
        "skill": random.choice(TRAITS),
        "burst": random.choice([1, 1, 3, 5]),
        "targets": random.choice([[1], [1, 1], [1, 2], [1, 1, 2], [1, 2, 3]]),
        "armor": random.choice(list(systems.BONAR_ARMOR)),
        "cover": random.choice(list(systems.BONAR_COVER)),
        "aimed": random.random() < 0.3,
    } | ({"dodge": random.choice(TRAITS)} if random.random() < 0.25 else {})


def villains_vigilantes(random):
    name, gun = random.choice(list(systems.VILLAINS_GUNS.items()))
    return {
        "weapon": name,
        "range": random.randint(1, min(gun.range, 100)),
        "agility": random.randint(8, 20),
        "base": random.randint(3, 12),
        "rest": random.choice(list(systems.RESTS)),
        "sight": random.choice(list(systems.SIGHTS)),
    }


def unknown_armies(random):
    skill, mode, shots = random.randint(30, 85), random.choice(["single", "single", "burst"]), random.randint(1, 3)
    return {
        "weapon": "full-auto" if mode == "burst" else random.choice(["revolver", "semi-auto"]),
        "skill": skill,
        "max_damage": random.choice([35, 40, 50, 60, 80]),
        "mode": mode,
        "called": random.choice(["none", "none", *systems.CALLED]),
    } | ({"split": [skill // shots] * shots} if shots > 1 else {})


def cypher(random):
    name, gun = random.choice(list(systems.CYPHER_GUNS.items()))
    return {
        "weapon": name,
        "range": random.randint(5, gun.range * 2),
        "level": random.randint(3, 7),
        "skill": random.choice(list(systems.TRAINING)),
        "assets": random.randint(0, 1),
        "effort": random.randint(0, 2),
        "damage_effort": random.randint(0, 2),
        "load": random.choice(["normal", "armor-piercing", "hollow-point"]),
        "armor": random.randint(0, 3),
    }


def misfire(random):
    name, gun = random.choice(list(mechanics.MISFIRE_GUNS.items()))
    return {
        "weapon": name,
        "range": random.randint(5, gun.normal_range * 2),
        "bonus": random.randint(2, 9),
        "armor_class": random.randint(10, 19),
    }


def wild_die(random):
    return {
        "skill": random.choice(["d4", "d6", "d8", "d10", "d12"]),
        "range": random.randint(1, 60),
        "short_range": random.choice([15, 20, 24, 30]),
        "rate_of_fire": 3,
        "bullet": random.choice(["2d6", "2d6+1", "2d8", "2d8+1"]),
    }


def rapid_fire(random):
    return {
        "skill": random.randint(12, 18),
        "range": random.randint(1, 30),
        "shots": random.randint(3, 30),
        "recoil": random.randint(1, 3),
        "bullet": random.choice(BULLETS),
    }


def volleys(random):
    return {
        "skill": random.randint(35, 75),
        "bonus_dice": random.randint(0, 1),
        "rounds": random.randint(15, 25),
        "bullet": random.choice(BULLETS),
        "malfunction": random.randint(96, 100),
    }


def dice_pool(random):
    """Always 20 dice against 12, after recoil and the defender's loss."""
    rounds, compensation = random.choice([1, 3, 6]), random.randint(2, 5)
    return {
        "pool": 20 + max(0, rounds - compensation),
        "defense": 12 + mechanics.DICE_LOST[rounds],
        "soak": random.randint(8, 18),
        "rounds": rounds,
        "accuracy": random.randint(4, 9),
        "base_damage": random.randint(6, 13),
        "compensation": compensation,
    }


def hit_locations(random):
    return {
        "reflexes": random.randint(8, 10),
        "skill": random.randint(6, 10),
        "range": random.randint(1, 37),
        "rounds": 30,
        "bullet": random.choice(BULLETS),
        "armor": random.choice(list(mechanics.ARMORS)),
    }


def example(name):
    return ROOT / "examples" / f"{name}.rules"


SYSTEMS = {
    "fudge-factor": Game("fudge-factor", "fudge_factor", fudge_factor, 200),
    "fudge-bonar": Game("fudge-bonar", "fudge_bonar", fudge_bonar, 200),
    "villains-vigilantes": Game("villains-vigilantes", "villains_vigilantes", villains_vigilantes, 200),
    "unknown-armies": Game("unknown-armies", "unknown_armies", unknown_armies, 100),
    "cypher": Game("cypher", "cypher", cypher, 200),
}
MECHANICS = {
    "misfire": Game(example("misfire"), "misfire", misfire, 200),
    "wild-die": Game(example("wild-die"), "wild_die", wild_die, 2),
    "rapid-fire": Game(example("rapid-fire"), "rapid_fire", rapid_fire, 50),
    "volleys": Game(example("volleys"), "volleys", volleys, 10),
    "dice-pool": Game(example("dice-pool"), "dice_pool", dice_pool, 50),
    "hit-locations": Game(example("hit-locations"), "hit_locations", hit_locations, 4),
}
GAMES = SYSTEMS | MECHANICS
SEVEN_BURSTS = Game("fudge-factor", "fudge_factor", seven_bursts, 100)
