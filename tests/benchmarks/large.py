"""Exact odds of large dice, with nothing remembered, to find cliffs. The ratio is the faster peer's time over ours."""

from functools import partial

from exact import forgetful, our_answer, peer_sides, race_odds
from games import bursts, load
from harness import HERE, faster


def pool(name, action, sides, settings):
    def request(random):  # Each die has a bonus that is new each time, so that no side has met it before.
        return {"die": f"1d{sides}+{random.randint(1, 200)}"}

    def ask(rules, request):
        return our_answer(rules.odds(action, request), ["total"])

    ours = forgetful(load(HERE / "rules/large-dice.rules"), ask)
    yield faster(name, *race_odds(ours, peer_sides(action), request, 1, settings))


def hundred_bursts(name, ruleset, function, size, settings):
    ours = forgetful(load(ruleset), lambda rules, request: our_answer(rules.odds("attack", request)))
    yield faster(name, *race_odds(ours, peer_sides(function), bursts(100), size, settings))


WORKLOADS = {
    name: partial(measure, name, *arguments)
    for name, measure, *arguments in [
        ("100d20", pool, "sum_of_100", 20),
        ("best-5-of-20d10", pool, "best_5_of_20", 10),
        ("100-bursts", hundred_bursts, "fudge-factor", "fudge_factor", 10),
        ("100-steady-bursts", hundred_bursts, HERE / "rules/steady-bursts.rules", "steady_bursts", 2),
    ]
}
