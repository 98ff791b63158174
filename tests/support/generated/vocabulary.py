"""The declarations that generated rulesets draw on, and the forms of their formulas.

In a form, `$N` is a hole for a number. The other kinds are in `FORMS`. `$?N` is a hole whose formula had better be
able to be not given, and `$!N` one that must not depend on dice.
"""

from typing import NamedTuple


class Form(NamedTuple):
    """`ways` is at most how many ways its own dice can fall. It may be `missing` (not given), or `failing` outright."""

    text: str
    ways: int = 1
    by_dice: bool = False
    missing: bool = False
    failing: bool = False


def plain(*texts):
    return [Form(text) for text in texts]


def rolling(ways, *texts):
    return [Form(text, ways, by_dice=True) for text in texts]


def missing(*texts, ways=1):
    return [Form(text, ways, by_dice=ways > 1, missing=True) for text in texts]


def failing(*texts, ways=1):
    return [Form(text, ways, by_dice=ways > 1, failing=True) for text in texts]


# A ruleset has only those that it needs.
DECLARATIONS = {
    "hex": "unit hex = 2 m",
    "Rank": "scale Rank from -1: Low, Mid, High, Very High",
    "zones": """table zones
  | roll: span | armor | harm: dice | spare | picks: list of whole | rank: Rank = Mid |
  | 1 or less  | 0     | d2         | 5     | 1, 2                 | Low              |
  | 2          | 2     | d3+1       |       | 3                    |                  |
  | 3+         | 1     | 2d2        | 7     | 2, 2, 1              | High             |
end""",
    "gaps": """table gaps
  | face: span | extra |
  | 1          | 3     |
  | 3-4        | 1     |
  | 5+         | -     |
end""",
    "grid": """table grid
  | name | 0 or less | 1-2 | 3 | none | partial | full |
  | head | 2         | 0   | 1 | 0    | 1       | 3    |
  | body | 1         | 3   |   | 1    | 2       |      |
end""",
    "pairs": """table pairs
  | size: span | load: span | worth |
  | 1 or less  | 1 or less  | 1     |
  | 1 or less  | 2+         | 2     |
  | 2+         | 2-3        | 0.5   |
end""",
    "shells": """table shells
  | name        | power | loud: yes/no = yes |
  | light, tiny | 1     | no                 |
  | heavy       | 3     |                    |
end""",
    "guns": """table guns
  | name | damage | reach: distance in m | rate | magazine | shell: shells |
  | Colt | 1      | 10                   | 1    | 3        | tiny          |
  | Uzi  | 2      | 20 yd                | 3    | 5        | light         |
  | Bow  | 0      | 6                    |      |          | heavy         |
end""",
    "bonus": "input bonus: whole = 1",
    "absent": "input absent: whole",
    "share": "input share: number = 1/2",
    "aimed": "input aimed: yes/no = no",
    "range": "input range: distance in m, at least 0 = 12",
    "skill": "input skill: Rank = Mid",
    "cover": 'input cover: one of "none", "partial", "full" = "none"',
    "gun": 'input gun: guns = "Colt"',
    "shots": "input shots: whole, at least 1, at most 3 = 2",
    "burst": "input burst: whole, at most 3 = gun.rate",
    "split": "input split: list of whole = [2, 1]",
    "wild": "option wild: dice = d2",
    "charge": "state charge: whole, at least 0, at most 4 = 2",
    "ammo": "state ammo: whole = gun.magazine otherwise 4",
    "heat": "state heat: number = charge / 2",
    "mark": "state mark: whole",
    "jammed": "state jammed: yes/no = no",
    "wound": "state wound: Rank, at most High = Low",
    "stance": 'state stance: one of "none", "partial", "full" = cover',
    "queue": "state queue: list of whole = [1]",
    "twice": "twice(x) = x + x + roll(d2)",
    "fresh": "fresh() = roll(d2) + bonus",
    "thrown": "thrown = roll(wild + d2 + 1)",
    "chancy": "chancy(x) = gaps[roll(d3)].extra + x",
    "regardless": "regardless(test, x) = if test then x else x",
    "either": "either(test, x, y) = if test then x else y",
    "rank_of": "ladder rank_of(x) on x\n  up to 1 -> Low\n  up to 3 -> Mid\n  each further 2 add +1\nend",
    "band": """ladder band on range "The band"
  up to gun.reach / 2 -> 1
  up to gun.reach -> 0
  up to gun.reach * 2 -> -1
  otherwise -> refuse "{range} is too far for the {gun}"
end""",
    "cost": 'cases cost\n  ammo < 2 -> refuse "Only {ammo} round(s) left"\n  otherwise -> 2\nend',
    "spend": 'cases spend(x)\n  x > charge -> refuse "Needs {x}"\n  otherwise -> x\nend',
}

