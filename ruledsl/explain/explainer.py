"""Decides what an explanation says. It only reads the record, and its words come from the ruleset.

Every die appears once. Modifiers appear in each working that they went into. A value that depends on dice gets a line
if it brings in a figure that the reader has not seen, and a dice-free one only if it is shown or has modifiers.
"""

from ruledsl.compiler.failures import ABSENT
from ruledsl.engine.recording import Entry
from ruledsl.explain.formulas import figures, operator, outcome, shown
from ruledsl.explain.reasons import Reason, Reasons, detailed, has_dice, roll_reason
from ruledsl.explain.sentences import sentence
from ruledsl.explain.tree import Explanation, Line
from ruledsl.terms.scopes import Scope
from ruledsl.values.text import label


def explain(root: Entry, seed: int | None, changes: list[str]) -> Explanation:
    """`changes` words each state that the action changed."""
    explainer = _Explainer(root)
    lines = explainer.scope(root)
    worded, others = explainer.worded, explainer.unworded
    if worded and explainer.unexplained:
        lines.append(Line("results", ", ".join(explainer.unexplained)))
    lines = [*explainer.setting, *lines, *(Line("state", change) for change in changes)]
    lines += [Line("assumption", f"Assumed: {reason}") for reason in explainer.assumed]
    assert isinstance(root.what, Scope)
    return Explanation(", ".join(worded or others) or label(root.what.name), seed, tuple(lines))


