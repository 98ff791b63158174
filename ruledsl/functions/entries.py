"""The entry for a function that an author can call."""

from collections.abc import Callable
from typing import NamedTuple

from ruledsl.diagnostics import Span
from ruledsl.terms.kinds import Term

MANY = 1_000_000

Check = Callable[[list[Term], Span], Term]


class BuiltIn(NamedTuple):
    """`usage` starts with its name. `check` takes from `fewest` to `most` arguments, holds them to their types, and
    gives the call's term. That is usually the `Apply` of an `Operation`, which says what the function does.
    """

    usage: str
    help: str
    check: Check
    fewest: int = 1
    most: int = 1

    @property
    def name(self) -> str:
        return self.usage.partition("(")[0]
