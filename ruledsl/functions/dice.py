"""The functions that make dice and throw them."""

from collections.abc import Callable

from ruledsl.diagnostics import RuleError, Span
from ruledsl.functions.entries import BuiltIn
from ruledsl.limits import Limits
from ruledsl.terms.bounds import VAST, Bounds, product, total
from ruledsl.terms.dependencies import behind_names
from ruledsl.terms.fitting import fit, written, wrong_type
from ruledsl.terms.kinds import Apply, Constant, Faces, ListOf, Pool, Reroll, Roll, Term
from ruledsl.terms.operations import Operation, ThresholdRule, always
from ruledsl.values.dice import Dice, Group
from ruledsl.values.numbers import Number, how_many, whole
from ruledsl.values.types import DICE, NUMBER, ListType, Value, item_type


def _pool_size(limits: Limits, count: Number, dice: Dice) -> int:
    size, each = count if type(count) is int and count >= 0 else how_many(count), 0
    for group in dice.groups:
        each += group.number
    if size * (each or 1) > limits.dice:
        raise limits.exceeded("dice")
    return size


def _making_dice(name: str, make: Callable[..., Dice], words: str, bounds: Callable[..., Bounds]) -> Operation:
    def value(limits: Limits, *args: Value) -> Dice:
        return make(*args).checked(limits)

    return Operation(name, value, words, bounds=bounds, needs_limits=True, is_slow=True)


POOL_SIZE = Operation(
    "pool size",
    _pool_size,
    bounds=lambda count, _: Bounds(max(0, count.least), count.most, True),
    is_safe=lambda count, _: count.is_count,
    needs_limits=True,
)
# A number for each die of a pool.
PLACES = Operation(
    "places",
    lambda size: tuple(range(1, size + 1)),
    bounds=lambda size: Bounds(1, size.most, True, int(max(0, size.least))),
    is_safe=always,
)
DICE_SUMS = {
    "+": _making_dice("dice +", Dice.plus, "{0} + {1}", lambda *parts: total(parts, (1, 1)))._replace(
        is_safe=always, thresholds=ThresholdRule.GIVES_ON
    ),
    "-": _making_dice(
        "dice -", lambda a, b: a.plus(b.negated()), "{0} − {1}", lambda *parts: total(parts, (1, -1))
    )._replace(is_safe=always),
}
DIE = _making_dice(
    "die",
    lambda sides: Dice((Group(1, whole(sides, "a die's sides")),)),
    "a die of {0} sides",
    lambda sides: Bounds(1, sides.most, True),
)._replace(is_safe=lambda sides: sides.whole and sides.least >= 1)
REPEATED = _making_dice(
    "dice",
    lambda count, dice: dice.repeated(how_many(count)),
    "{0} dice of {1}",
    lambda count, dice: product(count, dice)._replace(whole=dice.whole),
)._replace(is_safe=lambda count, _: count.is_count)
EXPLODE = _making_dice(
    "explode", Dice.exploding, "exploding {0}", lambda dice: total([dice, Bounds(-VAST, VAST, True)], (1, 1))
)
MORE_DICE = _making_dice(
    "more dice",
    lambda dice, more: dice.with_more(whole(more, "a number of dice")),
    "{0} with {1} more dice",
    lambda dice, _: Bounds(whole=dice.whole),
)
LEAST_TOTAL = Operation("dice min", Dice.least, "the lowest roll of {0}", bounds=lambda dice: dice)
GREATEST_TOTAL = Operation("dice max", Dice.most, "the highest roll of {0}", bounds=lambda dice: dice)


def _dice(term: Term) -> Term:
    if term.type.kind == "number":
        is_written = isinstance(term, Constant)
        hint = f"for one die write d{term.span.text}" if is_written else "for dice of N sides write dice(1, N)"
        raise RuleError("wrong-type", "this is a number, but this place needs dice", term.span, hint)
    return fit(term, DICE)


def _make_dice(args: list[Term], span: Span) -> Term:
    count, sides = args
    die = Apply(DICE, sides.span, DIE, (sides,)) if sides.type.kind == "number" else _dice(sides)
    return Apply(DICE, span, REPEATED, (fit(count, NUMBER), die))


def _thrown(term: Term, function: str) -> Term:
    """A term whose dice still lie on the table."""
    if isinstance(behind_names(term)[0], Roll | Pool | Reroll | Faces):
        return term
    hint = f"give the roll a name of its own, like `first = roll(2d6)`, and use that in {function}(...)"
    if term.type.kind == "dice":
        hint = f"roll them first: roll({written(term).strip('`') if written(term) != 'this' else '...'})"
    raise RuleError(
        "wrong-type", f"{function} needs a roll as it fell, and {written(term)} is not one", term.span, hint
    )


def _reroll(args: list[Term], span: Span) -> Term:
    roll, unwanted = args
    if item_type(unwanted.type).kind == "yes/no":
        raise wrong_type(unwanted, "the faces to throw again", "reroll needs", "list them, like 1 to 4 or [1, 2]")
    if unwanted.type.kind != "list":
        unwanted = ListOf(ListType(NUMBER), unwanted.span, (fit(unwanted, NUMBER, "a face to throw again is"),))
    return Reroll(
        roll.type, span, _thrown(roll, "reroll"), fit(unwanted, ListType(NUMBER), "the faces to throw again are")
    )


ENTRIES = [
    BuiltIn("roll(2d6)", "The total of one throw.", lambda args, span: Roll(NUMBER, span, _dice(args[0]))),
    BuiltIn(
        "rolls(5, d6)",
        "A list of that many totals: a pool.",
        lambda args, span: Pool(ListType(NUMBER), span, fit(args[0], NUMBER), _dice(args[1])),
        2,
        2,
    ),
    BuiltIn("dice(count, d6) or dice(count, sides)", "Dice whose count or sides are worked out.", _make_dice, 2, 2),
    BuiltIn(
        "explode(d6)",
        "The same dice, whose highest face rolls again and adds.",
        lambda args, span: Apply(DICE, span, EXPLODE, (_dice(args[0]),)),
    ),
    BuiltIn(
        "more_dice(2d6+1, 2)",
        "The same dice, with that many more of the first kind. A minus number takes some away.",
        lambda args, span: Apply(DICE, span, MORE_DICE, (_dice(args[0]), fit(args[1], NUMBER))),
        2,
        2,
    ),
    BuiltIn(
        "faces(roll(3d6))",
        "A list of what each die of a roll showed. The roll can be a name.",
        lambda args, span: Faces(ListType(NUMBER), span, _thrown(args[0], "faces")),
    ),
    BuiltIn(
        "reroll(roll(2d6), 1 to 2)",
        "A roll or a pool, after each die that shows one of those faces is thrown once more.",
        _reroll,
        2,
        2,
    ),
]
