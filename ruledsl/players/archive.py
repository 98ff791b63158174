"""Packs the modules that the page imports, and the ruleset already parsed. So the page needs no parser or reader."""

import ast
import os
import pickle
from collections.abc import Iterator
from importlib import import_module, metadata
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from attrs import evolve

from ruledsl.api.checking import from_layers, parse_type
from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import Source, Span
from ruledsl.limits import Limits
from ruledsl.players.session import Parsed
from ruledsl.syntax import nodes as n
from ruledsl.syntax.marks import has_marks

_PACKAGE = Path(__file__).parents[1]
_READS_FILES = "ruledsl.files"  # It is imported only to parse, which has been done.
# Each library's name, and its packages.
_ALWAYS: dict[str, tuple[str, ...]] = {"attrs": ("attr", "attrs")}
_FOR_MARKED_CELLS: dict[str, tuple[str, ...]] = {"markdown-it-py": ("markdown_it",), "mdurl": ("mdurl",)}


def archive(rules: Ruleset) -> bytes:
    pickled, packed = BytesIO(), BytesIO()
    pickler = _Pickler(pickled, rules)
    pickler.dump(_parsed(rules))
    libraries = _ALWAYS | _FOR_MARKED_CELLS if pickler.saw_marks else _ALWAYS
    files = {"rules.pickle": pickled.getvalue(), **_own_modules(), **dict(_library_files(libraries))}
    with ZipFile(packed, "w") as zipped:
        for name, content in sorted(files.items()):
            zipped.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return packed.getvalue()


def _parsed(rules: Ruleset) -> Parsed:
    types: dict[str, n.TypeName] = {}

    def parse_and_keep(span: Span, limits: Limits) -> n.TypeName:
        return types.setdefault(span.text, parse_type(span, limits))

    layers = [*rules.model.merged.layers]
    from_layers(layers, [], rules.limits, parse_and_keep)
    return Parsed(layers, types, rules.limits)


class _Pickler(pickle.Pickler):
    """Leaves out the author's folders, and notes whether any cell of a table has Markdown in it."""

    def __init__(self, file: BytesIO, rules: Ruleset) -> None:
        super().__init__(file, protocol=5)
        self.saw_marks = False
        self._folder = Path(rules.model.merged.layers[-1].source.name).absolute().parent

    def reducer_override(self, part: object) -> Any:
        if isinstance(part, Source):
            return Source, (Path(part.name).name, self._without_folder(part.text))
        if isinstance(part, n.Text) and (text := self._without_folder(part.text)) != part.text:
            return evolve(part, text=text, parts=(text,)).__reduce_ex__(5)
        self.saw_marks |= isinstance(part, n.Row) and has_marks(part)
        return NotImplemented

    def _without_folder(self, text: str) -> str:
        """A ruleset may name a file by its whole path. The length stays, since spans count letters."""
        if self._folder != self._folder.parent:
            for folder in (f"{self._folder}{os.sep}", f"{self._folder.as_posix()}/"):
                text = text.replace(folder, "/" * len(folder))
        return text


def _own_modules() -> dict[str, bytes]:
    """The session, and all that it may import."""
    found: dict[str, bytes] = {}
    waiting = ["ruledsl.players.session"]
    while waiting:
        module = waiting.pop()
        place = _PACKAGE.joinpath(*module.split(".")[1:])
        path = place / "__init__.py" if place.is_dir() else place.with_suffix(".py")
        name = path.relative_to(_PACKAGE.parent).as_posix()
        if name not in found and path.is_file() and not module.startswith(_READS_FILES):
            found[name] = path.read_bytes()
            imported = _imports(ast.parse(found[name]))
            waiting += [each for each in (module.rpartition(".")[0], *imported) if each.split(".")[0] == "ruledsl"]
    return found


def _imports(node: ast.AST) -> Iterator[str]:
    """What each `from` line names, whether it is a module or not, but for the lines that only a type checker reads."""
    match node:
        case ast.ImportFrom(module=str(module), names=names):
            yield from (module, *(f"{module}.{each.name}" for each in names))
        case ast.If(test=ast.Name(id="TYPE_CHECKING")) | ast.expr():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _imports(child)


def _library_files(libraries: dict[str, tuple[str, ...]]) -> Iterator[tuple[str, bytes]]:
    """Their code as it is installed here, and their licences."""
    for library, packages in libraries.items():
        for package in packages:
            folder = Path(import_module(package).__path__[0])
            for path in folder.rglob("*.py"):
                yield path.relative_to(folder.parent).as_posix(), path.read_bytes()
        for file in metadata.files(library) or ():
            if file.name.startswith("LICENSE"):
                yield f"licences/{library}/{file.name}", file.read_binary()
