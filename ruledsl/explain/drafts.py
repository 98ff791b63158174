"""One draft of an explanation: a line for each thing that the action says, then for each thing that those mention."""

from collections import Counter, deque
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from ruledsl.engine.recording import Entry
from ruledsl.explain.facts import Fact, is_hidden
from ruledsl.explain.figures import Figures
from ruledsl.explain.mentions import Mention, Plan, needing_lines
from ruledsl.explain.naming import roll_name
from ruledsl.explain.sentences import about, ladder_sentence, own_sentence
from ruledsl.explain.trace import (
    Trace,
    ancestors,
    applies,
    binding_of,
    body,
    has_sentence,
    settle,
    show_of,
    shown,
    source,
    term_of,
)
from ruledsl.explain.workings import Working, Workings
from ruledsl.functions.operators import TO
from ruledsl.syntax.nodes import Block
from ruledsl.terms import kinds as t
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.types import Value
from ruledsl.wording.phrases import Phrase, capital, filled, plural, spaced


class Note(NamedTuple):
    """What is to be said of one entry: a `working`, or else a `sentence`. A test with no `name` has no result."""

    entry: Entry
    name: str
    working: Working
    sentence: Phrase | None = None

    def mentions(self) -> list[Hashable]:
        return [*self.sentence.mentions] if self.sentence else self.working.all_mentions()


def _rank(show: Entry, words: str) -> tuple[bool, bool]:
    return term_of(show).type.kind not in ("yes/no", "text"), not words


