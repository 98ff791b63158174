"""Which lines belong in which block, and what to say about one that is out of place."""

import re

from ruledsl.diagnostics import Correction, Diagnostic, RuleError, Span
from ruledsl.syntax.lines import ACTION_KEYWORDS, FILE_KEYWORDS, KEYWORDS, Line
from ruledsl.syntax.parser import Parser
from ruledsl.values.spelling import is_slip

_OWN_LINES = {"table": "row", "ladder": "step", "modifiers": "modifier", "cases": "case", "example": "expectation"}
# For each shape of line that only one block holds: that block, what the line is called, and how the block starts.
_HOMES = {
    "row": ("table", "a table's row", "table weapons"),
    "sheet": ("table", "a table's `from` line", "table weapons"),
    "step": ("ladder", "a ladder's step", "ladder band on range"),
    "case": ("cases", "a case", "cases outcome"),
    "modifier": ("modifiers", "a modifier", "modifiers to_hit"),
    "expectation": ("example", "a line of an example", 'example "What it shows"'),
    "raw": ("example", "a line of an example", 'example "What it shows"'),
}


def start_rule(container: str, line: Line) -> str:
    """How to read a line. Only `add to`, which may be adding to any kind of block, has to go by the line's shape."""
    if (container, line.shape) in (("table", "sheet"), ("example", "raw")):
        return line.shape
    if container in _OWN_LINES:
        return _OWN_LINES[container]
    if container == "add" and line.shape not in ("statement", "expectation", "raw"):
        return line.shape or "modifier"
    return "definition" if line.shape == "definition" else "statement"


def check_place(container: str, line: Line) -> None:
    is_paragraph = line.word == "handout" and line.shape != "definition" and container in ("action", "each")
    if (line.shape != "statement" and not is_paragraph) or container in _OWN_LINES:
        return
    refuses_inputs = re.match(r"refuse\s+\w", line.bare, re.I)
    if container == "file" and line.word in ACTION_KEYWORDS and not refuses_inputs:
        hint = "move it between an `action` line and its `end`"
        raise RuleError("misplaced", f"`{line.word}` only works inside an action", line.code, hint)
    if container != "file" and line.word in FILE_KEYWORDS:
        raise RuleError("misplaced", f"`{line.word}` cannot stand inside a block", line.code, "move it below the `end`")


def stray_line(container: str, line: Line, span: Span, parser: Parser) -> RuleError | None:
    """The error for a line that would be right in another kind of block."""
    if line.shape in ("statement", "definition") and container in ("ladder", "modifiers", "example"):
        if parser.stops_at(span.text, "statement") is None and line.word != "otherwise":
            message = f"this line cannot stand inside `{container}`"
            return RuleError("misplaced", message, span, "move it below the `end`")
    elif line.shape in _HOMES:
        home, noun, opener = _HOMES[line.shape]
        if home == container or container == "add" or (container, line.shape) == ("ladder", "case"):
            return None
        if line.shape == "case" and "=>" in line.bare:  # More likely a way of writing `>=`.
            return None
        is_signed = line.shape != "modifier" or line.word == "flag" or line.bare[0] in "+-"
        if line.shape in ("row", "raw") or (is_signed and parser.stops_at(span.text, line.shape) is None):
            message = f"this looks like {noun}, but it is not inside `{home}`"
            hint = f"move it there, or put a line like `{opener}` above it and `end` below"
            return RuleError("misplaced", message, span, hint)
    return None


def missing_start(first: Line, end: Line) -> Diagnostic:
    opener = (
        _HOMES[first.shape][2] if first.shape in _HOMES else "each shot in 1 to 3" if end.indent else "action attack"
    )
    message = f"no line opens the block that starts here and ends at line {end.span.line}"
    return Diagnostic(
        "missing-start", message, first.code, f"put a line like `{opener}` above this, or remove that `end`"
    )


def missing_end(opener: Span, last_line: Span) -> Diagnostic:
    name = re.match(r'(?:(?:add\s+to|replace\s+\w+|\w+)\s*)(?:"[^"]*"|[\w.]*)', opener.text[:80], re.I)
    message = f"`{name[0].strip() if name else opener.text[:80]}` is never closed"
    hint, closer = f"add a line that says `end` after line {last_line.line}", f"\n{' ' * (opener.column - 1)}end"
    place = last_line._replace(start=last_line.end)
    return Diagnostic("missing-end", message, opener, Correction(hint, "", closer, place))


def is_like_end(line: Line) -> bool:
    return is_slip(line.bare, "end") or bool(re.fullmatch(r"\}|end(if|for|[;:.,])|done", line.bare, re.I))


def block_opened(broken: Line, following: Line) -> str | None:
    """The kind of block that a line with a mistake was meant to open, if that is plain from it and the next line."""
    for kind in (*_OWN_LINES, "action", "each", "add"):
        if broken.word == kind or (is_slip(broken.word, kind) and kind != "add"):
            home = _HOMES[following.shape][0] if following.shape in _HOMES else None
            suits = home == kind if kind in _OWN_LINES else kind == "add" or not home
            is_flat = following.indent == broken.indent and broken.word == kind and "=" not in broken.bare
            return kind if suits and (following.indent > broken.indent or is_flat or home) else None
    return None


def goes_with(broken: Line, line: Line, container: str) -> bool:
    """Whether a line seems to be part of what a line with a mistake began, such as the rows under `guns:`."""
    if line.indent > broken.indent or (line.word in ("else", "elif") and line.shape != "definition"):
        return True
    if container in ("file", "action", "each") and line.shape in _HOMES:
        return line.indent == broken.indent and (line.shape != "modifier" or broken.shape == "modifier")
    return False


def hidden_by(line: Line, start: str) -> str:
    """What a line with a mistake may have brought in, besides the names that are written in it. See `Broken`."""
    if start == "modifier":
        return "name" if line.word == "flag" else ""
    if start not in ("statement", "definition"):
        return ""
    is_named = line.word in KEYWORDS
    opening = re.sub(r"\W", "", line.bare.partition('"')[0]).lower()
    is_heading = any(word in opening or is_slip(opening, word) for word in ("title", "credit", "example"))
    if "extend" in opening or (re.fullmatch(r'[^=:"]*""', line.bare) and not (line.indent or is_heading or is_named)):
        return "parent"
    name = re.match(rf"(?:(?:{'|'.join(KEYWORDS)})\b\s*)?+(?!(?:on|in|from|as|like)\b)[^\W\d]", line.bare, re.I)
    return "" if name else "name"
