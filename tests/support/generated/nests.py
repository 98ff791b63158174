"""Small actions with one `each` inside another, either of which may skip passes, stop, or fail."""

import random

from generated import generated_case


def _text(chooser):
    pick = chooser.choice

    def sometimes(text, chance=0.3):
        return text * (chooser.random() < chance)

    def head(name, lists):
        test = pick([f"{name} > 1", f"{name} != n", "roll(d2) = 1", "a = 1"])
        return f"each {name} in {pick(lists)}{sometimes(f' if {test}', 0.45)}"

    def reading(near, far):
        harm, size = (f"{near}.{name}" for name in far)
        known = pick(["[2, n]", "(1 to n)", "[n]"])
        items = pick(
            [harm] * 3
            + [size, f"({harm} * {size})", f"({harm} + a)", f"filter({harm}, {size} > 1)", f"({harm} - sum({size}))"]
            + [f"filter({size} + n, {harm} > 1)", f"join({harm}, a, {size})", f"join(0, {harm})", f"(6 / {harm})"]
            + [f"({harm} + {known})", f"filter({known}, {harm} > 1)", f"({known} / ({harm} - n))"]
        )
        whole = pick(["sum({})", "count({})", "count({} > 1)", "max({})", "min({}, 2)", "sum(highest({}, 2))"])
        return pick([whole, whole, whole, "(if all({} > 1) then 1 else 0)"]).format(items)

    harm = pick(
        ["roll(d2)", "roll(d2) + j - 1", "roll(dice(n - a + 1, d2))", "2 / (roll(d2) - n)", "previous(harm, 0) + a"]
    )
    lines = [
        "input n: whole = 1\naction attack\na = roll(d2)",
        head("i", ["1 to 2", "1 to 2", "[2, n]", "1 to a"]),
        f"own = {pick(['roll(d2)', 'i + a'])}\ncost = {pick(['i', 'i * n'])}",
        head("j", ["1 to 2", "1 to i", "rolls(1, d2)", "[n]", "1 to n"]),
        f"harm = {harm}\nsize = {pick(['j', 'i', 'n', 'j + own'])}{sometimes(chr(10) + 'stop if harm = 2', 0.2)}\nend",
        f"{sometimes('stop if own = 2', 0.2)}\nend",
        f"each k in i.own\nv = k + previous(v, 0){sometimes(chr(10) + 'stop if v > 1', 0.7)}\nend",
        f"show last = sum(k.v) - {pick(['0', 'sum(i.own)', 'count(k.v)'])}",
        "each m in 1 to count(i.own)\nv = i.own[m] * i.cost[m]\nend\nshow placed = sum(m.v)",
        f"each r in [1, n]\nv = {reading('i.j', ['harm', 'size']).replace(' > 1', ' > r').replace('+ a', '+ r')}\nend",
        "show again = sum(r.v)",
        f"show total = {reading('i.j', ['harm', 'size'])}",
        f"show other = {reading('i', ['own', 'cost'])}{sometimes(' + ' + reading('i.j', ['harm', 'size']))}",
    ]
    return "\n".join([*lines, "end\n"])


def nest_case(seed):
    chooser = random.Random(seed)
    request = chooser.choice([{}, {}, {"n": "0"}, {"n": "2"}])
    return generated_case(0)._replace(texts=(_text(chooser),), seed=seed, action="attack", request=request, formulas=())
