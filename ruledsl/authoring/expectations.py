"""Works out the `expect` lines of one action. This is the only part of testing that calls the engine."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from ruledsl.api.action import Action
from ruledsl.api.distribution import Distribution
from ruledsl.api.questions import OneRoll, means_in
from ruledsl.api.result import Prepared, Result
from ruledsl.compiler.python import Function
from ruledsl.diagnostics import LimitError, NotGiven, RuleError, Span
from ruledsl.engine.recording import Record
from ruledsl.engine.sources import DiceSource, GivenDice, SeededDice
from ruledsl.odds.witness import throws
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import reachable
from ruledsl.terms.kinds import Term
from ruledsl.values.types import Value

Request = dict[str, Value]
Faces = tuple[str, ...]

COVERED: dict[type, str] = {t.Arm: "step or case", t.Modifier: "modifier", t.Refuse: "refusal"}
_COVERED_KINDS = t.Arm, t.Modifier, t.Refuse
_MOST_THROWS = 200


def expected(action: Action, formula: n.Node) -> Term:
    test = action.check(formula)
    if test.type.kind != "yes/no":
        message = f"this is {test.type.noun}, but `expect` needs yes or no"
        raise RuleError("wrong-type", message, test.span, "compare it with the value that you expect")
    return test


def _telling_parts(test: n.Node) -> Iterator[n.Node]:
    """The parts of a test whose values show why it failed."""
    if isinstance(test, n.Prefix) and test.operator == "not":
        yield from _telling_parts(test.operand)
    elif isinstance(test, n.Chain) and test.operators[0] in ("and", "or"):
        for operand in test.operands:
            yield from _telling_parts(operand)
    else:
        yield from test.operands if isinstance(test, n.Chain) and test.operators[0] != "otherwise" else [test]


class Expectations:
    """All the `formulas` share one program, since compiling a large action takes far longer than running it."""

    def __init__(self, action: Action, formulas: Iterable[n.Node]) -> None:
        self.action = action
        self._terms: dict[n.Node, list[Term]] = {}
        for formula in formulas:
            with suppress(RuleError):  # It is raised again when an example comes to that line.
                self._check(formula)

    def _check(self, formula: n.Node) -> list[Term]:
        """The test, and then its telling parts."""
        if formula not in self._terms:
            test = expected(self.action, formula)
            parts = [self.action.check(part) for part in _telling_parts(formula) if part is not formula]
            self._terms[formula] = [test, *parts]
        return self._terms[formula]

    def outcome(self, formula: n.Node, request: Request, faces: Faces | None) -> Distribution:
        """Whether a formula holds for some dice or, with None, its odds."""
        return self._odds(self._check(formula)[0], request, faces)

    def values(self, formula: n.Node, request: Request, faces: Faces | None) -> str:
        """What the parts of a formula come to, in words."""
        actual = []
        for term in self._check(formula)[1:]:
            if any(isinstance(part, t.Read | t.Loop) for part in reachable([term])):
                with suppress(RuleError):  # The test itself may have skipped this part.
                    summary = self._odds(term, request, faces).summary()
                    actual.append(f"{term.span.text} is {summary.removeprefix('always ')}")
        return " and ".join(dict.fromkeys(actual))

    def failing_roll(self, formula: n.Node, request: Request, prepared: Prepared) -> Result | None:
        """A roll for which a formula does not hold. It is a search, so it can miss a very rare one."""
        values = self._values(self._check(formula)[0], request)
        for source in throws(self.action.limits):
            with suppress(RuleError):  # The formula may roll dice of its own.
                if not self._roll(source, *values)[-1]:
                    return prepared.roll(dice=source.faces_thrown())
        return None

    # ---- The engine ----

    @cached_property
    def _asked(self) -> dict[str, Term]:
        return {term.span.text: term for terms in self._terms.values() for term in terms}

    @cached_property
    def _questions(self) -> OneRoll:
        return OneRoll(self.action, self._asked)

    @cached_property
    def _roll(self) -> Function:
        means = self._questions.means if any(map(means_in, self._asked.values())) else []
        return self.action.program.roll_and_ask([*self._asked.values()], means)

    def _values(self, term: Term, request: Request) -> list[Value]:
        """What `_roll` takes after its source."""
        values, number = self.action.reader.read(request), [*self._asked].index(term.span.text)
        if not any(map(means_in, self._asked.values())):
            return [*values, number]
        return [*values, number, *self._questions.mean_values(values, number)]

    def _odds(self, term: Term, request: Request, faces: Faces | None) -> Distribution:
        if faces is None:
            return self._questions.ask(self.action.reader.read(request))[term.span.text]
        value = self._roll(GivenDice(self.action.limits, faces), *self._values(term, request))[-1]
        return Distribution(term.span.text, term.type, {value: 1}, 0)

    def cover(self, request: Request, faces: Faces | None, reached: set[Span]) -> None:
        """Run the action, and add the places that it comes to, even if it then fails."""
        action, values = self.action, self.action.reader.read(request)
        source: DiceSource = SeededDice(action.limits, 0) if faces is None else GivenDice(action.limits, faces)
        record = Record(action.scope, source)
        try:
            action.program.record(source, values, record)
        finally:
            reached.update(entry.what.span for entry in record.root.walk() if isinstance(entry.what, _COVERED_KINDS))

    def uncertain_states(self, request: Request, except_for: set[str]) -> Iterator[str]:
        """The states whose new value depends on the dice."""
        names = [state.name for state, term in self.action.scope.after.items() if term.random]
        for name in (name for name in names if name not in except_for):
            try:
                is_certain = len(self.action.odds((name,), self.action.reader.read(request))[name]) == 1
            except NotGiven as error:
                is_certain = error.chance in (None, 1)
            if not is_certain:
                yield name


def rolls_starting_with(start: Faces, prepared: Prepared, action: Action, request: Request) -> Iterator[Result]:
    """Rolls that use as many of some dice as they need. Any further dice are made up."""
    values = action.reader.read(request)
    for source in islice(throws(action.limits, start), _MOST_THROWS):
        try:
            action.program.roll(source, *values)
        except LimitError:
            return
        except RuleError:
            continue
        yield prepared.roll(dice=source.faces_thrown())
