"""Writes a `Tally`: a loop over the faces of one distribution, or two, that adds up the weights of each outcome."""

import ast
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ruledsl.compiler import python as py
from ruledsl.compiler.nodes import Apply, Constant, If, Node, Tally, below
from ruledsl.compiler.python import Block, Expression
from ruledsl.functions.operators import COMPARISONS, NOT
from ruledsl.terms.operations import Operation, always

if TYPE_CHECKING:
    from ruledsl.compiler.emitter import Emitter

_MOST_CASES = 5  # In depth.
_MIXING_SIZE = 24  # Finding a distribution, and mixing it in, is as much work as so many nodes.

CERTAIN = Operation("certain", lambda value: {value: 1}, is_safe=always)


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
        self._mixed = [variable("t"), variable("t")] if node.mix else []  # The distributions, and their shares.
        self._constants: dict[Constant, str] = {}  # Such outcomes are quicker to count in variables.

    def write(self, block: Block) -> Expression:
        emitter, (value, *distributions) = self._emitter, self._node.args
        for name, distribution in zip(self._parts, distributions, strict=True):
            block.append(py.assign([name], emitter.read(distribution, block)))
        nodes = sum(1 for each in below([value], lambda each: not each.loops) if each.args)
        size = emitter.module.constant(nodes + _MIXING_SIZE if self._mixed else nodes)
        loop = self._loop(0)
        block += [
            py.do(py.call(py.attribute(emitter.source, "visit"), size, *map(py.load, self._parts))),
            py.assign([self._tally], py.empty_dict()),
            *(py.assign([name], py.listed()) for name in self._mixed),
            *(py.assign([name], emitter.module.constant(0)) for name in self._constants.values()),
            loop,
        ]
        for outcome, name in self._constants.items():
            block.append(py.when(py.load(name), [self._added(emitter.read(outcome), py.load(name))]))
        tally = py.load(self._tally)
        if self._node.mix:
            return py.call(emitter.module.constant(self._node.mix), emitter.source, *map(py.load, self._mixed), tally)
        return tally

    def _loop(self, level: int) -> ast.stmt:
        emitter, slot = self._emitter, self._node.slots[level]
        with emitter.each_pass(slot.home) as body:
            if level + 1 < len(self._parts):
                body += [
                    self._loop(level + 1),
                    py.do(py.call(py.attribute(emitter.source, "hold"), py.load(self._tally))),
                ]
            else:
                self._count(self._node.args[0], body, _MOST_CASES, bool(self._mixed))
        faces = py.call(py.attribute(py.load(self._parts[level]), "items"))
        return py.for_each([emitter.filled(slot), self._weights[level]], faces, body)

    def _count(self, node: Node, block: Block, depth: int, is_distribution: bool) -> None:
        emitter, (weight, *other) = self._emitter, map(py.load, self._weights)
        weight = py.binary(weight, ast.Mult(), other[0]) if other else weight
        if is_distribution and (certain := self._certain(node)):
            node, is_distribution = certain, False
        if isinstance(node, Constant) and not is_distribution:
            name = self._constants.setdefault(node, self._variable("t"))
            block.append(py.assign([name], py.binary(py.load(name), ast.Add(), weight)))
        elif depth and (cases := self._cases(node, is_distribution)):
            test, *results = cases
            condition, sides = emitter.read(test), [Block(), Block()]
            for outcome, result, side in zip((True, False), results, sides, strict=True):
                known = emitter.assume(test, outcome)
                self._count(result, side, depth - 1, is_distribution)
                emitter.forget(known)
            block.append(py.when(condition, *sides))
        elif is_distribution:
            for name, value in zip(self._mixed, (emitter.read(node, block), weight), strict=True):
                block.append(py.do(py.call(py.attribute(py.load(name), "append"), value)))
        else:
            block.append(py.assign([name := self._variable("t")], emitter.read(node, block)))
            block.append(self._added(py.load(name), weight))

    def _certain(self, distribution: Node) -> Node | None:
        """Its one outcome, if it is sure to have no other."""
        if isinstance(distribution, Constant) and len(distribution.value) == 1:
            return self._emitter.graph.constant(*distribution.value)
        return distribution.args[0] if isinstance(distribution, Apply) and distribution.operation is CERTAIN else None

    def _cases(self, node: Node, is_distribution: bool) -> Sequence[Node]:
        """The test and the two results of a choice that is read nowhere else, and may lead to a quicker case."""
        if not (isinstance(node, If) if is_distribution else is_choice(node)):
            return ()
        if isinstance(node, If):
            return node.args if self._emitter.readers[node] == 1 else ()
        return node, self._emitter.graph.yes, self._emitter.graph.no

    def _added(self, outcome: Expression, weight: Expression) -> ast.stmt:
        tally = py.load(self._tally)
        more = py.binary(py.index(tally, outcome), ast.Add(), weight)
        return py.assign_item(tally, outcome, py.choose(py.compare(outcome, ast.In(), tally), more, weight))
