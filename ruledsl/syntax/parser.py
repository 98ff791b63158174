"""Parses one line, or one formula, with the Lark grammar."""

import re
from functools import lru_cache
from io import BytesIO
from itertools import islice
from typing import Any, Self

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken, __version__

from ruledsl.diagnostics import Span
from ruledsl.limits import Limits
from ruledsl.syntax.builder import Builder

START_RULES = ["definition", "statement", "step", "case", "modifier", "expectation", "sheet", "formula", "type"]
# Roughly a token. What is quoted counts too, because braces in it hold formulas.
_PART = re.compile(r"\w+|\S")
_KEPT_LINES, _LONGEST_KEPT = 2000, 300


class Parser:
    """Threads can share it. It keeps Lark's trees of recent lines, since an edit leaves nearly all of a file alone."""

    # What a saved parser depends on, besides the grammar.
    VERSION = f"{__version__} {START_RULES}"

    def __init__(self, lark: Lark) -> None:
        self.lark = lark
        self._kept_tree = lru_cache(_KEPT_LINES)(lark.parse)

    @classmethod
    def build(cls, grammar: str, strict: bool = False) -> Self:
        return cls(Lark(grammar, parser="lalr", start=START_RULES, strict=strict))

    @classmethod
    def load(cls, saved: bytes) -> Self:
        """Lark unpickles this, so it must come from `saved` by a way that nobody else can tamper with."""
        return cls(Lark.load(BytesIO(saved)))

    def saved(self) -> bytes:
        saved = BytesIO()
        self.lark.save(saved)
        return saved.getvalue()

    def parse(self, line: Span, start: str, limits: Limits) -> Any:
        if line.end - line.start > limits.formula_parts:
            parts = islice(_PART.finditer(line.text), limits.formula_parts + 1)
            limits.require("formula_parts", sum(1 for _ in parts), line)
        try:
            tree = self._tree(line.text, start)
        except UnexpectedInput as error:
            from ruledsl.syntax.mistakes import syntax_error  # A file with no mistakes does not pay for this import.

            position = self.stops_at(line.text, start) or _position(error, line.text)
            raise syntax_error(line, start, position, lambda text: self.stops_at(text, start)) from None
        return Builder(line, limits, lambda hole: self.parse(hole, "formula", limits)).build(tree)

    def _tree(self, text: str, start: str) -> Tree[Token]:
        return self._kept_tree(text, start) if len(text) <= _LONGEST_KEPT else self.lark.parse(text, start)

    def stops_at(self, text: str, start: str) -> int | None:
        """How far the parser gets in some text, or None if it reads it all. A statement may also be a definition."""
        furthest = 0
        for rule in ("statement", "definition") if start in ("statement", "definition") else (start,):
            try:
                self._tree(text, rule)
                return None
            except UnexpectedInput as error:
                furthest = max(furthest, _position(error, text))
        return furthest


def _position(error: UnexpectedInput, text: str) -> int:
    return len(text) if isinstance(error, UnexpectedToken) and error.token.type == "$END" else error.pos_in_stream or 0
