"""A ruleset laid out line by line, with the house rule that changes each piece of it.

Every offer works as it stands. Most repeat the present value, which the author then types over.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from ruledsl.checker.model import Model
from ruledsl.syntax import nodes as n
from ruledsl.terms.dependencies import binding_of, reachable
from ruledsl.values.tables import Column, Row, Table
from ruledsl.values.types import TEXT

_MOST_ROWS = 300
_FLAG_HELP = "# Its name in the form, its amount, and its words in a roll"


class Offer(NamedTuple):
    """Text to write. `chosen` is the part of it to type over."""

    title: str
    before: str
    chosen: str = ""
    after: str = ""

    @property
    def text(self) -> str:
        return self.before + self.chosen + self.after


class Piece(NamedTuple):
    text: str
    offer: Offer | None = None


class Line(NamedTuple):
    """`words` are what a roll calls it."""

    pieces: tuple[Piece, ...]
    removal: Offer | None = None
    words: str = ""


class Rule(NamedTuple):
    """One named part. Its `offers` are for the whole of it. A table's first line is its header."""

    path: str
    kind: str
    description: str
    lines: tuple[Line, ...] = ()
    offers: tuple[Offer, ...] = ()


def rules_of(model: Model) -> list[Rule]:
    return list(_Rules(model).of(model.merged.body, ""))


def likeliest_first(model: Model) -> list[Rule]:
    """The rules, led by what a house rule is most likely to change: the table that the usual action's first row is
    picked from, then the modifiers that this action adds up, then the rest. Within each, the longest is first.
    """
    action = model.actions.get(model.usual_action)
    kinds = (each.domain.type for each in (action.inputs() if action else ()) if each.domain)
    likely = [kind.name for kind in kinds if isinstance(kind, Table)][:1]
    used = filter(None, map(binding_of, reachable(action.all_lines if action else ())))
    likely += [each.name for each in used if isinstance(each.node, n.Block) and each.node.kind == "modifiers"]
    return sorted(rules_of(model), key=lambda rule: (rule.path.rpartition(".")[2] not in likely, -len(rule.lines)))


class _Rules:
    def __init__(self, model: Model) -> None:
        self.model = model
        taken = {name for scope in (model.file, *model.actions.values()) for name in scope.names}
        self.flag = next(name for name in _numbered("my_modifier", "_") if name not in taken)

    def of(self, body: tuple[n.Node, ...], prefix: str) -> Iterator[Rule]:
        for node in body:
            if isinstance(node, n.Block):
                yield from self._block(node, prefix + node.name.name)
            elif isinstance(node, n.Named) and not (isinstance(node, n.Show) and node.value is None):
                yield _single(node, prefix + node.name.name)

    def _block(self, block: n.Block, path: str) -> Iterator[Rule]:
        rule = Rule(path, block.kind, block.description)
        if block.kind == "table":
            if table := self.model.tables.get(path):
                yield rule._replace(lines=tuple(_table_lines(table)), offers=tuple(_new_rows(table, table.rows[:1])))
        elif block.kind == "modifiers":
            lines = tuple(_modifiers(block, path))
            words = next(each for each in _numbered("My modifier", " ") if all(each != line.words for line in lines))
            added = Offer("Add a modifier", f'add to {path}\n  {_FLAG_HELP}\n  flag {self.flag} -1 "', words, '"\nend')
            yield rule._replace(lines=lines, offers=(added,))
        elif block.kind in ("ladder", "cases"):
            lines = tuple(_arms(block, path))
            copy = "".join(f"\n  {' '.join(piece.text for piece in line.pieces)}" for line in lines)
            whole = Offer("Rewrite it", f"replace {block.span.text}{copy}\nend")
            yield rule._replace(lines=lines, offers=(whole,) * ("." not in path))
        else:
            note = Offer("Add a note", f'add to {path}\n  note "', "Words to show with the roll", '"\nend')
            messages = [line for line in block.body if isinstance(line, n.Message)]
            uses = Counter(line.text.text for line in messages)
            lines = tuple(
                Line((Piece(f"{each.kind} {each.text.span.text}{_if(each.condition)}"),), _removal(each, path, uses))
                for each in messages
            )
            yield rule._replace(lines=lines, offers=(note,))
            yield from self.of(block.body, f"{path}.")


def _numbered(name: str, gap: str) -> Iterator[str]:
    yield name
    yield from (f"{name}{gap}{number}" for number in count(2))


def _if(condition: n.Node | None) -> str:
    return f" if {condition.span.text}" if condition else ""


def _removal(line: n.Modifier | n.Message, path: str, uses: Counter[str]) -> Offer | None:
    words = line.text.span.text
    return Offer(f"Remove {words}", f"remove {words} from {path}") if uses[line.text.text] == 1 else None


