"""Exact odds of hits and damage for 31 guns by 20 ranges. The ratio is the faster peer's time over ours."""

from exact import our_answer, peer_sides, race_odds
from games import fudge_situation, load
from harness import faster, under

import ruledsl


def our_sweep(request):
    points = ruledsl.sweep(load("fudge-factor"), "attack", request, by=["weapon", "range=4m..80m:4m"])
    return [each for point in points for each in our_answer(point)]


def measure(settings):
    ours, peers = race_odds(our_sweep, peer_sides("guns_by_ranges"), fudge_situation, 2, settings)
    yield faster("guns-by-ranges", ours, peers, at_least=3)
    yield under("guns-by-ranges: time limit", ours, 1)


WORKLOADS = {"guns-by-ranges": measure}
