"""Turns terms into closures: finds each name's slot, and sets aside the parts that dice do not change.

What each kind of term does is in operations.py, items.py, cells.py, branches.py, ladders.py, calls.py and loops.py.
"""

from collections.abc import Callable
from operator import itemgetter

from ruledsl.checker.model import INPUT_KINDS, Binding, Scope, Term
from ruledsl.checker.terms import make
from ruledsl.diagnostics import NotGiven
from ruledsl.engine.frames import Closure, Frame, Layout, Operand, Value, always, in_parent, input_slots, reader
from ruledsl.engine.functions import functions_for
from ruledsl.limits import Limits

Operation = Callable[["Compiler", Term, Layout], Closure]


class Compiler:
    """Compiles one action."""

    # Whether the closures may skip, regroup and set aside work. What they give, and the dice they roll, is the same.
    takes_shortcuts = True

    def __init__(self, action: Scope, limits: Limits, operations: dict[str, Operation]) -> None:
        self.limits = limits
        self.functions = functions_for(limits)
        self.operations = operations
        self.root = Layout(None)
        self.input_slots = input_slots(action)
        self.root.blank += [None] * len(self.input_slots)
        self.pure: dict[Binding, bool] = {}
        self.results: dict[object, tuple[Value, int]] = {}  # Of recent calls of pure formulas, with their cost.
        self._layouts: dict[Scope, Layout] = {}
        self._reads: dict[Term | Binding, int] = {}

    def layout(self, scope: Scope) -> Layout:
        if not scope.level:
            return self.root
        if scope not in self._layouts:
            assert scope.parent
            self._layouts[scope] = Layout(self.layout(scope.parent))
        return self._layouts[scope]

    def watch(self, what: Term | Binding | Scope, layout: Layout, closure: Closure) -> Closure:
        """A place for a subclass to look on while a term, a name's definition or a pass is run."""
        return closure

    def closure(self, term: Term, layout: Layout) -> Closure:
        if term.op == "const":
            run = always(term.data)
        elif term.op == "name":
            run = reader(self.name(term.data, layout))
        else:
            run = self.operations[term.op](self, term, layout)
        return self.watch(term, layout, run)

    def operand(self, term: Term, parent: Term | None, layout: Layout) -> Operand:
        """Compile a part of `parent`, or a step. One that changes less often than `parent` can be worked out ahead."""
        if not self.takes_shortcuts:
            return layout.new_slot(), self.closure(term, layout)
        term = _bare(term)
        if term.op == "const":
            return layout.constant(term.data)
        if term.op in ("name", "loop"):
            return self.name(term.data, layout)
        if term.random or term.op == "refuse":
            return layout.new_slot(), self.closure(term, layout)
        if term not in layout.operands:
            outer = layout.parent if term.level < layout.level else None
            compute = in_parent(self.operand(term, None, outer)) if outer else self.closure(term, layout)
            layout.operands[term] = operand = layout.new_slot(), compute
            if outer or parent is None or parent.random or self.reads(term) != self.reads(parent):
                layout.steady.append((self.reads(term), *operand))
        return layout.operands[term]

    def operands(self, term: Term, layout: Layout) -> list[Operand]:
        return [self.operand(arg, term, layout) for arg in term.args]

    def readers(self, term: Term, layout: Layout) -> list[Closure]:
        return [*map(reader, self.operands(term, layout))]

    def reads(self, what: Term | Binding) -> int:
        """The inputs that a dice-free term or name may read, as a bit for each one's slot."""
        if what not in self._reads:
            if isinstance(what, Term):
                bits, parts = 0, [*what.args, what.data] if what.op in ("name", "call") else [*what.args]
            else:
                owner = what.scope.parent.names[what.name] if what.kind == "item" and what.scope.parent else what
                bits, parts = 1 << self.input_slots.get(what, 0) & ~1, [owner.term] if owner.term else []
            for part in parts:
                bits |= self.reads(part)
            self._reads[what] = bits
        return self._reads[what]

    def name(self, binding: Binding, layout: Layout) -> Operand:
        if binding not in layout.operands:
            term = binding.term
            if self.takes_shortcuts and binding.kind == "value" and term and _bare(term).op in ("const", "name"):
                operand = self.operand(term, None, layout)
            else:
                if layout.parent and layout.level > binding.scope.level:
                    operand = layout.new_slot(), in_parent(self.name(binding, layout.parent))
                else:
                    operand = self._define(binding, layout)
                if term and not term.random and binding.kind != "loop" and layout.blank[operand[0]] is None:
                    layout.steady.append((self.reads(binding), *operand))
            layout.operands[binding] = operand
        return layout.operands[binding]

    def _define(self, binding: Binding, layout: Layout) -> Operand:
        term = binding.term
        slot = self.input_slots[binding] if binding.kind in INPUT_KINDS else layout.new_slot()
        if binding.kind in ("item", "parameter"):
            return slot, itemgetter(slot)
        if term is None:
            return slot, _missing(binding)
        if binding.kind == "loop":
            compute = self.operations["each"](self, Term("each", term.type, term.span, (term,), binding, True), layout)
        elif self.takes_shortcuts and term.op == "const":
            layout.blank[slot] = term.data
            return slot, itemgetter(slot)
        else:
            compute = self.closure(_bare(term) if self.takes_shortcuts else term, layout)
            compute = _default(binding, compute) if binding.kind in INPUT_KINDS else compute
        return slot, self.watch(binding, layout, compute)


def formulas_in(words: Term, line: Term) -> list[Term]:
    """The formulas in the words of a line, apart from the name that it shows."""
    if words.op == "when":
        test, text = words.args
        return [make("when", hole.type, hole.span, [test, hole]) for hole in formulas_in(text, line)] or [test]
    own = line.args[0].data if line.op == "show" else None
    return [hole for hole in words.args if not (hole.op == "name" and hole.data is own)]


def _bare(term: Term) -> Term:
    """A term without the wrappers that only an explanation needs."""
    while term.op in ("arm", "assume", "next") or (
        term.op == "show" and not any(formulas_in(words, term) for words in term.args[1:])
    ):
        term = term.args[0]
    return term


class MissingInput(NotGiven):
    """The request leaves out an input that is needed. `input` is its name."""

    def __init__(self, binding: Binding) -> None:
        assert binding.domain
        self.input = name = binding.name
        notes = [f"{name} is {binding.domain.describe()}", *filter(None, [binding.description])]
        super().__init__("missing-input", f"{name} is needed, but was not given", None, f"add {name}=...", notes)


def _missing(binding: Binding) -> Closure:
    def run(frame: Frame) -> Value:
        raise MissingInput(binding)

    return run


def _default(binding: Binding, compute: Closure) -> Closure:
    """A default that meets an empty cell is no default: the request has to give the input itself."""

    def run(frame: Frame) -> Value:
        try:
            return compute(frame)
        except NotGiven as error:
            raise (MissingInput(binding) if error.code == "empty-cell" else error) from None

    return run
