"""A record of everything that one roll worked out, for explanations and for the coverage of examples.

The recorder is the ordinary lowering, with a mark round each term. Walked with the same dice, its graph gives the same
result. So a roll that nobody asks about pays nothing for explanations, and explaining only reads the record.
"""

from collections.abc import Iterator, Sequence

from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.nodes import Apply, Node
from ruledsl.compiler.walker import Walker
from ruledsl.engine.sources import DiceSource, Throw
from ruledsl.limits import Limits
from ruledsl.terms import kinds as t
from ruledsl.terms.kinds import Term
from ruledsl.terms.operations import Operation
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.types import Value

_MARK = Operation("mark", lambda _what, value: value)
_LETTERS_IN_A_STEP = 32


class Entry:
    """`what` is a term that was run, a name that was being worked out, or the scope of a pass or of the action.

    `time` counts the entries in the order in which they ended. It stays 0, and `value` None, if one failed.
    An entry that reads a name links to its `definition`, wherever that was first
    needed. `inside` is the pass, or else the action, that the entry belongs to, and a pass has its `number` from 1.
    """

    __slots__ = ("children", "definition", "inside", "number", "parent", "settled", "thrown", "time", "value", "what")

    def __init__(self, what: Term | Binding | Scope, parent: "Entry | None") -> None:
        self.what = what
        self.parent = parent
        self.inside: Entry = parent.inside if parent else self
        self.value: Value = None
        self.children: list[Entry] = []
        self.thrown: list[Throw] = []
        self.definition: Entry | None = None
        self.number = self.time = 0
        self.settled: Value = None  # An explanation keeps here where the value came from.

    def walk(self) -> Iterator["Entry"]:
        """This entry and all below it, in the order in which they began."""
        waiting = [self]
        while waiting:
            entry = waiting.pop()
            yield entry
            waiting += entry.children[::-1]


class Recorder(Lowering):
    def __init__(self, action: Scope, limits: Limits) -> None:
        super().__init__(action.inputs(), limits)
        self.scope = action
        refusals, steps = self.action(action)
        self.root = self.graph.then([*refusals, *steps], self.graph.none)

    def watch(self, what: Term | Binding | Scope, node: Node) -> Node:
        return self.graph.effect(_MARK, [self.graph.constant(what), node], self.loop)

    def words(self, term: Term) -> Node:
        return self.lower(term)

    def order_check(self, term: t.Ladder, limits: Sequence[Node]) -> list[Node]:
        """The roll has passed it already, and the later limits are no part of an explanation."""
        return []


class Record(Walker):
    """`fill` rolls, and puts entries under the `root` as far as it gets."""

    def __init__(self, recorder: Recorder, source: DiceSource, values: Sequence[Value]) -> None:
        super().__init__(recorder.graph, source, dict(zip(recorder.slots.values(), values, strict=True)))
        self.root = self._current = Entry(recorder.scope, None)
        self._action = recorder.root
        source.thrown = []
        self._claimed = self._time = 0
        self._definitions: dict[Binding, Entry] = {}  # The latest of each, since passes come one after another.
        self._passes: dict[Scope, Entry] = {}

    def fill(self) -> Entry:
        self.graph.within_depth(self.value, self._action)
        return self.root

    def work_out(self, node: Node) -> Value:
        if not (type(node) is Apply and node.operation is _MARK):
            return super().work_out(node)
        parent = self._current
        self._current = entry = self._begin(self.value(node.args[0]), parent)
        try:
            entry.value = self.value(node.args[1])
        finally:
            self._current = parent
        self._end(entry)
        return entry.value

    def _begin(self, what: Term | Binding | Scope, parent: Entry) -> Entry:
        entry = Entry(what, parent)
        if isinstance(what, Scope):
            entry.number = 1 + (parent.children[-1].number if parent.children else 0)
            self._passes[what] = entry.inside = entry
        elif isinstance(what, Binding):
            entry.inside = self._passes.get(what.scope, self.root)
        parent.children.append(entry)
        return entry

    def _end(self, entry: Entry) -> None:
        what, thrown = entry.what, self.source.thrown
        self._time = entry.time = self._time + 1
        if isinstance(what, Binding):
            self._definitions[what] = entry
        elif isinstance(what, t.Read | t.Loop):
            entry.definition = self._definitions.get(what.binding)
        elif isinstance(what, t.Roll | t.Pool | t.Reroll):
            entry.thrown, self._claimed = thrown[self._claimed :], len(thrown)
        if isinstance(what, t.Read | t.Cell | t.ChosenCell | t.Text):
            # An explanation may repeat a name and its value for every pass, so long ones count as work.
            text = what.type.show(entry.value) if what.type.kind in ("text", "level", "row", "dice") else ""
            self.source.spend((what.span.end - what.span.start + len(text)) // _LETTERS_IN_A_STEP)
