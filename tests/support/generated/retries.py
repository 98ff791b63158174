"""Small actions whose second `each` goes over the dice of a first by place, and may throw them again.

Much in them fails for only some rows, passes or dice.
"""

import random

from generated import generated_case

HEAD = """table guns
| name | size | bonus |
| A    | 2    | 1     |
| B    | 3    |       |
| C    | 1    | 0     |
end
input gun: guns
input n: whole = 1
state left: whole, at least 0 = 1
action attack
a = roll(d2)"""


def _text(chooser):
    pick = chooser.choice

    def sometimes(text, chance=0.3):
        return text * (chooser.random() < chance)

    sizes = pick(["[2, 3]", "[gun.size, 2]", "(2 to n + 1)", "[n, 2]", "[a, 2]", "filter([n, 2], [n, 2] > 0)"])
    first = f"each first in sizes{sometimes(' if first > 1', 0.1)}\nface = roll(dice(1, first))"
    first += sometimes("\nstop if face = 2", 0.15) + "\nend"
    start, faces = pick(
        [(first, "first.face")] * 3
        + [(f"pool = rolls({pick(['2', 'n', 'a'])}, d{pick('23')})", pick(["pool", "pool", "(pool + a)"]))]
    )
    again = pick([f"any({faces} > 1)", f"not all({faces} = 1)", f"sum({faces}) < 3", f"max({faces}) = a", "a = 1"])
    again = pick([again, again, f"n > 0 and {again}", f"n = 2 or {again}", f"gun.bonus = 1 or {again}"])
    by_place = chooser.random() < 0.75
    counted = pick([faces, faces, "sizes"])
    own, size = (f"{faces}[i]", pick(["sizes[i]", "2"])) if by_place else ("i", "2")
    test = pick([f"{own} = 1", f"again and {own} = 1", f"again and {own} < 3", "again", f"{own} > a", "roll(d2) = 1"])
    unit = pick(["roll(d2)", "roll(d2) + n", "roll(d2) * i", "roll(d2) + a", f"roll(dice(1, {size}))"])
    value = pick(
        [
            f"if {test} then roll(dice(1, {size})) else {own}",
            f"if {test} then roll(d2) else {own} + i",
            f"if {test} then {unit} else 0",
            f"if {test} then 0 else if i > 1 then {unit} else 0",
            f"sum(rolls(if {test} then {pick(['i - n', '1', 'n', 'gun.bonus'])} else {pick('01')}, d2))",
            f"if {test} then {pick(['6 / (i - n)', 'gun.bonus', 'sizes[i + n]'])} else {own}",
            f"if {test} then previous(v, 1) + 1 else {own}",
        ]
    )
    stop = sometimes(f"stop if {pick([test, f'{own} = 2', 'v > 1', 'roll(d2) = 2'])}", 0.4)
    head = f"each i in {f'1 to count({counted})' if by_place else faces}{sometimes(f' if {test}', 0.1)}"
    total = pick(["sum(i.v)", "sum(i.v)", "count(i.v > 1) + count(i.v > 2)", "max(i.v, 0)", f"sum(i.v) - sum({faces})"])
    aside = pick(["6 / (i - n)", "sum(6 / ([i] - n))", "gun.bonus", "6 / (i + 1)"])
    stop += sometimes(f'\nnote "{{{aside}}} {{roll(d2)}} {{6 / (i + 2)}}"', 0.25)
    if chooser.random() < 0.1:  # No die that the passes throw is read.
        head, value, stop = "each i in 1 to 2", aside, 'note "{roll(d2)} {6 / (i + 2)}"'
    lines = [HEAD, f"sizes = {sizes}", start, f"again = {again}", head, f"v = {value}", stop, "end"]
    lines += [f"show total = {total}", f"show other = if again then sum(i.v) else {pick(['0', '2 / n', 'gun.size'])}"]
    lines += [sometimes(f"next left = left - {pick(['1', 'n', '2'])} if {pick(['again', 'total > 3', 'total > 40'])}")]
    return "\n".join([*lines, "end\n"])


def retry_case(seed):
    chooser = random.Random(seed)
    request = {"gun": chooser.choice("AABC")} | chooser.choice([{}, {"n": "0"}, {"n": "2"}, {"n": "2"}])
    return generated_case(0)._replace(texts=(_text(chooser),), seed=seed, action="attack", request=request, formulas=())
