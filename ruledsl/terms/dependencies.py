"""What a term depends on."""

from collections.abc import Iterable, Iterator

from ruledsl.terms.kinds import Call, Loop, Next, Passes, Previous, Read, Term
from ruledsl.terms.scopes import INPUT_KINDS, Binding, Scope

_NAMING = Read, Call, Loop, Passes, Previous


def binding_of(term: Term) -> Binding | None:
    """The name that a term reads, calls, runs or sets."""
    if isinstance(term, _NAMING):
        return term.binding
    return term.state if isinstance(term, Next) else None


def behind_names(term: Term) -> tuple[Term, Binding | None]:
    """The formula that a term names, however indirectly, and the name that it is written under."""
    binding = None
    while isinstance(term, Read) and term.binding.kind == "value" and term.binding.term:
        binding = term.binding
        term = term.binding.term
    return term, binding


def reachable(terms: Iterable[Term], through_names: bool = True) -> Iterator[Term]:
    """Every term that running these could run, each once. Without `through_names`, only those written there."""
    seen: set[Term] = set()
    waiting = list(terms)[::-1]
    while waiting:
        term = waiting.pop()
        if term not in seen:
            seen.add(term)
            yield term
            waiting += term.parts[::-1]
            if through_names and (binding := binding_of(term)):
                waiting += binding.own_terms[::-1]


def inputs_read(terms: Iterable[Term]) -> list[Binding]:
    """The inputs, options and states that running these could read."""
    names = (term.binding for term in reachable(terms) if isinstance(term, Read))
    return list(dict.fromkeys(binding for binding in names if binding.kind in INPUT_KINDS))


def calls(scopes: Iterable[Scope]) -> list[Binding]:
    """The formulas with parameters that these scopes call, as they were checked for their arguments."""
    terms = [
        term
        for scope in scopes
        for term in (*scope.all_lines, *(own for name in scope.names.values() for own in name.own_terms))
    ]
    return list(dict.fromkeys(term.binding for term in reachable(terms) if isinstance(term, Call)))
