"""A server with one file, and a browser on it."""

import os

import pytest
from serving import CHROMIUM, NO_CHROMIUM, browsing, serving
from workbench_page import GUNS, PATIENCE, Workbench

# Run by the server and its workers as they start. It makes the odds of one formula take an hour on any machine.
SLOW_ODDS = """
import time, ruledsl
odds = ruledsl.Ruleset.odds
ruledsl.Ruleset.odds = lambda *args, **more: time.sleep(3600) if more.get("of") == ["slow"] else odds(*args, **more)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rules")


@pytest.fixture(scope="module")
def server(folder, tmp_path_factory):
    (folder / "mine.rules").write_text(GUNS)
    (folder / "anyio.py").write_text("raise SystemExit('a file beside the ruleset was run')")
    aside = tmp_path_factory.mktemp("aside")
    (aside / "sitecustomize.py").write_text(SLOW_ODDS)
    env = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [str(aside), os.environ.get("PYTHONPATH")]))}
    with (aside / "errors").open("w") as log, serving("mine.rules", cwd=folder, stderr=log, env=env) as server:
        yield server
    assert (aside / "errors").read_text() == ""
    assert {path.name for path in folder.iterdir()} == {"mine.rules", "anyio.py"}


@pytest.fixture(scope="module")
def context():
    """One for all the tests, so that scripts are fetched and compiled once."""
    if not CHROMIUM:
        pytest.skip(NO_CHROMIUM)
    with browsing() as browser:
        context = browser.new_context(viewport={"width": 1440, "height": 900})
        context.set_default_timeout(PATIENCE)
        yield context


@pytest.fixture
def bench(context, server, folder):
    """Fails the test if the page has a script error, or asks for anything from elsewhere."""
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda each: each.url.startswith((server.address, "data:", "blob:")) or faults.append(each.url))
    yield Workbench(page, server, folder / "mine.rules")
    page.goto(server.address + "rulesets")
    page.evaluate("localStorage.clear()")
    page.close()
    assert faults == []
