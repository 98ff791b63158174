"""Runs a ruleset's `example` blocks, and finds the rules that none of them reaches."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import Any, NamedTuple

from attrs import define, field

from ruledsl.api.action import Action
from ruledsl.api.result import Result
from ruledsl.api.ruleset import Ruleset
from ruledsl.authoring.expectations import COVERED, Expectations, Faces, Request, expected, rolls_starting_with
from ruledsl.diagnostics import Diagnostic, Refused, RuleError, Span
from ruledsl.engine.sources import read_faces
from ruledsl.syntax import nodes as n
from ruledsl.terms.dependencies import reachable
from ruledsl.values.text import quoted
from ruledsl.values.types import Value

_CORRECT = "correct the rules, or this line"


class ExampleResult(NamedTuple):
    """`explanation` is that of the roll which the first failure is about, if there was one."""

    name: str
    line: int
    failures: tuple[Diagnostic, ...]
    explanation: str

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"passed": self.passed, "failures": [each.to_json() for each in self.failures]}


class ExampleReport(NamedTuple):
    """`unreached` has a warning for each step, case, modifier and refusal of the file that no example reached."""

    examples: tuple[ExampleResult, ...]
    unreached: tuple[Diagnostic, ...]

    @property
    def passed(self) -> bool:
        return all(example.passed for example in self.examples)


@define
class _Run:
    """A `run` line, with the lines that follow it."""

    line: n.Raw
    dice: n.Raw | None = None
    expectations: list[n.Expect] = field(factory=list)

    @property
    def tests(self) -> list[tuple[n.Node, Span]]:
        """Each expected formula, with its line."""
        return [(each.formula, each.span) for each in self.expectations if each.formula]

    @property
    def refusal(self) -> n.Expect | None:
        return next((each for each in self.expectations if each.formula is None), None)


def run_examples(rules: Ruleset, *, coverage: bool = True) -> ExampleReport:
    """Without `coverage` it is quicker, and `unreached` is left empty."""
    if not coverage:
        return ExampleReport(tuple(_results(rules, None)), ())
    reached: set[Span] = set()
    examples = tuple(_results(rules, reached))
    terms = reachable(term for action in rules.model.actions.values() for term in action.all_lines)
    missed: dict[int, Diagnostic] = {}
    for term in terms:
        if type(term) in COVERED and rules.model.is_own(term.span) and term.span not in reached:
            message = f"no example reaches this {COVERED[type(term)]}"
            missed.setdefault(term.span.line, Diagnostic("not-covered", message, term.span, severity="warning"))
    return ExampleReport(examples, tuple(missed[line] for line in sorted(missed)))


def _results(rules: Ruleset, reached: set[Span] | None) -> Iterator[ExampleResult]:
    """Each example has limits of its own, so going on after one has passed a limit could take hours."""
    expectations = _expectations(rules)
    blocks = iter(rules.model.merged.examples)
    for block in blocks:
        result = _Example(rules, expectations, reached).run(block)
        yield result
        if any(failure.code == "limit" for failure in result.failures):
            break
    for block in blocks:
        message = "this was not run, because an example above it passed a limit"
        skipped = Diagnostic("limit", message, block.span, "mend that one first")
        yield ExampleResult(block.name.name, block.span.line, (skipped,), "")


def example_mistakes(rules: Ruleset) -> Iterator[Diagnostic]:
    """The mistakes that show without running anything: in actions, requests, and the names that are expected."""
    for block in rules.model.merged.examples:
        try:
            runs = _runs(block)
        except RuleError as error:
            yield error.diagnostic
            continue
        for run in runs:
            try:
                action, request = _read(rules, run)
                action.reader.read(request)
            except RuleError as error:
                yield error.at(run.line.span).diagnostic
                continue
            for formula, _ in run.tests:
                try:
                    expected(action, formula)
                except RuleError as error:
                    yield error.diagnostic


def _runs(block: n.Block) -> list[_Run]:
    runs: list[_Run] = []
    for line in block.body:
        if isinstance(line, n.Raw) and line.kind == "run":
            runs.append(_Run(line))
        elif not runs:
            raise RuleError(
                "misplaced", "an example starts with a `run` line", line.span, "add `run attack ...` above this"
            )
        elif isinstance(line, n.Expect):
            runs[-1].expectations.append(line)
        elif isinstance(line, n.Raw):
            if runs[-1].dice:
                raise RuleError("duplicate", "this `run` already has its dice", line.span, "put them all on one line")
            runs[-1].dice = line
    if not any(run.expectations for run in runs):
        raise RuleError(
            "empty-example", "this example expects nothing", block.span, "add a line like `expect hits = 1`"
        )
    return runs


def _read(rules: Ruleset, run: _Run) -> tuple[Action, dict[str, Value]]:
    name, *rest = run.line.text.split(maxsplit=1) or [""]
    return rules.find_action(name), dict(rules.read_request(name, "".join(rest)))


def _given(action: Action, request: dict[str, Value]) -> set[str]:
    return {action.reader.find(key.partition(".")[0]).name for key in request}


def _expectations(rules: Ruleset) -> dict[Action, Expectations]:
    formulas: dict[Action, list[n.Node]] = {}
    for block in rules.model.merged.examples:
        with suppress(RuleError):  # It is raised again when that example is run.
            for run in _runs(block):
                formulas.setdefault(_read(rules, run)[0], []).extend(formula for formula, _ in run.tests)
    return {action: Expectations(action, found) for action, found in formulas.items()}


class _Example:
    """With a `dice` line, an expectation is about that roll. Without one, it has to hold however the dice fall."""

    def __init__(self, rules: Ruleset, expectations: dict[Action, Expectations], reached: set[Span] | None) -> None:
        self.rules = rules
        self.expectations = expectations
        self.reached = reached
        self.state: dict[str, Value] = {}
        self.failures: list[Diagnostic] = []
        self.result: Result | None = None

    def run(self, block: n.Block) -> ExampleResult:
        span = block.span
        try:
            runs = _runs(block)
            for run, following in zip_longest(runs, runs[1:]):
                span, self.result = run.line.span, None
                self._run(run, following)
                if self.failures:
                    break
        except RuleError as error:
            where = [f"it comes from {error.span.place(span)}"] if isinstance(error, Refused) and error.span else []
            message = f"the rules refuse this: {error.message}" if where else error.message
            place = span if where else error.at(span).span
            self.failures.append(Diagnostic(error.code, message, place, error.hint, (*error.notes, *where)))
        explanation = self.result.explain() if self.failures and self.result is not None else ""
        return ExampleResult(block.name.name, block.span.line, tuple(self.failures), explanation)

    def _fail(self, message: str, span: Span, hint: str = "", *notes: str) -> None:
        self.failures.append(Diagnostic("example-failed", message, span, hint, notes))

    def _run(self, run: _Run, following: _Run | None) -> None:
        action, request = _read(self.rules, run)
        expectations = self.expectations[action]
        given = _given(action, request)
        request = {name: value for name, value in self.state.items() if name not in given} | request
        faces = read_faces(run.dice.text) if run.dice else None
        try:
            if self.reached is not None:
                expectations.cover(request, faces, self.reached)
            prepared = self.rules.prepare(action.scope.name, request)
            result = prepared.roll(dice=faces) if faces is not None else prepared.roll(seed=0)
        except Refused as refusal:
            if run.refusal is None:
                raise
            if run.refusal.refusal.casefold() not in refusal.message.casefold():
                self._fail(f"the refusal was {quoted(refusal.message)}", run.refusal.span, "these words are not in it")
            return
        except RuleError as error:
            if run.dice and error.code in ("too-few-dice", "too-many-dice", "impossible-die"):
                error.span = run.dice.span
            if error.code in ("too-few-dice", "too-many-dice"):
                self._expect_despite(error, expectations, run, request, faces or ())
            if not self.failures:
                raise
            return
        self.result = result if faces is not None or not result.dice else None
        if run.refusal:
            self._fail("the rules did not refuse this", run.refusal.span, "correct the rules, or the `run` line")
        for formula, span in run.tests:
            self._expect(expectations, formula, span, request, faces)
        if faces is None and following:
            for state in expectations.uncertain_states(request, _given(*_read(self.rules, following))):
                message = f"{state} depends on the dice, and the next `run` needs it"
                self._fail(message, run.line.span, "add a `dice` line under this one")
        self.state = result.state

    def _expect(
        self, expectations: Expectations, formula: n.Node, span: Span, request: Request, faces: Faces | None
    ) -> None:
        test = expectations.outcome(formula, request, faces)
        if test.mean == 0:
            self._fail(_not_so(expectations, formula, request, faces), span, _CORRECT)
        elif test.mean != 1:
            prepared = self.rules.prepare(expectations.action.scope.name, request)
            note = f"it holds with a {test.summary()}, and with no `dice` line it must hold however the dice fall"
            if faces is None and (roll := expectations.failing_roll(formula, request, prepared)) is not None:
                self.result = self.result if self.failures else roll
                message = _not_so(expectations, formula, request, tuple(roll.dice))
                self._fail(f"{message} with the dice {', '.join(roll.dice)}", span, _CORRECT, note)
            else:
                self._fail(f"this depends on the dice: it holds with a {test.summary()}", span, _CORRECT)

    def _expect_despite(
        self, misfit: RuleError, expectations: Expectations, run: _Run, request: Request, faces: Faces
    ) -> None:
        """Dice stop fitting when a hit becomes a miss, or the reverse. The expectation that fails says more."""
        prepared = self.rules.prepare(expectations.action.scope.name, request)
        rolls = list(rolls_starting_with(faces, prepared, expectations.action, request))
        for formula, span in run.tests if rolls else ():
            with suppress(RuleError):
                if all(expectations.outcome(formula, request, tuple(roll.dice)).mean == 0 for roll in rolls):
                    self.result = rolls[0]
                    dice = tuple(rolls[0].dice)
                    made_up = f", so {', '.join(dice[len(faces) :])} stood in for the rest" * (len(dice) > len(faces))
                    message = _not_so(expectations, formula, request, dice)
                    self._fail(message, span, _CORRECT, misfit.message + made_up)


def _not_so(expectations: Expectations, formula: n.Node, request: Request, faces: Faces | None) -> str:
    return f"expected {formula.span.text}, but {expectations.values(formula, request, faces) or 'it is not so'}"
