"""Files and requests that are built to be too much work, and a way to run one under a cap on memory and time.

`python tests/support/hostile.py [WORD...]` runs them at the default limits, and prints the time and memory of each.
"""

import multiprocessing
import os
import re
import resource
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from helpers import invoke

MEMORY = 2**30
SECONDS = 25
BIG = 1_900_000


class Case(NamedTuple):
    """`files` makes the text of x.rules, or several files by name.

    `outcome` is the limit that must refuse it, or else some words of the output. `quicker` lowers a limit, or is
    None for a case that is slow under any limit and is only run by hand.
    """

    outcome: str
    files: object
    words: str = "attack x.rules"
    quicker: str | None = ""


def shown(formula, above=""):
    return f"{above}\naction attack\n  show x = {formula}\nend\n"


def lines(template, count):
    return "".join(template.replace("@", str(n)).replace("$", str(n + 1)) + "\n" for n in range(count))


def chain(first, step, length, of="a{}"):
    return shown(of.format(length), f"{first}\n{lines(step, length)}")


def loops(depth, items, formula):
    opened = lines(f"each p@ in 1 to {items}", depth)
    sums = "".join(f"end\nv = sum(p{n}.v)\n" for n in reversed(range(depth)))
    return f"action attack\n{opened}v = {formula}\n{sums}show v\nend\n"


def in_every_pass(body):
    return f"action attack\neach p in 1 to 9999\n{body}end\nend\n"


def table(rows, header="| name | a |"):
    return f"table t\n{header}\n{rows}end\n"


def sheet(content):
    return {"x.rules": 'table t\nfrom "t.csv"\nend\n', "t.csv": content}


def family(count, filler=""):
    files = {f"p{n}.rules": f'extends "p{n + 1}.rules"\n{filler}' for n in range(count)}
    return files | {"x.rules": 'extends "p0.rules"', f"p{count}.rules": ""}


def names(count, stem="n"):
    return ", ".join(f"{stem}{n}" for n in range(count))


CHECK = "check x.rules"
ODDS = "odds x.rules"
FEWER_STEPS = "odds_steps=200000"
ANY_NUMBER = shown("n", "input n: number")
COUNTER = "state s: whole = 0\naction attack\n show x = roll(d6)\n next s = s * 6 + x\nend"

