"""For every request at once, the first error that its figures come to. That needs far fewer of their values."""

from collections.abc import Collection, Iterable, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING

from ruledsl.compiler.failures import Failed
from ruledsl.compiler.inputs import MissingInput
from ruledsl.compiler.nodes import Apply, Caught, If, Node, Run, Sum, Then
from ruledsl.compiler.words import REFUSE
from ruledsl.diagnostics import Refused
from ruledsl.functions.operators import divides_safely
from ruledsl.space.diagrams import Diagram
from ruledsl.terms.bounds import NO_VALUE

if TYPE_CHECKING:
    from ruledsl.space.figures import Figures

UNSURE = "a figure fails, but the dice may not come to it"
INCOMPLETE = "an input is left out, but the dice may not come to it"
MAY_FAIL = UNSURE, INCOMPLETE


def never_gives(node: Node) -> bool:
    """Whether it is there only to fail, as a refusal is."""
    return isinstance(node, Apply) and node.can_fail and node.bounds is NO_VALUE


def _sure_args(node: Node) -> Sequence[Node]:
    """Those that are worked out whenever the node is."""
    return () if isinstance(node, Caught) else node.args[:1] if isinstance(node, If | Run) else node.args


class Failures:
    """Each diagram has `none` where nothing fails. It stops at a `Failed`, or at one of `MAY_FAIL`.

    The rules might see that an `optional` input is left out.
    """

    def __init__(self, figures: "Figures", optional: Collection[str] = ()) -> None:
        self._optional = optional
        self._figures = figures
        self._diagrams = figures.diagrams
        self._known: dict[Node, Diagram] = {}
        self._passed: set[Node] = set()

    def of_lines(self, lines: Iterable[Node]) -> Diagram:
        """From here on, what these lines are sure to have worked out counts as not failing."""
        found = []
        for line in lines:
            found.append(self.of(line))
            waiting = {line}
            while waiting := waiting - self._passed:
                self._passed |= waiting
                waiting = {arg for node in waiting for arg in _sure_args(node)}
        return self.first(found)

    def of(self, node: Node) -> Diagram:
        # What is caught among the dice does not fail, but still has to be solved carefully.
        if node in self._passed or (node.is_figure and not node.fails):
            return self._diagrams.none
        if node not in self._known:
            self._known[node] = self._of(node)
        return self._known[node]

    def _of(self, node: Node) -> Diagram:
        diagrams = self._diagrams
        if isinstance(node, If) and node.args[0].is_figure:
            test, (first, yes, no) = node.args[0], map(self.of, node.args)
            return self.first([first, yes if yes is no else self._only_errors(test, yes, no)])
        if not node.is_figure:
            sure = len(_sure_args(node))
            later = self.first(map(self.of, node.args[sure:]))
            return self.first([*map(self.of, node.args[:sure]), diagrams.map(self._by_dice, later)])
        if isinstance(node, Caught):
            catches = node.kind.catches
            return diagrams.map(
                lambda leaf: diagrams.none if leaf.stops and isinstance(leaf.value.error, catches) else leaf,
                self.of(node.args[0]),
            )
        before = map(self.of, node.args) if isinstance(node, Apply | Sum | Then) else ()
        return self.first([*before, self._own(node)])

    def _by_dice(self, leaf: Diagram) -> Diagram:
        if not isinstance(leaf.value, Failed):
            return leaf
        is_needed = isinstance(leaf.value.error, MissingInput) and leaf.value.error.input not in self._optional
        return self._diagrams.stop(INCOMPLETE if is_needed else UNSURE)

    def _only_errors(self, test: Node, yes: Diagram, no: Diagram) -> Diagram:
        diagrams = self._diagrams
        holds = diagrams.map(lambda leaf: diagrams.none if leaf.stops else leaf, self._figures.value(test))
        return diagrams.choose(holds, yes, no)

    def _own(self, figure: Node) -> Diagram:
        diagrams, figures = self._diagrams, self._figures
        if isinstance(figure, Sum | Then) or (isinstance(figure, Apply) and not figure.can_fail):
            return diagrams.none
        if isinstance(figure, Apply) and not figure.lists:
            if figure.operation is REFUSE:  # Refusals that differ only in their words are merged.
                return diagrams.stop(Failed(Refused("refused", "the rules refuse it")))
            if figure.operation.is_safe(*map(figures.bounds, figure.args)):
                return diagrams.none
            if figure.operation.is_safe is divides_safely:  # That depends only on what it divides by.
                figure = figures.graph.rebuilt(figure, [figures.graph.zero, figure.args[1]])
        return diagrams.map(
            lambda leaf: leaf if leaf.stops and isinstance(leaf.value, Failed) else diagrams.none,
            figures.result(figure),
        )

    def first(self, failures: Iterable[Diagram]) -> Diagram:
        diagrams = self._diagrams

        def pick(earlier: Diagram, later: Diagram) -> Diagram | None:
            if earlier is diagrams.none or earlier is later:
                return later
            return earlier if earlier.stops or later is diagrams.none else None

        # Neighbours go together, so that a big diagram is not gone through again for every small one.
        parts = [each for each in dict.fromkeys(failures) if each is not diagrams.none]
        while parts[1:]:
            pairs = zip_longest(parts[::2], parts[1::2], fillvalue=diagrams.none)
            parts = [diagrams.combine(diagrams.unless_stopped, pair, pick, "first failure") for pair in pairs]
        return parts[0] if parts else diagrams.none
