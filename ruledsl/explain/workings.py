"""Breaks a value into the reasons that add up to it, and a test into the comparison that decided it."""

import re
from collections.abc import Hashable
from typing import NamedTuple

from ruledsl.engine.recording import Entry
from ruledsl.explain.facts import Fact
from ruledsl.explain.figures import Figures
from ruledsl.explain.mentions import Figure, Mention, needing_lines, noted, set_apart
from ruledsl.explain.naming import named_cause
from ruledsl.explain.trace import (
    Settled,
    applies,
    binding_of,
    body,
    bound,
    faces,
    is_nothing,
    is_of_no_items,
    is_one_die,
    is_plain,
    lookup_of,
    settle,
    shown,
    source,
    subject_of,
    term_of,
)
from ruledsl.functions.lists import COUNT, LARGER, LENGTH, SUM
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import inputs_read
from ruledsl.terms.scopes import Binding
from ruledsl.wording.operations import is_relation
from ruledsl.wording.phrases import Grip, Phrase, capital, filled, listed, strung
from ruledsl.wording.terms import table_name, written_figure

_MOST_REASONS_OPENED = 16
_LONGEST_NOTE = 44
_SMALL_COUNTS = ("0", "1", "2", "3")  # These are seldom a number to beat.


class Lead(NamedTuple):
    """A figure that was compared or looked up, and what was found: "13" and "against defense 15".

    If the figure's `subject` has a line of its own, the finding can go on the end of that.
    """

    value: str
    finding: Phrase
    subject: Entry | None
    is_lookup: bool = False


class Working(NamedTuple):
    """With a `lead`, the `reasons` add up to that, or else state the whole of it. With no reasons, there is nothing to
    say, though there may be `mentions`.
    """

    reasons: list[Phrase]
    lead: Lead | None = None
    is_verdict: bool = False
    mentions: tuple[Hashable, ...] = ()

    def all_mentions(self) -> list[Hashable]:
        phrases = [*self.reasons, *([self.lead.finding] if self.lead and not self.lead.subject else [])]
        return [*(each for phrase in phrases for each in phrase.mentions), *self.mentions]


