"""The wording of terms with the values of one roll: "range 120 ft ÷ MP5 increment 50 ft, rounded down"."""

from collections.abc import Sequence
from itertools import groupby

from ruledsl.engine.recording import Entry
from ruledsl.explain.facts import Fact, Facts
from ruledsl.explain.mentions import Figure, Mention, Plan, needing_lines, noted, set_apart
from ruledsl.explain.naming import input_name, named_cause, roll_name, subject_name, unit_name
from ruledsl.explain.trace import (
    THROWS,
    Trace,
    applies,
    binding_of,
    body,
    faces,
    has_sentence,
    is_plain,
    is_written,
    lookup_of,
    settle,
    shown,
    source,
    subject_of,
    term_of,
)
from ruledsl.functions.dice import DIE, EXPLODE, REPEATED
from ruledsl.functions.lists import HIGHEST, LENGTH, LOWEST, SUM
from ruledsl.functions.operators import COMPARISONS, DIVIDE, ITEM, TO
from ruledsl.terms import kinds as t
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import INPUT_KINDS
from ruledsl.values.numbers import show_number
from ruledsl.values.tables import Table
from ruledsl.values.types import item_type
from ruledsl.wording.operations import applied, is_relation, predicate
from ruledsl.wording.phrases import Grip, Phrase, filled, joined, ordinal, plural, singular, spaced, strung, unstuttered
from ruledsl.wording.terms import Wording, marked, named_test, table_name

_DEEPEST_FORMULA = 5
_MOST_FACES = 6
_MOST_ITEMS = 6


