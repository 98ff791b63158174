"""A chart as plain data, for any plotting library to draw. None of its text is escaped."""

from typing import NamedTuple

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart. Their yellow is too faint.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("solid", "dashed", "dotted")

XY = tuple[float, float]


class Axis(NamedTuple):
    """`label` includes the unit. With `categories`, the places 0, 1, 2 and so on stand for them, in order."""

    label: str
    categories: tuple[str, ...] = ()
    percent: bool = False


class Series(NamedTuple):
    """`points` are the bars, or the values to mark. `runs` are the unbroken lines, with a gap where the rules refuse.

    A run is drawn straight from corner to corner: a step is already two corners, one above the other.
    """

    name: str
    colour: str
    dash: str
    points: tuple[XY, ...]
    runs: tuple[tuple[XY, ...], ...] = ()


class Panel(NamedTuple):
    """`kind` is "bars", whose `x` always has categories, or "lines". A percentage runs from 0 to 100."""

    kind: str
    x: Axis
    y: Axis
    series: tuple[Series, ...]


class Chart(NamedTuple):
    """A series has the same colour and dash in each of the panels."""

    title: str
    subtitle: str
    panels: tuple[Panel, ...]
