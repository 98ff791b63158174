"""Names that nothing reads, and rolls that every pass of an `each` shares."""

import re
from collections import deque
from collections.abc import Iterator

from ruledsl.checker.model import Model
from ruledsl.diagnostics import Diagnostic, Span, warning
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import binding_of, reachable
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope

_CURES = {
    "modifiers": "add it to the roll or the damage that it is for, or remove it",
    "input": "read it in a formula, or remove it: a request that gives it changes nothing",
}


def bindings(model: Model) -> Iterator[Binding]:
    waiting: list[Scope] = [model.file, *model.actions.values()]
    while waiting:
        for binding in waiting.pop().names.values():
            yield binding
            if binding.inner:
                waiting.append(binding.inner)


def _words(nodes: list[n.Node]) -> set[str]:
    lines = [line for node in nodes for line in (node, *(node.body if isinstance(node, n.Block) else ()))]
    return {word for line in lines for word in re.findall(r"\w+", line.span.text)}


def unused_names(model: Model, terms: list[Term]) -> Iterator[Diagnostic]:
    """A file with no actions is there to be extended, and a table can be there for people to read."""
    if not model.actions:
        return
    # By place, since an action that is `like` another has bindings of its own for the same lines.
    read: set[Span] = {binding.span for binding in map(binding_of, terms) if binding}
    unread = [each for each in bindings(model) if each.span not in read and each.kind not in ("loop", "item")]
    # Examples and formulas that nothing calls have no terms.
    expected = _words([line for block in model.merged.examples for line in block.body if isinstance(line, n.Expect)])
    expected |= _words([line for each in model.actions.values() for line in each.body if isinstance(line, n.Always)])
    in_formulas = _words([binding.node for binding in unread if binding.kind == "formula"])
    for binding in unread:
        if binding.name not in expected and (binding.kind == "formula" or binding.name not in in_formulas):
            kind = binding.node.kind if isinstance(binding.node, n.Block) else "input" if binding.domain else ""
            hint = _CURES.get(kind, "use it in a formula, `show` it, or remove it")
            yield warning("unused-name", f"nothing uses {binding.name}", binding.span, hint)


def shared_rolls(model: Model) -> Iterator[Diagnostic]:
    """Follows the actions from the outside in, so each name is first met inside as few loops as it ever is."""
    waiting: deque[tuple[Term, Scope]] = deque(
        (term, action) for action in model.actions.values() for term in action.all_lines
    )
    seen: set[Term] = set()
    met: dict[Span, tuple[Binding, Scope]] = {}
    while waiting:
        term, reader = waiting.popleft()
        if term in seen or not term.random:
            continue
        seen.add(term)
        waiting.extendleft((part, reader) for part in term.parts)
        if not (binding := binding_of(term)):
            continue
        if isinstance(term, t.Passes):
            waiting.append((t.Read(term.type, term.span, binding), binding.scope))
        elif isinstance(term, t.Loop) and binding.term and binding.inner:
            waiting.appendleft((binding.term, reader))
            waiting.extend((part, binding.inner) for part in binding.own_terms[1:])
        else:
            waiting.extendleft((part, reader) for part in binding.own_terms)
            if isinstance(term, t.Read) and binding.kind == "value":
                met.setdefault(binding.span, (binding, reader))
    for binding, reader in met.values():
        # A pool is left alone: going through one in each pass is the usual way to read it.
        if reader.level <= binding.scope.level or binding.term is None or binding.term.type.kind == "list":
            continue
        if any(map(_rolls, reachable([binding.term], through_names=False))):
            message = f"{binding.name} is rolled once, and every pass of `each {reader.name}` gets the same result"
            hint = "to roll it in each pass, move it inside the `each`"
            note = f'if one roll for all is what you mean, say so outside the `each`: `show {binding.name} as ""`'
            yield warning("shared-roll", message, binding.span, hint, note)


def _rolls(term: Term) -> bool:
    if isinstance(term, t.Call):
        return term.random and not any(arg.random for arg in term.args)
    return isinstance(term, t.Roll | t.Pool | t.Reroll)
