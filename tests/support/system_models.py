"""The four later systems in plain Python, written from their texts and our readings, to check the rulesets against.

Each model makes up a request and throws its own dice. It returns the request and what should come of it: the outputs
and new states by name, or None for a refusal.
"""

from fractions import Fraction
from math import ceil
from random import Random

TRAITS = ["Terrible", "Poor", "Mediocre", "Fair", "Good", "Great", "Superb"]


class Table(Random):
    """Random choices, and dice whose faces are kept in the order that they were thrown."""

    def __init__(self, seed):
        super().__init__(seed)
        self.faces = []

    def die(self, sides, likely=()):
        self.faces.append(self.choice(likely) if likely and self.maybe() else self.randint(1, sides))
        return self.faces[-1]

    def fudge(self):
        faces = self.choices("-0+", k=4)
        self.faces += faces
        return faces.count("+") - faces.count("-")

    def maybe(self, chance=0.3):
        return self.random() < chance

    def usually(self, usual, *others):
        return self.choice(others) if self.maybe() else usual


BONAR_CALIBERS = {
    **dict.fromkeys(["22", "32 ACP"], 1),
    **dict.fromkeys(["38", "9mm", "10mm", "45 ACP", "7.62 T"], 2),
    **dict.fromkeys(["357 mag", "44 mag", "5.45 B", "5.56 N", "7.62 S", "30-30"], 3),
    **dict.fromkeys(["30-06", "8mm", "7.62 N", "7.62 L"], 4),
    **dict.fromkeys(["12 gauge slug", "50 cal", "12.7mm"], 5),
    "14.5mm": 6,
    "buckshot": None,
}
BONAR_GUNS = {"pistol": (10, 2), "smg": (30, 2), "rifle": (50, 3), "sniper rifle": (75, 4), "shotgun": (40, 5)}
BONAR_GUNS |= {"lmg": (90, 4), "hmg": (150, 5)}


def bonar_attack(t):
    gun, caliber = t.choice([*BONAR_GUNS]), t.choice([*BONAR_CALIBERS])
    shells = ["buckshot", "12 gauge slug"]
    caliber = t.choice(shells) if gun == "shotgun" and t.maybe(0.9) else caliber
    skill, dodge, sight, handles = t.randint(-3, 3), t.usually(None, -2, 0, 2), t.usually(0, 1, 2), t.randint(0, 3)
    burst, targets, ammo = t.choice([1, 2, 3, 4, 5, 10]), t.choices([1, 2, 3], k=t.randint(1, 3)), t.randint(5, 60)
    targets = targets if t.maybe(0.1) else [[*dict.fromkeys(targets)].index(target) + 1 for target in targets]
    armor, weather, cover = t.randint(0, 4), t.usually(0, 1, 2), t.usually(0, 1, 2)
    helps = {name: t.maybe() for name in ["surprised", "non_combat", "braced", "aimed"]}
    hinders = {name: t.maybe(0.15) for name in ["moving", "target_moving", "snap_shot"]}
    scope, deadly, simplified, hip = t.maybe(), t.maybe(), t.maybe(), t.maybe(0.5 if gun == "lmg" else 0.02)
    base = (65 if hip else BONAR_GUNS[gun][0]) + 15 * scope
    limits = [Fraction(base, 2), base, 2 * base, 4 * base, 8 * base]
    distance = t.choice(limits) + t.usually(0, 1)
    request = {
        "weapon": gun, "caliber": caliber, "range": distance, "skill": TRAITS[skill + 3], "burst": burst,
        "targets": targets, "ammo": ammo, "armor": ["none", "backup", "light", "medium", "heavy"][armor],
        "conditions": ["normal", "poor", "very poor"][weather], "cover": ["none", "partial", "heavy"][cover],
        "dodge": None if dodge is None else TRAITS[dodge + 3], "sight_bonus": sight, "recoil_shots": handles,
        "scope": scope, "deadly": deadly, "simplified": simplified, "from_hip": hip, **helps, **hinders,
    }  # fmt: skip
    band, buckshot, rounds = sum(distance > limit for limit in limits), caliber == "buckshot", burst * len(targets)
    if band > (2 if buckshot else 4) or (scope and gun == "smg") or (hip and gun != "lmg") or rounds > ammo:
        return request, None
    if (caliber in shells) != (gun == "shotgun") or targets[0] != 1 or len({*targets}) != max(targets):
        return request, None
    if (helps["aimed"] and hinders["snap_shot"]) or (helps["surprised"] and dodge is not None):
        return request, None
    task = band - 1 - sum(helps.values()) + sum(hinders.values()) + weather + cover - (burst >= 3) - buckshot
    skill = min(skill + sight, 0) if burst >= 5 else skill + sight
    punch = 2 if caliber == "22" and "rifle" in gun else BONAR_CALIBERS[caliber]
    if simplified and not buckshot:
        least, most = (2, 3) if gun in ("pistol", "smg") else (3, 5) if "rifle" in gun else [BONAR_GUNS[gun][1]] * 2
        punch = max(least, min(punch, most))
    punch = 6 - 2 * band if buckshot else punch
    punch += (burst >= 5) - armor + deadly * (2 if gun == "hmg" or caliber in ("50 cal", "12.7mm", "14.5mm") else 1)
    dodged = -99 if dodge is None else dodge + t.fudge()
    results = [skill + t.fudge() - (target - 1) - (shot >= handles) for shot, target in enumerate(targets)]
    hits = [max(0, punch + result - max(task, dodged)) for result in results if result >= task and result > dodged]
    return request, {"hit": bool(hits), "hits": len(hits), "damage": sum(hits), "rounds": rounds, "ammo": ammo - rounds}


