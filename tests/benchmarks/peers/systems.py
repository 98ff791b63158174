"""The bundled rulesets, without their dice."""

from bisect import bisect_left
from typing import NamedTuple

from peers.mechanics import JAM

TRAITS = {"Terrible": -3, "Poor": -2, "Mediocre": -1, "Fair": 0, "Good": 1, "Great": 2, "Superb": 3}

HANDGUN = (1, 2.5, 5, 10, 20, 40, 80)
SMG = (2.5, 5, 10, 20, 40, 80, 160)
RIFLE = (3, 6, 12.5, 25, 50, 100, 200)
SNIPER = (5, 10, 20, 40, 75, 150, 300)
SHOTGUN = (2.5, 5, 10, 20, 40, 60, 80)


class FactorGun(NamedTuple):
    chart: tuple
    damage: int
    rate: int = 1
    auto: int = 0


FACTOR_GUNS = {
    "Colt Cobra": FactorGun(HANDGUN, 3, 2),
    "Smith & Wesson M12": FactorGun(HANDGUN, 3, 2),
    "Colt Python": FactorGun(HANDGUN, 4),
    "Ruger Blackhawk": FactorGun(HANDGUN, 5),
    "Glock Model 17": FactorGun(HANDGUN, 3, 2),
    "Walther PPK": FactorGun(HANDGUN, 3, 3),
    "SIG-Sauer P230": FactorGun(HANDGUN, 3, 2),
    "IMI Desert Eagle": FactorGun(HANDGUN, 4),
    "Beretta M92": FactorGun(HANDGUN, 3, 2),
    "Colt M1911a1": FactorGun(HANDGUN, 5),
    "Smith & Wesson 4006": FactorGun(HANDGUN, 4, 2),
    "Skorpion M61": FactorGun(SMG, 3, 3, 20),
    "H&K MP5": FactorGun(SMG, 3, 2, 20),
    "UZI": FactorGun(SMG, 3, 2, 20),
    "Thompson M1": FactorGun(SMG, 5, 1, 20),
    "Ingram MAC-10": FactorGun(SMG, 5, 1, 20),
    "FN FAL": FactorGun(RIFLE, 7, 1, 20),
    "FAMAS": FactorGun(RIFLE, 6, 1, 20),
    "H&K G3": FactorGun(RIFLE, 7, 1, 20),
    "M1 Garand": FactorGun(RIFLE, 7),
    "Armalite AR-15": FactorGun(RIFLE, 6, 1, 20),
    "Colt M16a1": FactorGun(RIFLE, 6, 1, 20),
    "Colt M16a2": FactorGun(RIFLE, 6, 1, 3),
    "Kalishnikov AK-47": FactorGun(RIFLE, 7, 1, 20),
    "PSG1": FactorGun(SNIPER, 7),
    "SSG2000": FactorGun(SNIPER, 7),
    "Dragunov SVD": FactorGun(SNIPER, 7),
    "Barrett M82a1": FactorGun(SNIPER, 8),
    "FN Riot": FactorGun(SHOTGUN, 4),
    "Benelli M1": FactorGun(SHOTGUN, 4),
    "Mossberg 590": FactorGun(SHOTGUN, 4),
}
LIGHT = {"normal": 0, "low": -1, "bright": 1}
COVER = {"none": 0, "partial": -1, "full": -2}


def fudge_factor(request):
    """What 4dF must reach for each shot, and the damage before the margin."""
    gun = FACTOR_GUNS[request["weapon"]]
    band = bisect_left(gun.chart, request["range"]) - 3
    spread = bisect_left((-1, 1, 2), band) if gun.chart is SHOTGUN else 0
    bonus = TRAITS[request["skill"]] + LIGHT[request["light"]] + COVER[request["cover"]] - request["hurt"] + spread
    punch = gun.damage + (band <= -3) - (band >= 3) - spread - request["armor"]
    if request.get("mode") == "auto":
        shots, punch = round(request.get("weapon.auto", gun.auto) / 3), punch + 2
    else:
        shots = request.get("shots", 1)
    return range(band - bonus, band - bonus + shots), punch


def guns_by_ranges(request):
    return [request | {"weapon": gun, "range": distance} for gun in FACTOR_GUNS for distance in range(4, 81, 4)]


BONAR_GUNS = {"pistol": 10, "smg": 30, "rifle": 50, "sniper rifle": 75, "lmg": 90}
BONAR_CALIBERS = {"32 ACP": 1, "9mm": 2, "45 ACP": 2, "357 mag": 3, "5.56 N": 3, "7.62 N": 4}
BONAR_ARMOR = {"none": 0, "backup": 1, "light": 2, "medium": 3, "heavy": 4}
BONAR_COVER = {"none": 0, "partial": 1, "heavy": 2}


