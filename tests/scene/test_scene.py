"""What a scene keeps, and whose each value is."""

import json
import subprocess
import sys
from fractions import Fraction

import pytest
from helpers import bundled

import ruledsl
from ruledsl import RuleError, Scene

TEXT = """
table loads
  | name | bonus |
  | ball | 0     |
  | hot  | 2     |
end
table guns
  | name          | damage | size |
  | Pistol, Popper | 3      | 2    |
  | Rifle         | 5      | 9    |
end
input load: loads = "ball"
input piece: guns
input skill: whole
input range: distance in m = 10 m
input punch: whole = piece.damage
option deadly: yes/no = no
state left: whole, at least 0 = piece.size
state stuck: yes/no = no
action attack
  input reach: whole = 1
  refuse "stuck" if stuck
  refuse "empty" if left = 0
  die = roll(d6)
  show damage = if die + skill > 3 and range < 50 m then punch + load.bonus + reach + (if deadly then 9 else 0) else 0
  next left = left - 1
  next stuck = die = 1
end
action clear
  show done = yes
  next stuck = no
end
action price
  input reach: whole = 100
  show cost = reach
end
"""
RULES = ruledsl.loads(TEXT)


@pytest.fixture
def scene():
    scene = Scene(RULES, ["Ann", "Bob"])
    scene.set(piece="Pistol", skill=0)
    return scene


def under(text, scene):
    return Scene.from_json(ruledsl.loads(text), json.loads(json.dumps(scene.to_json())))


def fields(scene):
    return {each.info.name: each for each in scene.form().fields}


def test_each_gun_keeps_its_states_its_figures_and_its_cells(scene):
    scene.set({"piece.size": 4}, punch=7)
    scene.roll(dice="1")
    scene.set(piece="Rifle")
    assert scene.request == {"piece": "Rifle", "skill": "0"}
    scene.set(piece="popper", load="hot")  # Another name for the pistol, and a row that holds no states.
    assert {name: scene.inputs[name] for name in ("left", "stuck", "punch")} == {
        "left": "3",
        "stuck": "yes",
        "punch": "7",
    }
    assert scene.form().cells == {"piece.size": "4"}


def test_a_gun_is_picked_before_its_values_are_given(scene):
    scene.set({"left": 1, "piece.damage": 8, "piece": "Rifle"})
    assert scene.roll(dice="6")["damage"] == 9
    scene.set(piece="Pistol")
    assert scene.inputs["left"] == "2"


def test_shooters_have_their_own_sheets_and_share_the_options(scene):
    scene.set(deadly=True)
    scene.roll(dice="1")
    scene.choose("Bob")
    assert scene.form().problem == "Fill in Piece and Skill."
    scene.set(piece="Pistol", skill=3)
    assert scene.roll(dice="2")["damage"] == 3 + 1 + 9
    assert [str(entry).partition(":")[0] for entry in scene.log] == ["Ann, Attack, Pistol", "Bob, Attack, Pistol"]


def test_an_actions_own_inputs_stay_with_it(scene):
    scene.set(reach=5)
    scene.choose(action="price")
    assert scene.roll()["cost"] == 100
    scene.choose(action="attack")
    assert scene.request["reach"] == "5"


def test_an_action_that_only_changes_a_state_still_names_the_gun(scene):
    scene.roll(dice="1")
    scene.choose(action="clear")
    assert [*fields(scene)] == ["piece", "stuck"]
    scene.roll()
    assert (scene.inputs["stuck"], scene.inputs["left"]) == ("no", "1")


