"""The operations on inputs and states: missing one, and holding one to its bounds."""

from typing import NoReturn

from ruledsl.compiler.failures import Missing
from ruledsl.diagnostics import LimitError, NotGiven, RuleError
from ruledsl.limits import Limits
from ruledsl.terms import kinds as t
from ruledsl.terms.bounds import NO_VALUE, VAST, Bounds, of_domain
from ruledsl.terms.operations import MISSING, Operation, ThresholdRule
from ruledsl.terms.scopes import Binding
from ruledsl.values.numbers import bounded
from ruledsl.values.types import Value


class MissingInput(NotGiven):
    """The request leaves out an input that is needed. `input` is its name."""

    def __init__(self, binding: Binding) -> None:
        assert binding.domain
        self.input = name = binding.name
        notes = [f"{name} is {binding.domain.describe()}", *filter(None, [binding.description])]
        super().__init__("missing-input", f"{name} is needed, but was not given", None, f"add {name}=...", notes)


def _missing(binding: Binding) -> NoReturn:
    raise MissingInput(binding)


def _default(binding: Binding, held: Value) -> Value:
    """A default that meets an empty cell is no default: the request has to give the input itself."""
    if type(held) is not Missing:
        return held
    return _missing(binding) if held.error.code == "empty-cell" else held.raise_again()


MISSING_INPUT = Operation("missing", _missing, bounds=lambda _: NO_VALUE, fails=MISSING)
DEFAULT = Operation("default", _default, bounds=lambda _, held: held, fails=MISSING, thresholds=ThresholdRule.GIVES_ON)


def holding(term: t.Within, limits: Limits) -> Operation:
    domain, name = term.domain, term.name
    _, least, most = domain
    bounds = of_domain(domain, is_typed=False)

    low, high = -VAST if least is None else least, VAST if most is None else most

    def check(value: Value) -> Value:
        if type(value) is int and low <= value <= high:
            return value
        try:
            return domain.checked(bounded(limits, value))
        except LimitError as error:
            raise error.at(term.span) from None
        except RuleError as error:
            hint = f"{name} must be {domain.describe()}"
            raise RuleError(error.code, f"{name}: {error.message}", term.span, hint) from None

    def is_safe(value: Bounds) -> bool:
        fits = (least is None or value.least >= least) and (most is None or value.most <= most)
        return fits and (value.whole or not bounds.whole)

    def narrowed(value: Bounds) -> Bounds:
        low = value.least if least is None else max(value.least, bounds.least)
        high = value.most if most is None else min(value.most, bounds.most)
        return Bounds(low, high, value.whole or bounds.whole, value.shortest)

    return Operation(
        "within", check, bounds=narrowed, is_safe=is_safe, made_for=term, thresholds=ThresholdRule.GIVES_ON
    )
