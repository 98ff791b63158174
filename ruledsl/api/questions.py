"""Questions about one roll of an action, or about several rounds, made ready to be asked of any request."""

from collections.abc import Iterator, Mapping
from copy import copy
from fractions import Fraction

from ruledsl.api.action import Action
from ruledsl.api.distribution import Distribution, percent
from ruledsl.api.odds import Odds, Questions
from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.failures import Failed
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.python import Function
from ruledsl.diagnostics import Refused, RuleError
from ruledsl.engine.requests import Values
from ruledsl.engine.sources import Source
from ruledsl.limits import Limits
from ruledsl.odds.dice import CUT_OFF
from ruledsl.odds.rounds import Rounds, Wanted
from ruledsl.odds.solver import RollsFail, Solver, Start, action_lines
from ruledsl.odds.stages import Line
from ruledsl.odds.weights import tally
from ruledsl.odds.witness import throws
from ruledsl.odds.work import Budget, Weights
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import reachable
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.numbers import show_fraction
from ruledsl.values.types import Type, Value


def questions(action: Action, formulas: tuple[str, ...], over_rounds: bool) -> Questions:
    if over_rounds:
        return OverRounds(action, formulas)
    if formulas:
        return OneRoll(action, {formula: action.check_text(formula) for formula in formulas})
    return OneRoll(action, {name: term for name, term in action.scope.outputs.items() if term.type.kind != "list"})


def _distribution(limits: Limits, name: str, kind: Type, weights: Weights, exploding: int) -> Distribution:
    if exploding:
        limits.require("dice", exploding)
    return Distribution(name, kind, weights, exploding and exploding * CUT_OFF)


def means_in(term: Term) -> list[t.Mean]:
    """Those inside others come first."""
    return [each for each in reachable([term], through_names=False) if isinstance(each, t.Mean)][::-1]


class OneRoll:
    """What is inside a `mean` or a `chance` is a further question, whose answer is a further input."""

    def __init__(self, action: Action, terms: Mapping[str, Term]) -> None:
        self.action = action
        self.numbers = {name: number for number, name in enumerate(terms)}
        self.means = [*dict.fromkeys(mean for term in terms.values() for mean in means_in(term))]
        self._asked = [*terms.items(), *(("", mean.value) for mean in self.means)]
        self._means_in = [[self.means.index(mean) for mean in means_in(term)] for _, term in self._asked]
        self._blank_means = [0] * len(self.means)
        lowering = Lowering(action.scope.inputs(), action.limits, terms.values())
        slots = [lowering.graph.slot() for _ in self.means]
        lowering.known.update(zip(self.means, slots, strict=True))
        steps = action_lines(action.program, lowering)
        asked = [Line(lowering.graph.within_depth(lowering.lower, term), term.span, name) for name, term in self._asked]
        self._solver = Solver(action.program, lowering, steps, asked, action.memory, self._present, slots)

    def _present(self, number: int, weights: Weights, exploding: int) -> Distribution:
        name, term = self._asked[number]
        return _distribution(self.action.limits, name, term.type, weights, exploding)

    def ask(self, values: Values, repeat: int = 1, budget: Budget | None = None) -> Odds:
        try:
            start = self._solver.begin(values + self._blank_means if self.means else values, budget)
        except RollsFail as failure:
            raise self._explained(failure, values) from None
        return Odds(self, self.numbers, values, start, budget)

    def answer(self, start: Start, number: int, budget: Budget | None) -> Distribution:
        try:
            if not self._means_in[number]:
                return self._solver.answer(start, number, budget)
            start, cut_off = self._with_means(start, number, budget)
            odds = copy(self._solver.answer(start, number, budget))
        except RollsFail as failure:
            raise self._explained(failure, None) from None
        odds.cut_off += cut_off
        return odds

    def _with_means(self, start: Start, number: int, budget: Budget | None) -> tuple[Start, Fraction | int]:
        """The same request with the means that a question reads filled in, and what is cut off in those."""
        cut_off: Fraction | int = 0
        for mean in self._means_in[number]:
            odds, values = self._solver.answer(start, len(self.numbers) + mean, budget), start.values.copy()
            values[mean - len(self.means)] = odds.bare_mean
            start, cut_off = self._solver.begin(values, budget), cut_off + odds.cut_off
        return start, cut_off

    def mean_values(self, values: Values, number: int) -> list[Value]:
        """The value of each of `means`, of which only those that a question reads are worked out."""
        if not self._means_in[number]:
            return self._blank_means
        try:
            start, _ = self._with_means(self._solver.begin(values + self._blank_means, None), number, None)
        except RollsFail as failure:
            raise self._explained(failure, values) from None
        return start.values[len(values) :]

    def _explained(self, failure: RollsFail, values: Values | None) -> RuleError:
        """The error, with its chance and, for an error in the action itself, dice that show it."""
        error, dice = copy(failure.failed.error), None
        for source in throws(self.action.limits) if values is not None else ():
            try:
                self.action.program.roll(source, *values or ())
            except RuleError as met:
                if Failed(met) == failure.failed:
                    error, dice = met, tuple(source.faces_thrown())
                    break
        error.chance, error.dice = failure.chance, dice
        if failure.chance != 1:
            exact = show_fraction(failure.chance) if failure.chance else ""
            share = f"{percent(failure.chance)} of" if failure.chance else "some"
            shown = f", such as the one with --dice {','.join(dice)}" if dice else ""
            error.notes = (*error.notes, f"this ends {share} rolls{f' ({exact})' * (0 < len(exact) < 25)}{shown}")
        return error


