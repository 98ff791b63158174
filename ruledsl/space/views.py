"""One action in one space: how each request ends, and its odds."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from random import Random

from ruledsl.compiler.failures import Failed
from ruledsl.compiler.nodes import Node, below
from ruledsl.diagnostics import RuleError
from ruledsl.odds.work import OutOfWork, Weights, Work
from ruledsl.space.candidates import readable, written_default
from ruledsl.space.diagrams import Diagram, Diagrams
from ruledsl.space.figures import UNSURE, Figures
from ruledsl.space.lowered import Lowered, Split
from ruledsl.space.spaces import Space
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.numbers import divide
from ruledsl.values.types import Value

UNSOLVED = "its odds are too much work"
NOT_FAULTS = ("refused", "missing-input", "unknown-input", "limit")
_MOST_PARTS = 20_000
_SOLVING = 30  # The steps that it takes to start on some odds.


class Case:
    """The figures that some requests bring to a question. Their odds are solved once, when first asked for."""

    __slots__ = ("figures", "solved", "split")

    def __init__(self, split: Split, figures: tuple[Value, ...]) -> None:
        self.split = split
        self.figures = figures
        self.solved: Weights | None = None


class Effort:
    """The `steps` left for solving odds, and how many requests have been `skipped` for want of them."""

    def __init__(self, steps: int) -> None:
        self.steps = steps
        self.share = 2  # One case may take the steps divided by this.
        self.skipped = 0


class View:
    def __init__(self, lowered: Lowered, space: Space, effort: Effort) -> None:
        self.lowered = lowered
        self.space = space
        self.effort = effort
        self.diagrams = space.diagrams
        self._inputs: dict[Node, Diagram] = {
            slot: space.diagram(each.name, partial(self._leaf, each)) for each, slot in lowered.slots.items()
        }
        self.figures = Figures(lowered.graph, self.diagrams, dict(self._inputs))
        self.has_exploded = False
        self._cases: dict[int, dict[tuple[Value, ...], Diagram]] = defaultdict(dict)
        self._parts: dict[object, tuple[Value, int]] = {}

    def _leaf(self, binding: Binding, text: str | None) -> Diagram:
        value = written_default(binding) if text is None else readable(binding, text, self.lowered.limits)
        if value is None and text is not None:  # It is a candidate of the other ruleset.
            return self.diagrams.stop(Failed(RuleError("unknown-input", f"{binding.name} cannot be {text}")))
        return self.diagrams.leaf(value)

    # ---- How requests end ----

    @cached_property
    def _before_dice(self) -> Diagram:
        diagrams, failure = self.diagrams, self.figures.first_failure(self.lowered.lines)
        for each in self._inputs.values():
            unknown = diagrams.map(lambda leaf: leaf if leaf.stops else diagrams.none, each)
            failure = diagrams.unless_stopped(unknown, failure)
        return failure

    @cached_property
    def errors(self) -> Diagram:
        """For each request, a tuple with the `Failed` of each error that its rolls can end in, refusals included."""
        diagrams, has_risks = self.diagrams, bool(self.lowered.split(None, careful=False).node.fails)

        def care(leaf: Diagram) -> Diagram:
            if leaf.stops and leaf.value is not UNSURE:
                return diagrams.yes if has_risks and is_fault(leaf.value) else leaf
            return diagrams.yes if leaf.stops else diagrams.no

        def errors(leaf: Diagram) -> Diagram:
            if leaf.stops:
                return diagrams.leaf((leaf.value,)) if isinstance(leaf.value, Failed) else leaf
            return diagrams.leaf(tuple(each for each in self.solve(leaf.value) if type(each) is Failed))

        return self.judged(errors, self._cases_of(None, diagrams.map(care, self._before_dice)), stopped_too=True)

    @cached_property
    def legal(self) -> Diagram:
        """Stops for a request that some roll does not get through."""
        diagrams = self.diagrams

        def first(leaf: Diagram) -> Diagram:
            return leaf if leaf.stops else diagrams.stop(leaf.value[0]) if leaf.value else diagrams.none

        return diagrams.map(first, self.errors)

    # ---- Odds ----

    def value(self, term: Term) -> Diagram:
        """Of a question that no dice decide. It does not stop for the requests that are not legal."""
        return self.figures.value(self._with_means(self.lowered.nodes[term]))

    def shaky(self, question: Node) -> Diagram:
        """Whether a figure fails, in a request that may still be legal."""
        diagrams = self.diagrams
        failure = diagrams.unless_stopped(self._before_dice, self.figures.failure(self._with_means(question)))
        return diagrams.unless_stopped(self.legal, diagrams.test(lambda leaf: leaf.stops, failure))

    def cases(self, question: Node, wanted: Diagram | None = None) -> Diagram:
        """The `Case` of each legal request, or of those that are `wanted`."""
        care = self.shaky(question)
        if wanted:
            care = self.diagrams.choose(wanted, care, self.diagrams.stop("not wanted"))
        return self._cases_of(question, care)

    def share_solutions(self, split: Split, other: "View", same: Split) -> None:
        """Take the cases of one split from another view, where the `same` calculation is done."""
        self._cases[id(split)] = other._cases[id(same)]

    def _with_means(self, node: Node) -> Node:
        read = set(below([node])) if self.lowered.means else ()
        for mean, slot in self.lowered.means.items():
            if slot in read and slot not in self.figures.known:
                self.figures.known[slot] = self.mean(self.lowered.nodes[mean.value])
        return node

    def mean(self, question: Node) -> Diagram:
        def mean(leaf: Diagram) -> Diagram:
            weights = self.solve(leaf.value)
            if failed := next((each for each in weights if type(each) is Failed), None):
                return self.diagrams.stop(failed)
            total = sum([value * weight for value, weight in weights.items() if value])
            return self.diagrams.leaf(divide(total, sum(weights.values())))

        return self.judged(mean, self.cases(question))

    def _cases_of(self, question: Node | None, care: Diagram) -> Diagram:
        """`care` says for each request whether a figure may fail, so that it must be solved carefully."""
        diagrams, leaves = self.diagrams, care.leaves()
        both = [
            self._cases_where(self.lowered.split(question, careful), diagrams.test(lambda x, y=leaf: x is y, care))  # type: ignore[misc]
            if leaf in leaves
            else diagrams.none
            for careful, leaf in ((True, diagrams.yes), (False, diagrams.no))
        ]
        return diagrams.choose(care, *both)

    def _cases_where(self, split: Split, wanted: Diagram) -> Diagram:
        diagrams = self.diagrams
        figures, known = [*map(self.figures.value, split.figures)], self._cases[id(split)]

        def case(_: Diagram, *leaves: Diagram) -> Diagram:
            key = tuple([None if leaf.stops else leaf.value for leaf in leaves])
            return known.get(key) or known.setdefault(key, diagrams.leaf(Case(split, key)))

        return diagrams.combine(case, [wanted, *figures], lambda first, *_: None if first.value else diagrams.none)

    def solve(self, case: Case) -> Weights:
        """Raises `OutOfWork` if there is too little effort left."""
        if case.solved is None:
            limits = self.lowered.limits
            work = Work(limits, steps := min(self.effort.steps // self.effort.share, limits.odds_steps))
            if len(self._parts) > _MOST_PARTS:
                self._parts.clear()
            work.solved = self._parts  # Many cases have the same parts, such as the odds of one pass.
            try:
                work.spend(_SOLVING)
                weights = case.split.build()(work, *case.figures)
                work.spend(len(weights))
                case.solved = weights
                self.has_exploded |= bool(work.exploding)
            finally:
                self.effort.steps -= steps - max(0, work.steps)
        return case.solved

    def judged(self, judge: Callable[[Diagram], Diagram], diagram: Diagram, stopped_too: bool = False) -> Diagram:
        """Maps the leaves of a diagram with a function that solves odds. Those left over stop as `UNSOLVED`."""
        diagrams, leaves = self.diagrams, diagram.leaves()
        Random(0).shuffle(leaves)
        unsolved, verdicts = diagrams.stop(UNSOLVED), dict[Diagram, Diagram]()
        for share in (
            2 + len(leaves) // 4,
            2,
        ):  # The easy ones first, or a few hard ones could use it all.
            self.effort.share = share
            for leaf in [leaf for leaf in leaves if verdicts.get(leaf, unsolved) is unsolved]:
                try:
                    verdicts[leaf] = leaf if leaf.stops and not stopped_too else judge(leaf)
                except OutOfWork:
                    verdicts[leaf] = unsolved
        result = diagrams.map(verdicts.__getitem__, diagram)
        if unsolved in verdicts.values():
            self.effort.skipped = max(self.effort.skipped, diagrams.count(result)[unsolved])
        return result


def is_fault(reason: Value) -> bool:
    """A refusal is the rules' own, and an input that is left out or too big is the request's."""
    return isinstance(reason, Failed) and reason.error.code not in NOT_FAULTS


def together(diagrams: Diagrams, parts: Sequence[Diagram]) -> Diagram:
    """For each request, a tuple of the parts' leaves."""
    return diagrams.combine(lambda *leaves: diagrams.leaf(leaves), parts)
