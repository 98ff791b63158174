"""Gives a symbol another name everywhere, if that changes nothing else."""

import re
from collections import Counter
from collections.abc import Sequence

from ruledsl.diagnostics import RuleError
from ruledsl.editing.analysis import Analysis
from ruledsl.editing.places import Place, edited
from ruledsl.values.tables import Column
from ruledsl.values.text import quoted
from ruledsl.values.units import BUILT_IN_UNITS

_BRACKETS = re.compile(r" ?[(\[].*")


def renamable(analysis: Analysis, offset: int) -> Place:
    """The name at an offset. Raises `RuleError`, with the reason, unless the author can rename it."""
    found = analysis.symbol_at(offset)
    if found is None or found[0].meaning.kind == "band":
        raise _refusal("there is no name here", "put the cursor on a name")
    symbol = found[0]
    name = symbol.meaning.name
    if symbol.definition is None or (symbol.meaning.kind == "unit" and name in BUILT_IN_UNITS):
        raise _refusal(f"{name} is part of the language", "only your own names can be renamed")
    for place in map(analysis.place, symbol.spans):
        if not place.file.is_editable:
            raise _refusal(f"{name} is in {place.file.name}, which cannot be edited here", "keep this name")
    return found[1]


def rename(analysis: Analysis, offset: int, name: str, others: Sequence[Analysis] = ()) -> list[tuple[Place, str]]:
    """The edits. `others` are of files that may use the name too, such as the house rules on this one."""
    renamable(analysis, offset)
    name = name.strip()
    if not name or not name.isprintable() or set(name) & set('"|,\\{}=#'):
        raise _refusal(f"{quoted(name)} cannot be a name", 'leave out the signs " | , \\ { } = and #')
    thing = (found := analysis.symbol_at(offset)) and found[0].meaning.thing
    edits = [(place, name + _unit_in(place, name, thing)) for place in analysis.uses(offset, others)]
    texts = {place.file.path: edited(place.file, edits) for place, _ in edits}
    for before in (analysis, *(other for other in others if other.file.path in texts)):
        unsaved = {**before.unsaved, **{path: text for path, text in texts.items() if path}}
        path = before.file.path
        _require_same_meaning(before, Analysis(texts[path], path, unsaved, before.name), name)
    return edits


def _unit_in(place: Place, name: str, thing: object) -> str:
    """The ` (yd)` of a heading like `Short (yd)`. It stays, since it is what makes the column's numbers distances."""
    found = _BRACKETS.search(place.text)
    return found[0] if found and isinstance(thing, Column) and thing.unit and not _BRACKETS.search(name) else ""


def _require_same_meaning(before: Analysis, after: Analysis, name: str) -> None:
    """A name that is taken gives a new mistake, or else draws uses away from the thing that had it."""
    old = Counter(each.code for each in before.diagnostics if each.severity == "error")
    for each in after.diagnostics:
        if each.severity == "error":
            old[each.code] -= 1
            if old[each.code] < 0:
                raise _refusal(f"with the name {quoted(name)}, {each.message}", "pick another name")
    if _shape(before) != _shape(after):
        raise _refusal(f"{quoted(name)} would be mixed up with something else", "pick another name")


def _shape(analysis: Analysis) -> Counter[tuple[tuple[str, int], ...]]:
    """The lines on which each symbol stands."""
    return Counter(tuple((at.source.name, at.line) for at in each.spans) for each in analysis.references.symbols)


def _refusal(message: str, hint: str) -> RuleError:
    return RuleError("bad-rename", message, hint=hint)
