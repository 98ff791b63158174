"""An action as numbered steps. A name is worked out just before the first step that needs it."""

from collections.abc import Iterable
from itertools import groupby

from ruledsl.functions import lists
from ruledsl.publish.handout.document import Items, PrintedLine, texts
from ruledsl.publish.handout.guards import guards, throws
from ruledsl.publish.handout.lines import LineWriter, is_chart, sentence, title
from ruledsl.publish.handout.player_wording import count_of
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import binding_of, reachable
from ruledsl.terms.forms import form, unwrapped
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import INPUT_KINDS, Binding, Scope
from ruledsl.wording import capital, joined, plural, spaced
from ruledsl.wording.phrases import Grip

_ORDERINGS = ("<", "<=", ">", ">=")
_MOST_GUARDS = 2


class Steps:
    """`refusals` and `steps` are an action's lines. They leave `inputs` to be asked, and `lookups` to be looked up.

    `targets` are the look-ups that a roll is compared with. The names in `hidden` are not explained.
    """

    def __init__(self, action: Scope, writer: LineWriter, hidden: set[str]) -> None:
        self.writer = writer
        self.words = writer.words
        self.hidden = hidden
        self.inputs: set[Binding] = set()
        self.lookups: list[Binding] = []
        self.steps: list[PrintedLine] = []
        every = [*reachable(action.steps)]
        tests = [*deciding_tests(action).values()][:1] or action.steps
        self.targets = [name for term in reachable(tests) for name in _compared_with_dice(term)]
        self._guards = guards(action)
        self._guarded: set[Binding] = set()
        self._open = {action: self.steps}
        self.explained: set[Binding] = set()
        self._pointed: set[Binding] = set()
        self._shows = {binding_of(term.value): term for term in every if isinstance(term, t.Show)}
        self._read = _names_read(action)
        self.refusals = [*map(self._refusal, action.refusals)]
        self._scope(action)

    def _scope(self, scope: Scope) -> None:
        """States change last, wherever their lines stand."""
        for step in sorted(scope.steps, key=lambda step: isinstance(t.bare(step), t.Next)):
            test, line = step.test if isinstance(step, t.When) else None, t.bare(step)
            match line:
                case t.Loop():
                    self._need(line.binding)
                case t.Show() if (binding := binding_of(line.value)) and self._is_worth_a_step(line, binding):
                    self._need_all([test] if test else [], self.words.test(test) if test else "")
                    self._need(binding, is_shown=not self._is_silent(line))
                case t.Note():
                    note = sentence(self.words.text(line.words))
                    self._add(scope, PrintedLine(f"If {self.words.test(test)}: {note}" if test else note), step)
                case t.Next():
                    self._add(scope, self._next(line, test), step)

    def _add(self, scope: Scope, line: PrintedLine, *terms: Term) -> None:
        self._need_all(terms, " ".join(texts(line)))
        self._steps_of(scope).append(
            line._replace(marked=line.marked or (not line.under and self.writer.is_changed(*terms)))
        )

    def _steps_of(self, scope: Scope) -> list[PrintedLine]:
        return self._open.get(scope, self.steps)

    def _need_all(self, terms: Iterable[Term], said: str) -> None:
        terms = [*terms]
        names = self.writer.mentions(terms, said)
        for binding in names:
            self._need(binding)
        if any(term.random for term in terms):
            for binding in sorted(names, key=lambda name: name not in self.targets):
                if binding in self.targets or (is_chart(binding) and not binding.inner and _is_a_term(binding, terms)):
                    self._point_to(binding)

    def _need(self, binding: Binding, is_shown: bool = False) -> None:
        if binding in self.explained or binding.name in self.hidden or binding.kind in ("item", "parameter", "result"):
            return
        self.explained.add(binding)
        term = binding.term
        if binding.kind in INPUT_KINDS:
            self.inputs.add(binding)
            self._need_all(binding.own_terms, self.words.say(term) if term else "")
        elif binding.kind == "loop":
            self._loop(binding)
        elif term is None:
            return
        elif binding.inner or is_chart(binding) or not (term.random or is_shown or binding.scope.kind != "file"):
            self.lookups.append(binding)
            said = self.words.say(term) if is_chart(binding) else " ".join(texts(self.writer.definition(binding)))
            for name in self.writer.mentions([term], said):
                self._need(name)
            if not binding.inner and (term.random or is_shown):
                self._point_to(binding)
        else:
            self._definition(binding, term)

    def _point_to(self, binding: Binding) -> None:
        """A step that only sends the reader to a look-up."""
        if binding in self._pointed or binding not in self.lookups or not binding.term:
            return
        self._pointed.add(binding)
        term = unwrapped(binding.term)
        if isinstance(term, t.Ladder):
            how = f"look up {self.words.say(term.subject)} in its chart"
        else:
            how = "see its modifiers" if is_chart(binding) else "work it out as given below"
        self._steps_of(binding.scope).append(PrintedLine(f": {how}.", title(binding)))

    def _definition(self, binding: Binding, term: Term) -> None:
        reads = {binding_of(part) for part in reachable([term], through_names=False)}
        guard = [*self._guards.get(binding, {}).values()][:_MOST_GUARDS]
        for name in self.writer.mentions([term], " ".join(texts(self.writer.definition(binding)))):
            self._need(name)
        show = self._shows.get(binding)
        if guard and (throws(term) or reads & self._guarded or show):
            self._guarded.add(binding)
        else:
            guard = []
        only_if = joined([self.words.claim(*test).held(Grip.AND).text for test in guard], "and")
        yes, no = self._outcomes(show) if show and show.type.kind == "yes/no" else ("", "")
        line = self.writer.definition(binding, only_if, yes)
        if _over_passes(term) is lists.SUM and binding not in self._read and line.lead.lower() in line.text:
            line = line._replace(lead=f"{line.lead} in all")
        if no and not line.under and not binding.sentence:
            line = line._replace(text=f"{line.text.removesuffix('.')}; otherwise {no}.")
        self._add(binding.scope, self.writer.with_paragraphs(binding.name, line), term, *(test for test, _ in guard))

    def _outcomes(self, show: t.Show) -> tuple[str, str]:
        """The author's words for a yes, if they add to the name, and for a no."""
        said = ("" if t.bare(text).fixed == "" else self.words.text(text).rstrip(".") for text in show.words)
        yes, no, *_ = (*said, "", "")
        return "" if yes.lower().startswith(spaced(show.name).lower()) else yes, no

    def _is_worth_a_step(self, show: t.Show, binding: Binding) -> bool:
        """A player needs no step to see that some shot hit, or to count the hits."""
        if self.writer.full or binding in self._read or not binding.term:
            return True
        term = unwrapped(binding.term)
        if _over_passes(term) in (lists.ANY, lists.COUNT, lists.LENGTH):
            return False
        return not (self._is_silent(show) and term.random and not throws(term) and _is_a_recount(term))

    def _is_silent(self, show: t.Show) -> bool:
        return len(show.words) == 1 and t.bare(show.words[0]).fixed == ""

    def _loop(self, loop: Binding) -> None:
        inner, words, name = loop.inner, self.words, spaced(loop.name)
        assert inner and loop.term
        items: Term = unwrapped(loop.term)
        start = "For"
        if isinstance(items, t.Cases) and not items.tests[1:] and _is_empty(items.default):
            start = f"If {words.test(items.tests[0])}, then for"
            items = items.results[0]
        count = count_of(items)
        which = f"(how many: {words.say(count)})" if count else f"in {words.say(items)}"
        only_if = f", but only if {words.test(inner.only_if)}" if inner.only_if else ""
        text = f"{start} each {name} {which}{only_if}:"
        self._need_all(filter(None, (loop.term, inner.only_if)), text)
        steps = self._open.setdefault(inner, [])
        self._scope(inner)
        for binding in inner.names.values():
            if binding in inner.kept or binding in inner.carried:
                self._need(binding)
        for test in inner.stops:
            self._add(inner, PrintedLine(f"If {words.test(test)}, stop: there are no more {plural(name)}."), test)
        marked = loop.span in self.writer.changed
        self._steps_of(loop.scope).append(PrintedLine(text, "", marked, Items(steps, numbered=True) if steps else None))

    def _next(self, line: t.Next, test: Term | None) -> PrintedLine:
        words, value = self.words, unwrapped(line.value)
        if isinstance(value, t.Sum) and len(value.terms) == 2 and binding_of(value.terms[0]) is line.state:
            text = f" goes {'up' if value.signs[1] > 0 else 'down'} by {words.say(value.terms[1])}"
        elif value.type.kind == "yes/no" and not isinstance(value, t.Constant | t.Cases):
            text = f" becomes yes if {words.test(value)}; otherwise no"
        else:
            text = f" becomes {words.say(value)}"
        is_counted = test and form(test) == ("Given", ("Read", line.state.name))  # Which goes without saying.
        only_if = f" (only if {words.test(test)})" if test and not is_counted else ""
        return PrintedLine(f"{text}{only_if}.", capital(spaced(line.state.name)))

    def _refusal(self, step: Term) -> PrintedLine:
        refuse = t.bare(step)
        assert isinstance(refuse, t.Refuse)
        if not isinstance(step, t.When):
            return PrintedLine(sentence(self.words.text(refuse.words)), marked=self.writer.is_changed(step))
        text = self.words.test(step.test)
        self._need_all([step.test], text)
        parts = reachable([unwrapped(step.test)], through_names=False)
        if self.writer.full or any(isinstance(part, t.Given) and not _is_plain(part.value) for part in parts):
            text += f" (“{self.words.text(refuse.words)}”)"
        return PrintedLine(text, marked=self.writer.is_changed(step))


