"""Rounds until a goal is met: against separate models, and on rules whose answers can be worked out by hand."""

from collections import Counter
from fractions import Fraction
from math import sqrt

import pytest
from fight_models import FIGHTS, FRONTIER, frontier, until
from helpers import bundled, rules

import ruledsl

COIN = "show hit = roll(d2) = 2\nshow hits = if hit then 1 else 0"


def fight_of(name, words, damage):
    ruleset = bundled(name)
    return ruleset.fight("attack", ruleset.read_request("attack", words), until=f"damage >= {damage}")


def gun(states, attack, **actions):
    blocks = (f"action {name}\n{body}\nend" for name, body in {"attack": f"{attack}\n{COIN}", **actions}.items())
    return rules("\n".join([states, *blocks]))


def spent(fight):
    return {(each.action, each.refusal): pytest.approx(each.rounds, abs=1e-9) for each in fight.lost}


def assert_same(lengths, chances):
    for count in {*lengths, *chances}:
        assert float(lengths.chance(count)) == pytest.approx(chances.get(count, 0), abs=1e-12)


@pytest.mark.parametrize(("name", "words", "damage", "model"), FIGHTS, ids=[words for _, words, _, _ in FIGHTS])
def test_a_fight_equals_a_separate_model(name, words, damage, model):
    fight = fight_of(name, words, damage)
    chances, done = until(model, lambda total, _: total >= damage)
    assert_same(fight.rounds, chances)
    assert (fight.never, sum(fight.rounds.values())) == (0, 1)
    assert 0 < fight.rounds.cut_off < 1e-12
    assert float(fight.rounds.mean) == pytest.approx(sum(count * chance for count, chance in chances.items()))
    assert {each.action: float(each.rounds) for each in fight.lost} == pytest.approx(
        {action: rounds for action, rounds in done.items() if action != "attack"}
    )
    early, _ = until(model, lambda total, _: total >= damage, Fraction, most=6)
    assert fight.rounds.by(6) == sum(early.values())


@pytest.mark.parametrize(("name", "words", "damage", "model"), FIGHTS, ids=[words for _, words, _, _ in FIGHTS])
def test_seeded_fights_fit_the_odds(name, words, damage, model):
    fight = fight_of(name, words, damage)
    stories = [fight.roll(seed) for seed in range(80)]
    assert all(story.rounds[-1].totals["damage"] >= damage and story.met == (True,) for story in stories)
    lengths = [story.length for story in stories]
    gap = max(abs(sum(each <= count for each in lengths) / 80 - fight.rounds.by(count)) for count in set(lengths))
    assert gap < 1.95 / sqrt(80)  # Kolmogorov's bound for one in a thousand.
    assert str(fight.roll(7)) == str(stories[7])


@pytest.mark.parametrize(
    ("goal", "is_met"),
    [
        ("damage = 9", lambda total, _: total == 9),
        ("damage in 7 to 8", lambda total, _: total in (7, 8)),
        ("damage in [4, 11]", lambda total, _: total in (4, 11)),
        ("damage > 5 and ammo = 0", lambda total, state: total > 5 and state[0] == 0),
        ("damage >= 12 or jammed", lambda total, state: total >= 12 or state[1]),
        ("damage < 6 and jammed", lambda total, state: total < 6 and state[1]),
        ("2 * damage - ammo >= 15", lambda total, state: 2 * total - state[0] >= 15),
        ("remainder(damage, 4) = 3", lambda total, _: total % 4 == 3),
        ("damage / 2 >= (if jammed then 1 else 5)", lambda total, state: total >= (2 if state[1] else 10)),
    ],
)
def test_any_test_is_a_goal(goal, is_met):
    fight = bundled(FRONTIER).fight(gun="Pepperbox", skill=8, until=goal)
    chances, _ = until(frontier("Pepperbox", 8), is_met, most=30)
    for count in range(1, 31):
        assert float(fight.rounds.chance(count)) == pytest.approx(chances.get(count, 0), abs=1e-12)
    assert fight.rounds.cut_off < 1e-12


