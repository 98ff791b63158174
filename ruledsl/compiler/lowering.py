"""Lowers terms to nodes. This is where each kind of term gets its meaning, for rolls, records and odds alike."""

from collections.abc import Iterable, Sequence
from typing import assert_never

from ruledsl.compiler.failures import ABSENT, RAISING, Failed, Missing
from ruledsl.compiler.graph import Graph
from ruledsl.compiler.handfuls import Handful, Thrown, thrown_apart
from ruledsl.compiler.inputs import DEFAULT, MISSING_INPUT, holding
from ruledsl.compiler.ladders import are_rising_multiples, ladder, order_check
from ruledsl.compiler.lengths import are_equally_long, are_places_of
from ruledsl.compiler.nodes import Loop, Node, Run, Slot
from ruledsl.compiler.optional import Optional
from ruledsl.compiler.tables import Tables
from ruledsl.compiler.words import REFUSE, filling
from ruledsl.functions.dice import POOL_SIZE
from ruledsl.functions.lists import FILTER, FILTER_IN_STEP, FLATTEN, ONLY
from ruledsl.functions.operators import ITEM, ITEM_AT_PLACE, NOT
from ruledsl.limits import Limits, within_depth
from ruledsl.terms import kinds as t
from ruledsl.terms.bounds import ANY, either, of_domain, of_value
from ruledsl.terms.dependencies import behind_names, reachable
from ruledsl.terms.fitting import ORDERED
from ruledsl.terms.kinds import Term
from ruledsl.terms.operations import EMPTY_CELL, MISTAKE
from ruledsl.terms.scopes import INPUT_KINDS, Binding, Scope
from ruledsl.values.types import item_type

_STEPS_IN_A_CALLED_TERM = 20  # A formula is written out at each call, and that costs more than running it.


