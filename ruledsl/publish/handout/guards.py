"""When a name is needed. Dice that nothing needs are not rolled, so a step that rolls says when it applies."""

from collections.abc import Hashable, Iterator

from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import reachable
from ruledsl.terms.forms import form, unwrapped
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope

# Tests, each with whether it holds. The keys tell one test that is written twice from two tests.
Guard = dict[Hashable, tuple[Term, bool]]


def throws(term: Term) -> bool:
    """Whether working it out throws dice of its own, and does not only read a named roll."""
    seen: set[Binding] = set()
    waiting = [term]
    while waiting:
        for part in reachable([waiting.pop()], through_names=False):
            if isinstance(part, t.Roll | t.Pool | t.Reroll):
                return True
            if isinstance(part, t.Call) and part.binding not in seen:
                seen.add(part.binding)
                waiting += part.binding.own_terms
    return False


def guards(action: Scope) -> dict[Binding, Guard]:
    """For each name that depends on dice, the tests that hold wherever it is read."""
    found: dict[Binding, Guard] = {}
    waiting: list[tuple[Term, Guard, Scope]] = [(step, {}, action) for step in action.steps]
    while waiting:
        whole, outer, scope = waiting.pop()
        for term, guard in _parts(whole, outer):
            if isinstance(term, t.Loop) and (inner := term.binding.inner) and term.binding not in found:
                found[term.binding] = {}
                waiting += [(own, {}, inner) for own in term.binding.own_terms]
            elif isinstance(term, t.Read | t.Call | t.Passes | t.Previous) and (binding := term.binding).term:
                # A test on one pass, or on a formula's parameters, means nothing outside it.
                is_plain = isinstance(term, t.Read) and binding.scope.level == scope.level
                shared = {key: test for key, test in guard.items() if is_plain and key in found.get(binding, guard)}
                if binding not in found or len(shared) < len(found[binding]):
                    found[binding] = shared
                    waiting.append((binding.term, shared, binding.inner or binding.scope))
    return found


def _parts(term: Term, guard: Guard) -> Iterator[tuple[Term, Guard]]:
    """The parts of a term that depend on dice, each with what holds when it is run."""
    if not term.random:
        return
    yield term, guard
    match term:
        case t.Cases():
            for test, result in zip(term.tests, term.results, strict=True):
                yield from _parts(test, guard)
                yield from _parts(result, _with(guard, test, True))
                guard = _with(guard, test, False)
            yield from _parts(term.default, guard)
        case t.Logic():
            for test in term.tests:
                yield from _parts(test, guard)
                guard = _with(guard, test, term.word == "and")
        case t.When() | t.Modifier():
            yield from _parts(term.test, guard)
            for part in term.parts[1:]:
                yield from _parts(part, _with(guard, term.test, True))
        case _:
            for part in term.parts:
                yield from _parts(part, guard)


def _with(guard: Guard, test: Term, holds: bool) -> Guard:
    test = unwrapped(test)
    if isinstance(test, t.Logic) and (test.word == "and") == holds:
        for part in test.tests:
            guard = _with(guard, part, holds)
        return guard
    return guard if isinstance(test, t.Constant) or throws(test) else guard | {(form(test), holds): (test, holds)}
