"""Closures for calls of a ruleset's own formulas."""

from collections.abc import Callable, Sequence
from operator import itemgetter

from ruledsl.checker.model import Binding, Term
from ruledsl.engine.compiler import Compiler
from ruledsl.engine.frames import FIRST_FREE, PARENT, PLACE, SOURCE, Closure, Frame, Layout, Value, reader
from ruledsl.odds.graph import work_of

# Runs a formula, given the caller's frame, the frame that the formula was defined in, and its arguments.
Runner = Callable[[Frame, Frame, Sequence[Value]], Value]
_MOST_RESULTS = 4096


def formula_runner(compiler: Compiler, instance: Binding) -> Runner:
    scope = instance.inner
    assert scope and instance.term
    layout = compiler.layout(scope)
    for parameter in scope.names.values():
        compiler.name(parameter, layout)  # Before anything else, so that they have the first slots.
    parameters = slice(FIRST_FREE, FIRST_FREE + len(scope.names))
    if instance not in layout.operands:
        layout.operands[instance] = (layout.new_slot(), compiler.closure(instance.term, layout))
    body, blank, size = layout.operands[instance][1], layout.blank, scope.size

    def run(caller: Frame, home: Frame, args: Sequence[Value]) -> Value:
        frame = blank.copy()
        frame[SOURCE] = source = caller[SOURCE]
        frame[PARENT], frame[PLACE] = home, caller[PLACE]
        source.spend(size)
        frame[parameters] = args
        return body(frame)

    return run


def call(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    instance: Binding = term.data
    formula, operands = formula_runner(compiler, instance), compiler.operands(term, layout)
    hops, results = range(layout.level - instance.scope.level), compiler.results
    slots = _deciding_slots(compiler, term)
    inputs = itemgetter(PARENT, *slots or ())  # With a slot that never changes, since there may be no others.
    (slot, first), reads = operands[0], [*map(reader, operands[1:])]

    def run(frame: Frame) -> Value:
        if (arg := frame[slot]) is None:
            arg = frame[slot] = first(frame)
        args = (arg, *[read(frame) for read in reads]) if reads else (arg,)
        home = frame
        for _ in hops:
            home = home[PARENT]
        source = frame[SOURCE]
        if slots is None or (source.work and work_of(args)):
            return formula(frame, home, args)
        key = instance, args, inputs(home)
        if known := results.get(key):
            source.spend(known[1])  # So that whether a roll is within its limits does not depend on earlier ones.
            return known[0]
        if len(results) > _MOST_RESULTS:
            results.clear()
        steps = source.steps
        value = formula(frame, home, args)
        results[key] = value, steps - source.steps
        return value

    return run


def _deciding_slots(compiler: Compiler, call: Term) -> list[int] | None:
    """The slots of the inputs that decide a call's result, with its arguments. None if the result is not to be kept.

    Lists are left out because they can be big.
    """
    if not compiler.takes_shortcuts or not _is_pure(compiler, call.data):
        return None
    bits = compiler.reads(call.data)
    read = [(binding.domain, slot) for binding, slot in compiler.input_slots.items() if bits >> slot & 1]
    kinds = [call.type, *(arg.type for arg in call.args), *(domain.type for domain, _ in read if domain)]
    return None if any(kind.kind == "list" for kind in kinds) else [slot for _, slot in read]


def _is_pure(compiler: Compiler, instance: Binding) -> bool:
    """Whether a formula reads nothing but its parameters and the request."""

    def is_pure(term: Term) -> bool:
        if term.op == "name":
            return term.data.kind == "parameter" or not term.random
        if term.op in ("roll", "rolls", "loop", "previous") or (
            term.op == "call" and not _is_pure(compiler, term.data)
        ):
            return False
        return all(map(is_pure, term.args))

    if instance not in compiler.pure:
        assert instance.term
        compiler.pure[instance] = not instance.scope.level and is_pure(instance.term)
    return compiler.pure[instance]
