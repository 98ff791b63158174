"""Starts the workbench and a browser, for its tests and its benchmark."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NO_CHROMIUM = "there is no chromium on PATH, and the workbench is tested in a real browser"
_OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


class Server(NamedTuple):
    process: subprocess.Popen
    address: str
    port: int


@contextmanager
def serving(*args, **options):
    # -P, so that this behaves as the installed command does, which imports nothing from the current folder.
    line = [sys.executable, "-P", "-m", "ruledsl", "serve", "--port", "0", "--no-browser", *map(str, args)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, encoding="utf-8", **options) as process:
        try:
            found = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())
            assert found, "the workbench did not start"
            yield Server(process, found[0], int(found[1]))
        finally:
            process.terminate()


@contextmanager
def browsing():
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE) as browser,
    ):
        yield browser
