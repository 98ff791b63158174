"""Writes the lines and blocks of a ruleset, perhaps a house rule for it, and the questions to ask."""

import re
from itertools import count
from textwrap import indent
from typing import NamedTuple

from generated.formulas import FormulaWriter
from generated.vocabulary import CHANGES, DECLARATIONS, HOUSE_RULES, LADDERS, REQUESTS, TRAPS, Form

KINDS = "NNNNNNNFFLLLBVMRCTD"
PARENT = "parent.rules"


class Case(NamedTuple):
    """`texts` are a ruleset and perhaps a house rule, which extends it as `PARENT`. The values of a request are text.

    `formulas` are for `of=`, and `totals` for `of=` with `repeat=rounds`. `by` is for a sweep.
    """

    seed: int
    texts: tuple
    action: str
    request: dict
    formulas: tuple
    by: dict
    rounds: int
    totals: tuple


def block(opening, lines):
    return "\n".join([opening, *(indent(line, "  ") for line in lines), "end"])


class RulesetWriter(FormulaWriter):
    def __init__(self, seed, is_tame=False):
        super().__init__(seed, is_tame)
        self.seed = seed
        self.numbers = count(1)
        self.has_house_rule = self.chance(0.25)
        self.changes, self.variations = [], []  # For the house rule, and for an action that is `like` the first.
        self.flags, self.summed = [], []
        self.place = "file"

    def new_name(self, start):
        return f"{start}{next(self.numbers)}"

    # ---- Definitions ----

    def definition(self, kind=None, shown=False):
        """The lines that define one new name."""
        name, kind = self.new_name("v"), kind or self.random.choice(KINDS)
        start = len(self.used)
        if self.place == "each" and kind in "NFL" and self.chance(0.3):
            self.own[kind] += [Form(f"previous({name}, ${kind})", by_dice=True)] * 6
        may_be_missing = not shown and kind in "NL" and self.chance(0.25)
        with self.within(guarded=may_be_missing):
            text = self.rule(name, kind) if self.chance(0.3) else self.value(name, kind)
            self.learn(kind, self.form_since(start, name))
        if not shown:
            return [text]
        if kind in "NF" and self.place == "action":
            self.summed.append(name)
        ending = self.fill(" if $F" * self.chance(0.15) + self.wording(kind, name))
        return [f"show {text}{ending}"] if text.startswith(name) else [text, f"show {name}{ending}"]

    def value(self, name, kind, parameters=""):
        def line():
            return f"{name}{parameters} = {self.formula(kind, self.random.choice([1, 1, 2, 2, 3]))}"

        if self.has_house_rule and self.chance(0.15):
            self.changes.append(f"replace {line()}")
        elif self.place == "action" and self.chance(0.05):
            self.variations.append(line())
        return f'assume {line()} "A guess"' if self.chance(0.05) else line()

    def rule(self, name, kind, parameters=""):
        """A block, with what a house rule does to it."""
        write = self.random.choice([self.cases, self.ladder, self.modifiers][: 3 if kind == "N" else 2])
        opening, lines, changes = write(name, kind, parameters)
        if self.has_house_rule and self.chance(0.6):
            self.changes.append(self.fill(self.random.choice(changes)))
        return block(self.fill(opening, 2), [self.fill(line, self.random.choice([1, 1, 2])) for line in lines])

    def refusal(self):
        return self.random.choice(['refuse "Never"', 'refuse "Not with {$!N} point(s)"'])

    def cases(self, name, kind, parameters):
        lines = [f"$F -> ${kind}"] * self.random.randint(1, 2) + [f"otherwise -> ${kind}"]
        changes = [f"replace {name}[1] = ${kind}", f"remove 1 from {name}"]
        if self.chance(0.1 + self.risk / 4):
            lines.insert(0, f"$!F and $!F -> {self.refusal()}")
        else:
            changes.append(block(f"add to {name}", [lines[0]]))
        return f"cases {name}{parameters}" + ' "The case"' * self.chance(0.3), lines, changes

    def ladder(self, name, kind, parameters):
        subject = self.random.choice("NNNMV")
        limits, endings = LADDERS[subject]
        lines = [f"up to {limit} -> ${kind}" for limit in self.random.choice(limits)]
        opening = f"ladder {name}{parameters} on ${subject}"
        changes = [f"replace {name}[2] = ${kind}", f"remove 1 from {name}"]
        if self.chance(0.1 + self.risk / 4):
            opening = opening.replace("$", "$!")
            lines = [
                *(line.replace("$", "$!", line.count("$") - 1) for line in lines),
                f"otherwise -> {self.refusal()}",
            ]
        elif kind in "NV" and self.chance(0.6):
            lines.append(self.random.choice(endings).replace("add $N", "add $N" if kind == "N" else "add $W"))
        else:
            lines.append(f"otherwise -> ${kind}")
        return opening, lines, changes

    def modifiers(self, name, kind, parameters):
        lines = ['+$N "First" if $F', self.random.choice(['-1 "Second" if $F', '2 "Second"', '$N "Of {$N}" if $F'])]
        if self.chance(0.5):
            self.flags.append(self.new_name("flag"))
            lines.append(f'flag {self.flags[-1]} -$N "Flagged"' + " if $F" * self.chance(0.3))
        bounds = self.random.choice(["", "", ", at most 2", ", at least 0, at most 3", ", at least -$W"])
        bounds = self.random.choice(["", "", "", ", only highest", ", only lowest"]) + bounds
        changes = [f'remove "First" from {name}', f'replace {name}["First"] = $N']
        return f"modifiers {name}{parameters}{bounds}", lines, [*changes, block(f"add to {name}", ['$N "New" if $F'])]

    def formula_with_parameters(self):
        name, kind = self.new_name("f"), self.random.choice("NNNFL")
        parameters = {
            self.new_name("p"): self.random.choice("NNNFL") for _ in range(self.random.choice([0, 1, 1, 1, 2, 2]))
        }
        start, before = len(self.used), self.ways
        with self.inner_scope(passes=1, ways=before):
            for parameter, each in parameters.items():
                self.learn(each, Form(parameter, by_dice=True))
            text = (self.rule if self.chance(0.3) else self.value)(name, kind, f"({', '.join(parameters)})")
            ways = self.ways // before
        holes = ", ".join(f"${each}" for each in parameters.values())
        form = self.form_since(start, f"{name}({holes})", ways)
        self.learn(kind, form)
        self.own[kind].append(form._replace(text=form.text.replace("$", "$?", 1), missing=True))
        return [text]

    def first_roll(self):
        """Dice under a name, which later lines may read often, in one branch only, or not at all."""
        name, kind = self.new_name("r"), self.random.choice("NNL")
        sizes = {
            "N": {"roll(d2)": 2, "roll(d3)": 3, "roll(d4)": 4},
            "L": {"rolls(2, d2)": 4, "rolls(2, d3)": 9, "rolls(3, d2)": 8},
        }
        form = self.pick([Form(text, ways, by_dice=True) for text, ways in sizes[kind].items()], 0)
        if not form:
            return []
        self.learn(kind, Form(name, by_dice=True))
        return [f"{name} = {self.write(form, 0)}"]

    # ---- Lines of an action ----

    def wording(self, kind, name):
        if self.chance(0.7):
            return ""
        words = self.random.choice([' as ""', f' as "{{{name}}} in all"', ' as "with {$N}"', ' as "{$L}"'])
        return words + ' else "not {$N}"' * (kind == "F" and self.chance(0.6)) + " if $F" * self.chance(0.3)

    def some_lines(self, most):
        lines = self.first_roll() if self.chance(0.6) else []
        for _ in range(self.random.randint(0, most)):
            if self.chance(0.2):
                lines += self.formula_with_parameters()
            else:
                lines += self.definition(shown=self.place != "file" and self.chance(0.4))
        if self.place != "file" and self.chance(0.15):
            lines.append(self.fill('note "Also {$N}"' + " if $F" * self.chance(0.5), 2))
        return lines

    def loop(self):
        name, start = self.new_name("pass"), len(self.used)
        choices = [
            ("1 to 2", "N", 2),
            ("1 to shots", "N", 3),
            ("1 to $W", "N", 2),
            ("$L", "N", 3),
            ("[$N, $N]", "N", 2),
        ]
        items, kind, most = self.random.choice(
            [*choices * 3, ("Low to Mid", "V", 2), ("[$R, $R]", "R", 2), ("$B", "F", 3)]
        )
        opening = f"each {name} in {self.fill(items, 2)}"
        is_outermost, outer = self.place != "each", self.own
        with self.inner_scope(place="each", passes=self.passes * most):
            self.learn(kind, self.form_since(start, name)._replace(missing=False))
            opening += self.fill(" if $F" * self.chance(0.2) + ' as "Pass {$N}"' * self.chance(0.1))
            self.own[kind].append(Form(f"previous({name}, ${kind})", by_dice=True))
            lines = self.some_lines(2)
            if is_outermost and self.chance(0.2):
                lines += self.loop()
            lines += self.definition("N", shown=self.chance(0.6))
            if self.chance(0.15):
                lines.append(self.fill("show total = $N"))
            lines += [self.fill("stop if $F", 2) for _ in range(self.random.choice([0, 0, 0, 1, 1, 2]))]
            if self.has_house_rule and self.chance(0.3):
                self.changes.append(
                    block(f"add to {name}", [self.fill(self.random.choice(["stop if $F", "show more = $N"]))])
                )
            own = {kind: dict.fromkeys(self.own[kind][len(outer[kind]) :]) for kind in "NFLB"}
        for kind, list_kind, total in [("N", "L", "sum"), ("F", "B", "count"), ("L", "L", "sum"), ("B", "B", "count")]:
            for form in (form for form in own[kind] if re.fullmatch(r"[\w.]+", form.text)):
                self.learn(list_kind, form._replace(text=f"{name}.{form.text}", by_dice=True))
                self.own["N"] += [form._replace(text=f"{total}({name}.{form.text})", by_dice=True)] * 2
        return [block(opening, self.in_any_order(lines))]

    def in_any_order(self, lines):
        return self.random.sample(lines, len(lines)) if self.chance(0.25) else lines

    def action(self):
        self.place = "action"
        trap = not self.is_tame and self.chance(0.2) and self.pick(TRAPS, 1)
        lines = [f"show trap = {self.write(trap, 1)}"] if trap else []
        lines += self.some_lines(2)
        for _ in range(self.random.choice([0, 0, 1, 1, 1, 2])):
            lines += self.loop()
        lines += self.definition(shown=True)
        lines.append(self.fill("show total = $N + $N", self.random.choice([1, 2, 3])))
        states = self.random.choices(
            [*CHANGES, "charge", "charge", "charge", "ammo"], k=self.random.choice([0, 1, 1, 2])
        )
        for state in dict.fromkeys(states):
            value = self.write(self.pick(CHANGES[state], 1), 1)
            lines.append(f"next {state} = {value}" + self.fill(" if $F" * self.chance(0.3)))
            if self.chance(0.1):
                self.variations.append(f"next {state} = {state}")
        if self.chance(0.15):
            inputs = ", ".join(self.random.sample(["aimed", "absent", "burst", "gun", "cover", "split", "wild"], 2))
            lines.append(
                self.fill(
                    f'refuse {inputs} "Not now"' + self.random.choice(["", " if requested(bonus)", *[" if $!F"] * 4])
                )
            )
        if self.chance(0.25):
            test = self.random.choice(["charge = 0", "jammed", "ammo < 2", "wound = High", "$!F and $!F and $!F"])
            lines.append(self.fill(f'refuse "No, at {{$!N}}" if {test}'))
        return self.in_any_order(lines)

    # ---- The whole ----

    def case(self):
        parts = [*self.some_lines(2), block("action attack", self.action())]
        if self.variations:
            parts.append(block("action spray like attack", [*self.variations, self.fill("show sprayed = $N")]))
        formulas = tuple(dict.fromkeys(self.formula(kind, 2) for kind in ("N", self.random.choice(KINDS))))
        declared = needed_by(["bonus", *parts, *self.changes, *formulas])
        texts = ["\n".join([*(DECLARATIONS[name] for name in declared), *parts, ""])]
        if self.has_house_rule:
            changed = [name for name in declared if name in HOUSE_RULES and self.chance(0.4)]
            self.changes += [self.random.choice(HOUSE_RULES[name]) for name in changed]
            texts.append("\n".join([f'extends "{PARENT}"', *self.changes, ""]))

        values = {key: texts for key, texts in REQUESTS.items() if key.split(".")[0] in declared}
        values |= {flag: ["yes", "yes", "no"] for flag in self.flags}
        request = {key: self.random.choice(values[key]) for key in values if self.chance(0.1 if "." in key else 0.35)}
        swept = self.random.sample([key for key in values if key not in ("split", "queue")], 1) + [
            "bonus"
        ] * self.chance(0.2)
        by = {key: sorted(set(self.random.sample(values[key], 2))) for key in swept}
        states = [name for name in declared if name in CHANGES]
        totals = ["total", *self.summed, *states, *(f'"{{total}} {{{name}}}"' for name in states if name != "mark")]
        totals += ["total > 3"] + ["mark otherwise -1"] * 2 * ("mark" in states)
        action = "spray" if self.variations else "attack"
        rounds = self.random.choice([2, 2, 3, 4]) if states or self.chance(0.2) else 1
        return Case(
            self.seed, tuple(texts), action, request, formulas, by, rounds, tuple(self.random.sample(totals, 2))
        )


def needed_by(texts):
    """The declarations that these texts mention, and those that they mention in turn."""
    words = set(re.findall(r"\w+", re.sub("Low|Mid|Very_High|High", "Rank", " ".join(texts))))
    names = [name for name in DECLARATIONS if name in words]
    more = [DECLARATIONS[name] for name in names if DECLARATIONS[name] not in texts]
    return needed_by([*texts, *more]) if more else names
