"""Files and requests as people really save and type them, containment, and output that stays text."""

import os
import random
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from abilities import needs_case, needs_links, needs_posix
from click.testing import CliRunner
from helpers import command, invoke

import ruledsl
from ruledsl.cli.commands import cli
from ruledsl.files.writing import encode_like

RULES = """\
title "Café guns"
scale Trait: Poor, Fair, Good
table weapons
  | name       | dégâts | reach: distance |
  | Colt Cobra | -1     | 10 m            |
  | UZI        | +3     | 20 m            |
end
input weapon: weapons = "UZI"
input range: distance in m = 0 m
input hurt: yes/no = no
input skill: Trait = Fair
input luck: number = 0
input split: list of whole = [1]
input blow: dice = d1
input motto: text = ""
ladder penalty on range
  up to weapon.reach -> 0
  otherwise          -> -2
end
action attack
  show damage = weapon.dégâts + penalty - (if hurt then 10 else 0) + luck as "{weapon} does {damage}"
  show distance = range as ""
  show rest = "{skill} {split} {blow} {motto}" as ""
end
example "A long shot"
  run attack weapon="Colt Cobra" range=15m
  expect damage = -3
end
"""
LOADED = ruledsl.loads(RULES)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (tmp_path / "game").mkdir()
    monkeypatch.chdir(tmp_path / "game")


def curly(text):
    return "".join(part + "“”"[place % 2] for place, part in enumerate(text.split('"')))[:-1]


SAME = {
    "UTF-8 with a BOM": RULES.encode("utf-8-sig"),
    "UTF-16": RULES.encode("utf-16"),
    "big-endian UTF-16": f"\ufeff{RULES}".encode("utf-16-be"),
    "Word's Windows-1252": curly(RULES).replace("-1", "–1").replace("\n", "\r\n").encode("cp1252"),
    "CR": RULES.replace("\n", "\r").encode(),
    "the line breaks of Pages": RULES.replace("\n", "\u2028").encode(),
    "tabs": RULES.replace("  ", "\t").encode(),
    "no last newline": RULES.rstrip().encode(),
    "accents as on a Mac": RULES.replace("dégâts", "de\u0301ga\u0302ts", 1).encode(),
    "minus signs": RULES.replace("-1", "−1").replace("-2", "–2").replace(" - ", " − ").encode(),
    "no-break spaces": RULES.replace(" ", "\u00a0").encode(),
    "thin spaces": RULES.replace(" ", "\u200a").encode(),
    "zero-width spaces": RULES.replace("e", "e\u200b").encode(),
    "End": RULES.replace("\nend", "\nEnd").encode(),
    "a Markdown table": RULES.replace("distance |\n", "distance |\n|:---|---:|:-:|\n").encode(),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_forms_of_a_ruleset_that_read_the_same(content):
    Path("règles 銃.RULES").write_bytes(content)
    rules = ruledsl.load("règles 銃.RULES")
    assert (rules.title, rules.attack(weapon="Colt Cobra", range=15, hurt=True)["damage"]) == ("Café guns", -13)
    assert ruledsl.run_examples(rules).passed


def only_mistake(ruleset):
    (found,) = ruledsl.check(ruleset)
    return str(found)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("mine.rules", b"PK\x03\x04\x14", "Word document"),
        ("mine.rules", b"\xd0\xcf\x11\xe0\xa1", "Word document"),
        ("mine.rules", b"{\\rtf1\\ansi", "RTF"),
        ("mine.rules", b"%PDF-1.7", "PDF"),
        ("mine.rules", b"\x89PNG\r\n\0\0", "not plain text"),
        ("mine.rules", b"\xff\xfea", "not plain text"),
        ("mine.rules.txt", b"", 'the editor added ".txt"'),
        ("mine.rules.rtf", b"", "pick plain text"),
        pytest.param("Mine.Rules", b"", 'did you mean "Mine.Rules"', marks=needs_case),
        ("other", b"", 'there is no file "mine.rules"'),
        ("mine.rules", b'extends "mine.rules"', "mine.rules extends mine.rules"),
    ],
)
def test_files_that_get_a_message(name, content, words):
    Path(name).write_bytes(content)
    assert words in only_mistake("mine.rules")


@needs_posix
def test_what_is_not_a_file():
    os.mkfifo("pipe.rules")
    Path("loop.rules").symlink_to("loop.rules")
    assert "a pipe" in only_mistake("pipe.rules")
    assert "a folder" in only_mistake(Path.cwd())
    for name in ("loop.rules", "nul\0.rules", "x" * 5000 + ".rules", "x" * 5000, "", "[.]*"):
        assert only_mistake(name).startswith("error[")


