"""One action in one space: how each request ends, and its odds."""

from collections.abc import Callable, Hashable
from functools import cached_property, partial
from heapq import nlargest
from math import inf, prod
from random import Random

from ruledsl.compiler.failures import Failed
from ruledsl.compiler.nodes import Node, below
from ruledsl.diagnostics import Refused, RuleError
from ruledsl.odds.work import OutOfWork, Weights, Work
from ruledsl.space.candidates import value_of
from ruledsl.space.diagrams import Diagram, TooBig
from ruledsl.space.failures import INCOMPLETE, MAY_FAIL, UNSURE, Failures
from ruledsl.space.figures import Figures
from ruledsl.space.lowered import Lowered, Staged
from ruledsl.space.spaces import Space
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.numbers import divide
from ruledsl.values.types import Value

UNSOLVED = "its odds are too much work"
LATE_REFUSAL = Failed(RuleError("late-refusal", "only some rolls come to this refusal"))
NOT_FAULTS = ("refused", "missing-input", "unknown-input", "limit")
_MANY = 2_000
_MOST_PARTS = 20_000
_SOLVING = 30  # The steps that it takes to start on some odds.


class Case:
    """The figures that some requests bring to a question. Their odds are solved once, when first asked for."""

    __slots__ = ("figures", "has_exploded", "solved", "split")

    def __init__(self, split: Staged, figures: tuple[Value, ...]) -> None:
        self.split = split
        self.figures = figures
        self.solved: Weights | None = None
        self.has_exploded = False


Cases = dict[Hashable, dict[tuple[Value, ...], Case]]  # By what the dice do, and then by figures. Views may share one.


class Effort:
    """The `steps` left for solving odds, and how many requests have been `skipped` for want of them.

    More cases than a sample has are `TooBig`, as soon as it is plain that most of them would be skipped.
    """

    def __init__(self, steps: int, sample_size: float = inf) -> None:
        self.steps = steps
        self.sample_size = sample_size
        self.share = 2  # One case may take the steps divided by this.
        self.skipped = 0

    def foresee(self, cases: int, each: float) -> None:
        if cases > self.sample_size and cases * each > self.steps:
            raise TooBig


