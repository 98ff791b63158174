"""Closures for the terms that skip what they do not need: cases, modifiers, logic and `otherwise`.

With rolled dice each test is True or False. For exact odds it may be unknown, and `undecided` follows both ways.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from operator import itemgetter

from ruledsl.checker.model import Term
from ruledsl.diagnostics import NotGiven
from ruledsl.engine.compiler import Compiler, Operation, formulas_in
from ruledsl.engine.frames import ABSENT, SOURCE, Closure, Frame, Layout, Operand, Value, always, reader, run_all
from ruledsl.engine.operations import regrouped
from ruledsl.odds.graph import Failed, Placed, Unknown, UnknownList, apply, certain, is_given, pick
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


def _first_match(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    operands = compiler.operands(term, layout)
    default = operands.pop() if term.op == "cases" else layout.constant(ABSENT)
    reads = [*map(reader, operands)]
    arms, last = [*zip(reads[::2], reads[1::2], strict=True)], reader(default)
    tests = [(*test, result, n) for n, (test, result) in enumerate(zip(operands[::2], operands[1::2], strict=True))]

    def run(frame: Frame) -> Value:
        taken = default
        for slot, test, result, number in tests:
            if (holds := frame[slot]) is None:
                holds = frame[slot] = test(frame)
            if holds is True:
                taken = result
                break
            if holds is not False:
                return undecided(frame, holds, arms[number][1], arms[number + 1 :], last)
        slot, compute = taken
        if (value := frame[slot]) is None:
            value = frame[slot] = compute(frame)
        return value

    return run


def _logic(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    """`and` stops at the first no, and `or` at the first yes."""
    operands = compiler.operands(term, layout)
    decisive = term.op == "or"
    neutral = not decisive
    *leading, (last_slot, last) = operands
    *reads, read_last = map(reader, operands)
    decided = always(decisive)
    arms = [((lambda frame, read=read: read(frame) == decisive), decided) for read in reads]
    tests = [(*operand, number) for number, operand in enumerate(leading, 1)]

    def run(frame: Frame) -> Value:
        for slot, closure, number in tests:
            if (value := frame[slot]) is None:
                value = frame[slot] = closure(frame)
            if value is decisive:
                return value
            if value is not neutral:
                return undecided(frame, value if decisive else value == decisive, decided, arms[number:], read_last)
        if (value := frame[last_slot]) is None:
            value = frame[last_slot] = last(frame)
        return value

    return run


def _modifiers(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    parts = [(line, 1) for line in term.args]
    parts = regrouped(term, layout, parts) if compiler.takes_shortcuts else parts
    lines = []
    for part, _ in parts:
        if part.op == "line":
            test, amount, words = part.args
            operand = compiler.operand(amount, part, layout)
            if worded := _with_wording(compiler, operand, [words], part, layout):
                operand = layout.new_slot(), compiler.watch(part, layout, worded)
            lines.append((*compiler.operand(test, part, layout), *operand))
        else:
            lines.append((*layout.constant(True), *compiler.operand(part, term, layout)))
    nothing, bounded = always(0), Placed(compiler.functions.bounded, term.span)

    def run(frame: Frame) -> Value:
        total = 0
        for slot, test, amount_slot, compute in lines:
            if (applies := frame[slot]) is None:
                applies = frame[slot] = test(frame)
            if applies is False:
                continue
            if applies is not True:
                amount = undecided(frame, applies, reader((amount_slot, compute)), (), nothing)
            elif (amount := frame[amount_slot]) is None:
                amount = frame[amount_slot] = compute(frame)
            total += amount
            if type(total) is Fraction:
                total = bounded(total)
        return total

    return run


def _with_wording(
    compiler: Compiler, value: Operand, texts: Sequence[Term], line: Term, layout: Layout
) -> Closure | None:
    """A value, followed by the words that go with it. With two texts, the second is for a value of no.

    Only an explanation needs the words, but the formulas in them run in every roll, because they may roll dice or fail.
    If there is nothing to run, this gives None.
    """
    needed = [formulas_in(text, line) if compiler.takes_shortcuts else [text] for text in texts]
    if not any(needed):
        return None
    sides = [[compiler.operand(part, line, layout) for part in parts] for parts in needed]
    if_yes, if_no = sides[0], sides[-1] if len(sides) > 1 or line.op != "show" or line.type.kind != "yes/no" else []
    slot, compute = value

    def run(frame: Frame) -> Value:
        if (result := frame[slot]) is None:
            result = frame[slot] = compute(frame)
        if (formulas := if_no if result is False else if_yes) and not isinstance(result, Unknown):
            run_all(formulas, frame)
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
        return itemgetter(slot)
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
            value = frame[slot] = read(frame)
        except NotGiven:
            return None
        return value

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
    last = reader(compiler.operand(term.args[-1], term, layout))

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
    value = compiler.operand(term.args[0], term, layout)
    return _with_wording(compiler, value, term.args[1:], term, layout) or reader(value)


def _note(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    return _with_wording(compiler, layout.constant(True), term.args, term, layout) or always(True)


BRANCHES: dict[str, Operation] = {
    "cases": _first_match,
    "when": _first_match,
    "and": _logic,
    "or": _logic,
    "modifiers": _modifiers,
    "given": _given,
    "otherwise": _otherwise,
    "show": _show,
    "note": _note,
}
