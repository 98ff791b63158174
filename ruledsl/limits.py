"""How much work a file or a request may cause. Only the caller can raise a limit, never a ruleset."""

from collections.abc import Callable
from typing import TypeVar

from attrs import frozen

from ruledsl.diagnostics import LimitError, Span

T = TypeVar("T")

_COUNTED = {
    "file_bytes": "bytes in one file",
    "total_bytes": "bytes in all the files of a ruleset",
    "extends_depth": "files that extend one another",
    "table_rows": "rows in a table, each alias counted",
    "total_rows": "rows in all the tables of a ruleset",
    "table_columns": "columns in a table",
    "depth": "levels of brackets, blocks and names that lead to other names",
    "formula_parts": "numbers, names and signs in one formula",
    "text_letters": "letters in one text",
    "literal_digits": "digits in a written number",
    "value_digits": "digits in a value",
    "dice": "dice in a roll",
    "sides": "sides on a die",
    "passes": "passes of `each` or items in a list",
    "roll_steps": "steps of work in a roll",
    "odds_steps": "steps of work for exact odds",
    "states": "possibilities to keep track of at once",
    "sweep_points": "points in a sweep",
    "diagnostics": "mistakes to list",
}


@frozen(kw_only=True)
class Limits:
    file_bytes: int = 2_000_000
    total_bytes: int = 8_000_000
    extends_depth: int = 16
    table_rows: int = 20_000
    total_rows: int = 100_000
    table_columns: int = 100
    depth: int = 120
    formula_parts: int = 20_000
    text_letters: int = 10_000
    literal_digits: int = 30
    value_digits: int = 300
    dice: int = 1_000
    sides: int = 10_000
    passes: int = 10_000
    roll_steps: int = 1_000_000
    odds_steps: int = 10_000_000
    states: int = 500_000
    sweep_points: int = 1_000
    diagnostics: int = 100

    def exceeded(self, name: str, span: Span | None = None) -> LimitError:
        message = f"this takes more than {getattr(self, name):,} {_COUNTED[name]}"
        smaller = (
            "ask for fewer dice, points or results (--of)" if name in ("odds_steps", "states") else "make it smaller"
        )
        notes = [f"on the command line, add --limit {name}={getattr(self, name) * 2}"]
        return LimitError("limit", message, span, f"{smaller}, or raise the limit named {name}", notes)

    def require(self, name: str, amount: int, span: Span | None = None) -> None:
        if amount > getattr(self, name):
            raise self.exceeded(name, span)


DEFAULT_LIMITS = Limits()


def too_deep() -> LimitError:
    """For Python's own limit on recursion, which raising a limit of ours does not move."""
    message = f"this has more {_COUNTED['depth']} than Python can follow"
    return LimitError("limit", message, hint="make it smaller, since a higher limit named depth will not help")


def within_depth(work: Callable[..., T], *args: object) -> T:
    try:
        return work(*args)
    except RecursionError:
        raise too_deep() from None
