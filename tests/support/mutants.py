"""One-edit mistakes in the shipped rulesets, and a judge of what `check` says about each.

For a long run by hand: python tests/support/mutants.py 3000 [FIRST_SEED]
"""

import random
import re
import sys
from collections import Counter
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from helpers import ROOT, quick_messages
from untyped import LIMITS, exercise

import ruledsl

FILES = sorted([*(ROOT / "rulesets").glob("*.rules"), *(ROOT / "examples").rglob("*.rules")])
CHARACTERS = "abcdefghijklmnopqrstuvwxyzAES0123456789 _\"'()[]{}|,.:;=+-*/<>#%!&"
KINDS = [
    *(f"{edit} {part}" for edit in ("delete", "insert", "swap", "change") for part in ("character", "word")),
    "delete line",
    "duplicate line",
]
OPENER = re.compile(r"\s*(replace )?(table|ladder|modifiers|cases|action|each \w+ in|example|add to)\b")


class Mutant(NamedTuple):
    """`line` counts from 1, and `new` is None if it was deleted."""

    path: object
    kind: str
    line: int
    old: str
    new: str | None
    text: str


@cache
def read(path):
    text = path.read_text("utf-8")
    return text.split("\n"), re.findall(r"\w+", re.sub(r'#.*|"[^"\n]*"', "", text))


def edited(line, kind, chance, words):
    edit, part = kind.split()
    pieces = list(re.finditer(r"\w+" if part == "word" else r"\S|(?<=\S) (?=\S)", line))
    if len(pieces) < 1 + (edit == "swap"):
        return line
    place = chance.randrange(len(pieces) - (edit == "swap"))
    piece, other = pieces[place], chance.choice(words if part == "word" else CHARACTERS)
    before, after = line[: piece.start()], line[piece.end() :]
    if edit == "swap":
        second = pieces[place + 1]
        return before + second[0] + line[piece.end() : second.start()] + piece[0] + line[second.end() :]
    middle = {"delete": "", "change": other, "insert": other + " " * (part == "word") + piece[0]}[edit]
    return before + middle + after


def mutant(seed):
    """Every line of code in every file is as likely as any other, and so is every kind of edit."""
    chance = random.Random(seed)
    code = [(path, n) for path in FILES for n, line in enumerate(read(path)[0]) if line.strip()[:1] not in ("", "#")]
    path, number = chance.choice(code)
    lines, words = read(path)
    kind, old = chance.choice(KINDS), lines[number]
    new = [old] * 2 * (kind == "duplicate line") if kind.endswith("line") else [edited(old, kind, chance, words)]
    text = "\n".join([*lines[:number], *new, *lines[number + 1 :]])
    return Mutant(path, kind, number + 1, old, new[0] if new else None, text)


def misspelling(seed):
    """One letter added, dropped, changed or swapped, in a word of three letters or more outside comments."""
    chance = random.Random(seed)
    path, number, word = chance.choice(all_words())
    lines = read(path)[0]
    letters = list(word[0])
    while "".join(letters) == word[0]:
        place, new = chance.randrange(len(letters)), chance.choice(CHARACTERS[:26])
        old = letters[place : place + 2]
        letters[place : place + 2] = chance.choice([[new, *old], old[1:], [new, *old[1:]], old[::-1]])
    line = lines[number][: word.start()] + "".join(letters) + lines[number][word.end() :]
    text = "\n".join([*lines[:number], line, *lines[number + 1 :]])
    return Mutant(path, "misspell word", number + 1, lines[number], line, text)


@cache
def all_words():
    lines = ((path, number, line) for path in FILES for number, line in enumerate(read(path)[0]))
    return [(*at, word) for *at, line in lines for word in re.finditer(r"[A-Za-z_]{3,}", line.partition("#")[0])]


def fixed(text, diagnostic):
    for span, new in sorted(diagnostic.edits, key=lambda edit: -edit.span.start):
        text = text[: span.start] + new + text[span.end :]
    return text


def tally_misspellings(seeds):
    """Of those that give an error, how many come with an edit that restores the file."""
    counts = Counter()
    for seed in seeds:
        each = misspelling(seed)
        errors = errors_in(each)
        restores = any(fixed(each.text, error) == each.path.read_text("utf-8") for error in errors)
        counts["restored" if restores else "not restored" if errors else "accepted"] += 1
        if errors and not restores:
            print_miss(seed, each, errors)
    return counts


