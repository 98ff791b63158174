"""No unsaved text is dropped until it is saved or its author discards it."""

import json
from hashlib import sha256

import pytest
from playwright.sync_api import expect
from serving import serving
from workbench_page import GUNS, Workbench


def another_tab(bench):
    tab = Workbench(bench.page.context.new_page(), bench.server, bench.file)
    tab.page.goto(bench.server.address)
    expect(tab.status).not_to_be_empty()
    return tab


def write(tab, erased, typed):
    """Waits until the server has the text, by which time the browser has stored it."""
    tab.retype_end(erased, typed)
    expect(tab.figure("hit chance")).to_have_text({"2": "83.3%", "3": "66.7%", "5": "33.3%"}[typed])


def last_line(tab):
    return tab.page.locator(".cm-line").last


def two_edited_tabs(bench):
    tabs = [another_tab(bench.open(at="rulesets"))]
    write(tabs[0], 1, "2")
    tabs.append(another_tab(bench))
    write(tabs[1], 1, "5")
    return tabs


def closed(tabs, order):
    for place in order:
        tabs[place].page.close()


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_two_tabs_with_different_edits_both_survive(bench, order):
    tabs = two_edited_tabs(bench)
    closed(tabs, order)

    bench.open()
    expect(last_line(bench)).to_have_text("needed = 5")
    expect(bench.drafts).to_contain_text(["needed = 2"])
    bench.press("Open")
    expect(bench.figure("hit chance")).to_have_text("83.3%")
    bench.press("Save")
    expect(bench.status).to_have_text("Saved")
    bench.page.reload()
    expect(last_line(bench)).to_have_text("needed = 2")
    expect(bench.drafts).to_contain_text(["needed = 5"])
    bench.press("Discard")
    bench.press("Discard it for good")
    expect(bench.drafts).to_have_count(0)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_an_idle_tab_does_not_bring_its_draft_back_over_a_saved_file(bench, order):
    tabs = two_edited_tabs(bench)
    tabs[1].press("Save")
    expect(tabs[1].status).to_have_text("Saved")
    closed(tabs, order)
    bench.page.goto(bench.server.address)
    expect(bench.status).to_have_text("Saved")
    expect(last_line(bench)).to_have_text("needed = 5")


def test_carrying_on_from_a_closed_tab_leaves_one_draft(bench):
    tab = another_tab(bench.open(at="rulesets"))
    write(tab, 1, "2")
    tab.page.close()
    write(bench.open(), 1, "3")
    expect(bench.drafts).to_have_count(0)


def test_revert_sets_the_text_aside(bench):
    write(bench.open(), 1, "2")
    bench.press("Revert")
    expect(bench.status).to_have_text("Saved")
    bench.page.reload()
    expect(bench.status).to_have_text("Saved")
    expect(bench.drafts).to_contain_text(["Your text before Revert"])
    bench.press("Open")
    expect(last_line(bench)).to_have_text("needed = 2")
    expect(bench.status).to_have_text("Not saved")


def test_a_deleted_file_is_not_called_saved_and_can_be_written_again(bench):
    expect(bench.open().status).to_have_text("Saved")
    bench.file.unlink()
    expect(bench.status).to_have_text("Not saved: the file is gone from disk")
    bench.page.reload()
    expect(last_line(bench)).to_have_text("needed = 4")
    bench.press("Save")
    expect(bench.status).to_have_text("Saved")
    assert bench.file.read_text() == GUNS


@pytest.mark.parametrize("storage", ["localStorage", "sessionStorage"])
def test_a_draft_of_version_0_1_opens(bench, storage):
    draft = json.dumps({"text": GUNS[:-1] + "2", "fingerprint": sha256(GUNS.encode()).hexdigest()})
    bench.open(at="rulesets").page.evaluate(
        f"([key, draft]) => {storage}.setItem(key, draft)", [f"file {bench.file.resolve()}", draft]
    )
    expect(bench.open().figure("hit chance")).to_have_text("83.3%")
    tab = another_tab(bench)
    tab.press("Save")
    expect(tab.status).to_have_text("Saved")
    tab.page.close()
    assert bench.file.read_text() == GUNS[:-1] + "2"


def test_a_draft_of_version_0_1_opens_though_the_bundled_text_has_changed(bench):
    draft = json.dumps({"text": GUNS, "fingerprint": "of the old text"})
    bench.open(at="rulesets").page.evaluate("(draft) => localStorage.setItem('bundled cypher', draft)", draft)
    expect(bench.open(at="rulesets/cypher").page.locator(".title")).to_have_text("Test guns")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_text_typed_around_a_restart_survives_closing_the_old_tab_or_the_new(context, tmp_path, order):
    file = tmp_path / "mine.rules"
    file.write_text(GUNS)
    with serving(file) as server:
        old = Workbench(context.new_page(), server, file).open()
        expect(old.status).to_have_text("Saved")
    old.retype_end(1, "2")
    expect(old.status).to_have_text("Stopped: edits are kept in this browser only")
    with serving(file, "--port", server.port):
        expect(old.figure("hit chance")).to_have_text("83.3%")
        new = another_tab(old)
        write(new, 1, "5")
        closed([old, new], order)
        with context.new_page() as page:
            expect(last_line(Workbench(page, server, file).open())).to_have_text("needed = 5")
