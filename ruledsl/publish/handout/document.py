"""A handout before it has a format. All its text is plain, so a format can escape every piece of it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

MARK = "★"
_WIDEST_IN_A_COLUMN = 40  # In letters.


class PrintedLine(NamedTuple):
    """A paragraph, an item or a cell. It starts with its `lead` in bold, and is `marked` if a house rule changed it."""

    text: str
    lead: str = ""
    marked: bool = False
    under: "Items | None" = None


class Items(NamedTuple):
    lines: Sequence[PrintedLine]
    numbered: bool = False


class PrintedTable(NamedTuple):
    """`headings` stand above rows, by their number."""

    header: Sequence[str]
    rows: Sequence[Sequence[PrintedLine]]
    headings: Mapping[int, str] = {}

    @property
    def is_wide(self) -> bool:
        """Whether it needs more than one column of a page. A header can wrap, and so can a table of two columns."""
        widths = [
            max(map(len, ["", *name.split(), *(row[place].text for row in self.rows)])) + 2
            for place, name in enumerate(self.header)
        ]
        return len(widths) > 2 and sum(widths) > _WIDEST_IN_A_COLUMN


class Section(NamedTuple):
    """`style` is its CSS class."""

    title: str
    blocks: Sequence["Block"]
    marked: bool = False
    style: str = ""

    @property
    def is_wide(self) -> bool:
        return any(isinstance(block, PrintedTable) and block.is_wide for block in self.blocks)


Block = PrintedLine | Items | PrintedTable | Section


def texts(block: Block) -> Iterator[str]:
    """What it says, apart from its headings and tables."""
    if isinstance(block, PrintedLine):
        yield block.lead + block.text
        yield from texts(block.under) if block.under else ()
    elif not isinstance(block, PrintedTable):
        for each in block.lines if isinstance(block, Items) else block.blocks:
            yield from texts(each)


def printed_table(
    header: Sequence[str], rows: Sequence[Sequence[PrintedLine]], headings: Mapping[int, str] | None = None
) -> PrintedTable:
    """Without the columns that are all empty."""
    used = [place for place in range(len(header)) if any(row[place].text or row[place].marked for row in rows)]
    return PrintedTable(
        [header[place] for place in used], [[row[place] for place in used] for row in rows], headings or {}
    )
