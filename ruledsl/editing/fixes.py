"""A diagnostic's edits, as something to click."""

from collections.abc import Callable
from typing import NamedTuple

from ruledsl.diagnostics import Diagnostic, Span
from ruledsl.editing.places import Place


class Fix(NamedTuple):
    title: str
    edits: list[tuple[Place, str]]


def fix_for(diagnostic: Diagnostic, place: Callable[[Span], Place]) -> Fix | None:
    edits = [(place(span), text) for span, text in diagnostic.edits]
    if not edits or not all(at.file.is_editable for at, _ in edits):
        return None
    old, new = edits[0][0].text.strip(), " ".join(edits[0][1].split())
    return Fix(f"Change to {new}" if old and new else f"Add {new}" if new else f"Remove {old}", edits)