class _Explainer:
    """`setting` holds the sentences that were settled before any die was thrown."""

    def __init__(self, root: Entry) -> None:
        self.root = root
        self.reasons = Reasons(root)
        self.in_words = {hole.definition for entry in root.walk() if entry.op == "text" for hole in entry.children}
        self.worded: list[str] = []
        self.unworded: list[str] = []
        self.unexplained: list[str] = []
        self.setting: list[Line] = []
        self.assumed: dict[str, None] = {}
        self.told: set[Entry] = set()
        self.ruled: set[Entry | None] = set()
        self.lines: dict[Entry, list[Line]] = {}
        self.current: list[Line] = []

    def scope(self, entry: Entry) -> list[Line]:
        outer = self.current
        self.current = self.lines[entry.inside] = lines = []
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
        self._dice_line(self._visit([entry]))

    def _dice_line(self, dice: list[Reason]) -> None:
        if dice:
            self.current.append(Line("working", reasons=tuple(reason.text for reason in dice)))

    def _show(self, entry: Entry, is_output: bool) -> None:
        value, *wording = entry.children
        name, has_wording = entry.term.name.replace("_", " "), len(entry.term.parts) > 1
        if has_wording:
            words = wording[-1].value if wording and wording[-1].value is not ABSENT else ""
        else:
            words = (name if value.value else "") if value.term.type.kind == "yes/no" else f"{name} {shown(value)}"
        definition = value.definition
        reasons = self._working(definition, bool(words)) if definition and definition not in self.told else ()
        for part in wording:
            self._loose_dice(part)
        lines = self.current
        if is_output:
            lines += [Line("working", _result(value, reasons), label(name), reasons)] if reasons else []
            if words:
                (self.worded if has_wording else self.unworded).append(words)
            if words and not (has_wording or reasons or definition in self.ruled):
                self.unexplained.append(words)
        elif reasons:
            lines.append(Line("working", words or f"{name} {_result(value, reasons)}".strip(), "", reasons))
        elif words and lines and lines[-1].kind == "working":
            lines[-1] = lines[-1]._replace(result=", ".join(filter(None, [lines[-1].result, words])))
        elif words:
            lines.append(Line("note", words))

    def _working(self, definition: Entry, is_said: bool) -> tuple[str, ...]:
        """The reasons for a name's value, if they are worth a line, after explaining whatever they rest on."""
        self.told.add(definition)
        reasons = self.reasons.of(definition) if definition.value is not None else []
        self.told.update(entry for reason in reasons for entry in reason.covers)
        loose = self._visit(definition.children, definition)
        if not (detailed(reasons) or (reasons and self._tells_something(definition, reasons, is_said))):
            reasons = []
        texts = [reason.text for reason in (*loose, *reasons)]
        if len(texts) == 1 and definition.value is not None:
            value = shown(definition.children[-1])  # It will stand on the right, so it need not end the working too.
            is_call = outcome(definition).op == "call" and texts[0].endswith(f") {value}")
            texts[0] = texts[0].removesuffix(f" {value}" if is_call else f" = {value}")
        return tuple(texts)

    def _tells_something(self, definition: Entry, reasons: list[Reason], is_said: bool) -> bool:
        """Whether a working with no dice or modifiers of its own is worth a line."""
        result, is_shown = outcome(definition), definition in self.reasons.is_shown
        parts = list(figures(result))
        is_one_figure = len(reasons) == 1 and not reasons[0].is_formula
        if definition in self.ruled or is_one_figure or any(part.op in ("passes", "pool") for part in parts):
            return False
        if not result.term.random:
            return is_shown and result.op == "sum" and len(reasons) > 1
        if result.term.type.kind != "number":
            is_exception = is_shown and result.value is False and operator(definition.children[-1]) == "and"
            return (is_said or is_exception or result.value is True) and any(
                self._is_news(part, is_exception) for part in parts
            )
        if result.value == 0 and not is_shown and result.inside is not self.root:
            return False  # A pass that came to nothing.
        return not (is_shown or definition in self.in_words) or any(self._is_news(part, True) for part in parts)

    def _is_news(self, figure: Entry, numbers_count: bool) -> bool:
        if figure.op == "constant":
            return numbers_count and figure.value not in (0, 1)
        if figure.term.type.kind not in ("number", "level", "distance"):
            return False
        return figure.op != "read" or not (
            figure.term.random or figure.definition in self.ruled or figure.definition in self.reasons.is_shown
        )

    def _visit(self, entries: list[Entry], owner: Entry | None = None) -> list[Reason]:
        """Give lines to the names, rules and passes under some entries, and return the dice that no line has."""
        dice: list[Reason] = []
        for entry in entries:
            if entry.op == "pass":
                self._dice_line(dice)
                dice = []
                self._pass(entry)
            elif entry.op == "define":
                dice += self._definition(entry)
            else:
                dice += self._visit(entry.children, entry if entry.op == "call" else owner)
                if has_dice(entry) and entry not in self.told:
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
        self.current = self.lines.get(entry.inside, outer)
        if reasons := self._working(entry, False):
            result = _result(entry.children[-1], reasons)
            if self.current is self.lines[self.root]:
                self.current.append(Line("working", result, label(binding.name), reasons))
            else:  # A name that the pass shows will add its own words.
                words = "" if entry in self.reasons.is_shown else f"{binding.name.replace('_', ' ')} {result}".strip()
                self.current.append(Line("working", words, "", reasons))
        self.current = outer
        return []

    def _pass(self, entry: Entry) -> None:
        assert isinstance(entry.what, Scope)
        if lines := self.scope(entry):
            name = f"{label(entry.what.name)} {entry.number}"
            self.current.append(Line("pass", "", name, (), tuple(lines)))

    def _rule(self, entry: Entry, owner: Entry) -> None:
        if entry.op == "assume":
            self.assumed[entry.term.reason] = None
        elif text := sentence(entry, owner.binding):
            self.ruled.add(owner)
            lines = self.lines.get(entry.inside, self.current)
            is_setting = lines is self.lines[self.root] and not entry.term.random
            (self.setting if is_setting else lines).append(Line("rule", text))


def _result(value: Entry, reasons: tuple[str, ...]) -> str:
    """A value for the right of its working. A pool of single dice has just been spelled out on the left."""
    if value.value is None:
        return ""
    text = shown(value)
    return "" if value.term.type.kind == "list" and reasons[-1].endswith(f"[{text.replace(',', '')}]") else text
