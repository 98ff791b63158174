"""Stage one of a request: chooses the stages that suit it, and works out its figures."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from ruledsl.compiler.nodes import Node, below
from ruledsl.compiler.shapes import Shape
from ruledsl.diagnostics import RuleError
from ruledsl.engine.program import Program
from ruledsl.engine.requests import Values
from ruledsl.engine.sources import GivenDice, TooFewDice
from ruledsl.limits import within_depth
from ruledsl.odds.planner import Planner
from ruledsl.odds.stages import Figures, Inputs, Line, Stages
from ruledsl.odds.work import Budget, Meter, OutOfWork, TooHard, too_hard
from ruledsl.recent import Recent
from ruledsl.values.types import Value

T = TypeVar("T")
_MOST_OPTIONAL = 6  # Each one can double the number of stages.


class Start:
    """A request after stage one. `unsure` has the outputs for which it was too hard to tell whether a roll fails."""

    unsure: Mapping[str, TooHard] = {}

    def __init__(self, values: Values, stages: Stages, figures: Figures) -> None:
        self.values = values
        self.stages = stages
        self.figures = figures


class Starts:
    """Nearly every formula could fail for the lack of an input that has no default. Once it is known which of those
    are given, most cannot. So the stages go by that, as a mask of the inputs' places.
    """

    def __init__(
        self, program: Program, planner: Planner, steps: Sequence[Line], questions: Sequence[Line], inputs: Inputs
    ) -> None:
        self._program = program
        self._planner = planner
        self._inputs = inputs
        self._lines, self._steps = [*steps, *questions], len(steps)
        used, slots = set(below(line.node for line in self._lines)), enumerate(inputs.own.items())
        tests = [(place, planner.graph.is_none(slot)) for place, (binding, slot) in slots if binding.term is None]
        self._is_left_out = dict([(place, test) for place, test in tests if test in used][:_MOST_OPTIONAL])
        self._optional = sum(1 << place for place in self._is_left_out)
        self._lines_for = Recent(self._lines_given)
        self._usual = Recent[int, Stages](lambda given: self._stages(self._lines_for[given], frozenset()))
        self._doubting = Recent[tuple[int, frozenset[Node]], Stages](
            lambda key: self._stages(self._lines_for[key[0]], key[1])
        )

    def _lines_given(self, given: int) -> Sequence[Line]:
        graph = self._planner.graph
        with graph.lock:
            known = {test: graph.constant(not given >> place & 1) for place, test in self._is_left_out.items()}
            nodes = graph.replaced([line.node for line in self._lines], known)
        return [line._replace(node=node) for line, node in zip(self._lines, nodes, strict=True)]

    def _stages(self, lines: Sequence[Line], doubtful: frozenset[Node] | None) -> Stages:
        graph, steps, questions = self._planner.graph, lines[: self._steps], lines[self._steps :]
        with graph.lock:
            return within_depth(Stages, self._planner, steps, questions, self._inputs, doubtful)

    @cached_property
    def careful(self) -> Stages:
        return self._stages(self._lines, None)

    def of(self, values: Values, budget: Budget | None, shape: Shape, figures: Figures) -> Start:
        """Raises the error that every roll meets before its first die, if there is one."""
        given = sum([1 << at for at in self._is_left_out if values[at] is not None]) if shape is None else shape
        stages = self._usual[given & self._optional]
        try:
            return Start(values, stages, figures or self.metered(stages.figures[shape], values, budget))
        except RuleError:
            with suppress(TooFewDice):
                self._program.roll(GivenDice(self._program.limits, ()), *values[: len(self._inputs.own)])
        stages = self._doubting[given & self._optional, self.metered(stages.failing, values, budget)]
        with suppress(RuleError):  # Such as a limit, which any figure may pass.
            return Start(values, stages, self.metered(stages.figures[shape], values, budget))
        return Start(values, self.careful, self.metered(self.careful.figures[None], values, budget))

    def stage_one(self, shape: int) -> Callable[[Meter, Sequence[Value]], Figures]:
        """For the requests of one shape. It raises for those in which anything could fail without dice."""
        return self._usual[shape & self._optional].figures[shape]

    def metered(self, stage_one: Callable[[Meter, Values], T], values: Values, budget: Budget | None) -> T:
        meter = Meter(steps := budget.allowance if budget else self._program.limits.odds_steps)
        try:
            return stage_one(meter, values)
        except OutOfWork as error:
            raise too_hard(self._program.limits, error) from None
        finally:
            if budget:
                budget.steps -= steps - meter.steps
