"""The five rulesets that are written as a newcomer would write them, without their dice."""

from bisect import bisect_left
from collections import Counter
from typing import NamedTuple

from peers.mechanics import JAM

OPEN_TEN_GUNS = {
    "Sidearm": (3, (13, 15, 20, 25, 30, 30)),
    "Stutter": (2, (15, 13, 15, 20, 25, 25)),
    "Carbine": (5, (17, 16, 15, 13, 15, 20)),
    "Marksman": (5, (30, 25, 25, 20, 15, 16)),
    "Scatter": (5, (13, 15, 20, 25, 30, 35)),
}
SIX = 100


def marked(face):
    """A sum of these holds both the total and the number of sixes."""
    return face + SIX * (face == 6)


def open_ten(request):
    """What the die (less the target's, if it evades) must beat, the d6s, and the damage for their `marked` sum."""
    pool, chart = OPEN_TEN_GUNS[request["weapon"]]
    bar = request["evasion"] if "evasion" in request else chart[bisect_left((6, 12, 25, 50, 100), request["range"])]
    plating, factor = request["plating"], 1 + request["headshot"]

    def damage(total):
        return max(0, total % SIX - plating) * factor + 5 * (total >= 2 * SIX)

    return bar - request["reflexes"] - request["training"], pool, damage


TWENTY_GUNS = {"Sidearm": (6, 30), "Stutter": (6, 50), "Carbine": (8, 70)}
RATES = {"one": 0, "two": 1, "spray": 2}


def confirmed_twenty(request):
    """The least d20 that hits, and the damage dice."""
    (sides, step), rate, distance = TWENTY_GUNS[request["weapon"]], RATES[request["rate"]], request["range"]
    cramped = request["weapon"] != "Sidearm" and distance <= 5
    edge = request["training"] - 2 * (distance // step + rate) - 4 * (request["scrum"] + cramped)
    return min(20, max(2, request["defence"] - edge)), f"{2 + rate}d{sides}"


PENETRATION = {"Stutter": 0, "Carbine": 3, "Battle": 5}
SPOTS = {"any": 0, "limb": 20, "head": 40}
MATCHED = {1, 100, *range(11, 100, 11)}


def kill_chance(request):
    """The highest d100 that hits, and (deaths, damage) for whether it matched and the d100 of a victim's fate."""
    stopped = max(0, request["plating"] - PENETRATION[request["weapon"]])

    def harm(matched, fate):
        if fate <= 10 * (1 + matched):
            return 1, 0
        return 0, max(0, ((fate // 10 % 10 or 10) + (fate % 10 or 10)) * (1 + matched) - stopped)

    return min(99, max(1, request["training"] + 20 * request["steady"] - SPOTS[request["spot"]])), harm


def ducks(shot, duck):
    """Whether a duck that is within the victim's ability beats the shot."""
    return duck > shot if (duck in MATCHED) == (shot in MATCHED) else duck in MATCHED


DUCKS_UP_TO = {
    shot: [sum(ducks(shot, duck) for duck in range(1, most + 1)) for most in range(101)] for shot in range(1, 100)
}


def hits_alike(highest, ducking):
    """How many hits share each pair of: whether it matched, and in how many ways of 100 each victim ducks it."""
    shots = range(1, highest + 1)
    return Counter((shot in MATCHED, tuple(DUCKS_UP_TO[shot][each] for each in ducking)) for shot in shots)


class FanningGun(NamedTuple):
    harm: str
    reaches: tuple
    aim: int
    dud: int = 1
    fans: bool = False


FANNING_GUNS = {
    "Pocket": FanningGun("1d6", (2, 5, 10), -1),
    "Cap": FanningGun("1d8", (8, 20, 40), 1, 2, True),
    "Army": FanningGun("1d10", (10, 25, 50), 0, 1, True),
    "Topbreak": FanningGun("1d8+1", (10, 25, 50), 0, 1, True),
    "Cluster": FanningGun("1d6", (3, 8, 15), -1, 3),
    "Lever": FanningGun("2d6", (30, 80, 200), 1),
    "Buffalo": FanningGun("2d10", (50, 150, 500), 2),
    "Double": FanningGun("3d6", (8, 15, 30), 2),
}
SHELTERS = {"open": (0, 0), "fence": (-2, 0), "wall": (-4, 2)}


def fanning(request):
    """The hits for a d20 (or JAM), the damage dice, and what comes off each throw of them."""
    name, distance = request["weapon"], request["range"]
    gun, (aim, absorbs) = FANNING_GUNS[name], SHELTERS[request["shelter"]]
    reach, cramped = bisect_left(gun.reaches, distance), name in ("Lever", "Buffalo") and distance <= 3
    edge = request["training"] + gun.aim + aim - 3 * request["night"] - 2 * (request["pulls"] - 1) - 4 * cramped
    needed, lost = 10 + 3 * reach - edge, absorbs + 3 * reach * (name == "Double")
    return lambda face: JAM if face <= gun.dud else int(face >= needed), gun.harm, lost


STEP_GUNS = {"Sidearm": (1, 2, 1), "Carbine": (2, 5, 0), "Belted": (2, 6, 0)}
RANKS = {"master": 4, "veteran": 3, "trained": 2, "green": 1}
MARK = 8


def marks(face):
    """Times MARK, so that one sum holds these and the sixes of the extra dice."""
    return MARK * ((face >= 6) + (face >= 10))


def step_dice(request):
    """The sides of the main dice, what armor stops for each face of a d6, and the damage for a sum and for that."""
    harm, _, blunting = STEP_GUNS[request["weapon"]]
    worse, better = sorted((RANKS[request["talent"]], RANKS[request["training"]]))
    both = min(8, max(1, better + worse + request["shift"]))
    larger = max(better, (both + 1) // 2) if request["shift"] >= 0 else both - min(worse, both // 2)
    plate, hat = (worn and worn + blunting for worn in (request["plate"], request["hat"]))

    def damage(score, stops):
        return 0 if score < MARK or harm <= stops - 2 else max(0, harm + score // MARK - 1 + score % MARK - stops)

    return [size * 2 + 4 for size in (larger, both - larger) if size], (0, plate, plate, plate, 0, hat), damage
