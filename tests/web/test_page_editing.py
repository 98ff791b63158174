"""The editor's help, used as a newcomer would: with the page alone."""

import re

import pytest
from playwright.sync_api import expect
from workbench_page import GUNS

import ruledsl


def downloaded(bench):
    with bench.page.expect_download() as download:
        bench.press("Download")
    return download.value.path().read_text("utf-8")


@pytest.mark.parametrize("parent", ruledsl.bundled())
def test_a_gun_a_number_and_a_modifier_by_clicking(bench, parent):
    page, before = bench.open(at=f"house-rule/{parent}").page, ruledsl.load(parent)
    guns = next(each.domain.type.name for each in before.model.file.inputs() if each.domain.type.kind == "row")
    page.get_by_role("button", name="Add a row", exact=True).first.click()
    expect(bench.editor).to_be_focused()
    page.keyboard.type("Zip gun")
    page.get_by_role("button", name="Add a modifier").first.click()
    expect(bench.editor).to_be_focused()
    page.keyboard.insert_text("Drunk")
    number = page.locator("h3:text('Numbers') ~ .rule", has=page.locator(".piece", has_text=re.compile(r"^\d+$"))).first
    number.locator(".piece").click()
    page.keyboard.insert_text(f"2 * {number.locator('.piece').inner_text()}")
    expect(page.locator(".messages > .summary")).to_have_text("No mistakes")
    text = downloaded(bench)
    after = ruledsl.loads(text)
    assert after.model.tables[guns].rows[-1].name == "Zip gun"
    header, row = text.split(f"\nadd to {guns}\n")[1].split("\n")[:2]
    assert [bar.start() for bar in re.finditer(r"\|", header)] == [bar.start() for bar in re.finditer(r"\|", row)]
    assert "Drunk" in [each.description for each in after.actions["attack"].inputs]
    assert f"\nreplace {number.get_attribute('aria-label')} = 2 * " in text


def test_completion_a_fix_hover_and_rename(bench):
    page = bench.open(f"# 🎯🔫\n{GUNS} + bonu").page
    bench.press("Change to bonus")
    expect(page.locator(".messages > .summary")).to_have_text("No mistakes")
    bench.retype_end(0, " + weapon.")
    page.keyboard.type("mag")
    expect(page.get_by_role("option")).to_have_text([re.compile("^magazine"), re.compile("^damage")])
    page.get_by_role("option", name="magazine").click()
    line = page.locator(".cm-line", has_text="needed = 4 + bonus + weapon.magazine")
    line.hover(position={"x": 20, "y": 8})
    expect(page.locator(".hover")).to_contain_text("4 + bonus + weapon’s magazine")
    bench.press("Rename")
    page.get_by_label("New name").fill("range")
    page.get_by_label("New name").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Pick another name")
    page.get_by_label("New name").fill("goal")
    page.get_by_label("New name").press("Enter")
    expect(page.locator(".found")).to_have_count(0)
    assert downloaded(bench) == f"# 🎯🔫\n{GUNS} + bonus + weapon.magazine".replace("needed", "goal")


def test_format_can_be_undone_at_once_and_says_where_it_stopped(bench):
    untidy = GUNS.replace("  dice 4", "dice 4")
    page = bench.open(untidy).page
    bench.press("Format")
    expect(bench.status).to_have_text("Not saved")
    expect(bench.editor).to_be_focused()
    page.keyboard.press("Control+z")
    expect(bench.status).to_have_text("Saved")
    bench.retype_end(0, " + (")
    bench.press("Format")
    expect(page.get_by_text("Not formatted")).to_contain_text(f"line {len(untidy.splitlines())}")


def test_a_conflict_shows_both_sides_and_mine_can_win(bench):
    page = bench.open().page
    bench.retype_end(1, "2")
    expect(bench.status).to_have_text("Not saved")
    bench.file.write_text(GUNS[:-1] + "5")
    bench.press("Save")
    expect(page.locator(".difference p")).to_have_text(["On diskneeded = 5", "Mineneeded = 2"])
    bench.press("Save mine over it")
    expect(bench.status).to_have_text("Saved")
    assert bench.file.read_text() == GUNS[:-1] + "2"


def test_the_start_page_opens_a_file_and_lists_unsaved_work(bench, tmp_path):
    page = bench.open(at="rulesets").page
    (tmp_path / "old #1.rules").write_bytes(GUNS.replace("Test guns", "Café").encode("utf-16"))
    with page.expect_file_chooser() as chooser:
        bench.press("Open a file of yours")
    chooser.value.set_files(tmp_path / "old #1.rules")
    expect(page.locator(".title")).to_have_text("Café")
    bench.retype_end(1, "3")
    expect(bench.status).to_contain_text("Edited")
    page.get_by_role("link", name="ruledsl").click()
    page.get_by_role("link", name="Café").click()
    expect(bench.editor).to_contain_text("needed = 3")


def test_a_finding_puts_its_request_in_the_form(bench):
    bench.open("input size: whole, at least 0, at most 9 = 1\naction attack\n  show part = 10 / (size - 7)\nend\n")
    bench.press("Put it in the form")
    expect(bench.field("Size")).to_have_value("7")
