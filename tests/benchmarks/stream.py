"""Exact odds over a stream of new requests, from an empty memory. The ratio is the faster peer's time over ours."""

from functools import partial

from exact import forget, peer_sides, same_odds
from games import GAMES, NEWCOMERS, load, means
from harness import batches, faster, race, timed


def measure(name, game, settings):
    rules = load(game.ruleset)

    def ours(stream):
        forget(rules)
        return timed(partial(game.odds, rules))(stream)

    length = min(1000, 10 * game.batch)  # Shorter where the peers are slow, which gives the memory less to reuse.
    streams = batches(game.request, length, settings._replace(rounds=min(settings.rounds, 2)))
    times = race({"ours": ours, **peer_sides(game.peer)}, streams, same_odds)
    yield faster(f"{name}: a stream of {len(streams[-1]):,}", times.pop("ours"), times, at_least=1)


WORKLOADS = {name: partial(measure, name, game) for name, game in (GAMES | NEWCOMERS).items()}
summary = partial(means, at_least=4)
