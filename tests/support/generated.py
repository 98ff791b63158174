"""Random rulesets that are well typed and use every part of the language that dice can reach."""

import random

PREAMBLE = """
scale Rank from -1: Low, Mid, High
table zones
  | roll: span | armor | harm: dice | spare | picks: list of whole |
  | 1 or less  | 0     | d2         | 5     | 1, 2                 |
  | 2-3        | 2     | d3+1       |       | 3                    |
  | 4+         | 1     | 2d2        | 7     | 2, 2, 1              |
end
table grid
  | roll: span | 0 or less | 1-2 | 3+ |
  | 1          | 2         | 0   | 1  |
end
input bonus: whole = 1
input absent: whole
state charge: whole = 2
twice(x) = x + x + roll(d2)
ladder rank_of(x) on x
  up to 1 -> Low
  up to 3 -> Mid
  each further 2 add +1
end
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = {"number": ["bonus", "charge"], "flag": [], "list": []}
        self.count = 0

    def fill(self, templates, depth):
        """Pick a template, and put a formula in place of each N (number), F (yes/no) and L (list of numbers)."""
        parts = {"N": self.number, "F": self.flag, "L": self.list}
        words = self.random.choice(templates).split("$")
        return words[0] + "".join(parts[word[0]](depth - 1) + word[1:] for word in words[1:])

    def name(self, kind):
        return self.random.choice(self.names[kind][-5:])

    def number(self, depth):
        if depth <= 0 or self.random.random() < 0.15:
            leaves = ["roll(d2)", "roll(d3)", "roll(dF)", "0", "1", "2", *[self.name("number") for _ in range(7)]]
            return self.random.choice(leaves)
        templates = [
            *["($N + $N)", "($N - $N + $N)", "(if $F then $N else $N)", "sum($L)", "count($L >= $N)"] * 3,
            *["($N * $N)", "($N / 2)", "max($N, $N)", "min($N, $N, $N)", "(-$N)", "round($N / 3)", "abs($N)"],
            *["max($L, 0)", "min($L, 9)", "count($L)", "twice($N)", "(rank_of($N) - Mid)", "(absent otherwise $N)"],
            *[
                "zones[round($N)].armor",
                "grid[1][round($N)]",
                "roll(zones[round($N)].harm)",
                "(zones[round($N)].spare otherwise $N)",
            ],
            *["roll(dice(min(2, round(abs($N))), d2))", "roll(if $F then d2 else d3)", "join($L, $N)[1]"],
            *["[$N, $N][if $F then 1 else 2]", "sum(highest($L, 2))", "sum(lowest(rolls(3, d3), 2))"],
            *["(if {0} = 0 then 0 else 6 / {0})".format(self.name("number")), "($N * 1000)"],
        ]
        return self.fill(templates, depth)

    def flag(self, depth):
        if self.names["flag"] and self.random.random() < 0.4:
            return self.name("flag")
        if depth <= 0:
            return self.fill(["($N >= $N)", "($N = $N)"], 0)
        templates = [
            *["($N > $N)", "($N <= $N)", "($N != $N)", "($F and $F)", "($F or $F or $F)", "(not $F)"] * 2,
            *["any($L = $N)", "all($L > 1)", "($N in $L)", "($N in 1 to 2)", "given(zones[round($N)].spare)"],
            *["($L = $L)", "(rank_of($N) >= Mid)"],
        ]
        return self.fill(templates, depth)

    def list(self, depth):
        if self.names["list"] and self.random.random() < 0.5:
            return self.name("list")
        if depth <= 0:
            return self.fill(["rolls(2, d2)", "rolls(2, d3)", "[$N, $N]", "[1, 2]"], 0)
        templates = [
            *["[$N, $N, $N]", "rolls(min(2, round(abs($N))), d2)", "(1 to min(3, round($N)))", "($L + $N)"],
            *["highest($L, 2)", "lowest($L, 1)", "join($L, $L)", "(if $F then $L else $L)", "zones[round($N)].picks"],
            *["highest(rolls(3, d3), 2)", "zones[round($L)].armor", "highest($L, min(2, round(abs($N))))"],
        ]
        if self.names["list"]:
            templates += [
                "filter({0}, {0} > $N)".format(self.name("list")),
                "({0} + {0})".format(self.name("list")),
            ] * 2
        return self.fill(templates, depth)

    def definition(self, show, carries=False):
        self.count += 1
        name = f"v{self.count}"
        kind = self.random.choice(["number", "number", "number", "flag", "list", "modifiers", "cases", "ladder"])
        depth = self.random.choice([1, 1, 2, 2, 3])
        blocks = {
            "modifiers": f'modifiers {name}, at most 4\n +$N "a" if $F\n -1 "b" if $F\n 2 "c"\nend',
            "cases": f"cases {name}\n $F -> $N\n $F -> $N\n otherwise -> $N\nend",
            "ladder": f"ladder {name} on $N\n up to 1 -> $N\n up to 2 -> $N\n"
            + self.random.choice([" otherwise -> $N", " each times 2 add $N", " repeat times 2 add -1"])
            + "\nend",
        }
        if kind in blocks:
            text, kind = self.fill([blocks[kind]], 1) + (f"\nshow {name}" if show else ""), "number"
        else:
            carried = f"previous({name}, 0) + " if carries and kind == "number" else ""
            text = f"{'show ' * show}{name} = {carried}{getattr(self, kind)(depth)}"
        self.names[kind].append(name)
        return text

    def loop(self, nested=False):
        self.count += 1
        name = f"pass{self.count}"
        lines = [f"each {name} in {self.random.choice(['1 to 2', '1 to 3', self.list(1), self.list(2)])}"]
        outer = {kind: [*names] for kind, names in self.names.items()}
        self.names["number"].append(name)
        for _ in range(self.random.randint(1, 3)):
            lines.append(self.definition(self.random.random() < 0.5, carries=self.random.random() < 0.25))
        own = {kind: [each for each in names if each not in outer[kind]] for kind, names in self.names.items()}
        if not nested and self.random.random() < 0.15:
            lines += [self.loop(nested=True), f"inner = sum({self.names['list'][-1]})"]
            own["number"].append("inner")
        if self.random.random() < 0.35:
            lines.append(f"stop if {self.flag(1)}")
        self.names = outer
        self.names["list"] += [f"{name}.{each}" for each in own["number"]]
        self.names["number"] += [f"sum({name}.{each})" for each in own["number"][1:]]
        self.names["number"] += [f"count({name}.{each})" for each in own["flag"]]
        return "\n".join([*lines, "end"])

    def pool(self):
        """A pool that is only ever counted, in several ways."""
        sides = self.random.randint(2, 4)
        self.names["number"] += [f"count(pool = {face})" for face in range(1, sides + 1)] + ["count(pool > 1)"]
        return f"pool = rolls({self.random.randint(2, 7 - sides)}, d{sides})"

    def ruleset(self):
        lines = [self.definition(False) for _ in range(self.random.randint(0, 2))]
        lines += [self.pool()] if self.random.random() < 0.25 else []
        lines += [self.loop() for _ in range(self.random.choice([0, 1, 1, 1, 2]))]
        lines += [self.definition(True) for _ in range(self.random.randint(1, 2))]
        lines += [f"show total = {self.name('number')} + {self.name('number')}"]
        if self.random.random() < 0.2:
            lines.append(f"show maybe = {self.number(1)} if {self.flag(0)}")
        if self.random.random() < 0.5:
            lines += [f"next charge = max(0, min(3, round({self.number(1)})))", 'refuse "Flat" if charge = 0']
        return PREAMBLE + "action attack\n" + "\n".join(lines) + "\nend\n"


def generated_ruleset(seed):
    return Generator(seed).ruleset()
