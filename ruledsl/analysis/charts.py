"""Describes the chart for some odds, a sweep or a comparison."""

from collections.abc import Sequence
from fractions import Fraction
from math import floor
from typing import NamedTuple

from ruledsl.analysis.axes import Swept, combinations, round_step
from ruledsl.analysis.comparison import Comparison
from ruledsl.analysis.fights import point_of
from ruledsl.analysis.figures import COLOURS, DASHES, XY, Axis, Chart, Panel, Series
from ruledsl.analysis.lineups import Lineup
from ruledsl.analysis.measures import Measure, measures_of, outcomes_of
from ruledsl.analysis.points import Point, Step, point_at
from ruledsl.analysis.sweeps import Sweep, distinct
from ruledsl.api.distribution import Distribution
from ruledsl.api.duel import Duel
from ruledsl.api.fight import Fight
from ruledsl.api.lengths import Lengths
from ruledsl.api.odds import Odds
from ruledsl.api.ruleset import Request
from ruledsl.diagnostics import RuleError
from ruledsl.values.text import label
from ruledsl.values.types import NUMBER

Charted = Odds | Distribution | Fight | Duel | Sweep | Comparison | Lineup

_MOST_BARS = 40
_TAIL = Fraction(1, 2000)


def chart(result: Charted, *, title: str | None = None, subtitle: str | None = None) -> Chart:
    """Bars for the odds of one request. For a sweep, a panel for each measure."""
    if isinstance(result, Distribution):
        drawn = Chart(f"Odds of {result.name}", "", _histograms([point_at({}, {result.name: result})], [""], True))
    elif isinstance(result, Fight | Duel):
        drawn = Chart(f"Rounds {result.about}", "", _fights([point_of(result, {})], [""]))
    elif isinstance(result, Odds):
        rounds = f"Totals over {result.repeat} rounds" if result.repeat > 1 else ""
        solved, _ = result.within_limits()
        drawn = Chart(f"Odds of {result.action}", rounds, _histograms([point_at({}, solved)], [""], False))
    else:
        sides = (result,) if isinstance(result, Sweep) else result.sides
        names = ("",) if isinstance(result, Sweep) else result.names
        if result.by:
            panels = _swept(sides, names, result.shown)
        elif any(side.points[0].fight for side in sides):
            panels = _fights([side.points[0] for side in sides], names)
        else:
            panels = _histograms([side.points[0] for side in sides], names, sides[0]._chosen)
        by = " and ".join(axis.name.replace("_", " ") for axis in result.by)
        is_one_ruleset = sides[0].rules is sides[-1].rules
        heading = sides[0].rules.title if is_one_ruleset else " against ".join(names)
        about = describe_request(result.action, sides[-1 if is_one_ruleset else 0].request, sides[0].about)
        drawn = Chart(heading + (f", by {by}" if by else ""), about, panels)
    if not any(series.points for panel in drawn.panels for series in panel.series):
        raise RuleError("no-chart", "there are no odds to draw", hint="look at the table to see what is refused")
    return Chart(title or drawn.title, drawn.subtitle if subtitle is None else subtitle, drawn.panels)


def describe_request(action: str, request: Request, rounds: str) -> str:
    words = ", ".join(f"{key}={value}" for key, value in request.items() if value is not None)
    return action + (f", {rounds}" if rounds else "") + (f": {words}" if words else "")


