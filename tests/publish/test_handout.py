"""The handout for players."""

import re
from html.parser import HTMLParser

import pytest
from helpers import ROOT, bundled, invoke, one_formula, rules

import ruledsl

HOUSE = """
extends "fudge-factor"
replace classes["handgun"].Fair = 12 m
replace follow_up = -2
remove "Low light" from to_hit
remove "PSG1" from weapons
add to to_hit
  flag drunk -2 "Drunk"
end
add to weapons
  | name   | class   | magazine | rate | caliber |
  | Webley | handgun | 6        | 1    | .38     |
end
option gritty: yes/no = no "Wounds are worse"
"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def section(markdown, title):
    return re.search(rf"^#+ {re.escape(title)}\n\n(.*?)(?=^#|\Z)", markdown, re.M | re.S)[1]


@pytest.mark.parametrize("name", [*ruledsl.bundled(), "fudge-base", *sorted(ROOT.glob("examples/*.rules"))])
def test_a_system_has_all_its_rows_and_credits_and_no_house_rules(name):
    ruleset = bundled(name)
    text = "\n".join(Page(ruledsl.handout(ruleset, "html")).texts)
    assert "★" not in text and "House rules" not in text
    assert all(credit in text for credit in ruleset.credits)
    assert all(row[0] in text for table in ruleset.tables.values() for row in table.rows)


def test_house_rules_are_merged_in_marked_and_listed():
    markdown = ruledsl.handout(rules(HOUSE))
    for row in (
        "| handgun | 1 m | 2.5 m | 5 m | **12 m ★** | 20 m | 40 m | 80 m |",
        "| **Webley ★** | handgun | 6 | 1 |",
        "| **Drunk ★** | −2 |",
        "| Hurt | −1 |",
        "| Follow-up | **−2 × (number − 1) ★** |",
        "| **Gritty ★** | Wounds are worse | no |",
    ):
        assert row in markdown
    assert "**12 m ★**" in section(markdown, "Chart band")
    assert markdown.count("Low light") == markdown.count("PSG1") == 1
    listed = section(markdown, "House rules")
    assert all(words in listed for words in ("now “12 m”, was “10 m”", "drops “Low light”", "adds “Webley”"))


def test_every_file_after_the_game_is_a_house_rule(tmp_path):
    (tmp_path / "game.rules").write_text('extends "fudge-base"\nx = 1 "Ex"\ny = 2 "Why"\naction attack\nshow x\nend')
    (tmp_path / "one.rules").write_text('extends "game.rules"\nreplace x = 5')
    (tmp_path / "two.rules").write_text('extends "one.rules"\nreplace y = 6\nmodifiers luck\n+1 "Lucky"\nend')
    assert "★" not in invoke("handout", tmp_path / "game.rules").output
    markdown = invoke("handout", tmp_path / "two.rules").output
    assert all(words in markdown for words in ("Ex: 5 ★", "Why: 6 ★", "### Luck ★"))


def test_ladders_that_read_a_table_have_figures():
    assert "| pistol | 5 m | 10 m | 20 m | 40 m | 80 m |" in section(ruledsl.handout(bundled("fudge-bonar")), "Band")
    assert "| light handgun | 50 ft | 100 ft | 200 ft | 400 ft |" in ruledsl.handout(bundled("cypher"))
    markdown = ruledsl.handout(
        rules("""
        table guns
          | name | reach: distance in m | near |
          | A    | 10                   | 4    |
          | B    | 30                   | 6    |
          | C    |                      | 1    |
        end
        input gun: guns
        input range: distance in m
        ladder harm on range
          up to 5 m -> gun.near * 2
          otherwise -> 0
        end
        ladder both(r) on r
          up to gun.reach -> gun.near
          each further 5 m add -1
        end
        action attack
          show x = harm + both(range)
        end""")
    )
    assert "| Gun | Range up to 5 m |\n| --- | --- |\n| A | 8 |\n| B | 12 |\n| C | 2 |" in markdown
    assert "| B | up to 30 m: 6 | up to 35 m: 5 | up to 40 m: 4 | up to 45 m: 3 |\n\n" in markdown


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ('cover = "none" and not hurt', "cover is none and not hurt"),
        ("not (a < 2 or b >= far)", "a is at least 2 and b is less than 20"),
        ("not deadly", "the deadly option is off"),
        ("hurt and (a = 1 or not near)", "hurt and (a is 1 or a is more than 20)"),
        ("given(b) and b > 1", "b is more than 1"),
        ("not given(b)", "b is not given"),
        ("a not in [1, 2]", "a is neither 1 nor 2"),
        ("a in 17 to far", "a is from 17 to 20"),
        ("a - (b - 1) * 2", "a − (b − 1) × 2"),
        ("a - (b - 1)", "a − (b − 1)"),
        ("-(a + b)", "− (a + b)"),
        ("far - 1", "19"),
        ("max(0, a - b) + 1", "(a − b, but at least 0) + 1"),
        ("round_up(a / 2)", "(a ÷ 2) rounded up"),
        ("if hurt then roll(2d6) else 0", "a roll of 2d6 if hurt; otherwise 0"),
    ],
)
def test_formulas_in_words(formula, words):
    preamble = """
        input a: whole
        input b: whole
        input hurt: yes/no
        input cover: one of "none", "full"
        option deadly: yes/no = no
        far = 20
        near = a <= far"""
    assert f"| X | {words} |" in ruledsl.handout(one_formula(formula, preamble))


@pytest.mark.parametrize(
    "name",
    [
        "S&W <b>[x]</b>",
        "=1+1",
        "**a** _b_ `c`",
        "![a](b)",
        "&amp; &#60;",
        "a|b",
        "# a",
        "1. a",
        "- a",
        "--- a",
        "~~a~~",
    ],
)
def test_names_stay_text(name):
    cell = re.sub(r"[|*_`&\[]", r"\\\g<0>", name)  # In a cell, Markdown's marks are layout unless they are escaped.
    ruleset = rules(f"""
        title "{name}"
        credit "{name}"
        table guns "{name}"
          | name | x |
          | {cell} | 1 |
        end""")
    page = Page(ruledsl.handout(ruleset, "html"))
    assert page.texts.count(name) == 5
    assert not page.tags & {"b", "a", "em", "strong", "code", "img", "ol", "hr", "script"}
    assert "<" not in ruledsl.handout(ruleset)


def test_files(tmp_path):
    for name, start in (("a.html", "<!doctype html>"), ("a.md", "# Fudge Factor")):
        assert invoke("handout", "fudge-factor", "-o", tmp_path / name).exit_code == 0
        assert (tmp_path / name).read_text("utf-8").startswith(start)
    assert invoke("handout", "fudge-factor", "-o", tmp_path / "a.rules").exit_code == 2
    assert invoke("handout", tmp_path / "none.rules", "-o", tmp_path / "a.md").exit_code == 1
    assert (tmp_path / "a.md").read_text("utf-8").startswith("# Fudge Factor")
