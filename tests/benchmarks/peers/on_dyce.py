"""Exact odds on dyce. Each game's function takes a request, and gives the histograms of its two outputs.

`apply` and `aggregate_weighted` stand in for `expand`, which does the same more slowly and drops unlikely branches.
"""

from functools import cache, reduce
from operator import add, itemgetter

from dyce import H, P
from dyce.h import aggregate_weighted

from peers import mechanics, newcomers, systems
from peers.mechanics import JAM, RAISE
from peers.newcomers import MARK


def branch(die, outcome):
    """`outcome(value)`, a number or a histogram, for each value of the die."""
    return aggregate_weighted((outcome(value), count) for value, count in die.items())


ZERO = H({0: 1})
D10, D20, D100 = H(10), H(20), H(100)
FUDGE = 4 @ H((-1, 0, 1))
THREE_D6 = 3 @ H(6)
DISADVANTAGE = (2 @ P(D20)).at(0)
SUCCESS = H({0: 2, 1: 1})
OPEN_D10 = branch(D10, lambda face: D10 + 10 if face == 10 else face)
LOCATION = H(mechanics.LOCATIONS)
OPENED = branch(D10, lambda face: D10 + 10 if face == 10 else 1 - D10 if face == 1 else face)
OPPOSED = OPENED - OPENED


@cache
def dice(text):
    count, sides, bonus = mechanics.read_dice(text)
    return count @ H(sides) + bonus


@cache
def exploding(text):
    count, sides, bonus = mechanics.read_dice(text)
    die = H({1: 1})  # ruledsl counts a die that it has stopped following as the least that it could still total.
    for _ in range(mechanics.explosions(sides)):
        die = aggregate_weighted([(H(sides - 1), sides - 1), (die + sides, 1)]).lowest_terms()
    return count @ die + bonus


@cache
def percentile(penalty):
    def reading(units):
        tens = D10.apply(lambda tens: mechanics.percentile(tens, units))
        return ((1 + abs(penalty)) @ P(tens)).at(-1 if penalty > 0 else 0)

    return branch(D10, reading)


@cache
def successes(count):
    """Kept, like the sums that icepool keeps on a die of its own accord."""
    return count @ SUCCESS if count else ZERO


def total(parts):
    return reduce(add, parts) if parts else ZERO


def times(count, die):
    """The sum of `count` throws of the die, where the count is a histogram too."""
    sums = [ZERO, die]
    while len(sums) <= max(count):
        sums.append(sums[-1] + die)
    return branch(count, sums.__getitem__)


def fudge_shot(needed, punch):
    return FUDGE.apply(lambda roll: max(0, punch + roll - needed) if roll >= needed else 0)


def fudge_hit(needed):
    return FUDGE.apply(lambda roll: int(roll >= needed))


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
    return [aggregate_weighted(zip(parts, FUDGE.counts(), strict=True)) for parts in zip(*outcomes, strict=True)]


def villains_vigilantes(request):
    highest, damage = systems.villains_vigilantes(request)
    hits = D20.apply(lambda natural: int(natural <= highest))
    return hits, times(hits, dice(damage))


def unknown_armies(request):
    shots = [D100.apply(damage) for damage in systems.unknown_armies(request)]
    return until_jam([shot.apply(min, 1) for shot in shots]), until_jam(shots)


def cypher(request):
    needed, damage = systems.cypher(request)
    die = D20 if needed > 0 else ZERO
    return die.apply(lambda natural: int(natural >= needed)), die.apply(damage)


def misfire(request):
    disadvantage, damage, throws = mechanics.misfire(request)
    thrown = (DISADVANTAGE if disadvantage else D20).apply(lambda natural: max(0, throws(natural)))
    return thrown.apply(min, 1), times(thrown, dice(damage))


