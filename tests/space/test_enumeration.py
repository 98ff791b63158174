"""Every finding, and every "none", is held to a plain list of all requests and rolls."""

from itertools import permutations, product
from operator import le
from random import Random

import pytest
from small_spaces import is_legal, requests, rolls, small_ruleset

import ruledsl

NOT_FAULTS = ("refused", "missing-input")
IDLE = ("no-effect", "unused-row")


def given(request):
    return sum(value not in ("no", "0") for value in request.values())


@pytest.mark.parametrize("seed", range(40))
def test_check_finds_what_listing_finds(seed):
    text = small_ruleset(seed)
    rules = ruledsl.loads(text)
    listed = [(request, rolls(rules, request)) for request in requests()]
    found = ruledsl.findings(rules)
    assert found.complete

    errors = {}
    for request, results in listed:
        for error in (each for each in results if getattr(each, "code", "refused") not in NOT_FAULTS):
            errors.setdefault(error.span or error.message, []).append(given(request))
    faults = [each for each in found.diagnostics if each.code not in (*IDLE, "broken-promise")]
    replayed = {}
    for fault in faults:
        with pytest.raises(ruledsl.RuleError) as raised:
            rules.run("attack", fault.request, dice=fault.dice or [])
        assert fault.message.endswith(raised.value.message.removeprefix("this "))
        replayed[raised.value.span or raised.value.message] = len(fault.request)
    assert replayed == {place: min(sizes) for place, sizes in errors.items()}

    legal = [(request, results) for request, results in listed if is_legal(results)]
    least, sign = int(text.partition("always damage >= ")[2][0]), 1 if "rises" in text else -1
    breaking = [given(request) for request, results in legal if min(results) < least]
    tests = [each for each in found.diagnostics if each.code == "broken-promise" and not each.other_request]
    assert [len(each.request) for each in tests] == sorted(breaking)[:1]
    for each in tests:
        assert rules.run("attack", each.request, dice=each.dice)["damage"] < least

    def along(name):
        lines = {}
        for request, results in listed:
            if "missing-input" not in [getattr(each, "code", "") for each in results]:
                lines.setdefault(str({**request, name: None}), []).append(results)
        return lines.values()

    totals = [[sign * sum(results) for results in line if is_legal(results)] for line in along("level")]
    trends = [each for each in found.diagnostics if each.other_request]
    assert bool(trends) == any(line != sorted(line) for line in totals)
    for each in trends:
        assert sign * sum(rolls(rules, each.request)) > sign * sum(rolls(rules, each.other_request))

    def ending(results):
        return tuple(sorted(results)) if is_legal(results) else frozenset(getattr(r, "code", 0) for r in results) - {0}

    for name in ("aimed", "dark", "level"):
        is_read = name in text.partition("action attack")[2].partition("always")[0]
        is_idle = is_read and all(len(set(map(ending, line))) == 1 for line in along(name))
        assert any(each.message.startswith(f"{name} has no effect") for each in found.diagnostics) == is_idle


@pytest.mark.parametrize("seed", range(60))
def test_diff_finds_what_listing_finds(seed):
    old, new = ruledsl.loads(small_ruleset(seed)), ruledsl.loads(small_ruleset(seed, changed=1 + seed % 20))
    pairs = [(rolls(old, request), rolls(new, request)) for request in requests()]
    found = ruledsl.diff(old, new)
    moved = [(sum(b) - sum(a)) / 3 for a, b in pairs if is_legal(a) and is_legal(b) and sorted(a) != sorted(b)]
    allowed_by_one = any(is_legal(a) != is_legal(b) for a, b in pairs)
    assert found.complete
    assert {each.output for each in found.swings} == {*["damage"] * bool(moved), *["allowed"] * allowed_by_one}
    for swing in found.swings:
        a, b = rolls(old, swing.request), rolls(new, swing.request)
        assert is_legal(a) != is_legal(b) if swing.output == "allowed" else swing.new.mean * 3 == sum(b)
    if any(moved):
        assert float(max(map(abs, moved))) in [pytest.approx(each.size) for each in found.swings]


@pytest.mark.parametrize("seed", range(8))
def test_balance_finds_the_rows_that_listing_finds_never_better(seed):
    chance = Random(seed)
    guns = {name: [chance.randint(1, 3) for _ in range(3)] for name in "ABCDEFGH"}
    rows = "".join(f"| {name} | {power} | {pierce} | {rate} |\n" for name, (power, pierce, rate) in guns.items())
    rules = ruledsl.loads(
        f"table guns\n| name | power | pierce | rate |\n{rows}end\ninput gun: guns\n"
        "input armor: whole, at least 0, at most 3 = 0\ninput shots: whole, at least 1, at most 3 = 1\n"
        'action attack\nrefuse "No" if shots > gun.rate\n'
        "show damage = shots * (roll(d3) + gun.power - max(0, armor - gun.pierce))\nend"
    )
    means = {
        name: [
            shots * (2 + power - max(0, armor - pierce)) if shots <= rate else -1
            for armor, shots in product(range(4), range(1, 4))
        ]
        for name, (power, pierce, rate) in guns.items()
    }
    listed = {(a, b, means[a] == means[b]) for a, b in permutations(guns, 2) if all(map(le, means[a], means[b]))}
    assert {each[:3] for each in ruledsl.balance(rules).dominated} == listed
