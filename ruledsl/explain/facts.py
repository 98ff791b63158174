"""Picks the facts that decided a test, and leaves out those that went the ordinary way (no critical, no misfire)."""

from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from ruledsl.engine.recording import Entry
from ruledsl.explain.trace import (
    Trace,
    applies,
    body,
    has_sentence,
    settle,
    show_of,
    source,
    subject_of,
    term_of,
)
from ruledsl.functions.lists import ALL, ANY, LARGER, SMALLER
from ruledsl.functions.operators import COMPARISONS, NOT
from ruledsl.terms import kinds as t
from ruledsl.values.dice import Dice
from ruledsl.values.types import item_type
from ruledsl.wording.operations import is_relation, over_items, relation_that_holds

ORDERINGS = ("<", "<=", ">", ">=")

# A die's side of a comparison is ordinary if it takes this share of the die's range.
_USUAL = Fraction(3, 4)
_ALL_BUT_CERTAIN = Fraction(19, 20)


class Fact(NamedTuple):
    """It `is_quiet` if it belongs to a `show` that has words only for the other outcome."""

    entry: Entry
    is_quiet: bool = False

    @property
    def relation(self) -> str:
        """The comparison that is true of its two sides, if it is one."""
        what = self.entry.what
        return relation_that_holds(what, self.entry.value) if isinstance(what, t.Apply) and is_relation(what) else ""

    @property
    def is_random(self) -> bool:
        return term_of(self.entry).random


class Facts:
    """A fact about a `curious` roll is never ordinary, since nothing
    else would say what that die was for.
    """

    def __init__(self, trace: Trace, curious: set[Entry]) -> None:
        self._told: set[Hashable] = set()
        self._trace = trace
        self._curious = {each for roll in curious for each in self._holding(roll)}
        self._known: dict[Entry, list[Fact]] = {}

    def tell(self, facts: Iterable[Fact]) -> None:
        self._told.update(_gist(fact.entry) for fact in facts)

    def deciding(self, tests: Iterable[Entry], insist: bool = False) -> list[Fact]:
        """The facts worth stating. With `insist`, that is at least one, unless some have been stated already."""
        every = [*dict.fromkeys(fact for test in tests for fact in self._of(test))]
        fresh = [fact for fact in every if not self._is_told(fact.entry)]
        if notable := [fact for fact in fresh if self._is_notable(fact)]:
            return _closest(notable)
        curious = [fact for fact in every if self.is_curious(fact.entry)]
        if curious and not any(self._is_told(fact.entry) for fact in curious):
            return [min(reversed(curious), key=_dullness)]
        if not (insist and fresh) or any(self._is_told(fact.entry) and self._is_notable(fact) for fact in every):
            return []
        if not any(fact.is_random for fact in fresh):
            return _closest([fact for fact in fresh if not isinstance(fact.entry.what, t.Given | t.Requested)] or fresh)
        return [min(reversed(fresh), key=_dullness)]

    def leading_to(self, result: Entry, choices: Sequence[Entry], is_asked: bool = False) -> list[Fact]:
        """The facts that made some `if`s or `cases` give a result.

        Those that the request settles count only if they chose a written figure or some dice, or if one `is_asked` why.
        """
        tests = [
            test for choice in choices for test in tests_of(choice) if choice is choices[-1] or term_of(test).random
        ]
        is_number = term_of(result).type.kind == "number"
        if isinstance(result.what, t.Constant) and (result.value or is_asked or not is_number):
            is_usual = is_number and result.value == 1 and not any(test.value for test in tests)
            return self.deciding(tests, insist=is_asked or not is_usual)
        held = [test for test in tests if test.value and not term_of(test).random]
        settled = self.deciding(held, insist=True) if is_asked or term_of(result).random else []
        return [
            *(fact for fact in settled if not isinstance(fact.entry.what, t.Given | t.Requested)),
            *self.deciding(tests),
        ]

    def _of(self, test: Entry) -> list[Fact]:
        if test not in self._known:
            entry, choices = settle(test)
            tests = [each for choice in choices for each in tests_of(choice)]
            if not isinstance(entry.what, t.Constant):  # Then it is the result that decides, and not the way to it.
                tests = [each for each in tests if term_of(each).random]
            facts = [*(fact for each in tests for fact in self._of(each)), *self._own(entry)]
            self._known[test] = [*dict.fromkeys(facts)]
        return self._known[test]

    def _own(self, entry: Entry) -> list[Fact]:
        what, subject = entry.what, subject_of(entry)
        if isinstance(what, t.Logic):
            settled_by_one = entry.value is (what.word == "or")
            return [fact for part in entry.children[-1 if settled_by_one else 0 :] for fact in self._of(part)]
        if isinstance(what, t.Apply) and what.operation is NOT:
            return self._of(entry.children[0])
        if applies(entry, ANY) and entry.value and isinstance(entry.children[0].what, t.Passes):
            held = [each for each in self._trace.passes(entry.children[0]) if each.value]
            if held:  # The item of a pass has no definition.
                return [] if self._trace.said(held[0]) else self._of(body(held[0]))
        if subject and not self._trace.said(subject) and not has_sentence(subject):
            show = self._trace.shows.get(subject)
            is_quiet = show is not None and not entry.value and not is_hidden(show)
            return [fact._replace(is_quiet=fact.is_quiet or is_quiet) for fact in self._of(body(subject))]
        return [] if isinstance(what, t.Constant) else [Fact(entry)]

    def _is_told(self, entry: Entry) -> bool:
        """Whether a line states it, or the ruleset's own words have as good as said it."""
        what = entry.what
        subject = subject_of(entry)
        if _gist(entry) in self._told or (subject and (self._trace.said(subject) or has_sentence(subject))):
            return True
        if not isinstance(what, t.Apply):
            return False
        test = entry.children[0] if over_items(what) else entry
        about = settle(test.children[0]).entry
        if isinstance(about.what, t.Passes) and what.operation in (ANY, ALL):
            is_named = item_type(about.what.type).kind != "number"
            return is_named and any(map(self._trace.said, self._trace.passes(about)))
        is_named = term_of(about).type.kind == "text" or what.args[-1].fixed == 0
        return is_relation(what) and is_named and bool(self._trace.said(subject_of(about)))

    def _is_notable(self, fact: Fact) -> bool:
        entry = fact.entry
        if not fact.is_random or fact.is_quiet:
            return False
        if fact.relation not in ORDERINGS:
            return bool(entry.value) != applies(entry, COMPARISONS["!="])
        return _share(fact) < (_USUAL if _is_fixed(fact) else _ALL_BUT_CERTAIN)

    def is_curious(self, entry: Entry) -> bool:
        return entry in self._curious or any(source(part) in self._curious for part in entry.children if part.time)

    def _holding(self, roll: Entry) -> Iterable[Entry]:
        """A roll, and the formulas that it is written in."""
        entry: Entry | None = roll
        while entry and isinstance(entry.what, t.BaseTerm):
            yield entry
            entry = entry.parent


