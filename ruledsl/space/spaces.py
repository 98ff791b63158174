"""Sets of requests: every combination of some candidates, or a seeded sample of them."""

from collections.abc import Callable, Collection, Mapping, Sequence
from math import prod

from ruledsl.space.candidates import Candidates
from ruledsl.space.diagrams import Diagram, Diagrams, Path

Request = dict[str, str]
Picks = tuple[int, ...]  # One request, as the number of a candidate for each input.

_SMALL = 100_000
_GIVEN = 1_000_000  # Giving an input costs more than any choice among values.


class Space:
    """Each of the `free` inputs is a variable. Any others go together as the first variable, through the `samples`."""

    def __init__(
        self, inputs: Sequence[Candidates], steps: int, samples: Sequence[Picks] = (), free: Collection[str] = ()
    ) -> None:
        self.inputs = {each.name: each for each in inputs}
        self._places = {each.name: place for place, each in enumerate(inputs)}
        others = (tuple(0 if x.name in free else n for x, n in zip(inputs, picks, strict=True)) for picks in samples)
        self._samples = sorted(dict.fromkeys(others), key=_cost) or [()]
        varied = [each for each in inputs if each.name in free or not samples]
        self.levels = {each.name: level for level, each in enumerate(varied, 1)}
        self._costs = [[_cost(picks) for picks in self._samples]]
        self._costs += [[_cost([number]) for number in range(len(each.texts))] for each in varied]
        self.diagrams = Diagrams([*map(len, self._costs)], steps)
        self.size = prod(self.diagrams.sizes)
        self.is_small = self.size <= _SMALL

    def diagram(self, name: str, leaf: Callable[[str | None], Diagram]) -> Diagram:
        """What each request gives for one input."""
        leaves = tuple(map(leaf, self.inputs[name].texts))
        if name in self.levels:
            return self.diagrams.fork(self.levels[name], leaves)
        return self.diagrams.fork(0, tuple(leaves[picks[self._places[name]]] for picks in self._samples))

    def simplest(self, diagram: Diagram) -> dict[Diagram, Path]:
        """For each leaf, the request that gives the fewest inputs, and the plainest values. The simplest is first."""
        return self.diagrams.cheapest(diagram, self._costs)

    def request(self, path: Path) -> Request:
        sample = self._samples[path[0]]
        texts = {
            name: each.texts[path[self.levels[name]] if name in self.levels else sample[self._places[name]]]
            for name, each in self.inputs.items()
        }
        return {name: text for name, text in texts.items() if text is not None}


def _cost(picks: Sequence[int]) -> int:
    return sum(_GIVEN + number for number in picks if number)


def fixed(inputs: Sequence[Candidates], texts: Mapping[str, Sequence[str | None]]) -> list[Candidates]:
    """The same inputs, with other candidates for some of them."""
    return [Candidates(each.name, tuple(texts[each.name])) if each.name in texts else each for each in inputs]
