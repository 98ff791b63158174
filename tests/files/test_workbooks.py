"""Tables from workbooks, which other libraries write for these tests."""

import subprocess
import sys
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

import ruledsl

ROWS = [
    ["Guns of the Marsh"],
    [],
    ["Name", "Damage", "Weight", "Jam", "Loud"],
    ["Gnat", "1d8 fire", 0.1 + 0.2, 0.07, True],
]
READ = (("Gnat", "1d8 fire", "0.3", "7%", "yes"),)


def excel(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if rows is ROWS:
            sheet["D4"].number_format = "0%"
    book.save(path)


def open_document(path, repeats=1, **sheets):
    book = OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(table := Table(name=name))
        for row in rows:
            table.addElement(line := TableRow(numberrowsrepeated=repeats))
            for value in row:
                if isinstance(value, str):
                    line.addElement(cell := TableCell(valuetype="string"))
                    cell.addElement(P(text=value))
                elif value is True:
                    line.addElement(TableCell(valuetype="boolean", booleanvalue="true"))
                else:
                    line.addElement(TableCell(valuetype="percentage" if value == 0.07 else "float", value=value))
            line.addElement(TableCell(numbercolumnsrepeated=16000))
        table.addElement(rest := TableRow(numberrowsrepeated=1_000_000))  # As LibreOffice ends a sheet.
        rest.addElement(TableCell(numbercolumnsrepeated=16384))
    book.save(path)


@pytest.fixture(params=[("guns.xlsx", excel), ("guns.ods", open_document)], ids=["xlsx", "ods"])
def saved(request, tmp_path):
    name, write = request.param

    def save(**sheets):
        write(tmp_path / name, **sheets)
        return tmp_path / name

    return save


def load(path, more=""):
    return ruledsl.loads(f'table t\nfrom "{path.name}" {more}\nend', path=path.with_name("a.rules"))


def mistake(path, more=""):
    with pytest.raises(ruledsl.RulesetError) as caught:
        load(path, more)
    (only,) = caught.value.diagnostics
    return only


def test_the_only_sheet_with_a_table_is_read(saved):
    ruleset = load(saved(Empty=[], Notes=[["About"], ["Made up"]], Guns=ROWS))
    assert ruleset.tables["t"].rows == READ
    assert ruleset.model.tables["t"].rows[0].cells[3] == 7


def test_one_of_several_sheets_must_be_named(saved):
    path = saved(Armor=[["Name", "Stops"], ["Vest", 2]], Guns=ROWS)
    assert load(path, 'sheet "guns"').tables["t"].rows == READ
    assert f'`from "{path.name}" sheet "Armor"`' in mistake(path).hint
    assert mistake(path, 'sheet "Gnus"').hint == 'did you mean "Guns"?'


def test_a_message_gives_the_row_of_the_sheet(saved):
    found = mistake(saved(Guns=[[], ["Name", "Shots"], ["Gnat", 6], ["Heron", "1O"]]))
    assert (found.line, found.span.text) == (4, "1O")


@pytest.mark.parametrize(
    ("cell", "words"), [(date(2024, 4, 10), "spreadsheet may have"), ("=1+1", "without its result"), ("#REF!", "#REF!")]
)
def test_cells_that_a_spreadsheet_spoiled(tmp_path, cell, words):
    excel(tmp_path / "a.xlsx", Guns=[["Name", "Shots"], ["Gnat", 6], ["Heron", cell]])
    assert words in str(mistake(tmp_path / "a.xlsx"))


@pytest.mark.parametrize("cut", [0, 30, 2000])
def test_a_broken_workbook(saved, cut):
    path = saved(Guns=ROWS)
    path.write_bytes(path.read_bytes()[: min(cut, path.stat().st_size // 2)])
    assert mistake(path).code == "unreadable-file"


def test_a_small_file_cannot_stand_for_a_huge_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "far"
    book.save(tmp_path / "far.xlsx")
    open_document(tmp_path / "repeated.ods", repeats=10_000_000, Guns=ROWS)
    excel(tmp_path / "wordy.xlsx", Guns=[["a" * 30_000] * 10] * 10)
    excel(tmp_path / "packed.xlsx", Guns=ROWS)
    with ZipFile(tmp_path / "packed.xlsx", "a", ZIP_DEFLATED) as archive:
        archive.writestr("more.xml", " " * 9_000_000)
    assert [mistake(path).code for path in tmp_path.iterdir()] == ["limit"] * 4


def test_a_workbook_outside_the_folder_is_refused(tmp_path):
    excel(tmp_path / "a.xlsx", Guns=ROWS)
    (found,) = ruledsl.check_text('table t\nfrom "../a.xlsx"\nend', path=tmp_path / "inner" / "a.rules")
    assert found.code == "outside-folder"


def test_an_ordinary_ruleset_imports_neither_library():
    code = "import ruledsl, sys; ruledsl.load('cypher'); assert not {'python_calamine', 'markdown_it'} & {*sys.modules}"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
