"""What several test files share."""

import re
import subprocess
import sys
from collections import defaultdict
from fractions import Fraction
from functools import cache
from pathlib import Path
from textwrap import dedent

from click.testing import CliRunner

import ruledsl
from ruledsl.cli.commands import cli

ROOT = Path(__file__).parents[2]

bundled = cache(ruledsl.load)


def rules(text, **options):
    return ruledsl.loads(dedent(text), **options)


def one_formula(formula, preamble=""):
    """A ruleset whose attack shows one formula, as `x`."""
    return ruledsl.loads(f"{dedent(preamble)}\naction attack\n  show x = {formula}\nend\n")


def invoke(*args, stdin=None):
    """Run the command line in this process. An exception that would be a traceback is raised."""
    return CliRunner().invoke(cli, [str(arg) for arg in args], input=stdin, catch_exceptions=False)


def command(*args, **options):
    """Run the command line in a process of its own."""
    line = [sys.executable, "-m", "ruledsl", *map(str, args)]
    return subprocess.run(line, capture_output=True, encoding="utf-8", timeout=60, check=False, **options)


class TooManyRolls(Exception):
    pass


def every_roll(ruleset, action="attack", request=None, most=20_000):
    """Each way that the dice can fall, with its chance, found by giving dice one at a time. No odds code runs."""
    prepared = ruleset.prepare(action, request)
    waiting = [((), Fraction(1))]
    for _ in range(most):
        if not waiting:
            return
        dice, chance = waiting.pop()
        try:
            yield prepared.roll(dice=dice), chance
        except ruledsl.RuleError as error:
            if error.code != "too-few-dice":
                raise
            sides = re.search(r"d(F|\d+)$", error.message)[1]
            faces = "-0+" if sides == "F" else range(1, int(sides) + 1)
            waiting += [((*dice, face), chance / len(faces)) for face in faces]
    raise TooManyRolls


def brute_force(ruleset, action="attack", request=None, most=20_000):
    """The distribution of every output, from `every_roll`."""
    odds = {name: defaultdict(Fraction) for name in ruleset.actions[action].outputs}
    for result, chance in every_roll(ruleset, action, request, most):
        for name, chances in odds.items():
            chances[result.get(name)] += chance
    return odds


def quick_messages(text, **options):
    """What `check` says before it goes through every request."""
    try:
        return ruledsl.review(ruledsl.loads(text, **options))
    except ruledsl.RulesetError as error:
        return list(error.diagnostics)
