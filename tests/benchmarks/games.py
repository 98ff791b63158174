"""The rulesets that are timed, and the requests that are put to them. Every side gets the very same requests."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from exact import our_answer
from harness import HERE, ROOT, mean_speedup
from peers import mechanics, newcomers, systems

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
    outputs: tuple = ("hits", "damage")

    def odds(self, rules, request):
        return our_answer(rules.odds("attack", request), self.outputs)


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
    return lambda random: seven_bursts(random) | dict.fromkeys(["weapon.auto", "weapon.magazine", "ammo"], 3 * count)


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


def open_ten(random):
    return {
        "weapon": random.choice(list(newcomers.OPEN_TEN_GUNS)),
        "range": random.randint(1, 100),
        "reflexes": random.randint(4, 8),
        "training": random.randint(4, 10),
        "plating": random.choice([0, 4, 7, 11, 13]),
        "headshot": random.random() < 0.2,
    } | ({"evasion": random.randint(8, 16)} if random.random() < 0.3 else {})


def confirmed_twenty(random):
    name = random.choice(list(newcomers.TWENTY_GUNS))
    return {
        "weapon": name,
        "range": random.randint(5, 150),
        "training": random.randint(0, 12),
        "rate": random.choice(["one", "two"] if name == "Sidearm" else list(newcomers.RATES)),
        "defence": random.randint(10, 20),
        "scrum": random.random() < 0.2,
    }


def kill_chance(random):
    return {
        "weapon": random.choice(list(newcomers.PENETRATION)),
        "training": random.randint(30, 80),
        "plating": random.randint(0, 6),
        "spot": random.choice(["any", "any", *newcomers.SPOTS]),
        "steady": random.random() < 0.3,
        "ducking": [random.choice([0, 0, 30, 40, 50]) for _ in range(random.randint(1, 3))],
    }


def fanning(random):
    name, gun = random.choice(list(newcomers.FANNING_GUNS.items()))
    return {
        "weapon": name,
        "range": random.randint(1, gun.reaches[-1]),
        "training": random.randint(0, 8),
        "shelter": random.choice(list(newcomers.SHELTERS)),
        "pulls": random.randint(1, 6) if gun.fans else 1,
        "night": random.random() < 0.2,
    }


def step_dice(random):
    name, (_, most_extra, _) = random.choice(list(newcomers.STEP_GUNS.items()))
    return {
        "weapon": name,
        "talent": random.choice(list(newcomers.RANKS)),
        "training": random.choice(list(newcomers.RANKS)),
        "shift": random.randint(-2, 2),
        "extra": random.randint(0, most_extra),
        "retry": random.choice(["never", "after a miss", "always"]),
        "plate": random.randint(0, 2),
        "hat": random.randint(0, 1),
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
    "dice-pool": Game(HERE / "rules/dice-pool.rules", "dice_pool", dice_pool, 50),
    "hit-locations": Game(HERE / "rules/hit-locations.rules", "hit_locations", hit_locations, 4),
}
GAMES = SYSTEMS | MECHANICS
# These are written the way that a newcomer to the language would, with no thought for what is quick to solve.
NEWCOMERS = {
    name: Game(HERE / f"rules/{name}.rules", request.__name__, request, batch, (counted, "damage"))
    for name, request, batch, counted in [
        ("open-ten", open_ten, 100, "hit"),
        ("confirmed-twenty", confirmed_twenty, 200, "hit"),
        ("kill-chance", kill_chance, 10, "deaths"),
        ("fanning", fanning, 100, "hits"),
        ("step-dice", step_dice, 20, "marks"),
    ]
}


def means(rows, at_least):
    """The summary of a section that has a workload for each game."""
    for title, games in {"games": GAMES, "newcomers' games": NEWCOMERS}.items():
        yield mean_speedup(f"geometric mean of the {len(games)} {title}", [rows[name][0] for name in games], at_least)
