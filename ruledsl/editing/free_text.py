"""Traces a term of plain text, which has no list of choices, back to the places where its values are written."""

from collections import defaultdict
from collections.abc import Iterator

from ruledsl.diagnostics import Span
from ruledsl.editing.raw_text import QUOTED
from ruledsl.terms import kinds as t
from ruledsl.terms.kinds import Term
from ruledsl.values.tables import Column, Table
from ruledsl.values.types import TEXT


class FreeText:
    """`given` has what examples give for each input, and `passed` what calls give for each parameter."""

    def __init__(self) -> None:
        self.given: defaultdict[object, list[Span]] = defaultdict(list)
        self.passed: defaultdict[object, list[Term]] = defaultdict(list)

    def note(self, term: Term) -> None:
        if isinstance(term, t.Call) and term.binding.inner:
            for parameter, argument in zip(term.binding.inner.names.values(), term.args, strict=False):
                self.passed[parameter].append(argument)

    def places(self, term: Term) -> Iterator[Span]:
        """In quotes, in the cells of a column, or on a `run` line."""
        waiting, seen = [term] if term.type is TEXT else [], set()
        while waiting:
            if (term := waiting.pop()) in seen:
                continue
            seen.add(term)
            match term:
                case t.Constant() if QUOTED.fullmatch(term.span.text):
                    yield term.span
                case t.Cell(row=t.BaseTerm(type=Table() as table)):
                    yield from cells(table, term.column)
                case t.Read(binding=binding) | t.Call(binding=binding):
                    yield from self.given[binding]
                    waiting += [*self.passed[binding], *filter(None, [binding.term])]
                case t.Otherwise():
                    waiting += term.options
                case t.Cases():
                    waiting += [*term.results, term.default]
                case t.Ladder():
                    waiting += term.results
                case t.Arm(result=inner) | t.Assume(value=inner):
                    waiting.append(inner)


def cells(table: Table, column: Column) -> Iterator[Span]:
    """A row that leaves a column out gives the span of its first cell."""
    return (cell for row in table.rows if (cell := row.cell_span(column.position)) != row.cell_span(0))
