"""`format_text` and `ruledsl fmt`."""

import os
import random
import re
import stat
from textwrap import dedent

import attrs
import pytest
from abilities import needs_posix
from helpers import ROOT, invoke

import ruledsl
from ruledsl.authoring.formatting import format_text
from ruledsl.diagnostics import Source
from ruledsl.files.loader import shared_parser
from ruledsl.syntax.blocks import parse_file
from ruledsl.values.text import plain

SHIPPED = sorted([*ROOT.glob("rulesets/*.rules"), *ROOT.glob("examples/**/*.rules")])
UNTIDY = "title “Café”\ntable t\n|name|a|\n|Mosin–Nagant|1½|\nend\n"
TIDY = "title “Café”\ntable t\n  | name         | a  |\n  | Mosin–Nagant | 1½ |\nend\n"

AWKWARD = """
title “Guns”  # curly
table guns "Guns # not a comment"
name | damage: dice | notes: text
|:--|--:|---|
| 三八式 | 2D6 | a \\| b |   # war
# between rows
|#4 buck|d6|—|
|Ce\u0301lia\u200b|d6||
End
cases c
"a -> b" = “x”  –>  1 # first
1 > 2 and
        3 > 4 -> 2
otherwise→
3
   # last
end


table pasted
name\ta\tb
UZI\td6\tok
end
x = max(1,
        2)
"""


def test_an_awkward_file():
    assert format_text(AWKWARD) == dedent("""\
        title “Guns”  # curly
        table guns "Guns # not a comment"
          | name    | damage: dice | notes: text |
          |:--------|-------------:|-------------|
          | 三八式  | 2D6          | a \\| b      |  # war
          # between rows
          | #4 buck | d6           | —           |
          | Ce\u0301lia\u200b   | d6           |             |
        End
        cases c
          "a -> b" = “x” –> 1 # first
          1 > 2 and
                  3 > 4 -> 2
          otherwise      →
            3
          # last
        end


        table pasted
          | name | a  | b  |
          | UZI  | d6 | ok |
        end
        x = max(1,
                2)
        """)


@pytest.mark.parametrize(("text", "tidy"), [("", ""), ("\n \n", ""), ("  # a", "# a\n"), ("\nx = 1 \n\n", "x = 1\n")])
def test_the_ends_of_a_file(text, tidy):
    assert format_text(text) == tidy


@pytest.mark.parametrize("rule", ["|--|:|--|", "|--|--|+", "|-=-|--|", "+--+--+"])
def test_an_odd_rule_of_dashes_stays_as_it_is(rule):
    assert f"\n  {rule}\n" in format_text(f"table t\n|name|a|\n{rule}\nend")


def meaning(thing):
    """A syntax tree without its places."""
    if attrs.has(type(thing)):
        names = [field.name for field in attrs.fields(type(thing)) if field.name not in ("span", "starts")]
        return type(thing).__name__, [meaning(getattr(thing, name)) for name in names]
    return [meaning(item) for item in thing] if isinstance(thing, tuple) else thing


def parsed(text):
    return parse_file(Source("test", plain(text)), shared_parser(), ruledsl.Limits())


def roughen(text, chance):
    lines = []
    for number, line in enumerate(text.split("\n")):
        if line.lstrip().startswith("|"):
            line = re.sub(r" *(?<!\\)\| *", lambda _: chance.choice(["|", " |", "|\u00a0 ", "\u200b|\t"]), line)
        if chance.random() < 0.3:
            line = re.sub(" +-> ", chance.choice(["  ->  ", " → ", " –> "]), line, count=1) if '"' not in line else line
            line = re.sub('"([^"\\\\]*)"', r"“\1”", line)
        if chance.random() < 0.1:
            lines.append(chance.choice(["", "\u200b", f"\t# note {number} | -> “", f"#{number}"]))
        if chance.random() < 0.1 and line.strip():
            line += f" # remark {number}"
        lines.append(chance.choice(["", "", " ", "\u00a0", "\u200b "]) + line + chance.choice(["", "  "]))
    return chance.choice(["\n", "\r\n", "\r"]).join(lines)