# What a request may give.
REQUESTS = {
    "bonus": ["-1", "0", "2", "3"],
    "absent": ["0", "2"],
    "share": ["0", "1.5", "-2/3"],
    "aimed": ["yes", "no"],
    "range": ["0", "5", "10 m", "30 ft", "12", "19", "25"],
    "skill": ["Low", "Very High", "High+2"],
    "cover": ["none", "partial", "full"],
    "gun": ["Colt", "Uzi", "Bow"],
    "gun.damage": ["0", "4"],
    "gun.rate": ["2", "4"],
    "gun.reach": ["4", "30"],
    "gun.shell.power": ["0", "2"],
    "shots": ["1", "2", "3"],
    "burst": ["1", "2"],
    "split": ["1", "0, 3", "2, 2, 1"],
    "wild": ["d3", "dF", "1", "d2-1"],
    "charge": ["0", "1", "3", "4"],
    "ammo": ["1", "2", "3", "4", "6"],
    "heat": ["0", "1/3"],
    "mark": ["0", "3"],
    "jammed": ["yes", "no"],
    "wound": ["Mid", "High"],
    "stance": ["partial", "full"],
    "queue": ["2, 1"],
}

# The next values of each state.
CHANGES = {
    "charge": plain("max(0, min(4, round($N)))", "max(0, charge - 1)", "charge - spend(1)")
    + failing("charge - $N", "charge + $W", "charge - 1")
    + rolling(3, "charge - roll(d3)", "charge + roll(d3)"),
    "ammo": plain("ammo - cost", "ammo - cost", "ammo - $W", "ammo - (if $F then cost else 1)"),
    "heat": plain("heat + $W / 2", "min(2, $N)"),
    "mark": plain("$W", "(mark otherwise 0) + 1") + missing("mark + 1"),
    "jammed": plain("$F", "jammed or $F"),
    "wound": plain("min(High, max(wound, $V))") + failing("wound + $W"),
    "stance": plain("$C"),
    "queue": plain("highest(join(queue, $W), 2)", "$W"),
}

# What a house rule may do to a declaration.
HOUSE_RULES = {
    "bonus": ["replace bonus = 2", "replace input bonus: whole, at least -1 = 0"],
    "zones": ['replace zones["2"].spare = 4', 'replace zones["3+"].harm = "d2-1"'],
    "fresh": ["replace fresh = roll(d2) * 2"],
    "pairs": ['remove "1 or less", "2+", "2+", "2-3" from pairs'],
    "gaps": [
        'remove "1", "5+" from gaps',
        "remove all from gaps\nadd to gaps\n  | face | extra |\n  | 2+ | 4 |\nend",
        "add to gaps\n  | face | extra |\n  | 2 | 0 |\nend",
        'remove "3-4" from gaps',
    ],
    "guns": [
        'replace guns["Colt"].damage = 3',
        "add to guns\n  | name | reach | weight: number |\n  | Gat | 9 | 2 |\nend",
    ],
    "charge": ["replace charge = 1"],
    "twice": ["replace twice(x) = x * roll(d2)"],
    "rank_of": ["add to rank_of\n  up to 2 -> High\nend", "replace rank_of[1] = Mid"],
    "band": ["remove 3 from band", "replace band[4] = -3"],
    "cost": ["add to cost\n  ammo > 3 -> 3\nend", "replace cost = 1"],
}

