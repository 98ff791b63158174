"""Tables as books print them. The rows are made up."""

from fractions import Fraction

import pytest
from helpers import ROOT, one_formula, rules

import ruledsl

HALF = Fraction(1, 2)


def column(cells, heading="v"):
    rows = "".join(f"| gun {place} | {cell} |\n" for place, cell in enumerate(cells))
    return f"table t\n| name | {heading} |\n{rows}end\ninput gun: t\n"


def values(cells, heading="v"):
    ruleset = one_formula("gun.v if given(gun.v)", column(cells, heading))
    return [ruleset.attack(gun=f"gun {place}").get("x") for place in range(len(cells))]


def mistakes(text):
    with pytest.raises(ruledsl.RulesetError) as caught:
        rules(text)
    return caught.value.diagnostics


def names(text):
    return [row[0] for row in rules(text).tables["t"].rows]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2 lb.", "9", "1/2 lb.", "1½ lbs", "0,5 lb"], [2, 9, HALF, 3 * HALF, HALF]),
        (["$1,250", "$5", "$12,000.50"], [1250, 5, 12000 + HALF]),
        (["1,500 gp", "20gp", "~3 g.p."], [1500, 20, 3]),
        (["Cr1,000", "Cr. 20"], [1000, 20]),
        (["x4", "×2", "3x"], [4, 2, 3]),
        (["10%", "+5%"], [10, 5]),
        (["5*", "6†", "7<sup>2</sup>", "8[^1]", "9 (12)", "3¹", "4\\*"], [5, 6, 7, 8, 9, 3, 4]),
        (["30 box", "6 cyl."], [30, 6]),
        (["8P", "6S"], [8, 6]),
        (["180D", "35D"], [180, 35]),
        (["2/s", "0.5/s"], [2, HALF]),
        (["250", "1,200"], [250, 1200]),
        (["3", "NA", "---", "None", "Special", "see text", "—*"], [3, *[None] * 6]),
        (["1", "1/2", "3/2"], [1, HALF, 3 * HALF]),
        (["15 ms", "20 ms"], [15, 20]),
        (
            ["1d8 piercing", "3d6+1 (7mm)", "1d4†", "2d6 pi+", "1", "7d6+3AP"],
            ["d8", "3d6+1", "d4", "2d6", "1", "7d6+3"],
        ),
        (["**1d8**", "[2d8](/dice/2d8)", "`d6`", "1d8<sup>2</sup>"], ["d8", "2d8", "d6", "d8"]),
        (["5d6-3d6", "10-2d6", "1d6-2", "Stun"], ["5d6-3d6", "-2d6+10", "d6-2", None]),
        (["30 ft.", "1,200 ft", "50", "10'*"], [(30, "ft"), (1200, "ft"), (50, "ft"), (10, "ft")]),
        (["50m", "1km"], [(50, "m"), (1000, "m")]),
        (["30/120", "1/2", "5"], [(30, 120), (1, 2), (5,)]),
        (["8/16/32", "12/24/48"], [(8, 16, 32), (12, 24, 48)]),
        (["2/5", "3/7"], [(2, 5), (3, 7)]),
        (["150/1,850", "90/900"], [(150, 1850), (90, 900)]),
        (["30/120 ft.", "5 ft/15 ft"], [((30, "ft"), (120, "ft")), ((5, "ft"), (15, "ft"))]),
        (["4d6/2d6/1d6", "3d6/1d6"], [("4d6", "2d6", "d6"), ("3d6", "d6")]),
        (["20, 30", "10, 15"], [(20, 30), (10, 15)]),
        (["Yes", "no", ""], [True, False, None]),
        (["✓", "", "—"], [True, False, False]),
        (["9mm", "10mm", ".45 ACP"], ["9mm", "10mm", ".45 ACP"]),
        (["S/3/-", "None", "2*3*4"], ["S/3/-", "None", "2*3*4"]),
    ],
)
def test_a_column_takes_its_type_from_its_cells(cells, expected):
    assert values(cells) == expected


def test_whole_numbers_stay_int():
    assert {type(value) for value in values(["$1,250", "$2.00"])} == {int}


@pytest.mark.parametrize(
    ("heading", "cell", "value"),
    [
        ("list of whole", "8/16/32", (8, 16, 32)),
        ("list of whole", "1/2", (1, 2)),
        ("list of number", "1/2", (HALF,)),
        ("list of distance in ft", "30/120", ((30, "ft"), (120, "ft"))),
        ("whole", "5*", 5),
        ('one of "none", "some"', "None", "none"),
    ],
)
def test_a_declared_type_reads_printed_cells(heading, cell, value):
    assert values([cell], f"v: {heading}") == [value]