def ink(text):
    """The author's own characters. Bars and dashes are drawn by the formatter, and margins are not ink."""
    return re.sub(r"[\s|\u200b-]", "", text)


@pytest.mark.parametrize("seed", range(24))
def test_it_keeps_meaning_comments_and_characters_and_is_idempotent(seed):
    chance = random.Random(seed)
    clean = AWKWARD if seed % 2 else SHIPPED[seed // 2 % len(SHIPPED)].read_text("utf-8")
    text = next(rough for _ in range(50) if not parsed(rough := roughen(clean, chance)).diagnostics)
    tidy = format_text(text)
    assert meaning(parsed(tidy).body) == meaning(parsed(text).body)
    assert ink(tidy) == ink(text)
    assert re.findall(r"# (?:note|remark) \d+", tidy) == re.findall(r"# (?:note|remark) \d+", text)
    assert format_text(tidy) == tidy


def test_it_undoes_any_loss_of_indents_and_padding():
    tidy = format_text((ROOT / "rulesets/fudge-base.rules").read_text("utf-8"))
    assert format_text(re.sub(r"(?m)^ +| +(?=\|)|(?<=\|) +", "", tidy)) == tidy


def test_one_wide_cell_cannot_blow_the_file_up():
    with pytest.raises(ruledsl.LimitError, match="file_bytes"):
        format_text(f"table t\n|{'x' * 10_000}|\n" + "|a|\n" * 1000 + "end\n")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "mine.rules"
    path.write_text(UNTIDY, "utf-8")
    return path


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be"), ("", "cp1252")],
)
def test_encoding_and_line_endings_stay(file, mark, encoding, ending):
    file.write_bytes((mark + UNTIDY.replace("\n", ending)).encode(encoding))
    assert invoke("fmt", file).exit_code == 0
    assert file.read_bytes() == (mark + TIDY.replace("\n", ending)).encode(encoding)


def test_check_changes_nothing(file):
    result = invoke("fmt", "--check", file)
    assert (result.exit_code, result.output, file.read_text("utf-8")) == (1, f"{file}: not tidy\n", UNTIDY)
    invoke("fmt", file)
    before = file.stat()
    assert invoke("fmt", "--check", file).exit_code == invoke("fmt", file).exit_code == 0
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_a_broken_file_is_left_alone_and_the_next_is_done(file):
    broken = file.with_name("broken.rules")
    broken.write_text("   x = (1 +\n")
    result = invoke("fmt", broken, file)
    assert result.exit_code == 1
    assert "broken.rules:1" in result.stderr
    assert (broken.read_text(), file.read_text("utf-8")) == ("   x = (1 +\n", TIDY)


@needs_posix
def test_links_and_permissions_stay(file):
    file.chmod(0o640)
    link = file.with_name("link.rules")
    link.symlink_to(file)
    invoke("fmt", link)
    assert link.is_symlink()
    assert (file.read_text("utf-8"), stat.S_IMODE(file.stat().st_mode)) == (TIDY, 0o640)
    file.write_text(UNTIDY + "\n" * 100, "utf-8")
    os.link(file, file.with_name("hard.rules"))
    invoke("fmt", file)
    assert {path.name: path.read_text("utf-8") for path in file.parent.iterdir()} == dict.fromkeys(
        ["mine.rules", "link.rules", "hard.rules"], TIDY
    )


def test_a_read_only_file_stays(file):
    file.chmod(0o444)
    result = invoke("fmt", file)
    assert (result.exit_code, file.read_text("utf-8")) == (1, UNTIDY)
    assert "read-only" in result.stderr


def test_a_full_disk_loses_nothing(file, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in invoke("fmt", file).stderr
    assert [path.read_text("utf-8") for path in file.parent.iterdir()] == [UNTIDY]


def test_a_bundled_name_is_not_rewritten():
    result = invoke("fmt", "fudge-factor")
    assert result.exit_code == 1
    assert "is a bundled ruleset" in result.stderr
