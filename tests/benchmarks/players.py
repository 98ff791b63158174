"""The players' page in Chromium, opened from a disk with its runtime beside it. Median wall time."""

import json
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from harness import HERE, Disagreement, Row, duration, under

import ruledsl

sys.path.append(str(HERE.parent / "support"))
from players_page import LACKING, RUNTIME, Player
from serving import browsing

FIRST_LIMIT, LATER_LIMIT = 1.5, 0.1
# Taps Roll, with a seed, once the page can be played. The time ends with the frame that shows the result.
TAP = """async (seed) => {
  const until = (test) => new Promise((resolve) => {
    const observer = new MutationObserver(() => test() && (observer.disconnect(), resolve()));
    test() ? resolve() : observer.observe(document, { childList: true, subtree: true, attributes: true });
  });
  await until(() => document.querySelector("#play:not([hidden])"));
  const tapped = performance.now();
  document.querySelector("#seed").value = seed;
  document.querySelector("#roll").click();
  await until(() => document.querySelector("#latest > small:last-child")?.textContent.endsWith(`seed ${seed}`));
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const times = [performance.getEntriesByName("python started")[0].startTime, tapped, performance.now()];
  return times.map((time) => time / 1000);
}"""


def visit(browser, path, rules):
    """Pyodide's own start, the time from there to the first roll, and the time of a later roll. Nothing is cached."""
    scene = ruledsl.Scene(rules)
    scene.load_example()
    key = f"ruledsl players' scene of {rules.name}, {rules.title}"
    with browser.new_context(viewport={"width": 390, "height": 700}) as context:
        context.add_init_script(f"localStorage.setItem({json.dumps(key)}, {json.dumps(json.dumps(scene.to_json()))})")
        player, times = Player(context.new_page()), []
        player.page.goto(path.as_uri())
        for seed in range(8):
            times.append(player.page.evaluate(TAP, seed))
            if player.headline.inner_text() != rules.run(scene.action, scene.request, seed=seed).explanation().headline:
                raise Disagreement(f"the page rolled something else with seed {seed}")
            player.press("Undo")
    started, _, first = times[0]
    return started, first - started, median(shown - tapped for _, tapped, shown in times[1:])


def rolls(settings):
    with TemporaryDirectory() as folder, browsing() as browser:
        for name in ruledsl.bundled():
            rules, path = ruledsl.load(name), Path(folder, "table.html")
            ruledsl.share(rules, path, runtime=RUNTIME)
            visits = [visit(browser, path, rules) for _ in range(settings.rounds)]
            started, first, later = map(median, zip(*visits, strict=True))
            yield under(f"first roll, {name}", first, FIRST_LIMIT, f"after Pyodide's {duration(started)}")
            yield under(f"later roll, {name}", later, LATER_LIMIT)


WORKLOADS = {"shared-page": (lambda _: [Row(f"skipped: {LACKING}")]) if LACKING else rolls}
