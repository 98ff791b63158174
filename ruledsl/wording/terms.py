"""Says each kind of term in words. A subclass that knows the values of one roll overrides `phrase` and `claim`."""

from itertools import pairwise
from typing import assert_never

from ruledsl.functions import lists, operators
from ruledsl.patterns import regex
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import reachable
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.tables import Table
from ruledsl.wording.operations import applied, is_relation, of_items, over_items, predicate
from ruledsl.wording.phrases import Grip, Phrase, filled, listed, plural, spaced, strung

_LONGEST_SPELLED_OUT = 70
_DEEPEST_SPELLED_OUT = 2
_PLURAL_ENDING = regex(r"(?<=\w)\((e?s)\)")
# The words for a function of all the passes. {0} is their name, {1} that in the plural, and {2} a name in them.
_OVER_PASSES = {
    lists.SUM.name: "the {2} of all {1} together",
    lists.LENGTH.name: "the number of {1}",
    lists.MAX.name: "the highest {2} of any {0}",
    lists.MIN.name: "the lowest {2} of any {0}",
}
# The same for a test of each pass, where {2} is what is so of a pass: when the whole holds, and when it does not.
_TESTS_OF_PASSES = {
    lists.COUNT.name: ("the number of {1} {2}",) * 2,
    lists.ANY.name: ("there is a {0} {2}", "there is no {0} {2}"),
    lists.ALL.name: ("there are only {1} {2}", "there are not only {1} {2}"),
}


