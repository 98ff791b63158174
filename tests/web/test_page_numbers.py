"""Change the action or the gun, roll and sweep, and then check the number that the page shows."""

import re

from playwright.sync_api import expect
from serving import serving
from workbench_page import GUNS, Workbench


def numbers(bench):
    bench.page.get_by_text("The numbers", exact=True).click()
    return bench.page.locator(".numbers td")


def test_an_action_keeps_its_own_inputs_and_a_gun_its_own_states(bench):
    bench.open(at="rulesets/villains-vigilantes")
    expect(bench.field("Range")).to_have_value("46")
    bench.roll("20")
    expect(bench.shown_in("Jammed")).to_contain_text("yes")
    left = bench.field("Ammo").input_value()
    bench.choose("Action", "Cost")
    expect(bench.shot).to_have_text("Cost · Rifle")
    bench.press("Roll")
    expect(bench.headline).to_contain_text("23 CP")

    bench.search("Weapon", "SPAS-15")
    bench.choose("Action", "Reload")
    expect(bench.page.locator(".odds .notice")).to_contain_text("Fill in Magazine.")
    expect(bench.field("Magazine")).to_have_value("")
    bench.field("Magazine").fill("6")
    bench.choose("Action", "Attack")
    bench.search("Weapon", "Dragunov")
    bench.choose("Weapon", "Rifle")
    expect(bench.shot).to_have_text("Attack · Rifle")
    expect(bench.shown_in("Jammed")).to_contain_text("yes")
    expect(bench.field("Ammo")).to_have_value(left)
    expect(bench.field("Magazine")).to_have_value("")


def test_a_guns_row_beats_the_values_of_an_example(bench):
    bench.open('extends "unknown-armies"\nadd to weapons\n|name|max_damage|magazine|\n|Glock|50|17|\nend')
    expect(bench.field("Max damage")).to_have_value("80")
    bench.choose("Weapon", "Glock")
    bench.roll("01")
    expect(bench.headline).to_contain_text("50 damage")
    expect(bench.field("Ammo")).to_have_value("16")
    bench.choose("Action", "Reload")
    bench.press("Roll")
    expect(bench.field("Ammo")).to_have_value("17")


def test_another_gun_is_asked_what_it_fires(bench):
    bench.open(at="rulesets/fudge-bonar").choose("Weapon", "shotgun")
    bench.press("Roll")
    expect(bench.page.locator(".roll .notice")).to_contain_text("Say what the shotgun fires")


def test_a_sweep_gives_each_gun_its_own_rounds_and_cells(bench):
    bench.open().field("Change a cell").fill("weapon.damage=10")
    bench.roll("4")
    expect(bench.headline).to_have_text("Pistol hits, 10 damage")
    bench.field("Rounds").fill("10")
    bench.field("Odds of").fill("damage")
    bench.choose("Sweep over", "Weapon")
    # Half of all shots hit. The pistol has 1 round left, of 10 damage, and the rifle 9 of 5.
    expect(numbers(bench)).to_have_text(["Pistol", "5.00", "9", "Rifle", "22.50", "1"])
    bench.choose("Weapon", "Rifle")
    expect(bench.field("Change a cell")).to_have_value("")
    bench.roll("4")
    expect(bench.headline).to_have_text("Rifle hits, 5 damage")
    expect(bench.page.locator(".numbers td")).to_have_text(["Pistol", "5.00", "9", "Rifle", "20.00", "2"])
    bench.choose("Weapon", "Pistol")
    expect(bench.field("Change a cell")).to_have_value("weapon.damage=10")
    bench.field("Change a cell").fill("weapon.damag=1")
    bench.roll("4")
    expect(bench.page.locator(".roll .notice")).to_contain_text('no column "damag"')


def test_each_side_of_a_comparison_has_its_own_rounds(bench):
    bench.open('extends "fudge-factor"\nreplace weapons["UZI"].magazine = 4').search("Weapon", "uzi")
    bench.field("Rounds").fill("10")
    bench.field("Odds of").fill("hits")
    bench.roll("0 0 0 0")
    expect(bench.field("Ammo")).to_have_value("3")
    # At 10 m an UZI needs Mediocre, which 66 of 81 throws reach: 3 shots of that against 10.
    expect(bench.page.locator(".figure").first).to_have_text("mean hits2.448.15 in fudge-factor, so -5.70")

    bench.search("Weapon", "cobra")  # Its magazine is the same in both, so firing it makes no difference.
    bench.roll("0 0 0 0")
    expect(bench.field("Ammo")).to_have_value("5")
    expect(bench.page.locator(".figure").first).to_have_text("mean hits3.09as in fudge-factor")


