"""The page that offers the bundled rulesets."""

from functools import cache

from nicegui import html, run, ui

import ruledsl
from ruledsl.values.text import label
from ruledsl.web.documents import Document


@cache
def _rulesets() -> dict[str, ruledsl.Ruleset]:
    return {name: ruledsl.load(name) for name in ruledsl.bundled()}


async def gallery(opened: Document | None) -> None:
    rulesets = await run.io_bound(_rulesets) or {}
    with html.header().classes("top"):
        html.span("ruledsl").classes("brand")
        if opened:
            html.a(f"Back to {opened.file_name}", href="/").classes("back")
    with html.main().classes("gallery"):
        html.h1("Pick a ruleset")
        html.p("Open one to roll it and see its odds, or start a house rule: a short file of changes on top of it.")
        with html.ul():
            for name, rules in rulesets.items():
                with html.li().classes("card"):
                    html.h2(rules.title)
                    html.p(" ".join(rules.credits)).classes("help")
                    html.p(" · ".join(map(label, rules.actions))).classes("offers")
                    with html.div().classes("bar"):
                        _link("Open", f"/rulesets/{name}", rules.title).classes("main")
                        _link("Start a house rule", f"/house-rule/{name}", rules.title)
        with html.p().classes("own"):
            html.span("To work on a file of your own and save it from here, run ")
            html.code("ruledsl serve mine.rules")


def _link(text: str, address: str, title: str) -> ui.element:
    link: ui.element = html.a(text, href=address, **{"aria-label": f"{text}: {title}"})
    return link
