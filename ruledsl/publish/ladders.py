"""A ladder as a chart for players. One that reads a table gets a line of figures for each row of it."""

import re
from typing import NamedTuple

from ruledsl.api.action import Action
from ruledsl.compiler.failures import Failed
from ruledsl.diagnostics import RuleError
from ruledsl.engine.program import formulas_function
from ruledsl.engine.sources import Source
from ruledsl.publish.wording import Wording, capital, joined, spaced
from ruledsl.syntax import nodes as n
from ruledsl.terms.dependencies import inputs_read, reachable
from ruledsl.terms.kinds import Cell, Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.numbers import Number
from ruledsl.values.tables import Table
from ruledsl.values.types import Value

Rows = list[tuple[str, ...]]

# A ladder that goes on for ever is continued until it has this many steps.
_FEWEST_STEPS = 4


class LadderChart(NamedTuple):
    header: tuple[str, ...]
    rows: Rows
    notes: list[str]


def ladder_chart(ladder: n.Block, action: Action | None, hidden: set[str], words: Wording) -> LadderChart:
    """`hidden` names are the ladder's parameters and those of a pass, which mean nothing outside it."""
    assert ladder.subject
    subject = words.say(ladder.subject)
    steps = [line for line in ladder.body if isinstance(line, n.Arm) and line.test]
    ending = ladder.body[-1]
    notes = [f"Beyond the last step: {_ending(ending, words)}."]
    if action and (chart := _Figures(steps, ending, action, hidden, words).chart(subject, spaced(ladder.name.name))):
        return chart._replace(notes=[*chart.notes, *notes])
    rows: Rows = [(f"up to {words.say(step.test)}", words.say(step.value)) for step in steps if step.test]
    return LadderChart((capital(subject), "Result"), [*rows, ("beyond that", _ending(ending, words))], [])


def _ending(line: n.Node, words: Wording) -> str:
    if isinstance(line, n.Arm):
        return words.say(line.value)
    assert isinstance(line, n.Repeating)
    stride, amount = words.say(line.stride), words.signed(line.value)
    if line.kind == "each further":
        return f"{amount} for each further {stride}, or part of it"
    if line.kind == "each times":
        return f"{amount} each time that the last limit {'doubles' if stride == '2' else f'is multiplied by {stride}'}"
    return f"the steps repeat at {stride} times their limits, with {amount} each time round"


class _Figures:
    def __init__(self, steps: list[n.Arm], ending: n.Node, action: Action, hidden: set[str], words: Wording) -> None:
        self.steps = steps
        self.ending = ending
        self.action = action
        self.words = words
        nodes = [node for step in steps for node in (step.test, step.value)]
        nodes += [ending.stride, ending.value] if isinstance(ending, n.Repeating) else []
        self.terms = {node: term for node in nodes if node and (term := self._term(node, hidden))}
        read = list(reachable(self.terms.values()))
        self.inputs = inputs_read(self.terms.values())
        self.links = [t.column for t in read if isinstance(t, Cell) and t.type.kind == "row"]

    def _term(self, node: n.Node, hidden: set[str]) -> Term | None:
        if isinstance(node, n.Refusal) or hidden & {*re.findall(r"\w+", node.span.text)}:
            return None
        try:
            term = self.action.check(node)
        except RuleError:
            return None
        return None if term.random else term

    def chart(self, subject: str, outcome: str) -> LadderChart | None:
        chosen = [each for each in self.inputs if each.domain and isinstance(each.domain.type, Table)]
        if not chosen:
            return None
        self.work_out = formulas_function(self.action.scope, [*self.terms.values()], self.action.limits)
        picked = max(chosen, key=lambda binding: binding.term is None)
        assert picked.domain and isinstance(picked.domain.type, Table)
        lines = {row: line for row in picked.domain.type.rows if (line := self._line(picked, row.name))}
        if not lines:
            return None
        title, named = self._named(picked, picked.domain.type, lines)
        limits, results = ({tuple(step[part] for step in line) for line in named.values()} for part in (0, 1))
        if len(results) == 1:
            texts = results.pop()
            plus = "+" if any(text.startswith(("-", "−")) for text in texts) else ""
            signed = [plus + text if text[:1].isdigit() and text != "0" else text for text in texts]
            header = tuple(capital(text if text[:1].isalpha() else f"{outcome} {text}") for text in signed)
            notes = [f"Each figure is the greatest {subject} for the result above it."]
            rows = [(name, *(limit for limit, _ in line)) for name, line in named.items()]
        elif len(limits) == 1:
            header, notes = tuple(f"{capital(subject)} up to {limit}" for limit in limits.pop()), []
            rows = [(name, *(result for _, result in line)) for name, line in named.items()]
        else:
            header, notes = tuple(f"Step {n + 1}" for n in range(max(map(len, named.values())))), []
            rows = [(name, *(f"up to {limit}: {result}" for limit, result in line)) for name, line in named.items()]
        if others := [spaced(each.name) for each in self.inputs if each is not picked]:
            notes.append(f"These are the usual figures, which {joined(others, 'or')} can change.")
        return LadderChart((capital(spaced(title)), *header), rows, notes)

    def _named(
        self, picked: Binding, table: Table, lines: dict[Value, list[tuple[str, str]]]
    ) -> tuple[str, dict[str, list[tuple[str, str]]]]:
        """Go by a linked row, such as the class of a gun, if that alone decides the figures."""
        for column in (link for link in self.links if link in table.columns):
            pairs = [(row.cells[column.position], line) for row, line in lines.items()]
            named = {link.key: line for link, line in pairs if link}
            if all(link and named[link.key] == line for link, line in pairs):
                return column.name, named
        return picked.name, {row.name: line for row, line in lines.items()}

    def _line(self, picked: Binding, row: str) -> list[tuple[str, str]]:
        """Each step's limit and result for one row. It is empty if the row lacks a figure for a limit."""
        values = self._values({picked.name: row})
        if not all(step.test in values for step in self.steps):
            return []

        def shown(node: n.Node | None, value: Value = None) -> str:
            assert node
            if node not in values:
                return self.words.say(node)
            return self.terms[node].type.show(values[node] if value is None else value)

        line = [(shown(step.test), shown(step.value)) for step in self.steps]
        ending, last = self.ending, self.steps[-1]
        if isinstance(ending, n.Repeating) and ending.kind != "repeat times" and last.test:
            parts: list[Value] = [values.get(node) for node in (last.test, last.value, ending.stride, ending.value)]
            limit, result, stride, amount = parts
            while len(line) < _FEWEST_STEPS and all(isinstance(part, Number) for part in parts):
                limit, result = limit * stride if ending.kind == "each times" else limit + stride, result + amount
                line.append((shown(last.test, limit), shown(last.value, result)))
        return line

    def _values(self, request: dict[str, str]) -> dict[n.Node | None, Value]:
        values = self.work_out(Source(self.action.limits), *self.action.reader.read(request))
        return {node: value for node, value in zip(self.terms, values, strict=True) if not isinstance(value, Failed)}