class Wording:
    """A name that stands for one written figure is given as that figure, and a short named test is spelled out."""

    def __init__(self) -> None:
        self._arguments: dict[Binding, Phrase] = {}
        self._spelling = 0

    def say(self, term: Term) -> str:
        return self.phrase(term).text

    def test(self, term: Term, holds: bool = True) -> str:
        """What is so when a yes/no term holds, or when it does not."""
        return self.claim(term, holds).text

    def signed(self, term: Term) -> str:
        """An amount that is added to something."""
        text = self.phrase(term).held(Grip.SUM).text
        return text if text.startswith(("+", "−")) or text == "0" else ("+" if text[0].isdigit() else "+ ") + text

    def text(self, term: Term, brackets: str = "[]") -> str:
        """Quoted text, with each formula in it as a blank between `brackets`."""
        if not isinstance(term := t.bare(term), t.Text):
            return self.say(term)
        text = term.pieces[0]
        for hole, piece in zip(term.holes, term.pieces[1:], strict=True):
            words = self.say(hole)
            text += words if written_figure(hole) else brackets[:1] + words + brackets[1:]
            text += _PLURAL_ENDING.sub("" if words == "1" else r"\1", piece)
        return text

    def meaning(self, binding: Binding) -> str:
        """A formula with parameters has its terms only in the `binding` of a `Call`."""
        if binding.sentence:
            return self.text(binding.sentence)
        return self.say(binding.term) if binding.term else ""

    def ending(self, ladder: t.Ladder) -> str:
        """What a ladder gives past its last step."""
        if isinstance(ending := ladder.ending, t.Arm):
            return self.say(ending)
        stride, amount = self.phrase(ending.stride).held(Grip.SUM).text, self.signed(ending.amount)
        words = ending.growth.doubling if stride == "2" and ending.growth.doubling else ending.growth.meaning
        return words.format(stride=stride, amount=amount)

    # ---- Values ----

    def phrase(self, term: Term) -> Phrase:
        say = self.phrase
        match term:
            case t.Constant():
                text = term.type.show(term.value)
                return Phrase(text.replace("-", "−") if term.type.kind in ("number", "distance") else text or "nothing")
            case t.Read():
                return self._name(term)
            case t.Call():
                name, args = spaced(term.binding.name), listed([*map(say, term.args)], "and")
                return (
                    filled("{0} for {1}", name, args.held(Grip.WORDS), grip=Grip.WORDS) if term.args else Phrase(name)
                )
            case t.Apply():
                return self.claim(term, True) if _is_test(term) else self._of_passes(term, True) or applied(term, say)
            case t.Logic() | t.Given() | t.Requested():
                return self.claim(term, True)
            case t.Sum():
                return self._sum(term)
            case t.ListOf():
                return listed([*map(say, term.items)], "and")
            case t.Text():
                return Phrase(self.text(term))
            case t.Lookup():
                return self._lookup("row", term)
            case t.Cell():
                column = spaced(term.column.title)
                if isinstance(term.row, t.Lookup):
                    return self._lookup(column, term.row)
                words = "{0} {1}" if isinstance(term.row, t.Cell) else "{0}’s {1}"
                return filled(words, say(term.row).held(Grip.TIGHT), column)
            case t.ChosenCell():
                key = say(term.key).held(Grip.SUM)
                if isinstance(term.row, t.Lookup):
                    return self._lookup("figure", term.row, key)
                return filled("{0}’s figure for {1}", say(term.row).held(Grip.TIGHT), key, grip=Grip.WORDS)
            case t.Roll():
                return filled("a roll of {0}", say(term.dice).held(Grip.TIGHT))
            case t.Pool():
                return filled("{0} rolls of {1}", *(say(part).held(Grip.TIGHT) for part in term.parts))
            case t.Faces():
                return filled("the dice of {0}", say(term.roll).held(Grip.TIGHT))
            case t.Reroll():
                words = "{0}, with each die that shows {1} thrown again"
                faces = (
                    listed([*map(say, term.unwanted.items)], "or")
                    if isinstance(term.unwanted, t.ListOf)
                    else say(term.unwanted)
                )
                return filled(words, say(term.roll).held(Grip.WORDS), faces, grip=Grip.CLAUSES)
            case t.Otherwise():
                options = (say(option).held(Grip.WORDS) for option in term.options)
                return strung(options, " or, failing that, ", Grip.CLAUSES)
            case t.Cases():
                tests = [self.claim(test, True) for test in term.tests]
                return self._choices(tests, term.results, filled("otherwise {0}", say(term.default)))
            case t.Ladder():
                tests = [filled("{0} is at most {1}", say(term.subject), say(limit)) for limit in term.limits]
                return self._choices(tests, term.results, filled("beyond that, {0}", self.ending(term)))
            case t.Modifiers() if term.only and term.lines:
                lines = strung(map(say, term.lines), "; ", Grip.CLAUSES)
                return filled("only the {0} of: {1}", term.only, lines, grip=Grip.CLAUSES)
            case t.Modifiers():
                return strung(map(say, term.lines), "; ", Grip.CLAUSES) if term.lines else Phrase("0")
            case t.Modifier():
                words = "{0} {1}" if isinstance(term.test, t.Constant) else "{0} {1} if {2}"
                return filled(words, self.text(term.words), self.signed(term.amount), self.test(term.test))
            case t.When():
                return filled("{0} if {1}", say(term.value), self.claim(term.test, True), grip=Grip.CLAUSES)
            case t.Loop():
                return Phrase(f"each {spaced(term.binding.name)}")
            case t.Passes():
                loop, name = spaced(term.loop.binding.name), spaced(term.binding.name)
                return Phrase(f"each {loop}" if name == loop else f"each {loop}’s {name}")
            case t.Previous():
                return filled("the previous {0} (at first {1})", spaced(term.binding.name), say(term.first))
            case t.Mean():
                words = "the chance that {0}" if term.value.type.kind == "yes/no" else "the mean of {0}"
                return filled(words, say(term.value), grip=Grip.WORDS)
            case t.Refuse():
                return filled("not allowed: {0}", self.text(term.words), grip=Grip.CLAUSES)
            case t.Arm() | t.Repeating() | t.Note():
                return say(term.parts[-1])
            case t.Within() | t.Assume() | t.Show() | t.Next():
                return say(term.value)
            case t.StandIn():
                return Phrase(term.type.noun)
            case _:
                assert_never(term)

    def _name(self, term: t.Read) -> Phrase:
        binding = term.binding
        if binding in self._arguments:
            return self._arguments[binding]
        if binding.term and not binding.name:
            return self.phrase(binding.term)
        return self.phrase(figure) if (figure := written_figure(term)) else Phrase(spaced(binding.name))

    def _sum(self, term: t.Sum) -> Phrase:
        figures = [figure for part in term.terms if (figure := written_figure(part)) and figure.type.kind == "number"]
        if len(figures) == len(term.terms):
            total = sum(sign * figure.value for sign, figure in zip(term.signs, figures, strict=True))
            return Wording().phrase(t.Constant(term.type, term.span, total))
        parts = []
        for place, (sign, part) in enumerate(zip(term.signs, term.terms, strict=True)):
            words = "− {0}" if sign < 0 else "+ {0}" if place else "{0}"
            parts.append(filled(words, self.phrase(part).held(Grip.PRODUCT if sign < 0 else Grip.SUM), grip=Grip.SUM))
        return strung(parts, " ", Grip.SUM)

    def _lookup(self, what: str, row: t.Lookup, *more: Phrase) -> Phrase:
        keys = listed([*map(self.phrase, row.keys), *more], "and").held(Grip.WORDS)
        return filled("the {0} for {1} in the {2}", what, keys, table_name(row.table), grip=Grip.WORDS)

    def _choices(self, tests: list[Phrase], results: tuple[Term, ...], last: Phrase) -> Phrase:
        lines = [
            filled("{0} if {1}", self.phrase(result).held(Grip.OR), test)
            for test, result in zip(tests, results, strict=True)
        ]
        return strung([*lines, last], "; ", Grip.CLAUSES)

    def _of_passes(self, term: t.Apply, holds: bool) -> Phrase | None:
        """Words for the likes of `sum(shot.damage)` and `any(shot.outcome = "crit")`."""
        test, name = over_items(term), term.operation.name
        if not isinstance(passes := (test or term).args[0], t.Passes):
            return None
        loop, what = spaced(passes.loop.binding.name), spaced(passes.binding.name)
        if name in _OVER_PASSES:
            return filled(_OVER_PASSES[name], loop, plural(loop), what)
        if name not in _TESTS_OF_PASSES:
            return None
        said = filled("whose {0} {1}", what, predicate(test, True, self.phrase)) if test else f"counted as “{what}”"
        grip = Grip.WORDS if name == lists.COUNT.name else Grip.TEST
        return filled(_TESTS_OF_PASSES[name][not holds], loop, plural(loop), said, grip=grip)

    # ---- Tests ----

    def claim(self, term: Term, holds: bool) -> Phrase:
        """A true statement, given whether a yes/no term holds."""
        match term:
            case t.Apply() if term.operation is operators.NOT:
                return self.claim(term.args[0], not holds)
            case t.Apply() if is_relation(term):
                subject = self.phrase(term.args[0]).held(Grip.WORDS)
                return filled("{0} {1}", subject, predicate(term, holds, self.phrase), grip=Grip.TEST)
            case t.Apply() if phrase := self._of_passes(term, holds):
                return phrase
            case t.Apply() if test := over_items(term):
                return of_items(term, holds, self.phrase(test.args[0]), predicate(test, True, self.phrase))
            case t.Apply() if term.operation.name in operators.LOGIC:
                return self._logic(term.operation.name, term.args, holds)
            case t.Apply():
                phrase = applied(term, self.phrase)
            case t.Logic():
                return self._logic(term.word, term.tests, holds)
            case t.Given():
                words = "{0} is given" if holds else "{0} is not given"
                return filled(words, Wording().phrase(term.value).held(Grip.WORDS), grip=Grip.TEST)
            case t.Requested():
                words = "{0} is stated" if holds else "{0} is not stated"
                return filled(words, spaced(term.input.binding.name), grip=Grip.TEST)
            case t.Otherwise() if len(term.options) == 2 and term.options[1].fixed is False:
                return self.claim(term.options[0], holds)
            case t.Cell() if term.type.kind == "yes/no":
                return marked(self.phrase(term.row).held(Grip.WORDS), term, holds)
            case t.Read() | t.Call() if spelled := self._spelled_out(term, holds):
                return spelled
            case t.Read() if term.binding not in self._arguments:
                return named_test(term.binding, holds)
            case _:
                phrase = self.phrase(term)
        return phrase if holds else filled("not {0}", phrase.held(Grip.TIGHT), grip=Grip.TEST)

    def _logic(self, word: str, tests: tuple[Term, ...], holds: bool) -> Phrase:
        needed = [test for test, following in pairwise(tests) if word == "or" or not _only_guards(test, following)]
        between, grip = (" and ", Grip.AND) if (word == "and") == holds else (" or ", Grip.OR)
        parts = [self.claim(test, holds) for test in (*needed, tests[-1])]
        if not needed:
            return parts[0]
        return strung((part if part.grip == grip else part.held(Grip.TEST) for part in parts), between, grip)

    def _spelled_out(self, term: t.Read | t.Call, holds: bool) -> Phrase | None:
        """A named test's own formula, if that is short. One that is shown, or rolls, is known by its name."""
        binding, body = term.binding, term.binding.term
        if body and not binding.name:
            return self.claim(body, holds)
        if binding.kind != "value" or not isinstance(body, t.Apply | t.Logic | t.Given) or binding.sentence:
            return None
        rolls = any(isinstance(part, t.Roll | t.Pool) for part in reachable([body], through_names=False))
        if rolls or binding.name in binding.scope.outputs or self._spelling == _DEEPEST_SPELLED_OUT:
            return None
        outer = self._arguments
        if isinstance(term, t.Call) and binding.inner:
            self._arguments = outer | dict(zip(binding.inner.names.values(), map(self.phrase, term.args), strict=True))
        self._spelling += 1
        phrase = self.claim(body, holds)
        self._arguments, self._spelling = outer, self._spelling - 1
        return phrase if len(phrase.text) <= _LONGEST_SPELLED_OUT else None


