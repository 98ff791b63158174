"""Races for exact odds: each side turns a whole request into the distributions of hits and damage, and their means."""

from math import isclose

from harness import Disagreement, batches, race, timed
from peers import on_dyce, on_icepool


def with_means(hits, damage):
    return [(hits, hits.mean()), (damage, damage.mean())]


def our_answer(odds):
    return [(each, each.mean) for each in (odds["hits"], odds["damage"])]


def peer_sides(function):
    """The function of this name in each peer's module. It takes a request, and gives hits and damage."""

    def side(solve):
        return timed(lambda request: with_means(*solve(request)))

    return {"icepool": side(getattr(on_icepool, function)), "dyce": side(getattr(on_dyce, function))}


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
