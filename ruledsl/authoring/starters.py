"""The text of a new ruleset. The words are in the starter-*.rules files beside this one."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from string import Template
from textwrap import indent

from attrs import evolve

from ruledsl.api.loading import load, loads
from ruledsl.api.offers import likeliest_first
from ruledsl.api.ruleset import Ruleset
from ruledsl.authoring.examples import run_examples
from ruledsl.authoring.formatting import format_text
from ruledsl.diagnostics import RulesetError, printable
from ruledsl.files.bundled import find_ruleset, is_bundled
from ruledsl.files.loader import beside
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.values.text import label, plain

_MOST_EXAMPLES_TRIED = 20


def starting_text(path: Path, parent: str | None, limits: Limits) -> str:
    """A ruleset to be saved as `path`. A bundled parent with a starter of its own gets that, any other house rules."""
    words = {
        "file": as_argument(path),
        "title": _escaped(label(path.stem.replace("-", " "))),
    }
    if parent is None:
        return Template(_starter("plain").read_text("utf-8")).substitute(words)
    rules, found = load(parent, limits=limits), find_ruleset(parent)
    name = found.stem if is_bundled(found) else _relative(found, path)
    words["parent"] = _escaped(name)
    starter = _starter(name) if is_bundled(found) and _starter(name).exists() else _starter("house")
    words |= {"changes": "\n".join(f"#\n{indent(change, '# ')}" for change in _changes(rules))}
    words |= {"example": _example(rules)}
    text = format_text(Template(starter.read_text("utf-8")).substitute(words), limits=limits)
    try:
        loads(text, path=path, limits=limits)
    except RulesetError as error:  # The new file is not there to be looked at.
        raise RulesetError(evolve(mistake, span=None) for mistake in error.diagnostics) from None
    return text


def as_argument(path: Path) -> str:
    """A file's name as it is typed in a command."""
    file = printable(str(path))
    return file if re.fullmatch(r"[\w./-]+", file) else f'"{file}"'


def _starter(name: str) -> Path:
    return Path(__file__).with_name(f"starter-{name}.rules")


def _escaped(text: str) -> str:
    return re.sub(r'(["\\])', r"\\\1", plain(printable(text)))


def _relative(parent: Path, child: Path) -> str:
    name = Path(os.path.relpath(parent, child.parent)).as_posix()
    beside(child, name)
    return name if "." in name or "/" in name else f"./{name}"


def _changes(rules: Ruleset) -> Iterator[str]:
    """A new row, a new modifier, and the first number with a description."""
    parts = likeliest_first(rules.model)
    for kind in ("table", "modifiers"):
        yield from [rule.offers[0].text for rule in parts if rule.kind == kind and rule.offers][:1]
    for rule in parts:
        offer = rule.lines[0].pieces[-1].offer if rule.kind == "value" and rule.description else None
        if offer and not offer.after and re.fullmatch("[-+]?[0-9]+", offer.chosen):
            yield offer.text
            break


def _example(rules: Ruleset) -> str:
    """The first of the parent's examples that passes, or else the outline of one."""
    for block in rules.model.merged.examples[:_MOST_EXAMPLES_TRIED]:
        alone = evolve(rules.model, merged=rules.model.merged._replace(examples=(block,)))
        if run_examples(Ruleset(rules.name, alone, rules.limits)).passed:
            return "\n".join([*(_written(line) for line in (block, *block.body)), "end"])
    return "# The parent has none to copy."


def _written(line: n.Node) -> str:
    """With its own indent, which a formula's further lines are measured from."""
    return line.span.part(1 - line.span.column, len(line.span.text)).text
