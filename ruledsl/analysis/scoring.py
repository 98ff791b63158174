"""What `balance` ranks rows by: the mean of a formula, or the rounds that a fight takes."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from ruledsl.analysis.fights import Asked
from ruledsl.api.ruleset import Otherwise, Request, Ruleset
from ruledsl.diagnostics import LimitError, Refused, RuleError
from ruledsl.space.surveys import Progress


class Score(NamedTuple):
    """The greater of two is the better. So a fight that may never end is worse than any that is sure to.

    `merit` is the `amount` itself, or minus that where less is better.
    """

    chance_of_ending: Fraction
    merit: Fraction
    amount: Fraction


Scores = dict[str, list[Score | None]]  # For each row, at each distance. None if that is not allowed.
Scorer = Callable[[dict[str, str]], Score]  # Takes the inputs that vary.


def by_mean(rules: Ruleset, action: str, request: Request, formula: str) -> Scorer:
    def score(inputs: dict[str, str]) -> Score:
        mean = rules.odds(action, {**request, **inputs}, of=formula)[formula].mean or Fraction(0)
        return Score(Fraction(1), mean, mean)

    return score


def by_rounds(rules: Ruleset, action: str, request: Request, until: str, otherwise: Otherwise) -> Scorer:
    """All the fights share one budget."""
    (question,) = Asked((), 1, until, otherwise, None).questions([rules], action, request)

    def score(inputs: dict[str, str]) -> Score:
        point = question.point_within_limits(inputs)
        if point.error:
            raise point.error
        if (mean := point["rounds"].mean) is None:
            raise Refused("refused", f"no fight can end in {until}")
        return Score(point["never"].chance(False), -mean, mean)

    return score


class Scoring(NamedTuple):
    """A score as the row in the input `table` and the `distance` vary."""

    scorer: Scorer
    table: str
    distance: str | None

    def score(self, row: str, distance: str | None, more: dict[str, str] | None = None) -> Score | RuleError:
        at = {self.distance: distance} if self.distance and distance else {}
        try:
            return self.scorer({self.table: row, **at, **(more or {})})
        except LimitError:
            raise
        except RuleError as error:
            return error

    def scores(self, rows: Sequence[str], distances: Sequence[str | None], progress: Progress | None = None) -> Scores:
        found = {}
        for done, row in enumerate(rows):
            if progress:
                progress(done, len(rows))
            found[row] = [self.score(row, distance) for distance in distances]
        errors = [each for scores in found.values() for each in scores if isinstance(each, RuleError)]
        if len(errors) == len(rows) * len(distances):
            raise next((error for error in errors if not isinstance(error, Refused)), errors[0])
        return {row: [None if isinstance(each, RuleError) else each for each in found[row]] for row in rows}
