"""Takes a list of dice one item at a time, as a stream, so that no whole list has to be tried.

`pool >= 5` becomes "for each die, whether it shows 5 or more".
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import compress
from operator import or_
from typing import NamedTuple

from ruledsl.compiler.graph import LIST, Graph
from ruledsl.compiler.lengths import counts_from_one
from ruledsl.compiler.nodes import Apply, Column, If, Loop, Node, Run, Slot, Throw, below
from ruledsl.functions.dice import PLACES
from ruledsl.functions.operators import ITEM, NOT
from ruledsl.odds import readers as read
from ruledsl.terms.bounds import LENGTHS, YES_OR_NO
from ruledsl.terms.operations import OddsRule


class Series(NamedTuple):
    """The passes of a loop, or the dice of a pool. `own_loops` also has any loop that goes through them."""

    loop: Loop
    own_loops: int
    items: Node
    item: Slot
    stop: Node


class Piece(NamedTuple):
    """Some items of a list: a `value` for each pass of a `series`, or just one.

    A pass gives an item only if its `guard` holds, and the whole piece is there only `when` that test holds.
    """

    series: Series | None
    value: Node
    guard: Node
    when: Node


Stream = list[Piece]


class Pools(NamedTuple):
    """`loops` has the loop through each pool's dice, by its bit. `are_equal` says that two are sure to be as large."""

    loops: dict[int, Loop]
    are_equal: Callable[[Node, Node], bool]


def when_run(graph: Graph, value: Node) -> Node:
    """Without the None of a pass that is skipped. What is made from a value may be worked out before its guard."""
    sides = value.args[1:] if isinstance(value, If) else ()
    return sides[sides[0] is graph.none] if graph.none in sides else value


def _sharing_loops(pieces: Sequence[Piece]) -> Sequence[Piece]:
    """Each may have other loops that go through its passes. What is made from them all has all of those."""
    loops = reduce(or_, [piece.series.own_loops for piece in pieces if piece.series], 0)
    return [piece._replace(series=piece.series and piece.series._replace(own_loops=loops)) for piece in pieces]


