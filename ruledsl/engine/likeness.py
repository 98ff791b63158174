"""Tells when two requests must have the same odds, so that a sweep works them out once.

Dice meet a request only through the dice-free formulas that stand beside them: a difficulty, a sum of modifiers, a
number of passes. Requests that agree in all of those differ in nothing that the dice decide.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping

from ruledsl.checker.model import Binding, Scope, Term, own_terms
from ruledsl.diagnostics import LimitError, NotGiven, RuleError
from ruledsl.engine.frames import Frame
from ruledsl.engine.program import Program
from ruledsl.limits import Limits


class SweptProgram(Program):
    def __init__(self, action: Scope, limits: Limits, queries: Mapping[str, Term]) -> None:
        super().__init__(action, limits, queries)
        by_dice = [term for term, _ in self.asked.values() if term.random]
        beside = {term.data if term.op == "name" else term: term for term in _beside_dice(by_dice)}
        self._deciding = [self.compiler.operand(term, None, self.layout) for term in beside.values()]

    def likeness(self, frame: Frame) -> Hashable:
        """Equal for two requests only if, where one has odds, the other has the same.

        A formula that fails counts by its kind of failure. If odds came out all the same, nothing needed its value.
        """
        values = []
        for slot, compute in self._deciding:
            try:
                if (value := frame[slot]) is None:
                    value = frame[slot] = compute(frame)
            except LimitError:
                raise
            except RuleError as error:
                value = NotGiven if isinstance(error, NotGiven) else RuleError
            values.append(value)
        return tuple(values)


def _beside_dice(terms: Iterable[Term]) -> Iterator[Term]:
    """The largest parts of some terms that the request alone decides."""
    seen: set[Term] = set()
    waiting = list(terms)
    while waiting:
        term = waiting.pop()
        if term in seen or term.op == "const":
            continue
        seen.add(term)
        if not (term.random or term.level or term.op in _ONLY_AS_PARTS):
            yield term
        else:
            waiting += term.args
            if isinstance(term.data, Binding):
                waiting += own_terms(term.data)


# These have no value of their own, or none that an operand can hold.
_ONLY_AS_PARTS = ("item", "line", "refuse", "show", "note")