def errors_in(mutant):
    return [each for each in quick_messages(mutant.text, path=mutant.path) if each.severity == "error"]


def enclosing(mutant):
    """The first line of the block that the edited line is in or closes, in the file as it was."""
    lines = read(mutant.path)[0]
    depth = 0
    for number in range(mutant.line - 1, 0, -1):
        depth += (lines[number - 1].split()[:1] == ["end"]) - bool(OPENER.match(lines[number - 1]))
        if depth < 0:
            return number
    return None


def verdict(mutant, errors):
    """How well the errors fit the edit.

    exact     one error, on the edited line. For a lost `end` that is the line that opened the block, for a repeated
              line it is either copy, and for a deleted line it is a line beside the hole or the start of its block.
    gone      one error, about a name, row or choice that stood on a deleted line. No line is righter than its use.
    linked    one error, elsewhere, that leads straight to the edit: it gives the edited line's number, or it is about
              a word that the edit took away.
    elsewhere one error, which does neither.
    several   more than one error.
    """
    if len(errors) != 1:
        return "several" if errors else "accepted"
    (error,) = errors
    right = {mutant.line}
    if mutant.old.strip() == "end" and error.code == "missing-end":
        right = {enclosing(mutant)}
    elif mutant.kind == "duplicate line":
        right |= {mutant.line + 1}
    elif mutant.kind == "delete line":
        right |= {mutant.line - 1, enclosing(mutant)}
    is_here = error.file == str(mutant.path)
    if is_here and error.line in right:
        return "exact"
    said = " ".join([error.message, error.hint, *error.notes])
    if mutant.new is not None and re.search(rf"\blines? {mutant.line}\b", said):
        return "linked"
    lost = Counter(re.findall(r"\w+", mutant.old.lower())) - Counter(re.findall(r"\w+", (mutant.new or "").lower()))
    about = re.findall(r"\w+", " ".join([error.message.split()[-1], *re.findall(r'"(.*?)"', error.message)]).lower())
    if not (error.code.startswith("unknown-") and lost.keys() & about):
        return "elsewhere"
    return "linked" if mutant.new is not None or "is spelled" in error.message else "gone"


def exercise_examples(rules, most):
    """Roll, explain and ask for the odds of the first requests of the examples. Gives how many could be read."""
    lines = [line for block in rules.model.merged.examples for line in block.body if getattr(line, "kind", "") == "run"]
    count = 0
    for line in lines[:: len(lines) // most + 1]:
        action, _, words = line.text.partition(" ")
        with suppress(ruledsl.RuleError):
            exercise(rules, action, rules.read_request(action, words))
            count += 1
    return count


def tally(seeds, requests=0):
    """Counts the verdicts and prints the bad ones. A mutant that is accepted is run on some `requests`."""
    verdicts = Counter()
    for seed in seeds:
        each = mutant(seed)
        errors = errors_in(each)
        verdicts[result := verdict(each, errors)] += 1
        if result in ("several", "elsewhere", "linked"):
            print_miss(seed, each, errors)
        elif result == "accepted" and requests:
            exercise_examples(ruledsl.loads(each.text, path=each.path, limits=LIMITS), requests)
    return verdicts


def print_miss(seed, each, errors):
    print(f"{seed} {each.path.name}:{each.line} {each.kind}: {' '.join((each.new or each.old).split())[:110]}")
    for error in errors[:3]:
        print(f"    ({len(errors)}) {error.line} [{error.code}] {error.message[:120]}")


if __name__ == "__main__":
    first = int(sys.argv[2]) if sys.argv[2:] else 0
    counts = tally(range(first, first + int(sys.argv[1])), requests=2)
    rejected = counts.total() - counts["accepted"]
    print(f"{counts.total()} mutants of {len(FILES)} files, {rejected} rejected: {dict(counts)}")
    print(", ".join(f"{name} {counts[name] / rejected:.1%}" for name in ("exact", "gone", "linked")))
    counts = tally_misspellings(range(first, first + int(sys.argv[1])))
    print(f"misspellings: {dict(counts)}, {counts['restored'] / (counts.total() - counts['accepted']):.1%} restored")
