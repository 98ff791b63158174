"""Cells that do not fit the type which their column takes from its other cells."""

from collections.abc import Iterator

from ruledsl.checker.model import Model
from ruledsl.diagnostics import Diagnostic, warning


def odd_cells(model: Model) -> Iterator[Diagnostic]:
    """One warning for each column."""
    for table in model.tables.values():
        for column in table.columns:
            if column.odd_cells:
                first, *others = (odd.mistake for odd in column.odd_cells)
                also = f", nor for {len(others)} more in this column" if others else ""
                notes = (f"players see it as it is, but formulas have no value for it{also}", *first.notes)
                yield warning("odd-cell", first.message, first.span, first.hint, *notes)
