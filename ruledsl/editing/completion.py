"""What can be written at the cursor.

The line being typed seldom parses, so its text up to the cursor decides which kind of thing is wanted.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ruledsl.api.offers import Offer
from ruledsl.checker.checker import query_scope
from ruledsl.diagnostics import RuleError, Span
from ruledsl.editing import choices as c
from ruledsl.editing.analysis import Analysis
from ruledsl.editing.choices import Choice
from ruledsl.editing.outline import Nesting, body_of
from ruledsl.editing.places import Place
from ruledsl.editing.raw_text import QUOTED, read_run
from ruledsl.files.loader import shared_parser
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.syntax import nodes as n
from ruledsl.syntax.lines import split_row
from ruledsl.terms.scopes import Scope
from ruledsl.values.tables import Table
from ruledsl.values.text import fold
from ruledsl.values.types import ANYTHING, Type, item_type

_MOST = 200
_LONGEST_LINE = 2000  # The patterns below take more than linear time.
_NAME = r"[^\W\d]\w*"
_OWNER = rf"(?<![\w.])(?P<owner>{_NAME}(?:\.{_NAME}|\[[^\[\]]*\]|\([^()]*\))*)"
_AFTER_DOT = re.compile(rf"{_OWNER}\.\w*$")
_COMPARED = re.compile(rf'{_OWNER}\s*(?:[!=]?=|<>|\s(?:not\s+)?in\s*\[(?:"[^"]*"\s*,\s*)*)\s*$')
_KEY = re.compile(rf"(?P<table>{_NAME})\[\s*(?P<first>[^\[\],]+,)?\s*$")
_TYPE = re.compile(rf"\s*(?:replace\s+)?(?:input|option|state)\s+{_NAME}\s*:\s*(?:list\s+of\s+)?\w*$", re.I)
_DECLARED = re.compile(
    rf"\s*(?:replace\s+)?(?:input|option|state)\s+(?P<name>{_NAME})\s*:\s*(?P<type>[^=]*)=\s*$", re.I
)
_NEW_NAME = re.compile(
    r"\s*(?:input|option|state|assume|table|ladder|modifiers|cases|action|each|flag|unit|scale)\s+\w*$"
)
_CHANGE = re.compile(r"\s*(?P<typed>(?P<verb>replace|remove|add\s+to)\s+(?P<rest>[^=]*))$", re.I)
_TARGET = re.compile(r"\s*replace\s+(?P<path>[\w.]+)")
_PARAMETERS = re.compile(r"\s*(?:\w+\s+)?[\w.]+\((?P<names>[\w\s,]*)\)\s*(?:=|on\b)")


class Completion(NamedTuple):
    """`choices` are those that fit what has been typed, the best first. Each is written over `place`."""

    place: Place
    choices: list[Choice]


def complete(analysis: Analysis, offset: int) -> Completion:
    source, end = analysis.file.source, analysis.file.checked_offset(offset)
    line = Span(source, source.text.rfind("\n", 0, end) + 1, end)
    typed, wanted, choices = _Cursor(analysis, line).wanted() if len(line.text) < _LONGEST_LINE else ("", "", [])
    # An editor closes quotes and brackets as they are opened, and a whole house rule brings its own.
    closers = re.match(r'"?\]?', source.text[end : end + 2]) if _CHANGE.match(typed) else None
    place = analysis.place(Span(source, end - len(typed), end + (closers.end() if closers else 0)))
    return Completion(place, _best(choices, wanted))


def _best(choices: Iterable[Choice], typed: str) -> list[Choice]:
    """What was typed, then names that start with it, then those that hold it, then those whose words hold its words."""
    whole, words = fold(typed), [fold(word) for word in re.findall(r"[^\W_]+", typed)]
    ranked: dict[str, tuple[int, Choice]] = {}
    for choice in choices:
        name, about = fold(choice.name), fold(f"{choice.label} {choice.words}")
        tests = (
            name == whole,
            name.startswith(whole),
            len(whole) > 1 and whole in name,
            len(whole) > 2 and all(map(about.count, words)),
        )
        if any(tests):
            ranked.setdefault(choice.label, (tests.index(True), choice))
    return [choice for _, choice in sorted(ranked.values(), key=lambda pair: pair[0])][:_MOST]


# What will be written over, the part of it to match, and all that could stand there.
_Wanted = tuple[str, str, Iterable[Choice]]


class _Cursor:
    """`line` runs from the start of the line to the cursor."""

    def __init__(self, analysis: Analysis, line: Span) -> None:
        self.analysis = analysis
        self.model = analysis.model
        self.line = line
        self.blocks = Nesting(analysis).around(line.end)
        self.path, self.block = self._innermost()

    def wanted(self) -> _Wanted:
        text, kind = self.line.text, self.block.kind if self.block else "file"
        bare = QUOTED.sub(lambda found: "_" * len(found[0]), text)
        word = re.split(r"\W", text)[-1]
        if kind == "table" and "|" in text:
            return self._cell()
        if "#" in bare.partition('"')[0] or _NEW_NAME.match(text):
            return "", "", ()
        if kind == "example" and re.match(r"\s*run\s", text, re.I):
            return self._run()
        if kind == "file" and (change := _CHANGE.match(text)):
            return change["typed"], change["rest"], c.changes(self.model, change["verb"].lower()[:3], change["rest"])
        if '"' in bare and not re.search(r"(?<!\{)\{[^{}]*$", inside := text[bare.index('"') + 1 :]):
            return inside, inside, self._quoted(text[: bare.index('"')])
        if text.strip() == word:
            return word, word, [*c.lines(kind), *(self._names() if kind in ("cases", "modifiers") else ())]
        return word, word, self._in_formula(text, text[: len(text) - len(word)])

    # ---- Where the cursor is ----

    def _innermost(self) -> tuple[list[str], n.Block | None]:
        """The path of the block that the line is in. For `add to`, that is the block which is added to."""
        path: list[str] = []
        block = None
        for node in self.blocks:
            if isinstance(node, n.Change):
                path, block = self._find([part.name for part in node.path])
            elif isinstance(node, n.Block):
                path, block = [*path, node.name.name], node
        return path, block

    def _find(self, ending: list[str]) -> tuple[list[str], n.Block | None]:
        def walk(body: tuple[n.Node, ...], path: list[str]) -> Iterator[tuple[list[str], n.Block | None]]:
            for node in body:
                if isinstance(node, n.Named):
                    yield [*path, node.name.name], node if isinstance(node, n.Block) else None
                    yield from walk(body_of(node) or (), [*path, node.name.name])

        found = [each for each in walk(self.model.merged.body, []) if each[0][-len(ending) :] == ending]
        return min(found, key=lambda each: len(each[0]), default=([], None))

    def _scope(self) -> Scope:
        if self.block and self.block.kind == "example":
            runs = [each for each in self.block.body if isinstance(each, n.Raw) and each.kind == "run"]
            above = [read_run(each.span, self.model).action for each in runs if each.span.end < self.line.start]
            return query_scope(above[-1]) if above and above[-1] else self.model.file
        target = _TARGET.match(self.line.text)
        first, *inner = (self._find(target["path"].split("."))[0][:-1] if target else self.path) or [""]
        scope = self.model.actions.get(first, self.model.file)
        if scope.kind == "action" and re.match(r"\s*always\s", self.line.text, re.I):
            return query_scope(scope)
        for name in inner:
            loop = scope.names.get(name)
            scope = loop.inner if loop and loop.kind == "loop" and loop.inner else scope
        return scope

    def _type_of(self, found: re.Match[str]) -> Type:
        with suppress(RuleError):
            formula = shared_parser().parse(self.line.part(*found.span("owner")), "formula", DEFAULT_LIMITS)
            term = self.analysis.checked.term(formula, self._scope())
            return item_type(term.type) if term else ANYTHING
        return ANYTHING

    # ---- Formulas ----

    def _names(self) -> Iterator[Choice]:
        written = _PARAMETERS.match(self.line.text)
        parameters = re.findall(r"\w+", written["names"]) if written else []
        for name in (*parameters, *(each.name for each in (self.block and self.block.parameters) or ())):
            yield c.word(name, "parameter", "a parameter")
        yield from c.names(self.model, self._scope())

    def _in_formula(self, text: str, before: str) -> Iterable[Choice]:
        if _TYPE.match(text):
            return c.types(self.model)
        if found := _AFTER_DOT.search(text):
            loop = self._scope().find(found["owner"])
            if loop and loop.kind == "loop" and loop.inner:
                return [c.named(each) for each in loop.inner.names.values() if each.kind == "value"]
            if not loop and found["owner"] in self.model.scales:
                return c.values(self.model.scales[found["owner"]])
            return c.columns(self._type_of(found))
        if re.search(r"(?<![\w.])[0-9.]+ $|distance\s+in\s+$", before):
            return [*c.units(self.model), *c.keywords()]
        if re.match(r"\s*next\s+$", before):
            return [c.named(each) for each in self.model.file.names.values() if each.kind == "state"]
        if re.search(r"\slike\s+$", before):
            return c.actions(self.model)
        likely = [each if each.kind == "level" else each.quoted() for each in self._quoted(before)]
        return [*likely, *self._names(), *c.keywords()]

    def _quoted(self, before: str) -> Iterable[Choice]:
        """The values that can follow, without their quotes."""
        if re.match(r"\s*extends\b", before, re.I):
            return c.parents(self.analysis.file.path)
        if (key := _KEY.search(before)) and (table := self.model.tables.get(key["table"])):
            return c.keys(table, int(bool(key["first"])))
        if declared := _DECLARED.match(before):
            kind = self.model.tables.get(declared["type"].strip()) or self.model.scales.get(declared["type"].strip())
            return c.values(kind) if kind else [c.word(each[1:-1], "choice") for each in QUOTED.findall(before)]
        compared = _COMPARED.search(before)
        return c.values(self._type_of(compared)) if compared else ()

    # ---- Raw text ----

    def _cell(self) -> _Wanted:
        text = self.line.text
        typed, table = text.rpartition("|")[2].lstrip(), self.model.tables.get(self.path[-1])
        rows = [each for each in body_of(self.blocks[-1]) or () if isinstance(each, n.Row)]
        if table is None or not rows:
            return "", "", ()
        place = len(split_row(self.line.part(len(text) - len(text.lstrip()), text.rindex("|") + 1)).cells)
        by_name = {fold(each.name): each for each in table.columns}
        header = [by_name.get(fold(re.split("[:=]", cell)[0])) for cell in rows[0].cells]
        has_header = any(header[:2]) or isinstance(self.blocks[-1], n.Block)
        if rows[0].span.start >= self.line.start and (has_header or not place):
            word = re.split(r"\W", typed)[-1]
            return word, word, c.types(self.model) if ":" in typed else c.columns(table)
        columns = header if has_header else table.columns
        column = columns[place] if place < len(columns) else None
        kind = table.columns[column.position].domain.type if column else ANYTHING
        typed = typed.rpartition(",")[2].lstrip() if kind.kind == "list" else typed
        is_new_name = column and column.position < len(table.keys) and kind.kind == "text"
        return typed, typed, () if is_new_name else c.values(item_type(kind))

    def _run(self) -> _Wanted:
        text = self.line.text
        run, word = read_run(self.line, self.model), re.split(r"\W", text)[-1]
        if re.fullmatch(r"\s*run\s+\w*", text, re.I) or run.action is None:
            return word, word, c.actions(self.model)
        last = run.words[-1] if run.words else None
        if last and last.value and last.value.end == self.line.end:
            typed = last.value.text
            if " " not in typed or typed.count('"') == 1:
                values = c.values(item_type(last.type or ANYTHING))
                if typed.startswith('"'):
                    return typed[1:], typed[1:], values
                return typed, typed, [each.quoted() if " " in each.name else each for each in values]
        if dotted := re.search(r"(\S+)\.\w*$", text):
            owner = self._scope_type(run.action, dotted[1])
            return word, word, c.columns(owner)
        inputs = map(c.named, run.action.inputs())
        return (
            word,
            word,
            [each._replace(offer=Offer("", each.name + "=" * ("yes or no" not in each.type))) for each in inputs],
        )

    def _scope_type(self, action: Scope, path: str) -> Type:
        name, *columns = path.split(".")
        binding = action.find(name)
        kind = binding.domain.type if binding and binding.domain else ANYTHING
        for column in columns:
            position = kind.column_names.exact.get(column) if isinstance(kind, Table) else None
            kind = kind.columns[position].domain.type if isinstance(kind, Table) and position is not None else ANYTHING
        return kind
