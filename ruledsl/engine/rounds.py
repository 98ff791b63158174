"""Exact odds of an action that is repeated, with its state carried from each round to the next."""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter

from ruledsl.checker.model import Binding, reachable
from ruledsl.diagnostics import NotGiven, Refused
from ruledsl.engine.frames import ABSENT, SOURCE, Closure, Frame, Value, run_all
from ruledsl.engine.program import Program
from ruledsl.engine.sources import Exact
from ruledsl.odds.dice import draw, outcomes_of
from ruledsl.odds.graph import Failed, Weights, Work, add_up, apply, together


def or_none(read: Closure, frame: Frame) -> Value:
    try:
        return read(frame)
    except NotGiven:
        return None


def totals(program: Program, start: Frame, work: Work, rounds: int, names: Sequence[str]) -> list[Value]:
    """For each name, an output's total over the rounds (for yes/no: whether it was ever yes) or a state's last value.

    Each round is two dice: one for the next state, given the last, and one for the outputs, given both. So the sweep
    merges rounds as it merges passes, and only the states are ever kept apart.
    """
    outputs = [name for name in names if name in program.outputs]
    states = _states_that_matter(program, names)

    def frame_for(state: tuple[Value, ...]) -> Frame:
        frame = start.copy()
        frame[SOURCE] = Exact(work)
        for binding, value in zip(states, state, strict=False):
            frame[program.compiler.input_slots[binding]] = value
        return frame

    def one_round(state: tuple[Value, ...]) -> Value:
        frame = frame_for(state)
        work.spend(len(frame))
        try:
            run_all(program.steady_steps, frame)
            for read in program.outputs.values():
                read(frame)
        except Refused:
            return (state, *[0] * len(outputs))
        after = apply(together, *[or_none(program.after[binding], frame) for binding in states])
        return apply(_round_result, after, *[program.outputs[name](frame) for name in outputs])

    @cache
    def by_next_state(state: tuple[Value, ...]) -> tuple[dict[Value, Weights], int]:
        results, exploding = outcomes_of(work, one_round(state))
        split: dict[Value, Weights] = {}
        for result, weight in results.items():
            split.setdefault(result if type(result) is Failed else result[0], {})[result] = weight
        return split, exploding

    def next_states(state: tuple[Value, ...]) -> tuple[Weights, int]:
        split, exploding = by_next_state(state)
        return {after: sum(results.values()) for after, results in split.items()}, exploding * (len(split) > 1)

    def results(move: tuple[Value, Value]) -> tuple[Weights, int]:
        split, exploding = by_next_state(move[0])
        return split[move[1]], exploding

    state: Value = tuple(or_none(program.before[binding], frame_for(())) for binding in states)
    terms: list[list[Value]] = [[] for _ in outputs]
    for number in range(rounds):
        before, state = state, draw(work, next_states, state, (number,))
        result = draw(work, results, apply(together, before, state), (number,))
        for place, column in enumerate(terms, 1):
            column.append(apply(itemgetter(place), result))
    sums = [add_up(column, work) for column in terms]

    def final(name: str) -> Value:
        if name in outputs:
            total = sums[outputs.index(name)]
            return total > 0 if program.action.outputs[name].type.kind == "yes/no" else total
        place = next(place for place, binding in enumerate(states) if binding.name == name)
        return apply(lambda last: program.before[states[place]](frame_for(last)), state)

    return [final(name) for name in names]


def _states_that_matter(program: Program, names: Sequence[str]) -> list[Binding]:
    """Those that are asked for, or that a round reads other than to work out a state that does not matter."""
    action = program.action
    steps = [step for step in action.steps if (step.args[1] if step.op == "when" else step).op != "next"]
    states = {state for state in program.after if state.name in names}
    while True:
        changes = [action.after[state] for state in states if state in action.after]
        defaults = [state.term for state in states if state.term]
        read = {term.data for term in reachable([*action.refusals, *steps, *changes, *defaults]) if term.op == "name"}
        if read & program.after.keys() <= states:
            return [state for state in program.after if state in states]
        states |= read & program.after.keys()


def _round_result(state: tuple[Value, ...], *outputs: Value) -> tuple[Value, ...]:
    return (state, *[0 if value is ABSENT else value for value in outputs])
