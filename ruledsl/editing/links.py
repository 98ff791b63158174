"""Finds what one check of a ruleset defines, and which spans and keys stand for the same thing.

The checker notes each name as it resolves it. Names that are values (rows, levels, choices and units) are found here,
from the types of terms, cells and requests.
"""

import re
from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

from ruledsl.checker.checker import query_scope
from ruledsl.diagnostics import RuleError, Span
from ruledsl.editing.free_text import FreeText, cells
from ruledsl.editing.lenient import Checked
from ruledsl.editing.raw_text import QUOTED, items, name_in, read_run, trimmed
from ruledsl.functions.entries import BuiltIn
from ruledsl.functions.operators import ROW_KEY, ROW_NAME
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import binding_of, reachable
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.tables import Column, Table
from ruledsl.values.text import fold
from ruledsl.values.types import TEXT, Scale, TextType, Type, item_type
from ruledsl.values.units import find_unit

_UNIT = re.compile(r"(?<=[0-9¼½¾⅐-⅞]) ?([^\W\d¼½¾⅐-⅞]\w*)")
_LEVEL = re.compile(r"(?:\w+\.(?=\w))?(.+?) *(?:[-+] ?[0-9]+)?$")  # As in `Trait.Fair` and `Fair+1`.


class Definition(NamedTuple):
    """`thing` is what the checker made of it, or else its `owner`: the scale of a level, or the type of a choice."""

    kind: str
    name: str
    span: Span | None
    thing: object
    owner: Type | None = None


