"""A built-in function is one entry, and the reference lists exactly those that there are."""

import re

import pytest
from helpers import ROOT, one_formula

import ruledsl
from ruledsl.functions import BUILT_INS


@pytest.mark.parametrize("name", BUILT_INS)
def test_an_entry_has_help(name):
    entry = BUILT_INS[name]
    assert re.match(rf"{name}\(.+\)", entry.usage)
    assert len(entry.help.split()) > 1


def test_the_reference_lists_every_entry_and_no_other():
    table = (ROOT / "docs/language.md").read_text("utf-8").partition("| function | gives |")[2].partition("\n\n")[0]
    usages = "".join(row.split("|")[1] for row in table.strip().splitlines())
    assert set(re.findall(r"`(\w+)\(", usages)) == set(BUILT_INS)


def test_an_entry_is_all_that_a_function_needs(monkeypatch):
    with pytest.raises(ruledsl.RulesetError):
        one_formula("magnitude(1)")
    monkeypatch.setitem(BUILT_INS, "magnitude", BUILT_INS["abs"]._replace(usage="magnitude(x)"))
    rules = one_formula("magnitude(roll(d4) - 4)")
    assert (rules.attack(dice=[1])["x"], rules.odds()["x"].mean) == (3, 1.5)
