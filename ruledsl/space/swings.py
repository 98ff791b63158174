"""Finds the requests whose odds differ between two rulesets."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

from ruledsl.api.action import Action
from ruledsl.api.distribution import Distribution
from ruledsl.compiler.failures import ABSENT, Failed
from ruledsl.compiler.nodes import Node
from ruledsl.diagnostics import RuleError
from ruledsl.odds.work import Weights
from ruledsl.space.candidates import domain_of, written_default
from ruledsl.space.diagrams import Diagram
from ruledsl.space.failures import INCOMPLETE, MAY_FAIL
from ruledsl.space.lowered import Lowered, Staged
from ruledsl.space.outputs import formulas, odds_form, terms
from ruledsl.space.signatures import plain_domain, plain_type, plain_value, shape, signature
from ruledsl.space.spaces import Request
from ruledsl.space.surveys import Allowance, Coverage, Progress, Survey
from ruledsl.space.views import Case, Cases, View, errors_of
from ruledsl.terms.kinds import Term
from ruledsl.values.types import Type

ALLOWED = "allowed"
_ALLOWANCE = Allowance(diagrams=7_000_000, odds=6_000_000, samples=3_000)
_PATIENCE_WITH_PASSES = 4  # Their odds are more work, and are all that stands between a rewording and saying so.


class Swing(NamedTuple):
    """A request whose `output` has other odds. `size` is the change in its mean or chance, or else the share of its
    rolls that come out otherwise. `moved` counts the requests that change this output, among those covered.

    If only one ruleset allows the request, `output` is "allowed", the other side is its error, and this side is None.
    """

    action: str
    request: Request
    output: str
    old: Distribution | RuleError | None
    new: Distribution | RuleError | None
    size: float
    moved: int

    def to_json(self) -> dict[str, Any]:
        def side(result: Distribution | RuleError | None) -> object:
            return {"error": result.to_json()} if isinstance(result, RuleError) else result.to_json() if result else {}

        return self._asdict() | {"old": side(self.old), "new": side(self.new)}


Found = list[tuple[Request, float, int]]


def swings(old: Action, new: Action, cases: Cases, progress: Progress) -> tuple[list[Swing], Coverage]:
    """For each output: its biggest rise, its biggest fall, and the simplest request that moves it."""
    names = [*dict.fromkeys([*formulas(new.scope), *formulas(old.scope)])]
    asked = terms(old, names), terms(new, names)
    sides = [Lowered(action, [*each.values()], cuts_short=True) for action, each in zip((old, new), asked, strict=True)]
    inputs = [{each.name: plain_domain(domain_of(each)) for each in side.slots} for side in sides]
    same_inputs = all(inputs[1].get(name, domain) == domain for name, domain in inputs[0].items())
    pairs = {name: (asked[0][name], asked[1][name]) for name in names if name in asked[0] and name in asked[1]}
    pairs = {name: pair for name, pair in pairs.items() if len({*map(_signature, sides, pair)}) > 1}
    aims: list[Callable[..., Diagram]] = [
        partial(_may_end_apart, False),
        *(partial(_may_move, pair) for pair in pairs.values()),
    ]
    survey, found = Survey(sides, _ALLOWANCE, sparse=True, aims=aims, cases=cases), list[Swing]()
    compared: set[tuple[Node, ...]] = set()
    may_end_apart = not same_inputs or len({*map(_signature, sides)}) > 1
    if may_end_apart:
        found += _swings(survey, ALLOWED, partial(_allowed_by_one, False))
    for done, (name, pair) in enumerate(pairs.items()):
        progress(done, len(pairs))
        if "." in name and any(each.output != ALLOWED for each in found):
            break  # What single passes show only matters if no total has moved.
        nodes = tuple(side.nodes[term] for side, term in zip(sides, pair, strict=True))
        if "." not in name or nodes not in compared:  # The total of the passes is often an output too.
            found += _swings(survey, name, partial(_moved, pair))
        compared.add(nodes)
    if may_end_apart and not found:
        found += _swings(survey, ALLOWED, partial(_allowed_by_one, True))
    return found, survey.coverage


def _signature(side: Lowered, term: Term | None = None) -> Hashable:
    """Of a term or, with None, of all that can fail."""
    roots = [side.nodes[term]] if term else [line for line in side.lines if line.fails]
    slots: dict[Node, Hashable] = {
        slot: (each.name, plain_value(written_default(each)), plain_type(domain_of(each).type))
        for each, slot in side.slots.items()
    }
    return signature(roots, slots), term and plain_type(term.type)


def _swings(survey: Survey, output: str, question: Callable[[View, View], Found]) -> Iterator[Swing]:
    for request, size, moved in survey.ask(question, patience=_PATIENCE_WITH_PASSES if "." in output else 1):
        if not survey.coverage.complete:
            request = next((each for each, near, _ in survey.near(question, request) if near == size), request)
        request = survey.in_order(request)
        old, new = (_replayed(side, request, output) for side in survey.sides)
        yield Swing(survey.coverage.action, request, output, old, new, abs(size), moved)


def _replayed(side: Lowered, request: Request, output: str) -> Distribution | RuleError | None:
    action, names = side.action, {each.name for each in side.slots}
    try:
        values = action.reader.read({name: text for name, text in request.items() if name in names})
        is_own = output == ALLOWED or (
            output in action.scope.outputs and action.scope.outputs[output].type.kind != "list"
        )
        answers = action.odds(() if is_own else (output,), values)
        return None if output == ALLOWED else answers[output]
    except RuleError as error:
        return error.with_traceback(None)


def _picked(view: View, sizes: Diagram) -> Found:
    """From a diagram with the signed size of each request's swing, or None."""
    paths = {leaf: path for leaf, path in view.space.simplest(sizes).items() if not leaf.stops and leaf.value}
    counts = view.diagrams.count(sizes)
    moved = sum(counts[leaf] for leaf in paths)
    rises, falls = ([leaf for leaf in paths if leaf.value * sign > 0] for sign in (1, -1))
    picked = [max(each, key=lambda leaf: abs(leaf.value)) for each in (rises, falls) if each] + [*paths][:1]
    return [(view.space.request(paths[leaf]), leaf.value, moved) for leaf in dict.fromkeys(picked)]


