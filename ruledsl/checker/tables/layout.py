"""What a book puts in a table besides its header and rows: a title, sections, footnotes, columns before the names."""

import re
from collections.abc import Iterator

from ruledsl.checker.tables.drafts import Header
from ruledsl.diagnostics import RuleError
from ruledsl.patterns import regex
from ruledsl.syntax import nodes as n
from ruledsl.syntax.marks import is_emphasised
from ruledsl.values.printed import MARKS
from ruledsl.values.text import fold

_WORD = regex(r"[^\W\d_]{2}")
_FOOTNOTE = regex(rf"[{MARKS}]++(?::? \w|\w+ \w+ \w)")
_FIGURES = regex(r"[^a-z]*|n/a|[-+]?[0-9.]+e[-+]?[0-9]+", re.IGNORECASE)


def _stands_alone(row: n.Row) -> bool:
    return row.cells.count("") == len(row.cells) - 1


def is_title(rows: list[n.Row]) -> bool:
    """Whether the first row is a title over the header."""
    return len(rows) > 2 and _stands_alone(rows[0]) and all(rows[1].cells[1:]) and _is_wordy(rows[1])


def _is_wordy(row: n.Row) -> bool:
    return len(row.cells) > 1 and not has_numbers(row)


def has_numbers(row: n.Row) -> bool:
    return any(cell.lstrip("+-.")[:1].isdigit() for cell in row.cells)


def require_columns(header: n.Row, rows: list[n.Row]) -> None:
    """Text from a PDF has only single spaces, so there is no telling where a cell ends."""
    is_one_line = len(header.cells) == 1 and "|" not in header.span.text and ":" not in header.cells[0]
    if is_one_line and header.cells[0].count(" ") > 1 and any(re.search(" [0-9]", row.cells[0]) for row in rows):
        hint = "put `|` or a tab between the cells of each row"
        raise RuleError("bad-table", "nothing shows where this table's columns end", header.span, hint)


def key_place(header: n.Row, rows: list[n.Row]) -> int:
    """The first column, unless it only sorts the rows into kinds, such as a tech level. Then it is the names."""
    full = [row.cells for row in rows if len(row.cells) == len(header.cells) and not _stands_alone(row)]
    first = {cells[0] for cells in full}
    are_figures = all(re.fullmatch(r"[0-9]{1,2}\W?|\W?|(?i:yes|no|[0-9]*d[-+0-9]+)", cell) for cell in first)
    if len(first) == len(full) or not (are_figures or 3 * len(first) <= 2 * len(full) > 6):
        return 0
    columns = enumerate(zip(*full, strict=True))
    wordy = {place: len(set(cells)) for place, cells in columns if 2 * sum(map(_is_name, cells)) > len(cells)}
    # A name or two may be there twice by mistake, and that is the mistake to report.
    return next((place for place, names in wordy.items() if 4 * names > 3 * len(full)), 0)


def _is_name(cell: str) -> bool:
    return bool(_WORD.search(cell)) and not cell[0].isdigit()


def in_sections(rows: list[n.Row], header: Header) -> Iterator[tuple[n.Row, str]]:
    """The rows that are not headings, each with the heading that it stands under."""
    rows = [row for row in rows if not (header.names[1:] and _is_footnote(row))]
    alone = {place for place, row in enumerate(rows) if _stands_alone(row)} if header.names[1:] else set()
    are_headings = _are_unmarked_headings(rows, alone, header)
    section, is_stacked = "", False
    for place, row in enumerate(rows):
        if place in alone:
            words = next(filter(None, row.cells))
            is_heading = are_headings or is_emphasised(row, row.cells.index(words))
            # A row with one cell may also be a row whose separators are missing, so it must not look like one.
            is_heading |= len(row.cells) == 1 < len(header.names) - 1 and place + 1 < len(rows) and _is_caption(words)
        else:
            words = row.cells[0]
            is_heading = _repeats(row, header)
        if is_heading:
            section, is_stacked = f"{section}: {words}" if is_stacked else words, True
        else:
            is_stacked = False
            yield row, section


def _is_footnote(row: n.Row) -> bool:
    """A mark and some words, such as `* Slow to load`, alone on their line."""
    return bool(_FOOTNOTE.match(row.cells[0])) and _stands_alone(row)


def _is_caption(words: str) -> bool:
    return not re.search(r"[0-9;]", re.sub(r"\(.*\)", "", words[:200]))


def _repeats(row: n.Row, header: Header) -> bool:
    """`| Rifles | Cost | Damage |` under `| Pistols | Cost | Damage |` heads a section."""
    first = header.line.cells if header.line else ()
    return len(first) > 2 and row.cells[1:] == first[1:] and fold(row.cells[0]) != fold(first[0]) and _is_wordy(row)


def _are_unmarked_headings(rows: list[n.Row], alone: set[int], header: Header) -> bool:
    """A name with empty cells is usually a row, like `none` among armors.

    It is a heading in a table that is plainly a book's, with words in columns that have no type, if such names cut the
    whole table into groups.
    """
    if 0 not in alone or len(alone) < 2 or len(rows) - 1 in alone or len(header.names) < 3 or not header.line:
        return False
    if any(place + 1 in alone for place in alone) or any(re.search("[:=]", cell) for cell in header.line.cells):
        return False
    return not all(_FIGURES.fullmatch(cell) for row in rows for cell in row.cells[1:])
