"""Exact odds of hard questions, with nothing remembered. The ratio is icepool's time over ours."""

from functools import partial
from multiprocessing import get_context
from typing import NamedTuple

from exact import first_request, forgetful, our_answer, peer_side, same_odds
from games import load
from harness import HERE, Row, faster, race, timed, under
from peers import hard_on_icepool

import ruledsl

LIMIT = 2


class Question(NamedTuple):
    """The target is set by the first of `peers`. Any other is a short cut that only fits this one ruleset."""

    ruleset: str
    peers: list
    request: dict
    outputs: list
    action: str = "attack"


QUESTIONS = {
    "chain-30": Question("chain", ["chain", "chain_by_die"], {"size": 30}, ["damage"]),
    "chain-60": Question("chain", ["chain", "chain_by_die"], {"size": 60}, ["damage"]),
    "stoppages-100": Question("stoppages", ["stoppages"], {"repeat": 100}, ["damage"]),
    "mixed-3": Question("mixed", ["three_mixed"], {}, ["hits"], "three"),
    "mixed-6": Question("mixed", ["six_mixed"], {}, ["hits"], "six"),
    "opposed-5-keep-3": Question("opposed", ["opposed"], {"size": 5, "kept": 3}, ["won"]),
    "opposed-8-keep-5": Question("opposed", ["opposed"], {"size": 8, "kept": 5}, ["won"]),
    "running-total": Question("running-total", ["running_total"], {"enough": 30}, ["felled"]),
    "turns-100": Question("turns", ["turns"], {"longest": 100}, ["taken"]),
    "duel-20": Question("duel", ["duel"], {"health": 30, "repeat": 20}, ["done", "first", "second"]),
}


def on_icepool(function, batch):
    seconds, answers = peer_side(getattr(hard_on_icepool, function))(batch)
    return seconds, [[(dict(die), mean) for die, mean in answer] for answer in answers]


def in_a_new_process(function, batch):
    """The same question comes in every round, and icepool would answer it from its caches."""
    with get_context("fork").Pool(1) as pool:
        return pool.apply(on_icepool, (function, batch))


def measure(name, question, settings):
    def ask(rules, request):
        return our_answer(rules.odds(question.action, **request), question.outputs)

    path = HERE / f"rules/hard/{question.ruleset}.rules"
    sides = {"ours": timed(forgetful(load(path), ask))} | {
        peer: partial(in_a_new_process, peer) for peer in question.peers
    }
    try:
        times = race(sides, [[question.request]] * (min(settings.rounds, 2) + 1), same_odds)
    except ruledsl.LimitError as error:
        yield Row(name, "refused", error.message, met=False)
        return
    yield faster(name, times["ours"], {"icepool": times[question.peers[0]]}, at_least=1)
    for peer in question.peers[1:]:
        yield faster(f"{name}: against a short cut", times["ours"], {"icepool": times[peer]})
    yield under(f"{name}: first request", first_request(path, ask, question.request), LIMIT)


WORKLOADS = {name: partial(measure, name, question) for name, question in QUESTIONS.items()}
