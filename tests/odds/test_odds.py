"""Exact odds too big for brute force, against formulas and plain counting."""

import itertools
from collections import Counter
from fractions import Fraction
from math import comb, perm

import pytest
from helpers import invoke, one_formula, rules

import ruledsl


def odds_of(formula, preamble=""):
    return one_formula(formula, preamble).odds()["x"]


def ways_to_total(total, count, sides):
    """By inclusion and exclusion."""
    terms = range((total - count) // sides + 1)
    return sum((-1) ** k * comb(count, k) * comb(total - sides * k - 1, count - 1) for k in terms)


@pytest.mark.parametrize(("count", "sides"), [(3, 6), (12, 10), (100, 20), (1000, 6)])
def test_a_sum_of_many_dice(count, sides):
    odds = odds_of(f"roll({count}d{sides})")
    assert odds.mean == Fraction(count * (sides + 1), 2)
    for total in (count, count + 7, count * sides // 2):
        assert odds.at_least(total) - odds.at_least(total + 1) == Fraction(
            ways_to_total(total, count, sides), sides**count
        )


@pytest.mark.parametrize("end", ["highest", "lowest"])
def test_the_best_few_of_a_pool(end):
    throws = itertools.product(range(1, 7), repeat=6)
    totals = Counter(sum(sorted(throw, reverse=end == "highest")[:3]) for throw in throws)
    assert dict(odds_of(f"sum({end}(rolls(6, d6), 3))")) == {total: Fraction(n, 6**6) for total, n in totals.items()}


def test_the_best_five_of_twenty():
    five_tens = sum(Fraction(comb(20, tens) * 9 ** (20 - tens), 10**20) for tens in range(5, 21))
    assert odds_of("sum(highest(rolls(20, d10), 5))")[50] == five_tens


def test_two_counts_over_one_pool():
    both = odds_of("count(pool >= 5) = 3 and count(pool = 1) = 11", "pool = rolls(20, d6)")
    assert both.mean == Fraction(comb(20, 3) * comb(17, 11) * 2**3 * 3**6, 6**20)


def test_exploding_dice_are_exact_up_to_a_reported_cut_off():
    odds = odds_of("roll(d8!)")
    assert odds.at_least(10) == Fraction(7, 64)
    assert 8 not in odds
    assert sum(odds.values()) == 1
    assert 0 < odds.cut_off < 1e-12
    assert abs(odds.mean - Fraction(36, 7)) < 1e-12
    assert "cut off" in str(one_formula("roll(d8!)").odds())
    assert odds_of("roll(d8)").cut_off == 0


def test_a_long_run_that_stops_on_a_jam():
    ruleset = rules("""
        action attack
          each shot in 1 to 200
            natural = roll(d20)
            harm = if natural >= 11 then roll(d6) else 0
            stop if natural = 1
          end
          show damage = sum(shot.harm)
        end
    """)
    assert ruleset.odds()["damage"].mean == Fraction(7, 4) * sum(Fraction(19, 20) ** shot for shot in range(200))


def test_a_rolled_number_of_rolls():
    assert odds_of("roll(dice(roll(d30), d6))").mean == odds_of("sum(rolls(roll(d30), d6))").mean == Fraction(31 * 7, 4)


def test_an_error_counts_only_where_the_dice_can_reach_it():
    assert odds_of("if n = 1 then 0 else 6 / (n - 1)", "n = roll(d4)").mean == Fraction(6 + 3 + 2, 4)
    with pytest.raises(ruledsl.RuleError, match="divides by zero"):
        odds_of("if n = 4 then 0 else 6 / (n - 1)", "n = roll(d4)")
    with pytest.raises(ruledsl.NotGiven, match="extra"):
        odds_of("if roll(d100) = 1 then extra else 0", "input extra: whole")


def test_values_come_in_order_with_their_own_type():
    odds = odds_of("Mid + roll(2dF)", "scale Rank: Low, Mid, High")
    assert list(odds.items()) == list(
        zip(["Low-1", "Low", "Mid", "High", "High+1"], (Fraction(n, 9) for n in (1, 2, 3, 2, 1)), strict=True)
    )
    assert (odds.at_least("High"), odds.mean) == (Fraction(1, 3), None)


def test_a_chance_too_long_for_python_to_print_still_goes_into_json(tmp_path):
    path = tmp_path / "long.rules"
    path.write_text("action attack\n each n in 1 to 1200\n  lucky = roll(d9973) = 1\n end\n show x = all(n.lucky)\nend")
    result = invoke("odds", path, "--json", "--limit", "odds_steps=100000000")
    assert result.exit_code == 0
    assert len(max(result.output.split('"'), key=len)) > 2 * 4300


def test_rounds_carry_state_and_a_refused_round_does_nothing():
    ruleset = rules("""
        state jammed: yes/no = no
        state ammo: whole = 3
        action attack
          refuse "No shot" if jammed or ammo = 0
          natural = roll(d10)
          show hit = natural > 5
          next jammed = natural = 1
          next ammo = ammo - 1
        end
    """)
    odds = ruleset.odds(repeat=5)
    keeps_missing = Fraction(4, 10)
    assert 1 - odds["hit"].mean == Fraction(1, 10) * (1 + keeps_missing) + keeps_missing**2 / 2
    assert dict(odds["ammo"]) == {2: Fraction(1, 10), 1: Fraction(9, 100), 0: Fraction(81, 100)}
    empty = ruleset.odds(ammo=0, repeat=2)
    assert (empty["hit"].mean, empty.refusal) == (0, "No shot")


def test_a_question_about_a_big_sum_and_something_beside_it():
    ruleset = rules("""
        action attack
          each shot in 1 to 12
            hit = roll(d2) = 2
            harm = if hit then roll(2d100) else 0
          end
          show x = count(shot.hit) = 12 and sum(shot.harm) <= 25
        end
    """)
    assert ruleset.odds()["x"].mean == Fraction(1 + 24, 2**12 * 100**24)


def test_rounds_with_no_state_are_a_plain_sum():
    odds = one_formula("roll(30d20)").odds(repeat=3)["x"]
    assert odds[900] == Fraction(ways_to_total(900, 90, 20), 20**90)


def test_odds_are_refused_at_once_even_if_only_the_passes_meet_the_refusal():
    ruleset = rules("""
        input loud: yes/no = no
        cases shots
          not loud  -> refuse "Too quiet"
          otherwise -> 2
        end
        action attack
          note "Bang" if loud and shots > 0
          each shot in 1 to shots
            hit = roll(d6) > 3
          end
          show hits = count(shot.hit)
        end
    """)
    with pytest.raises(ruledsl.Refused, match="Too quiet"):
        ruleset.odds()


@pytest.mark.parametrize("size", [2, 6, 10])
def test_a_matching_set_in_a_pool(size):
    text = f"""
        action attack
          faces = rolls({size}, d10)
          each height in 1 to 10
            width = count(faces = height)
          end
          show matched = max(height.width) >= 2
        end
    """
    assert rules(text).odds()["matched"].mean == 1 - Fraction(perm(10, size), 10**size)


def test_two_totals_over_several_kinds_of_dice():
    kinds = {"a": 4, "b": 5, "c": 6}
    loops = "".join(
        f"each {name} in 1 to 4\n face = roll(d{sides})\n odd = remainder(face, 2)\n end\n"
        for name, sides in kinds.items()
    )
    total, odd = (" + ".join(f"sum({name}.{part})" for name in kinds) for part in ("face", "odd"))
    ways = Counter({(0, 0): 1})
    for sides in [*kinds.values()] * 4:
        before, ways = ways, Counter()
        for ((so_far, odds), count), face in itertools.product(before.items(), range(1, sides + 1)):
            ways[so_far + face, odds + face % 2] += count
    expected = Fraction(sum(n for (so_far, odds), n in ways.items() if so_far > 35 and odds > 6), ways.total())
    ruleset = rules(f"action attack\n{loops}show x = {total} > 35 and {odd} > 6\nend")
    assert ruleset.odds()["x"].mean == expected


def test_a_mean_reads_as_a_decimal_and_reports_its_cut_off():
    mean = one_formula("roll(d6!)").odds().of("mean(x)")
    assert mean.summary() == "always about 4.200"  # 3.5 * 6/5
    assert 0 < mean.cut_off < 1e-12


def test_lists_are_in_the_order_of_their_numbers():
    assert list(one_formula("[roll(d3) * 6 - 9]").odds().of("x")) == [(-3,), (3,), (9,)]
    assert list(one_formula("[roll(d2) + 8]").odds().of("x")) == [(9,), (10,)]


TOO_FAR = """
input range: whole
input reach: whole = 10
cases band
  range > reach -> refuse "{range} is too far"
  otherwise -> 0
end
action attack
  show hit = roll(d6) > 3 and band = 0
end
action aim
  show hit = roll(d6) > 3
end
"""


def test_an_error_has_the_words_of_its_own_request_whatever_was_asked_before():
    ruleset = ruledsl.loads(TOO_FAR)
    for distance in (11, 12):
        with pytest.raises(ruledsl.Refused, match=f"{distance} is too far"):
            ruleset.odds("aim", range=distance, of="band")["band"]
        lost = ruleset.odds("attack", range=distance, repeat=2).lost
        assert [each.refusal for each in lost] == [f"{distance} is too far"]


def test_a_name_of_a_pass_that_only_a_question_reads_fails_only_where_it_is_read():
    ruleset = ruledsl.loads("action attack\neach shot in 1 to 1\nface = roll(d3)\nshare = 6 / (face - 1)\nend\nend")
    formula = "if shot.face[1] = 1 then 0 else sum(shot.share)"
    assert dict(ruleset.odds(of=formula)[formula]) == dict.fromkeys([0, 6, 3], Fraction(1, 3))
