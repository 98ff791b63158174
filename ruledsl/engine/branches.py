"""Closures for the terms that skip what they do not need: cases, modifiers, logic and `otherwise`.

With rolled dice each test is True or False. For exact odds it may be unknown, and `undecided` follows both ways.
"""

from collections.abc import Sequence
from functools import partial

from ruledsl.checker.model import Binding, Term
from ruledsl.checker.terms import make
from ruledsl.diagnostics import NotGiven
from ruledsl.engine.compiler import Compiler, Operation
from ruledsl.engine.frames import ABSENT, SOURCE, Closure, Frame, Layout, Value
from ruledsl.engine.operations import located, regrouped
from ruledsl.odds.graph import Failed, Unknown, UnknownList, apply, certain, is_given, pick
from ruledsl.odds.lists import raised

Arm = tuple[Closure, Closure]


def undecided(frame: Frame, test: Value, result: Closure, later: Sequence[Arm], default: Closure) -> Value:
    """The first result whose test holds, starting from a test that is unknown."""
    attempt = frame[SOURCE].work.attempt
    open_arms = []
    remaining = iter(later)
    while True:
        test = certain(test)
        if test is True or type(test) is Failed:
            value = attempt(result, frame) if test is True else test
            break
        if test is not False:
            open_arms.append((test, attempt(result, frame)))
        if (arm := next(remaining, None)) is None:
            value = attempt(default, frame)
            break
        test, result = attempt(arm[0], frame), arm[1]
    for test, taken in reversed(open_arms):
        value = pick(test, taken, value)
    return raised(value)


def always(value: Value) -> Closure:
    return lambda _: value


def _first_match(compiler: Compiler, term: Term, layout: Layout, default: Closure | None = None) -> Closure:
    operands = compiler.operands(term, layout)
    last = default or operands[-1][1]
    arms = [(test, result) for (_, test), (_, result) in zip(operands[::2], operands[1::2], strict=False)]
    tests = [(slot, *arm, number) for number, ((slot, _), arm) in enumerate(zip(operands[::2], arms, strict=False), 1)]

    if len(arms) == 1:
        (slot, test), (result_slot, result) = operands[:2]

        def either(frame: Frame) -> Value:
            if (holds := frame[slot]) is None:
                holds = test(frame)
            if holds is False:
                return last(frame)
            if holds is not True:
                return undecided(frame, holds, result, (), last)
            return result(frame) if (value := frame[result_slot]) is None else value

        return either

    def run(frame: Frame) -> Value:
        for slot, test, result, number in tests:
            if (holds := frame[slot]) is None:
                holds = test(frame)
            if holds is True:
                return result(frame)
            if holds is not False:
                return undecided(frame, holds, result, arms[number:], last)
        return last(frame)

    return run


