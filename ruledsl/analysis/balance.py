"""A designer's report on a table of rows, such as guns: which is best where, and what each modifier is worth."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import groupby, permutations

from ruledsl.analysis.report import Balance, Dominated, Lead, Worth
from ruledsl.analysis.scoring import Scores, Scoring, by_mean, by_rounds
from ruledsl.api.action import Action
from ruledsl.api.ruleset import Otherwise, Request, Ruleset
from ruledsl.diagnostics import RuleError, Span
from ruledsl.space.candidates import Candidates, domain_of, readable, written_default
from ruledsl.space.dominance import leads
from ruledsl.space.lowered import Lowered, columns_read
from ruledsl.space.surveys import Allowance, Progress, Survey
from ruledsl.space.thresholds import thinned
from ruledsl.terms.dependencies import inputs_read
from ruledsl.terms.fitting import AMOUNTS
from ruledsl.terms.scopes import Binding
from ruledsl.values.tables import Table

_ALLOWANCE = Allowance(diagrams=10_000_000, odds=5_000_000, samples=1_000)
_MOST_POINTS = 600  # At which a modifier is tried.
_MOST_FIGHTS = 30  # The same, when each point is a whole fight.

_Pairs = dict[tuple[str, str], bool]  # A row and one that is never worse, with whether that is ever better.


def _open_inputs(action: Action, request: Request, kind: str) -> list[Binding]:
    """Those of one type that the rules read and the request leaves open, with those that have no default first."""
    read, given = (
        inputs_read(action.scope.all_lines),
        {action.reader.find(key.partition(".")[0]) for key in request},
    )
    found = [each for each in action.scope.inputs() if each in read and each not in given]
    return sorted((each for each in found if domain_of(each).type.kind == kind), key=lambda each: each.term is not None)


def _usual_formula(
    of: Callable[[str], Scoring], action: Action, rows: Sequence[str], distances: Sequence[str | None]
) -> str:
    """The amount that the dice decide and that sets the rows furthest apart."""
    names = [name for name, term in action.scope.outputs.items() if term.type.kind in ("number", "yes/no")]
    names = [name for name in names if action.scope.outputs[name].random] or names
    if not names:
        raise RuleError("bad-value", f"{action.scope.name} shows no amount to compare", hint="give one with --of")

    def spread(name: str) -> Fraction:
        columns = zip(*of(name).scores(thinned(rows, 30), thinned(distances, 6)).values(), strict=True)
        allowed = [[score.amount for score in column if score is not None] for column in columns]
        return sum((max(each) - min(each) for each in allowed if each), Fraction(0))

    return max(reversed(names), key=spread)


def balance(
    rules: Ruleset,
    action: str = "attack",
    request: Request | None = None,
    /,
    *,
    of: str | None = None,
    until: str | None = None,
    otherwise: Otherwise = None,
    progress: Progress | None = None,
    **inputs: object,
) -> Balance:
    """Rows are compared by the mean `of` a formula, where more is better, or by the rounds `until` a goal is met.

    What the request gives is held fixed. `otherwise` is as for `Ruleset.fight`.
    """
    if of and until:
        raise RuleError("bad-value", "rows are compared by a mean or by rounds, so give `of` or `until`, not both")
    found = rules.find_action(action)
    asked = rules.routine(action, otherwise) if until else found
    given = {key: value for key, value in {**(request or {}), **inputs}.items() if value is not None}
    tables = _open_inputs(asked, given, "row")
    if not tables:
        hint = "leave out the input that chooses a row, or give the ruleset one, like `input gun: guns`"
        raise RuleError("bad-value", f"there is no table left to choose from in {found.scope.name}", hint=hint)
    table, distance = tables[0], next(iter(_open_inputs(asked, given, "distance")), None)
    if cell := next((key for key in given if "." in key), None):
        raise RuleError("bad-value", f"{cell} changes one row's cell", hint="change it in a house rule instead")
    values = dict(zip(asked.reader.slots, asked.reader.read(given), strict=True))
    fixed = {each.name: [domain_of(each).type.show(values[each])] for each in map(asked.reader.find, given)}

    def surveyed(formula: str | None) -> Survey:
        return Survey([Lowered(found, [found.check_text(formula)] if formula else [])], _ALLOWANCE, fixed, sparse=True)

    inputs_tried = {each.name: each for each in surveyed(of).inputs}
    kind = domain_of(table).type
    assert isinstance(kind, Table)
    rows, distances = [row.name for row in kind.rows], _distances(distance, inputs_tried, found)
    axes = table.name, distance.name if distance else None

    def mean_of(formula: str) -> Scoring:
        if found.check_text(formula).type.kind not in AMOUNTS:
            raise RuleError("wrong-type", f"{formula} is not an amount", hint="give a number or a test")
        return Scoring(by_mean(rules, action, given, formula), *axes)

    formula = "rounds" if until else of or _usual_formula(mean_of, found, rows, distances)
    scoring = Scoring(by_rounds(rules, action, given, until, otherwise), *axes) if until else mean_of(formula)
    distances, scores = _steps(distances, scoring.scores(rows, distances, progress))
    held = {name: text for name, (text,) in fixed.items()}
    fixed[table.name] = rows
    pairs, coverage = _never_better_here(scores), None
    if until:
        scopes = rules.model.actions.values()
        read = columns_read(line for scope in scopes for line in scope.all_lines)
    else:
        survey = surveyed(formula)
        pairs = _never_better_anywhere(survey, table.name, pairs)
        coverage, read = survey.coverage, survey.sides[0].columns
    varied = [each for each in found.scope.inputs() if each.name not in fixed and each is not distance]
    worths = _worths(scoring, varied, inputs_tried, distances, scores, _MOST_FIGHTS if until else _MOST_POINTS)
    return Balance(
        rules.title,
        action,
        formula,
        until,
        *axes,
        held,
        [each for each in distances if each],
        {row: [score and score.amount for score in each] for row, each in scores.items()},
        {row: [score and 1 - score.chance_of_ending for score in each] for row, each in scores.items() if until},
        [*_leads(distances, scores)],
        _dominated(pairs, kind, read),
        sorted(worths, key=lambda each: -abs(each.change)),
        coverage,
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
        rows = tuple(row for row, score in column.items() if score == best)
        yield Lead(distance, rows, best.amount)


def _never_better_here(scores: Scores) -> _Pairs:
    """At every distance, with all else as usual. Only these pairs need be put to every other request."""
    ranks = {
        score: rank
        for rank, score in enumerate(sorted({s for each in scores.values() for s in each if s is not None}), 1)
    }
    ranked = {row: [0 if score is None else ranks[score] for score in each] for row, each in scores.items()}
    return {
        (a, b): ranked[a] != ranked[b]
        for a, b in permutations(ranked, 2)
        if any(ranked[a]) and all(map(int.__le__, ranked[a], ranked[b]))
    }


def _never_better_anywhere(survey: Survey, name: str, pairs: _Pairs) -> _Pairs:
    """Which requests are allowed is far less work than their odds, so that is often covered whole when they are not."""
    (score,) = [*survey.sides[0].nodes][:1]
    for term in (None, score):
        found = survey.ask(partial(leads, name, term, [*pairs]), free=[name]) if pairs else {}
        pairs = {pair: lead < 0 or pairs[pair] for pair, lead in found.items() if lead < 1}
    return pairs


def _dominated(pairs: _Pairs, table: Table, read: set[Span]) -> list[Dominated]:
    """With the cells that differ, but for those in the columns that the score has `read`."""
    rows = {row.name: row for row in table.rows}
    others = [column for column in table.columns[len(table.keys) :] if column.span not in read]
    found = []
    for (row, by), is_beaten in pairs.items():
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
    scoring: Scoring,
    varied: list[Binding],
    tried: dict[str, Candidates],
    distances: list[str | None],
    scores: Scores,
    most_points: int,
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
                (scoring.score(row, at, {binding.name: text}), score) for row, at, score in thinned(points, most_points)
            )
            changes = [new.amount - old.amount for new, old in after if not isinstance(new, RuleError)]
            if changes:
                yield Worth(binding.name, text, sum(changes, Fraction(0)) / len(changes), min(changes), max(changes))
