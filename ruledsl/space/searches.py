"""Chooses the requests to search, when there are too many to cover. The choice is seeded."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial, reduce
from itertools import chain, combinations, compress, product
from math import ceil
from operator import and_, is_
from random import Random

from ruledsl.compiler.needs import needs
from ruledsl.compiler.nodes import Node
from ruledsl.functions.operators import NOT
from ruledsl.space.candidates import Candidates
from ruledsl.space.diagrams import LEAF, Diagram, TooBig
from ruledsl.space.failures import UNSURE
from ruledsl.space.spaces import Picks
from ruledsl.space.views import View, is_fault
from ruledsl.terms.bounds import YES_OR_NO

_CHANCE_GIVEN = 0.25
_MOST_STEERING = 400  # Forks for one request, besides those on its own path.


def sample(inputs: Sequence[Candidates], needed: Collection[str], count: int) -> Iterator[Picks]:
    """Requests that cover each value, then each pair of values, and then are random, as far as `count` goes.

    Most inputs are left out of each, unless they are `needed`, since the rules refuse most requests that give them all.
    """
    chance, sizes = Random(0), [len(each.texts) for each in inputs]
    varied = [place for place, size in enumerate(sizes) if size > 1]
    giving = [[0] * size for size in sizes]  # For each value of each input, a bit for each request that gives it.

    def wanted() -> Iterator[tuple[tuple[int, int], ...]]:
        for number in range(max(sizes, default=0)):
            yield from (((place, number),) for place, size in enumerate(sizes) if number < size)
        for a, b in sorted(combinations(varied, 2), key=lambda pair: sizes[pair[0]] * sizes[pair[1]]):
            yield from (((a, x), (b, y)) for x, y in product(range(1, sizes[a]), range(1, sizes[b])))
        yield from [()] * count

    def any_value(place: int) -> int:
        is_given = chance.random() < (0.95 if inputs[place].name in needed else _CHANCE_GIVEN)
        return 1 + int((sizes[place] - 1) * chance.random() ** 2) if is_given and sizes[place] > 1 else 0

    found: set[Picks] = set()
    for values in wanted():
        if len(found) >= count:
            break
        if not (values and reduce(and_, (giving[place][number] for place, number in values))):
            set_here = dict(values)
            picks = tuple([set_here[place] if place in set_here else any_value(place) for place in range(len(sizes))])
            if picks not in found:
                for place in compress(range(len(sizes)), picks):
                    giving[place][picks[place]] |= 1 << len(found)
                found.add(picks)
                yield picks


class Search:
    """Steers some of a `plain` sample into regions of the whole space, which `views` are of, within some `steps`.

    So a branch that takes four inputs at once is tried, as it would never be by chance.
    """

    def __init__(self, views: Sequence[View], plain: Iterable[Picks], steps: int) -> None:
        self._views = views
        self._diagrams = views[0].diagrams
        self._plain = plain
        self._steps = steps
        self._chance = Random(0)
        self._apart: set[tuple[Diagram, ...]] = set()  # Regions that have no request in common.
        self._allowed = self._affordable(partial(_allowed, view) for view in views)

    def aimed(self, aims: Iterable[Callable[..., Diagram]]) -> list[Picks]:
        """Up to a third go to the aims, the faults and what only one view has, and a third to the other branches."""
        regions, cheap = [*map(_branches, self._views)], self._steps // 200
        branches = [self._affordable(each, cheap) for each in regions]
        first = self._affordable([*(partial(aim, *self._views) for aim in aims), *_faults(self._views[-1])])
        for side, each in zip(branches, regions, strict=True):  # What is left of the steps goes to the costly ones.
            side |= self._affordable(each)
        first |= {each: None for side in branches for each in side if not all(each in other for other in branches)}
        plain = [*self._plain]
        found = [*self._spread(plain, first), *self._spread(plain, branches[-1])]
        return [*dict.fromkeys([*found, *plain])][: max(len(found), len(plain))]

    def allowed(self) -> Iterator[Picks]:
        """The sample, with each request changed into one that the rules allow."""
        return (self._steered(picks, self._diagrams.none) for picks in self._plain)

    def _affordable(self, regions: Iterable[Callable[[], Diagram]], most: int | None = None) -> dict[Diagram, None]:
        """Each may take half of the steps that are left, or at `most` so many."""
        found = []
        for region in regions:
            self._diagrams.steps = steps = self._steps // 2 if most is None else most
            with suppress(TooBig):
                found.append(region())
            self._steps -= steps - self._diagrams.steps
        return {each: None for each in found if each.branches}

    def _spread(self, plain: Sequence[Picks], regions: Collection[Diagram]) -> Iterator[Picks]:
        for region in regions:
            for picks in self._chance.sample(plain, ceil(len(plain) / 3 / len(regions))):
                yield self._steered(picks, region)

    def _steered(self, picks: Picks, region: Diagram) -> Picks:
        """Into a region, and into what both rulesets allow, or else one, if that is quick to arrange."""
        path = [0, *picks]
        for allowed in dict.fromkeys([(*self._allowed,), *zip(self._allowed), ()]):
            self._diagrams.steps = _MOST_STEERING + len(path)
            with suppress(TooBig):
                if self._steer(path, (region, *allowed)):
                    break
        return tuple(path[1:])

    def _steer(self, path: list[int], regions: tuple[Diagram, ...]) -> bool:
        """Brings a request into all the regions. It keeps each value that it can, from the top down."""
        level = LEAF
        for each in regions:
            if each.stops:
                return False
            if each.level < level:
                level = each.level
        if level == LEAF or regions in self._apart:
            return level == LEAF
        self._diagrams.spend(1)
        size = self._diagrams.sizes[level]
        start = int(size * self._chance.random() ** 2)
        for number in chain([path[level]], range(start, size), range(start)):
            if self._steer(path, tuple([each.branches[number] if each.level == level else each for each in regions])):
                path[level] = number
                return True
        self._apart.add(regions)
        return False


def _allowed(view: View) -> Diagram:
    """The requests that get as far as the dice."""
    return view.diagrams.region(lambda leaf: not leaf.stops or leaf.value is UNSURE, view.before_dice)


def _faults(view: View) -> Iterator[Callable[[], Diagram]]:
    """For each fault in a figure, the requests that end in it, if that has been worked out."""
    for fault in view.before_dice.leaves() if "before_dice" in vars(view) else ():
        if is_fault(fault.value) or fault.value is UNSURE:
            yield partial(view.diagrams.region, partial(is_, fault), view.before_dice)


def _branches(view: View) -> list[Callable[[], Diagram]]:
    """For each test that no dice decide, the requests that come to it and pass, and those that fail it."""
    graph, diagrams = view.lowered.graph, view.diagrams

    @cache
    def region(test: Node) -> Diagram:
        return diagrams.region(partial(is_, diagrams.yes), view.figures.value(test))

    found = needs(graph, view.lowered.roots, lambda node: node.is_figure, stops=False, may_raise=True)
    tests = [(need, node) for node, need in found.items() if node.is_figure and node.bounds == YES_OR_NO]
    ways = [graph.all([need, outcome]) for need, node in tests for outcome in (node, graph.apply(NOT, node))]
    return [partial(region, test) for test in dict.fromkeys([*ways, *found.values()])]
