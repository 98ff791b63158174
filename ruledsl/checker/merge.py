"""Merges a ruleset with the ones that it extends, carrying out `add to`, `remove` and `replace`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from attrs import define, evolve, field

from ruledsl.checker.clashes import Clashes
from ruledsl.checker.report import Report, Reported
from ruledsl.checker.targets import Target, guess
from ruledsl.diagnostics import RuleError, Source, Span
from ruledsl.syntax import nodes as n
from ruledsl.values.text import Names, fold, listing, quoted, suggestion

_LINES_OF = {
    "table": (n.Row, n.Sheet),
    "ladder": (n.Arm,),
    "cases": (n.Arm,),
    "modifiers": (n.Modifier,),
    "action": (n.Named, n.Message, n.Next, n.Stop, n.Always),
    "each": (n.Named, n.Message, n.Next, n.Stop),
}
_VERBS = {"add": "add to", "remove all": "remove from"}


class Layer(NamedTuple):
    """One parsed file, and those that it extends. `types` has those of its tables' headings that are parsed already."""

    source: Source
    body: tuple[n.Node, ...]
    bundled: bool
    parents: tuple[Source, ...] = ()
    types: tuple[tuple[Span, n.TypeName], ...] = ()


class Merged(NamedTuple):
    """A table's body keeps the changes to its rows, since only the checker can read keys.

    `changes` lists every change that was made, with the full path of its target. Examples are not inherited.
    `removed` has the names that are gone altogether, each with its last line. `replaced` has the formula that stood
    before each `replace name = ...`.
    """

    title: str
    credits: tuple[str, ...]
    body: tuple[n.Node, ...]
    examples: tuple[n.Block, ...]
    layers: tuple[Layer, ...]
    changes: tuple[tuple[str, n.Change], ...]
    clashes: Clashes
    removed: dict[str, n.Node]
    replaced: dict[n.Change, n.Node]


@define(eq=False)
class _Entry:
    """`source` is the file that brought it in, and `removed` the one that took it out, if any has."""

    node: n.Node
    parent: "_Entry | None"
    source: Source
    children: list["_Entry"] = field(factory=list)
    removed: Source | None = None

    @property
    def place(self) -> tuple[object, ...]:
        """The blocks that hold it, from the outside in, and then itself."""
        return (*self.parent.place, self) if self.parent else ()

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.parent.path, _name(self.node)) if self.parent else ()

    @property
    def kind(self) -> str:
        return self.node.kind if isinstance(self.node, n.Block) else ""

    def frozen(self) -> tuple[n.Node, ...]:
        kept = (child for child in self.children if not child.removed)
        return tuple(evolve(c.node, body=c.frozen()) if isinstance(c.node, n.Block) else c.node for c in kept)


def _name(node: n.Node) -> str:
    name = n.defined_name(node)
    return name.name if name else ""


def merge(layers: list[Layer], report: Report) -> Merged:
    merger = _Merger(layers, report)
    title = ""
    credits: list[str] = []
    examples: list[n.Block] = []
    for layer in layers:
        examples, merger.source = [], layer.source
        for node in layer.body:
            if isinstance(node, n.Heading):
                title = node.text.text if node.kind == "title" else title
                credits += [node.text.text] if node.kind == "credit" else []
            elif isinstance(node, n.Block) and node.kind == "example":
                examples.append(node)
            elif isinstance(node, n.Change):
                with report.about(node.span):
                    merger.change(node)
            elif not isinstance(node, n.Extends):
                with report.about(node.span):
                    merger.define(node)
    removed = {name: same[-1].node for name, same in merger.named.items() if same and all(e.removed for e in same)}
    body, changes = merger.root.frozen(), tuple(merger.changes)
    return Merged(
        title, tuple(credits), body, tuple(examples), tuple(layers), changes, merger.clashes, removed, merger.replaced
    )


