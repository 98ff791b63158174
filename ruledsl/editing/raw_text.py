"""Finds the spans in text that the grammar leaves raw: cells, quoted words and `run` lines."""

import re
from contextlib import suppress
from typing import NamedTuple

from attrs import define, field

from ruledsl.checker.model import Model
from ruledsl.diagnostics import RuleError, Span
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.tables import Table
from ruledsl.values.text import Names
from ruledsl.values.types import Type

QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_REQUEST_WORD = re.compile(r"""(?P<key>[^\s="']+)\s*=\s*(?P<value>"[^"]*"?|'[^']*'|\S*)|\S+""")


def trimmed(span: Span) -> Span:
    """Without spaces, a last comma, and the quotes or brackets round it all."""
    start, text = len(span.text) - len(span.text.lstrip()), span.text.strip().removesuffix(",")
    if len(text) > 1 and text[0] + text[-1] in ('""', "''", "()", "[]"):
        return trimmed(span.part(start + 1, start + len(text) - 1))
    return span.part(start, start + len(text))


def name_in(span: Span) -> Span:
    """A name's node takes in any brackets round it."""
    return trimmed(span) if span.text[:1] == "(" else span


def items(span: Span) -> list[Span]:
    span = trimmed(span)
    return [trimmed(span.part(*found.span())) for found in re.finditer(r"(?:[^,]|(?<=[0-9]),(?=[0-9]))+", span.text)]


@define
class RequestWord:
    """`weapon.caliber=9mm`, or a flag. `path` has the input and each column, as far as they are known."""

    path: list[tuple[Span, object]] = field(factory=list)
    type: Type | None = None
    value: Span | None = None


class RunLine(NamedTuple):
    action: Scope | None
    action_span: Span
    words: list[RequestWord]


def read_run(line: Span, model: Model) -> RunLine:
    """It reads as much as it can of a line with mistakes."""
    found = list(_REQUEST_WORD.finditer(line.text))[1:]
    run = RunLine(None, line.part(*found[0].span()) if found else line, [])
    with suppress(RuleError):
        run = run._replace(action=Names(model.actions.items()).find(run.action_span.text))
        inputs = Names((each.name, each) for each in (run.action.inputs() if run.action else ()))
        for each in found[1:]:
            span = line.part(*each.span())
            word = _key(line.part(*each.span("key")) if each["key"] else trimmed(span), inputs)
            if each["key"]:
                word.value = line.part(*each.span("value"))
            elif not (word.type and word.type.kind == "yes/no") and run.words and run.words[-1].value:
                run.words[-1].value = run.words[-1].value.through(span)
                continue
            run.words.append(word)
    return run


def _key(span: Span, inputs: Names[Binding]) -> RequestWord:
    word = RequestWord()
    for found in re.finditer(r"[^.]+", span.text):
        table, word.type = word.type, None
        if isinstance(table, Table):
            with suppress(RuleError):
                word.type = (column := table.column(found[0])).domain.type
                word.path.append((span.part(*found.span()), (table, column)))
        elif not found.start() and (binding := inputs.find(found[0])) and binding.domain:
            word.type = binding.domain.type
            word.path.append((span.part(*found.span()), binding))
    return word
