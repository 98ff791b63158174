"""Runs a ruleset's `example` blocks, and finds the rules that none of them reaches."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import Any, NamedTuple

from attrs import define, field

from ruledsl.api.action import Action
from ruledsl.api.distribution import Distribution
from ruledsl.api.odds import solved, traced
from ruledsl.api.result import Result, deal, play
from ruledsl.api.ruleset import Ruleset
from ruledsl.checker.model import Term, reachable
from ruledsl.diagnostics import Diagnostic, Refused, RuleError, Span
from ruledsl.engine.frames import SOURCE
from ruledsl.engine.program import Program
from ruledsl.engine.rounds import or_none
from ruledsl.engine.sources import read_faces
from ruledsl.odds.graph import Work
from ruledsl.syntax import nodes as n
from ruledsl.values.text import quoted
from ruledsl.values.types import Value

_COVERED = {"arm": "step or case", "line": "modifier", "refuse": "refusal"}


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
    def refusal(self) -> n.Expect | None:
        return next((each for each in self.expectations if each.formula is None), None)


def run_examples(rules: Ruleset) -> ExampleReport:
    reached: set[Span] = set()
    examples = tuple(_results(rules, reached))
    own = rules.model.merged.layers[-1].source
    terms = reachable(term for action in rules.model.actions.values() for term in (*action.refusals, *action.steps))
    missed: dict[int, Diagnostic] = {}
    for term in terms:
        if term.op in _COVERED and term.span.source is own and term.span not in reached:
            message = f"no example reaches this {_COVERED[term.op]}"
            missed.setdefault(term.span.line, Diagnostic("not-covered", message, term.span, severity="warning"))
    return ExampleReport(examples, tuple(missed[line] for line in sorted(missed)))


def _results(rules: Ruleset, reached: set[Span]) -> Iterator[ExampleResult]:
    """Each example has limits of its own, so going on after one has passed a limit could take hours."""
    blocks = iter(rules.model.merged.examples)
    for block in blocks:
        result = _Example(rules, reached).run(block)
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
            for expectation in run.expectations:
                try:
                    if expectation.formula:
                        _expected(action, expectation.formula)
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


def _expected(action: Action, formula: n.Node) -> Term:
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


class _Example:
    """With a `dice` line, an expectation is about that roll. Without one, it has to hold however the dice fall."""

    def __init__(self, rules: Ruleset, reached: set[Span]) -> None:
        self.rules = rules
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

    def _fail(self, message: str, span: Span, hint: str = "") -> None:
        self.failures.append(Diagnostic("example-failed", message, span, hint))

    def _run(self, run: _Run, following: _Run | None) -> None:
        action, request = _read(self.rules, run)
        given = _given(action, request)
        request = {name: value for name, value in self.state.items() if name not in given} | request
        faces = read_faces(run.dice.text) if run.dice else None
        try:
            self._cover(action, request, faces)
        except Refused as refusal:
            if run.refusal is None:
                raise
            if run.refusal.refusal.casefold() not in refusal.message.casefold():
                self._fail(f"the refusal was {quoted(refusal.message)}", run.refusal.span, "these words are not in it")
            return
        except RuleError as error:
            if run.dice and error.code in ("too-few-dice", "too-many-dice", "impossible-die"):
                error.span = run.dice.span
            raise
        prepared = self.rules.prepare(action.scope.name, request)
        result = prepared.roll(dice=faces) if faces is not None else prepared.roll(seed=0)
        self.result = result if faces is not None or not result.dice else None
        if run.refusal:
            self._fail("the rules did not refuse this", run.refusal.span, "correct the rules, or the `run` line")
        for expectation in run.expectations:
            self._expect(action, request, faces, expectation)
        if faces is None and following:
            self._require_certain_state(action, request, run, _given(*_read(self.rules, following)))
        self.state = result.state

    def _cover(self, action: Action, request: dict[str, Value], faces: tuple[str, ...] | None) -> None:
        frame = deal(action.recorder, action.reader.read(request), 0, faces)
        try:
            play(action.recorder, frame)
        finally:
            self.reached.update(entry.term.span for entry in frame[SOURCE].record.root.walk() if entry.op in _COVERED)

    def _expect(self, action: Action, request: dict[str, Value], faces: tuple[str, ...] | None, line: n.Expect) -> None:
        if (formula := line.formula) is None:
            return
        terms = [_expected(action, formula)]
        terms += [action.check(part) for part in _telling_parts(formula) if part is not formula]
        program = Program(action.scope, action.limits, {str(place): term for place, term in enumerate(terms)})
        work = Work(action.limits)
        if faces is None or any(term.op == "mean" for term in reachable(terms)):
            frame = traced(program, action.reader.read(request), work)
        else:
            play(program, frame := deal(program, action.reader.read(request), None, faces))

        def odds(place: int) -> Distribution:
            return solved(terms[place].span.text, terms[place].type, program.asked[str(place)][1](frame), work)

        test = odds(0)
        if test.mean == 1:
            return
        if test.mean:
            hint = "add a `dice` line, or expect its chance(...)"
            self._fail(f"this depends on the dice: it holds with a {test.summary()}", line.span, hint)
            return
        actual = []
        for place, term in enumerate(terms[1:], 1):
            if any(part.op in ("name", "loop") for part in reachable([term])):
                with suppress(RuleError):  # The test itself may have skipped this part.
                    actual.append(f"{term.span.text} is {odds(place).summary().removeprefix('always ')}")
        message = f"expected {test.name}, but {' and '.join(dict.fromkeys(actual)) or 'it is not so'}"
        self._fail(message, line.span, "correct the rules, or this line")

    def _require_certain_state(self, action: Action, request: dict[str, Value], run: _Run, given: set[str]) -> None:
        """`given` holds the names that the next run gives for itself."""
        program, work = action.program, Work(action.limits)
        frame = traced(program, action.reader.read(request), work)
        for state, term in action.scope.after.items():
            value = None if state.name in given else or_none(program.after[state], frame)
            if value is not None and len(solved(state.name, term.type, value, work)) > 1:
                message = f"{state.name} depends on the dice, and the next `run` needs it"
                self._fail(message, run.line.span, "add a `dice` line under this one")
