"""A designer's report on a table of rows, such as guns: which is best where, and what each modifier is worth."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import groupby, permutations
from typing import NamedTuple

from ruledsl.analysis.report import Balance, Dominated, Lead, Worth
from ruledsl.api.action import Action
from ruledsl.api.ruleset import Request, Ruleset
from ruledsl.diagnostics import LimitError, Refused, RuleError
from ruledsl.space.candidates import Candidates, domain_of, readable, written_default
from ruledsl.space.dominance import never_better
from ruledsl.space.lowered import Lowered
from ruledsl.space.surveys import Allowance, Progress, Survey
from ruledsl.space.thresholds import thinned
from ruledsl.terms.dependencies import inputs_read
from ruledsl.terms.fitting import AMOUNTS
from ruledsl.terms.scopes import Binding
from ruledsl.values.tables import Table

_ALLOWANCE = Allowance(diagrams=10_000_000, odds=5_000_000, samples=1_000)
_MOST_POINTS = 600  # At which a modifier is tried.

Scores = dict[str, list[Fraction | None]]  # For each row, at each distance. None if that is not allowed.


class _Scoring(NamedTuple):
    """The mean of a `formula`, as the row in `table` and the `distance` vary."""

    rules: Ruleset
    action: str
    request: dict[str, object]
    formula: str
    table: str
    distance: str | None

    def score(self, row: str, distance: str | None, **more: object) -> Fraction | RuleError:
        request = {**self.request, self.table: row, **({self.distance: distance} if self.distance else {}), **more}
        try:
            return self.rules.odds(self.action, request, of=self.formula)[self.formula].mean or Fraction(0)
        except LimitError:
            raise
        except RuleError as error:
            return error

    def scores(self, rows: Sequence[str], distances: Sequence[str | None], progress: Progress | None = None) -> Scores:
        found = {}
        for done, row in enumerate(rows):
            if progress:
                progress(done, len(rows))
            found[row] = [self.score(row, distance) for distance in distances]
        errors = [each for scores in found.values() for each in scores if isinstance(each, RuleError)]
        if len(errors) == len(rows) * len(distances):
            raise next((error for error in errors if not isinstance(error, Refused)), errors[0])
        return {row: [None if isinstance(each, RuleError) else each for each in found[row]] for row in rows}


def _open_inputs(action: Action, request: Request, kind: str) -> list[Binding]:
    """Those of one type that the rules read and the request leaves open, with those that have no default first."""
    read, given = (
        inputs_read(action.scope.all_lines),
        {action.reader.find(key.partition(".")[0]) for key in request},
    )
    found = [each for each in action.scope.inputs() if each in read and each not in given]
    return sorted((each for each in found if domain_of(each).type.kind == kind), key=lambda each: each.term is not None)


def _usual_formula(scoring: _Scoring, action: Action, rows: Sequence[str], distances: Sequence[str | None]) -> str:
    """The amount that the dice decide and that sets the rows furthest apart."""
    names = [name for name, term in action.scope.outputs.items() if term.type.kind in ("number", "yes/no")]
    names = [name for name in names if action.scope.outputs[name].random] or names
    if not names:
        raise RuleError("bad-value", f"{action.scope.name} shows no amount to compare", hint="give one with --of")

    def spread(name: str) -> Fraction:
        columns = zip(
            *scoring._replace(formula=name).scores(thinned(rows, 30), thinned(distances, 6)).values(), strict=True
        )
        allowed = [[score for score in column if score is not None] for column in columns]
        return sum((max(each) - min(each) for each in allowed if each), Fraction(0))

    return max(reversed(names), key=spread)


def balance(
    rules: Ruleset,
    action: str = "attack",
    request: Request | None = None,
    /,
    *,
    of: str | None = None,
    progress: Progress | None = None,
    **inputs: object,
) -> Balance:
    """Rows are compared by the mean `of` a formula, and more is better. What the request gives is held fixed."""
    found = rules.find_action(action)
    given = {key: value for key, value in {**(request or {}), **inputs}.items() if value is not None}
    tables = _open_inputs(found, given, "row")
    if not tables:
        hint = "leave out the input that chooses a row, or give the ruleset one, like `input gun: guns`"
        raise RuleError("bad-value", f"there is no table left to choose from in {found.scope.name}", hint=hint)
    table, distance = tables[0], next(iter(_open_inputs(found, given, "distance")), None)
    if cell := next((key for key in given if "." in key), None):
        raise RuleError("bad-value", f"{cell} changes one row's cell", hint="change it in a house rule instead")
    values = dict(zip(found.reader.slots, found.reader.read(given), strict=True))
    fixed = {each.name: [domain_of(each).type.show(values[each])] for each in map(found.reader.find, given)}

    def surveyed(formula: str | None) -> Survey:
        return Survey([Lowered(found, [found.check_text(formula)] if formula else [])], _ALLOWANCE, fixed, sparse=True)

    inputs_tried = {each.name: each for each in surveyed(of).inputs}
    kind = domain_of(table).type
    assert isinstance(kind, Table)
    rows, distances = [row.name for row in kind.rows], _distances(distance, inputs_tried, found)
    scoring = _Scoring(rules, action, given, of or "", table.name, distance.name if distance else None)
    scoring = scoring._replace(formula=of or _usual_formula(scoring, found, rows, distances))
    if found.check_text(scoring.formula).type.kind not in AMOUNTS:
        raise RuleError("wrong-type", f"{scoring.formula} is not an amount", hint="give a number or a test")
    distances, scores = _steps(distances, scoring.scores(rows, distances, progress))
    fixed[table.name] = rows
    survey = surveyed(scoring.formula)
    varied = [each for each in found.scope.inputs() if each.name not in fixed and each is not distance]
    return Balance(
        rules.title,
        action,
        scoring.formula,
        table.name,
        scoring.distance,
        {name: text for name, (text, *_) in fixed.items() if name != table.name},
        [each for each in distances if each],
        scores,
        [*_leads(distances, scores)],
        _dominated(survey, table.name, kind, scores),
        sorted(_worths(scoring, varied, inputs_tried, distances, scores), key=lambda each: -abs(each.change)),
        survey.coverage,
    )


def _distances(binding: Binding | None, tried: dict[str, Candidates], action: Action) -> list[str | None]:
    if binding is None:
        return [None]
    texts = {readable(binding, text, action.limits): text for text in tried[binding.name].texts if text}
    if (default := written_default(binding)) is not None:
        texts[default] = domain_of(binding).type.show(default)
    return [domain_of(binding).type.show(value) for value in sorted(texts) if value >= 0]


def _steps(distances: list[str | None], scores: Scores) -> tuple[list[str | None], Scores]:
    """Only the furthest of each run of distances at which nothing changes, and none that no row reaches."""
    columns = [*zip(*scores.values(), strict=True)]
    runs = groupby(range(len(columns)), columns.__getitem__)
    kept = [[*run][-1] for column, run in runs if any(score is not None for score in column)]
    return [distances[place] for place in kept], {row: [each[place] for place in kept] for row, each in scores.items()}


def _leads(distances: list[str | None], scores: Scores) -> Iterator[Lead]:
    for place, distance in enumerate(distances):
        column = {row: score for row, each in scores.items() if (score := each[place]) is not None}
        best = max(column.values())
        yield Lead(distance, tuple(row for row, score in column.items() if score == best), best)


def _dominated(survey: Survey, name: str, table: Table, scores: Scores) -> list[Dominated]:
    """Only a pair that passes at every distance, with all else as usual, is put to every other request."""
    ranks = {
        score: rank
        for rank, score in enumerate(sorted({s for each in scores.values() for s in each if s is not None}), 1)
    }
    ranked = {row: [0 if score is None else ranks[score] for score in each] for row, each in scores.items()}
    pairs = [
        (a, b) for a, b in permutations(ranked, 2) if any(ranked[a]) and all(map(int.__le__, ranked[a], ranked[b]))
    ]
    (score,) = [*survey.sides[0].nodes][:1]
    # Which requests are allowed is far less work than their odds, so that is often covered whole when they are not.
    passed = dict.fromkeys(pairs, False)
    for term in (None, score):
        kept = survey.ask(partial(never_better, name, term, [*passed]), free=[name]) if passed else {}
        passed = {pair: is_beaten or passed[pair] for pair, is_beaten in kept.items()}
    rows = {row.name: row for row in table.rows}
    read = survey.sides[0].columns
    others = [column for column in table.columns[len(table.keys) :] if column.span not in read]
    found = []
    for (row, by), is_beaten in passed.items():
        cells = {each.name: (rows[row].printed(each.position), rows[by].printed(each.position)) for each in others}
        found.append(
            Dominated(row, by, not is_beaten, {key: pair for key, pair in cells.items() if pair[0] != pair[1]})
        )
    return found


def _settings(binding: Binding, tried: Candidates) -> list[str]:
    """Each other choice of an input, or one more than its default."""
    kind, default = domain_of(binding).type, written_default(binding)
    if kind.kind in ("number", "level") and default is not None:
        return [kind.show(default + 1)]
    return [text for text in tried.texts if text] if kind.choices() and len(tried.texts) <= 12 else []


def _worths(
    scoring: _Scoring, varied: list[Binding], tried: dict[str, Candidates], distances: list[str | None], scores: Scores
) -> Iterator[Worth]:
    points = [
        (row, at, score)
        for row in scores
        for at, score in zip(distances, scores[row], strict=True)
        if score is not None
    ]
    for binding in (each for each in varied if each.kind != "state"):
        for text in _settings(binding, tried[binding.name]):
            after = (
                (scoring.score(row, at, **{binding.name: text}), score)
                for row, at, score in thinned(points, _MOST_POINTS)
            )
            changes = [new - old for new, old in after if not isinstance(new, RuleError)]
            if changes:
                yield Worth(binding.name, text, sum(changes, Fraction(0)) / len(changes), min(changes), max(changes))
