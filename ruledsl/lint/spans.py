"""Gaps between the rows of a table of spans."""

import re
from collections.abc import Iterator
from itertools import pairwise
from math import floor, inf

from attrs import evolve

from ruledsl.diagnostics import Diagnostic, Subject, warning
from ruledsl.lint.trials import Testbed
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import reachable
from ruledsl.terms.kinds import Term
from ruledsl.values.numbers import Number
from ruledsl.values.spans import SPAN, Intervals
from ruledsl.values.tables import Index, Row, Table


def uncovered_numbers(testbed: Testbed, terms: list[Term]) -> Iterator[Diagnostic]:
    tried = [term.value for term in terms if isinstance(term, t.Given)]
    tried += [option for term in terms if isinstance(term, t.Otherwise) for option in term.options[:-1]]
    with_fallback = {part for part in reachable(tried) if isinstance(part, t.Lookup)}
    needed = {term.table for term in terms if isinstance(term, t.Lookup) and term not in with_fallback}
    optional = {term.table for term in with_fallback} - needed
    gaps = {
        table: list(_gaps(table, table.index, 0)) for table in testbed.model.tables.values() if table not in optional
    }
    yield from (gap for found in gaps.values() for gap in found)


def _after(number: Number | float, is_d66: bool) -> int:
    """The next number that a table should have. On a d66, 21 comes after 16."""
    following = floor(number) + 1
    while is_d66 and re.search("[07-9]", str(following)):
        following += 1
    return following


def _gaps(table: Table, index: Index, position: int) -> Iterator[Diagnostic]:
    """Keys that mostly stand apart, like the gauges 10, 12 and 16-20, list the sizes that exist and have no gaps."""
    for inner in index.things if position + 1 < len(table.keys) else ():
        yield from _gaps(table, inner, position + 1)
    if not isinstance(index, Intervals):
        return
    ends = [str(end) for each in index.intervals for end in (each.low, each.high) if abs(end) != inf]
    is_d66 = all(re.fullmatch("[1-6]{2,3}", end) for end in ends)
    joins = list(zip(pairwise(index.intervals), index.things[1:], strict=True))
    gaps = [(before, after, thing) for (before, after), thing in joins if _after(before.high, is_d66) < after.low]
    are_slips = all(b.low - a.high <= 2 and a.low < a.high and b.low < b.high for a, b, _ in gaps)
    if 2 * len(gaps) > len(joins) and not are_slips:
        return
    for before, after, row in gaps:
        while not isinstance(row, Row):
            row = row.things[0] if isinstance(row, Intervals) else next(iter(row.exact.values()))
        missing = Subject(str(_after(before.high, is_d66)), table.name)
        message = f"the table {table.name} has no row for {missing.word}"
        hint = "widen one of them, or add a row for the gap (its cells may be empty)"
        note = f"it lies between {SPAN.show(before)} and {SPAN.show(after)}"
        yield evolve(warning("gap", message, row.cell_span(position), hint, note), subject=missing)
