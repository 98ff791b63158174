"""Checks formulas: finds what each name means, and turns nodes into typed terms."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from ruledsl.checker import lookups, operators
from ruledsl.checker.model import Model
from ruledsl.checker.names import (
    find_level,
    hyphenated,
    unknown_function,
    unknown_name,
    unknown_pass_name,
    unknown_unit,
)
from ruledsl.checker.report import Report, Reported, duplicate
from ruledsl.diagnostics import RuleError, Span, Subject
from ruledsl.functions import BUILT_INS
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import behind_names
from ruledsl.terms.fitting import fit, reference, unify
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.dice import read_dice
from ruledsl.values.numbers import simplest
from ruledsl.values.types import ANYTHING, DICE, NUMBER, TEXT, YES_NO, DistanceType, ListType, TextType, Type, item_type
from ruledsl.values.units import find_unit

_YES_NO = {"yes": True, "no": False, "true": True, "false": False}


class Formulas:
    """A formula with a mistake raises `Reported` after the mistake has been recorded, and so do all that read it.

    `define` works out the term of a binding that has none yet.
    """

    def __init__(self, model: Model, report: Report, limits: Limits, define: Callable[[Binding], Term | None]) -> None:
        self.model = model
        self.report = report
        self.limits = limits
        self.define = define
        self.pending: set[Binding] = set()
        self.failed: set[Binding] = set()
        self.called: set[Binding] = set()
        self.carried: list[tuple[Binding, Term]] = []
        self._chain: list[Binding] = []
        self._instances: dict[object, Binding] = {}
        self._depth = 0
        self._instance_terms = 0

    def term(self, node: n.Node, scope: Scope, wanted: Type = ANYTHING) -> Term:
        self._depth += 1
        scope.size += 1
        try:
            self.limits.require("depth", self._depth)
            term: Term = _CHECKS[type(node)](self, node, scope)
            self.limits.require("depth", term.depth)
            self.report.refer(node.span, term)
            return term if wanted is ANYTHING else fit(term, wanted)
        except RuleError as error:
            self.report.add(error.at(node.span))
            raise Reported from None
        finally:
            self._depth -= 1

    def terms(self, nodes: Iterable[n.Node], scope: Scope, wanted: Iterable[Type] = ()) -> list[Term]:
        """Check them all, even after one has failed."""
        terms: list[Term] = []
        kinds = iter(wanted)
        failed = False
        for node in nodes:
            try:
                terms.append(self.term(node, scope, next(kinds, ANYTHING)))
            except Reported:
                failed = True
        if failed:
            raise Reported
        return terms

    def resolve(self, binding: Binding, span: Span) -> None:
        """Make sure that a binding has its term."""
        self._refuse_cycle(binding, span)
        if binding in self.pending:
            self._chain.append(binding)
            self.failed.add(binding)
            with self.report.about(binding.node.span):
                binding.term = self.define(binding)
                self.failed.remove(binding)
            self.pending.remove(self._chain.pop())
        if binding in self.failed:
            raise Reported

    def _refuse_cycle(self, binding: Binding, span: Span) -> None:
        if binding in self._chain:
            names = [link.name for link in self._chain[self._chain.index(binding) :] if link.name]
            circle = " needs ".join([*dict.fromkeys(names), binding.name])
            hint = "change one of them so that it does not need the next"
            if len(set(names)) == 1:
                hint = "a name has only one value, so give the new value a name of its own"
            if binding.scope.kind == "each":
                hint += ", or use previous(...) to read the pass before"
            raise RuleError("cycle", f"{binding.name} depends on itself: {circle}", span, hint)

    def _find(self, name: n.Name, scope: Scope) -> Binding | None:
        self.report.refer(name.span, binding := scope.find(name.name))
        return binding

    def _unknown(self, node: n.Name, scope: Scope) -> Exception:
        whole = hyphenated(node, scope)
        self.report.also_at(Subject(whole.name), whole.span)
        return self.report.unknown(whole.name, lambda: unknown_name(self.model, whole, scope).about(whole.name))

    # ---- One method for each kind of node ----

    def _quantity(self, node: n.Quantity, scope: Scope) -> Term:
        if not node.unit:
            return t.Constant(NUMBER, node.span, node.amount)
        try:
            unit = find_unit(node.unit.name, self.model.units)
        except RuleError as error:
            raise self.report.unknown(node.unit.name, partial(unknown_unit, error, node, scope)) from None
        units = self.model.units
        return t.Constant(DistanceType(units, unit), node.span, simplest(node.amount * units[unit]))

    def _dice(self, node: n.DiceLiteral, scope: Scope) -> Term:
        return t.Constant(DICE, node.span, read_dice(node.text, self.limits))

    def _text(self, node: n.Text, scope: Scope) -> Term:
        pieces = tuple(part for part in node.parts if isinstance(part, str))
        if len(pieces) == 1:
            return t.Constant(TextType(pieces), node.span, pieces[0])
        holes = self.terms((part for part in node.parts if not isinstance(part, str)), scope)
        return t.Text(TEXT, node.span, pieces, tuple(holes))

    def _list(self, node: n.ListLiteral, scope: Scope) -> Term:
        items, kind = unify(self.terms(node.items, scope), "the other items are")
        if kind.kind == "list":
            raise RuleError("wrong-type", "a list cannot hold lists", hint="use join(...) to make one list of several")
        return t.ListOf(ListType(kind), node.span, tuple(items))

    def _prefix(self, node: n.Prefix, scope: Scope) -> Term:
        return operators.prefix(node.operator, self.term(node.operand, scope), node.span)

    def _operators(self, node: n.Chain, scope: Scope) -> Term:
        return operators.chain(node.operators, self.terms(node.operands, scope), node.span)

    def _conditional(self, node: n.Conditional, scope: Scope) -> Term:
        condition, *results = self.terms((node.condition, node.then, node.otherwise), scope, [YES_NO])
        (then, otherwise), kind = unify(results, "the other branch is")
        return t.Cases(kind, node.span, (condition,), (then,), otherwise)

    def _refusal(self, node: n.Refusal, scope: Scope) -> Term:
        return t.Refuse(ANYTHING, node.span, self.term(node.text, scope))

    def _name(self, node: n.Name, scope: Scope) -> Term:
        binding = self._find(node, scope)
        if binding is None:
            if node.name in self.model.levels:
                return find_level(self.model, node)
            if node.name.lower() in _YES_NO:
                return t.Constant(YES_NO, node.span, _YES_NO[node.name.lower()])
            if isinstance(self.model.merged.removed.get(node.name), n.Modifier):
                return t.Constant(YES_NO, node.span, False)  # A flag that a house rule took out is never set.
            raise self._unknown(node, scope)
        if binding.kind == "formula":
            needs = "values in brackets" if _parameters(binding) else "its brackets"
            error = RuleError("wrong-call", f"{node.name} needs {needs}", hint=f"write {_usage(binding)}")
            raise error.about(node.name)
        if binding.kind == "loop":
            hint = f"pick a name from its passes, like sum({node.name}.damage)"
            raise RuleError("wrong-type", f"outside its `each`, {node.name} stands for all the passes", hint=hint)
        self.resolve(binding, node.span)
        if scope.kind == "query" and scope.parent and binding in scope.parent.after:
            return scope.parent.after[binding]
        return reference(binding, node.span)

    def _field(self, node: n.Field, scope: Scope) -> Term:
        name = node.field
        owner = self._find(node.target, scope) if isinstance(node.target, n.Name) else None
        if loops := _loops_named(node.target, scope):
            return self._passes(loops, node, scope)
        if not owner and isinstance(node.target, n.Name) and node.target.name in self.model.scales:
            self.report.refer(node.target.span, self.model.scales[node.target.name])
            return fit(t.Constant(TEXT, node.span, name.name), self.model.scales[node.target.name])
        if owner and owner.kind == "item" and name.name in owner.scope.names and name.name != owner.name:
            self.resolve(owner, node.span)
            if not (owner.term and owner.term.type.kind == "row"):
                message = f"inside its own `each`, {owner.name} is only the current item"
                raise RuleError("wrong-type", message, hint=f"write just {name.name}, or previous({name.name}, ...)")
        return lookups.cell(self.term(node.target, scope), name, node.span, self.report)

    def _passes(self, loops: list[Binding], node: n.Field, scope: Scope) -> Term:
        """`shot.damage`, or `target.shot.damage` for an `each` inside another."""
        loop, *inner_loops = loops
        assert loop.inner
        if inner_loops:
            target: n.Node = node.target
            for each in reversed(inner_loops):
                assert isinstance(target, n.Field)
                self.report.refer(target.field.span, each)
                target = target.target
            self.resolve(loop, node.span)
            inner = self._passes(inner_loops, node, scope)
            name = "_".join([*(each.name for each in inner_loops), node.field.name])
            binding: Binding | None = Binding(name, "value", loop.inner, n.Node(node.span), term=inner)
        else:
            self.report.refer(node.field.span, binding := loop.inner.names.get(node.field.name))
        if binding is None or binding.kind in ("formula", "loop"):
            raise self.report.unknown(node.field.name, lambda: unknown_pass_name(loop, node.field))
        self.resolve(loop, node.span)
        self.resolve(binding, node.span)
        if scope.kind != "query":
            loop.inner.kept.add(binding)
        kind = ListType(item_type(reference(binding, node.span).type))
        return t.Passes(kind, node.span, t.Loop(ANYTHING, node.span, loop), binding)

    def _index(self, node: n.Index, scope: Scope) -> Term:
        """A table and one of its rows often share a name. It means the row if the key can only name columns."""
        name = node.target.name if isinstance(node.target, n.Name) else ""
        table, binding = self.model.tables.get(name), scope.find(name)
        if table is None:
            target, *keys = self.terms((node.target, *node.keys), scope)
        else:
            is_row = binding and binding.domain and binding.domain.type is table
            if not is_row:  # Before the keys, which cannot be checked in a formula that nothing calls.
                self.report.refer(node.target.span, table)
            keys = self.terms(node.keys, scope)
            if not (is_row and len(keys) == 1 and lookups.names_columns(keys[0], table)):
                self.report.refer(node.target.span, table)
                return lookups.row(table, keys, node.span, self.report)
            target = self.term(node.target, scope)
        if target.type.kind == "row" and len(keys) == 1:
            return lookups.chosen_cell(target, keys[0], node.span, self.report)
        return lookups.item(target, keys, node.span)

    def _call(self, node: n.Call, scope: Scope) -> Term:
        name, count = node.function.name, len(node.arguments)
        binding = scope.find(name)
        if binding and binding.kind == "formula":
            self.report.refer(node.function.span, binding)
            if count != len(_parameters(binding)):
                raise _wrong_count(name, _usage(binding)).about(name)
            return self._call_formula(binding, self.terms(node.arguments, scope), node.span)
        function = BUILT_INS.get(name.lower())
        if function is None:
            raise self.report.unknown(name, lambda: unknown_function(self.model, node.function, scope))
        self.report.refer(node.function.span, function)
        if not function.fewest <= count <= function.most:
            raise _wrong_count(name, function.usage)
        name = name.lower()
        if name == "previous":
            return function.check(self._carried(node, scope), node.span)
        if name in ("chance", "mean") and scope.kind != "query":
            raise RuleError(
                "misplaced", f"{name} works only in `expect` lines and with --of", hint="move it to an example"
            )
        term = function.check(self.terms(node.arguments, scope), node.span)
        if isinstance(term, t.Faces | t.Reroll) and scope.kind != "query" and (named := behind_names(term.roll)[1]):
            named.is_taken_apart = True
        if isinstance(term, t.Requested):
            if scope.kind != "query":
                term.input.binding.is_asked_about = True
            elif term.input.binding.preset is not None:
                raise RuleError("misplaced", "this works only in the rules", hint="give it a name there, and use that")
        return term

    def _carried(self, node: n.Call, scope: Scope) -> list[Term]:
        """The arguments of `previous`. The first is not worked out, since its formula may be the one being checked."""
        name = node.arguments[0]
        binding = self._find(name, scope) if isinstance(name, n.Name) else None
        if binding is None and isinstance(name, n.Name):
            raise self._unknown(name, scope)
        if binding is None or binding.scope.kind != "each" or binding.kind not in ("value", "item"):
            message = "previous reads a name from the pass before, so it needs a name that is defined in an `each`"
            raise RuleError("misplaced", message, name.span, "write previous(name, first_value) inside that `each`")
        first = self.term(node.arguments[1], scope)
        binding.scope.carried.add(binding)
        # The name's own type may depend on this very term, so the two are compared once everything is checked.
        self.carried.append((binding, first))
        return [reference(binding, name.span), first]

    def _call_formula(self, formula: Binding, args: list[Term], span: Span) -> Term:
        """A formula is checked once for each set of argument types that it is called with."""
        self._refuse_cycle(formula, span)
        self.called.add(formula)
        key = (formula, *map(_signature, args))
        if key not in self._instances:
            self.limits.require("roll_steps", self._instance_terms * 10)
            mistakes = len(self.report.diagnostics)
            self._instances[key] = instance = self.instantiate(formula, args)
            self.report.add_note(mistakes, "wrong-type", f"{formula.name} is given its values at", span)
            assert instance.inner
            self._instance_terms += instance.inner.size
        instance = self._instances[key]
        self.resolve(instance, span)
        assert instance.term
        return t.Call(instance.term.type, span, instance, tuple(args))

    def instantiate(self, formula: Binding, args: list[Term]) -> Binding:
        """Check a formula's body. With no `args`, only the parts that do not read a parameter can be checked."""
        inner = Scope("call", formula.name, formula.scope, formula.scope.level + 1)
        for position, name in enumerate(_parameters(formula)):
            if name.name in inner.names:
                self.report.add(duplicate(f"the parameter {name.name}", name.span, inner.names[name.name].span))
            stand_in = t.StandIn(args[position].type, name.span, args[position].random) if args else None
            inner.names[name.name] = parameter = Binding(name.name, "parameter", inner, name, term=stand_in)
            self.report.refer(name.span, parameter)
            if not args:
                self.failed.add(parameter)
        instance = Binding(formula.name, "value", formula.scope, formula.node, formula.description, inner=inner)
        self.pending.add(instance)
        self._chain.append(formula)
        with self.report.about(None):
            self.resolve(instance, formula.span)
        self._chain.pop()
        return instance


