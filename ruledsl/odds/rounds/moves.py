"""One action as a move in a series of rounds: what it does to the states that are carried, and what it shows."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from ruledsl.compiler.failures import ABSENT, Failed
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.nodes import Apply, If, Node, below
from ruledsl.compiler.words import REFUSE
from ruledsl.diagnostics import Refused, Span
from ruledsl.engine.program import Program
from ruledsl.engine.requests import Values
from ruledsl.odds.memory import Memory
from ruledsl.odds.solver import RollsFail, Solver, action_lines
from ruledsl.odds.stages import Line
from ruledsl.odds.work import Budget, Weights
from ruledsl.terms.scopes import Binding


class Move:
    """`changes` has the new value of each state that the action changes, and `outputs` the value of each output."""

    def __init__(self, program: Program, memory: Memory) -> None:
        self.program = program
        self.name = program.action.name
        self._memory = memory
        self._lowering = Lowering(program.action.inputs(), program.limits)
        self.inputs = [*self._lowering.slots]
        self._lines = action_lines(program, self._lowering)
        steps = [line.node for line in self._lines[len(program.action.refusals) :]]
        self.changes = {state: steps[place] for state, place in program.changes.items()}
        self.outputs = {name: steps[place] for name, place in program.outputs.items()}
        self.fallible = [line.node for line in self._lines if line.node.fails]
        self._questions: list[Line] = []
        self._orders: list[list[int]] = []

    def states_in(self, nodes: Iterable[Node]) -> set[Binding]:
        read = set(below(nodes))
        return {each for each, slot in self._lowering.slots.items() if each.kind == "state" and slot in read}

    @cached_property
    def refusals(self) -> dict[Span | None, set[Binding]]:
        """The place of each `refuse`, in the order that a roll meets them, with the states that lead to it."""
        tests: dict[Span | None, list[Node]] = {}
        under: dict[Node, set[Span | None]] = {}
        for node in below(self.fallible):
            under[node] = set().union(*(under[arg] for arg in node.args))
            if isinstance(node, Apply) and node.operation is REFUSE:
                under[node].add(node.span)
                tests.setdefault(node.span, [])
            elif isinstance(node, If):
                for span in under[node.args[1]] ^ under[node.args[2]]:
                    tests[span].append(node.args[0])
        return {span: self.states_in(nodes) for span, nodes in tests.items()}

    def add_question(self, carried: Sequence[Binding], outputs: Sequence[str]) -> None:
        """Its results are the new values of the `carried` states, and then the `outputs`. Add all before asking any.

        Those that dice decide are solved apart from the others, so that rounds which differ only in the others, such
        as the ammunition left, are solved once.
        """
        graph = self._lowering.graph
        results = [self.changes.get(state) or graph.constant(ABSENT) for state in carried]
        results += [self.outputs.get(name) or graph.constant(ABSENT) for name in outputs]
        places = sorted(range(len(results)), key=lambda place: not results[place].dice)
        self._orders.append(sorted(range(len(places)), key=places.__getitem__))
        by_dice, steady = [node for node in results if node.dice], [node for node in results if not node.dice]
        self._questions += [Line(graph.list(nodes), None) for nodes in (by_dice, steady, results)]

    @cached_property
    def _solver(self) -> Solver[tuple[Weights, int]]:
        return Solver(self.program, self._lowering, self._lines, self._questions, self._memory, lambda _, *both: both)

    def results(self, question: int, values: Values, budget: Budget | None) -> tuple[Weights, int]:
        """The weights of a round's results, or of the error that it ends in. Also its exploding dice."""
        solver, order = self._solver, self._orders[question]
        by_dice, without_dice, together = range(3 * question, 3 * question + 3)  # As `add_question` lists them.
        try:
            start = solver.begin(values, budget)
        except Refused as refusal:
            return {Failed(refusal): 1}, 0
        except RollsFail:
            return solver.with_failures(values, together, budget)
        weights, exploding = solver.answer(start, by_dice, budget)
        ((steady,), _) = solver.answer(start, without_dice, budget)
        if not steady:
            return weights, exploding
        results = ((random + steady, weight) for random, weight in weights.items())
        return {tuple([both[place] for place in order]): weight for both, weight in results}, exploding
