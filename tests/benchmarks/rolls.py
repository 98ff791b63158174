"""A new request for each roll, against the same rules by hand on d20. The ratio is d20's time over ours."""

import json
import subprocess
from functools import partial
from math import sqrt
from statistics import fmean, pstdev

from d20_environment import d20_python
from games import GAMES, NEWCOMERS, load, means
from harness import HERE, Disagreement, batches, faster, race, timed

REQUESTS = 400


def d20_side(worker, function, batch):
    print(json.dumps([function, batch]), file=worker.stdin, flush=True)
    return json.loads(worker.stdout.readline())


def same_on_average(outputs, pairs):
    """Random rolls cannot be equal, so their mean difference must be within five standard errors of nothing."""
    for place, name in enumerate(outputs):
        gaps = [ours[place] - theirs[place] for ours, theirs in pairs]
        if abs(fmean(gaps)) > 5 * pstdev(gaps) / sqrt(len(gaps)):
            raise Disagreement(f"over {len(gaps)} rolls, our mean {name} is {fmean(gaps):+.2f} from d20's")


def measure(name, game, settings):
    rules, (first, second), pairs = load(game.ruleset), game.outputs, []

    def ours(request):
        result = rules.attack(**request)
        return result[first], result[second]

    def keep(_batch, answers):
        pairs.extend(zip(answers["ours"], answers["d20"], strict=True))

    line = [d20_python(settings), "-m", "peers.on_d20"]
    with subprocess.Popen(line, cwd=HERE, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:
        sides = {"ours": timed(ours), "d20": partial(d20_side, worker, game.peer)}
        times = race(sides, batches(game.request, REQUESTS, settings._replace(quick=False)), keep)
    same_on_average(game.outputs, pairs)
    yield faster(name, times.pop("ours"), times, at_least=1)


WORKLOADS = {name: partial(measure, name, game) for name, game in (GAMES | NEWCOMERS).items()}
summary = partial(means, at_least=3)
