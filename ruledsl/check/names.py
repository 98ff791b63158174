"""Names that are not bindings: levels, and names that mean nothing, with a guess at what was meant."""

from ruledsl.check.functions import FUNCTIONS
from ruledsl.check.model import Model, Scope, Term
from ruledsl.check.terms import constant
from ruledsl.diagnostics import RuleError
from ruledsl.syntax import nodes as n
from ruledsl.values.text import listing, quoted, suggestion


def find_level(model: Model, node: n.Name) -> Term:
    scale, *others = model.levels[node.name]
    if others:
        hint = "write " + " or ".join(f"{each.name}.{node.name}" for each in (scale, *others))
        raise RuleError("ambiguous-name", f"{node.name} is a level of more than one scale", node.span, hint)
    return constant(scale.names.exact[node.name], scale, node.span)


def unknown_name(model: Model, node: n.Name, scope: Scope, called: bool = False) -> RuleError:
    name = node.name
    visible = {key: binding for outer in scope.outwards() for key, binding in outer.names.items()}
    if called:
        known = [*FUNCTIONS, *(key for key, binding in visible.items() if binding.kind == "formula")]
        hint = f"write {name}[...] to look up a row" if name in model.tables else suggestion(name, known)
        notes = [f"the functions are {listing(known)}"]
        return RuleError("unknown-function", f"there is no function called {name}", node.span, hint, notes)
    loops = [binding for binding in visible.values() if binding.inner and name in binding.inner.names]
    choices = (choice for binding in visible.values() if binding.domain for choice in binding.domain.type.choices())
    if name in model.tables:
        hint = f'{name} is a table: pick a row and a column, like {name}["..."].column'
    elif loops:
        hint = f"it has a value in each pass of {loops[0].name}: write sum({loops[0].name}.{name}) or the like"
    elif name in choices:
        hint = f"a choice goes in quotes: {quoted(name)}"
    else:
        hint = (
            suggestion(name, [*visible, *model.levels, *model.tables]) or f"define it with a line like `{name} = ...`"
        )
    return RuleError("unknown-name", f"nothing here is called {name}", node.span, hint)
