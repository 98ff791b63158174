"""The workbench in a real browser."""

import re

import pytest
from playwright.sync_api import expect
from workbench_page import GUNS, PATIENCE

import ruledsl

LAST_LINE = GUNS.count("\n") + 1


def test_break_and_mend_a_line(bench):
    page = bench.open().page
    expect(bench.figure("hit chance")).to_have_text("50.0%")
    expect(page.locator(".token-dice")).to_have_text("d6")
    expect(page.get_by_text("Examples: 1 of 1 pass")).to_be_visible()

    # The emoji is two units to the browser, and the checker drops the zero-width space.
    bench.retype_end(1, 'if "🎲\u200b" = "" then 4 else neded')
    expect(page.locator(".mark-error")).to_have_text("neded")
    expect(page.get_by_text("Stale:")).to_be_visible()
    expect(bench.figure("hit chance")).to_have_text("50.0%")
    bench.editor.press("Control+Home")
    page.get_by_role("button", name=f"Line {LAST_LINE}").click()
    expect(bench.editor).to_be_focused()
    page.keyboard.press("Control+Delete")
    page.keyboard.type("5")

    expect(bench.figure("hit chance")).to_have_text("33.3%")
    expect(page.get_by_text("No mistakes", exact=True)).to_be_visible()
    expect(page.get_by_text("Stale:")).to_have_count(0)
    expect(page.locator(".mark-error")).to_have_count(0)
    expect(page.get_by_text("Examples: 0 of 1 pass")).to_be_visible()


def test_rolls_take_given_dice_and_carry_state(bench):
    page, ammo = bench.open().page, bench.field("Ammo")
    expect(ammo).to_have_attribute("placeholder", "2")
    bench.roll("7")
    expect(page.locator(".roll .notice")).to_contain_text("7")
    bench.roll("4")
    expect(ammo).to_have_value("1")
    expect(bench.headline).to_have_text("Pistol hits, 3 damage")

    bench.choose("Weapon", "Rifle")
    expect(ammo).to_have_attribute("placeholder", "9")
    expect(ammo).to_have_value("")
    bench.choose("Weapon", "Pistol")
    expect(ammo).to_have_value("1")

    bench.roll("3")
    expect(ammo).to_have_value("0")
    expect(bench.headline).to_have_text("Pistol misses, 0 damage")
    expect(page.locator(".log details summary")).to_have_text(["Attack, Pistol: Pistol hits, 3 damage"])
    bench.press("Roll")
    expect(page.locator(".roll .notice")).to_have_text("Refused: Pistol is empty")
    bench.press("Reset")
    expect(ammo).to_have_value("")

    bench.choose("Action", "Reload")
    expect(bench.field("Range")).to_have_count(0)
    bench.press("Roll")
    expect(bench.headline).to_have_text("loaded 2")


def test_the_odds_follow_the_form(bench):
    page, chance = bench.open().page, bench.figure("hit chance")
    bench.field("Range").fill("30")
    expect(chance).to_have_text("33.3%")
    bench.choose("Unit of range", "ft")
    expect(chance).to_have_text("50.0%")
    page.get_by_role("checkbox", name="Aimed").click()
    expect(chance).to_have_text("66.7%")
    bench.field("Range").fill("far")
    expect(page.locator(".inputs").get_by_role("alert")).to_contain_text('"far" is not a distance')
    bench.field("Range").fill("10")
    bench.field("Rounds").fill("3")  # The third round has no ammunition.
    expect(bench.figure("mean damage")).to_have_text("4.00")
    bench.field("Rounds").fill("")

    bench.choose("Sweep over", "Range")
    bench.field("Values").fill("10m..30m:20m")
    expect(bench.chart).to_contain_text("Range (m)")
    page.get_by_text("The numbers", exact=True).click()
    expect(page.locator(".numbers td")).to_have_text(["10 m", "66.7%", "2.00", "30 m", "50.0%", "1.50"])


