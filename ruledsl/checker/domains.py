"""What values can be: units, scales, and the types that inputs and columns declare."""

from functools import partial

from ruledsl.checker.model import Model
from ruledsl.checker.report import Report, duplicate
from ruledsl.diagnostics import Correction, RuleError, Span
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.values.numbers import Number, simplest, whole
from ruledsl.values.text import listing, quoted, suggestion
from ruledsl.values.types import (
    DICE,
    NUMBER,
    TEXT,
    WHOLE,
    YES_NO,
    DistanceType,
    Domain,
    ListType,
    Scale,
    TextType,
    Type,
)
from ruledsl.values.units import BUILT_IN_UNITS, find_unit

_SIMPLE_TYPES: dict[str, Type] = {"number": NUMBER, "whole": WHOLE, "text": TEXT, "yes/no": YES_NO, "dice": DICE}
_ELSEWHERE = {
    **dict.fromkeys(["int", "integer"], "whole"),
    **dict.fromkeys(["float", "decimal", "real", "fraction"], "number"),
    **dict.fromkeys(["bool", "boolean", "flag", "checkbox", "yes", "yesno"], "yes/no"),
    **dict.fromkeys(["str", "string"], "text"),
    "list": "list of whole",
}


def declare_units(model: Model, report: Report, limits: Limits) -> None:
    lines = {node.name.name: node for node in model.merged.body if isinstance(node, n.Unit)}
    known = {**BUILT_IN_UNITS, **lines}

    def size(name: str, chain: tuple[str, ...]) -> Number:
        limits.require("depth", len(chain))
        if name in chain:
            circle = " is measured in ".join((*chain[chain.index(name) :], name))
            raise RuleError("cycle", f"{circle}, which never ends", hint="measure it in another unit")
        if name not in lines:
            amount, unit = BUILT_IN_UNITS[name]
        else:
            quantity = lines[name].size
            assert quantity.unit
            amount, unit = quantity.amount, find_unit(quantity.unit.name, known)
            if not amount:
                raise RuleError("bad-value", "a unit cannot be 0 long", quantity.span, "give it a length")
        return simplest(amount * size(unit, (*chain, name))) if unit else amount

    for name in known:
        model.units[name] = 1
        with report.about(next((lines[unit].span for unit in (name, "m", "ft") if unit in lines), None)):
            model.units[name] = size(name, ())


def declare_scale(model: Model, node: n.Scale, report: Report) -> None:
    first = 0
    seen: dict[str, Span] = {}
    with report.about(node.span):
        first = whole(literal(model, node.first, NUMBER), "a scale's first number") if node.first else 0
    for level in node.levels:
        if not level.name:
            report.add(RuleError("bad-value", "a level needs a name", level.span, "write one between the quotes"))
        elif seen.setdefault(level.name, level.span) is not level.span:
            report.add(duplicate(f"the level {level.name}", level.span, seen[level.name]))
    model.scales[node.name.name] = scale = Scale(node.name.name, first, tuple(seen))
    for name in seen:
        model.levels.setdefault(name.replace(" ", "_"), []).append(scale)


def literal(model: Model, node: n.Node, kind: Type) -> Number:
    """A number, distance or level that has to be written out, such as a bound."""
    if isinstance(node, n.Prefix) and node.operator != "not" and not isinstance(kind, Scale):
        return literal(model, node.operand, kind) * (-1 if node.operator == "-" else 1)
    if isinstance(node, n.Name | n.Text) and isinstance(kind, Scale):
        level: Number | None = kind.names.find(node.name if isinstance(node, n.Name) else node.text)
        if level is not None:
            return level
    if (
        isinstance(node, n.Quantity)
        and isinstance(kind, DistanceType)
        and (node.unit or kind.declared or not node.amount)
    ):
        return simplest(node.amount * model.units[find_unit(node.unit.name, model.units) if node.unit else kind.unit])
    if isinstance(node, n.Quantity) and kind.kind == "number" and not node.unit:
        return node.amount
    if kind.kind not in ("number", "distance", "level"):
        raise RuleError("wrong-type", f"{kind.noun} cannot have bounds", node.span, "remove `at least` and `at most`")
    raise RuleError("wrong-type", f"this must be {kind.noun}, written out", node.span, "a formula cannot stand here")


def read_domain(model: Model, node: n.TypeName, report: Report) -> Domain:
    kind = _named_type(model, node.name, node.unit, report) if node.name else _choices(node.choices)
    least, most = (literal(model, bound, kind) if bound else None for bound in (node.bounds.least, node.bounds.most))
    report.refer(node.span, (node, kind))
    if least is not None and most is not None and least > most:
        raise RuleError("out-of-range", "no value fits between these bounds", node.span, "swap them")
    return Domain(ListType(kind) if node.is_list else kind, least, most)


def _choices(choices: tuple[n.Text, ...]) -> Type:
    seen: dict[str, Span] = {}
    for choice in choices:
        if seen.setdefault(choice.text, choice.span) is not choice.span:
            raise duplicate(f"the choice {quoted(choice.text)}", choice.span, seen[choice.text])
    return TextType(tuple(seen))


def _named_type(model: Model, name: n.Name, unit: n.Name | None, report: Report) -> Type:
    if name.name.lower() == "distance" and name.name not in model.tables:
        try:
            return DistanceType(model.units, find_unit(unit.name, model.units) if unit else "m", bool(unit))
        except RuleError as error:
            assert unit
            raise report.unknown(unit.name, partial(error.at, unit.span)) from None
    if unit:
        raise RuleError("wrong-type", "only a distance has a unit", unit.span, f"write `distance in {unit.name}`")
    if kind := model.tables.get(name.name) or model.scales.get(name.name) or _SIMPLE_TYPES.get(name.name.lower()):
        return kind
    raise report.unknown(name.name, lambda: _unknown_type(model, name))


def _unknown_type(model: Model, name: n.Name) -> RuleError:
    known = [*_SIMPLE_TYPES, "distance", *model.scales, *model.tables]
    notes = [f'the types are {listing(known)}, `one of "a", "b"` and `list of` any of them']
    message = f"{quoted(name.name)} is not a type, a scale or a table"
    usual = _ELSEWHERE.get(name.name.lower()) or (name.name in model.units and f"distance in {name.name}")
    hint = Correction(f"write `{usual}`", name.name, usual) if usual else suggestion(name.name, known)
    hint = hint or "use one of the types below"
    return RuleError("unknown-name", message, name.span, hint, notes).about(name.name, "type")
