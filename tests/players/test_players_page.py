"""The players' page in Chromium, from a disk and from a host."""

import json
import shutil

import openpyxl
import pytest
from abilities import needs_links
from helpers import bundled, invoke
from players_page import LACKING, RUNTIME, Player, hosting
from playwright.sync_api import expect
from serving import browsing
from workbench_page import PATIENCE

import ruledsl
from ruledsl.players import runtime

pytestmark = pytest.mark.skipif(bool(LACKING), reason=LACKING)

ODD_GUN = "<img src=x onerror=alert(1)>"
ODD_NAME = "</script><b>Cy</b>"
HOUSE_RULE = """
extends "game.rules"
title "</title><i>Noon</i>"
add to guns
  | name     | damage | shots |
  | **Colt** | 2d6    | 6     |
end
"""
GAME = """
table guns
  from "guns.xlsx"
end
input gun: guns
input range: distance in yd
state ammo: whole = gun.shots
state jammed: yes/no = no
action attack
  refuse "Your gun is jammed" if jammed
  refuse "{gun} is empty" if ammo = 0
  die = roll(d20)
  show hit = die >= (if range > 10 yd then 16 else 11) as "{gun} hits" else "miss"
  show damage = if hit then roll(gun.damage) else 0 as "{damage} damage" if hit
  next ammo = ammo - 1
  next jammed = die = 1
end
action reload
  next ammo = gun.shots
end
action clear
  show cleared = roll(d6) > 2 as "cleared" else "still jammed"
  next jammed = not cleared
end
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The ruleset's own files are gone by the time that its page is opened."""
    source, site = tmp_path_factory.mktemp("rules"), tmp_path_factory.mktemp("site")
    book = openpyxl.Workbook()
    for row in [["name", "damage: dice", "shots"], ["Derringer", "d6", 2], [ODD_GUN, "d4", 1]]:
        book.active.append(row)
    book.save(source / "guns.xlsx")
    (source / "game.rules").write_text(GAME)
    (source / "noon.rules").write_text(HOUSE_RULE)
    assert invoke("share", source / "noon.rules", "-o", site / "noon.html", "--runtime", RUNTIME).exit_code == 0
    shutil.rmtree(source)
    return site


@pytest.fixture(scope="module")
def browser():
    with browsing() as browser:
        yield browser


@pytest.fixture
def phone(browser):
    """Fails the test if the page has a script error, opens an alert, or asks for anything from another computer."""
    faults, local = [], ("file:", "data:", "http://127.0.0.1:")
    with browser.new_context(viewport={"width": 390, "height": 700}) as context:
        context.set_default_timeout(PATIENCE)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        context.route(lambda url: not url.startswith(local), lambda route: faults.append(route.request.url))
        yield context
    assert faults == []


def test_a_gunfight_from_a_disk(phone, site):
    player = Player(phone.new_page()).open((site / "noon.html").as_uri())
    assert player.page.title() == "</title><i>Noon</i>"
    expect(player.problem).to_have_text("Fill in Gun and Range.")
    player.press("Add or rename")
    player.field("Name").fill("Ann")
    for name in ("Bob", ODD_NAME):
        player.field("New shooter").fill(name)
        player.press("Add")
    player.press("Done")
    for name, gun, yards in [("Ann", "Colt", "5"), ("Bob", "Derringer", "20"), (ODD_NAME, ODD_GUN, "5")]:
        player.press(name)
        player.give({"gun": gun, "range": yards})
    player.more()
    player.field("I throw real dice").check()
    player.more(False)

    player.throw("Roll", "11", "3")
    expect(player.headline).to_have_text(f"{ODD_GUN} hits, 3 damage")
    expect(player.problem).to_have_text(f"{ODD_GUN} is empty")
    player.press("Reload")
    expect(player.field("Ammo")).to_have_value("1")

    player.press("Bob")
    expect(player.page.locator("#figures")).to_contain_text("25.0%hit chance")
    player.throw("Roll", "1")
    expect(player.problem).to_have_text("Your gun is jammed")

    player.press("Ann")
    expect(player.page.locator("#figures")).to_have_text("50.0%hit chance3.50mean damage")
    player.throw("Roll", "20", "13")
    expect(player.problem).to_contain_text("2d6 cannot total 13")
    expect(player.page.locator("#question")).to_have_text("Throw Damage: 2d6")
    player.page.fill("#dice", "9")
    player.press("OK")
    expect(player.headline).to_have_text("Colt hits, 9 damage")
    for part in ("#shooters button >> nth=0", "#roll", "#chores button >> nth=-1", "#latest h2"):
        expect(player.page.locator(part)).to_be_in_viewport(ratio=1)
    player.page.close()

    player = Player(phone.new_page()).open((site / "noon.html").as_uri())
    expect(player.field("Ammo")).to_have_value("5")
    player.press("Undo")
    expect(player.field("Ammo")).to_have_attribute("placeholder", "6")
    player.press("Bob")
    player.press("Roll")
    expect(player.problem).to_have_text("Your gun is jammed")
    expect(player.field("Ammo")).to_have_value("1")
    expect(player.page.locator("#log summary").last).to_contain_text(f"{ODD_NAME}, Attack, {ODD_GUN}")
    player.page.get_by_role("button", name="Rules").click()
    expect(player.page.locator("#rules").get_by_role("cell", name=ODD_GUN)).to_be_visible()
    assert player.page.locator("img, i, #play b:not(#figures b)").count() == 0