def _differing(old: View, new: View, questions: Sequence[Node | None], others: Iterable[Diagram]) -> Diagram:
    """Stops for the requests that need no solving, since the dice do the same with the same figures.

    Those for which any of the `others` holds always need it.
    """
    diagrams = old.diagrams
    splits = [view.lowered.split(node, careful=False) for view, node in zip((old, new), questions, strict=True)]
    shapes, holes = zip(*(shape(split.node, set(split.slots)) for split in splits), strict=True)
    if shapes[0] != shapes[1]:
        return diagrams.none

    def filled(view: View, split: Staged, holes: list[Node]) -> Iterator[Diagram]:
        figures = dict(zip(split.slots, split.figures, strict=True))
        return (view.figures.value(figures.get(hole, hole)) for hole in holes)

    pairs = dict.fromkeys(zip(*map(filled, (old, new), splits, holes), strict=True))

    def differ(ours: Diagram, theirs: Diagram) -> Any:
        return diagrams.no if ours is theirs else None if ours.branches or theirs.branches else diagrams.yes

    differences = [*others, *(diagrams.combine(differ, pair, differ, "differ") for pair in pairs)]
    differs = reduce(lambda x, y: diagrams.choose(x, diagrams.yes, y), differences)
    return diagrams.choose(differs, diagrams.none, diagrams.left_out)


def _may_end_apart(thorough: bool, old: View, new: View) -> Diagram:
    diagrams = old.diagrams

    def is_open(ours: Diagram, theirs: Diagram) -> Diagram:
        if ours.value is theirs.value is INCOMPLETE and not (thorough or new.space.is_small):
            return diagrams.no
        return diagrams.leaf(ours.stops != theirs.stops or ours.value in MAY_FAIL or theirs.value in MAY_FAIL)

    return _differing(old, new, (None, None), [diagrams.combine(is_open, [old.before_dice, new.before_dice])])


