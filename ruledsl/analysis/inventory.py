"""Lists the rules of a checked ruleset as a tree of articles, for `changes` to compare."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve

from ruledsl.checker.model import Model
from ruledsl.diagnostics import Span
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import calls
from ruledsl.terms.forms import form, unwrapped, value_form
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.numbers import show_number
from ruledsl.values.tables import Column, Row, Table
from ruledsl.wording import Wording, spaced
from ruledsl.wording.terms import written_figure

UNUSED = "unused"  # The form of a formula that nothing calls. It has no terms, and no effect.


class Article(NamedTuple):
    """One rule. Among its neighbours it is known by its `kind` and `key`, and it has changed if its `form` has.

    `label` and `words` say those two to a reader. What is in `parts` is left out of the form.
    """

    kind: str
    key: Hashable
    label: str
    form: Hashable
    words: str
    span: Span | None
    path: tuple[str, ...]
    parts: Sequence["Article"] = ()


def inventory(model: Model) -> list[Article]:
    articles = [
        Article("unit", name, name, size, f"{show_number(size)} m", None, (name,)) for name, size in model.units.items()
    ]
    for name, scale in model.scales.items():
        words = f"{', '.join(scale.levels)}, from {scale.first}"
        articles.append(Article("scale", name, name, (scale.first, scale.levels), words, None, (name,)))
    articles += map(_table, model.tables.values())
    rules = _Rules(model)
    articles += rules.scope(model.file, ())
    spans = {node.name.name: node.name.span for node in model.merged.body if isinstance(node, n.Block)}
    for name, action in model.actions.items():
        articles.append(Article("action", name, name, None, "", spans[name], (name,), [*rules.scope(action, (name,))]))
    return articles


def _table(table: Table) -> Article:
    path, columns = (table.name,), table.columns[len(table.keys) :]
    names: defaultdict[str, list[str]] = defaultdict(list)
    for name, row in table.names.exact.items():
        names[row.key].append(name)
    parts = [Article("column", column.name, column.name, None, "", column.span, path) for column in columns]
    for row in table.rows:
        cells, known_as = [_cell(row, column, path) for column in columns], names[row.key]
        parts.append(Article("row", row.key, row.key, frozenset(known_as), ", ".join(known_as), row.span, path, cells))
    return Article("table", table.name, table.name, None, "", table.span, path, parts)


def _cell(row: Row, column: Column, path: tuple[str, ...]) -> Article:
    """Words beside a figure, as in "1d8 piercing", are part of the rule. The figure's spelling is not."""
    value, kind, printed = row.cells[column.position], column.domain.type, row.printed(column.position)
    remarks = re.findall(r"[^\W\d]{3,}", printed.lower()) if value is None or kind.kind in ("number", "dice") else []
    shape = value_form(value, kind), *remarks
    return Article("cell", column.name, column.name, shape, printed, row.cell_span(column.position), path)


class _Rules:
    def __init__(self, model: Model) -> None:
        self.words = Wording()
        self.bodies = {call.node: call.term for call in calls([model.file, *model.actions.values()])}

    def scope(self, scope: Scope, path: tuple[str, ...]) -> Iterator[Article]:
        for binding in scope.names.values():
            if binding.kind != "item" and not isinstance(binding.node, n.Name):  # A flag comes with its modifier.
                yield self._name(binding, (*path, binding.name))
        for line in scope.all_lines:
            yield from self._line(line, path)
        for test in scope.stops:
            yield Article("stop", form(test), "", None, f"if {self.words.test(test)}", test.span, path)

    def _name(self, binding: Binding, path: tuple[str, ...]) -> Article:
        term = self.bodies.get(binding.node) if binding.kind == "formula" else binding.term
        article = Article("definition", binding.name, binding.name, form(term), "", binding.span, path)
        if binding.domain:
            kind, *bounds = binding.domain
            choices = frozenset(kind.choices()) if kind.kind == "text" else getattr(kind, "whole", None)
            allowed = binding.domain.describe() if kind.kind != "row" else kind.noun
            parts = [
                Article("values", "", "", (kind.noun, choices, *bounds), allowed, binding.span, path),
                Article("default", "", "", form(term), self.words.say(term) if term else "", binding.span, path),
            ]
            return article._replace(kind=binding.kind, form=None, words=binding.description, parts=parts)
        if term is None:
            return article._replace(form=UNUSED)
        article = article._replace(words=self.words.say(term))
        if binding.kind == "loop" and binding.inner:
            only_if = binding.inner.only_if
            article = article._replace(
                form=(article.form, form(only_if)),
                words=article.words + (f" if {self.words.test(only_if)}" if only_if else ""),
            )
            return article._replace(kind="loop", parts=[*self.scope(binding.inner, path)])
        return self._block(article, unwrapped(term))

    def _block(self, article: Article, term: Term) -> Article:
        """A ladder, `modifiers` or `cases` is compared line by line."""
        words, path = self.words, article.path
        total = term
        bounds: list[Hashable] = []
        while isinstance(total, t.Apply) and total.span is total.args[0].span:
            bounds.append((total.operation.name, form(total.args[1:])))
            total = total.args[0]
        if isinstance(total, t.Modifiers):
            return article._replace(
                form=("modifiers", total.only, *bounds), parts=[self._modifier(m, path) for m in total.lines]
            )
        if isinstance(term, t.Ladder):
            steps = [
                Article("step", form(limit), f"up to {words.say(limit)}", form(arm), words.say(arm), arm.span, path)
                for limit, arm in zip(term.limits, term.results, strict=True)
            ]
            end = Article("step", None, "beyond", form(term.ending), words.ending(term), term.ending.span, path)
            return article._replace(form=("ladder", form(term.subject)), parts=[*steps, end])
        if isinstance(term, t.Cases) and isinstance(term.default, t.Arm):
            cases = [
                Article("case", form(test), f"if {words.test(test)}", form(arm), words.say(arm), arm.span, path)
                for test, arm in zip(term.tests, term.results, strict=True)
            ]
            end = Article(
                "case", None, "otherwise", form(term.default), words.say(term.default), term.default.span, path
            )
            return article._replace(form="cases", parts=[*cases, end])
        return article._replace(words=words.signed(term)) if _is_written_with_a_plus(term) else article

    def _modifier(self, line: t.Modifier, path: tuple[str, ...]) -> Article:
        is_plain = isinstance(line.test, t.Constant) or (
            isinstance(line.test, t.Read) and isinstance(line.test.binding.node, n.Name)
        )
        words = self.words.signed(line.amount) + ("" if is_plain else f" if {self.words.test(line.test)}")
        shape = form(evolve(line, words=line.amount))
        return Article("modifier", form(line.words), self.words.text(line.words), shape, words, line.span, path)

    def _line(self, line: Term, path: tuple[str, ...]) -> Iterator[Article]:
        words, step = self.words, t.bare(line)
        test, when = (form(line.test), f"if {words.test(line.test)}") if isinstance(line, t.When) else (None, "")
        match step:
            case t.Refuse() | t.Note():
                kind = "refusal" if isinstance(step, t.Refuse) else "note"
                yield Article(kind, form(step.words), words.text(step.words), test, when, step.span, path)
            case t.Next():
                said = f"{words.say(step.value)} {when}".rstrip()
                name = step.state.name
                yield Article("next", name, spaced(name), (test, form(step.value)), said, step.span, path)
            case t.Show():
                yield Article("output", step.name, spaced(step.name), test, when, step.span, path)


def _is_written_with_a_plus(term: Term) -> bool:
    return bool(written_figure(term)) and term.span.text.startswith("+")
