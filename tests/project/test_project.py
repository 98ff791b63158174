"""The grammar, the package, and the rule that the Python knows no game."""

import os
import re
import shutil
import subprocess
import sys
import tokenize
import zipfile

import pytest
from helpers import ROOT, command

from ruledsl.syntax.parser import Parser

ATTACK = ["attack", "fudge-factor", "weapon=UZI", "range=20m", "--dice", "0,0,0,0"]


def test_the_grammar_has_no_conflicts():
    assert Parser.build((ROOT / "grammar/ruledsl.lark").read_text("utf-8"), strict=True).lark.options.strict


def test_a_wheel_works_outside_the_checkout(tmp_path):
    source = tmp_path / "source"
    for name in ("ruledsl", "grammar", "rulesets"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        packed = set(wheel.namelist())
    own = (path for path in (source / "ruledsl").rglob("*") if path.is_file())
    assert {path.relative_to(source).as_posix() for path in own} <= packed
    result = command(*ATTACK, cwd=tmp_path / "site")
    assert result.stdout.startswith("1 hit, 3 damage")
    assert {"ruledsl/grammar/ruledsl.lark", "ruledsl/rulesets/fudge-factor.rules", "ruledsl/py.typed"} <= packed


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache folder with XDG_CACHE_HOME")
def test_a_missing_damaged_or_stale_cache_does_not_matter(tmp_path):
    def attack(cache, damage):
        (tmp_path / "parent.rules").write_text(f'extends "fudge-base"\naction attack\n show damage = {damage}\nend')
        (tmp_path / "mine.rules").write_text('extends "parent.rules"')
        result = command(
            "attack", "mine.rules", "--seed", "1", cwd=tmp_path, env=os.environ | {"XDG_CACHE_HOME": str(cache)}
        )
        assert (result.stdout.split()[:2], result.stderr) == (["damage", str(damage)], "")

    attack(tmp_path / "cache", 1)
    attack(tmp_path / "cache", 2)
    entries = list((tmp_path / "cache/ruledsl").iterdir())
    assert len(entries) == 3  # The parser, the tree of the bundled file, and the checked ruleset.
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:-100])
    attack(tmp_path / "cache", 2)
    attack(tmp_path / "mine.rules", 3)  # A file, so no folder can be made in it.


def test_no_python_name_knows_a_game():
    """Help texts and hints may use guns as samples, but no code may be about them."""
    games = re.compile("weapon|gun|burst|ammo|caliber|damage|armor|cypher|bullet_|magazine|recoil|jam(?!p)", re.I)
    for path in (ROOT / "ruledsl").rglob("*.py"):
        with path.open("rb") as file:
            names = {token.string for token in tokenize.tokenize(file.readline) if token.type == tokenize.NAME}
        assert not [name for name in names if games.search(name) and not name.startswith("damaged")], path