def _logic(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    """`and` stops at the first no, and `or` at the first yes."""
    operands = compiler.operands(term, layout)
    decisive = term.op == "or"
    neutral = not decisive
    *leading, (last_slot, last) = operands

    def run(frame: Frame) -> Value:
        for slot, closure in leading:
            if (value := frame[slot]) is None:
                value = closure(frame)
            if value is decisive:
                return value
            if value is not neutral:
                rest = [later for _, later in leading[leading.index((slot, closure)) + 1 :]]
                later = [((lambda frame, test=test: test(frame) == decisive), decided) for test in rest]
                return undecided(frame, value if decisive else value == decisive, decided, later, last)
        value = frame[last_slot]
        return last(frame) if value is None else value

    decided = always(decisive)
    return run


def _modifiers(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    parts = [(line, 1) for line in term.args]
    parts = regrouped(term, layout, parts) if compiler.takes_shortcuts else parts
    lines = []
    for part, _ in parts:
        if part.op == "line":
            test, amount, words = part.args
            worded = with_wording(compiler, compiler.operand(amount, part, layout)[1], [words], part, layout)
            lines.append((*compiler.operand(test, part, layout), compiler.watch(part, layout, worded)))
        else:
            lines.append((*layout.constant(True), compiler.operand(part, term, layout)[1]))
    nothing, bounded = always(0), located(compiler.functions.bounded, term.span)

    def run(frame: Frame) -> Value:
        total = 0
        for slot, test, amount in lines:
            if (applies := frame[slot]) is None:
                applies = test(frame)
            if applies is not False:
                total += amount(frame) if applies is True else undecided(frame, applies, amount, (), nothing)
                if type(total) is not int:
                    total = bounded(total)
        return total

    return run


def _must_run(words: Term, own: Binding | None) -> list[Term]:
    """The formulas in some words, apart from the name that is being shown."""
    if words.op == "when":
        test, text = words.args
        return [make("when", hole.type, hole.span, [test, hole]) for hole in _must_run(text, own)] or [test]
    return [hole for hole in words.args if not (hole.op == "name" and hole.data is own)]


def with_wording(compiler: Compiler, value: Closure, texts: Sequence[Term], parent: Term, layout: Layout) -> Closure:
    """A value, followed by the words that go with it. With two texts, the second is for a value of no.

    Only an explanation needs the words, but the formulas in them run in every roll, because they may roll dice or fail.
    """
    own = parent.args[0].data if parent.op == "show" else None
    needed = [_must_run(text, own) if compiler.takes_shortcuts else [text] for text in texts]
    if not any(needed):
        return value
    sides = [[compiler.operand(part, parent, layout) for part in parts] for parts in needed]
    if_yes, if_no = sides[0], sides[-1] if len(sides) > 1 or parent.op != "show" or parent.type.kind != "yes/no" else []

    def run(frame: Frame) -> Value:
        result = value(frame)
        if not isinstance(result, Unknown):
            for slot, closure in if_no if result is False else if_yes:
                if frame[slot] is None:
                    closure(frame)
        return result

    return run


def _optional(compiler: Compiler, term: Term, parent: Term, layout: Layout) -> Closure:
    """The value, or None if it is not given. An exception is slow, so the usual cases go without one."""
    if (
        compiler.takes_shortcuts
        and term.op == "name"
        and term.data.domain
        and term.data.term is None
        and not layout.level
    ):
        slot = compiler.input_slots[term.data]
        return lambda frame: frame[slot]
    if compiler.takes_shortcuts and term.op == "field" and term.args[0].type.kind == "row" and not term.random:
        row, position = _optional(compiler, term.args[0], term, layout), term.data.position
        return lambda frame: (found := row(frame)) and found.cells[position]
    slot, read = compiler.operand(term, parent, layout)
    first = term
    while first.op in ("apply", "sum", "compare"):
        first = first.args[0]
    is_usual = first is not term and first.op in ("field", "name") and not first.random and compiler.takes_shortcuts
    probe = _optional(compiler, first, term, layout) if is_usual else None

    def run(frame: Frame) -> Value:
        if (value := frame[slot]) is not None or (probe and probe(frame) is None):
            return value
        try:
            return read(frame)
        except NotGiven:
            return None

    return run


def _given(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    optional = _optional(compiler, term.args[0], term, layout)

    def run(frame: Frame) -> Value:
        value = optional(frame)
        return _unknown_given(value) if isinstance(value, Unknown) else value is not None

    return run


def _unknown_given(value: Unknown) -> Value:
    if not isinstance(value, UnknownList):
        return apply(is_given, value)
    present: Value = True
    for guard, item in value.guarded():
        present = pick(present, value.work.apply(is_given, pick(guard, item, 0)), False)
    return raised(present)


def _otherwise(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    options = [_optional(compiler, option, term, layout) for option in term.args[:-1]]
    last = compiler.operand(term.args[-1], term, layout)[1]

    def run(frame: Frame, start: int = 0) -> Value:
        for option in options[start:] if start else options:
            start += 1
            if (value := option(frame)) is not None:
                if isinstance(value, Unknown):
                    return undecided(frame, _unknown_given(value), always(value), (), partial(run, start=start))
                return value
        return last(frame)

    return run


def _show(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    return with_wording(compiler, compiler.operand(term.args[0], term, layout)[1], term.args[1:], term, layout)


BRANCHES: dict[str, Operation] = {
    "cases": _first_match,
    "when": lambda compiler, term, layout: _first_match(compiler, term, layout, always(ABSENT)),
    "and": _logic,
    "or": _logic,
    "modifiers": _modifiers,
    "given": _given,
    "otherwise": _otherwise,
    "show": _show,
    "note": lambda compiler, term, layout: with_wording(compiler, always(True), term.args, term, layout),
}
