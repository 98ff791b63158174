"""Writes a document as Markdown, HTML or BBCode. Whatever a ruleset says stays text in each."""

import re
from collections.abc import Callable, Iterator
from html import escape
from importlib.resources import files
from typing import assert_never

from ruledsl.diagnostics import printable
from ruledsl.publish.handout.document import MARK, Block, Items, PrintedLine, PrintedTable, Section


def _spelled(line: PrintedLine, plain: Callable[[str], str], bold: str) -> str:
    """`bold` has a blank for the lead."""
    return (bold.format(plain(line.lead)) if line.lead else "") + plain(line.text) + (f" {MARK}" if line.marked else "")


def _title(section: Section) -> PrintedLine:
    return PrintedLine(section.title, marked=section.marked)


# ---- Markdown ----

_MARKUP = re.compile(r"[\\`*_\[\]|~#$]")
_STARTS_A_LIST = re.compile(r"^([0-9]*)([-+.)])(?= |-|$)")
_ADDRESS = re.compile(r"""((?:https?://|\bwww\.)(?:[^\s<>|\\()`"]|\([^\s<>|\\()`"]*\))+(?<![.,:;!?*_~'”’\]]))""")


def _markdown_text(text: str) -> str:
    """GitHub makes a link of a bare web address and keeps any backslash in it, so an address is written as a link."""
    pieces = _ADDRESS.split(printable(text))
    pieces[::2] = map(_escaped, pieces[::2])
    pieces[1::2] = (f"<{url}>" if url[0] == "h" else f"[{_escaped(url)}](<http://{url}>)" for url in pieces[1::2])
    return re.sub(r"!(?=\[www\.)", r"\\!", "".join(pieces))


def _escaped(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", text)
    return re.sub(r"&(?=\\?#?\w+;)", "&amp;", text).replace("<", "&lt;").replace(">", "&gt;")


def _markdown_line(line: PrintedLine) -> str:
    return _spelled(line, _markdown_text, "**{}**").strip()


def _markdown(block: Block, depth: int = 1) -> str:
    match block:
        case Section():
            top = f"{'#' * depth} {_markdown_line(_title(block))}"
            return "\n\n".join([top, *(_markdown(each, depth + 1) for each in block.blocks)])
        case PrintedLine():
            text = _STARTS_A_LIST.sub(r"\1\\\2", _markdown_line(block))
            return f"{text}\n{_markdown(block.under)}" if block.under else text
        case Items():
            marks = (f"{number}. " if block.numbered else "- " for number in range(1, len(block.lines) + 1))
            items = zip(marks, map(_markdown, block.lines), strict=True)
            return "\n".join(mark + text.replace("\n", "\n" + " " * len(mark)) for mark, text in items)
        case PrintedTable():
            rows = [[*map(_markdown_text, block.header)], ["---"] * len(block.header)]
            for number, row in enumerate(block.rows):
                if heading := block.headings.get(number):
                    rows.append([f"***{_markdown_text(heading)}***", *[""] * len(row[1:])])
                rows.append([f"**{_markdown_line(cell)}**" if cell.marked else _markdown_line(cell) for cell in row])
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case _:
            assert_never(block)


# ---- HTML ----

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
@page {{ margin: 10mm; }}
body {{ max-width: 62rem; margin: 1rem auto; padding: 0 0.8rem; color: #111; background: #fff; }}
@media print {{ body {{ max-width: none; margin: 0; padding: 0; }} }}
{style}</style>
{body}
</html>
"""


def style() -> str:
    return files(__package__).joinpath("style.css").read_text("utf-8")


def html_body(document: Section) -> str:
    return _html(document._replace(style="handout"))


def _html_text(text: str) -> str:
    return escape(printable(text))


def _element(tag: str, line: PrintedLine, attributes: str = "") -> str:
    text = _spelled(line, _html_text, "<b>{}</b>")
    under = _html(line.under) if line.under else ""
    return f"<{tag}{attributes}>{f'<mark>{text}</mark>' if line.marked else text}{under}</{tag}>"


def _html(block: Block, depth: int = 1) -> str:
    match block:
        case Section():
            inside = "\n".join(_html(each, depth + 1) for each in block.blocks)
            kind = block.style or ("wide" if block.is_wide else "")
            start = f'<section class="{kind}">' if kind else "<section>"
            return f"{start}\n{_element(f'h{depth}', _title(block))}\n{inside}\n</section>"
        case PrintedLine():
            return _element("p", block._replace(under=None)) + (_html(block.under) if block.under else "")
        case Items():
            tag = "ol" if block.numbered else "ul"
            return "\n".join([f"<{tag}>", *(_element("li", line) for line in block.lines), f"</{tag}>"])
        case PrintedTable():
            header = "".join(_element("th", PrintedLine(text)) for text in block.header)
            return "\n".join([f"<table><thead><tr>{header}</tr></thead>", *_html_rows(block), "</table>"])
        case _:
            assert_never(block)


def _html_rows(table: PrintedTable) -> Iterator[str]:
    """Each cell has its column's name, for a screen that is too narrow for the header."""
    labels = [f' data-label="{_html_text(text)}"' for text in table.header]
    for number, row in enumerate(table.rows):
        if heading := table.headings.get(number):
            yield "<tr>" + _element("th", PrintedLine(heading), f' colspan="{len(row)}"') + "</tr>"
        yield f"<tr>{''.join(_element('td', cell, label) for cell, label in zip(row, labels, strict=True))}</tr>"


# ---- BBCode ----


def _bbcode_line(line: PrintedLine) -> str:
    """BBCode has no escape that every forum knows. A space of no width after a bracket keeps it from being a tag."""
    return _spelled(line, lambda text: printable(text).replace("[", "[\u200b"), "[b]{}[/b]")


def _bbcode(block: Block, depth: int = 1) -> str:
    match block:
        case Section():
            top = f"[b]{_bbcode_line(_title(block))}[/b]"
            top = f"[u]{top}[/u]" if depth < 3 else top
            return "\n\n".join([top, *(_bbcode(each, depth + 1) for each in block.blocks)])
        case PrintedLine():
            return _bbcode_line(block) + (f"\n{_bbcode(block.under)}" if block.under else "")
        case Items():
            items = (f"[*]{_bbcode(line)}" for line in block.lines)
            return "\n".join(["[list=1]" if block.numbered else "[list]", *items, "[/list]"])
        case PrintedTable():
            rows = [[PrintedLine("", text) for text in block.header]]
            for number, row in enumerate(block.rows):
                if heading := block.headings.get(number):
                    rows.append([PrintedLine("", heading), *[PrintedLine("")] * len(row[1:])])
                rows.append([*row])
            cells = ("".join(f"[td]{_bbcode_line(cell)}[/td]" for cell in row) for row in rows)
            return "\n".join(["[table]", *(f"[tr]{row}[/tr]" for row in cells), "[/table]"])
        case _:
            assert_never(block)


FORMATS: dict[str, Callable[[Section], str]] = {
    "markdown": lambda document: _markdown(document) + "\n",
    "html": lambda document: _PAGE.format(title=_html_text(document.title), style=style(), body=html_body(document)),
    "bbcode": lambda document: _bbcode(document) + "\n",
}
