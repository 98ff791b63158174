"""Sorts the spans of some files into symbols.

Each finding links two things: a span, or a key such as `("level", "Trait", "Fair")`. All that is linked is one symbol.
So a name and its `replace` are one, and so are a choice and the row that it looks up.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from ruledsl.diagnostics import Source, Span
from ruledsl.editing.lenient import Checked
from ruledsl.editing.links import Definition, Links


class Symbol(NamedTuple):
    """`spans` and `definitions` are in the order of the files, the furthest parent first.

    `meaning` is the definition that is in force. It has no span if it is built in.
    """

    meaning: Definition
    definitions: tuple[Span, ...]
    spans: tuple[Span, ...]

    @property
    def definition(self) -> Span | None:
        return self.meaning.span


class References:
    def __init__(self, checks: Sequence[Checked]) -> None:
        """`checks` has one for each layer with those before it."""
        found = [Links(checked) for checked in checks]
        order = {layer.source: place for place, layer in enumerate(checks[-1].model.merged.layers)}

        def in_order(spans: Iterable[Span]) -> tuple[Span, ...]:
            return tuple(
                sorted(set(spans), key=lambda at: (order.get(at.source, len(order)), at.source.name, at.start))
            )

        own = {span: each for links in found for each in links.definitions.values() if (span := each.span)}
        self.symbols: list[Symbol] = []
        self._at: dict[Span, Symbol] = {}
        for group in _groups(pair for links in found for pair in links.pairs):
            by_layer = [[links.definitions[key] for key in group if key in links.definitions] for links in found]
            if latest := next(filter(None, reversed(by_layer)), None):
                spans = in_order(key for key in group if isinstance(key, Span))
                first = min(latest, key=lambda each: (each.span is None, each.span and spans.index(each.span)))
                symbol = Symbol(first, tuple(span for span in spans if span in own), spans)
                self.symbols.append(symbol)
                # An action that is `like` another may define a name afresh. There, that is its meaning.
                self._at |= {span: symbol._replace(meaning=own[span]) if span in own else symbol for span in spans}

    def at(self, source: Source, offset: int) -> tuple[Symbol, Span] | None:
        spans = [span for span in self._at if span.source is source and span.start <= offset <= span.end]
        span = min(spans, key=lambda each: (each.end == offset, each.end - each.start), default=None)
        return span and (self._at[span], span)


def _groups(pairs: Iterable[tuple[Hashable, Hashable]]) -> Iterable[list[Hashable]]:
    neighbours: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    for one, other in pairs:
        neighbours[one].append(other)
        neighbours[other].append(one)
    seen: set[Hashable] = set()
    for key in neighbours:
        if key not in seen:
            seen.add(key)
            group = [key]
            for member in group:
                new = dict.fromkeys(each for each in neighbours[member] if each not in seen)
                seen.update(new)
                group += new
            yield group