# Numbers whose odds are easily got wrong, because only some throws meet a gap or an error. Many rulesets show one.
TRAPS = [
    *rolling(9, "(zones[rolls(2, d3)].spare[1] otherwise $N)"),
    *rolling(6, "(either(roll(d2) = 1, $N, chancy(0)) otherwise 0)"),
    *rolling(3, "((highest(zones[[roll(d3), 2]].spare, 1)[1] + 1) otherwise $N)"),
    *rolling(12, "sum(regardless((chancy(0) otherwise 0) > 1, rolls(2, d2)))"),
    *rolling(3, "(6 / roll(dF))", "(if roll(d3) = 1 then spend(3) else $N)"),
]

NUMBERS = [
    *plain("0", "1", "2", "bonus", "bonus", "bonus", "charge", "share", "shots", "ammo", "heat", "gun.damage"),
    *rolling(2, "roll(d2)", "roll(d2)", "roll(d2)", "twice($N)") * 2,
    *rolling(3, "roll(d3)", "roll(d3)", "roll(dF)", "roll(wild)") * 2,
    *rolling(4, "roll(d4)", "roll($D)", "roll(2d2)", "roll(d2 - d2)", "roll(dice($W, d2))", "sum(rolls($W, d2))"),
    *rolling(4, "roll(dice(1, $W + 2))", "roll(zones[round($N)].harm)"),
    *rolling(2, "fresh()"),
    *rolling(6, "thrown", "(thrown - sum(faces(thrown)))"),
    *rolling(9, "reroll(roll($D), 1)", "reroll(roll(2d2 + 1), $L)", "roll(more_dice(d2 + 1, $W - 1))"),
    *rolling(36, "roll(d66)", "tens(roll(1 - d66))", "reroll(thrown, [1, 3])"),
    *plain("tens(round($N * 27))", "units(round($N * 7))", "max(d66 + $D)"),
    *failing("units($N)", "max(more_dice($D, $N - 2))"),
    *rolling(27, "sum(lowest(rolls(3, d3), 2))"),
    *rolling(60, "min(5, roll(d2!))", "min(4, roll(explode(d2)))"),
    *plain("($N + $N)", "($N - $N + $N)", "(if $F then $N else $N)", "sum($L)", "count($L >= $N)") * 4,
    *plain("($?N otherwise $N)", "($?N otherwise 0)", "($?N otherwise $?N otherwise 0)") * 4,
    *plain("($N * $N)", "($N / 2)", "($N * 2 / 3)", "($N * 1000)", "(-$N)", "abs($N)", "($N ^ $W)", "(2 ^ -$W)"),
    *plain("max($N, $N)", "min($N, $N, $N)", "max($L, 0)", "min($L, 9)", "max($D)", "min($D)", "sum($N, $L)"),
    *plain("round($N / 2)", "round_up($N / 3)", "round_down($N / 2)", "remainder($N, 2)", "remainder($N, -3)"),
    *plain("count($L)", "count($B)", "count($F, $F)", "join($L, $N)[1]", "[$N, $N][if $F then 1 else 2]"),
    *plain("sum(highest($L, 2))", "highest(join($L, 0), 1)[1]", "lowest(join($L, 1, 2), 2)[2]", "join(0, $L, 1)[2]"),
    *plain("either($F, $N, $N)", "($V - Mid)", "($M / 1 hex)", "round($M / 5 ft)", "zones[round($N)].armor"),
    *plain("$R.shell.power", "$R.damage", 'grid["head"][$C]', 'grid["head"][$W]', "band", "cost", "spend(1)"),
    *failing("spend($!N)"),
    *missing(
        "absent", "mark", "burst", "$R.rate", 'grid[if $F then "head" else "body"][round($N)]', 'grid["body"][$C]'
    ),
    *missing("zones[round($N)].spare", "gaps[abs($N)].extra", "pairs[round($N), $W].worth") * 2,
    *missing("zones[roll(d3)].spare", "gaps[roll(d3)].extra", "chancy($N)", ways=3) * 3,
    *missing("(roll(d2) + absent + bonus)", "either(roll(d2) = 1, $N, $?N)", ways=2),
    *missing("zones[rolls(2, d3)].spare[1]", ways=9),
    *missing("(highest(zones[[roll(d3), 2]].spare, 1)[1] + 1)", ways=3),
    *failing("(6 / roll(dF))", "[$N, $N][roll(d3)]", "(if roll(d3) = 1 then spend(3) else $N)", ways=3) * 2,
    *missing("either($F, $?N, $N)", "($N + $?N + $N)", "(if $F then $?N else $N)", "join($?L, 0)[1]", "sum($?L)") * 2,
    *missing("(highest(join($?L, 0), 1)[1] + 1)", "count($?L)", "[$N, $?N][1]", "max($?L, 0)"),
    *failing("(6 / $N)", "remainder(5, $N)", "$L[$W]", "$L[$N]", "max($L)", "(2 ^ ($W / 2))", "($W ^ -1)"),
    *failing("roll(dice(min(2, $N), d2))", "roll(dice(1, min(3, $N)))", ways=4),
]

