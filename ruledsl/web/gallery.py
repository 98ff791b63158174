"""The start page: unsaved work, the bundled rulesets, and a way to open a file."""

from collections import deque
from functools import cache
from hashlib import sha256
from urllib.parse import quote

from nicegui import html, run, ui
from nicegui.events import UploadEventArguments

import ruledsl
from ruledsl.files.reading import decode
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.values.text import label
from ruledsl.web.documents import Document
from ruledsl.web.parts import button

_sent: deque[tuple[str, bytes]] = deque(maxlen=20)


class _Unsaved(ui.element, component="gallery.js"):
    """Only the browser knows its drafts."""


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
        _Unsaved().props["opened-key"] = opened.key if opened else ""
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
            with html.li().classes("card"):
                html.h2("Your own system")
                html.p("Two guns and one roll, with comments that say what to change.").classes("help")
                with html.div().classes("bar"):
                    html.a("Start a new system", href="/new/system")
        with html.div().classes("bar"):
            upload = ui.upload(auto_upload=True, on_upload=_open, max_file_size=DEFAULT_LIMITS.file_bytes)
            upload.classes("hidden").on("rejected", lambda: ui.notify("That file is too large.", type="negative"))
            pick = f"() => getElement({upload.id}).$refs.qRef.pickFiles()"
            button("Open a file of yours", "folder_open", None).props("outline").on("click", js_handler=pick)
            with html.p().classes("own"):
                html.span("You then download your changes. To save them in place, run ")
                html.code("ruledsl serve mine.rules")


async def _open(event: UploadEventArguments) -> None:
    content, name = await event.file.read(), event.file.name
    event.sender.run_method("reset")
    try:
        decode(content, name)
    except ruledsl.RuleError as error:
        ui.notify(f"Not opened: {error.message}", type="negative")
        return
    stamp = sha256(content).hexdigest()[:16]
    _sent.append((stamp, content))
    ui.navigate.to(f"/opened/{stamp}/{quote(name, safe='')}")


def sent_file(stamp: str) -> bytes:
    """After a restart it is gone, and the page has only the browser's draft to show."""
    return dict(_sent).get(stamp, b"")


def _link(text: str, address: str, title: str) -> ui.element:
    link: ui.element = html.a(text, href=address, **{"aria-label": f"{text}: {title}"})
    return link