class Links:
    def __init__(self, checked: Checked) -> None:
        self.model = model = checked.model
        self.pairs: list[tuple[Hashable, Hashable]] = []
        self.definitions: dict[Hashable, Definition] = {}
        self._terms: list[Term] = []
        self._free_text = FreeText()
        for example in model.merged.examples:
            self._example(example, checked)
        for action in model.actions.values():
            self._promises(action, checked)
        for node in model.merged.body:
            self._declaration(node)
        for name, size in model.units.items():
            self.definitions.setdefault(("unit", name), Definition("unit", name, None, size))
        for path, change in model.merged.changes:
            if path in model.tables and change.keys:
                self._row_change(model.tables[path], change)
        for span, meaning in checked.meanings:
            self._meaning(span, meaning)
        for named in (each for node in model.merged.body if isinstance(node, n.Handout) for each in node.names):
            self._in_handout(named)
        self._terms += [term for action in model.actions.values() for term in action.all_lines]
        terms = [*reachable(self._terms)]
        for term in terms:
            self._free_text.note(term)
        for term in terms:
            self._term(term)

    def _link(self, one: Hashable, other: Hashable) -> None:
        self.pairs.append((one, other))

    def _define(self, key: Hashable, definition: Definition) -> None:
        self.definitions.setdefault(key, definition)
        self._link(key, definition.span or key)

    # ---- Names ----

    def _declaration(self, node: n.Node) -> None:
        if not isinstance(node, n.Named):
            return
        name, span, model = node.name.name, node.name.span, self.model
        if isinstance(node, n.Unit):
            self._define(("unit", name), Definition("unit", name, span, model.units.get(name, 1)))
            self._units(node.size.span)
        elif isinstance(node, n.Scale) and (scale := model.scales.get(name)):
            self._define(("type", name), Definition("scale", name, span, scale))
            for level in node.levels:
                self._define(_key(scale, level.name), Definition("level", level.name, trimmed(level.span), None, scale))
        elif isinstance(node, n.Block) and node.kind == "table" and (table := model.tables.get(name)):
            self._define(("type", name), Definition("table", name, span, table))
            self._table(table)
        elif isinstance(node, n.Block) and node.kind == "action" and name in model.actions:
            self._define(("action", name), Definition("action", name, span, model.actions[name]))

    def _in_handout(self, name: n.Name) -> None:
        """A `handout` line names a column, or else every definition that is so called."""
        table, dot, column = name.name.partition(".")
        if dot and table in self.model.tables:
            span, owner = name.span, self.model.tables[table]
            self._link(span.part(0, len(table)), ("type", table))
            with suppress(RuleError):
                self._column(span._replace(start=span.end - len(column)), owner, owner.column(column))
        for key, each in self.definitions.items():
            if each.name == name.name and each.span and each.owner is None and each.kind != "parameter":
                self._link(name.span, key)

    def _meaning(self, span: Span, meaning: object) -> None:
        """These are all the kinds of thing that the checker notes."""
        match meaning:
            case Binding():
                self._define(meaning.span, Definition(meaning.kind, meaning.name, meaning.span, meaning))
                self._link(name_in(span), meaning.span)
                self._terms += meaning.own_terms
            case n.Name():  # An earlier definition that this one changes.
                self._link(span, meaning.span)
            case Table() | Scale():
                self._link(name_in(span), ("type", meaning.name))
            case Scope():
                self._link(span, ("action", meaning.name))
            case BuiltIn():
                self._define(meaning.usage, Definition("function", meaning.name, None, meaning))
                self._link(span, meaning.usage)
            case (Table() as table, Column() as column):
                self._column(span, table, column)
            case (n.TypeName() as node, Type() as kind):
                self._type(node, kind)
            case _ if isinstance(meaning, Term):
                self._terms.append(meaning)

    def _column(self, span: Span, table: Table, column: Column) -> None:
        """A span may be a whole cell of a header: `name: type = default`."""
        self._link(_heading_name(span), _column_key(table, column))
        if "=" in span.text:
            self._values(span.part(span.text.rindex("=") + 1, len(span.text)), column.domain.type)

    def _type(self, node: n.TypeName, kind: Type) -> None:
        if isinstance(kind, Table | Scale):
            self._link(node.span, ("type", kind.name))
        for choice in node.choices:
            self._define(_key(kind, choice.text), Definition("choice", choice.text, trimmed(choice.span), None, kind))
        for bound in filter(None, (node.bounds.least, node.bounds.most)):
            self._values(bound.span, kind)
        if node.unit:
            self._unit(node.unit.span)

    # ---- Values that are written as text ----

    def _values(self, span: Span, kind: Type) -> None:
        kind, is_list = item_type(kind), kind.kind == "list"
        if kind.kind in ("distance", "span"):
            self._units(span)
        elif isinstance(kind, Table | Scale | TextType):
            for item in items(span) if is_list else [trimmed(span)]:
                with suppress(RuleError):
                    self._value(item, kind)

    def _value(self, span: Span, kind: Table | Scale | TextType) -> None:
        if isinstance(kind, Scale) and (level := _LEVEL.match(span.text)):
            span = span.part(*level.span(1))
        name = span.text
        if isinstance(kind, Table):  # A row that has been removed is known only by its name.
            row = kind.names.find(str(kind.completed(name)))
            name = row.name if row else name
        elif isinstance(kind, TextType):
            name = kind.names.find(name) or ""
        if name:
            self._link(span, _key(kind, name))

    def _units(self, span: Span) -> None:
        for found in _UNIT.finditer(span.text):
            self._unit(span.part(*found.span(1)))

    def _unit(self, span: Span) -> None:
        with suppress(RuleError):
            self._link(span, ("unit", find_unit(span.text, self.model.units)))

    # ---- Tables ----

    def _table(self, table: Table) -> None:
        for column in table.columns:
            name = _heading_name(column.span)
            self._define(_column_key(table, column), Definition("column", column.name, name, column, table))
            kind = item_type(column.domain.type)
            if column.position < len(table.keys):
                self._keys(table, column.position)
            elif kind.choices() or kind.kind in ("distance", "span"):
                for cell in cells(table, column):
                    self._values(cell, column.domain.type)
        if table.columns and table.keys == (TEXT,):
            self._share(_names(table), _names(table.columns[0].domain.type))

    def _keys(self, table: Table, position: int) -> None:
        for row in table.rows:
            cell = row.cell_span(position)
            is_whole = "," not in cell.text or cell.text in table.names.exact
            for alias in [trimmed(cell)] if is_whole else items(cell):
                if table.keys[position] is TEXT:
                    self._define(
                        _row_key(table, position, alias.text), Definition("row", alias.text, alias, row, table)
                    )
                    self._link(alias, _row_key(table, position, alias.text))
                else:
                    self._values(alias, table.keys[position])

    def _key_text(self, span: Span, table: Table, position: int) -> None:
        if table.keys[position] is not TEXT:
            self._values(span, table.keys[position])
        elif len(table.keys) == 1:
            self._values(span, table)
        else:
            self._link(trimmed(span), _row_key(table, position, trimmed(span).text))

    def _row_change(self, table: Table, change: n.Change) -> None:
        for position, key in enumerate(change.keys):
            self._key_text(key.span, table, position % len(table.keys))
        with suppress(RuleError):
            if change.column:
                self._column(change.column.span, table, table.column(change.column.name))

    # ---- Terms ----

    def _term(self, term: Term) -> None:
        match term:
            case t.Constant(type=Table() as table) if "[" in term.span.text:
                for position, key in zip(range(len(table.keys)), QUOTED.finditer(term.span.text), strict=False):
                    self._key_text(term.span.part(*key.span()), table, position)
            case t.Constant():
                self._values(term.span, term.type)
            case t.Lookup():
                for position, looked_up in enumerate(term.keys):
                    self._looked_up(looked_up, term.table, position)
            case t.ChosenCell(row=t.BaseTerm(type=Table() as table)):
                for column in term.columns.values() if not term.key.type.choices() else ():
                    self._band(_column_key(table, column))
                for name, own_key in _names(term.key.type).items():
                    with suppress(RuleError):
                        self._link(own_key, _column_key(table, table.column(name)))
            case _:
                self._flow(term)

    def _looked_up(self, key: Term, table: Table, position: int) -> None:
        if table.keys[position] is not TEXT:
            self._share(_names(_unwrapped(key).type), _names(table.keys[position]))
            for row in table.rows if self.model.tables[table.name].keys[position] is TEXT else ():
                self._band(_row_key(table, position, row.cell_span(position).text))
            return
        for span in self._free_text.places(key):
            self._key_text(span, table, position)
        for name, own_key in _names(_unwrapped(key).type).items():
            self._link(own_key, _row_key(table, position, name))

    def _band(self, key: Hashable) -> None:
        """A row or a column that a figure picks, such as `up to 5 m`, has no name of the author's choosing."""
        if (definition := self.definitions.get(key)) and definition.span:
            self.definitions[key] = definition._replace(kind="band")
            self._units(definition.span)

    def _flow(self, term: Term) -> None:
        """Where two lists of choices meet, as in `if a then mode else "single"`, those spelled alike are one."""
        binding = binding_of(term)
        near = [term, *term.parts, *([binding.term] if binding and binding.term else [])]
        if isinstance(term, t.Call) and term.binding.inner:
            near += [parameter.term for parameter in term.binding.inner.names.values() if parameter.term]
        if not isinstance(term, t.Show | t.Text):
            self._share(*map(_names, {kind: 0 for each in near if (kind := item_type(each.type)).kind == "text"}))
        # Rows are compared by their keys, so a quoted name beside a row has become plain text.
        sides = [each for part in term.parts for each in (part.items if isinstance(part, t.ListOf) else (part,))]
        for row in [inner for side in sides if (inner := _unwrapped(side)) is not side][:2]:
            for side in sides if isinstance(term, t.Apply) else ():
                self._share(_names(row.type), _names(side.type))
                for span in self._free_text.places(side):
                    self._values(span, item_type(row.type))

    def _share(self, *all_names: dict[str, Hashable]) -> None:
        first: dict[str, Hashable] = {}
        for names in all_names if all_names[1:] else ():
            for name, key in names.items():
                self._link(key, first.setdefault(name, key))

    # ---- Lines that are checked only once a ruleset has loaded ----

    def _promises(self, action: Scope, checked: Checked) -> None:
        for line in (line for line in action.body if isinstance(line, n.Always)):
            for formula in filter(None, (line.formula, line.along, line.condition)):
                checked.term(formula, query_scope(action))

    def _example(self, block: n.Block, checked: Checked) -> None:
        action = None
        for line in block.body:
            if isinstance(line, n.Raw) and line.kind == "run":
                run = read_run(line.span, self.model)
                if action := run.action:
                    self._link(run.action_span, ("action", action.name))
                for word in run.words:
                    for span, meaning in word.path:
                        self._meaning(span, meaning)
                    if word.value and word.type:
                        self._values(word.value, word.type)
                        if len(word.path) == 1:
                            self._free_text.given[word.path[0][1]].append(word.value)
            elif isinstance(line, n.Expect) and line.formula and action:
                checked.term(line.formula, query_scope(action))


def _unwrapped(term: Term) -> Term:
    """The row whose name a term gives, or else the term."""
    if isinstance(term, t.Text) and term.pieces == ("", "") and term.holes[0].type.kind == "row":
        return term.holes[0]
    return term.args[0] if isinstance(term, t.Apply) and term.operation in (ROW_KEY, ROW_NAME) else term


def _heading_name(cell: Span) -> Span:
    return trimmed(cell.part(0, len(re.split("[:=]", cell.text)[0])))


def _names(kind: Type) -> dict[str, Hashable]:
    kind = item_type(kind)
    return {name: _key(kind, name) for name in kind.choices()}


def _key(kind: Type, name: str) -> Hashable:
    if isinstance(kind, Table):
        return _row_key(kind, 0, name)
    return ("level", kind.name, fold(name)) if isinstance(kind, Scale) else (kind, name)


def _row_key(table: Table, position: int, name: str) -> Hashable:
    return "row", table.name, position, fold(name)


def _column_key(table: Table, column: Column) -> Hashable:
    return "column", table.name, column.name
