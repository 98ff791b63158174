"""What a line calls a figure whose own name would not do."""

from collections.abc import Sequence

from ruledsl.engine.recording import Entry
from ruledsl.explain.facts import tests_of
from ruledsl.explain.trace import settle, term_of
from ruledsl.functions.operators import TO
from ruledsl.terms import kinds as t
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.types import DistanceType, item_type
from ruledsl.wording.phrases import Phrase, singular, spaced
from ruledsl.wording.terms import named_test


def subject_name(term: t.Read | t.Call) -> str:
    """A formula that is given a list says which, since a line would show only the list's items."""
    name, args = spaced(term.binding.name), term.args if isinstance(term, t.Call) else ()
    if len(args) == 1 and isinstance(args[0], t.Read) and args[0].type.kind == "list":
        return f"{name} of {spaced(args[0].binding.name)}"
    return name


def input_name(binding: Binding) -> str:
    """The item of an `each` is known by the list that it comes from, since the pass has the name of the `each`."""
    items = binding.scope.parent.names[binding.name].term if binding.kind == "item" and binding.scope.parent else None
    items = items.results[0] if isinstance(items, t.Cases) else items
    if isinstance(items, t.Read):
        return singular(spaced(items.binding.name))
    is_counted = isinstance(items, t.Apply) and items.operation is TO
    return "value" if items and item_type(items.type).kind == "number" and not is_counted else spaced(binding.name)


def named_cause(result: Entry, choices: Sequence[Entry]) -> Phrase | None:
    """For a written amount, the name of the test that brought it in, when that test has been explained already."""
    held = [settle(test).entry.what for choice in choices for test in tests_of(choice) if test.value]
    is_amount = isinstance(result.what, t.Constant) and result.what.type.kind == "number" and result.value
    return named_test(held[-1].binding, True) if is_amount and held and isinstance(held[-1], t.Read) else None


def roll_name(roll: Entry) -> str:
    return "rolls" if term_of(roll).type.kind == "list" else "roll"


def unit_name(term: Term) -> str:
    """The unit's name, for the likes of `1 m`."""
    kind = term.type
    is_one = isinstance(term, t.Constant) and isinstance(kind, DistanceType) and term.value == kind.unit_size
    return kind.unit if is_one and isinstance(kind, DistanceType) else ""
