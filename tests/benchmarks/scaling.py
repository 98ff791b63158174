"""Time and peak memory at ten times the size. The ratio is the large cost over the small."""

import gc
import json
import tracemalloc
from functools import partial
from random import Random

from games import fudge_factor, load
from harness import Disagreement, race, timed, within
from processes import RULEDSL, cost

import ruledsl

MOST = 12
FLAT = 1.1


def with_rows(count):
    """A ruleset whose table has so many rows."""
    rows = "".join(f"| Gun {number} | {number % 3 + 1}d6 | {number % 90 + 10} m |\n" for number in range(count))
    return (
        f"table weapons\n| name | damage: dice | reach: distance |\n{rows}end\n"
        'input weapon: weapons = "Gun 0"\ninput range: distance in m = 5 m\n'
        "action attack\nshow hit = range <= weapon.reach and roll(d20) > 10\nshow hits = if hit then 1 else 0\n"
        "show damage = if hit then roll(weapon.damage) else 0\nend\n"
    )


def with_lines(count):
    """A ruleset of about so many lines of formulas, ladders, cases and modifiers, all of which its attack uses."""
    parts = range(count // 10)
    rules = "".join(
        f"reach_{n} = {n + 1} m * 2\n"
        f"ladder step_{n} on range\nup to reach_{n} -> 0\neach times 2 add -1\nend\n"
        f"cases bonus_{n}\nskill > {n} -> step_{n} + 1\notherwise -> step_{n}\nend\n"
        for n in parts
    )
    modifiers = "".join(f'bonus_{n} "Rule {n}" if skill > {n % 7}\n' for n in parts)
    return (
        f"input range: distance in m = 5 m\ninput skill: whole = 3\n{rules}modifiers to_hit\n{modifiers}end\n"
        "action attack\nshow hit = roll(d20) + to_hit > 10\nshow hits = if hit then 1 else 0\n"
        "show damage = if hit then roll(d6) else 0\nend\n"
    )


def check(text):
    if mistakes := ruledsl.check_text(text):
        raise Disagreement(f"the ruleset should be clean, but: {mistakes[0].message}")


def handout(text):
    return ruledsl.handout(ruledsl.loads(text), "html")


def peak_bytes(work, text):
    gc.collect()
    tracemalloc.start()
    try:
        work(text)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def megabytes(size):
    return f"{size / 1e6:.1f} MB"


def measure(name, work, make, size, settings):
    size //= 10 if settings.quick else 1
    large, small = make(size), make(size // 10)
    sides = {"large": timed(lambda _: work(large)), "small": timed(lambda _: work(small))}
    times = race(sides, [[None]] * (min(settings.rounds, 3) + 1))
    yield within(f"{name}, {size:,}: time", times["large"], "a tenth", times["small"], MOST)
    yield within(
        f"{name}, {size:,}: memory", peak_bytes(work, large), "a tenth", peak_bytes(work, small), MOST, megabytes
    )


def batch(settings):
    """The whole command, so the time includes starting it, and the memory is that of the process."""
    size, random = 100 if settings.quick else 100_000, Random(0)
    lines = [json.dumps({"request": fudge_factor(random)}) + "\n" for _ in range(size)]
    if any("error" in answer for answer in ruledsl.batch(load("fudge-factor"), lines[:100])):
        raise Disagreement("these lines should all be answered")
    line, tenth = [RULEDSL, "batch", "fudge-factor"], "".join(lines[: size // 10])
    before, large, after = cost(line, tenth), cost(line, "".join(lines)), cost(line, tenth)
    small = min(before, after)
    yield within(f"batch, {size:,} lines: time", large.seconds, "a tenth", small.seconds, MOST)
    yield within(f"batch, {size:,} lines: memory", large.peak_bytes, "a tenth", small.peak_bytes, FLAT, megabytes)


TOOLS = {"check": check, "fmt": ruledsl.format_text, "handout": handout}
SHAPES = {"rows": (with_rows, 10_000), "lines": (with_lines, 5_000)}
WORKLOADS = {
    f"{tool}-{shape}": partial(measure, f"{tool}-{shape}", work, *SHAPES[shape])
    for tool, work in TOOLS.items()
    for shape in SHAPES
} | {"batch": batch}
