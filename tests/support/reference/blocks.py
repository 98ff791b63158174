"""What `cases`, `modifiers` and a ladder give."""

from contextlib import suppress
from itertools import pairwise

from reference.formulas import evaluate, holds, words
from reference.syntax import nodes
from reference.values import Failure


def cases(block, scope):
    return evaluate(next(line.value for line in block.body if holds(line.test, scope)), scope)


def modifiers(block, scope):
    amounts = []
    for line in block.body:
        if holds(line.flag, scope) and holds(line.condition, scope):
            amounts.append(evaluate(line.value, scope))
            words(line.text, scope)
    total = {"": sum, "highest": max, "lowest": min}[block.only](amounts or [0])
    if block.bounds.least:
        total = max(total, evaluate(block.bounds.least, scope))
    if block.bounds.most:
        total = min(total, evaluate(block.bounds.most, scope))
    return total


def ladder(block, scope):
    *steps, ending = block.body
    value = evaluate(block.subject, scope)
    require_rising([step.test for step in steps], scope)
    limits = {}
    for step in steps:
        limit = limits[step] = evaluate(step.test, scope)
        if value <= limit:
            return evaluate(step.value, scope)
    if not isinstance(ending, nodes.Repeating):
        return evaluate(ending.value, scope)

    stride = evaluate(ending.stride, scope)
    adds = ending.kind == "each further"
    if stride <= stride * 0 if adds else (stride <= 1 or limit <= limit * 0):
        raise Failure("endless-ladder")
    times = 0
    while value > limit:
        limit, times = limit + stride if adds else limit * stride, times + 1
    reached = steps[-1]
    if ending.kind == "repeat times":
        reached = next((step for step in steps if value <= limits[step] * stride**times), reached)
    return evaluate(reached.value, scope) + times * evaluate(ending.value, scope)


def require_rising(limits, scope):
    """Only the limits that dice cannot change are held to it. One that fails matters only if it is reached."""
    known = []
    for limit in limits:
        if not scope.depends_on_dice(limit):
            with suppress(Failure):
                known.append(evaluate(limit, scope))
    if any(upper < lower for lower, upper in pairwise(known)):
        raise Failure("ladder-order")


BLOCKS = {"cases": cases, "modifiers": modifiers, "ladder": ladder}
