"""Which inputs matter to one request: those that the rules turn away, and those that no roll could come to read."""

from functools import cached_property

from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.failures import Failed
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.needs import needs
from ruledsl.compiler.nodes import Node
from ruledsl.compiler.python import Function
from ruledsl.diagnostics import Refused
from ruledsl.engine.program import formulas_function
from ruledsl.engine.recording import Entry
from ruledsl.engine.requests import Values
from ruledsl.engine.sources import DiceSource
from ruledsl.limits import Limits, within_depth
from ruledsl.recent import Recent
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import inputs_read
from ruledsl.terms.scopes import Binding, Scope


class Relevance:
    def __init__(self, action: Scope, limits: Limits) -> None:
        self.action = action
        self.limits = limits
        self._inputs = action.inputs()
        self._lines = dict.fromkeys(action.lines)
        self._could_read = Recent(self._test_of_reading)

    @cached_property
    def _conditions(self) -> Function:
        return formulas_function(self.action, [each.test for each in self.action.exclusions], self.limits)

    @cached_property
    def _refusals(self) -> Function:
        return formulas_function(self.action, [each.refusal for each in self.action.exclusions], self.limits)

    def excluded(self, values: Values) -> set[Binding]:
        """The inputs that do not apply to a request. While it lacks what would decide that, an input applies."""
        lines = zip(self.action.exclusions, self._conditions(DiceSource(self.limits), *values), strict=True)
        return {binding for line, holds in lines if holds is True for binding in line.inputs}

    def refuse_excluded(self, values: Values) -> None:
        """Raise the first refusal of an input that does not apply, though the request may be unfinished."""
        for outcome in self._refusals(DiceSource(self.limits), *values):
            if isinstance(outcome, Failed) and isinstance(outcome.error, Refused):
                outcome.raise_again()

    def unused(self, values: Values, record: Entry) -> list[Binding]:
        """The inputs that a request changes, and that neither this roll read nor other dice could have led to."""
        steps = (step for step in record.children if step.what in self._lines)
        read = {entry.what.binding for step in steps for entry in step.walk() if isinstance(entry.what, t.Read)}
        unread = [
            binding
            for binding, value in zip(self._inputs, values, strict=True)
            if binding in self._optional and binding not in read and value not in (None, binding.written_default)
        ]
        return [binding for binding in unread if not self._could_read[binding](DiceSource(self.limits), *values)]

    @cached_property
    def _optional(self) -> set[Binding]:
        """Options and states are given with every request, and so is an input that says where a state starts."""
        starts = inputs_read(each.term for each in self._inputs if each.kind == "state" and each.term)
        return {each for each in self._inputs if each.kind == "input"} - {*starts}

    @cached_property
    def _needs(self) -> tuple[Lowering, dict[Node, Node]]:
        lowering = Lowering(self._inputs, self.limits)
        roots = within_depth(lowering.all, self._lines)
        return lowering, needs(lowering.graph, roots, lambda node: node.is_figure, stops=False)

    def _test_of_reading(self, binding: Binding) -> Function:
        """Whether some dice could lead a request to an input. If that passes a limit, they could."""
        lowering, need = self._needs
        graph, slots = lowering.graph, lowering.slots
        with graph.lock:
            return compiled(graph, graph.caught(need.get(slots[binding], graph.no), always=True), [*slots.values()])
