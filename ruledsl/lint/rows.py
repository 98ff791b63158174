"""Mistakes that show for only some rows of a table, or some choices: in a ladder's limits, or in a lookup."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, pairwise

from ruledsl.checker.model import Model
from ruledsl.diagnostics import Diagnostic, LimitError, Pointer, Span
from ruledsl.limits import Limits
from ruledsl.lint.guards import can_happen
from ruledsl.lint.trials import Testbed, Trial, Varied
from ruledsl.terms import kinds as t
from ruledsl.terms.fitting import written
from ruledsl.terms.kinds import Term
from ruledsl.values.tables import Table, UnknownRow
from ruledsl.values.text import quoted

ADD_THE_ROW = "add that row, or say what to use with `otherwise`"


def ladder_mistakes(model: Model, limits: Limits) -> list[Diagnostic]:
    """The ladders that some row puts out of order. They would give a wrong result, so they stop a ruleset loading."""
    found: list[Diagnostic] = []
    with suppress(LimitError):  # The engine still refuses such a ladder when a request comes to it.
        found.extend(one_for_each_place(_out_of_order(Testbed(model, limits)), limits))
    return found


def one_for_each_place(diagnostics: Iterable[Diagnostic], limits: Limits) -> Iterator[Diagnostic]:
    seen: set[Span | None] = set()
    for diagnostic in diagnostics:
        if diagnostic.span not in seen:
            seen.add(diagnostic.span)
            yield diagnostic
        if len(seen) > limits.diagnostics:
            return


def _each_value(trial: Trial) -> Iterator[tuple[Varied, str]]:
    """Each row or choice of each input that a trial reads, with the request that picks it."""
    for binding in trial.inputs if trial.terms else ():
        assert binding.domain
        kind = binding.domain.type
        for value in kind.rows if isinstance(kind, Table) else kind.choices() if kind.kind == "text" else ():
            yield {binding: value}, f"{binding.name} is {quoted(kind.show(value))}"


def _cell(trial: Trial, terms: Iterable[Term], varied: Varied) -> Span | None:
    """The first cell that these terms read. A link to another table counts only if it is all that they read."""
    fields = [term for term in trial.reached(terms) if isinstance(term, t.Cell) and term.type.kind != "list"]
    for field in sorted(islice(fields, 20), key=lambda field: field.type.kind == "row"):
        if (row := trial.value(field.row, varied)) is not None:
            span: Span = row.cell_span(field.column.position)
            return span
    return None


def _out_of_order(testbed: Testbed) -> Iterator[Diagnostic]:
    """Equal limits are fine here: that is how a row does without one of the steps."""
    for ladder, site in testbed.sites(t.Ladder):
        limits, show = ladder.limits, ladder.subject.type.show
        if all(isinstance(limit, t.Constant) for limit in limits):
            continue
        trial = Trial(testbed, site, limits)
        for varied, request in _each_value(trial):
            known = [pair for pair in zip(trial.terms, trial.values(varied), strict=True) if pair[1] is not None]
            falls = next(((a, b) for a, b in pairwise(known) if b[1] < a[1]), None)
            if falls and can_happen(trial, varied):
                (lower, low), (upper, high) = falls
                span = _cell(trial, [upper, lower], varied) or upper.span
                message = f"a ladder's limits must rise, but {show(high)} comes after {show(low)} when {request}"
                note = f"{written(upper)} follows {written(lower)} in the ladder at {site.term.span.place(span)}"
                yield Diagnostic(
                    "ladder-order",
                    message,
                    span,
                    "correct this, or the limit beside it",
                    (Pointer(note, site.term.span),),
                )


def endless_ladders(testbed: Testbed) -> Iterator[Diagnostic]:
    for ladder, site in testbed.sites(t.Ladder):
        if not isinstance(ladder.ending, t.Repeating):
            continue
        growth = ladder.ending.growth
        starts = [] if growth.adds else [(ladder.limits[-1], 0)]
        for term, least in [*starts, (ladder.ending.stride, growth.standstill)]:
            trial = Trial(testbed, site, [term])
            for varied, request in _each_value(trial):
                (value,) = trial.values(varied)
                if value is not None and value <= least and can_happen(trial, varied):
                    span = _cell(trial, trial.terms, varied) or term.span
                    message = f"`{growth.words}` never gets any further when {request}"
                    note = f"{written(term)} is then {term.type.show(value)} ({term.span.place(span)})"
                    hint = f"make it more than {least}, or keep this row away from the ladder with `if` or `refuse`"
                    yield Diagnostic("endless-ladder", message, span, hint, (Pointer(note, term.span),))


def missing_row(table: Table, trial: Trial, varied: Varied) -> UnknownRow | None:
    """What goes wrong, if anything does, at a lookup whose keys are the trial's terms."""
    keys = trial.values(varied)
    try:
        if None not in keys:
            table.find(*keys)
    except UnknownRow as error:
        return error if can_happen(trial, varied, catchable=True) else None
    return None


def missing_rows(testbed: Testbed) -> Iterator[Diagnostic]:
    """A lookup that two inputs feed is left alone, since a table need not allow every pair of them."""
    for lookup, site in testbed.sites(t.Lookup):
        if (site.call or lookup) not in testbed.uncaught:
            continue
        trial = Trial(testbed, site, lookup.keys)
        fixed = {binding for binding in trial.inputs if isinstance(binding.term, t.Constant)}
        for varied, request in _each_value(trial):
            if fixed <= varied.keys() and (error := missing_row(lookup.table, trial, varied)):
                span = _cell(trial, trial.terms[::-1], varied) or site.term.span
                note = f"{written(site.term)} needs it when {request} ({site.term.span.place(span)})"
                notes = (Pointer(note, site.term.span),)
                yield Diagnostic(
                    "unknown-row", error.message, span, error.hint or ADD_THE_ROW, notes, subject=error.subject
                )
