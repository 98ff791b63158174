"""Answers questions about one action, for any request. The odds are the sum of all its rolls, errors included."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Generic, NoReturn, TypeVar

from ruledsl.compiler.failures import Failed
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.nodes import Node, below
from ruledsl.compiler.shapes import Shape
from ruledsl.diagnostics import LimitError, RuleError
from ruledsl.engine.program import Program
from ruledsl.engine.requests import Values
from ruledsl.engine.sources import GivenDice, TooFewDice
from ruledsl.limits import Limits
from ruledsl.odds.memory import Memory
from ruledsl.odds.planner import Planner
from ruledsl.odds.stages import Figures, Inputs, Line, Root, Stages
from ruledsl.odds.work import Budget, Meter, OutOfWork, Weights, Work, size_of
from ruledsl.recent import Recent
from ruledsl.terms import kinds as t
from ruledsl.values.types import Value

T = TypeVar("T")
R = TypeVar("R")
_FEW_STEPS = 100
_SHARED_SHARE = 100
_MOST_LACKED = 6  # Each one can double the number of stages.


class RollsFail(Exception):
    """Some rolls end in an error. `chance` is that of its code at its place, or None if that is too much work."""

    def __init__(self, failed: Failed, chance: Fraction | None) -> None:
        self.failed = failed
        self.chance = chance


class TooHard(LimitError):
    """One result takes too much work. Others may not."""


class Start:
    """A request after stage one. `unsure` has the outputs for which it was too hard to tell whether a roll fails."""

    unsure: Mapping[str, TooHard] = {}

    def __init__(self, values: Values, stages: Stages, figures: Figures) -> None:
        self.values = values
        self.stages = stages
        self.figures = figures


def too_hard(limits: Limits, cause: OutOfWork) -> TooHard:
    error = limits.exceeded(cause.limit, cause.span)
    return TooHard(error.code, error.message, error.span, error.hint, error.notes)


def action_lines(program: Program, lowering: Lowering) -> list[Line]:
    """The refusals, and then the steps."""
    scope = program.action
    refusals, steps = lowering.action(scope)
    lines = zip(scope.all_lines, (*refusals, *steps), strict=True)
    return [
        Line(node, term.span, line.name if isinstance(line := t.bare(term), t.Show) else "") for term, node in lines
    ]


class Solver(Generic[T]):
    """`present` makes the result that is given and remembered, from a question's number, weights and exploding dice.

    A request's values are those of `inputs`, which are the action's own and then any others.
    """

    def __init__(
        self,
        program: Program,
        lowering: Lowering,
        steps: Sequence[Line],
        questions: Sequence[Line],
        memory: Memory,
        present: Callable[[int, Weights, int], T],
        more_inputs: Sequence[Node] = (),
    ) -> None:
        self.program = program
        self.limits = program.limits
        self._memory = memory
        self._present = present
        self._own_inputs = len(lowering.slots)
        self._planner = Planner(lowering.graph)
        self._inputs = Inputs(lowering.slots, more_inputs)
        self._lines, self._steps = [*steps, *questions], len(steps)
        used, slots = set(below(line.node for line in self._lines)), enumerate(lowering.slots.items())
        tests = [(place, lowering.graph.is_none(slot)) for place, (binding, slot) in slots if binding.term is None]
        self._lacks = dict([(place, test) for place, test in tests if test in used][:_MOST_LACKED])
        self._fitted: dict[int | None, list[Line]] = {}
        self._may_lack = sum(1 << place for place in self._lacks)
        self._quick = Recent[int, Stages](lambda given: self._stages(given, frozenset()))
        self._doubting = Recent[tuple[int, frozenset[Node]], Stages](lambda both: self._stages(*both))

    def _stages(self, given: int | None, doubtful: frozenset[Node] | None) -> Stages:
        """Nearly every formula could fail for the lack of an input. Once it is known which are `given`, most cannot."""
        graph, lacks = self._planner.graph, {} if given is None else self._lacks
        with graph.lock:
            if given not in self._fitted:
                known = {test: graph.constant(not (given or 0) >> place & 1) for place, test in lacks.items()}
                nodes = graph.replaced([line.node for line in self._lines], known)
                self._fitted[given] = [line._replace(node=node) for line, node in zip(self._lines, nodes, strict=True)]
            steps, questions = self._fitted[given][: self._steps], self._fitted[given][self._steps :]
            return graph.within_depth(Stages, self._planner, steps, questions, self._inputs, doubtful)

    @cached_property
    def _careful(self) -> Stages:
        return self._stages(None, None)

    def begin(self, values: Values, budget: Budget | None, shape: Shape = None) -> Start:
        """Raises the error that every roll meets before its first die, or else `RollsFail` if any roll meets one."""
        given = sum([1 << place for place in self._lacks if values[place] is not None]) if shape is None else shape
        stages = self._quick[given := given & self._may_lack]
        try:
            figures = self._figures(stages.figures[shape], values, budget)
        except RuleError:
            with suppress(TooFewDice):
                self.program.roll(GivenDice(self.limits, ()), *values[: self._own_inputs])
            stages = self._doubting[given, self._figures(stages.failing, values, budget)]
            try:
                figures = self._figures(stages.figures[shape], values, budget)
            except RuleError:  # That of a limit.
                stages = self._careful
                figures = self._figures(stages.figures[None], values, budget)
        start = Start(values, stages, figures)
        for root in stages.risks:
            try:
                self._check(start, root, None, budget)
            except TooHard as error:
                if not root.line.name:
                    raise
                start.unsure = {**start.unsure, root.line.name: error}
        return start

    def figures_of(self, shape: int, requests: Iterable[Sequence[Value]]) -> Iterator[Figures | None]:
        """Stage one of many requests of one shape. None for one that fails, or that takes more than a few steps."""
        stage_one, meter = self._quick[shape & self._may_lack].figures, Meter(0)
        for values in requests:
            meter.steps = _FEW_STEPS
            try:
                yield stage_one[shape](meter, values)
            except (RuleError, OutOfWork):
                yield None

    def answer(self, start: Start, question: int, budget: Budget | None) -> T:
        stages = start.stages
        for root in stages.own_risks[question]:
            self._check(start, root, question, budget)
        root = stages.answers[question]
        if start.unsure and root.line.name in start.unsure:
            raise start.unsure[root.line.name]
        result: T = self._solved(root, start.figures, budget, question)
        return result

    def with_failures(self, values: Values, question: int, budget: Budget | None) -> tuple[Weights, int]:
        """The weights of a question's values, and of the errors that rolls end in. Also its exploding dice."""
        return self._whole(values, question, True, budget)

    def _whole(
        self, values: Values, question: int | None, with_value: bool, budget: Budget | None
    ) -> tuple[Weights, int]:
        root = self._planner.graph.within_depth(self._careful.whole, question, with_value)
        result: tuple[Weights, int] = self._solved(
            root, self._figures(self._careful.figures[None], values, budget), budget, None
        )
        return result

    def _figures(self, stage_one: Callable[..., R], values: Values, budget: Budget | None) -> R:
        work = Meter(steps := budget.allowance if budget else self.limits.odds_steps)
        try:
            return stage_one(work, values)
        except OutOfWork as error:
            raise too_hard(self.limits, error) from None
        finally:
            if budget:
                budget.steps -= steps - work.steps

    def _check(self, start: Start, root: Root, question: int | None, budget: Budget | None) -> None:
        weights, _ = self._solved(root, start.figures, budget, None)
        if len(weights) > 1 or 0 not in weights:
            self._fail(start.values, question, budget, weights)

    def _fail(self, values: Values, question: int | None, budget: Budget | None, seen: Weights) -> NoReturn:
        """One step can fail. An earlier step may fail first, so the chance comes from the roll as a whole."""
        try:
            weights, _ = self._whole(values, question, False, budget)
        except TooHard:
            raise RollsFail(next(each for each in seen if type(each) is Failed), None) from None
        failed = max((each for each in weights if type(each) is Failed), key=weights.__getitem__)
        raise RollsFail(failed, Fraction(weights[failed], sum(weights.values())))

    def _solved(self, root: Root, figures: Figures, budget: Budget | None, question: int | None) -> Value:
        """A question's result, or with None the weights and the exploding dice."""
        key = root, root.pick(figures)
        entry = self._memory.get(key)
        if budget is None or key in budget.paid:
            return (entry or self._solve(key, self.limits.odds_steps, question))[0]
        allowance = budget.allowance
        budget.steps -= allowance  # All of it is gone if that is not enough.
        if entry is None or entry[1] > allowance:
            entry = self._solve(key, allowance, question)
        budget.steps += allowance - entry[1]
        budget.paid.add(key)
        return entry[0]

    def _solve(self, key: tuple[Root, Figures], allowance: int, question: int | None) -> tuple[Value, int]:
        """Small questions share their parts through the memory. That overcharges a big one, which starts afresh."""
        (root, known), memory, limits = key, self._memory, self.limits
        steps = limits.odds_steps // _SHARED_SHARE
        try:
            try:
                work = Work(limits, steps, memory, True)
                weights = root.build()(work, *known)
                if work.steps < 0:  # A part from the memory is paid for without a look at what is left.
                    raise OutOfWork("odds_steps")
            except OutOfWork:
                memory.grow(work.kept)
                work = Work(limits, steps := allowance, memory)
                weights = root.build()(work, *known)
            if steps - work.steps > allowance:
                raise OutOfWork("odds_steps")
        except OutOfWork as error:
            error.span = error.span or root.line.span
            raise too_hard(limits, error) from None
        except RecursionError:
            raise limits.exceeded("depth") from None
        if root.may_fail and question is not None:
            for each in weights:
                if type(each) is Failed:  # It is that of a limit, since no risk has failed.
                    each.raise_again()
        exploding = work.exploding_dice() if work.exploding else 0
        result = (weights, exploding) if question is None else self._present(question, weights, exploding)
        memory[key] = entry = result, steps - work.steps
        if work.is_shared:
            memory.grow(10 + work.kept)
        else:
            memory.grow(10 + size_of(weights))
        return entry
