"""Draws a chart as SVG or PNG. pygal draws each panel, and the panels are stacked under one title and one legend."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor
from textwrap import wrap
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import pygal
from pygal.style import Style
from rich.cells import cell_len

from ruledsl.analysis.axes import round_step
from ruledsl.analysis.figures import Axis, Chart, Panel, Series
from ruledsl.diagnostics import RuleError, printable
from ruledsl.extras import require_extra

FORMATS = ("svg", "png")

_SVG = "http://www.w3.org/2000/svg"
_WIDTH = 800
_MARGIN = 20
_LETTER = 0.56  # About the width of a letter, as a share of the font's size.
_LONGEST_LABEL = 32
_FONT = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans', sans-serif"
_DASHES = {"solid": "none", "dashed": "7,5", "dotted": "2,3"}


def draw(chart: Chart, format: str = "svg") -> bytes:
    """The content of an SVG or a PNG file. PNG needs the `png` extra."""
    if format not in FORMATS:
        raise RuleError("bad-value", "a chart can be svg or png")
    svg = ElementTree.tostring(_page(chart), encoding="unicode")
    if format == "svg":
        return svg.encode()
    require_extra("png", "resvg_py", "a chart as .png, unlike .svg,")
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=2))


def _text(text: str) -> str:
    """XML has no way to write control characters, nor the two last code points of the basic plane."""
    return printable(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")


def _page(chart: Chart) -> Element:
    page = Element("svg", {"xmlns": _SVG, "width": str(_WIDTH), "font-family": _FONT, "role": "img"})
    SubElement(page, "title").text = _text(chart.title)
    SubElement(page, "rect", width="100%", height="100%", fill="#fff")
    y = _write(page, chart.title, _MARGIN, 10, 19, {"font-weight": "bold"})
    y = _write(page, chart.subtitle, _MARGIN, y, 13, {"fill": "#555"})
    y = _legend(page, max(chart.panels, key=lambda panel: len(panel.series)), y + 6)
    for number, panel in enumerate(chart.panels):
        if any(series.points for series in panel.series):
            drawn, height = _panel(panel, number)
            drawn.attrib |= {"y": str(y), "width": str(_WIDTH), "height": str(height)}
            page.append(drawn)
            y += height
    page.attrib |= {"height": str(y), "viewBox": f"0 0 {_WIDTH} {y}"}
    return page


def _write(page: Element, text: str, x: int, y: int, size: int, style: dict[str, str]) -> int:
    """Write some wrapped text below `y`, and say where it ends."""
    text = _text(text)
    letters = int((_WIDTH - _MARGIN - x) / (size * _LETTER) * len(text) / max(1, cell_len(text)))
    for line in wrap(text, max(1, letters), max_lines=4, placeholder=" …"):
        y += size + 6
        SubElement(page, "text", {"x": str(x), "y": str(y - 4), "font-size": str(size), **style}).text = line
    return y


def _legend(page: Element, panel: Panel, y: int) -> int:
    """pygal's own legend shows no dashes and cuts names short."""
    x, bottom = _MARGIN, y
    for series in (each for each in panel.series if each.name):
        width = int(cell_len(series.name) * 13 * _LETTER) + 56
        if x > _MARGIN and x + width > _WIDTH:
            x, y = _MARGIN, bottom
        is_line = panel.kind == "lines"
        stroke = {
            "stroke-width": "3" if is_line else "12",
            "stroke-dasharray": _DASHES[series.dash if is_line else "solid"],
        }
        SubElement(page, "path", stroke, d=f"M{x} {y + 11}h28", stroke=series.colour)
        bottom = _write(page, series.name, x + 34, y, 13, {})
        x += width
    return bottom


def _panel(panel: Panel, number: int) -> tuple[Element, int]:
    graph = _lines(panel) if panel.kind == "lines" else _bars(panel)
    svg = graph.render(is_unicode=True)
    # A panel's styles name it by its id. That is random, and the same chart should give the same file.
    root = ElementTree.fromstring(svg.replace(ElementTree.fromstring(svg).attrib["id"], f"chart-{number}"))
    for element in list(root.iter()):
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
    for element in list(root.iter()):
        element[:] = [child for child in element if child.tag not in ("script", "desc", "title")]
    return root, graph.config.height


