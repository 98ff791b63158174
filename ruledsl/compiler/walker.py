"""Works a graph out node by node, for what runs too seldom to repay compiling it.

It visits only the nodes that one run needs, and takes none of the emitter's short cuts.
"""

from collections.abc import Mapping
from typing import assert_never

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Apply, Caught, Column, Constant, Fold, If, Node, Run, Slot, Sum, Tally, Then, Throw
from ruledsl.compiler.operations import QUICK, as_function
from ruledsl.diagnostics import RuleError
from ruledsl.functions.operators import TO
from ruledsl.values.numbers import bounded
from ruledsl.values.types import Value


class Walker:
    """One run. `given` has the value of each slot outside the loops."""

    def __init__(self, graph: Graph, source: Value, given: Mapping[Node, Value]) -> None:
        self.graph = graph
        self.source = source
        self._known = {0: dict(given)}  # By home, what has been worked out in this pass.

    def value(self, node: Node) -> Value:
        if type(node) is Constant:
            return node.value
        known = self._known[node.loops and node.home]
        if node not in known:
            known[node] = self.work_out(node)
        return known[node]

    def work_out(self, node: Node) -> Value:
        value, args = self.value, node.args
        match node:
            case Apply():
                return self._apply(node, [*map(value, args)])
            case If():
                while isinstance(node, If):  # So a long chain of cases is no deeper than one.
                    node = node.args[1 if value(node.args[0]) else 2]
                return value(node)
            case Then():
                return [*map(value, args)][-1]
            case Sum():
                return self._sum(node, [*map(value, args)])
            case Throw():
                return (self.source.pool if args[1:] else self.source.roll)(*map(value, args), node.span)
            case Caught():
                try:
                    return value(args[0])
                except node.kind.catches as error:
                    return node.kind(error)
            case Run():
                return self._run(node)
            case Column():
                return value(args[0])[node.position]
            case Constant() | Slot() | Tally() | Fold():
                raise AssertionError("its value is given, or only exact odds have it")
            case _:
                assert_never(node)

    def _apply(self, node: Apply, args: list[Value]) -> Value:
        operation = node.operation
        if not (node.lists or operation.odds in QUICK):
            self.source.charged(args[0])
        result = as_function(node, self.graph.function(operation), self.graph.limits, operation.grows)(*args)
        return self.source.charged(result) if node.lists or operation is TO else result

    def _sum(self, node: Sum, args: list[Value]) -> Value:
        try:
            return bounded(self.graph.limits, sum(arg * sign for arg, sign in zip(args, node.signs, strict=True)))
        except RuleError as error:
            raise error.at(node.span) from None

    def _run(self, node: Run) -> Value:
        columns: list[list[Value]] = [[] for _ in node.columns]
        carried: dict[Node, Value] = dict.fromkeys(node.carried)
        for item in self.value(node.items):
            self.source.begin_pass(node.size)
            self._known[node.loop.bit] = {node.item: item, **carried}
            self.value(node.body)
            for column, each in zip(columns, node.columns, strict=True):
                column.append(self.value(each))
            if self.value(node.stop):
                break
            carried = dict(zip(node.carried, map(self.value, node.next_values), strict=True))
        return tuple(map(tuple, columns))
