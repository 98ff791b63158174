"""Tables as people type them, and as spreadsheets save them."""

from fractions import Fraction

import pytest
from helpers import one_formula, rules

import ruledsl

TYPES = "| name | damage: dice | weight | magazine: list of whole | notes: text |"
COLUMNS = ("name", "damage", "weight", "magazine", "notes")
ROWS = (("Mauser Général", "2d6+1", "1.25", "10, 20", 'Says "bang"; loudly'), ("UZI", "d8", "-3", "32", ""))
HEADER = "name,damage,weight,magazine,notes\n"
BODY = 'Mauser Général,2d6+1,1.25,"10, 20","Says ""bang""; loudly"\nUZI,d8,-3,32,\n'
SEMICOLONS = (
    'name;damage;weight;magazine;notes\nMauser Général;2d6+1;1,25;10, 20;"Says ""bang""; loudly"\nUZI;d8;-3;32;\n'
)
TABS = HEADER.replace(",", "\t") + 'Mauser Général\t2d6+1\t1.25\t10,20\tSays "bang"; loudly\nUZI\td8\t-3\t32\t\n'
TYPED_HEADER = "name,damage: dice,weight,magazine: list of whole,notes: text\n"


@pytest.fixture
def sheet(tmp_path):
    def load(content, types=TYPES, more=""):
        (tmp_path / "guns.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return ruledsl.loads(f'table guns\n{types}\nfrom "guns.csv"\nend\n{more}', path=tmp_path / "mine.rules")

    return load


def mistake(load, *arguments):
    with pytest.raises(ruledsl.RulesetError) as caught:
        load(*arguments)
    (only,) = caught.value.diagnostics
    return only


def each_line(text, before="", after=""):
    return "".join(f"{before}{line}{after}\n" for line in text.splitlines())


SAME = {
    "commas": HEADER + BODY,
    "semicolons and decimal commas": SEMICOLONS,
    "tabs": TABS,
    "BOM and CRLF": (HEADER + BODY).replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": TABS.encode("utf-16"),
    "Windows-1252": SEMICOLONS.encode("cp1252"),
    "Macintosh CSV": (HEADER + BODY).replace("\n", "\r").encode("mac-roman"),
    "no last newline": (HEADER + BODY).rstrip(),
    "sep line": "sep=;\n" + SEMICOLONS,
    "title": "Guns of the war\n\n" + HEADER + BODY,
    "padded title with a date": "Name:,Guns,,,\nExported,2024-01-31,,,\n,,,,\n" + HEADER + BODY,
    "title with a comma over semicolons": "Guns, old and new\n" + SEMICOLONS,
    "empty rows": HEADER + ",,,,\n\n" + BODY + "\u00a0,,,,\n\n",
    "empty columns round it": each_line(HEADER + BODY, ",", ",,"),
    "a separator after each row but the header": HEADER + each_line(BODY, "", ","),
    "header case and spaces": " Name , DAMAGE,Weight ,Magazine,Notes\n" + BODY,
    "spaces round cells": HEADER
    + 'Mauser  Général , 2d6+1 , 1.25 , "10, 20" , "Says ""bang""; loudly" \nUZI,d8,−3,32,n/a\n',
    "exponents, curly quotes, a break in a cell": HEADER
    + '"Mauser\nGénéral",2d6+1,1.25E+00,"10, 20",Says “bang”; loudly\nUZI,d8,-3.00,32,—\n',
    "another order, and a column that is not wanted": "price,notes,name,damage,weight,magazine\n"
    + '$5,"Says ""bang""; loudly",Mauser Général,2d6+1,1.250,"10, 20"\n$9,,UZI,d8,-3,32\n',
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_forms_of_a_spreadsheet_that_read_the_same(sheet, content):
    assert sheet(content).tables["guns"][2:] == (COLUMNS, ROWS)


@pytest.mark.parametrize("title", ["", "Guns\n", "Guns,,,,\n", "Guns, old and new\n", "Saved,2024-01-31,,,\n\n"])
def test_a_spreadsheet_can_declare_its_own_types(sheet, title):
    assert sheet(title + TYPED_HEADER + BODY, "").tables["guns"][2:] == (COLUMNS, ROWS)


def test_a_quoted_type_in_a_spreadsheet(sheet):
    loaded = sheet('name,"kind: one of ""a"", ""b"" = b"\nUZI,A\nColt,\n', "")
    assert loaded.tables["guns"].rows == (("UZI", "a"), ("Colt", "b"))


def test_names_in_a_file_with_decimal_commas(sheet):
    loaded = sheet("name;like\n7,62;5,56mm\n5,56mm, .223;7,62\n", "| name | like: guns |")
    assert loaded.tables["guns"].rows == (("7.62", "5,56mm"), ("5,56mm, .223", "7.62"))


def test_add_to_takes_a_spreadsheet_with_some_of_the_columns(sheet, tmp_path):
    (tmp_path / "more.tsv").write_text("Weight\tName\n2\tSten\n")
    more = 'add to guns\nfrom "more.tsv"\nend\nremove "uzi" from guns\nreplace guns["Sten"].damage = 3d4'
    assert sheet(HEADER + BODY, TYPES, more).tables["guns"].rows == (ROWS[0], ("Sten", "3d4", "2", "", ""))


@pytest.mark.parametrize(
    ("content", "code", "line", "words"),
    [
        (HEADER + "UZI,d8,3\n", "ragged-row", 2, "3 cells"),
        (HEADER + "Colt,d6,1,6,\nUZI,d8,3,20,30,\n", "ragged-row", 3, "put quotes round"),
        (HEADER + BODY + HEADER, "duplicate", 4, "header is there twice"),
        ("name,damage,Damage\n", "duplicate", 1, "column Damage"),
        (HEADER + BODY + "UZI,d6,1,1,\n", "duplicate", 4, '"UZI" is there twice'),
        (HEADER + 'UZI,d8,3,"20, 30,\nColt,d6,1,6,\n', "unclosed-quote", 2, "close the quote"),
        (HEADER + 'UZI,d8,"1,000",32,\n', "ambiguous-number", 2, "1000 or 1.000"),
        (HEADER + 'UZI,d8,3,"1,500",\n', "ambiguous-number", 2, "1500 for one number, or 1, 500 for two"),
        (SEMICOLONS + "Gun;d8;1.400;1;\n", "ambiguous-number", 4, "1400 or 1,4"),
        (SEMICOLONS + "Gun;d8;1,000;1;\n", "ambiguous-number", 4, "1000 or 1,"),
        (HEADER + "30-Jun,d8,3,32,\n", "bad-value", 2, "spreadsheet"),
        (HEADER + "0.38,d8,3,32,\n", "bad-value", 2, "spreadsheet"),
        (HEADER + "UZI,d8,2-Jan,32,\n", "bad-value", 2, "spreadsheet"),
        (HEADER + ",d8,3,32,\n", "bad-table", 2, "no name"),
        (HEADER.replace("weight", "wieght") + BODY, "unknown-column", 1, 'did you mean "weight"'),
        (HEADER.replace("weight", "") + BODY, "bad-table", 1, "needs a name"),
        (HEADER + BODY + "Total,,-1.75,,\n", "bad-table", 4, "adds up"),
        (BODY, "bad-table", 3, "no header row"),
        ("", "bad-table", 3, "is empty"),
        (b"PK\x03\x04...", "not-text", 3, "workbook"),
    ],
)
def test_forms_of_a_spreadsheet_that_get_a_message(sheet, content, code, line, words):
    found = mistake(sheet, content)
    assert (found.code, found.line) == (code, line)
    assert words in str(found)


def test_total_can_be_a_real_row(sheet):
    assert sheet("cover,penalty\nHalf,-2\nMost,-4\nTotal,-6\n", "").tables["guns"].rows[-1] == ("Total", "-6")


def test_a_row_of_data_is_never_taken_for_the_header(sheet):
    assert "needs a name" in mistake(sheet, "name,,b\nUZI,1,2\nColt,3,4\n", "").message


def cell(kind, text):
    return one_formula('t["a"].v', f"table t\n| name | v: {kind} |\n| a | {text} |\nend").attack()["x"]


@pytest.mark.parametrize(
    ("kind", "text", "value"),
    [
        *[("number", text, 3) for text in ("+3", "3.0", " 3 ", "+ 3", "3\u200b", "0.3e1")],
        *[("number", text, -3) for text in ("-3", "−3", "–3", "—3")],
        *[("number", text, Fraction(3, 2)) for text in ("1½", "1 ½", "1 1/2", "3/2", "1.5")],
        ("number", "½", Fraction(1, 2)),
        ("number", "⅓", Fraction(1, 3)),
        ("number", "1\u202f500", 1500),
        ("list of whole", "20, 30", (20, 30)),
        ("list of whole", "20,100", (20, 100)),
        ("list of distance", "[]", ()),
        *[("distance", text, (50, "ft")) for text in ("50'", "50’", "50 Feet", "50ft.")],
        *[("distance in ft", text, (50, "ft")) for text in ('600"', "600”", "600 in", "50")],
        *[("dice", text, "2d6-1") for text in ("2D6-1", "2d6 − 1", "2 d6 - 1")],
        *[("yes/no", text, True) for text in ("Yes", "TRUE", "x", "✓")],
        ("text", "#4 buck", "#4 buck"),
    ],
)
def test_cells(kind, text, value):
    assert cell(kind, text) == value


@pytest.mark.parametrize("text", ["", "-", "–", "—", "n/a", "N/A"])
def test_cells_that_are_not_given(text):
    with pytest.raises(ruledsl.NotGiven):
        cell("number", text)


@pytest.mark.parametrize(
    ("span", "inside", "outside"),
    [
        *[(text, [4, 10], [3, 11]) for text in ("4-10", "4–10", "4 — 10", "4 to 10", "4..10", "04-10")],
        *[(text, [21, 99], [20]) for text in ("21+", "21 +", "21 or more", "≥21", ">= 21")],
        *[(text, [-9, 0], [1]) for text in ("0 or less", "up to 0", "≤ 0")],
        ("−3–−1", [-3, -1], [-4, 0]),
        ("1, 3-4", [1, 3, 4], [2]),
    ],
)
def test_spans(span, inside, outside):
    ruleset = one_formula("given(t[n])", f"input n: whole\ntable t\n| roll: span |\n| {span} |\nend")
    assert [n for n in inside + outside if ruleset.attack(n=n)["x"]] == inside


@pytest.mark.parametrize("name", ["45-70-405", "30-06", ".38", "#4 buck", "7,62mm", "Mark 3", "三八式"])
def test_keys_stay_as_typed(name):
    assert rules(f"table t\n| name |\n| {name} |\nend").tables["t"].rows == ((name,),)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("| name | a b |\n| x | 1 | 2 |\n| y | 3 | 4 |", "this header has 2 cells, but each row under it has 3"),
        ("| name | a |\n| x | 1 |\n| name | a |\n| y | 2 |", "header is there twice"),
        ("| 1-2 | +3 |\n| 3-4 | +4 |\nend\nx = t[1].damage\nadd to t", "no header"),
        ("| a: span | b: sapn |\n| 1 | 1 |\n| 1 | 2 |", "sapn"),
        ("| name | a |\n| x | +1b0 |\n| y | |", 'error[bad-value]: "+1b0" is not a number'),
        ("| n: span |\n| 1,000+ |", "could mean two things"),
        ("| n: span |\n| 10-Apr |", "spreadsheet"),
        ("| n: span |\n| 96-10 |", "lower number first"),
        ("| n: span |\n| 0 or less |\n| -5 or less |", "both cover -5"),
        ("| n: span | m: span |\n| 1-2 | 1 |\n| 2-3 | 2 |", "both cover 2"),
        ("| name | up: t |\n| .40 | 0.4 |", "spreadsheet"),
        ("| name | d: distance in m |\nend\nadd to t\n| name | d: distance in ft |\n| a | 50 |", "already holds"),
        ("| name | d |\nend\nadd to t\n| name | d: text |", "already holds a number"),
        ('| name |\n| Uzi |\n| UZI |\nend\nremove "uzi" from t\nadd to t', "more than one row"),
        ('| a | b: key |\n| UZI | long |\nend\nremove "UZI", "lung" from t\nadd to t', 'did you mean "long"'),
    ],
)
def test_tables_that_get_a_message(lines, words):
    assert words in str(mistake(rules, f"table t\n{lines}\nend"))