class Lowering:
    """`slots` holds a request's value for each of `inputs`, or None. A default that is written out is there already.

    `questions` are formulas that will be lowered besides the action's own lines, and may read more from its passes.
    If it `keeps_steps`, a loop has a last column: the results of the steps of each pass, or None if it was skipped.
    Where every row is `as_listed` in its table, with no cell overridden, far more is known about the cells.
    A caller can put nodes of its own in `known`, for names or for terms.
    """

    def __init__(
        self,
        inputs: Sequence[Binding],
        limits: Limits,
        questions: Iterable[Term] = (),
        keeps_steps: bool = False,
        as_listed: bool = False,
    ) -> None:
        self.graph = graph = Graph(limits)
        self.optional = Optional(graph, self.caught)
        self.slots: dict[Binding, Slot] = {}
        for binding in inputs:
            assert binding.domain
            bounds = of_domain(binding.domain, is_typed=binding.kind != "state")
            self.slots[binding] = graph.slot(either([bounds, of_value(binding.preset)]))
        self.known: dict[Binding | Term, Node] = {}
        self.keeps_steps = keeps_steps
        self._tables = Tables(graph, as_listed)
        asked = [*reachable(questions)]
        self._asked = {term.binding for term in asked if isinstance(term, t.Passes)}
        self._apart = {behind_names(term.roll)[0] for term in asked if isinstance(term, t.Faces | t.Reroll)}
        self._applies: dict[t.Modifier, Node] = {}
        self._thrown: dict[Term, Thrown] = {}
        self._loops: dict[Scope, Loop] = {}
        self.loop: Loop | None = None  # The one whose passes throw the dice that are met.
        self._items: dict[Node, Node] = {}  # For the item of each loop, the list that it goes through.
        self._carried: dict[Binding, Slot] = {}
        self._runs: dict[Binding, Run] = {}
        self._held: dict[Binding, type[Failed]] = {}
        self._columns: dict[Binding, int] = {}
        self._terms = self._called_terms = self._calls = 0

    def watch(self, what: Term | Binding | Scope, node: Node) -> Node:
        """A place for a subclass to look on while a term, a name's definition or a pass is run."""
        return node

    def caught(self, node: Node) -> Node:
        """The value, or a `Missing` if it is not given."""
        return self.graph.caught(node, Missing)

    def action(self, scope: Scope) -> tuple[list[Node], list[Node]]:
        """Its refusals and its steps."""
        return within_depth(self.all, scope.refusals), within_depth(self.all, scope.steps)

    def lower(self, term: Term) -> Node:
        self._terms += 1
        if self._calls:
            self._called_terms += 1
            self.graph.limits.require("roll_steps", self._called_terms * _STEPS_IN_A_CALLED_TERM, term.span)
        return self.known.get(term) or self.watch(term, self._lower(term))

    def all(self, terms: Iterable[Term]) -> list[Node]:
        return [*map(self.lower, terms)]

    def _lower(self, term: Term) -> Node:
        graph, lower, span = self.graph, self.lower, term.span
        match term:
            case t.Constant():
                return graph.constant(term.value)
            case t.Read() | t.Loop():
                return self.name(term.binding)
            case t.Apply():
                lists = tuple(arg.type.kind == "list" for arg in term.args) if term.each_item else ()
                args, operation = self.all(term.args), term.operation
                if operation is ITEM and args[1] in self._items and are_places_of(self._items[args[1]], args[0]):
                    operation = ITEM_AT_PLACE
                if operation is FILTER and are_equally_long(*args):
                    operation = FILTER_IN_STEP
                return graph.apply(operation, *args, span=span, lists=lists)
            case t.Cell():
                return self._tables.cell(term, lower(term.row))
            case t.Sum():
                return graph.sum(self.all(term.terms), term.signs, span)
            case t.Logic():
                return (graph.all if term.word == "and" else graph.any)(self.all(term.tests))
            case t.Cases():
                return graph.cases(self.all(term.tests), self.all(term.results), lower(term.default))
            case t.When():
                return graph.if_(lower(term.test), lower(term.value), graph.constant(ABSENT))
            case t.Arm():
                return lower(term.result)
            case t.Assume() | t.Next():
                return lower(term.value)
            case t.Modifiers() if term.only:
                lines = (node for line in term.lines for node in (lower(line), self._applies[line]))
                return graph.apply(ONLY[term.only], *lines)
            case t.Modifiers():
                return graph.sum(self.all(term.lines), [1] * len(term.lines), span)
            case t.Modifier():
                test, amount = lower(term.test), lower(term.amount)
                self._applies[term] = test
                return graph.if_(test, graph.then([amount, self.words(term.words)], amount), graph.zero)
            case t.Show():
                return self._show(term)
            case t.Note():
                return graph.then([self.words(term.words)], graph.yes)
            case t.Refuse():
                return graph.apply(REFUSE, lower(term.words), span=span)
            case t.Text():
                return graph.apply(filling(term), *self.all(term.holes), span=span)
            case t.ListOf():
                return graph.list(self.all(term.items))
            case t.Lookup():
                return self._tables.lookup(term, self.all(term.keys))
            case t.ChosenCell():
                return self._tables.chosen_cell(term, lower(term.row), lower(term.key))
            case t.Given():
                return graph.apply(NOT, self.optional.split(lower(term.value)).is_missing)
            case t.Requested():
                return graph.apply(NOT, graph.is_none(self.slots[term.input.binding]))
            case t.Otherwise():
                *options, last = self.all(term.options)
                missing, values = zip(*map(self.optional.split, options), strict=True)
                return graph.cases([graph.apply(NOT, test) for test in missing], values, last)
            case t.Within():
                value, is_amount = lower(term.value), item_type(term.type).kind in ORDERED
                return graph.apply(holding(term, graph.limits), value) if is_amount else value
            case t.Ladder():
                subject, limits = lower(term.subject), self.all(term.limits)
                return graph.then(
                    [subject, *self.order_check(term, limits)], ladder(graph, term, subject, limits, lower)
                )
            case t.Roll() if term not in self._apart:
                dice = lower(term.dice)
                return graph.throw([dice], dice.bounds, self.loop, span)
            case t.Roll() | t.Pool() | t.Faces() | t.Reroll():
                first, self._thrown[term] = self._throw(term)
                return graph.then(first, self._thrown[term].value(graph))
            case t.Call():
                return self._call(term)
            case t.Passes():
                return self._passes(term)
            case t.Previous():
                slot = self._carried[term.binding]
                return graph.if_(graph.is_none(slot), lower(term.first), graph.raised(slot, Missing))
            case t.StandIn() | t.Mean() | t.Repeating():
                raise AssertionError("whoever meets this term gives it its value")
            case _:
                assert_never(term)

    # ---- Names ----

    def name(self, binding: Binding, holds_missing: bool = False) -> Node:
        if binding not in self.known:
            outer = self.loop, self._calls
            self.loop, self._calls = self._loops.get(binding.scope), 0
            self.known[binding] = node = self._define(binding)
            if holds_missing and (held := self.caught(node)) is not node:
                self.known[binding] = self.graph.raised(held, Missing)
            self.loop, self._calls = outer
        return self.known[binding]

    def _define(self, binding: Binding) -> Node:
        if binding.kind in INPUT_KINDS:
            return self._input(binding)
        assert binding.term
        if binding.is_taken_apart:
            self._apart.add(binding.term)
        if binding.kind == "loop":
            return self._each(binding, self.lower(binding.term))
        return self.watch(binding, self.lower(binding.term))

    def _input(self, binding: Binding) -> Node:
        graph, slot = self.graph, self.slots[binding]
        if binding.preset is not None:
            return slot
        if binding.term is None:
            return self.required(binding, slot)
        default = self.watch(binding, self.lower(binding.term))
        if default.fails & EMPTY_CELL:
            plain, default = default, graph.apply(DEFAULT, graph.constant(binding), self.caught(default))
            if default.is_figure:
                self.optional.missing_together(default, plain)
        return graph.if_(graph.is_none(slot), default, slot)

    def required(self, binding: Binding, slot: Node) -> Node:
        graph = self.graph
        return graph.if_(graph.is_none(slot), graph.apply(MISSING_INPUT, graph.constant(binding)), slot)

    def _call(self, term: t.Call) -> Node:
        formula, args = term.binding, self.all(term.args)
        assert formula.inner and formula.term
        self.known.update(zip(formula.inner.names.values(), args, strict=True))
        self._calls += 1
        body = self.lower(formula.term)
        self._calls -= 1
        return self.graph.then(args, body)

    # ---- Dice that can be read one by one ----

    def _throw(self, term: t.Roll | t.Pool | t.Faces | t.Reroll) -> tuple[list[Node], Thrown]:
        """What has to be worked out first, and the dice as they then lie."""
        graph, span = self.graph, term.span
        if isinstance(term, t.Roll):
            return [], thrown_apart(graph, self.lower(term.dice), self.loop, span)
        if isinstance(term, t.Pool):
            count, dice = self.all(term.parts)
            size = graph.apply(POOL_SIZE, count, dice, span=span)
            pool = graph.throw([size, dice], dice.bounds.listed(int(min(size.bounds.least, 1))), self.loop, span)
            return [], Thrown([Handful(pool, dice, graph.constant(1))])
        self._apart.add(roll := behind_names(term.roll)[0])
        first = [self.lower(term.roll)]
        handfuls, bonus = self._thrown[roll]
        if isinstance(term, t.Faces):
            return first, Thrown(handfuls)
        unwanted = self.lower(term.unwanted)
        return [*first, unwanted], Thrown([each.rerolled(graph, unwanted, self.loop, span) for each in handfuls], bonus)

    # ---- Words ----

    def words(self, term: Term) -> Node:
        """Only an explanation needs the words, but the formulas in them run in every roll: they may throw or fail."""
        graph = self.graph
        if isinstance(term, t.When):
            return graph.if_(self.lower(term.test), self.words(term.value), graph.yes)
        return graph.then(self.all(term.parts), graph.yes)

    def _show(self, term: t.Show) -> Node:
        graph, value, words = self.graph, self.lower(term.value), [*map(self.words, term.words)]
        if words and term.type.kind == "yes/no":
            words = [graph.if_(value, words[0], (*words, graph.yes)[1])]
        return graph.then([value, *words], value)

    def order_check(self, term: t.Ladder, limits: Sequence[Node]) -> list[Node]:
        steady = [(limit, node) for limit, node in zip(term.limits, limits, strict=True) if not limit.random]
        if len(steady) < 2 or all(isinstance(limit, t.Constant) for limit, _ in steady):
            return []
        if are_rising_multiples([node for _, node in steady]):
            return []
        values = [
            self.optional.split(node).value if node.is_figure and not node.fails & MISTAKE else self.graph.caught(node)
            for _, node in steady
        ]
        return [self.graph.apply(order_check(term, [limit for limit, _ in steady]), *values)]

    # ---- Passes ----

    def _each(self, binding: Binding, items: Node) -> Node:
        graph, scope, start = self.graph, binding.inner, self._terms
        assert scope
        outer = self.loop
        self.loop = self._loops[scope] = loop = graph.loop(outer)
        self.known[scope.names[scope.name]] = item = graph.slot(items.bounds.item, loop)
        self._items[item] = items
        carried = [each for each in scope.names.values() if each in scope.carried]
        self._carried |= {each: graph.slot(ANY, loop) for each in carried}
        test = self.lower(scope.only_if) if scope.only_if else graph.yes
        label = [self.words(scope.label)] if scope.label else []
        steps = self.all(scope.steps)
        # Whoever reads a name that is not given meets the error, if anyone does. So it is with any error in a name
        # that only a question reads.
        shown = {term.binding for term in scope.outputs.values() if isinstance(term, t.Read)}
        wanted = scope.kept | {each for each in self._asked if each.scope is scope}
        nested = sorted(wanted.difference(scope.names.values()), key=lambda each: each.span.start)
        held = {
            each: Missing if each in scope.kept or each in scope.carried else Failed
            for each in (*scope.names.values(), *nested)
            if each in wanted or each in scope.carried
        }
        kept = {each: self.name(each) if each in shown else graph.caught(self.name(each), held[each]) for each in held}
        read = [each for each in kept if each in wanted]
        self._columns |= {each: position for position, each in enumerate(read)}
        self._held |= {each: held[each] for each in read if kept[each] is not self.known[each]}
        stop = graph.any(self.all(scope.stops))
        body = self.watch(scope, graph.if_(test, graph.then([*label, *steps, *kept.values()], stop), graph.no))
        columns = [graph.if_(test, kept[each], graph.none) for each in read]
        columns += [test] if scope.only_if else []
        columns += [graph.if_(test, graph.list(steps), graph.none)] if self.keeps_steps else []
        next_values = [graph.if_(test, kept[each], self._carried[each]) for each in carried]
        args = [items, body, graph.if_(test, stop, graph.no), *next_values, *columns]
        self.loop = outer
        self._runs[binding] = graph.run(
            loop, item, [self._carried[each] for each in carried], self._terms - start, args
        )
        return self.watch(binding, self._runs[binding])

    def _passes(self, term: t.Passes) -> Node:
        graph, loop = self.graph, term.loop.binding
        # It may be read before its turn, perhaps under `otherwise`. If it fails, its dice must not be thrown again.
        self.name(loop, holds_missing=True)
        watched, run = self.lower(term.loop), self._runs[loop]
        column = graph.column(run, self._columns[term.binding])
        if loop.inner and loop.inner.only_if:
            column = graph.apply(FILTER_IN_STEP, column, graph.column(run, len(run.columns) - 1 - self.keeps_steps))
        if kind := self._held.get(term.binding):
            column = graph.apply(RAISING[kind], column, lists=(True,))
        if term.binding.term and term.binding.term.type.kind == "list":
            column = graph.apply(FLATTEN, column, span=term.span)
        return column if watched is run else graph.then([watched], column)
