"""Rulesets so small that every request and roll can be listed, and what plain listing says about them."""

from itertools import product
from random import Random

import ruledsl

INPUTS = {
    "gun": [None, "A", "B", "C"],
    "aimed": ["no", "yes"],
    "dark": ["no", "yes"],
    "level": ["0", "1", "2", "3"],
    "cover": [None, "1", "2"],
}
_NUMBERS = ["gun.power", "gun.power", "gun.extra", "level", "level", "(cover otherwise 0)", "1", "2", "die", "die"]
_TESTS = ["aimed", "dark", "given(cover)", 'gun = "B"', "given(gun.extra)", "die > 2", "level >= 2"]


def small_ruleset(seed, changed=None):
    """With `changed`, that one of its random choices is made another way."""
    chance, made = Random(seed), []

    def pick(options, is_shape=False):
        made.append(number := chance.randrange(len(options)))
        return options[(number + (len(made) == changed and not is_shape)) % len(options)]

    def test(depth):
        forms = [
            lambda: pick(_TESTS),
            lambda: f"{number(0)} {pick(['<', '>=', '='])} {number(0)}",
            lambda: f"({test(depth - 1)} {pick(['and', 'or'])} {test(depth - 1)})",
        ]
        return pick(forms[: 2 + (depth > 0)], True)()

    def number(depth):
        forms = [
            lambda: f"({number(depth - 1)} {pick('+-*')} {number(depth - 1)})",
            lambda: f"({pick(['max', 'min'])}({number(depth - 1)}, {number(depth - 1)}))",
            lambda: f"(if {test(1)} then {number(depth - 1)} else {number(depth - 1)})",
            lambda: f"(if {test(2)} then {pick([f'6 / {number(0)}', f'steps[{number(0)} + level].bonus'])} else 1)",
        ]
        return pick(forms, True)() if depth else pick(_NUMBERS)

    rows = "".join(f"| {name} | {pick('123')} | {pick(['1', '2', '2', ''])} |\n" for name in "ABC")
    return f"""
table guns
| name | power | extra |
{rows}end
table steps
| total: span | bonus |
| 0-2 | {pick("012")} |
| 3-5 | 2 |
end
input gun: guns
input aimed: yes/no = no
input dark: yes/no = no
input level: whole, at least 0, at most 3 = 0
input cover: whole, at least 1, at most 2
action attack
  refuse "No" if {pick(["aimed", "level = 3", 'gun = "C"'])} and {pick(["dark", "given(cover)", "level > 0"])}
  show die = roll(d3)
  show damage = {number(2)}
  always damage >= {pick("01")}
  always mean(damage) {pick(["rises", "falls"])} with level
end
"""


def requests():
    return [
        {name: value for name, value in zip(INPUTS, values, strict=True) if value}
        for values in product(*INPUTS.values())
    ]


def rolls(rules, request):
    """The damage of each face of the die, or the error that it ends in."""
    results = []
    for face in "123":
        try:
            results.append(rules.run("attack", request, dice=[face])["damage"])
        except ruledsl.RuleError as error:
            results.append(error)
    return results


def is_legal(results):
    return not any(isinstance(each, ruledsl.RuleError) for each in results)
