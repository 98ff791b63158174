"""Asks questions about every request to an action, or about a sample if that is too much work."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import ceil, prod
from typing import Any, NamedTuple, TypeVar

from attrs import define, field

from ruledsl.api.action import Action
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.space.candidates import Candidates, candidates
from ruledsl.space.diagrams import Diagram, TooBig
from ruledsl.space.lowered import Lowered
from ruledsl.space.searches import Search, sample
from ruledsl.space.spaces import Picks, Request, Space, fixed
from ruledsl.space.views import Cases, Effort, View

T = TypeVar("T")
Progress = Callable[[int, int], None]
_USUAL_ROWS = 30
_NO_END = 1 << 60


class Allowance(NamedTuple):
    """For each question: the steps of work on diagrams and on odds, and the size of a sample."""

    diagrams: int
    odds: int
    samples: int

    def scaled(self, action: Action) -> "Allowance":
        """It follows the limit named odds_steps, and grows with the longest table, up to ten times."""
        rows = max((len(table.rows) for table in action.model.tables.values()), default=0)
        share = Fraction(action.limits.odds_steps, DEFAULT_LIMITS.odds_steps)
        more = Fraction(min(10 * _USUAL_ROWS, max(_USUAL_ROWS, rows)), _USUAL_ROWS)
        return Allowance(ceil(self.diagrams * share * more), ceil(self.odds * share * more), ceil(self.samples * share))


@define
class Coverage:
    """What the answers about one action hold for.

    `requests` counts the combinations of the values that the inputs were tried at. If some question could not be put
    to them all, `searched` is the fewest that any question was put to. `tried` names the inputs that can have more
    values than were tried, such as numbers with no bounds, and says which they had.
    """

    action: str
    requests: int
    tried: dict[str, str] = field(factory=dict)
    searched: int | None = None

    @property
    def complete(self) -> bool:
        return self.searched is None

    def to_json(self) -> dict[str, Any]:
        counts = {"requests": self.requests, "searched": self.requests if self.searched is None else self.searched}
        return {"action": self.action, "complete": self.complete, **counts, "tried": self.tried}


def how_many(count: int) -> str:
    return f"{count:,}" if count < 10**7 else f"{count // 10 ** (len(str(count)) - 2) / 10} × 10^{len(str(count)) - 1}"


RAISE_THE_LIMIT = " Raise the limit named odds_steps to go further."


def coverage_words(coverage: Sequence[Coverage]) -> list[str]:
    """Sentences that say how far an answer holds."""
    whole = sum(each.requests for each in coverage if each.complete)
    searched = [each for each in coverage if not each.complete]
    lines = [
        f"Only searched {each.action}: {how_many(each.searched or 0)} of its {how_many(each.requests)} requests."
        + RAISE_THE_LIMIT
        for each in searched
    ]
    if whole and len(searched) < len(coverage):
        requests = f"all {how_many(whole)} requests" if whole > 1 else "the one request"
        lines.append(f"Covered {requests}{' to the others' * bool(searched)}.")
    if any(each.tried for each in coverage):
        lines[-1] += " Open-ended inputs were tried where the rules tell values apart."
    return lines


class Survey:
    """`sides` are one action, in one ruleset or in two. A question is a function of their views.

    `texts` has other candidates for some inputs. Questions about all the odds ask for `sparse` ones, which are fewer.
    `aims` give the regions that a search should try most, from the views of the whole space. Surveys that share
    their `cases` solve each once.
    """

    def __init__(
        self,
        sides: Sequence[Lowered],
        allowance: Allowance,
        texts: Mapping[str, Sequence[str | None]] | None = None,
        sparse: bool = False,
        aims: Iterable[Callable[..., Diagram]] = (),
        cases: Cases | None = None,
    ) -> None:
        self._aims = aims
        self._cases = {} if cases is None else cases
        self.sides = sides
        self.allowance = allowance
        self._allowed = allowance.scaled(sides[-1].action)
        self.inputs = fixed(candidates(sides, sparse), texts or {})
        self._written = [*dict.fromkeys(each.name for side in sides for each in side.slots)]
        tried = {each.name: each.tried for each in self.inputs if each.tried}
        size = prod(len(each.texts) for each in self.inputs)
        self.coverage = Coverage(sides[0].action.scope.name, size, self.in_order(tried))
        self._whole = self._views(Space(self.inputs, 0))
        self._whole[0].effort.sample_size = 3 * self._allowed.samples
        self._sampled: dict[tuple[str, ...], list[View]] = {}
        self._has_overrun = False

    def _views(self, space: Space) -> list[View]:
        effort = Effort(0)
        return [View(side, space, effort, self._cases) for side in self.sides]

    def in_order(self, request: Request) -> Request:
        """As the ruleset lists its inputs."""
        return {name: request[name] for name in self._written if name in request}

    def search(self, count: int) -> Search:
        plain = sample(self.inputs, {name for side in self.sides for name in side.needed}, count)
        return Search(self._whole, plain, self._allowed.diagrams // 2)

    @cached_property
    def _samples(self) -> list[Picks]:
        return self.search(self._allowed.samples).aimed(self._aims)

    def ask(self, question: Callable[..., T], free: Collection[str] = (), patience: int = 1) -> T:
        """An answer that is false has found nothing. After a question that was too big, the others get less.

        Until then, `patience` multiplies the allowance for odds.
        """
        share, space, covered = 32 if self._has_overrun else 1, self._whole[0].space, 0
        odds = self._allowed.odds // share if self._has_overrun else self._allowed.odds * patience
        with suppress(TooBig):
            answer = self._put(question, self._whole, self._allowed.diagrams // share, odds)
            covered = space.size - self._whole[0].effort.skipped
            if covered == space.size:
                return answer
        # If only some odds were too much work, a sample can still aim better at those.
        is_big = space.size > self._allowed.samples
        if not covered or (is_big and not answer):
            views = self._sample_views(tuple(free))
            answer = self._put(question, views, _NO_END, self._allowed.odds // 3)
            covered = max(covered, views[0].space.size - views[0].effort.skipped)
        self._has_overrun |= is_big
        if covered < (space.size if self.coverage.searched is None else self.coverage.searched):
            self.coverage.searched = covered
        return answer

    def glance(self, question: Callable[..., T], free: Collection[str] = ()) -> T:
        """Asks only the sample, for an answer that one request can settle. It is no part of the coverage."""
        return self._put(question, self._sample_views(tuple(free)), _NO_END, self._allowed.odds)

    def _sample_views(self, free: tuple[str, ...]) -> list[View]:
        """Each request of the sample is still tried with every candidate of the `free` inputs."""
        if free not in self._sampled:
            each = prod(len(each.texts) for each in self.inputs if each.name in free)
            samples = self._samples[:: max(1, min(each // 8, len(self._samples) // 30))]
            self._sampled[free] = self._views(Space(self.inputs, 0, samples, free))
        return self._sampled[free]

    def _put(self, question: Callable[..., T], views: list[View], steps: int, odds: int) -> T:
        effort = views[0].effort
        views[0].diagrams.steps, effort.steps, effort.skipped = steps, odds, 0
        return question(*views)

    def near(self, question: Callable[..., T], *requests: Request) -> T:
        """Asks about some requests with any of their inputs left out, to make simpler what a sample has shown."""
        texts = {name: dict.fromkeys([None, *(each.get(name) for each in requests)]) for name in self._written}
        inputs = [Candidates(each.name, tuple(texts[each.name])) for each in self.inputs]
        return self._put(question, self._views(Space(inputs, 0)), _NO_END, self._allowed.odds)
