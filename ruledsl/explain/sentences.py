"""The sentences that say which step of a ladder, or which case, was used."""

from ruledsl.engine.recording import Entry
from ruledsl.explain.formulas import is_comparison, outcome, shown, with_values, written
from ruledsl.syntax import nodes as n
from ruledsl.terms.kinds import Arm
from ruledsl.terms.scopes import Binding
from ruledsl.values.numbers import Number


def sentence(entry: Entry, owner: Binding) -> str:
    """The sentence for a ladder, or for cases that have a description. Any other term has none."""
    if not isinstance(owner.node, n.Block) or entry.term is not owner.term:
        return ""
    about = owner.description or owner.name.replace("_", " ")
    if entry.op == "ladder":
        about = about if about[1:2].isupper() else about[0].lower() + about[1:]
        return f"{_position(entry.children[0], _limit(entry))}, so {about} is {shown(entry)}."
    if entry.op == "cases" and owner.description:
        return f"{about[0].upper()}{about[1:]} is {shown(entry)}{_because(entry)}."
    return ""


def _because(cases: Entry) -> str:
    """The test that held or, for `otherwise`, the last comparison that did not. One that rolls has a line already."""
    for test in cases.children[-2:-1]:
        text, rolls = with_values(test)
        if not rolls and (test.value or is_comparison(outcome(test))):
            return f", because {text}"
    return ""


def _limit(ladder: Entry) -> Number:
    """The limit of the step that was used. Past the written steps, that is one of them, grown by the ending."""
    subject, *parts = ladder.children
    ending = ladder.term.ending
    kind = "otherwise" if isinstance(ending, Arm) else ending.growth.words
    limit_terms = set(ladder.term.limits)
    limits: list[Number] = [part.value for part in parts if part.term in limit_terms]
    value: Number = subject.value
    last = max(limits)
    if value <= last or kind == "otherwise":
        return last
    stride: Number = next(part.value for part in parts if part.term is ending.stride)
    if kind == "each further":
        return last - (last - value) // stride * stride
    growth = stride
    while last * growth < value:
        growth *= stride
    return min(limit * growth for limit in (limits if kind == "repeat times" else [last]) if limit * growth >= value)


def _position(subject: Entry, limit: Number) -> str:
    name, value, mark = written(subject), shown(subject), subject.term.type.show(limit)
    if subject.term.type.kind == "distance":
        return f"{name} {value} is {'beyond' if subject.value > limit else 'within'} {mark}"
    if subject.value == limit:
        return f"{name} is {value}"
    return f"{name} is {value} ({'above' if subject.value > limit else 'up to'} {mark})"
