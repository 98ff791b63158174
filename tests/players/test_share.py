"""What `share` writes, and the session that runs in the page."""

import base64
import json
import re
import subprocess
import sys
import zipfile
from io import BytesIO

import pytest
from helpers import ROOT, bundled, invoke, rules
from workbench_page import GUNS

import ruledsl
from ruledsl.players import runtime
from ruledsl.players.session import Session


def archive_in(page):
    settings = json.loads(re.search(r'<script id="settings"[^>]*>(.*?)</script>', page)[1])
    return zipfile.ZipFile(BytesIO(base64.b64decode(settings["archive"])))


@pytest.fixture
def package(tmp_path):
    """It has only the shape of the npm package."""
    (folder := tmp_path / "npm").mkdir()
    (folder / "package.json").write_text(json.dumps({"version": runtime.VERSION}))
    for name in ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip"):
        (folder / name).write_text(name)
    return folder


def test_the_page_is_small_and_names_one_pinned_address():
    page = ruledsl.share(bundled("cypher"))
    assert len(page.encode()) < 1_500_000
    assert f'"https://cdn.jsdelivr.net/pyodide/v{runtime.VERSION}/full/"' in page
    names = archive_in(page).namelist()
    assert "licences/attrs/LICENSE" in names
    assert not [name for name in names if re.match("lark|markdown_it|ruledsl/(cli|web|files|publish)/", name)]
    for doc in ("README.md", "docs/share.md"):
        assert {*re.findall(r"pyodide[@-]([0-9.]*[0-9])", (ROOT / doc).read_text("utf-8"))} == {runtime.VERSION}


def test_the_archive_runs_alone_and_has_none_of_the_authors_folders(tmp_path):
    (folder := tmp_path / "private-folder/tables").mkdir(parents=True)
    (folder / "guns.csv").write_text("name;damage: dice\nÉpée;d1\n", "cp1252")
    game = 'table guns\n from "tables/guns.csv"\nend\ninput gun: guns\naction attack\n show x = roll(gun.damage)\nend'
    (folder.parent / "game.rules").write_text(game)
    (folder.parent / "mine.rules").write_text(f'extends "{folder.parent.as_posix()}/game.rules"')
    page = ruledsl.share(ruledsl.load(folder.parent / "mine.rules"))
    archive = archive_in(page)
    everything = page.encode() + b"".join(map(archive.read, archive.namelist()))
    assert not [each for each in ("private-folder", str(ROOT), sys.prefix + "/lib") if each.encode() in everything]
    archive.extractall(tmp_path / "page")
    steps = [["enter", "gun", "Épée"], ["roll", "attack", False, ""], ["odds"]]
    script = f"from ruledsl.players.session import start; print([*map(start('.'), {[*map(json.dumps, steps)]})][1:])"
    output = subprocess.check_output([sys.executable, "-ES", "-c", script], cwd=tmp_path / "page", text=True)
    assert '"headline": "x 1"' in output
    assert '{"figures": [["x", "1"]]}' in output


def test_only_our_own_files_are_replaced(tmp_path, package):
    page, script = tmp_path / "table.html", tmp_path / runtime.SCRIPT_NAME
    (tmp_path / "mine.rules").write_text(GUNS)
    line = ["share", tmp_path / "mine.rules", "-o", page, "--runtime", package]
    page.write_text("my campaign")
    assert "--force" in invoke(*line).stderr
    assert (page.read_text(), script.exists()) == ("my campaign", False)
    assert invoke(*line, "--force").exit_code == 0
    (tmp_path / "mine.rules").write_text(GUNS.replace("Test guns", "Other guns"))
    assert invoke(*line).exit_code == 0
    assert "<title>Other guns" in page.read_text("utf-8")
    assert "jsdelivr" not in page.read_text("utf-8")
    script.write_text("mine too")
    assert (invoke(*line).exit_code, script.read_text()) == (1, "mine too")


def test_mistakes_write_nothing(tmp_path, package):
    (package / "package.json").write_text('{"version": "0.26.0"}')
    for folder, words in [(package, "0.26.0"), (tmp_path / "none", "does not hold")]:
        result = invoke("share", "cypher", "-o", tmp_path / "table.html", "--runtime", folder)
        assert words in result.stderr
        assert f"npm install pyodide@{runtime.VERSION}" in result.stderr
    assert "nothing to roll" in invoke("share", "fudge-base", "-o", tmp_path / "table.html").stderr
    assert invoke("share", "cypher", "-o", tmp_path / "mine.rules").exit_code == 2
    assert [*tmp_path.iterdir()] == [package]


def session_of(ruleset):
    answer = Session(ruleset).answer
    return lambda *message: json.loads(answer(json.dumps(message)))


def test_a_chore_takes_one_tap_and_another_attack_opens_its_form():
    send = session_of(bundled("fudge-factor"))
    view = send("roll", "reload", False, "")
    assert (view["action"], view["problem"], view["log"]) == ("reload", "Fill in Weapon.", [])
    send("choose", None, "attack")
    send("enter", "weapon", "UZI")
    send("enter", "ammo", "3")
    view = send("roll", "reload", False, "")
    assert (view["action"], view["log"][0]["who"]) == ("attack", "Shooter, Reload, UZI")
    assert [each["name"] for each in view["fields"] if each["is_up_front"]][:2] == ["weapon", "range"]
    assert send("undo")["action"] == "attack"
    send("enter", "range", "5")
    view = send("roll", "spray", False, "")
    assert (view["action"], view["log"]) == ("spray", [])


def test_a_slip_is_reported_and_spends_nothing():
    send = session_of(rules(GUNS))
    assert send("roll", "attack", False, "")["error"] == "Fill in Weapon and Range."
    send("enter", "weapon", "Rifle")
    send("enter", "range", "5")
    assert "seed is a whole number" in send("roll", "attack", False, "lucky")["error"]
    assert send("roll", "attack", True, "")["asking"]["question"] == "Throw Hit: d6"
    assert send("dice", "7")["asking"]
    send("enter", "range", "50")  # The dice so far were for another shot.
    assert send("dice", "4")["log"] == []
    send("choose", "Bob")
    assert "already in the scene" in send("rename", "Bob", "Shooter")["error"]
    assert send("rename", "Bob", " ")["shooters"] == ["Shooter", "Bob"]
