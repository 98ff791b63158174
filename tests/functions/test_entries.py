"""A built-in function or a ladder's ending is one entry, and the reference lists those that there are."""

import re
from fractions import Fraction
from itertools import product

import pytest
from helpers import ROOT, one_formula, rules

from ruledsl.functions import BUILT_INS
from ruledsl.functions.numbers import numeric
from ruledsl.terms.growths import GROWTHS
from ruledsl.terms.operations import Operation


def clamp(value, low, high):
    return max(low, min(value, high))


@pytest.mark.parametrize("name", BUILT_INS)
def test_an_entry_has_help(name):
    entry = BUILT_INS[name]
    assert re.match(rf"{name}\(.+\)", entry.usage)
    assert len(entry.help.split()) > 1


def test_the_reference_lists_every_entry_and_no_other():
    table = (ROOT / "docs/language.md").read_text("utf-8").partition("| function | gives |")[2].partition("\n\n")[0]
    usages = "".join(row.split("|")[1] for row in table.strip().splitlines())
    assert set(re.findall(r"`(\w+)\(", usages)) == set(BUILT_INS)


@pytest.mark.parametrize(
    ("formula", "sides", "expected"),
    [
        ("clamp(roll(d6), 2, 5)", [6], lambda a: clamp(a, 2, 5)),
        ("sum(clamp(rolls(2, d4), 2, 3))", [4, 4], lambda a, b: clamp(a, 2, 3) + clamp(b, 2, 3)),
        ("sum(clamp(2, rolls(2, d4), 5))", [4, 4], lambda a, b: clamp(2, a, 5) + clamp(2, b, 5)),
        ("sum(clamp(rolls(2, d4), [1, 2], [2, 3]))", [4, 4], lambda a, b: clamp(a, 1, 2) + clamp(b, 2, 3)),
        ("sum(clamp(rolls(2, d4), 2, rolls(2, d3)))", [4, 4, 3, 3], lambda a, b, c, d: clamp(a, 2, c) + clamp(b, 2, d)),
    ],
)
def test_an_entry_is_all_that_a_function_needs(monkeypatch, formula, sides, expected):
    operation = Operation("clamp", clamp, "{0}, kept from {1} to {2}")
    monkeypatch.setitem(BUILT_INS, "clamp", numeric("clamp(7, 1, 5)", "A number between two others.", operation, 3))
    ruleset = one_formula(formula)
    throws = [*product(*(range(1, each + 1) for each in sides))]
    results = [expected(*throw) for throw in throws]
    assert [ruleset.attack(dice=throw)["x"] for throw in throws] == results
    assert dict(ruleset.odds()["x"]) == {value: Fraction(results.count(value), len(throws)) for value in results}
    assert "kept from" in " ".join(ruleset.attack(seed=1).explain().split())


@pytest.mark.parametrize("growth", GROWTHS.values(), ids=GROWTHS)
def test_a_ladder_s_ending_rolls_as_its_entry_says(growth):
    """Explanations and handouts go by the entry, and rolls by the compiler."""
    ladder = f"ladder band on n\n up to 2 -> 0\n up to 4 -> 1\n {growth.words} 4 add 10\nend"
    ruleset = rules(f"input n: whole\n{ladder}\naction attack\nshow band\nend")
    steps = [(2, 0), (4, 1)]
    for count in range(1, 30):
        again = steps[:2] if growth.restarts else steps[1:2]
        steps += [(growth.grown(limit, 4, count), result + 10 * count) for limit, result in again]
    for n in range(70):
        assert ruleset.attack(n=n)["band"] == next(result for limit, result in steps if n <= limit)
    assert f"| `{growth.words} " in (ROOT / "docs/language.md").read_text("utf-8")
