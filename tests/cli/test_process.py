"""The command as a process: its streams, Ctrl+C, and the collector."""

import gc
import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import invoke

import ruledsl
from ruledsl.files.cache import cached

REQUEST = ["fudge-factor", "weapon=UZI", "range=5"]
OWN_FILE = "table guns\n| name | a: whole |\n| Colt | 1 |\nend\naction attack\n show x = 7\nend\n"
PRINTING = [
    ["--help"],
    ["list"],
    ["show", "fudge-factor"],
    ["attack", *REQUEST, "--json"],
    ["odds", *REQUEST, "--by", "mode"],
    ["check", "fudge-base"],
    ["handout", "fudge-base"],
    ["batch", "fudge-base"],
]


def after(preamble, *words):
    code = f"import sys\n{preamble}\nfrom ruledsl.cli import main\nmain()"
    return subprocess.run([sys.executable, "-c", code, *words], capture_output=True, text=True, check=False)


def in_shell(words, redirection):
    line = ["sh", "-c", f'unset PYTHONUNBUFFERED; "$@" {redirection}', "sh", sys.executable, "-m", "ruledsl", *words]
    return subprocess.run(line, input="{}\n", capture_output=True, text=True, check=False)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize("words", PRINTING, ids=lambda words: words[0])
def test_output_that_cannot_be_written_gets_one_line(words, redirection):
    done = in_shell(words, redirection)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert done.stderr.startswith("error[unwritable-file]: the output cannot be written: ")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-", ">&- 2>&- <&-"])
def test_an_error_that_cannot_be_printed_still_fails(redirection):
    assert in_shell(["attack", "no-such-game"], redirection).returncode == 1


def test_a_closed_pipe_on_windows_is_quiet():
    pipe = """
import errno, io
class Pipe(io.FileIO):
    def write(self, data):
        if not data or Pipe.__dict__.get("failed"):
            return len(data)
        Pipe.failed = True
        raise OSError(errno.EINVAL, "Invalid argument")
sys.stdout = io.TextIOWrapper(io.BufferedWriter(Pipe(1, "w", closefd=False)))
"""
    done = after(pipe, "list")
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.parametrize("module", ["click", "attrs", "lark"])
def test_ctrl_c_while_starting(module):
    interrupt = f"""
class Interrupt:
    def find_spec(self, name, *rest):
        if name == {module!r}:
            raise KeyboardInterrupt
sys.meta_path.insert(0, Interrupt())
"""
    done = after(interrupt, "attack", *REQUEST, "--limit", "depth=99")  # With a limit of its own, it has to parse.
    assert (done.returncode, done.stderr.strip()) == (1, "Aborted!")


def test_library_calls_leave_the_collector_alone():
    seen = []
    gc.callbacks.append(watch := lambda phase, _: seen.append(phase))
    try:
        ruledsl.load("cypher")
    finally:
        gc.callbacks.remove(watch)
    assert len(seen) > 4


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache folder with XDG_CACHE_HOME")
@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o777, 0o600), (0o770, 0o600), (0o700, 0o666)])
def test_a_cache_that_others_can_write_is_not_read(folder_mode, file_mode, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cached("entry", "key", lambda: b"first") == cached("entry", "key", lambda: b"second") == b"first"
    (tmp_path / "ruledsl/entry").chmod(file_mode)
    (tmp_path / "ruledsl").chmod(folder_mode)
    assert cached("entry", "key", lambda: b"third") == b"third"


def test_a_file_that_was_played_before_needs_no_parser(tmp_path):
    (path := tmp_path / "mine.rules").write_text(OWN_FILE)
    without_lark = "sys.modules['lark'] = None"
    assert "lark" in after(without_lark, "attack", path).stderr
    assert after("", "attack", path).stdout == after(without_lark, "attack", path).stdout == "x 7\n"


def test_a_cached_file_follows_its_edits_and_its_name(tmp_path, monkeypatch):
    monkeypatch.setattr("ruledsl.api.playing._ENTRIES", 1)
    for value in "789":
        (tmp_path / "mine.rules").write_text(OWN_FILE.replace("7", value))
        assert invoke("attack", tmp_path / "mine.rules").stdout == f"x {value}\n"
    for name in ("one.rules", "other.rules", "other.rules"):
        (tmp_path / name).write_text(OWN_FILE.replace("show", "shw"))
        with pytest.raises(ruledsl.RulesetError) as uncached:
            ruledsl.load(tmp_path / name)
        assert json.loads(invoke("attack", tmp_path / name, "--json").stdout) == {"error": uncached.value.to_json()}


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache folder with XDG_CACHE_HOME")
def test_the_library_caches_none_of_a_users_files(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (tmp_path / "mine.rules").write_text(OWN_FILE)
    ruledsl.load(tmp_path / "mine.rules")
    assert not [*tmp_path.glob("ruledsl/ruleset-*")]
    invoke("attack", tmp_path / "mine.rules")
    assert [*tmp_path.glob("ruledsl/ruleset-*")]
