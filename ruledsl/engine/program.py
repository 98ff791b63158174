"""One action, compiled. What a program gives never changes after it is built, so threads can share it."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from ruledsl.checker.model import Binding, Scope, Term
from ruledsl.engine.branches import BRANCHES
from ruledsl.engine.calls import call, formula_runner
from ruledsl.engine.cells import CELLS
from ruledsl.engine.compiler import Compiler
from ruledsl.engine.frames import SOURCE, Frame, Operand, Value, reader, run_all
from ruledsl.engine.items import ITEMS
from ruledsl.engine.ladders import LADDERS
from ruledsl.engine.loops import LOOPS, shown_in_passes
from ruledsl.engine.operations import OPERATIONS
from ruledsl.engine.requests import Values
from ruledsl.engine.sources import Source
from ruledsl.limits import Limits

_ALL_OPERATIONS = OPERATIONS | ITEMS | CELLS | BRANCHES | LOOPS | LADDERS | {"call": call}
# Working ahead costs about as much as this many rolls, so it waits until a request, or its kind, has come that often.
WORTH_WORKING_AHEAD = 4
_MOST_KINDS = 2000


class HeadStart(NamedTuple):
    """A frame with some values worked out ahead, and the steps still to run: all of them, and those free of dice."""

    frame: Frame
    steps: list[Operand]
    steady_steps: list[Operand]

    def open(self, source: Source | None, values: Values) -> Frame:
        frame = self.frame.copy()
        frame[SOURCE] = source
        for slot, value in values.items():
            frame[slot] = value
        return frame

    def run(self, source: Source, values: Values) -> Frame:
        frame = self.open(source, values)
        run_all(self.steps, frame)
        return frame


class Program:
    """`outputs` and `after` read a frame that has been run, `inputs` reads what the request gave or its
    default, and `before` does that for the states alone.

    `queries` are further formulas about the action's results, and `formulas` ones that take arguments. Both are run
    only when asked for.

    `asked` has what exact odds are given for: the queries if there are any, or else the outputs.
    """

    def __init__(
        self,
        action: Scope,
        limits: Limits,
        queries: Mapping[str, Term] = {},
        formulas: Mapping[str, Binding] = {},
        kind: type[Compiler] = Compiler,
    ) -> None:
        self.action = action
        self.limits = limits
        self.compiler = compiler = kind(action, limits, _ALL_OPERATIONS)
        self.layout = root = compiler.root
        self._steps = [(compiler.operand(term, None, root), term) for term in (*action.refusals, *action.steps)]
        self.steps = [step for step, _ in self._steps]
        self.steady_steps = [step for step, term in self._steps if not term.random]
        self.outputs = {name: compiler.closure(term, root) for name, term in action.outputs.items()}
        self.passes = shown_in_passes(compiler, action)
        asked = queries or {name: term for name, term in action.outputs.items() if term.type.kind != "list"}
        self.asked = {name: (term, reader(compiler.operand(term, None, root))) for name, term in asked.items()}
        self.formulas = {name: formula_runner(compiler, formula) for name, formula in formulas.items()}
        self.inputs = inputs = {binding: reader(compiler.name(binding, root)) for binding in compiler.input_slots}
        self.before = {binding: read for binding, read in inputs.items() if binding.kind == "state"}
        self.after = self.before | {state: compiler.closure(term, root) for state, term in action.after.items()}
        self.cold = HeadStart(root.blank, self.steps, self.steady_steps)
        rows = (
            slot
            for binding, slot in compiler.input_slots.items()
            if binding.domain and binding.domain.type.kind == "row"
        )
        self._row_slot = next(rows, 0)
        self._heads: dict[tuple[object, ...], HeadStart] = {}
        self._sightings: Counter[tuple[object, ...]] = Counter()

    def input(self, binding: Binding, values: Values) -> Value:
        """What a request gives for an input, or else its default."""
        return self.inputs[binding](self.cold.open(Source(self.limits), values))

    def head_start(self, values: Values) -> HeadStart:
        """For every request of this kind: with the same row chosen, and the same inputs left to their defaults."""
        row = values.get(self._row_slot)
        kind = (row, *values)
        head = self._heads.get(kind)
        if head:
            return head
        if len(self._sightings) > _MOST_KINDS:
            self._sightings, self._heads = Counter(), {}
        self._sightings[kind] += 1
        if self._sightings[kind] < WORTH_WORKING_AHEAD:
            return self.cold
        unknown = sum(1 << slot for slot in values if slot != self._row_slot)
        self._heads[kind] = head = self.work_ahead({self._row_slot: row} if row else {}, unknown)
        return head

    def work_ahead(self, values: Values, unknown: int = 0) -> HeadStart:
        """Work out all that depends on neither dice nor the inputs whose slots are the bits of `unknown`."""
        frame = self.cold.open(Source(self.limits), values)
        self.layout.work_ahead(frame, unknown)
        left = [(step, term) for step, term in self._steps if frame[step[0]] is None]
        return HeadStart(frame, [step for step, _ in left], [step for step, term in left if not term.random])
