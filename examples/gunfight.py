"""Plays out a gunfight under villains-vigilantes, with ammunition and jams carried from round to round.

Run it as `python examples/gunfight.py`, with a seed after it to get the same fight again.

A result's `state` holds the ammunition and the jam. To carry them on, put it into that fighter's next request.
"""

import sys
from dataclasses import dataclass, field
from random import Random

import ruledsl

RULES = ruledsl.load("villains-vigilantes")
RANGE = "30 inches"


@dataclass
class Fighter:
    name: str
    weapon: str
    agility: int
    hit_points: int
    state: dict = field(default_factory=dict)


def take_turn(fighter, target, seed):
    """Clear the gun, reload it or fire it, and say what happened."""
    request = {"weapon": fighter.weapon, "base": 5, **fighter.state}
    if fighter.state.get("jammed"):
        result = RULES.run("clear", request, seed=seed)
        story = "clears the jam"
    elif fighter.state.get("ammo") == 0:
        result = RULES.run("reload", request, seed=seed)
        story = "reloads"
    else:
        result = RULES.attack(**request, range=RANGE, agility=fighter.agility, seed=seed)
        target.hit_points -= result["damage"]
        if result["hit"]:
            story = f"hits for {result['damage']}, leaving {target.name} on {target.hit_points}"
        else:
            story = "misses, and the gun jams" if result["jam"] else "misses"
    fighter.state = result.state
    return f"{fighter.name} {story} (ammo {fighter.state['ammo']})"


def gunfight(seed=None):
    """The lines of the story. The same seed tells the same story."""
    seeds = Random(seed)
    sheriff = Fighter("Sheriff", ".38 Special Revolver", agility=16, hit_points=24)
    outlaw = Fighter("Outlaw", "Colt .45", agility=11, hit_points=24)
    number = 0
    while True:
        number += 1
        yield f"Round {number}"
        for fighter, target in (sheriff, outlaw), (outlaw, sheriff):
            yield f"  {take_turn(fighter, target, seeds.getrandbits(32))}"
            if target.hit_points <= 0:
                yield f"{fighter.name} wins."
                return


if __name__ == "__main__":
    print("\n".join(gunfight(sys.argv[1] if sys.argv[1:] else None)))
