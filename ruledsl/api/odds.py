"""The exact odds of one request."""

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol

from ruledsl.api.distribution import Distribution
from ruledsl.api.lost import Lost, advice
from ruledsl.diagnostics import LimitError, RuleError, printable
from ruledsl.engine.requests import Values
from ruledsl.odds.work import Budget
from ruledsl.values.types import Value

if TYPE_CHECKING:
    from ruledsl.api.action import Action


class Questions(Protocol):
    """Some outputs or formulas of one action, ready to be asked of any request. `numbers` has their names."""

    numbers: dict[str, int]

    @property
    def action(self) -> "Action": ...

    def answer(self, start: Value, number: int, budget: Budget | None) -> Distribution: ...

    def lost(self, start: Value, budget: Budget | None) -> tuple[Lost, ...]: ...


class Odds(Mapping[str, Distribution]):
    """Maps each output, or each formula that was asked for, to its `Distribution`.

    Each is worked out when it is first read, so reading one can raise a `RuleError`: for the limit on work, or for a
    mistake in a formula that was asked for. Over several rounds, `refusal` says why not even the first round happens.
    """

    repeat = 1
    refusal: str | None = None
    _all: tuple[dict[str, Distribution], dict[str, LimitError]] | None = None

    def __init__(
        self, questions: Questions, numbers: dict[str, int], values: Values, start: Value, budget: Budget | None
    ) -> None:
        self._questions = questions
        self._numbers = numbers
        self._values = values
        self._start = start
        self._budget = budget
        self._solved: dict[str, Distribution] = {}

    @property
    def action(self) -> str:
        return self._questions.action.scope.name

    @property
    def about(self) -> str:
        return f"totals over {self.repeat} rounds" if self.repeat > 1 else ""

    @property
    def lost(self) -> tuple[Lost, ...]:
        """Over several rounds: how many are refused on average, why, and what they go on instead."""
        return self._questions.lost(self._start, self._budget)

    def __getitem__(self, name: str) -> Distribution:
        if name in self._solved:
            return self._solved[name]
        if (number := self._numbers.get(name)) is None:
            raise KeyError(f"{name!r} is not among {', '.join(self)}; for any other formula, use .of(...)")
        self._solved[name] = found = self._questions.answer(self._start, number, self._budget)
        return found

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)

    def __contains__(self, name: object) -> bool:
        return name in self._numbers

    def of(self, formula: str) -> Distribution:
        """The odds of any formula over the results of the same request, such as `"damage >= 9"`."""
        return self._questions.action.odds((formula,), self._values, None, self.repeat)[formula]

    def within_limits(self) -> tuple[dict[str, Distribution], dict[str, LimitError]]:
        """All that can be worked out from one budget, and the error of each that cannot. Raises if none can."""
        if self._all is None:
            self._all = self._solve(self)
        return self._all

    def _solve(self, names: Iterable[str]) -> tuple[dict[str, Distribution], dict[str, LimitError]]:
        """A name that it lacks is passed over."""
        budget = self._budget or Budget(self._questions.action.limits)
        solved, too_hard = {}, {}
        for name in filter(self._numbers.__contains__, names):
            try:
                solved[name] = self._questions.answer(self._start, self._numbers[name], budget)
            except LimitError as error:
                too_hard[name] = error.with_traceback(None)
        if too_hard and not solved:
            raise next(iter(too_hard.values()))
        self._solved |= solved
        return solved, too_hard

    @property
    def cut_off(self) -> Fraction | int:
        return _cut_off(self.within_limits()[0])

    def to_json(self) -> dict[str, Any]:
        solved, too_hard = self.within_limits()
        outputs = {name: each.to_json() for name, each in solved.items()}
        extra: dict[str, Any] = {"repeat": self.repeat, "refusal": self.refusal} if self.repeat > 1 else {}
        if self.repeat > 1:
            extra["lost"] = [each.to_json() for each in self.lost]
        if too_hard:
            extra |= {"too_hard": [*too_hard], "error": next(iter(too_hard.values())).to_json()}
        return {"action": self.action, "outputs": outputs, "cut_off": float(_cut_off(solved)), **extra}

    def __str__(self) -> str:
        """The one-line results first, then the histograms, and last those that are too much work."""
        solved, too_hard = self.within_limits()
        drawn = [str(each) for each in solved.values() if each.is_ever_shown]
        parts = ["\n".join(text for text in drawn if "\n" not in text), *(text for text in drawn if "\n" in text)]
        if self.repeat > 1:
            refused = f" Every round is refused: {printable(self.refusal)}" if self.refusal else ""
            lost = () if refused else self.lost
            lines = [
                f"Totals over {self.repeat} rounds.{refused}",
                *map(str, lost),
                *advice(lost, self._questions.action),
            ]
            parts.insert(0, "\n".join(lines))
        if cut_off := _cut_off(solved):
            parts.append(f"Exploding dice are cut off with a chance of at most {float(cut_off):.0e}.")
        parts += [f"{printable(name)} is left out:\n{error}" for name, error in too_hard.items()]
        return "\n\n".join(filter(None, parts)) or f"{self.action} shows no results."

    def __repr__(self) -> str:
        try:
            solved, _ = self.within_limits()
        except RuleError as error:
            return f"<Odds of {self.action}: {error.message}>"
        return "\n".join(f"{printable(name)}: {printable(each.summary())}" for name, each in solved.items())


def _cut_off(solved: dict[str, Distribution]) -> Fraction | int:
    return max((each.cut_off for each in solved.values()), default=0)