@pytest.mark.parametrize(
    ("lines", "holders"),
    [
        ("input a: guns\nstate s: whole = 0", {"s": "a"}),
        ('input a: loads = "ball"\nstate s: whole = 0', {"s": ""}),
        ('input a: guns = "Rifle"\ninput n: whole = a.size\nstate s: whole = 0', {"s": "a", "n": "a"}),
        ("input a: guns\ninput b: loads\nstate s: whole = a.size\nstate t: whole = b.bonus", {"s": "a", "t": "b"}),
        ('input a: one of "x", "y"\nstate s: whole = if a = "x" then 1 else 2', {"s": "a"}),
        ("input a: guns\ninput n: whole\nm = n otherwise a.size", {"n": "a"}),
        ("input a: guns\ninput far: whole\ninput n: whole\nm = n otherwise a.size + far", {"n": ""}),
        ("input n: whole\nstate s: whole = n", {"s": ""}),
    ],
)
def test_what_holds_a_value_follows_from_types_and_defaults(lines, holders):
    rules = ruledsl.loads(f"{TEXT[: TEXT.index('input')]}{lines}\naction attack\nshow x = {' + '.join(holders)}\nend")
    form = fields(Scene(rules))
    assert {name: form[name].holder for name in holders} == holders


def test_a_caliber_that_overrides_a_guns_own_stays_with_that_gun():
    scene = Scene(bundled("villains-vigilantes"))
    scene.set(weapon="Colt 45", caliber="9mm")
    scene.set(weapon="M16")
    assert "caliber" not in scene.request


def test_undo_takes_back_rolls_resets_and_removals(scene):
    scene.roll(dice="1")
    jammed = scene.to_json()
    scene.reset()
    assert scene.inputs["stuck"] == "no"
    scene.remove("Ann")
    assert (scene.shooters, scene.shooter) == (("Bob",), "Bob")
    assert [scene.undo().headline, scene.undo().headline] == ["left the scene", "reset"]
    assert (scene.shooter, scene.to_json()["log"], scene.inputs["stuck"]) == ("Ann", jammed["log"], "yes")
    scene.undo()
    assert (scene.request, scene.undo()) == ({"piece": "Pistol", "skill": "0"}, None)


def test_a_mistake_or_a_refusal_changes_nothing(scene):
    scene.set(left=0)
    before = scene.to_json()
    for request in ({"piece": "Rifle", "skill": "high"}, {"skill": 1, "piece.name": "x"}, {"skil": 1}, {"skill.x": 1}):
        with pytest.raises(RuleError):
            scene.set(request)
    with pytest.raises(ruledsl.Refused):
        scene.roll()
    assert scene.to_json() == before
    assert scene.form().problem == "empty"


def test_the_form_says_what_is_wrong_and_what_each_default_comes_to(scene):
    scene.enter("range", "far")
    scene.enter("punch", "4")
    form = fields(scene)
    assert form["range"].problem == '"far" is not a distance'
    assert (form["punch"].value, form["punch"].default, form["left"].default) == ("4", "3", "2")
    assert form["piece"].choices == {"Pistol": ("Popper",), "Rifle": ()}
    assert json.loads(json.dumps(scene.form().to_json()))["fields"][1]["choices"] == [["Pistol", "Popper"], ["Rifle"]]


def test_an_example_is_loaded_only_when_asked_and_is_marked():
    scene = Scene(bundled("fudge-factor"))
    assert scene.request == {}
    scene.load_example()
    scene.set(range=20)
    assert [name for name, each in fields(scene).items() if each.from_example] == ["weapon"]


def test_values_from_an_example_go_with_it_and_the_users_own_stay():
    def edited(scene, run):
        example = f'example "One"\nrun attack {run}\nexpect damage >= 0\nend' if run else ""
        scene = Scene.from_json(ruledsl.loads(f"{TEXT}\n{example}"), scene.to_json())
        scene.follow_example()
        return scene

    first = "piece=Popper skill=1 range=15m load=hot"
    scene = edited(Scene(ruledsl.loads(TEXT)), first)
    scene.set(skill=4, load=None)
    assert edited(scene, first).request == {"piece": "Pistol", "skill": "4", "range": "15 m"}
    assert edited(scene, "piece=Rifle skill=2").request == {"piece": "Rifle", "skill": "4"}
    assert edited(scene, "").request == {"skill": "4"}
    scene.set(piece="Pistol")
    assert edited(scene, "piece=Rifle skill=2 punch=9").request == {"piece": "Pistol", "skill": "4"}