def tests_of(choice: Entry) -> list[Entry]:
    """The tests that an `if` or `cases` made. Those that only guard a refusal are left out."""
    assert isinstance(choice.what, t.Cases)
    lines = zip(choice.children[:-1], choice.what.results, strict=False)
    tests = [test for test, result in lines if not (isinstance(result, t.Arm) and isinstance(result.result, t.Refuse))]
    return [test for test in tests if test.value or term_of(test).random or not tests[-1].value]


def _gist(entry: Entry) -> Hashable:
    """What two places that make the same comparison have in common."""
    if not (relation := Fact(entry).relation):
        return entry
    sides = map(source, entry.children)
    return relation, *(side.value if isinstance(side.what, t.Constant) else side for side in sides)


def is_hidden(show: Entry) -> bool:
    """Whether it is `as ""`."""
    return any(words.fixed == "" for words in show_of(show).words[:1])


def _is_fixed(fact: Fact) -> bool:
    """Whether it compares with a figure that the ruleset sets, as opposed to one that the request works out."""
    return isinstance(source(fact.entry.children[-1]).what, t.Constant | t.Cell)


def _share(fact: Fact) -> Fraction:
    """For an order between a bare roll and a dice-free figure, the share of the roll's range for which it is true."""
    left, right = fact.entry.children
    roll = source(left)
    roll = source(roll.children[0]) if applies(roll, LARGER, SMALLER) else roll  # The better of two is much like one.
    if not isinstance(roll.what, t.Roll) or term_of(right).random:
        return Fraction(0)
    dice: Dice = roll.children[0].value
    if any(group.explodes for group in dice.groups):
        return Fraction(0)
    size = int(dice.most() - dice.least()) + 1
    mark = right.value - dice.least()
    below = Fraction(min(max(ceil(mark) if fact.relation in ("<", ">=") else floor(mark) + 1, 0), size), size)
    return below if fact.relation in ("<", "<=") else 1 - below


def _dullness(fact: Fact) -> tuple[bool, bool, bool, bool, Fraction]:
    is_order = fact.relation in ORDERINGS
    share = _share(fact) if is_order else Fraction(1)
    return not fact.is_random, fact.is_quiet, not is_order, is_order and _is_fixed(fact), share


def _closest(facts: list[Fact]) -> list[Fact]:
    """Of "less than 10" and "less than 7" about one figure, only the second. A choice's value is given once."""
    kept: dict[object, Fact] = {}
    for fact in facts:
        key: object = fact.entry
        if is_relation(term_of(fact.entry)):
            left, right = fact.entry.children[0], fact.entry.children[-1]
            about = source(left)
            figure = about.what.binding if isinstance(about.what, t.Read) else about
            if term_of(left).type.kind == "text":
                key = figure
            elif fact.relation in ORDERINGS and not term_of(right).random:
                key, sign = (figure, fact.relation[0]), 1 if fact.relation[0] == "<" else -1
                if key in kept and sign * (right.value - kept[key].entry.children[1].value) > 0:
                    continue
        kept[key] = fact
    return [*kept.values()]
