"""The rules for players. `contents` decides what is said, as a `document`, and `formats` writes that out.

step      something that a player does or works out, in the order of play
look-up   a name that steps only refer to: a chart, a list of modifiers, or a figure that needs no dice
guard     what must be so for a roll to be made at all, such as a hit before the damage
"""

from collections.abc import Iterable

from ruledsl.api.ruleset import Request, Ruleset
from ruledsl.diagnostics import RuleError
from ruledsl.publish.handout.contents import document
from ruledsl.publish.handout.formats import FORMATS, html_body, style

__all__ = ["FORMATS", "handout", "handout_body_and_style"]


def handout(
    rules: Ruleset,
    format: str = "markdown",
    *,
    full: bool = False,
    without: str | Iterable[str] = (),
    cards: Request | None = None,
    of: str = "",
) -> str:
    """The rules as "markdown", as "bbcode", or as "html" for a web page that needs no other file.

    It has what a player needs or, with `full`, every rule. It leaves out the parts and the names in `without`. With
    `cards`, which is the shooter's request, each gun gets a card with its chance to hit, or `of` another test.
    """
    if format not in FORMATS:
        raise RuleError("bad-value", "a handout can be markdown, html or bbcode")
    return FORMATS[format](document(rules, full, [without] if isinstance(without, str) else [*without], cards, of))


def handout_body_and_style(rules: Ruleset) -> tuple[str, str]:
    """The handout for a page of your own: one HTML element of the class `handout`, and CSS that touches only that."""
    return html_body(document(rules)), style()
