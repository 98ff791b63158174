"""A handout or a chart replaces only what ruledsl saved."""

from xml.etree import ElementTree
from zlib import crc32

import pytest
from abilities import needs_links
from helpers import invoke

SAVERS = {
    "a.md": ["handout", "-o"],
    "a.html": ["handout", "-o"],
    "a.svg": ["odds", "--chart"],
    "a.png": ["odds", "--chart"],
}


@pytest.fixture(params=SAVERS)
def path(request, tmp_path):
    return tmp_path / request.param


def save(path, *more, sides=6):
    game = path.with_name("game.rules")
    game.write_text(f'title "d{sides}"\naction attack\n  show x = roll(d{sides})\nend')
    command, option = SAVERS[path.name]
    return invoke(command, game, option, path, *more)


@pytest.mark.parametrize("theirs", [b"my notes\n", b"", b"\x89PNG", b"\x89PNG\r\n\x1a\n" + bytes(200)])
def test_another_file_is_kept_unless_forced(path, theirs):
    path.write_bytes(theirs)
    result = save(path)
    assert (result.exit_code, path.read_bytes()) == (1, theirs)
    assert "--force" in result.output
    assert save(path, "--force").exit_code == 0
    assert path.read_bytes() != theirs


def test_our_own_file_is_replaced(path):
    save(path)
    old = path.read_bytes()
    if path.suffix != ".png":
        path.write_bytes(old.replace(b"\n", b"\r\n"))
    assert save(path, sides=8).exit_code == 0
    assert path.read_bytes().replace(b"\r\n", b"\n") != old.replace(b"\r\n", b"\n")


@pytest.mark.parametrize("place", [20, None])
def test_our_own_file_is_kept_once_edited(path, place):
    save(path)
    old = path.read_bytes()
    edited = old[:place] + b"my notes" + (old[place:] if place else b"")
    path.write_bytes(edited)
    assert (save(path).exit_code, path.read_bytes()) == (1, edited)


@needs_links
def test_force_does_not_replace_a_ruleset(path):
    path.symlink_to("game.rules")
    assert save(path, "--force").exit_code == 1
    assert path.read_text().startswith("title")


def test_stamped_pictures_are_well_formed(tmp_path):
    save(tmp_path / "a.svg")
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")
    save(tmp_path / "a.png")
    rest, kinds = (tmp_path / "a.png").read_bytes()[8:], []
    while rest:
        end = 8 + int.from_bytes(rest[:4])
        assert crc32(rest[4:end]) == int.from_bytes(rest[end : end + 4])
        kinds.append(rest[4:8])
        rest = rest[end + 4 :]
    assert kinds[-2:] == [b"tEXt", b"IEND"]
