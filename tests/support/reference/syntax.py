"""The parser, which is all that is borrowed from ruledsl, and ways to look through what it gives."""

from functools import lru_cache

from attrs import fields

from ruledsl.diagnostics import Source, Span
from ruledsl.files.loader import shared_parser
from ruledsl.limits import DEFAULT_LIMITS
from ruledsl.syntax import nodes
from ruledsl.syntax.blocks import parse_file


def parse(text):
    return parse_file(Source("reference", text), shared_parser(), DEFAULT_LIMITS).body


@lru_cache(100)
def parse_formula(text):
    return shared_parser().parse(Span(Source("formula", text), 0, len(text)), "formula", DEFAULT_LIMITS)


def name_of(line):
    name = line.flag if isinstance(line, nodes.Modifier) else line.name if isinstance(line, nodes.Named) else None
    return name and name.name


def is_block(line, *kinds):
    return isinstance(line, nodes.Block) and line.kind in kinds


def parts(node):
    """The nodes directly inside a node, apart from the names that it declares or picks."""
    for field in fields(type(node)):
        if field.name not in ("span", "name", "field", "unit", "parameters", "function"):
            value = getattr(node, field.name)
            for part in value if isinstance(value, tuple) else [value]:
                if isinstance(part, nodes.Node | nodes.Bounds):
                    yield part


def everything_in(lines):
    for node in lines:
        yield node
        yield from everything_in(parts(node))
