"""The closure for a ladder."""

from functools import partial

from ruledsl.checker.model import Term, ladder_limits
from ruledsl.checker.terms import make
from ruledsl.diagnostics import RuleError
from ruledsl.engine.branches import undecided
from ruledsl.engine.compiler import Compiler, Operation
from ruledsl.engine.frames import Closure, Frame, Layout, Operand, Value, reader
from ruledsl.odds.graph import Placed, Unknown, apply
from ruledsl.values.types import YES_NO


def _ladder(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    operands = compiler.operands(term, layout)
    # A ladder that repeats reads its limits twice, and the recorder has to see both.
    subject, *reads = [reader(operand) if compiler.takes_shortcuts else operand[1] for operand in operands]
    repeats = term.data != "otherwise"
    steps = reads[:-2] if repeats else reads[:-1]
    rungs = [
        (slot, limit, result) for (slot, _), limit, result in zip(operands[1::2], steps[::2], steps[1::2], strict=False)
    ]
    _, last_limit, last_result = rungs[-1]
    functions = compiler.functions
    strides = Placed(partial(functions.strides, term.data), term.span)
    times, power, divided = (Placed(functions.values[name], term.span) for name in "*^/")

    def climb(frame: Frame, value: Value, beyond: Closure | None) -> Value:
        for rung in rungs:
            slot, read, result = rung
            if (limit := frame[slot]) is None:
                limit = read(frame)
            within = value <= limit
            if within is True:
                return result(frame)
            if within is not False:
                later = [
                    ((lambda frame, read=read: value <= read(frame)), result)
                    for _, read, result in rungs[rungs.index(rung) + 1 :]
                ]
                return undecided(
                    frame, within, result, later, beyond or (lambda frame: go_on(frame, value, last_limit(frame)))
                )
        return beyond(frame) if beyond else go_on(frame, value, limit)

    def go_on(frame: Frame, value: Value, limit: Value) -> Value:
        stride = reads[-2](frame)
        count = apply(strides, value, limit, stride)
        if term.data == "repeat times":
            start = climb(frame, apply(divided, value, apply(power, stride, count)), last_result)
        else:
            start = last_result(frame)
        return start + apply(times, count, reads[-1](frame))

    ending = None if repeats else reads[-1]
    checked_slot, check_order = _order_check(compiler, term, layout)

    def run(frame: Frame) -> Value:
        value = subject(frame)
        if frame[checked_slot] is None:
            frame[checked_slot] = check_order(frame)
        return climb(frame, value, ending)

    return run


def _order_check(compiler: Compiler, term: Term, layout: Layout) -> Operand:
    """Limits that come from a request can only be held to rising order when it is run.

    The recorder leaves this out: its run has already passed, and the later limits are no part of an explanation.
    """
    limits = [limit for limit in ladder_limits(term) if not limit.random]
    if not compiler.takes_shortcuts or len(limits) < 2 or all(limit.op == "const" for limit in limits):
        return layout.constant(True)
    return compiler.operand(make("rising", YES_NO, term.span, limits, term.args[0].type), None, layout)


def _rising(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    limits, show = [*zip(term.args, compiler.readers(term, layout), strict=True)], term.data.show

    def run(frame: Frame) -> bool:
        lower = None
        for limit, read in limits:
            try:
                upper = read(frame)
            except RuleError:
                continue  # A limit that is not given matters only to a value that gets that far.
            if isinstance(upper, Unknown):
                continue
            if lower is not None and upper < lower:
                message = f"a ladder's limits must rise, but here {show(upper)} comes after {show(lower)}"
                raise RuleError("ladder-order", message, limit.span, "change the figures that these limits come from")
            lower = upper
        return True

    return run


LADDERS: dict[str, Operation] = {"ladder": _ladder, "rising": _rising}
