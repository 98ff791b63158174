"""Works a graph's figures out for every request at once."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import add, sub

from ruledsl.compiler.emitter import compiled
from ruledsl.compiler.failures import Failed
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Caught, Constant, If, Node, Run, Sum, Then, below
from ruledsl.compiler.words import REFUSE
from ruledsl.diagnostics import Refused, RuleError, Span
from ruledsl.engine.sources import DiceSource
from ruledsl.functions.operators import divides_safely
from ruledsl.space.diagrams import Diagram, Diagrams
from ruledsl.values.numbers import bounded
from ruledsl.values.types import Value

# Reasons to stop, besides a `Failed`.
UNSURE = "a figure fails, but the dice may not come to it"
_UNREACHED = "no roll works this out with these values"
# A figure is worked out even for the requests whose tests keep them away from it, where it may meet None.
OUT_OF_PLACE = (TypeError, AttributeError, LookupError)


def _is_quotient(node: Node) -> bool:
    """Whether it fails depends only on what it divides by."""
    return isinstance(node, Apply) and node.operation.is_safe is divides_safely and not node.lists


class Figures:
    """`known` starts with a diagram for each slot."""

    def __init__(self, graph: Graph, diagrams: Diagrams, known: dict[Node, Diagram]) -> None:
        self.graph = graph
        self.diagrams = diagrams
        self.known = known
        self._failures: dict[Node, Diagram] = {}

    def value(self, figure: Node) -> Diagram:
        if figure not in self.known:
            self.known[figure] = self._value(figure)
        return self.known[figure]

    def _value(self, node: Node) -> Diagram:
        diagrams, value, limits = self.diagrams, self.value, self.graph.limits
        match node:
            case Constant():
                return diagrams.leaf(node.value)
            case If():
                test = value(node.args[0])
                if not test.branches:
                    return test if test.stops else value(node.args[1 if test.value else 2])
                return diagrams.choose(test, *map(value, node.args[1:]))
            case Then():
                return diagrams.unless_stopped(self.first_failure(node.args[:-1]), value(node.args[-1]))
            case Caught():
                return diagrams.map(lambda leaf: self._held(leaf, node.kind), value(node.args[0]))
            case Sum():
                total = diagrams.leaf(0)
                for arg, sign in zip(node.args, node.signs, strict=True):
                    total = self._applied(add if sign > 0 else sub, [total, value(arg)], node.span, grows=True)
                return total
            case Apply() if node.operation is REFUSE:  # Refusals that differ only in their words are merged.
                refusal = diagrams.stop(Failed(Refused("refused", "the rules refuse it")))
                return diagrams.unless_stopped(self.failure(node.args[0]), refusal)
            case Apply() if not node.lists:
                function, grows = self.graph.function(node.operation), node.operation.grows
                return self._applied(function, [*map(value, node.args)], node.span, grows)
        # Anything that goes through a list is compiled, as a function of the figures under it.
        graph = self.graph
        under = below(node.args, lambda each: each.is_figure and type(each) is not Run)
        parts = [each for each in under if each.is_figure and not isinstance(each, Run | Constant)]
        slots = [graph.slot(each.bounds) for each in parts]
        stand_ins: dict[Node, Node] = {
            each: graph.raised(slot) if each.fails else slot for each, slot in zip(parts, slots, strict=True)
        }
        run = compiled(graph, graph.replaced([node], stand_ins)[0], slots)
        held = [value(graph.caught(each)) for each in parts] or [diagrams.none]

        def paid_for(*values: Value) -> Value:
            source = DiceSource(limits)
            try:
                return run(source, *values[: len(slots)])
            finally:
                diagrams.steps -= 10 + (limits.roll_steps - source.steps >> 1)

        return self._applied(paid_for, held, node.span)

    def _held(self, leaf: Diagram, kind: type[Failed]) -> Diagram:
        is_caught = leaf.stops and isinstance(leaf.value, Failed) and isinstance(leaf.value.error, kind.catches)
        return self.diagrams.leaf(kind(leaf.value.error)) if is_caught else leaf

    def _applied(
        self, function: Callable[..., Value], args: list[Diagram], span: Span | None, grows: bool = False
    ) -> Diagram:
        diagrams, limits = self.diagrams, self.graph.limits

        def apply(*leaves: Diagram) -> Diagram:
            for leaf in leaves:
                if leaf.stops:
                    return leaf
            try:
                result = function(*[leaf.value for leaf in leaves])
                return diagrams.leaf(bounded(limits, result) if grows else result)
            except RuleError as error:
                return diagrams.stop(Failed(error.at(span)))
            except OUT_OF_PLACE:
                return diagrams.stop(_UNREACHED)

        return diagrams.combine(apply, args, lambda first, *_: first if first.stops else None)

    # ---- Failures, which need far fewer of the values ----

    def first_failure(self, nodes: Iterable[Node]) -> Diagram:
        failures = [each for each in dict.fromkeys(map(self.failure, nodes)) if each is not self.diagrams.none]
        unless = self.diagrams.unless_stopped
        return reduce(lambda later, first: unless(first, later), reversed(failures), self.diagrams.none)

    def failure(self, node: Node) -> Diagram:
        """Stops where a figure under any node fails, with `UNSURE` if the dice decide whether that is met."""
        if node.is_figure and not node.fails:  # What is caught among the dice still has to be solved carefully.
            return self.diagrams.none
        if node not in self._failures:
            self._failures[node] = self._failure(node)
        return self._failures[node]

    def _failure(self, node: Node) -> Diagram:
        diagrams = self.diagrams
        if isinstance(node, If) and node.args[0].is_figure:
            test, yes, no = node.args
            ends = self.failure(yes), self.failure(no)
            if ends == (diagrams.none, diagrams.none):
                return self.failure(test)
            return diagrams.choose(self.value(test), *ends)
        fails_itself = isinstance(node, Apply) and node.can_fail
        if fails_itself and node.is_figure and _is_quotient(node) and node.args[0] is not self.graph.zero:
            top, bottom = node.args
            return self.first_failure([top, self.graph.rebuilt(node, [self.graph.zero, bottom])])
        if node.is_figure and (fails_itself or not isinstance(node, Apply | Sum | Then)):
            return diagrams.map(lambda leaf: leaf if leaf.stops else diagrams.none, self.value(node))
        sure = 0 if isinstance(node, Caught) else 1 if isinstance(node, If | Run) else len(node.args)
        later = diagrams.map(self._unsure, self.first_failure(node.args[sure:]))
        return diagrams.unless_stopped(self.first_failure(node.args[:sure]), later)

    def _unsure(self, leaf: Diagram) -> Diagram:
        return self.diagrams.stop(UNSURE) if leaf.stops else leaf
