"""Works a graph's figures out for every request at once.

A figure's value is only right for the requests in which it does not fail, and failures.py says which those are. So
`if too_far then refuse "..." else gun.damage` has the small diagram of `gun.damage`, however big that of the test is.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import add, sub

from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.failures import Failed
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Caught, Column, Constant, If, Node, Run, Sum, Then, Throw, below
from ruledsl.diagnostics import LimitError
from ruledsl.engine.sources import DiceSource
from ruledsl.functions.operators import COMPARISONS
from ruledsl.odds.regrouping import Signed
from ruledsl.space.applying import Applied
from ruledsl.space.diagrams import Diagram, Diagrams
from ruledsl.space.failures import Failures, never_gives
from ruledsl.terms.bounds import ANY, Bounds, either, of_value, total
from ruledsl.values.types import Value


def summands(node: Node, sign: int) -> Iterator[Signed]:
    """The parts of a sum, and of the sums in it."""
    if isinstance(node, Sum):
        for arg, own in zip(node.args, node.signs, strict=True):
            yield from summands(arg, sign * own)
    else:
        yield node, sign


def _last_level(diagram: Diagram) -> int:
    return diagram.parts()[0][-1].level if diagram.branches else -1


class Figures:
    """`known` starts with a diagram for each slot."""

    def __init__(self, graph: Graph, diagrams: Diagrams, known: dict[Node, Diagram]) -> None:
        self.graph = graph
        self.diagrams = diagrams
        self.known = known
        self.failures = Failures(self)
        self._results: dict[Node, Diagram] = {}
        self._bounds: dict[Node, Bounds] = {}

    def value(self, figure: Node) -> Diagram:
        if figure not in self.known:
            self.known[figure] = self._value(figure)
        return self.known[figure]

    def outcome(self, figure: Node) -> Diagram:
        """Its value, or the error that it stops at."""
        return self.diagrams.unless_stopped(self.failures.of(figure), self.value(figure))

    def _value(self, node: Node) -> Diagram:
        diagrams, value = self.diagrams, self.value
        match node:
            case Constant():
                return diagrams.leaf(node.value)
            case If(args=(test, yes, no)):
                if never_gives(yes) or never_gives(no):
                    return self._given_when(test, False, no) if never_gives(yes) else self._given_when(test, True, yes)
                if (holds := value(test)).branches:
                    return diagrams.choose(holds, value(yes), value(no))
                return holds if holds.stops else value(yes if holds.value else no)
            case Then():
                return value(node.args[-1])
            case Caught():
                return diagrams.map(lambda leaf: self._held(leaf, node.kind), self.outcome(node.args[0]))
            case Sum():
                return self.total([*summands(node, 1)])
            case Apply() if never_gives(node):
                return diagrams.void
            case Apply(args=(a, b), lists=()) if Sum in (type(a), type(b)) and node.operation in COMPARISONS.values():
                return self._compared(node.operation.value, [*summands(a, 1), *summands(b, -1)])
        return diagrams.map(self._merged, self.result(node)) if node.fails else self.result(node)

    def _compared(self, holds: Callable[..., Value], terms: Sequence[Signed]) -> Diagram:
        """A total against zero. Its constants go to the other side, so that the cases of one total share it."""
        marks: dict[Node, int] = {x: x.value for x, _ in terms if isinstance(x, Constant) and type(x.value) is int}
        mark = -sum(sign * marks.get(node, 0) for node, sign in terms)
        diagrams, amounts = self.diagrams, self.total([term for term in terms if term[0] not in marks])
        return diagrams.map(lambda leaf: leaf if leaf.stops else diagrams.leaf(holds(leaf.value, mark)), amounts)

    def _given_when(self, test: Node, outcome: bool, figure: Node) -> Diagram:
        """It fails unless a test has one outcome. So of `shots` up to 50, only the few that some gun can fire count."""
        diagrams, values = self.diagrams, self.value(figure)
        passing = diagrams.region(lambda x: x is not diagrams.void if x.stops else x.value == outcome, self.value(test))
        met = diagrams.met(passing, values)
        return diagrams.map(lambda leaf: leaf if leaf.stops or leaf in met else diagrams.void, values)

    def _merged(self, leaf: Diagram) -> Diagram:
        """Only passing a limit stays apart, since no failure tells of that."""
        is_error = leaf.stops and isinstance(leaf.value, Failed) and not isinstance(leaf.value.error, LimitError)
        return self.diagrams.void if is_error else leaf

    def _held(self, leaf: Diagram, kind: type[Failed]) -> Diagram:
        is_caught = leaf.stops and isinstance(leaf.value, Failed) and isinstance(leaf.value.error, kind.catches)
        return self.diagrams.leaf(kind(leaf.value.error)) if is_caught else self._merged(leaf)

    def total(self, terms: Sequence[Signed]) -> Diagram:
        """Added from the top variable down, so that each part only meets the totals of those above it."""
        result = self.diagrams.leaf(0)
        for part, sign in sorted(((self.value(node), sign) for node, sign in terms), key=lambda x: _last_level(x[0])):
            function = add if sign > 0 else sub
            result = Applied(self.diagrams, function, limits=self.graph.limits).to([result, part], function)
        return result

    def result(self, node: Node) -> Diagram:
        """Of an operation or a loop. It stops at any error of its own."""
        if node not in self._results:
            if isinstance(node, Apply) and not node.lists:
                operation, limits = node.operation, self.graph.limits if node.operation.grows else None
                span, key = (node.span, None) if node.can_fail else (None, operation.value)
                applied = Applied(self.diagrams, self.graph.function(operation), span, limits)
                self._results[node] = applied.to([*map(self.value, node.args)], key)
            else:
                self._results[node] = self._through_list(node)
        return self._results[node]

    def _through_list(self, node: Node) -> Diagram:
        """It is compiled, as a function of the figures under it."""
        graph, diagrams = self.graph, self.diagrams
        under = below(node.args, lambda each: each.is_figure and type(each) is not Run)
        parts = [each for each in under if each.is_figure and not isinstance(each, Run | Constant)]
        slots = [graph.slot(each.bounds) for each in parts]
        stand_ins: dict[Node, Node] = {
            each: graph.raised(slot) if each.fails else slot for each, slot in zip(parts, slots, strict=True)
        }
        run = compiled(graph, graph.replaced([node], stand_ins)[0], slots)
        held = [self.value(graph.caught(each)) for each in parts] or [diagrams.none]

        def paid_for(*values: Value) -> Value:
            source = DiceSource(graph.limits)
            try:
                return run(source, *values[: len(slots)])
            finally:
                diagrams.spend(10 + (graph.limits.roll_steps - source.steps >> 1))

        return Applied(diagrams, paid_for, node.span).to(held)

    def bounds(self, node: Node) -> Bounds:
        """Of any node, over the candidates. Arithmetic goes by the bounds of its parts, which spares working it out."""
        if node not in self._bounds:
            found = self._bounds_of(node)
            self._bounds[node] = found if found.least <= found.most else Bounds(0, 0, True)
        return self._bounds[node]

    def _bounds_of(self, node: Node) -> Bounds:
        match node:
            case If() | Then():
                options = node.args[1:] if isinstance(node, If) else node.args[-1:]
                return either(self.bounds(each) for each in options if not never_gives(each))
            case Sum():
                return total(map(self.bounds, node.args), node.signs)
            case Throw(args=(dice,)):
                return self.bounds(dice)
            case Column(args=(Run() as run,)) if not node.is_figure:
                return self.bounds(run.columns[node.position]).listed(node.bounds.shortest)
            case Apply(lists=()) if node.bounds != ANY and ANY not in (parts := [*map(self.bounds, node.args)]):
                return node.operation.bounds(*parts)
        if not node.is_figure:
            return node.bounds
        return either(of_value(leaf.value) for leaf in self.value(node).leaves() if not leaf.stops)
