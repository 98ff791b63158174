"""The functions that do not simply take the values of their arguments, and so have kinds of term of their own."""

from ruledsl.diagnostics import Span
from ruledsl.functions.entries import BuiltIn
from ruledsl.terms.fitting import fit, wrong_type
from ruledsl.terms.kinds import Given, Mean, Previous, Read, Requested, Term
from ruledsl.values.types import NUMBER, TEXT, YES_NO, ListType, item_type


def _previous(args: list[Term], span: Span) -> Term:
    name, first = args
    assert isinstance(name, Read)
    kind = first.type
    if item_type(kind).kind == "anything":
        raise wrong_type(first, "a value that shows its type")
    if item_type(kind).kind == "text":  # Later passes can give other words than the first.
        kind = ListType(TEXT) if kind.kind == "list" else TEXT
    return Previous(kind, span, name.binding, first)


def _mean(args: list[Term], span: Span) -> Term:
    value = args[0] if args[0].type.kind == "distance" else fit(args[0], NUMBER)
    return Mean(value.type, span, value)


def _requested(args: list[Term], span: Span) -> Term:
    (name,) = args
    if not (isinstance(name, Read) and name.binding.domain):
        raise wrong_type(name, "the name of an input", "requested needs")
    return Requested(YES_NO, span, name)


ENTRIES = [
    BuiltIn("given(name)", "Whether it has a value.", lambda args, span: Given(YES_NO, span, args[0])),
    BuiltIn("requested(input)", "Whether the request gives it, and does not leave it to its default.", _requested),
    BuiltIn("previous(name, first_value)", "A name's value in the pass before.", _previous, 2, 2),
    BuiltIn(
        "chance(hits > 0)",
        "The exact chance of a test, over all the ways that the dice can fall.",
        lambda args, span: Mean(NUMBER, span, fit(args[0], YES_NO)),
    ),
    BuiltIn("mean(damage)", "The exact mean, over all the ways that the dice can fall.", _mean),
]
