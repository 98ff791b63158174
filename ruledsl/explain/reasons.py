"""Breaks a recorded value into the figures that add up to it: each die, each modifier, each named amount."""

from collections import Counter
from typing import NamedTuple

from ruledsl.engine.recording import Entry
from ruledsl.values.numbers import show_signed
from ruledsl.values.text import label

_PASSED_THROUGH = ("arm", "assume", "call", "cases", "define", "next", "otherwise", "within")


class Reason(NamedTuple):
    """A reason is `detail` if it is a roll or a modifier. It `covers` the roll and the definitions opened for it."""

    text: str
    detail: bool = False
    covers: tuple[Entry, ...] = ()


def shown(entry: Entry) -> str:
    return entry.term.type.show(entry.value)


def written(entry: Entry) -> str:
    """What the author calls a term."""
    if entry.op == "name" and entry.binding.name:
        return label(entry.binding.name)
    if entry.op == "field":
        return label(entry.term.data.name)
    return " ".join(entry.term.span.text.split())


def roll_reason(entry: Entry, sign: int = 0) -> Reason:
    """Without a sign, a single die needs no total."""
    faces = " ".join(group.show_face(face) for group, faces in entry.thrown for face in faces)
    if entry.op == "rolls":
        return Reason(f"{shown(entry.children[0])} x {shown(entry.children[1])} [{faces}]", True, (entry,))
    total = "" if entry.value is None else show_signed(sign * entry.value) if sign else shown(entry)
    return Reason(f"{shown(entry.children[0])} [{faces}] {'' if total == faces else total}".rstrip(), True, (entry,))


class Reasons:
    """A name is opened up in place, unless it `stands_alone`: then it has a line of its own, and is only named."""

    def __init__(self, root: Entry) -> None:
        entries = list(root.walk())
        self.is_shown = {entry.children[0].definition for entry in entries if entry.op == "show"}
        reads = Counter(entry.definition for entry in entries if entry.op == "name" and entry.term.random)
        self.stands_alone = self.is_shown | {definition for definition, count in reads.items() if count > 1}

    def of(self, entry: Entry, sign: int = 0) -> list[Reason]:
        """`sign` is +1 or -1 inside a sum, and 0 outside one."""
        op, children = entry.op, entry.children
        if op in ("roll", "rolls"):
            return [roll_reason(entry, sign)]
        if op == "sum":
            signs = [(sign or 1) * own for own in entry.term.data]
            return [reason for child, own in zip(children, signs, strict=True) for reason in self.of(child, own)]
        if op == "modifiers":
            lines = [line for line in children if line.op == "line" and line.value]
            return [
                Reason(f"{line.children[-1].value} {show_signed((sign or 1) * line.value)}", True) for line in lines
            ]
        if op in _PASSED_THROUGH:
            inner = self.of(children[-1], sign)
            return inner if op != "call" or _detailed(inner) else self._named(label(entry.binding.name), entry, sign)
        if op == "apply" and entry.term.data in ("min", "max"):
            return self._bounded(entry, sign)
        if op == "compare":
            left, right = (self.of(child) or self._named(written(child), child, 0) for child in children)
            return [*left, *_after("against", right)] if _detailed(left + right) else []
        if op == "name":
            return self._name(entry, sign)
        if op == "field" and entry.term.type.kind == "number" and children[0].term.type.kind == "row":
            return self._named(shown(children[0]), entry, sign)
        return (
            self._named("" if op == "const" else written(entry), entry, sign)
            if sign or op == "const" or not entry.term.random
            else []
        )

    def _name(self, entry: Entry, sign: int) -> list[Reason]:
        definition = entry.definition
        if definition and definition not in self.stands_alone:
            inner = self.of(definition, sign)
            if _detailed(inner) or not entry.binding.name:
                return [reason._replace(covers=(*reason.covers, definition)) for reason in inner]
        return self._named(written(entry), entry, sign)

    def _named(self, name: str, entry: Entry, sign: int) -> list[Reason]:
        if entry.term.type.kind == "number" and sign:
            return [Reason(f"{name} {show_signed(sign * entry.value)}".strip())] if entry.value else []
        return [Reason(f"{'less ' if sign < 0 else ''}{name} {shown(entry)}".strip())]

    def _bounded(self, entry: Entry, sign: int) -> list[Reason]:
        """`max(0, ...)` and the like: the side with the working, and the bound only if it made a difference."""
        sides = [(child, self.of(child, sign)) for child in entry.children]
        (bound, _), (main, reasons) = sorted(
            sides, key=lambda side: (_detailed(side[1]), len(side[1]), side[0].op != "const")
        )
        if all(_detailed(side) for _, side in sides):
            first, second = (self.of(child) for child in entry.children)
            which = f"the {'lower' if entry.term.data == 'min' else 'higher'} of"
            return [*_after(which, first), *_after("and", second), *(self._named("so", entry, sign) if sign else [])]
        if not _detailed(reasons) and len(reasons) < 2:
            return self._named(written(entry), entry, sign) if sign else []
        if main.value == entry.value:
            return reasons
        return [*reasons, Reason(f"{'at most' if entry.term.data == 'min' else 'at least'} {shown(bound)}")]


def _detailed(reasons: list[Reason]) -> bool:
    return any(reason.detail for reason in reasons)


def _after(words: str, reasons: list[Reason]) -> list[Reason]:
    return [*(first._replace(text=f"{words} {first.text}") for first in reasons[:1]), *reasons[1:]]
