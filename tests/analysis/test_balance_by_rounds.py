"""`balance --until`, on guns whose fights can be worked out by hand."""

import json
from fractions import Fraction

import pytest
from helpers import invoke, rules

import ruledsl

# A shot hits half the time. One hit from the cannon is enough, but it reloads after each shot, and the relic may burst.
GAME = """
table guns
  | name   | damage | magazine | reach: distance in m | bursts: yes/no | list price |
  | Pistol | 1      | 99       | 30                   | no             | $5         |
  | Cannon | 2      | 1        | 10                   | no             | $90        |
  | Relic  | 2      | 99       | 50                   | yes            | $1         |
end
input gun: guns
input range: distance in m, at least 0
input aimed: yes/no = no
state ammo: whole = gun.magazine
state ruined: yes/no = no
action attack
  refuse "Too far" if range > gun.reach
  refuse "Ruined" if ruined
  refuse "Empty" if ammo = 0
  die = roll(d4)
  show damage = if die > 2 or aimed then gun.damage else 0
  next ammo = ammo - 1
  next ruined = gun.bursts and die = 1
end
action reload
  next ammo = gun.magazine
end
"""


def test_a_fight_that_is_sure_to_end_ranks_above_a_shorter_one_that_is_not():
    report = ruledsl.balance(rules(GAME), until="damage >= 2")
    best = [(lead.distance, lead.rows, float(lead.score)) for lead in report.best]
    # Two shots with a reload between; four shots; and a round that ends the fight three times in four.
    rounds = map(pytest.approx, (3, 4, 4 / 3))
    assert best == [*zip(("10 m", "30 m", "50 m"), [("Cannon",), ("Pistol",), ("Relic",)], rounds, strict=True)]
    assert report.never["Relic"] == [Fraction(1, 3)] * 3
    assert report.never["Cannon"] == [0, None, None]
    assert "1.33 (never 33.3%)" in report.text()
    (aimed,) = report.modifiers
    assert (float(aimed.least), float(aimed.most)) == pytest.approx((-2, -1 / 3))


def test_the_command_takes_the_actions_that_may_step_in(tmp_path):
    (path := tmp_path / "game.rules").write_text(GAME, "utf-8")
    words = "balance", path, "range=5", "--until", "damage >= 2", "--else", "none"
    found = json.loads(invoke(*words, "--json").output)
    assert (found["until"], found["never"]["Cannon"], found["best"][0]["rows"]) == ("damage >= 2", ["1/2"], ["Pistol"])
    assert "Cannon  beaten by Relic (and 1 more); list price: $90 against $1" in invoke(*words).output
    assert invoke(*words, "--of", "damage").exit_code == 2


def test_a_goal_that_no_gun_can_meet():
    with pytest.raises(ruledsl.Refused, match="no fight can end"):
        ruledsl.balance(rules(GAME), until="damage < 0")
