"""Turns terms into closures: finds each name's slot, and sets aside the parts that dice do not change.

What each kind of term does is in operations.py, branches.py and loops.py.
"""

from collections.abc import Callable

from ruledsl.checker.model import INPUT_KINDS, Binding, Scope, Term
from ruledsl.diagnostics import NotGiven
from ruledsl.engine.frames import NOWHERE, Closure, Frame, Layout, Operand, Value, in_parent
from ruledsl.engine.functions import functions_for
from ruledsl.limits import Limits

Operation = Callable[["Compiler", Term, Layout], Closure]


class Compiler:
    """Compiles one action. The request's values have the first slots of its frame, whatever else is compiled."""

    # Whether the closures may skip, regroup and set aside work. What they give, and the dice they roll, is the same.
    takes_shortcuts = True

    def __init__(self, action: Scope, limits: Limits, operations: dict[str, Operation]) -> None:
        self.limits = limits
        self.functions = functions_for(limits)
        self.operations = operations
        self.root = Layout(None)
        self.input_slots = {binding: self.root.new_slot() for binding in action.inputs()}
        self._layouts: dict[Scope, Layout] = {}
        self._calls: set[Layout] = set()
        self._reads: dict[Term | Binding, int] = {}

    def layout(self, scope: Scope) -> Layout:
        if not scope.level:
            return self.root
        if scope not in self._layouts:
            assert scope.parent
            self._layouts[scope] = Layout(self.layout(scope.parent))
            if scope.kind == "call":
                self._calls.add(self._layouts[scope])
        return self._layouts[scope]

    def watch(self, what: Term | Binding | Scope, layout: Layout, closure: Closure) -> Closure:
        """A place for a subclass to look on while a term, a name's definition or a pass is run."""
        return closure

    def closure(self, term: Term, layout: Layout) -> Closure:
        if term.op == "const":
            run = layout.constant(term.data)[1]
        elif term.op == "name":
            run = self.name(term.data, layout)[1]
        else:
            run = self.operations[term.op](self, term, layout)
        return self.watch(term, layout, run)

    def operand(self, term: Term, parent: Term, layout: Layout) -> Operand:
        """Compile a part of `parent`. If it changes less often than `parent` does, it gets a slot of its own."""
        if not self.takes_shortcuts:
            return NOWHERE, self.closure(term, layout)
        while term.op in ("arm", "assume"):
            term = term.args[0]
        if term.op == "const":
            return layout.constant(term.data)
        if term.op == "name":
            return self.name(term.data, layout)
        if term.random or term.op == "refuse":
            return NOWHERE, self.closure(term, layout)
        if term.level < layout.level:
            return self._set_aside(term, layout)
        closure = self.closure(term, layout)
        if layout in self._calls or not (parent.random or self.reads(term) != self.reads(parent)):
            return NOWHERE, closure
        return self.steady((layout.new_slot(), closure), term, layout)

    def operands(self, term: Term, layout: Layout) -> list[Operand]:
        return [self.operand(arg, term, layout) for arg in term.args]

    def closures(self, term: Term, layout: Layout) -> list[Closure]:
        return [closure for _, closure in self.operands(term, layout)]

    def _set_aside(self, term: Term, layout: Layout) -> Operand:
        if term not in layout.operands:
            if layout.parent and term.level < layout.level:
                compute = in_parent(self._set_aside(term, layout.parent))
            else:
                compute = self.closure(term, layout)
            layout.operands[term] = self.steady(layout.keep(compute), term, layout)
        return layout.operands[term]

    def steady(self, operand: Operand, what: Term | Binding, layout: Layout) -> Operand:
        """Let a dice-free operand be worked out ahead."""
        layout.steady.append((self.reads(what), *operand))
        return operand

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
            steady = not (binding.kind == "loop" or (binding.term and binding.term.random))
            if layout.parent and layout.level > binding.scope.level:
                outer = in_parent(self.name(binding, layout.parent))
                operand = layout.keep(outer) if steady and layout not in self._calls else (NOWHERE, outer)
            else:
                operand = self._define(binding, layout)
            layout.operands[binding] = operand
            if steady and binding.term and operand[0] != NOWHERE and layout.blank[operand[0]] is None:
                self.steady(operand, binding, layout)
        return layout.operands[binding]

    def _define(self, binding: Binding, layout: Layout) -> Operand:
        term = binding.term
        slot = self.input_slots[binding] if binding.kind in INPUT_KINDS else layout.new_slot()
        if binding.kind in ("item", "parameter"):
            return slot, lambda frame: frame[slot]
        if term is None:
            return layout.keep(_missing(binding), slot)
        if binding.kind == "loop":
            compute = self.operations["each"](self, Term("each", term.type, term.span, (term,), binding, True), layout)
        elif self.takes_shortcuts and term.op == "const":
            layout.blank[slot] = term.data
            return slot, lambda frame: frame[slot]
        else:
            compute = self.closure(term, layout)
            compute = _default(binding, compute) if binding.kind in INPUT_KINDS else compute
        return layout.keep(self.watch(binding, layout, compute), slot)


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
