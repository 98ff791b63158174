"""Closures for the terms that always run all their parts: arithmetic, single rolls and text.

Each takes a frame and gives a value. For exact odds the value may be an `Unknown`, which adds and compares like a
number; any other function of one goes through `apply`.
"""

import operator
import re
from itertools import accumulate
from math import inf

from ruledsl.checker.model import Term
from ruledsl.checker.terms import make
from ruledsl.diagnostics import Refused, RuleError, Span
from ruledsl.engine.compiler import Compiler, Operation
from ruledsl.engine.frames import PLACE, SOURCE, Closure, Frame, Layout, Operand, Value
from ruledsl.engine.functions import COMPARISONS
from ruledsl.odds import lists
from ruledsl.odds.graph import Function, Placed, Unknown, apply, work_of
from ruledsl.odds.solve import distribution
from ruledsl.values.numbers import divide
from ruledsl.values.types import ListType

_NEVER_FAIL = {*COMPARISONS, "and", "or", "min", "max", "abs", "round", "round_up", "round_down", "between", "key"}
_PLURAL = re.compile(r"(?<=\w)\((e?s)\)")


def lifted(function: Function, operands: list[Operand], span: Span | None, otherwise: Function = apply) -> Closure:
    """A closure for a function of known values. `otherwise(function, *args)` takes over if one of them is unknown."""
    careful = Placed(function, span) if span else function
    if len(operands) == 1:
        ((slot, first),) = operands

        def one(frame: Frame) -> Value:
            if (a := frame[slot]) is None:
                a = frame[slot] = first(frame)
            if isinstance(a, Unknown):
                return otherwise(careful, a)
            try:
                return function(a)
            except RuleError as error:
                raise error.at(span) from None

        return one
    if len(operands) == 2:
        (slot, first), (other_slot, second) = operands

        def two(frame: Frame) -> Value:
            if (a := frame[slot]) is None:
                a = frame[slot] = first(frame)
            if (b := frame[other_slot]) is None:
                b = frame[other_slot] = second(frame)
            if isinstance(a, Unknown) or isinstance(b, Unknown):
                return otherwise(careful, a, b)
            try:
                return function(a, b)
            except RuleError as error:
                raise error.at(span) from None

        return two

    def many(frame: Frame) -> Value:
        args = []
        for slot, compute in operands:
            if (arg := frame[slot]) is None:
                arg = frame[slot] = compute(frame)
            args.append(arg)
        return otherwise(careful, *args) if frame[SOURCE].work and work_of(args) else careful(*args)

    return many


