"""The checker's two ways in: a whole ruleset, and one more formula about a ruleset that has passed."""

from contextlib import suppress
from typing import TypeVar

from ruledsl.checker.domains import declare_scale, declare_units
from ruledsl.checker.handouts import check_handout_lines
from ruledsl.checker.merge import Layer, merge
from ruledsl.checker.model import Model
from ruledsl.checker.report import Report, TooManyMistakes, duplicate, one_to_a_line
from ruledsl.checker.scopes import Scopes
from ruledsl.checker.tables.building import Tables
from ruledsl.checker.tables.headers import ParseType
from ruledsl.diagnostics import RuleError, RulesetError
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.terms.fitting import TOTALLED
from ruledsl.terms.kinds import StandIn, Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.text import listing

NamedNode = TypeVar("NamedNode", bound=n.Named)


def check_ruleset(layers: list[Layer], parse_type: ParseType, report: Report, limits: Limits) -> Model:
    """The model is fit to run only if nothing was reported."""
    report.most = limits.diagnostics
    try:
        model = new_model(layers, report)
        fill_model(model, parse_type, report, limits)
    except TooManyMistakes:
        raise RulesetError(report.diagnostics) from None
    if report.diagnostics:
        from ruledsl.checker.misspellings import blame_definitions  # Only a mistake pays for these imports.
        from ruledsl.checker.replacements import blame_replacements

        blamed = blame_definitions([*blame_replacements(report.diagnostics, model.merged)], layers)
        report.diagnostics[:] = one_to_a_line(blamed)
    return model


def new_model(layers: list[Layer], report: Report) -> Model:
    merged = merge(layers, report)
    return Model(merged, Scope("file", "", None, 0, merged.body))


def fill_model(model: Model, parse_type: ParseType, report: Report, limits: Limits) -> None:
    merged = model.merged
    blocks = [node for node in merged.body if isinstance(node, n.Block)]
    _unique([node for node in merged.body if isinstance(node, n.Unit)], "unit", report)
    declare_units(model, report, limits)
    types = [node for node in merged.body if isinstance(node, n.Scale)] + [b for b in blocks if b.kind == "table"]
    types = _unique(types, "name", report)
    for node in types:
        if isinstance(node, n.Scale):
            declare_scale(model, node, report)
    Tables(model, parse_type, report, limits).build([node for node in types if isinstance(node, n.Block)])
    for clash in merged.clashes.unsettled():
        report.add(clash)
    Scopes(model, report, limits).check(_unique([b for b in blocks if b.kind == "action"], "action", report))
    check_handout_lines(model, report)


def _unique(nodes: list[NamedNode], noun: str, report: Report) -> list[NamedNode]:
    first: dict[str, NamedNode] = {}
    for node in nodes:
        other = first.setdefault(node.name.name, node)
        if other is not node:
            report.add(duplicate(f"the {noun} {node.name.name}", node.name.span, other.name.span))
    return list(first.values())


def query_scope(action: Scope) -> Scope:
    """Where a formula about an action's results stands. In it, a state has the value that the action leaves."""
    return Scope("query", action.name, action, 0)


def check_query(model: Model, scope: Scope, node: n.Node, limits: Limits) -> Term:
    """Check a formula against a finished model, which it leaves unchanged."""
    report = Report([])
    with suppress(TooManyMistakes), report.about(node.span):
        return Scopes(model, report, limits).formulas.term(node, scope)
    raise RulesetError(report.diagnostics)


def check_totals_query(model: Model, action: Scope, node: n.Node, limits: Limits) -> Binding:
    """Check a formula about several rounds of an action. Its parameters are the totals and the final states."""
    scope = Scope("call", action.name, model.file, 1)
    kinds = {name: term.type for name, term in action.outputs.items() if term.type.kind in TOTALLED}
    states = {
        name: state.domain.type for name, state in model.file.names.items() if state.domain and state.kind == "state"
    }
    for name, kind in (states | kinds).items():
        scope.names[name] = Binding(name, "parameter", scope, node, term=StandIn(kind, node.span))
    try:
        term = check_query(model, scope, node, limits)
        if term.random:
            raise RuleError("wrong-type", "over several rounds, this formula cannot roll dice of its own", node.span)
    except RuleError as error:
        notes = [*error.notes, f"over several rounds, a formula can read {listing(scope.names)}"]
        message, hint = error.message, error.hint
        if error.code == "unknown-name" and error.span and error.span.text in action.names:
            message = f"{error.span.text} has no total over several rounds"
            hint = f"add a `show` line to {action.name} with a number or a yes/no test about it, and use that name"
        raise RuleError(error.code, message, error.span, hint, notes) from None
    return Binding("", "value", model.file, node, term=term, inner=scope)