def test_two_totals_are_merged_once_one_is_enough():
    both = gun("", "show tails = if hit then 0 else 1").fight(until="hits >= 1 and tails >= 1")
    assert [both.rounds.chance(count) for count in (1, 2, 3, 4)] == [0, Fraction(1, 2), Fraction(1, 4), Fraction(1, 8)]
    assert (both.rounds.median, both.never) == (2, 0)


@pytest.mark.parametrize(
    "goal",
    [
        "damage < 0",
        "hits >= 1 and not hit",
        "ammo > 6",
        "damage >= 9 and damage < 9",
        "hit and not hit",
        "hits > damage",
        "damage - 10 * hits >= 1",
        "no",
    ],
)
def test_a_goal_that_can_never_be_met(goal):
    fight = bundled(FRONTIER).fight(gun="Revolver", until=goal)
    assert (fight.never, fight.rounds.mean, fight.rounds.median, dict(fight.rounds)) == (1, None, None, {})
    assert str(fight) == f"Rounds until {goal}: never\n\n" + "\n".join(fight.notes())
    assert fight.notes()[-1] == "Never: no roll can meet the goal"
    assert fight.roll(1).met == (False,)


def test_a_far_goal_is_not_taken_for_a_hopeless_one():
    fight = gun("", "show lucky = if roll(d1000) = 1 then 1 else 0").fight(until="lucky >= 20")
    assert (fight.never, float(fight.rounds.mean)) == (0, pytest.approx(20_000))


def test_a_goal_that_is_too_far_is_refused_before_the_work_is_done():
    fight = bundled(FRONTIER).fight(gun="Revolver", until="damage >= 1000000")
    with pytest.raises(ruledsl.LimitError, match="every fight is still going"):
        fight.never  # noqa: B018
    with pytest.raises(ruledsl.LimitError, match="more than 10,000 rounds"):
        fight.roll(1)


def test_a_far_goal_is_never_met_if_the_gun_runs_dry_first():
    ruleset = gun("state ammo: whole = 100", 'refuse "Empty" if ammo = 0\nnext ammo = ammo - 1')
    assert ruleset.fight(until="hits >= 1000000000").never == 1


def test_a_goal_about_a_name_with_no_total_says_what_to_show():
    wound = 'show wound = if hit then "Down" else "Fine"'
    with pytest.raises(ruledsl.RuleError, match="wound has no total") as caught:
        gun("", wound).fight(until='wound = "Down"')
    assert "add a `show` line to attack" in caught.value.hint
    assert float(gun("", f'{wound}\nshow down = wound = "Down"').fight(until="down").rounds.mean) == pytest.approx(2)


def test_a_told_reload_does_not_list_the_inputs_of_the_attack():
    states = "input range: whole\nstate ammo: whole = 0"
    ruleset = gun(states, 'refuse "Empty" if ammo < range', reload="next ammo = 9")
    told = str(ruleset.fight(range=3, until="hit").roll(1))
    assert "so reload" in told and "played no part" not in told


def test_a_lead_of_one_total_over_another():
    # As in the gambler's ruin: each round gains one with a chance of 1/2, and loses one with a chance of 1/4.
    ruleset = gun("", "show slips = if not hit and roll(d2) = 1 then 1 else 0")
    assert float(ruleset.fight(until="hits >= slips + 3").rounds.mean) == pytest.approx(12)
    assert float(ruleset.fight(until="slips - hits >= 2").never) == pytest.approx(3 / 4)


def test_a_goal_that_is_met_at_the_start():
    assert dict(bundled(FRONTIER).fight(gun="Revolver", until="ammo = 6").rounds) == {0: 1}


def test_a_refusal_that_nothing_lifts():
    far = bundled(FRONTIER).fight(gun="Revolver", range=60, until="hit")
    assert (far.never, far.refusal, far.stopped) == (1, "Out of range", [("Out of range", 1)])
    dry = gun("state ammo: whole = 3", 'refuse "Empty" if ammo = 0\nnext ammo = ammo - 1').fight(until="hits >= 2")
    assert (dict(dry.rounds), dry.stopped) == ({2: Fraction(1, 4), 3: Fraction(1, 4)}, [("Empty", Fraction(1, 2))])
    assert (dry.rounds.mean, dry.rounds.cut_off) == (Fraction(5, 2), 0)


