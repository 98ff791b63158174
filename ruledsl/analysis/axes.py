"""What a sweep goes through: `range=5m..80m`, `range=5m..80m:5m`, `weapon=UZI,PSG1` or just `weapon`."""

import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import count, product
from math import ceil, floor, inf, prod
from typing import NamedTuple

from ruledsl.api.action import Action
from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.values.assignments import repeated_input
from ruledsl.values.numbers import Number, comma_in_number, divide, simplest
from ruledsl.values.tables import Table
from ruledsl.values.text import plain, quoted
from ruledsl.values.types import NUMBER, DistanceType, Domain, NumberType, Scale, Type, Value
from ruledsl.values.units import Distance

By = str | Iterable[str] | Mapping[str, object]

_ORDERED = ("number", "distance", "level")
_SPAN = re.compile(r"\.{2,}|…")
_STEP = re.compile(r":|\bstep\b")
_MOST_STRIDES = 20


class Swept(NamedTuple):
    """One input of a sweep. `values` are as a request would give them, and `kind` is as `Distribution.kind`.

    Numbers and distances also have `amounts`, the latter in `unit`. `automatic` means that the points were picked to
    fit a span, and `whole` that the input takes nothing between two whole numbers. While the end of a span is still
    `open`, the values are only trials.
    """

    name: str
    kind: str
    values: tuple[str, ...]
    amounts: tuple[Number, ...] = ()
    unit: str | None = None
    whole: bool = False
    automatic: bool = False
    open: bool = False

    def at(self, amount: Number) -> str:
        return str(Distance(amount, self.unit)) if self.unit else NUMBER.show(amount)


class Target(NamedTuple):
    """An input, or a cell of a chosen row. `cells` leads from the input's row to that cell."""

    name: str
    domain: Domain
    slot: int
    cells: tuple[int, ...]


def find_target(action: Action, key: str) -> Target:
    first, *columns = str(key).split(".")
    reader = action.reader
    binding = reader.find(first)
    assert binding.domain
    target = Target(binding.name, binding.domain, reader.slots[binding], ())
    for name in columns:
        if not isinstance(target.domain.type, Table):
            raise RuleError("unknown-input", f"{quoted(key)} is not a cell of a chosen row", hint="check each part")
        column = target.domain.type.column(name)
        target = Target(f"{target.name}.{column.name}", column.domain, target.slot, (*target.cells, column.position))
    return target


def find_targets(actions: Sequence[Action], key: str) -> list[Target | None]:
    """What a key names in each action. At least one of them must have it."""
    targets: list[Target | None] = []
    errors = []
    for action in actions:
        try:
            targets.append(find_target(action, key))
        except RuleError as error:
            if error.code not in ("unknown-input", "unknown-column"):
                raise
            targets.append(None)
            errors.append(error)
    if len(errors) == len(actions):
        raise errors[0]
    return targets


def read_axes(actions: Sequence[Action], by: By) -> tuple[Swept, ...]:
    """With two actions, a value that either of them takes is swept."""
    if isinstance(by, Mapping):
        wanted = list(by.items())
    else:
        parts = [plain(text).partition("=") for text in ([by] if isinstance(by, str) else by)]
        wanted = [(key.strip(), values if equals else None) for key, equals, values in parts]
    if len(wanted) > 2:
        raise RuleError("bad-sweep", "a sweep goes over one input or two, no more", hint="give the others one value")
    limits = actions[0].limits
    axes = tuple(_axis([*filter(None, find_targets(actions, key))], values, limits) for key, values in wanted)
    if len({axis.name for axis in axes}) < len(axes):
        raise repeated_input(axes[0].name)
    limits.require("sweep_points", prod(len(axis.values) for axis in axes))
    return axes


def combinations(axes: Sequence[Swept]) -> list[dict[str, str]]:
    made: list[dict[str, str]] = [{}]
    for name, values in ((axis.name, axis.values) for axis in axes):
        made = [earlier | own for earlier, own in product(made, [{name: value} for value in values])]
    return made


def _axis(targets: list[Target], given: object, limits: Limits) -> Swept:
    name, kind = targets[0].name, targets[0].domain.type
    is_open = given is None and kind.kind in ("number", "distance") and None in targets[0].domain[1:]
    items = _trials(targets[0].domain) if is_open else _every(targets) if given is None else _items(given, kind)
    whole = isinstance(kind, NumberType) and kind.whole
    values: dict[str, Value] = {}
    domains, automatic = [target.domain for target in targets], False
    try:
        for number, item in enumerate(items):
            ends = _ends(item) if kind.kind in _ORDERED else []
            if isinstance(kind, DistanceType) and not number:
                kind = _in_typed_unit(kind, ends[:2] or [item], limits)
                domains[0] = domains[0]._replace(type=kind)
            if ends:
                automatic = automatic or not ends[2:]
                values |= {kind.show(value): value for value in _span(domains[0], ends, whole, limits)}
            else:
                values |= _read(domains, item, limits)
            limits.require("sweep_points", len(values))
    except RuleError as error:
        if error.code != "limit":
            error.message = f"{name}: {error.message}"
            error.notes = (*error.notes, f"{name} is {targets[0].domain.describe()}", _how_to_sweep(targets[0]))
        raise
    if not values:
        raise RuleError("bad-sweep", f"there are no values of {name} to sweep", hint=_how_to_sweep(targets[0]))
    if isinstance(kind, DistanceType):
        amounts = tuple(divide(value, kind.unit_size) for value in values.values())
        return Swept(name, kind.kind, (*values,), amounts, kind.unit, False, automatic, is_open)
    is_numeric = kind.kind == "number" and all(isinstance(value, Number) for value in values.values())
    amounts = (*values.values(),) if is_numeric else ()
    return Swept(name, kind.kind, (*values,), amounts, None, whole, automatic, is_open)


