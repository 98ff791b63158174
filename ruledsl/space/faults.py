"""Legal requests that end in an error, and distances that are allowed to be negative."""

import re
from collections.abc import Iterator
from functools import partial

from attrs import evolve

from ruledsl.api.action import Action
from ruledsl.compiler.failures import Failed
from ruledsl.compiler.tables import EmptyCell
from ruledsl.diagnostics import Diagnostic, Refused, RuleError, warning
from ruledsl.engine.sources import DiceSource
from ruledsl.space.candidates import domain_of
from ruledsl.space.showing import command, dice_that_show
from ruledsl.space.spaces import Request
from ruledsl.space.surveys import Survey
from ruledsl.space.views import LATE_REFUSAL, View, errors_of, is_fault
from ruledsl.terms.scopes import Binding
from ruledsl.values.spans import SPAN
from ruledsl.values.tables import UnknownRow

_TURN_AWAY = "allow for this with `if` or `otherwise`, or turn the request away with `refuse` or a bound"
_REFUSE_FIRST = 'put `refuse "..." if ...` in the action, or `show` this name, so that every roll is refused'
_ROLLED_ANYWAY = "the other rolls of the same request go through, and it has no odds"


def _failing(view: View) -> dict[Failed, Request]:
    found: dict[Failed, Request] = {}
    diagrams = view.diagrams
    failing = diagrams.map(lambda leaf: diagrams.leaf(tuple(filter(is_fault, errors_of(leaf)))), view.endings)
    for leaf, path in view.space.simplest(failing).items():
        for failed in leaf.value:
            found.setdefault(failed, view.space.request(path))
    return found


def faults(survey: Survey) -> Iterator[Diagnostic]:
    action = survey.sides[0].action
    for failed, request in [*survey.ask(_failing).items()][: action.limits.diagnostics + 1]:
        request = request if survey.coverage.complete else survey.near(_failing, request).get(failed, request)
        yield _fault(action, failed, survey.in_order(request))


def _fault(action: Action, failed: Failed, request: Request) -> Diagnostic:
    values = action.reader.read(request)

    def fails(source: DiceSource) -> RuleError | None:
        try:
            action.program.roll(source, *values)
        except RuleError as error:
            is_late = failed is LATE_REFUSAL and isinstance(error, Refused)
            return error if is_late or Failed(error) == failed else None
        return None

    met, dice = dice_that_show(action, fails)
    error = met or failed.error
    code, span, hint = error.code, error.span, error.hint or _TURN_AWAY
    if isinstance(error, EmptyCell) and not span:
        span, hint = error.cell, 'fill in this cell, or write `refuse "..." if not given(...)` in the action'
    elif isinstance(error, UnknownRow):
        hint = "add that row, or say what to use with `otherwise`"
    elif code == "out-of-range":
        hint = f"{hint}: keep it so with min or max, or `refuse` such a request"
    note = f"{'try' if met else 'a rare roll shows it'}: {command(action, request, dice)}"
    message = f"this can fail: {re.sub('^this ', 'it ', error.message)}"
    if failed is LATE_REFUSAL:
        found = warning("late-refusal", failed.error.message, span, _REFUSE_FIRST, _ROLLED_ANYWAY, note)
    elif dice and isinstance(error, UnknownRow) and SPAN in error.table.keys:
        found = warning("roll-outside-table", message, span, hint, note)
    else:
        found = warning(code, message, span, hint, note)
    return evolve(found, action=action.scope.name, request=request, dice=dice, subject=error.subject)


def _negative(binding: Binding, view: View) -> Request | None:
    diagrams, given = view.diagrams, view.figures.value(view.lowered.slots[binding])
    is_negative = diagrams.test(lambda leaf: not leaf.stops and (leaf.value or 0) < 0, given)
    path = view.space.simplest(diagrams.unless_stopped(view.legal, is_negative)).get(diagrams.yes)
    return None if path is None else view.space.request(path)


def negative_distances(survey: Survey) -> Iterator[Diagnostic]:
    """A distance with any lower bound, even one below zero, is as its author means it."""
    action = survey.sides[0].action
    for binding in survey.sides[0].slots:
        domain = domain_of(binding)
        if domain.type.kind == "distance" and domain.least is None and action.model.is_own(binding.span):
            question = partial(_negative, binding)
            if (request := survey.ask(question)) is not None:
                simpler = survey.near(question, request)
                request = survey.in_order(simpler or request)
                hint, note = "add `, at least 0` after its type", f"try: {command(action, request)}"
                found = warning("negative-distance", f"{binding.name} can be negative", binding.span, hint, note)
                yield evolve(found, action=action.scope.name, request=request)
