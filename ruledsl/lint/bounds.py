"""The least and the most that a formula can be, as far as that shows without running it."""

from math import inf
from typing import NamedTuple

from ruledsl.checker.model import Term
from ruledsl.values.dice import Dice
from ruledsl.values.numbers import Number
from ruledsl.values.types import WHOLE


class Range(NamedTuple):
    """It may be wider than the truth, but never narrower. `whole` promises that there is no fraction."""

    least: Number | float = -inf
    most: Number | float = inf
    whole: bool = False


def fixed_dice(term: Term) -> Dice | None:
    """The dice of a term, if no request can change them."""
    while term.op == "assume" or (term.op == "name" and term.data.kind == "value"):
        term = term.args[0] if term.args else term.data.term
    if term.op == "const":
        dice: Dice = term.data
        return dice
    if term.op == "apply" and term.data == "flat_dice" and term.args[0].op == "const":
        return Dice((), term.args[0].data)
    if term.op == "apply" and term.data in ("dice +", "dice -") and term.depth < 8:
        a, b = map(fixed_dice, term.args)
        return a.plus(b if term.data == "dice +" else b.negated()) if a and b else None
    return None


def _tamed(end: Number | float, infinity: float) -> Number | float:
    """Python cannot add a very large whole number to infinity."""
    return end if -(10**100) < end < 10**100 else infinity


class Ranges:
    def __init__(self) -> None:
        self._known: dict[Term, Range] = {}

    def of(self, term: Term) -> Range:
        if term not in self._known:
            least, most, whole = self._work_out(term)
            self._known[term] = Range(_tamed(least, -inf), _tamed(most, inf), whole)
        return self._known[term]

    def _work_out(self, term: Term) -> Range:
        if term.op == "const":
            return Range(term.data, term.data, term.data.denominator == 1)
        if term.op == "name" and term.data.domain:
            kind, least, most = term.data.domain
            return Range(-inf if least is None else least, inf if most is None else most, kind is WHOLE)
        if term.op == "name":
            # A named figure is a setting that its author or a house rule may change, so it could be anything.
            return self.of(term.data.term) if term.data.term.op not in ("const", "assume") else Range()
        if term.op == "roll" and (dice := fixed_dice(term.args[0])):
            signs: set[int] = {group.sign for group in dice.groups if group.explodes}
            low, high = -inf if -1 in signs else dice.least(), inf if 1 in signs else dice.most()
            is_open = any(group.explodes and group.is_fudge for group in dice.groups)
            return Range() if is_open else Range(low, high, dice.bonus.denominator == 1)
        if term.op == "sum":
            parts = [self.of(part) for part in term.args]
            signed = [(a, b) if sign > 0 else (-b, -a) for (a, b, _), sign in zip(parts, term.data, strict=True)]
            return Range(sum(a for a, _ in signed), sum(b for _, b in signed), all(part.whole for part in parts))
        if term.op == "apply" and term.data in ("min", "max"):
            a, b = map(self.of, term.args)
            pick = min if term.data == "min" else max
            return Range(pick(a.least, b.least), pick(a.most, b.most), a.whole and b.whole)
        return Range()
