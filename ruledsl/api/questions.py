"""Questions about one roll of an action, made ready to be asked of any request."""

from collections.abc import Mapping
from copy import copy
from fractions import Fraction

from ruledsl.api.action import Action
from ruledsl.api.distribution import Distribution, percent
from ruledsl.api.lost import Lost
from ruledsl.api.odds import Odds
from ruledsl.compiler.failures import Failed
from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.shapes import Shape
from ruledsl.diagnostics import RuleError
from ruledsl.engine.requests import Values
from ruledsl.limits import Limits, within_depth
from ruledsl.odds.dice import CUT_OFF
from ruledsl.odds.solver import RollsFail, Solver, action_lines
from ruledsl.odds.stages import Figures, Line
from ruledsl.odds.starts import Start
from ruledsl.odds.witness import throws
from ruledsl.odds.work import Budget, Weights
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import reachable
from ruledsl.terms.kinds import Term
from ruledsl.values.numbers import show_fraction
from ruledsl.values.types import Type, Value


def questions(action: Action, formulas: tuple[str, ...], as_listed: bool) -> "OneRoll":
    if formulas:
        return OneRoll(action, {formula: action.check_text(formula) for formula in formulas}, as_listed)
    outputs = {name: term for name, term in action.scope.outputs.items() if term.type.kind != "list"}
    return OneRoll(action, outputs, as_listed)


def distribution(limits: Limits, name: str, kind: Type, weights: Weights, exploding: int) -> Distribution:
    if exploding:
        limits.require("dice", exploding)
    return Distribution(name, kind, weights, exploding and exploding * CUT_OFF)


def means_in(term: Term) -> list[t.Mean]:
    """Those inside others come first."""
    return [each for each in reachable([term], through_names=False) if isinstance(each, t.Mean)][::-1]


class OneRoll:
    """What is inside a `mean` or a `chance` is a further question, whose answer is a further input."""

    def __init__(self, action: Action, terms: Mapping[str, Term], as_listed: bool = False) -> None:
        self.action = action
        self.numbers = {name: number for number, name in enumerate(terms)}
        self.means = [*dict.fromkeys(mean for term in terms.values() for mean in means_in(term))]
        self._asked = [*terms.items(), *(("", mean.value) for mean in self.means)]
        self._means_in = [[self.means.index(mean) for mean in means_in(term)] for _, term in self._asked]
        self._blank_means = [0] * len(self.means)
        lowering = Lowering(action.scope.inputs(), action.limits, terms.values(), as_listed=as_listed)
        slots = [lowering.graph.slot() for _ in self.means]
        lowering.known.update(zip(self.means, slots, strict=True))
        steps = action_lines(action.program, lowering)
        asked = [Line(within_depth(lowering.lower, term), term.span, name) for name, term in self._asked]
        self.solver = Solver(action.program, lowering, steps, asked, action.memory, self._present, slots)

    def _present(self, number: int, weights: Weights, exploding: int) -> Distribution:
        name, term = self._asked[number]
        return distribution(self.action.limits, name, term.type, weights, exploding)

    def ask(self, values: Values, budget: Budget | None = None, shape: Shape = None, figures: Figures = ()) -> Odds:
        """With the request's `figures`, if stage one has been run for it already."""
        try:
            start = self.solver.begin(values + self._blank_means if self.means else values, budget, shape, figures)
        except RollsFail as failure:
            raise self._explained(failure, values) from None
        return Odds(self, self.numbers, values, start, budget)

    def lost(self, start: Start, budget: Budget | None) -> tuple[Lost, ...]:
        return ()

    def answer(self, start: Start, number: int, budget: Budget | None) -> Distribution:
        try:
            if not self._means_in[number]:
                return self.solver.answer(start, number, budget)
            start, cut_off = self._with_means(start, number, budget)
            odds = copy(self.solver.answer(start, number, budget))
        except RollsFail as failure:
            raise self._explained(failure, None) from None
        odds.cut_off += cut_off
        return odds

    def _with_means(self, start: Start, number: int, budget: Budget | None) -> tuple[Start, Fraction | int]:
        """The same request with the means that a question reads filled in, and what is cut off in those."""
        cut_off: Fraction | int = 0
        for mean in self._means_in[number]:
            odds, values = self.solver.answer(start, len(self.numbers) + mean, budget), start.values.copy()
            values[mean - len(self.means)] = odds.bare_mean
            start, cut_off = self.solver.begin(values, budget), cut_off + odds.cut_off
        return start, cut_off

    def mean_values(self, values: Values, number: int) -> list[Value]:
        """The value of each of `means`, of which only those that a question reads are worked out."""
        if not self._means_in[number]:
            return self._blank_means
        try:
            start, _ = self._with_means(self.solver.begin(values + self._blank_means, None), number, None)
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
