"""The workbench without a browser: its command, its door, its file and its jobs."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import closing
from functools import partial
from http.client import HTTPConnection

import pytest
from abilities import needs_links
from helpers import bundled, command, invoke
from serving import serving

import ruledsl
from ruledsl.files.bundled import bundled_paths
from ruledsl.files.loader import shared_parser
from ruledsl.syntax.colouring import token_patterns
from ruledsl.web import jobs, questions, steps
from ruledsl.web.documents import Document

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(cwd=tmp_path_factory.mktemp("empty")) as server:
        yield server


def get(server, path, headers):
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request("GET", path, headers={key: value.format(server.port) for key, value in headers.items()})
        with connection.getresponse() as response:
            return response


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({}, True),
        ({"Origin": "http://127.0.0.1:{}"}, True),
        ({"Host": "localhost:{}", "Origin": "http://localhost:{}"}, True),
        ({"Host": "other.example:{}"}, False),
        ({"Host": "other.example:{}", "Origin": "http://other.example:{}"}, False),
        ({"Host": "127.0.0.1.other.example:{}"}, False),
        ({"Origin": "http://other.example"}, False),
        ({"Origin": "http://127.0.0.1:1"}, False),
        ({"Origin": "null"}, False),
    ],
)
def test_another_host_or_origin_is_turned_away(server, headers, allowed):
    assert get(server, "/", headers).status == (200 if allowed else 403)
    assert get(server, SOCKET.replace("=websocket", "=polling"), headers).status == (200 if allowed else 403)
    assert get(server, SOCKET, headers | UPGRADE).status == (101 if allowed else 403)


def test_the_page_may_load_nothing_from_elsewhere_and_cannot_be_framed(server):
    policy = get(server, "/", {}).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self'")
    assert "frame-ancestors 'none'" in policy


@pytest.mark.parametrize("path", ["/rulesets/mine.rules", "/house-rule/..%2Fmine.rules", "/docs", "/openapi.json"])
def test_no_address_names_a_file(server, path):
    assert get(server, path, {}).status == 404


def test_it_listens_on_loopback_only():
    from ruledsl.web.loopback import listen

    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        result = invoke("serve", "--port", port)
    assert result.exit_code == 1
    assert f"cannot listen on port {port}: another program is using it" in result.stderr


def test_a_missing_file_is_reported_and_not_made(tmp_path):
    result = command("serve", "mine.rules", cwd=tmp_path)
    assert (result.returncode, [*tmp_path.iterdir()]) == (1, [])
    assert 'there is no file "mine.rules"' in result.stderr


def test_a_missing_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "nicegui", None)
    result = invoke("serve")
    assert result.exit_code == 1
    assert 'pip install ".[web]"' in result.stderr


def test_help_does_not_import_the_web_libraries():
    script = "import sys, ruledsl.cli.serve; print([m for m in ('nicegui', 'uvicorn', 'anyio') if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


@pytest.mark.skipif(os.name != "posix", reason="it sends SIGINT")
def test_ctrl_c_stops_it_quietly(tmp_path):
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A shell's background job would ignore it.
    with serving(cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=heed) as server:
        assert get(server, "/", {}).status == 200
        server.process.send_signal(signal.SIGINT)
        assert server.process.communicate(timeout=60)[1] == ""
        assert server.process.returncode == 0
    assert [*tmp_path.iterdir()] == []


# ---- The file ----


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_saving_keeps_line_endings_and_a_byte_order_mark(tmp_path, mark, ending):
    (path := tmp_path / "a.rules").write_bytes(f"{mark}x = 1{ending}".encode())
    document = Document.open(str(path))
    saved = document.read()
    assert saved.text == "x = 1\n"
    assert document.save("x = 2\n", saved.fingerprint) == document.read()
    assert path.read_bytes() == f"{mark}x = 2{ending}".encode()
    assert [*tmp_path.iterdir()] == [path]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_saving_loses_no_character_that_the_old_encoding_lacks(tmp_path, encoding):
    (path := tmp_path / "a.rules").write_bytes('title "Café"'.encode(encoding))
    document = Document.open(str(path))
    saved = document.read()
    document.save(saved.text.replace("é", "é 銃"), saved.fingerprint)
    assert ruledsl.load(path).title == "Café 銃"


def test_a_change_on_disk_is_seen_even_with_the_same_size_and_time(tmp_path):
    (path := tmp_path / "a.rules").write_text("x = 1")
    document, before = Document.open(str(path)), path.stat()
    saved = document.read()
    path.write_text("x = 2")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(ruledsl.RuleError, match="has changed on disk"):
        document.save("x = 3", saved.fingerprint)
    assert path.read_text() == "x = 2"


def test_a_file_that_was_deleted_is_written_again(tmp_path):
    (path := tmp_path / "a.rules").write_text("x = 1")
    document = Document.open(str(path))
    saved = document.read()
    path.unlink()
    assert document.look() == (("", ""), "the file is gone from disk")
    assert document.save("x = 3", saved.fingerprint).text == path.read_text() == "x = 3"


@needs_links
def test_a_bundled_file_has_no_path_to_save_to_however_it_is_named(tmp_path):
    real = bundled_paths()["fudge-factor"]
    (link := tmp_path / "link.rules").symlink_to(real)
    for name in ("fudge-factor", real, os.path.relpath(real), link):
        assert Document.open(str(name)).path is None


# ---- Jobs ----


def ask(text, question, **inputs):
    draft = jobs.Draft(text, "mine", None, 0)
    scene = ruledsl.Scene(jobs.loaded(draft))
    scene.set(inputs)
    return questions.ask(draft, scene.to_json(), question)


@pytest.mark.parametrize("name", ruledsl.bundled())
def test_a_first_visit_has_odds_worth_drawing(name):
    draft = jobs.Draft(bundled(name).text, name, None, 0)
    played = steps.play(draft, None, ruledsl.Scene.form)
    assert all(each.from_example for each in played.form.fields if each.value)
    assert len(questions.ask(draft, played.saved, questions.Question()).grids) > 1


def test_blank_boxes_are_named_together_and_a_swept_one_may_be_blank():
    text = "input a: whole\ninput b: whole\naction attack\nshow x = roll(d6) + a + b\nend"
    assert ask(text, questions.Question()).message == "Fill in A and B."
    assert ask(text, questions.Question("a", "1"), b=2).grids[0].rows == (("1", "6.50"),)


def test_a_formula_over_several_rounds_is_said_to_be_about_the_totals():
    question = questions.Question("n", "0", "x >= 12", "2")
    answer = ask("input n: whole = 0\naction attack\nshow x = roll(d6) + n\nend", question)
    assert answer.grids[0].rows == (("0", "2.8%"),)  # Only two sixes make 12.
    assert answer.notes == ("Totals over 2 rounds. A formula is about those totals.",)


def test_a_sweep_takes_its_values_as_a_hint_spells_them():
    answer = ask("input n: whole = 0\naction attack\nshow x = roll(d6) + n\nend", questions.Question("n", "n=1..2"))
    assert answer.grids[0].rows == (("1", "4.50"), ("2", "5.50"))


def test_a_mistake_in_a_parent_is_not_marked_in_the_editor(tmp_path):
    (tmp_path / "parent.rules").write_text("\n\nx = nothing\n")
    draft = jobs.Draft('extends "parent.rules"\ny = missing\n', "mine", tmp_path / "mine.rules", 0)
    problems = jobs.check(draft).problems
    assert {(each.where, each.start) for each in problems} == {("parent.rules, line 3", None), ("Line 2", (2, 5))}


def test_a_gun_that_the_parent_lacks_is_drawn_alone():
    text = 'extends "fudge-factor"\nadd to weapons\n|name|class|magazine|rate|caliber|\n|Webley|handgun|6|1|.38|\nend'
    answer = ask(text, questions.Question(), weapon="Webley", range="10 m")
    assert answer.figures[0] == ("hit chance", "61.7%", "")
    assert answer.notes[0].startswith("Not compared with fudge-factor")


def test_the_keywords_come_from_the_grammar():
    keyword = re.compile(token_patterns(shared_parser())["keyword"], re.I)
    for words in ("ladder", "up to", "each times", "Otherwise", "end", "at least"):
        assert keyword.match(f"{words} x")[0] == words
    assert not any(map(keyword.match, ("ladders", "d6", "weapon")))
