"""A record of everything that one roll worked out, for explanations and for the coverage of examples.

The recorder wraps the ordinary closures. Run on the same dice, they give the same result, and leave an entry for each
term. So a roll that nobody asks about pays nothing for explanations, and explaining only ever reads the record.
"""

from collections.abc import Iterator

from ruledsl.checker.model import Binding, Scope, Term
from ruledsl.engine.compiler import Compiler
from ruledsl.engine.frames import PARENT, SOURCE, Closure, Frame, Layout, Value
from ruledsl.engine.sources import Throw

_LETTERS_IN_A_STEP = 32


class Entry:
    """`what` is a term that was run, a name that was being worked out, or the scope of a pass.

    `value` stays None if it failed. An entry for a name links to its `definition`, wherever that was first needed.
    """

    __slots__ = ("children", "definition", "frame", "thrown", "value", "what")

    def __init__(self, what: Term | Binding | Scope, frame: Frame) -> None:
        self.what = what
        self.frame = frame
        self.value: Value = None
        self.children: list[Entry] = []
        self.thrown: list[Throw] = []
        self.definition: Entry | None = None

    @property
    def op(self) -> str:
        return self.what.op if isinstance(self.what, Term) else "define" if isinstance(self.what, Binding) else "pass"

    @property
    def term(self) -> Term:
        assert isinstance(self.what, Term)
        return self.what

    @property
    def binding(self) -> Binding:
        binding = self.what.data if isinstance(self.what, Term) else self.what
        assert isinstance(binding, Binding)
        return binding

    def walk(self) -> Iterator["Entry"]:
        """This entry and all below it, in the order in which they began."""
        waiting = [self]
        while waiting:
            entry = waiting.pop()
            yield entry
            waiting += entry.children[::-1]


class Record:
    def __init__(self, action: Scope, frame: Frame) -> None:
        self.root = self.current = Entry(action, frame)
        self.definitions: dict[tuple[int, Binding], Entry] = {}
        self.claimed = 0


class Recorder(Compiler):
    takes_shortcuts = False

    def watch(self, what: Term | Binding | Scope, layout: Layout, closure: Closure) -> Closure:
        op = what.op if isinstance(what, Term) else ""
        # An explanation may repeat a name and its value for every pass, so long ones count as work.
        name_cost = 0
        show = None
        if isinstance(what, Term) and op in ("name", "field", "column", "text"):
            name_cost = (what.span.end - what.span.start) // _LETTERS_IN_A_STEP
            show = what.type.show if what.type.kind in ("text", "level", "row", "dice") else None

        def run(frame: Frame) -> Value:
            source = frame[SOURCE]
            record: Record = source.record
            entry, outer = Entry(what, frame), record.current
            outer.children.append(entry)
            record.current = entry
            try:
                entry.value = closure(frame)
            finally:
                record.current = outer
            if name_cost or show:
                source.spend(name_cost + (len(show(entry.value)) // _LETTERS_IN_A_STEP if show else 0))
            if isinstance(what, Binding):
                record.definitions[id(frame), what] = entry
            elif op in ("name", "loop"):
                for _ in range(layout.level - entry.binding.scope.level):
                    frame = frame[PARENT]
                entry.definition = record.definitions.get((id(frame), entry.binding))
            elif op in ("roll", "rolls"):
                entry.thrown, record.claimed = source.thrown[record.claimed :], len(source.thrown)
            return entry.value

        return run