def written_figure(term: Term) -> t.Constant | None:
    """A number, a distance or dice that are written out, here or in the definition that this term names."""
    if isinstance(term, t.Read) and term.binding.kind == "value" and term.binding.term:
        term = term.binding.term
    return term if isinstance(term, t.Constant) and term.type.kind in ("number", "distance", "dice") else None


def named_test(binding: Binding, holds: bool) -> Phrase:
    name = spaced(binding.name)
    if binding.kind == "option":
        return Phrase(f"the {name} option is {'on' if holds else 'off'}", Grip.TEST)
    return Phrase(("" if holds else "not ") + name.removeprefix("is "), Grip.TEST)


def marked(row: Phrase, cell: t.Cell, holds: bool) -> Phrase:
    words = "{0} is marked “{1}”" if holds else "{0} is not marked “{1}”"
    return filled(words, row, spaced(cell.column.name).removeprefix("is "), grip=Grip.TEST)


def table_name(table: Table) -> str:
    return f"{spaced(table.name).removesuffix(' table')} table"


def _is_test(term: t.Apply) -> bool:
    return is_relation(term) or bool(over_items(term)) or term.operation.name in ("not", *operators.LOGIC)


def _only_guards(test: Term, following: Term) -> bool:
    """Whether these are like `given(ammo)` and `ammo = 0`, of which a reader needs only the second."""
    if not (isinstance(test, t.Given) and isinstance(following, t.Apply) and is_relation(following)):
        return False
    return following.operation.name != "!=" and test.value.span.text in [arg.span.text for arg in following.args]
