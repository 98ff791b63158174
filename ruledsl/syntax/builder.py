"""Turns Lark's tree for one line into nodes. Each public method handles the grammar rule of the same name."""

import re
from collections.abc import Callable
from typing import Any

from attrs import evolve
from lark import Token, Tree

from ruledsl.diagnostics import RuleError, Span
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.values.numbers import comma_in_number, read_number

_USUAL_SPELLING = {"—": "-", "×": "*", "÷": "/", "**": "^", "≤": "<=", "≥": ">=", "≠": "!=", "<>": "!="}
_TEXT_PART = re.compile(r'\\(["\\])|\{(\{)|\}(\})|\{(?P<formula>[^{}]*)\}|(?P<stray>[{}])')
_ESCAPE = re.compile(r'\\(["\\])')
_Names = tuple[n.Name, ...]
_Wording = tuple[tuple[n.Text, ...], n.Node | None]


def _word(token: str) -> str:
    word = " ".join(token.lower().split())
    return _USUAL_SPELLING.get(word, word)


def _unquoted(token: Token | None) -> str:
    text = token[1:-1] if token else ""
    return _ESCAPE.sub(r"\1", text) if "\\" in text else text


class Builder:
    def __init__(self, line: Span, limits: Limits, parse_formula: Callable[[Span], n.Node]) -> None:
        self.line = line
        self.limits = limits
        self.parse_formula = parse_formula

    def build(self, tree: Tree[Token], depth: int = 0) -> Any:
        if depth > self.limits.depth:
            raise self.limits.exceeded("depth", self.line)
        if self.line.end - self.line.start > self.limits.text_letters:
            for part in tree.children:
                if isinstance(part, Token) and part.type == "STRING":
                    self.limits.require("text_letters", len(part) - 2, self._span(part))
        parts = [self.build(part, depth + 1) if isinstance(part, Tree) else part for part in tree.children]
        return getattr(self, tree.data)(*parts)

    def _span(self, token: Token) -> Span:
        start = self.line.start + (token.start_pos or 0)
        return Span(self.line.source, start, start + len(token))

    def _names(self, *tokens: Token) -> _Names:
        return tuple(map(self.name, tokens))

    def _plain(self, token: Token) -> n.Text:
        """Quoted text in which braces mean nothing. A bare number counts too, where it names a row."""
        text = _unquoted(token) if token.type == "STRING" else str(token)
        return n.Text(self._span(token), text, (text,))

    # ---- Formulas ----

    def name(self, token: Token) -> n.Name:
        return n.Name(self._span(token), str(token))

    def number(self, digits: Token, unit: Token | None) -> n.Quantity:
        span = self._span(digits).through(self._span(unit)) if unit else self._span(digits)
        before = span.source.text[max(self.line.start, span.start - 4) : span.start]
        if len(digits) == 3 and digits[0] == "0" and digits.isdigit() and (grouped := re.search("[0-9]+,$", before)):
            raise comma_in_number(grouped[0] + digits).at(span)
        try:
            return n.Quantity(span, read_number(digits, self.limits), self.name(unit) if unit else None)
        except RuleError as error:
            raise error.at(span) from None

    def dice(self, token: Token) -> n.DiceLiteral:
        return n.DiceLiteral(self._span(token), str(token))

    def text(self, token: Token) -> n.Text:
        span = self._span(token)
        parts: list[str | n.Node] = [""]
        position = 1
        for found in _TEXT_PART.finditer(token, 1, len(token) - 1):
            if found["stray"] or (found["formula"] is not None and not found["formula"].strip()):
                hint = "put a formula between { and }, or write {{ or }} for a plain brace"
                raise RuleError("syntax", "this brace does not enclose a formula", span.part(*found.span()), hint)
            parts[-1] = f"{parts[-1]}{token[position : found.start()]}{found[1] or found[2] or found[3] or ''}"
            if found["formula"]:
                parts += [self.parse_formula(span.part(*found.span("formula"))), ""]
            position = found.end()
        parts[-1] = f"{parts[-1]}{token[position:-1]}"
        return n.Text(span, _unquoted(token), tuple(parts))

    def call(self, function: Token, arguments: tuple[n.Node, ...] | None, close: Token) -> n.Call:
        return n.Call(self._span(function).through(self._span(close)), self.name(function), arguments or ())

    def field(self, target: n.Node, field: Token) -> n.Field:
        return n.Field(target.span.through(self._span(field)), target, self.name(field))

    def index(self, target: n.Node, keys: tuple[n.Node, ...], close: Token) -> n.Index:
        return n.Index(target.span.through(self._span(close)), target, keys)

    def items(self, open: Token, items: tuple[n.Node, ...] | None, close: Token) -> n.ListLiteral:
        return n.ListLiteral(self._span(open).through(self._span(close)), items or ())

    def group(self, open: Token, inside: n.Node, close: Token) -> n.Node:
        return evolve(inside, span=self._span(open).through(self._span(close)))

    def arguments(self, *arguments: n.Node) -> tuple[n.Node, ...]:
        return arguments

    def prefix(self, operator: Token, operand: n.Node) -> n.Prefix:
        return n.Prefix(self._span(operator).through(operand.span), _word(operator), operand)

    def sum(self, *parts: Any) -> n.Chain:
        return n.Chain(parts[0].span.through(parts[-1].span), parts[::2], tuple(map(_word, parts[1::2])))

    either = both = comparison = product = power = sum

    def fallback(self, *operands: n.Node) -> n.Chain:
        return n.Chain(operands[0].span.through(operands[-1].span), operands, ("otherwise",) * (len(operands) - 1))

    def range(self, first: n.Node, last: n.Node) -> n.Chain:
        return self.sum(first, "to", last)

    def equals(self) -> str:
        return "="

    def within(self, negated: Token | None) -> str:
        return "not in" if negated else "in"

    def conditional(self, keyword: Token, condition: n.Node, then: n.Node, otherwise: n.Node) -> n.Conditional:
        return n.Conditional(self._span(keyword).through(otherwise.span), condition, then, otherwise)

    def refusal(self, text: Token) -> n.Refusal:
        return n.Refusal(self._span(text), self.text(text))

    # ---- Parts of lines ----

    names = path = _names

    def parameters(self, names: _Names | None) -> _Names:
        return names or ()

    def level(self, *words: Token) -> n.Name:
        text = " ".join(self._plain(word).text for word in words)
        return n.Name(self._span(words[0]).through(self._span(words[-1])), " ".join(text.split()))

    def keys(self, *tokens: Token) -> tuple[n.Text, ...]:
        return tuple(map(self._plain, tokens))

    def condition(self, _: Token, condition: n.Node) -> n.Node:
        return condition

    sentence = text

    def wording(self, words: Token, if_no: Token | None, condition: n.Node | None) -> _Wording:
        return tuple(self.text(token) for token in (words, if_no) if token), condition

    def bounds(self, *parts: Any) -> n.Bounds:
        found: dict[str, n.Node] = {}
        for word, bound in zip(parts[::2], parts[1::2], strict=True):
            if found.setdefault(_word(word).split()[1], bound) is not bound:
                raise RuleError("duplicate", f"`{_word(word)}` is written twice", self._span(word), "keep one of them")
        return n.Bounds(**found)

    def totals(self, only: Token | None, *bounds: Any) -> tuple[str, n.Bounds]:
        return _word(only).split()[1] if only else "", self.bounds(*bounds)

    def named_type(self, is_list: Token | None, name: Token, unit: Token | None, bounds: n.Bounds) -> n.TypeName:
        return n.TypeName(
            self._span(name), self.name(name), (), self.name(unit) if unit else None, bool(is_list), bounds
        )

    def choice_type(self, is_list: Token | None, *choices: Token) -> n.TypeName:
        return n.TypeName(self._span(choices[0]), None, self.keys(*choices), None, bool(is_list), n.Bounds())

    # ---- Lines ----

    def definition(
        self, name: Token, parameters: _Names | None, value: n.Node, about: Token | None, sentence: n.Text | None
    ) -> n.Definition:
        return n.Definition(self.line, self.name(name), parameters, value, _unquoted(about), sentence=sentence)

    def assume(self, *parts: Any) -> n.Definition:
        return evolve(self.definition(*parts), assumed=True)

    def heading(self, keyword: Token, text: Token) -> n.Heading:
        return n.Heading(self.line, _word(keyword), self._plain(text))

    def extends(self, *parents: Token) -> n.Extends:
        return n.Extends(self.line, self.keys(*parents))

    def paragraph(self, path: _Names | None, text: Token) -> n.Handout:
        return evolve(self.leave_out(*filter(None, [path])), text=self._plain(text))

    def leave_out(self, *paths: _Names) -> n.Handout:
        names = (n.Name(path[0].span.through(path[-1].span), ".".join(part.name for part in path)) for path in paths)
        return n.Handout(self.line, tuple(names))

    def unit(self, name: Token, amount: Token, unit: Token) -> n.Unit:
        return n.Unit(self.line, self.name(name), self.number(amount, unit))

    def scale(self, name: Token, first: n.Node | None, *levels: n.Name) -> n.Scale:
        return n.Scale(self.line, self.name(name), first, levels)

    def input(self, kind: Token, name: Token, type: n.TypeName, default: n.Node | None, about: Token | None) -> n.Input:
        return n.Input(self.line, self.name(name), _word(kind), type, default, _unquoted(about))

    def table(self, name: Token, about: Token | None) -> n.Block:
        return n.Block(self.line, self.name(name), "table", _unquoted(about))

    def ladder(
        self, name: Token, parameters: _Names | None, subject: n.Node, about: Token | None, sentence: n.Text | None
    ) -> n.Block:
        return n.Block(self.line, self.name(name), "ladder", _unquoted(about), parameters, subject, sentence=sentence)

    def modifiers(
        self,
        name: Token,
        parameters: _Names | None,
        totals: tuple[str, n.Bounds],
        about: Token | None,
        sentence: n.Text | None,
    ) -> n.Block:
        block = n.Block(self.line, self.name(name), "modifiers", _unquoted(about), parameters, sentence=sentence)
        return evolve(block, only=totals[0], bounds=totals[1])

    def cases(self, name: Token, parameters: _Names | None, about: Token | None, sentence: n.Text | None) -> n.Block:
        return n.Block(self.line, self.name(name), "cases", _unquoted(about), parameters, sentence=sentence)

    def action(self, name: Token, like: Token | None, about: Token | None) -> n.Block:
        return n.Block(
            self.line, self.name(name), "action", _unquoted(about), subject=self.name(like) if like else None
        )

    def each(self, name: Token, items: n.Node, condition: n.Node | None, label: n.Text | None) -> n.Block:
        return n.Block(self.line, self.name(name), "each", subject=items, condition=condition, sentence=label)

    def example(self, title: Token) -> n.Block:
        return n.Block(self.line, n.Name(self._span(title), _unquoted(title)), "example")

    def show(self, name: Token, value: n.Node | None, condition: n.Node | None, wording: _Wording | None) -> n.Show:
        return n.Show(self.line, self.name(name), value, condition, *(wording or ((), None)))

    def note(self, text: Token, condition: n.Node | None) -> n.Message:
        return n.Message(self.line, "note", self.text(text), condition)

    def refuse(self, inputs: _Names | None, text: Token, condition: n.Node | None) -> n.Message:
        return n.Message(self.line, "refuse", self.text(text), condition, inputs or ())

    def next(self, state: Token, value: n.Node, condition: n.Node | None) -> n.Next:
        return n.Next(self.line, self.name(state), value, condition)

    def stop(self, condition: n.Node) -> n.Stop:
        return n.Stop(self.line, condition)

    def always(
        self, formula: n.Node, trend: Token | None, along: Token | None, condition: n.Node | None, words: Token | None
    ) -> n.Always:
        way = trend.lower().split()[0] if trend else ""
        name = self.name(along) if along else None
        return n.Always(self.line, formula, way, name, condition, self._plain(words).text if words else "")

    def case(self, test: n.Node, value: n.Node) -> n.Arm:
        return n.Arm(self.line, test, value)

    limit_step = case

    def otherwise(self, value: n.Node) -> n.Arm:
        return n.Arm(self.line, None, value)

    def repeating_step(self, kind: Token, stride: n.Node, value: n.Node) -> n.Repeating:
        return n.Repeating(self.line, _word(kind), stride, value)

    def modifier(self, flag: Token | None, value: n.Node, text: Token, condition: n.Node | None) -> n.Modifier:
        return n.Modifier(self.line, self.name(flag) if flag else None, value, self.text(text), condition)

    def sheet(self, path: Token, tab: Token | None) -> n.Sheet:
        return n.Sheet(self.line, self._plain(path), self._plain(tab) if tab else None)

    def expectation(self, formula: n.Node) -> n.Expect:
        return n.Expect(self.line, formula)

    def expected_refusal(self, text: Token | None) -> n.Expect:
        return n.Expect(self.line, None, _unquoted(text))

    def add(self, path: _Names) -> n.Change:
        return n.Change(self.line, "add", path)

    def remove_name(self, path: _Names) -> n.Change:
        return n.Change(self.line, "remove", path)

    def remove_line(self, keys: tuple[n.Text, ...], path: _Names) -> n.Change:
        return n.Change(self.line, "remove", path, keys)

    def remove_all(self, path: _Names) -> n.Change:
        return n.Change(self.line, "remove all", path)

    def replace_whole(self, declaration: n.Named) -> n.Change:
        return n.Change(self.line, "replace", (declaration.name,), value=declaration)

    def replace_value(
        self, path: _Names, parameters: _Names | None, value: n.Node, about: Token | None, sentence: n.Text | None
    ) -> n.Change:
        return n.Change(self.line, "replace", path, (), None, parameters, value, _unquoted(about), (), sentence)

    def replace_line(self, path: _Names, keys: tuple[n.Text, ...], column: Token | None, value: n.Node) -> n.Change:
        return n.Change(self.line, "replace", path, keys, self.name(column) if column else None, value=value)
