"""Where a handout says a term in its own way, because its reader has no values to go by as in an explanation."""

import re

from attrs import evolve

from ruledsl.functions import lists, operators
from ruledsl.publish.handout.guards import throws
from ruledsl.terms import kinds as t
from ruledsl.terms.forms import unwrapped
from ruledsl.terms.kinds import Term
from ruledsl.terms.operations import OddsRule
from ruledsl.terms.scopes import Binding
from ruledsl.wording import Wording, capital, spaced
from ruledsl.wording.operations import is_relation, over_items, predicate
from ruledsl.wording.phrases import Grip, Phrase, filled, listed
from ruledsl.wording.terms import named_test

_ENDS_WITH_A_LINK = re.compile(r" (?:from|of|for|as|at|with|by)$")
_ARITHMETIC = ("+", "-", "*", "/")


def count_of(items: Term | None) -> Term | None:
    """The `n` of `each shot in 1 to n`."""
    is_span = isinstance(items, t.Apply) and items.operation is operators.TO
    return items.parts[1] if items and is_span and items.parts[0].fixed == 1 else None


def formula_name(name: str) -> str:
    """The quotes tell it from the words around it."""
    return f"“{capital(spaced(name).removeprefix('is '))}”"


def called(name: str, args: Phrase) -> Phrase:
    words = "{0} {1}" if _ENDS_WITH_A_LINK.search(spaced(name)) else "{0} for {1}"
    return filled(words, formula_name(name), args, grip=Grip.WORDS)


def is_spelled_out(binding: Binding) -> bool:
    """A named test that is one plain comparison for every action is shorter said than looked up."""
    term = binding.term
    if binding.kind != "value" or binding.inner or binding.sentence or binding.scope.kind != "file" or not term:
        return False
    return (is_relation(term) or isinstance(term, t.Given)) and not term.random


def _is_counter(term: Term) -> bool:
    """Whether it reads the number of a pass."""
    if not (isinstance(term, t.Read) and term.binding.kind == "item" and term.binding.scope.parent):
        return False
    loop = term.binding.scope.parent.find(term.binding.name)
    return bool(loop and loop.kind == "loop" and count_of(loop.term))


class PlayerWording(Wording):
    """Most named tests have a line of their own, and go by their names."""

    def phrase(self, term: Term) -> Phrase:
        say = self.phrase
        match term:
            case t.Read() if _is_counter(term):
                return Phrase(f"{spaced(term.binding.name)} number")
            case t.Read() if is_spelled_out(term.binding):
                return self.claim(term, True)
            case t.Call() if term.args:
                return called(term.binding.name, listed([*map(say, term.args)], "and").held(Grip.WORDS))
            case t.Call():
                return Phrase(("a fresh " if term.random else "") + formula_name(term.binding.name))
            case t.Pool() if term.count.fixed is None:
                dice, count = (say(part).held(Grip.TIGHT) for part in (term.dice, term.count))
                return filled("{0}, rolled {1} times", dice, count, grip=Grip.CLAUSES)
            case t.Apply(args=(items, place)) if term.operation.odds is OddsRule.ITEM:
                if isinstance(place, t.Read) and _is_counter(place):
                    return filled("this {0}’s entry in {1}", spaced(place.binding.name), say(items).held(Grip.SUM))
                return filled(
                    "entry {0} in {1}", say(place).held(Grip.TIGHT), say(items).held(Grip.SUM), grip=Grip.WORDS
                )
            case t.Apply(args=(items, count)) if term.operation in (lists.HIGHEST, lists.LOWEST) and not count.fixed:
                words = "the {0} few of {1} (how many: {2})"
                return filled(words, term.operation.name, say(items).held(Grip.SUM), say(count), grip=Grip.WORDS)
            case t.Apply(args=(items, _)) if _is_sum_on_each_item(term):
                said = super().phrase(term)
                return (
                    said if _is_sum_on_each_item(items) else said._replace(text=f"each of {said.text}", grip=Grip.SUM)
                )
        return super().phrase(term)

    def claim(self, term: Term, holds: bool) -> Phrase:
        say = self.phrase
        match term:
            case t.Read(binding=name) if name.kind == "value" and name.name and name.term:
                return self.claim(name.term, holds) if is_spelled_out(name) else named_test(name, holds)
            case t.Call(binding=name) if name.term:  # Spelled out, one roll among its arguments would read as several.
                unassumed = evolve(term, binding=evolve(name, term=unwrapped(name.term)))
                call, spelled = say(term), super().claim(unassumed, holds)
                if call.text in spelled.text or any(map(throws, term.args)):
                    return filled("{0} holds" if holds else "{0} does not hold", call, grip=Grip.TEST)
                return spelled
            case t.Given(value=t.Cell(row=t.Read() as row, column=column)):
                words = "{0} has a figure for {1}" if holds else "{0} has no {1}"
                return filled(words, say(row), spaced(column.name), grip=Grip.TEST)
            case t.Given(value=t.Lookup() | t.Cell(row=t.Lookup()) | t.ChosenCell(row=t.Lookup())):
                what = say(term.value).text.removeprefix("the ")
                return filled("there is {0} {1}", "some" if holds else "no", what, grip=Grip.TEST)
            case t.Apply(args=(t.Apply() as tally, _)) if is_relation(term) and _is_tally(tally):
                how_many = predicate(term, holds, say).text.removeprefix("is ")
                if re.fullmatch(r"(?:at least |at most |more than |less than )?[0-9]+", how_many):
                    return Phrase(how_many + say(tally).text.removeprefix("how many"), Grip.TEST)
            case t.Apply(args=(t.Apply(args=(value, items)) as test,)) if _is_membership(term, test):
                words = "{0} is one of {1}" if holds else "{0} is not one of {1}"
                return filled(words, say(value).held(Grip.WORDS), say(items).held(Grip.WORDS), grip=Grip.TEST)
        return super().claim(term, holds)


def _is_sum_on_each_item(term: Term) -> bool:
    """Such as `pool + 1`. What is read from passes says "each" already."""
    if not (isinstance(term, t.Apply) and term.each_item and term.operation.name in _ARITHMETIC):
        return False
    return [arg.type.kind == "list" for arg in term.args] == [True, False] and not isinstance(term.args[0], t.Passes)


def _is_tally(term: t.Apply) -> bool:
    """Such as `count(pool = 6)`."""
    test = over_items(term) if term.operation is lists.COUNT else None
    return test is not None and not isinstance(test.args[0], t.Passes)


def _is_membership(term: t.Apply, test: t.Apply) -> bool:
    """`x in list`, which the checker has made `any(x = list)`."""
    kinds = [arg.type.kind == "list" for arg in test.args]
    return term.operation is lists.ANY and test.operation.name == "=" and kinds == [False, True]