# To hit, range, sides of the damage die, ammunition, and the cost of not being automatic.
VV_GUNS = {
    "Auto Pistol": (3, 33, 8, 8, 0),
    "Rifle": (4, 330, 8, 12, 0),
    "Sniper Rifle": (6, 462, 10, 6, 0),
    "Sub Machine Gun": (4, 132, 10, 30, 0),
    "Machine Gun": (5, 528, 12, 40, 0),
    ".38 Special Revolver": (3, 33, 8, 6, -1),
    "Mauser 1934 7.65mm": (3, 33, 8, 8, 0),
    "Walther PPK 7.65mm": (3, 33, 8, 8, 0),
    ".44 Magnum Auto": (3, 33, 10, 8, 0),
    "Colt .45": (3, 33, 10, 8, 0),
    "AK-47 7.62mm": (4, 330, 8, 12, 0),
    "Dragunov Sniper 7.62mm": (6, 600, 8, 6, 0),
    "M16 5.56mm": (4, 330, 10, 12, 0),
    "Uzi 9mm": (4, 132, 8, 30, 0),
    "Thompson M1 .45": (4, 132, 10, 30, 0),
}
VV_SIGHTS = {"none": 0, "x4": 2, "x6": 3}
VV_CALIBERS = {
    ("pistol", 6): ["5.45mm", ".22", ".25"],
    ("pistol", 8): [".32", ".38", "9mm", "7.62mm", "7.65mm"],
    ("pistol", 10): [".357 magnum", ".41 mag", ".44 mag", ".45"],
    ("rifle", 8): ["7mm", "8mm", "7.62", ".303", ".30", ".30-06"],
    ("rifle", 10): [".223 armalite", "5.56mm", "5.45 sov.", "5.45mm", "7.62 NATO", "7.5", "7.92"],
    ("rifle", 12): ["14.5 sov.", "12.7 sov.", ".50 spotting rifle", ".50 browning"],
}


def vv_attack(t):
    gun, agility, base = t.choice([*VV_GUNS]), t.randint(3, 40), t.randint(-2, 14)
    bonus, reach, sides, ammo, _ = VV_GUNS[gun]
    distance = t.usually(agility * t.randint(0, 4) + t.randint(0, 1), reach, reach + 1)
    rest, sight, laser, jams, penalty = t.randint(0, 2), t.choice([*VV_SIGHTS]), t.maybe(), t.maybe(0.8), t.maybe(0.8)
    request = {"weapon": gun, "range": distance, "agility": agility, "base": base, "sight": sight, "laser": laser}
    request |= {"rest": ["none", "solid", "bipod"][rest], "jams": jams, "range_penalty": penalty}
    if distance > reach:
        return request, None
    modifier = min(0, 1 - ceil(Fraction(distance, agility))) if penalty else 0
    natural = t.die(20, [1, 20])
    hit = natural < 20 and natural <= base + bonus + rest + VV_SIGHTS[sight] + 5 * laser + modifier
    jam = jams and natural == 20
    expected = {"range_modifier": modifier, "hit": hit, "damage": t.die(sides) if hit else 0, "rounds": 1}
    return request, expected | {"jam": jam, "jammed": jam, "ammo": ammo - 1}


