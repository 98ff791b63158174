"""Decides what an explanation says. It only reads the record, and its words come from the ruleset.

Every die appears once. Modifiers appear in each working that they went into. A name that is not shown gets a line of
its own only if it has dice or modifiers that no other line has taken in.
"""

from ruledsl.check.model import Scope
from ruledsl.engine.frames import ABSENT, PLACE
from ruledsl.engine.recording import Entry
from ruledsl.explain.reasons import Reason, Reasons, roll_reason, shown, written
from ruledsl.explain.tree import Explanation, Line
from ruledsl.syntax import nodes as n
from ruledsl.values.numbers import Number
from ruledsl.values.text import label


def explain(root: Entry, seed: int | None, changes: list[str]) -> Explanation:
    """`changes` words each state that the action changed."""
    explainer = _Explainer(root)
    lines = explainer.scope(root)
    worded = [text for text, has_wording in explainer.results if has_wording]
    others = [text for text, has_wording in explainer.results if not has_wording]
    if worded and others:
        lines.append(Line("results", ", ".join(others)))
    lines += [Line("state", change) for change in changes]
    assert isinstance(root.what, Scope)
    return Explanation(", ".join(worded or others) or label(root.what.name), seed, tuple(lines))


class _Explainer:
    def __init__(self, root: Entry) -> None:
        self.root = root
        self.told: set[Entry] = set()
        self.reasons = Reasons(root)
        self.results: list[tuple[str, bool]] = []
        self.lines: dict[int, list[Line]] = {}
        self.current: list[Line] = []
        self.assumed: set[str] = set()
        self.ruled: set[Entry] = set()

    def scope(self, entry: Entry) -> list[Line]:
        outer = self.current
        self.current = self.lines[id(entry.frame)] = lines = []
        for step in entry.children:
            if step.op == "when" and step.value is not ABSENT:
                self._loose_dice(step.children[0])
                step = step.children[1]
            if step.op == "show":
                self._show(step, entry is self.root)
            else:
                self._loose_dice(step)
            if step.op == "note":
                lines.append(Line("note", step.children[-1].value))
        self.current = outer
        return lines

    def _loose_dice(self, entry: Entry) -> None:
        """Explain a part that has no working of its own, such as a condition."""
        if dice := self._visit([entry]):
            self.current.append(Line("working", reasons=tuple(reason.text for reason in dice)))

    def _show(self, entry: Entry, is_output: bool) -> None:
        value, *wording = entry.children
        kind, name = value.term.type, entry.term.data.replace("_", " ")
        has_wording = len(entry.term.args) > 1
        if has_wording:
            words = wording[-1].value if wording else ""
        else:
            words = (name if value.value else "") if kind.kind == "yes/no" else f"{name} {shown(value)}"
        definition = value.definition
        reasons = self._working(definition, always=True) if definition and definition not in self.told else []
        for part in wording:
            self._loose_dice(part)
        if is_output:
            if reasons:
                self.current.append(Line("working", shown(value), label(name), tuple(reasons)))
            if words and (has_wording or not (reasons or definition in self.ruled) or not self._any_worded()):
                self.results.append((words, has_wording))
        elif reasons or (words and not (self.current and self.current[-1].kind == "working")):
            self.current.append(Line("working", words or f"{name} {shown(value)}", "", tuple(reasons)))
        elif words:
            last = self.current[-1]
            self.current[-1] = last._replace(result=", ".join(filter(None, [last.result, words])))

    def _any_worded(self) -> bool:
        return any(
            entry.op == "show" and entry.term.args[1:]
            for step in self.root.children
            for entry in (step, *step.children)
        )

    def _working(self, definition: Entry, always: bool) -> list[str]:
        """The reasons for a name's value, after explaining whatever they rest on."""
        self.told.add(definition)
        reasons = self.reasons.of(definition) if definition.value is not None else []
        self.told.update(entry for reason in reasons for entry in reason.covers)
        reasons = self._visit(definition.children, definition) + reasons
        is_sum = always and len(reasons) > 1
        return [reason.text for reason in reasons] if is_sum or any(reason.detail for reason in reasons) else []

    def _visit(self, entries: list[Entry], owner: Entry | None = None) -> list[Reason]:
        """Give lines to the names, rules and passes under some entries, and return the dice that no line has."""
        dice: list[Reason] = []
        for entry in entries:
            if entry.op == "pass":
                self._pass(entry)
            elif entry.op == "define":
                dice += self._definition(entry)
            else:
                dice += self._visit(entry.children, entry if entry.op == "call" else owner)
                if entry.thrown and entry not in self.told:
                    self.told.add(entry)
                    dice.append(roll_reason(entry))
                if entry.value is not None and owner:
                    self._rule(entry, owner)
        return dice

    def _definition(self, entry: Entry) -> list[Reason]:
        binding = entry.binding
        if entry in self.told or not binding.name or binding.kind == "loop":
            return self._visit(entry.children, entry)
        outer = self.current
        self.current = self.lines.get(id(entry.frame), outer)
        reasons = self._working(entry, always=entry in self.reasons.is_shown)
        if reasons and entry.value is not None:
            value = shown(entry.children[-1])
            if self.current is self.lines[id(self.root.frame)]:
                self.current.append(Line("working", value, label(binding.name), tuple(reasons)))
            else:
                self.current.append(Line("working", f"{binding.name.replace('_', ' ')} {value}", "", tuple(reasons)))
        elif reasons:
            self.current.append(Line("working", reasons=tuple(reasons)))
        self.current = outer
        return []

    def _pass(self, entry: Entry) -> None:
        assert isinstance(entry.what, Scope)
        lines = self.scope(entry)
        if lines:
            self.current.append(
                Line("pass", "", f"{label(entry.what.name)} {entry.frame[PLACE][-1] + 1}", (), tuple(lines))
            )

    def _rule(self, entry: Entry, owner: Entry) -> None:
        """A sentence for a ladder, for described cases, and for an assumed figure."""
        binding = owner.binding
        lines = self.lines.get(id(entry.frame), self.current)
        if entry.op == "assume" and entry.term.data not in self.assumed:
            self.assumed.add(entry.term.data)
            self.lines[id(self.root.frame)].append(Line("assumption", f"Assumed: {entry.term.data}"))
        if not isinstance(binding.node, n.Block) or entry.term is not binding.term:
            return
        about = binding.description or binding.name.replace("_", " ")
        about = about if about[1:2].isupper() else about[0].lower() + about[1:]
        if entry.op == "ladder":
            subject, *steps = entry.children
            limits = entry.term.args[1 : -2 if entry.term.data != "otherwise" else -1 : 2]
            tested = [step for step in steps if any(step.term is limit for limit in limits)]
            limit = max(step.value for step in tested)
            lines.append(Line("rule", f"{_position(subject, limit)}, so {about} is {shown(entry)}."))
        elif entry.op == "cases" and binding.description:
            test = entry.children[-2] if len(entry.children) > 1 else None
            why = f", because {' '.join(test.term.span.text.split())}" if test and test.value else ""
            lines.append(Line("rule", f"{about[0].upper()}{about[1:]} is {shown(entry)}{why}."))
        else:
            return
        self.ruled.add(owner)


def _position(subject: Entry, limit: Number) -> str:
    """Where a ladder's subject stands, given the last limit that it was tested against."""
    name, value, mark = written(subject), shown(subject), subject.term.type.show(limit)
    if subject.term.type.kind == "distance":
        return f"{name} {value} is {'beyond' if subject.value > limit else 'within'} {mark}"
    return f"{name} is {value}" + (
        f" (above {mark})" if subject.value > limit else f" (up to {mark})" if subject.value < limit else ""
    )
