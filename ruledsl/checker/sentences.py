"""Checks the sentence that an author gives a definition: `steps = ... as "Range {range} is {steps} step(s)"`.

A sentence never changes a roll, since nothing is worked out for it. Its braces only name figures that are at hand.
"""

from ruledsl.checker.formulas import Formulas
from ruledsl.diagnostics import RuleError
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import binding_of, reachable
from ruledsl.terms.fitting import written
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope


def check_sentence(formulas: Formulas, sentence: n.Text, binding: Binding, value: Term) -> Term:
    """In the sentence, the definition's own name is a binding of the kind "result"."""
    around = binding.inner or binding.scope
    scope = Scope("call", binding.name, around, around.level)
    if not (binding.inner and binding.name in binding.inner.names):
        stand_in = t.StandIn(value.type, binding.span, value.random)
        scope.names[binding.name] = Binding(binding.name, "result", scope, binding.node, term=stand_in)
    words = formulas.term(sentence, scope)
    read = set(map(binding_of, reachable([value])))
    for hole in words.parts:
        name = hole
        while isinstance(name, t.Cell) and name.row.type.kind == "row":
            name = name.row
        if not isinstance(name, t.Read):
            message = f"a definition's sentence can hold names and cells, but {written(hole)} is a formula"
            raise RuleError("bad-sentence", message, hole.span, f"give it a name, and use that in {binding.name}")
        if name.binding.kind == "value" and name.binding not in read and not isinstance(name.binding.term, t.Constant):
            message = f"{name.binding.name} plays no part in {binding.name}, so its sentence cannot hold it"
            raise RuleError("bad-sentence", message, hole.span, "take it out, or say it in a `note`")
    return words
