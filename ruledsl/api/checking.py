"""From parsed files to a ruleset."""

from pathlib import PurePath

from ruledsl.api.ruleset import Ruleset
from ruledsl.checker.checker import check_ruleset
from ruledsl.checker.merge import Layer
from ruledsl.checker.report import Report
from ruledsl.checker.tables.headers import ParseType
from ruledsl.diagnostics import Diagnostic, RulesetError, Span
from ruledsl.limits import Limits
from ruledsl.lint.rows import ladder_mistakes
from ruledsl.syntax import nodes as n


def parse_type(span: Span, limits: Limits) -> n.TypeName:
    from ruledsl.files.loader import shared_parser  # The players' page does without it.

    parsed: n.TypeName = shared_parser().parse(span, "type", limits)
    return parsed


def from_layers(
    layers: list[Layer], diagnostics: list[Diagnostic], limits: Limits, parse: ParseType = parse_type
) -> Ruleset:
    """Check parsed files. `diagnostics` holds the mistakes found so far; with any at the end, it raises them all."""
    model = check_ruleset(layers, parse, Report(diagnostics), limits)
    diagnostics = diagnostics or ladder_mistakes(model, limits)
    if diagnostics:
        raise RulesetError(diagnostics)
    return Ruleset(PurePath(layers[-1].source.name).stem, model, limits)
