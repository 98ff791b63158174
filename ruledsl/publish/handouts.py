"""The rules for players, as Markdown or as one HTML page that prints well. The page is made from the Markdown."""

import re
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from itertools import groupby

from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import RuleError, printable
from ruledsl.publish.changes import Changes, compared, dropped, without_house_rules
from ruledsl.publish.sections import Section, sections

_MARK = "★"
_MARKUP = re.compile(r"[\\`*_\[\]|~#$]")
_STARTS_A_LIST = re.compile(r"^([0-9]*)([-+.)])(?= |-|$)")
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
{body}</html>
"""


def handout(rules: Ruleset, format: str = "markdown") -> str:
    """The text of a Markdown file or, with "html", of a web page that needs no other file."""
    if format not in ("markdown", "html"):
        raise RuleError("bad-value", "a handout can be markdown or html")
    markdown = "\n\n".join(_blocks(rules)) + "\n"
    if format == "markdown":
        return markdown
    from markdown_it import MarkdownIt

    body = MarkdownIt("commonmark", {"html": False}).enable("table").render(markdown)
    style = files(__package__).joinpath("handout.css").read_text("utf-8")
    return _PAGE.format(title=escape(printable(rules.title)), style=style, body=body)


def _inline(text: str) -> str:
    """Text that no Markdown reader takes for markup."""
    text = _MARKUP.sub(r"\\\g<0>", printable(text).strip())
    return re.sub(r"&(?=\\?#?\w+;)", "&amp;", text).replace("<", "&lt;").replace(">", "&gt;")


def _line(text: str) -> str:
    return _STARTS_A_LIST.sub(r"\1\\\2", _inline(text))


def _blocks(rules: Ruleset) -> Iterator[str]:
    base = without_house_rules(rules)
    ours = sections(rules)
    theirs = ours if base is rules else sections(base)
    old = {section[:2]: section for section in theirs}
    changes = [compared(section, section if base is rules else old.get(section[:2])) for section in ours]
    yield f"# {_inline(rules.title)}"
    if summary := [*(line for each in changes for line in each.summary), *dropped(ours, theirs)]:
        yield "## House rules"
        yield f"These changes to {_inline(base.title)} are already worked into what follows, and marked {_MARK}."
        yield "\n".join(f"- {_line(line)}" for line in summary)
    for chapter, group in groupby(zip(ours, changes, strict=True), lambda pair: pair[0].chapter):
        yield f"## {chapter}"
        for section, changed in group:
            yield from _section(section, changed)
    if rules.credits:
        yield "## Credits"
        yield "\n".join(f"- {_line(credit)}" for credit in rules.credits)


def _section(section: Section, changes: Changes) -> Iterator[str]:
    def cell(text: str, row: int, column: int) -> str:
        return f"**{_inline(f'{text} {_MARK}')}**" if (row, column) in changes.cells else _inline(text)

    if section.title:
        yield f"### {_inline(section.title)}" + (f" {_MARK}" if changes.is_new else "")
    if section.about.casefold() not in ("", section.title.casefold()):
        yield _line(section.about)
    if section.rows:
        rows = [[cell(text, row, at) for at, text in enumerate(cells)] for row, cells in enumerate(section.rows)]
        used = [at for at in range(len(section.header)) if any(row[at:] and row[at] for row in rows)]
        for row, heading in sorted(section.headings.items(), reverse=True):
            rows.insert(row, [f"***{_inline(heading)}***"])
        lines = [[*map(_inline, section.header)], ["---"] * len(section.header), *rows]
        yield "\n".join(f"| {' | '.join(line[at] if line[at:] else '' for at in used)} |" for line in lines)
    if section.notes:
        yield " ".join(_line(note) + (f" {_MARK}" if note in changes.notes else "") for note in section.notes)
