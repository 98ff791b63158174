"""The parts of a file, and where each block ends."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ruledsl.diagnostics import Span
from ruledsl.editing.analysis import Analysis
from ruledsl.editing.places import Place
from ruledsl.syntax import nodes as n
from ruledsl.syntax.lines import Lines


class Heading(NamedTuple):
    """`kind` is the line's keyword, or "value" or "flag". `place` is that of the name, and `whole` takes in a body."""

    name: str
    kind: str
    description: str
    place: Place
    whole: Place
    children: tuple["Heading", ...]


class Nesting:
    def __init__(self, analysis: Analysis) -> None:
        self.body = analysis.layers[-1].body
        self._ends = [line.code for line in Lines(analysis.file.source) if line.shape == "end"]

    def whole(self, node: n.Node) -> Span:
        """A block that is not closed yet is taken to run up to the next `end`, or to the end of the file."""
        body = body_of(node)
        if body is None:
            return node.span
        last = self.whole(body[-1]) if body else node.span
        place = bisect_left(self._ends, last.end, key=lambda end: end.start)
        return node.span._replace(end=self._ends[place].end if self._ends[place:] else len(node.span.source.text) + 1)

    def around(self, offset: int) -> list[n.Node]:
        """The blocks whose bodies hold an offset, the outermost first."""
        blocks: list[n.Node] = []
        body: tuple[n.Node, ...] | None = self.body
        while body:
            node = next((each for each in reversed(body) if each.span.end < offset and body_of(each) is not None), None)
            if node is None or offset >= self.whole(node).end:
                break
            blocks.append(node)
            body = body_of(node)
        return blocks


def body_of(node: n.Node) -> tuple[n.Node, ...] | None:
    if isinstance(node, n.Change) and node.kind != "add":
        return node.value.body if isinstance(node.value, n.Block) else None
    return node.body if isinstance(node, n.Block | n.Change) else None


def outline(analysis: Analysis) -> list[Heading]:
    nesting = Nesting(analysis)

    def headings(body: tuple[n.Node, ...]) -> Iterator[Heading]:
        for node in body:
            if named := _named(node):
                name, kind, span = named
                places = analysis.place(span), analysis.place(nesting.whole(node))
                children = tuple(headings(body_of(node) or ()))
                yield Heading(name or kind, kind, getattr(node, "description", ""), *places, children)

    return list(headings(nesting.body))


def _named(node: n.Node) -> tuple[str, str, Span] | None:
    if isinstance(node, n.Change):
        return node.span.text.partition("=")[0].strip()[:80], node.kind, node.path[-1].span
    if isinstance(node, n.Modifier) and node.flag:
        return node.flag.name, "flag", node.flag.span
    if not isinstance(node, n.Named) or (isinstance(node, n.Show) and node.value is None):
        return None
    kind = {n.Unit: "unit", n.Scale: "scale"}.get(type(node)) or getattr(node, "kind", "value")
    return node.name.name.strip(), kind, node.name.span
