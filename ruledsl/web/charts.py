"""Turns a panel of a chart's description into options for ECharts, which treats names and labels as text."""

from typing import Any

from ruledsl.analysis.figures import Axis, Panel, Series

Options = dict[str, Any]

_INK = "#4a5560"
_RULE = "#e6e3dc"
_LONGEST_UPRIGHT = 40


def options(panel: Panel) -> Options:
    names = [series.name for series in panel.series if series.name]
    x, y = _axis(panel.x, True), _axis(panel.y, False)
    if _is_sideways(panel):
        x, y = _axis(panel.y, True), _axis(panel.x, False) | {"inverse": True, "name": ""}
    digits = "value.toFixed(1) + '%'" if panel.y.percent else "+value.toFixed(2)"
    formatter = f"(value) => typeof value === 'number' ? {digits} : value ?? '-'"
    return {
        "animation": panel.kind == "bars",
        "animationDuration": 0,
        "animationDurationUpdate": 200,
        "textStyle": {"fontFamily": "Roboto, sans-serif"},
        "aria": {"enabled": True, "label": {"description": "A chart. Its figures are under The numbers."}},
        "grid": {"left": 4, "right": 14, "top": 30, "bottom": 4, "outerBoundsMode": "same"},
        "legend": {"show": len(names) > 1, "data": names, "type": "scroll", "top": 0, "right": 0},
        "tooltip": {"trigger": "axis", "confine": True, ":valueFormatter": formatter},
        "xAxis": x,
        "yAxis": y,
        "series": [drawn for series in panel.series for drawn in _series(panel, series)],
    }


def shape(panel: Panel) -> object:
    """ECharts merges new options into the old, which is only right between two charts of the same shape."""
    axes = [(axis.label, bool(axis.categories)) for axis in (panel.x, panel.y)]
    return panel.kind, _is_sideways(panel), axes, [series.name for series in panel.series]


def height(panel: Panel) -> int:
    """In pixels. Bars that lie on their sides each need a line for their name."""
    lines = len(panel.x.categories) if _is_sideways(panel) else 0
    return max(230, min(80 + lines * (10 + 8 * len(panel.series)), 1200))


def _is_sideways(panel: Panel) -> bool:
    """Whether it has bars whose names would not fit side by side."""
    names = panel.x.categories if panel.kind == "bars" else ()
    return any(not name.lstrip("+-")[:1].isdigit() for name in names[1:]) and sum(map(len, names)) > _LONGEST_UPRIGHT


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


def _series(panel: Panel, series: Series) -> list[Options]:
    style = {"name": series.name, "color": series.colour}
    if panel.kind == "bars":
        data = [(y, x) for x, y in series.points] if _is_sideways(panel) else [*series.points]
        return [style | {"type": "bar", "data": data, "barMaxWidth": 44, "barGap": "8%", "barCategoryGap": "22%"}]
    corners: list[tuple[float, float | None]] = [corner for run in series.runs for corner in (*run, (run[-1][0], None))]
    line = {"type": "line", "data": corners, "showSymbol": False, "lineStyle": {"type": series.dash, "width": 2.5}}
    marks = {"type": "line", "data": [*series.points], "symbol": "circle", "symbolSize": 5, "lineStyle": {"width": 0}}
    return [style | line | {"tooltip": {"show": False}}, style | marks]
