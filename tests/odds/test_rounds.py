"""Totals over several rounds, each against a model in plain Python that tries every throw in every state."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import ruledsl

RULES = """
input spare: whole
state a: whole, at least 0 = 14
state b: whole, at least 0 = 17
ladder push on a
  up to 7   -> 1
  otherwise -> refuse "Too far"
end
action attack
  refuse "Over" if a = 0 or b = 0
  x = roll(d8)
  y = roll(d6)
{}
end
"""


def loaded(lines):
    return ruledsl.loads(RULES.format(lines))


def modelled(one_round, rounds):
    """The odds of `dealt`, `a` and `b`, and the mean number of refused rounds. For one of those, a round gives None."""
    ends, refused = Counter({(0, 14, 17): Fraction(1)}), 0
    for _ in range(rounds):
        before, ends = ends, Counter()
        for ((total, a, b), chance), x, y in product(before.items(), range(1, 9), range(1, 7)):
            result = one_round(a, b, x, y) if a and b else None
            dealt, *state = result or (0, a, b)
            ends[total + dealt, *state] += chance / 48
            refused += 0 if result else chance / 48
    odds = {name: Counter() for name in ("dealt", "a", "b")}
    for end, chance in ends.items():
        for chances, value in zip(odds.values(), end, strict=True):
            chances[value] += chance
    return odds, refused


CASES = {
    "both sides lose": (
        "show dealt = x\nnext a = max(0, a - y)\nnext b = max(0, b - x)",
        lambda a, b, x, y: (x, max(0, a - y), max(0, b - x)),
    ),
    "only the living reply": (
        "show dealt = x\nnext a = max(0, a - y) if b > x\nnext b = max(0, b - x)",
        lambda a, b, x, y: (x, max(0, a - y) if b > x else a, max(0, b - x)),
    ),
    "an output reads a state": (
        "show dealt = min(b, x)\nnext a = a - min(a, y)\nnext b = b - dealt",
        lambda a, b, x, y: (min(b, x), a - min(a, y), b - min(b, x)),
    ),
    "the output goes with both dice": (
        "show dealt = x - y\nnext a = max(0, a - y)\nnext b = max(0, b - x - y)",
        lambda a, b, x, y: (x - y, max(0, a - y), max(0, b - x - y)),
    ),
    "either side of a test": (
        "show dealt = y if x > 2\nnext a = if x > 4 then max(0, a - y) else min(14, a + x)\nnext b = max(0, b - 5)",
        lambda a, b, x, y: (y * (x > 2), max(0, a - y) if x > 4 else min(14, a + x), max(0, b - 5)),
    ),
    "the dice read a state": (
        "show dealt = if a < 9 then x else y\nnext a = max(0, a - y)\nnext b = max(0, b - dealt)",
        lambda a, b, x, y: (x if a < 9 else y, max(0, a - y), max(0, b - (x if a < 9 else y))),
    ),
    "fractions, and sums that lie far apart": (
        "show dealt = if x = 8 then 1000000 else y / 4\nnext a = max(0, a - y)\nnext b = max(0, b - 1)",
        lambda a, b, x, y: (1000000 if x == 8 else Fraction(y, 4), max(0, a - y), max(0, b - 1)),
    ),
    "some rolls are refused": (
        "show dealt = y\nnext a = max(0, a - y)\nnext b = max(0, b - (if x = 8 then push else x))",
        lambda a, b, x, y: (y, max(0, a - y), max(0, b - (x % 8 or 1))) if x < 8 or a <= 7 else None,
    ),
}


@pytest.mark.parametrize(("lines", "one_round"), CASES.values(), ids=CASES)
def test_two_states_that_dice_change(lines, one_round):
    odds, (expected, refused) = loaded(lines).odds(repeat=4), modelled(one_round, 4)
    assert {name: dict(each) for name, each in odds.items()} == expected
    assert sum(each.rounds for each in odds.lost) == refused


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("next b = b - x", "out-of-range"),
        ("show other = if a < 4 and x = 1 then spare else 0", "missing-input"),
        ("show other = x / (a - 2)", "division-by-zero"),
    ],
)
def test_a_mistake_that_only_a_later_state_meets_is_reported(line, code):
    rules = loaded(f"show dealt = y\nnext a = max(0, a - y)\n{line}")
    assert rules.odds(repeat=2)["dealt"].mean == 7
    with pytest.raises(ruledsl.RuleError) as caught:
        rules.odds(repeat=3)["dealt"]
    assert caught.value.code == code


def test_dice_are_not_solved_again_for_each_value_of_a_counter():
    rules = ruledsl.loads(
        "state ammo: whole, at least 0 = 400\naction attack\nshow spent = min(ammo, sum(highest(rolls(12, d10), 4)))\n"
        "next ammo = ammo - spent\nend",
        limits=ruledsl.Limits(odds_steps=150_000),
    )
    odds = rules.odds(repeat=12, of=["ammo = 0", "ammo >= 352"])
    assert 0 < odds["ammo = 0"].mean < 1
    assert odds["ammo >= 352"].mean == Fraction(1, 10**144)  # Every die shows 1.


def test_a_pool_that_is_counted_against_a_state_is_not_tried_list_by_list():
    rules = ruledsl.loads(
        "state guard: whole = 9\naction attack\nshow hits = count(rolls(20, d10) >= guard)\nnext guard = guard - 1\nend"
    )
    assert rules.odds(repeat=3)["hits"].mean == 4 + 6 + 8


COUNTED = """
state ammo: whole, at least 0
state jammed: yes/no = no
action attack
  {}
  refuse "Jammed" if jammed
  die = roll(d4)
  show damage = {}
  next ammo = ammo - 1
  next jammed = die = 1
end
"""


@pytest.mark.parametrize("ammo", [3, 4, 5, 6, 7, 8])
def test_a_counter_matters_just_from_the_round_in_which_it_changes_something(ammo):
    rules = ruledsl.loads(COUNTED.format('refuse "Empty" if ammo = 0', "if ammo > 2 then die else 1"))
    odds = rules.odds(ammo=ammo, repeat=5)
    fired = {ammo - shot: Fraction(3, 4) ** shot for shot in range(min(5, ammo))}  # By the ammo that it starts with.
    assert odds["damage"].mean == sum(chance * (Fraction(5, 2) if left > 2 else 1) for left, chance in fired.items())
    assert odds["ammo"].mean == ammo - sum(fired.values())
    assert sum(each.rounds for each in odds.lost) == 5 - sum(fired.values())


def test_a_counter_that_runs_out_of_its_bounds_in_the_last_round_is_reported():
    rules = ruledsl.loads(COUNTED.format("", "die"))
    assert rules.odds(ammo=5, repeat=5)["damage"].chance(20) == Fraction(1, 4**5)
    with pytest.raises(ruledsl.RuleError, match="ammo"):
        rules.odds(ammo=4, repeat=5)["damage"]


def test_halves_that_always_make_a_whole():
    half = "(if roll(d2) = 1 then 1/2 else 3/2)"
    odds = ruledsl.loads(f"action attack\nshow both = {half} + {half}\nend").odds(repeat=2)
    assert dict(odds["both"]) == {2 + highs: Fraction(ways, 16) for highs, ways in enumerate([1, 4, 6, 4, 1])}