REFUSED = {
    "a big file": Case("file_bytes", lambda: "#" * 2_000_001),
    "big files together": Case("total_bytes", lambda: family(5, "#" * BIG)),
    "one big CSV file many times": Case(
        "total_bytes", lambda: {"x.rules": lines('table t@\nfrom "t.csv"\nend', 99), "t.csv": "a\n" + " " * 99_000}
    ),
    "a long family": Case("extends_depth", lambda: family(17)),
    "20,001 rows": Case("table_rows", lambda: table(lines("| g@ | 1 |", 20_001)), quicker="table_rows=500"),
    "2 MB of rows": Case("table_rows", lambda: table("|a|\n" * (BIG // 4), "|n|"), quicker=None),
    "2 MB of CSV rows": Case("table_rows", lambda: sheet("a\n" * (BIG // 2)), quicker="table_rows=500"),
    "2 MB of aliases": Case("table_rows", lambda: table(f"| {names(200_000)} | 1 |\n")),
    "aliases in many rows": Case(
        "table_rows", lambda: table("".join(f"| {names(999, f'g{n}x')} | 1 |\n" for n in range(150)))
    ),
    "aliases of two keys": Case("table_rows", lambda: table(f"| {names(9999)} | {names(9999)} |\n", "| a | b: key |")),
    "aliases of two keys, with a change": Case(
        "table_rows",
        lambda: table(f"| {names(9999)} | {names(9999)} |\n", "| a | b: key |") + 'remove "n1", "n1" from t',
    ),
    "aliases in many tables": Case(
        "total_rows",
        lambda: lines(f"table t@\n| a | b: key |\n| {names(140)} | {names(140)} |\nend", 300),
        quicker="total_rows=9000",
    ),
    "101 columns": Case("table_columns", lambda: table("", f"| {names(101).replace(',', ' |')} |")),
    "2 MB of columns": Case("table_columns", lambda: table("", "|a" * (BIG // 2) + "|"), quicker=None),
    "2 MB of CSV columns": Case("table_columns", lambda: sheet("a," * (BIG // 2))),
    "deep brackets": Case("depth", lambda: shown("(" * 5000 + "1" + ")" * 5000)),
    "2 MB of brackets": Case("formula_parts", lambda: shown("(" * (BIG // 2) + "1" + ")" * (BIG // 2)), quicker=None),
    "2 MB of minus signs": Case("formula_parts", lambda: shown("-" * BIG + "1"), quicker=None),
    "a flat sum of 2 MB": Case("formula_parts", lambda: shown("+".join(["1"] * (BIG // 2)))),
    "a tower of powers": Case("depth", lambda: shown("1^" * 5000 + "1")),
    "a long else if": Case("depth", lambda: shown("if no then 1 else " * 1000 + "2")),
    "a long path": Case("depth", lambda: shown("a" + ".a" * 5000)),
    "deep blocks": Case("depth", lambda: loops(2000, 1, "1")),
    "a chain of names": Case("depth", lambda: chain("a0 = 1", "a$ = a@", 3000)),
    "a chain of calls": Case("depth", lambda: chain("a0(n) = n", "a$(n) = a@(n)", 3000, "a{}(1)")),
    "a chain of defaults": Case("depth", lambda: chain("a0 = 1", "input a$: whole = a@", 3000)),
    "a chain of deep names": Case("depth", lambda: chain("a0 = 1", f"a$ = {'-' * 100}a@", 100)),
    "a chain of units": Case("depth", lambda: "unit u0 = 1 m\n" + lines("unit u$ = 2 u@", 3000)),
    "a long number": Case("literal_digits", lambda: shown("9" * BIG)),
    "a long number in a cell": Case("literal_digits", lambda: table(f"| a | {'9' * BIG} |\n")),
    "an exponent in a cell": Case("literal_digits", lambda: table("| a | 1e7000000 |\n")),
    "an exponent in a request": Case("literal_digits", lambda: ANY_NUMBER, "attack x.rules n=1e7000000"),
    "a big power": Case("value_digits", lambda: shown("9^9^9")),
    "a small power": Case("value_digits", lambda: shown("(1/3)^-99999999")),
    "repeated squaring": Case("value_digits", lambda: chain("a0 = 3", "a$ = a@ * a@", 35)),
    "repeated squaring of a roll": Case("value_digits", lambda: chain("a0 = roll(d2) + 1", "a$ = a@ * a@", 35), ODDS),
    "squaring pass by pass": Case("value_digits", lambda: loops(1, 99, "previous(v, 3) * previous(v, 3)")),
    "a sum of fractions": Case("value_digits", lambda: shown("sum(1 / (1 to 10000))")),
    "a sum of fractions, pass by pass": Case("value_digits", lambda: loops(1, 10_000, "previous(v, 0) + 1 / p0")),
    "a long product": Case("value_digits", lambda: shown(" * ".join(["9" * 30] * 100))),
    "a state that squares": Case(
        "value_digits",
        lambda: "state s: whole = 3\naction attack\n show s\n next s = s * s\nend",
        f"{ODDS} --repeat 99",
    ),
    "many dice": Case("dice", lambda: shown("roll(1001d6)")),
    "many dice, worked out": Case("dice", lambda: shown("roll(dice(10^20, d6))")),
    "a pool of pools": Case("dice", lambda: shown("sum(rolls(1000, 1000d6))")),
    "dice that double": Case("dice", lambda: chain("a0 = d6", "a$ = a@ + a@", 35, "roll(a{})")),
    "no dice that double": Case("dice", lambda: chain("a0 = 0d6", "a$ = a@ + a@", 35, "roll(a{})")),
    "2 MB of dice in a cell": Case("dice", lambda: table(f"| a | {'d6+' * (BIG // 3)}1 |\n", "| n | a: dice |")),
    "a big die": Case("sides", lambda: shown("roll(d10001)")),
    "a big die, worked out": Case("sides", lambda: shown("roll(dice(1, 10^20))"), ODDS),
    "a long list": Case("passes", lambda: shown("sum(1 to 10^20)")),
    "2 MB of list in a cell": Case(
        "passes", lambda: table(f"| a | {'1,' * (BIG // 2)}1 |\n", "| n | a: list of whole |")
    ),
    "lists that double": Case("passes", lambda: chain("a0 = [1]", "a$ = join(a@, a@)", 35, "sum(a{})")),
    "nested loops": Case("passes", lambda: loops(4, 1000, "1")),
    "nested loops under odds": Case("states", lambda: loops(4, 1000, "roll(d2)"), ODDS),
    "calls that double": Case(
        "roll_steps", lambda: chain("a0(n) = n", "a$(n) = a@(n) + a@(n + 1)", 28, "a{}(1)"), quicker="roll_steps=50000"
    ),
    "calls that double under odds": Case(
        "roll_steps|odds_steps",
        lambda: chain("a0(n) = roll(d2)", "a$(n) = a@(n) + a@(n + 1)", 28, "a{}(1)"),
        ODDS,
        FEWER_STEPS,
    ),
    "a long list in every pass": Case("roll_steps", lambda: loops(1, 9999, "sum((1 to 9999) * p0)")),
    "a sort in every pass": Case("roll_steps", lambda: "big = 1 to 9999\n" + loops(1, 9999, "sum(highest(big, p0))")),
    "a search in every pass": Case(
        "roll_steps", lambda: "big = 1 to 9999\n" + loops(1, 9999, "if -p0 in big then 1 else 0")
    ),
    "many dice in every pass": Case("roll_steps|dice", lambda: loops(1, 9999, "roll(1000d6)")),
    "text that doubles": Case("text_letters", lambda: chain('a0 = "ab"', 'a$ = "{a@}{a@}"', 35)),
    "long text in every pass": Case(
        "text_letters",
        lambda: f't = "{"x" * 900_000}"\naction attack\neach p in 1 to 9999\nshow v = t\nend\nend',
    ),
    "a long text in a cell": Case("text_letters", lambda: table(f"| a | {'x' * 10_001} |\n", "| n | a: text |")),
    "a long name in every pass": Case(
        "text_letters|roll_steps",
        lambda: f"scale S: {'x' * 900_000}\nt = {'x' * 900_000}\n" + in_every_pass("show v = t\n"),
    ),
    "much text in every pass": Case(
        "text_letters|roll_steps", lambda: f't = "{"x" * 9000}"\n' + in_every_pass(lines("show v@ = t", 20))
    ),
    "a list of long texts": Case(
        "text_letters",
        lambda: f't = "{"x" * 900_000}"\naction attack\neach p in 1 to 9999\nv = t\nend\nshow w = "{{p.v}}"\nend',
    ),
    "actions that copy one another": Case(
        "roll_steps",
        lambda: f"action a0\n{lines('show v@ = 1', 3000)}end\n" + lines("action a$ like a0\nend", 3000),
        CHECK,
        None,
    ),
    "big dice under odds": Case("odds_steps|states", lambda: shown("roll(1000d10000)"), ODDS, FEWER_STEPS),
    "big exploding dice": Case("odds_steps|states", lambda: shown("roll(100d10000!)"), ODDS, FEWER_STEPS),
    "a big pool": Case("odds_steps|states", lambda: shown("rolls(1000, d100)"), f"{ODDS} --of x", FEWER_STEPS),
    "the best of a big pool": Case(
        "odds_steps|states", lambda: shown("sum(highest(rolls(1000, d1000), 500))"), ODDS, FEWER_STEPS
    ),
    "a product of big dice": Case(
        "odds_steps|states", lambda: shown("roll(d10000) * roll(d10000) * roll(d10000)"), ODDS, FEWER_STEPS
    ),
    "long weights": Case("odds_steps|states", lambda: loops(1, 9999, "roll(d9973)"), ODDS, FEWER_STEPS),
    "many live states": Case(
        "states|odds_steps", lambda: loops(1, 20, "previous(v, 0) * 10 + roll(d10)"), ODDS, "states=9000"
    ),
    "a state that grows": Case("states|odds_steps", lambda: COUNTER, f"{ODDS} --repeat 20", FEWER_STEPS),
    "endless rounds": Case("passes|odds_steps", lambda: shown("1"), f"{ODDS} --repeat 999999999999"),
    "a long sweep": Case("sweep_points", lambda: ANY_NUMBER, f"{ODDS} --by n=1..999999999999:1"),
    "many hard examples": Case(
        "odds_steps|states",
        lambda: shown("roll(d9999) * roll(d9999)") + lines('example "@"\nrun attack\nexpect x > 0\nend', 500),
        "test x.rules",
        None,
    ),
    "2 MB of mistakes": Case("diagnostics", lambda: "?\n" * (BIG // 2), CHECK, None),
    "many mistakes": Case("diagnostics", lambda: "?\n" * 5000, CHECK),
    "many unknown names": Case("diagnostics", lambda: lines("name@ = nome@", 20_000), CHECK, None),
    "many unknown rows": Case(
        "diagnostics", lambda: table(lines("| gun @ | gum @ |", 15_000), "| n | a: t |"), CHECK, "diagnostics=5"
    ),
    "many changes to unknown rows": Case(
        "diagnostics",
        lambda: table(lines("| gun @ | 1 |", 15_000)) + lines('remove "gum @" from t', 5000),
        CHECK,
        None,
    ),
    "many missing files": Case("diagnostics", lambda: table(lines('from "@.csv"', 5000)), CHECK),
}

# Within the limits, these get an answer or an ordinary message, at a cost in step with their size.
ANSWERED = {
    "a sweep of hard points": Case(
        "100 99.9%",  # 482 of the 490,000 products are at most 100.
        lambda: shown("roll(d700) * roll(d700) > n", "input n: whole"),
        f"{ODDS} --by n=1..999",
        FEWER_STEPS,
    ),
    "a flat sum of 500 terms": Case("X 500", lambda: shown(" + ".join(["1"] * 500))),
    "a flat sum of 500 rolls": Case("750", lambda: shown(" + ".join(["roll(d2)"] * 500)), ODDS),
    "the deepest brackets": Case("X 7", lambda: shown("(" * 100 + "7" + ")" * 100)),
    "a chain of 50 names": Case("X 50", lambda: chain("a0 = 0", "a$ = a@ + 1", 50)),
    "a chance of 5,000 digits": Case(
        '"p": "1/1000000000',
        lambda: loops(1, 170, f"if {' and '.join(['roll(d1000) = 1'] * 10)} then 1 else 0").replace(
            "show v", "show w = v = 170"
        ),
        f"{ODDS} --json",
        None,
    ),
    "2 MB of spaces": Case("X 2", lambda: shown(f"1{' ' * BIG}+ 1")),
    "2 MB of spaces after a name": Case("error[", lambda: f"a{' ' * BIG}b"),
    "2 MB of spaces in a cell": Case("error[bad-value", lambda: table(f"| a | 1{' ' * BIG}x |\n")),
    "2 MB of spaces in a header": Case("no mistakes", lambda: table("", f"| a{' ' * BIG}b |"), CHECK),
    "2 MB of one word": Case("error[", lambda: "a" * BIG),
    "2 MB of quotes": Case("error[", lambda: '"' * BIG),
    "2 MB of escaped quotes": Case("error[", lambda: 'x = "' + '\\"' * (BIG // 2)),
    "2 MB of braces": Case("error[", lambda: shown('"' + "{ " * (BIG // 2) + '"')),
    "2 MB of dashes in a table": Case("error[", lambda: table("|" + "-" * BIG + "x\n")),
    "2 MB of hashes in a run line": Case(
        "x.rules: ", lambda: shown("1") + 'example "x"\nrun attack' + " # " * (BIG // 3) + '"\nexpect x = 1\nend', CHECK
    ),
    "2 MB of words in a run line": Case(
        "error[",
        lambda: ANY_NUMBER + 'example "x"\nrun attack n=' + "1 " * (BIG // 2) + "\nexpect x = 1\nend",
        CHECK,
        None,
    ),
    "2 MB of accents": Case("no mistakes", lambda: "# a" + "\u0301\u0316" * (BIG // 4), CHECK),
    "2 MB of Java's nulls": Case("error[", lambda: {"x.rules": b"\xc0\x80" * (BIG // 2)}),
    "2 MB of surrogates": Case(
        "error[not-text", lambda: {"x.rules": b"#" + b"\xed\xa0\xbd\xed\xb8\x80" * (BIG // 6)}, CHECK
    ),
    "2 MB of blank lines": Case("no mistakes", lambda: "\n" * BIG, CHECK, None),
    "2 MB of quotes in a CSV file": Case("error[unclosed", lambda: sheet("a,b\n" + ',"' * (BIG // 2) + '"x'), CHECK),
    "2 MB of spaces in a CSV file": Case("error[", lambda: sheet('a,b\n"' + " " * BIG + "x"), CHECK),
    "2 MB of empty CSV cells": Case("no mistakes", lambda: sheet("a" + "," * BIG), CHECK, None),
    "many numbers like 000": Case("X 0", lambda: shown("+".join(["000"] * 9000)), quicker=None),
    "many lines of one formula": Case("X 9001", lambda: shown("1 +\n" * 9000 + "1"), quicker=None),
    "names that fold together": Case(
        "error[ambiguous",
        lambda: table(
            "".join(f"| a{n:b} | a |\n".replace("0", "-").replace("1", "_") for n in range(9999)), "| n | a: t |"
        ),
        CHECK,
        None,
    ),
}

# For each of these, ten times the size should cost about ten times as much.
GROWING = {
    "rows": lambda n: table(lines("| gun @ | @ |", n)),
    "CSV rows": lambda n: sheet("name,a\n" + lines("gun @,@", n)),
    "spans of two keys": lambda n: table(lines("| @ | 1 |\n| @ | 2 |", n // 2), "| a: span | b: span |"),
    "aliases": lambda n: table(f"| {names(n)} | 1 |\n"),
    "changed cells": lambda n: table(lines("| gun @ | 1 |", n)) + lines('replace t["gun @"].a = 2', n),
    "added and removed rows": lambda n: table("") + lines('add to t\n| gun | @ |\nend\nremove "gun" from t', n),
    "tables": lambda n: lines("table t@\n| name |\n| a |\nend", n),
    "tables keyed by the next": lambda n: lines("table t@\n| name: t$ |\n| a |\nend", n) + f"table t{n}\n|n|\n|a|\nend",
    "names": lambda n: shown(" + ".join(names(n).split(", ")), lines("n@ = @", n)),
    "replaced names": lambda n: lines("n@ = 1", n) + lines("replace n@ = 2", n),
    "one name replaced": lambda n: "a = 1\n" + lines("replace a = @", n),
    "modifiers": lambda n: shown("m", "modifiers m\n" + lines('flag f@ +1 "m@"', n) + "end"),
    "removed modifiers": lambda n: "modifiers m\n" + lines('+1 "m@"', n + 1) + "end\n" + lines('remove "m@" from m', n),
    "ladder steps": lambda n: shown("a", "ladder a on roll(d6)\n" + lines("up to @ -> 1", n) + "otherwise -> 2\nend"),
    "a ladder for each row": lambda n: shown(
        "a",
        table(lines("| g@ | $ |", n))
        + "input g: t\nladder a on 1\n"
        + lines("up to g.a * $ -> 1", n // 10)
        + "otherwise -> 2\nend",
    ),
    "cases": lambda n: shown("a", "input n: whole\ncases a\n" + lines("n = @ -> 1", n) + "otherwise -> 2\nend"),
    "levels": lambda n: shown("[" + names(n // 2) + "]", f"scale S: {names(n)}"),
    "actions": lambda n: lines("input i@: whole\naction a@\nshow x = i@\nend", n // 2),
    "examples": lambda n: shown("1") + lines('example "@"\nrun attack\nexpect x = 1\nend', n),
}


def _run(make, words, folder, pipe):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    os.chdir(folder)
    files = GROWING[make[0]](make[1]) if make[1:] else (REFUSED | ANSWERED)[make[0]].files()
    for name, content in (files if isinstance(files, dict) else {"x.rules": files}).items():
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    start = time.process_time()
    try:
        output = invoke(*words).output
    except Exception as error:
        output = f"Traceback: {error!r}"
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    pipe.send(
        (output if len(output) < 40_000 else output[:20_000] + output[-20_000:], time.process_time() - start, megabytes)
    )


def capped(make, words):
    """The output, processor seconds and megabytes of a command, run in a process of its own on a case's files."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["ruledsl.cli.validate", "ruledsl.cli.roll", "ftfy", "click.testing"])
    ours, theirs = context.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as folder, ours:
        process = context.Process(target=_run, args=(make, words, folder, theirs))
        process.start()
        theirs.close()
        try:
            return ours.recv()
        except EOFError:
            return "It was stopped at the cap on time or memory.", SECONDS, 0
        finally:
            process.join()


def as_expected(name, output):
    if name in REFUSED:
        unwrapped = re.sub(r"\n *\| ", " ", output)
        return bool(re.search(f"the limit named ({REFUSED[name].outcome})", unwrapped))
    return ANSWERED[name].outcome.lower() in " ".join(output.lower().split())


if __name__ == "__main__":
    os.environ["COLUMNS"] = "1000"  # A message that is wrapped would not be found.
    for name in [*REFUSED, *ANSWERED, *GROWING]:
        if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
            continue
        if name in GROWING:
            small, (output, seconds, megabytes) = (capped((name, size), CHECK.split()) for size in (1000, 10_000))
            verdict = f"{seconds / small[1]:.0f} times the cost of a tenth; {output.strip().splitlines()[-1][:80]}"
        else:
            output, seconds, megabytes = capped((name,), (REFUSED | ANSWERED)[name].words.split())
            verdict = "" if as_expected(name, output) else f"UNEXPECTED {output[:200]!r}"
        print(f"{seconds:5.1f} s {megabytes:4} MB  {name}  {verdict}", flush=True)
