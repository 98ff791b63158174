"""Rulesets whose formulas are put together with no regard for types, and what any that passes `check` must do.

For a long run by hand: python tests/support/untyped.py 20000 [FIRST_SEED]
"""

import random
import re
import sys
import traceback
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache

import ruledsl
from ruledsl.functions import BUILT_INS

LIMITS = ruledsl.Limits(odds_steps=20_000, passes=200, dice=30)
PREAMBLE = """
scale Rank from -1: Low, Mid, High
scale Size: Small, Large
table zones
  | roll: span | armor | harm: dice |
  | 1 or less  | 0     | d2         |
  | 2+         |       | d3+1       |
end
table guns
  | name | reach: distance | rank: Rank | loads: list of whole | loud: yes/no | next: guns | a | b   | tag: text |
  | x, z | 10 m            | Low        | 1, 2                 | yes          | y          | 1 | 2.5 | a         |
  | y    | 5 ft            |            | 3                    | no           |            | 0 |     | c         |
end
table ranks
  | rank: Rank | bonus |
  | Low        | 1     |
  | Mid        | 2     |
end
input gun: guns = "x"
input range: distance in m = 15
input rank: Rank = Mid
input mode: one of "a", "b" = "a"
input words: text = "y"
input many: list of guns = ["x", "y"]
input absent: whole
same(v) = v
both(u, v) = u + v
"""
LEAVES = [
    *("0", "1", "2", "-1", "½", "yes", "no", "2 m", "3 ft", "0 m", "d2", "2d2+1", "dF", "d3!", "[]", "[1, 2]"),
    *("Low", "High", "Small", '"a"', '"x"', '"Low"', '"{rank} {range}"', "gun", "range", "rank", "mode", "words"),
    *("many", "absent", "roll(d2)", "roll(d3)", "rolls(2, d2)", "(roll(d2) = 1)", "(Low + roll(d2))"),
    *("(roll(d2) * 1 m)", "zones[roll(d2)]", '(if roll(d2) = 1 then "a" else "b")', "(1 to roll(d2))"),
    *('(if roll(d2) = 1 then gun else "y")', "(if roll(d2) = 1 then d2 else d3)", "(Low to High)", "[d2, d3]"),
]
OPERATORS = ["+", "-", "*", "/", "^", "=", "!=", "<", ">=", "and", "or", "in", "not in", "to", "otherwise"]
COLUMNS = ["name", "reach", "rank", "loads", "loud", "next", "b", "tag", "armor", "harm", "roll", "bonus"]
TEMPLATES = [
    *(f"($ {operator} $)" for operator in OPERATORS * 2),
    *(f"$.{column}" for column in COLUMNS),
    *(
        f"{name}({', '.join('$' * count)})"
        for name, function in BUILT_INS.items()
        for count in range(function.fewest, min(function.most, 3) + 1)
        if name not in ("previous", "chance", "mean")
    ),
    *("(-$)", "(not $)", "($ + $ - $)", "[$]", "[$, $]", "$[$]", "zones[$]", "guns[$]", "ranks[$]", "gun[$]"),
    *("same($)", "both($, $)", '"{@} and {@}"', *["(if roll(d2) = 1 then $ else $)", "(if $ then $ else $)"] * 3),
]
BODIES = [
    *["show x = $"] * 8,
    'show x = $ if $ as "{@}" if $',
    "ladder x on $\n up to $ -> $\n otherwise -> $\nend\nshow x",
    "ladder x on roll(d3)\n up to 1 -> $\n up to 2 -> $\n otherwise -> $\nend\nshow x",
    "cases x\n roll(d2) = 1 -> $\n otherwise -> $\nend\nshow x",
    "ladder x on $\n up to $ -> $\n each further $ add $\nend\nshow x",
    "ladder x on $\n up to $ -> $\n repeat times 2 add $\nend\nshow x",
    'cases x "What it is"\n $ -> $\n absent otherwise 1 > 2 -> refuse "no"\n otherwise -> $\nend\nshow x',
    'modifiers x, at most $\n $ "a" if $\nend\nshow x',
    "each p in $\n show v = p\nend\nshow x = p.v",
    "each p in 1 to 2\n show v = $\n stop if $\nend\nshow x = p.v",
    "each p in 1 to 2\n v = if p = 1 then $ else previous(v, $)\n show w = previous(v, $)\nend\nshow x = p.w",
    *(
        f"input x: {kind} = $\nshow x"
        for kind in ("whole", "dice", "Rank", "guns", "text", "list of distance", 'one of "a"')
    ),
]
STATES = ["whole", "distance", "Rank", "guns", 'one of "a", "b"', "list of whole", "dice", "yes/no"]
# What the checker promises that a run never meets.
CHECKED = {"unknown-name", "unknown-function", "wrong-type", "wrong-call", "cycle", "syntax", "unknown-choice"}
EXPORTED = {"number": (int, Fraction), "yes/no": (bool,), "distance": (ruledsl.Distance,), "list": (tuple,)}


