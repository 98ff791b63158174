"""Laying out the text of a ruleset."""

from ruledsl.files.loader import shared_parser
from ruledsl.limits import DEFAULT_LIMITS, Limits


def format_text(text: str, *, name: str = "ruleset", limits: Limits = DEFAULT_LIMITS) -> str:
    """The text with its lines indented and its tables and arrows lined up. It reads no files.

    Raises `RulesetError` if a line does not parse. Other mistakes, such as an unknown name, do not stop it.
    """
    from ruledsl.syntax.formatter import format_source  # It imports rich, which a roll does not need.

    return format_source(text, name, shared_parser(), limits)