def vv_cost(t):
    sight, laser = t.choice([*VV_SIGHTS]), t.maybe()
    request = {"sight": sight, "laser": laser}
    if t.maybe():
        request["weapon"] = t.choice([*VV_GUNS])
        bonus, reach, most, ammo, manual = VV_GUNS[request["weapon"]]
    else:
        bonus, reach, ammo, automatic = t.randint(0, 6), t.randint(1, 200), t.randint(1, 40), t.maybe(0.5)
        request |= {"to_hit": bonus, "range": reach, t.choice(["ammo", "magazine"]): ammo, "automatic": automatic}
        if t.maybe():
            gauge, size = t.choice([10, 12, 16, 20]), t.randint(1, 8)
            kind, most = "shotgun", ([14, 12, 12, 10] if gauge <= 12 else [12, 12, 10, 9])[(size - 1) // 2]
            request |= {"gauge": gauge, "shot_size": size}
        else:
            kind, most = t.choice([*VV_CALIBERS])
            request["caliber"] = t.choice(VV_CALIBERS[kind, most])
        request["class"] = "revolver" if kind == "pistol" and t.maybe() else kind
        manual = 0 if automatic and request["class"] != "revolver" else -1 if kind == "pistol" else -2
    gun = max(2, bonus + ceil(most / 2 + 1) + ceil(reach / 18) - (17 - ammo) + manual)
    return request, {"cp": gun + VV_SIGHTS[sight] + 5 * laser}


def suppression(shots):
    return -10 if shots <= 10 else -20 if shots <= 20 else -30


def ua_attack(t):
    gun, mode = t.choice(["revolver", "semi-auto", *["full-auto"] * 4]), t.choice(["single"] * 2 + ["burst", "blazing"])
    called, load = t.usually("none", "leg", "arm", "hand", "foot", "head"), t.usually("normal", "special", "AP")
    skill, most, shift, focus = t.randint(10, 99), t.randint(20, 80), t.usually(0, -20, 10), t.usually(0, 10)
    split = [t.randint(1, 30) for _ in range(t.randint(1, 4))] if t.maybe(0.4) else None
    targets, ammo = 2 if t.maybe(0.4 if split else 0.05) else 1, t.randint(2, 7 if gun == "revolver" else 40)
    others = t.randint(0, 12) * t.maybe(0.8 if mode == "blazing" else 0.05)
    request = {"weapon": gun, "mode": mode, "called": called, "load": load, "skill": skill, "max_damage": most}
    request |= {"shift": shift, "focus": focus, "split": split, "targets": targets, "ammo": ammo, "other_shots": others}
    bonus, each = {"single": (0, 1), "burst": (10, 3), "blazing": (40, 10)}[mode]
    skill += shift + focus + bonus + 10 * (called == "head")
    shares, cap = split or [skill], most + 10 * (load == "special")
    bad_split = split and (mode == "blazing" or len(split) > 3 or sum(split) > skill)
    if bad_split or (mode != "single" and gun != "full-auto") or (focus and targets > 1) or each * len(shares) > ammo:
        return request, None
    if (targets > len(shares) and mode != "blazing") or (gun == "revolver" and ammo > 6):
        return request, None
    if others and (mode != "blazing" or others < 4):
        return request, None
    least = max({"none": 0, "leg": 30, "head": 50}.get(called, 40), 20 * (mode == "blazing"))
    hits = []
    for share in shares:
        natural = t.die(100, [1, 100, max(least, 1)])
        if natural == 100:
            break
        if natural == 1 or least <= natural <= share:
            by_hand = sum(int(digit) or 10 for digit in f"{natural:02}")
            by_gun = cap if natural == 1 else min(natural, cap) if mode == "single" else natural
            hits.append(by_hand if called in ("hand", "foot") else by_gun)
    rounds, jam = each * len(t.faces), natural == 100 and gun != "revolver"
    return request, {
        "hits": len(hits), "damage": sum(hits), "rounds": rounds, "ammo": ammo - rounds, "jam": jam, "jammed": jam,
        "misfire": natural == 100 and not jam, "dropped": bool(hits) and called == "hand",
        "through_vests": load == "AP", "suppression": suppression(10 + others) if mode == "blazing" else None,
    }  # fmt: skip


def ua_suppress(t):
    shots, ammo, kept_up = [t.randint(3, 12) for _ in range(t.randint(1, 3))], t.randint(5, 30), t.maybe()
    request = {"shots": shots, "ammo": ammo, "suppressing": kept_up}
    if min(shots) < 4 or shots[0] > ammo:
        return request, None
    hits = [t.die(10) for _ in shots if t.die(100, [1, 11, 55, 99, 100]) in (1, *range(11, 100, 11))]
    expected = {"suppression": suppression(sum(shots)), "hits": len(hits), "damage": sum(hits)}
    return request, expected | {"ammo": ammo - shots[0], "jam": t.faces[0] == 100, "affects_faster": kept_up}


def ua_clear(t):
    skill, natural = t.randint(1, 120), t.die(100, [1, 100])
    return {"skill": skill, "jammed": True}, {"jammed": natural > min(skill, 99)}


# Damage, range, class (1 is light and 5 is S-Heavy), how it is held, and bullets.
CYPHER_WEAPONS = {
    "light handgun": (2, 50, 1, "pistol", 10),
    "medium handgun": (4, 100, 2, "pistol", 10),
    "heavy handgun": (6, 100, 3, "pistol", 10),
    "rifle": (4, 100, 2, "long", 10),
    "heavy rifle": (6, 500, 3, "long", 10),
    "assault rifle": (6, 100, 3, "long", 30),
    "smg": (4, 50, 2, "short", 30),
    "light revolver": (3, 50, 1, "pistol", 6),
    "heavy revolver": (7, 100, 3, "pistol", 6),
    "X-Heavy": (8, 300, 4, "long", 10),
    "S-Heavy": (10, 500, 5, "long", 10),
    "unlimited rifle": (3, 100, 2, "long", None),
    "crossbow": (4, 100, 2, "long", None),
    "bow": (4, 100, 2, "bow", None),
    "thrown": (4, 50, 2, "thrown", None),
}
CYPHER_SKILLS = {"inability": -1, "practiced": 0, "trained": 1, "specialized": 2}
CYPHER_NOT_GUNS = ("crossbow", "bow", "thrown")
CYPHER_LOADS = ["normal", "armor-piercing", "hollow-point", "flechette", "explosive", "injector"]


def cypher_task(t):
    """What every Cypher request has."""
    request = {"weapon": t.choice([*CYPHER_WEAPONS]), "skill": t.choice([*CYPHER_SKILLS]), "assets": t.usually(0, 1, 3)}
    request |= {"effort": t.usually(0, 1, 2), "edge": t.usually(0, 1, 4), "silencer": t.usually(0, 1, 2)}
    return request, CYPHER_WEAPONS[request["weapon"]]


def effort_cost(levels, edge):
    return max(0, 1 + 2 * levels - edge) if levels else 0


def cypher_attack(t):
    r, (damage, reach, heft, grip, bullets) = cypher_task(t)
    if r["weapon"] in CYPHER_NOT_GUNS:
        r |= {"weapon.damage": damage, "weapon.range": reach}
    load, armor, more, single = t.choice(CYPHER_LOADS), t.usually(0, 1, 3, 5), t.usually(0, 1, 3), t.maybe()
    far, close, toxin = t.usually(0, 1, 2, 3), t.maybe(), t.randint(0, 2) * (load == "injector")
    r |= {"range": reach * 2**far // t.choice([1, 2]) + 1 if far else 10 + (not close), "level": t.randint(0, 7)}
    far = next(levels for levels in range(9) if r["range"] <= reach * 2**levels)
    r |= {"load": load, "armor": armor, "damage_effort": more, "toxin_effort": toxin, "scope": t.usually(0, 1, 2)}
    r |= {"mode": "single" if single else None, "braced": t.maybe(), "might_defense": t.choice([*CYPHER_SKILLS])}
    levels = r["effort"] + far + more + toxin
    if levels > 6 or (bullets == 6 and r["silencer"]):
        return r, None
    if r["weapon"] in CYPHER_NOT_GUNS and (r["silencer"] or load != "normal" or (r["scope"] and grip != "long")):
        return r, None
    near = {"pistol": (-1, 0), "thrown": (-1, -1), "short": (0, 1)}.get(grip, (1, 1))[r["silencer"] > 0]
    steps = far * (1 if grip in ("long", "short") else 2) + near * (r["range"] <= 10) - (heft == 1) - r["effort"]
    difficulty = max(0, r["level"] + steps - CYPHER_SKILLS[r["skill"]] - min(2, r["assets"] + r["scope"] * (far > 0)))
    natural = t.die(20, [1, 5, 17, 20]) if difficulty else 10
    hit, kicks = natural >= 3 * difficulty, heft == 4 and not r["braced"]
    dealt = (ceil(damage / 2) if single and bullets == 30 else damage) + max(0, natural - 16)
    dealt += more * (2 if load == "explosive" else 3) + {
        "armor-piercing": 0 if armor else -1,
        "hollow-point": -1 if armor else 1,
        "flechette": (natural >= 17) - (natural <= 5),
        "explosive": -1,
    }.get(load, 0)
    dealt = dealt if hit else int(load == "explosive" and more > 0)
    rounds = 3 if bullets == 30 and not single else 1
    return r, {
        "difficulty": difficulty, "range_effort": far, "cost": effort_cost(levels, r["edge"]), "hit": hit,
        "damage": max(0, dealt - max(0, armor - (load == "armor-piercing"))), "rounds": rounds,
        "ammo": bullets and bullets - rounds, "blast": dealt if load == "explosive" else None,
        "injected": hit and dealt >= armor if load == "injector" else None,
        "toxin_level": ceil(damage / 2) + toxin if load == "injector" else None,
        "intrusions": (natural == 1) + (heft == 5 and not r["braced"]), "self_damage": 2 * (kicks and natural == 1),
        "dazed": kicks and t.die(20) < 3 * (4 - CYPHER_SKILLS[r["might_defense"]]),
    }  # fmt: skip


def cypher_check(t, r, bullets, difficulty):
    if (bullets == 6 or r["weapon"] in CYPHER_NOT_GUNS) and r["silencer"]:
        return r, None
    difficulty = max(0, difficulty - r["effort"])
    success = difficulty == 0 or t.die(20) >= 3 * difficulty
    return r, {"difficulty": difficulty, "success": success, "cost": effort_cost(r["effort"], r["edge"])}


def cypher_conceal(t):
    r, (_, _, heft, grip, bullets) = cypher_task(t)
    r |= {"level": t.randint(1, 7), "holster": t.maybe()}
    if r["holster"] and (heft > 3 or r["weapon"] in CYPHER_NOT_GUNS):
        return r, None
    skill = min(2, CYPHER_SKILLS[r["skill"]] + (heft == 1))
    assets = min(2, r["assets"] + r["holster"] + (grip == "pistol" and heft <= 2))
    bulk = min(2, heft - 1) if grip in ("long", "short") else 0
    return cypher_check(t, r, bullets, r["level"] + bulk + r["silencer"] - skill - assets)


def cypher_silence(t):
    r, (damage, _, _, _, bullets) = cypher_task(t)
    r |= {"weapon.damage": damage} if r["weapon"] in CYPHER_NOT_GUNS else {}
    r["mode"] = t.choice(["single", None])
    noise = ceil(damage / 2) if r["mode"] and bullets == 30 and r["silencer"] else damage
    return cypher_check(t, r, bullets, noise - CYPHER_SKILLS[r["skill"]] - min(2, r["assets"] + r["silencer"]))


def cypher_reload(t):
    weapon, rule = t.choice([*CYPHER_WEAPONS]), t.choice(["tons of ammo", "every bullet"])
    bullets, load, spare, slow = (
        CYPHER_WEAPONS[weapon][4],
        t.usually("normal", "explosive"),
        t.randint(1, 20),
        t.maybe(),
    )
    ammo = t.randint(0, bullets or 0)
    request = {"weapon": weapon, "ammo": ammo, "spare": spare, "load": load, "ammo_rule": rule, "slow_revolvers": slow}
    if bullets is None:
        return request, None
    counted = rule == "every bullet" or load != "normal"
    loaded = min(bullets - ammo, spare if counted else 99, 3 if slow and bullets == 6 else 99)
    return request, {"ammo": ammo + loaded, "spare": spare - loaded * counted}


MODELS = {
    ("fudge-bonar", "attack"): bonar_attack,
    ("villains-vigilantes", "attack"): vv_attack,
    ("villains-vigilantes", "cost"): vv_cost,
    ("unknown-armies", "attack"): ua_attack,
    ("unknown-armies", "suppress"): ua_suppress,
    ("unknown-armies", "clear"): ua_clear,
    ("cypher", "attack"): cypher_attack,
    ("cypher", "conceal"): cypher_conceal,
    ("cypher", "silence"): cypher_silence,
    ("cypher", "reload"): cypher_reload,
}
