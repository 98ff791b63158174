"""The rounds in which an action is refused."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from ruledsl.api.distribution import decimal
from ruledsl.compiler.failures import Failed
from ruledsl.diagnostics import Span, printable
from ruledsl.values.numbers import show_fraction

if TYPE_CHECKING:
    from ruledsl.api.action import Action


class Lost(NamedTuple):
    """The mean number of `rounds` in which one `refusal` is met. They go on `action`, or with None on nothing.

    `place` is where that refusal is written.
    """

    refusal: str
    action: str | None
    rounds: Fraction
    place: Span | None

    @property
    def title(self) -> str:
        return f"rounds on {self.action}" if self.action else "rounds refused"

    def __str__(self) -> str:
        title = self.title.replace("rounds", "round", self.rounds == 1)
        return printable(f"{few_places(self.rounds)} {title}, on average: {self.refusal}")

    def to_json(self) -> dict[str, Any]:
        return {"refusal": self.refusal, "action": self.action, "rounds": show_fraction(self.rounds)}


def lost_rounds(means: Mapping[tuple[Failed, str | None], Fraction]) -> tuple[Lost, ...]:
    """The most costly first."""
    every = [
        Lost(why.error.message, action, rounds, why.error.span) for (why, action), rounds in means.items() if rounds
    ]
    return tuple(sorted(every, key=lambda each: -each.rounds))


def few_places(number: Fraction) -> str:
    """Only nothing at all reads as 0."""
    text = str(number) if number.denominator == 1 else decimal(number)
    return "<0.01" if text == "0.00" else text


def advice(lost: Iterable[Lost], action: "Action") -> list[str]:
    """For rounds that go on nothing, when no other action was allowed to step in."""
    others = [scope for scope in action.model.actions.values() if scope is not action.scope and scope.after]
    if others and not action.remedies and any(each.action is None for each in lost):
        return ["A refused round adds nothing. With --else any, it goes on an action that lifts the refusal."]
    return []
