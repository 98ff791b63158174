"""When a name is needed. Dice that nothing needs are not rolled, so a step that rolls says when it applies."""

from collections.abc import Hashable, Iterator

from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import binding_of, reachable
from ruledsl.terms.forms import form, unwrapped
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope

# Tests, each with whether it holds. The keys tell one test that is written twice from two tests.
Guard = dict[Hashable, tuple[Term, bool]]


_MOST_TESTS = 6  # Any of them is true on its own, so a long guard can be cut short.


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
    """For each name, the tests that hold wherever it is read."""
    found: dict[Binding, Guard] = {}
    waiting: list[tuple[Term, Guard]] = [(line, {}) for line in action.all_lines]
    while waiting:
        for term, guard in _parts(*waiting.pop()):
            if binding := binding_of(term):
                before = found.get(binding, guard)
                shared = {key: test for key, test in guard.items() if key in before and _is_known(test[0], binding)}
                if binding not in found or len(shared) < len(before):
                    found[binding] = shared
                    waiting += [(own, shared) for own in binding.own_terms]
    return found


def _is_known(test: Term, binding: Binding) -> bool:
    """Whether a test means anything where a name is defined. One on a pass or a parameter does only inside it."""
    names = (binding_of(part) for part in reachable([unwrapped(test)], through_names=False))
    return all(name.scope.level <= binding.scope.level and name is not binding for name in names if name)


def _parts(term: Term, guard: Guard) -> Iterator[tuple[Term, Guard]]:
    """A term and its parts, each with what holds when it is run."""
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
    return (
        guard
        if len(guard) >= _MOST_TESTS or isinstance(test, t.Constant) or throws(test)
        else guard | {(form(test), holds): (test, holds)}
    )
