"""The report of `balance` as one HTML page, with its charts inside it."""

from base64 import b64encode
from xml.etree.ElementTree import Element, SubElement, tostring

from ruledsl.analysis.figures import Chart, Panel
from ruledsl.analysis.grids import Grid
from ruledsl.analysis.report import Balance
from ruledsl.api.distribution import decimal
from ruledsl.diagnostics import printable
from ruledsl.publish.drawing import draw

_STYLE = """
body { font: 15px/1.4 system-ui, sans-serif; max-width: 76em; margin: 2em auto; padding: 0 1em; color: #1a1a1a }
h2 { margin: 1.6em 0 .4em }
p { color: #555 }
img { max-width: 100% }
section { display: flex; flex-wrap: wrap; gap: 1em 2em; align-items: flex-start }
section img { flex: 1 1 28em; min-width: 0; max-width: 800px }
div { max-width: 100%; overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; print-color-adjust: exact }
th, td { text-align: left; vertical-align: top; padding: .2em .5em; border-bottom: 1px solid #ddd }
tr > :first-child { white-space: nowrap }
.figures tr > :not(:first-child) { text-align: right }
.scores { font-size: 12px; white-space: nowrap }
.scores th, .scores td { padding: .2em .3em }
.best { font-weight: bold }
"""


def balance_page(report: Balance) -> str:
    page = Element("html", lang="en")
    head, body = SubElement(page, "head"), SubElement(page, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width")
    SubElement(head, "title").text = SubElement(body, "h1").text = printable(f"Balance of {report.title}")
    SubElement(head, "style").text = _STYLE
    subtitle, *notes = report.notes()
    SubElement(body, "p").text = printable(subtitle)
    by_distance, *modifiers = report.chart().panels
    _section(body, report.lead_grid(), by_distance)
    _scores(body, report)
    if report.dominated:
        _section(body, report.dominated_grid())
    if modifiers:
        _section(body, report.modifier_grid(), *modifiers)
    for note in notes:
        SubElement(body, "p").text = printable(note)
    return f"<!doctype html>\n{tostring(page, encoding='unicode', method='html')}\n"


def _section(body: Element, grid: Grid, panel: Panel | None = None) -> Element:
    """Adds a grid under its title, with any chart beside it, and gives its table."""
    SubElement(body, "h2").text = printable(grid.title)
    section = SubElement(body, "section")
    table = SubElement(SubElement(section, "div"), "table", {"class": "figures" * grid.has_figures})
    for number, cells in enumerate((grid.header, *grid.rows)):
        row = SubElement(table, "tr")
        for cell in cells:
            SubElement(row, "td" if number else "th").text = printable(cell)
    if panel:
        chart = b64encode(draw(Chart("", "", (panel,)))).decode()
        SubElement(section, "img", src=f"data:image/svg+xml;base64,{chart}", alt=printable(f"Chart: {panel.y.label}"))
    return table


def _scores(body: Element, report: Balance) -> None:
    """Every row at every distance. The better a score, the darker its cell."""
    rows = report.ranked()
    cells = [(row, *("" if each is None else decimal(each) for each in report.scores[row])) for row in rows]
    title = f"Mean {report.formula} of every {report.table}" + f", up to each {report.distance}" * bool(report.distance)
    table = _section(body, Grid(title, (report.table, *(report.distances or [report.formula])), (*cells,)))
    table.set("class", "figures scores")
    amounts = [each for row in rows for each in report.scores[row] if each is not None]
    worst, best = (max(amounts), min(amounts)) if report.until else (min(amounts), max(amounts))
    for row, line in zip(rows, table[1:], strict=True):
        for score, lead, cell in zip(report.scores[row], report.best, line[1:], strict=True):
            if score is not None and best != worst:
                cell.set("style", f"background: rgb(0 114 178 / {float((score - worst) / (best - worst)) / 2:.2f})")
            if row in lead.rows:
                cell.set("class", "best")
    SubElement(body, "p").text = "Darker is better, and the best in each column is bold. An empty cell is not allowed."
