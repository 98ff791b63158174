"""The report of `balance` as one HTML page, with its charts inside it."""

from base64 import b64encode
from xml.etree.ElementTree import Element, SubElement, tostring

from ruledsl.analysis.report import Balance
from ruledsl.diagnostics import printable
from ruledsl.publish.drawing import draw

_STYLE = """
body { font: 15px/1.4 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }
img { max-width: 100% }
table { border-collapse: collapse }
th, td { text-align: left; padding: .2em .8em .2em 0; border-bottom: 1px solid #ddd }
"""


def balance_page(report: Balance) -> str:
    page = Element("html", lang="en")
    head, body = SubElement(page, "head"), SubElement(page, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width")
    SubElement(head, "title").text = SubElement(body, "h1").text = printable(f"Balance of {report.title}")
    SubElement(head, "style").text = _STYLE
    chart = b64encode(draw(report.chart())).decode()
    SubElement(body, "img", src=f"data:image/svg+xml;base64,{chart}", alt=printable(report.subtitle))
    for grid in report.grids():
        SubElement(body, "h2").text = printable(grid.title)
        table = SubElement(body, "table")
        for number, cells in enumerate((grid.header, *grid.rows)):
            row = SubElement(table, "tr")
            for cell in cells:
                SubElement(row, "td" if number else "th").text = printable(cell)
    for note in report.notes():
        SubElement(body, "p").text = printable(note)
    return f"<!doctype html>\n{tostring(page, encoding='unicode', method='html')}\n"
