"""One action as a move in a series of rounds: what it does to the states that are carried, and what it shows."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import starmap, zip_longest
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

_OR_ELSE = Operation("or else", lambda new, old: old if new is ABSENT else new, is_safe=always)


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
        self._graph = self._lowering.graph
        self.slots = self._lowering.slots
        self.inputs = [*self.slots]
        self._lines = action_lines(program, self._lowering)
        steps = [line.node for line in self._lines[len(program.action.refusals) :]]
        self.changes = {state: steps[place] for state, place in program.changes.items()}
        self.outputs = {name: steps[place] for name, place in program.outputs.items()}
        self.fallible = [line.node for line in self._lines if line.node.fails]
        self.questions: list[Question] = []  # All are added before any is asked.
        self.applied = cache(self._applied)

    def states_in(self, nodes: Iterable[Node]) -> set[Binding]:
        read = set(below(nodes))
        return {each for each, slot in self.slots.items() if each.kind == "state" and slot in read}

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

    @cached_property
    def results(self) -> list[tuple[tuple[Node, ...], tuple[Node, ...]]]:
        """For each question: the new values of the states, and what is added to the totals."""
        graph, results = self._graph, []
        with graph.lock:
            for carried, outputs, nothing in self.questions:
                states = [self._or_else(self.changes.get(state), self.slots[state]) for state in carried]
                shown = zip_longest(map(self.outputs.get, outputs), map(graph.constant, nothing))
                results.append((tuple(states), tuple(starmap(self._or_else, shown))))
        return results

    def _or_else(self, new: Node | None, old: Node) -> Node:
        if new is None:
            return old
        return self._graph.apply(_OR_ELSE, new, old) if self._graph.constant(ABSENT) in below([new]) else new

    def _solver(self, lines: Sequence[Line], questions: Iterable[Node]) -> Solver[tuple[Weights, int]]:
        asked = [Line(node, None) for node in questions]
        return Solver(self.program, self._lowering, lines, asked, self._memory, lambda _, *both: both)

    @cached_property
    def whole_solver(self) -> Solver[tuple[Weights, int]]:
        """For when some rolls fail. It answers each question with its two lists of results."""
        graph = self._graph
        with graph.lock:
            asked = [graph.list(map(graph.list, both)) for both in self.results]
            return self._solver(self._lines, asked)

    # ---- Otherwise only the draws are solved, and they are then applied to each state ----

    @cached_property
    def _parting(self) -> Parting:
        states = [slot for each, slot in self.slots.items() if each.kind == "state"]
        return Parting(self._graph, states)

    @cached_property
    def _drawing(self) -> tuple[list[Line], list[Node]]:
        """The lines, less the parts that `applied` always checks, and each question's two lists of draws."""
        graph, draw, lines = self._graph, self._parting.draw, self._lines.copy()
        for state, place in self.program.changes.items():
            if all(state in each.carried for each in self.questions):
                place += len(self.program.action.refusals)
                lines[place] = lines[place]._replace(node=draw(lines[place].node))
        return lines, [graph.list(graph.list(map(draw, nodes)) for nodes in both) for both in self.results]

    @cached_property
    def draws_solver(self) -> Solver[tuple[Weights, int]]:
        with self._graph.lock:
            return self._solver(*self._drawing)

    @cached_property
    def readings(self) -> Function:
        """From a request's values to all that the draws read of its states, or to the error in its refusals."""
        graph = self._graph
        with graph.lock:
            lines, questions = self._drawing
            nodes, count = [line.node for line in lines], len(self.program.action.refusals)
            readings = graph.list(self._parting.readings(nodes[count:], questions))
            root = graph.caught(graph.then(nodes[:count], readings), always=True)
            return compiled(graph, root, [*self.slots.values()])

    def _applied(self, results: Sequence[Node]) -> Function:
        """From a list of draws for some results, and a request's values, to the results that each draw gives."""
        graph = self._graph
        with graph.lock:
            if all(self._parting.draw(each) is each for each in results):
                return lambda _, each, *values: each
            each, draws = graph.slot(), graph.slot(loop=(loop := graph.loop(None)))
            given = graph.list(self._parting.given(result, draws, place) for place, result in enumerate(results))
            ends = graph.column(graph.run(loop, draws, (), len(results), [each, graph.zero, graph.no, given]), 0)
            return compiled(graph, ends, [each, *self.slots.values()])

    @cached_property
    def counters(self) -> dict[Binding, Function]:
        """States that change by themselves, with no dice, and that are never read together with another that changes.

        Each has a function from a request's values to its next value and its readings, or else to an error.
        """
        graph, counters = self._graph, {}
        adds = [node for _, nodes in self.results for node in nodes]
        with graph.lock:
            for state, change in self.changes.items():
                if change.dice:
                    continue
                lines = [line.node for line in self._lines if line.node is not change]
                others = [node for each, node in self.changes.items() if each is not state]
                readings = [it for it in self._parting.readings(lines, others + adds) if state in self.states_in([it])]
                if self.states_in([change, *readings]) & self.changes.keys() <= {state}:
                    both = graph.list([self._or_else(change, self.slots[state]), graph.list(readings)])
                    counters[state] = compiled(graph, graph.caught(both, always=True), [*self.slots.values()])
        return counters