def _allowed_by_one(thorough: bool, old: View, new: View) -> Found:
    """The simplest request for each thing that stops only one side, so that a new row does not hide a new refusal.

    Unless it is `thorough`, it passes over those that both sides may find incomplete. Any change to the chance of a hit
    moves some of those, by making the gun needed where no roll could hit before.
    """
    diagrams, wanted = old.diagrams, _may_end_apart(thorough, old, new)

    def change(*leaves: Diagram) -> Diagram:
        stops = [leaf for leaf in leaves if leaf.stops]
        if len(stops) != 1 or not (errors := errors_of(stops[0])):
            return diagrams.none
        return diagrams.leaf((leaves[0].stops - leaves[1].stops, errors[0].error.code, errors[0].error.span))

    causes = diagrams.combine(change, [view.endings_among(wanted, thorough=True) for view in (old, new)])
    paths = {leaf: path for leaf, path in new.space.simplest(causes).items() if not leaf.stops and leaf.value}
    counts = diagrams.count(causes)
    moved = sum(counts[leaf] for leaf in paths)
    return [(new.space.request(path), float(leaf.value[0]), moved) for leaf, path in paths.items()]


def _may_move(pair: tuple[Term, Term], old: View, new: View) -> Diagram:
    diagrams, views = old.diagrams, (old, new)
    if plain_type(pair[0].type) != plain_type(pair[1].type):
        return diagrams.none
    nodes = [view.lowered.nodes[term] for view, term in zip(views, pair, strict=True)]
    shaky = [view.shaky(node) for view, node in zip(views, nodes, strict=True)]
    return _differing(old, new, nodes, [diagrams.test(lambda leaf: leaf.stops, each) for each in shaky])


def _moved(pair: tuple[Term, Term], old: View, new: View) -> Found:
    diagrams, views, wanted = old.diagrams, (old, new), _may_move(pair, old, new)
    nodes = [view.lowered.nodes[term] for view, term in zip(views, pair, strict=True)]
    wanted = diagrams.unless_stopped(old.only_legal(wanted), new.only_legal(wanted))
    kinds, means = [term.type for term in pair], dict[Case, float | None]()

    def both(ours: Diagram, theirs: Diagram) -> Diagram:
        if ours.stops or theirs.stops or (ours is theirs and is_one_type):
            return diagrams.left_out
        return diagrams.leaf((ours.value, theirs.value))

    def mean(view: View, case: Case, kind: Type) -> float | None:
        if case not in means or not is_one_type:
            means[case] = _mean(view.solve(case), kind)
        return means[case]

    def size(leaf: Diagram) -> Diagram:
        before, after = map(mean, views, leaf.value, kinds)
        if before is not None and after is not None and (change := round(after - before, 12)):
            return diagrams.leaf(change)
        weights = [*map(View.solve, views, leaf.value)]
        if is_one_type and weights[0] == weights[1]:
            return diagrams.none
        forms = [*map(odds_form, weights, kinds)]
        return diagrams.none if forms[0] == forms[1] else diagrams.leaf(_share_moved(*forms))

    is_one_type = plain_type(kinds[0]) == plain_type(kinds[1])
    pairs = diagrams.combine(both, [view.cases(node, wanted) for view, node in zip(views, nodes, strict=True)])
    return _picked(new, new.judged(size, pairs))


def _mean(weights: Weights, kind: Type) -> float | None:
    if kind.kind not in ("number", "yes/no", "level", "distance"):
        return None
    total = sum(
        [value * weight for value, weight in weights.items() if value is not ABSENT and type(value) is not Failed]
    )
    return float(total / (sum(weights.values()) * kind.unit_size))


def _share_moved(before: Any, after: Any) -> float:
    a, b = dict(before), dict(after)
    a_total, b_total = sum(a.values()), sum(b.values())
    gained = sum(max(0, weight * a_total - a.get(value, 0) * b_total) for value, weight in b.items())
    return float(max(gained / (a_total * b_total), 1e-300))
