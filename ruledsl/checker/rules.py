"""Checks the blocks that give a value: ladders, modifiers and cases."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from ruledsl.checker.formulas import Formulas
from ruledsl.checker.report import Reported
from ruledsl.diagnostics import RuleError
from ruledsl.functions.lists import LARGER, SMALLER
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.fitting import ORDERED, fit, unify, written, wrong_type
from ruledsl.terms.growths import GROWTHS
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Scope
from ruledsl.values.types import NUMBER, YES_NO, Type


def check_rule(formulas: Formulas, block: n.Block, scope: Scope) -> Term:
    """Every part of every line is checked before the block fails, so that one run finds all their mistakes."""
    lines = [line for line in block.body if not isinstance(line, n.Broken)]
    nodes = [block.subject, block.bounds.least, block.bounds.most, *(part for line in lines for part in _parts(line))]
    written_nodes = [node for node in nodes if node]
    terms = dict(zip(written_nodes, formulas.terms(written_nodes, scope), strict=True))
    if len(lines) < len(block.body):
        raise Reported
    return {"modifiers": _modifiers, "cases": _cases, "ladder": _ladder}[block.kind](block, terms)


def _parts(line: n.Node) -> tuple[n.Node | None, ...]:
    if isinstance(line, n.Modifier):
        return line.flag, line.condition, line.value, line.text
    if isinstance(line, n.Repeating):
        return line.stride, line.value
    assert isinstance(line, n.Arm)
    return line.test, line.value


def _modifiers(block: n.Block, terms: dict[n.Node, Term]) -> Term:
    lines = []
    for line in block.body:
        assert isinstance(line, n.Modifier)
        tests = [fit(terms[test], YES_NO) for test in (line.flag, line.condition) if test]
        tests = tests or [t.Constant(YES_NO, line.span, True)]
        test = t.Logic(YES_NO, line.span, "and", tuple(tests)) if tests[1:] else tests[0]
        lines.append(t.Modifier(NUMBER, line.span, test, fit(terms[line.value], NUMBER), terms[line.text]))
    total: Term = t.Modifiers(NUMBER, block.span, tuple(lines), block.only)
    for operation, bound in ((LARGER, block.bounds.least), (SMALLER, block.bounds.most)):
        if bound:
            total = t.Apply(NUMBER, block.span, operation, (total, fit(terms[bound], NUMBER)))
    return total


def _arms(block: n.Block, terms: dict[n.Node, Term], ending: str) -> tuple[list[Term], list[t.Arm], Type]:
    """The tests, the results and the results' type. Only the last line may be an ending, and it must be one."""
    ends = [line for line in block.body if not (isinstance(line, n.Arm) and line.test)]
    if not ends:
        message = f"`{block.kind} {block.name.name}` does not say what happens when no line fits"
        raise RuleError("no-ending", message, block.span, f"add a last line, like {ending}")
    if ends[0] is not block.body[-1]:
        message = "this line ends the block, but more lines follow it"
        raise RuleError("misplaced", message, ends[0].span, "move it to the end, and keep only one ending")
    arms = [line for line in block.body if isinstance(line, n.Arm)]
    if not arms or (not arms[0].test and block.kind == "ladder"):
        raise RuleError("no-ending", "this ladder has no steps", block.span, "add a line like `up to 10 m -> 0`")
    results, kind = unify([terms[arm.value] for arm in arms], "the other results are")
    lines = [t.Arm(kind, arm.span, result) for arm, result in zip(arms, results, strict=True)]
    return [terms[arm.test] for arm in arms if arm.test], lines, kind


def _refuse_without_dice(tests: Sequence[Term], arms: Sequence[t.Arm]) -> None:
    for position, arm in enumerate(arms):
        if isinstance(arm.result, t.Refuse):
            require_no_dice([*tests[: position + 1], arm.result])


