"""Exact odds on icepool. Each game's function takes a request, and gives the dice of its two outputs."""

from functools import cache, reduce
from operator import add

from icepool import Die, Pool, d, d6, d10, d20, d100

from peers import mechanics, newcomers, systems
from peers.mechanics import JAM, RAISE
from peers.newcomers import MARK

ZERO = Die([0])
FUDGE = 4 @ Die([-1, 0, 1])
THREE_D6 = 3 @ d6
DISADVANTAGE = d20.lowest(2)
SUCCESS = Die({0: 2, 1: 1})
OPEN_D10 = d10.explode(depth=1)
LOCATION = Die(mechanics.LOCATIONS)
OPENED = d10.map({10: 10 + d10, 1: 1 - d10})
OPPOSED = OPENED - OPENED
MARKED = d6.unary_operator(newcomers.marked)


@cache
def dice(text):
    count, sides, bonus = mechanics.read_dice(text)
    return count @ d(sides) + bonus


@cache
def exploding(text):
    count, sides, bonus = mechanics.read_dice(text)
    depth = mechanics.explosions(sides)
    # ruledsl counts a die that it has stopped following as the least that it could still total.
    return count @ d(sides).explode(depth=depth - 1).map({depth * sides: depth * sides + 1}) + bonus


@cache
def percentile(penalty):
    keep = Die.highest if penalty > 0 else Die.lowest
    return d10.map(lambda units: keep(d10.map(lambda tens: mechanics.percentile(tens, units)), 1 + abs(penalty)))


def total(parts):
    return reduce(add, parts) if parts else ZERO


def fudge_shot(needed, punch):
    return FUDGE.unary_operator(lambda roll: max(0, punch + roll - needed) if roll >= needed else 0)


def fudge_hit(needed):
    return FUDGE.unary_operator(lambda roll: int(roll >= needed))


def fudge_shots(needs, punch):
    needs = [needed for needed in needs if needed <= 4]
    return total([fudge_hit(needed) for needed in needs]), total([fudge_shot(needed, punch) for needed in needs])


def fudge_factor(request):
    return fudge_shots(*systems.fudge_factor(request))


def fudge_bonar(request):
    shots = systems.fudge_bonar(request)
    if "dodge" not in request:
        return fudge_shots(*shots(None))
    solve = cache(fudge_shots)  # All the poor dodges come to the same thing.
    outcomes = [solve(*shots(roll)) for roll in FUDGE]
    return [Die(parts, times=FUDGE.quantities()) for parts in zip(*outcomes, strict=True)]


def villains_vigilantes(request):
    highest, damage = systems.villains_vigilantes(request)
    hits = d20.unary_operator(lambda natural: int(natural <= highest))
    return hits, hits @ dice(damage)


def unknown_armies(request):
    shots = [d100.unary_operator(damage) for damage in systems.unknown_armies(request)]
    return until_jam([shot.clip(JAM, 1) for shot in shots]), until_jam(shots)


def cypher(request):
    needed, damage = systems.cypher(request)
    die = d20 if needed > 0 else ZERO
    return die.unary_operator(lambda natural: int(natural >= needed)), die.unary_operator(damage)


def misfire(request):
    disadvantage, damage, throws = mechanics.misfire(request)
    thrown = (DISADVANTAGE if disadvantage else d20).unary_operator(lambda natural: max(0, throws(natural)))
    return thrown.clip(0, 1), thrown @ dice(damage)


