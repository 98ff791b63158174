"""Names, and the lines of an action. A `Scope` is the file, an action, a pass of an `each` or a call of a formula."""

from contextlib import suppress
from functools import lru_cache

from reference.blocks import BLOCKS
from reference.formulas import as_it_fell, evaluate, evaluate_all, holds, if_given, path, words
from reference.ruleset import type_text
from reference.syntax import everything_in, is_block, name_of, nodes, parts
from reference.values import Failure, Fallen, NotGiven


class Scope:
    """`lines` has the line that defines each name, and `known` the value or the failure of each one worked out.

    An item or a parameter is known from the start, and its line is None.
    """

    def __init__(self, parent, body=(), known=(), *, ruleset=None, cup=None):
        self.parent, self.body = parent, body
        self.ruleset, self.cup = (parent.ruleset, parent.cup) if parent else (ruleset, cup)
        self.known = dict(known)
        self.lines = dict.fromkeys(self.known) | defined_in(body)
        self.rolled = set()  # The items and parameters that depend on dice.
        self.requested = parent.requested if parent else set()
        self.around = ()  # For a pass, the lines of all that it is inside.
        self.pass_before = None
        self.shown, self.next = {}, {}

    # ---- Names ----

    def owner(self, name):
        """The innermost scope that has the name."""
        return self if name in self.lines else self.parent and self.parent.owner(name)

    def line(self, name):
        owner = self.owner(name)
        return owner and owner.lines[name]

    def read(self, name):
        value = self.read_fallen(name)
        return value.value if isinstance(value, Fallen) else value

    def read_fallen(self, name):
        """A name is worked out when it is first needed, and at most once, even if it turns out not to be given."""
        owner = self.owner(name)
        if name not in owner.known:
            try:
                owner.known[name] = owner.work_out(owner.lines[name])
            except Failure as failure:
                owner.known[name] = failure
        if isinstance(owner.known[name], Failure):
            raise owner.known[name].with_traceback(None)
        return owner.known[name]

    def work_out(self, line):
        match line:
            case nodes.Modifier():  # A flag, which only the outermost scope that has it is given.
                return self.parent.read(name_of(line)) if self.parent and self.parent.owner(name_of(line)) else False
            case nodes.Input():
                return self.default(line)
            case nodes.Block(kind="each"):
                return self.passes(line)
            case nodes.Block():
                return BLOCKS[line.kind](line, self)
        return as_it_fell(line.value, self)

    def default(self, line):
        if line.value is None:
            raise NotGiven("missing-input")
        try:
            return self.ruleset.fitted(line.type, evaluate(line.value, self))
        except NotGiven as failure:
            raise NotGiven("missing-input" if failure.code == "empty-cell" else failure.code) from None

    def call(self, name, arguments):
        """A formula with parameters is worked out afresh, among the names of the place where it is defined."""
        line = self.line(name)
        names = [parameter.name for parameter in line.parameters]
        inside = Scope(self.owner(name), (), zip(names, evaluate_all(arguments, self), strict=True))
        if is_block(line, "ladder"):
            inside.rolled = {each for each, given in zip(names, arguments, strict=True) if self.depends_on_dice(given)}
        return inside.work_out(line)

    def depends_on_dice(self, node):
        """Going by what is written, whichever way this roll goes."""
        match node:
            case nodes.Call(function=nodes.Name(name="roll" | "rolls" | "previous")) | nodes.Block(kind="each"):
                return True
            case nodes.Call(function=nodes.Name(name=name)) if line := self.line(name):
                inside = Scope(self.owner(name), (), {parameter.name: None for parameter in line.parameters})
                return inside.depends_on_dice(line) or any(map(self.depends_on_dice, node.arguments))
            case nodes.Name(name=name) if owner := self.owner(name):
                line = owner.lines[name]
                if isinstance(line, nodes.Input | nodes.Modifier | None):
                    return name in owner.rolled
                return owner.depends_on_dice(line.value if isinstance(line, nodes.Show) else line)
        return any(map(self.depends_on_dice, parts(node)))

    # ---- Lines ----

    def take(self, request):
        """Give the inputs the values of a request, and then override the cells that it names."""
        for key in sorted(request, key=lambda key: key.count(".")):
            name, *columns = key.split(".")
            line, known = self.line(name), self.owner(name).known
            kind = type_text(line.type) if isinstance(line, nodes.Input) else "yes/no"
            if columns:
                known[name] = self.ruleset.overridden(kind, self.read(name), columns, request[key])
            else:
                known[name] = self.ruleset.read(kind, request[key])
            self.requested.add(name)

    def is_changed(self, name):
        """Whether an input has another value than its default."""
        value = if_given(name, self)
        try:
            return value is not None and value != self.owner(name.name).work_out(self.line(name.name))
        except NotGiven:
            return True

    def run(self):
        """Refusals come first, and then the other lines in written order."""
        for line in self.body:
            if not (isinstance(line, nodes.Message) and line.kind == "refuse"):
                continue
            if (not line.inputs or any(map(self.is_changed, line.inputs))) and holds(line.condition, self):
                raise Failure("refused", words(line.text, self))
        for line in self.body:
            match line:
                case nodes.Show() if holds(line.condition, self):
                    value = self.shown[name_of(line)] = self.read(name_of(line))
                    wording = line.wording[1:] if value is False else line.wording[:1]
                    if wording and holds(line.wording_condition, self):
                        words(wording[0], self)
                case nodes.Message(kind="note") if holds(line.condition, self):
                    words(line.text, self)
                case nodes.Next() if holds(line.condition, self):
                    declared = self.parent.lines[line.state.name].type
                    self.next[line.state.name] = self.ruleset.fitted(declared, evaluate(line.value, self))
                case nodes.Block(kind="each"):
                    self.read(name_of(line))

    def passes(self, loop):
        passes = []
        for item in evaluate(loop.subject, self):
            before = Scope(self, (), {name_of(loop): item})
            if not holds(loop.condition, before):
                continue
            if loop.sentence:
                words(loop.sentence, before)
            this = Scope(self, loop.body, {name_of(loop): item})
            this.around = (*self.around, *self.body)
            this.rolled = {name_of(loop)} if self.depends_on_dice(loop.subject) else set()
            this.pass_before = passes[-1] if passes else None
            passes.append(this)
            this.run()
            for name in read_later(loop, this.around):
                with suppress(NotGiven):  # That matters only to whoever reads it.
                    this.read(name)
            if any(evaluate(line.condition, this) for line in loop.body if isinstance(line, nodes.Stop)):
                break
        return passes

    # ---- What an action that has run gives ----

    def shown_in_passes(self):
        loops = [name_of(line) for line in self.body if is_block(line, "each")]
        return {loop: [each.shown | each.shown_in_passes() for each in self.read(loop)] for loop in loops}

    def states(self):
        """Each state that has a value."""
        values = {}
        for name, line in self.parent.lines.items():
            if isinstance(line, nodes.Input) and line.kind == "state":
                with suppress(NotGiven):
                    values[name] = self.next[name] if name in self.next else self.parent.read(name)
        return values


@lru_cache(100)
def defined_in(body):
    """The line that defines each name. A flag in an `each` is an input of the action."""
    lines = {}
    for line in body:
        defines = isinstance(line, nodes.Definition | nodes.Input) or (isinstance(line, nodes.Show) and line.value)
        if defines or is_block(line, "each", *BLOCKS):
            lines[name_of(line)] = line
        if is_block(line, "modifiers"):
            lines |= {name_of(each): each for each in line.body if each.flag}
        if is_block(line, "each"):
            lines |= {name: each for name, each in defined_in(line.body).items() if isinstance(each, nodes.Modifier)}
    return lines


@lru_cache(100)
def read_later(loop, outside):
    """The names of a pass that are read from outside it or by `previous`, in written order."""
    read = set(carried(loop.body))
    for node in everything_in(outside):
        if isinstance(node, nodes.Field) and path(node)[-2] == name_of(loop):
            read.add(node.field.name)
    return [name for name in defined_in(loop.body) if name in read]


def carried(lines):
    for node in lines:
        if isinstance(node, nodes.Call) and node.function.name == "previous":
            yield node.arguments[0].name
        own = defined_in(node.body) if is_block(node, "each") else ()
        yield from (name for name in carried(parts(node)) if name not in own)
