"""Markdown's marks and links in a table's cells. They are layout, so a cell reads as its words."""

import re
from functools import cache
from typing import TYPE_CHECKING

from ruledsl.patterns import regex
from ruledsl.syntax import nodes as n
from ruledsl.values.text import plain

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Only a cell with one of these goes to the parser, which is slow. So `5*`, `2*3*4` and `max_range` stay as typed.
_MARKED = regex(r"(?<![\w*])[*_]{1,3}[^\s*_][^*_]*+[*_]|\]\(|\[[\[^]|\^\w\^|`|\\[^\w\s]|</?[a-z]|&#?\w+;|^#+ ", re.I)
_SIGNS = regex(r"[*_`\\<&#^\[]")
_UNDERSCORED_FIGURE = regex(r"_+[-+$]?d?[0-9]", re.I)
_EMPHASISED = regex(r"[*_]|#+ ")
# Any other HTML stays text.
_LAYOUT_TAG = regex(r"</?(br|span|small|sub|sup)\b[^>]*>", re.I)
_WIKI_LINK = regex(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_FOOTNOTE = regex(r"\[\^(\w+)\]|\^(\w)\^")
_RAISED = str.maketrans("0123456789abcdef", "⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᶠ")
_LONGEST = 2000  # The parser's time grows faster than a cell's length.


def has_marks(row: n.Row) -> bool:
    return bool(_SIGNS.search(row.span.text)) and any(map(_is_marked, row.cells))


def _is_marked(cell: str) -> bool:
    return len(cell) < _LONGEST and bool(_MARKED.search(cell))


def without_marks(row: n.Row) -> n.Row:
    if not has_marks(row):
        return row
    is_heading = all(cell[0] == cell[-1] == "_" for cell in row.cells if cell)
    cells = tuple(_words(cell, is_heading) if _is_marked(cell) else cell for cell in row.cells)
    return row if cells == row.cells else n.Row(row.span, cells, row.starts, typed=row.cells)


def is_emphasised(row: n.Row, place: int) -> bool:
    return bool(row.typed and row.typed[place] != row.cells[place] and _EMPHASISED.match(row.typed[place]))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # Slow to import, and most tables have no marks.

    return MarkdownIt("commonmark")


def _words(cell: str, is_heading: bool) -> str:
    """Underscores can be part of a name, so they are marks only round a figure or in a row that heads others."""
    keeps_underscores = not (is_heading or _UNDERSCORED_FIGURE.match(cell))
    cell = _FOOTNOTE.sub(r"<sup>\1\2</sup>", _WIKI_LINK.sub(r"\1", re.sub("^##+ ", "", cell)))
    parts = []
    is_raised = False
    for token in _parser().parseInline(cell)[0].children or ():
        if token.type == "html_inline" and (tag := _LAYOUT_TAG.fullmatch(token.content)):
            is_raised = tag[0][1] != "/" if tag[1].lower() == "sup" else is_raised
            parts.append(" " if tag[1].lower() == "br" else "")
        elif token.type.startswith(("em_", "strong_")):
            parts.append(token.markup if keeps_underscores and "_" in token.markup else "")
        elif is_raised and token.content:  # A footnote's number must not join the figure before it.
            raised = token.content.translate(_RAISED)
            parts.append(f"({token.content})" if re.search("[A-Za-z]", raised) else raised)
        else:
            parts.append(token.content)
    return " ".join(plain("".join(parts)).split())