class Draft:
    """`changed` are the states that the action changed, and `inputs` has the value of each input."""

    def __init__(self, trace: Trace, plan: Plan, inputs: Mapping[Binding, Value], changed: Iterable[Binding]) -> None:
        self.trace = trace
        self.figures = Figures(trace, plan)
        self.notes: dict[Entry, Note] = {}
        self.uses: Counter[Entry] = Counter()
        self._workings = Workings(self.figures)
        self._inputs = inputs
        self._waiting: deque[Mention] = deque()
        self._compared: set[frozenset[Entry]] = set()
        self._in_words: set[Entry] = set()
        self._start({*changed}, {each for roll in plan.curious for each in ancestors(roll)})
        self._mention(plan.decided)
        self._mention(Mention(roll, roll_name(roll), True) for roll in trace.rolls if roll in plan.apart)
        while self._waiting:
            subject, name, _ = self._waiting.popleft()
            self._explain(subject, name)

    def _start(self, changed: set[Binding], with_curious_dice: set[Entry]) -> None:
        """Outcomes come first, so that a comparison is stated where it decides one."""
        trace = self.trace
        reads = Counter(entry.definition for entry in trace.entries)
        for subject, show in sorted(trace.shows.items(), key=lambda pair: _rank(pair[1], trace.words[pair[1]])):
            name = spaced(show_of(show).name)
            if trace.words[show] or show in with_curious_dice:
                self._explain(subject, name, is_wanted=True)
            elif is_hidden(show) and term_of(show).type.kind == "yes/no" and reads[subject] > 1:
                self._explain(subject, name)
        for entry in (each for each in trace.entries if each.time):
            match entry.what:
                case t.Show() if trace.words[entry]:
                    self._words(entry)
                case t.Note():
                    self._words(entry)
                case t.Next(state=state) if state in changed or entry in with_curious_dice:
                    self._change(entry, spaced(state.name))
                case Scope() as scope:
                    for test in (each for each in entry.children if each.what in (scope.only_if, *scope.stops)):
                        self._explain(test, "")
                case Binding() | t.Call() if entry.value is True and has_sentence(entry):
                    self._explain(entry, "")
                case Binding(kind="loop", name=name):
                    self._items(entry.children[0], plural(spaced(name)))

    def _condition(self, line: Entry) -> None:
        """A line's `if` is worth stating if it has a name, or if it is a comparison with a number to beat."""
        if not (line.parent and isinstance(line.parent.what, t.When)):
            return
        test = settle(line.parent.children[0]).entry
        if isinstance(test.what, t.Read) and test.definition:
            self._explain(test.definition, spaced(test.what.binding.name))
        elif any(map(self._is_worth_stating, self.figures.facts.deciding([test]))):
            self._explain(test, "")

    def _is_worth_stating(self, fact: Fact) -> bool:
        is_with_number = fact.relation and term_of(fact.entry).parts[-1].fixed != 0
        return bool(is_with_number) or self.figures.facts.is_curious(fact.entry)

    def _words(self, line: Entry) -> None:
        """A figure in an author's words needs its working."""
        self._condition(line)
        words = line.children[-1]
        words = words.children[-1] if isinstance(words.what, t.When) else words
        for hole in words.children if isinstance(words.what, t.Text) else ():
            if term_of(hole).random or term_of(hole).type.kind not in ("text", "row"):
                mentions = needing_lines(self.figures.of(hole).mentions)
                self._in_words.update(mention.subject for mention in mentions)
                self._mention(mentions)

    def _change(self, entry: Entry, name: str) -> None:
        """The last lines give each state's old and new value, which is enough unless dice decided it here."""
        self._condition(entry)
        working = self._workings.of(entry)
        mentions = working.all_mentions()
        if any(isinstance(each, Entry) or (isinstance(each, Fact) and each.is_random) for each in mentions):
            self._keep(Note(entry, name, working))
        else:
            self._mention(each for each in needing_lines(mentions) if term_of(each.subject).random)

    def _items(self, items: Entry, name: str) -> None:
        """A list that is counted out needs no words, but the dice that it hangs on do."""
        mentions = self.figures.origins(items, name) if items.value or applies(items, TO) else ()
        is_counted = applies(settle(items).entry, TO)
        self._mention(each for each in mentions if term_of(each.subject).random or not is_counted)

    def _explain(self, subject: Entry, name: str, is_wanted: bool = False) -> None:
        if subject in self.notes or subject.value is None:
            return
        figures, binding = self.figures, binding_of(subject)
        if subject in figures.plan.apart:
            self._keep(Note(subject, name, Working([figures.throw(subject)])))
            return
        if sentence := own_sentence(figures, subject, self._inputs) or ladder_sentence(figures, subject):
            self._keep(Note(subject, name, Working([]), sentence))
            return
        is_described = bool(binding and binding.description and isinstance(binding.node, Block))
        working = self._workings.of(body(subject), is_wanted, is_described)
        if subject in self._in_words and self._is_margin(subject):
            working = Working([], mentions=needing_lines(working.all_mentions()))
        if working.is_verdict and working.reasons and name and not term_of(subject).random:
            value, words = shown(subject), about(binding) if binding and is_described else name
            if term_of(subject).type.kind != "yes/no":
                because = figures.statement([each for each in working.all_mentions() if isinstance(each, Fact)])
                sentence = filled("{0} is {1}, because {2}.", capital(words), value, because)
        self._keep(Note(subject, name, working, sentence))

    def _is_margin(self, subject: Entry) -> bool:
        """Whether it is the gap between the two sides of a comparison that has been stated."""
        gap = settle(body(subject)).entry
        is_difference = isinstance(gap.what, t.Sum) and gap.what.signs == (1, -1)
        return is_difference and frozenset(map(source, gap.children)) in self._compared

    def _keep(self, note: Note) -> None:
        self.notes[note.entry] = note
        mentions = note.mentions()
        facts = [each for each in mentions if isinstance(each, Fact)]
        self.figures.tell(facts)
        self._compared.update(frozenset(source(side) for side in fact.entry.children if side.time) for fact in facts)
        self._mention(mentions)

    def _mention(self, mentions: Iterable[Hashable]) -> None:
        for mention in mentions:
            if isinstance(mention, Mention):
                self.uses[mention.subject] += 1 + mention.needs_line
                self._waiting.append(mention)
