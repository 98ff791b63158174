"""What `check` says. Each case in tests/checker/messages/ holds a source and the message that a user sees for it.

A case starts with `=== title [code line, ...]`. The codes and lines are written by the case's author and are never
rewritten. After a change of wording, run with RULEDSL_REWRITE=1 to rewrite the messages, and read the difference.
"""

import os
import re
from pathlib import Path

import pytest
from helpers import quick_messages

import ruledsl

FILES = sorted((Path(__file__).parent / "messages").glob("*.txt"))
CASE = re.compile(
    r"^=== (?P<title>.*) \[(?P<found>.*)\]\n(?P<source>(?s:.*?))(?:^---\n(?P<said>(?s:.*?)))?(?=^=== |\Z)", re.M
)
CASES = {f"{path.stem}: {case['title']}": case for path in FILES for case in CASE.finditer(path.read_text("utf-8"))}


def checked(case):
    """Most samples are too bare to be free of what the slow half of `check` finds."""
    if not any(code in case["found"] for code in ("roll-outside-table", "broken-promise")):
        return quick_messages(case["source"], name="mine.rules")
    return ruledsl.check_text(case["source"], name="mine.rules")


def said(diagnostics):
    return "\n\n".join(map(str, diagnostics)) or "no mistakes"


if os.environ.get("RULEDSL_REWRITE"):
    for path in FILES:
        cases = CASE.finditer(path.read_text("utf-8"))
        parts = [f"=== {c['title']} [{c['found']}]\n{c['source'].rstrip()}\n---\n{said(checked(c))}\n" for c in cases]
        path.write_text("\n".join(parts), "utf-8")


@pytest.mark.parametrize("title", CASES)
def test_message(title):
    case = CASES[title]
    diagnostics = checked(case)
    assert ", ".join(f"{each.code} {each.line}" for each in diagnostics) == case["found"], said(diagnostics)
    assert all(each.hint for each in diagnostics), "every message has a way out"
    if not os.environ.get("RULEDSL_REWRITE"):
        assert said(diagnostics) == case["said"].strip()


def test_no_case_is_lost():
    assert len(CASES) == sum(path.read_text("utf-8").count("\n=== ") + 1 for path in FILES)
