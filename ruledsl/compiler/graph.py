"""Makes nodes. It works out what it can beforehand, and gives the same node for the same calculation."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from threading import RLock
from typing import Any, TypeGuard, TypeVar, assert_never

from ruledsl.compiler.failures import RAISING, Failed
from ruledsl.compiler.nodes import (
    Apply,
    Caught,
    Column,
    Constant,
    Fold,
    If,
    Loop,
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
from ruledsl.diagnostics import RuleError, Span
from ruledsl.functions.dice import DIE, PLACES, REPEATED
from ruledsl.functions.lists import JOIN, LENGTH, SMALLER
from ruledsl.functions.numbers import ROUNDED_QUOTIENTS
from ruledsl.functions.operators import ADD, DIVIDE, LENGTH_OF_TO, NOT, SUBTRACT, TIMES, TO
from ruledsl.limits import Limits
from ruledsl.terms.bounds import ANY, YES_OR_NO, Bounds, either, of_value, total
from ruledsl.terms.operations import MISTAKE, Operation, ThresholdRule, always
from ruledsl.values.numbers import bounded, simplest
from ruledsl.values.types import Value

N = TypeVar("N", bound=Node)


def make_list(*items: Value) -> tuple[Value, ...]:
    return items


def is_none(value: Value) -> bool:
    return value is None


LIST = Operation(
    "list",
    make_list,
    bounds=lambda *items: either(items).listed(len(items)),
    is_safe=always,
    thresholds=ThresholdRule.GIVES_ON,
)
PART = Operation("part", operator.getitem, is_safe=always, thresholds=ThresholdRule.GIVES_ON)
IS_NONE = Operation("is none", is_none, bounds=lambda _: YES_OR_NO, is_safe=always, thresholds=ThresholdRule.IGNORES)
_WATCHED = 1  # The bit among the dice that stands for any `Watch`.
# Longer sums and chains of tests are cut up, so that no graph is much deeper than its formula.
_LONGEST = 12


def _known(node: Node) -> Bounds:
    """Any bounds are true of what never has a value, so it gets ones that are easy to reckon with."""
    return node.bounds if node.bounds.least <= node.bounds.most else Bounds(0, 0, True)


def _has_value(node: Node | None) -> TypeGuard[Constant]:
    """A None stands for what is not given, in a branch that is never taken. So nothing is worked out from it."""
    return type(node) is Constant and node.value is not None


def _is_at_most(node: Node, other: Node) -> bool:
    return isinstance(node, Apply) and node.operation is SMALLER and other in node.args and not node.lists


class Graph:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._made: dict[object, Node] = {}
        self._parts: dict[Bounds, Operation] = {}
        self._kept: dict[object, Callable[..., Value]] = {}
        self._dice = self._loops = 0
        self.effects = -1  # The dice that must be thrown even where nothing reads them. For exact odds, none are.
        self.lock = RLock()  # Some functions are compiled when they are first called, which any thread may do.
        self.yes, self.no, self.none, self.zero = (self.constant(value) for value in (True, False, None, 0))
        self.source = self.slot()
        self._checks = {self.zero}  # The nodes that give 0 unless they fail.

    def _keep(self, key: object, node: N) -> N:
        self._made[key] = node
        return node

    # ---- Leaves ----

    def constant(self, value: Value) -> Node:
        key = type(value), value if isinstance(value, int | str) else id(value)
        node = self._made.get(key)
        if node is None:
            node = self._keep(key, Constant((), of_value(value)))
            node.value = value
        return node

    def slot(self, bounds: Bounds = ANY, loop: Loop | None = None) -> Slot:
        node = Slot((), bounds)
        node.loops = loop.within if loop else 0
        return node

    def loop(self, parent: Loop | None) -> Loop:
        self._loops += 1
        return Loop(1 << self._loops, parent)

    def new_die(self) -> int:
        self._dice += 1
        return 1 << self._dice

    # ---- Nodes that work out all their arguments ----

    def apply(self, operation: Operation, *args: Node, span: Span | None = None, lists: tuple[bool, ...] = ()) -> Node:
        """Errors are placed at `span`. `lists` says which arguments are lists to go through item by item."""
        if not lists and (simpler := self._simplified(operation, args, span)):
            return simpler
        parts = [*map(_known, args)]
        items = [part.item for part in parts] if lists else parts
        own_fails = (0 if operation.is_safe(*items) else operation.fails) | (MISTAKE if sum(lists) > 1 else 0)
        key = id(operation), args, lists, own_fails and span
        if found := self._made.get(key):
            return found
        bounds = operation.bounds(*items)
        node = Apply(args, bounds.listed(parts[lists.index(True)].shortest) if lists else bounds, span)
        node.operation, node.lists, node.can_fail = operation, lists, bool(own_fails)
        node.fails |= own_fails
        return self._keep(key, node)

    def _simplified(self, operation: Operation, args: tuple[Node, ...], span: Span | None) -> Node | None:
        if operation is ADD or operation is SUBTRACT:
            return self.sum(args, (1, 1 if operation is ADD else -1), span)
        if len(args) == 1 and operation.name in ROUNDED_QUOTIENTS:
            (number,) = args
            if isinstance(number, Apply) and number.operation is DIVIDE:
                return self.apply(ROUNDED_QUOTIENTS[operation.name], *number.args, span=number.span)
            if number.bounds.whole:
                return number
        if operation.name in ("<", "<=", ">", ">="):
            for place, side in enumerate(args):  # Multiplying the other side spares a fraction.
                bottom = side.args[1] if isinstance(side, Apply) and side.operation is DIVIDE else None
                if _has_value(bottom) and bottom.value > 0:
                    sides = side.args[0], self.apply(TIMES, args[1 - place], bottom, span=side.span)
                    return self.apply(operation, sides[place], sides[1 - place])
        if operation is LENGTH and isinstance(items := args[0], Apply):
            if items.operation is PLACES:
                return items.args[0]
            if items.operation is TO and not items.can_fail:
                return self.apply(LENGTH_OF_TO, *items.args, span=items.span)
        is_joined = operation is JOIN and all(isinstance(arg, Apply) and arg.operation is LIST for arg in args)
        if is_joined and len(joined := [item for arg in args for item in arg.args]) <= self.limits.passes:
            return self.list(joined)
        if (
            operation is REPEATED
            and args[0] is self.constant(1)
            and isinstance(args[1], Apply)
            and args[1].operation is DIE
        ):
            return args[1]
        if operation is TIMES and (one := self.constant(1)) in args:
            return args[args[0] is one]
        values = [arg.value for arg in args if isinstance(arg, Constant) and (operation is IS_NONE or _has_value(arg))]
        # A long list is left to be made when it is needed, and paid for.
        if len(values) == len(args) and not operation.needs_limits and tuple not in map(type, values):
            with suppress(RuleError):
                value = operation.value(*values)
                return self.constant(bounded(self.limits, value) if operation.grows else value)
        return None

    def watch(self, enter: Node, value: Node, what: object, loop: Loop | None) -> Watch:
        """Like a throw, it is never merged, moved or left out."""
        node = Watch((enter, value), value.bounds)
        node.what = what
        node.dice |= _WATCHED
        node.loops |= loop.within if loop else 0
        return node

    def list(self, items: Iterable[Node]) -> Node:
        return self.apply(LIST, *items)

    def part(self, whole: Node, position: int, bounds: Bounds = ANY) -> Node:
        """One of several values that were made into a list."""
        if isinstance(whole, Apply) and whole.operation is LIST and not whole.fails:
            return whole.args[position]
        operation = self._parts.setdefault(bounds, PART._replace(bounds=lambda *_: bounds))
        return self.apply(operation, whole, self.constant(position))

    def is_none(self, node: Node) -> Node:
        return self.apply(IS_NONE, node)

    def sum(self, args: Sequence[Node], signs: Sequence[int], span: Span | None = None) -> Node:
        if len(args) > _LONGEST:
            half = len(args) // 2
            args = self.sum(args[:half], signs[:half], span), self.sum(args[half:], signs[half:], span)
            signs = 1, 1
        fixed = simplest(sum(arg.value * sign for arg, sign in zip(args, signs, strict=True) if _has_value(arg)))
        parts = [(arg, sign) for arg, sign in zip(args, signs, strict=True) if not _has_value(arg)]
        if fixed or not parts:
            parts.append((self.constant(fixed), 1))
        args, signs = tuple(arg for arg, _ in parts), tuple(sign for _, sign in parts)
        if signs == (1,):
            return args[0]
        if found := self._made.get((Sum, args, signs)):
            return found
        bounds = total(map(_known, args), signs)
        if signs == (1, -1) and _is_at_most(args[1], args[0]):  # As in `ammo - min(ammo, fired)`.
            bounds = bounds._replace(least=max(0, bounds.least))
        node = Sum(tuple(args), bounds, span)
        node.signs = tuple(signs)
        return self._keep((Sum, args, signs), node)

    def then(self, effects: Iterable[Node], value: Node, check: bool = False) -> Node:
        """`value`, after the `effects` that could fail or, unless it is a `check`, throw dice or run passes."""
        kept = (
            each for each in effects if each.fails or (not check and (each.dice & self.effects or type(each) is Run))
        )
        args = (*dict.fromkeys(kept), value)
        if len(args) == 1 or args == (value, value):
            return value
        if len(args) == 2 and value is self.zero and args[0] in self._checks:
            return args[0]
        if found := self._made.get((Then, args, check)):
            return found
        node = Then(args, value.bounds)
        node.check = check
        if value is self.zero:
            self._checks.add(node)
        return self._keep((Then, args, check), node)

    def after_checking(self, risks: Iterable[Node], value: Node | None = None) -> Node:
        return self.then(risks, value or self.zero, check=True)

    def throw(
        self,
        args: Sequence[Node],
        bounds: Bounds,
        loop: Loop | None,
        span: Span | None,
        weights: Callable[..., Any] | None = None,
        bit: int = 0,
    ) -> Throw:
        node = Throw(tuple(args), bounds, span)
        node.bit, node.loop, node.weights = bit or self.new_die(), loop, weights
        node.dice |= node.bit
        node.loops |= loop.within if loop else 0
        return node

    # ---- Nodes that skip what they do not need ----

    def if_(self, test: Node, yes: Node, no: Node) -> Node:
        if isinstance(test, Constant):
            return yes if test.value else no
        if isinstance(test, Apply) and test.operation is NOT:
            return self.if_(test.args[0], no, yes)
        if yes is self.no and no is self.yes:
            return self.apply(NOT, test)
        if yes is no:
            return self.then([test], yes)
        if yes is self.yes and no is self.no:
            return test
        args = test, yes, no
        node = self._made.get((If, args)) or self._keep((If, args), If(args, either([yes.bounds, no.bounds])))
        if yes in self._checks and no in self._checks:
            self._checks.add(node)
        return node

    def all(self, tests: Sequence[Node]) -> Node:
        half = len(tests) // 2
        return self.if_(self.all(tests[:half]), self.all(tests[half:]), self.no) if half else (*tests, self.yes)[0]

    def any(self, tests: Sequence[Node]) -> Node:
        half = len(tests) // 2
        return self.if_(self.any(tests[:half]), self.yes, self.any(tests[half:])) if half else (*tests, self.no)[0]

    def cases(self, tests: Sequence[Node], results: Sequence[Node], default: Node) -> Node:
        while len(tests) > _LONGEST:  # Each group of cases becomes one case, whose last test need not be made again.
            groups = [(tests[at : at + _LONGEST], results[at : at + _LONGEST]) for at in range(0, len(tests), _LONGEST)]
            tests = [self.any(own) for own, _ in groups]
            results = [self.cases(own[:-1], values[:-1], values[-1]) for own, values in groups]
        for test, result in zip(reversed(tests), reversed(results), strict=True):
            default = self.if_(test, result, default)
        return default

    def caught(self, node: Node, kind: type[Failed] = Failed, always: bool = False) -> Node:
        """Unless it is `always` caught, a node that can only pass a limit is left as it is."""
        if not ((always and node.args) or node.fails & kind.fails):
            return node
        if found := self._made.get((kind, node)):
            return found
        held = Caught((node,), node.bounds)
        held.kind = kind
        held.fails &= ~kind.fails
        return self._keep((kind, node), held)

    def raised(self, held: Node, kind: type[Failed] = Failed) -> Node:
        """The value that was caught, or its error raised again."""
        return self.apply(RAISING[kind], held)

    # ---- Loops ----

    def run(self, loop: Loop, item: Slot, carried: Sequence[Slot], size: int, args: Sequence[Node]) -> Run:
        node = Run(tuple(args), ANY)
        node.loop, node.item, node.carried, node.size = loop, item, tuple(carried), size
        node.loops = (node.loops | loop.within) & ~loop.bit
        return node

    def column(self, run: Node, position: int) -> Node:
        assert isinstance(run, Run)
        if found := self._made.get((Column, run, position)):
            return found
        shortest = run.items.bounds.shortest
        node = Column(
            (run,), run.columns[position].bounds.listed(shortest if run.stop is self.no else min(1, shortest))
        )
        node.position = position
        return self._keep((Column, run, position), node)

    def tally(
        self, body: Node, slots: Sequence[Slot], distributions: Sequence[Node], mix: Callable[..., Any] | None = None
    ) -> Tally:
        node = Tally((body, *distributions), ANY)
        node.slots, node.mix, node.loops = tuple(slots), mix, 0
        return node

    def fold(
        self, args: Sequence[Node], bounds: Bounds, span: Span | None, own_loops: int, details: object, bit: int = 0
    ) -> Fold:
        node = Fold(tuple(args), bounds, span)
        node.bit, node.own_loops, node.details = bit or self.new_die(), own_loops, details
        node.loops &= ~own_loops
        node.dice = node.bit
        for each in below(args, lambda each: not each.loops & own_loops):
            node.dice |= 0 if each.loops & own_loops else each.dice
        return node

    # ---- Changing a graph ----

    def rebuilt(self, node: Node, args: Sequence[Node]) -> Node:
        """The same calculation on other arguments."""
        if all(map(operator.is_, args, node.args)):
            return node
        match node:
            case Constant() | Slot():
                return node
            case Apply():
                return self.apply(node.operation, *args, span=node.span, lists=node.lists)
            case Sum():
                return self.sum(args, node.signs, node.span)
            case If():
                return self.if_(*args)
            case Then():
                return self.then(args[:-1], args[-1], node.check)
            case Caught():
                return self.caught(args[0], node.kind)
            case Throw():
                return self.throw(args, node.bounds, node.loop, node.span, node.weights, node.bit)
            case Run():
                return self.run(node.loop, node.item, node.carried, node.size, args)
            case Column():
                return self.column(args[0], node.position)
            case Tally():
                return self.tally(args[0], node.slots, args[1:], node.mix)
            case Fold():
                return self.fold(args, node.bounds, node.span, node.own_loops, node.details, node.bit)
            case Watch():
                raise AssertionError("the graph of a record is compiled as it is")
            case _:
                assert_never(node)

    def replaced(self, roots: Sequence[Node], stand_ins: Mapping[Node, Node]) -> "Sequence[Node]":
        """The roots, with some of the nodes under them replaced by others."""
        new = dict(stand_ins)
        for node in below(roots, stand_ins.__contains__) if stand_ins else ():
            if not (node in stand_ins or new.keys().isdisjoint(node.args)):
                new[node] = self.rebuilt(node, [*map(new.get, node.args, node.args)])
        return [*map(new.get, roots, roots)]

    def rewritten(
        self,
        roots: Sequence[Node],
        rewrite: Callable[[Node, Node], Node],
        stops_at: Callable[[Node], object] = lambda _: False,
    ) -> "Sequence[Node]":
        """From the bottom up, `rewrite` is given each node as it was, and on its new arguments."""
        new: dict[Node, Node] = {}
        for node in below(roots, stops_at):
            new[node] = node if stops_at(node) else rewrite(node, self.rebuilt(node, [new[arg] for arg in node.args]))
        return [new[root] for root in roots]

    def function(self, operation: Operation) -> Callable[..., Value]:
        function = partial(operation.value, self.limits) if operation.needs_limits else operation.value
        return self._kept.setdefault(operation.value, lru_cache(256)(function)) if operation.is_slow else function
