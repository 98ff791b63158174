"""One action as a move in a series of rounds: what it does to the states that are carried, and what it shows."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.failures import ABSENT
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.nodes import Apply, If, Node, below
from ruledsl.compiler.python import Function
from ruledsl.compiler.words import REFUSE
from ruledsl.diagnostics import Span
from ruledsl.engine.program import Program
from ruledsl.odds.memory import Memory
from ruledsl.odds.rounds.parting import Parting
from ruledsl.odds.solver import Solver, action_lines
from ruledsl.odds.stages import Line
from ruledsl.odds.work import Weights
from ruledsl.terms.operations import Operation, always
from ruledsl.terms.scopes import Binding
from ruledsl.values.types import Value


def or_else(new: Value, old: Value) -> Value:
    return old if new is ABSENT else new


_OR_ELSE = Operation("or else", or_else, is_safe=always)


class Question(NamedTuple):
    """The states that are `carried` and the `outputs` to total. `nothing` is what a round adds if it does nothing."""

    carried: tuple[Binding, ...]
    outputs: tuple[str, ...]
    nothing: tuple[Value, ...]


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
        self.questions: list[Question] = []  # All are added before any is asked.
        self.applied = cache(self._applied)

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

    def _results(self, question: Question) -> tuple[list[Node], list[Node]]:
        """The new values of the states, and what is added. Each is absent if the move leaves it alone."""
        absent = self._lowering.graph.constant(ABSENT)
        adds = [self.outputs[name] for name in question.outputs] or [absent] * len(question.nothing)
        return [self.changes.get(state, absent) for state in question.carried], adds

    def _solver(self, lines: Sequence[Line], questions: Iterable[Node]) -> Solver[tuple[Weights, int]]:
        asked = [Line(node, None) for node in questions]
        return Solver(self.program, self._lowering, lines, asked, self._memory, lambda _, *both: both)

    @cached_property
    def whole_solver(self) -> Solver[tuple[Weights, int]]:
        """For when some rolls fail. It answers each question with its two lists of results."""
        graph = self._lowering.graph
        with graph.lock:
            asked = [graph.list(map(graph.list, self._results(each))) for each in self.questions]
            return self._solver(self._lines, asked)

    # ---- Otherwise only the draws are solved, and they are then applied to each state ----

    @cached_property
    def _parting(self) -> Parting:
        states = [slot for each, slot in self._lowering.slots.items() if each.kind == "state"]
        return Parting(self._lowering.graph, [line.node for line in self._lines], states)

    @cached_property
    def _drawing(self) -> tuple[list[Line], list[Node]]:
        """The lines, less the parts that `applied` always checks, and each question's two lists of draws."""
        graph, draw, lines = self._lowering.graph, self._parting.draw, self._lines.copy()
        for state, place in self.program.changes.items():
            if all(state in each.carried for each in self.questions):
                place += len(self.program.action.refusals)
                lines[place] = lines[place]._replace(node=draw(lines[place].node))
        results = map(self._results, self.questions)
        return lines, [graph.list(graph.list(map(draw, nodes)) for nodes in both) for both in results]

    @cached_property
    def draws_solver(self) -> Solver[tuple[Weights, int]]:
        with self._lowering.graph.lock:
            return self._solver(*self._drawing)

    @cached_property
    def readings(self) -> Function:
        """From a request's values to all that the draws read of its states, or to the error in its refusals."""
        graph = self._lowering.graph
        with graph.lock:
            lines, questions = self._drawing
            nodes, count = [line.node for line in lines], len(self.program.action.refusals)
            readings = graph.list(self._parting.readings(nodes[count:], questions))
            root = graph.caught(graph.then(nodes[:count], readings), always=True)
            return compiled(graph, root, [*self._lowering.slots.values()])

    def _applied(self, number: int) -> Function:
        """Takes a state, a list of draws for the states and one for the outputs, and then a request's values.

        It gives the state that each draw leads to, and what each adds.
        """
        graph, question = self._lowering.graph, self.questions[number]
        with graph.lock:
            state, *lists = slots = [graph.slot() for _ in range(3)]
            olds = [graph.part(state, n) for n in range(len(question.carried))], map(graph.constant, question.nothing)
            both = graph.list(map(self._for_each, lists, self._results(question), olds))
            return compiled(graph, both, [*slots, *self._lowering.slots.values()])

    def _for_each(self, items: Node, results: Sequence[Node], olds: Iterable[Node]) -> Node:
        """The results for each item, which is a list of their draws. `olds` stand in for those that are absent."""
        graph = self._lowering.graph
        draws, absent, values = graph.slot(loop=(loop := graph.loop(None))), graph.constant(ABSENT), []
        for place, (result, old) in enumerate(zip(results, olds, strict=True)):
            value = self._parting.given(result, draws, place)
            values.append(graph.apply(_OR_ELSE, value, old) if absent in below([result]) else value)
        if values == [graph.part(draws, place, each.bounds) for place, each in enumerate(results)]:
            return items
        return graph.column(
            graph.run(loop, draws, (), len(values), [items, graph.zero, graph.no, graph.list(values)]), 0
        )