class View:
    def __init__(self, lowered: Lowered, space: Space, effort: Effort, cases: Cases) -> None:
        self.lowered = lowered
        self.space = space
        self.effort = effort
        self.diagrams = space.diagrams
        self._inputs: dict[Node, Diagram] = {
            slot: space.diagram(each.name, partial(self._leaf, each)) for each, slot in lowered.slots.items()
        }
        self.figures = Figures(lowered.graph, self.diagrams, dict(self._inputs))
        self._failures = Failures(self.figures, lowered.optional)
        self.has_exploded = False
        self._cases = cases
        self._leaves: dict[int, dict[tuple[Diagram, ...], Diagram]] = {}
        self._parts: dict[object, tuple[Value, int]] = {}

    def _leaf(self, binding: Binding, text: str | None) -> Diagram:
        value = value_of(self.lowered, binding, text)
        if value is None and text is not None:  # It is a candidate of the other ruleset.
            return self.diagrams.stop(Failed(RuleError("unknown-input", f"{binding.name} cannot be {text}")))
        return self.diagrams.leaf(value)

    # ---- How requests end ----

    @cached_property
    def before_dice(self) -> Diagram:
        """Stops for the requests in which a figure fails, or may."""
        diagrams = self.diagrams
        unknown = [diagrams.map(lambda x: x if x.stops else diagrams.none, each) for each in self._inputs.values()]
        return self._failures.first([*unknown, self._failures.of_lines(self.lowered.lines)])

    @cached_property
    def endings(self) -> Diagram:
        return self.endings_among(self.diagrams.none)

    def endings_among(self, wanted: Diagram, thorough: bool = False) -> Diagram:
        """`none` for a legal request. The others stop, and `errors_of` says at what. Those not `wanted` stop anyway.

        If no roll comes to an input, leaving it out is the same as giving it. So in a big space those requests stay
        `INCOMPLETE`, unless it is `thorough`.
        """
        diagrams, has_risks = self.diagrams, bool(self.lowered.split(None, careful=False).node.fails)
        thorough = thorough or self.space.is_small

        def doubted(leaf: Diagram) -> Diagram:
            may_come_second = has_risks and is_fault(leaf.value)
            return diagrams.stop(UNSURE) if may_come_second or (thorough and leaf.value is INCOMPLETE) else leaf

        care = diagrams.map(doubted, self._failures.first([wanted, self.before_dice]))

        def ending(leaf: Diagram) -> Diagram:
            weights = self.solve(leaf.value) if leaf.value else {}
            errors = tuple(each for each in weights if type(each) is Failed)
            if 0 in weights and any(isinstance(each.error, Refused) for each in errors):
                errors += (LATE_REFUSAL,)
            return diagrams.stop(errors) if errors else diagrams.none

        return self.judged(ending, self._careful(None, self._quick(None, care) if has_risks else care))

    def only_legal(self, wanted: Diagram) -> Diagram:
        """`none` for the legal requests that are wanted. The others stop alike, which keeps it small."""
        endings = self.endings if wanted is self.diagrams.none else self.endings_among(wanted)
        left_out = self.diagrams.left_out
        return self.diagrams.map(lambda leaf: left_out if leaf.stops and leaf.value is not UNSOLVED else leaf, endings)

    @cached_property
    def legal(self) -> Diagram:
        return self.only_legal(self.diagrams.none)

    # ---- Odds ----

    def value(self, term: Term) -> Diagram:
        """Of a question that no dice decide. It does not stop for the requests that are not legal."""
        return self.figures.outcome(self._with_means(self.lowered.nodes[term]))

    def shaky(self, question: Node) -> Diagram:
        """Stops at `UNSURE` where a figure may fail, in a request that may still be legal."""
        diagrams, unsure = self.diagrams, self.diagrams.stop(UNSURE)
        doubts = MAY_FAIL if self.space.is_small else [UNSURE]
        in_lines = diagrams.map(lambda leaf: unsure if leaf.value in doubts else diagrams.none, self.before_dice)
        own = diagrams.map(lambda leaf: unsure if leaf.stops else leaf, self._failures.of(self._with_means(question)))
        return self._failures.first([in_lines, own])

    def cases(self, question: Node, legal: Diagram | None = None) -> Diagram:
        """The `Case` of each legal request, or of some that are known to be `legal`."""
        care = self._failures.first([legal or self.legal, self.shaky(question)])
        return self._careful(question, self._quick(question, care))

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

    def _quick(self, question: Node | None, care: Diagram) -> Diagram:
        """Puts a case in the place of each `none`."""
        return self._with_cases(care, self.diagrams.none, question, careful=False)

    def _careful(self, question: Node | None, care: Diagram) -> Diagram:
        """Puts one in the place of each `UNSURE`. It has all the figures, with their errors."""
        return self._with_cases(care, self.diagrams.stop(UNSURE), question, careful=True)

    def _with_cases(self, care: Diagram, place: Diagram, question: Node | None, careful: bool) -> Diagram:
        diagrams = self.diagrams
        where = diagrams.region(lambda leaf: leaf is place, care)
        if where is diagrams.left_out:
            return care
        split = self.lowered.split(question, careful)
        figures, leaves = [*map(self.figures.value, split.figures)], self._leaves.setdefault(id(split), {})
        likely = prod(nlargest(3, (len(each.leaves()) for each in figures))) // 100  # If there prove to be many.
        # An error has a place, so only one split can have its cases.
        known = self._cases.setdefault(split.node if split.node.fails else split.signature, {})

        def case(_: Diagram, *parts: Diagram) -> Diagram:
            for part in parts:
                if part.stops and part is not diagrams.void:  # It has passed a limit, or is a mean that fails.
                    return part
            if parts not in leaves:
                self.effort.foresee(len(leaves) if len(leaves) < _MANY else max(len(leaves), likely), 2 * _SOLVING)
                key = tuple([None if part.stops else part.value for part in parts])
                leaves[parts] = diagrams.leaf(known.get(key) or known.setdefault(key, Case(split, key)))
            return leaves[parts]

        def placed(before: Diagram, new: Diagram) -> Diagram | None:
            return new if before is place else before if new is diagrams.left_out else None

        cases = diagrams.combine(case, [where, *figures], lambda first, *_: first if first.stops else None)
        return cases if where is care else diagrams.combine(diagrams.unless_stopped, [care, cases], placed)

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
                case.solved, case.has_exploded = weights, bool(work.exploding)
            finally:
                self.effort.steps -= steps - max(0, work.steps)
        self.has_exploded |= case.has_exploded
        return case.solved

    def judged(self, judge: Callable[[Diagram], Diagram], diagram: Diagram) -> Diagram:
        """Maps the leaves of a diagram with a function that solves odds. Those left over stop as `UNSOLVED`."""
        diagrams, effort, leaves = self.diagrams, self.effort, diagram.leaves()
        Random(0).shuffle(leaves)
        unsolved, verdicts, steps = diagrams.stop(UNSOLVED), dict[Diagram, Diagram](), effort.steps
        for effort.share in (2 + len(leaves) // 4, 2):  # The easy ones first, or a few hard ones could use it all.
            for leaf in [leaf for leaf in leaves if verdicts.get(leaf, unsolved) is unsolved]:
                if 4 * effort.steps < 3 * steps:  # Later cases find more of their parts solved.
                    effort.foresee(len(leaves) - len(verdicts), (steps - effort.steps) / len(verdicts) / 2)
                try:
                    verdicts[leaf] = leaf if leaf.stops else judge(leaf)
                except OutOfWork:
                    verdicts[leaf] = unsolved
        result = diagrams.map(verdicts.__getitem__, diagram)
        if unsolved in verdicts.values():
            self.effort.skipped = max(self.effort.skipped, diagrams.count(result)[unsolved])
        return result


def is_fault(reason: Value) -> bool:
    """A refusal is the rules' own, and an input that is left out or too big is the request's."""
    return isinstance(reason, Failed) and reason.error.code not in NOT_FAULTS


def errors_of(ending: Diagram) -> tuple[Failed, ...]:
    """Each error that the rolls of a request can end in, refusals included."""
    return ending.value if type(ending.value) is tuple else (ending.value,) * isinstance(ending.value, Failed)
