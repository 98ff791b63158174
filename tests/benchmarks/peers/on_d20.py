"""Rolls on d20. Each game's function takes a request, and gives a function that rolls its two outputs.

d20 needs an environment of its own, so this is a program: it reads a job on each line, and writes its time and rolls.
"""

import gc
import json
import sys
from functools import cache
from itertools import takewhile
from time import process_time

import d20

from peers import mechanics, newcomers, systems
from peers.mechanics import JAM, RAISE

# A parsed roll is faster than text, which goes through d20's own cache each time.
parsed = cache(d20.parse)


def roll(text):
    return d20.roll(parsed(text)).total


def faces(text):
    return [die.number for die in d20.roll(parsed(text)).expr.roll.values]


@cache
def several(count, text):
    """The text for so many throws of some dice, so that one call rolls them all."""
    number, sides, bonus = mechanics.read_dice(text)
    return f"{count * number}d{sides}" + (f"+{count * bonus}" if bonus else "")


@cache
def exploding(text):
    number, sides, bonus = mechanics.read_dice(text)
    return f"{number}d{sides}e{sides}" + (f"+{bonus}" if bonus else "")


def throw(count, text):
    return roll(several(count, text)) if count > 0 else 0


def fudge():
    return roll("4d3") - 8


def fudge_shots(needs, punch):
    margins = [margin for needed in needs if (margin := fudge() - needed) >= 0]
    return len(margins), sum(max(0, punch + margin) for margin in margins)


def fudge_factor(request):
    needs, punch = systems.fudge_factor(request)
    return lambda: fudge_shots(needs, punch)


def fudge_bonar(request):
    shots = systems.fudge_bonar(request)
    return lambda: fudge_shots(*shots(fudge() if "dodge" in request else None))


def villains_vigilantes(request):
    highest, damage = systems.villains_vigilantes(request)
    return lambda: (1, roll(damage)) if roll("1d20") <= highest else (0, 0)


def unknown_armies(request):
    shots = systems.unknown_armies(request)

    def attack():
        hits = damage = 0
        for shot in shots:
            if (done := shot(roll("1d100"))) == JAM:
                break
            hits, damage = hits + (done > 0), damage + done
        return hits, damage

    return attack


def cypher(request):
    needed, damage = systems.cypher(request)

    def attack():
        natural = roll("1d20") if needed > 0 else 0
        return int(natural >= needed), damage(natural)

    return attack


def misfire(request):
    disadvantage, damage, throws = mechanics.misfire(request)

    def attack():
        thrown = throws(roll("2d20kl1" if disadvantage else "1d20"))
        return int(thrown > 0), throw(thrown, damage)

    return attack


def wild_die(request):
    worth, shots, skill = mechanics.wild_die(request), request["rate_of_fire"], exploding(request["skill"])

    def attack():
        totals = sorted([roll("1d6e6"), *(roll(skill) for _ in range(shots))])
        raises, hits = divmod(sum(map(worth, totals[1:])), RAISE)
        damage = roll(exploding(several(hits, request["bullet"]))) if hits else 0
        return hits, damage + (roll(f"{raises}d6e6") if raises else 0)

    return attack


def rapid_fire(request):
    hits_for = mechanics.rapid_fire(request)

    def attack():
        hits = hits_for(roll("3d6"))
        return hits, throw(hits, request["bullet"])

    return attack


def volleys(request):
    planned = mechanics.volleys(request)

    def attack():
        hits = 0
        for penalty, hits_for in planned:
            units, *tens = faces(f"{2 + abs(penalty)}d10")
            landed = hits_for((max if penalty > 0 else min)(mechanics.percentile(each, units) for each in tens))
            if landed == JAM:
                break
            hits += landed
        return hits, throw(hits, request["bullet"])

    return attack


def successes(count):
    return sum(face >= 5 for face in faces(f"{count}d6")) if count else 0


def dice_pool(request):
    attack_dice, defense_dice = mechanics.dice_pool(request)

    def attack():
        net = min(request["accuracy"], successes(attack_dice)) - successes(defense_dice)
        return (1, max(0, request["base_damage"] + net - successes(request["soak"]))) if net > 0 else (0, 0)

    return attack


def hit_locations(request):
    hits_for, damage_for = mechanics.hit_locations(request)

    def attack():
        natural = roll("1d10")
        hits = hits_for(natural + (roll("1d10") if natural == 10 else 0))
        parts = [mechanics.LOCATIONS[face - 1] for face in faces(f"{hits}d10")] if hits else []
        return hits, sum(damage_for(part, roll(request["bullet"])) for part in parts)

    return attack


def opened():
    face = roll("1d10")
    return face + roll("1d10") if face == 10 else face - roll("1d10") if face == 1 else face


def open_ten(request):
    bar, pool, damage = newcomers.open_ten(request)

    def attack():
        hit = opened() - (opened() if "evasion" in request else 0) > bar
        return hit, damage(sum(map(newcomers.marked, faces(f"{pool}d6")))) if hit else 0

    return attack


def confirmed_twenty(request):
    needed, harm = newcomers.confirmed_twenty(request)

    def attack():
        first = roll("1d20")
        return first >= needed, throw((first >= needed) + (first == 20 and roll("1d20") >= needed), harm)

    return attack


def kill_chance(request):
    highest, harm = newcomers.kill_chance(request)

    def attack():
        shot, deaths, damage = roll("1d100"), 0, 0
        for ability in request["ducking"] if shot <= highest else ():
            if not (ability and (duck := roll("1d100")) <= ability and newcomers.ducks(shot, duck)):
                dead, done = harm(shot in newcomers.MATCHED, roll("1d100"))
                deaths, damage = deaths + dead, damage + done
        return deaths, damage

    return attack


def fanning(request):
    hits_for, harm, lost = newcomers.fanning(request)

    def attack():
        hits = sum(takewhile(lambda landed: landed != JAM, map(hits_for, faces(f"{request['pulls']}d20"))))
        return hits, throw(hits, harm) - hits * lost

    return attack


def step_dice(request):
    sides, stops, damage = newcomers.step_dice(request)

    def attack():
        main, extra = [roll(f"1d{each}") for each in sides], faces(f"{request['extra']}d6") if request["extra"] else []
        if request["retry"] == "always" or (request["retry"] == "after a miss" and max(main) < 6):
            main = [roll(f"1d{each}") if 2 <= face <= 5 else face for face, each in zip(main, sides, strict=True)]
            extra = [roll("1d6") if 2 <= face <= 5 else face for face in extra]
        score = sum(map(newcomers.marks, main))
        return score // newcomers.MARK, damage(score + extra.count(6), stops[roll("1d6") - 1]) if score else 0

    return attack


def serve():
    gc.freeze()
    for line in sys.stdin:
        function, batch = json.loads(line)
        prepare = globals()[function]
        gc.collect()
        start = process_time()
        rolls = [prepare(request)() for request in batch]
        print(json.dumps([process_time() - start, rolls]), flush=True)


if __name__ == "__main__":
    serve()
