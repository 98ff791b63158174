"""A formula as its author wrote it, with the values that it had: `natural 13 + bonus 5 >= armor class 14`."""

from collections.abc import Iterator

from ruledsl.engine.recording import Entry
from ruledsl.values.text import label

_FIGURES = ("read", "cell", "chosencell", "previous", "roll", "pool", "passes", "constant")
_OPPOSITE = {"=": "is not", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_PASSED_ON = ("arm", "assume", "cases", "define", "next", "otherwise", "within")


def shown(entry: Entry) -> str:
    text: str = entry.term.type.show(entry.value)
    return text


def operator(entry: Entry) -> str:
    name: str = entry.term.operation.name if entry.op == "apply" else entry.term.word if entry.op == "logic" else ""
    return name


def is_comparison(entry: Entry) -> bool:
    return operator(entry) in _OPPOSITE and not entry.term.each_item


def written(entry: Entry) -> str:
    """What the author calls a term, to start a sentence with."""
    return label(_own_name(entry)) or " ".join(entry.term.span.text[:200].split())


def _own_name(entry: Entry) -> str:
    name: str = entry.binding.name if entry.op == "read" else entry.term.column.name if entry.op == "cell" else ""
    return name


def throw(entry: Entry) -> str:
    """The dice of a roll, with their faces."""
    faces = " ".join(group.show_face(face) for group, faces in entry.thrown for face in faces)
    return f"{' x '.join(map(shown, entry.children))} [{faces}]"


def outcome(entry: Entry) -> Entry:
    """The part that gave a term its value: the branch that was taken, or the test that settled an `and` or an `or`."""
    while entry.op in _PASSED_ON or (entry.op == "logic" and entry.value is (entry.term.word == "or")):
        entry = entry.children[-1]
    return entry


def figures(entry: Entry) -> Iterator[Entry]:
    """The names, cells, rolls and numbers that went into a formula, in written order."""
    entry = outcome(entry)
    if entry.op in _FIGURES or entry.op in ("modifiers", "ladder"):
        yield entry
    elif entry.op != "given":
        for child in entry.children[: len(entry.term.parts)]:
            if child.value is not None:
                yield from figures(child)


def is_negation(entry: Entry) -> bool:
    return operator(entry) == "not" and not entry.term.each_item


def with_values(entry: Entry) -> tuple[str, list[Entry]]:
    """The text, and the rolls that it spells out."""
    rolls: list[Entry] = []
    return " ".join(_filled(entry, rolls).split()), rolls


def _filled(entry: Entry, rolls: list[Entry]) -> str:
    entry = outcome(entry)
    span = entry.term.span
    if entry.op in ("roll", "pool"):
        rolls.append(entry)
        return throw(entry)
    if entry.op in ("modifiers", "ladder"):
        return shown(entry)
    if operator(entry) == "key":
        return _filled(entry.children[0], rolls)
    if entry.op in ("read", "cell", "chosencell", "previous"):
        name = _own_name(entry).replace("_", " ") or written(entry)
        if entry.term.type.kind == "yes/no":
            return name if entry.value else f"not {name}"
        if entry.term.type.kind == "list":
            return f"{name} [{shown(entry)}]" if len(entry.value) <= 6 else name
        return f"{name} {shown(entry)}"
    if entry.op == "logic":  # No one part settled it, so those that the dice had a say in tell the most.
        tests = [child for child in entry.children if child.term.random] or entry.children
        return f" {entry.term.word} ".join(_filled(test, rolls) for test in tests)
    if is_negation(entry):
        (negated,) = entry.children
        is_plain = outcome(negated).op in ("read", "cell") or is_comparison(outcome(negated))
        return _filled(negated, rolls) if is_plain else f"{_filled(negated, rolls)}: {shown(negated)}"
    if is_comparison(entry) and not entry.value:  # Say what is so, and not the test that failed.
        return f" {_OPPOSITE[operator(entry)]} ".join(_filled(side, rolls) for side in entry.children)
    parts, position = [], span.start
    inside = entry.children[: len(entry.term.parts)] if entry.op not in ("given", "passes") else []
    for child in sorted(inside, key=lambda child: child.term.span.start):
        own = child.term.span
        if child.value is not None and own.source is span.source and position <= own.start and own.end <= span.end:
            text = _filled(child, rolls)
            is_bracketed = outcome(child) is not child and outcome(child).op not in _FIGURES
            parts += [span.source.text[position : own.start], f"({text})" if is_bracketed else text]
            position = own.end
    text = "".join([*parts, span.source.text[position : span.end]])
    return f"{text} {shown(entry)}" if entry.op == "call" and entry.term.type.kind != "list" else text