def _apply(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    first = term.args[0]
    fused = compiler.functions.fused.get((term.data, first.data)) if first.op == "apply" else None
    if fused and compiler.takes_shortcuts:
        return lifted(fused, compiler.operands(first, layout), first.span)
    operands = compiler.operands(term, layout)
    if term.data == "in":  # Its list is constant, so the order of the two does not matter.
        return lifted(operator.contains, operands[::-1], None)
    return lifted(compiler.functions.values[term.data], operands, None if term.data in _NEVER_FAIL else term.span)


def _compare(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    (slot, first), (other_slot, second) = compiler.operands(term, layout)
    compare = COMPARISONS[term.data]

    def run(frame: Frame) -> Value:
        if (a := frame[slot]) is None:
            a = frame[slot] = first(frame)
        if (b := frame[other_slot]) is None:
            b = frame[other_slot] = second(frame)
        return compare(a, b)

    return run


def regrouped(term: Term, layout: Layout, parts: list[tuple[Term, int]]) -> list[tuple[Term, int]]:
    """Gather the parts of a sum that change less often than the sum does, so that they are added just once."""
    level = layout.level if term.random else layout.level - 1
    steady = [(part, sign) for part, sign in parts if not part.random and part.level <= level]
    if not 1 < len(steady) < len(parts):
        return parts
    gathered = make(term.op, term.type, term.span, [part for part, _ in steady], tuple(sign for _, sign in steady))
    return [(gathered, 1), *((part, sign) for part, sign in parts if part.random or part.level > level)]


def _sum(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    parts = list(zip(term.args, term.data, strict=True))
    parts = regrouped(term, layout, parts) if compiler.takes_shortcuts else parts
    operands = [(*compiler.operand(part, term, layout), sign > 0) for part, sign in parts]
    (first_slot, first, first_adds), *rest = operands
    bounded, too_big = Placed(compiler.functions.bounded, term.span), compiler.functions.too_big
    too_small = -too_big
    if len(rest) == 1 and first_adds:
        ((second_slot, second, second_adds),) = rest

        def pair(frame: Frame) -> Value:
            if (a := frame[first_slot]) is None:
                a = frame[first_slot] = first(frame)
            if (b := frame[second_slot]) is None:
                b = frame[second_slot] = second(frame)
            total = a + b if second_adds else a - b
            fits = too_small < total < too_big if type(total) is int else isinstance(total, Unknown)
            return total if fits else bounded(total)

        return pair

    def run(frame: Frame) -> Value:
        if (total := frame[first_slot]) is None:
            total = frame[first_slot] = first(frame)
        if not first_adds:
            total = -total
        for slot, closure, adds in rest:
            if (value := frame[slot]) is None:
                value = frame[slot] = closure(frame)
            total = total + value if adds else total - value
            if not (too_small < total < too_big if type(total) is int else isinstance(total, Unknown)):
                total = bounded(total)
        return total

    return run


def _roll(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    ((slot, read),) = compiler.operands(term, layout)

    def run(frame: Frame) -> Value:
        if (dice := frame[slot]) is None:
            dice = frame[slot] = read(frame)
        try:
            return frame[SOURCE].roll(dice, frame[PLACE])
        except RuleError as error:
            raise error.at(term.span) from None

    return run


def _text(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    kinds = [hole.type for hole in term.args]
    pieces = [
        (_PLURAL.sub("", piece), _PLURAL.sub(r"\1", piece))
        if kind.kind == "number" and "s)" in piece
        else (piece, piece)
        for kind, piece in zip(kinds, term.data[1:], strict=True)
    ]

    def fill(*values: Value) -> str:
        text: str = term.data[0]
        for kind, value, (singular, plural) in zip(kinds, values, pieces, strict=True):
            if isinstance(kind, ListType):  # Item by item, so that a long list of long texts is never joined.
                for letters in accumulate(map(len, map(kind.item.show, value))):
                    compiler.limits.require("text_letters", letters)
            text += kind.show(value) + (singular if singular is plural or value == 1 else plural)
            compiler.limits.require("text_letters", len(text))
        return text

    return lifted(fill, compiler.operands(term, layout), term.span)


def _refuse(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    def refuse(message: str) -> None:
        raise Refused("refused", message, term.span)

    return lifted(refuse, compiler.operands(term, layout), None)


def _within(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    domain, name = term.data
    least, most = (-inf if domain.least is None else domain.least), (inf if domain.most is None else domain.most)

    def check(value: Value) -> Value:
        try:
            return value if type(value) in (int, bool) and least <= value <= most else domain.checked(value)
        except RuleError as error:
            raise RuleError(
                error.code, f"{name}: {error.message}", term.span, f"{name} must be {domain.describe()}"
            ) from None

    return lifted(check, compiler.operands(term, layout), None)


def _mean(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    (read,) = compiler.readers(term, layout)

    def run(frame: Frame) -> Value:
        averaged = read(frame)
        weights = distribution(averaged)
        if isinstance(averaged, Unknown):
            averaged.work.averaged |= averaged.mask
        return divide(sum(lists.raised(value) * weight for value, weight in weights.items()), sum(weights.values()))

    return run


def _inner(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    return compiler.readers(term, layout)[0]


OPERATIONS: dict[str, Operation] = {
    "apply": _apply,
    "compare": _compare,
    "sum": _sum,
    "roll": _roll,
    "text": _text,
    "refuse": _refuse,
    "within": _within,
    "mean": _mean,
    "arm": _inner,
    "assume": _inner,
    "next": _inner,
}