def _loops_named(node: n.Node, scope: Scope) -> list[Binding]:
    """The loops that `target` or `target.shot` names, from the outside in, or none if it is something else."""
    outer = _loops_named(node.target, scope) if isinstance(node, n.Field) else []
    found = scope.find(node.name) if isinstance(node, n.Name) else None
    if isinstance(node, n.Field) and outer and outer[-1].inner:
        found = outer[-1].inner.names.get(node.field.name)
    return [*outer, found] if found and found.kind == "loop" else []


def _signature(arg: Term) -> object:
    kind = item_type(arg.type)
    return arg.type.noun, kind.choices() if kind.kind == "text" else getattr(kind, "unit", ""), arg.random


def _parameters(formula: Binding) -> tuple[n.Name, ...]:
    assert isinstance(formula.node, n.Definition | n.Block)
    return formula.node.parameters or ()


def _usage(formula: Binding) -> str:
    return f"{formula.name}({', '.join(name.name for name in _parameters(formula))})"


def _wrong_count(name: str, usage: str) -> RuleError:
    return RuleError("wrong-call", f"{name} has the wrong number of values in its brackets", hint=f"write {usage}")


_CHECKS: dict[type, Callable[[Formulas, Any, Scope], Term]] = {
    n.Quantity: Formulas._quantity,
    n.DiceLiteral: Formulas._dice,
    n.Text: Formulas._text,
    n.ListLiteral: Formulas._list,
    n.Prefix: Formulas._prefix,
    n.Chain: Formulas._operators,
    n.Conditional: Formulas._conditional,
    n.Refusal: Formulas._refusal,
    n.Name: Formulas._name,
    n.Field: Formulas._field,
    n.Index: Formulas._index,
    n.Call: Formulas._call,
}
