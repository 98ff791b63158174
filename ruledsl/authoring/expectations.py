"""Works out the `expect` lines of one action. This is the only part of testing that calls the engine."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from random import Random

from ruledsl.api.action import Action
from ruledsl.api.distribution import Distribution
from ruledsl.api.odds import solved, traced
from ruledsl.api.result import Prepared, Result, deal, play
from ruledsl.checker.model import Term, reachable
from ruledsl.diagnostics import LimitError, RuleError, Span
from ruledsl.engine.frames import SOURCE
from ruledsl.engine.program import Program
from ruledsl.engine.rounds import or_none
from ruledsl.engine.sources import TooFewDice
from ruledsl.limits import Limits
from ruledsl.lint.row_values import within
from ruledsl.odds.graph import Work
from ruledsl.syntax import nodes as n
from ruledsl.values.dice import read_dice
from ruledsl.values.types import Value

Request = dict[str, Value]
Faces = tuple[str, ...]

COVERED = {"arm": "step or case", "line": "modifier", "refuse": "refusal"}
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
            if any(part.op in ("name", "loop") for part in reachable([term])):
                with suppress(RuleError):  # The test itself may have skipped this part.
                    summary = self._odds(term, request, faces).summary()
                    actual.append(f"{term.span.text} is {summary.removeprefix('always ')}")
        return " and ".join(dict.fromkeys(actual))

    def failing_roll(self, formula: n.Node, request: Request, prepared: Prepared) -> Result | None:
        """A roll for which a formula does not hold. It tries some throws, so it can miss a rare one."""
        for roll in rolls_starting_with((), prepared, self.action.limits):
            with suppress(TooFewDice):  # The formula rolls dice of its own.
                if self.outcome(formula, request, tuple(roll.dice)).mean == 0:
                    return roll
        return None

    # ---- The engine ----

    @cached_property
    def _program(self) -> Program:
        queries = {str(id(term)): term for terms in self._terms.values() for term in terms}
        return Program(self.action.scope, self.action.limits, queries)

    def _odds(self, term: Term, request: Request, faces: Faces | None) -> Distribution:
        program, values, work = self._program, self.action.reader.read(request), Work(self.action.limits)
        if faces is None or any(part.op == "mean" for part in within(term)):
            frame = traced(program, values, work)
        else:
            play(program, frame := deal(program, values, None, faces))
        return solved(term.span.text, term.type, program.asked[str(id(term))][1](frame), work)

    def cover(self, request: Request, faces: Faces | None, reached: set[Span]) -> None:
        """Run the action, and add the places that it comes to, even if it then fails."""
        frame = deal(self.action.recorder, self.action.reader.read(request), 0, faces)
        try:
            play(self.action.recorder, frame)
        finally:
            reached.update(entry.term.span for entry in frame[SOURCE].record.root.walk() if entry.op in COVERED)

    def uncertain_states(self, request: Request, except_for: set[str]) -> Iterator[str]:
        """The states whose new value depends on the dice."""
        program, work = self.action.program, Work(self.action.limits)
        frame = traced(program, self.action.reader.read(request), work)
        for state, term in self.action.scope.after.items():
            value = None if state.name in except_for else or_none(program.after[state], frame)
            if value is not None and len(solved(state.name, term.type, value, work)) > 1:
                yield state.name


def rolls_starting_with(start: Faces, prepared: Prepared, limits: Limits) -> Iterator[Result]:
    """Rolls that use as many of some dice as they need. Any further dice are made up, and lean to the extremes."""
    chance = Random(0)
    for _ in range(_MOST_THROWS):
        faces, lean = [*start], chance.choice([(1, 1, 4), (8, 0, 1), (0, 8, 1), (1, 1, 0)])
        while True:
            try:
                roll = prepared.roll(dice=faces)
            except TooFewDice as error:
                (group,) = read_dice(error.needed, limits).groups
                for _ in range(group.number):
                    options = group.lowest, group.highest, chance.randint(group.lowest, group.highest)
                    faces.append(group.show_face(*chance.choices(options, lean)))
            except LimitError:
                return
            except RuleError as error:
                if error.code != "too-many-dice":
                    break
                faces.pop()
            else:
                yield roll
                break
        if len(faces) <= len(start):  # Nothing was made up, so every try would be the same.
            return
