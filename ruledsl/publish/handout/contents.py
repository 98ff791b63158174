"""What a handout says, in the order of play: how to shoot, the number needed, modifiers, tables, then the rest."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from ruledsl.analysis.changes import changes
from ruledsl.api.action import Action
from ruledsl.api.ruleset import Request, Ruleset
from ruledsl.checker.handouts import Parts, handout_lines
from ruledsl.diagnostics import RulesetError
from ruledsl.publish.handout.cards import cards
from ruledsl.publish.handout.charts import chart
from ruledsl.publish.handout.document import MARK, Block, Items, PrintedLine, Section, texts
from ruledsl.publish.handout.inputs import input_line, notation
from ruledsl.publish.handout.lines import LineWriter, is_chart, is_news, sentence, title
from ruledsl.publish.handout.steps import Steps, without_repeats
from ruledsl.publish.handout.tables import table_section
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import binding_of, calls, reachable
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import INPUT_KINDS, Binding
from ruledsl.values.tables import Table
from ruledsl.wording import capital, spaced
from ruledsl.wording.terms import written_figure

Said = TypeVar("Said", bound=Block)

_LONGEST_HEADING = 20  # In letters. An action's description that is no longer stands in for its name.
_MOST_CHANGES = 12  # To one name. More are only counted.


def document(
    rules: Ruleset, full: bool = False, without: Iterable[str] = (), shooter: Request | None = None, of: str = ""
) -> Section:
    contents = _Contents(rules, full, set(map(Parts(rules.model).require, without)))
    if shooter is None:
        return contents.document([])
    return contents.document([cards(rules, rules.find_action(contents.main or "attack"), shooter, of, contents.hidden)])


def without_house_rules(rules: Ruleset) -> Ruleset:
    """The first of the files that is a game in itself. One with no actions is only a base to build a game on."""
    base = rules
    with suppress(RulesetError):  # Nor is a file a game if it lacks something that the next one supplies.
        while (parent := base.parent) and parent.model.actions:
            base = parent
    return base


class _Contents:
    def __init__(self, rules: Ruleset, full: bool, without: set[str]) -> None:
        self.rules, self.model = rules, rules.model
        self.paragraphs, hidden = handout_lines(self.model)
        self.hidden = without | hidden
        self.base = without_house_rules(rules)
        found = [] if self.base is rules else changes(self.base, rules)
        self.changes = [
            change
            for change in found
            if self.hidden.isdisjoint([*change.path, f"{change.path[0]}.{change.column or change.line}"])
        ]
        self.writer = LineWriter(
            {change.span for change in self.changes if change.how != "removed"}, self.paragraphs, full
        )
        names = sorted((name for name in self.model.actions if name not in self.hidden), key="attack".__ne__)
        names = names[:1] if "actions" in self.hidden else names
        self.main = names[0] if names else ""
        self.actions = {name: Steps(self.model.actions[name], self.writer, self.hidden) for name in names}
        self.is_full = full or not self.model.actions
        self.lookups = self._lookups()
        self.said: set[str] = set()

    def document(self, extras: Sequence[Section]) -> Section:
        actions = self._actions()
        needed, modifiers, charts, terms = self._sorted_lookups(self._lookups_of(self.main))
        parts: list[tuple[str, Sequence[Section | None]]] = [
            ("changes", [self._house_rules()]),
            ("", [next(actions, None), self._part("The number needed", needed)]),
            ("modifiers", [self._part("Modifiers", modifiers)]),
            ("charts", [self._part("Charts", charts)]),
            ("terms", [self._part("Terms", terms, [*notation(self.model, self._terms(), self.hidden)])]),
            ("options", [_listed("Optional rules", self._inputs(self._all_inputs(), "option"))]),
            ("tables", [self._with_paragraphs(name, section) for name, section in self._tables()]),
            ("", [*actions, *extras]),
            ("assumptions", [_listed("Where the source is silent", [*self._assumptions()])]),
            ("credits", [_listed("Credits", [*map(PrintedLine, self.rules.credits)])]),
        ]
        sections = [each for name, part in parts if name not in self.hidden for each in part if each and each.blocks]
        said = [text for section in sections for text in texts(section)]
        # A paragraph whose name has no place of its own is not lost, but goes to the top.
        top = [
            PrintedLine(text)
            for name, own in self.paragraphs.items()
            for text in own
            if not name or not (name in self.hidden or any(text in each for each in said))
        ]
        return Section(self.rules.title, [*top, *sections])

    def _with_paragraphs(self, name: str, section: Section) -> Section:
        return section._replace(blocks=[*map(PrintedLine, self.paragraphs.get(name, ())), *section.blocks])

    def _house_rules(self) -> Section | None:
        counts = Counter(change.path for change in self.changes)
        said = [
            change.words
            if counts[change.path] <= _MOST_CHANGES
            else f"{capital(spaced(change.path[-1]))}: {counts[change.path]} changes."
            for change in self.changes
        ]
        about = PrintedLine(
            f"These changes to {self.base.title} are already worked into what follows, and marked {MARK}."
        )
        return Section("House rules", [about, Items([*map(PrintedLine, dict.fromkeys(said))])]) if said else None

    # ---- Actions ----

    def _actions(self) -> Iterator[Section]:
        """What an earlier action has said is not said again."""
        earlier: list[tuple[str, list[PrintedLine]]] = []
        asked: list[PrintedLine] = []
        barred: list[PrintedLine] = []
        for name, steps in self.actions.items():
            scope, heading = self.model.actions[name], capital(spaced(name))
            if 0 < len(scope.description) <= _LONGEST_HEADING:
                heading = capital(scope.description.rstrip("."))
            about = [PrintedLine(sentence(scope.description))] if is_news(scope.description, heading) else []
            blocks: list[Block] = [*about]
            blocks += map(PrintedLine, self.paragraphs.get(name, ()))
            inputs = [each for each in scope.inputs() if each in steps.inputs or self.is_full]
            for words, kind in (("You need to know:", "input"), ("Keep track of:", "state")):
                if new := [line for line in self._inputs(inputs, kind) if line not in asked]:
                    blocks.append(PrintedLine(words, under=Items(new)))
                    asked += new
            blocks += _refusals(steps.refusals, barred, earlier[0][0] if earlier else "")
            if own := without_repeats(steps.steps, earlier):
                blocks += [PrintedLine("Then, in order:")] * (len(blocks) > len(about)) + [Items(own, numbered=True)]
            barred = barred if earlier else steps.refusals
            earlier.append((heading, own))
            is_new = any(change.kind == "action" and change.path == (name,) for change in self.changes)
            if name != self.main:  # What only a later action needs stands with it.
                blocks += self._part("", self._lookups_of(name), words="Where:").blocks
            yield Section(heading, blocks, is_new)

    def _all_inputs(self) -> list[Binding]:
        scopes = [self.model.file, *(self.model.actions[name] for name in self.actions)]
        return [each for scope in scopes for each in scope.names.values() if each.kind in INPUT_KINDS]

    def _inputs(self, inputs: Iterable[Binding], kind: str) -> list[PrintedLine]:
        """A flag is among the modifiers."""
        declared = (each for each in inputs if isinstance(each.node, n.Input) and each.name not in self.hidden)
        lines = (self.writer.with_paragraphs(e.name, input_line(e, self.writer)) for e in declared if e.kind == kind)
        return [*dict.fromkeys(lines)]

    # ---- Look-ups ----

    def _lookups(self) -> dict[Binding, Action | None]:
        """Each with an action that can work it out. A formula is there as it was checked for its first call."""
        found: dict[Binding, Action | None] = {}
        for name, steps in self.actions.items():
            found |= {each: self.rules.find_action(name) for each in steps.lookups if each not in found}
        if self.is_full:
            scopes = [self.model.file, *(self.model.actions[name] for name in self.actions)]
            names = [*(each for scope in scopes for each in scope.names.values()), *calls(scopes)]
            said = {binding for steps in self.actions.values() for binding in steps.explained}
            for each in names:
                is_figure = each.term and written_figure(each.term) and not each.description and self.actions
                if each.kind == "value" and each not in said and each.name not in self.hidden and not is_figure:
                    found.setdefault(each, self.rules.find_action(self.main) if self.main else None)
        return found

    def _lookups_of(self, action: str) -> list[Binding]:
        return [each for each, owner in self.lookups.items() if not owner or owner.scope.name == action]

    def _sorted_lookups(self, lookups: list[Binding]) -> tuple[list[Binding], ...]:
        """Those behind the number needed, then modifiers, other ladders, and the rest by name."""
        targets = self.actions[self.main].targets if self.main else []
        behind = {*targets, *map(binding_of, reachable(term for each in targets for term in each.own_terms))}
        parts: tuple[list[Binding], ...] = [], [], [], []
        needed, modifiers, charts, terms = parts
        for each in lookups:
            if each in targets or (each in behind and not _is_modifiers(each)):
                needed.append(each)
            else:
                (modifiers if _is_modifiers(each) else charts if is_chart(each) else terms).append(each)
        needed.sort(key=lambda each: each not in targets)
        terms.sort(key=title)
        return parts

    def _part(
        self, heading: str, bindings: list[Binding], more: Sequence[PrintedLine] = (), words: str = ""
    ) -> Section:
        """Lines first, after any `words`, and then charts."""
        lines, charts = [], []
        for each in bindings:
            if is_chart(each):
                charts.append(self._with_paragraphs(each.name, chart(each, self.writer, self.lookups[each])))
            else:
                lines.append(self.writer.with_paragraphs(each.name, self.writer.definition(each)))
        listed = Items([*self._unsaid(lines), *more])
        above: list[Block] = [PrintedLine(words, under=listed) if words else listed] if listed.lines else []
        return Section(heading, [*above, *self._unsaid(charts)])

    def _unsaid(self, blocks: Iterable[Said]) -> list[Said]:
        """Two actions may have the same lines, and a formula is checked anew for each kind of call."""
        new = []
        for block in blocks:
            if repr(block) not in self.said:
                self.said.add(repr(block))
                new.append(block)
        return new

    def _tables(self) -> list[tuple[str, Section]]:
        """Narrow ones stand in the columns of text. Wide ones follow, and those that inputs choose from lead."""
        chosen = [each.domain.type for each in self._all_inputs() if each.domain]
        tables = dict.fromkeys([*(kind for kind in chosen if isinstance(kind, Table)), *self.model.tables.values()])
        shown = (table for table in tables if table.name not in self.hidden)
        read = [*dict.fromkeys(term.column for term in self._terms() if isinstance(term, t.Cell))]
        made = [(table.name, table_section(table, self.changes, self.hidden, read)) for table in shown]
        return sorted(made, key=lambda pair: pair[1].is_wide)

    def _terms(self) -> Iterator[Term]:
        scopes = (self.model.actions[name] for name in self.actions)
        return reachable(line for scope in scopes for line in scope.all_lines)

    def _assumptions(self) -> Iterator[PrintedLine]:
        scopes = [self.model.file, *(self.model.actions[name] for name in self.actions)] if self.is_full else []
        terms = reachable(term for scope in scopes for each in scope.names.values() for term in each.own_terms)
        reasons = dict.fromkeys(term.reason for term in terms if isinstance(term, t.Assume))
        return (PrintedLine(sentence(capital(reason))) for reason in reasons)


def _is_modifiers(binding: Binding) -> bool:
    return isinstance(binding.node, n.Block) and binding.node.kind == "modifiers"


def _listed(heading: str, lines: Sequence[PrintedLine]) -> Section | None:
    return Section(heading, [Items(lines)]) if lines else None


def _refusals(own: list[PrintedLine], first: list[PrintedLine], first_name: str) -> list[PrintedLine]:
    """`first` are the refusals of the first action, which another often shares."""
    words = "Not allowed if"
    if first[1:] and all(line in own for line in first):
        own, words = [line for line in own if line not in first], f"Not allowed when “{first_name}” is not, or if"
        if not own:
            return [PrintedLine(f"Not allowed when “{first_name}” is not.")]
    if len(own) == 1:
        return [own[0]._replace(text=f"{words} {own[0].text}.")]
    return [PrintedLine(f"{words}:", under=Items(own))] if own else []
