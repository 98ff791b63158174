"""The record of an operator or a built-in function. `ruledsl.functions` has one for each."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from ruledsl.terms.bounds import ANY, Bounds
from ruledsl.values.types import Value

# The ways to fail, as bits. `given` and `otherwise` catch the first two.
EMPTY_CELL, MISSING, MISTAKE = 1, 2, 4
NOT_GIVEN = EMPTY_CELL | MISSING


class OddsRule(Enum):
    """How exact odds go through an operation.

    `PLAIN` tries it on every value that its arguments can have, and is right for any operation. The others name ways
    to take a list of dice one item at a time, since there are far too many whole lists to try.
    """

    PLAIN = auto()
    SUM = auto()
    COUNT = auto()
    LENGTH = auto()
    ANY = auto()
    ALL = auto()
    MAX = auto()
    MIN = auto()
    HIGHEST = auto()
    LOWEST = auto()
    FILTER = auto()
    JOIN = auto()
    ITEM = auto()


class ThresholdRule(Enum):
    """How the search for the values at which the rules decide something goes through an operation.

    `PLAIN` takes it to give its arguments on, and perhaps to turn at 0 or 1. So it may miss where another turns.
    """

    PLAIN = auto()
    IGNORES = auto()  # The size of its numbers makes no difference to it.
    GIVES_ON = auto()
    COMPARES = auto()  # Its first argument with the others.
    PICKS = auto()  # It compares them, and gives one on.
    MULTIPLIES = auto()
    DIVIDES = auto()
    ROUNDS_AT_WHOLES = auto()
    ROUNDS_AT_HALVES = auto()
    DROPS_SIGN = auto()
    REPEATS = auto()  # It begins again at each multiple of its second argument.
    COUNTS_STRIDES = auto()


def always(*_: Bounds) -> bool:
    return True


class Operation(NamedTuple):
    """`value` works it out from known values, after the `Limits` if it `needs_limits`. `words` say it, with `{0}` and
    so on for its arguments.

    The rest only make it quicker, and the defaults are always right. Given the bounds of the arguments, `bounds` gives
    those of the result, and `is_safe` says that it raises no error but that of a limit. Otherwise `fails` has the ways
    in which it may. A result that `grows` is held to the limit on digits. `on_wholes` is a bare `value`, for whole
    numbers that it is safe for. If it `is_slow`, as making dice is, its recent results are kept. One that differs
    between rulesets has the term that it was `made_for`.

    Two are for `check` and `diff`: `thresholds`, and `trend`, which has for each argument 1 if the result never falls
    as that rises, or -1 if it never rises.
    """

    name: str
    value: Callable[..., Value]
    words: str = ""
    odds: OddsRule = OddsRule.PLAIN
    bounds: Callable[..., Bounds] = lambda *_: ANY
    is_safe: Callable[..., bool] = lambda *_: False
    fails: int = MISTAKE
    needs_limits: bool = False
    on_wholes: Callable[..., Value] | None = None
    grows: bool = False
    is_slow: bool = False
    made_for: object = None
    thresholds: ThresholdRule = ThresholdRule.PLAIN
    trend: tuple[int, ...] = ()
