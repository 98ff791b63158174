"""The types of the operators: arithmetic, comparison and logic, on single values and on each item of a list."""

from collections.abc import Sequence
from functools import reduce

from ruledsl.checker.bands import span_type
from ruledsl.diagnostics import Pointer, RuleError, Span
from ruledsl.functions import lists
from ruledsl.functions.dice import DICE_SUMS
from ruledsl.functions.operators import (
    AMONG,
    ARITHMETIC,
    BETWEEN,
    COMPARISONS,
    IN_SPAN,
    LOGIC,
    NOT,
    ROW_KEY,
    TO,
    in_key,
)
from ruledsl.terms import kinds as t
from ruledsl.terms.fitting import ORDERED, fit, is_quoted, unify, written, wrong_type
from ruledsl.terms.kinds import Term
from ruledsl.values.text import quoted, suggestion
from ruledsl.values.types import DICE, NUMBER, TEXT, YES_NO, ListType, NamedType, Type, item_type

_PRODUCTS = {
    ("number", "*", "number"): 0,
    ("distance", "*", "number"): 0,
    ("number", "*", "distance"): 1,
    ("number", "/", "number"): 0,
    ("distance", "/", "number"): 0,
    ("distance", "/", "distance"): None,
    ("number", "^", "number"): 0,
}


def prefix(operator: str, operand: Term, span: Span) -> Term:
    if operator == "not":
        is_list = operand.type.kind == "list"
        return t.Apply(ListType(YES_NO) if is_list else YES_NO, span, NOT, (_yes_no(operand),), is_list)
    if item_type(operand.type).kind == "level":
        raise wrong_type(operand, NUMBER)
    if isinstance(operand, t.Constant) and operand.type.kind in ("number", "distance"):
        return t.Constant(operand.type, span, -operand.value if operator == "-" else operand.value)
    if operand.type.kind in ("list", "dice"):
        return _binary(operator, t.Constant(NUMBER, span, 0), operand, span)
    return _sum([operand], [-1 if operator == "-" else 1], span)


def chain(operators: Sequence[str], operands: list[Term], span: Span) -> Term:
    first = operators[0]
    if first == "otherwise":
        options, kind = unify(operands, "what it stands in for is")
        return t.Otherwise(kind, span, tuple(options))
    if first == "to":
        ends, kind = _ordered(operands)
        if kind.kind == "distance":
            raise wrong_type(ends[0], "numbers or levels", "`to` counts in")
        return t.Apply(ListType(kind), span, TO, tuple(ends))
    if first in ("in", "not in"):
        inside = _within(operands[0], operands[1], span)
        return inside if first == "in" else prefix("not", inside, span)
    if not any(operand.type.kind in ("list", "dice") for operand in operands):
        if first in ("and", "or"):
            return t.Logic(YES_NO, span, first, tuple(map(_yes_no, operands)))
        if first in ("+", "-"):
            return _sum(operands, [1, *(1 if operator == "+" else -1 for operator in operators)], span)
    steps = zip(operators, operands[1:], strict=True)
    return reduce(lambda a, step: _binary(step[0], a, step[1], a.span.through(step[1].span)), steps, operands[0])


def _yes_no(term: Term) -> Term:
    return fit(term, ListType(YES_NO) if term.type.kind == "list" else YES_NO)


def _ordered(terms: list[Term]) -> tuple[list[Term], Type]:
    terms, kind = unify(terms, "it is compared with")
    if kind.kind not in ORDERED:
        raise wrong_type(terms[0], "a number, a distance or a level", "a comparison needs")
    return terms, kind


def _sum(terms: Sequence[Term], signs: Sequence[int], span: Span) -> Term:
    return t.Sum(_sum_type(terms, signs, span), span, tuple(terms), tuple(signs))


def _sum_type(terms: Sequence[Term], signs: Sequence[int], span: Span) -> Type:
    """Numbers add to numbers and levels, and distances to distances. One level less another is a number."""
    for term in terms:
        if term.type.kind not in ORDERED:
            raise wrong_type(term, NUMBER)
    levels = [(term, sign) for term, sign in zip(terms, signs, strict=True) if term.type.kind == "level"]
    if not levels:
        return unify(terms, "it is added to")[1]
    for term in terms:
        fit(term, levels[0][0].type if term.type.kind == "level" else NUMBER, "it goes with")
    net = sum(sign for _, sign in levels)
    if net not in (0, 1):
        hint = (
            f"to use a level as a number, take another from it: ({levels[-1][0].span.text} - {terms[0].type.show(0)})"
        )
        raise RuleError("wrong-type", "levels cannot be added together or taken from a number", span, hint)
    return levels[0][0].type if net else NUMBER


