"""Where a run keeps its values.

A frame is a list with a slot for each name in one scope. A slot is None until its value is first needed. The first
few slots are the same in every frame.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ruledsl.checker.model import Binding, Term
from ruledsl.diagnostics import RuleError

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

    `blank` is a new frame, with the constants filled in. `steady` lists the slots that dice do not change, with the
    inputs that it reads (a bit for each one's slot) and its closure. `loops` does the same for the passes of an `each`.
    """

    def __init__(self, parent: "Layout | None") -> None:
        self.parent = parent
        self.level: int = parent.level + 1 if parent else 0
        self.blank: Frame = [None, None, None, (), None]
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
            self._constants[key] = (self.new_slot(value), lambda _: value)
        return self._constants[key]

    def keep(self, compute: Closure, slot: int | None = None) -> Operand:
        """Give a closure a slot, so that it runs at most once in each frame."""
        place = self.new_slot() if slot is None else slot

        def read(frame: Frame) -> Value:
            value = frame[place]
            if value is None:
                value = frame[place] = compute(frame)
            return value

        return place, read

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


def in_parent(operand: Operand) -> Closure:
    slot, read = operand

    def run(frame: Frame) -> Value:
        value = frame[PARENT][slot]
        return read(frame[PARENT]) if value is None else value

    return run
