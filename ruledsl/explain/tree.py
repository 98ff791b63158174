"""An explanation as a tree, which a front end only has to draw, and the way that it is drawn as plain text."""

from collections.abc import Iterator
from itertools import zip_longest
from textwrap import wrap
from typing import Any, NamedTuple
from unicodedata import combining, east_asian_width

from ruledsl.diagnostics import printable

WIDEST = 100
_REASONS_WIDTH = 58  # These two are shares of a hundred.
_NARROWEST_RESULT = 40
_HEADLINE_WIDTH = 78


class Line(NamedTuple):
    """One of these kinds:

    - "working": the `reasons` (dice, modifiers and other figures) that add up to a `result`;
    - "pass": one pass of an `each`, with its lines as `children`;
    - "rule", "note", "assumption", "results" and "state": a sentence, which is its `result`.
    """

    kind: str
    result: str = ""
    label: str = ""
    reasons: tuple[str, ...] = ()
    children: tuple["Line", ...] = ()

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"reasons": [*self.reasons], "children": [line.to_json() for line in self.children]}


class Explanation(NamedTuple):
    """`seed` is None if the dice were given."""

    headline: str
    seed: int | None
    lines: tuple[Line, ...]

    def to_json(self) -> dict[str, Any]:
        return {"headline": self.headline, "lines": [line.to_json() for line in self.lines]}

    def rows(self) -> list[tuple[str, tuple[str, ...] | None, str]]:
        """The tree as a table of label, reasons and result. A sentence has None for its reasons."""
        return list(_rows(self.lines))

    def __str__(self) -> str:
        return self.text()

    def text(self, width: int = WIDEST) -> str:
        """At full width, a long label may push a line past it. In less, the columns share what the labels leave."""
        label_width = max((_width(printable(label)) + 3 for label, _, _ in self.rows() if label), default=0)
        shared = WIDEST if width >= WIDEST else max(30, width - label_width - 3)
        width = min(width, WIDEST)
        rows = [
            (printable(label), None if reasons is None else _wrapped(reasons, shared), printable(result))
            for label, reasons, result in self.rows()
        ]
        reasons_width = max((_width(part) + 3 for _, reasons, _ in rows for part in reasons or ()), default=0)
        headline = printable(self.headline)
        if self.seed is not None:
            seed = f"  seed {self.seed}"
            headline = _padded(headline, min(width, _HEADLINE_WIDTH) - len(seed)) + seed
        drawn = [headline, ""]
        for label, reasons, result in rows:
            start = _padded(label, label_width) if label else ""
            if reasons is None:
                drawn += wrap(
                    start + result, width, subsequent_indent=" " * (_width(start) + 2), break_on_hyphens=False
                )
                continue
            room = max(width - label_width - reasons_width, shared * _NARROWEST_RESULT // 100)
            ends = [""] * (len(reasons) - 1) + wrap(result, room, subsequent_indent="  ", break_on_hyphens=False)
            for name, part, end in zip_longest([start], reasons, ends, fillvalue=""):
                drawn.append(_padded(name, label_width) + _padded(part, reasons_width) + end)
        return "\n".join(line.rstrip() for line in drawn).rstrip()


def _rows(lines: tuple[Line, ...]) -> Iterator[tuple[str, tuple[str, ...] | None, str]]:
    for line in lines:
        if line.kind != "pass":
            yield line.label, line.reasons if line.kind == "working" else None, line.result
            continue
        for number, (label, reasons, result) in enumerate(_rows(line.children)):
            if label.strip() and not number:
                yield line.label, None, ""
            yield f"  {label}" if label.strip() else " " if number else line.label, reasons, result


def _wrapped(reasons: tuple[str, ...], shared: int) -> list[str]:
    lines, width = [""], shared * _REASONS_WIDTH // 100
    for reason in map(printable, reasons):
        if lines[-1] and _width(lines[-1] + reason) + 2 <= width:
            lines[-1] += ", " + reason
        else:
            pieces = wrap(reason, width, subsequent_indent="  ", break_on_hyphens=False) or [""]
            lines[-1:] = [lines[-1] + ",", *pieces] if lines[-1] else pieces
    return lines


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(0 if combining(c) else 1 + (east_asian_width(c) in "WF") for c in text)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))
