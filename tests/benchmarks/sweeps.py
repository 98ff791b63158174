"""Exact odds of 31 guns by 20 ranges, from an empty memory. The ratio is the faster peer's time over ours."""

from exact import forgetful, peer_sides, race_odds
from games import fudge_situation, load
from harness import faster

import ruledsl


def our_sweep(rules, request):
    points = ruledsl.sweep(rules, "attack", request, by=["weapon", "range=4m..80m:4m"])
    return [(each, each.mean) for each in [point[name] for point in points for name in ("hits", "damage")]]


def measure(settings):
    ours = forgetful(load("fudge-factor"), our_sweep)
    times = race_odds(ours, peer_sides("guns_by_ranges"), fudge_situation, 8, settings)
    yield faster("guns-by-ranges", *times, at_least=4)


WORKLOADS = {"guns-by-ranges": measure}
