"""Names that are not bindings: levels, and names that mean nothing, with a guess at what was meant."""

import re

from ruledsl.checker.model import Model
from ruledsl.diagnostics import Correction, RuleError
from ruledsl.functions import BUILT_INS
from ruledsl.patterns import regex
from ruledsl.syntax import nodes as n
from ruledsl.terms.kinds import Constant, Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.tables import with_column
from ruledsl.values.text import listing, quoted, suggestion

# What spreadsheets and programming languages call things, and how each is written here.
_ELSEWHERE = {
    name: written
    for names, written in {
        "floor int trunc rounddown": "round_down(x)",
        "ceil ceiling roundup": "round_up(x)",
        "mod": "remainder(x, y)",
        "pow power": "x ^ y",
        "len length size counta": "count(list)",
        "countif": "count(list >= 5)",
        "sumif": "sum(filter(list, list >= 5))",
        "average avg": "sum(list) / count(list)",
        "large": "highest(list, n)",
        "small": "lowest(list, n)",
        "clamp median": "min(max(x, least), most)",
        "range": "1 to 3",
        "rand random randint randbetween": "roll(d6)",
        "d": "dice(1, sides)",
        "ones": "units(x)",
        "lookup vlookup hlookup xlookup index": "table[key].column",
        "iferror ifna": "x otherwise y",
        "isblank": "not given(x)",
        "and": "a and b",
        "or": "a or b",
        "if iif ifs switch": "if a then b else c",
        "concat concatenate": '"{a} and {b}"',
    }.items()
    for name in names.split()
}
_HYPHENATED = regex(r"\w+(?:[-+*/<>=]\w+)+")


def find_level(model: Model, node: n.Name) -> Term:
    scale, *others = model.levels[node.name]
    if others:
        hint = "write " + " or ".join(f"{each.name}.{node.name}" for each in (scale, *others))
        raise RuleError("ambiguous-name", f"{node.name} is a level of more than one scale", node.span, hint)
    return Constant(scale, node.span, scale.names.find(node.name))


def _visible(scope: Scope) -> dict[str, Binding]:
    return {key: binding for outer in scope.outwards() for key, binding in outer.names.items()}


def hyphenated(node: n.Name, scope: Scope) -> n.Name:
    """The whole of `to-hit`, if this is part of it and `to_hit` or `tohit` is a name. Otherwise just this name."""
    span = node.span
    for found in _HYPHENATED.finditer(span.source.text, max(0, span.start - 60), span.end + 60):
        if found.start() <= span.start < found.end() and any(map(scope.find, _rejoined(found[0]))):
            return n.Name(span._replace(start=found.start(), end=found.end()), found[0])
    return node


def _rejoined(text: str) -> list[str]:
    return [re.sub(r"\W", joint, text) for joint in ("_", "")]


def unknown_function(model: Model, node: n.Name, scope: Scope) -> RuleError:
    name = node.name
    known = [*BUILT_INS, *(key for key, binding in _visible(scope).items() if binding.kind == "formula")]
    if name in model.tables:
        hint = f"write {name}[...] to look up a row"
    elif name.lower() in _ELSEWHERE:
        hint = f"here that is written `{_ELSEWHERE[name.lower()]}`"
    elif scope.find(name):
        hint = f"{name} takes nothing in brackets; to multiply, write {name} * (...)"
    else:
        hint = suggestion(name, known) or f"define it with a line like `{name}(x) = ...`"
    notes = [f"the functions are {listing(known)}"]
    return RuleError("unknown-function", f"there is no function called {name}", node.span, hint, notes)


