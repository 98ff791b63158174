"""What a handout says about a ruleset, as tables of plain text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ruledsl.api.info import input_info, table_info
from ruledsl.api.ruleset import Ruleset
from ruledsl.publish.ladders import Rows, ladder_chart
from ruledsl.publish.wording import Wording, capital, is_figure, joined, lines_of, spaced
from ruledsl.syntax import nodes as n
from ruledsl.terms.scopes import INPUT_KINDS, Binding
from ruledsl.values.tables import Table

CHAPTERS = ("Tables", "Charts", "Modifiers", "Options", "Actions", "Special cases", "Terms", "Assumptions")


class Section(NamedTuple):
    """The first `keys` cells of a row tell it from the others. `headings` stand above rows, by their number."""

    chapter: str
    title: str
    about: str
    header: tuple[str, ...]
    rows: Rows
    notes: Sequence[str] = ()
    keys: int = 1
    headings: Mapping[int, str] = {}


def sections(rules: Ruleset) -> list[Section]:
    """In the order of `CHAPTERS`."""
    writer = _Writer(rules)
    found = [*writer.tables(), *writer.blocks(rules.model.merged.body, None, set()), *writer.glossary()]
    return sorted(
        (section for section in found if section.rows or section.notes),
        key=lambda section: CHAPTERS.index(section.chapter),
    )


def _title(node: n.Named) -> str:
    parameters = ", ".join(spaced(name.name) for name in getattr(node, "parameters", None) or ())
    return capital(spaced(node.name.name)) + (f" ({parameters})" if parameters else "")


def _term(binding: Binding) -> str:
    return capital(spaced(binding.name)) + (f" (for {spaced(binding.scope.name)})" if binding.scope.name else "")


def _signed(number: str) -> str:
    return f"+{number}" if number[:1].isdigit() and number != "0" else number


def _signed_columns(table: Table) -> set[int]:
    """The columns of numbers in which the author wrote a plus sign, as one does for a bonus."""
    signed = {position for row in table.rows for position, text in row.texts.items() if text[:1] == "+"}
    return {position for position in signed if table.columns[position].domain.type.kind == "number"}


def _headings(table: Table) -> dict[int, str]:
    """Rows that a house rule adds after the last section do not belong to it."""
    sections = ["", *(row.section for row in table.rows)]
    return {at: now or "Other" for at, (before, now) in enumerate(pairwise(sections)) if now != before}


class _Writer:
    def __init__(self, rules: Ruleset) -> None:
        self.workers = {name: rules.find_action(name) for name in rules.model.actions}
        self.model = rules.model
        self.words = Wording(rules.model.merged.body)
        self.block_names = Counter(b.name.name for b in lines_of(rules.model.merged.body) if isinstance(b, n.Block))

    def tables(self) -> Iterator[Section]:
        """The tables that inputs choose from come first, in their order, so the guns usually lead."""
        chosen = [each.domain.type for each in self._inputs() if each.domain]
        for table in dict.fromkeys(
            [*(kind for kind in chosen if isinstance(kind, Table)), *self.model.tables.values()]
        ):
            info = table_info(table)
            header = tuple(capital(spaced(column)) for column in info.columns)
            signed = _signed_columns(table)
            rows = [tuple(_signed(text) if at in signed else text for at, text in enumerate(row)) for row in info.rows]
            title, keys = capital(spaced(table.name)), len(table.keys)
            yield Section("Tables", title, table.description, header, rows, (), keys, _headings(table))

    def blocks(self, body: Sequence[n.Node], action: n.Block | None, hidden: set[str]) -> Iterator[Section]:
        for block in (node for node in body if isinstance(node, n.Block)):
            repeated = self.block_names[block.name.name] > 1
            title = _title(block) + (f", for {spaced(action.name.name)}" if action and repeated else "")
            if block.kind == "ladder":
                owner = action.name.name if action else next(iter(self.workers), "")
                unseen = hidden | {name.name for name in block.parameters or ()}
                chart = ladder_chart(block, self.workers.get(owner), unseen, self.words)
                yield Section("Charts", title, block.description, *chart)
            elif block.kind == "modifiers":
                yield self._modifiers(block, title)
            elif block.kind == "cases":
                yield self._cases(block, title)
            elif block.kind == "action":
                yield from self._action(block)
                yield from self.blocks(block.body, block, hidden)
            elif block.kind == "each":
                inner = {line.name.name for line in (block, *block.body) if isinstance(line, n.Named)}
                yield from self.blocks(block.body, action, hidden | inner)

    def _modifiers(self, block: n.Block, title: str) -> Section:
        rows: Rows = []
        for line in (line for line in block.body if isinstance(line, n.Modifier)):
            when = self.words.test(line.condition) if line.condition else ""
            rows.append((capital(self.words.sentence(line.text, "")), self.words.signed(line.value), when))
        bounds = (("at least", block.bounds.least), ("at most", block.bounds.most))
        cap = joined([f"{word} {self.words.say(bound)}" for word, bound in bounds if bound], "and")
        notes = [f"The total is {cap}."] if cap else []
        return Section("Modifiers", title, block.description, ("Modifier", "Adds", "Only if"), rows, notes)

    def _cases(self, block: n.Block, title: str) -> Section:
        arms = [line for line in block.body if isinstance(line, n.Arm)]
        rows: Rows = [(self.words.test(a.test) if a.test else "otherwise", self.words.say(a.value)) for a in arms]
        return Section("Special cases", title, block.description, ("The first that holds", "Gives"), rows)

    def _action(self, block: n.Block) -> Iterator[Section]:
        like = [f"The rest is as for {self.words.say(block.subject)}."] if block.subject else []
        rows = [*self._steps(block.body)]
        yield Section("Actions", _title(block), block.description, ("Work out", "How"), rows, like)
        refusals = [line for line in block.body if isinstance(line, n.Message) and line.kind == "refuse"]
        rows = [
            (self.words.test(line.condition) if line.condition else "always", self.words.sentence(line.text))
            for line in refusals
        ]
        yield Section("Actions", f"{_title(block)}: what is not allowed", "", ("When", "Why"), rows)

    def _steps(self, body: Sequence[n.Node], loop: str = "") -> Iterator[tuple[str, ...]]:
        say, each = self.words.say, f" (each {loop})" if loop else ""
        for line in body:
            condition = getattr(line, "condition", None)
            when = f"if {self.words.test(condition)}" if condition else ""
            only = f" (only {when})" if when else ""
            if isinstance(line, n.Block) and line.kind == "each" and line.subject:
                yield f"Each {spaced(line.name.name)}", say(line.subject)
                yield from self._steps(line.body, spaced(line.name.name))
            elif isinstance(line, n.Definition | n.Show) and line.value:
                yield _title(line) + each, self._meaning(line) + ("" if isinstance(line.value, n.Conditional) else only)
            elif isinstance(line, n.Next):
                yield f"{capital(spaced(line.state.name))} afterwards", say(line.value) + only
            elif isinstance(line, n.Stop):
                yield f"Stop after a {loop}", when
            elif isinstance(line, n.Message) and line.kind == "note":
                yield f"Note{each}", self.words.sentence(line.text) + only

    def _meaning(self, line: n.Definition | n.Show) -> str:
        assert line.value
        about = line.description if isinstance(line, n.Definition) and not line.assumed else ""
        return f"{about.rstrip('.')}: {self.words.say(line.value)}" if about else self.words.say(line.value)

    def _inputs(self) -> list[Binding]:
        scopes = (self.model.file, *self.model.actions.values())
        bindings = (each for scope in scopes for each in scope.names.values() if each.kind in INPUT_KINDS)
        return list({each.node: each for each in reversed([*bindings])}.values())[::-1]

    def _usual(self, binding: Binding) -> str:
        assert isinstance(binding.node, n.Input)
        return input_info(binding).default or (self.words.say(binding.node.value) if binding.node.value else "")

    def _about(self, binding: Binding) -> str:
        assert binding.domain
        kind = binding.domain.type
        choices = f" ({joined(kind.choices(), 'or')})" if kind.kind == "text" and kind.choices() else ""
        return (binding.description + choices).strip()

    def glossary(self) -> Iterator[Section]:
        declared = [each for each in self._inputs() if isinstance(each.node, n.Input)]
        for chapter, title, first, kinds in (
            ("Options", "", "Option", ("option",)),
            ("Terms", "Before a roll", "Term", ("input", "state")),
        ):
            chosen = [each for each in declared if each.kind in kinds]
            rows: Rows = [(_term(each), self._about(each), self._usual(each)) for each in chosen]
            yield Section(chapter, title, "", (first, "What it is", "Usually"), rows)
        body = self.model.merged.body
        rows = [(_title(line), self._meaning(line)) for line in _definitions(body) if self._needs_listing(line)]
        rows += [(_title(s), ", ".join(level.name for level in s.levels)) for s in body if isinstance(s, n.Scale)]
        rows += [(f"1 {unit.name.name}", self.words.say(unit.size)) for unit in body if isinstance(unit, n.Unit)]
        yield Section("Terms", "Other terms", "", ("Term", "What it is"), rows)
        rows = [(_title(line), capital(line.description)) for line in _definitions([*lines_of(body)]) if line.assumed]
        yield Section("Assumptions", "", "Where the source is silent", ("About", "These rules assume"), rows)

    def _needs_listing(self, line: n.Definition) -> bool:
        """A figure with no description is already given wherever it is used."""
        return bool(line.description) or not is_figure(line.value) or line.name.name not in self.words.definitions


def _definitions(body: Sequence[n.Node]) -> list[n.Definition]:
    return [line for line in body if isinstance(line, n.Definition)]