def test_save_by_keyboard_and_format(bench):
    page = bench.open(GUNS.replace("\n", "\r\n")).page
    bench.retype_end(1, "5 # é")
    page.keyboard.press("Control+s")
    for _ in range(PATIENCE // 50):  # A save takes in whatever is typed while it is on its way.
        if bench.file.read_bytes().endswith("é".encode()):
            break
        page.wait_for_timeout(50)
    assert bench.file.read_bytes().endswith("é".encode())
    bench.retype_end(0, "!")
    expect(bench.status).to_have_text("Not saved")
    bench.press("Save")
    expect(bench.status).to_have_text("Saved")
    assert bench.file.read_bytes() == (GUNS[:-1] + "5 # é!").replace("\n", "\r\n").encode()

    bench.retype_end(0, "\ntable t\n|a|b|\n|long name|1|\nend")
    bench.press("Format")
    expect(page.locator(".cm-line", has_text="long name")).to_have_text("  | long name | 1 |")


def test_unsaved_work_survives_a_reload_and_is_not_saved_over_a_change(bench):
    page = bench.open().page
    bench.field("Range").fill("30")
    expect(bench.figure("hit chance")).to_have_text("33.3%")
    bench.retype_end(1, "2")
    theirs = GUNS + "\n# Changed elsewhere"
    bench.file.write_text(theirs)
    page.reload()
    expect(bench.figure("hit chance")).to_have_text("66.7%")
    expect(bench.status).to_contain_text("changed on disk")

    bench.press("Save")
    expect(page.get_by_role("dialog")).to_contain_text("has changed on disk")
    with page.expect_download() as download:
        bench.press("Download my text")
    assert download.value.path().read_text() == GUNS[:-1] + "2"
    assert bench.file.read_text() == theirs

    bench.press("Load the file instead")
    expect(bench.status).to_have_text("Saved")
    expect(bench.editor).to_contain_text("Changed elsewhere")
    bench.editor.press("Control+z")
    expect(bench.figure("hit chance")).to_have_text("66.7%")
    expect(bench.status).to_have_text("Not saved, and the file has changed on disk")
    bench.press("Save")
    expect(page.get_by_role("dialog")).to_be_visible()
    assert bench.file.read_text() == theirs


def test_an_unedited_page_follows_the_file(bench):
    expect(bench.open().figure("hit chance")).to_have_text("50.0%")
    bench.file.write_text(GUNS[:-1] + "6")
    bench.page.evaluate("dispatchEvent(new Event('focus'))")
    expect(bench.figure("hit chance")).to_have_text("16.7%")
    expect(bench.status).to_have_text("Saved")


def test_a_gun_named_with_html_stays_text(bench):
    name = "<img src=x onerror=alert(1)>S&W {{1+1}}"
    text = GUNS.replace("| Pistol |", f"| {name} |").replace("weapon=Pistol", f'weapon="{name}"')
    page = bench.open(text.replace("Test guns", name).replace("The gun", name).replace("A four hits", name)).page
    expect(page.locator(".title")).to_have_text(name)
    expect(page.locator(".field.wide .help:not(.origin)").first).to_have_text(name)
    bench.choose("Weapon", "Rifle")
    bench.choose("Weapon", name)
    bench.roll("6")
    expect(bench.headline).to_have_text(f"{name} hits, 3 damage")
    bench.choose("Sweep over", "Weapon")
    page.get_by_text("The numbers", exact=True).click()
    expect(page.locator(".numbers td").first).to_have_text(name)
    expect(bench.chart).to_contain_text("Rifle")
    page.locator('.chart path[fill="#0072B2"]').first.hover()
    expect(page.locator(".chart div", has_text=name).last).to_be_visible()
    bench.retype_end(0, f'\nx = weapon = "{name}s, or no gun at all"')
    expect(page.locator(".messages .error .what").first).to_contain_text("<img")
    bench.add_shooter(name)
    expect(page.locator("img")).to_have_count(0)


def test_slow_odds_hold_nothing_up(bench):
    page = bench.open().page
    expect(bench.figure("hit chance")).to_have_text("50.0%")
    bench.field("Odds of").fill("slow")
    expect(page.locator(".odds").get_by_text("Working…")).to_be_visible()
    bench.roll("4")
    expect(bench.field("Ammo")).to_have_value("1")
    bench.retype_end(1, "5")
    expect(page.get_by_text("Examples: 0 of 1 pass")).to_be_visible()
    expect(page.locator(".odds")).to_have_attribute("aria-busy", "true")
    bench.field("Odds of").fill("damage > 0")
    expect(bench.figure("damage > 0")).to_have_text("33.3%")


def test_a_house_rule_is_one_click_away_and_is_drawn_against_its_parent(bench):
    page = bench.open(at="rulesets").page
    expect(page.get_by_role("heading", level=2)).to_have_count(len(ruledsl.bundled()) + 1)  # And a new system.
    page.get_by_role("link", name="Start a house rule: Fudge Factor").click()
    expect(bench.figure("hit chance")).to_have_text("61.7%")
    bench.retype_end(0, '\nadd to to_hit\n  -1 "Grim"\nend\n')
    # Of the 81 throws of 4dF, 50 are 0 or more and 31 are +1 or more.
    expect(page.locator(".figure", has_text="hit chance")).to_have_text(
        "hit chance38.3%61.7% in fudge-factor, so -23.5%"
    )
    expect(page.locator(".legend")).to_contain_text("my-fudge-factor")
    page.get_by_role("combobox", name="Weapon").fill("uz")
    expect(page.get_by_role("option")).to_have_class([re.compile("focused")])
    page.keyboard.press("Enter")
    expect(bench.field("Ammo")).to_have_attribute("placeholder", "40")
    expect(page.get_by_role("button", name="Save", exact=True)).to_have_count(0)
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    assert download.value.suggested_filename == "my-fudge-factor.rules"
    assert ruledsl.loads(download.value.path().read_text()).parent.name == "fudge-factor"


def test_every_bundled_ruleset_works_at_first_sight_on_a_phone(bench):
    bench.page.set_viewport_size({"width": 375, "height": 700})
    for name in ruledsl.bundled():
        page = bench.open(at=f"rulesets/{name}").page
        expect(bench.headline).to_be_visible()
        expect(bench.chart).to_contain_text("Chance")
        expect(page.locator(".notice")).to_have_count(0)
        assert all(each.input_value()[-1:] in "0123456789" for each in page.locator(".distance .q-input input").all())
        assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.get_by_role("tab", name="Rules").click()
    expect(bench.editor).to_be_visible()


def test_it_works_by_keyboard_alone(bench):
    page = bench.open().page
    expect(bench.figure("hit chance")).to_have_text("50.0%")

    def tab_to(target):
        for _ in range(25):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        pytest.fail(f"Tab does not reach {target}")

    tab_to(bench.editor)
    tab_to(page.get_by_role("combobox", name="Weapon"))
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("option", name="Pistol")).to_have_class(re.compile("focused"))
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("option", name="Rifle")).to_have_class(re.compile("focused"))
    page.keyboard.press("Enter")
    expect(bench.figure("mean damage")).to_have_text("2.50")
    tab_to(page.get_by_role("checkbox", name="Aimed"))
    page.keyboard.press("Space")
    expect(bench.figure("hit chance")).to_have_text("66.7%")
    page.keyboard.press("Control+Enter")
    expect(bench.field("Ammo")).to_have_value("8")
    expect(bench.status).to_have_text("Saved")


def test_a_text_larger_than_one_message_arrives_whole(bench):
    text = GUNS + f"\n# {'é🎲' * 400}" * 800
    bench.open(text).retype_end(0, "!")
    expect(bench.status).to_have_text("Not saved")
    bench.press("Save")
    expect(bench.status).to_have_text("Saved")
    assert bench.file.read_bytes() == f"{text}!".encode()
