"""Drives the players' page in a browser, always with a local copy of its runtime."""

import os
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from serving import CHROMIUM, NO_CHROMIUM

from ruledsl.players.runtime import VERSION

RUNTIME = Path(os.environ.get("RULEDSL_TEST_PYODIDE") or Path(__file__).parents[2] / "node_modules/pyodide")
NO_RUNTIME = f"the players' page needs `npm install --no-save pyodide@{VERSION}`"
# Why the page cannot be tried here, or "".
LACKING = NO_CHROMIUM if not CHROMIUM else "" if RUNTIME.is_dir() else NO_RUNTIME


@contextmanager
def hosting(folder, to_any_site=False):
    """The address of a plain static host on this computer."""

    class Handler(SimpleHTTPRequestHandler):
        def end_headers(self):
            if to_any_site:
                self.send_header("Access-Control-Allow-Origin", "*")
            super().end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class Player:
    def __init__(self, page):
        self.page = page
        self.headline = page.locator("#latest h2")
        self.problem = page.locator("#problem")

    def open(self, address):
        self.page.goto(address)
        self.page.wait_for_selector("#play:visible, #status.notice")
        assert self.page.locator("#play").is_visible(), self.page.inner_text("#status")
        return self.settled()

    def settled(self):
        self.page.wait_for_selector("#play[aria-busy=false]")
        return self

    def field(self, name):
        return self.page.locator("#play").get_by_label(name, exact=True)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settled()

    def more(self, is_open=True):
        self.page.locator("#more").evaluate("(more, open) => (more.open = open)", is_open)

    def give(self, request):
        """Fill in a request as a player would, box by box."""
        self.more()
        for name, text in request.items():
            box = self.field(name.replace("_", " ").capitalize())
            kind = box.evaluate("(box) => box.type")
            if kind == "checkbox":
                box.set_checked(text == "yes")
            else:
                (box.fill if kind == "text" else box.select_option)(text)
            self.settled()
        self.more(False)

    def roll_seed(self, seed):
        self.more()
        self.page.fill("#seed", str(seed))
        self.more(False)
        self.press("Roll")

    def throw(self, button, *answers):
        self.press(button)
        for answer in answers:
            self.page.fill("#dice", answer)
            self.press("OK")
