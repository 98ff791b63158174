"""Exact odds of two outputs, with nothing remembered. The ratio is the faster peer's time over ours.

The memory is emptied before each request. Compiling happens once, so it is timed apart, as the first request.
"""

from functools import partial

from exact import first_request, forgetful, peer_sides, race_odds
from games import GAMES, NEWCOMERS, load, means
from harness import Row, batches, duration, faster


def measure(name, game, settings):
    ours = forgetful(load(game.ruleset), game.odds)
    yield faster(name, *race_odds(ours, peer_sides(game.peer), game.request, game.batch, settings))
    [request], *_ = batches(game.request, 1, settings)
    yield Row(f"{name}: first request", duration(first_request(game.ruleset, game.odds, request)))


WORKLOADS = {name: partial(measure, name, game) for name, game in (GAMES | NEWCOMERS).items()}
summary = partial(means, at_least=2)
