"""Whether an amount keeps to a trend as one input rises, with all else equal.

A direction is 1 for what never falls, and -1 for what never rises. What stays the same keeps to both.
"""

from collections.abc import Sequence

from ruledsl.compiler.failures import ABSENT
from ruledsl.compiler.nodes import Apply, Column, If, Node, Run, Sum, Then, below
from ruledsl.functions.numbers import ROUNDED_QUOTIENTS
from ruledsl.functions.operators import DIVIDE, TIMES
from ruledsl.odds.regrouping import Signed
from ruledsl.space.candidates import value_of
from ruledsl.space.diagrams import Diagram, Path
from ruledsl.space.figures import summands
from ruledsl.space.views import View
from ruledsl.terms.operations import OddsRule
from ruledsl.terms.scopes import Binding
from ruledsl.values.numbers import Number


class Trend:
    """Goes `along` one input, which is a variable of the view's space."""

    def __init__(self, view: View, along: Binding) -> None:
        self._view = view
        self._level = view.space.levels[along.name]
        given = [value_of(view.lowered, along, text) for text in view.space.inputs[along.name].texts]
        self._order = sorted((place for place, value in enumerate(given) if value is not None), key=given.__getitem__)
        self._readers: set[Node] = {view.lowered.slots[along]}
        for node in below(view.lowered.roots):
            if not self._readers.isdisjoint(node.args):
                self._readers.add(node)
        self._kept: dict[tuple[Node, int], bool] = {}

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

    def keeps(self, direction: int, node: Node) -> bool:
        """Whether it is seen to hold for each throw of the dice, and so for the mean."""
        if (node, direction) not in self._kept:
            self._kept[node, direction] = node not in self._readers or self._keeps(direction, node)
        return self._kept[node, direction]

    def _keeps(self, direction: int, node: Node) -> bool:
        if node.is_figure or isinstance(node, Sum):
            return self._sum_keeps(direction, [*summands(node, 1)])
        match node:
            case Then():
                return self.keeps(direction, node.args[-1])
            case If(args=(test, yes, no)):
                gains = (
                    [1] if yes.bounds.least >= no.bounds.most else [-1] if yes.bounds.most <= no.bounds.least else []
                )
                needs = [(direction, yes), (direction, no), *((direction * gain, test) for gain in gains or (1, -1))]
                return all(self.keeps(*each) for each in needs)
            case Apply(args=(a, b), lists=()) if node.operation.trend in ((1, -1), (-1, 1)):
                return self._sum_keeps(direction * node.operation.trend[0], [*summands(a, 1), *summands(b, -1)])
            case Apply():
                return self._operation_keeps(direction, node)
        return False

    def _operation_keeps(self, direction: int, node: Apply) -> bool:
        trend = node.operation.trend or self._scaling(node)
        lists = node.lists or [node.operation.odds is not OddsRule.PLAIN] * len(trend)
        return bool(trend) and all(
            (self._items_keep if is_list else self.keeps)(direction * sign, arg)
            for arg, is_list, sign in zip(node.args, lists, trend, strict=True)
        )

    def _scaling(self, node: Apply) -> tuple[int, ...]:
        """The trend of a product or a quotient, if its steady argument keeps to one side of zero."""
        is_product = node.operation is TIMES
        if is_product or node.operation in (DIVIDE, *ROUNDED_QUOTIENTS.values()):
            for factor in node.args[not is_product :]:
                if factor not in self._readers:
                    least, most, *_ = self._view.figures.bounds(factor)
                    return (1, 1) if least >= 0 else (-1, -1) if most <= 0 else ()
        return ()

    def _items_keep(self, direction: int, items: Node) -> bool:
        """Every item of a list must, and its length must be steady."""
        match items:
            case _ if items not in self._readers:
                return True
            case Column(args=(Run() as run,)) if self._readers.isdisjoint([run.items, run.stop, *run.next_values]):
                return self.keeps(direction, run.columns[items.position])
            case Apply() if items.lists:
                return self._operation_keeps(direction, items)
        return False

    def _sum_keeps(self, direction: int, parts: Sequence[Signed]) -> bool:
        """The figures are taken together, since a bonus that grows with range may be outweighed by a penalty."""
        view, figures = self._view, [part for part in parts if part[0].is_figure and part[0] in self._readers]
        if not all(self.keeps(direction * sign, node) for node, sign in parts if not node.is_figure):
            return False
        # Most hold for the refused requests too, and leaving those out makes a far bigger diagram.
        amounts = view.figures.total(figures)
        if not self.against(direction, amounts):
            return True
        return not self.against(direction, view.diagrams.unless_stopped(view.legal, amounts))
