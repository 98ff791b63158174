"""Questions that are large enough for the planner's short cuts, each against a count of every throw."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod

import pytest

import ruledsl


def odds_of(lines, above="", **request):
    return dict(ruledsl.loads(f"{above}input n: whole = 3\naction attack\n{lines}\nend\n").odds("attack", request)["x"])


def chances(counts):
    total = sum(counts.values())
    return {value: Fraction(count, total) for value, count in counts.items()}


def throws(*sides):
    return product(*(range(1, each + 1) for each in sides))


@pytest.mark.parametrize(
    ("formula", "pair"),
    [
        ("count(ours > theirs)", lambda a, b: int(a > b)),
        ("count(ours + n <= theirs)", lambda a, b: int(a + 3 <= b)),
        ("count(ours > theirs) - count(ours < theirs)", lambda a, b: (a > b) - (a < b)),
        (
            "sum(i.won)\neach i in 1 to n\nwon = max(0, ours[i] - theirs[i])\nend",
            lambda a, b: max(0, a - b),
        ),
        ("sum(abs(ours - theirs) / 2)", lambda a, b: Fraction(abs(a - b), 2)),
    ],
)
def test_sorted_pools_item_against_item(formula, pair):
    ours = Counter(tuple(sorted(each, reverse=True)[:3]) for each in throws(6, 6, 6, 6, 4))
    theirs = Counter(tuple(sorted(each)[:3]) for each in throws(8, 8, 8, 8))
    counts = Counter()
    for (a, ways), (b, more) in product(ours.items(), theirs.items()):
        counts[sum(map(pair, a, b))] += ways * more
    lines = f"ours = highest(join(rolls(4, d6), rolls(1, d4)), n)\ntheirs = lowest(rolls(4, d8), n)\nshow x = {formula}"
    assert odds_of(lines) == chances(counts)


def test_pools_of_unequal_length_fail_with_the_chance_that_they_are():
    with pytest.raises(ruledsl.RuleError) as caught:
        odds_of("show x = count(highest(rolls(roll(d4), d10), n) > highest(rolls(5, d10), n))")
    assert caught.value.chance == Fraction(1, 2)


def test_a_list_of_mixed_dice_read_in_two_ways():
    counts = Counter(
        sum(sorted(f for f in faces if f > 1)[-2:]) * 10 + faces.count(1) for faces in throws(2, 4, 4, 6, 8)
    )
    pool = "pool = [roll(d2), roll(d4), roll(d4), roll(d6), roll(d8)]"
    assert odds_of(f"{pool}\nshow x = sum(highest(filter(pool, pool > 1), 2)) * 10 + count(pool = 1)") == chances(
        counts
    )


def test_several_totals_of_passes_that_can_stop():
    counts = Counter()
    for faces in throws(6, 6, 6, 6):
        run = faces[: faces.index(1) + 1] if 1 in faces else faces
        counts[sum(face - place for place, face in enumerate(run, 1)) * run.count(6) + 100 * (5 in run)] += 1
    lines = """each shot in 1 to 4
        face = roll(d6)
        less = face - shot
        stop if face = 1
    end
    show x = sum(shot.less) * count(shot.face = 6) + (if any(shot.face = 5) then 100 else 0)"""
    assert odds_of(lines) == chances(counts)


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        ("show x = if roll(d2) = 1 then max(pool) else min(pool)", lambda c, p: max(p) if c == 1 else min(p)),
        ("show x = if max(pool) > 3 then min(pool) else sum(pool)", lambda _, p: min(p) if max(p) > 3 else sum(p)),
        (
            "each i in 1 to 2\ny = if i = 1 then max(pool) else min(pool)\nend\nshow x = sum(i.y)",
            lambda _, p: max(p) + min(p),
        ),
    ],
)
def test_one_pool_read_in_two_branches(lines, value):
    counts = Counter(value(coin, pool) for coin, *pool in throws(2, 4, 4, 4))
    assert odds_of(f"pool = rolls(3, d4)\n{lines}") == chances(counts)


@pytest.mark.parametrize(
    ("each", "value"),
    [
        ("size * 2", lambda size, _: size * size * 2),
        ("roll(d2) + size * 2", lambda size, faces: sum(faces[:size]) + size * size * 2),
        ("if size > 1 then roll(d2) else 0", lambda size, faces: sum(faces[:size]) * (size > 1)),
    ],
)
def test_one_die_decides_how_many_passes_there_are_and_what_each_adds(each, value):
    counts = Counter(value(size, faces) for size, *faces in throws(3, 2, 2, 2))
    assert odds_of(f"size = roll(d3)\neach i in 1 to size\ny = {each}\nend\nshow x = sum(i.y)") == chances(counts)


def test_one_die_decides_the_size_of_a_pool_and_what_its_dice_need():
    counts = Counter(sum(face >= size + 1 for face in faces[:size]) for size, *faces in throws(3, 4, 4, 4))
    assert odds_of("size = roll(d3)\nshow x = count(rolls(size, d4) >= min(size + 1, 4))") == chances(counts)


@pytest.mark.parametrize("first", ["number", "test"])
def test_a_yes_or_no_and_a_count_that_share_their_working_keep_their_types(first):
    odds = ruledsl.loads(
        "input flag: yes/no = yes\ninput n: whole, at least 0, at most 1 = 1\naction attack\n"
        "wins = roll(d6) > roll(d6)\nshow number = if wins then n else 1 - n\n"
        "show test = if wins then flag else not flag\nend"
    ).odds()
    assert len(odds[first]) == 2
    assert [[*map(repr, odds[name])] for name in ("number", "test")] == [["0", "1"], ["False", "True"]]
    assert [[row[0] for row in odds[name].rows()] for name in ("number", "test")] == [["0", "1"], ["no", "yes"]]


def test_misses_are_thrown_again_only_if_nothing_hit():
    """There are 12^9 first throws, so they cannot all be tried."""
    odds = odds_of(
        "each first in 1 to 9\nface = roll(d12)\nend\nagain = not any(first.face = 12)\n"
        "each i in 1 to count(first.face)\nface = if again and first.face[i] > 1 then roll(d12) else first.face[i]\n"
        "end\nshow x = count(i.face = 12)"
    )
    hit, second_hit, no_hit = Fraction(1, 12), Fraction(10, 144), Fraction(11, 12)
    expected = {k: comb(9, k) * second_hit**k * (no_hit - second_hit) ** (9 - k) for k in range(10)}
    assert odds == {k: p + (k > 0) * comb(9, k) * hit**k * no_hit ** (9 - k) for k, p in expected.items()}


@pytest.mark.parametrize("stop", ["hit = 1", "harm = 2"])
def test_passes_that_decide_how_many_of_one_roll_are_added(stop):
    def total(*passes):
        added = 0
        for hit, first, second in passes:
            harm = (0, first, first + second)[hit - 1]
            added += harm
            if (hit == 1) if stop == "hit = 1" else (harm == 2):
                break
        return added

    expected = Counter(total(*each) for each in product(list(throws(3, 2, 2)), repeat=3))
    lines = (
        f"each i in 1 to n\nhit = roll(d3)\nharm = sum(rolls(hit - 1, d2))\nstop if {stop}\nend\nshow x = sum(i.harm)"
    )
    assert odds_of(lines) == chances(expected)


def test_halves_add_up_exactly():
    expected = Counter(Fraction(a, 2) + Fraction(3 * b, 4) + c for a, b, c in throws(20, 12, 10))
    assert odds_of("show x = roll(d20) / 2 + roll(d12) * 3 / 4 + roll(d10)") == chances(expected)


def test_what_fails_in_one_pass_fails_only_the_rolls_that_come_to_it():
    lines = "each i in 1 to 4\nshare = 12 / (i - n)\nstop if roll(d2) = 1\nend\nshow x = count(i.share)"
    assert odds_of(lines, n=5) == {1: Fraction(1, 2), 2: Fraction(1, 4), 3: Fraction(1, 8), 4: Fraction(1, 8)}
    with pytest.raises(ruledsl.RuleError, match="zero") as caught:
        odds_of(lines, n=3)
    assert caught.value.chance == Fraction(1, 4)


@pytest.mark.parametrize("again", [False, True])
def test_two_counts_of_a_pool_whose_size_is_rolled_and_which_may_be_thrown_again(again):
    """The counts of the list that this request does not choose must not multiply those of the other."""
    lines = "pool = rolls(roll(d4) + 40, d6)\nfinal = if n = 1 then reroll(pool, 1) else pool\n"
    odds = odds_of(lines + "show x = 100 * count(final = 6) - count(final < 3)", n=int(again))
    six, low = (Fraction(7, 36), Fraction(8, 36)) if again else (Fraction(1, 6), Fraction(2, 6))
    expected = Counter()
    for size in range(41, 45):
        for sixes, lows in ((a, b) for a in range(size + 1) for b in range(size + 1 - a)):
            chance = six**sixes * low**lows * (1 - six - low) ** (size - sixes - lows)
            expected[100 * sixes - lows] += comb(size, sixes) * comb(size - sixes, lows) * chance / 4
    assert odds == expected


def test_several_totals_that_can_be_negative_over_a_rolled_number_of_passes():
    lines = (
        "each i in 1 to roll(d4) - 1\na = roll(d3) - 2\nb = if a = 1 then -2 else 1\nend\nshow x = sum(i.a) * sum(i.b)"
    )
    results = (
        sum(a - 2 for a in faces[: size - 1]) * sum(-2 if a == 3 else 1 for a in faces[: size - 1])
        for size, *faces in throws(4, 3, 3, 3)
    )
    assert odds_of(lines) == chances(Counter(results))


@pytest.mark.parametrize("factor", [1, 2])
def test_a_long_sum_of_two_rolls(factor):
    def totals(count, sides):
        counts = Counter([0])
        for _ in range(count):
            counts = Counter({at: sum(counts[at - face] for face in range(1, sides + 1)) for at in range(301)})
        return +counts

    expected = Counter()
    for (a, a_ways), (b, b_ways) in product(totals(30, 10).items(), totals(25, 12).items()):
        expected[factor * a - b] += a_ways * b_ways
    assert odds_of(f"show x = {factor} * roll(30d10) - roll(25d12)") == chances(expected)


def test_a_loop_whose_dice_nothing_reads_still_fails_where_its_passes_do():
    lines = 'each i in 1 to 3\nnote "{6 / (i + n)} {roll(d6)}"\nshow y = sum(6 / ([i, 9] - n))\nend\nshow x = roll(d2)'
    assert odds_of(lines, n=4) == {1: Fraction(1, 2), 2: Fraction(1, 2)}
    with pytest.raises(ruledsl.RuleError, match="zero"):
        odds_of(lines, n=2)


def exploding_up_to(sides, cap):
    """The chances of an exploding die, with all from the `cap` up counted as the cap."""
    below = {total: Fraction(1, sides ** (total // sides + 1)) for total in range(1, cap) if total % sides}
    return below | {cap: 1 - sum(below.values())}


def of_pool(die, count, score):
    """The chances of a `score` of the sorted faces, from each way that so many dice can lie."""
    found = Counter()
    for faces in combinations_with_replacement(sorted(die), count):
        orders = factorial(count) // prod(map(factorial, Counter(faces).values()))
        found[score(faces)] += orders * prod(map(die.get, faces))
    return dict(found)


@pytest.mark.parametrize(
    ("total", "kept"),
    [("sum(pool)", slice(4)), ("sum(highest(pool, 2))", slice(2, 4)), ("sum(lowest(pool, 3))", slice(3))],
)
@pytest.mark.parametrize("mark", [-2, 9, 14])
def test_a_total_of_exploding_dice_against_a_mark(total, kept, mark):
    expected = of_pool(exploding_up_to(4, 15), 4, lambda faces: sum(faces[kept]) > mark)
    assert odds_of(f"pool = rolls(4, d4!)\nshow x = {total} > n", n=mark) == expected


@pytest.mark.parametrize("n", [0, 1])
def test_the_best_few_of_a_pool_that_may_be_thrown_again(n):
    die = exploding_up_to(10, 17)
    again = {face: chance * (face > 1) + die[1] * chance for face, chance in die.items()}
    lines = (
        "first = rolls(5, d10!)\npool = if n = 1 then reroll(first, 1) else first\nshow x = sum(highest(pool, 3)) >= 17"
    )
    assert odds_of(lines, n=n) == of_pool(again if n else die, 5, lambda faces: sum(faces[2:]) >= 17)


def test_the_best_die_beside_a_count():
    expected = of_pool(exploding_up_to(6, 9), 7, lambda faces: faces.count(1) <= 2 and faces[-1] >= 9)
    assert odds_of("pool = rolls(7, d6!)\nshow x = count(pool = 1) <= 2 and max(pool) >= 9") == expected


def test_dice_that_match_the_best_of_a_large_pool():
    counts = {some: comb(30, some) * sum(lower ** (30 - some) for lower in range(10)) for some in range(1, 31)}
    assert odds_of("pool = rolls(n, d10)\nshow x = count(pool = max(pool))", n=30) == chances(counts)


def test_two_pools_that_are_each_held_against_the_best_of_the_other():
    def landing(most, count):
        return of_pool({0: Fraction(8 - most, 8)} | dict.fromkeys(range(1, most + 1), Fraction(1, 8)), count, tuple)

    expected = Counter()
    for (ours, chance), (theirs, other) in product(landing(5, 4).items(), landing(6, 3).items()):
        expected[sum(a > theirs[-1] for a in ours) - sum(b > ours[-1] for b in theirs)] += chance * other
    lines = (
        "a = rolls(4, d8)\nb = rolls(3, d8)\nours = filter(a, a <= 5)\ntheirs = filter(b, b <= 6)\n"
        "show x = count(ours > max(theirs, 0)) - count(theirs > max(ours, 0))"
    )
    assert odds_of(lines) == expected


def test_many_pools_that_each_add_to_two_sums():
    sizes = [4, 6, 8, 10, 12, 20]
    totals = Counter({(0, 0): 1})
    for sides in sizes * 5:
        before, totals = totals, Counter()
        for ((hits, luck), ways), face in product(before.items(), range(1, sides + 1)):
            totals[hits + (face >= 4), luck + (face % 2)] += ways
    counts = Counter()
    for (hits, luck), ways in totals.items():
        counts[hits > 18 and luck >= 15] += ways
    lines = [f"p{sides} = rolls(5, d{sides})" for sides in sizes]
    hits, luck = (
        " + ".join(f"count({test.format(sides)})" for sides in sizes) for test in ("p{} >= 4", "remainder(p{}, 2) = 1")
    )
    assert odds_of("\n".join([*lines, f"show x = {hits} > 18 and {luck} >= 15"])) == chances(counts)


def test_a_cell_that_is_overridden_is_not_taken_for_one_of_its_table():
    rules = ruledsl.loads(
        "table guns\n| name | shots |\n| A | 2 |\nend\ninput gun: guns\n"
        "action attack\nshow x = count(rolls(roll(d2) * gun.shots, d2) = 2)\nend\n"
    )
    assert rules.odds(gun="A")["x"].mean == Fraction(3, 2)
    with pytest.raises(ruledsl.RuleError) as caught:
        rules.odds("attack", {"gun": "A", "gun.shots": "1/2"})
    assert (caught.value.code, caught.value.chance) == ("not-whole", Fraction(1, 2))


def test_nested_passes_that_a_later_loop_reads_in_each_of_its_own_are_thrown_once():
    nested = "each burst in 1 to 2\neach shot in 1 to 2\nface = roll(d3)\nend\nend\n"
    lines = nested + "each mark in [2, 3]\nreached = count(burst.shot.face >= mark)\nend\nshow x = sum(mark.reached)"
    assert odds_of(lines) == chances(Counter(sum(faces) - 4 for faces in throws(3, 3, 3, 3)))


SHOTS = "each shot in 1 to 8{}\nharm = roll(3d6)\naim = roll(d20)\nweight = shot * 2\nend\n"
BURSTS = "each burst in 1 to 3\neach shot in rolls(4, d6) if shot > 4\nharm = roll({})\naim = roll(d20)\nend\nend\n"


@pytest.mark.parametrize(
    ("lines", "mean"),
    [
        (SHOTS.format(" if shot > 1") + "show x = sum(shot.harm)", 7 * Fraction(21, 2)),
        (SHOTS.format("") + "show x = sum(shot.harm * shot.weight)", 72 * Fraction(21, 2)),
        (SHOTS.format("") + "show x = sum(shot.harm * (100 - shot.weight) / 100)", Fraction(728 * 21, 200)),
        (
            "show x = min(rolls(20, d100) + (1 to 20))",
            sum(prod(min(1, Fraction(100 + more - least, 100)) for more in range(1, 21)) for least in range(101)),
        ),
        ("show x = count(rolls(8, d20) > [1, 2, 3, 4, 5, 6, 7, 8])", 8 - Fraction(36, 20)),
        ("show x = sum(filter(1 to 8, rolls(8, d20) > 15))", Fraction(36, 4)),
        ("show x = sum(filter(rolls(n + 5, 2d6), rolls(n + 5, d20) > 15))", Fraction(8 * 7, 4)),
        ("first = rolls(9, d20)\nshow x = count(reroll(first, 1) > first)", Fraction(9 * 19, 400)),
        (BURSTS.format("3d6") + "show x = sum(filter(burst.shot.harm, burst.shot.aim > 15))", Fraction(21, 2)),
        (BURSTS.format("dice(n - roll(d2), d6)") + "show x = sum(burst.shot.harm)", 4 * Fraction(21, 4)),
        (
            BURSTS.format("d12") + "show x = max(burst.shot.harm, 0)",
            sum(1 - (1 - Fraction(12 - face, 36)) ** 12 for face in range(12)),
        ),
        (
            SHOTS.format("")
            + "each hit in shot.aim\nseen = hit\nstop if hit = 20\nend\nshow x = count(hit.seen) + sum(shot.aim)",
            sum(Fraction(19, 20) ** before for before in range(8)) + 84,
        ),
    ],
)
def test_lists_that_have_far_too_many_orders_to_try(lines, mean):
    assert sum(value * chance for value, chance in odds_of(lines).items()) == mean


def test_a_pool_that_the_request_may_reroll_and_whose_sixes_say_how_many_are_kept():
    die = {1: Fraction(1, 36)} | dict.fromkeys(range(2, 7), Fraction(7, 36))
    lines = "first = rolls(9, d6)\npool = if n > 0 then reroll(first, 1) else first"
    expected = of_pool(die, 9, lambda faces: sum(faces[: 1 + faces.count(6)]))
    assert odds_of(f"{lines}\nshow x = sum(lowest(pool, 1 + count(pool = 6)))") == expected


@pytest.mark.parametrize(
    ("formula", "score"),
    [
        ("sum(lowest(pool, 12 - count(pool = 1)))", lambda faces: sum(faces[: 12 - faces.count(1)])),
        ("sum(highest(pool, 3)) - sum(lowest(pool, 4))", lambda faces: sum(faces[-3:]) - sum(faces[:4])),
    ],
)
def test_a_sorted_pool_that_is_read_twice(formula, score):
    die = dict.fromkeys(range(1, 7), Fraction(1, 6))
    assert odds_of(f"pool = rolls(12, d6)\nshow x = {formula}") == of_pool(die, 12, score)


@pytest.mark.parametrize(("place", "places"), [("roll(d3)", "1 to 3"), ("body[roll(d3)]", "body[[3, 1, n - 1]]")])
def test_places_that_pick_their_shots_out_of_an_earlier_each(place, places):
    def harm_of(shots):
        return Counter(max(0, sum(faces) - 3) for faces in throws(*[3] * shots))

    counts = Counter()
    for shots in filter(lambda shots: sum(shots) == 8, product(range(9), repeat=3)):
        orders = factorial(8) // prod(map(factorial, shots))
        for taken in product(*(harm_of(each).items() for each in shots)):
            harms, ways = zip(*taken, strict=True)
            counts[max(harms)] += orders * prod(ways)
    body = "table body\n| face: span | armor |\n| 1 | 0 |\n| 2 | 0 |\n| 3 | 0 |\nend\n"
    shots = f"each shot in 1 to 8\nplace = {place}\nharm = roll(d3)\nend"
    spots = f"each spot in {places}\ntaken = max(0, sum(filter(shot.harm, shot.place = spot)) - n)\nend"
    assert odds_of(f"{shots}\n{spots}\nshow x = max(spot.taken)", body) == chances(counts)


def test_an_each_that_always_stops_takes_the_first_die_of_a_pool_and_not_the_best():
    lines = "each face in (if roll(d2) = 1 then [n] else rolls(2, d2))\nstop if yes\nend\nshow x = sum(face.face)"
    assert odds_of(lines) == {1: Fraction(1, 4), 2: Fraction(1, 4), 3: Fraction(1, 2)}
