"""The compiled functions of one action. Each is built when it is first needed, and threads can share them."""

from collections.abc import Callable, Sequence
from functools import cached_property

from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.nodes import Node
from ruledsl.compiler.python import Function
from ruledsl.compiler.shapes import ByShape
from ruledsl.engine.recording import Record, Recorder
from ruledsl.engine.sources import DiceSource
from ruledsl.functions.operators import COMPARISONS
from ruledsl.limits import Limits, within_depth
from ruledsl.terms import kinds as t
from ruledsl.terms.fitting import reference
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.types import Value


def formulas_function(action: Scope, terms: Sequence[Term], limits: Limits) -> Function:
    """Takes a source and a request's values, and gives each of some dice-free terms' values, or else its `Failed`."""
    lowering = Lowering(action.inputs(), limits)
    graph = lowering.graph
    results = graph.list(graph.caught(node, always=True) for node in within_depth(lowering.all, terms))
    return compiled(graph, results, [*lowering.slots.values()])


class Program:
    """Every function takes a source and then a request's values.

    Those that roll give the result of each of the action's steps. `outputs` and `changes` say which of those is the
    value of an output, and the new value of a state. One whose `if` did not hold is `ABSENT`.
    """

    def __init__(self, action: Scope, limits: Limits) -> None:
        self.action = action
        self.limits = limits
        lines = [(place, t.bare(step)) for place, step in enumerate(action.steps)]
        self.outputs = {line.name: place for place, line in lines if isinstance(line, t.Show)}
        self.changes = {line.state: place for place, line in lines if isinstance(line, t.Next)}

    def _root(self, lowering: Lowering, more: Callable[[], Sequence[Node]] = tuple) -> Node:
        graph = lowering.graph
        refusals, steps = lowering.action(self.action)
        wanted = {*self.outputs.values(), *self.changes.values()}
        results = [step if place in wanted or lowering.keeps_steps else graph.none for place, step in enumerate(steps)]
        return graph.then([*refusals, *steps], graph.list([*results, *within_depth(more)]))

    def _compiled(self, lowering: Lowering, more: Callable[[], Sequence[Node]] = tuple, *slots: Node) -> Function:
        return compiled(lowering.graph, self._root(lowering, more), [*lowering.slots.values(), *slots])

    @cached_property
    def rolls(self) -> ByShape:
        lowering = Lowering(self.action.inputs(), self.limits)
        return ByShape(lowering.graph, self._root(lowering), lowering.slots)

    def roll(self, source: DiceSource, *values: Value) -> Sequence[Value]:
        results: Sequence[Value] = self.rolls[None](source, values)
        return results

    @cached_property
    def roll_with_passes(self) -> Function:
        """The result of a loop ends with a list that has the results of each pass's own steps."""
        return self._compiled(Lowering(self.action.inputs(), self.limits, keeps_steps=True))

    @cached_property
    def _recording(self) -> Function:
        recorder = Recorder(self.action.inputs(), self.limits)
        return self._compiled(recorder, tuple, *recorder.hooks)

    def record(self, source: DiceSource, values: Sequence[Value], record: Record) -> Sequence[Value]:
        """Rolls, and fills the record as far as it gets."""
        results: Sequence[Value] = self._recording(source, *values, *record.hooks)
        return results

    @cached_property
    def inputs(self) -> Function:
        """Gives what the request or a default has for each input, or else a `Failed`."""
        return formulas_function(self.action, [*map(_read, self.action.inputs())], self.limits)

    def roll_and_ask(self, questions: Sequence[Term], means: Sequence[t.Mean]) -> Function:
        """After the values it takes the number of a question and the `means`. Its last result is the answer."""
        lowering = Lowering(self.action.inputs(), self.limits, questions)
        graph = lowering.graph
        number, *slots = (graph.slot() for _ in range(1 + len(means)))
        lowering.known.update(zip(means, slots, strict=True))

        def answer() -> list[Node]:
            tests = [graph.apply(COMPARISONS["="], number, graph.constant(place)) for place in range(len(questions))]
            return [graph.cases(tests, lowering.all(questions), graph.none)]

        return self._compiled(lowering, answer, number, *slots)


def _read(binding: Binding) -> Term:
    return reference(binding, binding.span)
