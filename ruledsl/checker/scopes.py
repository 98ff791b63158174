"""Checks a file, its actions and their loops: declares each name in its scope, then gives each line its term."""

from attrs import evolve

from ruledsl.checker.domains import literal, read_domain
from ruledsl.checker.formulas import Formulas
from ruledsl.checker.model import Model
from ruledsl.checker.refusals import check_refusal, share_refusals
from ruledsl.checker.report import Report, Reported, duplicate
from ruledsl.checker.rules import check_rule
from ruledsl.checker.sentences import check_sentence
from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.fitting import fit, reference, written, wrong_type
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.text import listing, suggestion
from ruledsl.values.types import ANYTHING, YES_NO, Domain, ListType

_RULES = ("ladder", "modifiers", "cases")
_RESERVED = {"if", "then", "else", "and", "or", "not", "in", "otherwise", "yes", "no"}


class Scopes:
    def __init__(self, model: Model, report: Report, limits: Limits) -> None:
        self.model = model
        self.report = report
        self.formulas = Formulas(model, report, limits, self._define)
        self.limits = limits
        self._copied_letters = 0
        self._declared: list[Binding] = []

    def check(self, actions: list[n.Block]) -> None:
        file = self.model.file
        self._declare_all(file)
        for block in actions:
            with self.report.about(block.span):
                action = Scope("action", block.name.name, file, 0, self._whole_body(block), block.description)
                self.model.actions[action.name] = action
                self._declare_all(action)
        for scope in (file, *self.model.actions.values()):
            self._check_all(scope)
        share_refusals(self.model)
        for binding in self._declared:
            if binding.kind == "formula" and binding not in self.formulas.called:
                self.formulas.instantiate(binding, [])
        for binding, first in self.formulas.carried:
            if binding.term and not binding.term.type.matches(first.type):
                self.report.add(wrong_type(first, binding.term.type, f"{binding.name} is"))

    # ---- Declaring ----

    def _whole_body(self, action: n.Block) -> tuple[n.Node, ...]:
        """An action that is `like` another has that one's lines too. A name that it gives again takes the old place."""
        like = action.subject
        if not isinstance(like, n.Name):
            return action.body
        if like.name not in self.model.actions:
            hint = suggestion(like.name, self.model.actions) or "name an action that stands above this one"
            message = f"there is no action {like.name} above"
            raise self.report.unknown(like.name, lambda: RuleError("unknown-name", message, like.span, hint))
        self.report.refer(like.span, self.model.actions[like.name])
        # A short file could ask for a long action many times over, and each copy is checked.
        self.limits.require("roll_steps", self._copied_letters * 4)
        self._copied_letters += _letters(self.model.actions[like.name].body)
        own = {_subject(node): node for node in action.body if _subject(node)}
        lines: list[n.Node] = []
        for line in self.model.actions[like.name].body:
            new = own.get(_subject(line))
            if isinstance(new, n.Named) and isinstance(line, n.Named):
                self.report.refer(new.name.span, line.name)
            if isinstance(line, n.Show) and new and not isinstance(new, n.Show):
                lines += [new, evolve(line, value=None)]
            elif isinstance(new, n.Show) and new.value is None and not isinstance(line, n.Show):
                lines.append(line)
            else:
                lines.append(new or line)
        return tuple(dict.fromkeys([*lines, *action.body]))

    def _declare_all(self, scope: Scope) -> None:
        for node in scope.body:
            with self.report.about(node.span):
                if isinstance(node, n.Input):
                    self._declare_input(node, scope)
                elif isinstance(node, n.Block) and node.kind == "each":
                    self._declare_loop(node, scope)
                elif isinstance(node, n.Definition) or (isinstance(node, n.Block) and node.kind in _RULES):
                    self._declare_flags(node, scope)
                    kind = "value" if node.parameters is None else "formula"
                    self._declare(node.name, kind, scope, node, node.description)
                elif isinstance(node, n.Show) and node.value:
                    self._declare(node.name, "value", scope, node)

    def _declare(self, name: n.Name, kind: str, scope: Scope, node: n.Node, description: str = "") -> Binding:
        if name.name.lower() in _RESERVED:
            self.report.excuse(name.span, "name")
            raise RuleError("reserved-name", f"`{name.name}` is a word of the language", name.span, "pick another name")
        binding = Binding(name.name, kind, scope, node, description)
        other = scope.names.get(name.name)
        if not other and kind in ("input", "option") and (outer := scope.find(name.name)) and outer.domain:
            other = outer
        if other:
            self.report.excuse(node.span)  # The name that it was meant to define may be further along its line.
            self.report.clashing_names += node.span.text != other.node.span.text
            self.formulas.failed.add(other)
            self.formulas.pending.discard(other)
            raise duplicate(f"the name {name.name}", name.span, other.span)
        scope.names[name.name] = binding
        self._declared.append(binding)
        self.report.refer(name.span, binding)
        if kind != "formula":
            self.formulas.pending.add(binding)
        return binding

    def _declare_input(self, node: n.Input, scope: Scope) -> None:
        if scope.kind == "each" or (node.kind == "state" and scope.kind != "file"):
            self.report.excuse(node.name.span)
            raise RuleError(
                "misplaced", f"`{node.kind}` cannot stand inside this block", hint="move it above the action"
            )
        binding = self._declare(node.name, node.kind, scope, node, node.description)
        binding.domain = read_domain(self.model, node.type, self.report)

    def _declare_flags(self, node: n.Definition | n.Block, scope: Scope) -> None:
        owner = next(outer for outer in scope.outwards() if outer.kind != "each")
        for line in node.body if isinstance(node, n.Block) else ():
            if isinstance(line, n.Modifier) and line.flag:
                with self.report.about(line.span):
                    self._declare(line.flag, "input", owner, line.flag, line.text.text).domain = Domain(YES_NO)

    def _declare_loop(self, node: n.Block, scope: Scope) -> None:
        loop = self._declare(node.name, "loop", scope, node)
        loop.inner = Scope("each", loop.name, scope, scope.level + 1, node.body)
        self._declare(node.name, "item", loop.inner, node)
        self._declare_all(loop.inner)

    # ---- Giving terms ----

    def _check_all(self, scope: Scope) -> None:
        for node in scope.body:
            with self.report.about(node.span):
                self._statement(node, scope)
        for binding in scope.names.values():
            with self.report.about(binding.span):
                self.formulas.resolve(binding, binding.span)

    def _define(self, binding: Binding) -> Term | None:
        node, scope = binding.node, binding.scope
        if binding.kind in ("loop", "item"):
            return self._loop(binding)
        if isinstance(node, n.Name):
            return t.Constant(YES_NO, node.span, False)
        if isinstance(node, n.Input):
            if binding.domain is None:
                raise Reported
            return self._default(node, binding.domain, scope)
        if isinstance(node, n.Block):
            term = check_rule(self.formulas, node, binding.inner or scope)
        else:
            assert isinstance(node, n.Definition | n.Show) and node.value
            term = self.formulas.term(node.value, binding.inner or scope)
        if not isinstance(node, n.Show) and node.sentence:
            binding.sentence = check_sentence(self.formulas, node.sentence, binding, term)
        if isinstance(node, n.Definition) and node.assumed:
            return t.Assume(term.type, node.span, term, node.description)
        return term

    def _default(self, node: n.Input, domain: Domain, scope: Scope) -> Term | None:
        if node.value is None:
            return None
        if domain.type.kind == "distance" and isinstance(node.value, n.Quantity):
            term: Term = t.Constant(domain.type, node.value.span, literal(self.model, node.value, domain.type))
        else:
            term = self.formulas.term(node.value, scope)
        if term.random:
            raise RuleError(
                "wrong-type", "a default cannot depend on dice", term.span, "roll inside the action instead"
            )
        return self._within(domain, term, node.name.name)

    def _within(self, domain: Domain, term: Term, name: str) -> Term:
        """A value for an input or a state, held to its type and bounds."""
        if isinstance(domain.type, ListType) and term.type.kind != "list":
            term = t.ListOf(ListType(term.type), term.span, (term,))
        term = fit(term, domain.type, f"{name} is")
        if not isinstance(term, t.Constant):
            return t.Within(domain.type, term.span, term, domain, name)
        try:
            return t.Constant(domain.type, term.span, domain.checked(term.value))
        except RuleError as error:
            error.hint = f"{name} must be {domain.describe()}"
            raise error.at(term.span) from None

    def _loop(self, binding: Binding) -> Term:
        """A loop's term is its list. Its item has a stand-in term, which carries the type."""
        if binding.kind == "item":
            assert binding.scope.parent
            items = binding.scope.parent.names[binding.name].term
            if items is None:
                raise Reported
            assert isinstance(items.type, ListType)
            return t.StandIn(items.type.item, binding.span, items.random)
        assert isinstance(binding.node, n.Block) and binding.node.subject and binding.inner
        with self.report.about(binding.node.subject.span):
            items = self.formulas.term(binding.node.subject, binding.scope)
            if items.type.kind != "list":
                error = wrong_type(items, "a list", "`each` goes through")
                error.hint = f"to count, write `1 to {written(items).strip('`')}`"
                raise error
            binding.term = items
        self._pass_heading(binding.node, binding.inner)
        self._check_all(binding.inner)
        if binding.term is None:
            raise Reported
        return binding.term

    def _pass_heading(self, loop: n.Block, inner: Scope) -> None:
        """The `if` and the label come before a pass, so of its names they know only the item."""
        before = Scope("each", inner.name, inner.parent, inner.level, names={inner.name: inner.names[inner.name]})
        with self.report.about(loop.span):
            inner.only_if = self.formulas.term(loop.condition, before, YES_NO) if loop.condition else None
        with self.report.about(loop.span):
            inner.label = self.formulas.term(loop.sentence, before) if loop.sentence else None

    def _statement(self, node: n.Node, scope: Scope) -> None:
        if isinstance(node, n.Show):
            self._show(node, scope)
        elif isinstance(node, n.Message):
            self._message(node, scope)
        elif isinstance(node, n.Next):
            self._next(node, scope)
        elif isinstance(node, n.Always):  # Its formula is left for `check`, so that a roll does not pay for it.
            if scope.kind != "action":
                hint = "move it into an action, and outside any `each`: all(shot.damage >= 0) covers every pass"
                raise RuleError("misplaced", "`always` only works as a line of an action", hint=hint)
        elif isinstance(node, n.Stop):
            _require_scope(scope, "each", "stop", "use `refuse` to forbid an action")
            scope.stops.append(self.formulas.term(node.condition, scope, YES_NO))
        elif isinstance(node, n.Block) and node.kind == "each":
            loop = scope.names.get(node.name.name)
            if loop is None or loop.node is not node:  # Its name was refused.
                raise Reported
            self.formulas.resolve(loop, node.span)
            scope.steps.append(t.Loop(ANYTHING, node.span, loop))

    def _parts(self, scope: Scope, condition: n.Node | None, *nodes: n.Node) -> tuple[Term | None, list[Term]]:
        """Check a line. Its condition is set aside under no name, so that it is worked out only once."""
        if condition is None:
            return None, self.formulas.terms(nodes, scope)
        test, *terms = self.formulas.terms((condition, *nodes), scope, [YES_NO])
        return _set_aside(test, scope), terms

    def _show(self, node: n.Show, scope: Scope) -> None:
        test, (value, *wording) = self._parts(scope, node.condition, node.name, *node.wording)
        if node.wording_condition:
            worded = _set_aside(self.formulas.term(node.wording_condition, scope, YES_NO), scope)
            wording = [_when(worded, text) for text in wording]
        if len(wording) > 1 and value.type.kind != "yes/no":
            raise wrong_type(value, YES_NO, "`as ... else ...` words")
        if node.name.name in scope.outputs:
            raise duplicate(f"`show {node.name.name}`", node.name.span, scope.outputs[node.name.name].span)
        scope.steps.append(_when(test, t.Show(value.type, node.span, node.name.name, value, tuple(wording))))
        scope.outputs[node.name.name] = _when(test, value)

    def _message(self, node: n.Message, scope: Scope) -> None:
        if node.kind == "note":
            test, (words,) = self._parts(scope, node.condition, node.text)
            scope.steps.append(_when(test, t.Note(ANYTHING, node.span, words)))
            return
        if scope.kind != "file":
            _require_scope(scope, "action", "refuse", "move it above the `each`, or use `stop if`")
        check_refusal(self.formulas, node, scope)

    def _next(self, node: n.Next, scope: Scope) -> None:
        _require_scope(scope, "action", "next", "move it below the `each`, and add up the passes with sum(...)")
        test, (value,) = self._parts(scope, node.condition, node.value)
        state = self._state(node.state)
        assert state.domain
        if state in scope.after:
            raise duplicate(f"`next {state.name}`", node.state.span, scope.after[state].span)
        value = _set_aside(self._within(state.domain, value, state.name), scope)
        scope.steps.append(_when(test, t.Next(value.type, node.span, state, value)))
        old = reference(state, node.state.span)
        scope.after[state] = (
            t.Cases(old.type, node.span, (test,), (value,), old) if test else evolve(value, span=node.span)
        )

    def _state(self, name: n.Name) -> Binding:
        states = {key: binding for key, binding in self.model.file.names.items() if binding.kind == "state"}
        if name.name not in states:
            hint = suggestion(name.name, states) or f"declare it first: `state {name.name}: whole = 0`"
            notes = [f"the states are {listing(states)}"] if states else []
            message = (
                f"nothing here is called {name.name}"
                if name.name not in self.model.file.names
                else f"{name.name} is not a state"
            )
            raise self.report.unknown(name.name, lambda: RuleError("unknown-name", message, name.span, hint, notes))
        self.report.refer(name.span, states[name.name])
        self.formulas.resolve(states[name.name], name.span)
        return states[name.name]


def _subject(line: n.Node) -> str:
    """What a line defines or sets, if anything."""
    return (
        line.name.name if isinstance(line, n.Named) else f"next {line.state.name}" if isinstance(line, n.Next) else ""
    )


def _letters(body: tuple[n.Node, ...]) -> int:
    return sum(line.span.end - line.span.start + _letters(getattr(line, "body", ())) for line in body)


def _require_scope(scope: Scope, kind: str, keyword: str, hint: str) -> None:
    if scope.kind != kind:
        where = "inside an `each`" if kind == "each" else "outside an `each`"
        raise RuleError("misplaced", f"`{keyword}` only works {where}", hint=hint)


def _set_aside(term: Term, scope: Scope) -> Term:
    return reference(Binding("", "value", scope, n.Node(term.span), term=term), term.span)


def _when(test: Term | None, term: Term) -> Term:
    return t.When(term.type, term.span, test, term) if test else term
