"""A lookup that lacks a row is an error only if some request can come to it."""

import pytest

import ruledsl

GAME = """
table guns
  | name    | rate |
  | SMG     | 3    |
  | Shotgun | 1    |
end
table dv
  | gun: guns | 0-6 |
  | SMG       | 15  |
end
input gun: guns
input range: number = 1
input shots: whole = 1
input mode: one of "single", "auto" = "single"
base = dv[gun][range]
action attack
{}
end
"""
SHARED = 'cases fit\n{} -> refuse "No"\notherwise -> 1\nend\nshow fit\nshow x = base'
GUARDED = [
    'refuse "No" if not given(base)\nshow x = roll(d20) > base + 1',
    'refuse "No" if not given(dv[gun][range])\nshow x = base',
    'refuse "No" if not given(dv[gun])\nshow x = base',
    'refuse "No" if (base otherwise 0) = 0\nshow x = base',
    'refuse "No" if mode = "auto" and not given(base)\nshow x = if mode != "single" then base else 0',
    'refuse "No" if shots > gun.rate\nshow x = if shots > 1 then base else 0',
    "show x = if given(base) then base else 0",
    "show x = if given(base + roll(d6)) then base else 0",
    "show x = given(base) and base > 3",
    "show x = base + 1 otherwise 0",
    "each shot in 1 to 2 if given(base)\nshow x = base\nend",
    "show x = if min(shots, gun.rate) > 1 then base else 0",
    "ladder x on gun.rate\nup to 1 -> 0\notherwise -> base\nend\nshow x",
    SHARED.format("not given(base)"),
    SHARED.format("gun.rate = 1"),
]
UNGUARDED = [
    "show x = base",
    'refuse "No" if shots > gun.rate\nshow x = base',
    'refuse "No" if shots > gun.rate + 5\nshow x = if shots > 4 then base else 0',
    'refuse "No" if mode = "auto" and not given(base)\nshow x = base',
    'show x = if mode = "auto" then base else 0',
    "show x = if given(base) then 0 else base",
    "show x = if roll(d6) > gun.rate then base else 0",
    "show x = if range > gun.rate * 4 then base else 0",
    "ladder x on gun.rate\nup to 1 -> base\notherwise -> 0\nend\nshow x",
    SHARED.format("gun.rate = 3"),
]


def errors(body, folder):
    path = folder / "game.rules"
    path.write_text(GAME.format(body), "utf-8")
    return [each.code for each in ruledsl.check(path) if each.severity == "error"]


@pytest.mark.parametrize("body", GUARDED)
def test_a_guarded_lookup_is_no_error(body, tmp_path):
    assert errors(body, tmp_path) == []


@pytest.mark.parametrize("body", UNGUARDED)
def test_a_lookup_that_some_request_comes_to_is_an_error(body, tmp_path):
    assert errors(body, tmp_path) == ["unknown-row"]