def _graph(kind: Any, colours: list[str], **options: Any) -> Any:
    style = Style(
        background="#fff",
        font_family=_FONT,
        label_font_size=12,
        major_label_font_size=12,
        title_font_size=13,
        guide_stroke_color="#e2e2e2",
        major_guide_stroke_color="#e2e2e2",
        guide_stroke_dasharray="none",
        major_guide_stroke_dasharray="none",
        opacity="1",
        stroke_opacity="1",
        stroke_width="inherit",
        colors=colours,
    )
    return kind(
        style=style,
        width=_WIDTH,
        js=[],
        show_legend=False,
        truncate_label=-1,
        margin_top=12,
        y_labels_major_every=1,
        **options,
    )


def _ticks(axis: Axis, values: list[float], most: int, from_zero: bool) -> list[dict[str, Any]]:
    """Round places along an axis. A value axis runs from a tick to a tick, and takes in zero."""
    if axis.categories:
        return [{"label": _label(name), "value": place} for place, name in enumerate(axis.categories)]
    low, high = Fraction(min(values)), Fraction(max(values))
    if axis.percent and high > 60:
        high = Fraction(100)
    if from_zero:
        low, high = min(low, Fraction(0)), max(high, Fraction(0)) if low < 0 or high else Fraction(1)
    in_ones = not from_zero and all(value.is_integer() for value in values)
    step = round_step((high - low) / most, 1 if in_ones else Fraction(1, 10**9))
    first, last = (floor(low / step), ceil(high / step)) if from_zero else (ceil(low / step), floor(high / step))
    return [{"label": f"{float(step * n):.10g}", "value": float(step * n)} for n in range(first, last + 1)]


def _label(text: str) -> str:
    text = _text(text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _corners(series: Series) -> Iterator[tuple[float, float | None]]:
    for run in series.runs:
        yield from (*run, (run[-1][0], None))


def _lines(panel: Panel) -> Any:
    every = [point for series in panel.series for part in (series.points, *series.runs) for point in part]
    xs, ys = [x for x, _ in every], [y for _, y in every]
    x_ticks = _ticks(panel.x, xs, 12, False)
    y_ticks = _ticks(panel.y, ys, 6, True)
    graph = _graph(
        pygal.XY,
        [series.colour for series in panel.series] * 2,
        height=max(290 if len(panel.series) < 6 else 380, 20 * len(y_ticks) + 80),
        x_title=_text(panel.x.label),
        y_title=_text(panel.y.label),
        x_labels=x_ticks,
        y_labels=y_ticks,
        xrange=(min(xs), max(xs)),
        range=(y_ticks[0]["value"], y_ticks[-1]["value"]),
        x_label_rotation=30 if sum(len(tick["label"]) + 2 for tick in x_ticks) > 100 else 0,
        show_x_guides=True,
    )
    for place, series in enumerate(panel.series):
        # A line that later ones cover from end to end is made wider, so that it shows on either side of them.
        covers = sum(later.runs == series.runs and later.dash == "solid" for later in panel.series[place + 1 :])
        stroke = {"width": 2.2 + 2.6 * min(covers, 3), "dasharray": _DASHES[series.dash]}
        graph.add("", list(_corners(series)), show_dots=False, allow_interruptions=True, stroke_style=stroke)
    for series in panel.series:
        # Dots tie the lines to the table. Among many lines they are kept for points that no line would show.
        lone = [run[0] for run in series.runs if len(run) == 1]
        graph.add("", list(series.points) if len(panel.series) <= 3 else lone, stroke=False, dots_size=3)
    return graph


def _bars(panel: Panel) -> Any:
    """Long names go down the side, where there is room for them."""
    names = [_label(name) for name in panel.x.categories]
    longest = max(map(cell_len, names))
    are_numbers = all(name.lstrip("-")[:1].isdigit() for name in names if name != "(not shown)") and longest < 14
    sideways = not are_numbers or len(names) < 3
    ticks = _ticks(panel.y, [y for series in panel.series for _, y in series.points], 6, True)
    titles = [_text(panel.x.label), _text(panel.y.label)]
    graph = _graph(
        pygal.HorizontalBar if sideways else pygal.Bar,
        [series.colour for series in panel.series],
        height=90 + len(names) * (10 + 11 * len(panel.series)) if sideways else 290,
        x_title=titles[sideways],
        y_title=None if sideways else titles[1],
        x_labels=names[::-1] if sideways else names,
        y_labels=ticks,
        range=(ticks[0]["value"], ticks[-1]["value"]),
        x_label_rotation=45 if not sideways and len(names) * max(map(len, names[-2:-1]), default=0) > 84 else 0,
    )
    for series in panel.series:
        heights = dict(series.points)
        values = [heights.get(place) for place in range(len(names))]
        graph.add("", values[::-1] if sideways else values)
    return graph
