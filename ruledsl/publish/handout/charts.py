"""Ladders and modifiers as small tables. A ladder that works its limits out from a row gets figures for each row."""

from collections.abc import Iterator, Sequence

from ruledsl.api.action import Action
from ruledsl.compiler.failures import Failed
from ruledsl.engine.program import formulas_function
from ruledsl.engine.sources import DiceSource
from ruledsl.functions.lists import LARGER
from ruledsl.publish.handout.document import Block, PrintedLine, PrintedTable, Section
from ruledsl.publish.handout.lines import LineWriter, headed, sentence, title
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import inputs_read, reachable
from ruledsl.terms.forms import form, unwrapped
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.tables import Row, Table
from ruledsl.values.text import fold
from ruledsl.values.types import Value
from ruledsl.wording import capital, joined, spaced
from ruledsl.wording.terms import table_name

_FEWEST_STEPS = 4  # A ladder that goes on for ever is continued until it has this many.

Rungs = list[tuple[str, str]]  # Each step's limit and result.


def chart(binding: Binding, writer: LineWriter, action: Action | None) -> Section:
    assert binding.term
    term = binding.term
    blocks = [*(_ladder(term, binding, writer, action) if isinstance(term, t.Ladder) else _modifiers(term, writer))]
    blocks[:0] = [PrintedLine(sentence(writer.words.text(binding.sentence)))] if binding.sentence else []
    return Section(headed(title(binding), binding.description), blocks, binding.span in writer.changed)


def _modifiers(total: Term, writer: LineWriter) -> Iterator[Block]:
    words = writer.words
    bounds: list[str] = []
    while isinstance(total, t.Apply):
        bounds.insert(0, f"at {'least' if total.operation is LARGER else 'most'} {words.say(total.args[1])}")
        total = total.args[0]
    assert isinstance(total, t.Modifiers)
    rows = []
    for line in total.lines:
        tests = line.test.tests if isinstance(line.test, t.Logic) and _is_flag(line.test.tests[0]) else [line.test]
        when = [words.test(test) for test in tests if not isinstance(test, t.Constant) and not _is_flag(test)]
        name = capital(words.text(line.words, "[]" if any(getattr(line.words, "pieces", ())) else "")) + (
            f" (if {joined(when, 'and')})" if when else ""
        )
        rows.append([PrintedLine(name, marked=writer.is_changed(line)), PrintedLine(words.signed(line.amount))])
    if rows:
        yield PrintedTable(("Modifier", "Adds"), rows)
    if total.only:
        yield PrintedLine(f"Of those that apply, only the {total.only} counts.")
    if bounds:
        yield PrintedLine(f"The total is {joined(bounds, 'and')}.")


def _is_flag(test: Term) -> bool:
    """Whether it is the yes/no input that this very line declares, of which the line's words say enough."""
    if not (isinstance(test, t.Read) and isinstance(test.binding.node, n.Name)):
        return False
    return test.binding.span == test.span


def _ladder(ladder: t.Ladder, binding: Binding, writer: LineWriter, action: Action | None) -> Iterator[Block]:
    words, subject = writer.words, writer.words.say(ladder.subject)
    ending, names = ladder.ending, [spaced(limit.column.name) for limit in ladder.limits if isinstance(limit, t.Cell)]
    beyond = writer.result(ending) if isinstance(ending, t.Arm) else words.ending(ladder)
    *said, beyond = _with_signs([*(writer.result(arm) for arm in ladder.results), beyond])
    rows = [
        [PrintedLine(f"up to {words.say(limit)}"), PrintedLine(result, marked=writer.is_changed(limit, arm))]
        for limit, result, arm in zip(ladder.limits, said, ladder.results, strict=True)
    ]
    last = PrintedLine(f"Beyond that: {beyond}.", marked=writer.is_changed(ending))
    header = capital(subject), capital(spaced(binding.name))
    if [*map(fold, names)] == [*map(fold, said)] and len({form(limit.parts) for limit in ladder.limits}) == 1:
        # Each result names the column that has its limit, so that table is the chart.
        row = ladder.limits[0].parts[0]
        assert isinstance(row.type, Table)
        text = f"In the {table_name(row.type)}, take the row for {words.say(row)}. The result is the first of "
        text += f"{joined(names, 'and')} whose figure {subject} does not exceed. {last.text}"
        yield PrintedLine(text, marked=last.marked or any(result.marked for _, result in rows))
    elif isinstance(ending, t.Arm):
        yield PrintedTable(header, [*rows, [PrintedLine("beyond that"), last._replace(text=beyond)]])
    else:
        yield from (PrintedTable(header, rows), last)
    if action:
        yield from _Figures(ladder, action).chart(subject)


