"""Stage two: turns a node into the nodes that work out its weights, and compiles those.

All that hangs on one die is one loop over its faces. Independent parts are solved apart and combined. Parts that share
dice are cut: the shared values are tried in turn, and the rest is solved for each. Every part is solved only once for
the same known values, which is what merges the possibilities that have come to agree.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, lru_cache, partial, reduce
from operator import or_

from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.failures import Failed
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.needs import needs
from ruledsl.compiler.nodes import Apply, Caught, Constant, Fold, If, Loop, Node, Slot, Sum, Throw, below
from ruledsl.compiler.tallies import CERTAIN
from ruledsl.diagnostics import Span
from ruledsl.functions.dice import PLACES
from ruledsl.functions.lists import LARGER, LENGTH, SMALLER
from ruledsl.functions.operators import TO
from ruledsl.odds import cuts
from ruledsl.odds.dice import EVERYDAY, roll_weights
from ruledsl.odds.folds import BLANKED, FoldParts, Gather, Passes, opened
from ruledsl.odds.gathering import Gatherer, sum_of_alike, sum_of_each
from ruledsl.odds.guessing import RIGHT_GUESS, right_guesses
from ruledsl.odds.pairing import Pairing, is_worth_pairing, pairing, sum_of_pairs
from ruledsl.odds.parts import Part, remembering, structure
from ruledsl.odds.regrouping import as_cases, regrouped, signed, signed_sum
from ruledsl.odds.totals import totals_of_alike
from ruledsl.odds.units import counted
from ruledsl.odds.vectors import add_vectors, vectors
from ruledsl.odds.weights import add_all, add_in_order, can_fail, extreme, mix
from ruledsl.terms.bounds import ANY, YES_OR_NO
from ruledsl.terms.operations import Operation, always
from ruledsl.values.types import Value

_PASS_SIZE = 16


def _operation(function: Callable[..., Value]) -> Operation:
    return Operation(function.__name__, function, is_safe=always)


_OR_FAILED = _operation(lambda weights: {weights: 1} if type(weights) is Failed else weights)
_IS_FAILED = _operation(lambda held: type(held) is Failed)
_CAN_FAIL = _operation(can_fail)
_IS_EVER_SOME = _operation(lambda counts: any(type(count) is not Failed and count for count in counts))
_IS_WORTH_PAIRING = _operation(is_worth_pairing)


class Planner:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        graph.effects = 0
        self.pool_loops: dict[int, Loop] = {}  # By a pool's bit, the loop through its dice.
        self._identities: dict[Hashable, object] = {}  # By the structure of a part.
        self._parts: dict[tuple[object, Span | None], Part] = {}
        self._plans: dict[Node, Node] = {}
        self._needs = lru_cache(8)(self._needs_of)

    def function(self, node: Node, known: Sequence[Node]) -> Callable[[], Part]:
        """What builds the function from some known nodes under a node to its weights."""
        return cache(partial(self._compiled, node, known, self._plan))

    def _part(self, node: Node, known: Sequence[Node]) -> Part:
        """Two lines may have the same part. They share what it has solved, but each is its own costly line."""
        identity = self._identities.setdefault(structure(node, known), object())
        if (key := (identity, node.span)) not in self._parts:
            build = partial(self._compiled, node, known, lambda node: self._in_line(node) or self._in_a_part(node))
            self._parts[key] = remembering(build, identity, node.span)
        return self._parts[key]

    def _compiled(self, node: Node, known: Sequence[Node], plan: Callable[[Node], Node]) -> Part:
        graph = self.graph
        with graph.lock:
            slots = [graph.slot(each.bounds) for each in known]
            weights = plan(*graph.replaced([node], dict(zip(known, slots, strict=True))))
            if isinstance(weights, Apply) and weights.args == (graph.source, *slots):
                return weights.operation.value
            return compiled(graph, weights, slots)

    def _call(self, function: Callable[..., Value], *args: Node) -> Node:
        return self.graph.apply(_operation(function), self.graph.source, *args)

    def _plan(self, node: Node) -> Node:
        if node not in self._plans:
            self._plans[node] = self._in_line(node) or self._by_a_part(node)
        return self._plans[node]

    def _by_a_part(self, node: Node) -> Node:
        """Known nodes that can fail are tried first. Usually none does, and then the part need not look out for it."""
        graph, hidden = self.graph, cuts.hidden_loops(node)
        node = regrouped(graph, node, hidden)
        outermost = below([node], lambda each: not (each.dice or each.loops & hidden))
        fallible = [each for each in outermost if each.fails and not (each.dice or each.loops & hidden)]
        slots = [graph.slot(each.bounds) for each in fallible]
        held = [
            graph.caught(graph.if_(self._needs(node, hidden, stops=False)[each], each, graph.none)) for each in fallible
        ]

        def call(stand_ins: Sequence[Node]) -> Node:
            (rest,) = graph.replaced([node], dict(zip(fallible, stand_ins, strict=True)))
            known = self._known_in(rest, hidden)
            values = graph.replaced([*known.values()], dict(zip(slots, held, strict=True)))
            return self._call(self._part(rest, [*known]), *values)

        if not fallible:
            return call(slots)
        any_failed = graph.any([graph.apply(_IS_FAILED, each) for each in held])
        return graph.if_(any_failed, call([*map(graph.raised, slots)]), call(slots))

    def _needs_of(self, node: Node, hidden: int, stops: bool = True) -> dict[Node, Node]:
        return needs(self.graph, [node], lambda each: not (each.dice or each.loops & hidden), stops)

    def _known_in(self, node: Node, hidden: int) -> dict[Node, Node]:
        """The largest known nodes under a node that cannot fail, each with what works it out only if it is needed."""
        graph, need = self.graph, self._needs(node, hidden, stops=True)

        def is_handed_over(each: Node) -> bool:
            is_counting = isinstance(each, Apply) and each.operation in (TO, PLACES)
            is_kept = is_counting or type(each) is Constant or each is graph.source
            return not (is_kept or each.dice or each.loops & hidden or each.fails)

        kept = [each for each in need if not (each.dice or each.loops & hidden or is_handed_over(each))]
        inside = set(below([arg for each in kept for arg in each.args], is_handed_over))
        return {
            each: graph.if_(self._needs(node, hidden, stops=each not in inside)[each], each, graph.none)
            for each in filter(is_handed_over, below([node], is_handed_over))
        }

    # ---- Plans that are a few nodes, and need no part of their own ----

    def _in_line(self, node: Node) -> Node | None:
        graph = self.graph
        if not node.dice:
            return graph.apply(CERTAIN, graph.caught(node))
        if isinstance(node, Caught) and node.kind is Failed:
            return self._plan(node.args[0])
        if isinstance(node, If) and not node.args[0].dice:
            return self._or_failed(graph.if_(node.args[0], *map(self._plan, node.args[1:])))
        if test := cuts.test_for_dice(node):
            sides = (graph.replaced([node], {test: outcome})[0] for outcome in (graph.yes, graph.no))
            return graph.if_(test, *map(self._plan, sides))
        if isinstance(node, Apply) and node.operation is RIGHT_GUESS:
            return self._call(right_guesses, *map(self._plan, node.args))
        if isinstance(node, Throw) and node.dice == node.bit:
            dice = node.args[0]
            if isinstance(dice, Constant) and dice.value and not node.weights:
                weights, exploding = EVERYDAY[dice.value] or (None, True)
                if not exploding:
                    return graph.constant(weights)
            throw = [] if node.weights else [graph.constant((node.bit, node.loops))]
            return self._or_failed(self._call(node.weights or roll_weights, *throw, *node.args))
        return None

    def _or_failed(self, plan: Node) -> Node:
        """If a known value that a plan needs fails, that failure is certain."""
        return self.graph.apply(_OR_FAILED, self.graph.caught(plan)) if plan.fails else plan

    # ---- The others ----

    def _in_a_part(self, node: Node) -> Node:
        graph, hidden = self.graph, cuts.hidden_loops(node)
        if pairs := pairing(graph, node):
            return self._paired(node, hidden, pairs)
        if isinstance(node, Fold):
            return self._fold(node, hidden)
        if not node.dice & node.dice - 1:
            return self._given(node, hidden, cuts.throws_in(node, hidden))
        inputs = cuts.random_inputs(node.args, hidden)
        if len(inputs) == 1 or isinstance(node, Throw):
            while not isinstance(inner := inputs[0], Throw | Fold | If) and len(inputs) == 1:
                if len(deeper := cuts.random_inputs(inner.args, hidden)) > 1:
                    break
                inputs = deeper
            return self._given(node, hidden, inputs)
        if isinstance(node, Sum):
            return self._sum(node, hidden)
        if isinstance(node, If):
            test, yes, no = node.args
            if not test.dice & (yes.dice | no.dice):
                return self._given(node, hidden, [test])
            if cases := cuts.by_cases(graph, node):
                return self._given(cases[0], hidden, [cases[1]])
            return self._cut(node, hidden, [[test], [yes, no]])
        groups = cuts.independent_groups(inputs)
        if len(groups) == 1:
            return self._cut(node, hidden, [[each] for each in inputs])
        if isinstance(node, Apply) and (node.operation is LARGER or node.operation is SMALLER) and not node.fails:
            return self._call(extreme, graph.constant(node.operation is LARGER), *map(self._plan, node.args))
        half = len(groups) // 2
        return self._given(
            node, hidden, *([each for group in side for each in group] for side in (groups[:half], groups[half:]))
        )

    def _paired(self, node: Node, hidden: int, pairs: Pairing) -> Node:
        graph, need = self.graph, self._needs(node, hidden)
        plans = [self._plan(graph.if_(need[each], each, graph.none)) for each in pairs.lists]
        slots = (each for each in below([pairs.added]) if isinstance(each, Slot) and not each.loops & hidden)
        known = [each for each in slots if each not in pairs.slots]
        one_pair = graph.constant(self.function(pairs.added, [*known, *pairs.slots]))
        paired = self._call(sum_of_pairs, one_pair, graph.list(known), pairs.places, *plans)
        groups = [pairs.lists] if isinstance(node, Fold) else [[each] for each in pairs.lists]
        tried = self._given(node, hidden, *groups)
        return graph.if_(graph.apply(_IS_WORTH_PAIRING, pairs.places, *plans), paired, tried)

    def _sum(self, node: Sum, hidden: int) -> Node:
        graph = self.graph

        def sum_of(wanted: Sequence[Node]) -> Node:
            return signed_sum(graph, [pair for pair in signed(node) if pair[0] in wanted], node.span)

        random = [*dict.fromkeys(arg for arg in node.args if arg.dice)]
        groups = [*cuts.independent_groups(random), [arg for arg in node.args if not arg.dice]]
        if len(groups) > 2:
            plans = [self._plan(sum_of(group)) for group in groups if group]
            return self._call(add_in_order if node.fails else add_all, graph.list(plans))
        half = len(random) // 2
        return self._cut(node, hidden, [random[:half], random[half:]])

    def _cut(self, node: Node, hidden: int, sides: Sequence[Sequence[Node]]) -> Node:
        graph = self.graph
        if found := vectors(graph, node, hidden, self._needs(node, hidden)):
            plan = self._call(add_vectors, graph.constant(found.owners), graph.list(map(self._plan, found.shares)))
            return self._through(node, [found.entries], [plan])
        if test := cuts.lone_test(node, hidden):
            return self._given(node, hidden, [test])
        node, cut = cuts.shared_cut(graph, node, sides, hidden)
        return self._given(node, hidden, cut)

    def _given(self, node: Node, hidden: int, *groups: Sequence[Node]) -> Node:
        """Tries every value of one group of nodes, or of two independent groups that leave no dice."""
        kept = [*map(cuts.essential, groups)]
        return self._through(node, kept, [self._plan(self._if_needed(node, hidden, group)) for group in kept])

    def _if_needed(self, node: Node, hidden: int, group: Sequence[Node]) -> Node:
        """The values of a group under a node, with None for one that it cannot come to.

        Where they all hang on one die, that also goes by the tests among them: a miss has no margin.
        """
        graph, need, dice = self.graph, self._needs(node, hidden), reduce(or_, [each.dice for each in group])
        tests = [each for each in group if each.bounds == YES_OR_NO and not each.fails]
        if tests and group[1:] and not dice & dice - 1:
            closer = needs(graph, [node], lambda each: each in tests or not (each.dice or each.loops & hidden))
            # The known tests stay outermost, where later plans see them: what they rule out may have no figures.
            need = {each: graph.all([need[each], closer.get(each, graph.yes)]) for each in group}
        held = [graph.caught(graph.if_(need[each], each, graph.none)) for each in group]
        return graph.list(held) if held[1:] else held[0]

    def _through(self, node: Node, groups: Sequence[Sequence[Node]], plans: Sequence[Node]) -> Node:
        """The same, with the plan of each group."""
        graph = self.graph
        stand_ins: dict[Node, Node] = {}
        slots = []
        loop: Loop | None = None
        for group in groups:
            loop = graph.loop(loop)
            slots.append(slot := graph.slot(ANY if group[1:] else group[0].bounds, loop))
            for place, each in enumerate(group):
                value = graph.part(slot, place, each.bounds) if group[1:] else slot
                stand_ins[each] = graph.raised(value) if each.fails else value
        (rest,) = graph.replaced([node], stand_ins)
        if not rest.dice:
            return graph.tally(graph.caught(as_cases(graph, rest)), slots, plans)
        return graph.tally(self._plan(rest), slots, plans, mix)

    # ---- Folds ----

    def _fold(self, node: Fold, hidden: int) -> Node:
        graph = self.graph
        passes, parts = opened(node)
        has_item = passes.item in below(node.args[1:])
        is_sum = passes.is_plain_sum and parts.stop is graph.no
        about = graph.constant(passes.loop.bit), graph.constant(bool(node.fails))
        inputs = cuts.random_inputs(node.args[1:], hidden)
        # Only the number of passes that are all alike can be left to chance, and only if it has its dice to itself.
        are_alike = not (has_item or any(each.dice & parts.items.dice for each in inputs))
        if inputs and is_sum and are_alike:
            return self._given(node, hidden, inputs)
        if not (is_sum and are_alike) and (every := cuts.random_inputs(node.args, hidden)):
            tried = self._given(node, hidden, every)
            return tried if inputs or has_item else self._totals_or(tried, passes, parts)
        if is_sum and not has_item:
            return self._call(
                sum_of_alike, *about, self._plan(graph.apply(LENGTH, parts.items)), self._plan(parts.values[0])
            )
        if is_sum:
            return self._or_failed(self._sum_of_each(passes, parts, about))
        if passes.is_one_sum and (found := counted(graph, node)):
            times, unit = map(self._plan, found)
            return graph.if_(graph.apply(_IS_EVER_SOME, times), self._call(sum_of_alike, *about, times, unit), times)
        chain = self._chain(passes, parts, hidden, has_item)
        if passes.is_plain_sum and node.bounds == graph.zero.bounds:
            # A check. If no pass can fail, stopping is no matter.
            unstopped = self._sum_of_each(passes, parts, about)
            chain = graph.if_(graph.apply(_CAN_FAIL, unstopped), chain, unstopped)
        return self._or_failed(chain)

    def _totals_or(self, tried: Node, passes: Passes, parts: FoldParts) -> Node:
        """For passes that are all alike, whose number is left to chance: several sums at once, if they suit."""
        graph = self.graph
        if passes.carried or parts.stop is not graph.no or any(each.kind is not Gather.SUM for each in passes.gathered):
            return tried
        plans = map(self._plan, (graph.apply(LENGTH, parts.items), graph.list(parts.values)))
        totals = self._call(totals_of_alike, graph.constant(passes.loop.bit), *plans)
        return graph.if_(graph.is_none(totals), tried, totals)

    def _sum_of_each(self, passes: Passes, parts: FoldParts, about: Sequence[Node]) -> Node:
        graph = self.graph
        item = graph.slot(passes.item.bounds, loop := graph.loop(None))
        (value,) = graph.replaced(parts.values, {passes.item: item})
        run = graph.run(loop, item, (), _PASS_SIZE, [parts.items, graph.zero, graph.no, self._plan(value)])
        each = graph.column(run, 0)
        return graph.then(each.args, self._call(sum_of_each, *about, each))

    def _chain(self, passes: Passes, parts: FoldParts, hidden: int, has_item: bool) -> Node:
        graph = self.graph
        after = graph.caught(graph.if_(parts.stop, graph.none, graph.list(parts.next_values)))
        outcome = graph.list([after, *map(graph.caught, parts.values)])
        known = self._known_in(outcome, hidden)
        one_pass = self.function(outcome, [*known, passes.item, *passes.carried])
        items = parts.items if has_item else graph.apply(BLANKED, parts.items)
        lists = graph.list(known.values()), items, graph.list(parts.starts), graph.list(parts.keeps)
        return self._call(Gatherer(passes, one_pass).weights, *lists)