def test_the_chance_of_never_is_exact_though_the_fight_has_no_last_round():
    # Each round, 10 in 20 hit, and 1 in 20 misses and breaks the gun.
    fragile = gun("state broken: yes/no = no", 'refuse "Broken" if broken\nnext broken = not hit and roll(d10) = 1')
    fight = fragile.fight(until="hits >= 3")
    assert fight.never == 1 - Fraction(10, 11) ** 3 == 1 - sum(fight.rounds.values())
    assert gun("", "show x = roll(d2)").fight(until="x = 3").never == 1 - Fraction(5, 8)


def test_fights_that_wander_off_are_given_up_and_it_says_so():
    fight = gun("", "show lead = if roll(d10) = 1 then 1 else -1").fight(until="lead >= 1")
    assert float(fight.never) == pytest.approx(8 / 9)
    assert "only got further from the goal" in str(fight)


def test_a_counter_with_no_end():
    ruleset = gun("state fired: whole = 0", "next fired = fired + 1")
    assert ruleset.fight(until="fired >= 3 and hit").rounds.chance(3) == Fraction(7, 8)
    with pytest.raises(ruledsl.LimitError, match="still going"):
        ruleset.fight(until="fired < 0").never  # noqa: B018


# ---- What a refused round goes on ----

TWO = "state ammo: whole = 0\nstate jammed: yes/no = yes"
LOAD = "next ammo = 99"


@pytest.mark.parametrize(
    "refusals",
    [
        'refuse "No" if jammed\nrefuse "No" if ammo = 0',
        'refuse "No" if ammo = 0\nrefuse "No" if jammed',
        'refuse "No" if ammo = 0 or jammed',
    ],
)
def test_jammed_and_empty_at_once(refusals):
    fight = gun(TWO, refusals, reload=LOAD, clear="next jammed = jammed and roll(d4) > 1").fight(until="hit")
    assert spent(fight) == {("reload", "No"): 1, ("clear", "No"): 4}
    assert float(fight.rounds.mean) == pytest.approx(7)


def test_the_best_chance_is_taken_and_the_first_in_a_tie():
    tries = {name: f"next jammed = roll(d{sides}) > 1" for name, sides in {"tap": 6, "rack": 2, "shake": 2}.items()}
    ruleset = gun(TWO, 'refuse "Jam" if jammed', **tries)
    assert spent(ruleset.fight(until="hit")) == {("rack", "Jam"): 2}
    assert spent(ruleset.fight(until="hit", otherwise="shake, rack")) == {("rack", "Jam"): 2}
    assert spent(ruleset.fight(until="hit", otherwise=["tap"])) == {("tap", "Jam"): 6}
    assert ruleset.fight(until="hit", otherwise="none").never == 1


def test_a_refusal_is_not_lifted_by_hiding_it_behind_another():
    ruleset = gun(
        f"{TWO}\nstate away: yes/no = no",
        'refuse "Away" if away\nrefuse "Empty" if ammo = 0\nrefuse "Jam" if jammed',
        holster="next away = yes",
        draw="next away = no",
        tap="next jammed = roll(d6) > 1",
        strip="next jammed = no\nnext ammo = 0",
        reload=LOAD,
    )
    assert spent(ruleset.fight(until="hit", ammo=5)) == {("strip", "Jam"): 1, ("reload", "Empty"): 1}


def test_a_refusal_that_takes_several_steps_to_lift():
    ruleset = gun(
        "state ammo: whole = 0\nstate open: yes/no = no",
        'refuse "Open" if open\nrefuse "Empty" if ammo < 1',
        close="next open = no",
        load='refuse "Shut" if not open\nnext ammo = ammo + 1',
        unlatch="next open = yes",
    )
    story = ruleset.fight(until="hit").roll(1)
    assert [each.result.action for each in story.rounds[:4]] == ["unlatch", "load", "close", "attack"]


