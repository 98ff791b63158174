"""What to say about a name: its type, its description, its rule in words, and where it is from."""

from typing import NamedTuple

from ruledsl.editing.analysis import Analysis
from ruledsl.editing.links import Definition
from ruledsl.editing.places import Place
from ruledsl.functions.entries import BuiltIn
from ruledsl.terms import kinds as t
from ruledsl.terms.scopes import INPUT_KINDS, Binding, Scope
from ruledsl.values.numbers import divide, show_number
from ruledsl.values.tables import Column, Row, Table, as_heading
from ruledsl.values.text import listing
from ruledsl.values.types import Scale
from ruledsl.wording import Wording, capital

_MOST_LINES = 14


class Hover(NamedTuple):
    """All plain text. `rule` has a line for each step, case, modifier or cell."""

    place: Place
    name: str
    type: str
    description: str
    rule: tuple[str, ...]
    origin: str


def hover(analysis: Analysis, offset: int) -> Hover | None:
    found = analysis.symbol_at(offset)
    if found is None:
        return None
    symbol, place = found
    meaning = symbol.meaning
    kind, description, rule = _about(meaning, analysis)
    spans = dict.fromkeys([*symbol.definitions[:1], *filter(None, [meaning.span])])
    where = ", and again in ".join(f"{analysis.place(span).file.name}, line {span.line}" for span in spans)
    rule = [*rule[:_MOST_LINES], *["…"] * (len(rule) > _MOST_LINES)]
    name = meaning.thing.usage if isinstance(meaning.thing, BuiltIn) else meaning.name
    name = as_heading(name) if isinstance(meaning.thing, Column) else name
    return Hover(place, name, kind, description, tuple(rule), f"Defined in {where}" if where else "Built in")


def type_words(binding: Binding) -> str:
    if binding.domain:
        kind = binding.domain.type
        return f"{binding.kind}: {kind.noun if isinstance(kind, Table) else binding.domain.describe()}"
    if binding.kind in ("formula", "loop", "parameter"):
        return {"formula": "a formula", "loop": "the passes of an `each`", "parameter": "a parameter"}[binding.kind]
    return binding.term.type.noun if binding.term else "its formula has a mistake"


def column_type(column: Column) -> str:
    return column.domain.type.noun if isinstance(column.domain.type, Table) else column.domain.describe()


def _about(meaning: Definition, analysis: Analysis) -> tuple[str, str, list[str]]:
    thing, owner = meaning.thing, meaning.owner
    match thing:
        case Binding():
            return type_words(thing), thing.description, _rule(_as_called(thing, analysis))
        case BuiltIn():
            return "a function", thing.help, []
        case Scope():
            return "an action", thing.description, [f"It shows {listing(thing.outputs) or 'nothing'}."]
        case Table():
            lines = [f"Columns: {listing(as_heading(each.name) for each in thing.columns)}"]
            return "a table", thing.description, [*lines, f"Rows: {listing(row.name for row in thing.rows)}"]
        case Scale():
            return "a scale", "", [f"Levels: {listing(thing.levels)}"]
        case Column() if isinstance(owner, Table):
            return f"a column of {owner.name}: {column_type(thing)}", "", []
        case Row() if isinstance(owner, Table):
            cells = ((each.name, thing.printed(each.position)) for each in owner.columns[len(owner.keys) :])
            return owner.noun, "", [f"{as_heading(name)}: {text}" for name, text in cells if text]
    if isinstance(owner, Scale):
        number = owner.names.exact[meaning.name]
        return owner.noun, f"It counts as {number}.", [f"Levels: {listing(owner.levels)}"]
    if owner:
        return "a choice", "", [f"It is {owner.describe()}."]
    units = analysis.model.units
    metres = show_number(divide(units.get(meaning.name, 0), units.get("m", 1)))
    return "a unit of distance", "", [f"1 {meaning.name} is {metres} m."] * (meaning.name != "m")


def _as_called(binding: Binding, analysis: Analysis) -> Binding:
    """A formula with parameters has a term only where it is called."""
    calls = (each.binding for _, each in analysis.checked.meanings if isinstance(each, t.Call))
    return next((each for each in calls if each.node is binding.node), binding)


def _rule(binding: Binding) -> list[str]:
    words, term = Wording(), binding.term
    if term is None or isinstance(term, t.StandIn):
        return []
    if binding.kind in INPUT_KINDS:
        return [f"If it is not given: {words.say(term)}"]
    if isinstance(term, t.Modifiers):
        only = [f"Only the {term.only} of these counts:"] if term.only else []
        return [*only, *(_modifier(line, words) for line in term.lines)]
    if isinstance(term, t.Ladder):
        steps = (f"up to {words.say(a)}: {words.say(b)}" for a, b in zip(term.limits, term.results, strict=True))
        return [f"By {words.say(term.subject)}:", *steps, f"beyond that: {words.ending(term)}"]
    if isinstance(term, t.Cases) and not binding.sentence:
        cases = (f"If {words.test(a)}: {words.say(b)}" for a, b in zip(term.tests, term.results, strict=True))
        return [*cases, f"Otherwise: {words.say(term.default)}"]
    return [capital(words.meaning(binding))]


def _modifier(line: t.Modifier, words: Wording) -> str:
    test = "" if isinstance(line.test, t.Constant) else f", if {words.test(line.test)}"
    return f"{words.text(line.words)} {words.signed(line.amount)}{test}"
