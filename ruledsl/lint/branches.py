"""Steps, cases and modifiers that can never apply."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import ceil, floor, inf
from typing import NamedTuple

from ruledsl.diagnostics import Diagnostic, warning
from ruledsl.functions.operators import BETWEEN, NOT
from ruledsl.lint.ranges import Range, Ranges
from ruledsl.terms import kinds as t
from ruledsl.terms.fitting import written
from ruledsl.terms.kinds import Term
from ruledsl.values.types import Value

_SAMPLED = ("number", "distance", "level", "text", "yes/no")
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
_TINY = Fraction(1, 10**70)  # Less than any two written numbers differ by.


class _Test(NamedTuple):
    """A subject, compared with written values. Any other test is its own subject, compared with yes."""

    subject: Term
    operator: str
    values: tuple[Value, ...]

    @property
    def key(self) -> object:
        """Two tests with one key are about one value. The same words can roll new dice, unless they are a name."""
        if isinstance(self.subject, t.Read):
            return self.subject.binding
        return self.subject if self.subject.random else (self.subject.type.kind, self.subject.span.text)


def never_applying(terms: list[Term]) -> Iterator[Diagnostic]:
    ranges = Ranges()
    for term in terms:
        match term:
            case t.Ladder():
                yield from _steps(term, ranges)
            case t.Cases(default=t.Arm()):
                yield from _lines("case", term.tests, term.results, ranges)
            case t.Modifier():
                yield from _lines("modifier", [term.test], [term], ranges)


def _described(subject: Term, known: Range) -> str:
    ends = (("at least", known.least), ("at most", known.most))
    shown = [f"{word} {subject.type.show(end)}" for word, end in ends if abs(end) != inf]
    shown += ["a whole number"] * (known.whole and not shown)
    return f"{written(subject)} is always {' and '.join(shown)}" if shown else "`to` goes from low to high"


def _steps(ladder: t.Ladder, ranges: Ranges) -> Iterator[Diagnostic]:
    subject, known = ladder.subject, ranges.of(ladder.subject)
    restarts = isinstance(ladder.ending, t.Repeating) and ladder.ending.growth.restarts
    passed: Value = -inf
    seen: set[str] = set()
    for limit, arm in zip(ladder.limits, ladder.results, strict=True):
        if limit.span.text in seen and not limit.random:
            yield warning("never-applies", "this step can never apply", arm.span, "a step above has the same limit")
        elif not restarts and (ranges.of(limit).most < known.least or passed >= known.most):
            hint = "change the limits, or remove the step"
            yield warning("never-applies", "this step can never apply", arm.span, hint, _described(subject, known))
        seen.add(limit.span.text)
        passed = max(passed, ranges.of(limit).least)


def _simple(test: Term) -> _Test:
    match test:
        case t.Apply(args=(subject,)) if test.operation is NOT:
            return _Test(subject, "=", (False,))
        case t.Apply(args=(subject, t.Constant(value=low), t.Constant(value=high))) if test.operation is BETWEEN:
            return _Test(subject, "between", (low, high))
        case t.Apply(args=(a, b)) if test.operation.name in _MIRRORED and a.type.kind in _SAMPLED:
            if isinstance(b, t.Constant) and not isinstance(a, t.Constant):
                return _Test(a, test.operation.name, (b.value,))
            if isinstance(a, t.Constant) and not isinstance(b, t.Constant):
                return _Test(b, _MIRRORED[test.operation.name], (a.value,))
    return _Test(test, "=", (True,))


def _samples(tests: list[_Test], ranges: Ranges) -> list[Value]:
    """Values of one subject, in order: at least one for each way in which its tests could come out."""
    subject = tests[0].subject
    values = {value for test in tests for value in test.values}
    if subject.type.kind == "yes/no":
        return [False, True]
    if subject.type.kind == "text":
        return sorted({*values, "".join(values) + "other"})
    least, most, whole = ranges.of(subject)
    values |= {end for end in (least, most) if abs(end) != inf}
    near = {value + step for value in values for step in (-_TINY, 0, _TINY)}
    near = {rounded(value) for value in near for rounded in (floor, ceil)} if whole else near
    return sorted(value for value in near if least <= value <= most)


def _matching(samples: list[Value], test: _Test) -> list[slice]:
    """The samples that pass a test, the later ones first."""
    start, end = bisect_left(samples, test.values[0]), bisect_right(samples, test.values[-1])
    spans = {
        "<": [(0, start)],
        "<=": [(0, end)],
        ">": [(end, len(samples))],
        ">=": [(start, len(samples))],
        "!=": [(end, len(samples)), (0, start)],
    }.get(test.operator, [(start, end)])
    return [slice(start, end) for start, end in spans if start < end]


def _lines(noun: str, conditions: Sequence[Term], lines: Sequence[Term], ranges: Ranges) -> Iterator[Diagnostic]:
    """Each line takes the values that pass its test away from the lines below it."""
    parts = [[*map(_simple, test.tests if isinstance(test, t.Logic) else [test])] for test in conditions]
    by_subject: dict[object, list[_Test]] = {}
    for tests in parts:
        for test in tests:
            by_subject.setdefault(test.key, []).append(test)
    possible = {key: _samples(tests, ranges) for key, tests in by_subject.items()}
    left = {key: [*samples] for key, samples in possible.items()}
    for condition, tests, line in zip(conditions, parts, lines, strict=True):
        needs_all = isinstance(condition, t.Logic) and condition.word == "and"
        dead = [test for test in tests if not _matching(left[test.key], test)]
        if dead and (needs_all or len(dead) == len(tests)):
            message, subject = f"this {noun} can never apply", dead[0].subject
            if _matching(possible[dead[0].key], dead[0]):
                hint = "the lines above already take every value that fits it: move it above them, or remove it"
                yield warning("never-applies", message, line.span, hint)
            else:
                note = _described(subject, ranges.of(subject))
                yield warning("never-applies", message, line.span, "change its test, or remove it", note)
        for test in () if needs_all else tests:
            for taken in _matching(left[test.key], test):
                del left[test.key][taken]
