"""Races for exact odds: each side turns a whole request into the distributions of hits and damage, and their means."""

from math import isclose

from harness import Disagreement, batches, race, timed
from peers import on_dyce, on_icepool


def our_answer(odds, names=("hits", "damage")):
    return [(each, each.mean) for each in map(odds.__getitem__, names)]


def peer_sides(function):
    """The function of this name in each peer that has one. It takes a request, and gives distributions."""

    def side(solve):
        return timed(lambda request: [(each, each.mean()) for each in solve(request)])

    peers = {"icepool": on_icepool, "dyce": on_dyce}
    return {name: side(getattr(module, function)) for name, module in peers.items() if hasattr(module, function)}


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
