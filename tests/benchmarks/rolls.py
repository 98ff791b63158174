"""Rolling for hits and damage, against the same rules written by hand on d20. The ratio is d20's time over ours."""

import gc
import json
import subprocess
from functools import partial
from math import sqrt
from statistics import fmean, pstdev
from time import process_time

from d20_environment import d20_python
from games import GAMES, SEVEN_BURSTS, load
from harness import HERE, Disagreement, batches, faster, mean_speedup, race

# Each way of rolling: whether the request is prepared, requests in a round, rolls of each, and the target.
WAYS = {
    "one request, 1,000 times": (False, 4, 1000, 2),
    "one request, prepared": (True, 4, 1000, 2),
    "one request, 100 times": (False, 10, 100, 2),
    "new requests": (False, 200, 1, None),
}


def our_side(rules, prepared, batch):
    gc.collect()
    start = process_time()
    if prepared:
        results = (each.roll() for request, count in batch for each in [rules.prepare("attack", request)] * count)
    else:
        results = (rules.attack(**request) for request, count in batch for _ in range(count))
    rolls = [(result["hits"], result["damage"]) for result in results]
    return process_time() - start, rolls


def d20_side(worker, function, prepared, batch):
    print(json.dumps([function, prepared, batch]), file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())


def same_on_average(pairs):
    """Random rolls cannot be equal, so their mean difference must be within five standard errors of nothing."""
    for place, name in enumerate(("hits", "damage")):
        gaps = [ours[place] - theirs[place] for ours, theirs in pairs]
        if abs(fmean(gaps)) > 5 * pstdev(gaps) / sqrt(len(gaps)):
            raise Disagreement(f"over {len(gaps)} rolls, our mean {name} is {fmean(gaps):+.2f} from d20's")


def measure(name, game, settings):
    rules, pairs = load(game.ruleset), []

    def keep(_batch, answers):
        pairs.extend(zip(answers["ours"], answers["d20"], strict=True))

    line = [d20_python(settings), "-m", "peers.on_d20"]
    with subprocess.Popen(line, cwd=HERE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
        for way, (prepared, size, count, target) in WAYS.items():
            sides = {"ours": partial(our_side, rules, prepared), "d20": partial(d20_side, worker, game.peer, prepared)}
            rounds = [[(request, count) for request in batch] for batch in batches(game.request, size, settings)]
            times = race(sides, rounds, keep)
            yield faster(f"{name}: {way}", times["ours"] / count, {"d20": times["d20"] / count}, target)
    same_on_average(pairs)


WORKLOADS = {name: partial(measure, name, game) for name, game in (GAMES | {"seven-bursts": SEVEN_BURSTS}).items()}


def summary(rows):
    for place, (way, (*_, target)) in enumerate(WAYS.items()):
        yield mean_speedup(f"geometric mean: {way}", [rows[name][place] for name in GAMES], target or 1)
