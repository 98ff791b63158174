"""A table's rows while they are still text, and the changes that house rules make to them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from attrs import define, field

from ruledsl.checker.clashes import Clashes
from ruledsl.checker.tables.types import column_type
from ruledsl.diagnostics import RuleError, Span
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.syntax import nodes as n
from ruledsl.values.numbers import Number, split_numbers, with_decimal_point
from ruledsl.values.printed import MARKS
from ruledsl.values.tables import Row, Table
from ruledsl.values.text import fold, quoted, suggestion
from ruledsl.values.types import TEXT, Type

_BETWEEN_NAMES = regex("(?<![0-9]),|,(?![0-9])")  # 7,62mm is one name.
_DECIMAL_COMMA = regex("(?<=[0-9]),(?=[0-9])")
_WORD = regex(r"[^\W\d]{3}")
_ONE_DECIMAL = regex("[0-9]+,[0-9]+")


class Header(NamedTuple):
    """How to read the rows under a header. `places` says which of their cells holds each column."""

    line: n.Row | None
    sheet: n.Sheet | None
    names: tuple[str, ...]
    places: dict[int, int]
    defaults: dict[int, tuple[str, Span]]

    @classmethod
    def of_every_column(cls, table: Table) -> "Header":
        places = {column.position: column.position for column in table.columns}
        return cls(None, None, tuple(column.name for column in table.columns), places, {})


@define(eq=False)
class RowDraft:
    """One row as text. `edits` holds its replaced cells, and `rows` what it becomes: one row for each alias.

    `is_one_name` says that the commas in its key are part of the name.
    """

    line: n.Row
    header: Header
    section: str = ""
    is_one_name: bool = False
    edits: dict[int, tuple[str, Span]] = field(factory=dict)
    rows: list[Row] = field(factory=list)

    def text(self, column: int) -> str:
        if column in self.edits:
            return self.edits[column][0]
        place = self.header.places.get(column)
        return "" if place is None else self.line.cells[place]

    def first_text(self, column: int) -> str:
        """A cell before any house rule changed it, with decimal points for decimal commas."""
        place = self.header.places.get(column)
        text = "" if place is None else self.line.cells[place]
        return _DECIMAL_COMMA.sub(".", text) if self.header.sheet and self.header.sheet.decimal_commas else text

    def span(self, column: int) -> Span:
        if column in self.edits:
            return self.edits[column][1]
        return self.line.cell_span(self.header.places.get(column, 0))

    def has_decimal_commas(self, column: int) -> bool:
        return self.header.sheet is not None and self.header.sheet.decimal_commas and column not in self.edits

    def name(self, column: int) -> str:
        """A cell that holds a name. A spreadsheet with decimal commas takes the name 7.62 for a number."""
        text = self.text(column)
        return text.replace(",", ".") if self.has_decimal_commas(column) and _ONE_DECIMAL.fullmatch(text) else text

    def aliases(self, column: int, of_numbers: bool) -> list[str]:
        text = self.text(column)
        if self.is_one_name or not (of_numbers or "," in text):
            return [text] if text else []
        if not of_numbers:
            parts = _BETWEEN_NAMES.split(self.name(column))
        else:
            parts = split_numbers(with_decimal_point(text, False) if self.has_decimal_commas(column) else text)
        return [alias for alias in map(str.strip, parts) if alias]


class DraftTable:
    """`rows` is a set that keeps its order. `defaults` holds the text that fills each column's empty cells.

    `untyped` holds each column with no type in its header, and the rows that will give it one.
    """

    def __init__(self, table: Table, limits: Limits) -> None:
        self.table = table
        self.limits = limits
        self.rows: dict[RowDraft, None] = {}
        self.defaults: list[str] = []
        self.untyped: dict[int, list[RowDraft]] = {}
        self._types: dict[int, Type] = {}
        # Rows by their folded keys. It is kept only once a house rule has asked for a row.
        self._by_key: dict[tuple[str, ...], dict[RowDraft, None]] = {}
        self._unlisted: list[RowDraft] = []
        self._listed = 0
        self._removed: dict[tuple[str, ...], RowDraft] = {}

    def add(self, draft: RowDraft) -> None:
        self.rows[draft] = None
        self._unlisted.append(draft)
        if len(self.rows) > self.limits.table_rows:
            self.rows.clear()  # The table is refused, so no more work goes into it.
            raise self.limits.exceeded("table_rows", draft.line.span)

    def column_type(self, position: int, units: Mapping[str, Number]) -> Type:
        """The rows that a table starts with decide, as they were written. So a house rule cannot change a type."""
        if position not in self.untyped:
            return self.table.columns[position].domain.type
        if position in self._types:
            return self._types[position]
        texts = [draft.first_text(position) for draft in self.untyped[position] or self.rows]
        named = self.table.columns[position].named_unit(units)
        kind = column_type([*texts, self.defaults[position]], units, self.limits, named)
        return self._types.setdefault(position, kind) if self.untyped[position] else kind

    def settle(self, added: list[RowDraft], units: Mapping[str, Number]) -> None:
        """Draw what follows from the rows of one block, before a house rule changes any of them."""
        for position, rows in self.untyped.items():
            self.untyped[position] = rows or added
        names = {draft.text(0) for draft in added} if self.table.keys == (TEXT,) else set()
        if 0 < len(names) < len(added):
            self._tell_namesakes_apart(added, units)
        if any("," in name for name in names):
            self._keep_names_whole(added)

    def _tell_namesakes_apart(self, added: list[RowDraft], units: Mapping[str, Number]) -> None:
        """A book may list one gun in two calibers. Each row then has the words that differ after its name."""
        by_name: dict[str, list[RowDraft]] = {}
        for draft in added:
            by_name.setdefault(draft.text(0), []).append(draft)
        namesakes = [same for name, same in by_name.items() if name and same[1:]]
        wordy = [at for at in self.untyped if self.column_type(at, units) is TEXT]
        # Only in a table with untyped words, which is a book's. In an author's own, a name given twice is a slip.
        telling = [*wordy, *self.untyped] if wordy else []
        for same in namesakes:
            for words in ([draft.section for draft in same], *([draft.text(at) for draft in same] for at in telling)):
                if len({fold(each) for each in words if 0 < len(each) <= 40}) == len(same):
                    for draft, each in zip(same, words, strict=True):
                        draft.edits[0], draft.is_one_name = (f"{draft.name(0)} ({each})", draft.span(0)), True
                    break

    def _keep_names_whole(self, added: list[RowDraft]) -> None:
        """Books write `Rifle, hunting` and `Rifle, sniper`. Rows cannot share an alias, so these have none."""
        parts = {draft: [*dict.fromkeys(map(fold, _BETWEEN_NAMES.split(draft.name(0))))] for draft in added}
        uses = Counter((place > 0, part) for names in parts.values() for place, part in enumerate(names))
        self._unlisted = [draft for draft in self._unlisted if draft not in parts]
        self._list_rows()
        for draft, names in parts.items():
            is_shared = any(uses[place > 0, part] > 1 for place, part in enumerate(names))
            if names[1:] and _WORD.search(names[0]) and (is_shared or self._by_key.get((names[0],))):
                draft.is_one_name = True
        self._unlisted += added

    def change(self, change: n.Change, clashes: Clashes) -> None:
        if change.kind == "replace":
            self._replace(change, clashes)
            return
        self._list_rows()
        width = len(self.table.keys)
        named = [change.keys[start : start + width] for start in range(0, len(change.keys), width)]
        for draft in [self._find(keys, change, clashes) for keys in named] or [*self.rows]:
            if draft and clashes.claim((draft,), change) and draft in self.rows:
                self._removed |= dict.fromkeys(self._folded_keys(draft), draft)
                self._unlist(draft)
                del self.rows[draft]

    def _replace(self, change: n.Change, clashes: Clashes) -> None:
        table, draft = self.table, self._find(change.keys, change, clashes)
        if draft and change.column and change.value:
            try:
                position = table.column(change.column.name).position
            except RuleError as error:
                raise error.at(change.column.span) from None
            clashes.claim((draft, (draft, position)), change)
            if position < len(table.keys):
                self._unlist(draft)
                self._unlisted.append(draft)
            text = change.value.text if isinstance(change.value, n.Text) else change.value.span.text
            draft.edits[position] = (text, change.value.span)
        else:
            sample = f'{table.name}["{change.keys[0].text}"].{table.columns[-1].name}'
            hint = f"name the column too: `replace {sample} = ...`"
            raise RuleError("bad-change", "`replace` changes one cell of a row", hint=hint)

    def _spellings(self, draft: RowDraft, position: int) -> list[str]:
        """What a house rule can call a row: its whole key, that without a footnote's mark, or any alias."""
        text = draft.name(position)
        aliases = map(str.strip, text.split(",")) if "," in text and not draft.is_one_name else ()
        return [*dict.fromkeys([text, text.rstrip(MARKS) or text, *aliases])]

    def _folded_keys(self, draft: RowDraft) -> Iterator[tuple[str, ...]]:
        keys = ({*map(fold, self._spellings(draft, position))} for position in range(len(self.table.keys)))
        return product(*keys)

    def _list_rows(self) -> None:
        while self._unlisted:
            for folded in self._folded_keys(draft := self._unlisted[-1]):
                self._listed += 1
                self.limits.require("table_rows", self._listed // 4)  # Whole keys add up to 3 to each pair of aliases.
                self._by_key.setdefault(folded, {})[draft] = None
            self._unlisted.pop()

    def _unlist(self, draft: RowDraft) -> None:
        for key in self._folded_keys(draft):
            self._by_key[key].pop(draft)
            self._listed -= 1

    def _find(self, keys: tuple[n.Text, ...], change: n.Change, clashes: Clashes) -> RowDraft | None:
        """None if another house rule has removed the row, as this change would too."""
        table = self.table
        if len(keys) != len(table.keys):
            wanted = " and its ".join(column.name for column in table.columns[: len(table.keys)])
            message = f"a row of {table.name} is picked by its {wanted}"
            raise RuleError("bad-change", message, hint="give each, in quotes")
        self._list_rows()
        folded = tuple(fold(key.text) for key in keys)
        found = list(self._by_key.get(folded, ()))
        if not found and folded in self._removed and not clashes.claim((self._removed[folded],), change):
            return None
        for position, key in enumerate(keys if found[1:] else ()):
            found = [draft for draft in found if key.text == draft.name(position)] or found
            found = [draft for draft in found if key.text in self._spellings(draft, position)] or found
        if found[1:]:
            raise RuleError("ambiguous-name", "more than one row fits this name", hint="write the name exactly")
        if not found:
            raise self._missing(keys)
        return found[0]

    def _missing(self, keys: tuple[n.Text, ...]) -> RuleError:
        """Blames the second key if the first one is there."""
        first = fold(keys[0].text)
        under_first = [draft for key, drafts in self._by_key.items() if key[0] == first for draft in drafts]
        position, drafts = (len(keys) - 1, under_first) if under_first else (0, list(self.rows))
        key = keys[position]
        hint = suggestion(key.text, (name for draft in drafts for name in self._spellings(draft, position)))
        message = f"the table {self.table.name} has no row {quoted(key.text)}"
        return RuleError("unknown-row", message, key.span, hint).about(key.text, self.table.name)
