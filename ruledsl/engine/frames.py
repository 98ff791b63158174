"""Where a run keeps its values.

A frame is a list with a slot for each name and operand in one scope. A slot is None until its value is first
needed. The first few slots are the same in every frame.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ruledsl.checker.model import Binding, Scope, Term
from ruledsl.diagnostics import RuleError

Value = Any
Frame = list[Any]
Closure = Callable[[Frame], Value]
# A slot, and the closure that works out its value. Whoever finds the slot empty calls the closure and fills it. The
# closures that run most often do that in line, since a call costs more than most operations do; the rest use `reader`.
Operand = tuple[int, Closure]

SOURCE = 0  # The source of dice.
PARENT = 1  # The frame of the scope round this one.
PLACE = 2  # Which passes this frame is inside.
PREVIOUS = 3  # The frame of the pass before.
FIRST_FREE = 4


class Absent:
    """What a line gives when its `if` does not hold."""


ABSENT = Absent()


class Layout:
    """The slots of one scope's frames.

    `blank` is a new frame, with the constants filled in. `steady` lists the slots that dice do not change, with the
    inputs that it reads (a bit for each one's slot) and its closure. `loops` does the same for the passes of an `each`.
    """

    def __init__(self, parent: "Layout | None") -> None:
        self.parent = parent
        self.level: int = parent.level + 1 if parent else 0
        self.blank: Frame = [None, None, (), None]
        self.operands: dict[Binding | Term, Operand] = {}
        self.steady: list[tuple[int, int, Closure]] = []
        self.loops: list[tuple[int, int, Callable[[Frame, int], Value]]] = []
        self._constants: dict[tuple[type, Value], Operand] = {}

    def new_slot(self, value: Value = None) -> int:
        self.blank.append(value)
        return len(self.blank) - 1

    def constant(self, value: Value) -> Operand:
        key = (type(value), value)
        if key not in self._constants:
            self._constants[key] = (self.new_slot(value), always(value))
        return self._constants[key]

    def work_ahead(self, frame: Frame, unknown: int) -> None:
        """Fill the slots that need none of the `unknown` inputs. One that fails is left to the roll that needs it."""
        for reads, slot, closure in self.steady:
            if not reads & unknown and frame[slot] is None:
                with suppress(RuleError):
                    frame[slot] = closure(frame)
        for reads, slot, passes in self.loops:
            if not reads & unknown:
                with suppress(RuleError):
                    frame[slot] = passes(frame, unknown)


def input_slots(action: Scope) -> dict[Binding, int]:
    """The request's values have the first free slots of an action's frame, in every program for that action."""
    return {binding: slot for slot, binding in enumerate(action.inputs(), FIRST_FREE)}


def always(value: Value) -> Closure:
    return lambda _: value


def reader(operand: Operand) -> Closure:
    slot, compute = operand

    def read(frame: Frame) -> Value:
        if (value := frame[slot]) is None:
            value = frame[slot] = compute(frame)
        return value

    return read


def in_parent(operand: Operand) -> Closure:
    slot, compute = operand

    def run(frame: Frame) -> Value:
        parent = frame[PARENT]
        if (value := parent[slot]) is None:
            value = parent[slot] = compute(parent)
        return value

    return run


def run_all(steps: list[Operand], frame: Frame) -> None:
    for slot, step in steps:
        if frame[slot] is None:
            frame[slot] = step(frame)
