"""A first look inside a workbook, for the two things that the library which reads it does not tell.

One is its true size. A workbook is a zip of XML files, in which a few bytes can stand for billions of cells, and the
library would make room for them all. The other is which numbers are shown as percentages.
"""

import re
import zlib
from collections.abc import Iterator
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.values.text import quoted

_PLACE = re.compile("([A-Za-z]{1,3})([0-9]+)")
_BUILT_IN_PERCENT_FORMATS = ("9", "10")
_MARGIN = 100  # Rows and columns that may stand empty, or hold a title, beyond what a table may have.


def unreadable(name: str) -> RuleError:
    hint = "open it, and save it again as .xlsx or .ods with no password"
    return RuleError("unreadable-file", f"{quoted(name)} cannot be read as a workbook", hint=hint)


def _named(element: Element, *names: str) -> Iterator[Element]:
    return (inner for inner in element.iter() if inner.tag.rpartition("}")[2] in names)


def _attributes(element: Element) -> dict[str, str]:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


class WorkbookSurvey:
    """`size` is in bytes, unpacked. `percentages` holds the row, column and number of each one, on any sheet."""

    def __init__(self, content: bytes, name: str, limits: Limits) -> None:
        self.limits = limits
        self._letters = 0
        self.percentages: set[tuple[int, int, object]] = set()
        self._area = 0
        try:
            with ZipFile(BytesIO(content)) as archive:
                self.size = sum(part.file_size for part in archive.infolist())
                limits.require("total_bytes", self.size)
                if not {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
                    raise unreadable(name)
                parts = [archive.read(part) for part in archive.infolist()]
            book = Element("parts")
            book.extend(fromstring(part) for part in parts if b"<" in part[:8])
            self._excel(book)
            self._open_document(book)
        except (BadZipFile, ParseError, zlib.error, EOFError, LookupError, RuntimeError, ValueError):
            raise unreadable(name) from None

    def _excel(self, book: Element) -> None:
        shared = [sum(map(len, text.itertext())) for text in _named(book, "si")]
        formats = {each.get("numFmtId"): each.get("formatCode", "") for each in _named(book, "numFmt")}
        percent = {key for key, code in formats.items() if "%" in re.sub(r'"[^"]*"|\\.', "", code)}
        styles = [style.get("numFmtId") for styles in _named(book, "cellXfs") for style in styles]
        in_percent = {str(at) for at, key in enumerate(styles) if key in percent or key in _BUILT_IN_PERCENT_FORMATS}
        for sheet in _named(book, "sheetData"):
            row, height, width = -1, 0, 0
            for line in sheet:
                row, column = int(line.get("r", row + 2)) - 1, -1
                for cell in line:
                    at, column = row, column + 1
                    if place := _PLACE.fullmatch(cell.get("r", "")):
                        letters = enumerate(reversed(place[1].upper()))
                        at, column = int(place[2]) - 1, sum((ord(each) - 64) * 26**n for n, each in letters) - 1
                    if not len(cell):
                        continue
                    value = "".join(each.text or "" for each in _named(cell, "v"))
                    if not value and cell.get("t", "n") == "n" and any(True for _ in _named(cell, "f")):
                        message = f"the formula in cell {cell.get('r')} was saved without its result"
                        raise RuleError("bad-table", message, hint="open the workbook in a spreadsheet, and save it")
                    height, width = max(height, at + 1), max(width, column + 1)
                    self._count(shared[int(value)] if value and cell.get("t") == "s" else len("".join(cell.itertext())))
                    if value and cell.get("s") in in_percent and cell.get("t", "n") == "n":
                        self.percentages.add((at, column, float(value)))
            self._require_room(height, width)

    def _open_document(self, book: Element) -> None:
        for sheet in _named(book, "table"):
            row = height = width = 0
            for line in _named(sheet, "table-row"):
                rows, column = int(_attributes(line).get("number-rows-repeated", 1)), 0
                for cell in line:
                    about = _attributes(cell)
                    columns = int(about.get("number-columns-repeated", 1))
                    if "value-type" in about or "formula" in about or len(cell):
                        height, width = row + rows, max(width, column + columns)
                        self.limits.require("table_rows", height - _MARGIN)
                        self.limits.require("table_columns", width - _MARGIN)
                        spaces = sum(int(_attributes(each).get("c", 1)) for each in _named(cell, "s"))
                        written = len("".join(cell.itertext())) + len(about.get("string-value", ""))
                        self._count(rows * columns * (1 + spaces + written))
                    if about.get("value-type") == "percentage":
                        value = float(about["value"])
                        self.percentages.update(
                            (row + down, column + across, value) for down in range(rows) for across in range(columns)
                        )
                    column += columns
                row += rows
            self._require_room(height, width)

    def _count(self, letters: int) -> None:
        self._letters += letters
        self.limits.require("file_bytes", self._letters)

    def _require_room(self, height: int, width: int) -> None:
        """Every cell up to the last filled one takes room, as its separator would in a CSV file."""
        self._area += height * width
        self.limits.require("table_rows", height - _MARGIN)
        self.limits.require("table_columns", width - _MARGIN)
        self.limits.require("file_bytes", self._area)
