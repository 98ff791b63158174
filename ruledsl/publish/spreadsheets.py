"""Odds, sweeps and comparisons as CSV, with figures that a spreadsheet reads as numbers."""

import csv
import io
import re
from collections.abc import Iterator
from fractions import Fraction

from ruledsl.analysis.axes import Swept
from ruledsl.analysis.comparison import Comparison
from ruledsl.analysis.points import Point
from ruledsl.analysis.sweeps import Sweep
from ruledsl.api.duel import Duel
from ruledsl.api.fight import Fight
from ruledsl.api.odds import Odds
from ruledsl.diagnostics import printable
from ruledsl.values.numbers import Number

Cell = str | Number | None

# Text that a spreadsheet would run as a formula, or turn into a number or a date: .380, 7.62, 007, 30-06, 1/2, 5e3.
# A plain whole number comes to no harm.
_MISREAD = re.compile(r"[=+@-]|(?!(0|[1-9][0-9]{0,10})$)\$?\.?[0-9][0-9.,:/-]*(e[+-]?[0-9]+|%)?$", re.IGNORECASE)


def to_csv(result: Odds | Fight | Duel | Sweep | Comparison) -> str:
    """A chance is from 0 to 1. A row is an outcome of `Odds`, a round of a fight or a duel, and otherwise a point."""
    match result:
        case Odds():
            rows = _outcomes(result)
        case Fight():
            rows = _fight(result)
        case Duel():
            rows = _duel(result)
        case Sweep():
            rows = _sweep(result)
        case Comparison():
            rows = _sides(result)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_written, row) for row in rows)
    return text.getvalue()


def _written(cell: Cell) -> str:
    if isinstance(cell, str):
        text = printable(cell)
        return "'" + text if _MISREAD.match(text.strip()) else text  # A spreadsheet's own sign for "this is text".
    return "" if cell is None else str(cell) if cell.denominator == 1 else f"{float(cell):.15g}"


def _outcomes(odds: Odds) -> Iterator[list[Cell]]:
    yield ["output", "value", "chance", "at least"]
    for name, each in odds.within_limits()[0].items():
        for text, chance, at_least in each.rows():
            yield [name, Fraction(text) if each.kind == "number" and at_least else text, chance, at_least]


def _fight(fight: Fight) -> Iterator[list[Cell]]:
    yield ["rounds", "chance", "by then"]
    yield from ([count, chance, fight.rounds.by(count)] for count, chance in fight.rounds.items())
    yield ["never", fight.never, None]


def _duel(duel: Duel) -> Iterator[list[Cell]]:
    yield ["rounds", *duel.chances, "over by then"]
    yield ["any", *duel.chances.values(), 1 - duel.never]
    for count, (first, second, together) in duel.by_round().items():
        yield [count, first, second, together, None, duel.rounds.by(count)]


def _headings(by: tuple[Swept, ...]) -> list[Cell]:
    return [f"{axis.name} ({axis.unit})" if axis.unit else axis.name for axis in by]


def _inputs(by: tuple[Swept, ...], point: Point) -> list[Cell]:
    return [(axis.amounts or axis.values)[axis.values.index(point.inputs[axis.name])] for axis in by]


def _note(point: Point) -> str:
    error = point.error or point.limit_error
    return f"{'refused' if point.refused else 'n/a'}: {error.message}" if error else ""


def _sweep(sweep: Sweep) -> Iterator[list[Cell]]:
    yield [*_headings(sweep.by), *(measure.title for measure in sweep.measures), "note"]
    for point in sweep:
        yield [*_inputs(sweep.by, point), *(measure.value(point) for measure in sweep.measures), _note(point)]


def _sides(comparison: Comparison) -> Iterator[list[Cell]]:
    titles = [f"{measure.title} ({name})" for measure in comparison.measures for name in (*comparison.names, "change")]
    yield [*_headings(comparison.by), *titles, "changed", *(f"note ({name})" for name in comparison.names)]
    for pair, changed in zip(comparison, comparison.changed, strict=True):
        figures = [cell for each in comparison.measures for cell in (*map(each.value, pair), each.difference(*pair))]
        yield [*_inputs(comparison.by, pair[0]), *figures, "yes" if changed else "no", *map(_note, pair)]
