"""Plants single faults in rulesets, and holds `diff` to a random search through the public odds.

python tests/support/planted.py COUNT [FIRST_SEED] [FILE...]    the bundled rulesets, unless files are named
"""

import re
import sys
from collections import Counter
from pathlib import Path
from random import Random
from time import process_time

from helpers import ROOT

import ruledsl
from ruledsl.collector import collect_seldom

_SPOT = re.compile(r'"[^"\n]*"|#.*|(?P<spot>(?<![\w.])[0-9]+(?![\w.])|[<>]=?|(?<= )[-+](?= )|\band\b|\bor\b)')
_OPPOSITES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "+": "-", "-": "+", "and": "or", "or": "and"}


def planted(text, seed):
    """The text with one number or sign changed, in a way that still loads."""
    chance, rules = Random(seed), text.partition("\nexample ")[0]
    while True:
        spot = chance.choice([each for each in _SPOT.finditer(rules) if each["spot"]])
        new = _OPPOSITES.get(spot[0]) or str(int(spot[0]) + 1)
        try:
            return ruledsl.loads(rules[: spot.start()] + new + rules[spot.end() :]), rules.count(
                "\n", 0, spot.start()
            ) + 1
        except ruledsl.RuleError:
            continue


def answer(rules, action, request):
    try:
        return {name: dict(odds) for name, odds in rules.odds(action, request).items()}
    except ruledsl.RuleError:
        return None


def random_search(old, new, seed, tries=150):
    """Whether the odds differ for some request of the examples, with a few of its inputs changed."""
    chance = Random(seed)
    for action, info in old.actions.items():
        samples, inputs = old.sample_requests(action) or [{}], info.inputs
        for _ in range(tries):
            request = dict(chance.choice(samples))
            for each in chance.sample(inputs, min(len(inputs), chance.randrange(4))):
                request[each.name] = chance.choice(each.choices or range(12))
            if answer(old, action, request) != answer(new, action, request):
                return True
    return False


def verdict(path, seed):
    text = path.read_text("utf-8")
    old, (new, line) = ruledsl.loads(text), planted(text, seed)
    found = ruledsl.diff(old, new)
    if any(swing.old == swing.new for swing in found.swings):
        return "DOES NOT REPLAY", line, found
    if found.changed:
        return "found", line, found
    return "MISSED" if random_search(old, new, seed) else "moves nothing", line, found


if __name__ == "__main__":
    collect_seldom()
    count, first, *names = [*sys.argv[1:], "0"][: max(2, len(sys.argv) - 1)]
    paths = [*map(Path, names)] or [ROOT / "rulesets" / f"{name}.rules" for name in ruledsl.bundled()]
    tally = Counter()
    for seed in range(int(first), int(first) + int(count)):
        start, path = process_time(), paths[seed % len(paths)]
        said, line, found = verdict(path, seed)
        tally[said] += 1
        print(
            seed,
            f"{path.name}:{line}",
            said,
            "whole" if found.complete else "searched",
            f"{process_time() - start:.1f} s",
            flush=True,
        )
    print(dict(tally))
    sys.exit(bool(tally["MISSED"] + tally["DOES NOT REPLAY"]))