class OverRounds:
    """Formulas about the totals of an action's outputs, and the last values of its states."""

    def __init__(self, action: Action, formulas: tuple[str, ...]) -> None:
        self.action = action
        self._is_chosen = bool(formulas)
        scope = action.scope
        # Adding up a figure that never changes, such as a difficulty, means nothing unless a state is charged with it.
        charged = {name for term in scope.after.values() for name in _names_in(term)}
        outputs = [(name, term) for name, term in scope.outputs.items() if term.random or name in charged]
        summed = [name for name, term in outputs if term.type.kind in ("number", "yes/no")]
        names = formulas or (*summed, *(state.name for state in scope.after))
        self._formulas = [(name, action.check_totals(name)) for name in dict.fromkeys(names)]
        self.numbers = {name: number for number, (name, _) in enumerate(self._formulas)}
        self._states = {binding.name: binding for binding in scope.inputs() if binding.kind == "state"}
        self._wanted = [self._read_by(formula) for _, formula in self._formulas]
        self._rounds = Rounds(action.program, [*self._wanted, Wanted((), ())], action.memory)
        self._functions: dict[int, Function] = {}

    def _read_by(self, formula: Binding) -> Wanted:
        assert formula.inner and formula.term
        read = {term.binding for term in reachable([formula.term]) if isinstance(term, t.Read)}
        names = [name for name, parameter in formula.inner.names.items() if parameter in read]
        outputs = self.action.scope.outputs
        totals = [name for name in names if name in outputs and outputs[name].type.kind in ("number", "yes/no")]
        return Wanted(totals, [self._states[name] for name in names if name not in totals])

    def ask(self, values: Values, repeat: int, budget: Budget | None = None) -> Odds:
        if type(repeat) is not int or repeat < 1:
            raise RuleError("bad-value", "the number of rounds must be a whole number, at least 1")
        self.action.limits.require("passes", repeat)
        first, untracked = values.copy(), set()
        for place, (binding, value) in enumerate(self.action.inputs(values).items()):
            if binding.kind == "state" and type(value) is Failed:
                untracked.add(binding.name)
            elif binding.kind == "state":
                first[place] = value
        weights, _ = self._rounds.one_round(len(self._wanted), first, budget)
        failures = [each for each in weights if type(each) is Failed]
        for each in failures:
            if not isinstance(each.error, Refused):
                each.raise_again()
        numbers = {name: number for name, number in self.numbers.items() if self._is_chosen or name not in untracked}
        odds = Odds(self, numbers, values, (first, repeat), budget)
        odds.repeat = repeat
        odds.refusal = failures[0].error.message if len(failures) == len(weights) else None
        return odds

    def answer(self, start: tuple[Values, int], number: int, budget: Budget | None) -> Distribution:
        (values, repeat), (name, formula), limits = start, self._formulas[number], self.action.limits
        ends, exploding = self._rounds.totals(number, values, repeat, budget or Budget(limits))
        function = self._functions.get(number) or self._functions.setdefault(number, self._compiled(number))
        results = [function(Source(limits), *values, *states, *totals) for states, *totals in ends]
        assert formula.term
        return _distribution(limits, name, formula.term.type, tally(results, ends.values()), exploding)

    def _compiled(self, number: int) -> Function:
        (_, formula), (outputs, states) = self._formulas[number], self._wanted[number]
        assert formula.inner and formula.term
        lowering = Lowering(self.action.scope.inputs(), self.action.limits)
        graph = lowering.graph
        slots = {name: graph.slot() for name in (*(state.name for state in states), *outputs)}
        for name, slot in slots.items():
            value = slot if name in outputs else lowering.required(self._states[name], slot)
            lowering.known[formula.inner.names[name]] = value
        return compiled(graph, lowering.lower(formula.term), [*lowering.slots.values(), *slots.values()])


def _names_in(term: Term) -> Iterator[str]:
    """The names that are written in a formula."""
    for each in reachable([term], through_names=False):
        if isinstance(each, t.Read):
            yield from [each.binding.name] if each.binding.name else _names_in(each.binding.term or each)
