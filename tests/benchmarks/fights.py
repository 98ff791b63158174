"""Rounds until a target drops, with reloading and jams, from an empty memory. The ratio is icepool's time over ours.

icepool maps the same chain forward a round at a time, with each state's round remembered, until as little is left.
"""

from math import isclose

from exact import forgetful
from games import load
from harness import HERE, Disagreement, batches, faster, race, timed, under
from icepool import Die, d, d20

import ruledsl

LEFT = 1e-12


def on_icepool(request):
    """The chance of being done by each round, for the Revolver of rules/frontier.rules."""
    skill, points = request["skill"], request["points"]
    shot = d20.map(lambda natural: -1 if natural == 1 else d(10) if natural + skill >= 11 else 0)
    stays_jammed = d20 + skill < 10

    def one_round(damage, ammo, jammed):
        if damage >= points:
            return points, 0, False
        if jammed:
            return stays_jammed.map(lambda still: (damage, ammo, still))
        if not ammo:
            return damage, 6, False
        return shot.map(lambda more: (min(points, damage + max(0, more)), ammo - 1, more < 0))

    known = {}

    def remembered(*state):
        if state not in known:
            known[state] = one_round(*state)
        return known[state]

    state, done = Die([(0, 6, False)]), [0]
    while 1 - done[-1] > LEFT:
        state = state.map(remembered, star=True)
        done.append(sum(weight for (damage, _, _), weight in state.items() if damage >= points) / state.denominator())
    return done


def ours(rules, request):
    rounds = rules.fight(gun="Revolver", skill=request["skill"], until=f"damage >= {request['points']}").rounds
    return rounds, rounds.mean, rounds.median, dict(rounds)


def same_chances(batch, answers):
    for request, (rounds, *_), done in zip(batch, answers["ours"], answers["icepool"], strict=True):
        if not all(isclose(rounds.by(count), chance, abs_tol=LEFT) for count, chance in enumerate(done)):
            raise Disagreement(f"the chances by each round differ: {request}")


def hundred_points(settings):
    def request(random):
        return {"skill": random.randint(0, 5), "points": 10 if settings.quick else random.randint(100, 104)}

    sides = {"ours": timed(forgetful(load(HERE / "rules/frontier.rules"), ours)), "icepool": timed(on_icepool)}
    times = race(sides, batches(request, 1, settings), same_chances)
    seconds = times.pop("ours")
    yield under("100 hit points", seconds, 0.5)
    yield faster("100 hit points: against icepool", seconds, times, 2)


def every_gun(settings):
    def table(rules, request):
        return ruledsl.sweep(rules, "attack", request, by="weapon", until=f"damage >= {points}").text()

    def request(random):
        return {"range": random.randint(11, 20)}

    for points in (12,) if settings.quick else (12, 100):
        times = race({"ours": timed(forgetful(load("fudge-factor"), table))}, batches(request, 1, settings))
        yield under(f"31 guns, {points} hit points", times["ours"], 2)


WORKLOADS = {"hundred-points": hundred_points, "every-gun": every_gun}
