"""The rulesets of examples/ and of ../rules/, without their dice."""

import re
from bisect import bisect_left
from functools import cache
from typing import NamedTuple


@cache
def read_dice(text):
    """The count, sides and bonus of text such as 2d6+1."""
    count, sides, bonus = re.fullmatch(r"(\d*)d(\d+)(\+\d+)?", text).groups()
    return int(count or 1), int(sides), int(bonus or 0)


def explosions(sides):
    """How many throws of an exploding die ruledsl follows: until the chance of one more is below 1e-15."""
    return next(depth for depth in range(1, 64) if sides**depth > 10**15)


class Gun(NamedTuple):
    damage: str
    normal_range: int
    misfire: int


MISFIRE_GUNS = {"Pistol": Gun("1d10", 60, 1), "Musket": Gun("1d12", 120, 2)}
JAM = -1


def misfire(request):
    """Whether the shot has disadvantage, the damage dice, and how many times a natural roll throws them (or JAM)."""
    gun = MISFIRE_GUNS[request["weapon"]]
    needed = request["armor_class"] - request["bonus"]

    def throws(natural):
        return JAM if natural <= gun.misfire else 2 if natural == 20 else 1 if natural >= needed else 0

    return request["range"] > gun.normal_range, gun.damage, throws


RAISE = 16


def wild_die(request):
    """The worth of a die's total: 0 for a miss, 1 for a hit, 1 + RAISE with a raise. So a sum counts both."""
    distance, short = request["range"], request["short_range"]
    needed = 4 + (0 if distance <= short else 2 if distance <= 2 * short else 4) + 2 * (request["rate_of_fire"] > 1)
    return lambda total: 0 if total < needed else 1 if total < needed + 4 else 1 + RAISE


RUNGS = [rung * 10**power for power in range(4) for rung in (2, 3, 5, 7, 10, 15)]


def rapid_fire(request):
    """The hits for a roll of 3d6."""
    shots, recoil = request["shots"], request["recoil"]
    skill = request["skill"] - bisect_left(RUNGS, request["range"]) + bisect_left((4, 8, 12, 16, 24), shots)
    most = min(skill, 16)
    return lambda natural: min(shots, 1 + (skill - natural) // recoil) if natural <= most else 0


def percentile(tens, units):
    return tens % 10 * 10 + units % 10 or 100


def volleys(request):
    """For each volley, its penalty dice (below 0, bonus dice) and the hits for a reading (or JAM)."""
    skill, rounds, malfunction = request["skill"], request["rounds"], request["malfunction"]
    size = max(3, skill // 10)

    def volley(bullets, penalty):
        most, extreme = (skill, skill // 2, skill // 5, 0)[min(3, max(0, penalty - 2))], skill // 5
        half = max(1, bullets // 2)

        def hits(reading):
            return JAM if reading >= malfunction else 0 if reading > most else bullets if reading <= extreme else half

        return min(penalty, 2), hits

    return [
        volley(min(size, rounds - fired), number - request["bonus_dice"])
        for number, fired in enumerate(range(0, rounds, size))
    ]


DICE_LOST = {1: 0, 3: 2, 6: 5, 10: 9}


def dice_pool(request):
    """The dice of the shooter and of the defender."""
    recoil = max(0, request["rounds"] - request["compensation"])
    return max(0, request["pool"] - recoil), max(0, request["defense"] - DICE_LOST[request["rounds"]])


ARMORS = {
    "none": {"head": 0, "torso": 0, "arms": 0, "legs": 0},
    "vest": {"head": 0, "torso": 10, "arms": 0, "legs": 0},
    "riot gear": {"head": 14, "torso": 18, "arms": 12, "legs": 8},
}
LOCATIONS = ["head", *["torso"] * 3, *["arms"] * 2, *["legs"] * 4]


def hit_locations(request):
    """The hits for the total of the dice, and the damage for a part of the body and a damage roll."""
    distance, rounds, armor = request["range"], request["rounds"], ARMORS[request["armor"]]
    target = 10 + 5 * bisect_left((1, 37.5, 75, 150), distance)
    lead = request["reflexes"] + request["skill"] + (rounds // 10) * (1 if distance <= 37.5 else -1) - target

    def hits(total):
        return 0 if total + lead < 0 else 1 if rounds == 1 else min(rounds, total + lead)

    def damage(part, rolled):
        return max(0, rolled - armor[part]) * (2 if part == "head" else 1)

    return hits, damage