@pytest.mark.parametrize(
    ("heading", "cells", "cure"),
    [
        *[("v", ["6", "8", odd], "v: text") for odd in ("1O", "12+1", "lots", "5k", "30/120", "2 per level")],
        ("v", ["2 lb.", "3 lb.", "8 oz."], "in lb too"),
        ("v: number", ["2 gp", "3 gp", "5 sp"], "in gp too"),
        ("v: distance in ft", ["30/120"], "`list of distance in ft`"),
        ("v: number", ["800 €", "1.200 €"], "1200 or 1.2"),
        ("v", ["250", "900", "1.250"], "write 1250"),
        ("v", ["96", "98", "00"], "write 100"),
        ("v", ["d6", "d8", "4d6/2d6"], "`list of dice`"),
        ("v", ["8", "9", "8/tick"], "not a number"),
        ("v: number", ["10/3"], "write 3 1/3"),
        ("v: dice", ["2d+1 pi+"], "2d6+1 pi+"),
        ("v", ["2d6", "3D-3"], "3D6-3"),
        ("v: dice", ["2-7"], "like 1d6+1"),
        *[("v: dice", [odd], "dash") for odd in ("1-4d6", "1d6-3d6", "2d6+1–4d6+1")],
        *[("v", ["2d6", "1d8", odd], "not dice") for odd in ("1d6+Str", "1d6/2", "4d6kh3", "1d8 fire + 1d6", "2d6 x2")],
    ],
)
def test_a_cell_that_could_mean_two_things_gets_one_message(heading, cells, cure):
    (only,) = mistakes(column(cells, heading) + "action attack\nshow x = gun.v\nend")
    assert only.span.text == cells[-1].replace("–", "-")
    assert cure in str(only)


def test_one_odd_cell_among_numbers_is_a_mistake_even_if_nothing_reads_it():
    assert mistakes(column(["6", "8", "1O"]))[0].code == "bad-value"


def test_a_book_s_own_notation_loads_with_a_warning_while_nothing_reads_it():
    text = column(["2d6", "1d8", "1d6+Str"]) + "action attack\nshow x = gun\nend"
    assert [(each.code, each.severity) for each in ruledsl.check_text(text)] == [("odd-cell", "warning")]
    assert rules(text).tables["t"].rows[2] == ("gun 2", "1d6+Str")


def test_a_house_rule_cannot_change_a_type():
    added = "add to t\n| a | 2d6 |\n| b | 3d6 |\n| c | 4d6 |\nend"
    assert [each.span.text for each in mistakes(column(["1"]) + added)] == ["2d6", "3d6", "4d6"]


@pytest.mark.parametrize(
    ("heading", "old", "step", "meaning"),
    [
        ("v: number", "30/120", "0.25", Fraction(1, 4)),
        ("v", "30/120", "0.25", Fraction(1, 4)),
        ("v: dice", "1-4d6", "-4d6+1", "-4d6+1"),
        ("v: dice", "2-7", "-5", "-5"),
        ("v", "00", "0", 0),
        ("v", "1.250", "1.25", Fraction(5, 4)),
        ("v: text", "*a*", "\\*a\\*", "*a*"),
    ],
)
def test_the_changelog_s_steps_keep_the_meaning_of_the_first_release(heading, old, step, meaning):
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert ("`\\*`" if "*" in step else f"`{step}`") in changelog
    assert values([step], heading) == [meaning]


BOOK = """
    table t
      |   |   |   |
      |---|---|---|
      | **Name** | #Shots | [Damage/Round](https://example.com) |
      | **Sidearms** | | |
      | [Gnat Pistol](/guns/gnat) | 6† | **1d8** piercing |
      | _Long guns_ |
      | Carbine, scout | 10 | 2d6 |
      | Carbine, heavy | 5 | 2d8 |
      | AK-47, Kalashnikov | 30 | 2d8 |
      | Winchester '73 | 15 | 2d6 |
      | 7.62 | 1 | 2d6 |
    end
    input gun: t
    action attack
      show shots = gun.Shots
      show dice = gun.damage_round
    end
"""


@pytest.mark.parametrize(
    ("name", "shots"),
    [
        *[("gnat pistol", 6), ("Carbine, heavy", 5), ("carbine scout", 10)],
        *[("ak47", 30), ("AK-47, Kalashnikov", 30), ("Winchester", 15), ("winchester 73", 15)],
    ],
)
def test_a_request_finds_a_row(name, shots):
    assert rules(BOOK).attack(gun=name)["shots"] == shots


@pytest.mark.parametrize(
    ("name", "code"), [("762", "unknown-row"), ("Win", "unknown-row"), ("Carbine", "ambiguous-name")]
)
def test_a_request_does_not_guess(name, code):
    with pytest.raises(ruledsl.RuleError) as caught:
        rules(BOOK).attack(gun=name)
    assert caught.value.code == code


def test_an_added_name_with_a_comma_is_whole_only_if_it_would_clash():
    table = "table t\n| name | a |\n| Gnat | 1 |\nend\n"
    added = "add to t\n| Gnat, snub | 2 |\nend"
    assert list(rules(table + added).model.tables["t"].choices()) == ["Gnat", "Gnat, snub"]
    assert list(rules(f'{table}remove "Gnat" from t\n{added}').model.tables["t"].choices()) == ["Gnat", "snub"]


