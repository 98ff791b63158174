"""Runs every lint on a ruleset that has loaded."""

from collections.abc import Iterator
from itertools import chain

from ruledsl.checker.model import Model
from ruledsl.diagnostics import Diagnostic, LimitError, warning
from ruledsl.limits import Limits
from ruledsl.lint.branches import never_applying
from ruledsl.lint.cells import odd_cells
from ruledsl.lint.names import bindings, shared_rolls, unused_names
from ruledsl.lint.rows import endless_ladders, missing_rows, one_for_each_place
from ruledsl.lint.slips import likely_slips
from ruledsl.lint.spans import uncovered_numbers
from ruledsl.lint.trials import Testbed
from ruledsl.terms.dependencies import reachable


def lint(model: Model, limits: Limits) -> Iterator[Diagnostic]:
    """An error counts wherever it is. A warning about an inherited line is left for the check of its own file."""
    testbed = Testbed(model, limits)
    run = set(testbed.terms)
    idle = reachable(term for binding in bindings(model) for term in binding.own_terms if term not in run)
    terms = [*testbed.terms, *(term for term in idle if term not in run)]
    found = chain(
        unused_names(model, terms),
        odd_cells(model),
        shared_rolls(model),
        likely_slips(model, terms),
        never_applying(terms),
        endless_ladders(testbed),
        missing_rows(testbed),
        uncovered_numbers(testbed, terms),
    )
    inherited = {layer.source for layer in model.merged.layers[:-1]}
    own = (each for each in found if each.severity == "error" or not (each.span and each.span.source in inherited))
    try:
        yield from one_for_each_place(own, limits)
    except LimitError as error:
        yield warning("limit", f"not every row and roll could be tried: {error.message}", error.span, error.hint)
