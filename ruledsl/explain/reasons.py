"""Breaks a recorded value into the figures that add up to it: each die, each modifier, each named amount."""

from collections import Counter
from typing import NamedTuple

from ruledsl.engine.recording import Entry
from ruledsl.explain.formulas import is_comparison, operator, outcome, shown, throw, with_values, written
from ruledsl.values.numbers import show_signed
from ruledsl.values.text import label

_PLAIN = ("read", "cell", "constant", "sum", "modifiers", "ladder", "call")


class Reason(NamedTuple):
    """A reason is `detail` if it is a roll or a modifier. It `covers` its rolls, and the definitions opened for it."""

    text: str
    detail: bool = False
    covers: tuple[Entry, ...] = ()
    is_formula: bool = False


def detailed(reasons: list[Reason]) -> bool:
    return any(reason.detail for reason in reasons)


def has_dice(entry: Entry) -> bool:
    return any(faces for _, faces in entry.thrown)


def roll_reason(entry: Entry, sign: int = 0) -> Reason:
    """Without a sign, a single die needs no total. Fudge dice always have one, since they are added to something."""
    total = ""
    if entry.op == "roll" and entry.value is not None:
        if sign or any(group.is_fudge for group, _ in entry.thrown):
            total = f" {show_signed((sign or 1) * entry.value)}"
        elif [entry.value] != [face for _, faces in entry.thrown for face in faces]:
            total = f" = {shown(entry)}"
    return Reason(throw(entry) + total, True, (entry,))


def formula_reason(entry: Entry) -> Reason:
    text, rolls = with_values(entry)
    return Reason(text, any(map(has_dice, rolls)), tuple(rolls), True)


class Reasons:
    """A name is opened up in place, unless it `stands_alone`: then it has a line of its own, and is only named."""

    def __init__(self, root: Entry) -> None:
        self._known: dict[tuple[Entry, int], list[Reason]] = {}
        entries = list(root.walk())
        self.is_shown = {entry.children[0].definition for entry in entries if entry.op == "show"}
        reads = Counter(entry.definition for entry in entries if entry.op == "read" and entry.term.random)
        self.stands_alone = self.is_shown | {definition for definition, count in reads.items() if count > 1}
        # What a pass works out for others to read has a line in that pass, too.
        passes = (entry for entry in entries if entry.op == "pass")
        self.stands_alone.update(step for each in passes for step in each.children if step.op == "define")

    def of(self, entry: Entry, sign: int = 0) -> list[Reason]:
        """`sign` is +1 or -1 for a later term of a sum, and 0 for a starting figure."""
        if (entry, sign) not in self._known:  # A bounded term is read with and without its sign, at every level.
            self._known[entry, sign] = self._of(outcome(entry), sign)
        return self._known[entry, sign]

    def _of(self, entry: Entry, sign: int) -> list[Reason]:
        op, children = entry.op, entry.children
        if op in ("roll", "pool"):
            return [roll_reason(entry, sign)] if has_dice(entry) else _named("", entry, sign)
        if op == "sum":
            signs = [(sign or 1) * own for own in entry.term.signs]
            signs[0] = signs[0] if sign or signs[0] < 0 else 0
            terms = [reason for child, own in zip(children, signs, strict=True) for reason in self.of(child, own)]
            if detailed(terms) or all(outcome(child).op in _PLAIN for child in children):
                return terms
        if op == "modifiers":
            lines = [line for line in children if line.op == "modifier" and line.value]
            return [
                Reason(f"{line.children[-1].value} {show_signed((sign or 1) * line.value)}", True) for line in lines
            ]
        if op == "call" and detailed(inner := self.of(children[-1], sign)):
            return inner
        if operator(entry) in ("smaller", "larger") and (bounded := self._bounded(entry, sign)):
            return bounded
        if is_comparison(entry) and detailed(sides := self._against(*children)):
            return sides
        if op == "lookup" and detailed(keys := [reason for key in children for reason in self.of(key)]):
            return keys
        if op == "read":
            return self._name(entry, sign)
        if op == "cell" and entry.term.type.kind == "number" and children[0].term.type.kind == "row":
            return _named(f"{shown(children[0])} {entry.term.column.name.replace('_', ' ')}", entry, sign or 1)
        if op in ("constant", "ladder", "cell"):
            return _named(written(entry) if op == "cell" else "", entry, sign)
        if op == "call" and sign:
            return _named(label(entry.binding.name), entry, sign)
        formula = formula_reason(entry)
        if not sign:
            return [formula]
        return [formula._replace(text=f"{formula.text} = {each.text}") for each in _named("", entry, sign)]

    def _name(self, entry: Entry, sign: int) -> list[Reason]:
        definition = entry.definition
        if definition and definition not in self.stands_alone:
            inner = self.of(definition, sign)
            if detailed(inner) or not entry.binding.name:
                return [reason._replace(covers=(*reason.covers, definition)) for reason in inner]
        return _named(written(entry), entry, sign)

    def _against(self, left: Entry, right: Entry) -> list[Reason]:
        mark = self.of(right)
        first, *rest = mark if len(mark) == 1 or detailed(mark) else [Reason(shown(right))]
        return [*self.of(left), first._replace(text=f"against {first.text}"), *rest]

    def _bounded(self, entry: Entry, sign: int) -> list[Reason]:
        """`max(0, ...)` and the like: the side with the working, and the bound only if it made a difference."""
        sides = [(child, self.of(child, sign)) for child in entry.children]
        if all(detailed(reasons) for _, reasons in sides):
            return []
        sides.sort(key=lambda side: (not detailed(side[1]), not side[0].term.random, side[0].op == "constant"))
        (main, reasons), (bound, _) = sides
        if outcome(bound).op not in _PLAIN or (bound.op != "constant" and any(reason.is_formula for reason in reasons)):
            return []
        if main.value == entry.value:
            return reasons
        words = f"{'at most' if operator(entry) == 'smaller' else 'at least'} {shown(bound)}"
        if sign:  # Among the terms of a sum, its parts would add up to something else than it counts for.
            inside = ", ".join([*(reason.text for reason in self.of(main)), words])
            amount = show_signed(sign * entry.value) if entry.term.type.kind == "number" else shown(entry)
            covers = tuple(covered for reason in reasons for covered in reason.covers)
            return [Reason(f"{'-' if sign < 0 else ''}({inside}) = {amount}", detailed(reasons), covers)]
        if len(reasons) == 1:
            return [reasons[0]._replace(text=f"{reasons[0].text} ({words})", detail=True)]
        return [*reasons, Reason(words)]


def _named(name: str, entry: Entry, sign: int) -> list[Reason]:
    if entry.term.type.kind == "number" and sign:
        return [Reason(f"{name} {show_signed(sign * entry.value)}".strip())] if entry.value else []
    return [Reason(f"{'less ' if sign < 0 else ''}{name} {shown(entry)}".strip())]
