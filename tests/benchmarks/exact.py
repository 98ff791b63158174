"""Races for exact odds: each side turns a whole request into the distributions of its outputs, and their means."""

from functools import partial
from math import isclose

from harness import Disagreement, batches, race, timed
from peers import on_dyce, on_icepool

import ruledsl


def our_answer(odds, names=("hits", "damage")):
    return [(each, each.mean) for each in map(odds.__getitem__, names)]


def forget(rules):
    rules._memory.forget()


def forgetful(rules, ask):
    """`ask(rules, request)` as a function of the request, which first empties the memory, and pays for doing so."""

    def answer(request):
        forget(rules)
        return ask(rules, request)

    return answer


def first_request(ruleset, ask, request):
    """The seconds for a request to a ruleset that has just been loaded, and so has nothing compiled."""
    seconds, _ = timed(partial(ask, ruledsl.load(ruleset)))([request])
    return seconds


def peer_side(solve):
    """`solve` takes a request, and gives distributions."""
    return timed(lambda request: [(each, each.mean()) for each in solve(request)])


def peer_sides(function):
    """The function of this name in each peer."""
    return {"icepool": peer_side(getattr(on_icepool, function)), "dyce": peer_side(getattr(on_dyce, function))}


def same_odds(batch, answers):
    """Every chance must be equal as a fraction. A mean need only be close, because dyce gives a float."""
    for peer in answers.keys() - {"ours"}:
        for request, ours, theirs in zip(batch, answers["ours"], answers[peer], strict=True):
            for (chances, mean), (counts, their_mean) in zip(ours, theirs, strict=True):
                counts = {value: count for value, count in counts.items() if count}
                total = sum(counts.values())
                equal = counts.keys() == chances.keys() and all(
                    counts[value] * chance.denominator == total * chance.numerator for value, chance in chances.items()
                )
                if not equal or not isclose(mean, their_mean):
                    raise Disagreement(
                        f"{chances.name} has mean {float(mean)}, and {float(their_mean)} in {peer}: {request}"
                    )


def race_odds(ours, peers, make_request, size, settings):
    """Our seconds for one request, and each peer's."""
    times = race({"ours": timed(ours), **peers}, batches(make_request, size, settings), same_odds)
    return times.pop("ours"), times
