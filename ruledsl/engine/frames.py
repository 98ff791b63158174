"""Where a run keeps its values.

A frame is a list with a slot for each name in one scope. A slot is None until its value is first needed. The first
few slots are the same in every frame.
"""

from collections.abc import Callable
from typing import Any

from ruledsl.check.model import Binding, Term

Value = Any
Frame = list[Any]
Closure = Callable[[Frame], Value]
# A closure with the slot in which its value may already be. Looking there first saves a call.
Operand = tuple[int, Closure]

SOURCE = 0  # The source of dice.
PARENT = 1  # The frame of the scope round this one.
NOWHERE = 2  # Always None: the slot of an operand that has none.
PLACE = 3  # Which passes this frame is inside.
PREVIOUS = 4  # The frame of the pass before.
FIRST_FREE = 5


class Absent:
    """What a line gives when its `if` does not hold."""


ABSENT = Absent()


class Layout:
    """The slots of one scope's frames.

    `blank` is a new frame, with the constants filled in. `steady` reads the slots that are the same in every roll of a
    request, and `loops` makes ready the passes whose items are, so that both can be worked out just once.
    """

    def __init__(self, parent: "Layout | None") -> None:
        self.parent = parent
        self.level: int = parent.level + 1 if parent else 0
        self.blank: Frame = [None, None, None, (), None]
        self.operands: dict[Binding | Term, Operand] = {}
        self.steady: list[Closure] = []
        self.loops: list[Closure] = []
        self._constants: dict[tuple[type, Value], Operand] = {}

    def new_slot(self, value: Value = None) -> int:
        self.blank.append(value)
        return len(self.blank) - 1

    def constant(self, value: Value) -> Operand:
        key = (type(value), value)
        if key not in self._constants:
            self._constants[key] = (self.new_slot(value), lambda _: value)
        return self._constants[key]

    def keep(self, compute: Closure, steady: bool, slot: int | None = None) -> Operand:
        """Give a closure a slot, so that it runs at most once in each frame."""
        place = self.new_slot() if slot is None else slot

        def read(frame: Frame) -> Value:
            value = frame[place]
            if value is None:
                value = frame[place] = compute(frame)
            return value

        if steady:
            self.steady.append(read)
        return place, read


def in_parent(operand: Operand) -> Closure:
    slot, read = operand

    def run(frame: Frame) -> Value:
        value = frame[PARENT][slot]
        return read(frame[PARENT]) if value is None else value

    return run
