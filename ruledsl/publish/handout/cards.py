"""A card for each gun: its figures, and a shooter's chance at each range."""

from fractions import Fraction
from itertools import groupby, pairwise
from operator import itemgetter

from ruledsl.analysis.axes import Swept
from ruledsl.analysis.points import Point, Question
from ruledsl.api.action import Action
from ruledsl.api.ruleset import Request, Ruleset
from ruledsl.diagnostics import RuleError
from ruledsl.odds.work import Budget
from ruledsl.publish.handout.document import Block, PrintedLine, PrintedTable, Section
from ruledsl.publish.handout.steps import deciding_tests
from ruledsl.publish.handout.tables import table_grid
from ruledsl.terms.dependencies import inputs_read
from ruledsl.terms.scopes import Binding
from ruledsl.values.numbers import Number
from ruledsl.values.tables import Table
from ruledsl.values.types import DistanceType
from ruledsl.wording import capital, spaced

_FARTHEST = (10, 100, 1_000, 10_000)  # Where a chart may end, in the unit of the range.
_SAMPLES = (5, 10, 20, 50, 100, 200)
_MOST_BANDS = 20
_OUT_OF_REACH = "no shot"
_HOPELESS = (_OUT_OF_REACH, "0%")
_NOT_SHOWN = "not shown"
_HOW_TO_ASK = 'say what counts, like --of "damage > 0"'


def cards(rules: Ruleset, action: Action, shooter: Request, of: str, hidden: set[str]) -> Section:
    """The gun is the first row that a request must choose, and the range the first distance that it leaves out."""
    request = {action.reader.find(key).name if "." not in key else key: value for key, value in shooter.items()}
    read = inputs_read(action.scope.all_lines)
    inputs = sorted(action.scope.inputs(), key=lambda each: (each not in read, each.term is not None))
    picked = next((each for each in inputs if each.domain and isinstance(each.domain.type, Table)), None)
    if not (picked and picked.domain and isinstance(table := picked.domain.type, Table)):
        message = f"cards are made from a table of guns, and {action.scope.name} chooses from no table"
        raise RuleError("bad-value", message, hint="leave out the cards")
    distances = (each for each in inputs if each.domain and isinstance(each.domain.type, DistanceType))
    distance = next((each for each in distances if each.kind == "input" and each in read), None)
    distance = None if distance and distance.name in request else distance
    test = of or _usual_test(action)
    if action.check_text(test).type.kind != "yes/no":
        raise RuleError("wrong-type", f"a card gives the chance of a test, and {test} is not one", hint=_HOW_TO_ASK)
    wanted = picked.domain.read(request.pop(picked.name), rules.limits).key if picked.name in request else None
    figures, made, mistakes = table_grid(table, (), hidden), [], []
    for row, (name, *cells) in zip(table.rows, figures.rows, strict=True):
        if wanted not in (None, row.key):
            continue
        question = Question(
            rules, action.scope.name, request | {picked.name: row.name}, (test,), 1, Budget(rules.limits)
        )
        said = (f"{label} {cell.text}" for label, cell in zip(figures.header[1:], cells, strict=True) if cell.text)
        blocks: list[Block] = [PrintedLine(" · ".join(said))]
        try:
            blocks.append(
                _by_range(question, distance) if distance else PrintedLine(f"Chance: {_only_chance(question)}")
            )
        except RuleError as error:
            mistakes.append(error)
            blocks.append(PrintedLine(f"No chances: {error.message}."))
        made.append(Section(name.text, blocks, style="card"))
    if mistakes and len(mistakes) == len(made):
        raise mistakes[0]
    shown = (
        rules.prepare(action.scope.name, request | {picked.name: wanted or table.rows[0].name}).inputs if made else {}
    )
    whose = ", ".join(f"{spaced(key)} {shown.get(key, value)}" for key, value in request.items())
    about = f"The chance of “{spaced(test)}”" + (
        f", with {whose}, and all else as usual." if whose else ", all as usual."
    )
    return Section("Cards", [PrintedLine(about), *made], style="cards")


def _usual_test(action: Action) -> str:
    if not (tests := deciding_tests(action.scope)):
        message = f"{action.scope.name} has no yes/no result to give the chance of"
        raise RuleError("bad-value", message, hint=_HOW_TO_ASK)
    return next(iter(tests))


def _chance(point: Point) -> str:
    if point.error:
        return _OUT_OF_REACH
    (odds,) = point.values()
    chance = odds.get(True, Fraction(0))
    percent = round(chance * 100)
    return "under 1%" if percent == 0 < chance else "over 99%" if percent == 100 and chance < 1 else f"{percent}%"


def _only_chance(question: Question) -> str:
    point = question.point_within_limits({})
    if point.error:
        raise point.error
    return _chance(point)


def _by_range(question: Question, distance: Binding) -> PrintedTable:
    """The bands end exactly where the chance changes."""
    assert distance.domain and isinstance(distance.domain.type, DistanceType)
    kind = distance.domain.type
    least = Fraction(max(distance.domain.least or 0, 0)) / kind.unit_size
    axis = Swept(distance.name, "distance", (kind.show(least * kind.unit_size),), unit=kind.unit)

    def at(amount: Number) -> Point:
        return question.point_within_limits({axis.name: axis.at(amount)})

    edges: list[Number] = []
    for far in (far for far in _FARTHEST if far > least):
        found = question.edges(axis._replace(amounts=(least, far)), {})
        if found is None:
            break
        edges = [*found]
        has_ended = _chance(at(far)) in _HOPELESS and any(_chance(at(edge)) not in _HOPELESS for edge in edges)
        if len(edges) > 3 * _MOST_BANDS or (has_ended and far > _FARTHEST[0]):
            break
    points = [at(Fraction(low + high, 2)) for low, high in pairwise(edges)] or [*map(at, _SAMPLES)]
    if points[0].error and all(point.error for point in points):
        raise points[0].error
    if not edges:  # The rules do not go in steps, so the chance is known only where it was asked.
        rows = [(f"at {axis.at(amount)}", _chance(point)) for amount, point in zip(_SAMPLES, points, strict=True)]
    else:
        runs = groupby(zip(edges[1:], map(_chance, points), strict=True), itemgetter(1))
        bands = [[*run][-1] for _, run in runs]
        rows = [
            (f"{'up to' if _chance(at(end)) == chance else 'under'} {axis.at(end)}", chance) for end, chance in bands
        ]
        if rows[-1][1] in _HOPELESS or edges[-1] == _FARTHEST[-1]:
            rows[-1] = "further" if rows[1:] else "any", rows[-1][1]
        else:
            rows.append(("further", _NOT_SHOWN))
        rows[_MOST_BANDS:] = [("further", _NOT_SHOWN)] if rows[_MOST_BANDS + 1 :] else rows[_MOST_BANDS:]
    return PrintedTable((capital(spaced(distance.name)), "Chance"), [[*map(PrintedLine, row)] for row in rows])
