"""Whether an amount keeps to a trend as one input rises, with all else equal.

A direction is 1 for what never falls, -1 for what never rises, 0 for what does neither, and None if it is not known.
"""

from collections.abc import Iterable, Sequence

from ruledsl.compiler.failures import ABSENT
from ruledsl.compiler.nodes import Apply, Column, If, Node, Run, Sum, Then, below
from ruledsl.functions.numbers import ROUNDED_QUOTIENTS
from ruledsl.functions.operators import DIVIDE, TIMES
from ruledsl.odds.regrouping import Signed
from ruledsl.space.candidates import readable, written_default
from ruledsl.space.diagrams import Diagram, Path
from ruledsl.space.figures import summands
from ruledsl.space.views import View
from ruledsl.terms.operations import OddsRule
from ruledsl.terms.scopes import Binding
from ruledsl.values.numbers import Number

Direction = int | None


def _together(directions: Iterable[Direction]) -> Direction:
    found = set(directions) - {0}
    return None if len(found) > 1 else next(iter(found), 0)


def _times(direction: Direction, sign: int) -> Direction:
    return direction and direction * sign


class Trend:
    """Goes `along` one input, which is a variable of the view's space."""

    def __init__(self, view: View, along: Binding) -> None:
        self._view = view
        self._level = view.space.levels[along.name]
        texts, limits = view.space.inputs[along.name].texts, view.lowered.limits
        given = [written_default(along) if text is None else readable(along, text, limits) for text in texts]
        self._order = sorted((place for place, value in enumerate(given) if value is not None), key=given.__getitem__)
        self._readers: set[Node] = {view.lowered.slots[along]}
        for node in below(view.lowered.roots):
            if not self._readers.isdisjoint(node.args):
                self._readers.add(node)
        self._directions: dict[Node, Direction] = {}

    # ---- By comparing requests ----

    def against(self, direction: int, amounts: Diagram, slack: Number = 0) -> tuple[Path, Path] | None:
        """The simplest two requests, the lower first, whose amounts go the other way by more than the `slack`."""
        diagrams, level, order = self._view.diagrams, self._level, self._order
        # Ranks are quicker to compare than fractions. A trend is broken where a rank is above the lowest before it.
        leaves = [leaf for leaf in amounts.leaves() if not leaf.stops and leaf.value not in (None, ABSENT)]
        ranks: dict[Diagram, int] = {}
        rank, last = 0, None
        for leaf in sorted(leaves, key=lambda leaf: -direction * leaf.value):
            rank += last is None or abs(leaf.value - last) > slack
            ranks[leaf], last = rank, leaf.value

        def lower(least: Diagram, leaf: Diagram) -> Diagram:
            return leaf if leaf in ranks and (least not in ranks or ranks[leaf] < ranks[least]) else least

        def goes_up(least: Diagram, leaf: Diagram) -> Diagram:
            return diagrams.yes if leaf in ranks and least in ranks and ranks[leaf] > ranks[least] else diagrams.no

        def wrong_steps(branches: Sequence[Diagram]) -> Diagram:
            wrong, least = [diagrams.no] * len(branches), diagrams.none
            for number in order:
                wrong[number] = diagrams.combine(goes_up, [least, branches[number]], key=goes_up)
                least = diagrams.combine(lower, [least, branches[number]], key=lower)
            return diagrams.fork(level, tuple(wrong))

        late = self._view.space.simplest(diagrams.along(level, wrong_steps, amounts)).get(diagrams.yes)
        if late is None:
            return None
        before = [(*late[:level], number, *late[level + 1 :]) for number in order[: order.index(late[level])]]
        return next(path for path in reversed(before) if goes_up(amounts.at(path), amounts.at(late)).value), late

    # ---- By the form of the rules, with no odds solved ----

    def direction(self, node: Node) -> Direction:
        """One that holds for each throw of the dice, and so for the mean."""
        if node not in self._directions:
            self._directions[node] = self._direction(node)
        return self._directions[node]

    def _direction(self, node: Node) -> Direction:
        if node not in self._readers:
            return 0
        if node.is_figure:
            return self._of_sum([*summands(node, 1)])
        match node:
            case Sum():
                return self._of_sum([*summands(node, 1)])
            case Then():
                return self.direction(node.args[-1])
            case If(args=(test, yes, no)):
                gain = 1 if yes.bounds.least >= no.bounds.most else -1 if yes.bounds.most <= no.bounds.least else 0
                by_test = self.direction(test) and (_times(self.direction(test), gain) if gain else None)
                return _together([by_test, self.direction(yes), self.direction(no)])
            case Apply(args=(a, b), lists=()) if node.operation.trend in ((1, -1), (-1, 1)):
                return _times(self._of_sum([*summands(a, 1), *summands(b, -1)]), node.operation.trend[0])
            case Apply():
                return self._of_operation(node)
        return None

    def _of_operation(self, node: Apply) -> Direction:
        trend = node.operation.trend or self._scaling(node)
        lists = node.lists or [node.operation.odds is not OddsRule.PLAIN] * len(trend)
        parts = (
            self._of_items(x) if is_list else self.direction(x) for x, is_list in zip(node.args, lists, strict=True)
        )
        return _together(map(_times, parts, trend)) if trend else None

    def _scaling(self, node: Apply) -> tuple[int, ...]:
        """The trend of a product or a quotient, if its steady argument keeps to one side of zero."""
        is_product = node.operation is TIMES
        if is_product or node.operation in (DIVIDE, *ROUNDED_QUOTIENTS.values()):
            for factor in node.args[not is_product :]:
                if factor not in self._readers:
                    least, most, *_ = self._view.figures.bounds(factor)
                    return (1, 1) if least >= 0 else (-1, -1) if most <= 0 else ()
        return ()

    def _of_items(self, items: Node) -> Direction:
        """One that holds for every item of a list, whose length is steady."""
        match items:
            case _ if items not in self._readers:
                return 0
            case Column(args=(Run() as run,)) if self._readers.isdisjoint([run.items, run.stop, *run.next_values]):
                return self.direction(run.columns[items.position])
            case Apply() if items.lists:
                return self._of_operation(items)
        return None

    def _of_sum(self, parts: Sequence[Signed]) -> Direction:
        """The figures are taken together, since a bonus that grows with range may be outweighed by a penalty."""
        view, figures = self._view, [part for part in parts if part[0].is_figure and part[0] in self._readers]
        others = [_times(self.direction(node), sign) for node, sign in parts if not node.is_figure]
        if not figures or None in others:
            return _together(others)
        amounts = view.diagrams.unless_stopped(view.legal, view.figures.total(figures))
        kept = [direction for direction in (-1, 1) if not self.against(direction, amounts)]
        return _together([*others, sum(kept) if kept else None])
