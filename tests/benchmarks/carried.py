"""Exact odds of ten shots that stop on a jam. The ratio is the faster peer's time over ours.

The peers do it in three ways. `map(repeat=10)` is icepool's own tool for carrying state. A loop by hand over the same
chain is quicker. A person who sees that a jam only cuts the series short can work backwards, with no state at all.
"""

from functools import partial

from exact import our_answer, peer_sides, race_odds
from games import example, load, misfire
from harness import HERE, faster

PEER_METHODS = {
    "map(repeat=10)": "shots_by_map",
    "a loop by hand": "shots_by_loop",
    "working backwards": "shots_backwards",
}


def ten_shots(random):
    return misfire(random) | {"ammo": 10}


def measure(name, ruleset, repeat, settings):
    def ours(request):
        return our_answer(load(ruleset).odds("attack", request, repeat=repeat))

    for method, function in PEER_METHODS.items():
        yield faster(f"{name}: against {method}", *race_odds(ours, peer_sides(function), ten_shots, 3, settings), 10)


WORKLOADS = {
    "stop-if": partial(measure, "stop-if", HERE / "rules/ten-shots.rules", 1),
    "repeat": partial(measure, "repeat", example("misfire"), 10),
}
