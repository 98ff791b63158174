"""What a book says in a table's headings and margins: units, sides of dice, a d100's 00, footnotes. Made-up rows."""

from fractions import Fraction

import pytest
from helpers import one_formula

import ruledsl


def table(rows, inputs="input gun: t"):
    lines = "".join(f"| {row} |\n" for row in rows.split("; "))
    return f"table t\n{lines}end\n{inputs}\n"


def value(text, formula, **request):
    return one_formula(formula, text).attack(**request)["x"]


def mistakes(text, formula="1"):
    with pytest.raises(ruledsl.RulesetError) as caught:
        one_formula(formula, text)
    return caught.value.diagnostics


@pytest.mark.parametrize(
    ("heading", "cell", "test"),
    [
        ("Range (yd)", "30", "gun.range = 90 ft"),
        ("Range (yds.)", "30†", "gun.range = 90 ft"),
        ("Range [metres]", "30", "gun.range = 30 m"),
        ("Range (in feet)", "30", "gun.range = 10 yd"),
        ("Range (m)", "2 km", "gun.range = 2000 m"),
        ("Range (yd)", "30/120", "gun.range = [90 ft, 360 ft]"),
        ("Range (yd)", "5-10", "16 ft in gun.range and 14 ft not in gun.range"),
        ("Range (yd): distance", "30", "gun.range = 90 ft"),
        ("Range (yd): number", "30", "gun.range = 30"),
        ("Range (yd)", "30", "gun.range_yd = 30"),
        ("Range (yd)", "30/120", "gun.range_yd = [30, 120]"),
        ("Weight (kg)", "3", "gun.weight = 3"),
        ("Cost (M)", "$3", "gun.cost = 3"),
        ("Damage (M)", "1d8", "max(gun.damage) = 8"),
        ("Damage (d6)", "2d+1", "max(gun.damage) = 13"),
        ("Damage (d10)", "3D", "max(gun.damage) = 30"),
        ("Damage (d6)", "2d-1(2) pi+", "max(gun.damage) = 11"),
        ("Damage (d6)", "2d8", "max(gun.damage) = 16"),
        ("Damage", "__2d6__", "max(gun.damage) = 12"),
    ],
)
def test_a_heading_says_how_to_read_its_cells(heading, cell, test):
    assert value(table(f"Gun | {heading}; Gnat | {cell}"), test, gun="Gnat") is True


def test_a_unit_in_a_heading_leaves_released_files_as_they_were():
    text = table("name | Range (m); Gnat | 10") + "add to t\n| name | Range (m): number |\n| Mole | 7 |\nend\n"
    assert [value(text, "gun.range_m + 1", gun=gun) for gun in ("Gnat", "Mole")] == [11, 8]
    assert value(text, "gun.range_m", **{"gun": "Gnat", "gun.range_m": 4}) == 4
    assert [list(row) for row in one_formula("1", text).tables["t"].rows] == [["Gnat", "10"], ["Mole", "7"]]


def test_added_rows_can_leave_out_a_headings_unit_but_not_change_it():
    text = table("Gun | Range (yd); Gnat | 10") + "add to t\n| Gun | {} |\n| Mole | {} |\nend\n"
    for heading, cell, feet in [("Range", "7", 21), ("Range (yards)", "7", 21), ("Range", "12 ft", 12)]:
        assert value(text.format(heading, cell), "gun.range / 1 ft", gun="Mole") == feet
    (mistake,) = mistakes(text.format("Range (m)", "7"))
    assert mistake.message == "this column is in m, but t holds Range in yd"


def test_dice_with_no_sides_are_one_mistake_with_one_cure():
    (mistake,) = mistakes(table("Gun | Damage; Gnat | 2d+1; Mole | 3d"), "roll(gun.damage)")
    assert "head it `Damage (d6)`" in str(mistake)


@pytest.mark.parametrize(
    "rows",
    [
        "Range (yd) | Mod; 0-2 | 0; 3-5 | -2; 6+ | -4",
        "Range (yd): span | Mod; 0-2 | 0; 3-5 | -2; 6+ | -4",
        "Range (yd) | Mod; 2 | 0; 5 | -2; 50 | -4",
        "Band | Range (yd) | Mod; Near | 0-2 | 0; Middle | 3-5 | -2; Far | 6+ | -4",
        "Band | Range | Mod; Near | 0-2 yd | 0; Middle | 3-5 yd | -2; Far | 6+ yd | -4",
    ],
)
def test_bands_are_looked_up_by_distance(rows):
    text = table(rows, "input range: distance in ft")
    assert [value(text, "t[range].mod", range=feet) for feet in (0, 6, 7, 15, 16)] == [0, 0, -2, -2, -4]


@pytest.mark.parametrize(
    ("rows", "dice", "chance"),
    [
        ("Roll | Jam; 01-95 | no; 96–00 | yes", "d100", Fraction(5, 100)),
        ("Roll: span | Jam; 01-95 | no; 96-00 | yes", "d100", Fraction(5, 100)),
        ("Roll | Jam; 01-99 | no; 00 | yes", "d100", Fraction(1, 100)),
        ("Roll: span | Jam; 01-99 | no; 00 | yes", "d100", Fraction(1, 100)),
        ("Roll: span | Jam; 01-99 | no; 00 | yes", "d100-1", Fraction(1, 100)),
        ("Roll: span | Jam; 00-09 | yes; 10-99 | no", "d100-1", Fraction(10, 100)),
        ("d3 | Jam; 1 | yes; 2 | no; 3 | no", "d3", Fraction(1, 3)),
        ("Result | Roll | Jam; Fine | 2-11 | no; Stuck | 12 | yes", "2d6", Fraction(1, 36)),
    ],
)
def test_a_table_is_looked_up_by_a_roll(rows, dice, chance):
    assert one_formula(f"t[roll({dice})].jam", table(rows, "")).odds()["x"].mean == chance


