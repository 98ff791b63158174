"""Puts a line that does not parse into the author's terms."""

from lark import UnexpectedInput, UnexpectedToken

from ruledsl.diagnostics import RuleError, Span


def syntax_error(error: UnexpectedInput, line: Span, start: str) -> RuleError:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return RuleError("syntax", "this line stops too soon", line.part(len(line.text) - 1, len(line.text)))
    position = error.pos_in_stream or 0
    word = error.token if isinstance(error, UnexpectedToken) else line.text[position]
    return RuleError("syntax", f"`{word}` does not fit here", line.part(position, position + len(word)))
