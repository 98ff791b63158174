"""Takes a graph apart into what gives a value and what can fail, and puts slots in place of its figures.

Most steps of most actions cannot fail, and their risks are empty. The value of a node is only right for the rolls in
which its risk does not fail. So values can leave out what nothing reads, and add their parts in any order.
"""

from collections.abc import Container, Iterable, Sequence
from itertools import compress

from ruledsl.compiler.failures import IS_MISSING, RAISING, Missing
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.inputs import DEFAULT
from ruledsl.compiler.nodes import Apply, Caught, Column, Constant, If, Node, Run, Slot, Sum, Then, below
from ruledsl.diagnostics import Span
from ruledsl.functions.lists import FLATTEN, LENGTH
from ruledsl.functions.operators import COMPARISONS, TO
from ruledsl.odds.regrouping import ORDERS, Signed, addends, negated, parted, signed_sum
from ruledsl.terms.operations import NOT_GIVEN, OddsRule

_READ_AS_THEY_ARE = (TO, FLATTEN, *RAISING.values())  # Later steps look for these.
_MOST_CASES = 4  # In depth.
# Whether these fail depends on how long their list is, and not on what is in it.
_BY_LENGTH = (OddsRule.MAX, OddsRule.MIN, OddsRule.ITEM, OddsRule.HIGHEST, OddsRule.LOWEST)
_READERS_OF_HELD = (IS_MISSING, DEFAULT, RAISING[Missing])
_EQUALITIES = [COMPARISONS["="], COMPARISONS["!="]]


def _tier(node: Node) -> int:
    """How often a node changes: with the request, with the pass, or with the dice."""
    return 2 if node.dice else 1 if node.loops else 0


def _is_held(figure: Node) -> bool:
    """Whether the value of a figure, or an item of it, could be an error that was caught."""
    inside = below([figure], lambda each: isinstance(each, Apply) and each.operation in _READERS_OF_HELD)
    return any(isinstance(each, Caught) for each in inside)


