"""`batch`, and the chat bot that is given as an example."""

import gc
import io
import json
import runpy
import subprocess
import sys
from collections import deque

import pytest
from helpers import ROOT, invoke, one_formula

import ruledsl
from ruledsl.publish.batches import read_lines

GOOD = b'{"id": "ok", "request": {"weapon": "UZI", "range": 15}, "dice": [0, "+", 0, 0]}'


def answers(*lines, options=()):
    result = invoke("batch", "fudge-factor", *options, stdin=b"\n".join(lines))
    assert result.exit_code == 0
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_rolls_and_odds():
    roll, typed, odds, rounds, reload = answers(
        b"\xef\xbb\xbf" + GOOD + b"\r",
        b"  ",
        b'{"request": "weapon=Colt Cobra range=10 m hurt", "dice": "+ + 0 0", "explain": true, "seed": null}',
        b'{"request": {"weapon": "Colt Cobra", "range": 10.0}, "odds": true}',
        b'{"request": {"weapon": "Colt Cobra", "range": 10}, "of": ["hit"], "repeat": 2}',
        b'{"action": "reload", "request": {"weapon": "UZI", "ammo": 0}}',
    )
    assert (roll["id"], roll["outputs"]["damage"], roll["state"]) == ("ok", 4, {"ammo": 39})
    assert "explanation" not in roll and "Hurt -1" in typed["text"] and typed["outputs"]["damage"] == 4
    assert odds["outputs"]["hit"]["mean"] == "50/81"
    assert rounds["outputs"]["hit"]["mean"] == f"{81**2 - 31**2}/{81**2}"
    assert reload["state"] == {"ammo": 40}


def test_a_seed_gives_what_the_command_gives():
    (answer,) = answers(b'{"request": "weapon=UZI range=15 mode=auto", "seed": 7, "explain": true}')
    words = ["attack", "fudge-factor", "weapon=UZI", "range=15", "mode=auto", "--seed", 7]
    assert answer.pop("text") + "\n" == invoke(*words).output
    assert answer == json.loads(invoke(*words, "--json").output)


def test_a_decimal_is_exact():
    (answer,) = ruledsl.batch(one_formula("n * 3", "input n: number"), ['{"request": {"n": 0.1}}'])
    assert answer["outputs"] == {"x": "3/10"}


def asking(value):
    return b'{"request": {"weapon": "UZI", "range": %s}}' % value


BAD = {
    "not JSON": (b"weapon=UZI", "bad-line"),
    "cut short": (GOOD[:-5], "bad-line"),
    "two objects": (GOOD + GOOD, "bad-line"),
    "not an object": (b"[1]", "bad-line"),
    "null": (b"null", "bad-line"),
    "bad bytes": (b'{"id": "\xff\xfe"}', "bad-line"),
    "zero bytes": (b"\0\0", "bad-line"),
    "deep": (b"[" * 200_000, "bad-line"),
    "deep value": (asking(b"[" * 300 + b"]" * 300), "bad-value"),
    "huge": (b'{"id": "' + b"x" * 5_000_000 + b'"}', "limit"),
    "NaN": (asking(b"NaN"), "bad-line"),
    "infinity": (asking(b"-Infinity"), "bad-line"),
    "huge exponent": (asking(b"1e7000000"), "limit"),
    "tiny exponent": (asking(b"1e-7000000"), "limit"),
    "endless exponent": (asking(b"1e" + b"9" * 40), "limit"),
    "many digits": (asking(b"9" * 5000), "limit"),
    "many decimals": (asking(b"1." + b"1" * 5000), "limit"),
    "object as a value": (asking(b"{}"), "bad-value"),
    "lone surrogate": (b'{"request": {"weapon": "\\ud800"}}', "unknown-row"),
    "surrogate formula": (b'{"request": "weapon=UZI range=5", "of": "\\ud800"}', None),
    "repeated key": (b'{"seed": 1, "seed": 2}', "repeated-input"),
    "repeated input": (asking(b'5, "range": 6'), "repeated-input"),
    "inputs at the top": (b'{"weapon": "UZI"}', "bad-line"),
    "unknown action": (b'{"action": "dance"}', "unknown-action"),
    "wrong type": (b'{"seed": true}', "bad-line"),
    "wrong id": (b'{"id": 1.5}', "bad-line"),
    "wrong dice": (b'{"dice": [[1]]}', "bad-line"),
    "wrong formulas": (b'{"of": [1]}', "bad-line"),
    "negative seed": (b'{"request": "weapon=UZI range=5", "seed": -1}', "bad-value"),
    "seed for odds": (b'{"odds": true, "seed": 0}', "bad-line"),
    "repeat for a roll": (b'{"repeat": 2}', "bad-line"),
    "no rounds": (b'{"request": "weapon=UZI range=5", "odds": true, "repeat": 0}', "bad-value"),
    "refused": (asking(b"1000"), "refused"),
}


@pytest.mark.parametrize(("line", "code"), BAD.values(), ids=BAD)
def test_a_bad_line_gets_an_error_in_its_place(line, code):
    before, bad, after = answers(GOOD, line, GOOD)
    assert before == after and after["outputs"]["damage"] == 4
    assert bad["line"] == 2 and code in (bad["error"]["code"], None)
    assert len(json.dumps(bad)) < 2000


@pytest.mark.parametrize("size", range(8, 25))
def test_a_long_line_ends_where_it_ends(size):
    lines = list(read_lines(io.BytesIO(b"x" * size + b"\nnext\nlast"), 10))
    assert lines[1:] == [b"next\n", b"last"] and len(lines[0]) <= 11


def test_each_answer_comes_before_the_next_line_is_sent():
    line = [sys.executable, "-m", "ruledsl", "batch", "fudge-factor"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for _ in range(2):
            process.stdin.write(GOOD + b"\n")
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["id"] == "ok"
    assert process.returncode == 0


def test_memory_stays_flat(monkeypatch):
    monkeypatch.setattr("ruledsl.odds.memory._ROOM", 200)
    monkeypatch.setattr("ruledsl.recent._ROOM", 20)
    rules = ruledsl.load("fudge-factor")  # One of its own, so that it has compiled all that it will by the first count.

    def blocks_after(numbers):
        requests = ({"weapon": "UZI", "range": f"{n}/200", "armor": n} for n in numbers)
        lines = (line for n, request in enumerate(requests) for line in ({"request": request, "odds": n % 9 == 0}, "?"))
        deque(ruledsl.batch(rules, lines), 0)
        gc.collect()
        return sys.getallocatedblocks()

    warm = blocks_after(range(1500))
    assert blocks_after(range(1500, 6000)) - warm < 500


def test_the_chat_bot_keeps_each_players_ammunition():
    table = runpy.run_path(str(ROOT / "examples/chat_bot.py"))["Table"]("fudge-factor")
    assert "ammo 6 -> 5" in table.reply("ann", "!attack weapon=Colt Cobra range=10 m")
    assert "ammo 6 -> 5" in table.reply("bob", "!attack weapon=Colt Cobra range=10 m")
    assert "ammo 40 -> 39" in table.reply("ann", "!attack Weapon=uzi range=5")
    assert "ammo 5 -> 4" in table.reply("ann", "!attack weapon=colt cobra range=5")
    assert "50/81" in table.reply("ann", "!odds range=10")
    assert "cannot reach" in table.reply("ann", "!attack range=900")
    assert "ammo 4 -> 6" in table.reply("ann", "!reload")
    assert table.reply("ann", "!attack weapon=```@everyone").count("```") == 2
    assert table.reply("ann", "nice shot!") is None
