"""What a player must know before a roll, and the scales and units that the rules are in."""

import re
from collections.abc import Iterable, Iterator

from ruledsl.checker.model import Model
from ruledsl.functions.dice import EXPLODE
from ruledsl.publish.handout.document import PrintedLine
from ruledsl.publish.handout.lines import LineWriter, in_passing, title
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.dice import Dice
from ruledsl.values.types import item_type
from ruledsl.wording import capital, joined, spaced

_UNUSUAL_DICE = {
    "!": PrintedLine(", marked “!”: whenever one shows its highest face, roll it again and add.", "Exploding dice"),
    "dF": PrintedLine(" is a die that shows −1, 0 or +1.", "dF"),
    r"d66\b": PrintedLine(" is two d6, read as tens and units.", "d66"),
}


def input_line(binding: Binding, writer: LineWriter) -> PrintedLine:
    """Such as "**Cover**: what the target is behind; none or full; usually none."."""
    assert binding.domain
    kind, least, most = binding.domain
    item = item_type(kind)
    said = [in_passing(binding.description)] if binding.description else []
    if item.kind == "text" and item.choices():
        said.append(joined(item.choices(), "or"))
    elif item.kind == "row" and not said:
        said.append(f"from the {spaced(getattr(item, 'name', '')).removesuffix(' table')} table")
    if most is not None or (least is not None and writer.full):
        low, high = (None if bound is None else item.show(bound) for bound in (least, most))
        said.append(f"{low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}")
    if binding.term:
        said.append(f"{'at first' if binding.kind == 'state' else 'usually'} {writer.words.say(binding.term)}")
    return PrintedLine(f": {'; '.join(said)}." if said else "", title(binding), binding.span in writer.changed)


def notation(model: Model, terms: Iterable[Term], hidden: set[str]) -> Iterator[PrintedLine]:
    """Unusual dice, scales and units."""
    cells = (cell for table in model.tables.values() for row in table.rows for cell in row.cells)
    values = [*cells, *(term.operation if isinstance(term, t.Apply) else term.fixed for term in terms)]
    dice = " ".join(str(value) if isinstance(value, Dice) else "!" * (value is EXPLODE) for value in values)
    yield from (line for mark, line in _UNUSUAL_DICE.items() if re.search(mark, dice))
    for name, scale in model.scales.items():
        if name not in hidden:
            yield PrintedLine(f", from low to high, 1 apart: {', '.join(scale.levels)}.", capital(spaced(name)))
    for unit in model.merged.body:
        if isinstance(unit, n.Unit) and unit.name.name not in hidden:
            yield PrintedLine(f" is {' '.join(unit.size.span.text.split())}.", f"1 {unit.name.name}")
