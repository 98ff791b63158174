"""Formulas that are deeper or longer than Python's own compiler would take, if they were handed to it as they stand."""

from collections import Counter
from fractions import Fraction

import pytest

import ruledsl

FACES = range(1, 7)
MANY = 5_000
DEEPEST = 58  # The longest chain that 0.1.0 loaded: each link counts twice toward the limit on depth.


def shown(formula, above=""):
    """The only die is `n`, a d6."""
    return f"n = roll(d6)\n{above}\naction attack\nshow x = {formula}\nend\n"


def lines(line, count):
    return "".join(f"{line(number)}\n" for number in range(count))


def nested(wrap, inside, depth):
    for level in range(depth):
        inside = wrap(inside, level)
    return inside


def names(length):
    return shown(f"a{length}", "a0 = n\n" + lines(lambda k: f"a{k + 1} = a{k} + 1", length))


def calls(length):
    return shown(f"a{length}(n)", "a0(v) = v\n" + lines(lambda k: f"a{k + 1}(v) = a{k}(v) + 1", length))


def loops(depth):
    body = nested(lambda inside, k: f"each p{k} in 1 to 1\n{inside}\nend\nv = sum(p{k}.v) + 1", "v = n", depth)
    return f"n = roll(d6)\naction attack\n{body}\nshow x = v\nend\n"


def ifs(depth):
    return shown(nested(lambda inside, k: f"if n != {k + 2} then ({inside}) else {-k}", "n", depth))


# Each has its text, and its value for a face of the die.
CASES = {
    "brackets": (shown("(" * 100 + "n" + ")" * 100), lambda n: n),
    "differences": (shown(nested(lambda inside, _: f"1 - ({inside})", "n", DEEPEST)), lambda n: n),
    "ifs in the then": (ifs(DEEPEST), lambda n: 1 if n == 1 else 2 - n),
    "ifs in the else": (
        shown("".join(f"if n + 95 = {k} then {k} else " for k in range(100)) + "0"),
        lambda n: n + 95 if n < 5 else 0,
    ),
    "otherwise": (
        shown(" otherwise ".join([*(f"i{k} + n" for k in range(100)), "n"]), lines("input i{}: whole".format, 100)),
        lambda n: n,
    ),
    "nested otherwise": (
        shown(
            nested(lambda inside, _: f"({inside}) otherwise (i + n)", "i + n", DEEPEST - 2) + " otherwise n",
            "input i: whole",
        ),
        lambda n: n,
    ),
    "and": (shown(f"if {' and '.join(f'n != {k + 4}' for k in range(3000))} then 1 else 0"), lambda n: int(n < 4)),
    "each": (loops(25), lambda n: n + 25),
    "cases": (
        shown("a", "cases a\n" + lines(lambda k: f"n * 900 = {k} -> {k + 1}", MANY) + "otherwise -> 0\nend"),
        lambda n: n * 900 + 1 if n < 6 else 0,
    ),
    "ladder steps": (
        shown("a", "ladder a on n * 900\n" + lines(lambda k: f"up to {k} -> {k + 1}", MANY) + "otherwise -> 0\nend"),
        lambda n: n * 900 + 1 if n < 6 else 0,
    ),
    "modifiers": (
        shown("a", "modifiers a\n" + lines(lambda k: f'+1 "Rule {k}" if n * 900 > {k}', MANY) + "end"),
        lambda n: min(n * 900, MANY),
    ),
    "a sum": (shown(" + ".join(["n"] * 9000)), lambda n: n * 9000),
    "names": (names(DEEPEST), lambda n: n + DEEPEST),
    "calls": (calls(DEEPEST), lambda n: n + DEEPEST),
}


@pytest.mark.parametrize(("text", "value"), CASES.values(), ids=CASES)
def test_it_is_rolled_explained_and_solved(text, value):
    rules = ruledsl.loads(text)
    assert [rules.attack(dice=[face])["x"] for face in FACES] == [*map(value, FACES)]
    assert str(value(5)) in rules.attack(dice=[5]).explain().splitlines()[0].replace(",", "")
    ways = Counter(map(value, FACES))
    assert dict(rules.odds()["x"]) == {each: Fraction(count, 6) for each, count in ways.items()}


@pytest.mark.parametrize("shape", [names, calls, ifs, loops])
def test_a_deeper_one_meets_a_named_limit(shape):
    with pytest.raises(ruledsl.RulesetError, match="the limit named depth"):
        ruledsl.loads(shape(100))


def test_one_that_python_cannot_follow_does_not_ask_for_a_higher_limit():
    with pytest.raises(ruledsl.LimitError, match="Python can follow") as caught:
        ruledsl.loads(names(600), limits=ruledsl.Limits(depth=10_000)).attack()
    assert "a higher limit named depth will not help" in caught.value.hint
