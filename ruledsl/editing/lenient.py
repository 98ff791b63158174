"""Runs the checker for what it finds out, and not for its messages."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ruledsl.api.checking import parse_type
from ruledsl.checker.checker import fill_model, new_model
from ruledsl.checker.merge import Layer
from ruledsl.checker.model import Model
from ruledsl.checker.report import Report, Reported, TooManyMistakes
from ruledsl.checker.scopes import Scopes
from ruledsl.diagnostics import RuleError, Span
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.syntax import nodes as n
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Scope

Meanings = list[tuple[Span, object]]


class Checked(NamedTuple):
    """`meanings` is what the checker noted with `Report.refer`."""

    model: Model
    meanings: Meanings

    def term(self, formula: n.Node, scope: Scope) -> Term | None:
        """Check one more formula, and note its meanings too."""
        with suppress(TooManyMistakes, Reported):
            return Scopes(self.model, _noting(self.meanings), DEFAULT_LIMITS).formulas.term(formula, scope)
        return None


def check_leniently(layers: Sequence[Layer]) -> Checked:
    meanings: Meanings = []
    report = _noting(meanings)
    try:
        model = new_model(list(layers), report)
    except TooManyMistakes:
        model = new_model([layers[-1]._replace(body=())], _noting([]))
    with suppress(TooManyMistakes, RuleError):
        fill_model(model, parse_type, report, DEFAULT_LIMITS)
    return Checked(model, meanings)


def _noting(meanings: Meanings) -> Report:
    report = Report([])
    report.references = meanings
    return report
