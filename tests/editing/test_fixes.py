"""Every edit that a message offers is made, and the mistake goes away."""

import re
from pathlib import Path

import pytest
from helpers import quick_messages
from mutants import fixed, misspelling

CASES = {
    case[1]: case[2]
    for path in sorted((Path(__file__).parents[1] / "checker" / "messages").glob("*.txt"))
    for case in re.finditer(r"(?ms)^=== (.*?) \[.*?\]\n(.*?)^---\n", path.read_text("utf-8"))
}


def mend_each(text, path=None):
    """Gives how many edits were made. A cure may bring to light another mistake, which the first one hid."""
    found = quick_messages(text, path=path)
    for diagnostic in (each for each in found if each.edits):
        after = quick_messages(fixed(text, diagnostic), path=path)
        is_same = [(each.message, each.line) == (diagnostic.message, diagnostic.line) for each in (*found, *after)]
        assert sum(is_same[len(found) :]) < sum(is_same[: len(found)]), diagnostic
        assert not [each for each in after if each.line == diagnostic.line and each.code == "syntax"], diagnostic
    return sum(bool(each.edits) for each in found)


def test_the_edits_of_the_sample_messages():
    assert sum(map(mend_each, CASES.values())) > 40


def test_the_edits_for_misspellings():
    assert sum(mend_each(each.text, each.path) for each in map(misspelling, range(80))) > 40


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("replace burst_damage = 1", "replace burst_bonus = 1"),
        ("replace Follow-up = -2", "replace follow_up = -2"),
        ("replace Low light = -2", 'replace to_hit["Low light"] = -2'),
        ("x = weapon.rte + weapon.rte", "x = weapon.rate + weapon.rate"),
        ("x = if hurt 1 else 2", "x = if hurt then 1 else 2"),
        ('add to to_hit\n  -1 "Far"\nx = 1', 'add to to_hit\n  -1 "Far"\nend\nx = 1'),
    ],
)
def test_what_an_edit_writes(wrong, right):
    text = f'extends "fudge-factor"\n{wrong}'
    for _ in range(2):  # A name with a space in it is first joined up.
        for diagnostic in quick_messages(text)[:1]:
            text = fixed(text, diagnostic)
    assert text == f'extends "fudge-factor"\n{right}'


def test_edits_and_related_places_in_json():
    _, twice, unknown = (each.to_json() for each in quick_messages("x = (\nab = 1\nab = 2\nbonus = bonus2 * 1\n"))
    assert [(each["line"], each["column"], each["end_column"]) for each in twice["related"]] == [(2, 1, 3)]
    assert [(each["line"], each["column"], each["text"]) for each in unknown["edits"]] == [(4, 9, "bonus")]
