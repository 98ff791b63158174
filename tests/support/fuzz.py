"""Text that is badly damaged or made of loose pieces of the language. `check` must answer, and never raise.

For a long run by hand: python tests/support/fuzz.py 20000 [FIRST_SEED]
"""

import random
import re
import sys
import time
import traceback
from functools import cache

from helpers import ROOT
from untyped import LIMITS, exercise

import ruledsl

ODD_PIECES = [*"\"'()[]{}|,.:;=+-*/<>#%!&\\^\t\n\r\0é½→İß٣²", "end", "\nend\n", "->", "1e9", "9" * 40, "d0", "[]", '""']


@cache
def samples():
    """Small rulesets that between them have every kind of line, and most kinds of mistake."""
    cases = "".join(path.read_text("utf-8") for path in sorted((ROOT / "tests" / "messages").glob("*.txt")))
    pages = "".join(path.read_text("utf-8") for path in sorted((ROOT / "docs").glob("*.md")))
    found = re.findall(r"^=== .*?\n(.*?)^---$", cases, re.M | re.S) + 4 * re.findall(r"```rules\n(.*?)```", pages, re.S)
    return found, [*re.findall(r'"[^"\n]*"|\w+|\S', "\n".join(found))]


def fuzzed(seed):
    chance = random.Random(seed)
    texts, words = samples()
    lines = "\n".join(chance.sample(texts, chance.choice([1, 1, 2]))).split("\n")
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        place, edit = chance.randrange(len(lines)), chance.randrange(6)
        if edit == 0:
            lines.insert(place, chance.choice(chance.choice(texts).split("\n")))
        elif edit == 1:
            lines[place] = " ".join(chance.choices(words, k=chance.randrange(6)))
        else:
            pieces = re.findall(r"\w+|\W", lines[place])
            start = chance.randint(0, len(pieces))
            new = chance.choice([ODD_PIECES, words, pieces or words, [""]])
            pieces[start : start + chance.randrange(3)] = [chance.choice(new)]
            lines[place] = "".join(pieces)
    return "\n".join(lines)


def try_text(text):
    """Gives whether it passed `check`, in which case it is also tested and run."""
    diagnostics = ruledsl.check_text(text, limits=LIMITS)
    for each in diagnostics:
        assert each.to_json()["message"] and "\0" not in str(each)
        assert each.span is None or 0 <= each.span.start <= len(each.span.source.text)
    if any(each.severity == "error" for each in diagnostics):
        return False
    rules = ruledsl.loads(text, limits=LIMITS)
    ruledsl.run_examples(rules)
    for action in rules.actions:
        exercise(rules, action)
    return True


if __name__ == "__main__":
    total, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    passed = crashes = slowest = 0
    for seed in range(first, first + total):
        start = time.process_time()
        try:
            passed += try_text(fuzzed(seed))
        except Exception:
            crashes += 1
            print(seed, *traceback.format_exc().splitlines()[-4:], sep="\n")
        slowest = max(slowest, time.process_time() - start)
    print(f"{total} texts, {passed} passed check, {crashes} exceptions, the slowest took {slowest:.2f} s")
