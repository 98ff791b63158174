"""All that an action gives, as formulas that `odds --of` takes."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from math import gcd

from ruledsl.api.action import Action
from ruledsl.compiler.failures import ABSENT, Failed
from ruledsl.diagnostics import RuleError
from ruledsl.odds.work import Weights
from ruledsl.terms.forms import value_form
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Scope
from ruledsl.values.types import Type, item_type


def _of_list(name: str, kind: Type) -> list[str]:
    """There are far too many whole lists of rolls to compare, so a list goes by its first item and its total."""
    totals = {"number": "sum", "distance": "sum", "yes/no": "count", "level": "max"}
    total = totals.get(item_type(kind).kind)
    return [f"{name}[1]", *([f"{total}({name})"] if total else [])]


def formulas(scope: Scope) -> list[str]:
    """The outputs, the states that it changes, and then what the passes of its loops show."""
    found = []
    for name, term in scope.outputs.items():
        found += _of_list(name, term.type) if term.type.kind == "list" and term.random else [name]
    found += [state.name for state in scope.after]
    for loop in scope.names.values():
        for name, term in loop.inner.outputs.items() if loop.kind == "loop" and loop.inner else ():
            found += _of_list(f"{loop.name}.{name}", term.type)
    return found


def terms(action: Action, names: Iterable[str]) -> dict[str, Term]:
    """Those of some formulas that mean something in this action."""
    found = {}
    for name in names:
        with suppress(RuleError):
            found[name] = action.scope.outputs.get(name) or action.check_text(name)
    return found


def odds_form(weights: Weights, kind: Type) -> Hashable:
    """Equal for equal odds, even from two rulesets. An error goes by its code."""
    merged: dict[Hashable, int] = {}
    for value, weight in weights.items():
        if type(value) is not int or kind.kind == "level":
            value = value.error.code if type(value) is Failed else value if value is ABSENT else value_form(value, kind)
            value = value[1] if type(value) is tuple and value[:1] in (("number",), ("distance",)) else value
        merged[value] = merged.get(value, 0) + weight
    common = gcd(*merged.values())
    return frozenset(merged.items() if common == 1 else [(value, each // common) for value, each in merged.items()])
