"""What house rules change in a handout. It is found by writing the handout without them too, and comparing.

That marks a changed figure everywhere that it shows, such as in a range chart that reads a changed table.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import RulesetError
from ruledsl.publish.sections import Section
from ruledsl.publish.wording import joined

_MOST_NAMED = 12


class Changes(NamedTuple):
    """`cells` holds the row and column of each changed cell. A new row has only its first cell there."""

    is_new: bool
    cells: set[tuple[int, int]]
    notes: set[str]
    summary: list[str]


def without_house_rules(rules: Ruleset) -> Ruleset:
    """The first of the files that is a game in itself. One with no actions is only a base to build a game on."""
    base = rules
    with suppress(RulesetError):  # Nor is a file a game if it lacks something that the next one supplies.
        while (parent := base.parent) and parent.model.actions:
            base = parent
    return base


def _keyed(section: Section) -> dict[tuple[tuple[str, ...], int], dict[str, str]]:
    seen: Counter[tuple[str, ...]] = Counter()
    rows = {}
    for row in section.rows:
        key = row[: section.keys]
        seen[key] += 1
        rows[key, seen[key]] = dict(zip(section.header[section.keys :], row[section.keys :], strict=False))
    return rows


def _names(keys: list[tuple[str, ...]]) -> str:
    names = [f"“{', '.join(key)}”" for key in keys]
    return joined(names if len(names) <= _MOST_NAMED else [*names[:_MOST_NAMED], "more"], "and")


def compared(section: Section, old: Section | None) -> Changes:
    name = section.title or section.chapter
    if old is None and section.title:
        return Changes(True, set(), set(), [f"{name} is new."])
    old = old or section._replace(rows=[])
    now, before = _keyed(section), _keyed(old)
    cells, lines = set(), []
    for number, (key, row) in enumerate(now.items()):
        if key not in before:
            cells.add((number, 0))
            continue
        for place, (column, text) in enumerate(row.items(), section.keys):
            if text != (was := before[key].get(column, "")):
                cells.add((number, place))
                what = ", ".join([*key[0], column] if len(row) > 1 and column not in ("Adds", "Usually") else key[0])
                lines.append(f"{name}, {what}: now “{text or 'none'}”, was “{was or 'none'}”.")
    if len(lines) > _MOST_NAMED:
        lines = [f"{name}: {len(lines)} entries are changed."]
    for word, ours, theirs in (("adds", now, before), ("drops", before, now)):
        if keys := [key for key, count in ours if (key, count) not in theirs]:
            lines.append(f"{name}: {word} {_names(keys)}.")
    notes = {note for note in section.notes if note not in old.notes}
    return Changes(False, cells, notes, [*lines, *(f"{name}: {note}" for note in section.notes if note in notes)])


def dropped(sections: list[Section], old: list[Section]) -> Iterator[str]:
    kept = {section[:2] for section in sections}
    return (f"{section.title or section.chapter} is no longer used." for section in old if section[:2] not in kept)
