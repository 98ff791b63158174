"""Runs what the README and the pages under docs/ show, in a scratch folder with a copy of examples/."""

import re
import shutil
from urllib.parse import unquote

import pytest
from helpers import ROOT
from pages import FENCE, run_page

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ +(.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


@every_page
def test_what_a_page_shows_is_true(page, tmp_path, monkeypatch):
    if (ROOT / "examples").is_dir():
        shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    if wrong := list(run_page(page.read_text("utf-8"))):
        pytest.fail("\n\n".join(wrong), pytrace=False)


@every_page
def test_links_resolve(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    broken = []
    for link in re.findall(r"(?:\]\(|^\[[^\]]+\]: +|(?:src|href)=\")([^)\s\"]+)", text, re.M):
        file, _, anchor = unquote(link).partition("#")
        target = page.parent / file if file else page
        if not re.match(r"\w+:", link) and not (target.exists() and (not anchor or anchor in anchors(target))):
            broken.append(link)
    assert not broken


@every_page
def test_prose_is_wrapped_and_fences_are_closed(page):
    lines = prose(page).split("\n")
    assert not [line for line in lines if line.lstrip().startswith("```")]
    assert not [line for line in lines if len(line) > 120 and not line.startswith("|")]  # A table row cannot wrap.


@pytest.mark.parametrize(
    "block",
    [
        "```rules\nx = y\n```",
        '```rules\naction attack\n show x = 1\nend\nexample "x"\n run attack\n expect x = 2\nend\n```',
        "```console\n$ ruledsl check missing.rules\n```",
        "```console\n$ ruledsl check fudge-factor\nfudge-factor: one mistake\n```",
        "```console\n$ ruledsl check fudge-factor fudge-base\n...\nfudge-factor: no mistakes\n```",
        "```python\nassert 1 == 2\n```",
    ],
)
def test_a_wrong_block_is_noticed(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(list(run_page(block))) == 1
