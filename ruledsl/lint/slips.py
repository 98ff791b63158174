"""Lines that are allowed, but seldom mean what their author thinks."""

from collections.abc import Iterator

from ruledsl.checker.model import Model
from ruledsl.diagnostics import Diagnostic, warning
from ruledsl.functions.lists import COUNT
from ruledsl.lint.names import bindings
from ruledsl.lint.ranges import fixed_dice
from ruledsl.terms import kinds as t
from ruledsl.terms.fitting import written
from ruledsl.terms.kinds import Term


def likely_slips(model: Model, terms: list[Term]) -> Iterator[Diagnostic]:
    for term in terms:
        if isinstance(term, t.Constant) and term.span.text == "00":
            yield warning("likely-slip", "00 is zero here", term.span, "write 100 for a d100's 00, or else 0")
        elif isinstance(term, t.Apply) and term.operation is COUNT:
            match term.args[0].parts:
                case [t.ListOf(items=[t.Apply() as test])]:  # One test, and no list of them.
                    yield from _counted_totals(test)
    yield from _hidden_states(model)


def _counted_totals(test: t.Apply) -> Iterator[Diagnostic]:
    """`count(roll(4d6) >= 5)` is 0 or 1."""
    for side in test.args:
        roll = side.binding.term if isinstance(side, t.Read) else side
        if isinstance(roll, t.Roll):
            dice = fixed_dice(roll.dice)
            if dice is None or sum(group.number for group in dice.groups) > 1:
                message = f"{written(side)} is the total of its dice, so this count is only ever 0 or 1"
                yield warning("likely-slip", message, side.span, f"to count dice, write faces({side.span.text})")


def _hidden_states(model: Model) -> Iterator[Diagnostic]:
    """`jammed = yes` in an action defines a new name, and leaves the state as it was."""
    for binding in bindings(model):
        state = model.file.names.get(binding.name)
        if binding.kind == "value" and state and state.kind == "state" and binding.term:
            is_shown_as_it_is = isinstance(binding.term, t.Read) and binding.term.binding is state
            if not is_shown_as_it_is:
                message = f"this defines a new {binding.name}, and does not change the state of that name"
                hint = f"to change the state, write `next {binding.name} = ...`; or else give this another name"
                yield warning("likely-slip", message, binding.span, hint)