def _names_read(action: Scope) -> set[Binding | None]:
    """Those that some rule reads. To be shown is not enough."""
    every = [*reachable(action.all_lines)]
    shows = [term for term in every if isinstance(term, t.Show)]
    shown = set(reachable((part for show in shows for part in show.parts), through_names=False))
    return {binding_of(term) for term in every if term not in shown}


def _is_empty(term: Term) -> bool:
    return form(term) in ((), ("ListOf", ()))


def _is_plain(term: Term) -> bool:
    """Whether a reader can see at once if it is given."""
    return isinstance(term, t.Cell) or (isinstance(term, t.Read) and term.binding.kind in INPUT_KINDS)


def _is_a_term(binding: Binding, terms: list[Term]) -> bool:
    """Whether it is read by a sum that is always worked out."""
    sums = (term for term in map(unwrapped, terms) if isinstance(term, t.Sum))
    return any(binding_of(part) is binding for term in sums for part in term.terms)


def _over_passes(term: Term) -> object:
    """The function in the likes of `sum(shot.damage)`."""
    return term.operation if isinstance(term, t.Apply) and isinstance(term.args[0], t.Passes) else None


def _is_a_recount(term: Term) -> bool:
    """Such as `count(hit)`, `if hit then 1 else 0` or `hits > 0`: one name again, in another form."""
    parts = [*reachable([term], through_names=False)]
    figures = [part.value for part in parts if isinstance(part, t.Constant) and part.type.kind == "number"]
    return sum(isinstance(part, t.Read | t.Passes) for part in parts) == 1 and set(figures) <= {0, 1}


