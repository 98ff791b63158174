"""A part gives the weights of a node from some known values, and is solved only once for the same values."""

from collections.abc import Callable, Hashable, Sequence
from typing import assert_never

from ruledsl.compiler.nodes import (
    Apply,
    Caught,
    Column,
    Constant,
    Fold,
    If,
    Node,
    Run,
    Slot,
    Sum,
    Tally,
    Then,
    Throw,
    Watch,
    below,
)
from ruledsl.diagnostics import Span
from ruledsl.odds.folds import Passes
from ruledsl.odds.work import OutOfWork, Weights, Work
from ruledsl.values.types import Value

Part = Callable[..., Weights]  # It takes the work, and then its known values.


def remembering(build: Callable[[], Part], identity: object, span: Span | None = None) -> Part:
    """A part that is built when it is first needed, and is remembered by its `identity`.

    If the work runs out in it, `span` is the costly line.
    """
    function: Part | None = None
    constant: tuple[Weights, int] | None = None  # One that takes no values is the same for every request.

    def solve(work: Work, *values: Value) -> Weights:
        nonlocal function, constant
        key = identity, values
        if known := (constant if constant and work.is_shared else work.solved.get(key)):
            work.steps -= known[1] * work.is_shared
            weights: Weights = known[0]
            return weights
        steps, function = work.steps, function or build()
        try:
            weights = function(work, *values)
        except OutOfWork as error:
            error.span = error.span or span
            raise
        work.solved[key] = entry = weights, steps - work.steps
        if not values and work.is_shared:
            constant = entry
        work.kept += len(weights) + 10
        return weights

    return solve


def structure(node: Node, known: Sequence[Node]) -> Hashable:
    """Equal for two nodes that are the same function of their known nodes. So different results can share a part."""
    numbers: dict[Node, int] = {}
    is_known = set(known).__contains__

    def own(each: Node) -> object:
        match each:
            case Slot() | If() | Tally() | Watch():
                return None
            case Constant():
                return each
            case Apply():
                return id(each.operation), each.lists, each.span
            case Sum():
                return each.signs
            case Then():
                return each.check
            case Caught():
                return each.kind
            case Column():
                return each.position
            case Throw():
                return each.bit, each.weights
            case Run():
                return each.loop, *map(numbers.get, (each.item, *each.carried))
            case Fold():
                passes: Passes = each.details
                return passes.loop, passes.gathered, passes.any_order, *map(numbers.get, (passes.item, *passes.carried))
            case _:
                assert_never(each)

    described: list[object] = []
    for each in below([node], is_known):
        numbers[each] = len(numbers)
        inside = () if is_known(each) else (type(each), own(each), *map(numbers.get, each.args))
        described.append((each.bounds, *inside))
    return tuple(described)
