"""A record of everything that one roll worked out, for explanations and for the coverage of examples.

The recorder is the ordinary lowering, with each term between an `enter` and a `leave`. Run on the same dice, it gives
the same result. So a roll that nobody asks about pays nothing for explanations, and explaining only reads the record.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from ruledsl.compiler.lowering import Lowering
from ruledsl.compiler.nodes import Node
from ruledsl.compiler.python import Function
from ruledsl.engine.sources import DiceSource, Throw
from ruledsl.limits import Limits
from ruledsl.terms import kinds as t
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.types import Value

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


class Record:
    def __init__(self, action: Scope, source: DiceSource) -> None:
        self.root = self._current = Entry(action, None)
        self._source = source
        self._thrown = source.thrown = []
        self._claimed = self._time = 0
        self._definitions: dict[Binding, Entry] = {}  # The latest of each, since passes come one after another.
        self._passes: dict[Scope, Entry] = {}

    def enter(self, what: Term | Binding | Scope) -> Function:
        """Gives the function that leaves it again, with its value."""
        parent = self._current
        self._current = entry = Entry(what, parent)
        if isinstance(what, Scope):
            entry.number = 1 + (parent.children[-1].number if parent.children else 0)
            self._passes[what] = entry.inside = entry
        elif isinstance(what, Binding):
            entry.inside = self._passes.get(what.scope, self.root)
        parent.children.append(entry)
        return partial(self._leave, entry)

    def _leave(self, entry: Entry, value: Value) -> Value:
        what, entry.value, self._current = entry.what, value, entry.parent or self.root
        self._time = entry.time = self._time + 1
        if isinstance(what, Binding):
            self._definitions[what] = entry
        elif isinstance(what, t.Read | t.Loop):
            entry.definition = self._definitions.get(what.binding)
        elif isinstance(what, t.Roll | t.Pool | t.Reroll):
            entry.thrown, self._claimed = self._thrown[self._claimed :], len(self._thrown)
        if isinstance(what, t.Read | t.Cell | t.ChosenCell | t.Text):
            # An explanation may repeat a name and its value for every pass, so long ones count as work.
            text = what.type.show(value) if what.type.kind in ("text", "level", "row", "dice") else ""
            self._source.spend((what.span.end - what.span.start + len(text)) // _LETTERS_IN_A_STEP)
        return value

    def attempt(self, _: None) -> Function:
        """Gives the function that comes back to here, from wherever an error was caught."""
        return partial(self._recover, self._current)

    def _recover(self, entry: Entry, value: Value) -> Value:
        self._current = entry
        return value

    @property
    def hooks(self) -> tuple[Function, ...]:
        """What the recorder's function takes after a request's values."""
        return self.enter, self.attempt


class Recorder(Lowering):
    def __init__(self, inputs: Sequence[Binding], limits: Limits) -> None:
        super().__init__(inputs, limits)
        self.hooks = self._enter, self._attempt = self.graph.slot(), self.graph.slot()

    def watch(self, what: Term | Binding | Scope, node: Node) -> Node:
        return self.graph.watch(self._enter, node, what, self.loop)

    def caught(self, node: Node) -> Node:
        """What follows a caught error stands beside the entry that failed, and not inside it."""
        held = super().caught(node)
        return held if held is node else self.graph.watch(self._attempt, held, None, self.loop)

    def words(self, term: Term) -> Node:
        return self.lower(term)

    def order_check(self, term: t.Ladder, limits: Sequence[Node]) -> list[Node]:
        """The roll has passed it already, and the later limits are no part of an explanation."""
        return []