class Slicer:
    """`figures` has the figure that each slot stands for. They are known not to fail, unless they are `doubtful`.
    If it is `careful`, all of them are.
    """

    def __init__(self, graph: Graph, roots: Iterable[Node], careful: bool, doubtful: Container[Node] = ()) -> None:
        self.graph = graph
        self.careful = careful
        self._doubtful = doubtful
        self.figures: dict[Node, Node] = {}
        self._slots: dict[Node, Node] = {}
        self._values: dict[Node, Node] = {}
        self._risks: dict[Node, Node] = {}
        self._hazards: dict[Node, frozenset[Node]] = {}  # For each risk, the operations in it that can fail.
        runs = [node for node in below(roots, lambda node: node.is_figure) if isinstance(node, Run)]
        self._next = {slot: value for run in runs for slot, value in zip(run.carried, run.next_values, strict=True)}

    def _is_doubtful(self, figure: Node) -> bool:
        return self.careful or figure in self._doubtful

    def held(self) -> dict[Node, Node]:
        """What goes in each slot: its figure or, for a doubtful one, perhaps that figure's error."""
        return {
            slot: self.graph.caught(figure, always=True) if self._is_doubtful(figure) else figure
            for slot, figure in self.figures.items()
        }

    # ---- Values ----

    def value(self, node: Node) -> Node:
        if node not in self._values:
            # It helps to know that a list counts from one number to another, so only its ends are figures.
            counts = isinstance(node, Apply) and node.operation is TO and not node.can_fail
            self._values[node] = self._figure(node) if node.is_figure and not counts else self._value(node)
        return self._values[node]

    def _figure(self, node: Node) -> Node:
        if isinstance(node, Constant):
            return node
        if node not in self._slots:
            self._slots[node] = slot = self.graph.slot(node.bounds)
            self.figures[slot] = node
        return self.graph.raised(self._slots[node]) if self._is_doubtful(node) else self._slots[node]

    def _value(self, node: Node) -> Node:
        graph = self.graph
        if isinstance(node, Then):
            return self.value(node.args[-1])
        if isinstance(node, Run):
            return graph.zero
        if self._holds_nothing(node):
            return self.value(node.args[0])
        if isinstance(node, Caught):
            return graph.caught(graph.after_checking([self.risk(node.args[0])], self.value(node.args[0])), node.kind)
        if isinstance(node, Column):
            (run,) = node.args
            assert isinstance(run, Run)
            return self._column(run, self.value(run.columns[node.position]))
        args = [*map(self.value, node.args)]
        if isinstance(node, Sum):
            return self._sum([*zip(args, node.signs, strict=True)], node.span)
        if isinstance(node, Apply) and not node.lists and self._compares_numbers(node, args):
            left, right = self._split([(args[0], 1), (args[1], -1)], node.span)
            args = [left, self._sum(negated(right), node.span)]
        return self._by_cases(node, args) if isinstance(node, Apply) else graph.rebuilt(node, args)

    def _by_cases(self, node: Apply, args: Sequence[Node], depth: int = _MOST_CASES) -> Node:
        """Where dice only choose between values, a costly or fallible operation goes to each, and so needs no dice."""
        operation, random = node.operation, [arg for arg in args if arg.dice]
        is_costly = (node.can_fail or operation.needs_limits) and operation.odds is OddsRule.PLAIN and not node.lists
        if depth and is_costly and operation not in _READ_AS_THEY_ARE and len(random) == 1 and type(random[0]) is If:
            test, *sides = random[0].args
            if not all(side.dice and type(side) is not If for side in sides) and self.graph.none not in sides:
                cases = ([side if arg.dice else arg for arg in args] for side in sides)
                return self.graph.if_(test, *(self._by_cases(node, each, depth - 1) for each in cases))
        return self.graph.rebuilt(node, args)

    def _column(self, run: Run, value: Node) -> Node:
        graph = self.graph
        args = [self.value(run.items), graph.zero, *map(self.value, (run.stop, *run.next_values)), value]
        return graph.column(graph.run(run.loop, run.item, run.carried, run.size, args), 0)

    def _holds_nothing(self, node: Node) -> bool:
        """Whether a node catches, or raises again, a missing value that is never missing."""
        is_catch = isinstance(node, Caught) and node.kind is Missing
        if not (is_catch or (isinstance(node, Apply) and node.operation is RAISING[Missing])):
            return False
        waiting, seen = [node], set[Node]()
        while waiting:
            for each in below([waiting.pop()], lambda each: each.is_figure or each in seen):
                if each.is_figure:
                    if _is_held(each) or (each.fails and self._is_doubtful(each)):
                        return False
                elif isinstance(each, Apply) and each.can_fail and each.operation is not RAISING[Missing]:
                    if each.operation.fails & NOT_GIVEN:
                        return False
                elif isinstance(each, Slot) and each in self._next and each not in seen:
                    waiting.append(self._next[each])
                seen.add(each)
        return True

    # ---- Sums, with the parts that change least often added first ----

    def _compares_numbers(self, node: Apply, args: Sequence[Node]) -> bool:
        if any(node.operation is each for each in ORDERS):
            return any(isinstance(arg, Sum) for arg in args) or all(arg.dice for arg in args)
        return any(node.operation is each for each in _EQUALITIES) and any(isinstance(arg, Sum) for arg in args)

    def _split(self, parts: Sequence[Signed], span: Span | None) -> tuple[Node, list[Signed]]:
        """The sum of the parts that change most often, and the other parts."""
        opened = addends(parts, lambda each: len(each.args) == 1 or len({*map(_tier, each.args)}) > 1)
        top = max(_tier(part) for part, _ in opened)
        core, rest = parted(opened, lambda each: _tier(each) == top)
        return signed_sum(self.graph, core, span), rest

    def _sum(self, parts: Sequence[Signed], span: Span | None) -> Node:
        if not any(_tier(part) for part, _ in parts):
            if self.careful or any(part.fails for part, _ in parts):
                return signed_sum(self.graph, parts, span)
            return self._figure(*self.graph.replaced([signed_sum(self.graph, parts, span)], self.figures))
        core, rest = self._split(parts, span)
        return signed_sum(self.graph, [(core, 1), (self._sum(rest, span), 1)], span)

    # ---- Risks ----

    def risk(self, node: Node) -> Node:
        """It gives 0 if the node does not fail."""
        if node not in self._risks:
            self._risks[node] = self._risk(node) if node.fails else self.graph.zero
        return self._risks[node]

    def _risk(self, node: Node) -> Node:
        graph = self.graph
        if node.is_figure:
            return self._hazard(self.value(node)) if self._is_doubtful(node) else graph.zero
        if self._holds_nothing(node):
            return self.risk(node.args[0])
        if isinstance(node, Run):
            one_pass = self.risk(node.body)
            passes = self._column(node, one_pass) if one_pass.fails else graph.zero
            return self.in_order([self.risk(node.items), self._hazard(passes)])
        risks = [*map(self.risk, node.args)]
        if isinstance(node, Caught):
            return self._hazard(graph.caught(risks[0], node.kind), risks[0])
        if isinstance(node, If):
            test, yes, no = risks
            either = graph.if_(self.value(node.args[0]), yes, no) if yes.fails or no.fails else graph.zero
            return self.in_order([test, self._hazard(either, yes, no)])
        if isinstance(node, Apply) and node.can_fail:
            args = [*map(self.value, node.args)]
            if node.operation.odds in _BY_LENGTH and args[0].dice:
                args[0] = self._as_long_as(args[0])
            elif lists := self._side_by_side(node, args):
                first, *others = map(self._as_long_as, lists)
                pairs = (
                    graph.apply(_EQUALITIES[0], first, each, span=node.span, lists=(True, True)) for each in others
                )
                risks += map(self._hazard, pairs)
                if not node.lists or node.operation.is_safe(*(arg.bounds.item for arg in args)):
                    return self.in_order(risks)
            risks.append(self._hazard(self._by_cases(node, args)))
        return self.in_order(risks)

    def _side_by_side(self, node: Apply, args: Sequence[Node]) -> Sequence[Node]:
        """The lists that must be equally long."""
        lists = args if node.operation.odds is OddsRule.FILTER else [*compress(args, node.lists)]
        return lists if lists[1:] else ()

    def _as_long_as(self, items: Node) -> Node:
        return self.graph.apply(TO, self.graph.constant(1), self.graph.apply(LENGTH, items))

    def _hazard(self, node: Node, *inside: Node) -> Node:
        """A risk that works out a node. It fails where the risks `inside` it do or, with none, in a way of its own."""
        if not node.fails:
            return self.graph.zero
        risk = self.graph.after_checking([node])
        self._hazards[risk] = frozenset().union(*map(self._hazards_of, inside)) if inside else frozenset([risk])
        return risk

    def _hazards_of(self, risk: Node) -> frozenset[Node]:
        return frozenset().union(*(self._hazards[each] for each in self.parts(risk)))

    def parts(self, risk: Node) -> Sequence[Node]:
        return [risk] if risk in self._hazards else risk.args[:-1]

    def distinct(self, risks: Iterable[Node], passed: set[Node]) -> list[Node]:
        """The parts of some risks, without those that could only fail where one that has `passed` would have."""
        kept = []
        for part in (part for risk in risks for part in self.parts(risk)):
            if part not in passed and not self._hazards[part] <= passed:
                kept.append(part)
                passed.add(part)
        return kept

    def in_order(self, risks: Iterable[Node]) -> Node:
        parts = self.distinct(risks, set())
        return parts[0] if len(parts) == 1 else self.graph.after_checking(parts)
