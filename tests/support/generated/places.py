"""Small actions in which each location picks its shots out of an earlier `each`, or a count decides what is kept."""

import random

from generated import generated_case

HEAD = """table body
| face: span | area: text | armor |
| 1          | leg        | 1     |
| 2-3        | chest      |       |
end
table areas
| name        | soak |
| leg, shin   | 1    |
| chest       | 2    |
end
input n: whole = 2
input soak: whole = 1
input extra: whole
input keen: yes/no = no
action attack
a = roll(d2)"""


def _shots(pick, sometimes):
    """Some lines, and the lists that they give of each shot's place, harm and whether it hit."""
    size = pick(["2", "2", "n", "n", "a"])
    if sometimes("pools", 0.25):
        die = pick(["d3", "d3", "d5"])
        lines = [f"places = rolls({size}, {die})", f"harms = {pick([f'rolls({size}, d2)', 'places + a', 'places'])}"]
        return lines, "places", "harms", "(harms > 1)"
    place = pick(
        ["face", "face", "min(face, a + 1)", "min(face, shot + 1)", "if hit then face else 0", "a", "6 / face"]
    )
    harm = pick(["roll(d2)", "face", "if hit then roll(d2) else 0", "roll(d2) + shot", "face + a", "face / 2"])
    shots = pick([f"1 to {size}"] * 3 + ["[1, 1]", "rolls(2, d2)"])
    lines = [
        f"each shot in {shots}{sometimes(' if shot < n + a - 1', 0.15)}",
        f"face = roll(d3)\nhit = {pick(['face > 1', 'face > shot', 'roll(d2) = 1', 'a = 1'])}",
        f"place = {place}\narea = body[face].area\nrow = areas[area]",
        f"harm = {harm}{sometimes(pick([' + body[face].armor', ' + previous(harm, 0)', ' + 2 / (n - 1)']), 0.15)}",
        sometimes("stop if face = 1", 0.1),
        "end",
    ]
    return lines, pick(["shot.place"] * 3 + ["shot.area", "shot.row"]), "shot.harm", "shot.hit"


def _text(chooser):
    pick = chooser.choice

    def sometimes(text, chance):
        return text * (chooser.random() < chance)

    lines, places, harms, hits = _shots(pick, sometimes)
    by_name = places in ("shot.area", "shot.row")
    spots = ['["leg", "chest"]', '["chest"]', '["leg", "leg"]'] if by_name else ["1 to 3", "1 to n", "[3, 1]", "[1, 1]"]
    spots += [] if by_name else ["[1, n]", "[n, 2, extra]"]
    spots = pick([*spots, spots[0], spots[0] if by_name else "a to 3"])
    spots = pick([f"areas[{spots}]"] * 3 + ['areas[["leg", "shin"]]']) if places == "shot.row" else spots

    def reading():
        here = pick([f"{places} = spot"] * 5 + [f"spot = {places}", f"{places} != spot"])
        here = pick([here] * 4 + [f"{hits} and {here}", f"{here} and {hits}", f"{hits} or {here}"])
        mine = f"filter({harms}, {here})"
        return pick(
            [f"sum({mine})"] * 3
            + [f"count({here})", f"count({mine})", f"count({mine} > {pick(['1', 'a', 'soak'])})", f"max({mine}, 0)"]
            + [f"(if any({here}) then {pick(['1', 'roll(d2)'])} else 0)", f"sum(highest({mine}, {pick('12a')}))"]
            + [f"(if keen then sum({mine}) else 1)", f"(if given(extra) then sum({mine} * extra) else 0)"]
            + [pick([f"min({mine})", f"{mine}[1]", f"count({mine} = max({harms}, 0))", f"sum({harms})"])]
        )

    taken = pick([reading(), f"max(0, {reading()} - soak)", f"{reading()} * {reading()}", f"{reading()} + {reading()}"])
    counted = pick([f"count({hits})", f"count({harms} = 1)", f"count(filter({harms}, {hits}))"])
    lines += [
        f"each spot in {spots}{sometimes(pick([' if a = 1', ' if keen']), 0.1)}",
        f"taken = {taken}{sometimes(' + previous(taken, 0)', 0.1)}\nother = {reading()}",
        sometimes("stop if taken > 1", 0.15),
        "end",
        f"show total = sum(spot.taken){sometimes(pick([' + a', f' + count({hits})']), 0.2)}",
        f"show worst = {pick(['max(spot.taken, 0)', 'count(spot.taken > 1)', 'sum(spot.taken) - max(spot.other, 0)'])}",
        f"show either = {pick(['if a = 1', 'if keen'])} then sum(spot.other) else count(spot.taken = 0)",
        f"show kept = sum({pick(['highest', 'lowest'])}({harms}, {pick([counted, f'n - {counted}'])}))",
        f"ends = sum(highest({harms}, {pick('12n')})) - sum(lowest({harms}, {pick('12a')}))",
        f"show spread = ends + {pick(['0', counted])}",
    ]
    return "\n".join([HEAD, *filter(None, lines), "end\n"])


def place_case(seed):
    chooser = random.Random(seed)
    request = chooser.choice([{}, {}, {"keen": "yes"}, {"n": "3"}, {"n": "1", "extra": "2"}, {"n": "0"}])
    return generated_case(0)._replace(texts=(_text(chooser),), seed=seed, action="attack", request=request, formulas=())
