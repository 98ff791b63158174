"""The workbench in Chromium, from the end of the typing pause to fresh messages and odds. Median wall time."""

import re
import sys
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import HERE, ROOT, Disagreement, Row, under

import ruledsl

sys.path.append(str(HERE.parent / "support"))
from serving import CHROMIUM, NO_CHROMIUM, browsing, serving

LIMIT = 0.127  # The slowest of these in 0.1.0, on the machine that docs/speed.md names.
PAUSE = int(re.search(r"PAUSE_MS = (\d+)", (ROOT / "ruledsl/web/editor.js").read_text("utf-8"))[1]) / 1000
# The messages come before the odds, so the time ends with the frame that shows the new figure.
STOPWATCH = """(wanted) => {
  window.lap = new Promise((resolve) => {
    let start;
    addEventListener("keydown", (event) => (start = event.timeStamp), { once: true, capture: true });
    new MutationObserver((_, observer) => {
      if (!document.querySelector(".figures").textContent.includes(wanted)) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    }).observe(document.querySelector(".figures"), { childList: true, subtree: true, characterData: true });
  });
}"""


def with_probe(text):
    """The attack gains an output whose mean is 3.5 more than the number on the last line."""
    return re.sub(r"(?m)^action attack\b.*", r"\g<0>\nshow probe = roll(d6) + probed", text, count=1) + "\nprobed = 0"


@contextmanager
def typist(settings):
    """Gives a function from a ruleset's text to the time that a keystroke in it takes."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "timed.rules")).touch()
        with serving(path) as server, browsing() as browser:

            def time_of(text):
                path.write_text(with_probe(text), "utf-8")
                with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
                    page.goto(server.address)
                    page.locator(".cm-content").press("Control+End")
                    page.locator(".figure", has_text="mean probe").wait_for()
                    return median([keystroke(page, number % 9 + 1) for number in range(2 * settings.rounds + 2)][1:])

            yield time_of


def keystroke(page, digit):
    # All but the list of messages, whose search of every request waits for a long pause and then takes seconds.
    page.wait_for_function("!document.querySelector('[aria-busy=true]:not(.messages > ul)')")
    page.keyboard.press("Shift+ArrowLeft")
    page.evaluate(STOPWATCH, f"mean probe{digit + 3.5:.2f}")
    page.keyboard.press(str(digit))
    milliseconds = page.evaluate("Promise.race([lap, new Promise((resolve) => setTimeout(resolve, 60000))])")
    if milliseconds is None:
        raise Disagreement(f"the page never showed a mean of {digit + 3.5}")
    return milliseconds / 1000 - PAUSE


def keystrokes(settings):
    with typist(settings) as time_of:
        for name in ruledsl.bundled():
            yield under(f"keystroke, {name}", time_of(ruledsl.load(name).text), LIMIT)


WORKLOADS = {"keystrokes": keystrokes if CHROMIUM else lambda _: [Row(f"skipped: {NO_CHROMIUM}")]}