def deciding_tests(action: Scope) -> dict[str, Term]:
    """The yes/no results that dice decide. One that is called `hit` comes first, even if it is not shown."""
    names = {"hit": hit.term} if (hit := action.find("hit")) else {}
    results = (names | action.outputs).items()
    return {name: term for name, term in results if term and term.random and term.type.kind == "yes/no"}


def _compared_with_dice(term: Term) -> list[Binding]:
    """The names on the side with no dice, in a test such as `total >= needed`."""
    if not (isinstance(term, t.Apply) and term.operation.name in _ORDERINGS and term.random):
        return []
    parts = reachable((arg for arg in term.args if not arg.random), through_names=False)
    return [part.binding for part in parts if isinstance(part, t.Read) and part.binding.kind == "value"]


def without_repeats(steps: list[PrintedLine], earlier: list[tuple[str, list[PrintedLine]]]) -> list[PrintedLine]:
    """Steps that an earlier action has too are given by their numbers there."""
    places = {repr(line): (name, place) for name, lines in earlier[::-1] for place, line in enumerate(lines, 1)}
    found = [(line, places.get(repr(line))) for line in steps]
    kept = []
    for name, group in groupby(found, lambda pair: pair[1] and pair[1][0]):
        run = [*group]
        if not name or (len(run) == 1 and not run[0][0].under):
            kept += [line for line, _ in run]
        else:
            numbers = _ranges([place[1] for _, place in run if place])
            kept.append(PrintedLine(f"Do {'steps' if run[1:] else 'step'} {numbers} of “{name}”."))
    return kept


def _ranges(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return joined([text for run in runs for text in ([f"{run[0]}–{run[-1]}"] if run[2:] else map(str, run))], "and")