FORMS = {
    "N": NUMBERS,
    # A whole number from 0 to 2.
    "W": [*plain("1", "2", "min(2, round(abs($N)))", "count($F, $F)", "(shots - 1)"), *rolling(2, "roll(d2)")],
    # Yes or no.
    "F": [
        *plain("aimed", "jammed", "(bonus > 1)", '(cover = "full")', '(gun = "Uzi")', "gun.shell.loud", "yes"),
        *plain("requested(burst)"),
        *rolling(2, "(roll(d2) = 1)") * 2,
        *plain("($N > $N)", "($N <= $N)", "($N != $N)", "($N >= 2)", "($N = 1)", "($N < 2)") * 3,
        *plain("($F and $F)", "($F or $F or $F)", "(not $F)", "given($?N)", "($?F otherwise $F)") * 2,
        *plain("any($B)", "all($B)", "($N in $L)", "($N not in [1, 3])", "($N in 1 to $N)", "($L = $L)", "($L != $L)"),
        *plain("($V >= Mid)", '($V = "High")', "($V in Low to Mid)", "($M <= $M)", "($C = $C)", "($T = $T)"),
        *plain("($R = $R)", '($R.shell = "light")', '(stance in ["none", "full"])', "given($?L)", "given($?R)"),
        *plain("(highest($L, 2) = highest($L, 2))", "(if $F then $F else $F)", "($F = $F)"),
        *missing("($?N > 1)", "($F or $?N = 1)", "any($?L > 1)", "($N in $?L)"),
    ],
    # A list of numbers.
    "L": [
        *plain("[1, 2]", "split", "queue", "(1 to shots)"),
        *rolling(4, "rolls(2, d2)", "rolls(2, d2)", "rolls($W, d2)"),
        *rolling(9, "rolls(2, d3)", "rolls($W, d3)", "rolls(2, wild)", "rolls(2, if $F then d2 else d3)"),
        *rolling(27, "highest(rolls(3, d3), 2)"),
        *rolling(6, "faces(thrown)", "faces(roll($D))", "faces(roll(d2 - d3))"),
        *rolling(
            16, "reroll(rolls($W, d2), 1)", "faces(reroll(roll(2d2), $N))", "reroll(reroll(rolls(1, d3), 1), 1 to 2)"
        ),
        *plain("[$N, $N]", "[$N, $N, $N]", "(1 to $W)", "($W to 2)", "($L + $N)", "($N - $L)", "($L * 2)", "(-$L)"),
        *plain("highest($L, 2)", "lowest($L, 1)", "highest($L, $W)", "lowest($L, $W)", "join($L, $L)", "join($N, $L)"),
        *plain("(if $F then $L else $L)", "($?L otherwise $L)", "zones[round($N)].picks", "zones[round($L)].armor") * 2,
        *plain(
            "round($L / 2)", "abs($L)", "remainder($L, 2)", "either($F, $L, $L)", "([$V, $V] - Mid)", "[$R, $R].damage"
        ),
        *missing("zones[round($L)].spare", "gaps[abs($L)].extra", "[$N, $?N]", "pairs[round($L), 2].worth") * 2,
        *missing("zones[rolls(2, d3)].spare", ways=9),
        *missing("zones[[roll(d3), 2]].spare", ways=3),
        *missing("highest($?L, 1)", "join($L, $?L)", "($?L + 1)", "(if $F then $?L else $L)"),
        *failing("($L + $L)", "filter($L, $B)", "(6 / $L)", "highest($L, $N)", "(1 to min(3, $N))"),
    ],
    # A list of yes or no.
    "B": [
        *plain(
            "[aimed, yes]",
            "($L > $N)",
            "($L >= 2)",
            "($L = $N)",
            "($L != 1)",
            "[$F, $F]",
            "(not $B)",
            "($L in 1 to $N)",
        ),
        *plain("($B and $F)", "($B or $F)", "(highest(join($L, 0, 0), 2) > highest(join($L, 1, 1), 2))"),
        *rolling(16, "(highest(rolls(2, d2), 2) > highest(rolls(2, d2), 2))"),
        *rolling(72, "(highest(rolls(3, d2), 2) >= lowest(rolls(2, d3), 2))"),
    ],
    # Dice that fall in at most four ways.
    "D": plain(
        "d2", "d3", "dF", "wild", "(d2 + $N)", "(if $F then d2 else d3)", "dice($W, d2)", "(1 - d3)", "(d2 + d2)"
    ),
    # A level.
    "V": plain("Low", "Rank.High", "Very_High", "skill", "wound", "($V + $W)", "($V - 1)", "rank_of($N)", "max($V, $V)")
    + plain("(if $F then $V else $V)", "zones[round($N)].rank", "highest([$V, $V], 1)[1]"),
    # A distance.
    "M": plain("range", "10 m", "20 ft", "gun.reach", "($N * 1 hex)", "($M + $M)", "($M / 2)", "abs($M - $M)")
    + plain("min($M, $M)", "(if $F then $M else $M)", "sum([$M, $M])", "$R.reach"),
    # A row of guns.
    "R": plain("gun", "gun", 'guns["Uzi"]', 'guns[if $F then "Colt" else "Bow"]', "(if $F then $R else $R)")
    + missing("(if $?F then $R else $R)"),
    # One of the choices of cover.
    "C": plain("cover", "stance", '(if $F then "full" else $C)', '(if $F then "none" else "partial")'),
    # Any text.
    "T": plain(
        '"{bonus}"', '"{$N} hit(s)"', '"{$V} and {$F}"', '"{$L}: {$D}"', '"{$R}, {$C}"', "(if $F then $T else $T)"
    ),
}

