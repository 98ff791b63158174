"""Checks `refuse` lines, which may be about inputs that apply only sometimes: `refuse choke "..." if not shotgun`."""

from ruledsl.checker import operators
from ruledsl.checker.formulas import Formulas
from ruledsl.checker.model import Model
from ruledsl.checker.rules import require_no_dice
from ruledsl.diagnostics import RuleError, Span
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import inputs_read
from ruledsl.terms.fitting import reference
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Exclusion, Scope
from ruledsl.values.types import ANYTHING, YES_NO


def check_refusal(formulas: Formulas, node: n.Message, scope: Scope) -> None:
    names = [name for name in node.inputs if name.name not in formulas.model.merged.removed]
    if node.inputs and not names:  # House rules have taken out all that it was about.
        return
    span = node.span
    inputs = tuple(map(_input, formulas.terms(names, scope)))
    text, *tests = formulas.terms(filter(None, (node.text, node.condition)), scope, [ANYTHING, YES_NO])
    require_no_dice([*tests, text])
    changed = [_joined("or", [_is_changed(each, span) for each in inputs], span)] if inputs else []
    refusal: Term = t.Refuse(ANYTHING, span, text)
    if changed or tests:
        refusal = t.When(ANYTHING, span, _joined("and", [*changed, *tests], span), refusal)
    scope.refusals.append(refusal)
    if inputs:
        scope.exclusions.append(Exclusion(inputs, (*tests, t.Constant(YES_NO, span, True))[0], refusal))


def share_refusals(model: Model) -> None:
    """A refusal outside any action holds in each action that can read one of its inputs."""
    for action in model.actions.values() if model.file.exclusions else ():
        read = set(inputs_read(action.lines))
        shared = [each for each in model.file.exclusions if read.intersection(each.inputs)]
        action.exclusions[:0] = shared
        action.refusals[:0] = [each.refusal for each in shared]


def _input(name: Term) -> Binding:
    """A state will not do, since a form would then leave out what a roll has done to it."""
    if not (isinstance(name, t.Read) and name.binding.kind in ("input", "option")):
        message = f"only inputs can stand between `refuse` and its words, and {name.span.text} is not one"
        raise RuleError("wrong-type", message, name.span, 'put a test at the end: `refuse "..." if ...`')
    return name.binding


def _is_changed(binding: Binding, span: Span) -> Term:
    """The test that a request gives an input a value other than its default."""
    value, default = reference(binding, span), binding.term
    if default is None:
        return t.Given(YES_NO, span, value)
    if default.fixed is False:
        return value
    differs = operators.chain(["!="], [value, default], span)
    if isinstance(default, t.Constant):
        return differs
    or_has_no_default = t.Otherwise(YES_NO, span, (differs, t.Constant(YES_NO, span, True)))
    return _joined("and", [t.Given(YES_NO, span, value), or_has_no_default], span)


def _joined(word: str, tests: list[Term], span: Span) -> Term:
    return t.Logic(YES_NO, span, word, tuple(tests)) if tests[1:] else tests[0]
