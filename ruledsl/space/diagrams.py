"""Decision diagrams: a value for every request, in which the requests that agree are merged.

A diagram is a leaf, which has one value, or a fork on one variable, with a branch for each of its candidates. Forks
keep to one order of variables, one whose branches are all the same is left out, and no diagram is made twice. So two
diagrams that always agree are one object, and ten flags that add to a roll take 55 forks and not 1,024.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import repeat
from math import prod

from ruledsl.compiler.failures import Failed
from ruledsl.values.types import Value

LEAF = 1 << 30  # Its level is below every variable.
Path = tuple[int, ...]  # One request, as the number of a candidate for each variable.


class TooBig(Exception):
    """The work has passed its budget."""


class Diagram:
    """A leaf that `stops` has no value in the rules. It holds the reason, and a calculation passes it on as it is."""

    __slots__ = ("branches", "level", "stops", "value")

    def __init__(self, level: int, branches: "tuple[Diagram, ...]" = (), value: Value = None, stops: bool = False):
        self.level = level
        self.branches = branches
        self.value = value
        self.stops = stops

    def at(self, path: Path) -> "Diagram":
        node = self
        while node.branches:
            node = node.branches[path[node.level]]
        return node

    def parts(self) -> "Iterator[Diagram]":
        """Itself and all under it, each once and after its branches."""
        seen, waiting = set[Diagram](), [(self, False)]
        while waiting:
            node, is_ready = waiting.pop()
            if is_ready:
                yield node
            elif node not in seen:
                seen.add(node)
                waiting.append((node, True))
                waiting += [(each, False) for each in reversed(dict.fromkeys(node.branches)) if each not in seen]

    def leaves(self) -> "list[Diagram]":
        return [part for part in self.parts() if not part.branches]


class Diagrams:
    """Makes the diagrams of one space. `sizes` counts each variable's candidates, and `steps` is the work left."""

    def __init__(self, sizes: Sequence[int], steps: int) -> None:
        self.sizes = sizes
        self.steps = steps
        self._made: dict[object, Diagram] = {}
        self.yes, self.no, self.none = self.leaf(True), self.leaf(False), self.leaf(None)

    def leaf(self, value: Value) -> Diagram:
        key = type(value), value
        return self._made.get(key) or self._made.setdefault(key, Diagram(LEAF, (), value))

    def stop(self, reason: Failed | str) -> Diagram:
        key = None, reason
        return self._made.get(key) or self._made.setdefault(key, Diagram(LEAF, (), reason, True))

    def fork(self, level: int, branches: tuple[Diagram, ...]) -> Diagram:
        if branches.count(branches[0]) == len(branches):
            return branches[0]
        key = level, branches
        return self._made.get(key) or self._made.setdefault(key, Diagram(level, branches))

    def combine(
        self,
        function: Callable[..., Diagram],
        args: Sequence[Diagram],
        shortcut: Callable[..., Diagram | None] | None = None,
        known: dict[tuple[Diagram, ...], Diagram] | None = None,
    ) -> Diagram:
        """For each request, `function` of its leaves. Once the first is a leaf, `shortcut` may give the rest.

        Several calls with one function can share what is `known`.
        """
        known = {} if known is None else known

        def combined(nodes: tuple[Diagram, ...]) -> Diagram:
            if shortcut and not nodes[0].branches and (found := shortcut(*nodes)):
                return found
            level = LEAF
            for node in nodes:
                level = node.level if node.level < level else level
            if level == LEAF:
                return function(*nodes)
            columns = [node.branches if node.level == level else repeat(node) for node in nodes]
            rows = [*zip(*columns, strict=False)]
            new = [row for row in dict.fromkeys(rows) if row not in known]
            self.steps -= 6 + (3 + len(nodes)) * len(new) + (len(rows) >> 2)
            if self.steps < 0:
                raise TooBig
            for row in new:
                known[row] = known.get(row) or combined(row)
            return self.fork(level, tuple(map(known.__getitem__, rows)))

        top = tuple(args)
        return known.get(top) or known.setdefault(top, combined(top))

    def map(self, function: Callable[[Diagram], Diagram], diagram: Diagram) -> Diagram:
        return self.combine(function, [diagram])

    def test(self, holds: Callable[[Diagram], object], diagram: Diagram) -> Diagram:
        return self.map(lambda leaf: self.yes if holds(leaf) else self.no, diagram)

    def choose(self, test: Diagram, yes: Diagram, no: Diagram) -> Diagram:
        def pick(test: Diagram, yes: Diagram, no: Diagram) -> Diagram:
            return test if test.stops else yes if test.value else no

        return self.combine(pick, [test, yes, no], pick)

    def unless_stopped(self, first: Diagram, then: Diagram) -> Diagram:
        def pick(first: Diagram, then: Diagram) -> Diagram:
            return first if first.stops else then

        return self.combine(pick, [first, then], pick)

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
        for node in reversed([*diagram.parts()]):
            share = ways.pop(node) // len(node.branches) if node.branches else 0
            for branch in node.branches:
                ways[branch] = ways.get(branch, 0) + share
        return ways

    def cheapest(self, diagram: Diagram, costs: Sequence[Sequence[int]]) -> dict[Diagram, Path]:
        """For each leaf, the request that costs least, and in that order. A variable's first candidate is free."""
        best = {diagram: (0, (0,) * len(self.sizes))}
        for node in reversed([*diagram.parts()]):
            if not node.branches:
                continue
            cost, path = best.pop(node)
            for number, (branch, more) in enumerate(zip(node.branches, costs[node.level], strict=True)):
                if branch not in best or cost + more < best[branch][0]:
                    best[branch] = cost + more, (*path[: node.level], number, *path[node.level + 1 :])
        return {leaf: path for leaf, (_, path) in sorted(best.items(), key=lambda item: item[1])}
