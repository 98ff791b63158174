"""Fits terms to the type that their place needs."""

from collections.abc import Sequence
from typing import TypeGuard

from ruledsl.diagnostics import Pointer, RuleError, Span
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.terms.kinds import Apply, Cell, Constant, ListOf, Read, Term
from ruledsl.terms.operations import Operation, always
from ruledsl.terms.scopes import INPUT_KINDS, Binding
from ruledsl.values.dice import Dice
from ruledsl.values.tables import Table
from ruledsl.values.text import quoted
from ruledsl.values.types import ANYTHING, DICE, TEXT, DistanceType, ListType, NamedType, TextType, Type, item_type

ORDERED = ("number", "distance", "level", "anything")
AMOUNTS = ("number", "yes/no", "distance")  # Those that have a mean.
TOTALLED = ("number", "yes/no")  # The outputs that have a total over several rounds.
# A number where dice are needed is that bonus, with no dice.
FLAT_DICE = Operation("flat dice", lambda bonus: Dice((), bonus), "{0}", bounds=lambda bonus: bonus, is_safe=always)


def reference(binding: Binding, span: Span) -> Read:
    term = binding.term
    return Read(binding.domain.type if binding.domain else term.type if term else ANYTHING, span, binding)


def is_quoted(term: Term) -> TypeGuard[Constant]:
    return isinstance(term, Constant) and term.type.kind == "text"


def written(term: Term) -> str:
    """How the author wrote a term, for a message."""
    text = " ".join(term.span.text[:200].split())
    return f"`{text}`" if len(text) <= 40 else "this"


def wrong_type(term: Term, wanted: Type | str, why: str = "", cure: str = "") -> RuleError:
    noun = wanted if isinstance(wanted, str) else wanted.noun
    message = f"{written(term)} is {term.type.noun}, but {why or 'this place needs'} {noun}"
    notes = []
    if isinstance(term, Cell) and term.type is TEXT:
        cure = (
            cure or f"correct the cells of {term.column.name}, or give it a type after a colon to see which do not fit"
        )
        notes.append(Pointer(f"the column is headed at {term.column.span.place(term.span)}", term.column.span))
    if isinstance(term, Read) and term.binding.kind in ("value", *INPUT_KINDS) and term.binding.name:
        defined = term.binding.span
        notes.append(Pointer(f"{term.binding.name} is defined at {defined.place(term.span)}", defined))
    cure = cure or _cure(term, wanted if isinstance(wanted, Type) else ANYTHING)
    error = RuleError("wrong-type", message, term.span, cure, notes)
    return error.about(term.span.text, term.type.noun) if term.span.text.replace(".", "_").isidentifier() else error


def _cure(term: Term, wanted: Type) -> str:
    have, text = term.type.kind, written(term).strip("`") if written(term) != "this" else "..."
    if have == "dice" and isinstance(term, Read) and term.binding.kind == "value":
        return f"define {text} = roll(...) for one roll that every use shares, or write roll({text}) for a new one"
    if have == "dice":
        return f"dice give a number only when they are rolled: roll({text})"
    if have == "list":
        return "go through its items with `each`, or make one value of it with sum, count, any, all, min or max"
    if have == "span":
        return f"ask whether something lies within it, with `in`: ... in {text}"
    if have == "row":
        return f"pick one of its columns: {text}.column"
    if isinstance(wanted, Table) and [have] == [key.kind for key in wanted.lookup_types]:
        return f"look its row up: {wanted.name}[{text}]"
    if have == "number" and isinstance(wanted, DistanceType):
        return _cure_with_unit(term, text, wanted)
    if isinstance(term.type, DistanceType) and wanted.kind == "number":
        return f"divide it by a unit to get a number: {text} / 1 {term.type.unit}"
    return {
        ("yes/no", "number"): f"write (if {text} then 1 else 0)",
        ("number", "yes/no"): f"compare it with something: {text} > 0",
        ("level", "number"): "one level minus another is a number",
        ("number", "level"): "a level plus a number is a level",
        ("text", "yes/no"): f'compare it with one of its choices: {text} = "..."',
    }.get((have, wanted.kind), "change it, or what it goes with, so that the two agree")


def _cure_with_unit(number: Term, text: str, wanted: DistanceType) -> str:
    """The unit that is offered must be the right one, so a cell's is taken from its heading."""
    if isinstance(number, Constant):
        return f"give it a unit: {text} {wanted.unit}"
    while isinstance(number, Apply) and number.args:
        number = number.args[0]
    if isinstance(number, Cell):
        if named := number.column.named_unit(wanted.units):
            return f"write {text} * 1 {named.unit}"
        if number.column.remark.isalpha():
            return f"say how long the heading's unit is, with a line like `unit {number.column.remark} = 2 m`"
    return f"write {text} * 1 {wanted.unit}, or with the unit that it is in"


def fit(term: Term, wanted: Type, why: str = "") -> Term:
    """The term as a value of the wanted type. Quoted text can name a choice, a row or a level, and numbers are dice."""
    if is_quoted(term) and isinstance(wanted, NamedType):
        try:
            return Constant(wanted, term.span, wanted.read(term.value, DEFAULT_LIMITS))
        except RuleError as error:
            error.notes = (f"this must be {wanted.describe()}",)
            raise error.at(term.span) from None
    if isinstance(wanted, ListType) and isinstance(term, ListOf):
        return ListOf(wanted, term.span, tuple(fit(item, wanted.item, why) for item in term.items))
    if wanted.kind == "dice" and term.type.kind == "number":
        return Apply(DICE, term.span, FLAT_DICE, (term,))
    if not term.type.matches(wanted):
        raise wrong_type(term, wanted, why)
    have, want = item_type(term.type), item_type(wanted)
    if want.kind == have.kind == "text" and want.choices():
        strays = [choice for choice in have.choices() if choice not in want.choices()]
        if strays or not have.choices():
            message = (
                f"{written(term)} can be {quoted(strays[0]) if strays else 'any text'}, which is not a choice here"
            )
            raise RuleError("unknown-choice", message, term.span, f"make it {want.describe()}").about(
                strays[0] if strays else term.span.text
            )
    return term


def unify(terms: Sequence[Term], why: str) -> tuple[list[Term], Type]:
    """Bring values that stand in for each other, such as the results of a ladder, to one type."""
    kinds = [term.type for term in terms if item_type(term.type).kind != "anything"] or [term.type for term in terms]
    nouns = [kind.noun for kind in kinds[:50]]
    firm = [kind for kind in kinds if kind.kind not in ("text", "number")]
    if all(is_quoted(term) or term.type.kind not in ("text", "number") for term in terms) and firm:
        kind = firm[0]
    elif any(kind.kind == "dice" for kind in firm):
        kind = DICE
    else:
        kind = kinds[nouns.index(max(nouns, key=nouns.count))] if kinds else ANYTHING
    if item_type(kind).kind == "text":
        texts = [item_type(each) for each in kinds if item_type(each).kind == "text"]
        choices = tuple(dict.fromkeys(choice for text in texts for choice in text.choices()))
        merged = TextType(choices) if all(text.choices() for text in texts) else TEXT
        kind = ListType(merged) if isinstance(kind, ListType) else merged
    return [fit(term, kind, why) for term in terms], kind
