"""What a formula gives. Operands are worked out from left to right."""

import re
from functools import reduce

from reference.functions import FUNCTIONS, OPERATORS, PREFIXES, how_many, item, join, on_each_item
from reference.ruleset import covers
from reference.syntax import is_block, nodes
from reference.values import Failure, Fallen, NotGiven, is_list, is_number, read_dice, say


def evaluate(node, scope):
    value = as_it_fell(node, scope)
    return value.value if isinstance(value, Fallen) else value


def as_it_fell(node, scope):
    """The same, but a roll keeps its dice."""
    ruleset = scope.ruleset
    match node:
        case nodes.Name(name=name):
            if scope.owner(name):
                return scope.read_fallen(name)
            return ruleset.levels[name] if name in ruleset.levels else {"yes": True, "no": False}[name]
        case nodes.Quantity():
            return ruleset.distance(node.amount, node.unit.name) if node.unit else node.amount
        case nodes.Chain():
            return chain(node, scope)
        case nodes.Call():
            return call(node.function.name, node.arguments, scope)
        case nodes.DiceLiteral():
            return read_dice(node.text)
        case nodes.Text():
            return words(node, scope)
        case nodes.ListLiteral():
            return evaluate_all(node.items, scope)
        case nodes.Prefix():
            return PREFIXES[node.operator](evaluate(node.operand, scope))
        case nodes.Conditional():
            return evaluate(node.then if evaluate(node.condition, scope) else node.otherwise, scope)
        case nodes.Refusal():
            raise Failure("refused", words(node.text, scope))
        case nodes.Field() if is_block(scope.line(path(node)[0]), "each"):
            return from_passes(scope, *path(node))
        case nodes.Field(target=nodes.Name(name=name)) if name in ruleset.scales and not scope.owner(name):
            return ruleset.scales[name][node.field.name]
        case nodes.Field():
            return on_each_item(cell)(evaluate(node.target, scope), node.field.name)
        case nodes.Index(target=nodes.Name(name=name)) if name in ruleset.tables:
            return on_each_item(ruleset.tables[name].row)(*evaluate_all(node.keys, scope))
        case nodes.Index():
            target, key = evaluate_all((node.target, *node.keys), scope)
            return item(target, key) if is_list(target) else cell(target, column_for(target, key))
    raise NotImplementedError(node)


def path(node):
    """The names in `target.shot.damage`."""
    if isinstance(node, nodes.Field):
        return (*path(node.target), node.field.name)
    return (node.name if isinstance(node, nodes.Name) else None,)


def from_passes(scope, name, *rest):
    """One list, however many passes and lists it comes from. Names after the loops pick cells."""
    if is_block(scope.line(name), "each"):
        return join(*(from_passes(one_pass, *rest) for one_pass in scope.read(name)))
    return reduce(on_each_item(cell), rest, scope.read(name))


def evaluate_all(formulas, scope):
    return tuple(evaluate(formula, scope) for formula in formulas)


def holds(condition, scope):
    """A line with no `if` always holds."""
    return condition is None or evaluate(condition, scope)


def chain(node, scope):
    first, *others = node.operands
    if node.operators[0] == "otherwise":
        for option in node.operands[:-1]:
            if (value := if_given(option, scope)) is not None:
                return value
        return evaluate(others[-1], scope)
    value = evaluate(first, scope)
    for operator, operand in zip(node.operators, others, strict=True):
        if (operator == "and" and value is False) or (operator == "or" and value is True):
            break
        if operator in ("in", "not in") and isinstance(operand, nodes.Chain) and operand.operators == ("to",):
            low, high = evaluate_all(operand.operands, scope)  # Fractions between the ends count too.
            inside = OPERATORS["and"](OPERATORS[">="](value, low), OPERATORS["<="](value, high))
            value = inside if operator == "in" else PREFIXES["not"](inside)
        else:
            value = OPERATORS[operator](value, evaluate(operand, scope))
    return value


def if_given(formula, scope):
    try:
        return evaluate(formula, scope)
    except NotGiven:
        return None


def call(name, arguments, scope):
    if getattr(scope.line(name), "parameters", None) is not None:
        return scope.call(name, arguments)
    match name.lower():
        case "given":
            return if_given(arguments[0], scope) is not None
        case "previous":
            before = scope.owner(arguments[0].name).pass_before
            return before.read(arguments[0].name) if before else evaluate(arguments[1], scope)
        case "roll":
            return scope.cup.roll(evaluate(arguments[0], scope))
        case "rolls":
            count, dice = evaluate_all(arguments, scope)
            return Fallen(tuple((1, dice, scope.cup.roll(dice).value) for _ in range(how_many(count))))
        case "faces":
            return Fallen(as_it_fell(arguments[0], scope).dice)
        case "reroll":
            first, unwanted = as_it_fell(arguments[0], scope), join(evaluate(arguments[1], scope))
            again = [
                (sign, die, scope.cup.roll(die).value if face in unwanted else face) for sign, die, face in first.dice
            ]
            return Fallen(tuple(again), first.bonus)
        case "requested":
            return arguments[0].name in scope.requested
    return FUNCTIONS[name.lower()](*evaluate_all(arguments, scope))


def cell(row, column):
    if row.cells[column] is None:
        raise NotGiven("empty-cell")
    return row.cells[column]


def column_for(row, key):
    for column in row.cells:
        if covers(column, key) if is_number(key) else column == getattr(key, "key", str(key)):
            return column
    raise NotGiven("unknown-column")


def words(text, scope):
    result, value = "", None
    for part in text.parts:
        if isinstance(part, str):
            result += re.sub(r"(?<=\w)\((e?s)\)", "" if value == 1 else r"\1", part) if is_number(value) else part
        else:
            value = evaluate(part, scope)
            result += say(value)
    return result
