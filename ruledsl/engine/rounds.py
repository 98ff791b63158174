"""Exact odds of an action that is repeated, with its state carried from each round to the next."""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter

from ruledsl.check.model import Binding
from ruledsl.diagnostics import NotGiven, Refused
from ruledsl.engine.frames import ABSENT, SOURCE, Closure, Frame, Value
from ruledsl.engine.program import Program
from ruledsl.engine.sources import Exact
from ruledsl.odds.dice import draw
from ruledsl.odds.graph import Work, apply


def or_none(read: Closure, frame: Frame) -> Value:
    try:
        return read(frame)
    except NotGiven:
        return None


def totals(program: Program, start: Frame, work: Work, rounds: int, names: Sequence[str]) -> list[Value]:
    """For each name, an output's total over the rounds (for yes/no: whether it was ever yes) or a state's last value.

    Each round is a die whose faces depend on the state before it, so the sweep merges rounds as it merges passes.
    """
    outputs = [name for name in names if name in program.outputs]
    states: list[Binding] = list(program.after)

    def frame_for(state: tuple[Value, ...]) -> Frame:
        frame = start.copy()
        frame[SOURCE] = Exact(work)
        for binding, value in zip(states, state, strict=False):
            frame[program.compiler.input_slots[binding]] = value
        return frame

    @cache
    def one_round(state: tuple[Value, ...]) -> Value:
        frame = frame_for(state)
        work.spend(len(frame))
        try:
            for step in program.steady_steps:
                step(frame)
            results = {name: read(frame) for name, read in program.outputs.items()}
        except Refused:
            return (state, *[0] * len(outputs))
        after = apply(lambda *values: values, *[or_none(program.after[binding], frame) for binding in states])
        return apply(_round_result, after, *[results[name] for name in outputs])

    state: Value = tuple(or_none(program.before[binding], frame_for(())) for binding in states)
    sums: list[Value] = [0] * len(outputs)
    for number in range(rounds):
        result = draw(work, one_round, state, (number,))
        state = apply(itemgetter(0), result)
        sums = [total + apply(itemgetter(place), result) for place, total in enumerate(sums, 1)]

    def final(name: str) -> Value:
        if name in outputs:
            total = sums[outputs.index(name)]
            return total > 0 if program.action.outputs[name].type.kind == "yes/no" else total
        place = next(place for place, binding in enumerate(states) if binding.name == name)
        return apply(lambda last: program.before[states[place]](frame_for(last)), state)

    return [final(name) for name in names]


def _round_result(state: tuple[Value, ...], *outputs: Value) -> tuple[Value, ...]:
    return (state, *[0 if value is ABSENT else value for value in outputs])