class _Merger:
    def __init__(self, layers: list[Layer], report: Report) -> None:
        self.report = report
        self.has_parent = len(layers) > 1
        self.clashes = Clashes({layer.source: layer.parents for layer in layers})
        self.source = layers[0].source  # The file that is being merged.
        self.root = _Entry(n.Node(Span(layers[-1].source, 0, 0)), None, self.source)
        self.named: defaultdict[str, list[_Entry]] = defaultdict(list)
        self.changes: list[tuple[str, n.Change]] = []
        self.replaced: dict[n.Change, n.Node] = {}
        self._worded: dict[_Entry, Names[list[_Entry]]] = {}

    def entry(self, node: n.Node, parent: _Entry) -> _Entry:
        entry = _Entry(node, parent, self.source)
        if isinstance(node, n.Broken):
            self.report.excuse(node.span, node.hides)
        if name := _name(node):
            self.named[name].append(entry)
        if isinstance(node, n.Block):
            entry.children = [self.entry(line, entry) for line in node.body]
        return entry

    def define(self, node: n.Node) -> None:
        self._require_new(node, self.root)
        self.root.children.append(self.entry(node, self.root))
        self._worded.pop(self.root, None)

    def _require_new(self, node: n.Node, block: _Entry) -> None:
        """Two house rules cannot both bring in one name, or two modifiers with the same words."""
        if isinstance(node, n.Modifier):
            self.clashes.bring((block, fold(node.text.text)), node.span)
        elif _name(node):
            self.clashes.bring((block, _family(node), _name(node)), node.span)

    def _is_anothers(self, entry: _Entry) -> bool:
        return self.clashes.are_apart(entry.source, self.source)

    def _is_in_sight(self, entry: _Entry) -> bool:
        """A house rule is not told what another one removes, so that its change to that is met as a clash."""
        return not entry.removed or self.clashes.are_apart(entry.removed, self.source)

    def change(self, change: n.Change) -> None:
        try:
            target = self._target(change)
            if change.kind == "add":
                self._add(target, change)
            elif change.keys or change.kind == "remove all":
                self._change_lines(target, change)
            elif not self.clashes.claim(target.place, change):
                return
            elif change.kind == "remove":
                self._remove(target)
            else:
                self._replace(target, change)
        except (RuleError, Reported):
            for line in change.body:
                self.report.excuse(line.span)
            raise
        self.changes.append((".".join(target.path), change))

    def _target(self, change: n.Change) -> _Entry:
        """The one thing that a whole path, or the end of a path, names."""
        path = tuple(part.name for part in change.path)
        span = change.path[0].span.through(change.path[-1].span)
        found = [
            entry for entry in self.named[path[-1]] if self._is_in_sight(entry) and entry.path[-len(path) :] == path
        ]
        found = [entry for entry in found if not entry.removed] or found
        found = [entry for entry in found if _suits(entry, change)] or found
        found = [entry for entry in found if entry.path == path] or found
        if len({entry.path for entry in found}) > 1:
            hint = "write " + " or ".join(".".join(entry.path) for entry in found)
            raise RuleError("ambiguous-name", f"more than one thing is called {'.'.join(path)}", span, hint)
        if len(found) > 1 and change.kind == "remove":
            raise RuleError("ambiguous-name", f"two things are called {path[-1]}", span, "use `replace` instead")
        if not found:
            raise self.report.unknown(path[-1], lambda: self._no_target(change, ".".join(path), span))
        entry: _Entry | None = found[0]
        for part in reversed(change.path):
            assert entry
            self.report.refer(part.span, n.defined_name(entry.node))
            entry = entry.parent
        return found[0]

    def _no_target(self, change: n.Change, path: str, span: Span) -> RuleError:
        hint = guess(path, self._targets(change))
        message = f"there is no {path} to {_VERBS.get(change.kind, change.kind)}"
        if not (hint or self.has_parent):
            self.report.excuse(span, "parent")
            hint = 'if it is in another ruleset, start this file with a line like `extends "other.rules"`'
            return RuleError("unknown-name", message, span, hint)
        hint = hint or "check its spelling"
        notes = ["the names that can be changed are listed beside the text in the workbench, and by `ruledsl show`"]
        return RuleError("unknown-name", message, span, hint, notes)

    def _targets(self, change: n.Change) -> Iterator[Target]:
        """The names that are there, and then the modifiers by their words."""
        entries = [entry for entries in self.named.values() for entry in entries]
        for entry in entries:
            name = ".".join(entry.path[-len(change.path) :])
            yield Target(name, name, getattr(entry.node, "description", ""))
        for block in entries if change.kind in ("replace", "remove") and not change.keys else ():
            for line in block.children:
                if isinstance(line.node, n.Modifier) and not line.removed:
                    words, path = line.node.text.span.text, ".".join(block.path)
                    written = f"{path}[{words}]" if change.kind == "replace" else f"{words} from {path}"
                    yield Target(written, line.node.text.text)

    def _add(self, target: _Entry, change: n.Change) -> None:
        if not target.kind:
            raise _bad_change(change, f"{_name(target.node)} is a single line", "use `replace` to change it")
        self.clashes.claim((*target.place, change), change)
        for line in change.body:
            self._require_new(line, target)
            if not isinstance(line, (n.Broken, *_LINES_OF[target.kind])):
                message = f"this line does not belong in `{target.kind} {_name(target.node)}`"
                raise RuleError("misplaced", message, line.span, "write it like the lines that are already there")
        lines = [evolve(line, added=True) if isinstance(line, n.Arm) else line for line in change.body]
        added = [self.entry(line, target) for line in ([change] if target.kind == "table" else lines)]
        # New cases come first, so that they win. New steps go before the ladder's ending, until their limits are known.
        place = {"cases": 0, "ladder": len(target.children) - 1}.get(target.kind, len(target.children))
        target.children[place:place] = added
        self._worded.pop(target, None)

    def _change_lines(self, target: _Entry, change: n.Change) -> None:
        if target.kind == "table":
            self.clashes.claim((*target.place, change), change)
            target.children.append(self.entry(change, target))
            if change.kind == "remove all":  # The rows that another house rule adds are not this one's to remove.
                target.children.sort(key=self._is_anothers)
            return
        if change.kind == "remove all":
            raise _bad_change(change, f"{_name(target.node)} is not a table", "name the lines, or replace the block")
        if change.kind == "replace" and change.keys[1:]:
            raise _bad_change(change, "`replace` changes one line", "write a `replace` for each")
        for line in [self._line(target, key) for key in change.keys]:
            if not self.clashes.claim(line.place, change):
                continue
            if change.kind == "remove":
                self._remove(line)
            elif isinstance(line.node, n.Modifier | n.Arm | n.Repeating) and change.value and not change.column:
                line.node = evolve(line.node, span=change.span, value=change.value)
            else:
                raise _bad_change(change, "that line has no such value", "remove the line and add a new one")

    def _line(self, target: _Entry, key: n.Text) -> _Entry:
        """A line with words by those, or a step or case by its number as this file knows the block."""
        if target.kind in ("ladder", "cases"):
            lines = [each for each in target.children if self._is_in_sight(each) and not self._is_anothers(each)]
            labels: Iterable[str] = map(str, range(1, len(lines) + 1))
            number = int(key.text) if re.fullmatch("[1-9][0-9]{0,8}", key.text) else len(lines) + 1
            found = lines[number - 1 : number]
        else:
            # A refusal outside any action is known by an input that it names.
            worded = self._worded_lines(target if target.kind else self.root)
            labels = (text for text, lines in worded.exact.items() if not all(line.removed for line in lines))
            found = [line for line in worded.find(key.text) or () if self._is_in_sight(line)]
        if not found:
            labels = list(labels)
            message = f"{_name(target.node)} has no line {quoted(key.text)}"
            notes = [f"its lines are {listing(map(quoted, labels))}"] if labels else []
            raise RuleError("unknown-line", message, key.span, suggestion(key.text, labels), notes)
        if found[1:]:
            message = f"{_name(target.node)} has more than one line {quoted(key.text)}"
            raise RuleError("ambiguous-name", message, key.span, "replace the whole block instead")
        return found[0]

    def _worded_lines(self, block: _Entry) -> Names[list[_Entry]]:
        """The lines of a block by their words. It is kept until the block gains a line."""
        if block not in self._worded:
            lines: defaultdict[str, list[_Entry]] = defaultdict(list)
            for line in block.children:
                if isinstance(line.node, n.Modifier | n.Message):
                    lines[line.node.text.text].append(line)
                elif isinstance(line.node, n.Always) and not line.removed:
                    lines[line.node.label].append(line)
            self._worded[block] = Names(lines.items())
        return self._worded[block]

    def _remove(self, target: _Entry) -> None:
        target.removed = target.removed or self.source
        for child in target.children:
            self._remove(child)

    def _replace(self, target: _Entry, change: n.Change) -> None:
        old, value = target.node, change.value
        assert value and target.parent
        if not _suits(target, change):
            name = _name(old)
            hint = f'write `replace {name}["row"].column = ...` or `replace {target.kind} {name}` and a new block'
            message = f"{name} is another kind of thing, so this cannot replace it"
            raise _bad_change(change, message, hint if target.kind else "start the line as the inherited one starts")
        if change.sentence and not isinstance(old, n.Definition | n.Block):
            raise _bad_change(change, "only a definition takes a sentence here", "leave out `as` and its words")
        if isinstance(old, n.Definition | n.Show) and old.value and not isinstance(value, n.Named):
            self.replaced[change] = old.value
        if isinstance(value, n.Named):
            new: n.Node = value
        elif isinstance(old, n.Input | n.Show | n.Modifier) and change.parameters is None:
            new = evolve(old, span=change.span, value=value)
        elif isinstance(old, n.Definition | n.Block):
            # A figure that a house rule sets is no longer an assumption, and the reason for it no longer holds.
            about = change.description or ("" if isinstance(old, n.Definition) and old.assumed else old.description)
            parameters = old.parameters if change.parameters is None else change.parameters
            new = n.Definition(change.span, change.path[-1], parameters, value, about, sentence=change.sentence)
        else:
            raise _bad_change(change, f"{_name(old)} takes no parameters", "leave out the brackets")
        if isinstance(old, n.Show) and old.value and isinstance(new, n.Definition | n.Block):
            target.node = evolve(old, value=None)
            defined = self.entry(new, target.parent)
            target.parent.children.insert(target.parent.children.index(target), defined)
            self.clashes.claim(defined.place, change)
            return
        target.children = [line for line in target.children if not line.removed]
        for line in target.children:
            self._remove(line)
        target.node = new
        target.children += [self.entry(line, target) for line in new.body] if isinstance(new, n.Block) else []
        self._worded.pop(target, None)


def _bad_change(change: n.Change, message: str, hint: str) -> RuleError:
    return RuleError("bad-change", message, change.span, hint)


def _family(node: n.Node) -> str:
    """Things of one family can stand in for each other."""
    if isinstance(node, n.Block) and node.kind in ("table", "action", "each"):
        return node.kind
    if isinstance(node, n.Show) and node.value is None:
        return "show"
    return type(node).__name__ if isinstance(node, n.Unit | n.Scale) else "value"


def _suits(entry: _Entry, change: n.Change) -> bool:
    if change.kind in _VERBS or change.keys:
        return bool(entry.kind)
    return _family(entry.node) == _family(change.value or change)
