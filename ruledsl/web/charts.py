"""Turns a panel of a chart's description into options for ECharts, which treats names and labels as text."""

from collections.abc import Iterable
from typing import Any

from ruledsl.analysis.figures import XY, Axis, Panel, Series

Options = dict[str, Any]

_INK = "#4a5560"
_RULE = "#e6e3dc"
# What fits along a chart on a phone: letters side by side, and short names that are turned on end.
_MOST_LETTERS = 44
_MOST_ON_END = 24


def options(panel: Panel, gap: str) -> Options:
    """`gap` is written in the place of each bar that is missing."""
    x, y = _axis(panel.x, True), _axis(panel.y, False)
    if _is_sideways(panel):
        x, y = _axis(panel.y, True), _axis(panel.x, False) | {"inverse": True, "name": ""}
    if panel.kind == "bars":
        named = y if _is_sideways(panel) else x
        is_on_end = not (_is_sideways(panel) or _fits(panel.x.categories))
        named["axisLabel"] |= {"interval": 0, "hideOverlap": False, "rotate": 90 if is_on_end else 0, "fontSize": 11}
    digits = "value.toFixed(1) + '%'" if panel.y.percent else "+value.toFixed(2)"
    formatter = f"(value) => typeof value === 'number' ? {digits} : value ?? '-'"
    return {
        "animation": panel.kind == "bars",
        "animationDuration": 0,
        "animationDurationUpdate": 200,
        "textStyle": {"fontFamily": "Roboto, sans-serif"},
        "aria": {"enabled": True, "label": {"description": "A chart. Its figures are under The numbers."}},
        "grid": {"left": 4, "right": 14, "top": 30, "bottom": 4, "outerBoundsMode": "same"},
        "tooltip": {"trigger": "axis", "confine": True, ":valueFormatter": formatter},
        "xAxis": x,
        "yAxis": y,
        "series": [drawn for series in panel.series for drawn in _series(panel, series, gap)],
    }


def shape(panel: Panel) -> object:
    """ECharts merges new options into the old, which is only right between two charts of the same shape."""
    axes = [(axis.label, bool(axis.categories)) for axis in (panel.x, panel.y)]
    return panel.kind, _is_sideways(panel), axes, [series.name for series in panel.series]


def height(panel: Panel) -> int:
    """In pixels. Bars that lie on their sides each need a line for their name."""
    lines = len(panel.x.categories) if _is_sideways(panel) else 0
    return max(230, 80 + lines * (6 + 11 * len(panel.series)))


def _is_sideways(panel: Panel) -> bool:
    """Whether it has bars whose names would not fit side by side."""
    names = panel.x.categories if panel.kind == "bars" else ()
    return not _fits(names) and (len(names) > _MOST_ON_END or max(map(len, names)) > 3)


def _fits(names: tuple[str, ...]) -> bool:
    return len(names) * (max(map(len, names), default=0) + 1) <= _MOST_LETTERS


def _axis(axis: Axis, across: bool) -> Options:
    return {
        "type": "category" if axis.categories else "value",
        "data": [*axis.categories],
        "name": axis.label,
        "nameLocation": "middle" if across else "end",
        "nameGap": 26 if across else 14,
        "nameTextStyle": {"color": _INK, "align": "center" if across else "left"},
        "axisLabel": {"color": _INK, "hideOverlap": True, "width": 150, "overflow": "truncate"},
        "axisLine": {"onZero": False, "lineStyle": {"color": "#b9b5ab"}},
        "splitLine": {"lineStyle": {"color": _RULE}},
    }


def _bars(panel: Panel, series: Series, gap: str) -> list[Options]:
    """A missing bar is stood in for by one of no height, which has only its label."""
    is_sideways, present = _is_sideways(panel), {x for x, _ in series.points}

    def bars(points: Iterable[XY]) -> Options:
        data = [(y, x) if is_sideways else (x, y) for x, y in points]
        spacing = {"barMaxWidth": 44, "barGap": "8%", "barCategoryGap": "22%", "stack": series.colour + series.dash}
        return {"type": "bar", "name": series.name, "color": series.colour, "data": data, **spacing}

    missing = bars((x, 0) for x in range(len(panel.x.categories)) if gap and x not in present)
    label = {"show": True, "formatter": gap, "position": "right" if is_sideways else "top", "fontSize": 10}
    return [bars(series.points), missing | {"label": label | {"color": series.colour}, "tooltip": {"show": False}}]


def _series(panel: Panel, series: Series, gap: str) -> list[Options]:
    if panel.kind == "bars":
        return _bars(panel, series, gap)
    style = {"name": series.name, "color": series.colour}
    corners: list[tuple[float, float | None]] = [corner for run in series.runs for corner in (*run, (run[-1][0], None))]
    line = {"type": "line", "data": corners, "showSymbol": False, "lineStyle": {"type": series.dash, "width": 2.5}}
    marks = {"type": "line", "data": [*series.points], "symbol": "circle", "symbolSize": 5, "lineStyle": {"width": 0}}
    return [style | line | {"tooltip": {"show": False}}, style | marks]
