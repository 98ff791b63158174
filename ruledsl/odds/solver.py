"""Answers questions about one action, for any request. The odds are the sum of all its rolls, errors included."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Generic, NoReturn, TypeVar

from ruledsl.compiler.failures import Failed
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.nodes import Node
from ruledsl.compiler.shapes import Shape
from ruledsl.engine.program import Program
from ruledsl.engine.requests import Values
from ruledsl.limits import too_deep, within_depth
from ruledsl.odds.memory import Memory
from ruledsl.odds.planner import Planner
from ruledsl.odds.stages import Figures, Inputs, Line, Root
from ruledsl.odds.starts import Start, Starts
from ruledsl.odds.work import Budget, OutOfWork, TooHard, Weights, Work, size_of, too_hard
from ruledsl.terms import kinds as t
from ruledsl.values.types import Value

T = TypeVar("T")
_SHARED_SHARE = 100


class RollsFail(Exception):
    """Some rolls end in an error. `chance` is that of its code at its place, or None if that is too much work."""

    def __init__(self, failed: Failed, chance: Fraction | None) -> None:
        self.failed = failed
        self.chance = chance


def action_lines(program: Program, lowering: Lowering) -> list[Line]:
    """The refusals, and then the steps."""
    scope = program.action
    refusals, steps = lowering.action(scope)
    lines = zip(scope.all_lines, (*refusals, *steps), strict=True)
    return [
        Line(node, term.span, line.name if isinstance(line := t.bare(term), t.Show) else "") for term, node in lines
    ]


def _words(figures: Figures) -> Iterator[object]:
    for each in figures:
        if isinstance(each, Failed):
            yield each.error.message, each.error.hint
        elif type(each) is tuple:
            yield from _words(each)


class Solver(Generic[T]):
    """`present` makes the result that is given and remembered, from a question's number, weights and exploding dice.

    A request's values are those of the action's own inputs, and then of any `more_inputs`.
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
        self._graph = lowering.graph
        self.starts = Starts(program, Planner(self._graph), steps, questions, Inputs(lowering.slots, more_inputs))

    def begin(self, values: Values, budget: Budget | None, shape: Shape = None, figures: Figures = ()) -> Start:
        """Raises the error that every roll meets before its first die, or else `RollsFail` if any roll meets one."""
        start = self.starts.of(values, budget, shape, figures)
        for root in start.stages.risks:
            try:
                self._check(start, root, None, budget)
            except TooHard as error:
                if not root.line.name:
                    raise
                start.unsure = {**start.unsure, root.line.name: error}
        return start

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
        stages = self.starts.careful
        root = within_depth(stages.whole, question, with_value)
        return self._in_own_words(root, self.starts.metered(stages.figures[None], values, budget), budget)

    def _in_own_words(self, root: Root, figures: Figures, budget: Budget | None) -> tuple[Weights, int]:
        """For errors that will be read. Those at one place are equal, so the memory may have another request's."""
        result: tuple[Weights, int] = self._solved(root, figures, budget, None, (*_words(root.pick(figures)),))
        return result

    def _check(self, start: Start, root: Root, question: int | None, budget: Budget | None) -> None:
        weights, _ = self._solved(root, start.figures, budget, None)
        if len(weights) > 1 or 0 not in weights:
            self._fail(start, root, question, budget)

    def _fail(self, start: Start, root: Root, question: int | None, budget: Budget | None) -> NoReturn:
        """One step can fail. An earlier step may fail first, so the chance comes from the roll as a whole."""
        try:
            weights, _ = self._whole(start.values, question, False, budget)
        except TooHard:
            seen, _ = self._in_own_words(root, start.figures, None)
            raise RollsFail(next(each for each in seen if type(each) is Failed), None) from None
        failed = max((each for each in weights if type(each) is Failed), key=weights.__getitem__)
        raise RollsFail(failed, Fraction(weights[failed], sum(weights.values())))

    def _solved(
        self, root: Root, figures: Figures, budget: Budget | None, question: int | None, words: object = None
    ) -> Value:
        """A question's result, or with None the weights and the exploding dice."""
        key = root, root.pick(figures), words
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

    def _solve(self, key: tuple[Root, Figures, object], allowance: int, question: int | None) -> tuple[Value, int]:
        """Small questions share their parts through the memory. That overcharges a big one, which starts afresh.

        So does one whose key has the `words` of its errors.
        """
        (root, known, words), memory, limits = key, self._memory, self.limits
        steps = limits.odds_steps // _SHARED_SHARE
        try:
            try:
                work = Work(limits, steps, memory, words is None)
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
            raise too_deep() from None
        if root.may_fail and question is not None:
            for each in weights:
                if type(each) is Failed:  # It is that of a limit, since no risk has failed.
                    each.raise_again()
        exploding = work.exploding_dice() if work.exploding else 0
        result = (weights, exploding) if question is None else self._present(question, weights, exploding)
        memory[key] = entry = result, steps - work.steps
        memory.grow(10 + (work.kept if work.is_shared else size_of(weights)))
        return entry