def test_a_sweep_starts_each_gun_from_its_own_state():
    rules = bundled("fudge-factor")
    scene = Scene(rules)
    scene.set(weapon="Colt Cobra", range=10)
    scene.roll(seed=1)
    by = {"weapon": ["Colt Cobra", "Beretta M92"]}
    sweep = ruledsl.sweep(rules, by=by, of="hits", repeat=10, request_at=scene.request_at)
    assert [point["hits"].mean for point in sweep] == [5 * Fraction(50, 81), 10 * Fraction(50, 81)]


def test_a_saved_scene_comes_back_whole(scene):
    scene.roll(seed=2**64 - 1)
    scene.choose("<b>Cy</b>", "price")
    again = under(TEXT, scene)
    assert (again.to_json(), again.log, again.misfits) == (scene.to_json(), scene.log, [])


@pytest.mark.parametrize(
    ("old", "new", "misfit"),
    [
        ("skill", "talent", 'Skill "0" (Ann): the rules no longer have this input.'),
        ("skill: whole", "skill: whole, at least 1", 'Skill "0" (Ann): 0 is less than 1.'),
        ("| 2    |", "| 6    |", 'Left "1" (Ann, Pistol): it was counted from 2, and the rules now start it at 6.'),
        ("Pistol, Popper", "Pea", 'Left "1" (Ann, Pistol): the table guns has no row "Pistol".'),
    ],
)
def test_other_rules_keep_what_fits_and_say_what_does_not(scene, old, new, misfit):
    scene.roll(dice="4")
    changed = under(TEXT.replace(old, new), scene)
    assert misfit in changed.misfits
    assert under(TEXT, changed).request == scene.request
    changed.forget_misfits()
    assert changed.misfits == []


def test_a_gun_keeps_its_rounds_under_a_new_first_name_and_a_bare_distance_its_unit(scene):
    scene.set(range="20")
    scene.roll(dice="4")
    changed = under(TEXT.replace("Pistol, Popper", "Popper, Pistol").replace("in m", "in ft"), scene)
    assert (changed.inputs["left"], changed.request["range"], changed.misfits) == ("1", "20 m", [])


@pytest.mark.parametrize("damage", [{"version": 2}, {"shooters": []}, {"values": [{}]}, {"log": 3}, {"action": 1}])
def test_a_damaged_or_newer_scene_is_refused(scene, damage):
    with pytest.raises(RuleError, match="scene"):
        Scene.from_json(RULES, scene.to_json() | damage)


def test_a_scene_imports_nothing_heavy():
    script = """import sys, ruledsl
scene = ruledsl.Scene(ruledsl.load("cypher")); scene.load_example(); scene.roll(); scene.form()
print([name for name in ("rich", "click", "pygal", "nicegui", "ftfy") if name in sys.modules])"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_renamed_shooter_keeps_their_state_and_log_even_under_the_name_of_one_who_left():
    scene = Scene(bundled("fudge-factor"), ["Ann", "Bob"])
    for name, gun in [("Bob", "Colt Cobra"), ("Ann", "UZI")]:
        scene.choose(name)
        scene.set(weapon=gun, range="5 m")
        scene.roll(seed=1)
    scene.remove("Bob")
    scene.rename("Ann", "Bob")
    assert (scene.shooters, scene.inputs["ammo"], scene.log[1].who) == (("Bob",), "39", "Bob, Attack, UZI")
    scene.undo()
    assert (scene.shooter, scene.holding, scene.inputs["ammo"]) == ("Ann", "Colt Cobra", "5")


def test_a_comparison_does_not_take_the_scenes_inputs_for_defaults():
    scene = Scene(ruledsl.loads('extends "fudge-factor"\nreplace burst_bonus = +1'))
    scene.set(weapon="UZI", range="5 m")
    fixed = ruledsl.compare(scene.rules, bundled("fudge-factor"), request_at=scene.request_at).fixed
    assert {"weapon", "range", "skill"}.intersection(fixed) == {"skill"}


def test_a_refusal_names_inputs_as_the_form_does_and_leaves_other_text_alone():
    text = 'input mode: whole = 1\naction attack\n refuse "<a id=x> needs mode=2" if mode = 1\n show x = 1\nend'
    assert Scene(ruledsl.loads(text)).form().problem == "<a id=x> needs Mode: 2"