@pytest.mark.parametrize("name", ruledsl.bundled())
def test_a_seed_rolls_as_on_the_command_line(phone, site, name):
    ruledsl.share(bundled(name), site / f"{name}.html", runtime=RUNTIME)
    scene = ruledsl.Scene(bundled(name))
    scene.load_example()
    words = [f"{key}={text}" for key, text in scene.request.items()]
    with hosting(site) as address:
        player = Player(phone.new_page()).open(f"{address}{name}.html")
    player.give(scene.request)
    for seed in (1, 7, 2**64 - 1):
        player.roll_seed(seed)
        headline, _, reasons = invoke("attack", name, *words, "--seed", seed).stdout.partition("\n")
        assert player.headline.inner_text() == headline.removesuffix(f"seed {seed}").strip()
        assert sorted(player.page.inner_text("#latest .explanation").split()) == sorted(reasons.split())
        player.page.get_by_role("button", name="Undo").click()
        player.settled()


def test_the_runtime_comes_from_its_address(phone, tmp_path, monkeypatch):
    """A host on this computer stands in for the published one."""
    with hosting(RUNTIME, to_any_site=True) as address:
        monkeypatch.setattr(runtime, "ADDRESS", address)
        ruledsl.share(ruledsl.loads("action attack\n show hit = roll(d4) = 4\nend"), tmp_path / "table.html")
        page = phone.new_page()
        page.add_init_script("""localStorage.setItem("ruledsl players' scene of ruleset, ruleset", "{damaged")""")
        Player(page).open((tmp_path / "table.html").as_uri())
    expect(page.locator("#figures")).to_have_text("25.0%hit chance")
    expect(page.locator("#status")).to_contain_text("could not be read")
    assert "{damaged" in json.dumps(page.evaluate("({...localStorage})"))


@pytest.mark.parametrize("missing", ["pyodide.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "the script"])
@needs_links
def test_a_page_that_cannot_start_says_why_and_shows_the_rules(phone, site, tmp_path, monkeypatch, missing):
    for file in RUNTIME.iterdir():
        if file.name != missing:
            (tmp_path / file.name).symlink_to(file)
    with hosting(tmp_path, to_any_site=True) as address:
        monkeypatch.setattr(runtime, "ADDRESS", address)
        if missing == "the script":
            shutil.copy(site / "noon.html", tmp_path / "table.html")
        else:
            ruledsl.share(ruledsl.loads('title "Noon"\naction attack\n show x = 1\nend'), tmp_path / "table.html")
        page = phone.new_page()
        page.goto((tmp_path / "table.html").as_uri())
        needs = f"the file {runtime.SCRIPT_NAME}" if missing == "the script" else "an internet connection"
        expect(page.locator("#status")).to_contain_text(f"It needs {needs}")
    expect(page.locator("#rules h1")).to_be_visible()
