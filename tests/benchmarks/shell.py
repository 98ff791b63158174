"""Whole commands from the shell, beside the release that --released names. The ratio is our time over its.

This needs a POSIX system.
"""

import os
import resource
import subprocess
import sysconfig
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import HERE, Row, duration, race, within

RULEDSL = Path(sysconfig.get_path("scripts")) / "ruledsl"
BUNDLED = ["fudge-factor", "weapon=UZI", "range=15", "skill=Good"]
OWN = [HERE / "rules/fanning.rules", "weapon=Army", "range=15", "pulls=3"]
COMMANDS = {
    "attack-bundled": ["attack", *BUNDLED],
    "attack-own-file": ["attack", *OWN],
    "odds-bundled": ["odds", *BUNDLED],
    "odds-own-file": ["odds", *OWN],
    "check-bundled": ["check", BUNDLED[0]],
    "check-own-file": ["check", OWN[0]],
}
# `check` ends with a search of every request, which 0.1.0 did not make. These do all the rest, through the API.
REVIEWED = {"review-bundled": BUNDLED[0], "review-own-file": OWN[0]}
REVIEWS = {"ours": "ruledsl.review(ruledsl.load(sys.argv[1]))", "released": "ruledsl.check(sys.argv[1])"}


def command(key, program):
    return [program]


def review(key, program):
    return [Path(program).with_name("python"), "-P", "-c", f"import ruledsl, sys; {REVIEWS[key]}"]


def children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def side(first_words, cache, batch):
    # An installed package has bytecode. This lets an editable install get its own from the warm-up round.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment["XDG_CACHE_HOME"] = cache  # Two versions would overwrite each other's files.
    start = children_time()
    for words in batch:
        subprocess.run([*first_words, *words], stdout=subprocess.DEVNULL, env=environment, check=True)
    return children_time() - start, None


def measure(name, first_words, words, settings):
    programs = {"ours": RULEDSL} | ({"released": settings.released} if settings.released else {})
    with TemporaryDirectory() as folder:
        sides = {key: partial(side, first_words(key, program), f"{folder}/{key}") for key, program in programs.items()}
        times = race(sides, [[words]] * (settings.rounds + 1))
    if settings.released:
        yield within(name, times["ours"], "released", times["released"], at_most=1)
    else:
        yield Row(name, duration(times["ours"]))


WORKLOADS = {name: partial(measure, name, command, words) for name, words in COMMANDS.items()}
WORKLOADS |= {name: partial(measure, name, review, [ruleset]) for name, ruleset in REVIEWED.items()}