class Streams(ABC):
    """The pools and loops in `whole` cannot be streams, because their items are needed all at once."""

    def __init__(self, graph: Graph, root: Node, whole: set[object], pools: Pools) -> None:
        self.graph = graph
        self._pool_loops = pools.loops
        self.whole = whole
        self.origins: dict[Loop, object] = {}
        self.readers: read.Readers = defaultdict(list)
        self.runs: dict[Node, Run] = {}  # By their item.
        for node in below([root]):
            for arg in node.args:
                self.readers[arg].append(node)
            if isinstance(node, Run):
                self.runs[node.item] = node
        self._leaders = read.pools_in_step(self.readers, pools.are_equal)
        self._values: dict[Node, Node] = {}
        self._streams: dict[Node, Stream | None] = {}
        self._passes: dict[Loop | Node, Piece] = {}
        self._carried: dict[Node, tuple[Node, Node]] = {}  # For each slot, its first value and its next.
        self._dealt: set[Node] = set()
        self._merged: dict[int, int] = {}  # For each loop that goes through the passes of another, the bits of both.

    def value(self, node: Node) -> Node:
        if node.is_figure:
            return node
        if node not in self._values:
            self._values[node] = self._value(node)
        return self._values[node]

    @abstractmethod
    def _value(self, node: Node) -> Node:
        """A single value or a whole list, with no stream left in it."""

    def stream(self, node: Node) -> Stream | None:
        """None for anything else than a list of dice that can be taken item by item."""
        if not self._is_random(node):
            return None
        if node not in self._streams:
            self._streams[node] = self._stream(node)
        return self._streams[node]

    def _stream(self, node: Node) -> Stream | None:
        graph = self.graph
        if self._has_passes(node):
            piece = self._origin(node)
            is_whole = piece.series and self.origins[piece.series.loop] in self.whole
            return None if is_whole or read.is_tiny_and_picked_from(self.readers, node) else [piece]
        if isinstance(node, If):
            test, sides = self.value(node.args[0]), node.args[1:]
            if not self._has_stream(sides):
                return None
            tests = test, graph.apply(NOT, test)
            pieces = [(test, piece) for test, side in zip(tests, sides, strict=True) for piece in self._pieces(side)]
            return [piece._replace(when=graph.all([test, piece.when])) for test, piece in pieces]
        if not isinstance(node, Apply):
            return None
        if node.lists:
            return self._each_item(node)
        if node.operation is LIST:
            return [Piece(None, self.value(arg), graph.yes, graph.yes) for arg in node.args]
        if node.operation.odds is OddsRule.JOIN and self._has_stream(node.args):
            return [piece for arg in node.args for piece in self._pieces(arg)]
        if node.operation.odds is OddsRule.FILTER and (pairs := self._aligned(node, *node.args)):
            return [
                item._replace(value=when_run(graph, item.value), guard=graph.all([item.guard, test.value]))
                for item, test in pairs
            ]
        return None

    def _has_stream(self, lists: Sequence[Node]) -> bool:
        return any(map(self.stream, lists)) and not any(each in self.whole for each in lists)

    def _pieces(self, node: Node) -> Stream:
        """Any list as a stream. One that is not yet is gone through like the list of an `each`."""
        if stream := self.stream(node):
            return stream
        graph, items = self.graph, self.value(node)
        loop = Loop(graph.loop(None).bit, None)
        loop.within |= items.loops
        self.origins[loop] = node
        item = graph.slot(items.bounds.item, loop)
        return [Piece(Series(loop, loop.bit, items, item, graph.no), item, graph.yes, graph.yes)]

    def _each_item(self, node: Apply) -> Stream | None:
        def applied(*items: Piece) -> Piece:
            values = (item.value for item in items)
            args = [
                next(values) if is_list else self.value(arg) for arg, is_list in zip(node.args, node.lists, strict=True)
            ]
            return items[0]._replace(value=self.graph.apply(node.operation, *args, span=node.span))

        if sum(node.lists) > 1:
            return [applied(*pieces) for pieces in self._aligned(node, *compress(node.args, node.lists))] or None
        stream = self.stream(node.args[node.lists.index(True)])
        return stream and [*map(applied, stream)]

    def _aligned(self, node: Apply, *lists: Node) -> Sequence[Sequence[Piece]]:
        """The pieces of some lists side by side, if they line up. That they are equally long is a risk of its own."""
        streams = [self.stream(each) or [] for each in lists]
        if len(first := next(filter(None, streams), [])) == 1 and first[0].series:
            streams = [own or [self._beside(first[0], each, node)] for each, own in zip(lists, streams, strict=True)]
        if len({*map(len, streams)}) > 1:
            return []
        rows = [*map(_sharing_loops, zip(*streams, strict=True))]
        return rows if all(len({piece._replace(value=self.graph.zero) for piece in row}) == 1 for row in rows) else []

    def _beside(self, piece: Piece, items: Node, node: Apply) -> Piece:
        """For a list that is not a stream: its item in the same place as that of each pass."""
        return piece._replace(value=self.graph.apply(ITEM, self.value(items), self._place(piece), span=node.span))

    def _origin(self, node: Node) -> Piece:
        """The items of a pool or of a loop's column."""
        if not isinstance(node, Column):
            if node not in self._passes:
                self._passes[node] = self._dice_of(node)
            return self._passes[node]
        (run,) = node.args
        assert isinstance(run, Run)
        if run.loop not in self._passes:
            self._begin(run)
        return self._passes[run.loop]._replace(value=self.value(run.columns[0]))

    def _dice_of(self, pool: Node) -> Piece:
        graph, first = self.graph, pool if isinstance(pool, Throw) else pool.args[0]
        assert isinstance(first, Throw)
        if leader := self._leaders.get(pool):
            piece = self._origin(leader)
            assert piece.series
            die = graph.throw(
                [self.value(first.args[1])], pool.bounds.item, piece.series.loop, first.span, bit=first.bit
            )
            return piece._replace(value=die)
        loop = self._pool_loops.get(first.bit) or self._pool_loops.setdefault(first.bit, graph.loop(first.loop))
        self.origins[loop] = pool
        if pool is first:
            count, dice = map(self.value, pool.args)
            items, item = graph.apply(PLACES, count), graph.slot(LENGTHS, loop)
        else:
            items = graph.list(each.args[0] for each in pool.args)
            dice = item = graph.slot(items.bounds.item, loop)
        die = graph.throw([dice], pool.bounds.item, loop, first.span, bit=first.bit)
        return Piece(Series(loop, loop.bit, items, item, graph.no), die, graph.yes, graph.yes)

    def _begin(self, run: Run) -> None:
        """A loop that goes through a stream becomes a part of that stream's passes, where it can."""
        graph, picks = self.graph, read.picks(self.readers, run)
        streams = [self.stream(run.items), *(self.stream(pick.args[0]) for pick in picks)]
        piece = next((stream[0] for stream in streams if stream and not stream[1:]), None)
        series = piece and piece.series
        is_pool = series and isinstance(self.origins[series.loop], Throw)
        can_stop = is_pool and read.is_only_pool_of(self.readers, run)
        # A failure in what is carried ends the passes, which would hide the later items from their other readers.
        can_merge = can_stop or not any(each.fails for each in (run.stop, *run.next_values))
        is_level = series and series.loop.parent is run.loop.parent and (is_pool or not run.loop.parent)
        if piece and series and is_level and can_merge:
            self._values[run.item] = piece.value if streams[0] else self._place(piece)
            for pick, stream in zip(picks, streams[1:], strict=True):
                if stream and not stream[1:] and stream[0].series and stream[0].series.loop is series.loop:
                    self._values[pick] = stream[0].value
                elif pick.args[0] is series.items:
                    self._values[pick] = series.item
            self._merged[run.loop.bit] = series.own_loops | run.loop.bit
            series = series._replace(own_loops=series.own_loops | run.loop.bit)
        else:
            self.origins[run.loop], can_stop = run.loop, True
            series = Series(run.loop, run.loop.bit, self.value(run.items), run.item, graph.no)
            piece = Piece(series, run.item, graph.yes, graph.yes)
        stops = graph.all([piece.guard, self.value(run.stop)])
        if can_stop:
            series = series._replace(stop=graph.any([series.stop, stops]))
        elif run.stop is not graph.no:  # Others may read the later items, so this loop only passes over them.
            goes_on = graph.slot(YES_OR_NO, series.loop)
            self._carried[goes_on] = graph.yes, graph.all([goes_on, graph.apply(NOT, stops)])
            piece = piece._replace(guard=graph.all([goes_on, piece.guard]))
        self._passes[run.loop] = piece._replace(series=series)
        for slot, value in zip(run.carried, run.next_values, strict=True):
            self._carried[slot] = graph.none, graph.if_(piece.guard, self.value(value), slot)

    def _has_passes(self, node: Node) -> bool:
        return read.is_pool(node) or isinstance(node, Column) or read.is_mixed_pool(self.readers, node)

    def _is_random(self, node: Node) -> bool:
        return bool(node.dice) or any(node.loops & bit for bit in self._merged)

    def _place(self, piece: Piece) -> Node:
        """How many items a piece has given, with that of this pass."""
        assert piece.series
        if piece.guard is self.graph.yes and counts_from_one(piece.series.items):
            return piece.series.item
        graph, before = self.graph, self.graph.slot(LENGTHS, piece.series.loop)
        place = graph.sum([before, graph.constant(1)], [1, 1])
        self._carried[before] = graph.zero, graph.if_(piece.guard, place, before)
        return place
