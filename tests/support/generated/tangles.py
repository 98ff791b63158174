"""Small actions in which a few dice are read again and again: by sizes, tests, pools and passes alike."""

import random

from generated import generated_case


class _Tangle:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.numbers = ["a", "b", "a", "b", "n", "2"]
        self.lists = []

    def number(self, depth=2):
        if depth == 0:
            return self.pick(self.numbers)
        number, items, test = (lambda make=make: make(depth - 1) for make in (self.number, self.items, self.test))
        return self.pick(
            [
                lambda: self.pick(self.numbers),
                lambda: f"({number()} {self.pick('+-*')} {number()})",
                lambda: f"{self.pick(['min', 'max'])}({number()}, {number()})",
                lambda: f"(if {test()} then {number()} else {self.pick([number(), 'roll(d2)'])})",
                lambda: f"sum({items()})",
                lambda: f"count({items()} >= {number()})",
                lambda: f"{self.pick(['min', 'max'])}({items()}, {number()})",
                lambda: f"sum({self.pick(['highest', 'lowest'])}({items()}, {self.size()}))",
            ]
        )()

    def test(self, depth):
        if self.lists and self.random.random() < 0.3:
            return f"{self.pick(['any', 'all'])}({self.pick(self.lists)} > {self.number(0)})"
        return f"{self.number(depth)} {self.pick(['<', '>=', '='])} {self.number(0)}"

    def size(self):
        return self.pick(["2", "a", "(b - 1)", "min(a, b)", "(3 - a)"])

    def items(self, depth):
        plain = self.pick([*self.lists * 3, f"rolls({self.size()}, d2)", f"(1 to {self.size()})", "[a, b]"])
        if depth == 0 or self.random.random() < 0.5:
            return plain
        named = self.pick([*self.lists, "[a, b]"])
        return self.pick(
            [
                f"({plain} {self.pick('+*')} {self.number(0)})",
                f"filter({named}, {named} > {self.number(0)})",
                f"join({plain}, {named})",
                f"(if {self.test(0)} then {plain} else {named})",
            ]
        )

    def loop(self, name):
        head, outer = f"each {name} in {self.items(1)}", self.numbers
        head += f" if {self.test(0)}" * (self.random.random() < 0.2)
        self.numbers = outer + self.pick([[], [name] * 3, [name, f"previous({name}v, 0)"]])
        lines = [head, f"{name}v = {self.number()}"]
        self.numbers = [*self.numbers, f"{name}v"]
        lines += [f"stop if {self.test(0)}"] * (self.random.random() < 0.3)
        self.numbers = outer
        self.lists += [f"{name}.{name}v"] * 2
        return [*lines, "end"]

    def text(self):
        lines = ["input n: whole = 1", "action attack", "a = roll(d2)", "b = roll(d3)"]
        if self.random.random() < 0.6:
            lines.append(f"pool = rolls({self.size()}, d2)")
            self.lists.append("pool")
        for name in "ij"[: self.pick([0, 1, 1, 2])]:
            lines += self.loop(name)
        lines += [f"show {name} = {self.number(depth)}" for name, depth in (("total", 3), ("other", 2))]
        lines += [f"show last = sum({each})" for each in self.lists[-1:]]
        return "\n".join([*lines, "end\n"])


def tangled_case(seed):
    return generated_case(0)._replace(
        texts=(_Tangle(seed).text(),), seed=seed, action="attack", request={}, formulas=()
    )
