"""Writes a `Tally`: a loop over the faces of one distribution, or two, that adds up the weights of each outcome."""

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ruledsl.compiler import python as py
from ruledsl.compiler.nodes import Apply, Constant, If, Node, Tally, below
from ruledsl.compiler.python import Block, Expression
from ruledsl.functions.operators import COMPARISONS, NOT

if TYPE_CHECKING:
    from ruledsl.compiler.emitter import Emitter

_MOST_CASES = 5  # In depth.


def is_choice(node: Node) -> bool:
    """Whether a node is a test, or an `if` that may lead to a constant."""
    if isinstance(node, Apply):
        return not node.lists and (node.operation is NOT or COMPARISONS.get(node.operation.name) is node.operation)
    return isinstance(node, If) and any(isinstance(side, Constant | If) or is_choice(side) for side in node.args[1:])


class TallyWriter:
    def __init__(self, emitter: "Emitter", node: Tally) -> None:
        self._emitter = emitter
        self._node = node
        self._variable = variable = emitter.module.variable
        self._tally = variable("t")
        self._parts, self._weights = ([variable("t") for _ in node.slots] for _ in range(2))
        self._constants: dict[Constant, str] = {}  # Such outcomes are quicker to count in variables.

    def write(self, block: Block) -> Expression:
        emitter, (value, *distributions) = self._emitter, self._node.args
        for name, distribution in zip(self._parts, distributions, strict=True):
            block.append(py.assign([name], emitter.read(distribution, block)))
        size = emitter.module.constant(sum(1 for each in below([value], lambda each: not each.loops) if each.args))
        loop = self._loop(0)
        block += [
            py.do(py.call(py.attribute(emitter.source, "visit"), size, *map(py.load, self._parts))),
            py.assign([self._tally], py.empty_dict()),
            *(py.assign([name], emitter.module.constant(0)) for name in self._constants.values()),
            loop,
        ]
        for outcome, name in self._constants.items():
            block.append(py.when(py.load(name), [self._added(emitter.read(outcome), py.load(name))]))
        return py.load(self._tally)

    def _loop(self, level: int) -> ast.stmt:
        emitter, slot = self._emitter, self._node.slots[level]
        with emitter.each_pass(slot.home) as body:
            if level + 1 < len(self._parts):
                body += [
                    self._loop(level + 1),
                    py.do(py.call(py.attribute(emitter.source, "hold"), py.load(self._tally))),
                ]
            else:
                self._count(self._node.args[0], body, _MOST_CASES)
        faces = py.call(py.attribute(py.load(self._parts[level]), "items"))
        return py.for_each([emitter.filled(slot), self._weights[level]], faces, body)

    def _count(self, node: Node, block: Block, depth: int) -> None:
        emitter, (weight, *other) = self._emitter, map(py.load, self._weights)
        weight = py.binary(weight, ast.Mult(), other[0]) if other else weight
        if isinstance(node, Constant):
            name = self._constants.setdefault(node, self._variable("t"))
            block.append(py.assign([name], py.binary(py.load(name), ast.Add(), weight)))
        elif depth and (cases := self._cases(node)):
            test, *results = cases
            condition, sides = emitter.read(test), [Block(), Block()]
            for outcome, result, side in zip((True, False), results, sides, strict=True):
                known = emitter.assume(test, outcome)
                self._count(result, side, depth - 1)
                emitter.forget(known)
            block.append(py.when(condition, *sides))
        else:
            block.append(py.assign([name := self._variable("t")], emitter.read(node, block)))
            block.append(self._added(py.load(name), weight))

    def _cases(self, node: Node) -> Sequence[Node]:
        """The test and the two results of a choice that may lead to a constant, and is read nowhere else."""
        if not is_choice(node):
            return ()
        if isinstance(node, If):
            return node.args if self._emitter.readers[node] == 1 else ()
        return node, self._emitter.graph.yes, self._emitter.graph.no

    def _added(self, outcome: Expression, weight: Expression) -> ast.stmt:
        tally = py.load(self._tally)
        more = py.binary(py.index(tally, outcome), ast.Add(), weight)
        return py.assign_item(tally, outcome, py.choose(py.compare(outcome, ast.In(), tally), more, weight))