class Formulas:
    """A formula that passes joins the pool that later ones are made from, so that deep ones pass too."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.pool = []
        self.text = ""
        self.tried = 0

    def filled(self, template, parts):
        def part(found):
            return self.chance.choice([each for each in parts if found[0] == "$" or '"' not in each] or ["1"])

        return re.sub(r"[$@]", part, template)

    def parts(self, count):
        pools = (self.pool[-40:] if self.pool and self.chance.random() < 0.5 else LEAVES for _ in range(count))
        return [self.chance.choice(pool) for pool in pools]

    def formula(self):
        """Asking about a ruleset that has loaded is the quick way to have a formula checked."""
        while True:
            self.tried += 1
            self.text = self.filled(self.chance.choice(TEMPLATES), self.parts(3))
            with suppress(ruledsl.RuleError):
                base().find_action("attack").check_text(self.text)
                if len(self.text) < 120:
                    self.pool.append(self.text)
                return self.text

    def ruleset(self):
        """The ruleset, if it loads."""
        body, head, formula = self.chance.choice(BODIES), PREAMBLE, self.formula()
        if self.chance.random() < 0.08:
            body, head = "next s = $\nshow x = given(s)", f"{head}state s: {self.chance.choice(STATES)}\n"
        others = [] if body == BODIES[0] else [formula, *self.parts(1), "roll(d2)"]
        self.text = f"{head}action attack\n{self.filled(body, [formula, *others])}\nend\n"
        with suppress(ruledsl.RulesetError):
            return ruledsl.loads(self.text, limits=LIMITS)
        return None


@cache
def base():
    return ruledsl.loads(f"{PREAMBLE}action attack\nend")


def sound(step):
    """Run a step. A `RuleError` is fine, unless it is of a kind that `check` should have found."""
    try:
        return step()
    except ruledsl.RuleError as error:
        assert error.code not in CHECKED, str(error)
        return None


def exercise(rules, action="attack", request=None):
    """Roll, explain and ask for odds. Each output must be a value of the type that the checker gave it."""
    prepared = rules.prepare(action, request)
    outputs = rules.model.actions[action].outputs
    for seed in range(6):
        result = sound(lambda seed=seed: prepared.roll(seed=seed))
        if result is not None:
            for name, value in (sound(lambda result=result: dict(result)) or {}).items():
                assert type(value) in EXPORTED.get(outputs[name].type.kind, (str,)), (name, value)
            if seed < 2:
                sound(result.to_json)
                sound(result.explain)
    sound(lambda: str(prepared.odds(of=list(outputs))))
    sound(lambda: prepared.odds().to_json())
    sound(lambda: str(prepared.odds(repeat=2)))


def run(seed, count, failed=None):
    """Counts what was tried. An exception goes to `failed` with the ruleset's text, or is raised."""
    formulas, passed = Formulas(seed), 0
    for _ in range(count):
        try:
            if rules := formulas.ruleset():
                passed += 1
                ruledsl.review(rules)
                exercise(rules)
        except Exception as error:
            error.add_note(formulas.text.removeprefix(PREAMBLE))
            if not failed:
                raise
            failed(error)
    return Counter(formulas=formulas.tried, rulesets=count, passed=passed)


if __name__ == "__main__":
    places = Counter()

    def failed(error):
        frame = traceback.extract_tb(error.__traceback__)[-1]
        place = f"{frame.filename.rpartition('ruledsl/')[2]}:{frame.lineno} {type(error).__name__}"
        places[place] += 1
        if places[place] <= 2:
            print(place, str(error)[:150], "\n   ", " ; ".join(error.__notes__[-1].split("\n")))

    total, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    counts = sum((run(seed, 250, failed) for seed in range(first, first + total // 250)), Counter())
    print(dict(counts), places.total(), "exceptions")
