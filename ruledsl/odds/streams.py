"""Turns what is done with lists of dice into folds, so that no whole list has to be tried.

`count(pool >= 5)` becomes "for each die, add 1 if it shows 5 or more". A list that is taken like that is a stream.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, assert_never

from ruledsl.compiler.graph import LIST, Graph
from ruledsl.compiler.nodes import Apply, Column, Fold, If, Loop, Node, Run, Slot, Then, Throw, below
from ruledsl.functions.dice import PLACES
from ruledsl.functions.lists import HIGHEST, JOIN, LENGTH, LOWEST, SMALLER
from ruledsl.functions.operators import COMPARISONS, ITEM, NOT
from ruledsl.odds import readers as read
from ruledsl.odds.dice import coarsened, deal, undealt
from ruledsl.odds.folds import FoldParts, Gather, Gathered, Passes
from ruledsl.odds.guessing import guessed
from ruledsl.odds.joining import Entangled, joined
from ruledsl.odds.nesting import unnested
from ruledsl.terms.bounds import ANY, LENGTHS, VAST, YES_OR_NO, Bounds, either, product
from ruledsl.terms.operations import OddsRule, Operation, always

_COARSENED = Operation("coarsened", coarsened, is_safe=always)
_PAST_ALL = Operation(
    "past all", lambda *marks: max(0, *marks) // 1 + 1, bounds=lambda *_: Bounds(1, whole=True), is_safe=always
)
_UNDEALT = Operation("undealt", undealt, is_safe=always)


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


def folded(graph: Graph, root: Node, pool_loops: dict[int, Loop]) -> Node:
    """The same value, with no pool, loop or list function left that depends on dice."""
    whole: set[object] = set()
    root = unnested(graph, root)

    def streamed(node: Node) -> Node:
        return joined(graph, _Folder(graph, node, whole, pool_loops).value(node))

    while True:
        folder = _Folder(graph, root, whole, pool_loops)
        try:
            return joined(graph, folder.value(root))
        except Entangled as tangle:
            if not whole and (found := guessed(graph, root, streamed)):
                return found
            origins = [folder.origins[loop] for loop in tangle.loops if folder.origins[loop] not in whole]
            if not origins:
                raise graph.limits.exceeded("states") from None
            whole.add(origins[0])


class _Folder:
    """The pools and loops in `whole` cannot be streams, because their items are needed all at once."""

    def __init__(self, graph: Graph, root: Node, whole: set[object], pool_loops: dict[int, Loop]) -> None:
        self.graph = graph
        self.pool_loops = pool_loops
        self.whole = whole
        self.origins: dict[Loop, object] = {}
        self.readers: read.Readers = defaultdict(list)
        self.runs: dict[Node, Run] = {}  # By their item.
        for node in below([root]):
            for arg in node.args:
                self.readers[arg].append(node)
            if isinstance(node, Run):
                self.runs[node.item] = node
        self._values: dict[Node, Node] = {}
        self._streams: dict[Node, Stream | None] = {}
        self._passes: dict[Loop | Node, Piece] = {}
        self._carried: dict[Node, tuple[Node, Node]] = {}  # For each slot, its first value and its next.
        self._dealt: set[Node] = set()
        self._merged: dict[int, int] = {}  # For each loop that goes through the passes of another, the bits of both.

    # ---- Single values, and whole lists ----

    def value(self, node: Node) -> Node:
        if node.is_figure:
            return node
        if node not in self._values:
            self._values[node] = self._value(node)
        return self._values[node]

    def _value(self, node: Node) -> Node:
        graph = self.graph
        if isinstance(node, Then):
            return graph.then(map(self._effect, node.args[:-1]), self.value(node.args[-1]), node.check)
        if self._has_passes(node) and self._is_random(node):
            piece = self._origin(node)
            is_sorted = read.is_pool(node) and read.in_any_order(self.readers, node)
            return self._fold(piece, Gathered(Gather.HIGHEST if is_sorted else Gather.LIST), node, graph.constant(VAST))
        if isinstance(node, Apply) and not node.lists and (result := self._of_stream(node)):
            return result
        return graph.rebuilt(node, [*map(self.value, node.args)])

    def _has_passes(self, node: Node) -> bool:
        return read.is_pool(node) or isinstance(node, Column) or read.is_mixed_pool(self.readers, node)

    def _is_random(self, node: Node) -> bool:
        return bool(node.dice) or any(node.loops & bit for bit in self._merged)

    def _effect(self, node: Node) -> Node:
        """A list that is worked out only to see whether it fails."""
        stream, graph = self.stream(node), self.graph
        if stream is None:
            return self.value(node)
        checks = [piece._replace(value=graph.after_checking([piece.value])) for piece in stream if piece.value.fails]
        return graph.after_checking([self._sum([piece], node) for piece in checks])

    def _of_stream(self, node: Apply) -> Node | None:
        graph, rule = self.graph, node.operation.odds
        if rule is OddsRule.COUNT and (count := self._dealt_count(node.args[0])):
            return count
        inner = node.args[0] if node.args else node
        if rule is OddsRule.SUM and isinstance(inner, Apply) and inner.operation.odds in read.BEST:
            stream = self.stream(inner.args[0])
            if stream and self._is_one_series(inner.args[0]) and len(self.readers[inner]) == 1:
                best, keep = Gathered(Gather[inner.operation.odds.name], summed=True), self.value(inner.args[1])
                sums = [self._gathered(piece, best, node, graph.zero, keep) for piece in self._capped(stream, node)]
                return graph.sum(sums, [1] * len(sums), node.span)
        stream = None if rule is OddsRule.PLAIN else self.stream(inner)
        if stream is None:
            return None
        one = graph.constant(1)
        match rule:
            case OddsRule.SUM:
                return self._sum(self._capped(stream, node), node)
            case OddsRule.COUNT:
                return self._sum([each._replace(value=graph.if_(each.value, one, graph.zero)) for each in stream], node)
            case OddsRule.LENGTH:
                return self._sum([each._replace(value=one) for each in stream], node)
            case OddsRule.ANY:
                return self._any(stream, node)
            case OddsRule.ALL:
                return graph.apply(NOT, self._any([e._replace(value=graph.apply(NOT, e.value)) for e in stream], node))
            case OddsRule.MAX | OddsRule.MIN:
                return self._extreme(stream, HIGHEST if rule is OddsRule.MAX else LOWEST, node)
            case OddsRule.HIGHEST | OddsRule.LOWEST:
                if marks := read.marks(self.readers, node):
                    stream = [each._replace(value=graph.apply(_COARSENED, each.value, *marks)) for each in stream]
                return self._best(stream, node.operation, self.value(node.args[1]), node)
            case OddsRule.ITEM:
                return self._item(stream, node)
            case OddsRule.PLAIN | OddsRule.FILTER | OddsRule.JOIN:
                return None
            case _:
                assert_never(rule)

    def _capped(self, stream: Stream, total: Node) -> Stream:
        """For a total of exploding dice that is only compared: a die that is past every mark need go no further."""
        bounds, marks = either(piece.value.bounds for piece in stream), read.marks_of_number(self.readers, total)
        if not marks or bounds.least < 0 or bounds.most < VAST or not bounds.whole:
            return stream
        cap = self.graph.apply(_PAST_ALL, *marks)
        return [piece._replace(value=self.graph.apply(SMALLER, piece.value, cap)) for piece in stream]

    def _is_one_series(self, items: Node) -> bool:
        """Whether a list has the items of just one series in any roll, though an `if` may choose which."""
        stream = self.stream(items)
        if stream and isinstance(items, If):
            return all(map(self._is_one_series, items.args[1:]))
        return bool(stream and not stream[1:] and stream[0].series)

    def _sum(self, stream: Stream, node: Node) -> Node:
        graph = self.graph
        parts = [self._gathered(piece, Gathered(Gather.SUM), node, graph.zero) for piece in stream]
        return graph.sum(parts, [1] * len(parts), node.span)

    def _any(self, stream: Stream, node: Node) -> Node:
        return self.graph.any([self._gathered(piece, Gathered(Gather.ANY), node, self.graph.no) for piece in stream])

    def _extreme(self, stream: Stream, operation: Operation, node: Apply) -> Node:
        graph, one = self.graph, self.graph.constant(1)
        if node.can_fail:
            return graph.apply(node.operation, self._best(stream, operation, one, node), span=node.span)
        if stream[1:] or not stream[0].series:
            return graph.part(self._best(stream, operation, one, node), 0, node.bounds)
        return self._gathered(stream[0], Gathered(Gather[operation.odds.name], summed=True), node, graph.zero, one)

    def _best(self, stream: Stream, operation: Operation, keep: Node, node: Node) -> Node:
        graph, gathered = self.graph, Gathered(Gather[operation.odds.name])
        lists = [self._gathered(piece, gathered, node, graph.constant(()), keep) for piece in stream]
        if stream[0].series and not lists[1:] and keep.bounds.is_count and not keep.fails:
            return lists[0]
        while len(lists) > 2:
            pairs = [lists[start : start + 2] for start in range(0, len(lists), 2)]
            lists = [graph.apply(operation, graph.apply(JOIN, *pair), keep, span=node.span) for pair in pairs]
        return graph.apply(operation, graph.apply(JOIN, *lists) if lists[1:] else lists[0], keep, span=node.span)

    def _item(self, stream: Stream, node: Apply) -> Node | None:
        """A list of only the item that is wanted is gathered, by counting the items as they go by."""
        graph, (piece, *others) = self.graph, stream
        if others or not piece.series:
            return None
        one, place = graph.constant(1), self._place(piece)
        is_wanted = graph.all([piece.guard, graph.apply(COMPARISONS["="], place, self.value(node.args[1]))])
        found = self._gathered(piece._replace(guard=is_wanted), Gathered(Gather.LIST), node, graph.constant(()))
        return graph.apply(ITEM, found, one, span=node.span)

    def _place(self, piece: Piece) -> Node:
        """How many items a piece has given, with that of this pass."""
        assert piece.series
        graph, before = self.graph, self.graph.slot(LENGTHS, piece.series.loop)
        place = graph.sum([before, graph.constant(1)], [1, 1])
        self._carried[before] = graph.zero, graph.if_(piece.guard, place, before)
        return place

    def _dealt_count(self, tests: Node) -> Node | None:
        """`count(pool = face)` in `each face in 1 to 6`: the pool is dealt face by face, and not thrown whole."""
        found = read.counted_by_face(self.readers, self.runs, tests)
        if not found:
            return None
        graph, (throws, run) = self.graph, found
        counts = [self.value(each.args[0]) if each.args[1:] else graph.constant(1) for each in throws]
        dice = graph.list([self.value(each.args[-1]) for each in throws])
        start = graph.apply(
            _UNDEALT, graph.source, graph.constant((throws[0].bit, throws[0].loops)), graph.list(counts), dice
        )
        left = graph.slot(ANY, run.loop)
        hand = graph.throw([left, run.item], ANY, run.loop, tests.span, deal)
        self._carried[left] = start, graph.part(hand, 1)
        self._dealt.add(left)
        return graph.part(hand, 0, LENGTHS)

    # ---- Folds ----

    def _gathered(self, piece: Piece, gathered: Gathered, node: Node, nothing: Node, keep: Node | None = None) -> Node:
        """What one piece adds to a result, or `nothing` if it is not there."""
        graph, series = self.graph, piece.series
        if series is None:
            value = piece.value if gathered.kind in (Gather.SUM, Gather.ANY) else graph.list([piece.value])
            return graph.if_(piece.when, graph.if_(piece.guard, value, nothing), nothing)
        is_length = gathered.kind is Gather.SUM and piece.value is graph.constant(1)
        if is_length and piece.guard is graph.yes and series.stop is graph.no:
            return graph.if_(piece.when, graph.apply(LENGTH, series.items), nothing)
        fold = self._fold(piece, gathered, node, keep or graph.zero)
        around = series.loop.within
        for bit, both in self._merged.items():
            around |= both if bit & series.loop.within else 0
        if fold.loops & ~around:  # It would throw its dice again in each pass of that other loop.
            raise Entangled(series.loop)
        return graph.if_(piece.when, fold, nothing)

    def _fold(self, piece: Piece, gathered: Gathered, node: Node, keep: Node) -> Fold:
        graph, series, value, bounds = self.graph, piece.series, piece.value, piece.value.bounds
        assert series
        value = value if gathered.kind in (Gather.SUM, Gather.ANY) else graph.list([value])
        value = graph.if_(piece.guard, value, graph.constant(gathered.nothing))
        if gathered.kind is Gather.SUM or gathered.summed:
            counts = YES_OR_NO if keep is graph.constant(1) else LENGTHS
            bounds = product(counts, bounds) if bounds.least <= bounds.most else ANY
        carried: list[Slot] = []
        waiting = [value, series.stop]
        while waiting:
            slots = [each for each in below([waiting.pop()]) if isinstance(each, Slot) and each.home & series.own_loops]
            for slot in (slot for slot in slots if slot in self._carried and slot not in carried):
                carried.append(slot)
                waiting.append(self._carried[slot][1])
        is_plain = self._dealt.issuperset(carried) and series.stop is graph.no and not value.fails
        passes = Passes(
            series.loop, series.item, tuple(carried), (gathered,), is_plain and gathered.kind is not Gather.LIST
        )
        starts, next_values = ([self._carried[slot][place] for slot in carried] for place in (0, 1))
        parts = FoldParts(series.items, series.stop, starts, next_values, [value], [graph.caught(keep)])
        return graph.fold(
            parts.args, YES_OR_NO if gathered.kind is Gather.ANY else bounds.item, node.span, series.own_loops, passes
        )

    # ---- Streams ----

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
        if node.operation.odds is OddsRule.FILTER and (pairs := self._aligned(*node.args)):
            return [
                item._replace(value=self._when_run(item.value), guard=graph.all([item.guard, test.value]))
                for item, test in pairs
            ]
        return None

    def _when_run(self, value: Node) -> Node:
        """Without the None of a pass that is skipped. What is made from a value may be worked out before its guard."""
        sides = value.args[1:] if isinstance(value, If) else ()
        return sides[sides[0] is self.graph.none] if self.graph.none in sides else value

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
            return [applied(*pieces) for pieces in self._aligned(*compress(node.args, node.lists))] or None
        stream = self.stream(node.args[node.lists.index(True)])
        return stream and [*map(applied, stream)]

    def _aligned(self, *lists: Node) -> Sequence[tuple[Piece, ...]]:
        """The pieces of some lists side by side, if they are sure to be equally long."""
        streams = [self.stream(each) or [] for each in lists]
        shapes = [[piece._replace(value=self.graph.zero) for piece in stream] for stream in streams]
        return [*zip(*streams, strict=True)] if all(shape == shapes[0] for shape in shapes) else []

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
        loop = self.pool_loops.get(first.bit) or self.pool_loops.setdefault(first.bit, graph.loop(first.loop))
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
        # A failure in what is carried ends the passes too, which would hide the later items from their other readers.
        goes_on = run.stop is graph.no and not any(each.fails for each in run.next_values)
        can_stop = goes_on or (is_pool and read.is_only_pool_of(self.readers, run))
        if piece and series and series.loop.parent is run.loop.parent and can_stop and (is_pool or not run.loop.parent):
            self._values[run.item] = piece.value if streams[0] else self._place(piece)
            for pick, stream in zip(picks, streams[1:], strict=True):
                if stream and not stream[1:] and stream[0].series and stream[0].series.loop is series.loop:
                    self._values[pick] = stream[0].value
                elif pick.args[0] is series.items:
                    self._values[pick] = series.item
            self._merged[run.loop.bit] = series.own_loops | run.loop.bit
            series = series._replace(own_loops=series.own_loops | run.loop.bit)
        else:
            self.origins[run.loop] = run.loop
            series = Series(run.loop, run.loop.bit, self.value(run.items), run.item, graph.no)
            piece = Piece(series, run.item, graph.yes, graph.yes)
        stop = graph.any([series.stop, graph.all([piece.guard, self.value(run.stop)])])
        self._passes[run.loop] = piece._replace(series=series._replace(stop=stop))
        for slot, value in zip(run.carried, run.next_values, strict=True):
            self._carried[slot] = graph.none, graph.if_(piece.guard, self.value(value), slot)
