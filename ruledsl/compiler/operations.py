"""The Python for one operation or sum, given that of its arguments. The commonest are written in line."""

import ast
import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress, repeat

from ruledsl.compiler import python as py
from ruledsl.compiler.failures import RAISING
from ruledsl.compiler.graph import Graph, is_none, make_list
from ruledsl.compiler.nodes import Apply, Node, Sum, below
from ruledsl.compiler.python import Expression, Function, Module
from ruledsl.compiler.tables import cell_at
from ruledsl.functions.lists import LARGER, SMALLER, same_length
from ruledsl.functions.operators import AMONG, ROW_KEY, TO
from ruledsl.terms.operations import OddsRule
from ruledsl.values.numbers import bounded
from ruledsl.values.types import Value


def _comparison(kind: ast.cmpop) -> Callable[..., Expression]:
    return lambda a, b: py.compare(a, kind, b)


_IN_LINE: dict[Function, Callable[..., Expression]] = {
    operator.eq: _comparison(ast.Eq()),
    operator.ne: _comparison(ast.NotEq()),
    operator.lt: _comparison(ast.Lt()),
    operator.le: _comparison(ast.LtE()),
    operator.gt: _comparison(ast.Gt()),
    operator.ge: _comparison(ast.GtE()),
    AMONG.value: _comparison(ast.In()),
    operator.mul: lambda a, b: py.binary(a, ast.Mult(), b),
    operator.mod: lambda a, b: py.binary(a, ast.Mod(), b),
    operator.floordiv: lambda a, b: py.binary(a, ast.FloorDiv(), b),
    operator.not_: partial(py.unary, ast.Not()),
    operator.getitem: py.index,
    is_none: lambda value: py.compare(value, ast.Is(), py.NONE),
    make_list: py.together,
    cell_at: lambda row, position: py.index(py.attribute(row, "cells"), position),
    ROW_KEY.value: lambda row: py.attribute(row, "key"),
}
_RAISES = {operation.value: kind for kind, operation in RAISING.items()}
_PICKS: dict[Function, ast.cmpop] = {LARGER.value: ast.GtE(), SMALLER.value: ast.LtE()}
SHORT_LIST = 8
# The operations with any other rule go through the whole of a list, and pay for its length.
_QUICK = (OddsRule.PLAIN, OddsRule.ITEM, OddsRule.LENGTH)


def few_lists(root: Node) -> bool:
    """Whether so few lists are gone through outside any loop that it is not worth counting that work."""
    applied = (node for node in below([root]) if isinstance(node, Apply) and not node.loops)
    return sum(bool(node.lists) or node.operation is TO or node.operation.odds not in _QUICK for node in applied) < 32


class Operations:
    def __init__(self, graph: Graph, module: Module, source: Expression, lists_are_free: bool) -> None:
        self._graph = graph
        self._module = module
        self._charged = py.attribute(source, "charged")
        self.lists_are_free = lists_are_free
        self._too_big = 10**graph.limits.value_digits

    def apply(self, node: Apply, args: Sequence[Expression]) -> Expression:
        operation, function = node.operation, self._graph.function(node.operation)
        if operation.on_wholes and not node.can_fail and all(arg.bounds.whole for arg in node.args):
            function = operation.on_wholes
        if node.lists:
            return self._paid_for(node, self._on_each_item(node, function, args))
        if function in _IN_LINE:
            value = _IN_LINE[function](*args)
        elif kind := _RAISES.get(function):
            held, again = self.twice(args[0])
            is_error = py.compare(py.call(self._module.constant(type), held), ast.Is(), self._module.constant(kind))
            value = py.choose(is_error, py.call(py.attribute(again, "raise_again")), again)
        elif function in _PICKS:
            (a, again), (b, or_else) = map(self.twice, args)
            value = py.choose(py.compare(a, _PICKS[function], b), again, or_else)
        else:
            args = args if operation.odds in _QUICK else [self._paid_for(node, args[0]), *args[1:]]
            if isinstance(function, partial):  # Python calls its own functions more quickly.
                args, function = [*map(self._module.constant, function.args), *args], function.func
            value = self._call(node, function, *args)
        if operation is TO:
            return self._paid_for(node, value)
        return self._held(node, value) if operation.grows else value

    def _on_each_item(self, node: Apply, function: Function, args: Sequence[Expression]) -> Expression:
        """Each argument that is not a list goes with every item."""
        constant, limits = self._module.constant, self._graph.limits

        def held(*items: Value) -> Value:
            return bounded(limits, function(*items))

        def in_step(*values: Value) -> Value:
            first, *others = compress(values, node.lists)
            for other in others:
                same_length(first, other)
            return map(each, *values)

        each = held if node.operation.grows and not (node.bounds.whole and self._is_small(node)) else function
        lists = [x if is_list else py.call(constant(repeat), x) for x, is_list in zip(args, node.lists, strict=True)]
        is_one = sum(node.lists) == 1
        items = py.call(constant(map), constant(each), *lists) if is_one else self._call(node, in_step, *lists)
        return self._call(node, tuple, items)

    def _call(self, node: Node, function: Function, *args: Expression) -> Expression:
        return self._module.call_at(node.span, self._module.constant(function), *args)

    def sum(self, node: Sum, args: Sequence[Expression]) -> Expression:
        total = args[0] if node.signs[0] > 0 else py.unary(ast.USub(), args[0])
        for arg, sign in zip(args[1:], node.signs[1:], strict=True):
            total = py.binary(total, ast.Add() if sign > 0 else ast.Sub(), arg)
        return self._held(node, total)

    def _paid_for(self, node: Node, items: Expression) -> Expression:
        """Going through a long list counts as work."""
        if self.lists_are_free and not node.loops:
            return items
        (items, again), constant = self.twice(items), self._module.constant
        is_short = py.compare(py.call(constant(len), items), ast.LtE(), constant(SHORT_LIST))
        return py.choose(is_short, again, py.call(self._charged, again))

    def twice(self, value: Expression) -> tuple[Expression, Expression]:
        """A value to work out, and a way to read it again."""
        if isinstance(value, ast.Name):
            return value, value
        name = self._module.variable("t")
        return py.keep(name, value), py.load(name)

    def _is_small(self, node: Node) -> bool:
        return bool(-self._too_big < node.bounds.least and node.bounds.most < self._too_big)

    def _held(self, node: Node, value: Expression) -> Expression:
        """A number held to the limit on digits, as far as its bounds do not show that it keeps to it."""
        if self._is_small(node) and node.bounds.whole:
            return value
        constant = self._module.constant
        value, again = self.twice(value)
        fits = py.compare(py.call(constant(type), value), ast.Is(), constant(int))
        if not self._is_small(node):
            fits = py.logic(
                ast.And(), fits, py.compare(py.call(constant(abs), again), ast.Lt(), constant(self._too_big))
            )
        return py.choose(fits, again, self._call(node, bounded, constant(self._graph.limits), again))
