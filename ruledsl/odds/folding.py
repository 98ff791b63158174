"""Turns what is done with streams into folds: `count(pool >= 5)` is "for each die, add 1 if it shows 5 or more"."""

from collections.abc import Mapping
from typing import assert_never

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.lengths import are_equally_long
from ruledsl.compiler.nodes import Apply, Fold, If, Loop, Node, Slot, Then, below
from ruledsl.functions.lists import HIGHEST, JOIN, LENGTH, LOWEST, SMALLER
from ruledsl.functions.operators import COMPARISONS, ITEM, NOT
from ruledsl.odds import readers as read
from ruledsl.odds.dealing import dealt
from ruledsl.odds.dice import deal, undealt
from ruledsl.odds.folds import FoldParts, Gather, Gathered, Passes
from ruledsl.odds.guessing import guessed
from ruledsl.odds.joining import Entangled, joined
from ruledsl.odds.nesting import unnested
from ruledsl.odds.ranks import coarsened
from ruledsl.odds.streams import Piece, Pools, Stream, Streams
from ruledsl.terms.bounds import ANY, LENGTHS, VAST, YES_OR_NO, Bounds, either, product
from ruledsl.terms.operations import OddsRule, Operation, always

_COARSENED = Operation("coarsened", coarsened, is_safe=always)
_PAST_ALL = Operation(
    "past all", lambda *marks: max(0, *marks) // 1 + 1, bounds=lambda *_: Bounds(1, whole=True), is_safe=always
)
_UNDEALT = Operation("undealt", undealt, is_safe=always)


def folded(graph: Graph, root: Node, pool_loops: dict[int, Loop], figures: Mapping[Node, Node]) -> Node:
    """The same value, with no pool, loop or list function left that depends on dice. Its slots are for `figures`."""
    pools = Pools(pool_loops, lambda *both: are_equally_long(*graph.replaced(both, figures)))
    root, provisos = unnested(graph, root), list[Node]()
    result = _folded(graph, root, pools, provisos)
    holds = graph.all(provisos)
    return result if holds is graph.yes else graph.if_(holds, result, _folded(graph, root, pools, None))


def _folded(graph: Graph, root: Node, pools: Pools, provisos: list[Node] | None) -> Node:
    """Passes are `dealt` only if there is a list for the figures that must then hold."""
    whole: set[object] = set()

    def streamed(node: Node) -> Node:
        return _Folder(graph, node, whole, pools).folded(provisos)

    while True:
        folder = _Folder(graph, root, whole, pools)
        try:
            return folder.folded(provisos)
        except Entangled as tangle:
            if not whole and (found := guessed(graph, root, streamed)):
                return found
            origins = [folder.origins[loop] for loop in tangle.loops if folder.origins[loop] not in whole]
            if not origins:
                raise graph.limits.exceeded("states") from None
            whole.add(origins[0])


class _Folder(Streams):
    def __init__(self, graph: Graph, root: Node, whole: set[object], pools: Pools) -> None:
        super().__init__(graph, root, whole, pools)
        self._root = root
        self._read_again: dict[Loop, None] = {}  # The loops whose passes are read in each pass of some other loop.

    def folded(self, provisos: list[Node] | None) -> Node:
        root = self.value(self._root)
        for loop in self._read_again:
            if provisos is None:
                raise Entangled(loop)
            root, proviso = dealt(self.graph, root, loop)
            provisos.append(proviso)
        return joined(self.graph, root)

    # ---- Single values, and whole lists ----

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
        if fold.loops & ~around:  # As it is, it would throw its dice again in each pass of that other loop.
            self._read_again[series.loop] = None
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