class Workings:
    def __init__(self, figures: Figures) -> None:
        self.figures = figures
        self._sums: dict[tuple[Entry, int], list[Phrase]] = {}

    def of(self, entry: Entry, is_wanted: bool = False, is_described: bool = False) -> Working:
        """A test that `is_wanted` has a working even if it came out in the ordinary way."""
        figures = self.figures
        if term_of(entry).type.kind == "yes/no":
            facts = figures.facts.deciding([entry], insist=is_wanted)
            return self._verdict([fact for fact in facts if fact.is_random or not isinstance(fact.entry.what, t.Read)])
        entry, choices = self._through_names(entry)
        is_asked = is_described or (is_wanted and term_of(entry).type.kind == "text")
        facts = figures.facts.leading_to(entry, choices, is_asked)
        if isinstance(entry.what, t.Constant | t.Text):
            cause = None if facts or is_wanted else named_cause(entry, choices)
            return Working([cause]) if cause else self._verdict(facts)
        if not facts and (looked_up := self._looked_up(entry)):
            return looked_up
        reasons = self._whole(entry)
        if facts:
            first, *others = reasons or [Phrase(shown(entry))]
            return Working([figures.statement(facts), filled("so {0}", first), *others])
        if written_figure(term_of(entry)) and any(term_of(choice).random for choice in choices):
            cause = named_cause(source(entry), choices)
            return Working([cause, filled("so {0}", reasons[0])] if cause else reasons if entry.value else [])
        if self._says_nothing(entry, reasons):
            return Working([], mentions=tuple(each for reason in reasons for each in reason.mentions))
        return Working(reasons)

    def _through_names(self, entry: Entry) -> Settled:
        entry, choices = settle(entry)
        while (subject := subject_of(entry)) and not written_figure(term_of(entry)) and self.figures.opens(subject):
            entry, more = settle(body(subject))
            choices += more
        return Settled(entry, choices)

    def _opens(self, subject: Entry) -> bool:
        """Modifiers are named in every working that they go into."""
        return self.figures.opens(subject) or (self.figures.may_open(subject) and self._has_modifiers(subject))

    def _has_modifiers(self, subject: Entry) -> bool:
        entry = settle(body(subject)).entry
        if term_of(subject).random or not isinstance(entry.what, t.Sum):
            return isinstance(entry.what, t.Modifiers) and not term_of(subject).random
        return any(isinstance(source(part).what, t.Modifiers) for part in entry.children)

    def _says_nothing(self, entry: Entry, reasons: list[Phrase]) -> bool:
        """Whether it only passes on a figure that is known, totals what the passes have shown, or rolls no dice."""
        if applies(entry, SUM, COUNT, LENGTH) and isinstance(entry.children[0].what, t.Passes):
            return True
        if is_of_no_items(entry):
            return True
        if isinstance(entry.what, t.Sum) and len(reasons) == 1 and "(" not in reasons[0].text:
            return [type(each) for each in reasons[0].mentions] == [Mention]
        if roll := self.figures.roll_in_place(entry):
            return not faces(roll)
        figure = None if isinstance(entry.what, t.Cell) else self.figures.figure(entry)
        return not reasons or bool(figure and not figure.note)

    # ---- Sums ----

    def _whole(self, entry: Entry) -> list[Phrase]:
        """The reasons for a value that stands by itself."""
        figures, what = self.figures, entry.what
        if sides := bound(entry):
            main, limit = sides
            reasons = self._whole(self._through_names(main)[0]) if not settle(main).choices else self._terms(main, 0)
            side = "least" if applies(entry, LARGER) else "most"
            words = "making {0}, but at {1} {2}" if reasons[1:] or not is_plain(source(main)) else "but at {1} {2}"
            return [
                *(reasons or [Phrase("0")]),
                filled(words, shown(main), side, shown(limit) if written_figure(term_of(limit)) else figures.of(limit)),
            ]
        if isinstance(what, t.Sum):
            counted = [
                (part, sign) for part, sign in zip(entry.children, what.signs, strict=True) if self._terms(part, sign)
            ]
            inner, choices = self._through_names(counted[0][0]) if len(counted) == 1 else (entry, ())
            if inner is not entry and counted[0][1] > 0 and not figures.because(inner, choices):
                return self._whole(inner)
        if isinstance(what, t.Sum | t.Modifiers):
            return self._terms(entry, 0)
        if roll := figures.roll_in_place(entry):
            return [figures.throw(roll)]
        if figure := figures.figure(entry):
            if not figure.note:
                return [_capital(figure.worded())]
            name = "" if figure.note.text.startswith(figure.name) else capital(figure.name)  # The value comes after.
            return [filled("{0} ({1})" if name else "{0}{1}", Phrase(name, mentions=figure.mentions), figure.note)]
        return [figures.of(entry)]

    def _terms(self, entry: Entry, sign: int) -> list[Phrase]:
        """`sign` is +1 or -1 for a later term of a sum, and 0 for the starting figure."""
        if (entry, sign) not in self._sums:
            inner, choices = settle(entry)
            reasons = self._settled_terms(inner, sign)
            if because := self.figures.because(inner, choices):
                *reasons, last = reasons or [_amount(Figure("", inner), sign)]
                reasons.append(noted(last, because))
            self._sums[entry, sign] = reasons
        return self._sums[entry, sign]

    def _settled_terms(self, entry: Entry, sign: int) -> list[Phrase]:
        figures, what = self.figures, entry.what
        if isinstance(what, t.Sum):
            reasons: list[Phrase] = []
            for part, own in zip(entry.children, what.signs, strict=True):
                direction = (sign or 1) * own
                reasons += self._terms(part, direction if sign or reasons or direction < 0 else 0)
            return reasons
        if isinstance(what, t.Modifiers) and what.only:
            return self._only_one(entry, sign)
        if isinstance(what, t.Modifiers):
            return [self._modifier(line, sign) for line in entry.children if line.value]
        if (roll := figures.roll_in_place(entry)) and faces(roll):
            dice = figures.throw(roll)
            return [dice if is_one_die(roll) and not sign else filled("{0} {1}", dice, _signed(entry, sign or 1))]
        if (subject := subject_of(entry)) and (opened := self._opened(entry, subject, sign)) is not None:
            return opened
        is_a_miss = not sign and subject and term_of(entry).random  # The sum starts from a name that dice made 0.
        if (is_nothing(source(entry)) and not is_a_miss) or is_of_no_items(source(entry)):
            return []
        figure = figures.figure(entry) or Figure("", entry, figures.of(entry))
        return [_amount(figure, sign)]

    def _opened(self, entry: Entry, subject: Entry, sign: int) -> list[Phrase] | None:
        """The reasons for a name among the terms of a sum, or None if it is better left as a name."""
        inner, choices = settle(body(subject))
        what, figure = inner.what, self.figures.figure(entry)
        is_difference = isinstance(what, t.Sum) and any(part.type.kind == "level" for part in what.terms[1:])
        is_passed_on = isinstance(subject.what, t.Call) and subject_of(inner)
        has_terms = isinstance(
            (source(inner) if term_of(inner).random else inner).what, t.Sum | t.Modifiers | t.Roll | t.Reroll
        )
        if has_terms or is_passed_on or not binding_of(subject):
            has_conditions = isinstance(subject.what, Binding) and self.figures.because(inner, choices)
            if is_difference or has_conditions or not self._opens(subject):
                return None
            reasons = self._terms(body(subject), sign)
            if isinstance(what, t.Sum) and not self._has_modifiers(subject) and (sign < 0 or len(reasons) == 1):
                return None  # Its terms would have their signs turned round, or it would lose its name for nothing.
            return reasons if len(reasons) <= _MOST_REASONS_OPENED else None
        if (
            isinstance(subject.what, t.Call)
            and figure
            and not is_nothing(entry)
            and not is_of_no_items(inner)
            and self.figures.opens(subject)
        ):
            note = self.figures.because(inner, choices) if is_plain(inner) else None
            note = note or self.figures.of(body(subject))
            if len(note.text) <= _LONGEST_NOTE and "(" not in note.text:
                return [_amount(Figure(figure.name, entry, note), sign)]
        return None

    def _only_one(self, group: Entry, sign: int) -> list[Phrase]:
        """The one modifier that counts, with those that it displaces."""
        applying = [line for line in group.children if line.children[0].value]
        counted = next((line for line in applying if line.value == group.value), None)
        displaced = [self._modifier(line, sign) for line in applying if line.value and line is not counted]
        if not (counted and (counted.value or displaced)):
            return []
        note = filled("in place of {0}", listed(displaced, "and")) if displaced else None
        return [noted(self._modifier(counted, sign), note)]

    def _modifier(self, line: Entry, sign: int) -> Phrase:
        figures = self.figures
        test, amount, words = line.children
        facts = figures.facts.deciding([test])
        because = filled("since {0}", figures.statement(facts)) if facts else None
        inner = settle(amount).entry
        if isinstance(inner.what, t.Sum) and len(inner.children) == 1:
            inner = settle(inner.children[0]).entry
        cell = figures.figure(inner) if isinstance(inner.what, t.Cell | t.ChosenCell) else None
        if isinstance(inner.what, t.Roll) and inner not in figures.plan.apart:
            figure = Figure(words.value, line, figures.throw(inner))
        elif cell:
            figure = cell._replace(name=words.value, entry=line)
        else:  # The author's words are enough for a formula that reads nothing from the request.
            is_news = term_of(amount).random or is_plain(inner) or inputs_read([term_of(amount)])
            figure = Figure(words.value, line, None, figures.origins(amount, words.value) if is_news else ())
        return noted(figure.worded(_signed(line, sign or 1)), because)

    # ---- Comparisons and lookups ----

    def _verdict(self, facts: list[Fact]) -> Working:
        figures = self.figures
        lefts = [fact.entry.children[0] if is_relation(term_of(fact.entry)) else None for fact in facts]
        left = lefts[0] if lefts else None
        is_figure = left and term_of(left).random and term_of(left).type.kind in ("number", "level", "distance")
        if is_figure and left and facts[0].relation == "=" and not source(left).thrown:
            is_figure = not is_plain(settle(left).entry)  # "Armor is 0" reads better than "Armor 0 exactly".
        if not (left and is_figure and all(other and source(other) is source(left) for other in lefts)):
            return Working([*map(figures.stated, facts)], is_verdict=True)
        written = [fact for fact in facts if isinstance(fact.entry.children[-1].what, t.Constant)]
        implied = [fact for fact in written if fact.relation != "="] if any(f.relation == "=" for f in written) else []
        needed = [fact for fact in facts if fact not in implied]
        first, *others = (self._finding(fact, len(needed) == 1) for fact in needed)
        others = [each._replace(text=re.sub("^is (?=at |less |more )", "", each.text)) for each in others]
        return self._led(left, strung([first, *others], " and ", Grip.AND))._replace(mentions=(*implied,))

    def _finding(self, fact: Fact, is_alone: bool) -> Phrase:
        figures, term, (left, right, *more) = self.figures, fact.entry.what, fact.entry.children
        assert isinstance(term, t.Apply)
        inner, choices = settle(right)
        figure = None if figures.because(inner, choices) else figures.figure(inner)
        if figure and not figure.note:
            mark = figure.worded()._replace(mentions=needing_lines(figure.mentions))
        elif term_of(right).type.kind == "list" or more or not (term_of(right).random or _has_names(right)):
            mark = figures.of(right)
        else:
            mark = Phrase(
                shown(right),
                Grip.TIGHT,
                set_apart(right, "limit" if "<" in term.operation.name else "number needed").mentions,
            )
        is_to_beat = term.operation.name == ">=" or (term.operation.name == ">" and left.value != right.value)
        if is_alone and is_to_beat and mark.text not in _SMALL_COUNTS:
            phrase = filled("against {0}", mark)
        elif is_alone and fact.relation == "=" and isinstance(right.what, t.Constant):
            phrase = Phrase("exactly")
        else:
            phrase = figures.predicate(fact.entry, {term.args[1]: mark})
        return phrase._replace(mentions=(*phrase.mentions, fact))

    def _looked_up(self, entry: Entry) -> Working | None:
        lookup = lookup_of(entry) if isinstance(entry.what, t.Cell) else entry
        if not (lookup and isinstance(lookup.what, t.Lookup) and len(lookup.children) == 1):
            return None
        if not (term_of(key := lookup.children[0]).random and term_of(key).type.kind == "number"):
            return None
        return self._led(key, Phrase(f"on the {table_name(lookup.what.table)}"), is_lookup=True)

    def _led(self, left: Entry, finding: Phrase, is_lookup: bool = False) -> Working:
        figures = self.figures
        if left in figures.plan.closed:
            figure: Figure | None = set_apart(left, "total")
        else:
            figures.opened.add(left)
            inner, choices = self._through_names(left)
            is_named = is_plain(inner) or inner in figures.plan.apart
            figure = figures.figure(inner) if is_named and not figures.because(inner, choices) else None
        if not figure:
            reasons = self.of(left).reasons or [figures.of(left)]
            return Working(reasons, Lead(shown(left), finding, None, is_lookup), True)
        subject = next((each.subject for each in needing_lines(figure.mentions)), left)
        whole = filled("{0} {1}", _capital(figure.worded()), finding)
        return Working([whole], Lead(shown(left), finding, subject, is_lookup), True)


def _has_names(entry: Entry) -> bool:
    return any(isinstance(part.what, t.Read) for part in entry.walk())


def _signed(entry: Entry, sign: int) -> str:
    amount = sign * entry.value
    return ("+" if amount > 0 or (amount == 0 and sign > 0) else "-") + term_of(entry).type.say(abs(amount))


def _amount(figure: Figure, sign: int) -> Phrase:
    if term_of(figure.entry).type.kind == "level":
        return filled("less {0}", figure.worded()) if sign < 0 else _capital(figure.worded())
    return _capital(figure.worded(_signed(figure.entry, sign) if sign else ""))


def _capital(phrase: Phrase) -> Phrase:
    return phrase._replace(text=capital(phrase.text))