def _single(node: n.Named, path: str) -> Rule:
    value: n.Node | None = getattr(node, "value", None)
    kind = {n.Unit: "unit", n.Scale: "scale"}.get(type(node)) or getattr(node, "kind", "value")
    if value:
        names = ", ".join(each.name for each in getattr(node, "parameters", None) or ())
        is_distance = isinstance(value, n.Quantity) and value.unit
        amount = re.sub(r" *[^\W\d]+$", "", value.span.text) if is_distance else value.span.text  # The unit stays.
        start = f"replace {path}{f'({names})' * bool(names)} = "
        offer = Offer(f"Change {path}", start, amount, value.span.text.removeprefix(amount))
        pieces = Piece(f"({names}) =" if names else "="), Piece(value.span.text, offer)
        return Rule(path, kind, getattr(node, "description", ""), (Line(pieces),))
    text = node.span.text.removeprefix("replace ")
    whole = Offer(f"Change {path}", f"replace {text}") if "." not in path else None
    return Rule(path, kind, getattr(node, "description", ""), (Line((Piece(text, whole),)),))


def _modifiers(block: n.Block, path: str) -> Iterator[Line]:
    lines = [line for line in block.body if isinstance(line, n.Modifier)]
    uses = Counter(line.text.text for line in lines)
    for line in lines:
        words, amount = line.text.span.text, line.value.span.text
        target = f"{path}[{words}]" if uses[line.text.text] == 1 else line.flag and f"{path}.{line.flag.name}"
        offer = Offer(f"Change {words}", f"replace {target} = ", amount) if target else None
        pieces = Piece(amount, offer), Piece(words, offer), Piece(_if(line.flag or line.condition).strip())
        yield Line(pieces, _removal(line, path, uses), line.text.text)


def _arms(block: n.Block, path: str) -> Iterator[Line]:
    for number, line in enumerate(block.body, 1):
        if isinstance(line, n.Repeating):
            start = f"{line.kind} {line.stride.span.text} add"
        elif isinstance(line, n.Arm):
            start = f"{'up to ' * (block.kind == 'ladder')}{line.test.span.text} ->" if line.test else "otherwise ->"
        else:
            continue
        value = line.value.span.text
        offer = Offer(f"Change line {number} of {path}", f"replace {path}[{number}] = ", value)
        result = Piece(f"refuse {value}") if isinstance(line.value, n.Refusal) else Piece(value, offer)
        yield Line((Piece(start), result))


# ---- Tables ----


def _quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def row_keys(table: Table, row: Row) -> str:
    """What picks a row in a house rule."""
    if table.keys == (TEXT,):
        return _quoted(row.name)
    return ", ".join(_quoted(row.cell_span(position).text) for position in range(len(table.keys)))


def cell_offer(table: Table, row: Row, column: Column) -> Offer | None:
    if not column.word.isidentifier() or column.position < len(table.keys):
        return None
    text, start = row.printed(column.position), f"replace {table.name}[{row_keys(table, row)}].{column.word} = "
    title = f"Change the {column.name} of {row.name}"
    if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", text):
        return Offer(title, start, text)
    return Offer(title, f'{start}"', _quoted(text)[1:-1], '"')


def _table_lines(table: Table) -> Iterator[Line]:
    yield Line(tuple(Piece(column.name) for column in table.columns))
    for row in table.rows[:_MOST_ROWS]:
        copy = next(_new_rows(table, [row]), None)
        copy = copy and copy._replace(title=f"Add a row like {row.name}")
        keys = (Piece(row.cell_span(position).text, copy) for position in range(len(table.keys)))
        cells = (Piece(row.printed(each.position), cell_offer(table, row, each)) for each in table.columns)
        removal = Offer(f"Remove {row.name}", f"remove {row_keys(table, row)} from {table.name}")
        yield Line((*keys, *list(cells)[len(table.keys) :]), removal, row.name)


def _new_rows(table: Table, rows: list[Row]) -> Iterator[Offer]:
    """A copy of each row under a new name. Only a table whose rows have names is sure to have room for one."""
    for row in rows if table.keys == (TEXT,) else ():
        name = next(each for each in _numbered(f"My {row.name}", " ") if each not in table.names.exact)
        name = re.sub("[,|]", "", name)
        columns = [(each.name, row.printed(each.position).replace("|", "\\|")) for each in table.columns[1:]]
        columns = [(table.columns[0].name, name), *columns]
        header, cells = (
            "".join(f"| {pair[side].ljust(max(map(len, pair)))} " for pair in columns) + "|" for side in (0, 1)
        )
        yield Offer("Add a row", f"add to {table.name}\n  {header}\n  | ", name, f"{cells[len(name) + 2 :]}\nend")