def test_loading_one_round_at_a_time():
    burst = 'refuse "Short" if ammo < 3\nnext ammo = ammo - 3'
    fight = gun(TWO, burst, waste="next ammo = ammo - 1", load="next ammo = ammo + 1").fight(until="hit")
    assert [fight.rounds.chance(count) for count in (3, 4, 8)] == [0, Fraction(1, 2), Fraction(1, 4)]


def test_another_action_s_own_inputs():
    fire = 'input size: whole = 1\nrefuse "Empty" if ammo < size\nnext ammo = ammo - size'
    ruleset = gun(TWO, fire, reload="input size: whole = 1\ninput extra: whole\nnext ammo = size + extra")
    assert ruleset.fight(until="hits >= 4", extra=3).rounds.chance(5) == Fraction(1, 16)
    assert ruleset.fight(until="hits >= 4", extra=0, reload_size=2).rounds.chance(6) == Fraction(1, 16)
    with pytest.raises(ruledsl.RuleError, match=r"(?s)extra is needed.*reload is tried when attack is refused: Empty"):
        ruleset.fight(until="hit")


def test_another_attack_that_lacks_an_input_is_passed_over():
    request = {"skill": 45, "max_damage": 30, "ammo": 1, "weapon": "revolver"}
    fight = bundled("unknown-armies").fight("attack", request, until="hit", otherwise="suppress")
    assert fight.never == Fraction(55, 100)


def test_a_goal_must_be_a_test():
    with pytest.raises(ruledsl.RuleError, match="yes/no test"):
        bundled(FRONTIER).fight(gun="Revolver", until="damage")


# ---- So many rounds ----


def test_repeat_counts_refused_rounds_and_can_reload():
    ruleset = gun("state ammo: whole = 2", 'refuse "Empty" if ammo = 0\nnext ammo = ammo - 1', reload="next ammo = 2")
    plain, loading = ruleset.odds(repeat=7), ruleset.odds(repeat=7, otherwise="any")
    assert (plain["hits"].mean, spent(plain)) == (1, {(None, "Empty"): 5})
    assert (loading["hits"].mean, spent(loading)) == (Fraction(5, 2), {("reload", "Empty"): 2})
    assert loading.of("hits = 5").mean == Fraction(1, 32)
    assert "5 rounds refused, on average: Empty" in str(plain)


def test_repeat_with_reloading_agrees_with_the_model():
    chances, _ = until(frontier("Pepperbox"), lambda total, _: total >= 9, Fraction, most=9)
    odds = bundled(FRONTIER).odds(gun="Pepperbox", repeat=9, otherwise="reload,clear", of="damage >= 9")
    assert odds["damage >= 9"].mean == sum(chances.values())


# ---- Duels ----


def test_a_duel_equals_two_models_side_by_side():
    sides = {"gun": "Revolver", "skill": 3}, {"gun": "Musket"}
    duel = bundled(FRONTIER).duel(*sides, skill=1, until=["damage >= 12", "damage >= 20"])
    ours, _ = until(frontier("Revolver", 3), lambda total, _: total >= 12)
    theirs, _ = until(frontier("Musket", 1), lambda total, _: total >= 20)
    ends, lengths = Counter(), Counter()
    for we, our_chance in ours.items():
        for they, their_chance in theirs.items():
            ends[(we > they) - (we < they)] += our_chance * their_chance
            lengths[min(we, they)] += our_chance * their_chance
    assert [*map(float, (*duel.first, duel.together))] == pytest.approx([ends[-1], ends[1], ends[0]], abs=1e-12)
    assert (sum(duel.first) + duel.together, duel.never) == (1, 0)
    assert_same(duel.rounds, lengths)
    wins = Counter(duel.roll(seed).met for seed in range(200))
    assert wins[True, False] / 200 == pytest.approx(ends[-1], abs=0.11)


def test_a_duel_that_nobody_may_win():
    duel = gun("state ammo: whole", 'refuse "Empty" if ammo = 0\nnext ammo = ammo - 1').duel(
        {"ammo": 1}, {"ammo": 2}, until="hit"
    )
    assert [*duel.chances.values()] == [Fraction(2, 8), Fraction(3, 8), Fraction(2, 8), Fraction(1, 8)]
