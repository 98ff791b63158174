"""The budget for exact odds. A step is about a microsecond of work."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from math import prod

from ruledsl.diagnostics import LimitError, Span
from ruledsl.limits import Limits
from ruledsl.odds.memory import Memory
from ruledsl.values.types import Value

Weights = dict[Value, int]


def size_of(weights: Weights) -> int:
    """In the memory's units."""
    return len(weights) * (1 + (next(iter(weights.values()), 0).bit_length() >> 9))


class OutOfWork(Exception):
    """Not a `RuleError`, so that nothing takes it for the failure of one roll. `span` is the costly line."""

    def __init__(self, limit: str) -> None:
        self.limit = limit
        self.span: Span | None = None


class TooHard(LimitError):
    """One result takes too much work. Others may not."""


def too_hard(limits: Limits, cause: OutOfWork) -> TooHard:
    error = limits.exceeded(cause.limit, cause.span)
    return TooHard(error.code, error.message, error.span, error.hint, error.notes)


class Meter:
    """The source that compiled functions get for odds. It counts their work."""

    def __init__(self, steps: int) -> None:
        self.steps = steps

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfWork("odds_steps")

    def begin_pass(self, terms: int) -> None:
        self.steps -= 1 + (terms >> 4)
        if self.steps < 0:
            raise OutOfWork("odds_steps")

    def charged(self, items: tuple[Value, ...]) -> tuple[Value, ...]:
        self.steps -= 1 + (len(items) >> 3)
        if self.steps < 0:
            raise OutOfWork("odds_steps")
        return items


class Work(Meter):
    """For stage two of one result. It keeps the parts that it has `solved`, with `kept` outcomes in all.

    If it `is_shared`, those are in the `memory`, and it pays for a part at each use. Otherwise it pays once.
    """

    exploding: Mapping[tuple[int, int], int] = {}  # By a throw's bit and loops, its most exploding dice.
    passes: Mapping[int, int] = {}  # By a loop's bit, its most passes. Only kept once a die has exploded.

    def __init__(self, limits: Limits, steps: int, memory: Memory | None = None, is_shared: bool = False) -> None:
        self.limits = limits
        self.steps = steps
        self.memory = memory
        self.is_shared = is_shared
        self.solved: dict[object, tuple[Value, int]] = memory if is_shared and memory is not None else {}
        self.kept = 0

    def recalled(self, solve: Callable[..., Weights], *parts: Weights) -> Weights:
        """`solve(self, *parts)`. The memory knows it by what is in the parts, however they were come by."""
        key, memory = (solve, *map(tuple, map(dict.items, parts))), self.memory
        known: tuple[Weights, int] | None = self.solved.get(key)
        if known:
            self.spend(known[1] if self.is_shared else 1 + (sum(map(len, parts)) >> 3))
            return known[0]
        if memory and not self.is_shared and (known := memory.get(key)):
            self.spend(known[1])
        else:
            steps, weights = self.steps, solve(self, *parts)
            known = weights, steps - self.steps
            if memory is not None:
                memory.grow(10 + size_of(weights) + sum(map(len, parts)))
                memory[key] = known
        self.solved[key] = known
        return known[0]

    def visit(self, nodes: int, weights: Weights, others: Weights | None = None) -> None:
        """Pay for working out so many nodes for each outcome, or each pair of outcomes."""
        size = len(weights) * (3 + nodes)
        if others:
            bits = next(iter(weights.values())).bit_length() * next(iter(others.values())).bit_length()
            size = len(weights) * len(others) * (3 + nodes + (bits >> 15))
        self.steps -= 1 + (size >> 4)
        if self.steps < 0:
            raise OutOfWork("odds_steps")

    def hold(self, states: Weights) -> None:
        self.make_room(len(states))

    def make_room(self, states: int) -> None:
        if states > self.limits.states:
            raise OutOfWork("states")

    def note_exploding(self, throw: tuple[int, int], dice: int) -> None:
        if self.is_shared:  # A part from the memory would not say how many it has.
            raise OutOfWork("odds_steps")
        if dice > self.exploding.get(throw, 0):
            self.exploding = {**self.exploding, throw: dice}

    def note_passes(self, loop: int, count: int) -> None:
        if self.exploding and count > self.passes.get(loop, -1):
            self.passes = {**self.passes, loop: count}

    def exploding_dice(self) -> int:
        """At most how many exploding dice there are in a roll, of those that the result depends on."""
        return sum(
            count * prod(passes for loop, passes in self.passes.items() if loop & loops)
            for (_, loops), count in self.exploding.items()
        )


class Budget:
    """What many results share, as in a sweep. One that is too hard leaves enough for the others."""

    def __init__(self, limits: Limits) -> None:
        self.steps = 2 * limits.odds_steps
        self.paid: set[object] = set()
        self._most = limits.odds_steps
        self._least = limits.odds_steps // limits.sweep_points // 10

    @property
    def allowance(self) -> int:
        """For the next result."""
        half = self.steps >> 1
        return self._most if half > self._most else half if half > self._least else self._least

    @contextmanager
    def on_the_side(self) -> Iterator[None]:
        """For work that only helps. It gets a small share, and is given up if it passes a limit."""
        kept = self.steps - self.steps // 5
        self.steps -= kept
        with suppress(LimitError):
            yield
        self.steps = kept + max(0, self.steps)
