"""Builds Python's syntax trees, and is the only place that compiles and runs them.

Nothing from a ruleset ever becomes source text or an identifier. Every name here is a letter and a number, every value
comes from a table of constants, and there are no builtins.
"""

import ast
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from ruledsl.diagnostics import RuleError, Span
from ruledsl.values.types import Value

Expression = ast.expr
Block = list[ast.stmt]
Function = Callable[..., Any]

_LOAD, _STORE = ast.Load(), ast.Store()
_AT: dict[str, Any] = {"lineno": 1, "col_offset": 0}  # Python wants a place for every node.
NONE, TRUE, FALSE = (ast.Constant(value, **_AT) for value in (None, True, False))
BREAK = ast.Break(**_AT)


def _placed(spans: Sequence[Span | None], error: Exception) -> Exception:
    """It came from the last line that it passed in the function that has caught it, or in one of its helpers."""
    first = last = error.__traceback__
    while last and first and last.tb_next and last.tb_next.tb_frame.f_globals is first.tb_frame.f_globals:
        last = last.tb_next
    return error.at(spans[last.tb_lineno]) if last and isinstance(error, RuleError) else error


class Module:
    """One function, with its table of constants."""

    def __init__(self) -> None:
        self._constants: dict[str, Value] = {"__builtins__": {}}
        self._loads: dict[int, Expression] = {id(None): NONE, id(True): TRUE, id(False): FALSE}
        self._variables = 0
        self._spans: list[Span | None] = [None, None]  # By the number of the line that a call is said to stand on.

    def constant(self, value: Value) -> Expression:
        if id(value) not in self._loads:
            name = f"k{len(self._constants)}"
            self._constants[name] = value
            self._loads[id(value)] = load(name)
        return self._loads[id(value)]

    def variable(self, letter: str) -> str:
        self._variables += 1
        return f"{letter}{self._variables}"

    def call_at(self, span: Span | None, function: Expression, *args: Expression) -> Expression:
        """A call whose errors are placed at `span`. That costs nothing until there is one."""
        self._spans.append(span)
        line = len(self._spans) - 1
        if isinstance(function, ast.Attribute):  # Python goes by the line of a method's name.
            function = ast.Attribute(function.value, function.attr, _LOAD, lineno=line, col_offset=0)
        return ast.Call(function, [*args], [], lineno=line, col_offset=0)

    def placed(self, error: str) -> Expression:
        """The error in a variable, with the place of the call that it came from."""
        return call(self.constant(_placed), self.constant(self._spans), load(error))

    def finish(self, parameters: Sequence[str], body: Block) -> Function:
        handler = [do(self.placed("e0")), ast.Raise(**_AT)]
        body = [attempt(body, self.constant(RuleError), "e0", handler)]
        tree = ast.Module([define("f0", parameters, body)], [])
        exec(compile(tree, "<ruledsl>", "exec"), self._constants)  # noqa: S102
        function: Function = self._constants.pop("f0")
        return function


@lru_cache(4096)
def load(name: str) -> Expression:
    return ast.Name(name, _LOAD, **_AT)


def _store(name: str) -> ast.Name:
    return ast.Name(name, _STORE, **_AT)


def keep(name: str, value: Expression) -> Expression:
    return ast.NamedExpr(_store(name), value, **_AT)


def call(function: Expression, *args: Expression) -> Expression:
    return ast.Call(function, [*args], [], **_AT)


def attribute(owner: Expression, name: str) -> Expression:
    return ast.Attribute(owner, name, _LOAD, **_AT)


def index(owner: Expression, key: Expression) -> Expression:
    return ast.Subscript(owner, key, _LOAD, **_AT)


def together(*items: Expression) -> Expression:
    return ast.Tuple([*items], _LOAD, **_AT)


def compare(left: Expression, operator: ast.cmpop, right: Expression) -> Expression:
    return ast.Compare(left, [operator], [right], **_AT)


def binary(left: Expression, operator: ast.operator, right: Expression) -> Expression:
    return ast.BinOp(left, operator, right, **_AT)


def unary(operator: ast.unaryop, operand: Expression) -> Expression:
    return ast.UnaryOp(operator, operand, **_AT)


def logic(operator: ast.boolop, left: Expression, right: Expression) -> Expression:
    return ast.BoolOp(operator, [left, right], **_AT)


def choose(test: Expression, yes: Expression, no: Expression) -> Expression:
    return ast.IfExp(test, yes, no, **_AT)


def listed(*items: Expression) -> Expression:
    return ast.List([*items], _LOAD, **_AT)


def empty_dict() -> Expression:
    return ast.Dict([], [], **_AT)


def do(value: Expression) -> ast.stmt:
    return ast.Expr(value, **_AT)


def assign(names: Sequence[str], value: Expression) -> ast.stmt:
    """The one value to each of the names."""
    return ast.Assign([*map(_store, names)], value, **_AT)


def unpack(names: Sequence[str], value: Expression) -> ast.stmt:
    return ast.Assign([_targets(names)], value, **_AT)


def _targets(names: Sequence[str]) -> Expression:
    return ast.Tuple([*map(_store, names)], _STORE, **_AT)


def assign_item(owner: Expression, key: Expression, value: Expression) -> ast.stmt:
    return ast.Assign([ast.Subscript(owner, key, _STORE, **_AT)], value, **_AT)


def when(test: Expression, body: Block, otherwise: Sequence[ast.stmt] = ()) -> ast.stmt:
    return ast.If(test, body, [*otherwise], **_AT)


def for_each(names: Sequence[str], items: Expression, body: Block) -> ast.stmt:
    return ast.For(_targets(names) if names[1:] else _store(names[0]), items, body, [], **_AT)


def attempt(body: Block, errors: Expression, error: str, handler: Block) -> ast.stmt:
    return ast.Try(body, [ast.ExceptHandler(errors, error, handler, **_AT)], [], [], **_AT)


def give(value: Expression) -> ast.stmt:
    return ast.Return(value, **_AT)


def define(name: str, parameters: Sequence[str], body: Block) -> ast.stmt:
    arguments = ast.arguments([], [ast.arg(each, **_AT) for each in parameters], None, [], [], None, [])
    return ast.FunctionDef(name, arguments, body, [], **_AT)


def shares(names: Sequence[str]) -> ast.stmt:
    return ast.Nonlocal([*names], **_AT)
