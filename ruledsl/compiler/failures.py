"""Errors held as values, for as long as it is not known whether anything will need them."""

from copy import copy
from typing import NoReturn

from ruledsl.diagnostics import NotGiven, RuleError
from ruledsl.terms.bounds import YES_OR_NO
from ruledsl.terms.operations import MISTAKE, NOT_GIVEN, Operation, ThresholdRule, always
from ruledsl.values.types import Value


class Failed:
    """Any error. Two are equal if they have one code and one place, so that their chances add up."""

    __slots__ = ("error", "key")
    catches: type[Exception] | tuple[type[Exception], ...] = RuleError
    fails = NOT_GIVEN | MISTAKE

    def __init__(self, error: RuleError) -> None:
        self.error = error.with_traceback(None)
        self.key = error.code, error.span or error.message

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and isinstance(other, Failed) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def raise_again(self) -> NoReturn:
        raise copy(self.error)  # Whoever meets it may add to it.


class Missing(Failed):
    """Only what `given` and `otherwise` catch."""

    __slots__ = ()
    catches = NotGiven
    fails = NOT_GIVEN


class Untried(Failed):
    """For work that is done ahead of its guards. It may meet the None of an empty cell, which Python itself refuses."""

    __slots__ = ()
    catches = RuleError, TypeError, AttributeError, LookupError

    def __init__(self, error: Exception) -> None:
        super().__init__(error if isinstance(error, RuleError) else NotGiven("empty-cell", "this has no value"))


def _raising(kind: type[Failed]) -> Operation:
    def value(held: Value) -> Value:
        return held.raise_again() if type(held) is kind else held

    return Operation("raise", value, bounds=lambda held: held, fails=kind.fails, thresholds=ThresholdRule.GIVES_ON)


# Each gives a value back, or raises the error that was held in its place.
RAISING = {kind: _raising(kind) for kind in (Failed, Missing, Untried)}
IS_MISSING = Operation(
    "is missing",
    lambda held: type(held) is Missing,
    bounds=lambda _: YES_OR_NO,
    is_safe=always,
    thresholds=ThresholdRule.IGNORES,
)


class Absent:
    """What a line gives when its `if` does not hold."""


ABSENT = Absent()
