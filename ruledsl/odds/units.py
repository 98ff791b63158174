"""Finds sums whose passes only decide how often one and the same roll is added, like the damage of so many hits."""

from typing import NamedTuple

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Fold, If, Node, below
from ruledsl.functions.lists import LENGTH
from ruledsl.odds.folds import opened
from ruledsl.terms.bounds import LENGTHS, product

_MOST_LEAVES = 12


class Counted(NamedTuple):
    """A sum of so many independent throws of a `unit`."""

    times: Node
    unit: Node


def _of_alike(graph: Graph, fold: Fold) -> Counted | None:
    """For a sum over passes that are all alike, and share no dice."""
    passes, parts = opened(fold)
    if not passes.is_plain_sum or parts.stop is not graph.no or parts.values[0].dice & fold.dice:
        return None
    return None if passes.item in below(parts.values) else Counted(graph.apply(LENGTH, parts.items), parts.values[0])


def counted(graph: Graph, fold: Fold) -> Counted | None:
    """For a fold that gathers one sum, and reads no dice from outside it."""
    passes, parts = opened(fold)
    units: list[Node] = []
    dice = 0  # Those of the units, which nothing else may read.

    def times(node: Node) -> Node:
        nonlocal dice
        if node is graph.zero or len(units) > _MOST_LEAVES:
            return node
        if isinstance(node, If):
            return graph.if_(node.args[0], *map(times, node.args[1:]))
        if isinstance(node, Fold) and (inner := _of_alike(graph, node)):
            units.append(inner.unit)
            dice |= node.bit
            return inner.times
        units.append(node)
        dice |= node.dice
        return graph.constant(1)

    each = times(parts.values[0])
    if len({*units}) != 1 or len(units) > _MOST_LEAVES:
        return None
    unit, others = units[0], parts._replace(values=[each]).args
    varies = not {passes.item, *passes.carried}.isdisjoint(below([unit]))
    if not unit.dice or unit.fails or varies or any(dice & node.dice for node in others):
        return None
    bounds = product(LENGTHS, each.bounds)
    return Counted(graph.fold(others, bounds, fold.span, fold.own_loops, passes, fold.bit), unit)
