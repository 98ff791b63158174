"""Plants single faults in rulesets, and holds `diff` to a random search through the public odds.

python tests/support/planted.py COUNT [FIRST_SEED] [FILE...]    the bundled rulesets, unless files are named

With --rare, each fault shows only when four inputs have certain values at once.
"""

import re
import sys
from collections import Counter
from contextlib import suppress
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


def condition(info, value):
    if info.type == "yes/no":
        return info.name if value == "yes" else f"not {info.name}"
    return f'{info.name} = "{value}"' if info.type in ("row", "text") else f"{info.name} = {value}"


def planted_rarely(text, seed):
    """The text with one number changed for four inputs' values alone, and a request whose odds that does change."""
    chance, rules, old = Random(seed), text.partition("\nexample ")[0], ruledsl.loads(text)
    spots = [each for each in _SPOT.finditer(rules) if each[0].isdigit()]
    inputs = [each for each in old.actions["attack"].inputs if each.type not in ("list", "dice")]
    samples = old.sample_requests("attack")
    while True:
        request, four = dict(chance.choice(samples)), chance.sample(inputs, 4)
        for each in four:
            values = each.choices or [f"{number}{' m' * (each.type == 'distance')}" for number in range(1, 40)]
            request[each.name] = chance.choice([value for value in values if value != each.default] or values)
        if (before := answer(old, "attack", request)) is None:
            continue
        test = " and ".join(f"(({condition(each, request[each.name])}) otherwise no)" for each in four)
        for spot in chance.sample(spots, min(len(spots), 12)):
            with suppress(ruledsl.RuleError):
                new = ruledsl.loads(
                    f"{rules[: spot.start()]}(if {test} then 1 + {spot[0]} else {spot[0]}){rules[spot.end() :]}"
                )
                if answer(new, "attack", request) != before:
                    return new, rules.count("\n", 0, spot.start()) + 1


def verdict(path, seed, is_rare=False):
    text = path.read_text("utf-8")
    old, (new, line) = ruledsl.loads(text), (planted_rarely if is_rare else planted)(text, seed)
    found = ruledsl.diff(old, new)
    if any(swing.old == swing.new for swing in found.swings):
        return "DOES NOT REPLAY", line, found
    if found.changed:
        return "found", line, found
    return "MISSED" if is_rare or random_search(old, new, seed) else "moves nothing", line, found


if __name__ == "__main__":
    collect_seldom()
    words = [word for word in sys.argv[1:] if word != "--rare"]
    count, first, *names = [*words, "0"][: max(2, len(words))]
    paths = [*map(Path, names)] or [ROOT / "rulesets" / f"{name}.rules" for name in ruledsl.bundled()]
    tally = Counter()
    for seed in range(int(first), int(first) + int(count)):
        start, path = process_time(), paths[seed % len(paths)]
        said, line, found = verdict(path, seed, "--rare" in sys.argv)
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
