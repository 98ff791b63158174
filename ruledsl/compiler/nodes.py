"""The kinds of node. Only a `Graph` makes them, and they never change."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ruledsl.compiler.failures import Failed
from ruledsl.diagnostics import Span
from ruledsl.terms.bounds import Bounds
from ruledsl.terms.operations import Operation
from ruledsl.values.types import Value


class Loop:
    """`bit` stands for this loop in a mask, and `within` is the mask of it and all the loops round it."""

    __slots__ = ("bit", "parent", "within")

    def __init__(self, bit: int, parent: "Loop | None") -> None:
        self.bit = bit
        self.parent = parent
        self.within: int = bit | (parent.within if parent else 0)


class BaseNode:
    """A node knows what it depends on, as masks: `dice` has a bit for each throw, and `loops` one for each loop.

    `fails` has the ways in which it or its arguments can fail, apart from passing a limit.
    """

    __slots__ = ("args", "bounds", "dice", "fails", "loops", "span")

    def __init__(self, args: tuple["Node", ...], bounds: Bounds, span: Span | None = None) -> None:
        self.args = args
        self.bounds = bounds
        self.span = span
        self.dice = self.fails = self.loops = 0
        for arg in args:
            self.dice |= arg.dice
            self.fails |= arg.fails
            self.loops |= arg.loops

    @property
    def is_figure(self) -> bool:
        """Whether the request alone decides it."""
        return not (self.dice or self.loops)

    @property
    def home(self) -> int:
        """An inner loop is made after those round it, so it has the higher bit."""
        return 1 << self.loops.bit_length() >> 1


class Constant(BaseNode):
    __slots__ = ("value",)
    value: Value


class Slot(BaseNode):
    __slots__ = ()


class Apply(BaseNode):
    """An operation on its arguments or, with `lists`, on each item of those of them that are lists."""

    __slots__ = ("can_fail", "lists", "operation")
    operation: Operation
    lists: tuple[bool, ...]
    can_fail: bool  # By itself, and not only through an argument.


class Sum(BaseNode):
    __slots__ = ("signs",)
    signs: tuple[int, ...]


class If(BaseNode):
    """Its arguments are a test, the result for yes, and the result for no."""

    __slots__ = ()


class Then(BaseNode):
    """Works out its arguments in order, and gives the last. In a `check`, the others only matter if they fail."""

    __slots__ = ("check",)
    check: bool


class Caught(BaseNode):
    """Its argument's value, or its error as a `kind`."""

    __slots__ = ("kind",)
    kind: type[Failed]


class Throw(BaseNode):
    """A source of chance: a roll of its argument, or a pool of its second as big as its first.

    Exact odds make throws of their own, whose `weights` they give.
    """

    __slots__ = ("bit", "loop", "weights")
    bit: int
    loop: Loop | None
    weights: Callable[..., Any] | None


class Run(BaseNode):
    """The passes of a loop. It gives a list for each of its `columns`, with that node's value in every pass.

    Each pass works out the `body`, the columns and the test to `stop`. Then the `carried` slots, which start as None,
    take their `next_values`. `size` is the work in a pass.
    """

    __slots__ = ("carried", "item", "loop", "size")
    loop: Loop
    item: Slot
    carried: tuple[Slot, ...]
    size: int

    @property
    def items(self) -> "Node":
        return self.args[0]

    @property
    def body(self) -> "Node":
        return self.args[1]

    @property
    def stop(self) -> "Node":
        return self.args[2]

    @property
    def never_stops(self) -> bool:
        return isinstance(self.stop, Constant) and not self.stop.value

    @property
    def next_values(self) -> tuple["Node", ...]:
        return self.args[3 : 3 + len(self.carried)]

    @property
    def columns(self) -> tuple["Node", ...]:
        return self.args[3 + len(self.carried) :]


class Watch(BaseNode):
    """For the record of a roll: `enter(what)(value)`. Its arguments are that function and the value."""

    __slots__ = ("what",)
    what: object


class Column(BaseNode):
    """One of the lists that a `Run` gives."""

    __slots__ = ("position",)
    position: int


class Tally(BaseNode):
    """The distribution of its first argument, as its `slots` go through the distributions that the others give.

    With a `mix`, that argument is a distribution itself. Those that are not certain are listed with their shares, and
    it gives `mix(source, distributions, shares, tally of the others)`.
    """

    __slots__ = ("mix", "slots")
    slots: tuple[Slot, ...]
    mix: Callable[..., Any] | None


class Fold(BaseNode):
    """For exact odds: what is gathered over the passes of a loop. Its `details` say what its arguments are.

    It is never emitted. It stands for the dice inside it by one `bit`, and `own_loops` is the mask of its loops.
    """

    __slots__ = ("bit", "details", "own_loops")
    bit: int
    own_loops: int
    details: Any  # The compiler knows nothing of the package that reads this.


Node = Constant | Slot | Apply | Sum | If | Then | Caught | Throw | Run | Watch | Column | Tally | Fold


def below(roots: Iterable[Node], stops_at: Callable[[Node], object] = lambda _: False) -> Iterator[Node]:
    """These nodes and all under them, each once and after its arguments. It may be told where it `stops_at`."""
    seen: set[Node] = set()
    path: list[tuple[Node | None, Iterator[Node]]] = [(None, iter([*roots]))]  # Each with the arguments still to do.
    while path:
        for node in path[-1][1]:
            if node not in seen:
                seen.add(node)
                if node.args and not stops_at(node):
                    path.append((node, iter(node.args)))
                    break
                yield node
        else:
            if finished := path.pop()[0]:
                yield finished