def _with_signs(results: Sequence[str]) -> list[str]:
    """Among penalties, a bonus has its plus sign."""
    plus = "+" if any(text.startswith(("-", "−")) for text in results) else ""
    return [plus + text if text[:1].isdigit() and text != "0" else text for text in results]


class _Figures:
    """Saves a player the arithmetic in limits such as `gun.range * 2`."""

    def __init__(self, ladder: t.Ladder, action: Action) -> None:
        self.ladder = ladder
        self.action = action
        ending = ladder.ending
        more = [ending.stride, ending.amount] if isinstance(ending, t.Repeating) and not ending.growth.restarts else []
        self.terms: list[Term] = [*ladder.limits, *ladder.results, *more]
        self.read = [*reachable(self.terms)]

    def chart(self, subject: str) -> Iterator[Block]:
        inputs = inputs_read(self.terms)
        chosen = [(each, each.domain.type) for each in inputs if each.domain and isinstance(each.domain.type, Table)]
        is_printed = all(isinstance(unwrapped(term), t.Cell | t.Constant) for term in self.terms)
        if (is_printed and isinstance(self.ladder.ending, t.Arm)) or not chosen or not self._needs_only_a_request():
            return
        picked, table = max(chosen, key=lambda pair: pair[0].term is None)
        work_out = formulas_function(self.action.scope, self.terms, self.action.limits)
        found: dict[Row, Rungs] = {}
        for row in table.rows:
            values = work_out(DiceSource(self.action.limits), *self.action.reader.read({picked.name: row.name}))
            if not any(isinstance(value, Failed) for value in values):
                found[row] = self._rungs(values)
        if not found or (is_printed and len(self.ladder.limits) >= _FEWEST_STEPS):
            return
        heading, named = self._named(picked, table, found)
        others = [spaced(each.name) for each in inputs if each is not picked]
        unless = f", unless {joined(others, 'or')} changes it" if others else ""
        limits, results = ({tuple(rung[part] for rung in rungs) for rungs in named.values()} for part in (0, 1))
        if len(results) == 1:
            yield PrintedLine(f"The greatest {subject} for each result{unless}:")
            header, cells = _with_signs(results.pop()), "{0}"
        elif len(limits) == 1:
            yield PrintedLine(f"The result at each {subject}{unless}:")
            header, cells = [f"up to {limit}" for limit in limits.pop()], "{1}"
        else:
            yield PrintedLine(f"Worked out{unless}:")
            header, cells = [f"step {place}" for place, _ in enumerate(next(iter(named.values())), 1)], "up to {0}: {1}"
        rows = [
            [PrintedLine(name), *(PrintedLine(cells.format(*rung)) for rung in rungs)] for name, rungs in named.items()
        ]
        yield PrintedTable([*map(capital, (spaced(heading), *header))], rows)

    def _needs_only_a_request(self) -> bool:
        inputs = set(self.action.scope.inputs())
        return inputs >= set(inputs_read(self.terms)) and not any(
            term.random or isinstance(term, t.StandIn) for term in self.read
        )

    def _rungs(self, values: Sequence[Value]) -> Rungs:
        ladder, count = self.ladder, len(self.ladder.limits)
        rungs, more = [*zip(values[:count], values[count : 2 * count], strict=True)], values[2 * count :]
        while isinstance(ladder.ending, t.Repeating) and more and len(rungs) < _FEWEST_STEPS:
            (limit, result), (stride, amount) = rungs[-1], more
            rungs.append((ladder.ending.growth.grown(limit, stride), result + amount))
        kinds = [limit.type for limit in ladder.limits] + [ladder.limits[-1].type] * _FEWEST_STEPS
        return [
            (kind.show(limit), ladder.type.show(result)) for kind, (limit, result) in zip(kinds, rungs, strict=False)
        ]

    def _named(self, picked: Binding, table: Table, found: dict[Row, Rungs]) -> tuple[str, dict[str, Rungs]]:
        """Go by a linked row, such as the class of a gun, if that alone decides the figures."""
        links = [term.column for term in self.read if isinstance(term, t.Cell) and term.type.kind == "row"]
        for column in (link for link in links if link in table.columns):
            pairs = [(row.cells[column.position], rungs) for row, rungs in found.items()]
            named = {link.key: rungs for link, rungs in pairs if link}
            if all(link and named[link.key] == rungs for link, rungs in pairs):
                return column.name, named
        return picked.name, {row.name: rungs for row, rungs in found.items()}