def test_two_names_are_one_gun(bench):
    bench.open(at="rulesets/fudge-factor").search("Weapon", "Glock Model")
    for left in ("16", "15"):
        bench.roll("0 0 0 0")
        expect(bench.field("Ammo")).to_have_value(left)
        expect(bench.field("Your own dice")).to_have_value("")  # It is emptied last, and would take the next dice too.
    bench.search("Weapon", "uzi")
    expect(bench.field("Ammo")).to_have_value("")
    bench.search("Weapon", "Glock 17")
    expect(bench.field("Ammo")).to_have_value("15")
    expect(bench.field("Weapon")).to_have_value("Glock Model 17")


def test_a_double_click_spends_real_dice_once(bench):
    bench.open().choose("Weapon", "Rifle")
    roll = bench.page.get_by_role("button", name="Roll", exact=True)
    bench.field("Your own dice").fill("4")
    roll.dblclick()
    expect(bench.field("Your own dice")).to_have_value("")
    roll.dispatch_event("click", {"detail": 2})  # The same, with a second click that comes after the answer.
    bench.field("Your own dice").press("Enter")
    bench.roll("1")
    expect(bench.headline).to_have_text("Rifle misses, 0 damage")
    expect(bench.field("Ammo")).to_have_value("7")


def test_real_dice_are_asked_for_one_roll_at_a_time(bench):
    bench.open(GUNS.replace("then weapon.damage", "then roll(3d6)")).roll("5")
    expect(bench.page.locator(".asking")).to_contain_text("Damage: 3d6")
    bench.roll("19")
    expect(bench.page.locator(".roll .notice")).to_contain_text("3d6 cannot total 19")
    bench.roll("11")
    expect(bench.headline).to_have_text("Pistol hits, 11 damage")
    expect(bench.field("Ammo")).to_have_value("1")


def test_an_edit_to_a_magazine_sets_the_rounds_aside_until_it_is_undone(bench):
    bench.open().roll("4")
    expect(bench.field("Ammo")).to_have_value("1")
    bench.editor.press("Control+a")
    bench.page.keyboard.insert_text(GUNS.replace("| 2   ", "| 6   "))
    expect(bench.page.locator(".misfits")).to_contain_text("the rules now start it at 6")
    expect(bench.field("Ammo")).to_have_value("")
    bench.editor.press("Control+z")
    expect(bench.field("Ammo")).to_have_value("1")


def test_a_list_whose_default_is_worked_out_shows_its_choice(bench):
    bench.open(at="rulesets/cypher").search("Weapon", "smg")
    expect(bench.shown_in("Mode")).to_contain_text("burst (default)")
    bench.choose("Mode", "single")
    expect(bench.shown_in("Mode")).to_have_text(re.compile("Mode.*single|single.*Mode", re.S))


def test_a_gunfight_of_three_lasts_over_a_restart(context, tmp_path):
    with context.new_page() as page:
        with serving(cwd=tmp_path) as server:
            bench = Workbench(page, server, tmp_path / "unused").open(at="rulesets/villains-vigilantes")
            bench.roll("20")
            expect(bench.shown_in("Jammed")).to_contain_text("yes")
            for name, gun in ("Bob", "Colt 45"), ("Cy", "Tommy"):
                bench.add_shooter(name)
                expect(bench.field("Agility")).to_have_value("")
                bench.search("Weapon", gun)
                for box, value in ("Base", "8"), ("Range", "10"), ("Agility", "12"):
                    bench.field(box).fill(value)
                bench.roll("19")
                expect(bench.field("Ammo")).to_have_value("7" if name == "Bob" else "29")
            bench.choose("Action", "Reload")
            bench.press("Roll")
            expect(bench.field("Ammo")).to_have_value("30")
        expect(page.get_by_role("alert").filter(has_text="Stale: the workbench has stopped")).to_be_visible()
        expect(page.locator(".odds .result").first).to_have_css("filter", "grayscale(1)")
        with serving("--port", server.port, cwd=tmp_path):
            expect(page.locator(".stopped")).to_be_hidden()
            bench.press("Undo")
            expect(bench.field("Ammo")).to_have_value("29")
            bench.choose("Shooter", "Shooter")
            bench.choose("Action", "Attack")
            bench.press("Roll")
            expect(page.locator(".roll .notice")).to_contain_text("The gun is jammed")
            expect(page.locator(".log details summary").first).to_contain_text("Bob, Attack, Colt .45")


def test_share_gives_the_players_page_for_unsaved_text(bench):
    bench.open().retype_end(1, '4\ncredit "Not yet saved"')
    with bench.page.expect_download() as download:
        bench.press("Share")
    assert download.value.suggested_filename == "mine.html"
    assert "Not yet saved" in download.value.path().read_text("utf-8")
