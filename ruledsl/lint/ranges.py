"""The least and the most that a formula can be, whatever a house rule sets its named figures to.

The compiler's own bounds will not do here: they count on those figures, and round each end to a whole number.
"""

from math import inf
from typing import NamedTuple

from ruledsl.functions.dice import DICE_SUMS
from ruledsl.functions.lists import LARGER, SMALLER
from ruledsl.terms import kinds as t
from ruledsl.terms.fitting import FLAT_DICE
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.dice import Dice
from ruledsl.values.numbers import Number
from ruledsl.values.types import WHOLE, Domain


class Range(NamedTuple):
    """It may be wider than the truth, but never narrower. `whole` promises that there is no fraction."""

    least: Number | float = -inf
    most: Number | float = inf
    whole: bool = False


def fixed_dice(term: Term) -> Dice | None:
    """The dice of a term, if no request can change them."""
    match term:
        case t.Assume(value=inner) | t.Read(binding=Binding(kind="value", term=inner)) if inner:
            return fixed_dice(inner)
        case t.Constant(value=Dice() as dice):
            return dice
        case t.Apply(args=(t.Constant(value=bonus),)) if term.operation is FLAT_DICE:
            return Dice((), bonus)
        case t.Apply() if term.operation in DICE_SUMS.values() and term.depth < 8:
            a, b = map(fixed_dice, term.args)
            return a.plus(b if term.operation is DICE_SUMS["+"] else b.negated()) if a and b else None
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
        match term:
            case t.Constant(value=value):
                return Range(value, value, value.denominator == 1)
            case t.Read(binding=Binding(domain=Domain(kind, least, most))):
                return Range(-inf if least is None else least, inf if most is None else most, kind is WHOLE)
            case t.Read(binding=Binding(kind="value", term=inner)) if inner:
                return Range() if isinstance(inner, t.Constant | t.Assume) else self.of(inner)
            case t.Roll() if dice := fixed_dice(term.dice):
                signs: set[int] = {group.sign for group in dice.groups if group.explodes}
                low, high = -inf if -1 in signs else dice.least(), inf if 1 in signs else dice.most()
                is_open = any(group.explodes and group.is_fudge for group in dice.groups)
                return Range() if is_open else Range(low, high, dice.bonus.denominator == 1)
            case t.Sum():
                parts = [self.of(part) for part in term.terms]
                signed = [(a, b) if sign > 0 else (-b, -a) for (a, b, _), sign in zip(parts, term.signs, strict=True)]
                return Range(sum(a for a, _ in signed), sum(b for _, b in signed), all(part.whole for part in parts))
            case t.Apply(each_item=False) if term.operation in (LARGER, SMALLER):
                a, b = map(self.of, term.args)
                pick = min if term.operation is SMALLER else max
                return Range(pick(a.least, b.least), pick(a.most, b.most), a.whole and b.whole)
        return Range()
