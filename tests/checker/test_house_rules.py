"""`extends`, with `add to`, `remove` and `replace`."""

import pytest

import ruledsl

PARENT = """
title "Parent"
credit "First"
table guns
  | name | damage |
  | Colt | 3      |
  | Uzi  | 4      |
end
input gun: guns = "Colt"
input range: whole = 5
assume bonus = 1 "A guess"
ladder falloff on range
  up to 10  -> 0
  otherwise -> -2
end
cases luck
  range = 7 -> 70
  otherwise -> 0
end
modifiers punch
  flag braced +2 "Braced"
  +10 "Always"
end
action attack
  refuse "Too far" if range > 99
  each shot in 1 to 2
    show damage = gun.damage + bonus + falloff + luck + punch
  end
  show damage = sum(shot.damage)
end
example "Unchanged"
  run attack
  expect damage = 28
end
"""


@pytest.fixture
def house(tmp_path):
    (tmp_path / "parent.rules").write_text(PARENT)

    def load(changes):
        (tmp_path / "house.rules").write_text(f'extends "parent.rules"\n{changes}')
        return ruledsl.load(tmp_path / "house.rules")

    return load


@pytest.mark.parametrize(
    ("changes", "request_", "per_shot"),
    [
        ("", {}, 14),
        ("add to guns\n| Webley | 5 |\nend", {"gun": "Webley"}, 16),
        ("add to guns\n| damage | name |\n| 5 | Webley |\nend", {"gun": "Webley"}, 16),
        ('replace guns["colt"].damage = 6', {}, 17),
        ('remove "Colt" from guns\nadd to guns\n| Colt | 0 |\nend', {}, 11),
        ("replace table guns\n| name | damage |\n| Colt | 1 |\nend", {}, 12),
        ('add to punch\nflag drunk -4 "Drunk"\nend', {"drunk": True}, 10),
        ('remove "Always" from punch', {}, 4),
        ('replace punch["Always"] = 20', {}, 24),
        ("replace braced = +5", {"braced": True}, 19),
        ("replace punch = 0", {}, 4),
        ("replace bonus = 3", {}, 16),
        ('replace gun = "Uzi"', {}, 15),
        ("replace input range: whole = 50", {}, 12),
        ("replace falloff[2] = -9", {"range": 11}, 5),
        ("add to falloff\nup to 20 -> -1\nend", {"range": 11}, 13),
        ("add to falloff\nup to 2 -> +5\nend", {"range": 1}, 19),
        ("add to luck\nrange = 7 -> 1\nend", {"range": 7}, 15),
        ("remove 1 from luck", {"range": 7}, 14),
        ("replace attack.shot.damage = 2", {}, 2),
        ("replace shot.damage = shot * 2", {}, 3),
        ('remove "Too far" from attack', {"range": 100}, 12),
    ],
)
def test_a_change_is_seen_by_the_inherited_rules(house, changes, request_, per_shot):
    assert house(changes).run("attack", request_)["damage"] == 2 * per_shot


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ("bonus = 2", "use `replace`"),
        ("replace damage = 1", "attack.shot.damage or attack.damage"),
        ("replace bonsu = 1", 'did you mean "bonus"'),
        ('remove "Alwys" from punch', 'did you mean "Always"'),
    ],
)
def test_a_wrong_change_is_one_error_in_the_house_rule(house, changes, words):
    with pytest.raises(ruledsl.RulesetError, match=words) as caught:
        house(changes)
    assert [(each.file.endswith("house.rules"), each.line) for each in caught.value.diagnostics] == [(True, 2)]


def test_a_replaced_figure_is_no_longer_assumed(house):
    assert "Assumed: A guess" in house("").attack().explain()
    assert "Assumed" not in house("replace bonus = 1").attack().explain()


def test_credits_add_up_and_examples_stay_with_their_file(house):
    rules = house('title "Mine"\ncredit "Second"\nreplace bonus = 0')
    assert (rules.title, rules.credits, ruledsl.run_examples(rules).examples) == ("Mine", ("First", "Second"), ())
    assert (rules.attack()["damage"], rules.parent.attack()["damage"], rules.parent.parent) == (26, 28, None)


@pytest.mark.parametrize(
    ("parent", "name", "before"), [("fudge-bonar", "fudge_dice", "4dF"), ("cypher", "immediate_range", "10 ft")]
)
def test_a_value_of_the_wrong_kind_is_blamed_on_the_house_rule(parent, name, before):
    (error,) = ruledsl.check_text(f'extends "{parent}"\nreplace {name} = 3', name="mine")
    assert (error.code, error.file, error.line, error.span.text) == ("wrong-type", "mine", 2, "3")
    assert f"`{before}`" in error.hint
    assert [span.source.name for _, span in error.related] == [f"{parent}.rules"]
