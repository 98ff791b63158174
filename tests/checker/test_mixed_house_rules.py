"""`extends` with several files, and removing several rows or lines at once."""

import re

import pytest

import ruledsl

GAME = """
table guns
  | name      | damage |
  | Colt, .45 | 3      |
  | Uzi       | 4      |
  | Sten      | 5      |
end
input gun: guns
bonus = 1
ladder falloff on 15
  up to 10  -> 0
  up to 20  -> -1
  otherwise -> -2
end
modifiers punch
  flag braced +2 "Braced"
  +10 "Always"
  +100 "Often"
end
action attack
  refuse "Not braced at sea" if braced
  show damage = gun.damage + bonus + falloff + punch
end
"""
RENEWED = 'replace modifiers punch\n+1 "One"\nend'


@pytest.fixture
def mix(tmp_path):
    (tmp_path / "game.rules").write_text(GAME)

    def load(west, drunk, own="", heading='extends "game.rules"'):
        (tmp_path / "west.rules").write_text(f"{heading}\n{west}")
        (tmp_path / "drunk.rules").write_text(f"{heading}\n{drunk}")
        (tmp_path / "mix.rules").write_text(f'extends "game.rules", "west.rules", "drunk.rules"\n{own}')
        return ruledsl.load(tmp_path / "mix.rules")

    return load


@pytest.mark.parametrize("heading", ['extends "game.rules"', ""])
@pytest.mark.parametrize(
    ("one", "other", "damage"),
    [
        ("", "", 113),
        ("replace bonus = 2", 'replace guns["Colt"].damage = 6', 117),
        ("replace bonus = 2", "replace bonus = 2", 114),
        ('add to punch\n+1 "A"\nend', 'add to punch\n+2 "B"\nend', 116),
        ('remove "Always", "Often" from punch', 'remove "Often" from punch', 3),
        ('remove "Uzi", "Sten" from guns', 'remove "Uzi" from guns', 113),
        ("add to falloff\nup to 5 -> 9\nend", "replace falloff[2] = -5", 109),
        ("remove 1 from falloff", "replace falloff[2] = -5", 109),
        ("remove braced", "", 113),
    ],
)
def test_house_rules_that_agree_mix_in_either_order(mix, one, other, damage, heading):
    for west, drunk in (one, other), (other, one):
        assert mix(west, drunk, heading=heading).attack(gun="Colt")["damage"] == damage


@pytest.mark.parametrize("heading", ['extends "game.rules"', ""])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("replace bonus = 2", "replace bonus = 3"),
        ("extra = 2", "extra = 3"),
        ("replace braced = 1", 'replace punch["Braced"] = 3'),
        ("replace braced = 1", 'remove "Braced" from punch'),
        ("replace braced = 1", RENEWED),
        ('add to punch\n+1 "A"\nend', RENEWED),
        ('add to punch\n+1 "A"\nend', 'add to punch\n+2 "A"\nend'),
        ('replace guns["Colt"].damage = 6', 'replace guns[".45"].damage = 7'),
        ('replace guns["Colt"].damage = 6', 'remove ".45" from guns'),
        ('replace guns["Colt"].damage = 6', "remove all from guns"),
        ("replace falloff[2] = 1", "remove 2 from falloff"),
        ("replace attack.damage = 1", "remove attack"),
        ("replace cases damage\notherwise -> 1\nend", "replace damage = 2"),
    ],
)
def test_a_clash_is_one_error_that_names_both_places(mix, one, other, heading):
    for west, drunk in (one, other), (other, one):
        with pytest.raises(ruledsl.RulesetError) as raised:
            mix(west, drunk, heading=heading)
        (clash,) = raised.value.diagnostics
        assert clash.code == "clash"
        assert sorted(re.findall(r"(\w+)\.rules", clash.file + clash.notes[0])) == ["drunk", "west"]


def test_the_mixing_file_can_settle_a_clash(mix):
    assert mix("replace bonus = 2", "replace bonus = 3", "replace bonus = 5").attack(gun="Colt")["damage"] == 117
    cell = 'replace guns["Colt"].damage = {}'.format
    assert mix(cell(1), cell(2), cell(4)).attack(gun="Colt")["damage"] == 114


def test_a_file_overrules_one_that_it_extends(mix):
    rules = mix("replace bonus = 2", 'extends "west.rules"\nreplace bonus = 3', heading="")
    assert rules.attack(gun="Colt")["damage"] == 115


def test_removing_all_rows_spares_those_that_another_file_adds(mix):
    own, others = "remove all from guns\nadd to guns\n| Webley | 1 |\nend", "add to guns\n| Luger | 2 |\nend"
    for west, drunk in (own, others), (others, own):
        assert sorted(mix(west, drunk).tables["guns"].rows) == [("Luger", "2"), ("Webley", "1")]


def test_the_parent_of_a_mix_is_the_first_ruleset(mix):
    assert mix("replace bonus = 2", "").parent.attack(gun="Colt")["damage"] == 113