def wild_die(request):
    worth, shots, bullet = mechanics.wild_die(request), request["rate_of_fire"], exploding(request["bullet"])
    skill, wild = (exploding(text).apply(worth).lowest_terms() for text in (request["skill"], "d6"))
    score = P(*[skill] * shots, wild).at(slice(1, None))
    hits = score % RAISE

    def damage(count):  # One convolution for each number of hits, not one for each number of raises too.
        raises = H({each // RAISE: weight for each, weight in score.items() if each % RAISE == count})
        return count @ bullet + times(raises, exploding("d6")) if count else 0

    return hits, branch(hits, damage)


def rapid_fire(request):
    hits = THREE_D6.apply(mechanics.rapid_fire(request))
    return hits, times(hits, dice(request["bullet"]))


def until_jam(outcomes):
    """The sum of these histograms, up to the first that shows JAM. Working backwards leaves no state to carry."""
    rest = ZERO
    for outcome in reversed(outcomes):
        going = H({value: count for value, count in outcome.items() if value != JAM})
        rest = aggregate_weighted([(0, outcome.get(JAM, 0)), (going + rest, going.total)])
    return rest


def volleys(request):
    hits = until_jam([percentile(penalty).apply(hits) for penalty, hits in mechanics.volleys(request)])
    return hits, times(hits, dice(request["bullet"]))


def dice_pool(request):
    attack, defense = mechanics.dice_pool(request)
    base = request["base_damage"]
    scored = successes(attack).apply(min, request["accuracy"])
    net = scored.apply(lambda ours, theirs: max(0, ours - theirs), successes(defense))
    damage = net.apply(lambda net, soaked: max(0, base + net - soaked) if net else 0, successes(request["soak"]))
    return net.apply(min, 1), damage


def hit_locations(request):
    hits_for, damage_for = mechanics.hit_locations(request)
    hits = OPEN_D10.apply(hits_for)
    return hits, times(hits, LOCATION.apply(damage_for, dice(request["bullet"])))


@cache
def marked(count):
    return count @ H(6).apply(newcomers.marked)


def open_ten(request):
    bar, pool, damage = newcomers.open_ten(request)
    hit = (OPPOSED if "evasion" in request else OPENED).apply(lambda score: int(score > bar))
    return hit, times(hit, marked(pool).apply(damage))


def confirmed_twenty(request):
    needed, harm = newcomers.confirmed_twenty(request)
    lands = 21 - needed
    thrown = H({0: 20 * (20 - lands), 1: 19 * lands, 2: lands})
    return thrown.apply(min, 1), times(thrown, dice(harm))


def kill_chance(request):
    highest, harm = newcomers.kill_chance(request)
    alike = newcomers.hits_alike(highest, request["ducking"])
    fates = [D100.apply(lambda fate, matched=matched: harm(matched, fate)) for matched in (False, True)]

    def output(place):
        caught = [fate.apply(itemgetter(place)) for fate in fates]
        victim = cache(lambda matched, ducks: aggregate_weighted([(0, ducks), (caught[matched], 100 - ducks)]))
        groups = [total([victim(matched, each) for each in ducks]) for matched, ducks in alike]
        return aggregate_weighted([(0, 100 - highest), *zip(groups, alike.values(), strict=True)])

    return output(0), output(1)


def fanning(request):
    hits_for, harm, lost = newcomers.fanning(request)
    hits = until_jam([D20.apply(hits_for)] * request["pulls"])
    return hits, times(hits, dice(harm) - lost)


@cache
def step_die(sides, faces, again):
    """The marks of a main die whose first throw is one of so many faces."""
    return branch(H(faces), lambda face: H(sides) if again and 2 <= face <= 5 else face).apply(newcomers.marks)


@cache
def sixes(count, again):
    return count @ H({0: 13, 1: 5} if again else {0: 5, 1: 1}) if count else ZERO


def step_dice(request):
    sides, stops, damage = newcomers.step_dice(request)
    again = request["retry"] == "always"
    main = total([step_die(each, each, again) for each in sides])
    score = main + sixes(request["extra"], again)
    if request["retry"] == "after a miss":
        second = total([step_die(each, 5, True) for each in sides]) + sixes(request["extra"], True)
        landed = H({each: weight for each, weight in score.items() if each >= MARK})
        score = aggregate_weighted([(landed, main.total - main[0]), (second, main[0])])
    return score // MARK, score.apply(damage, H(stops))


def misfire_throws(request):
    disadvantage, damage, throws = mechanics.misfire(request)
    return (DISADVANTAGE if disadvantage else D20).apply(throws), dice(damage)


def shots_backwards(request):
    thrown, damage = misfire_throws(request)
    return until_jam([thrown.apply(min, 1)] * request["ammo"]), times(until_jam([thrown] * request["ammo"]), damage)


def guns_by_ranges(request):
    return [die for point in systems.guns_by_ranges(request) for die in fudge_factor(point)]


def steady_bursts(request):
    needs, punch = systems.fudge_factor(request)
    return len(needs) @ fudge_hit(needs[0]), len(needs) @ fudge_shot(needs[0], punch)


def sum_of_100(request):
    return [100 @ dice(request["die"])]


def best_5_of_20(request):
    return [(20 @ P(dice(request["die"]))).at(slice(-5, None))]
