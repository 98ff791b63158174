"""The form of a term: what it says, without its place or its spelling, so that two rulesets' terms can be compared."""

from collections.abc import Hashable

from attrs import fields

from ruledsl.terms import kinds as t
from ruledsl.terms.kinds import Term
from ruledsl.terms.operations import Operation
from ruledsl.terms.scopes import Binding
from ruledsl.values.tables import Column, Table
from ruledsl.values.types import ListType, Type, Value

_COMMON_FIELDS = len(fields(t.BaseTerm))


def form(part: object) -> Hashable:
    """A name counts as itself, and not as what it stands for, so a change shows only in the term where it was made."""
    match part:
        case t.Constant():
            return value_form(part.value, part.type)
        case t.Assume() | t.Within():
            return form(part.value)
        case t.Arm():
            return form(part.result)
        case t.Read() if not part.binding.name:
            return form(part.binding.term)
        case t.ChosenCell():
            return "chosen cell", form(part.row), form(part.key)
        case t.BaseTerm():
            own = fields(type(part))[_COMMON_FIELDS:]
            return type(part).__name__, *(form(getattr(part, field.name)) for field in own)
        case Binding() | Table() | Column() | Operation():
            return part.name
        case tuple():
            return tuple(map(form, part))
    assert isinstance(part, Hashable)
    return part


def value_form(value: Value, kind: Type) -> Hashable:
    """`100 cm` and `1 m` have one form. A level or a row goes by its name."""
    if value is None:
        return None
    if isinstance(kind, ListType):
        return tuple(value_form(item, kind.item) for item in value)
    return kind.kind, value.key if kind.kind == "row" else kind.show(value) if kind.kind == "level" else value


def unwrapped(term: Term) -> Term:
    """A term without what only marks it or checks it."""
    while isinstance(term, t.Assume | t.Within | t.Arm) or (isinstance(term, t.Read) and not term.binding.name):
        inner = term.binding.term if isinstance(term, t.Read) else term.parts[0]
        assert inner
        term = inner
    return term
