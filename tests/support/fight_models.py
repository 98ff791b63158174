"""Fights in plain Python, with the choice of reloading or clearing written out, to check the engine against.

A model is a first state and a function that gives the ways of one round: (chance, next state, damage, what was done).
"""

from collections import Counter, defaultdict
from fractions import Fraction
from functools import cache
from itertools import product

from helpers import ROOT

FRONTIER = ROOT / "tests/benchmarks/rules/frontier.rules"
GUNS = {
    "Revolver": (1, 10, 6, 0, 1),
    "Pepperbox": (1, 6, 4, -1, 3),
    "Carbine": (2, 6, 15, 1, 1),
    "Musket": (2, 10, 1, 2, 2),
}


def dice(count, faces):
    totals = Counter(map(sum, product(faces, repeat=count)))
    return {total: Fraction(ways, len(faces) ** count) for total, ways in totals.items()}


def d(sides, count=1):
    return dice(count, range(1, sides + 1))


def shooter(magazine, shots, clearing=1, uses=1, loads=None):
    """`shots` has (chance, damage, whether it jams). A jam is cleared before the gun is loaded."""

    def ways(state):
        ammo, jammed = state
        if jammed:
            return [(clearing, (ammo, False), 0, "clear"), (1 - clearing, state, 0, "clear")]
        if ammo < uses:
            return [(1, (min(magazine, ammo + (loads or magazine)), False), 0, "reload")]
        return [(chance, (ammo - uses, jams), damage, "attack") for chance, damage, jams in shots]

    return (magazine, False), ways


def frontier(gun, skill=0, armor=0):
    count, sides, magazine, aim, jams_on = GUNS[gun]
    hit = Fraction(sum(natural > jams_on and natural + skill + aim >= 11 for natural in range(1, 21)), 20)
    shots = [(hit * chance, damage - armor, False) for damage, chance in d(sides, count).items()]
    shots += [(Fraction(jams_on, 20), 0, True), (1 - hit - Fraction(jams_on, 20), 0, False)]
    return shooter(magazine, shots, Fraction(11 + skill, 20))


def fudge_shots(needed, punch):
    rolls = dice(4, (-1, 0, 1)).items()
    return [(chance, punch + roll - needed if roll >= needed else 0, False) for roll, chance in rolls]


def bolt_action():
    """Four shots, with a round after each to work the bolt."""

    def ways(state):
        ammo, cycling = state
        if cycling or not ammo:
            return [(1, (ammo, False), 0, "attack")] if cycling else [(1, (4, False), 0, "reload")]
        return [(chance, (ammo - 1, True), damage, "attack") for chance, damage, _ in fudge_shots(0, 7)]

    return (4, False), ways


def vigilante():
    hits = [(Fraction(11, 20) * chance, damage, False) for damage, chance in d(8).items()]
    return shooter(8, [*hits, (Fraction(8, 20), 0, False), (Fraction(1, 20), 0, True)])


def unknown_army():
    damages = {1: 30} | {natural: min(natural, 30) for natural in range(2, 46)}
    shots = [(Fraction(1, 100), damages.get(natural, 0), natural == 100) for natural in range(1, 101)]
    return shooter(3, shots, Fraction(45, 100))


def cypher(punch, needed, magazine, **more):
    shots = [(Fraction(1, 20), punch + max(0, roll - 16) if roll >= needed else 0, False) for roll in range(1, 21)]
    return shooter(magazine, shots, **more)


# A ruleset, a request, the damage that it takes, and the model.
FIGHTS = [
    (FRONTIER, "gun=Revolver skill=3", 30, frontier("Revolver", 3)),
    (FRONTIER, "gun=Pepperbox", 12, frontier("Pepperbox")),
    (FRONTIER, "gun=Musket skill=1", 25, frontier("Musket", 1)),
    (FRONTIER, "gun=Revolver armor=3", 8, frontier("Revolver", 0, 3)),
    ("fudge-factor", "weapon=Colt Cobra range=20m", 15, shooter(6, fudge_shots(1, 3))),
    ("fudge-factor", "weapon=SSG2000 range=40m", 30, bolt_action()),
    ("fudge-bonar", "weapon=pistol caliber=9mm range=10m ammo=4 magazine=4", 12, shooter(4, fudge_shots(0, 2))),
    ("villains-vigilantes", "weapon=Auto Pistol range=5 agility=12 base=8", 30, vigilante()),
    ("unknown-armies", "skill=45 max_damage=30 ammo=3 magazine=3", 60, unknown_army()),
    ("cypher", "weapon=smg range=50 level=5", 30, cypher(4, 15, 30, uses=3)),
    ("cypher", "weapon=heavy revolver range=50 level=5 slow_revolvers", 30, cypher(7, 15, 6, loads=3)),
]


def until(model, is_met, number=float, most=5000):
    """The chance of meeting the goal in each round, and the mean number of rounds of each action."""
    first, ways = model[0], cache(lambda state: [(number(chance), *rest) for chance, *rest in model[1](state)])
    going, chances, done = {(first, 0): number(1)}, {}, defaultdict(number)
    for count in range(1, most + 1):
        after = defaultdict(number)
        for (state, total), share in going.items():
            for chance, end, damage, action in ways(state):
                done[action] += (part := share * chance)
                if is_met(total + damage, end):
                    chances[count] = chances.get(count, 0) + part
                elif part > 1e-22:
                    after[end, total + damage] += part
        if sum((going := after).values()) < 1e-14:
            break
    return chances, done
