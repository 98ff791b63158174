"""Lowers a roll whose dice are read one by one, with `faces`, or thrown again, with `reroll`."""

from collections.abc import Sequence
from typing import NamedTuple

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.nodes import Constant, Loop, Node
from ruledsl.diagnostics import RuleError, Span
from ruledsl.functions.lists import JOIN, SUM
from ruledsl.functions.operators import AMONG, TIMES
from ruledsl.terms.bounds import VAST, Bounds
from ruledsl.terms.operations import Operation, always
from ruledsl.values.dice import Dice, Group

_MOST_KINDS = 3  # Of dice that a request or a table decides. A graph has one shape for all requests.
_STEPS_IN_A_REROLL = 4


def _kind(dice: Dice, place: int) -> Group:
    return (*dice.kinds()[place:], Group(0, 1))[0]


def _few_kinds(dice: Dice) -> Dice:
    if len(dice.kinds()) > _MOST_KINDS:
        message = f"{dice} has more than {_MOST_KINDS} kinds of dice, so it cannot be taken apart"
        raise RuleError("bad-dice", message, hint="roll some of them under a name of their own")
    return dice


def _whole(least: int) -> Bounds:
    return Bounds(least, VAST, True)


_FEW_KINDS = Operation("few kinds", _few_kinds, bounds=lambda dice: dice)
_NUMBER = Operation("number", lambda *kind: _kind(*kind).number, bounds=lambda *_: _whole(0), is_safe=always)
_SIGN = Operation("sign", lambda *kind: _kind(*kind).sign, bounds=lambda *_: _whole(-VAST), is_safe=always)
_DIE = _SIGN._replace(name="die", value=lambda *kind: Dice((_kind(*kind)._replace(number=1, sign=1),)))
_BONUS = Operation("bonus", lambda dice: dice.bonus, bounds=lambda x: Bounds(-VAST, VAST, x.whole), is_safe=always)


class Handful(NamedTuple):
    """The `faces` of some throws of one `die`, and the `sign` that each is multiplied by in a total."""

    faces: Node
    die: Node
    sign: Node

    def rerolled(self, graph: Graph, unwanted: Node, outer: Loop | None, span: Span) -> "Handful":
        loop = graph.loop(outer)
        face = graph.slot(self.faces.bounds.item, loop)
        again = graph.throw([self.die], self.die.bounds, loop, span)
        kept = graph.if_(graph.apply(AMONG, face, unwanted), again, face)
        run = graph.run(loop, face, (), _STEPS_IN_A_REROLL, [self.faces, graph.no, graph.no, kept])
        return self._replace(faces=graph.column(run, 0))


class Thrown(NamedTuple):
    """The dice of a roll as they lie on the table. With no `bonus` it is a list, and has no total."""

    handfuls: Sequence[Handful]
    bonus: Node | None = None

    def faces(self, graph: Graph) -> Node:
        lists = [each.faces for each in self.handfuls]
        return lists[0] if len(lists) == 1 else graph.apply(JOIN, *lists)

    def value(self, graph: Graph) -> Node:
        if self.bonus is None:
            return self.faces(graph)
        parts = [graph.apply(TIMES, graph.apply(SUM, each.faces), each.sign) for each in self.handfuls]
        return graph.sum([*parts, self.bonus], [1] * (len(parts) + 1))


def thrown_apart(graph: Graph, dice: Node, loop: Loop | None, span: Span) -> Thrown:
    """One roll, as a pool for each kind of die in it."""
    if isinstance(dice, Constant):
        kinds = max(1, len(dice.value.kinds()))
    else:
        kinds, dice = _MOST_KINDS, graph.apply(_FEW_KINDS, dice, span=span)
    handfuls = []
    for place in range(kinds):
        number, die, sign = (graph.apply(part, dice, graph.constant(place)) for part in (_NUMBER, _DIE, _SIGN))
        handfuls.append(Handful(graph.throw([number, die], die.bounds.listed(), loop, span), die, sign))
    return Thrown(handfuls, graph.apply(_BONUS, dice))