def _how_to_sweep(target: Target) -> str:
    name, kind = target.name, target.domain.type
    if kind.kind in ("number", "distance"):
        unit = getattr(kind, "unit", "")
        return f"write a span like {name}=5{unit}..80{unit}, add a step like :5{unit}, or list values with commas"
    listed = f'write "{name}=first,second", with the quotes if there are spaces'
    return listed + (f", or just {name} for all" if kind.choices() else "")


def _every(targets: list[Target]) -> list[object]:
    items: list[object] = []
    for kind, least, most in (target.domain for target in targets):
        if isinstance(kind, Table):
            items += [row.name for row in kind.rows]
        elif kind.kind in _ORDERED and least is not None and most is not None:
            items.append(f"{kind.show(least)}..{kind.show(most)}")
        elif isinstance(kind, Scale):
            low, high = -inf if least is None else least, inf if most is None else most
            items += [name for name, level in kind.names.exact.items() if low <= level <= high]
        else:
            items += kind.choices()
    if not items:
        raise needs_values(targets[0])
    return items


def needs_values(target: Target) -> RuleError:
    return RuleError("bad-sweep", f"say which values of {target.name} to sweep", hint=_how_to_sweep(target))


def _trials(domain: Domain) -> list[object]:
    """The least value, and then ever greater round ones."""
    kind, least, most = domain
    unit = kind.unit_size
    values = [unit * size * 10**power for power in range(4) for size in (1, 2, 5)]
    low, high = least or 0, values[-1] if most is None else most
    return [kind.show(value) for value in sorted({low, high, *values}) if low <= value <= high]


def _items(given: object, kind: Type) -> Iterable[object]:
    if not isinstance(given, str):
        return given if isinstance(given, Iterable) and not isinstance(given, Distance) else [given]
    text = plain(given).strip()
    if text in kind.choices():
        return [text]
    if kind.kind in _ORDERED and (thousands := re.search(r"[0-9]+,0[0-9][0-9]", text)):
        raise comma_in_number(thousands[0])
    items = [item.strip() for item in text.split(",")]
    return [item[1:-1] if item[1:] and item[0] == item[-1] and item[0] in "\"'" else item for item in items if item]


def _ends(item: object) -> list[object]:
    """The start, the end and perhaps the step of a span. It is empty for a single value."""
    low, *rest = _SPAN.split(item, 1) if isinstance(item, str) else [item]
    return [part.strip() for part in (str(low), *_STEP.split(str(rest[0]), 1))] if rest else []


def _in_typed_unit(kind: DistanceType, items: list[object], limits: Limits) -> DistanceType:
    """Someone who sweeps `10..100ft` means feet at both ends, and wants to read feet."""
    for item in items:
        if isinstance(item, str | Distance) and not str(item)[-1:].isdigit():
            return DistanceType(kind.units, kind.split(str(item), limits).unit)
    return kind


def _read(domains: list[Domain], item: object, limits: Limits) -> dict[str, Value]:
    first, *others = domains
    try:
        value = first.read(item, limits)
    except RuleError:
        if not others:
            raise
        if first.type.kind == "distance":
            return _read([Domain(first.type)], item, limits)
        return _read(others, item, limits)
    return {first.type.show(value): value}


def _span(domain: Domain, ends: list[object], whole: bool, limits: Limits) -> list[Number]:
    kind = domain.type
    low, high = (domain.read(end, limits) for end in ends[:2])
    if high < low:
        raise RuleError("bad-sweep", "this span runs backwards", hint=f"write {kind.show(high)}..{kind.show(low)}")
    if ends[2:]:
        step = (NumberType(whole=True) if kind.kind == "level" else kind).read(ends[2], limits)
        if step <= 0:
            raise RuleError("bad-sweep", "the step of a span must be more than 0")
        limits.require("sweep_points", (high - low) // step + 1)
        return [simplest(low + step * number) for number in range((high - low) // step + 1)]
    unit = kind.unit_size
    width = Fraction(high - low) / unit
    # Fractions are of no interest between whole ends that lie a few apart.
    in_ones = whole or kind.kind == "level" or (width.denominator == 1 and (width >= 4 or kind.kind == "number"))
    step = unit * round_step(width / _MOST_STRIDES, 1 if in_ones else Fraction(1, 1000))
    inside = [simplest(step * number) for number in range(floor(Fraction(low) / step) + 1, ceil(Fraction(high) / step))]
    return [low, *inside, high]


def round_step(least: Number, smallest: Number) -> Number:
    """The first of 1, 2, 5, 10, 20 and so on, times `smallest`, that is at least `least`."""
    steps = (smallest * size * 10**power for power in count() for size in (1, 2, 5))
    return simplest(next(step for step in steps if step >= least))
