"""Exact odds of 31 guns by 20 ranges, from an empty memory. The ratio is the faster peer's time over ours."""

from functools import partial

from exact import forgetful, peer_sides, race_odds
from games import fudge_situation, load
from harness import faster

import ruledsl

COMPARED = ("hits", "damage")


def our_sweep(of, rules, request):
    points = ruledsl.sweep(rules, "attack", request, by=["weapon", "range=4m..80m:4m"], of=of)
    return [(each, each.mean) for each in [point[name] for point in points for name in COMPARED]]


def measure(name, of, settings):
    ours = forgetful(load("fudge-factor"), partial(our_sweep, of))
    times = race_odds(ours, peer_sides("guns_by_ranges"), fudge_situation, 8, settings)
    yield faster(name, *times, at_least=4)


# Unless it is told which, a sweep works out three outputs. The peers work out two.
ASKED = {"guns-by-ranges": (), "guns-by-ranges-two-outputs": COMPARED}
WORKLOADS = {name: partial(measure, name, of) for name, of in ASKED.items()}
