"""What a fold gathers, and what its arguments are."""

from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple

from ruledsl.compiler.nodes import Fold, Loop, Node, Slot
from ruledsl.terms.operations import Operation, always
from ruledsl.values.types import Value

BLANKED = Operation("blanked", lambda items: (None,) * len(items), is_safe=always)  # For items that nothing reads.


class Gather(IntEnum):
    """For all but the first two, each pass gives a list of one item, or of none.

    `UNDEALT` is a list too. Its passes may also give None, and their odds are then those of not doing so.
    """

    SUM = auto()
    ANY = auto()
    LIST = auto()
    UNDEALT = auto()
    HIGHEST = auto()
    LOWEST = auto()


class Gathered(NamedTuple):
    """The best few can be `summed`."""

    kind: Gather
    summed: bool = False

    @property
    def nothing(self) -> Value:
        """What a pass gives that adds nothing."""
        return 0 if self.kind is Gather.SUM else False if self.kind is Gather.ANY else ()


class Passes(NamedTuple):
    """The `details` of a fold. Its passes can be taken in `any_order` if that makes no difference to it."""

    loop: Loop
    item: Slot
    carried: tuple[Slot, ...]
    gathered: tuple[Gathered, ...]
    any_order: bool

    @property
    def is_one_sum(self) -> bool:
        return [each.kind for each in self.gathered] == [Gather.SUM]

    @property
    def is_plain_sum(self) -> bool:
        return self.is_one_sum and not self.carried


class FoldParts(NamedTuple):
    """The arguments of a fold by name. Each pass gives one of the `values` to each thing that is gathered."""

    items: Node
    stop: Node
    starts: Sequence[Node]
    next_values: Sequence[Node]
    values: Sequence[Node]
    keeps: Sequence[Node]

    @property
    def args(self) -> list[Node]:
        return [self.items, self.stop, *self.starts, *self.next_values, *self.values, *self.keeps]


def opened(fold: Fold) -> tuple[Passes, FoldParts]:
    passes: Passes = fold.details
    carried, gathered = len(passes.carried), len(passes.gathered)
    items, stop, *rest = fold.args
    values = rest[2 * carried :]
    return passes, FoldParts(
        items, stop, rest[:carried], rest[carried : 2 * carried], values[:gathered], values[gathered:]
    )