def _styled(place: int, count: int, name: str, points: Sequence[XY], runs: Sequence[Sequence[XY]] = ()) -> Series:
    # A few lines often lie on each other for most of the way, and a dash lets the lower one show.
    dash = DASHES[place if 0 < count <= len(DASHES) else place // len(COLOURS) % len(DASHES)]
    colour = COLOURS[place % len(COLOURS)]
    return Series(name, colour, dash, tuple(points), tuple(map(tuple, runs)))


# ---- One request ----


def _histograms(points: Sequence[Point], names: Sequence[str], chosen: bool) -> tuple[Panel, ...]:
    """A panel for each result that dice decide. The yes/no results share one."""
    measures = measures_of(points, ())
    shown = dict.fromkeys(
        each.name for each in (measures if chosen else distinct(measures, points)) if each.kind != "figure"
    )
    every = {name: [None if point.error else point.get(name) for point in points] for name in shown}
    uncertain = {name: sides for name, sides in every.items() if any(odds and len(odds) > 1 for odds in sides)}
    panels = []
    tests: dict[str, list[Fraction | None]] = {}
    for name, sides in (every if chosen else uncertain or every).items():
        present = [odds for odds in sides if odds is not None]
        if all(odds.kind == "yes/no" for odds in present):
            tests[name] = [None if odds is None else odds.mean for odds in sides]
        else:
            unit = f" ({present[0].unit})" if present[0].unit else ""
            panels.append(_bars((label(name) if name.isidentifier() else name) + unit, _binned(sides), names))
    return (*panels, _bars("Result", tests, names)) if tests else tuple(panels)


def _fights(points: Sequence[Point], names: Sequence[str]) -> tuple[Panel, ...]:
    """The chance of being over by each round, and before it how a duel ends or else the chance of each round."""
    fights = {name: point.fight for name, point in zip(names, points, strict=True) if point.fight}
    lengths: dict[str, Lengths] = {name: fight.rounds for name, fight in fights.items()}
    duels = [fight for fight in fights.values() if isinstance(fight, Duel)]
    if duels:
        chances: dict[str, list[Fraction | None]] = {
            words: [duel.chances[words] for duel in duels] for words in duels[0].chances
        }
        bars = _bars("Result", chances, [*fights])
    else:
        bars = _bars("Rounds", _binned([each if each else None for each in lengths.values()]), [*fights])
    if len(duels) == 1:
        lengths = {name: side.rounds for name, side in zip(duels[0].names, duels[0].sides, strict=True)}
    last = max(each.last_likely for each in lengths.values())
    series = []
    for place, (name, each) in enumerate(lengths.items() if last else ()):
        marks = [(float(count), float(each.by(count) * 100)) for count in range(0, last + 1, last // _MOST_BARS + 1)]
        series.append(_styled(place, len(lengths), name, marks, [marks]))
    lines = Panel("lines", Axis("Rounds"), Axis("Goal met by then (%)", percent=True), tuple(series))
    return (bars, lines) if series else (bars,)


def _bars(title: str, chances: dict[str, list[Fraction | None]], names: Sequence[str]) -> Panel:
    series = []
    for side, name in enumerate(names):
        heights = [(place, row[side]) for place, row in enumerate(chances.values())]
        series.append(_styled(side, 0, name, [(x, float(y * 100)) for x, y in heights if y is not None]))
    return Panel("bars", Axis(title, tuple(chances)), Axis("Chance (%)", percent=True), tuple(series))


def _binned(sides: Sequence[Distribution | None]) -> dict[str, list[Fraction | None]]:
    """Each bar's chance on each side. Numbers get evenly spaced bars, and a long thin tail is one bar."""
    present = [odds for odds in sides if odds is not None]
    outcomes = outcomes_of(present)
    bar_of = {text: text for text in outcomes}
    bars = outcomes
    if all(odds.kind == "number" for odds in present):
        values = sorted({value for odds in present for value in odds if value is not None})
        if values and (len(values) > _MOST_BARS or all(value.denominator == 1 for value in values)):
            last = max((_last_likely(odds) for odds in present if any(v is not None for v in odds)), default=0)
            last = values[-1] if values[-1] - values[0] < _MOST_BARS // 2 else last
            size = int(round_step(Fraction(last - values[0] + 1) / _MOST_BARS, 1))
            top = floor(Fraction(last) / size)
            bins = range(floor(Fraction(values[0]) / size), top + 1)
            whole = all(value.denominator == 1 for value in values)
            named = {n: f"{n}" if size == 1 and whole else f"{n * size} to {(n + 1) * size - whole}" for n in bins}
            tail = f"{(top + 1) * size}+"
            bar_of |= {NUMBER.show(value): named.get(value // size, tail) for value in values}
            bars = [*named.values(), *(bar for bar in dict.fromkeys(bar_of.values()) if bar not in named.values())]
    chances: dict[str, list[Fraction | None]] = {bar: [None] * len(sides) for bar in bars}
    for side, odds in enumerate(sides):
        for text, chance, _ in odds.rows() if odds else ():
            chances[bar_of[text]][side] = (chances[bar_of[text]][side] or 0) + chance
    return chances


def _last_likely(odds: Distribution) -> Fraction:
    rows = [(value, at_least) for value, (_, _, at_least) in zip(odds, odds.rows(), strict=True) if at_least]
    return Fraction(max((value for value, at_least in rows if at_least >= _TAIL), default=rows[0][0]))


# ---- Sweeps ----


class _Line(NamedTuple):
    """The points along the x axis for one side and one value of the other input."""

    side: str
    value: str
    points: list[Point]
    steps: list[Step] | None


def _swept(sides: Sequence[Sweep], names: Sequence[str], measures: Sequence[Measure]) -> tuple[Panel, ...]:
    by = sides[0].by
    across = max(by, key=lambda axis: (len(axis.values) > 1, axis.kind == "distance", *_fit_for_x(axis)))
    is_line = len(across.values) > 1 and (bool(across.amounts) or across.kind == "level")
    lines = [
        _line(side, name, across, others, is_line)
        for others in combinations([axis for axis in by if axis is not across])
        for side, name in zip(sides, names, strict=True)
    ]
    title = label(across.name).replace(".", " ") + (f" ({across.unit})" if across.unit and is_line else "")
    x = Axis(title, () if is_line and across.amounts else across.values)
    ys = [_y_axis(measure, lines) for measure in measures]
    shapes = [[_shape(line, across, x, *each) for each in zip(measures, ys, strict=True)] for line in lines]
    # Lines that are the same in every panel would hide each other, so they are drawn once under all their names.
    alike: dict[str, list[int]] = {}
    for place, shape in enumerate(shapes):
        if not any(points or runs for points, runs in shape):
            continue
        alike.setdefault(repr(shape) if is_line and len(lines) > 2 else str(place), []).append(place)
    groups = [(_legend([lines[place] for place in group], len(sides)), shapes[group[0]]) for group in alike.values()]
    return tuple(
        Panel(
            "lines" if is_line else "bars",
            x,
            y,
            tuple(_styled(at, len(groups), name, *shape[panel]) for at, (name, shape) in enumerate(groups)),
        )
        for panel, y in enumerate(ys)
    )


def _fit_for_x(axis: Swept) -> tuple[bool, bool, int]:
    return bool(axis.amounts), axis.kind == "level", len(axis.values)


def _line(side: Sweep, name: str, across: Swept, others: dict[str, str], is_line: bool) -> _Line:
    points = [point for point in side if others.items() <= point.inputs.items()]
    steps = side.steps(across, others) if is_line and across.amounts else None
    axis = next((axis for axis in side.by if axis.name in others), None)
    value = others[axis.name] if axis else ""
    return _Line(name, value if not axis or axis.kind == "row" else f"{axis.name}={value}", points, steps)


def _legend(lines: list[_Line], sides: int) -> str:
    values: dict[str, list[str]] = {}
    for line in lines:
        values.setdefault(line.value, []).append(line.side)
    if sides == 1 or not lines[0].value:
        return ", ".join(line.value or line.side for line in lines)
    by_side: dict[str, list[str]] = {}
    for value, on in values.items():
        by_side.setdefault("both" if on[1:] else on[0], []).append(value)
    return "; ".join(f"{side}: {', '.join(names)}" for side, names in by_side.items())


def _y_axis(measure: Measure, lines: Sequence[_Line]) -> Axis:
    title = measure.title[:1].upper() + measure.title[1:]
    if measure.kind != "text":
        return Axis(f"{title} (%)", percent=True) if measure.kind == "chance" else Axis(title)
    points = [point for line in lines for point in (*line.points, *(step.early for step in line.steps or ()))]
    every = [odds for odds in map(measure.odds, points) if odds is not None and len(odds) == 1]
    return Axis(title, tuple(outcomes_of(every)))


def _shape(line: _Line, across: Swept, x: Axis, measure: Measure, y: Axis) -> tuple[list[XY], list[list[XY]]]:
    """The points and the runs of one line in one panel."""

    def height(point: Point) -> Fraction | None:
        value = measure.value(point)
        if isinstance(value, str):
            return Fraction(y.categories.index(value)) if value in y.categories else None
        return value if value is None or not y.percent else value * 100

    places = range(len(line.points)) if x.categories else across.amounts
    marks = sorted(zip(places, map(height, line.points), strict=True), key=lambda mark: mark[0])
    corners: list[tuple[Fraction | int, Fraction | None]] = [*marks[: 1 if line.steps else -1]]
    for low, high, *inside in line.steps or ():
        early, late = map(height, inside)
        if early is None or late is None:
            corners.append((low, None))
        else:
            corners += [(low, 2 * early - late), (high, 2 * late - early)]
    runs: list[list[tuple[Fraction | int, Fraction]]] = [[]]
    for place, value in (*corners, marks[-1]):
        run = runs[-1]
        if value is None:
            runs.append([])
        elif line.steps and len(run) > 1 and run[-2][1] == run[-1][1] == value:
            run[-1] = (place, value)
        elif (place, value) not in run[-1:]:
            run.append((place, value))
    drawn = [[(float(a), float(b)) for a, b in run] for run in runs if run]
    return [(float(a), float(b)) for a, b in marks if b is not None], drawn