def fudge_bonar(request):
    """A function from the target's 4dF (None if it does not dodge) to what `fudge_factor` gives."""
    burst, skill = request["burst"], TRAITS[request["skill"]]
    band = bisect_left((0.5, 1, 2, 4), request["range"] / BONAR_GUNS[request["weapon"]]) - 1
    task = band + BONAR_COVER[request["cover"]] - request["aimed"] - (burst >= 3)
    skill = min(skill, 0) if burst >= 5 else skill
    punch = BONAR_CALIBERS[request["caliber"]] + (burst >= 5) - BONAR_ARMOR[request["armor"]]

    def shots(dodge_roll):
        # A dodge must be beaten, not met, and the margin counts from it.
        dodged = dodge_roll is not None and TRAITS[request["dodge"]] + dodge_roll >= task
        needed = (TRAITS[request["dodge"]] + dodge_roll + 1 if dodged else task) - skill
        return tuple(needed + target - 1 for target in request["targets"]), punch + dodged

    return shots


class VillainsGun(NamedTuple):
    to_hit: int
    range: int
    damage: str


VILLAINS_GUNS = {
    "Auto Pistol": VillainsGun(3, 33, "1d8"),
    "Rifle": VillainsGun(4, 330, "1d8"),
    "Sniper Rifle": VillainsGun(6, 462, "1d10"),
    "Sub Machine Gun": VillainsGun(4, 132, "1d10"),
    "Machine Gun": VillainsGun(5, 528, "1d12"),
    "Colt .45": VillainsGun(3, 33, "1d10"),
    "M16 5.56mm": VillainsGun(4, 330, "1d10"),
    "Uzi 9mm": VillainsGun(4, 132, "1d8"),
}
RESTS = {"none": 0, "solid": 1, "bipod": 2}
SIGHTS = {"none": 0, "x4": 2, "x6": 3}


def villains_vigilantes(request):
    """The highest d20 that hits, and the damage dice."""
    gun = VILLAINS_GUNS[request["weapon"]]
    aids = RESTS[request["rest"]] + SIGHTS[request["sight"]]
    return min(19, request["base"] + gun.to_hit + aids - (request["range"] - 1) // request["agility"]), gun.damage


CALLED = {"none": 0, "leg": 30, "arm": 40}


def unknown_armies(request):
    """For each shot, the damage for a d100 (or JAM). Every hit does some damage."""
    cap, least = request["max_damage"], CALLED[request["called"]]
    limit = 100 if request["mode"] == "burst" else cap

    def shot(share):
        return lambda roll: (
            JAM if roll == 100 else cap if roll == 1 else min(roll, limit) if least <= roll <= share else 0
        )

    return [shot(share) for share in request.get("split") or [request["skill"] + 10 * (request["mode"] == "burst")]]


class CypherGun(NamedTuple):
    damage: int
    range: int
    steps: int
    range_steps: int
    point_blank: int


CYPHER_GUNS = {
    "light handgun": CypherGun(2, 50, -1, 2, -1),
    "medium handgun": CypherGun(4, 100, 0, 2, -1),
    "heavy handgun": CypherGun(6, 100, 0, 2, -1),
    "rifle": CypherGun(4, 100, 0, 1, 1),
    "heavy rifle": CypherGun(6, 500, 0, 1, 1),
    "assault rifle": CypherGun(6, 100, 0, 1, 1),
    "smg": CypherGun(4, 50, 0, 1, 0),
}
TRAINING = {"inability": 1, "practiced": 0, "trained": -1, "specialized": -2}


def cypher(request):
    """The least d20 that hits (0 or less needs no roll), and the damage for a d20."""
    gun, distance, armor = CYPHER_GUNS[request["weapon"]], request["range"], request["armor"]
    doublings = ((distance - 1) // gun.range).bit_length()
    steps = TRAINING[request["skill"]] + gun.steps - request["effort"] - request["assets"]
    needed = 3 * (request["level"] + steps + doublings * gun.range_steps + gun.point_blank * (distance <= 10))
    crushing = {"normal": 0, "armor-piercing": 1, "hollow-point": -1}[request["load"]] * (1 if armor else -1)
    punch = gun.damage + 3 * request["damage_effort"] + crushing - armor
    return needed, lambda natural: max(0, punch + max(0, natural - 16)) if natural >= needed else 0