def require_no_dice(terms: Iterable[Term]) -> None:
    for term in terms:
        if term.random:
            message = f"a refusal comes before any roll, but {written(term)} depends on dice or on an `each`"
            raise RuleError("refusal-on-dice", message, term.span, "use `note`, or `show` a result that says it failed")


def _cases(block: n.Block, terms: dict[n.Node, Term]) -> Term:
    for line in block.body[-1:]:  # A last line with a bad test was more likely meant as the ending.
        if isinstance(line, n.Arm) and line.test:
            fit(terms[line.test], YES_NO)
    tests, results, kind = _arms(block, terms, "`otherwise -> ...`")
    _refuse_without_dice(tests, results)
    return t.Cases(kind, block.span, tuple(fit(test, YES_NO) for test in tests), tuple(results[:-1]), results[-1])


def _ladder(block: n.Block, terms: dict[n.Node, Term]) -> Term:
    assert block.subject
    subject = terms[block.subject]
    if subject.type.kind not in ORDERED:
        raise wrong_type(subject, "a number, a distance or a level", "a ladder goes by")
    endings = '`otherwise -> ...`, `otherwise -> refuse "..."` or `each times 2 add +1`'
    limits, results, kind = _arms(block, terms, endings)
    limits = [fit(limit, subject.type, "the ladder goes by") for limit in limits]
    order = _step_order(block, limits)
    limits, results[: len(limits)] = [limits[place] for place in order], [results[place] for place in order]
    _refuse_without_dice([t.ListOf(kind, subject.span, (subject, limit)) for limit in limits], results)
    for lower, upper in pairwise(limit for limit in limits if isinstance(limit, t.Constant)):
        if upper.value <= lower.value:
            message = f"a ladder's limits must rise, but {written(upper)} comes after {written(lower)}"
            raise RuleError("ladder-order", message, upper.span, "put the steps in order, lowest first")
    last = block.body[-1]
    ending = _repeating(last, terms, subject, limits[-1], kind) if isinstance(last, n.Repeating) else results.pop()
    return t.Ladder(kind, block.span, subject, tuple(limits), tuple(results), ending)


def _step_order(block: n.Block, limits: list[Term]) -> list[int]:
    """A step that a house rule adds goes before the first step with a higher limit, if both limits are written out."""
    is_added = [isinstance(line, n.Arm) and line.added for line in block.body]
    fixed = {place: limit.value for place, limit in enumerate(limits) if isinstance(limit, t.Constant)}
    moving = sorted((place for place in fixed if is_added[place]), key=lambda place: -fixed[place])
    order = []
    for place in sorted(set(range(len(limits))) - set(moving)):
        while moving and place in fixed and fixed[moving[-1]] < fixed[place]:
            order.append(moving.pop())
        order.append(place)
    return order + moving[::-1]


def _repeating(line: n.Repeating, terms: dict[n.Node, Term], subject: Term, last: Term, kind: Type) -> t.Repeating:
    growth = GROWTHS[line.kind]
    if subject.type.kind == "level" and not growth.adds:
        raise wrong_type(subject, "a number or a distance", f"`{line.kind}` needs")
    if kind.kind not in ORDERED:
        raise RuleError("wrong-type", f"nothing can be added to {kind.noun}", line.span, "end with `otherwise -> ...`")
    stride = fit(terms[line.stride], subject.type if growth.adds and subject.type.kind == "distance" else NUMBER)
    if isinstance(stride, t.Constant) and stride.value <= growth.standstill:
        message = f"`{line.kind} {stride.span.text}` never gets any further"
        raise RuleError("endless-ladder", message, stride.span, f"make it more than {growth.standstill}")
    if isinstance(last, t.Constant) and last.value <= 0 and not growth.adds:
        message = f"multiplying {written(last)} never gets any further"
        raise RuleError("endless-ladder", message, line.span, "add a step above zero, or use `each further`")
    amount = fit(terms[line.value], kind if kind.kind == "distance" else NUMBER)
    return t.Repeating(kind, line.span, growth, stride, t.Arm(amount.type, line.span, amount))
