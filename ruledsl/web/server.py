"""The workbench's addresses, and the server that answers them."""

import logging
import os
import signal
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from socket import socket
from threading import Thread

import uvicorn
from fastapi import FastAPI, HTTPException
from nicegui import app, ui

from ruledsl.files.bundled import bundled_paths
from ruledsl.web.documents import Document
from ruledsl.web.gallery import gallery, sent_file
from ruledsl.web.loopback import HOST, OwnPageOnly
from ruledsl.web.workbench import workbench


def _add_pages(opened: Document | None) -> None:
    """No address names a file, so the page can reach only the one that was opened."""

    page = partial(ui.page, response_timeout=60)  # The usual 3 s is too little for a busy computer.

    def known(name: str) -> str:
        if name not in bundled_paths():
            raise HTTPException(404, "There is no such bundled ruleset.")
        return name

    @page("/")
    async def home() -> None:
        await (workbench(opened) if opened else gallery(None))

    @page("/rulesets")
    async def rulesets() -> None:
        await gallery(opened)

    @page("/rulesets/{name}")
    async def bundled(name: str) -> None:
        await workbench(Document.open(known(name)))

    @page("/house-rule/{name}")
    async def house_rule(name: str) -> None:
        await workbench(Document.house_rule(known(name)))

    @page("/new/system")
    async def new_system() -> None:
        await workbench(Document.new_system())

    @page("/opened/{stamp}/{name}")
    async def sent(stamp: str, name: str) -> None:
        await workbench(Document.copy_of(name, stamp, sent_file(stamp)))


def serve(opened: Document | None, listener: socket, announce: Callable[[str], None], open_browser: bool) -> None:
    """Runs until it is interrupted."""
    # Workers start with `python -m`, which would import a stranger's .py files from the folder of rulesets.
    os.environ["PYTHONSAFEPATH"] = "1"
    # Now and then asyncio misses how a worker ended that was stopped on purpose, and would say so in the terminal.
    logging.getLogger("asyncio").addFilter(lambda record: "will report returncode" not in str(record.msg))
    port = listener.getsockname()[1]

    def started() -> None:
        address = f"http://{HOST}:{port}/"
        announce(address)
        if open_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    _add_pages(opened)
    ui.add_css(Path(__file__).with_name("style.css"), shared=True)
    app.colors(primary="#1f5f8b", negative="#b3261e", positive="#256b45")
    app.config.socket_io_js_transports = ["websocket"]
    app.on_startup(started)
    site = FastAPI(openapi_url=None)
    ui.run_with(
        site,
        title="ruledsl",
        favicon="🎲",
        language="en-US",
        tailwind=False,
        binding_refresh_interval=None,
        gzip_middleware_factory=None,
        reconnect_timeout=30,
    )
    # Not uvloop, which fails if two of its loops start a process at once.
    config = uvicorn.Config(OwnPageOnly(site, port), loop="asyncio", log_level="warning", timeout_graceful_shutdown=2)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that Python cleans up, as it does after Ctrl+C.
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
