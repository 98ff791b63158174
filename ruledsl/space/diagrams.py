"""Decision diagrams: a value for every request, in which the requests that agree are merged.

A diagram is a leaf, which has one value, or a fork on one variable, with a branch for each of its candidates. Forks
keep to one order of variables, one whose branches are all the same is left out, and no diagram is made twice. So two
diagrams that always agree are one object, and ten flags that add to a roll take 55 forks and not 1,024.
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import chain, filterfalse, repeat
from math import prod
from operator import attrgetter
from typing import Any

from ruledsl.values.types import Value

LEAF = 1 << 30  # Its level is below every variable.
Path = tuple[int, ...]  # One request, as the number of a candidate for each variable.

_LEVEL, _BRANCHES = attrgetter("level"), attrgetter("branches")


class TooBig(Exception):
    """The work has passed its budget."""


class Diagram:
    """A leaf that `stops` has no value in the rules. It holds the reason, and a calculation passes it on as it is."""

    __slots__ = ("_parts", "branches", "level", "stops", "value")

    def __init__(self, level: int, branches: "tuple[Diagram, ...]" = (), value: Value = None, stops: bool = False):
        self.level = level
        self.branches = branches
        self.value = value
        self.stops = stops
        self._parts: tuple[list[Diagram], list[Diagram]] | None = None

    def at(self, path: Path) -> "Diagram":
        node = self
        while node.branches:
            node = node.branches[path[node.level]]
        return node

    def parts(self) -> "tuple[Sequence[Diagram], Sequence[Diagram]]":
        """Its forks, each before its branches, and its leaves."""
        if self._parts is None:
            seen, newest = {self: None}, [self]
            while newest := [*filterfalse(seen.__contains__, dict.fromkeys(chain(*map(_BRANCHES, newest))))]:
                seen.update(dict.fromkeys(newest))
            self._parts = sorted(filter(_BRANCHES, seen), key=_LEVEL), [*filterfalse(_BRANCHES, seen)]
        return self._parts

    def leaves(self) -> "list[Diagram]":
        return [*self.parts()[1]]


Shortcut = Callable[..., Diagram | None]


class _Combined(dict[tuple[Diagram, ...], Diagram]):
    """What one function makes of each row of diagrams, worked out when it is first looked up."""

    __slots__ = ("diagrams", "function", "shortcut")

    def __init__(self, diagrams: "Diagrams", function: Callable[..., Diagram], shortcut: Shortcut | None) -> None:
        self.diagrams = diagrams
        self.function = function
        self.shortcut = shortcut

    def __missing__(self, row: tuple[Diagram, ...]) -> Diagram:
        diagrams, level = self.diagrams, LEAF
        for each in row:
            if each.level < level:
                level = each.level
        if self.shortcut and (found := self.shortcut(*row)):
            diagrams.steps -= 2
        elif level == LEAF:
            diagrams.steps -= 4
            found = self.function(*row)
        else:
            diagrams.spend(6 + len(row) + (diagrams.sizes[level] * (4 + len(row)) >> 4))
            columns = [each.branches if each.level == level else repeat(each) for each in row]
            found = diagrams.fork(level, tuple(map(self.__getitem__, zip(*columns))))  # noqa: B905
        self[row] = found
        return found


class Diagrams:
    """Makes the diagrams of one space. `sizes` counts each variable's candidates, and `steps` is the work left."""

    def __init__(self, sizes: Sequence[int], steps: int) -> None:
        self.sizes = sizes
        self.steps = steps
        self._leaves: dict[object, Diagram] = {}
        self._forks: list[dict[tuple[Diagram, ...], Diagram]] = [{} for _ in sizes]
        self._remembered: dict[Hashable, _Combined] = {}
        self.yes, self.no, self.none = self.leaf(True), self.leaf(False), self.leaf(None)
        self.left_out = self.stop("the question is not about this request")
        self.void = self.stop("it has no value here")

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooBig

    def leaf(self, value: Value) -> Diagram:
        key = type(value), value
        return self._leaves.get(key) or self._leaves.setdefault(key, Diagram(LEAF, (), value))

    def stop(self, reason: Any) -> Diagram:
        key = None, reason
        return self._leaves.get(key) or self._leaves.setdefault(key, Diagram(LEAF, (), reason, True))

    def fork(self, level: int, branches: tuple[Diagram, ...]) -> Diagram:
        if branches[0] is branches[-1] and branches.count(branches[0]) == len(branches):
            return branches[0]
        return self._forks[level].setdefault(branches, Diagram(level, branches))

    def combine(
        self,
        function: Callable[..., Diagram],
        args: Sequence[Diagram],
        shortcut: Shortcut | None = None,
        key: Hashable = None,
    ) -> Diagram:
        """For each request, `function` of its leaves. A `shortcut` may give the result before all are leaves.

        Calls with one `key` promise to have the same function, and share their work.
        """
        known = _Combined(self, function, shortcut)
        return (known if key is None else self._remembered.setdefault(key, known))[tuple(args)]

    def map(self, function: Callable[[Diagram], Diagram], diagram: Diagram) -> Diagram:
        forks, leaves = diagram.parts()
        self.spend(2 * len(leaves) + len(forks))
        new = {leaf: function(leaf) for leaf in leaves}
        if len({*new.values()}) == 1:
            return new[leaves[0]]
        if [*new.values()] == leaves:
            return diagram
        self.spend(sum([3 + (len(each.branches) >> 3) for each in forks]))
        for each in reversed(forks):
            new[each] = self.fork(each.level, tuple(map(new.__getitem__, each.branches)))
        return new[diagram]

    def test(self, holds: Callable[[Diagram], object], diagram: Diagram) -> Diagram:
        return self.map(lambda leaf: self.yes if holds(leaf) else self.no, diagram)

    def region(self, holds: Callable[[Diagram], object], diagram: Diagram) -> Diagram:
        """`none` for the requests whose leaves pass a test. The others are `left_out`."""
        return self.map(lambda leaf: self.none if holds(leaf) else self.left_out, diagram)

    def choose(self, test: Diagram, yes: Diagram, no: Diagram) -> Diagram:
        def pick(test: Diagram, yes: Diagram, no: Diagram) -> Any:
            return None if test.branches else test if test.stops else yes if test.value else no

        return self.combine(pick, [test, yes, no], pick, "choose")

    def unless_stopped(self, first: Diagram, then: Diagram) -> Diagram:
        def pick(first: Diagram, then: Diagram) -> Any:
            return then if first is then else None if first.branches else first if first.stops else then

        return self.combine(pick, [first, then], pick, "unless stopped")

    def met(self, region: Diagram, diagram: Diagram) -> set[Diagram]:
        """The leaves that a diagram has in a region."""
        found, count = set[Diagram](), len(diagram.leaves())

        def note(inside: Diagram, part: Diagram) -> Any:
            if not inside.stops and len(found) < count:
                if part.branches:
                    return None
                found.add(part)
            return self.none

        self.combine(note, [region, diagram], note)
        return found

    def along(self, level: int, change: Callable[[tuple[Diagram, ...]], Diagram], diagram: Diagram) -> Diagram:
        """With all else equal, `change` gets what each candidate of one variable gives, and makes a diagram of them."""
        known: dict[Diagram, Diagram] = {}

        def changed(node: Diagram) -> Diagram:
            if node not in known:
                if node.level < level:
                    known[node] = self.fork(node.level, tuple(map(changed, node.branches)))
                else:
                    known[node] = change(node.branches if node.level == level else (node,) * self.sizes[level])
            return known[node]

        return changed(diagram)

    def count(self, diagram: Diagram) -> dict[Diagram, int]:
        """How many requests come to each leaf."""
        ways = {diagram: prod(self.sizes)}
        for node in diagram.parts()[0]:
            share = ways.pop(node) // len(node.branches)
            for branch in node.branches:
                ways[branch] = ways.get(branch, 0) + share
        return ways

    def cheapest(self, diagram: Diagram, costs: Sequence[Sequence[int]]) -> dict[Diagram, Path]:
        """For each leaf, the request that costs least, and in that order. A variable's first candidate is free."""
        best = {diagram: (0, (0,) * len(self.sizes))}
        for node in diagram.parts()[0]:
            cost, path = best.pop(node)
            for number, (branch, more) in enumerate(zip(node.branches, costs[node.level], strict=True)):
                if branch not in best or cost + more < best[branch][0]:
                    best[branch] = cost + more, (*path[: node.level], number, *path[node.level + 1 :])
        return {leaf: path for leaf, (_, path) in sorted(best.items(), key=lambda item: item[1])}