def _binary(operator: str, a: Term, b: Term, span: Span) -> t.Apply:
    if a.type.kind == b.type.kind == "list" and operator in ("=", "!="):
        sides, kind = unify([a, b], "it is compared with")
        return t.Apply(YES_NO, span, COMPARISONS[operator], tuple(map(_comparable, sides)))
    if "list" in (a.type.kind, b.type.kind):
        return _each_item(operator, a, b, span)
    if operator in ("and", "or"):
        return t.Apply(YES_NO, span, LOGIC[operator], (_yes_no(a), _yes_no(b)))
    if operator in ("=", "!="):
        return t.Apply(YES_NO, span, COMPARISONS[operator], tuple(map(_comparable, _equatable(a, b))))
    if operator in ("<", "<=", ">", ">="):
        return t.Apply(YES_NO, span, COMPARISONS[operator], tuple(_ordered([a, b])[0]))
    if operator in ("+", "-") and "dice" in (a.type.kind, b.type.kind):
        return t.Apply(DICE, span, DICE_SUMS[operator], (fit(a, DICE), fit(b, DICE)))
    if operator in ("+", "-"):
        kind = _sum_type([a, b], [1, 1 if operator == "+" else -1], span)
        return t.Apply(kind, span, ARITHMETIC[operator], (a, b))
    kinds = ["number" if term.type.kind == "anything" else term.type.kind for term in (a, b)]
    if (kinds[0], operator, kinds[1]) not in _PRODUCTS:
        error = wrong_type(b if (kinds[0], operator, "number") in _PRODUCTS else a, NUMBER)
        error.notes = ("for more dice, write dice(2, d6)",) if "dice" in kinds else ()
        raise error
    side = _PRODUCTS[kinds[0], operator, kinds[1]]
    kind = NUMBER if side is None or kinds[side] == "number" else (a, b)[side].type
    return t.Apply(kind, span, ARITHMETIC[operator], (a, b))


def _each_item(operator: str, a: Term, b: Term, span: Span) -> t.Apply:
    """Check the operator on one item from each list, then run it on them all."""
    if operator in ("=", "!="):
        items = _equatable(_an_item(a), _an_item(b))
        a, b = (
            _comparable(side if side.type.kind == "list" else item) for side, item in zip((a, b), items, strict=True)
        )
    one = _binary(operator, _an_item(a), _an_item(b), span)
    for side, checked in zip((a, b), one.args, strict=True):
        if side.type.kind == "list" and not isinstance(checked, t.StandIn):
            raise wrong_type(side, checked.type)
    sides = [side if side.type.kind == "list" else checked for side, checked in zip((a, b), one.args, strict=True)]
    return t.Apply(ListType(one.type), span, one.operation, tuple(sides), each_item=True)


def _an_item(term: Term) -> Term:
    return t.StandIn(term.type.item, term.span) if isinstance(term.type, ListType) else term


def _comparable(term: Term) -> Term:
    """Rows are compared by key, so that an alias, or a row with an overridden cell, is still that row."""
    if item_type(term.type).kind != "row":
        return term
    if isinstance(term, t.Constant):
        return t.Constant(TEXT, term.span, term.value.key)
    is_list = term.type.kind == "list"
    return t.Apply(ListType(TEXT) if is_list else TEXT, term.span, ROW_KEY, (term,), is_list)


def _equatable(a: Term, b: Term) -> list[Term]:
    if is_quoted(a) and not is_quoted(b):
        return _equatable(b, a)[::-1]
    if is_quoted(b) and not is_quoted(a) and isinstance(a.type, NamedType):
        try:
            return [a, fit(b, a.type)]
        except RuleError as error:
            name = written(a).strip("`")
            error.message = f"{name} is never {quoted(b.value)}"
            error.hint = error.hint or suggestion(b.value, a.type.choices()) or "use one of the values below"
            where = f" ({a.binding.span.place(b.span)})" if isinstance(a, t.Read) else ""
            note = f"{name} is {a.type.describe()}{where}"
            error.notes = (Pointer(note, a.binding.span) if isinstance(a, t.Read) else note,)
            raise
    if {a.type.kind, b.type.kind} == {"dice", "number"}:
        raise wrong_type(a if a.type.kind == "dice" else b, NUMBER, "it is compared with")
    return unify([a, b], "it is compared with")[0]


def _within(value: Term, items: Term, span: Span) -> Term:
    if isinstance(items, t.Apply) and items.operation is TO:
        one, *ends = _ordered([_an_item(value), *items.args])[0]
        if value.type.kind == "list":
            return t.Apply(ListType(YES_NO), span, BETWEEN, (fit(value, ListType(one.type)), *ends), each_item=True)
        return t.Apply(YES_NO, span, BETWEEN, (one, *ends))
    if spans := span_type(items):
        test = IN_SPAN if items.type is spans else in_key(spans)
        return t.Apply(YES_NO, span, test, (fit(value, spans.ends, f"{written(items)} covers"), items))
    if not isinstance(items.type, ListType):
        is_dashed = isinstance(items, t.Sum) and items.signs == (1, -1)
        cure = f"write {' to '.join(end.span.text for end in items.parts)}" if is_dashed else ""
        raise wrong_type(items, 'a list, like ["a", "b"] or 1 to 3', "`in` needs", cure)
    if value.type.kind == "list":
        raise wrong_type(value, "a single value")
    if isinstance(items, t.ListOf):
        pairs = [_equatable(value, item) for item in items.items]
        if pairs and all(pair[0] is value for pair in pairs):
            options = tuple(_comparable(pair[1]) for pair in pairs)
            listed = t.ListOf(ListType(options[0].type), items.span, options)
            return t.Apply(YES_NO, span, AMONG, (_comparable(value), listed))
    return t.Apply(YES_NO, span, lists.ANY, (_each_item("=", value, items, span),))
