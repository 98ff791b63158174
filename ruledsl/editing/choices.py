"""Each kind of thing that completion can list."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ruledsl.api.offers import Offer, Rule, rules_of
from ruledsl.checker.model import Model
from ruledsl.editing.hover import column_type, type_words
from ruledsl.files.bundled import bundled_paths
from ruledsl.functions import BUILT_INS
from ruledsl.terms.growths import GROWTHS
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.tables import Table
from ruledsl.values.types import TEXT, Scale, Type

# For each kind of block, the lines that can start in it. The part between « and » is to be typed over.
_DEFINITIONS = {
    'input «distracted»: yes/no = no "What it means"': "Something that a roll is told",
    'option «deadly»: yes/no = no "What it does"': "An optional rule",
    'assume «bonus» = 2 "Why it is assumed"': "A figure that the book leaves open",
    'modifiers «bonuses» "What they add to"\n  flag braced +1 "Braced"\nend': "A list of modifiers to add up",
    "ladder «penalty» on 15 m\n  up to 10 m -> 0\n  otherwise  -> -2\nend": "A result for each band of a figure",
    'cases «outcome»\n  roll(d6) = 6 -> "critical"\n  otherwise    -> "normal"\nend': "The first result that fits",
}
_STEPS = {
    "show «result» = roll(d6)": "A result of the action",
    'note "«Words to show»" if yes': "A remark under the roll",
    "each «turn» in 1 to 3\n  show die = roll(d6)\nend": "Repeat some lines",
}
_LINES = {
    "file": {
        "replace ": "Change a number, a formula, a cell or a modifier",
        "add to ": "Add a row to a table, or a modifier",
        "remove ": "Take out a row or a modifier",
        'extends "«fudge-factor»"': "Make this file a house rule on another",
        'title "«My rules»"': "The name of the ruleset",
        'credit "«Who wrote it»"': "Whose work it is",
        'handout "«A paragraph»"': "Words of your own for the players",
        'table «guns» "What it lists"\n  | name   | damage |\n  | Pistol | 3      |\nend': "A table",
        'action «shoot» "What it does"\n  show result = roll(d6)\nend': "Something to roll",
        'example "«What it shows»"\n  run attack\n  expect yes\nend': "A test of the rules",
        'state «heat»: whole = 0 "What it counts"': "Something that is kept from roll to roll",
        "scale «Size» from 0: Small, Medium, Large": "Names for a run of numbers",
        "unit «hex» = 2 m": "A unit of distance",
        **_DEFINITIONS,
    },
    "action": {
        **_STEPS,
        'refuse "«Why not»" if no': "Forbid the action",
        "next ": "Change a state",
        "always ": "A promise that every request must keep",
        **_DEFINITIONS,
    },
    "each": {**_STEPS, "stop if ": "End the repeats early", **_DEFINITIONS},
    "modifiers": {'flag «braced» +1 "Braced"': "A modifier with a box to tick", '-1 "Words" if «yes»': "A modifier"},
    "ladder": {
        "up to «10 m» -> 0": "A step",
        "otherwise -> «0»": "The result past the last step",
        **{f"{growth.words} «{growth.sample}» add -1": growth.help for growth in GROWTHS.values()},
    },
    "cases": {"otherwise -> «0»": "The result if no case fits"},
    "table": {'from "«guns.csv»"': "Rows from a spreadsheet"},
    "example": {
        "run ": "An action and its inputs",
        "dice ": "The dice for that roll",
        "expect ": "What must come out",
        'expect refused "«some of its words»"': "The rules must forbid it",
    },
}


class Choice(NamedTuple):
    """`name` is matched against what was typed, and so, more loosely, are `label` and `words`."""

    label: str
    name: str
    kind: str
    offer: Offer
    type: str = ""
    help: str = ""
    words: str = ""

    def quoted(self) -> "Choice":
        return self._replace(label=f'"{self.name}"', offer=Offer("", f'"{self.name}"'))


def word(name: str, kind: str, type: str = "", help: str = "") -> Choice:
    return Choice(name, name, kind, Offer("", name), type, help, help)


def _template(text: str) -> Offer:
    return Offer("", *re.split("[«»]", text))


def lines(block: str) -> Iterator[Choice]:
    for text, about in _LINES.get(block, {}).items():
        label = re.split('[«"]', text)[0].strip()
        yield Choice(label, label, "block", _template(text), about, _template(text).text, about)
    if block != "file":
        yield word("end", "keyword")


def keywords() -> Iterator[Choice]:
    return (word(each, "keyword") for each in ("if", "then", "else", "and", "or", "not", "otherwise", "yes", "no"))


def named(binding: Binding) -> Choice:
    choice = word(binding.name, binding.kind, type_words(binding), binding.description)
    parameters = ", ".join(each.name for each in getattr(binding.node, "parameters", None) or ())
    call = Offer("", f"{binding.name}(", parameters, ")")
    return choice._replace(offer=call) if binding.kind == "formula" else choice


def names(model: Model, scope: Scope) -> Iterator[Choice]:
    yield from (named(binding) for outer in scope.outwards() for binding in outer.names.values())
    for table in model.tables.values():
        yield word(table.name, "table", "a table", table.description)
    for scale in model.scales.values():
        yield from values(scale)
    for name, function in BUILT_INS.items():
        call = Offer("", f"{name}(", function.usage[len(name) + 1 : -1], ")")
        yield Choice(name, name, "function", call, function.usage, function.help, function.help)


def columns(table: Type) -> Iterator[Choice]:
    for column in table.columns if isinstance(table, Table) else ():
        yield word(column.word, "column", column_type(column))


def values(kind: Type) -> Iterator[Choice]:
    noun = "row" if isinstance(kind, Table) else "level" if isinstance(kind, Scale) else "choice"
    return (word(name, noun, "" if noun == "choice" else kind.noun) for name in kind.choices() if kind.kind != "yes/no")


def keys(table: Table, position: int) -> Iterator[Choice]:
    if table.keys == (TEXT,):
        return values(table)
    if table.keys[position:] and table.keys[position] is TEXT:
        return (word(row.cells[position], "row") for row in table.rows)
    return values(table.keys[min(position, len(table.keys) - 1)])


def units(model: Model) -> Iterator[Choice]:
    return (word(name, "unit", "a unit") for name in model.units)


def actions(model: Model) -> Iterator[Choice]:
    return (word(name, "action", "an action", action.description) for name, action in model.actions.items())


def types(model: Model) -> Iterator[Choice]:
    for text in ("whole", "number", "distance in «m»", "yes/no", "dice", "text", 'one of "«a»", "b"', "list of "):
        name = re.split(' in|[«"]', text)[0].strip()
        yield Choice(name, name, "keyword", _template(text))
    yield from (word(name, "table", kind.noun) for name, kind in (*model.tables.items(), *model.scales.items()))


def parents(path: Path | None) -> Iterator[Choice]:
    yield from (word(name, "file", "bundled") for name in bundled_paths())
    beside = sorted(path.parent.glob("*.rules")) if path else []
    yield from (word(each.name, "file") for each in beside if each != path)


def changes(model: Model, verb: str, typed: str) -> Iterator[Choice]:
    """Whole house rules that start with `verb`. There are many cells, so they wait until something is typed."""
    for rule in rules_of(model):
        for offer, words in _offers(rule, with_cells=bool(typed.strip())):
            if offer.text.startswith(verb):
                label = offer.text.partition("\n")[0]
                label = label.partition(" = ")[0] if offer.chosen or label.endswith('""') else label
                name = re.sub(r"^(?:add to|\w+) (?:(?:ladder|cases|input|option|state|scale|unit) )?", "", label)
                now = f"now {offer.chosen[:40]}" if verb == "rep" and offer.chosen else offer.title
                yield Choice(label[:100], name, "change", offer, now, rule.description, f"{words} {rule.description}")


def _offers(rule: Rule, with_cells: bool) -> Iterator[tuple[Offer, str]]:
    yield from ((offer, "") for offer in rule.offers)
    for line in rule.lines:
        pieces = line.pieces if rule.kind != "table" else line.pieces[1:] if with_cells else ()
        yield from ((offer, line.words) for offer in (*(piece.offer for piece in pieces), line.removal) if offer)
