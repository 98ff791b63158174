"""Moves the blame for a wrong type in an inherited line to the `replace` that gave a name another kind of value."""

import re
from collections.abc import Iterable, Iterator

from attrs import evolve

from ruledsl.checker.merge import Merged
from ruledsl.diagnostics import Diagnostic, Pointer, Span
from ruledsl.syntax import nodes as n

_LONGEST_QUOTED = 40


def blame_replacements(diagnostics: Iterable[Diagnostic], merged: Merged) -> Iterator[Diagnostic]:
    """The author of a house rule may never have seen the line that fails. Each `replace` gets one error."""
    blamed: set[n.Change] = set()
    for each in diagnostics:
        change = _cause(each.span, merged) if each.code == "wrong-type" and each.span else None
        if not (change and change.value and each.span):
            yield each
        elif change not in blamed:
            blamed.add(change)
            old = merged.replaced[change].span.text
            like = f", like `{old}`" if len(old) <= _LONGEST_QUOTED and "\n" not in old else ""
            yield evolve(
                each,
                message=f"the inherited rules cannot use this kind of value for {change.path[-1].name}",
                span=change.value.span,
                hint=f"write the kind that it had before{like}",
                notes=(Pointer(f"at {each.span.place(change.span)}, {each.message}", each.span),),
                subject=None,
            )


def _cause(place: Span, merged: Merged) -> n.Change | None:
    """The last `replace`, in a later file, of a name that is written at a place."""
    sources = [layer.source for layer in merged.layers]
    later = sources[sources.index(place.source) + 1 :] if place.source in sources else []
    words = set(re.findall(r"\w+", place.text))
    causes = (each for each in reversed(merged.replaced) if each.span.source in later and each.path[-1].name in words)
    return next(causes, None)
