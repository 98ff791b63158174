"""Exact odds of hits and damage for a whole request. The ratio is the faster peer's time over ours."""

from functools import partial

from exact import our_answer, peer_sides, race_odds
from games import GAMES, MECHANICS, SEVEN_BURSTS, Game, bursts, load
from harness import faster, mean_speedup, under

BURSTS = {"seven-bursts": SEVEN_BURSTS, "thirty-bursts": Game("fudge-factor", "fudge_factor", bursts(30), 30)}
LIMITS = dict.fromkeys(MECHANICS, 2) | {"thirty-bursts": 1}


def measure(name, game, settings):
    rules = load(game.ruleset)
    ours, peers = race_odds(
        lambda request: our_answer(rules.odds("attack", request)),
        peer_sides(game.peer),
        game.request,
        game.batch,
        settings,
    )
    yield faster(name, ours, peers, at_least=1)
    if name in LIMITS:
        yield under(f"{name}: time limit", ours, LIMITS[name])


WORKLOADS = {name: partial(measure, name, game) for name, game in (GAMES | BURSTS).items()}


def summary(rows):
    yield mean_speedup(f"geometric mean of the {len(GAMES)} games", [rows[name][0] for name in GAMES], at_least=2)
