"""Plays out a gunfight under villains-vigilantes, with ammunition and jams carried from round to round.

Run it as `python examples/gunfight.py`, with a seed after it to get the same fight again.

A scene keeps each shooter's sheet and gun, so this script only has to keep their hit points.
"""

import sys
from itertools import count, permutations
from random import Random

import ruledsl

RULES = ruledsl.load("villains-vigilantes")
SHEETS = {
    "Sheriff": {"weapon": ".38 Special Revolver", "agility": 16},
    "Outlaw": {"weapon": "Colt .45", "agility": 11},
}


def take_turn(scene, hit_points, target, seed):
    """Clear the gun, reload it or fire it, and say what happened."""
    gun = scene.inputs
    scene.choose(action="clear" if gun["jammed"] == "yes" else "reload" if gun["ammo"] == "0" else "attack")
    result = scene.roll(seed)
    if scene.action != "attack":
        story = "clears the jam" if scene.action == "clear" else "reloads"
    elif result["hit"]:
        hit_points[target] -= result["damage"]
        story = f"hits for {result['damage']}, leaving {target} on {hit_points[target]}"
    else:
        story = "misses, and the gun jams" if result["jam"] else "misses"
    return f"{scene.shooter} {story} (ammo {scene.inputs['ammo']})"


def gunfight(seed=None):
    """The lines of the story. The same seed tells the same story."""
    seeds = Random(seed)
    scene = ruledsl.Scene(RULES, SHEETS)
    for name, sheet in SHEETS.items():
        scene.choose(name)
        scene.set(sheet, base=5, range="30 inches")
    hit_points = dict.fromkeys(SHEETS, 24)
    for number in count(1):
        yield f"Round {number}"
        for shooter, target in permutations(SHEETS):
            scene.choose(shooter)
            yield f"  {take_turn(scene, hit_points, target, seeds.getrandbits(32))}"
            if hit_points[target] <= 0:
                yield f"{shooter} wins."
                return


if __name__ == "__main__":
    print("\n".join(gunfight(sys.argv[1] if sys.argv[1:] else None)))
