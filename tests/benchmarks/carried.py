"""Exact odds of ten shots that stop on a jam, with nothing remembered. The ratio is the faster peer's time over ours.

The peers do it in the best way by hand: a jam only cuts the series short, so they work backwards, with no state.
"""

from functools import partial

from exact import forgetful, our_answer, peer_sides, race_odds
from games import GAMES, load, misfire
from harness import HERE, faster


def ten_shots(random):
    return misfire(random) | {"ammo": 10}


def measure(name, ruleset, repeat, settings):
    ours = forgetful(load(ruleset), lambda rules, request: our_answer(rules.odds("attack", request, repeat=repeat)))
    yield faster(name, *race_odds(ours, peer_sides("shots_backwards"), ten_shots, 10, settings), at_least=2)


WORKLOADS = {
    "stop-if": partial(measure, "stop-if", HERE / "rules/ten-shots.rules", 1),
    "repeat": partial(measure, "repeat", GAMES["misfire"].ruleset, 10),
}