# ---- Containment ----


@pytest.mark.parametrize("line", ['extends "{}"', 'table t\nfrom "{}"\nend'])
@needs_links
def test_a_ruleset_reads_nothing_outside_its_folder(line, tmp_path):
    secret = tmp_path / "secret.rules"
    secret.write_text("hidden")
    Path("link.rules").symlink_to(secret)
    Path("up").symlink_to(tmp_path)
    Path("inside.rules").write_text('extends "secret.rules"')
    (tmp_path / "back.rules").symlink_to(tmp_path / "game/inside.rules")
    names = ["../secret.rules", "..\\\\secret.rules", secret, "link.rules", "up/secret.rules", "../back.rules"]
    for name in [*names, "../missing.rules", f"/{secret}"]:
        Path("mine.rules").write_text(line.format(name))
        assert only_mistake("mine.rules").startswith("error[outside-folder]")


def test_a_ruleset_reads_below_its_folder():
    Path("war").mkdir()
    Path("war/guns.csv").write_text("name\nSten\n")
    Path("war/base.rules").write_text('table t\nfrom "guns.csv"\nend')
    Path("mine.rules").write_text('extends "war\\base.rules"')
    assert ruledsl.load("mine.rules").tables["t"].rows == (("Sten",),)


@pytest.mark.parametrize("text", ['extends "base.rules"', 'extends "base"', 'table t\nfrom "base.rules"\nend'])
def test_text_names_no_files(text):
    for name in ("base", "base.rules"):
        Path(name).write_text("x = 1")
    (found,) = ruledsl.check_text(text)
    assert found.code in ("outside-folder", "unknown-ruleset")


def test_text_in_a_request_is_never_a_template():
    motto = "{weapon} {0.__class__} %s (s)"
    assert LOADED.attack(motto=motto)["rest"].endswith(motto)


HOSTILE = "[/b][silenced]\x1b[2J\x1b]0;x\x07\x9b\u202e"


@pytest.mark.parametrize(
    "words",
    [
        ["show", "mine.rules"],
        ["show", "mine.rules", "t"],
        ["show", "mine.rules", "gun"],
        ["attack", "mine.rules"],
        ["attack", "mine.rules", "jam"],
        ["attack", "mine.rules", f"gun={HOSTILE}x"],
        ["attack", "mine.rules", f"{HOSTILE}=1"],
        ["odds", "mine.rules"],
        ["odds", "mine.rules", "jam"],
        ["test", "mine.rules"],
        ["check", f"{HOSTILE}.rules"],
        ["fmt", f"{HOSTILE}.rules"],
        ["new", f"{HOSTILE}.rules"],
    ],
    ids=lambda words: ascii(" ".join(words))[:40],
)
def test_users_text_stays_text_in_a_terminal(words):
    text = """
        title "@"
        credit "@"
        table t "@"
          | name | notes: text |
          | @    | @           |
        end
        input gun: t = "@" "@"
        input jam: yes/no = no
        modifiers m "@"
          +1 "@"
        end
        action attack "@"
          refuse "@" if jam
          show x = roll(d2) + m as "@"
          show y = gun.notes
          note "@"
        end
        example "@"
          run attack
          dice 1
          expect y = "no"
        end
    """
    Path("mine.rules").write_text(text.replace("@", HOSTILE), "utf-8")
    output = CliRunner().invoke(cli, words, color=True, catch_exceptions=False).output
    assert "[/b][silenced]" in output
    assert not [code for code in ("\x1b[2J", "\x1b]", "\x07", "\x9b", "\u202e") if code in output]


@pytest.mark.parametrize(
    ("encoding", "words", "shown"),
    [
        ("cp1252", ["show", "mine.rules", "weapons"], "三八式½ UZI"),
        ("cp437", ["attack", "mine.rules"], "三八式½ UZI does"),
        ("cp1252", ["odds", "mine.rules", "--by", "weapon"], "三八式½ UZI"),
        ("cp437", ["attack", "mine.rules", "weapon=三八"], "三八式½ UZI"),
    ],
)
def test_piped_output_is_utf8_whatever_the_code_page(encoding, words, shown):
    Path("mine.rules").write_text(RULES.replace("UZI", "三八式½ UZI"), "utf-8")
    line = [sys.executable, "-m", "ruledsl", *words]
    done = subprocess.run(line, capture_output=True, env=os.environ | {"PYTHONIOENCODING": encoding}, check=False)
    output = (done.stdout + done.stderr).decode("utf-8")
    assert "Traceback" not in output
    assert shown in output


