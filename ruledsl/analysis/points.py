"""The odds at each point of a sweep, and between its points, all paid for from one budget."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from ruledsl.analysis.axes import Swept, Target, find_target
from ruledsl.analysis.breakpoints import Moving, find_edges
from ruledsl.api.distribution import Distribution
from ruledsl.api.duel import for_side
from ruledsl.api.lost import Lost, advice
from ruledsl.api.odds import Odds
from ruledsl.api.ruleset import Otherwise, Request, Ruleset
from ruledsl.diagnostics import LimitError, Refused, RuleError, printable
from ruledsl.engine.requests import Values
from ruledsl.odds.work import Budget
from ruledsl.terms.fitting import AMOUNTS
from ruledsl.values.numbers import Number
from ruledsl.values.types import DistanceType, Value

if TYPE_CHECKING:
    from ruledsl.api.duel import Duel
    from ruledsl.api.fight import Fight

RequestAt = Callable[[Ruleset, dict[str, str]], Request]

MEDIAN = "median rounds"
_NONE: Mapping[str, Any] = MappingProxyType({})


class Point(dict[str, Distribution]):
    """Maps each output or formula to its odds at these `inputs`. If there are none, `error` says why.

    If only some pass a limit, they are left out, and `too_hard` has the error of each.

    Several rounds that are all refused have both: an `error`, and the odds of doing nothing. Over several rounds there
    are also `figures`, such as the mean number that are refused, the `lost` rounds themselves, and perhaps the `fight`.
    """

    __slots__ = ("__dict__", "inputs")  # A sweep makes many, and most have nothing else of their own.
    inputs: dict[str, str]
    error: RuleError | None = None
    too_hard: Mapping[str, LimitError] = _NONE
    figures: Mapping[str, Fraction] = _NONE
    lost: Sequence[Lost] = ()
    fight: "Fight | Duel | None" = None

    @property
    def refused(self) -> bool:
        return isinstance(self.error, Refused)

    @property
    def limit_error(self) -> LimitError | None:
        """Why some or all of the odds were too hard, if they were."""
        return self.error if isinstance(self.error, LimitError) else next(iter(self.too_hard.values()), None)

    def in_full(self) -> "Point":
        """The point itself. Raises if any of it passed a limit."""
        if self.limit_error:
            raise self.limit_error
        return self

    def differs(self, other: "Point") -> bool:
        """Whether any of the odds differ. Two refusals do not, whatever their reasons."""
        if self.error or other.error:
            return (self.refused, bool(self.error)) != (other.refused, bool(other.error))
        return self != other

    def to_json(self) -> dict[str, Any]:
        if self.error:
            return {"inputs": self.inputs, "error": self.error.to_json()}
        if self.fight:
            return {"inputs": self.inputs, **self.fight.to_json()}
        extra: dict[str, Any] = {"lost": [each.to_json() for each in self.lost]} if self.lost else {}
        if self.limit_error:
            extra |= {"too_hard": [*self.too_hard], "error": self.limit_error.to_json()}
        return {"inputs": self.inputs, "outputs": {name: each.to_json() for name, each in self.items()}, **extra}

    def __repr__(self) -> str:
        odds = ", ".join(f"{name}: {each.summary()}" for name, each in self.items())
        return printable(f"<Point {self.inputs}: {self.error.message if self.error else odds}>")


def point_at(inputs: dict[str, str], odds: Mapping[str, Distribution], error: RuleError | None = None) -> Point:
    point = Point(odds)
    point.inputs, point.error = inputs, error
    return point


def failed_at(inputs: dict[str, str], error: RuleError) -> Point:
    return point_at(inputs, {}, error.with_traceback(None))


def lost_figures(lost: Iterable[Lost]) -> dict[str, Fraction]:
    figures: dict[str, Fraction] = {}
    for each in lost:
        figures[each.title] = figures.get(each.title, 0) + each.rounds
    return figures


class Step(NamedTuple):
    """A stretch of an input in which nothing jumps, with the odds a third and two thirds of the way along it."""

    low: Number
    high: Number
    early: Point
    late: Point


class Question:
    """One request to one ruleset, in which the swept inputs are still open. An input that it lacks is passed over."""

    def __init__(
        self,
        rules: Ruleset,
        action: str,
        request: Request,
        formulas: tuple[str, ...],
        repeat: int,
        budget: Budget,
        otherwise: Otherwise = None,
    ) -> None:
        self.rules = rules
        self.action = rules.find_action(action) if repeat == 1 else rules.routine(action, otherwise or ())
        self.about = f"totals over {repeat} rounds" if repeat != 1 else ""
        self.request = dict(request)
        self.formulas = formulas
        self.repeat = repeat
        self.budget = budget
        self.names = formulas
        self.request_at: RequestAt | None = None
        self._targets: dict[str, Target | None] = {}

    def usual_names(self) -> list[str]:
        """The amounts and yes/no outputs that dice decide or, failing those, whatever else can be tabled."""
        outputs = {name: term for name, term in self.action.scope.outputs.items() if term.type.kind != "list"}
        by_dice = [name for name, term in outputs.items() if term.random]
        amounts = [name for name in by_dice if outputs[name].type.kind in AMOUNTS]
        return amounts or ([] if self.repeat > 1 else by_dice or list(outputs))

    def notes(self, points: Sequence[Point]) -> list[str]:
        """What the figures of several rounds mean, and why rounds were lost."""
        is_plain = all(formula.strip().isidentifier() for formula in self.formulas)
        meaning = "A chance is that of a yes in any round." if is_plain else "A formula is about those totals."
        lost = [each for point in points if not point.error for each in point.lost]
        reasons = {(each.title, each.place): each.refusal for each in reversed(lost)}
        return [
            *[f"Totals over {self.repeat} rounds. {meaning}"] * (self.repeat > 1),
            *sorted({f"{title.capitalize()}, as in: {refusal}" for (title, _), refusal in reasons.items()}),
            *advice(lost * (self.repeat > 1), self.action),
        ]

    def target(self, key: str) -> Target | None:
        if key not in self._targets:
            self._targets[key] = None
            with suppress(RuleError):
                self._targets[key] = find_target(self.action, key)
        return self._targets[key]

    def leave_open(self, axes: tuple[Swept, ...]) -> None:
        """A swept input may be in the request too, as when `--by` is added to a command. The sweep wins."""
        swept = [self.target(axis.name) for axis in axes]
        self.request = {k: v for k, v in self.request.items() if not self.target(k) or self.target(k) not in swept}

    def point(self, inputs: dict[str, str]) -> Point:
        """With no `names`, it has all that `odds` gives."""
        return self._solve(inputs, partial(self._read, inputs))

    def point_of_odds(self, inputs: dict[str, str], odds: Odds) -> Point:
        solved, too_hard = odds._solve(self.names or odds)
        point = point_at(inputs, solved, None if odds.refusal is None else Refused("refused", odds.refusal))
        if too_hard or self.repeat > 1:
            point.too_hard, point.lost, point.figures = too_hard, odds.lost, lost_figures(odds.lost)
        return point

    def point_within_limits(self, inputs: dict[str, str]) -> Point:
        """For work that only helps, and is given up if it passes a limit."""
        return self.point(inputs).in_full()

    def _takes(self, side: Request, key: str) -> bool:
        """Whether one side of a duel leaves an input to the request."""
        return self.target(key) not in map(self.target, side)

    def _read(self, inputs: dict[str, str], side: Request) -> Values:
        own = {**self.request_at(self.rules, inputs), **inputs} if self.request_at else inputs
        return self.action.reader.read(for_side(self.request | {k: v for k, v in own.items() if self.target(k)}, side))

    def _solve(self, inputs: dict[str, str], read: Callable[[Request], Values]) -> Point:
        """`read` gives the values of the request, with the inputs of one side of a duel if there is one."""
        try:
            return self._solved(inputs, read)
        except RuleError as error:
            return failed_at(inputs, error)

    def _solved(self, inputs: dict[str, str], read: Callable[[Request], Values]) -> Point:
        return self.point_of_odds(inputs, self.action.odds(self.formulas, read({}), None, self.repeat, self.budget))

    def steps(self, axis: Swept, others: dict[str, str]) -> list[Step] | None:
        """The steps from the least of an axis to its greatest. None if they are curved, or too many to work out."""

        def at(amount: Number) -> Point:
            return self.point_within_limits(others | {axis.name: axis.at(amount)})

        try:
            edges = self.edges(axis, others)
            if edges is None:
                return None
            if axis.whole:
                return [Step(edge, edge, point, point) for edge in edges for point in [at(edge)]]
            return [Step(a, b, at(Fraction(2 * a + b, 3)), at(Fraction(a + 2 * b, 3))) for a, b in pairwise(edges)]
        except LimitError:
            return None

    def edges(self, axis: Swept, others: dict[str, str]) -> Sequence[Number] | None:
        """The ends of an axis and all the places between them at which the odds may jump."""
        low, high, most = min(axis.amounts), max(axis.amounts), self.rules.limits.sweep_points
        if axis.whole:
            return range(int(low), int(high) + 1) if high - low < most else None
        return find_edges(partial(self._probe, axis, others), low, high, most)

    def _probe(self, axis: Swept, others: dict[str, str], amount: Moving) -> None:
        """Work out the odds with the amount put in after the request is read, since a request cannot hold one."""

        def moving(side: Request) -> Values:
            values = self._read(others | {axis.name: axis.values[0]}, side)
            if (target := self.target(axis.name)) and self._takes(side, axis.name):
                kind = target.domain.type
                value = amount * kind.units[axis.unit or kind.unit] if isinstance(kind, DistanceType) else amount
                values[target.slot] = _with_cell(values[target.slot], target.cells, value)
            return values

        self._solve(others, moving).in_full()


def _with_cell(row: Value, cells: tuple[int, ...], value: Value) -> Value:
    return row.changed(cells[0], _with_cell(row.cells[cells[0]], cells[1:], value)) if cells else value