def test_a_default_in_an_added_header_fills_only_the_added_rows():
    loaded = rules("""
        table t
          | name | a = 1 |
          | old  |       |
        end
        add to t
          | name | a = 2 | b: text = x |
          | new  |       |             |
        end
        add to t
          | name |
          | last |
        end
    """)
    assert loaded.tables["t"].rows == (("old", "1", "x"), ("new", "2", "x"), ("last", "1", "x"))


def test_changes_follow_a_row_that_is_renamed_or_added_again():
    loaded = rules("""
        table t
          | name | a |
          | x, y | 1 |
          | z    | 2 |
        end
        replace t["y"].name = "w"
        replace t["W"].a = 5
        remove "z" from t
        add to t
          | z | 3 |
        end
        replace t["z"].a = 4
    """)
    assert loaded.tables["t"].rows == (("w", "5"), ("z", "4"))


def test_a_missing_row_says_what_there_is():
    table = "input c: text\ntable t\n| gun | caliber: key | v |\n| Rifle | 7.62mm | 1 |\n| Pistol | 9mm | 2 |\nend"
    with pytest.raises(ruledsl.NotGiven) as caught:
        one_formula('t["Rifle", c].v', table).attack(c="7.62")
    assert caught.value.hint == 'did you mean "7.62mm"?'
    assert 'for "Rifle" it has 7.62mm' in caught.value.notes


@pytest.mark.parametrize("text", ["46 inches", "1 inch", "0.5 inch", "3 hexes", "0 hexes", "2 paces", "5 m", "5 ft"])
def test_a_unit_that_is_a_word_takes_its_plural(text):
    table = f"unit hex = 2 m\nunit pace = 1 m\ntable t\n| name | d: distance |\n| a | {text} |\nend"
    assert rules(table).tables["t"].rows == (("a", text),)


def test_a_header_may_repeat_its_column_s_unit(tmp_path):
    (tmp_path / "guns.csv").write_text("Name,Range (metres)\nSten,40\n")
    text = 'table guns\n| name | range: distance in m |\nfrom "guns.csv"\nend\n'
    (tmp_path / "mine.rules").write_text(text + 'action attack\nshow x = guns["Sten"].range / 1 m\nend')
    assert ruledsl.load(tmp_path / "mine.rules").attack()["x"] == 40
