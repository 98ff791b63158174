"""Files saved in Unicode and in the old code pages of Windows."""

import subprocess
import sys

import pytest
from helpers import ROOT, invoke

import ruledsl

WESTERN = ["Fusil à pompe", "Pistola Automática", "Café", "Épée générée", "Colt ½ €5", "Größe 7,92×57"]
OTHERS = {"cp1251": "Винтовка Мосина", "cp932": "三八式歩兵銃", "gb18030": "汉阳造步枪", "cp949": "권총 소총"}
CASES = [("cp1252", name) for name in WESTERN] + [
    (encoding, name) for encoding in ("utf-8", "utf-16") for name in (WESTERN[0], *OTHERS.values())
]


@pytest.mark.parametrize(("encoding", "name"), CASES)
def test_a_sheet_keeps_its_names(encoding, name, tmp_path):
    (tmp_path / "guns.csv").write_bytes(f'name,damage\r\nColt Cobra,2\r\n"{name}",3\r\n'.encode(encoding))
    text = 'table guns\nfrom "guns.csv"\nend\ninput gun: guns\naction attack\nshow x = gun.damage\nend'
    assert ruledsl.loads(text, path=tmp_path / "mine.rules").attack(gun=name)["x"] == 3


@pytest.mark.parametrize(("encoding", "name"), CASES)
def test_one_name_in_a_long_english_file_is_read_and_written_back(encoding, name, tmp_path):
    english = (ROOT / "rulesets/fudge-base.rules").read_text("utf-8").splitlines()
    text = f'title "{name}"\n' + "".join(f"{line}\n" for line in english if line.startswith("#") and line.isascii())
    (path := tmp_path / "mine.rules").write_bytes(f"   {text}".encode(encoding))
    assert ruledsl.load(path).title == name
    assert invoke("fmt", path).exit_code == 0
    assert path.read_bytes() == text.encode(encoding)


@pytest.mark.parametrize(("encoding", "name"), OTHERS.items())
def test_formatting_keeps_the_bytes_of_a_code_page_that_is_not_known(encoding, name, tmp_path):
    text = f"x = 1\n# {name}.\n"
    (path := tmp_path / "mine.rules").write_bytes(f"   {text}".encode(encoding))
    assert invoke("fmt", path).exit_code == 0
    assert path.read_bytes() == text.encode(encoding)


def test_utf8_needs_no_library(tmp_path):
    (path := tmp_path / "mine.rules").write_text('title "Наган"', "utf-8")
    code = "import ruledsl, sys; ruledsl.load(sys.argv[1]); sys.exit('ftfy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, path], check=False).returncode == 0
