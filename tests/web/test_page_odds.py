"""Pinned shots, fights, and the slips that a form must not turn into a roll."""

import re

from playwright.sync_api import expect
from workbench_page import GUNS

# The pistol does 8 up to 20 m and then 1, and the rifle always 5. Half of all shots hit, or a third past 20 m.
CROSSING = GUNS.replace("then weapon.damage", "then (if weapon.damage = 5 then 5 else if range > 20 m then 1 else 8)")


def test_pinned_shots_stand_together_over_range_and_outlast_a_reload(bench):
    page = bench.open(CROSSING).page
    expect(page.locator(".for-shot")).to_have_text("Attack · Pistol · range 10 m")
    bench.press("Pin this shot")
    bench.choose("Weapon", "Rifle")
    page.get_by_role("checkbox", name="Aimed").click()
    expect(page.locator(".plain-table td")).to_have_text(["Pistol", "50.0%", "4.00", "Rifle, aimed", "66.7%", "3.33"])
    expect(page.locator(".for-shot")).to_have_text("Attack · range 10 m")
    bench.choose("Sweep over", "Range")
    bench.field("Values").fill("0..50")
    bench.press("Mean damage")
    expect(page.locator(".leads")).to_have_text("Where each is highest Pistol: 0–20 m Rifle, aimed: 20–50 m")
    page.reload()
    expect(page.locator(".legend > span")).to_have_text(["Pistol", "Rifle, aimed"])
    bench.press("Unpin Pistol")
    expect(page.locator(".for-shot")).to_have_text("Attack · Rifle · aimed")


def test_a_fight_and_a_duel(bench):
    page = bench.open(GUNS.replace("  next ammo = ammo - 1\n", "")).page
    bench.field("Fight until").fill("damage >= 5")
    expect(bench.figure("mean rounds")).to_have_text("4.00")  # Two hits, at one in two.
    bench.press("Pin this shot")
    bench.choose("Weapon", "Rifle")
    # The pistol ends in round n with a chance of (n - 1) / 2^n. The rifle has then had no hit with one of 1 / 2^n.
    expect(page.locator(".duel")).to_have_text("Duel: Pistol first 11.1% · Rifle first 77.8% · same round 11.1%")


def test_on_a_phone_every_bar_is_named_and_a_reload_is_one_tap(bench):
    page = bench.page
    page.set_viewport_size({"width": 390, "height": 800})
    rows = "".join(f"| Long name {number} | 1 | {number} |\n" for number in range(6))
    bench.open(GUNS.replace("end\ninput weapon", f"{rows}end\ninput weapon"))
    expect(bench.field("Your own dice")).to_have_attribute("placeholder", "d6: what it shows")
    bench.roll("1")
    expect(bench.field("Ammo")).to_have_value("1")
    bench.press("Reload")
    expect(bench.field("Ammo")).to_have_value("2")
    expect(bench.shot).to_have_text("Attack · Pistol")
    bench.choose("Sweep over", "Weapon")
    expect(bench.chart.get_by_text(re.compile("Long name|Pistol|Rifle"))).to_have_count(8)
    expect(bench.chart.get_by_text("refused")).to_have_count(1)
    bench.field("Values").fill("Musket")
    expect(page.locator(".odds .notice")).to_contain_text("Musket")
    expect(page.locator(".odds .notice")).not_to_contain_text("weapon=")


def test_a_search_with_no_match_never_fires_the_old_gun(bench):
    page = bench.open(at="rulesets/fudge-factor").page
    box = page.get_by_role("combobox", name="Weapon", exact=True)
    for roll in (lambda: bench.press("Roll"), lambda: box.press("Control+Enter")):
        box.fill("blunderbuss")
        roll()
        expect(page.locator(".roll .notice")).to_contain_text("blunderbuss")
        page.keyboard.press("Escape")
        bench.search("Weapon", "cobra")
        expect(bench.shot).to_have_text("Attack · Colt Cobra")
    bench.search("Weapon", "cob")  # Picking the same one again is no slip.
    bench.roll("0 0 0 0")
    expect(bench.field("Ammo")).to_have_value("5")


def test_balance_and_changes_follow_the_text_and_the_saving_of_it(bench):
    page = bench.open(CROSSING).page
    page.get_by_text("Balance: which is best where").click()
    best = page.locator(".reports .plain-table").first
    expect(best.get_by_role("row").nth(1)).to_have_text("up to 20 mPistol4.00")
    page.get_by_text("What has changed since I saved").click()
    expect(page.locator(".reports")).to_contain_text("the text is as it was saved")
    bench.retype_end(1, "6")
    expect(page.locator(".reports")).to_contain_text("hit: was 50.0%, now 16.7%")
    expect(best.get_by_role("row").nth(1)).to_have_text("up to 20 mPistol1.33")
    bench.press("Save")
    expect(page.locator(".reports")).to_contain_text("the text is as it was saved")


IN_YARDS = """\
input range: distance in yd, at least 0
action attack
  show total = roll(d20) as "threw {total}"
  show hit = total >= range / 1 yd
end
example "Wrong"
  run attack range=12yd
  dice 3
  expect total = 4
end"""


def test_a_new_system_keeps_nothing_of_the_starter_once_its_text_is_replaced(bench):
    page = bench.open(at="rulesets").page
    page.get_by_role("link", name="Start a new system").click()
    expect(bench.headline).to_contain_text("rolled")
    bench.editor.press("Control+a")
    page.keyboard.insert_text(IN_YARDS)
    expect(bench.headline).to_contain_text("threw")
    expect(bench.field("Range")).to_have_value("12")
    expect(bench.shown_in("Unit of range")).to_contain_text("yd")
    expect(page.locator(".misfits")).to_have_count(0)
    expect(page.locator(".examples li", has_text="Wrong")).to_be_visible()
    bench.choose("Sweep over", "Range")
    bench.field("Values").fill("1..20")
    expect(page.get_by_role("button", name="Hit chance")).to_have_attribute("aria-pressed", "true")
    page.goto(bench.server.address + "rulesets")
    expect(page.locator(".unfinished a")).to_have_attribute("href", "/new/system")