def test_only_a_request_may_cut_a_name_short():
    assert mistakes(BOOK + '    x = t["Winchester"].shots')[0].code == "unknown-row"
    assert mistakes("table t\n| name | like: t |\n| Gnat Pistol | Gnat |\nend")[0].code == "unknown-row"


def test_players_see_cells_as_printed_under_their_sections():
    ruleset = rules(BOOK + "    add to t\n| Mole Gun | 1 | d4 |\nend")
    assert ruleset.tables["t"].rows[0] == ("Gnat Pistol", "6†", "1d8 piercing")
    firsts = [line.split("|")[1].strip() for line in ruledsl.handout(ruleset).splitlines() if line.startswith("|")]
    assert firsts[2:6] == ["***Sidearms***", "Gnat Pistol", "***Long guns***", "Carbine, scout"]
    assert firsts[10:12] == ["***Other***", "Mole Gun"]


def test_a_changed_cell_loses_its_old_printed_form():
    row = rules(BOOK).model.tables["t"].rows[0]
    assert (row.printed(1), row.changed(1, 8).printed(1), row.changed(1, 8).printed(2)) == ("6†", "8", "1d8 piercing")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            "Name\tCost\tDamage\nSidearms\nGnat\t5\td6\nScale gun\t6\td8\nAction gun\t7\td8",
            ["Gnat", "Scale gun", "Action gun"],
        ),
        ("Name    Cost  Damage\nGnat Pistol  5 gp  d6", ["Gnat Pistol"]),
        ("Name | Cost\n--- | ---\nGnat | 5", ["Gnat"]),
        ("| Guns | | |\n| | Cost | Damage |\n| Gnat | 5 | d6 |", ["Gnat"]),
        (
            "| Pistols | Cost | Damage |\n| Gnat | 5 | d6 |\n| Rifles | Cost | Damage |\n| Heron | 6 | d8 |",
            ["Gnat", "Heron"],
        ),
        ("|a|b|c|\n|Pistols|||\n|Gnat|5|d6|\n|Rifles|||\n|Heron|6|d8|", ["Gnat", "Heron"]),
        ("|a|b|c|\n|none|||\n|vest|5|1|\n|cloak|||\n|plate|6|2|", ["none", "vest", "cloak", "plate"]),
        ("| TL | Weapon | Acc |\n| 5 | Gnat | 1 |\n| 5 | Heron | 2 |", ["Gnat", "Heron"]),
        ("| Gun | Acc |\n| Gnat, .38 | 1 |\n| Heron, .38 | 2 |", ["Gnat, .38", "Heron, .38"]),
        ("| Gun | Acc | Damage |\n| Gnat^1^ | 1 | d6 |\n| Heron | 5+3 | d8 |", ["Gnat¹", "Heron"]),
        ("| Gun | Bore |\n| Gnat | 9mm |\n| Gnat | .45 ACP |", ["Gnat (9mm)", "Gnat (.45 ACP)"]),
    ],
)
def test_layouts_load_and_fmt_keeps_them_whole(lines, expected):
    text = f"table t\n{lines}\nend\n"
    assert names(text) == expected
    assert rules(ruledsl.format_text(text)).tables == rules(text).tables


def test_fmt_keeps_marks_and_links():
    tidy = ruledsl.format_text(BOOK)
    assert "| [Gnat Pistol](/guns/gnat) |" in tidy
    assert ruledsl.handout(rules(tidy)) == ruledsl.handout(rules(BOOK))


@pytest.mark.parametrize("header", ["name\tclass\tmagazine\trate\tauto\tcaliber\n", "name\tclass\tmagazine\n"])
def test_rows_with_tabs_can_be_added(header):
    row = "\t".join(["Table gun", "SMG", "32", "1", "9", "9mm"][: header.count("\t") + 1])
    text = f'extends "fudge-factor"\nadd to weapons\n{header}{row}\nend\n'
    for each in (text, ruledsl.format_text(text)):
        assert rules(each).tables["weapons"].rows[-1][:3] == ("Table gun", "SMG", "32")


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("Name Cost Damage\nGnat Pistol 5 gp 1d6", "where this table's columns end"),
        ("| name | a |\n| .32, .38 | 1 |\n| .38 | 2 |", "there twice"),
        ("| name | a | b |\n| x | 1 | 2 |\nend\nadd to t\n| nmae | a | b |\n| y | 1 | 2 |", 'did you mean "name"'),
    ],
)
def test_layouts_that_get_one_message(lines, words):
    (only,) = mistakes(f"table t\n{lines}\nend")
    assert words in str(only)


def test_a_sheet_s_missing_column_is_the_mistake(tmp_path):
    (tmp_path / "guns.csv").write_text("Name,Maker,Damage/Round\nGnat,Acme,1d8\n")
    (only,) = ruledsl.check_text('table t\n| name | damage: dice |\nfrom "guns.csv"\nend', path=tmp_path / "a.rules")
    assert 'no column "damage"' in only.message
    assert 'did you mean "Damage/Round"' in only.hint