# Forms for a name that is already defined, so that it is read more than once. It stands at each `@`.
REREADINGS = {
    "N": {"N": plain("(if @ = 0 then 0 else 6 / @)", "(if $F then @ else @)", "(@ * @)", "(if @ > 1 then @ else $N)")},
    "F": {"N": plain("((if @ then $N else 0) + (if @ then 1 else $N))")},
    "L": {
        "N": plain("(count(@ = 1) + count(@ >= 2))", "(max(@, 0) - min(@, 0))", "(if count(@) > 1 then @[2] else 0)")
        + plain("sum(if $F then @ else @)", "sum(if $F then (if aimed then @ + 1 else @) else @)")
        + rolling(3, "sum(if gaps[roll(d3)].extra otherwise 0 > 1 then @ else @)")
        + plain("(sum(filter(gaps[abs(@)].extra, @ != 2)) otherwise $N)")
        + missing("sum(filter(gaps[abs(@)].extra, @ != 2))", "sum(filter(zones[round(@)].spare, @ > 2))"),
        "L": plain("filter(@, @ > $N)", "filter(@, @ >= 2)", "(@ + @)", "(if $F then @ else @)", "join(@, @)"),
        "B": plain("(highest(@, 2) > lowest(@, 2))", "(@ > 1 and @ < 3)"),
    },
}

# The limits of a ladder's two steps, by the kind of value that it goes by, and the endings that suit them.
LADDERS = {
    "N": (
        [("1", "2"), ("1", "3"), ("0.5", "2 + abs($N)"), ("min(1, $N)", "2"), ("bonus", "2")],
        ["each times 2 add $N", "each further 1.5 add $N", "repeat times 3 add $N", "each further (1 + $W) add -1"],
    ),
    "M": (
        [("5 m", "12 m"), ("gun.reach / 2", "gun.reach")],
        ["each times 2 add +1", "each further 2 hex add $N", "repeat times 10 add -6"],
    ),
    "V": ([("Low", "Mid")], ["each further 1 add $N"]),
}