def unknown_name(model: Model, node: n.Name, scope: Scope) -> RuleError:
    name = node.name
    visible = _visible(scope)
    around = [binding for outer in scope.outwards() for binding in outer.names.values()]
    loops = [binding for binding in around if binding.inner and name in binding.inner.names]
    actions = [action.name for action in model.actions.values() if name in action.names]
    kinds = {key: binding.domain.type for key, binding in visible.items() if binding.domain}
    owners = with_column(kinds, name)
    counted_dice = re.fullmatch(r"(\w+?)(d[0-9]+)", name)
    if name in model.tables:
        hint = f'{name} is a table: pick a row and a column, like {name}["..."].column'
        hint += f', or list rows to go through, like {name}[["...", "..."]]'
    elif loops and scope.kind == "each" and scope.name == loops[0].name:
        hint = "it is worked out in a pass, after the `each` line: move it above, or put the `if` on lines inside"
    elif loops:
        term = loops[0].inner.names[name].term if loops[0].inner else None
        gather = "any" if term and term.type.kind == "yes/no" else "sum"
        hint = f"it has a value in each pass of {loops[0].name}: write {gather}({loops[0].name}.{name}) or the like"
    elif actions:
        hint = f"only `action {actions[0]}` has it: move its line above that action to share it"
    elif owners:
        hint = Correction(f"it is a column: write {owners[0]}.{name}", name, f"{owners[0]}.{name}")
    elif choice := _choice(model, name, visible):
        hint = Correction(f"a choice, or the name of a row, goes in quotes: {quoted(choice)}", name, quoted(choice))
    elif counted_dice and counted_dice[1] in visible:
        hint = f"write dice({counted_dice[1]}, {counted_dice[2]})"
    elif name.lower() in BUILT_INS:
        hint = f"it is a function: write {BUILT_INS[name.lower()].usage}"
    else:
        known = [*visible, *model.levels, *model.tables, "yes"]
        hint = (
            suggestion(name, known) or f"define it with a line like `{name} = ...`, or put it in quotes if it is text"
        )
    return RuleError("unknown-name", f"nothing here is called {name}", node.span, hint)


def _choice(model: Model, name: str, visible: dict[str, Binding]) -> str | None:
    domains = [binding.domain for binding in visible.values() if binding.domain]
    domains += [column.domain for table in model.tables.values() for column in table.columns]
    kinds = dict.fromkeys(domain.type for domain in domains if domain.type.kind in ("text", "row"))
    choices = (choice for kind in kinds for choice in kind.choices())
    return next((choice for choice in choices if choice.lower() == name.lower()), None)


def unknown_pass_name(loop: Binding, node: n.Name) -> RuleError:
    assert loop.inner
    known = [name for name, other in loop.inner.names.items() if other.kind == "value"]
    inside = [
        each.name
        for each in loop.inner.names.values()
        if each.inner and each.kind == "loop" and node.name in each.inner.names
    ]
    hint = f"write {loop.name}.{inside[0]}.{node.name}" if inside else suggestion(node.name, known)
    if node.name in loop.inner.names and loop.inner.names[node.name].kind == "loop":
        hint = f"pick a name from its passes, like {loop.name}.{node.name}.damage"
    hint = hint or "give the value a name inside the `each`, and use that"
    return RuleError("unknown-name", f"a pass of {loop.name} has no value called {node.name}", node.span, hint)


def unknown_unit(error: RuleError, node: n.Quantity, scope: Scope) -> RuleError:
    """A word straight after a number is read as a unit, but it is often something else."""
    assert node.unit
    word, amount = node.unit.name, node.span.source.text[node.span.start : node.unit.span.start].strip("( ")
    if scope.find(word):
        error.hint = f"to multiply, write {amount} * {word}"
    elif re.fullmatch(r"d([0-9]+|f)", word, re.I):
        error.hint = f"dice are written without spaces: {amount}{word}"
    elif word.lower() == "d":
        error.hint = f"dice need their number of sides: {amount}d6"
    elif dice := re.fullmatch(r"(d[0-9]+)([a-z]+)([0-9]*)\w*", word, re.I):
        error.message = f"dice take no letters after their sides, as {quoted(amount + word)} has"
        error.hint, error.notes = _in_place_of_letters(amount, dice[1], dice[2].lower(), dice[3]), ()
    error.hint = error.hint or f"if this is a name, put it in quotes: {quoted(node.span.text)}"
    return error


def _in_place_of_letters(count: str, die: str, letters: str, number: str) -> str:
    """What to write for the shorthand of dice rollers, such as 4d6kh3 and 2d8ro1."""
    pool = f"rolls({count}, {die})"
    match letters:
        case "k" | "kh" | "kl":
            end = "lowest" if letters == "kl" else "highest"
            return f"to keep some of the dice, write sum({end}({pool}, {number or 1}))"
        case "d" | "dl" | "dh":
            end = "lowest" if letters == "dh" else "highest"
            kept = int(count) - int(number or 1) if count.isdecimal() and len(count + number) < 9 else "..."
            return f"to drop some of the dice, keep the rest: sum({end}({pool}, {kept}))"
        case "r" | "ro" | "rr":
            return f"to throw some faces once more, write reroll(roll({count}{die}), [{number or 1}])"
        case "e" | "x":
            return f"for dice that explode, write {count}{die}!"
    return f"write {count}{die}, or {pool} for a list of the dice to work on"
