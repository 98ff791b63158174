"""Exact odds of an action that is repeated, with its state carried from each round to the next."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ruledsl.compiler.failures import ABSENT, Failed
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.nodes import Node, below
from ruledsl.diagnostics import Refused
from ruledsl.engine.program import Program
from ruledsl.engine.requests import Values
from ruledsl.odds.chains import ADDING, ANY_YES, follow
from ruledsl.odds.memory import Memory
from ruledsl.odds.solver import RollsFail, Solver, action_lines, too_hard
from ruledsl.odds.stages import Line
from ruledsl.odds.work import Budget, OutOfWork, Weights, Work
from ruledsl.terms.scopes import Binding
from ruledsl.values.types import Value

State = tuple[Value, ...]


class Wanted(NamedTuple):
    """The `outputs` to total, and the `states` whose last values are wanted."""

    outputs: Sequence[str]
    states: Sequence[Binding]


class _Plan(NamedTuple):
    """`carried` are the states that matter. A round's results are their new values, and then the outputs.

    Those that dice decide are one question and the others a second, so that rounds which differ only in the others,
    such as the ammunition left, are solved once. `order` puts the two back together.
    """

    wanted: Wanted
    carried: list[Binding]
    order: list[int]


class Rounds:
    def __init__(self, program: Program, wanted: Sequence[Wanted], memory: Memory) -> None:
        self.program = program
        lowering = Lowering(program.action.inputs(), program.limits)
        self._places = {binding: place for place, binding in enumerate(lowering.slots)}
        lines = action_lines(program, lowering)
        steps = [line.node for line in lines[len(program.action.refusals) :]]
        changes = {state: steps[place] for state, place in program.changes.items()}
        self._plans: list[_Plan] = []
        questions = []
        for each in wanted:
            outputs = [steps[program.outputs[name]] for name in each.outputs]
            roots = [*outputs, *(line.node for line in lines if line.node.fails)]
            carried = _states_that_matter(lowering, changes, roots, each.states)
            results = [*(changes[state] for state in carried), *outputs]
            places = sorted(range(len(results)), key=lambda place: not results[place].dice)
            self._plans.append(_Plan(each, carried, sorted(range(len(places)), key=places.__getitem__)))
            for is_random in (True, False):
                nodes = [node for node in results if bool(node.dice) is is_random]
                questions.append(Line(lowering.graph.list(nodes), None))
            questions.append(Line(lowering.graph.list(results), None))
        self._solver = Solver(program, lowering, lines, questions, memory, lambda _, *solved: solved)

    def one_round(self, number: int, values: Values, budget: Budget | None) -> tuple[Weights, int]:
        """The weights of a round's results, or of the error that it ends in. Also its exploding dice."""
        solver, order = self._solver, self._plans[number].order
        try:
            start = solver.begin(values, budget)
        except Refused as refusal:
            return {Failed(refusal): 1}, 0
        except RollsFail:
            return solver.with_failures(values, 3 * number + 2, budget)
        weights, exploding = solver.answer(start, 3 * number, budget)
        ((steady,), _) = solver.answer(start, 3 * number + 1, budget)
        if not steady:
            return weights, exploding
        results = ((random + steady, weight) for random, weight in weights.items())
        return {tuple([both[place] for place in order]): weight for both, weight in results}, exploding

    def totals(self, number: int, values: Values, rounds: int, budget: Budget) -> tuple[Weights, int]:
        """The weights of (the last values of the wanted states, *each output's total), and the exploding dice.

        For yes/no, the total is whether it was ever yes. A round that is refused changes and adds nothing.
        """
        (outputs, states), carried, _ = self._plans[number]
        places, count = [self._places[state] for state in carried], len(carried)
        is_test = [self.program.action.outputs[name].type.kind == "yes/no" for name in outputs]
        nothing = tuple(False if each else 0 for each in is_test)
        work = Work(self.program.limits, allowance := budget.allowance)
        most_exploding = 0

        @cache
        def outcomes(_: None, state: State) -> Weights:
            nonlocal most_exploding
            now = values.copy()
            for place, value in zip(places, state, strict=True):
                now[place] = value
            weights, exploding = self.one_round(number, now, budget)
            work.spend(10 + len(now) + len(weights))
            most_exploding = max(most_exploding, exploding)
            before, merged = state + nothing, Weights()
            for results, weight in weights.items():
                if type(results) is Failed:
                    results = before if isinstance(results.error, Refused) else results.raise_again()
                elif ABSENT in results:
                    results = tuple([old if new is ABSENT else new for old, new in zip(before, results, strict=True)])
                outcome = results[:count], *results[count:]
                merged[outcome] = merged.get(outcome, 0) + weight
            return merged

        def kept(state: State) -> State:
            return tuple(
                state[carried.index(each)] if each in carried else values[self._places[each]] for each in states
            )

        gatherings = [ANY_YES if each else ADDING for each in is_test]
        try:
            ends = follow(work, [None] * rounds, outcomes, tuple(values[place] for place in places), gatherings, kept)
        except OutOfWork as error:
            raise too_hard(self.program.limits, error) from None
        finally:
            budget.steps -= allowance - max(0, work.steps)
        return ends, most_exploding * rounds


def _states_that_matter(
    lowering: Lowering, changes: dict[Binding, Node], roots: Sequence[Node], wanted: Sequence[Binding]
) -> list[Binding]:
    """Of the states that a round changes, those that are wanted or that the roots depend on, in this round or later."""
    states = {state for state in wanted if state in changes}
    while True:
        read = set(below([*roots, *(changes[state] for state in states)]))
        more = {state for state in changes if lowering.slots[state] in read}
        if more <= states:
            return [state for state in changes if state in states]
        states |= more
