"""Files saved in the old code pages of Windows."""

import pytest
from helpers import ROOT, invoke

import ruledsl

NAMES = {
    "cp1252": ["Fusil à pompe", "Pistola Automática", "Café", "Épée générée", "Colt ½ €5", "Größe 7,92×57"],
    "cp1251": ["Наган", "Винтовка Мосина", "Макаров ПМ"],
    "cp932": ["三八式歩兵銃", "南部十四年式", "ニューナンブ"],
    "gb18030": ["汉阳造步枪"],
    "big5": ["漢陽造步槍"],
    "cp949": ["권총 소총"],
}
CASES = [(encoding, name) for encoding, names in NAMES.items() for name in names]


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