@pytest.mark.parametrize("words", [["show", "fudge-factor", "weapons"], ["check", "--json", "fudge-base"], ["--help"]])
def test_output_survives_a_closed_pipe(words):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "ruledsl", *words], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert done.stderr == b""


def test_text_that_the_old_encoding_cannot_hold_is_saved_as_utf8():
    old = "é\r\n".encode("cp1252")
    assert encode_like("ü\n", old) == b"\xfc\r\n"
    assert encode_like("ü銃\n", old) == "ü銃\r\n".encode()
    assert encode_like("Ã©\n", old) == "Ã©\r\n".encode()  # In Windows-1252 it would read back as é.


# ---- Requests ----


@pytest.mark.parametrize(
    "line",
    [
        "weapon=Colt Cobra range=15.24m hurt",
        'weapon="Colt Cobra" range="15.24 m" hurt=Yes',
        "weapon=‘colt cobra’ range=15.24 m hurt=TRUE",
        "hurt Weapon=COLT-COBRA RANGE=50ft",
        "weapon = colt_cobra range = 50' Hurt",
        'weapon=“Colt\u00a0Cobra”, range=600", hurt',
        "weapon=Colt Cobra, range=15.24, hurt=y",
    ],
)
def test_forms_of_a_request_that_read_the_same(line):
    result = LOADED.run("attack", LOADED.read_request("attack", line))
    assert (result["damage"], result["distance"]) == (-13, (Fraction("15.24"), "m"))


def test_a_request_on_the_command_line():
    Path("mine.rules").write_text(RULES, "utf-8")
    assert invoke("attack", "mine.rules", "weapon=Colt", "Cobra", "range=15", "m").output.startswith(
        "Colt Cobra does -3"
    )
    assert command("attack", "mine.rules", "weapon=\udcff").stderr.startswith("error[unknown-row]")


@pytest.mark.parametrize("tenth", [0.1, Decimal("0.1"), Fraction(1, 10), "1/10", ".1"])
def test_a_python_number_is_exact(tenth):
    assert LOADED.attack(luck=tenth)["damage"] == Fraction(31, 10)


@pytest.mark.parametrize(
    ("request_", "code"),
    [
        ({"luck": "1,000"}, "ambiguous-number"),
        ({"split": "1,000"}, "ambiguous-number"),
        ({"luck": float("nan")}, "bad-value"),
        ({"luck": float("inf")}, "bad-value"),
        ({"luck": True}, "bad-value"),
        ({"luck": "1/0"}, "bad-value"),
        ({"luck": b"1"}, "bad-value"),
        ({"luck": "1e7000000"}, "limit"),
        ({"luck": Decimal("1e7000000")}, "limit"),
        ({"luck": 10**5000}, "limit"),
        ({"skill": "Good+0.5"}, "bad-value"),
        ({"blow": "d1!"}, "bad-dice"),
        ({"range": "15 parsecs"}, "unknown-unit"),
    ],
    ids=lambda value: value if isinstance(value, str) else next(iter(value)),
)
def test_requests_that_get_a_message(request_, code):
    with pytest.raises(ruledsl.RuleError) as caught:
        LOADED.run("attack", request_)
    assert caught.value.code == code


KEYS = ["weapon", "range", "hurt", "skill", "luck", "split", "blow", "motto", "weapon.reach", "weapon.name", "luck.x"]
PIECES = [
    *["UZI", "colt cobra", "Good", "yes", "m", "ft", "d6", "dF", "d%", "15", "0", "000", "1", "9" * 29, "e", "E+"],
    *"=\"' ,.+-/!½⅞²٣−—“”[]{}\\\n\t\0\x1b\u200b\u0301\udcffßİ",
]


def fuzz_requests(seed, count):
    """How many random requests were accepted. Each must give a result or a printable message, and nothing else."""
    chance = random.Random(seed)
    accepted = 0
    for _ in range(count):
        values = [
            "".join(chance.choices(PIECES, k=chance.choice([1, 1, 2, 3, 6]))) for _ in range(chance.randint(1, 2))
        ]
        line = " ".join(chance.choice(KEYS) + chance.choice(["=", "=", "=", " = ", " "]) + value for value in values)
        try:
            text = LOADED.run("attack", LOADED.read_request("attack", line)).explain()
            accepted += 1
        except ruledsl.RuleError as error:
            text = str(error)
        assert not {"\0", "\x1b", "\udcff"} & set(text), ascii(line)
    return accepted


def test_random_requests():
    assert 100 < fuzz_requests(seed=1, count=3000) < 2900
