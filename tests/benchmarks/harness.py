"""What the sections share: fair timing, and the rows of the report.

A section is a module beside this one. The first line of its docstring is its heading. Its `WORKLOADS` maps each name
to a function that takes `Settings` and gives `Row`s, or raises `Disagreement`. It may also have `summary(rows by
workload)`, which gives more rows when the whole section has run.
"""

import gc
import json
from collections import defaultdict
from itertools import islice
from pathlib import Path
from random import Random
from statistics import geometric_mean
from time import process_time
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent


class Settings(NamedTuple):
    rounds: int
    quick: bool
    d20_python: Path | None
    released: Path | None


class Disagreement(Exception):
    """Two sides gave different answers, so their times mean nothing."""


def batches(make_request, size, settings):
    """A batch to warm up on, then one for each round. They are the same in every run, and no request comes twice."""

    def fresh():
        random, seen = Random(0), set()
        for _ in range(1000 * size * (settings.rounds + 1)):
            request = make_request(random)
            if (key := json.dumps(request)) not in seen:
                seen.add(key)
                yield request
        raise ValueError("this workload has too few different requests for so many rounds")

    requests = fresh()
    sizes = [1, 1] if settings.quick else [size // 4 + 1, *[size] * settings.rounds]
    return [list(islice(requests, each)) for each in sizes]


def timed(answer):
    """A side for `race` that calls `answer(request)` in this process."""

    def side(batch):
        gc.collect()
        start = process_time()
        answers = [answer(request) for request in batch]
        return process_time() - start, answers

    return side


def race(sides, rounds, check=None):
    """Each side's best seconds for one request. The first of the `rounds` is a warm-up, and is not counted.

    A side takes a batch and gives (seconds, answers). `check(batch, answers by side)` raises `Disagreement`.
    """
    times = defaultdict(list)
    order = list(sides)
    for batch in rounds:
        answers = {}
        for name in order:
            seconds, answers[name] = sides[name](batch)
            times[name].append(seconds / len(batch))
        if check:
            check(batch, answers)
        order.reverse()
    return {name: min(times[name][1:]) for name in sides}


class Row(NamedTuple):
    """One line of the report. `met` is None if there is no target."""

    name: str
    ours: str = ""
    against: str = ""
    ratio: float | None = None
    target: str = ""
    met: bool | None = None


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("us", 1e6)
    amount = seconds * scale
    return f"{amount:.{0 if amount >= 100 else 1 if amount >= 10 else 2}f} {unit}"


def faster(name, ours, peers, at_least=None):
    """How many times faster we are than the fastest of `peers`, which maps names to seconds."""
    against = ", ".join(f"{peer} {duration(peers[peer])}" for peer in sorted(peers, key=peers.get))
    return _speedup(Row(name, duration(ours), against, min(peers.values()) / ours), at_least)


def mean_speedup(name, rows, at_least):
    return _speedup(Row(name, ratio=geometric_mean(row.ratio for row in rows)), at_least)


def _speedup(row, at_least):
    return row._replace(target=f"{at_least}x or more", met=row.ratio >= at_least) if at_least else row


def within(name, ours, other, theirs, at_most):
    """How many times the cost of something `other` ours is."""
    ratio = ours / theirs
    return Row(name, duration(ours), f"{other} {duration(theirs)}", ratio, f"{at_most}x or less", ratio <= at_most)


def under(name, seconds, limit, against=""):
    """A time that has a limit of its own."""
    return Row(name, duration(seconds), against, None, f"under {duration(limit)}", seconds < limit)


def print_rows(rows):
    printed = []
    for row in rows:
        ratio = "" if row.ratio is None else f"{row.ratio:.2f}x"
        verdict = {True: "met", False: "MISSED", None: ""}[row.met]
        line = f"  {row.name:<44} {row.ours:>8}  {row.against:<32} {ratio:>8}  {row.target:<14} {verdict}"
        print(line.rstrip(), flush=True)
        printed.append(row)
    return printed
