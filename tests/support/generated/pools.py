"""Small actions with a few pools that are each read in several ways, and armor that their results wear down."""

import random

from generated import generated_case

HEAD = """table guns
| name | size | bonus | cut |
| A    | 2    | 1     | 2   |
| B    | 1    |       | 1   |
| C    | 0    | -1    | 0   |
end
table marks
| face: span | hits | luck | word: text |
| 1          | 0    | 1    | dud        |
| 2          | 1    | -1   | fair       |
| 3          | 2    | 0    | fair       |
end
input gun: guns
input n: whole = 2
input keen: yes/no = no
state left: whole, at least 0 = 2
state vest: whole, at least 0 = 0
state hat: whole, at least 0 = 1
action attack
spot = marks[roll(d2)].word
p = rolls({}, d3)
q = rolls({}, d2)"""


def _text(chooser):
    pick = chooser.choice

    def pool():
        own = pick("ppq")
        return pick(
            [own] * 5
            + [f"filter({own}, {own} > 1)", f"({own} - n)", f"({own} / 2)", "(if keen then p else q)", "again"]
            + ['(if spot = "dud" then p else again)', f"({own} + [n, 1])", f"filter(1 to n, {own} > 1)"]
            + [
                "(p + q)",
                "filter(p, again > 1)",
                "(q * highest(p, n))",
                "walk.v",
                "walk.v",
                "(again - q)",
                "(walk.v * p)",
            ]
        )

    def reading(items):
        keep, best = pick(["1", "2", "n", "gun.cut"]), pick(["highest", "lowest"])
        return pick(
            [
                f"sum({items})",
                f"count({items} = {pick('12n')})",
                f"sum({best}({items}, {keep}))",
                f"count({best}({items}, {keep}) > 1)",
                f"{pick(['max', 'min'])}({items}{pick(['', ', 0'])})",
                f"(if any({items} = 2) then 1 else gun.bonus)",
                f"count({items} {pick(['>', '=', '<'])} {pick(['max', 'min'])}({pick('pq')}{pick(['', ', 1'])}))",
                f"sum(marks[{pick('pq')}].{pick(['hits', 'luck'])})",
            ]
        )

    def total():
        parts = [reading(pool()), reading(pick(["q", pool()])), pick(["0", "0", "n", "gun.bonus", "gun.cut"])]
        return f"{parts[0]} {pick('+-')} {parts[1]} + {parts[2]}"

    def shares():
        return (
            f"sum(marks[p].{pick(['hits', 'luck'])}) {pick('+-')} count(q = {pick('12')}) + {pick(['n', 'gun.bonus'])}"
        )

    size = pick(["2", "2", "3", "n", "gun.size"])
    lines = [HEAD.format(size, pick([size, size, "1", "2", "n", "gun.size"]))]
    lines.append(f"again = {pick(['reroll(q, 1)', 'q + 1', 'rolls(1, d2)'])}")
    over, value = pick([(pick(["p", "again", "filter(p, p > 1)"]), "walk"), ("1 to count(p)", "p[walk] - q[walk]")])
    value += pick(["", "", " + previous(v, 0)", " + 2 / (walk - n)"])
    lines += [f"each walk in {over}", f"v = {value}", pick(["", "stop if v = 2", "stop if 2 / v = 1"]), "end"]
    each = pick([total, total, shares])
    lines += [f"one = {each()}", f"two = {each()}"]
    third = pick(["keen", "any(p = 1)", "max(q, 0) = 2", 'marks[max(p, 1)].word = "dud"', "6 / one > 2"])
    lines += [
        f"show total = {pick(['one', 'one * two', 'max(one, two)', 'if keen then one * two else one'])}",
        f"show hit = one > {pick('01n')} {pick(['and', 'or'])} (two >= {pick('01n')} {pick(['and', 'or'])} {third})",
        f"each r in [1, n]\nv = {reading(pool()).replace(' - n', ' - r').replace(' > 1', ' > r')}\nend",
        f"show later = {pick(['sum(r.v)', 'max(r.v) - one'])}",
        'worn = if spot = "dud" then vest else if spot = "fair" then hat else 0',
    ]
    wears = chooser.sample(["worn > 0", 'spot = "dud"', 'spot != "dud"', 'spot = "fair"', "one > 0", "not worn = 0"], 3)
    lines.append(f"next {pick(['vest = vest', 'hat = hat'])} - 1 if {' and '.join(wears)}" * (chooser.random() < 0.4))
    spent = pick(["min(left, sum(q))", "min(sum(q), left)", "min(n, sum(q))", "min(left, sum(q) / 2)"])
    lines.append(f"next left = left - {spent}" * (chooser.random() < 0.3))
    return "\n".join([*lines, "end\n"])


def pool_case(seed):
    chooser = random.Random(seed)
    request = {"gun": chooser.choice("AAABC"), "keen": chooser.choice(["yes", "no"])}
    request |= chooser.choice([{}, {}, {"n": "0"}, {"n": "1"}, {"vest": "1", "hat": "0"}, {"gun.cut": "3/2"}])
    return generated_case(0)._replace(texts=(_text(chooser),), seed=seed, action="attack", request=request, formulas=())
