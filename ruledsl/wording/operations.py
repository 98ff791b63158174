"""Words the operators and built-in functions, from the `words` of each `Operation`."""

from collections.abc import Callable

from ruledsl.functions import lists, operators
from ruledsl.functions.dice import DICE_SUMS, DIE, REPEATED
from ruledsl.terms import kinds as t
from ruledsl.terms.kinds import Term
from ruledsl.wording.phrases import Grip, Phrase, filled, listed

Say = Callable[[Term], Phrase]

_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_RELATIONS = {*_OPPOSITES, operators.BETWEEN.name, operators.AMONG.name, operators.IN_SPAN.name}
# The grip of the whole, and the grips that its left and right sides need.
_ARITHMETIC = {
    **dict.fromkeys(["+", DICE_SUMS["+"].name], (Grip.SUM, Grip.SUM, Grip.SUM)),
    **dict.fromkeys(["-", DICE_SUMS["-"].name], (Grip.SUM, Grip.SUM, Grip.PRODUCT)),
    **dict.fromkeys(["*", "/"], (Grip.PRODUCT, Grip.PRODUCT, Grip.TIGHT)),
}
# For a list of tests: the words when the whole holds, and when it does not.
_OVER_ITEMS = {
    lists.COUNT.name: ("how many of {0} {2}",) * 2,
    lists.ANY.name: ("one of {0} {1}", "none of {0} {1}"),
    lists.ALL.name: ("each of {0} {1}", "not all of {0} {2}"),
}


def is_relation(term: Term) -> bool:
    """Whether it says something of its first argument, as `a >= b` and `a in [1, 2]` do."""
    return isinstance(term, t.Apply) and term.operation.name in _RELATIONS


def relation_that_holds(term: t.Apply, holds: bool) -> str:
    """The name of a comparison or, if it does not hold, of its opposite."""
    return term.operation.name if holds else _OPPOSITES.get(term.operation.name, "")


def predicate(term: t.Apply, holds: bool, say: Say) -> Phrase:
    """What a relation says of its first argument: "is at least 5"."""
    if term.operation is operators.AMONG and isinstance(choices := term.args[1], t.ListOf):
        items = [*map(say, choices.items)]
        words = ("is either {0}" if holds else "is neither {0}") if items[1:] else ("is {0}" if holds else "is not {0}")
        return filled(words, listed(items, "or" if holds else "nor"))
    operation = operators.COMPARISONS.get(relation_that_holds(term, holds))
    words = operation.words if operation else term.operation.words.replace(" is ", " is " if holds else " is not ")
    return filled(words.removeprefix("{0} "), "", *(say(arg).held(Grip.WORDS) for arg in term.args[1:]))


def over_items(term: t.Apply) -> t.Apply | None:
    """The test in `count(pool >= 5)`, `any(...)` or `all(...)`, if it compares a list with one value."""
    return _of_one_list(term.args[0]) if term.operation.name in _OVER_ITEMS else None


def _of_one_list(test: Term) -> t.Apply | None:
    if isinstance(test, t.Apply) and test.each_item and is_relation(test):
        return test if [arg.type.kind == "list" for arg in test.args] == [True, False] else None
    return None


def _several(said: Phrase) -> Phrase:
    return said._replace(text="are" + said.text.removeprefix("is"))


def of_items(term: t.Apply, holds: bool, items: Phrase, said: Phrase) -> Phrase:
    """Words for such a term, from those for its list and for what its test says of each item."""
    grip = Grip.TEST if term.type.kind == "yes/no" else Grip.WORDS
    return filled(_OVER_ITEMS[term.operation.name][not holds], items.held(Grip.SUM), said, _several(said), grip=grip)


def applied(term: t.Apply, say: Say) -> Phrase:
    """Any operation that is not a test."""
    operation, words = term.operation, term.operation.words
    if operation is REPEATED and isinstance(die := term.args[1], t.Apply) and die.operation is DIE:
        count, sides = (say(arg).held(Grip.TIGHT) for arg in (term.args[0], die.args[0]))
        words = "a die with {1} sides" if count.text == "1" else "{0} dice with {1} sides"
        return filled(words, count, sides, grip=Grip.WORDS)
    if (
        operation is lists.FILTER
        and (test := _of_one_list(term.args[1]))
        and test.args[0].span.text == term.args[0].span.text
    ):
        items = say(term.args[0]).held(Grip.WORDS)
        return filled("those of {0} that {1}", items, _several(predicate(test, True, say)), grip=Grip.WORDS)
    args = [*map(say, term.args)]
    if operation is lists.FILTER and (claim := args[1].text.removeprefix("whether ")) != args[1].text:
        return filled(words, args[0].held(Grip.WORDS), args[1]._replace(text=claim), grip=Grip.CLAUSES)
    if operation.name in _ARITHMETIC:
        whole, left, right = _ARITHMETIC[operation.name]
        return filled(words, args[0].held(left), args[1].held(right), grip=whole)
    if operation in (lists.LARGER, lists.SMALLER) and (bounds := [arg for arg in args if _is_figure(arg)]):
        other = args[args[0] is bounds[-1]]
        side = "least" if operation is lists.LARGER else "most"
        return filled("{0}, but at {1} {2}", other.held(Grip.WORDS), side, bounds[-1], grip=Grip.CLAUSES)
    if operation is lists.JOIN:
        return listed(args, "and")
    if words in ("", "{0}"):
        return args[0]
    if words.startswith("{0},"):  # Such as "a + b, rounded up".
        return filled(words, *(arg.held(Grip.WORDS) for arg in args), grip=Grip.CLAUSES)
    grip = Grip.WORDS if len(args) == 1 and words.endswith(" of {0}") else Grip.SUM if " and " in words else Grip.TIGHT
    return filled(words, *(arg.held(grip) for arg in args), grip=Grip.WORDS)


def _is_figure(phrase: Phrase) -> bool:
    return phrase.grip == Grip.TIGHT and phrase.text.lstrip("+-−")[:1].isdigit() and not phrase.mentions
