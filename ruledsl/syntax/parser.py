"""Parses one line, or one formula, with the Lark grammar."""

from io import BytesIO
from typing import Any, Self

from lark import Lark, UnexpectedInput, __version__

from ruledsl.diagnostics import Span
from ruledsl.limits import Limits
from ruledsl.syntax.builder import Builder
from ruledsl.syntax.mistakes import syntax_error

START_RULES = ["definition", "statement", "step", "case", "modifier", "expectation", "sheet", "formula", "type"]


class Parser:
    """Holds no state between lines, so threads can share it."""

    # What a saved parser depends on, besides the grammar.
    VERSION = f"{__version__} {START_RULES}"

    def __init__(self, lark: Lark) -> None:
        self.lark = lark

    @classmethod
    def build(cls, grammar: str, strict: bool = False) -> Self:
        return cls(Lark(grammar, parser="lalr", start=START_RULES, strict=strict))

    def __reduce__(self) -> tuple[Any, ...]:
        saved = BytesIO()
        self.lark.save(saved)
        return _restore, (saved.getvalue(),)

    def parse(self, line: Span, start: str, limits: Limits) -> Any:
        try:
            tree = self.lark.parse(line.text, start)
        except UnexpectedInput as error:
            raise syntax_error(error, line, start) from None
        return Builder(line, limits, lambda hole: self.parse(hole, "formula", limits)).build(tree)


def _restore(saved: bytes) -> Parser:
    return Parser(Lark.load(BytesIO(saved)))
