"""Writes a graph as one Python function.

Nodes become nested expressions, so Python's own order of work is the language's. A node that is read more than once
gets a variable. Where it is not certain that the variable has been filled, the read is `v if v is not None else ...`.
What cannot stand in an expression, or is too big to write twice, goes in a helper: a function inside the function.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import assert_never

from ruledsl.compiler import python as py
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.needs import implied_by
from ruledsl.compiler.nodes import (
    Apply,
    Caught,
    Column,
    Constant,
    Fold,
    If,
    Node,
    Run,
    Slot,
    Sum,
    Tally,
    Then,
    Throw,
    Watch,
    below,
)
from ruledsl.compiler.operations import Operations, few_lists
from ruledsl.compiler.python import Block, Expression, Function
from ruledsl.compiler.tallies import TallyWriter
from ruledsl.terms.bounds import NO_VALUE
from ruledsl.values.types import Value

_CHEAP = 2  # So few nodes are as quick to work out again as to look for.
_WORTH_A_HELPER = 40
_MOST_ASIDE = 40  # Each may do again what the others have done.
_MOST_ASSUMED = 40  # Otherwise each of a thousand cases would learn again that those before it failed.
_MANY_HELPERS = 300  # Python's time to compile them grows with the square of their number.
_DEEPEST = 50  # Python has its own limits on nesting: of expressions, and of blocks.
_BLOCK_DEPTH = 4
_UNKNOWN = -1
# A node whose variable is sure to be filled, or a test with the way that it is sure to have come out.
Fact = Node | tuple[Node, bool]
# Each is a slot, or a list of slots whose values come as one list.
Parameters = Sequence[Node | list[Node]]


def compiled(graph: Graph, root: Node, parameters: Parameters, lists_are_free: bool | None = None) -> Function:
    """A function of a source and the `parameters`. By default `lists_are_free` if there are few."""
    is_free = few_lists(root) if lists_are_free is None else lists_are_free
    return Emitter(graph, root, parameters, is_free, sets_aside=True).function


def _compiled_when_called(graph: Graph, root: Node, parameters: Parameters, lists_are_free: bool) -> Function:
    function: Function | None = None

    def run(*args: Value) -> Value:
        nonlocal function
        function = function or Emitter(graph, root, parameters, lists_are_free, sets_aside=False).function
        return function(*args)

    return run


class Emitter:
    def __init__(
        self, graph: Graph, root: Node, parameters: Parameters, lists_are_free: bool, sets_aside: bool
    ) -> None:
        self.graph = graph
        self.sets_aside = sets_aside
        self.aside: dict[Node, Expression | None] = {}
        self.module = py.Module()
        self.readers = Counter(arg for node in below([root]) for arg in node.args)
        self.variables: dict[Node, str] = defaultdict(lambda: self.module.variable("v"))
        self.source = py.load(self.variables[graph.source])
        self.operations = Operations(graph, self.module, self.source, lists_are_free)
        self.facts: dict[Fact, None] = {}  # In the order in which they were learnt.
        self.written: set[Node] = set()
        self.home = self.open_loop = self.depth = 0  # The homes of the node and of the statement being written.
        self.tested: dict[int, dict[str, None]] = defaultdict(dict)  # By home, the variables that start as None.
        self.passes: list[tuple[int, Block, set[str]]] = []  # Each loop, its body and its function's `stored`.
        self.helpers: dict[Node, str] = {}
        self.in_helpers: set[Node] = set()
        self.unwritten: list[Node] = []
        self.stored: set[str] = set()  # The variables that the function being written fills.

        self.function = self._function(root, parameters)

    def _function(self, root: Node, parameters: Parameters) -> Function:
        body = self._returning(root)
        helpers, shared = {}, {}
        while self.unwritten:
            node = self.unwritten.pop()
            self.facts, self.home, self.open_loop, self.stored = {}, node.home, _UNKNOWN, set()
            helpers[self.helpers[node]] = self._once(node) if isinstance(node, Watch) else self._returning(node)
            shared[self.helpers[node]] = self.stored
        for home, block, stored in self.passes:
            block[:0] = _cleared([*self.tested[home]])
            stored.update(self.tested[home])
        homes = {home for home, _, _ in self.passes}
        outside = [names for home, names in self.tested.items() if home not in homes]
        start = _cleared(sorted({v for names in (*outside, *shared.values()) for v in names}))
        start += [
            py.define(name, [], [py.shares(sorted(shared[name]))] * bool(shared[name]) + helpers[name])
            for name in shared
        ]
        names, unread = [], self.module.variable("t")  # Every variable adds to the cost of a call.
        for each in (self.graph.source, *parameters):
            names.append(self.module.variable("t") if isinstance(each, list) else self.variables[each])
            if isinstance(each, list):
                start.append(py.unpack([self.variables.get(slot, unread) for slot in each], py.load(names[-1])))
        return self.module.finish(names, start + body)

    def _returning(self, node: Node) -> Block:
        block: Block = []
        block.append(py.give(self._work_out(node, block)))
        return block

    def _once(self, node: Node) -> Block:
        return [py.give(self._unless_filled(node, self._work_out(node, None)))]

    def _unless_filled(self, node: Node, fresh: Expression) -> Expression:
        name = self.filled(node)
        self.tested[node.home][name] = None
        return py.choose(py.compare(py.load(name), ast.IsNot(), py.NONE), py.load(name), py.keep(name, fresh))

    # ---- Reading a node ----

    def read(self, node: Node, block: Block | None = None) -> Expression:
        """The value of a node. Statements that must come first may be added to `block`."""
        if isinstance(node, Constant):
            return self.module.constant(node.value)
        if isinstance(node, Slot) or node in self.facts:
            return py.load(self.variables[node])
        is_shared = self.readers[node] > 1 or isinstance(node, Throw | Run | Caught)
        if not is_shared and node.home == self.home:
            return self._in_place(node, block)
        if isinstance(node, Watch) and is_shared and (node in self.helpers or len(self.helpers) < _MANY_HELPERS):
            return self._helper(node)  # A record is made seldom, so short code matters more than quick code.
        may_be_filled = node in self.written or node.home != self.open_loop
        size = self._size(node) if may_be_filled else 0
        if not may_be_filled or (size <= _CHEAP and not node.dice):
            value = py.keep(self.filled(node), self._in_place(node, block))
        else:
            known = len(self.facts)
            fresh = self._helper(node) if size > _WORTH_A_HELPER and node in self.written else self._in_place(node)
            self.forget(known)
            value = self._unless_filled(node, fresh)
        self.written.add(node)
        self.facts[node] = None
        return value

    def filled(self, node: Node) -> str:
        """The variable of a node, for code that fills it."""
        self.stored.add(name := self.variables[node])
        return name

    def _read_all(self, nodes: Sequence[Node], block: Block | None) -> list[Expression]:
        """If any is better written as a statement, they all become statements, so that their order stays."""
        if block is None or not any(isinstance(each, Caught) for each in nodes):
            return [*map(self.read, nodes)]
        names = [self.module.variable("t") for _ in nodes]
        for name, node in zip(names, nodes, strict=True):
            block.append(py.assign([name], self.read(node, block)))
        return [*map(py.load, names)]

    def _size(self, node: Node) -> int:
        """About how many nodes it would take to write this one here."""
        size, waiting = 0, [node]
        while waiting and size <= _WORTH_A_HELPER:
            each = waiting.pop()
            if each.args and each not in self.facts:
                size += _CHEAP + 1 if isinstance(each, Run | Caught) else 1
                waiting += () if isinstance(each, Run | Caught) else each.args
        return size

    def _in_place(self, node: Node, block: Block | None = None) -> Expression:
        if self.depth > _DEEPEST or (block is None and isinstance(node, Run | Caught | Tally)):
            return self._helper(node)
        outer, self.home = self.home, node.home
        self.depth += 1
        value = self._work_out(node, block)
        self.depth -= 1
        self.home = outer
        return value

    def _set_aside(self, figure: Node) -> Expression | None:
        """A figure can be worked out afresh by a function of its own, which costs nothing unless it is called."""
        if figure not in self.aside:
            nodes = [*below([figure])]
            slots = [each for each in nodes if isinstance(each, Slot) and each is not self.graph.source]
            function = self.module.constant(
                _compiled_when_called(self.graph, figure, slots, self.operations.lists_are_free)
            )
            call = py.call(function, self.source, *map(self.read, slots))
            self.aside[figure] = None if any(isinstance(each, Run | Tally) for each in nodes) else call
        return self.aside[figure]

    def _helper(self, node: Node) -> Expression:
        if self.sets_aside and node.is_figure and len(self.aside) < _MOST_ASIDE and (call := self._set_aside(node)):
            return call
        if node not in self.helpers:
            self.helpers[node] = self.module.variable("f")
            self.unwritten.append(node)
            under = [*below(node.args, self.in_helpers.__contains__)]
            self.in_helpers.update(under)
            self.written.update(under)
        return py.call(py.load(self.helpers[node]))

    def forget(self, known: int) -> list[Fact]:
        """After code that may not run: takes back all the facts but the first so many."""
        return [self.facts.popitem()[0] for _ in range(len(self.facts) - known)]

    @contextmanager
    def _block(self) -> Iterator[Block]:
        """For statements that may not all run."""
        known = len(self.facts)
        self.depth += _BLOCK_DEPTH
        yield []
        self.depth -= _BLOCK_DEPTH
        self.forget(known)

    # ---- Each kind of node ----

    def _work_out(self, node: Node, block: Block | None) -> Expression:
        match node:
            case Constant() | Slot():
                return self.read(node)
            case Apply():
                return self.operations.apply(node, self._read_all(node.args, block))
            case Sum():
                return self.operations.sum(node, [self.read(arg) for arg in node.args])
            case If():
                return self._if(node, block)
            case Then():
                return self._then(node, block)
            case Throw():
                throw = py.attribute(self.source, "pool" if node.args[1:] else "roll")
                return self.module.call_at(node.span, throw, *map(self.read, node.args))
            case Watch():
                enter, value = node.args
                return py.call(py.call(self.read(enter), self.module.constant(node.what)), self.read(value))
            case Column():
                return py.index(self.read(node.args[0], block), self.module.constant(node.position))
            case Caught() | Run() | Tally():
                assert block is not None
                if isinstance(node, Caught):
                    return self._caught(node, block)
                return self._run(node, block) if isinstance(node, Run) else TallyWriter(self, node).write(block)
            case Fold():
                raise AssertionError("only the planner of odds reads a fold")
            case _:
                assert_never(node)

    def _if(self, node: If, block: Block | None) -> Expression:
        test, yes, no = node.args
        for outcome, result in ((True, yes), (False, no)):
            if (test, outcome) in self.facts:
                return self.read(result)
        condition, values, ends = self.read(test, block), [], []
        for outcome, result in ((True, yes), (False, no)):
            known = self.assume(test, outcome)
            values.append(self.read(result))
            learnt = self.forget(known)
            if not (isinstance(result, Apply) and result.bounds is NO_VALUE):  # One that always fails has no end.
                ends.append(learnt)
        self.facts |= dict.fromkeys(set(ends[0]).intersection(ends[-1]) if ends else ())
        if no is self.graph.no:
            return py.logic(ast.And(), condition, values[0])
        return py.logic(ast.Or(), condition, values[1]) if yes is self.graph.yes else py.choose(condition, *values)

    def assume(self, test: Node, outcome: bool) -> int:
        """Learns how a test came out, and how the first few inside it must have. Gives the count of facts before."""
        waiting, known = [(test, outcome)], len(self.facts)
        while waiting and len(self.facts) < known + _MOST_ASSUMED:
            if (fact := waiting.pop()) not in self.facts:
                self.facts[fact] = None
                waiting += implied_by(self.graph, *fact)[::-1]
        return known

    def _then(self, node: Then, block: Block | None) -> Expression:
        *effects, value = node.args
        if block is not None:
            for effect in effects:
                self._do(effect, block)
            return self.read(value, block)
        first = value
        while (
            first.args and not isinstance(first, Run | Caught) and first is not effects[-1] and first not in self.facts
        ):
            first = first.args[0]
        if first is effects[-1]:  # The value starts with it anyway.
            effects.pop()
        before = [self.read(part) for effect in effects for part in self._still_to_do(effect)]
        result = self.read(value)
        return py.index(py.together(*before, result), self.module.constant(len(before))) if before else result

    def _do(self, node: Node, block: Block) -> None:
        for part in self._still_to_do(node):
            if not isinstance(value := self.read(part, block), ast.Name):
                block.append(py.do(value))

    def _still_to_do(self, node: Node) -> Iterator[Node]:
        """For a node whose value is not needed here: the parts of it that could fail or throw dice, one by one."""
        if self._is_idle(node):
            return
        is_plain = isinstance(node, Then | Sum) or (isinstance(node, Apply) and not node.can_fail)
        if is_plain and self.readers[node] == 1:
            for arg in node.args:
                yield from self._still_to_do(arg)
        else:
            yield node

    def _is_idle(self, node: Node) -> bool:
        """Whether working a node out here could neither fail nor throw dice nor run passes."""
        waiting, looked = [node], 0
        while waiting and looked < _WORTH_A_HELPER:
            each = waiting.pop()
            if each in self.facts or not (each.fails or each.dice or isinstance(each, Run | Then)):
                continue
            if isinstance(each, Throw | Run | Watch) or (isinstance(each, Apply) and each.can_fail):
                return False
            waiting += each.args
            looked += 1
        return not waiting

    def _caught(self, node: Caught, block: Block) -> Expression:
        result, error, constant = self.module.variable("t"), self.module.variable("e"), self.module.constant
        with self._block() as body:
            body.append(py.assign([result], self.read(node.args[0], body)))
        handler = [py.assign([result], py.call(constant(node.kind), self.module.placed(error)))]
        block.append(py.attempt(body, constant(node.kind.catches), error, handler))
        return py.load(result)

    @contextmanager
    def each_pass(self, loop: int) -> Iterator[Block]:
        outer = self.home, self.open_loop
        self.home = self.open_loop = loop
        with self._block() as body:
            yield body
        self.passes.append((loop, body, self.stored))
        self.home, self.open_loop = outer

    def _run(self, node: Run, block: Block) -> Expression:
        constant, items = self.module.constant, self.read(node.items, block)
        columns = [self.module.variable("t") for _ in node.columns]
        carried = [*map(self.filled, node.carried)]
        block += [*(py.assign([name], py.listed()) for name in columns), *_cleared(carried)]
        with self.each_pass(node.loop.bit) as body:
            body.append(py.do(py.call(py.attribute(self.source, "begin_pass"), constant(node.size))))
            self._do(node.body, body)
            for name, column in zip(columns, node.columns, strict=True):
                body.append(py.do(py.call(py.attribute(py.load(name), "append"), self.read(column, body))))
            if node.stop is not self.graph.no:
                body.append(py.when(self.read(node.stop, body), [py.BREAK]))
            if carried:
                body.append(py.unpack(carried, py.together(*map(self.read, node.next_values))))
        block.append(py.for_each([self.filled(node.item)], items, body))
        return py.together(*[py.call(constant(tuple), py.load(name)) for name in columns])


def _cleared(names: Sequence[str]) -> Block:
    return [py.assign(names, py.NONE)] if names else []
