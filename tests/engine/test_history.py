"""What a request gives does not depend on the requests that came before it."""

from bisect import bisect_left
from functools import partial

import pytest
from helpers import one_formula

import ruledsl

# Much of the work is decided by the request alone, so it is the kind that could be kept and not charged again.
COSTLY = """
input size: whole = 40
fixed = sum((1 to size) * 2)
action attack
  each shot in 1 to size
    damage = roll(d6) + fixed + sum(1 to shot)
  end
  show damage = sum(shot.damage)
end
"""


def with_steps(steps):
    return ruledsl.loads(COSTLY, limits=ruledsl.Limits(roll_steps=steps))


def fails(roll):
    try:
        roll(seed=1)
    except ruledsl.LimitError as error:
        assert "roll_steps" in str(error)
        return True
    return False


def test_a_roll_just_over_the_limit_fails_every_time_and_one_at_it_never():
    enough = bisect_left(range(100_000), True, lo=100, key=lambda steps: not fails(with_steps(steps).attack))
    assert 800 < enough < 100_000
    for steps in (enough - 1, enough):
        rules = with_steps(steps)
        prepared = rules.prepare("attack")
        for _ in range(150):
            assert not fails(partial(rules.attack, size=2))
            assert fails(rules.attack) == fails(prepared.roll) == (steps < enough)


@pytest.mark.parametrize(
    ("kind", "formula", "good", "bad"),
    [("list of whole", "sum(xs)", [1], [True]), ("list of whole", "sum(xs)", (1,), (True,)), ("whole", "xs", 1, True)],
)
def test_a_yes_is_not_taken_for_the_1_that_came_before(kind, formula, good, bad):
    rules = one_formula(formula, f"input xs: {kind}")
    for _ in range(3):
        assert rules.attack(xs=good)["x"] == rules.odds(xs=good)["x"].mean == 1
        for ask in (rules.attack, rules.odds):
            with pytest.raises(ruledsl.RuleError, match="xs"):
                ask(xs=bad)
