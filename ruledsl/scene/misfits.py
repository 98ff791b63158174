"""Which of a scene's values the rules in force have no place for.

Such a value is set aside and not dropped, so it comes back if the rules do, as they often do while being edited.
"""

from contextlib import suppress

from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import RuleError
from ruledsl.scene.ownership import Address, Ownership, ownership_of
from ruledsl.scene.records import Kept
from ruledsl.values.text import label, quoted


def _ownership_for(rules: Ruleset, address: Address) -> Ownership | None:
    """One in which the address's input is declared where it used to be."""
    name = address.name.partition(".")[0]
    ownerships = (ownership_of(rules, action) for action in rules.model.actions if address.action in ("", action))
    return next(
        (each for each in ownerships if name in each.inputs and each.inputs[name].action == address.action), None
    )


def renamed(rules: Ruleset, address: Address) -> Address:
    """The same address, if its row has been given another first name."""
    with suppress(RuleError):
        if address.row and (ownership := _ownership_for(rules, address)):
            return address._replace(row=ownership.spelled(address.holder, address.row))
    return address


def misfit(rules: Ruleset, address: Address, kept: Kept) -> str:
    """A sentence that says which value does not fit and why, or ""."""
    reason = _reason(rules, address, kept)
    whose = ", ".join(filter(None, [address.shooter, label(address.action), address.row]))
    return reason and f"{label(address.name)} {quoted(kept.text)}{f' ({whose})' if whose else ''}: {reason}."


def _reason(rules: Ruleset, address: Address, kept: Kept) -> str:
    ownership = _ownership_for(rules, address)
    if ownership is None:
        return "the rules no longer have this input"
    if not ownership.has_place_for(address, address.shooter or "anyone"):
        return "the rules have changed what this input belongs to"
    if mistake := (address.row and ownership.mistake(address.holder, address.row)) or ownership.mistake(
        address.name, kept.text
    ):
        return mistake
    if kept.start is not None and kept.start != (start := ownership.start(address)):
        return f"it was counted from {kept.start or 'nothing'}, and the rules now start it at {start or 'nothing'}"
    return ""
