"""Questions about several rounds of an action, made ready to be asked of any request."""

from collections.abc import Iterator
from typing import NamedTuple

from ruledsl.api.distribution import Distribution
from ruledsl.api.lost import Lost, lost_rounds
from ruledsl.api.odds import Odds
from ruledsl.api.questions import distribution
from ruledsl.api.routine import Routine
from ruledsl.compiler.lowering import Lowering
from ruledsl.diagnostics import RuleError
from ruledsl.engine.requests import Values
from ruledsl.engine.sources import DiceSource
from ruledsl.odds.rounds.courses import Rounds, Wanted, course
from ruledsl.odds.rounds.goals import Formula
from ruledsl.odds.rounds.moves import Move
from ruledsl.odds.weights import tally
from ruledsl.odds.work import Budget, Weights
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import reachable
from ruledsl.terms.fitting import TOTALLED
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding


class _Start(NamedTuple):
    """A request's `first` values. `ends` has the totals and exploding dice of each question, by who paid for it."""

    first: Values
    repeat: int
    ends: dict[tuple[int, Budget | None], tuple[Weights, int]]


class OverRounds:
    """Formulas about the totals of an action's outputs, and the last values of its states."""

    def __init__(self, action: Routine, formulas: tuple[str, ...], is_goal: bool = False) -> None:
        self.action = action
        self._is_chosen = bool(formulas)
        scope = action.scope
        # Adding up a figure that never changes, such as a difficulty, means nothing unless a state is charged with it.
        charged = {name for term in scope.after.values() for name in _names_in(term)}
        outputs = [(name, term) for name, term in scope.outputs.items() if term.random or name in charged]
        summed = [name for name, term in outputs if term.type.kind in TOTALLED]
        names = formulas or (*summed, *(state.name for state in scope.after))
        self._checked = [(name, action.check_totals(name)) for name in dict.fromkeys(names)]
        if is_goal:
            _require_test(self._checked[0][1])
        self.numbers = {name: number for number, (name, _) in enumerate(self._checked)}
        self._states = {binding.name: binding for binding in scope.inputs() if binding.kind == "state"}
        moves = [Move(each.program, action.memory) for each in action.actions.values()]
        self.rounds = Rounds(moves, action.bindings, [self._read_by(formula) for _, formula in self._checked])
        self._formulas: dict[int, Formula] = {}

    def _read_by(self, formula: Binding) -> Wanted:
        assert formula.inner and formula.term
        read = {term.binding for term in reachable([formula.term]) if isinstance(term, t.Read)}
        names = [name for name, parameter in formula.inner.names.items() if parameter in read]
        outputs = self.action.scope.outputs
        totals = [name for name in names if name in outputs and outputs[name].type.kind in TOTALLED]
        return Wanted(totals, [self._states[name] for name in names if name not in totals])

    def ask(self, values: Values, repeat: int, budget: Budget | None) -> Odds:
        if type(repeat) is not int or repeat < 1:
            raise RuleError("bad-value", "the number of rounds must be a whole number, at least 1")
        self.action.limits.require("passes", repeat)
        first = self.action.start(values)
        untracked = {name for name, state in self._states.items() if first[self.rounds.places[state]] is None}
        numbers = {name: number for name, number in self.numbers.items() if self._is_chosen or name not in untracked}
        odds = Odds(self, numbers, values, _Start(first, repeat, {}), budget)
        odds.repeat = repeat
        odds.refusal = self.refusal(first, budget)
        return odds

    def refusal(self, first: Values, budget: Budget | None) -> str | None:
        """Why not even the first round happens."""
        with course(self.rounds, self.rounds.bare, first, budget) as rounds:
            turn = rounds.turn(rounds.first)
        return turn.refusal.error.message if turn.refusal and not turn.remedy else None

    def lost(self, start: _Start, budget: Budget | None) -> tuple[Lost, ...]:
        with course(self.rounds, self.rounds.bare, start.first, budget) as rounds:
            return lost_rounds(rounds.lost(start.repeat))

    def answer(self, start: _Start, number: int, budget: Budget | None) -> Distribution:
        (name, checked), question, limits = self._checked[number], self.rounds.numbers[number], self.action.limits
        if (question, budget) not in start.ends:
            with course(self.rounds, question, start.first, budget) as rounds:
                start.ends[question, budget] = rounds.totals(start.repeat), rounds.most_exploding * start.repeat
        ends, exploding = start.ends[question, budget]
        formula = self.formula(number)
        if formula.is_total:
            results = [total for _, total in ends]
        else:
            results = [formula.value(DiceSource(limits), *start.first, *states, *totals) for states, *totals in ends]
        assert checked.term
        return distribution(limits, name, checked.term.type, tally(results, ends.values()), exploding)

    def formula(self, number: int) -> Formula:
        """It takes a request's values, then the wanted states, and then the totals."""
        return self._formulas.get(number) or self._formulas.setdefault(number, self._compiled(number))

    def _compiled(self, number: int) -> Formula:
        (_, checked), question = self._checked[number], self.rounds.numbers[number]
        outputs, states = self.rounds.questions[question].outputs, self.rounds.kept[question]
        assert checked.inner and checked.term
        lowering = Lowering(self.action.bindings, self.action.limits)
        graph, names = lowering.graph, checked.inner.names
        kept, totals = [graph.slot() for _ in states], [graph.slot() for _ in outputs]
        for state, slot in zip(states, kept, strict=True):
            lowering.known[names[state.name]] = lowering.required(state, slot)
        lowering.known.update(zip(map(names.__getitem__, outputs), totals, strict=True))
        return Formula(graph, lowering.lower(checked.term), [*lowering.slots.values(), *kept], totals)


def _require_test(goal: Binding) -> None:
    assert goal.term
    if goal.term.type.kind != "yes/no":
        raise RuleError("wrong-type", "a goal must be a yes/no test", goal.node.span, 'write it like "damage >= 12"')


def _names_in(term: Term) -> Iterator[str]:
    """The names that are written in a formula."""
    for each in reachable([term], through_names=False):
        if isinstance(each, t.Read):
            yield from [each.binding.name] if each.binding.name else _names_in(each.binding.term or each)