def wild_die(request):
    worth, shots, bullet = mechanics.wild_die(request), request["rate_of_fire"], exploding(request["bullet"])
    skill, wild = (exploding(text).unary_operator(worth) for text in (request["skill"], "d6"))
    score = Pool([*[skill] * shots, wild]).highest(shots).sum()
    hits = score % RAISE

    def damage(count):  # One convolution for each number of hits, not one for each number of raises too.
        raises = Die({each // RAISE: weight for each, weight in score.items() if each % RAISE == count})
        return count @ bullet + raises @ exploding("d6")

    return hits, hits.map(damage, star=False)


def rapid_fire(request):
    hits = THREE_D6.unary_operator(mechanics.rapid_fire(request))
    return hits, hits @ dice(request["bullet"])


def until_jam(outcomes):
    """The sum of these dice, up to the first that shows JAM. Working backwards leaves no state to carry."""
    rest = ZERO
    for outcome in reversed(outcomes):
        going = outcome.reroll([JAM], depth="inf")
        rest = Die([0, going + rest], times=[outcome.quantity(JAM), outcome.denominator() - outcome.quantity(JAM)])
    return rest


def volleys(request):
    hits = until_jam([percentile(penalty).unary_operator(hits) for penalty, hits in mechanics.volleys(request)])
    return hits, hits @ dice(request["bullet"])


def dice_pool(request):
    attack, defense = mechanics.dice_pool(request)
    net = ((attack @ SUCCESS).clip(0, request["accuracy"]) - defense @ SUCCESS).clip(min_outcome=0)
    unsoaked = request["base_damage"] - request["soak"] @ SUCCESS
    damage = net.binary_operator(unsoaked, lambda net, rest: max(0, net + rest) if net else 0)
    return net.clip(0, 1), damage


def hit_locations(request):
    hits_for, damage_for = mechanics.hit_locations(request)
    hits = OPEN_D10.unary_operator(hits_for)
    return hits, hits @ LOCATION.binary_operator(dice(request["bullet"]), damage_for)


def open_ten(request):
    bar, pool, damage = newcomers.open_ten(request)
    hit = (OPPOSED if "evasion" in request else OPENED).unary_operator(lambda score: int(score > bar))
    return hit, hit @ (pool @ MARKED).unary_operator(damage)


def confirmed_twenty(request):
    needed, harm = newcomers.confirmed_twenty(request)
    lands = 21 - needed
    thrown = Die({0: 20 * (20 - lands), 1: 19 * lands, 2: lands})
    return thrown.clip(0, 1), thrown @ dice(harm)


def kill_chance(request):
    highest, harm = newcomers.kill_chance(request)
    alike = newcomers.hits_alike(highest, request["ducking"])
    fates = [d100.unary_operator(lambda fate, matched=matched: harm(matched, fate)) for matched in (False, True)]

    def output(place):
        caught = [fate.marginals[place] for fate in fates]
        victim = cache(lambda matched, ducks: Die([0, caught[matched]], times=[ducks, 100 - ducks]))
        groups = [total([victim(matched, each) for each in ducks]) for matched, ducks in alike]
        return Die([0, *groups], times=[100 - highest, *alike.values()])

    return output(0), output(1)


def fanning(request):
    hits_for, harm, lost = newcomers.fanning(request)
    hits = until_jam([d20.unary_operator(hits_for)] * request["pulls"])
    return hits, hits @ (dice(harm) - lost)


@cache
def step_die(sides, faces, again):
    """The marks of a main die whose first throw is one of so many faces."""
    first = d(faces)
    return (first.map(dict.fromkeys(range(2, 6), d(sides))) if again else first).unary_operator(newcomers.marks)


SIXES = {False: Die({0: 5, 1: 1}), True: Die({0: 13, 1: 5})}


def step_dice(request):
    sides, stops, damage = newcomers.step_dice(request)
    again = request["retry"] == "always"
    main = total([step_die(each, each, again) for each in sides])
    score = main + request["extra"] @ SIXES[again]
    if request["retry"] == "after a miss":
        second = total([step_die(each, 5, True) for each in sides]) + request["extra"] @ SIXES[True]
        landed = Die({each: weight for each, weight in score.items() if each >= MARK})
        score = Die([landed, second], times=[main.denominator() - main.quantity(0), main.quantity(0)])
    return score // MARK, score.binary_operator(Die(stops), damage)


def misfire_throws(request):
    disadvantage, damage, throws = mechanics.misfire(request)
    return (DISADVANTAGE if disadvantage else d20).unary_operator(throws), dice(damage)


def shots_backwards(request):
    thrown, damage = misfire_throws(request)
    return until_jam([thrown.clip(JAM, 1)] * request["ammo"]), until_jam([thrown] * request["ammo"]) @ damage


def guns_by_ranges(request):
    return [die for point in systems.guns_by_ranges(request) for die in fudge_factor(point)]


def steady_bursts(request):
    needs, punch = systems.fudge_factor(request)
    return len(needs) @ fudge_hit(needs[0]), len(needs) @ fudge_shot(needs[0], punch)


def sum_of_100(request):
    return [100 @ dice(request["die"])]


def best_5_of_20(request):
    return [dice(request["die"]).highest(20, 5)]