class Figures(Wording):
    """Besides `Mention`s, its phrases mention each roll whose dice they show, and each `Fact` that they state."""

    def __init__(self, trace: Trace, plan: Plan) -> None:
        super().__init__()
        self.trace = trace
        self.plan = plan
        self.facts = Facts(trace, plan.curious)
        self.opened: set[Entry] = set()
        self._parts: list[dict[object, Entry]] = []
        self._figures: dict[Entry, Figure | None] = {}
        self._phrases: dict[Entry, Phrase] = {}

    def tell(self, facts: Sequence[Fact]) -> None:
        """A line has stated these, so no later phrase repeats them."""
        self.facts.tell(facts)
        self._figures, self._phrases = {}, {}

    def may_open(self, subject: Entry) -> bool:
        has_words = subject in self.trace.shows or has_sentence(subject)
        return not (has_words or subject in self.plan.closed or isinstance(body(subject).what, t.Ladder))

    def opens(self, subject: Entry) -> bool:
        if is_opened := self.plan.uses[subject] == 1 and self.may_open(subject):
            self.opened.add(subject)
        return is_opened

    # ---- Formulas ----

    def phrase(self, term: Term) -> Phrase:
        entry = self._parts[-1].get(term)
        return self.of(entry) if entry and entry.time else Wording().phrase(term)

    def _of_passes(self, term: t.Apply, holds: bool) -> Phrase | None:
        """Passes that are only counted are not listed."""
        items = term.args[0]
        of_tests = isinstance(items, t.Passes) and item_type(items.type).kind == "yes/no"
        return super()._of_passes(term, holds) if of_tests or term.operation is LENGTH else None

    def of(self, entry: Entry) -> Phrase:
        if entry not in self._phrases:
            inner, choices = settle(entry)
            self._phrases[entry] = noted(self._settled(inner), self.because(inner, choices))
        return self._phrases[entry]

    def _settled(self, entry: Entry) -> Phrase:
        term, subject = term_of(entry), subject_of(entry)
        if subject and self._reads_well_in_place(subject) and self.opens(subject):
            return self.of(body(subject))
        if roll := self.roll_in_place(entry):
            return self.throw(roll)
        if isinstance(term, t.Apply) and term.operation in (HIGHEST, LOWEST):
            items, count = entry.children
            size = Phrase(shown(count), Grip.TIGHT, self.origins(count, "number kept"))
            return filled(term.operation.words, self.of(items).held(Grip.WORDS), size, grip=Grip.WORDS)
        if figure := self.figure(entry):
            return figure.worded()
        if len(self._parts) >= _DEEPEST_FORMULA or isinstance(term, t.Modifiers | t.Ladder):
            return set_apart(entry, "part").worded()
        if term.type.kind == "yes/no" and isinstance(term, t.Logic | t.Given | t.Requested):
            return set_apart(entry, "test").worded()
        self._enter(entry)
        if isinstance(term, t.Apply) and term.type.kind == "yes/no":
            phrase = filled("{0} ({1})", shown(entry), self._claim(entry))
        elif isinstance(term, t.Apply) and is_relation(term):
            phrase = filled("whether {0}", super().claim(term, True), grip=Grip.TEST)
        elif isinstance(term, t.Apply) and term.each_item:
            phrase = applied(term, self._each_of)
        else:
            phrase = super().phrase(term)
        self._parts.pop()
        return phrase._replace(mentions=(*phrase.mentions, *self._of_each_pass(entry)))

    def _each_of(self, term: Term) -> Phrase:
        phrase = self.phrase(term)
        is_list = term.type.kind == "list" and not (isinstance(term, t.Apply) and term.each_item)
        return filled("each of {0}", phrase.held(Grip.TIGHT)) if is_list else phrase

    def _of_each_pass(self, entry: Entry) -> tuple[Mention, ...]:
        """A count of passes does not list them, but each needs its line."""
        passes = entry.children[0] if entry.children else entry
        if not isinstance(passes.what, t.Passes) or applies(entry, LENGTH):
            return ()
        return tuple(Mention(each, spaced(passes.what.binding.name), True) for each in self.trace.passes(passes))

    def _enter(self, entry: Entry) -> None:
        """The wording of a term may ask for its parts' parts, as in `count(pool >= 5)`."""
        parts = [*entry.children, *(inner for part in entry.children for inner in part.children)]
        self._parts.append({part.what: part for part in parts})

    def _reads_well_in_place(self, subject: Entry) -> bool:
        inner = settle(body(subject)).entry
        is_passed_on = isinstance(subject.what, t.Call) and is_plain(inner) and not isinstance(inner.what, t.Constant)
        return not binding_of(subject) or is_passed_on or isinstance(inner.what, THROWS)

    # ---- Single figures ----

    def figure(self, entry: Entry) -> Figure | None:
        """None for a formula."""
        if entry not in self._figures:
            self._figures[entry] = self._figure(entry)
        return self._figures[entry]

    def _figure(self, entry: Entry) -> Figure | None:
        term, parts = term_of(entry), entry.children
        match term:
            case t.Constant() | t.Text():
                return Figure("", entry)
            case t.Read() | t.Call() if subject := subject_of(entry):
                return self._named(entry, subject, subject_name(term))
            case t.Read():
                return Figure(input_name(term.binding), entry)
            case t.Previous():
                return Figure(f"previous {spaced(term.binding.name)}", entry)
            case t.Roll() | t.Pool() | t.Reroll():
                return set_apart(entry, roll_name(entry))
            case t.Faces():
                first = self.figure(settle(parts[0]).entry) or set_apart(parts[0], "roll")
                return Figure(f"the dice of {first.name}", entry, None, needing_lines(first.mentions))
            case t.Passes():
                loop, name = spaced(term.loop.binding.name), spaced(term.binding.name)
                mentions = tuple(Mention(each, name, True) for each in self.trace.passes(entry))
                return Figure(f"the {loop} {plural(name)}" if name != loop else plural(loop), entry, None, mentions)
            case t.Lookup():
                return Figure("", entry, self._place(term.table, parts))
            case t.Cell() | t.ChosenCell():
                return self._cell(entry, term)
            case t.Apply() if term.operation is ITEM and is_plain(items := settle(parts[0]).entry):
                whole = self.figure(items) or Figure("", items)
                return Figure(singular(whole.name), entry, self._number(entry), needing_lines(whole.worded().mentions))
            case t.Apply() if term.operation is ITEM and isinstance(passes := parts[0].what, t.Passes):
                name, each = spaced(passes.binding.name), self.trace.passes(parts[0])
                picked = each[int(parts[1].value) - 1 :][:1] if len(each) == len(parts[0].value) else each
                return Figure(name, entry, None, tuple(Mention(one, name, True) for one in picked))
            case t.Apply() | t.ListOf() if is_written(term):
                return Figure("", entry)
            case t.Apply() if term.operation is DIVIDE and (unit := unit_name(term.args[1])) and is_plain(parts[0]):
                if (length := self.figure(settle(parts[0]).entry)) and length.name:
                    return length._replace(name=f"{length.name} in {unit}", entry=entry)
        return None

    def _named(self, entry: Entry, subject: Entry, name: str) -> Figure:
        inner, choices = settle(body(subject))
        is_cell = isinstance(inner.what, t.Cell) and not lookup_of(inner)
        is_input = isinstance(inner.what, t.Read) and inner.what.binding.kind in INPUT_KINDS
        has_a_line = isinstance(inner.what, t.Read) and inner.definition and self.plan.uses[inner.definition] > 1
        is_alias = is_cell or is_input or (has_a_line and term_of(inner).random)
        if is_alias and not (self.trace.said(subject) or has_sentence(subject)):
            other = None if self.because(inner, choices) else self.figure(inner)
            if other:
                return other
        name = roll_name(inner) if isinstance(inner.what, THROWS) and not binding_of(subject) else name
        return Figure(name, entry, None, (Mention(subject, name),))

    def _number(self, item: Entry) -> Phrase | None:
        items, place = item.children
        is_plain_to_see = len(items.value) == 1 or place.value == item.inside.number
        if is_plain_to_see:
            return None
        among = shown(items) if len(items.value) <= _MOST_ITEMS else len(items.value)
        which, key = f"the {ordinal(int(place.value))} of {among}", self._key(place)
        return key._replace(text=which if key.text == shown(place) else f"{which}, for {key.text}", grip=Grip.WORDS)

    def _cell(self, entry: Entry, term: t.Cell | t.ChosenCell) -> Figure:
        row, *key = entry.children
        table, lookup = item_type(term_of(row).type), lookup_of(entry)
        assert isinstance(table, Table)
        column = spaced(term.column.title) if isinstance(term, t.Cell) else ""
        if lookup or key:
            return Figure(column, entry, self._place(table, [*(lookup.children if lookup else [row]), *key]))
        owner = self.of(row)
        if term.type.kind == "list" and term_of(row).type.kind == "list":
            return Figure(column, entry, filled("of {0}", owner))
        return Figure(f"{shown(row)} {column}", entry, None, needing_lines(owner.mentions))

    def _place(self, table: Table, keys: list[Entry]) -> Phrase:
        return filled("{0}: {1}", table_name(table), strung(map(self._key, keys), ", ", Grip.WORDS))

    def _key(self, key: Entry) -> Phrase:
        """A name or a row speaks for itself."""
        phrase = self.of(key)
        is_item = isinstance(key.what, t.Read) and key.what.binding.kind == "item"
        if is_item or term_of(key).type.kind in ("text", "row"):
            return Phrase(shown(key), Grip.TIGHT, needing_lines(phrase.mentions))
        return phrase if self.figure(settle(key).entry) else set_apart(key, "key").worded()

    # ---- Dice ----

    def roll_in_place(self, entry: Entry) -> Entry | None:
        """The roll whose dice can be shown for an entry: itself, or the roll that it is the total or the faces of."""
        if applies(entry, SUM) or isinstance(entry.what, t.Faces):
            entry = settle(entry.children[0]).entry
            if (subject := subject_of(entry)) and isinstance(body(subject).what, THROWS) and self.opens(subject):
                entry = body(subject)
        return entry if isinstance(entry.what, THROWS) and entry not in self.plan.apart else None

    def throw(self, roll: Entry) -> Phrase:
        """The dice of a roll or a pool, with their faces."""
        if isinstance(roll.what, t.Reroll):
            return self._thrown_again(roll)
        *count, dice = roll.children
        mentions = (*(each for part in roll.children for each in self.origins(part, "dice")), roll)
        text, thrown = shown(dice), f" [{' '.join(faces(roll))}]"
        if not faces(roll):
            return Phrase("no dice" if count and not count[0].value else shown(roll), Grip.TIGHT, mentions[:-1])
        if count and count[0].value != 1:
            is_bare = text.startswith("d") and text[1:].isalnum()
            text = f"{shown(count[0])}{text}" if is_bare else f"{shown(count[0])} rolls of {text}"
        cell = self.figure(settle(dice).entry) if isinstance(source(dice).what, t.Cell) and not count else None
        name = f"{cell.name} " if cell and cell.name and not (cell.note or cell.mentions) else ""
        return Phrase(name + text + thrown, Grip.TIGHT, mentions)

    def _thrown_again(self, reroll: Entry) -> Phrase:
        first, unwanted = reroll.children
        in_place = self.roll_in_place(settle(first).entry)
        before = self.throw(in_place) if in_place else self.of(first)
        if not reroll.thrown:
            return before
        kinds = groupby(reroll.thrown, key=lambda throw: throw[0])
        handfuls = [(group, [faces for _, faces in throws]) for group, throws in kinds]
        again = [
            f"{group._replace(number=len(dice))} [{' '.join(group.show_face(face) for die in dice for face in die)}]"
            for group, dice in handfuls
        ]
        which = joined([*map(show_number, unwanted.value[:_MOST_FACES])], "or")
        which = f"each {which}" if len(unwanted.value) <= _MOST_FACES else "some"
        new = Phrase(joined(again, "and"), Grip.TIGHT, (*self.origins(unwanted, "thrown again"), reroll))
        return filled("{0} with {1} thrown again as {2}", before, which, new, grip=Grip.WORDS)

    def origins(self, entry: Entry, name: str) -> tuple[Mention, ...]:
        """The lines that say where a value came from, for a place that gives the value alone."""
        inner, choices = settle(entry)
        what = inner.what
        if is_written(term_of(entry)):
            return ()
        if isinstance(what, t.Apply) and what.operation in (EXPLODE, REPEATED, DIE, TO):
            return tuple(each for part in inner.children for each in self.origins(part, name))
        if isinstance(what, t.Sum) and len(what.terms) == 1:
            return self.origins(inner.children[0], name)
        figure = self.figure(inner)
        if figure and not (figure.note or self.because(inner, choices)):
            return needing_lines(figure.mentions)
        return (Mention(entry, name, True),)

    # ---- Facts ----

    def because(self, result: Entry, choices: Sequence[Entry]) -> Phrase | None:
        """Why an `if` or `cases` gave this result, if that needs saying."""
        if not choices:
            return None
        facts = self.facts.leading_to(result, choices)
        if isinstance(result.what, t.Constant) and not result.value:  # What adds nothing only has its dice to explain.
            facts = [fact for fact in facts if self.facts.is_curious(fact.entry)]
        why = self.statement(facts) if facts else named_cause(result, choices)
        return filled("since {0}", why) if why else None

    def statement(self, facts: list[Fact]) -> Phrase:
        return strung(map(self.stated, facts), " and ", Grip.AND)

    def stated(self, fact: Fact) -> Phrase:
        self._enter(fact.entry)
        phrase = self._claim(fact.entry)
        self._parts.pop()
        return phrase._replace(mentions=(*phrase.mentions, fact))

    def _claim(self, entry: Entry) -> Phrase:
        term, holds = term_of(entry), entry.value
        if isinstance(term, t.Apply) and is_relation(term):
            figure = self.figure(left := settle(entry.children[0]).entry)
            is_choice = term_of(left).type.kind in ("text", "row", "yes/no")
            is_exact = Fact(entry).relation == "=" and isinstance(term.args[1], t.Constant)
            if figure and figure.name and not left.thrown and (is_exact or (is_choice and is_written(term.args[1]))):
                return noted(Phrase(f"{figure.name} is {shown(left)}", Grip.TEST, figure.mentions), figure.note)
            subject = self.of(entry.children[0]).held(Grip.WORDS)
            return filled("{0} {1}", subject, self.predicate(entry), grip=Grip.TEST)
        if isinstance(term, t.Given | t.Requested) or (isinstance(term, t.Apply) and term.operation is not ITEM):
            return super().claim(term, holds)
        figure = self.figure(entry) or set_apart(entry, "test")
        if isinstance(term, t.Read | t.Call):
            return named_test(term.binding, holds)._replace(mentions=needing_lines(figure.mentions))
        if isinstance(term, t.Cell) and not figure.note:
            return marked(Phrase(shown(entry.children[0]), mentions=figure.mentions), term, holds)
        return figure.worded()

    def claim(self, term: Term, holds: bool) -> Phrase:
        entry = self._parts[-1].get(term)
        if not entry or not entry.time:
            return super().claim(term, holds)
        if term.type.kind == "list":
            return filled("{0}" if holds else "the opposite of {0}", self.of(entry), grip=Grip.WORDS)
        facts = self.facts.deciding([entry], insist=True)
        return self.statement(facts) if facts else self.of(entry)

    def predicate(self, entry: Entry, say: dict[Term, Phrase] | None = None) -> Phrase:
        """What a comparison found of its first side. `say` has the words for any of the others."""
        assert isinstance(entry.what, t.Apply)
        self._enter(entry)
        phrase = predicate(entry.what, entry.value, lambda term: (say or {}).get(term) or self.phrase(term))
        self._parts.pop()
        if applies(entry, COMPARISONS[">"]) and entry.children[0].value == entry.children[1].value:
            return phrase._replace(text=phrase.text.replace("is at most", "is not more than", 1))
        if Fact(entry).relation == "=" and not isinstance(entry.what.args[1], t.Constant):
            return phrase._replace(text=f"equals{phrase.text.removeprefix('is')}")
        return phrase._replace(text=unstuttered(phrase.text))
