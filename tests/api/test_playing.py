"""The rulesets that commands keep in the cache play just as those that have been checked afresh."""

import pytest
from generated import generated_case
from generated.rulesets import PARENT
from helpers import ROOT

import ruledsl
from ruledsl.api.playing import load_to_play
from ruledsl.limits import DEFAULT_LIMITS

GUNS = 'table guns\n| name | damage: whole |\nfrom "guns.csv"\nend\ninput gun: guns = "Colt"\n'
ATTACK = "action attack\nshow damage = gun.damage\nend\n"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("ruledsl.files.cache._path", lambda name: tmp_path / "cache" / name)


def play(ruleset):
    return load_to_play(str(ruleset), DEFAULT_LIMITS)


def from_the_cache(ruleset):
    play(ruleset)
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr("ruledsl.files.loader.Loader")
        return play(ruleset)


def outcomes(rules, action, request):
    found = []
    for ask in (
        lambda: rules.run(action, request, seed=1).to_json(),
        lambda: rules.odds(action, request).to_json(),
    ):
        try:
            found.append(ask())
        except ruledsl.RuleError as error:
            found.append(error.to_json())
    return found


@pytest.mark.parametrize("name", [*ruledsl.bundled(), *sorted(ROOT.glob("examples/*.rules"))], ids=str)
def test_the_examples_of_a_cached_ruleset_pass(name):
    report = ruledsl.run_examples(from_the_cache(name))
    assert report.passed
    assert len(report.examples) == len(ruledsl.run_examples(ruledsl.load(name)).examples)


@pytest.mark.parametrize("seed", range(40))
def test_a_generated_ruleset_plays_the_same_from_the_cache(seed, tmp_path):
    case = generated_case(seed)
    for name, text in zip((PARENT, "house.rules"), case.texts, strict=False):
        (path := tmp_path / name).write_text(text, "utf-8")
    cached, fresh = (outcomes(load(path), case.action, case.request) for load in (from_the_cache, ruledsl.load))
    assert cached == fresh


def test_a_cached_ruleset_follows_every_file_behind_it(tmp_path):
    (tmp_path / "guns.csv").write_text("name,damage\nColt,1\n")
    (tmp_path / "game.rules").write_text(GUNS + ATTACK)
    (house := tmp_path / "house.rules").write_text('extends "game.rules"\n')
    assert from_the_cache(house).attack()["damage"] == 1
    (tmp_path / "guns.csv").write_text("name,damage\nColt,2\n")
    assert play(house).attack()["damage"] == 2
    (tmp_path / "game.rules").write_text(GUNS + ATTACK.replace("gun.damage", "gun.damage + 5"))
    assert play(house).attack()["damage"] == 7
    (tmp_path / "guns.csv").unlink()
    with pytest.raises(ruledsl.RulesetError, match=r"guns\.csv"):
        play(house)


def test_one_name_in_two_folders_is_two_rulesets(tmp_path, monkeypatch):
    for damage in (1, 2):
        (folder := tmp_path / str(damage)).mkdir()
        (folder / "guns.csv").write_text(f"name,damage\nColt,{damage}\n")
        (folder / "game.rules").write_text(GUNS + ATTACK)
        monkeypatch.chdir(folder)
        assert play("game.rules").attack()["damage"] == damage


def test_a_cached_ruleset_is_held_to_the_limits_of_each_command():
    from_the_cache("fudge-factor")
    with pytest.raises(ruledsl.RulesetError, match="depth"):
        load_to_play("fudge-factor", ruledsl.Limits(depth=2))
