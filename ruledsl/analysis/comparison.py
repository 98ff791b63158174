"""Two rulesets side by side, on one request or on a sweep."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from ruledsl.analysis.axes import By, find_targets, read_axes
from ruledsl.analysis.changes import changes
from ruledsl.analysis.fights import Asked
from ruledsl.analysis.grids import Grid, as_text, crossed, reasons
from ruledsl.analysis.measures import Measure, Selection, measures_of, outcomes_of, select
from ruledsl.analysis.points import Point, Question, RequestAt
from ruledsl.analysis.spans import settled
from ruledsl.analysis.sweeps import (
    Progress,
    Sweep,
    common_mistake,
    work_out,
)
from ruledsl.api.action import as_formulas
from ruledsl.api.distribution import percent
from ruledsl.api.lengths import Lengths, round_numbers
from ruledsl.api.ruleset import Otherwise, Request, Ruleset
from ruledsl.diagnostics import RuleError
from ruledsl.terms.dependencies import inputs_read
from ruledsl.values.numbers import show_fraction
from ruledsl.values.text import quoted

_MOST_ROWS = 40


class Comparison:
    """`sides` holds a `Sweep` for each ruleset, with one point each if nothing is swept, and `names` names them.

    Iterating gives pairs of points. A difference is always the first side less the second.
    """

    def __init__(self, sides: tuple[Sweep, Sweep], names: tuple[str, str]) -> None:
        self.sides = sides
        self.names = names
        self.action = sides[0].action
        self.repeat = sides[0].repeat
        self.by = sides[0].by

    def __iter__(self) -> Iterator[tuple[Point, Point]]:
        return zip(*self.sides, strict=True)

    def __len__(self) -> int:
        return len(self.sides[0])

    @property
    def _points(self) -> list[Point]:
        return [*self.sides[0], *self.sides[1]]

    @cached_property
    def measures(self) -> tuple[Measure, ...]:
        return measures_of(self._points, self.sides[0]._question.names)

    @cached_property
    def _selection(self) -> Selection:
        return select(self.measures, self._points, self.sides[0]._chosen, bool(self.by))

    @property
    def shown(self) -> tuple[Measure, ...]:
        """The measures for tables and charts."""
        return self._selection.shown

    @cached_property
    def changed(self) -> list[bool]:
        """For each pair of points, whether they differ in any of their odds or in being refused."""
        return [Point.differs(*pair) for pair in self]

    def grids(self) -> list[Grid]:
        if not self.by:
            return self._single()
        pairs = list(self)
        if len(self.by) == 2:
            return [self._crossed(measure, pairs) for measure in filter(self._differs, self.shown)]
        (axis,) = self.by
        grids = []
        for measure in filter(self._differs, self.shown):
            rows = tuple(_row(value, measure, pair) for value, pair in zip(axis.values, pairs, strict=True))
            grids.append(Grid(measure.title, (axis.name, *self.names, "change"), rows))
        if same := [measure for measure in self.shown if not self._differs(measure)]:
            columns = ([measure.cell(point) for point in self.sides[0]] for measure in same)
            header = (axis.name, *(measure.title for measure in same))
            grids.append(Grid("The same in both", header, tuple(zip(axis.values, *columns, strict=True))))
        return grids

    def _differs(self, measure: Measure) -> bool:
        return any(measure.differs(*pair) for pair in self)

    def _crossed(self, measure: Measure, pairs: list[tuple[Point, Point]]) -> Grid:
        def cell(place: int) -> str:
            change = measure.change(*pairs[place])
            return " vs ".join(map(measure.cell, pairs[place])) if change == "changed" else change

        return crossed(f"Change in {measure.title}", self.by, cell)

    def _single(self) -> list[Grid]:
        (pair,) = self
        grids = [Grid("", ("", *self.names, "change"), tuple(_row(each.title, each, pair) for each in self.shown))]
        for measure in self.shown:
            ours, theirs = map(measure.odds, pair)
            if measure.kind != "mean" or ours is None or theirs is None or ours == theirs:
                continue
            if isinstance(ours, Lengths) and isinstance(theirs, Lengths):
                ends = round_numbers([ours, theirs])
                by_then = tuple((f"{end}", percent(ours.by(end)), percent(theirs.by(end))) for end in ends)
                grids += [Grid("", ("over by round", *self.names), by_then)] if ends else []
                continue
            chances = [{text: chance for text, chance, _ in odds.rows()} for odds in (ours, theirs)]
            outcomes = outcomes_of([ours, theirs])
            if 2 < len(outcomes) <= _MOST_ROWS:
                rows = [(text, *(percent(side.get(text, Fraction(0))) for side in chances)) for text in outcomes]
                grids.append(Grid("", (measure.name, *self.names), tuple(rows)))
        return grids

    def notes(self) -> list[str]:
        """What belongs under the tables."""
        first, second = self.names
        changed = sum(self.changed)
        count = f"{changed} of {len(self)} points changed." if self.by else "The odds changed."
        verdict = (
            f"{count} A change is {quoted(first)} less {quoted(second)}, and = is none."
            if changed
            else "Nothing changed here, but the rules differ, so other requests may move."
            if self._rules_differ
            else "These odds are the same in both."
        )
        if changed and len(self.by) == 2 and (same := [m.title for m in self.shown if not self._differs(m)]):
            verdict += f" The same in both: {', '.join(same)}."
        held = self._held_fixed()
        ours, theirs = (reasons(side) for side in self.sides)
        why = ours if ours == theirs else [*reasons(self.sides[0], first), *reasons(self.sides[1], second)]
        return [verdict, *self._selection.notes, *self.sides[0]._question.notes(self._points), *why, *held]

    @cached_property
    def fixed(self) -> list[str]:
        """The inputs that were neither given nor swept, and so stayed at their defaults."""
        questions = [side._question for side in self.sides]
        keys = [*(axis.name for axis in self.by), *(key for question in questions for key in question.request)]
        keys += [key for each in questions if each.request_at for key in each.request_at(each.rules, {})]
        given = {target.name for each in questions for target in map(each.target, keys) if target}
        scopes = [question.action.scope for question in questions]
        read = {each.name for scope in scopes for each in inputs_read(scope.all_lines)}
        return [*dict.fromkeys(each.name for scope in scopes for each in scope.inputs() if each.name in read - given)]

    @cached_property
    def _rules_differ(self) -> bool:
        ours, theirs = (side._question.rules for side in self.sides)
        return ours is not theirs and bool(changes(theirs, ours))

    def _held_fixed(self) -> list[str]:
        ours, theirs = (side._question.rules for side in self.sides)
        if ours is theirs or not self.fixed:
            return []
        return [f"Held at their defaults: {', '.join(self.fixed)}. `ruledsl diff` varies them all."]

    def text(self, width: int | None = None) -> str:
        return as_text(self.grids(), self.notes(), width)

    def to_json(self) -> dict[str, Any]:
        def differences(pair: tuple[Point, Point]) -> dict[str, str]:
            found = {each.name: each.difference(*pair) for each in self.measures if each.outcome is None}
            return {name: show_fraction(amount) for name, amount in found.items() if amount is not None}

        points = [
            {
                "inputs": pair[0].inputs,
                "sides": [{key: part for key, part in point.to_json().items() if key != "inputs"} for point in pair],
                "changed": changed,
                "differences": differences(pair),
            }
            for pair, changed in zip(self, self.changed, strict=True)
        ]
        by = {axis.name: list(axis.values) for axis in self.by}
        return {
            "action": self.action,
            "repeat": self.repeat,
            "rulesets": [*self.names],
            "by": by,
            "points": points,
            "fixed": self.fixed,
        }

    def __repr__(self) -> str:
        return self.text()


def _row(name: str, measure: Measure, pair: tuple[Point, Point]) -> tuple[str, ...]:
    return (name, *map(measure.cell, pair), measure.change(*pair))


def compare(
    rules: Ruleset,
    other: Ruleset,
    action: str = "attack",
    request: Request | None = None,
    /,
    *,
    by: By = (),
    of: str | Iterable[str] = (),
    repeat: int = 1,
    until: str | Sequence[str] | None = None,
    otherwise: Otherwise = None,
    sides: Sequence[Request] | None = None,
    other_request: Request | None = None,
    progress: Progress | None = None,
    request_at: RequestAt | None = None,
    **inputs: object,
) -> Comparison:
    """The odds of one request, or of a sweep as in `sweep`, under two rulesets.

    An input that only one of them has goes to that one. `other_request` adds or replaces inputs for `other` alone. If
    both are the one ruleset, the side with those inputs comes first, so that a difference is their effect.
    """
    questions = Asked(as_formulas(of), repeat, until, otherwise, sides).questions([rules, other], action, {})
    _share({**(request or {}), **inputs}, questions)
    _share(other_request or {}, questions[1:])
    names = (rules.name, other.name if other.name != rules.name else f"other {other.name}")
    if other is rules and other_request:
        questions.reverse()
        names = ("with " + " ".join(f"{key}={value}" for key, value in other_request.items()), rules.name)
    axes = read_axes([question.action for question in questions], by)
    usual = tuple(dict.fromkeys(name for question in questions for name in question.usual_names())) if axes else ()
    for question in questions:
        question.names = question.formulas or usual
        question.request_at = request_at
    axes = settled(axes, questions)
    answers = work_out(questions, axes, progress)
    for name, points in zip(names, answers, strict=True):
        if mistake := common_mistake(points):
            mistake.notes = (*mistake.notes, f"this is on the side of {name}")
            raise mistake
    ours, theirs = (Sweep(q, axes, points, bool(q.formulas)) for q, points in zip(questions, answers, strict=True))
    return Comparison((ours, theirs), names)


def _share(request: Request, questions: Sequence[Question]) -> None:
    """Give each input to the sides that have it. A distance with no unit must not mean two things."""
    for key, value in request.items():
        targets = find_targets([question.action for question in questions], key)
        units = [getattr(target.domain.type, "unit", None) for target in targets if target]
        if value is not None and all(units) and len(set(units)) > 1 and str(value).strip()[-1:].isdigit():
            message = f"{key} is in {units[0]} in one ruleset and in {units[1]} in the other"
            raise RuleError("bad-value", message, hint=f"give its unit, like {key}={value}{units[0]}")
        for question, target in zip(questions, targets, strict=True):
            if target:
                if len(questions) == 1:
                    question.request = {k: v for k, v in question.request.items() if question.target(k) != target}
                question.request[key] = value
