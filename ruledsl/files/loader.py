"""Finds a ruleset, and reads and parses it together with what it extends and the spreadsheets of its tables."""

import pickle
import sys
from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve

from ruledsl.checker.merge import Layer
from ruledsl.checker.tables.headers import heading_types
from ruledsl.diagnostics import Diagnostic, RuleError, RulesetError, Source
from ruledsl.files.bundled import find_ruleset, is_bundled
from ruledsl.files.cache import cached, code_stamp
from ruledsl.files.reading import decode, read_bytes
from ruledsl.files.sheets import read_sheet
from ruledsl.limits import DEFAULT_LIMITS, Limits
from ruledsl.syntax import nodes as n
from ruledsl.values.text import plain, quoted

if TYPE_CHECKING:
    from ruledsl.syntax.parser import Parser


@cache
def shared_parser() -> "Parser":
    from ruledsl.syntax.parser import Parser  # A cached file does without it.

    grammar = (Path(import_module("ruledsl.grammar").__path__[0]) / "ruledsl.lark").read_text("utf-8")
    name = f"tables-{sys.implementation.cache_tag}"
    return Parser.load(cached(name, Parser.VERSION + grammar, lambda: Parser.build(grammar).saved()))


def _parse(source: Source, bundled: bool, limits: Limits) -> tuple[Layer, list[Diagnostic]]:
    from ruledsl.syntax.blocks import parse_file

    parsed = parse_file(source, shared_parser(), limits)
    return Layer(source, parsed.body, bundled), parsed.diagnostics


def _parse_bundled(source: Source) -> tuple[Layer, list[Diagnostic]]:
    """Starting the parser and parsing take most of a load, so all that a file needs of them is cached."""

    def parse() -> bytes:
        layer, diagnostics = _parse(source, True, DEFAULT_LIMITS)
        types = heading_types(layer.body, lambda span: shared_parser().parse(span, "type", DEFAULT_LIMITS))
        return pickle.dumps((layer._replace(types=(*types,)), diagnostics))

    key = code_stamp() + source.text
    found: tuple[Layer, list[Diagnostic]] = pickle.loads(cached(f"tree-{source.name}", key, parse))
    return found


class Loader:
    """Loads one ruleset into `layers`, parents first. Mistakes that it can get past go in `diagnostics`.

    `contents` has each file that was read, and `size` their bytes once unpacked.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.layers: list[Layer] = []
        self.diagnostics: list[Diagnostic] = []
        self.contents: dict[Path, bytes] = {}
        self.size = 0
        self._chain: list[Path] = []
        self._loaded: dict[Path, Layer] = {}

    def load(self, ruleset: str | PathLike[str]) -> None:
        self._load_file(find_ruleset(ruleset))

    def load_text(self, text: str, name: str, path: Path | None) -> None:
        """`path` is the file that the text stands for. Without one, the text can name no files."""
        self._count(len(text.encode(errors="replace")))
        if path:
            self._chain.append(path.resolve())
        self._load_source(Source(name, plain(text)), path, bundled=False)

    def _count(self, size: int) -> None:
        self.size += size
        self.limits.require("file_bytes", size)
        self.limits.require("total_bytes", self.size)

    def _content(self, path: Path) -> bytes:
        return self.contents.setdefault(path, read_bytes(path, self.limits))

    def _read(self, path: Path, bundled: bool = False) -> str:
        content = self._content(path)
        self._count(len(content))
        return content.decode() if bundled else decode(content, str(path))

    def _load_file(self, path: Path) -> Layer:
        bundled = is_bundled(path)
        text = self._read(path, bundled)
        if path.resolve() in self._loaded:
            return self._loaded[path.resolve()]
        if path.resolve() in self._chain:
            circle = " extends ".join(link.name for link in [*self._chain[self._chain.index(path.resolve()) :], path])
            raise RuleError("extends-cycle", f"these files go round in a circle: {circle}", hint="remove this line")
        self._chain.append(path.resolve())
        self.limits.require("extends_depth", len(self._chain) - 1)
        layer = self._load_source(Source(path.name if bundled else str(path), plain(text)), path, bundled)
        self._loaded[self._chain.pop()] = layer
        return layer

    def _load_source(self, source: Source, path: Path | None, bundled: bool) -> Layer:
        is_cached = bundled and self.limits == DEFAULT_LIMITS
        parsed, diagnostics = _parse_bundled(source) if is_cached else _parse(source, bundled, self.limits)
        self.diagnostics += diagnostics
        named = [parent for node in parsed.body if isinstance(node, n.Extends) for parent in node.parents]
        parents = tuple(self._load_parent(parent, path).source for parent in named)
        body = tuple(self._with_sheets(node, path) for node in parsed.body)
        self.layers.append(parsed._replace(body=body, parents=parents))
        self.limits.require("extends_depth", len(self.layers) - 1)
        return self.layers[-1]

    def _load_parent(self, name: n.Text, child: Path | None) -> Layer:
        try:
            return self._load_file(find_ruleset(name.text, lambda file: beside(child, file)))
        except RulesetError:
            raise
        except RuleError as error:
            # With no parent, nearly every name in the file would be reported as unknown.
            raise RulesetError([*self.diagnostics, error.at(name.span).diagnostic]) from None

    def _with_sheets(self, node: n.Node, path: Path | None) -> n.Node:
        if isinstance(node, n.Change) and isinstance(node.value, n.Block):
            return evolve(node, value=self._with_sheets(node.value, path))
        if isinstance(node, n.Block | n.Change) and node.kind in ("table", "add"):
            return evolve(node, body=tuple(self._with_sheets(line, path) for line in node.body))
        if not isinstance(node, n.Sheet):
            return node
        if len(self.diagnostics) > self.limits.diagnostics:
            return n.Broken(node.span)
        try:
            return self._sheet(node, beside(path, node.path.text))
        except RuleError as error:
            self.diagnostics.append(error.at(node.path.span).diagnostic)
            return n.Broken(node.span)

    def _sheet(self, node: n.Sheet, file: Path) -> n.Sheet:
        if file.suffix.lower() not in (".xlsx", ".xlsm", ".ods"):
            if node.tab:
                hint = "remove `sheet` and its name, or name an .xlsx or .ods file"
                raise RuleError("bad-table", "only a workbook has sheets", node.tab.span, hint)
            return read_sheet(node, str(file), self._read(file), self.limits)
        from ruledsl.files.workbooks import read_workbook  # Few rulesets need its library.

        sheet, size = read_workbook(node, str(file), self._content(file), self.limits)
        self.size += size
        self.limits.require("total_bytes", self.size)
        return sheet


def beside(ruleset: Path | None, name: str) -> Path:
    """The file that a ruleset names. It must be in the ruleset's own folder or below it, links included."""
    if ruleset is None:
        hint = "save the ruleset beside that file, and load it from there"
        raise RuleError("outside-folder", f"a ruleset that is not in a file cannot read {quoted(name)}", hint=hint)
    relative = name.replace("\\", "/")
    path = ruleset.parent / relative
    try:
        # Its folder counts too, since that is where the file's own names will be looked up.
        places = (place.resolve() for place in (path, path.parent))
        # Windows would ask the network about //host/file just to resolve it.
        if not relative.startswith("//") and all(place.is_relative_to(ruleset.parent.resolve()) for place in places):
            return path
    except (OSError, ValueError, RuntimeError):
        raise RuleError("unreadable-file", f"{quoted(name)} cannot be read", hint="check the file's name") from None
    hint = "move the file beside this ruleset, or into a folder under it"
    raise RuleError("outside-folder", f"{quoted(name)} is outside this ruleset's folder", hint=hint)
