"""Reads an action's `always` lines. Loading leaves them unchecked, so that a roll does not pay for them."""

from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve

from ruledsl.api.action import Action
from ruledsl.api.questions import means_in
from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import Diagnostic, RuleError, RulesetError
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.fitting import ORDERED, fit, written, wrong_type
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.text import listing, suggestion
from ruledsl.values.types import NUMBER, YES_NO


class Promise(NamedTuple):
    """`term` is a test that always holds or, for a trend `along` an input, an amount. An `if` is part of it."""

    line: n.Always
    term: Term
    along: Binding | None

    @property
    def means(self) -> list[t.Mean]:
        return means_in(self.term)


def about_promise(action: Action, line: n.Always, diagnostic: Diagnostic) -> Diagnostic:
    """A house rule may mean to break what its parent promises, so that is only a warning."""
    if action.model.is_own(line.span):
        return diagnostic
    owner = next(scope.name for scope in action.model.actions.values() if line in scope.body)
    label = line.label.replace("\\", "\\\\").replace('"', '\\"')
    note = f'the promise is inherited. If that is meant, write `remove "{label}" from {owner}`'
    return evolve(diagnostic, severity="warning", notes=(*diagnostic.notes, note))


def read_promises(action: Action) -> Iterator[Promise | Diagnostic]:
    for line in action.scope.body:
        if isinstance(line, n.Always):
            try:
                yield _promise(action, line)
            except RuleError as error:
                mistakes = error.diagnostics if isinstance(error, RulesetError) else [error.diagnostic]
                yield from (about_promise(action, line, each) for each in mistakes)


def promise_mistakes(rules: Ruleset) -> list[Diagnostic]:
    """An action that is `like` another shares its promises, and a mistake in one is listed once."""
    read = (each for name in rules.model.actions for each in read_promises(rules.find_action(name)))
    return [*{each.span: each for each in read if isinstance(each, Diagnostic)}.values()]


def is_by_dice(term: Term) -> bool:
    return term.random and not isinstance(term, t.Mean) and (not means_in(term) or any(map(is_by_dice, term.parts)))


def _promise(action: Action, line: n.Always) -> Promise:
    term, span = action.check(line.formula), line.span
    test = fit(action.check(line.condition), YES_NO) if line.condition else None
    if line.along is None:
        if term.type.kind == "list":
            raise RuleError("wrong-type", "this is a list", term.span, f"write all({term.span.text})")
        term = fit(term, YES_NO)
        return Promise(
            line, t.Cases(YES_NO, span, (test,), (term,), t.Constant(YES_NO, span, True)) if test else term, None
        )
    if term.type.kind not in ORDERED:
        term = fit(term, NUMBER)
    for part in filter(is_by_dice, filter(None, (term, test))):
        message = f"a trend needs one value for each request, but {written(part)} depends on the dice"
        hint = "write chance(...) round a test, or mean(...) round an amount"
        raise RuleError("wrong-type", message, part.span, hint)
    return Promise(line, t.When(term.type, span, test, term) if test else term, _along(action, line.along))


def _along(action: Action, name: n.Name) -> Binding:
    inputs = {each.name: each for each in action.scope.inputs()}
    if name.name not in inputs:
        message, notes = f"{action.scope.name} has no input called {name.name}", [f"its inputs are {listing(inputs)}"]
        raise RuleError("unknown-name", message, name.span, suggestion(name.name, inputs) or "name an input", notes)
    binding = inputs[name.name]
    assert binding.domain
    if binding.domain.type.kind not in (*ORDERED, "yes/no"):
        wanted = "a number, a distance, a level or yes/no"
        raise wrong_type(t.Read(binding.domain.type, name.span, binding), wanted, "a trend goes by")
    return binding
