"""Finds the simplest request that breaks a promise."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial

from ruledsl.api.distribution import decimal, percent
from ruledsl.compiler.failures import Failed
from ruledsl.compiler.nodes import Apply, Constant, If, Node, Then
from ruledsl.diagnostics import Diagnostic, RuleError
from ruledsl.engine.sources import DiceSource, GivenDice
from ruledsl.space.candidates import domain_of, written_default
from ruledsl.space.diagrams import Diagram
from ruledsl.space.promises import Promise, about_promise, is_by_dice
from ruledsl.space.showing import command, dice_that_show
from ruledsl.space.spaces import Request
from ruledsl.space.surveys import Survey
from ruledsl.space.trends import Trend
from ruledsl.space.views import View, is_fault
from ruledsl.terms import kinds as t
from ruledsl.terms.bounds import Bounds
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.numbers import Number
from ruledsl.values.types import Value

_CUT_OFF_ERROR = Fraction(1, 10**8)  # Far more than a mean loses where exploding dice are cut off.


def _is_sure(test: Node, bounds: Callable[[Node], Bounds]) -> bool:
    """Whether the bounds of its parts show that a test holds, as they do for `max(0, x) >= 0`."""
    match test:
        case Constant():
            return test.value is True
        case If(args=(first, yes, no)):
            return _is_sure(yes, bounds) and (_is_sure(first, bounds) or _is_sure(no, bounds))
        case Then():
            return _is_sure(test.args[-1], bounds)
        case Apply(args=(a, b), lists=()) if test.operation.trend in ((1, -1), (-1, 1)):
            worst = (
                (bounds(a).least, bounds(b).most) if test.operation.trend[0] > 0 else (bounds(a).most, bounds(b).least)
            )
            return bool(test.operation.value(*worst))
    return False


def broken(survey: Survey, promise: Promise) -> Diagnostic | None:
    found = _broken_trend(survey, promise) if promise.along else _broken_test(survey, promise)
    return found and about_promise(survey.sides[0].action, promise.line, found)


def _heading(promise: Promise) -> str:
    return f"this promise is broken{f': {promise.line.words}' if promise.line.words else ''}"


# ---- A test ----


def _breaking(promise: Promise, view: View) -> tuple[Request, list[Value], Failed | None] | None:
    """The request, the values of the promise's means there, and the promise's own error if it has one."""
    diagrams = view.diagrams
    if not promise.means and _is_sure(view.lowered.nodes[promise.term], view.figures.bounds):
        return None

    def verdict(leaf: Diagram) -> Diagram:
        weights = view.solve(leaf.value)
        return diagrams.no if False in weights else diagrams.leaf(next(filter(is_fault, weights), True))

    verdicts = view.judged(verdict, view.cases(view.lowered.nodes[promise.term]))
    for leaf, path in view.space.simplest(verdicts).items():
        if leaf is diagrams.no or is_fault(leaf.value):
            means = [view.figures.value(view.lowered.means[mean]).at(path).value for mean in promise.means]
            return view.space.request(path), means, leaf.value or None
    return None


def _broken_test(survey: Survey, promise: Promise) -> Diagnostic | None:
    action, question = survey.sides[0].action, partial(_breaking, promise)
    found = survey.ask(question)
    if found is None:
        return None
    request, means, failed = found if survey.coverage.complete else survey.near(question, found[0]) or found
    request, test = survey.in_order(request), action.check(promise.line.formula)
    sides = [each for each in test.parts if not isinstance(each, t.Constant)] if isinstance(test, t.Apply) else []
    sides = [] if promise.means or failed else sides
    roll, values = action.program.roll_and_ask([promise.term, *sides], promise.means), action.reader.read(request)

    def breaks(source: DiceSource) -> bool | None:
        try:
            return roll(source, *values, 0, *means)[-1] is False or None
        except RuleError as error:
            return Failed(error) == failed or None

    has_means = all(isinstance(each, Number) for each in means)
    is_shown, dice = dice_that_show(action, breaks) if has_means or not failed else (True, None)
    states = {term.span: state.name for state, term in action.scope.after.items()}  # Each stands for its next value.
    facts = [f"{mean.span.text} is {_amount(mean, value)}" for mean, value in zip(promise.means, means, strict=True)]
    for number, side in enumerate(sides if is_shown else (), 1):
        value = roll(GivenDice(action.limits, dice or ()), *values, number)[-1]
        facts.append(f"{states.get(side.span, side.span.text)} is {side.type.show(value)}")
    hint = f"it cannot be worked out: {failed.error.message}" if failed else " and ".join(facts)
    only_odds = promise.line.formula.span.text if promise.means and not is_by_dice(promise.term) else ""
    dice = None if only_odds else dice
    note = f"{'try' if is_shown else 'a rare roll shows it'}: {command(action, request, dice, only_odds)}"
    hint = hint and f"in the request below, {hint}"
    notes = note, "mend the rules, or narrow the promise with `if`"
    return Diagnostic(
        "broken-promise", _heading(promise), promise.line.span, hint, notes, "error", action.scope.name, request, dice
    )


def _amount(term: Term, value: Value) -> str:
    if not isinstance(value, int | Fraction):
        return "not known"
    if term.span.text.startswith("chance") and isinstance(term, t.Mean):
        return percent(Fraction(value))
    return decimal(value, 3) if term.type.kind == "number" and value.denominator > 8 else term.type.show(value)  # type: ignore[arg-type]


# ---- A trend ----

_Point = tuple[Request, Value]


def _against_trend(promise: Promise, view: View) -> list[_Point] | None:
    """Two requests that differ only in the one input, the lower first, whose amounts go the wrong way."""
    assert promise.along
    trend, direction = Trend(view, promise.along), -1 if promise.line.trend == "falls" else 1
    mean = promise.term.value if isinstance(promise.term, t.When) else promise.term
    is_plain_mean = isinstance(mean, t.Mean) and len(promise.means) == 1
    if is_plain_mean and trend.keeps(direction, view.lowered.nodes[promise.means[0].value]):
        return None
    amounts = view.diagrams.unless_stopped(view.legal, view.value(promise.term))
    paths = trend.against(direction, amounts, _CUT_OFF_ERROR if view.has_exploded else 0)
    return paths and [(view.space.request(path), amounts.at(path).value) for path in paths]


def _given(binding: Binding, request: Request) -> str:
    return request.get(binding.name) or domain_of(binding).type.show(written_default(binding))


def _broken_trend(survey: Survey, promise: Promise) -> Diagnostic | None:
    assert promise.along
    action, name, question = survey.sides[0].action, promise.along.name, partial(_against_trend, promise)
    found = survey.ask(question, free=[name])
    if found is None:
        return None
    found = found if survey.coverage.complete else survey.near(question, found[0][0], found[1][0]) or found
    term, formula = t.bare(promise.term), promise.line.formula.span.text
    early, late = (survey.in_order(request) for request, _ in found)
    first, second = (f"{_amount(term, value)} at {name}={_given(promise.along, request)}" for request, value in found)
    hint = f"it {'rises' if promise.line.trend == 'falls' else 'falls'} from {first} to {second}"
    notes = (
        f"try: {command(action, early, odds_of=formula)}",
        f"and: {command(action, late, odds_of=formula)}",
        "mend the rules, or narrow the promise with `if`",
    )
    heading, span = _heading(promise), promise.line.span
    return Diagnostic("broken-promise", heading, span, hint, notes, "error", action.scope.name, early, None, late)