def test_00_among_spans_of_a_d100_is_a_hundred():
    ruleset = one_formula("roll(d100) in gun.jam", table("Gun | Jam; Gnat | 96-00; Mole | 00; Newt | 98+"))
    assert [ruleset.odds(gun=gun)["x"].mean * 100 for gun in ("Gnat", "Mole", "Newt")] == [5, 1, 3]


@pytest.mark.parametrize("note", ["* Slow to load.", "† Slow.", "[^1]: Rare, see page 4.", "| †Slow to load | | |"])
def test_a_footnote_is_no_row_and_no_heading(note):
    text = f"table t\n| Gun | Damage | Shots |\n| Gnat | 1d6 | 6† |\n{note}\nend\n"
    assert [row[0] for row in one_formula("1", text).tables["t"].rows] == ["Gnat"]


def test_a_house_rule_needs_no_footnote_mark_to_name_a_row():
    text = table("Gun | Shots; Gnat† | 6; Mole[^1] | 2") + 'replace t["Gnat"].shots = 5\nremove "Mole" from t\n'
    assert [list(row) for row in one_formula("1", text).tables["t"].rows] == [["Gnat†", "5"]]


def test_underscores_in_names_and_text_stay():
    text = table("name | code: text; __Gnat__ | a; _Mole_ | 3; Newt | __x__; Toad | **a _b_**")
    rows = [list(row) for row in one_formula("1", text).tables["t"].rows]
    assert rows == [["__Gnat__", "a"], ["_Mole_", "3"], ["Newt", "__x__"], ["Toad", "a _b_"]]


def test_underscores_mark_a_header_and_a_section():
    text = table("__Gun__ | __Shots__; _Sidearms_ | ; Gnat | 6")
    assert [list(row) for row in one_formula("1", text).tables["t"].rows] == [["Gnat", "6"]]


def test_a_list_can_hold_names_with_commas():
    text = table("Foe | Armor; Thug, armed | 1; Thug, drunk | 20; Rat | 300", "input foes: list of t")
    assert value(text, "sum(foes.armor)", foes="Thug, armed, Rat, thug,drunk") == 321


def test_a_first_column_of_yes_and_no_is_not_the_names():
    assert (
        value(table("Auto | Gun | Shots; no | Gnat | 6; no | Mole | 2; yes | Newt | 30"), "gun.shots", gun="Newt") == 30
    )


@pytest.mark.parametrize(
    ("rows", "formula", "hint"),
    [
        ("Gun | Range (yd); Gnat | 3", "range < gun.range_yd", "write gun.range_yd * 1 yd"),
        ("Gun | Range (yd): number; Gnat | 3", "range < gun.range", "write gun.range * 1 yd"),
        ("Gun | Range (hexes); Gnat | 3", "range < gun.range", "`unit hexes = 2 m`"),
        ("Gun | Rate; Gnat | S/3/-", "gun.rate + 1", "correct the cells of Rate"),
        ("Range | Mod; 0-2 | 0; 3+ | -2", "t[range].mod", "like `Range (m)`"),
        ("Range | Mod; near | 0; 3+ m | -2", "t[range].mod", '"near" is not one'),
        ("Gun | Rate; Gnat | 1", "roll(d100) in 96-100", "write 96 to 100"),
        ("Gun | Rate; Gnat | 1", "sum(rolls(3, d6) > 4)", "`count`"),
        ("Gun | Rate; Gnat | 1", "reroll(rolls(3, d6), rolls(3, d6) < 5)", "like 1 to 4"),
    ],
)
def test_a_hint_says_what_to_write(rows, formula, hint):
    (mistake,) = mistakes(table(rows, "input gun: t\ninput range: distance in m"), formula)
    assert hint in mistake.hint


def test_a_dash_that_means_nought_is_told_how_to_say_so():
    with pytest.raises(ruledsl.RuleError, match="end its heading with `= 0`"):
        value(table("Gun | Aim; Gnat | —; Mole | +1"), "gun.aim", gun="Gnat")
    assert value(table("Gun | Aim = 0; Gnat | —; Mole | +1"), "gun.aim", gun="Gnat") == 0


@pytest.mark.parametrize(
    ("lines", "warned"),
    [
        ("show x = count(roll(4d6) >= 5)", True),
        ("pool = roll(dice(3, d6))\nshow x = count(pool >= 5)", True),
        ("show x = count(roll(d6) >= 5)", False),
        ("show x = count(rolls(4, d6) >= 5)", False),
        ("show x = count(roll(2d6) >= 7, roll(2d6) >= 9)", False),
        ("show x = roll(d100) in 96 to 00", True),
        ("show jammed = roll(d100) > 95", True),
        ("show jammed\nnext jammed = roll(d100) > 95", False),
    ],
)
def test_likely_slips_get_a_warning(lines, warned):
    found = ruledsl.check_text(f"state jammed: yes/no = no\naction attack\n{lines}\nend\n")
    assert [each.code for each in found if each.code != "unused-name"] == ["likely-slip"] * warned
