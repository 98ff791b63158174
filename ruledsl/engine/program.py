"""One action, compiled. A program never changes after it is built, so threads can share it."""

from collections.abc import Mapping

from ruledsl.check.model import Binding, Scope, Term
from ruledsl.diagnostics import RuleError
from ruledsl.engine.branches import BRANCHES
from ruledsl.engine.compiler import Compiler
from ruledsl.engine.frames import FIRST_FREE, SOURCE, Frame
from ruledsl.engine.loops import LOOPS, make_steady
from ruledsl.engine.operations import OPERATIONS, formula_runner
from ruledsl.engine.requests import Request, RequestReader
from ruledsl.engine.sources import Source
from ruledsl.limits import Limits

_ALL_OPERATIONS = OPERATIONS | BRANCHES | LOOPS


class Program:
    """`queries` are further formulas about the action's results, and `formulas` ones that take arguments.
    Both are run only when asked for.

    `outputs` and `after` read a frame that has been run. `before` reads the states as the request gave them.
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
        self.refusals = [compiler.closure(term, root) for term in action.refusals]
        steps = [(compiler.closure(term, root), term.random) for term in action.steps]
        self.steps = [*self.refusals, *(step for step, _ in steps)]
        self.steady_steps = [*self.refusals, *(step for step, random in steps if not random)]
        self.random_steps = [step for step, random in steps if random]
        self.outputs = {name: compiler.closure(term, root) for name, term in action.outputs.items()}
        self.queries = {name: compiler.closure(term, root) for name, term in queries.items()}
        self.formulas = {name: formula_runner(compiler, formula) for name, formula in formulas.items()}
        inputs = {binding: compiler.name(binding, root)[1] for binding in compiler.input_slots}
        self.before = {binding: read for binding, read in inputs.items() if binding.kind == "state"}
        self.after = self.before | {state: compiler.closure(term, root) for state, term in action.after.items()}
        rows = {
            binding: read for binding, read in inputs.items() if binding.domain and binding.domain.type.kind == "row"
        }
        self.reader = RequestReader(action, compiler.input_slots, rows, limits)

    def start(self, request: Request) -> Frame:
        """A frame that holds a request, and nothing worked out."""
        frame = self.layout.blank.copy()
        self.reader.fill(frame, request)
        return frame

    def start_like(self, other: Frame) -> Frame:
        """The same request as in a frame that another program for this action started."""
        end = FIRST_FREE + len(self.compiler.input_slots)
        blank = self.layout.blank
        return [*blank[:FIRST_FREE], *other[FIRST_FREE:end], *blank[end:]]

    def steadied(self, start: Frame) -> Frame | None:
        """A copy of a starting frame that needs only the `random_steps`, or None if the request fails anyway."""
        frame = start.copy()
        frame[SOURCE] = Source(self.limits)
        try:
            for step in self.steady_steps:
                step(frame)
        except RuleError:
            return None
        make_steady(frame, self.layout)
        return frame
