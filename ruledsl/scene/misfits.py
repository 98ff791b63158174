"""Which of a scene's values the rules in force have no place for.

Such a value is set aside and not dropped, so it comes back if the rules do, as they often do while being edited.
"""

from contextlib import suppress

from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import RuleError
from ruledsl.scene.layout import Layout, Slot, layout_of
from ruledsl.scene.records import Kept
from ruledsl.values.text import label, quoted


def _layout_for(rules: Ruleset, slot: Slot) -> Layout | None:
    """One in which the slot's input is declared where it used to be."""
    name = slot.name.partition(".")[0]
    layouts = (layout_of(rules, action) for action in rules.model.actions if slot.action in ("", action))
    return next((each for each in layouts if name in each.inputs and each.inputs[name].action == slot.action), None)


def renamed(rules: Ruleset, slot: Slot) -> Slot:
    """The same slot, if its row has been given another first name."""
    with suppress(RuleError):
        if slot.row and (layout := _layout_for(rules, slot)):
            return slot._replace(row=layout.spelled(slot.holder, slot.row))
    return slot


def misfit(rules: Ruleset, slot: Slot, kept: Kept) -> str:
    """A sentence that says which value does not fit and why, or ""."""
    reason = _reason(rules, slot, kept)
    whose = ", ".join(filter(None, [slot.shooter, label(slot.action), slot.row]))
    return reason and f"{label(slot.name)} {quoted(kept.text)}{f' ({whose})' if whose else ''}: {reason}."


def _reason(rules: Ruleset, slot: Slot, kept: Kept) -> str:
    layout = _layout_for(rules, slot)
    if layout is None:
        return "the rules no longer have this input"
    if not layout.has_place_for(slot, slot.shooter or "anyone"):
        return "the rules have changed what this input belongs to"
    if mistake := (slot.row and layout.mistake(slot.holder, slot.row)) or layout.mistake(slot.name, kept.text):
        return mistake
    if kept.start is not None and kept.start != (start := layout.start(slot)):
        return f"it was counted from {kept.start or 'nothing'}, and the rules now start it at {start or 'nothing'}"
    return ""
