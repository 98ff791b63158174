"""The closure for a ladder."""

from contextlib import suppress
from functools import partial
from itertools import pairwise

from ruledsl.checker.model import Term
from ruledsl.checker.terms import make
from ruledsl.diagnostics import RuleError
from ruledsl.engine.branches import undecided
from ruledsl.engine.compiler import Compiler
from ruledsl.engine.frames import Closure, Frame, Layout, Operand, Value
from ruledsl.engine.operations import located
from ruledsl.odds.graph import Unknown, apply


def ladder(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    (_, subject), *operands = compiler.operands(term, layout)
    repeats = term.data != "otherwise"
    steps = operands[:-2] if repeats else operands[:-1]
    rungs = [(slot, limit, result) for (slot, limit), (_, result) in zip(steps[::2], steps[1::2], strict=True)]
    _, last_limit, last_result = rungs[-1]
    functions = compiler.functions
    strides = located(partial(functions.strides, term.data), term.span)
    times, power, divided = (located(functions.values[name], term.span) for name in "*^/")

    def climb(frame: Frame, value: Value, beyond: Closure | None) -> Value:
        for number, (slot, read, result) in enumerate(rungs):
            if (limit := frame[slot]) is None:
                limit = read(frame)
            within = value <= limit
            if within is True:
                return result(frame)
            if within is not False:
                later = [((lambda frame, read=rung[1]: value <= read(frame)), rung[2]) for rung in rungs[number + 1 :]]
                return undecided(
                    frame, within, result, later, beyond or (lambda frame: go_on(frame, value, last_limit(frame)))
                )
        return beyond(frame) if beyond else go_on(frame, value, limit)

    def go_on(frame: Frame, value: Value, limit: Value) -> Value:
        stride = operands[-2][1](frame)
        count = apply(strides, value, limit, stride)
        if term.data == "repeat times":
            start = climb(frame, apply(divided, value, apply(power, stride, count)), last_result)
        else:
            start = last_result(frame)
        return start + apply(times, count, operands[-1][1](frame))

    ending = None if repeats else operands[-1][1]
    checked_slot, check_order = _order_check(compiler, term, layout, [read for _, read, _ in rungs])

    def run(frame: Frame) -> Value:
        value = subject(frame)
        if frame[checked_slot] is None:
            check_order(frame)
        return climb(frame, value, ending)

    return run


def _order_check(compiler: Compiler, term: Term, layout: Layout, reads: list[Closure]) -> Operand:
    """Limits that come from a request can only be held to rising order when it is run.

    The recorder leaves this out: its run has already passed, and the later limits are no part of an explanation.
    """
    limits = [(limit, read) for limit, read in zip(term.args[1::2], reads, strict=False) if not limit.random]
    if not compiler.takes_shortcuts or all(limit.op == "const" for limit, _ in limits):
        return layout.constant(True)

    def check(frame: Frame) -> bool:
        known = []
        for limit, read in limits:
            with suppress(RuleError):  # A limit that is not given matters only to a value that gets that far.
                known.append((read(frame), limit))
        for (lower, _), (upper, limit) in pairwise(pair for pair in known if not isinstance(pair[0], Unknown)):
            if upper < lower:
                show = term.args[0].type.show
                message = f"a ladder's limits must rise, but here {show(upper)} comes after {show(lower)}"
                raise RuleError("ladder-order", message, limit.span, "change the figures that these limits come from")
        return True

    return compiler.steady(
        (layout.new_slot(), check), make("list", term.type, term.span, [t for t, _ in limits]), layout
    )
